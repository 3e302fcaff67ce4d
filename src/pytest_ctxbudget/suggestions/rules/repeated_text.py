"""`repeated-text`: passages that one budget loads twice. Each is looked up by its words."""

import functools
import itertools
import posixpath
import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from pytest_ctxbudget.hosts.names import what_is
from pytest_ctxbudget.markdown.pointers import is_document
from pytest_ctxbudget.model.budgets import Budget, Part
from pytest_ctxbudget.model.words import some
from pytest_ctxbudget.suggestions import ties
from pytest_ctxbudget.suggestions.candidates import Candidate, LineEdit, Subject
from pytest_ctxbudget.suggestions.doubles import FRAGMENT
from pytest_ctxbudget.suggestions.excerpts import headed
from pytest_ctxbudget.suggestions.moves import ownership_in
from pytest_ctxbudget.suggestions.ownership import is_shared
from pytest_ctxbudget.suggestions.passages import Passage, passages
from pytest_ctxbudget.suggestions.readers import Readers
from pytest_ctxbudget.suggestions.relinking import relative
from pytest_ctxbudget.suggestions.repeated_sections import Repeat, certain_repeats
from pytest_ctxbudget.suggestions.wording import forbids

RULE = "repeated-text"

_FEWEST_CHARS = 60
"""In one run. A shorter one is a phrase that two texts happen to share."""
_IMPORT = re.compile(r"(?<!\S)@\S+\.\w")


class _Copy(NamedTuple):
    part: Part
    line: int


class _Deletion(NamedTuple):
    edit: LineEdit
    original: _Copy
    chars: int


class _Bar(NamedTuple):
    """What a file's repeats must reach to be worth a person's judgement. Either figure will do."""

    chars: int
    share: float
    """Of the file."""

    def is_met(self, deletions: Sequence[_Deletion], text: str) -> bool:
        return sum(each.chars for each in deletions) >= min(self.chars, self.share * len(text))


_FOR_A_SPARE_COPY = _Bar(400, 0.1)
_FOR_AN_IMPORT = _Bar(1200, 0.3)
"""Higher, since an import brings in the rest of the other file too."""
_CLAUDE_CODE = "hosts.claude-code"


def find(subject: Subject) -> Iterator[Candidate]:
    return _Search(subject).candidates()


