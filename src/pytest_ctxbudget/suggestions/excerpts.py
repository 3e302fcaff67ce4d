"""Taking some lines out of a document, so that both it and they still read well."""

import bisect
import collections
import functools
import itertools
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pytest_ctxbudget.markdown.sections import split
from pytest_ctxbudget.suggestions.candidates import LineEdit
from pytest_ctxbudget.suggestions.overlay import lines_of

_DEEPEST = 6
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")


class Heading(NamedTuple):
    line: int
    level: int
    title: str
    """Without its marks."""
    anchor: str
    """What follows `#` in a link to it, as GitHub spells that."""
    parent: "Heading | None"

    def lineage(self) -> list["Heading"]:
        """The headings that it stands under, outermost first, and then itself."""
        return [*self.parent.lineage(), self] if self.parent else [self]


def without_links(title: str) -> str:
    return _LINK.sub(r"\1", title)


class HeadedText:
    """A document's lines, and the heading that each stands under. The first line is 1."""

    def __init__(self, text: str) -> None:
        self._lines = lines_of(text)
        self.end = len(self._lines) + 1
        self.headings: list[Heading] = []
        self.title_counts: collections.Counter[str] = collections.Counter()
        self.stops: dict[int, int] = {}
        """By a heading's line, the line after its last subsection."""
        anchors: collections.Counter[str] = collections.Counter()
        above: list[Heading] = []
        for section in split(text):
            if section.level > _DEEPEST:
                continue
            while above and above[-1].level >= section.level:
                self.stops[above.pop().line] = section.line
            title = re.sub(r" #+$", "", section.title.lstrip("#")).strip()
            anchor = re.sub(r"[^\w -]", "", without_links(title).lower()).replace(" ", "-")
            suffix = f"-{anchors[anchor]}" if anchors[anchor] else ""
            parent = above[-1] if above else None
            above.append(Heading(section.line, section.level, title, anchor + suffix, parent))
            self.headings.append(above[-1])
            self.stops[section.line] = self.end
            self.title_counts[title] += 1
            anchors[anchor] += 1

    def line(self, number: int) -> str:
        """A line with its line feed. Beyond either end there are blank ones."""
        inside = 0 < number < self.end
        return self._lines[number - 1].removesuffix("\n") + "\n" if inside else "\n"

    def is_blank(self, number: int) -> bool:
        return not self.line(number).strip()

    def is_content(self, number: int) -> bool:
        return not self.is_blank(number) and number not in self.stops

    def next_filled(self, number: int) -> int:
        """The first line from this one on that is not blank, or `end`."""
        while number < self.end and self.is_blank(number):
            number += 1
        return number

    def over(self, number: int) -> list[Heading]:
        """The headings over a line, outermost first. A heading is over itself."""
        index = bisect.bisect_right(self.headings, number, key=lambda heading: heading.line)
        return self.headings[index - 1].lineage() if index else []


@functools.lru_cache(maxsize=8)
def headed(text: str) -> HeadedText:
    return HeadedText(text)


class Extraction:
    """Some lines of a document, with the headings that they need."""

    def __init__(self, document: HeadedText, numbers: Iterable[int], title: str) -> None:
        """One of the lines must be neither blank nor a heading."""
        self.document = document
        filled = sorted({number for number in numbers if not document.is_blank(number)})
        content = {number for number in filled if document.is_content(number)}
        self.title = title
        self.top = self._top_of(filled)
        """The heading of the whole section."""
        first = self.top.line if self.top else 0
        over = {each for number in filled for each in document.over(number) if each.line >= first}
        self.headings = {heading.line: heading for heading in over}
        self._copied = sorted(content | self.headings.keys() - {first})
        self._content = content
        self._emptied = {line for line in self.headings if self._loses_all(line)}

    def _top_of(self, filled: Sequence[int]) -> Heading | None:
        over_last = self.document.over(filled[-1])
        shared = [each for each in self.document.over(filled[0]) if each in over_last]
        named = [heading for heading in shared if heading.title == self.title]
        return (named or shared)[-1] if shared else None

    def _loses_all(self, heading_line: int) -> bool:
        under = range(heading_line, self.document.stops[heading_line])
        return all(each in self._content for each in under if self.document.is_content(each))

    def may_empty_its_parent(self) -> bool:
        """Whether a heading could be left with nothing, once its other subsections move too."""
        if self.top is None or self.top.line not in self._emptied or self.top.parent is None:
            return False
        parent = self.top.parent
        is_title = parent.level == 1 and parent == self.document.headings[0]
        if is_title and not self._loses_all(parent.line):
            return False
        return not self.document.is_content(self.document.next_filled(parent.line + 1))

    def gone(self, *, keeps_top: bool) -> set[int]:
        """The lines that leave, other than blank ones."""
        kept = {self.top.line} if self.top and keeps_top else set()
        return (self._content | self._emptied) - kept

    def leaving(self) -> str:
        return "".join(map(self.document.line, sorted(self._content)))

    def body(self, level: int) -> str:
        """The text that goes under a heading of this level."""
        shift = level - self.top.level if self.top else 0
        pieces = []
        for earlier, number in itertools.pairwise([self._copied[0], *self._copied]):
            between = range(earlier + 1, number)
            blanks = [self.document.line(each) for each in between if self.document.is_blank(each)]
            pieces += blanks if len(blanks) == len(between) else blanks[:1]
            line = self.document.line(number)
            if heading := self.headings.get(number):
                line = f"{'#' * min(heading.level + shift, _DEEPEST)} {heading.title}\n"
            pieces.append(line)
        return "".join(pieces)

    def removal(self, path: str, left: str) -> list[LineEdit]:
        """The edits that take the lines out, and leave some text under the section's heading."""
        document = self.document
        runs = self._runs(self.gone(keeps_top=bool(left)))
        edits = {start: self._without(path, start, stop) for start, stop in runs}
        if left:
            place = runs[0][0]
            if self.top:
                # Under a subsection that stays, it would seem to be about that.
                place = min([place, *(line for line in document.stops if line > self.top.line)])
            edit = edits.get(place, LineEdit(path, place, place))
            gap = "" if document.is_blank(edit.stop) else "\n"
            edits[place] = edit._replace(text=f"{left}\n{gap}")
        return sorted(edits.values())

    def _runs(self, gone: set[int]) -> list[tuple[int, int]]:
        """The ranges of lines that go, with only blank lines among them."""
        runs: list[tuple[int, int]] = []
        for number in sorted(gone):
            joins = runs and self.document.next_filled(runs[-1][1]) == number
            start = runs.pop()[0] if joins else number
            runs.append((start, number + 1))
        return runs

    def _without(self, path: str, start: int, stop: int) -> LineEdit:
        """Delete a run, so that what was apart stays one blank line apart."""
        document = self.document
        if document.is_blank(start - 1):
            return LineEdit(path, start, document.next_filled(stop))
        had_gap = any(map(document.is_blank, range(start, stop)))
        return LineEdit(path, start, stop, "\n" if had_gap and not document.is_blank(stop) else "")
