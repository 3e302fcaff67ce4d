"""Instruction files, with all that their `@path` imports bring in."""

import collections
import posixpath
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from pytest_ctxbudget.budgets.hosts.start import Start
from pytest_ctxbudget.markdown.pointers import is_document

_PUNCTUATION = ".,;:!?)]*_"


class Syntax(NamedTuple):
    """How a host expands `@path`."""

    scan: Callable[[str], list[str]]
    hops: int | None
    clean: Callable[[str], str] = str
    """What the host does to a file's text before it is loaded."""
    exact: bool = False
    """Whether trailing punctuation is known to be part of the path."""
    repeats: bool = False
    """Whether a file that is imported twice is known to load twice."""
    skips: Callable[[str], bool] = lambda path: False


class _Reached(NamedTuple):
    path: str
    text: str
    reason: str
    importers: tuple[str, ...] = ()
    """The real path of each file on the way to it."""


class Importer:
    def __init__(self, start: Start, syntax: Syntax) -> None:
        self.start = start
        self.syntax = syntax
        self.loaded: dict[str, str] = {}
        """The path of each file that the host has loaded, by its real path."""

    def add_files(self, paths: Iterable[str], tier: str, reason: str) -> None:
        wanted = (x for x in paths if self.start.wants(x, tier) and not self.syntax.skips(x))
        self.add_texts(self.start.texts(wanted), tier, reason)

    def add_texts(self, texts: Iterable[tuple[str, str]], tier: str, reason: str) -> None:
        """Breadth first, so that a file that two routes reach has the depth of the shorter."""
        pending = collections.deque(_Reached(path, text, reason) for path, text in texts)
        while pending:
            file = pending.popleft()
            if self.start.wants(file.path, tier) and not self.syntax.skips(file.path):
                pending += self._add(file, tier)

    def _add(self, file: _Reached, tier: str) -> Iterator[_Reached]:
        into, hops = self.start.into, self.syntax.hops
        real = into.tree.locate(file.path).real
        if real in self.loaded:
            if self.syntax.repeats and file.importers and real not in file.importers:
                into.note(f"{file.path} loads again when {file.reason}. It counts once.")
        elif hops is not None and len(file.importers) > hops:
            into.note(f"{file.path} is {file.reason}, past {hops} hops. It does not load.")
        else:
            self.loaded[real] = file.path
            text = self.syntax.clean(file.text)
            self.start.add(file.path, tier, file.reason, text)
            reason, importers = f"imported by {file.path}", (*file.importers, real)
            for target in self._targets(file.path, text):
                if (imported := into.read(target, wild=True)) is not None:
                    yield _Reached(target, imported, reason, importers)

    def _targets(self, path: str, text: str) -> Iterator[str]:
        tree, note = self.start.tree, self.start.into.note
        folder = posixpath.dirname(path)
        for written, times in collections.Counter(self.syntax.scan(text)).items():
            bare = written.partition("#")[0].rstrip(_PUNCTUATION)
            readings = dict.fromkeys([written] if self.syntax.exact else [bare, written])
            targets = {tree.locate(x).kind: x for x in (tree.join(folder, y) for y in readings)}
            if written.startswith("~") or "outside" in targets:
                note(f"{path} imports {written}, outside the repository. It is not read.")
            elif "file" in targets and tree.ignored(targets["file"]):
                note(f"{path} imports {written}, which git ignores. It is not counted.")
            elif "file" in targets:
                yield from [targets["file"]] * min(times, 2)
            elif is_document(bare):
                sought = next(iter(readings))
                why = "" if sought == bare else " All up to the next space is the path."
                note(f'{path} imports "{sought}", which does not exist.{why}')