class _Search:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.split = functools.cache(passages)
        self._keys = functools.cache(lambda text: {each.key for each in self.split(text)})
        self.readers = Readers(subject)
        self.ownership = ownership_in(subject)
        self._held: dict[str, dict[str, set[str]]] = {}

    def candidates(self) -> Iterator[Candidate]:
        files = self.subject.loaded_files()
        settled: set[tuple[str, int]] = set()
        for real, sections in certain_repeats(self.subject, self.readers).items():
            yield self._certain(files[real], sections)
            settled.update((real, each.start) for section in sections for each in section.passages)
        repeats: dict[str, tuple[Part, dict[int, _Copy]]] = {}
        for budget in self.subject.budgets:
            first: dict[str, _Copy] = {}
            prose = filter(_is_prose, self.subject.whole_files(budget))
            # One order for all budgets, or two of them could each delete the other's copy.
            for part in sorted(prose, key=self._precedence):
                for passage in self._passages(part):
                    if (part.real, passage.start) in settled or not _counts(passage):
                        continue
                    if self._holds(budget, part.real, passage):
                        copy = _Copy(part, passage.start)
                        if (original := first.setdefault(passage.key, copy)) is not copy:
                            repeats.setdefault(part.real, (part, {}))[1][passage.start] = original
        for part, originals in repeats.values():
            yield from self._in_file(part, originals)

    def _certain(self, part: Part, sections: Sequence[Repeat]) -> Candidate:
        every = self._passages(part)
        going = {passage.start for section in sections for passage in section.passages}
        edits = [_deletion(part.path, every, run[0], run[-1]) for run in _runs(every, going)]
        if every[-1].start in going:
            # The file would otherwise end in a blank line.
            last_to_stay = max(passage.stop for passage in every if passage.start not in going)
            edits[-1] = edits[-1]._replace(start=last_to_stay)
        original = f"{self.subject.tree.shown(sections[0].kept_in)}:{sections[0].kept_at}"
        loses = "Nothing: every known reader still gets it, under the same headings."
        line = sections[0].passages[0].start
        return _candidate(edits, original, loses)._replace(line=line, mechanical=True, free=True)

    def _precedence(self, part: Part) -> tuple[bool, bool, int, bool, str]:
        """A generated file comes last, as the other copy may be what it is made from."""
        is_personal = not is_shared(self.subject.tree, part.real)
        readers = len(self.readers.budgets(part.real))
        is_generated = self.ownership.is_generated(part.real)
        return is_personal, is_generated, -readers, part.what != "instructions", part.real

    def _passages(self, part: Part) -> list[Passage]:
        return self.split(self.subject.tree.text(part.path))

    def _holds(self, budget: Budget, real: str, passage: Passage) -> bool:
        """Whether a budget always gets this passage of a file, after what its host cuts."""
        if budget.label not in self._held:
            texts = {part.real: part.text for part in self.subject.whole_files(budget)}
            for part in budget.sent:
                if not part.piece and len(part.text) < len(texts.get(part.real, "").strip()):
                    texts[part.real] = part.text
            self._held[budget.label] = {file: self._keys(text) for file, text in texts.items()}
        return passage.key in self._held[budget.label].get(real, ())

    def _in_file(self, part: Part, originals: dict[int, _Copy]) -> Iterator[Candidate]:
        """No cut takes a reader's only copy, unless an import can give it the other."""
        spare: dict[int, _Copy] = {}
        to_import: dict[int, _Copy] = {}
        for passage in self._passages(part):
            copy = originals.get(passage.start)
            if copy and self._stands_in(copy, part, passage):
                losers = self._losers(part, passage, copy.part)
                if not losers:
                    spare[passage.start] = copy
                elif losers == [_CLAUDE_CODE] and _can_import(part, copy.part):
                    to_import[passage.start] = copy
        if self.ownership.is_generated(part.real):
            yield from self._left_to_its_tool(part, spare)
        else:
            yield from self._deleted(part, spare)
            yield from self._imported(part, to_import)

    def _stands_in(self, copy: _Copy, part: Part, passage: Passage) -> bool:
        """A file that says one thing under "Version 1" and "Version 2" says it of each."""
        if copy.part.real != part.real:
            return True
        document = headed(self.subject.tree.text(part.path))
        return set(document.over(copy.line)) <= set(document.over(passage.start))

    def _losers(self, part: Part, passage: Passage, other: Part) -> list[str]:
        if other.real == part.real:
            return []
        budgets = self.readers.budgets(part.real).items()
        losers = [label for label, each in budgets if not self._holds(each, other.real, passage)]
        if reader := self.readers.unmeasured(part.real):
            losers.append(reader)
        return losers

    def _deletions(self, part: Part, originals: dict[int, _Copy]) -> list[_Deletion]:
        every = self._passages(part)
        found = []
        for run in _runs(every, originals):
            copies = [(every[index], originals[every[index].start]) for index in run]
            chars = sum(len(passage.key) for passage, _ in copies)
            if chars >= _FEWEST_CHARS and not _belongs_in_both_places(part, copies):
                edit = _deletion(part.path, every, _with_heading(every, run), run[-1])
                found.append(_Deletion(edit, copies[0][1], chars))
        return found

    def _deleted(self, part: Part, spare: dict[int, _Copy]) -> Iterator[Candidate]:
        """The repeats of one other file are one suggestion."""
        by_file: dict[str, list[_Deletion]] = {}
        for each in self._deletions(part, _not_needed_here(self._passages(part), spare)):
            by_file.setdefault(each.original.part.path, []).append(each)
        for path, deletions in by_file.items():
            loses = "Perhaps a meaning: check that both copies stand under like headings."
            if path != part.path:
                loses += " Whoever reads only this file loses it."
            if _FOR_A_SPARE_COPY.is_met(deletions, self.subject.tree.text(part.path)):
                original = f"{path}:{deletions[0].original.line}"
                yield _candidate([each.edit for each in deletions], original, loses)

    def _left_to_its_tool(self, part: Part, spare: dict[int, _Copy]) -> Iterator[Candidate]:
        deletions = self._deletions(part, spare)
        if _FOR_A_SPARE_COPY.is_met(deletions, self.subject.tree.text(part.path)):
            others = some(list(dict.fromkeys(each.part.path for each in spare.values())))
            action = (
                f"{part.path} is generated, and repeats text that loads from {others} anyway. "
                "Make its generator leave that out."
            )
            yield _by_hand(deletions, action, "Whoever reads only this file loses it.")

    def _imported(self, part: Part, repeats: dict[int, _Copy]) -> Iterator[Candidate]:
        deletions = self._deletions(part, repeats)
        if _FOR_AN_IMPORT.is_met(deletions, self.subject.tree.text(part.path)):
            first, *rest = deletions
            other = first.original.part
            written = f"@{relative(other.real, part.real)}{FRAGMENT}"
            spans = some([_span(each.edit) for each in deletions])
            action = (
                f"Write `{written}` in place of {spans}, which repeat {other.path}. "
                "Claude Code follows that import, and the other hosts get the text once."
            )
            first = first._replace(edit=first.edit._replace(text=f"{written}\n\n"))
            loses = "The only copy for Claude Code, if the import is left out."
            yield _by_hand([first, *rest], action, loses)


