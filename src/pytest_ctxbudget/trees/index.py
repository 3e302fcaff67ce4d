"""What git knows about the working tree: what is tracked, ignored, a link or a submodule."""

import bisect
import functools
import hashlib
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from pytest_ctxbudget.model.config import TARGET
from pytest_ctxbudget.trees.git import Done, Git, has_repository, open_inner_git, output_of
from pytest_ctxbudget.trees.head_start import TRACKED, UNTRACKED, started
from pytest_ctxbudget.trees.nodes import name_of
from pytest_ctxbudget.trees.objects import LINK, SUBMODULE
from pytest_ctxbudget.trees.outline import Marks, Outline

_SCOPED_QUERIES = 3
_SPARSE = "S"
_PERSONAL_NAME = re.compile(r"\.(?:local|override)\.\w+$")
"""How hosts name one person's own file, such as CLAUDE.local.md or AGENTS.override.md."""


class IndexEntry(NamedTuple):
    """What git's index records for a path."""

    mode: bytes
    oid: str


class Index:
    """Which paths of a working tree git tracks or ignores.

    With no git, as for a commit or a plain folder, nothing is ignored or untracked.
    """

    def __init__(self, git: Git | None = None) -> None:
        self.git = git
        self._ignored: dict[str, frozenset[str]] = {}
        self._nested: dict[str, Index | None] = {}
        self._untracked_search: Callable[[], Done] | None = None

    @functools.cached_property
    def links(self) -> frozenset[str]:
        return frozenset(self._link_ids)

    def holds_link(self, real: str, data: bytes) -> bool:
        """Whether a plain file stands for the link recorded there, rather than replacing it."""
        if not data or b"\n" in data:
            return False
        blob = b"blob %d\0%b" % (len(data), data)
        hashes = (hashlib.new(name, blob, usedforsecurity=False) for name in ("sha1", "sha256"))
        ids = (hashed.hexdigest() for hashed in hashes)
        return self._link_ids[real] in ids or self._writes_links_as_text

    def ignores_entry(self, real: str) -> bool:
        """Whether git ignores this very path, rather than a folder above it."""
        if self.git is None or self._tracks(real) or real.startswith(TARGET):
            return False
        if real in self._worktrees:
            return True
        if nested := self._nested_around(real):
            index, path = nested
            return index.ignores_entry(path)
        return real in self._ignored_under(self.git, real.partition("/")[0])

    def ignores(self, real: str) -> bool:
        if self.git is None or self._tracks(real):
            return False
        return any(self.ignores_entry(path) for path in _with_parents(real))

    def not_ignored(self, folder: str, names: Iterable[str]) -> list[str]:
        """Those of a folder's files that git does not ignore. The folder is not ignored."""
        above, tracked = f"{folder}/" if folder else "", self._file_set
        return [
            name
            for name in names
            if above + name in tracked or not self.ignores_entry(above + name)
        ]

    def outside_history(self, real: str) -> bool:
        """Whether the path is ignored or in another repository, so that no commit can hold it."""
        return self.ignores(real) or self._in_submodule(real) or bool(self._nested_around(real))

    def untracked(self, real: str) -> bool:
        known = self._tracks(real) or real.startswith(TARGET) or self._in_submodule(real)
        return self.git is not None and not known

    def is_personal(self, real: str) -> bool:
        """Whether it is named as one person's own, and the team has not chosen to track it."""
        return bool(_PERSONAL_NAME.search(real)) and self.untracked(real)

    def may_hold(self, folder: str, marks: Marks) -> bool:
        """Whether a search for these marks must enter a folder. True where git cannot say."""
        above = folder.rpartition("/")[0]
        if not self._tracks(above) or above in self.submodules or self._outline is None:
            return True
        return self._outline.may_hold(folder, marks)

    def look_for_untracked(self) -> None:
        """Let git start on its walk of every folder, while this process does something else."""
        if self.git and self._untracked_search is None:
            self._untracked_search = started(self.git, UNTRACKED)

    def untracked_paths(self) -> list[str] | None:
        """The files that are neither tracked nor ignored, or `None` if git cannot list them all."""
        self.look_for_untracked()
        if self._untracked_search is None:
            return None
        done = self._untracked_search()
        # Git only warns of a folder that it cannot read.
        if done.returncode or done.stderr:
            return None
        return [path.rstrip("/") for path in name_of(done.stdout).split("\0")[:-1]]

    def shared_paths(self) -> list[str] | None:
        """The tracked paths and then the untracked ones, or `None` if git cannot list them all."""
        untracked = self.untracked_paths()
        return None if untracked is None else self._files + untracked

    def ignored_paths(self) -> frozenset[str]:
        if self.git is None:
            return frozenset()
        return self._ignored_under(self.git, "") - {""}

    @functools.cached_property
    def submodules(self) -> frozenset[str]:
        return frozenset(path for _, path, entry in self._unusual if entry.mode == SUBMODULE)

    def maybe_off_disk(self) -> dict[str, IndexEntry]:
        """What can be missing from the disk without being deleted: sparse paths and submodules."""
        return {
            path: entry
            for flag, path, entry in self._unusual
            if flag == _SPARSE or entry.mode == SUBMODULE
        }

    def nested(self, folder: str) -> "Index | None":
        """The index of the submodule or inner clone whose root is this folder."""
        if self.git and folder not in self._nested:
            home = os.path.join(self.git.home, os.fsdecode(folder.encode()))
            if has_repository(home) and (git := open_inner_git(home)):
                self._nested[folder] = Index(git)
            else:
                self._nested[folder] = None
        return self._nested.get(folder)

    def _in_submodule(self, real: str) -> bool:
        return bool(self.submodules) and not self.submodules.isdisjoint(_with_parents(real))

    def _nested_around(self, real: str) -> tuple["Index", str] | None:
        """The submodule or inner clone that holds a path, and the path from its root."""
        if self.git is None:
            return None
        for folder in _with_parents(real.rpartition("/")[0]):
            if self._tracks(folder) and folder not in self.submodules:
                break
            if index := self.nested(folder):
                return index, real[len(folder) + 1 :]
        return None

    @functools.cached_property
    def _outline(self) -> Outline | None:
        untracked = self.untracked_paths()
        if untracked is None:
            return None
        return Outline(self._files, [*untracked, *self.links, *self.submodules])

    @functools.cached_property
    def _worktrees(self) -> set[str]:
        """Other checkouts of this repository inside it, as agents make, count as ignored."""
        assert self.git is not None
        lines = name_of(self.git.output("worktree", "list", "--porcelain")).split("\n")
        inside = f"worktree {name_of(self.git.home).replace(os.sep, '/')}/"
        return {line.removeprefix(inside) for line in lines if line.startswith(inside)}

    @functools.cached_property
    def _link_ids(self) -> dict[str, str]:
        return {path: entry.oid for _, path, entry in self._unusual if entry.mode == LINK}

    @functools.cached_property
    def _writes_links_as_text(self) -> bool:
        return bool(self.git and self.git.line("config", "--bool", "core.symlinks") == "false")

    @functools.cached_property
    def _listing(self) -> str:
        """Git's listing of the index, with a zero before each entry."""
        if self.git is None:
            return ""
        return "\0" + name_of(output_of(started(self.git, TRACKED)(), TRACKED[0]))

    def _tracks(self, real: str) -> bool:
        """Whether it is a tracked file, or a folder that holds one."""
        if not real or real in self._file_set:
            return True
        inside = f"{real}/"
        position = bisect.bisect_left(self._files, inside)
        return position < len(self._files) and self._files[position].startswith(inside)

    @functools.cached_property
    def _files(self) -> list[str]:
        return sorted(re.findall("\t([^\0]*)", self._listing))

    @functools.cached_property
    def _file_set(self) -> frozenset[str]:
        return frozenset(self._files)

    @functools.cached_property
    def _unusual(self) -> list[tuple[str, str, IndexEntry]]:
        """The flag, path and entry of all but the plain files that are checked out."""
        found = re.findall("\0(?!H 100)(.) (\\d+) (\\w+)[^\t]*\t([^\0]*)", self._listing)
        return [(flag, path, IndexEntry(mode.encode(), oid)) for flag, mode, oid, path in found]

    def _ignored_under(self, git: Git, top: str) -> frozenset[str]:
        """What git ignores under one top folder, or after a few such questions in the whole tree.

        Asking about the whole tree at once makes a run on 10,000 files up to a tenth slower.
        """
        spelled_as_on_disk = top.isascii() and "\\" not in top
        if top not in self._ignored and (
            len(self._ignored) >= _SCOPED_QUERIES or not spelled_as_on_disk
        ):
            top = ""
        if top not in self._ignored:
            listed = git.output(*UNTRACKED, "--ignored", "--directory", "--", top or ".")
            paths = {path.rstrip("/") for path in name_of(listed).split("\0")}
            # Git also lists a folder that is not ignored itself, when all that is in it is.
            self._ignored[top] = frozenset(paths - {path.rpartition("/")[0] for path in paths})
        return self._ignored[top]


class LoanedIndex(Index):
    """The index for a commit that is read as if it were checked out.

    Such a tree has its submodules, and borrows `paths`, which git ignores, from the real checkout.
    """

    def __init__(
        self, checkout: Index, paths: Collection[str], in_submodule: Callable[[str], bool]
    ) -> None:
        super().__init__()
        self._checkout = checkout
        self._paths = frozenset(paths)
        self._is_pinned = in_submodule

    def ignores_entry(self, real: str) -> bool:
        return self._is_loan(real) and self._checkout.ignores_entry(real)

    def ignores(self, real: str) -> bool:
        return self._is_loan(real) and self._checkout.ignores(real)

    def outside_history(self, real: str) -> bool:
        return self._is_loan(real) or self._is_pinned(real)

    def _is_loan(self, real: str) -> bool:
        return not self._paths.isdisjoint(_with_parents(real))


def _with_parents(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]
