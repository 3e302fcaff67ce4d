"""Commits read from git's objects, through one long-lived `git cat-file --batch`."""

import contextlib
import os
import subprocess
from collections.abc import Iterator, Mapping
from typing import IO

from pytest_ctxbudget.model.encoding import MAX_BYTES
from pytest_ctxbudget.model.errors import UnreadableError
from pytest_ctxbudget.trees.git import Git, git_environment
from pytest_ctxbudget.trees.nodes import Node, NodeKind, VirtualFolder, by_name
from pytest_ctxbudget.trees.paths import joined

_KINDS: dict[bytes, NodeKind] = {b"40000": "folder", b"120000": "link"}
_SUBMODULE = b"160000"
_CHUNK = 1 << 20


class Objects:
    """Equal objects are one node, so what commits share is read and decoded once."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests = requests
        self._replies = replies
        self._nodes: dict[tuple[bytes, str], Node] = {}

    def root(self, commit: str) -> Node:
        return self.node(b"40000", self._headers(commit, b"tree")[0])

    def parents(self, commit: str) -> list[str]:
        """As the commit records them, even where a shallow clone has cut them off."""
        return self._headers(commit, b"parent")

    def node(self, mode: bytes, oid: str) -> Node:
        if (mode, oid) not in self._nodes:
            node = VirtualFolder(dict) if mode == _SUBMODULE else _GitNode(mode, oid, self)
            self._nodes[mode, oid] = node
        return self._nodes[mode, oid]

    def entries(self, oid: str) -> Iterator[tuple[bytes, bytes, str]]:
        """The mode, name and id of each entry of a tree object."""
        data, start, width = b"".join(self.chunks(oid)), 0, len(oid) // 2
        while start < len(data):
            end = data.index(b"\0", start) + 1
            mode, _, name = data[start : end - 1].partition(b" ")
            start = end + width
            yield mode.lstrip(b"0"), name, data[end:start].hex()

    def chunks(self, oid: str) -> Iterator[bytes]:
        """An object's bytes. Take them all, or the next reply would start in the wrong place."""
        with contextlib.suppress(OSError):
            self._requests.write(f"{oid}\n".encode())
            self._requests.flush()
        header = self._replies.readline().split()
        if len(header) != 3:
            raise UnreadableError(f"is missing from git's objects ({oid[:12]}). Run `git fetch`.")
        size = int(header[2])
        for offset in range(0, size, _CHUNK):
            yield self._replies.read(min(_CHUNK, size - offset))
        self._replies.read(1)

    def export(self, commit: str, folder: str) -> None:
        """Write every tracked file. `git archive` would drop those marked export-ignore."""
        links = []
        pending = [(self._headers(commit, b"tree")[0], folder)]
        while pending:
            tree, parent = pending.pop()
            for mode, name, oid in self.entries(tree):
                path = os.path.join(parent, os.fsdecode(name))
                if os.path.dirname(os.path.normpath(path)) != parent or name.lower() == b".git":
                    continue
                if mode in (b"40000", _SUBMODULE):
                    os.makedirs(path, exist_ok=True)
                    pending += [(oid, path)] if mode != _SUBMODULE else []
                elif mode == b"120000":
                    links.append((os.fsdecode(b"".join(self.chunks(oid))), path))
                else:
                    with open(path, "wb") as stream:
                        stream.writelines(self.chunks(oid))
                    os.chmod(path, 0o755 if mode == b"100755" else 0o644)
        # Links come last, so that no file is written through one.
        for target, path in links:
            with contextlib.suppress(OSError):
                os.symlink(target, path)

    def _headers(self, commit: str, key: bytes) -> list[str]:
        lines = b"".join(self.chunks(commit)).partition(b"\n\n")[0].split(b"\n")
        return [line.split()[1].decode() for line in lines if line.startswith(key + b" ")]


class _GitNode(Node):
    __slots__ = ("_objects", "_oid")

    def __init__(self, mode: bytes, oid: str, objects: Objects) -> None:
        super().__init__(_KINDS.get(mode, "file"))
        self._oid = oid
        self._objects = objects

    def read(self) -> bytes:
        data = b""
        for chunk in self._objects.chunks(self._oid):
            data += chunk[: MAX_BYTES + 1 - len(data)]
        return data

    def _list(self) -> Mapping[str, Node]:
        entries = self._objects.entries(self._oid)
        return by_name((name, self._objects.node(mode, oid)) for mode, name, oid in entries)


@contextlib.contextmanager
def open_objects(git: Git) -> Iterator[Objects]:
    with subprocess.Popen(
        ["git", "cat-file", "--batch"],
        cwd=git.home,
        env=git_environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        assert process.stdin
        assert process.stdout
        yield Objects(process.stdin, process.stdout)


def changed_paths(old: Node | None, new: Node | None, path: str = "") -> set[str] | None:
    """The paths that differ between two commits, spelled as `Tree.touched` spells them.

    `None` when a link differs, because then any path may lead somewhere else.
    """
    kinds = [node.kind if node else None for node in (old, new)]
    if "link" in kinds:
        return None
    before, after = (
        node.children() if node and node.kind == "folder" else {} for node in (old, new)
    )
    changed = set() if kinds == ["folder", "folder"] else {path}
    if kinds[0] != kinds[1]:
        changed |= {f"{path}/", f"{path.rpartition('/')[0]}/"}
    for name in before.keys() | after.keys():
        if before.get(name) is not after.get(name):
            below = changed_paths(before.get(name), after.get(name), joined(path, name))
            if below is None:
                return None
            changed |= below
    return changed