def _counts(passage: Passage) -> bool:
    says_something = passage.kind not in ("heading", "comment") and not passage.is_ruled_line
    return says_something and not _IMPORT.search(passage.text)


def _can_import(part: Part, other: Part) -> bool:
    names = (posixpath.basename(part.path), posixpath.basename(other.path))
    return names == ("CLAUDE.md", "AGENTS.md")


def _not_needed_here(every: Sequence[Passage], repeats: dict[int, _Copy]) -> dict[int, _Copy]:
    """A prohibition may bind what stands around it, and text that stays needs its lead-in.

    A list with a lead-in stays whole, as what is left would seem to be all of it.
    """
    going: list[Passage] = []
    for is_heading, group in itertools.groupby(every, lambda each: bool(each.level)):
        body = [] if is_heading else list(group)
        kept = {each for each in body if each.start not in repeats or forbids(each.text)}
        above = ties.leads(body)
        leads = {lead for each in kept if each.kind == "item" and (lead := above[each])}
        going += ties.free_of(body, kept | leads)
    return {each.start: repeats[each.start] for each in going}


def _by_hand(deletions: Sequence[_Deletion], action: str, loses: str) -> Candidate:
    edits = tuple(each.edit for each in deletions)
    return Candidate(RULE, edits[0].path, edits[0].start, action, loses, edits, change="manual")


def _is_prose(part: Part) -> bool:
    """In source code or settings that a file imports, a repeated line has work to do."""
    return what_is(part.path) != "file" or is_document(part.path)


def _belongs_in_both_places(part: Part, copies: Sequence[tuple[Passage, _Copy]]) -> bool:
    """A file that gives one item or one command twice does so for two lists or two procedures."""
    passage, original = copies[0]
    is_alone = len(copies) == 1 and passage.kind in ("item", "code")
    return is_alone and original.part.real == part.real


def _runs(every: Sequence[Passage], starts: Container[int]) -> Iterator[list[int]]:
    """The indexes of each row of neighbours that start on those lines."""
    groups = itertools.groupby(range(len(every)), lambda index: every[index].start in starts)
    return (list(indexes) for chosen, indexes in groups if chosen)


def _candidate(edits: Sequence[LineEdit], original: str, loses: str) -> Candidate:
    spans = some([_span(edit) for edit in edits])
    action = f"Delete the repeat at {spans}. The same text loads from {original}."
    first = edits[0]
    return Candidate(RULE, first.path, first.start, action, loses, tuple(edits), change="delete")


def _span(edit: LineEdit) -> str:
    last = edit.stop - 1
    return f"line {last}" if edit.start == last else f"lines {edit.start}-{last}"


def _with_heading(every: Sequence[Passage], run: Sequence[int]) -> int:
    """Where a run starts, with the heading that it would leave empty."""
    first, after = run[0], run[-1] + 1
    level = every[first - 1].level if first else 0
    ends_section = after == len(every) or 0 < every[after].level <= level
    return first - 1 if level and ends_section else first


def _deletion(path: str, every: Sequence[Passage], first: int, last: int) -> LineEdit:
    """Delete a run of passages. One gap stays."""
    start, stop = every[first].start, every[last].stop
    gap_before = not first or every[first - 1].stop < start
    if gap_before and last + 1 < len(every):
        stop = every[last + 1].start
    return LineEdit(path, start, stop)
