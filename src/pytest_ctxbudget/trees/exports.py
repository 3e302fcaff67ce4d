"""Writing git's objects to a folder, for a command to run in."""

import contextlib
import os
from typing import Self

from pytest_ctxbudget.model.errors import AbsentError
from pytest_ctxbudget.trees.lfs import LONGEST_POINTER
from pytest_ctxbudget.trees.nodes import name_of
from pytest_ctxbudget.trees.objects import FOLDER, LINK, SUBMODULE, Holder
from pytest_ctxbudget.trees.store import Store


class Export:
    """A folder that is being filled from git's objects.

    Every tracked file is written. `git archive` would drop those marked export-ignore.
    """

    def __init__(self, folder: str, holder: Holder | None) -> None:
        self._folder = folder
        self._holder = holder
        self._links: list[tuple[str, str]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # Links come last, so that no file is written through one.
        for target, path in self._links:
            with contextlib.suppress(OSError):
                os.symlink(target, path)

    def add_commit(self, store: Store, commit: str) -> None:
        self.add(store, FOLDER, store.headers(commit, b"tree")[0], self._folder)

    def add(self, store: Store, mode: bytes, oid: str, path: str) -> None:
        pending = [(store, mode, oid, path)]
        while pending:
            entry = pending.pop()
            try:
                pending += self._write(*entry)
            except AbsentError as error:
                raise error.about(name_of(os.path.relpath(entry[-1], self._folder))) from None

    def _write(
        self, store: Store, mode: bytes, oid: str, path: str
    ) -> list[tuple[Store, bytes, str, str]]:
        """Write one entry, and give those that lie in it."""
        if mode == LINK:
            self._links.append((os.fsdecode(store.read(oid)), path))
            return []
        if mode not in (FOLDER, SUBMODULE):
            _write_file(store, oid, path)
            os.chmod(path, 0o755 if mode == b"100755" else 0o644)
            return []
        os.makedirs(path, exist_ok=True)
        if mode == SUBMODULE:
            held = self._holder and self._holder(oid)
            if not held:
                return []
            return [(held.store, FOLDER, held.store.headers(oid, b"tree")[0], path)]
        inside = []
        for inner_mode, name, inner_oid in store.entries(oid):
            inner = os.path.join(path, os.fsdecode(name))
            if os.path.dirname(os.path.normpath(inner)) == path and name.lower() != b".git":
                inside.append((store, inner_mode, inner_oid, inner))
        return inside


def _write_file(store: Store, oid: str, path: str) -> None:
    """Write a blob, or the file behind it if it is a Git LFS pointer.

    A pointer that cannot be resolved stays, and fails only if a budget comes to read it.
    """
    with open(path, "w+b") as stream:
        stream.writelines(store.chunks(oid))
        stream.seek(0)
        real = store.lfs.file_behind(stream.read(LONGEST_POINTER + 1))
    if real:
        import shutil  # Slow to import.

        shutil.copyfile(real, path)
