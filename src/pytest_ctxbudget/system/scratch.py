"""Temporary folders that go away however the run ends."""

import contextlib
import os
import signal
import threading
from collections.abc import Iterator


@contextlib.contextmanager
def temporary_folder() -> Iterator[str]:
    import tempfile

    with (
        _terminate_like_ctrl_c(),
        tempfile.TemporaryDirectory(prefix="ctxbudget-", ignore_cleanup_errors=True) as folder,
    ):
        yield os.path.realpath(folder)


@contextlib.contextmanager
def _terminate_like_ctrl_c() -> Iterator[None]:
    """A cancelled CI job sends SIGTERM, which by default would skip all clean-up."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
