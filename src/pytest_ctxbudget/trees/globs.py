"""Finding the paths in a tree that a glob matches."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from pytest_ctxbudget.model.config import TARGET
from pytest_ctxbudget.model.errors import UnreadableError
from pytest_ctxbudget.model.words import nearest, some
from pytest_ctxbudget.trees import patterns
from pytest_ctxbudget.trees.patterns import Segment, States
from pytest_ctxbudget.trees.tree import Place, Tree

MAX_MATCHES = 100_000


class Match(NamedTuple):
    path: str
    names: tuple[str, ...]
    """What each `{name}` matched."""
    wild: bool
    """Whether a wildcard reached it, rather than a plain path."""


def glob(tree: Tree, pattern: str, *, folders: bool = False) -> tuple[Match, ...]:
    """Sorted matches. What leaves the repository matches too, so that reading it is refused."""
    return tree.remember(("glob", pattern, folders), lambda: _Walk(tree, pattern, folders).run())


def what_is_near(tree: Tree, pattern: str, *, folders: bool = False) -> str:
    """Why a glob may have matched nothing, as a sentence."""
    walk = _Walk(tree, pattern, folders, with_ignored=True)
    if hidden := walk.run():
        return f"Git ignores what it would match: {some([match.path for match in hidden])}."
    if other := glob(tree, pattern, folders=not folders):
        advice = "is a file, not a folder" if folders else "is a folder; /** takes its files"
        return f"{other[0].path} {advice}."
    return walk.dead_end()


class _Walk:
    def __init__(self, tree: Tree, pattern: str, folders: bool, with_ignored: bool = False) -> None:
        self.tree = tree
        self.pattern = pattern
        self.folders = folders
        self.with_ignored = with_ignored
        self.segments: tuple[Segment, ...] = ()
        self.entered: set[tuple[str, tuple[int, ...]]] = set()
        self.furthest: tuple[int, str, Place] | None = None

    def run(self) -> tuple[Match, ...]:
        if self.tree.rooted(self.pattern) is None:
            return (Match(self.pattern, (), False),)
        path, index = self._literal_start()
        place = self.tree.locate(self.tree.shown(path))
        if place.kind == "outside" or (index == len(self.segments) and self._wanted(place)):
            return (Match(self.tree.shown(path), (), False),)
        found = []
        for match in self._below(path, place, patterns.start(self.segments, index)):
            found.append(match)
            if len(found) > MAX_MATCHES:
                raise UnreadableError(
                    f"{self.pattern} matches more than {MAX_MATCHES:,} files. Narrow the pattern."
                )
        return tuple(sorted(found))

    def dead_end(self) -> str:
        """Name the folder where the walk stopped, and what in it is most like the next step."""
        assert self.furthest is not None
        index, path, place = self.furthest
        segment = self.segments[index]
        folder = "" if self.tree.shown(path) == "." else f"{self.tree.shown(path)}/"
        names = sorted(name for name in self.tree.listing(place) if name not in (".git", TARGET))
        wanted = segment.text.replace(patterns.NAME, "*")
        if segment.literal and wanted in names:
            return f"{folder}{wanted} is a broken link, or not a folder."
        recased = [name for name in names if patterns.matches(wanted.lower(), name.lower())]
        recased = [name for name in recased if not patterns.matches(wanted, name)]
        if recased:
            return f"{folder}{recased[0]} exists in another letter case."
        if close := nearest(wanted, names):
            return f"The nearest is {folder}{close}."
        return f"{folder or './'} holds {some(names, 5) or 'nothing'}."

    def _literal_start(self) -> tuple[str, int]:
        """The pattern's own folder is entered even if git ignores it."""
        path = "" if self.pattern.startswith(TARGET) else self.tree.origin.folder
        self.segments = patterns.parse(self.pattern)
        for index, segment in enumerate(self.segments):
            place = self.tree.at(path)
            if segment.text in (".", ".."):
                path = path if segment.text == "." else path.rpartition("/")[0]
                continue
            if place.kind == "folder":
                self.furthest = (index, path, place)
            named = segment.bracketed and segment.text in self.tree.listing(place)
            if not segment.literal and not named:
                return path, index
            path = f"{path}/{segment.text}" if path else segment.text
        return path, len(self.segments)

    def _below(self, path: str, place: Place, states: States) -> Iterator[Match]:
        done = len(self.segments)
        pending = [(path, place, states, frozenset([place.real]))]
        while pending:
            path, place, states, above = pending.pop()
            for name in self._candidates(path, place, states):
                following = patterns.step(self.segments, states, name)
                if not following or self._skipped(place, name, following):
                    continue
                child = self.tree.child(place, name)
                self.tree.touched.add(child.real)
                child_path = f"{path}/{name}" if path else name
                if done in following and self._wanted(child, wild=True):
                    yield Match(self.tree.shown(child_path), following[done], True)
                elif child.node and child.kind == "outside" and os.path.isdir(child.node.disk):
                    yield Match(self.tree.shown(child_path), following[max(following)], True)
                if child.kind == "folder" and self._enter(child, child_path, following, above):
                    pending.append((child_path, child, following, above | {child.real}))

    def _candidates(self, path: str, place: Place, states: States) -> list[str]:
        self.tree.touched.add(f"{place.real}/")
        listing = self.tree.listing(place)
        open_indexes = [index for index in states if index < len(self.segments)]
        if not open_indexes or place.kind != "folder":
            return []
        if self.furthest is None or max(open_indexes) > self.furthest[0]:
            self.furthest = (max(open_indexes), path, place)
        segment = self.segments[open_indexes[0]]
        if len(open_indexes) == 1 and (segment.literal or segment.bracketed):
            if segment.text in listing:
                return [segment.text]
            if segment.literal:
                return []
        return sorted(listing)

    def _skipped(self, folder: Place, name: str, following: States) -> bool:
        if name == ".git" or (name == TARGET and not folder.real):
            return True
        if len(self.segments) not in following and self.tree.listing(folder)[name].kind == "file":
            return f"{folder.real}/{name}".lstrip("/") not in self.tree.origin.git_index.links
        real = f"{folder.real}/{name}" if folder.real else name
        return not self.with_ignored and self.tree.origin.git_index.ignores_entry(real)

    def _wanted(self, place: Place, wild: bool = False) -> bool:
        if self.folders:
            return place.kind in ("folder", "outside")
        # A broken link that a wildcard reaches is matched, so that it gets a note.
        return place.kind != "folder" and (wild or place.kind != "missing")

    def _enter(self, child: Place, path: str, states: States, above: frozenset[str]) -> bool:
        """Under `**`, links could loop or multiply, so each linked folder is entered once."""
        deep = any(index < len(self.segments) and self.segments[index].deep for index in states)
        if not deep or child.real == path:
            return min(states) < len(self.segments)
        visit = (child.real, tuple(sorted(states)))
        fresh = child.real not in above and visit not in self.entered
        self.entered.add(visit)
        return fresh
