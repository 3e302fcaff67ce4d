"""Keeping two costs of running inside pytest off the gate's path."""

import contextlib
import gc
import sys
from collections.abc import Iterator

import pytest


@contextlib.contextmanager
def in_haste(config: pytest.Config) -> Iterator[None]:
    """No assertion rewriting and no cycle collection, for a block that runs our code alone.

    pytest would recompile every module of this package to rewrite its asserts, which doubles
    the first run after an install. The collector would rescan a tree that has no garbage.
    """
    hook: object = config.pluginmanager.rewrite_hook
    place = next((index for index, finder in enumerate(sys.meta_path) if finder is hook), None)
    finder = None if place is None else sys.meta_path.pop(place)
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()
        if finder is not None and place is not None:
            sys.meta_path.insert(place, finder)
