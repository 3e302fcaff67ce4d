"""A document as the passages that can be compared and deleted one by one."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from pytest_ctxbudget.markdown import frontmatter
from pytest_ctxbudget.markdown.blocks import classify, without_code
from pytest_ctxbudget.model.errors import UnreadableError

Kind = Literal["heading", "paragraph", "item", "code", "comment"]

_ITEM = re.compile(r"(?:[-+*]|[0-9]{1,9}[.)])\s")
_RULED_LINE = re.compile(r"[-_*]{3,}+\s*+")
_TAG_LINE = re.compile(r"^[ \t>]*+</?[A-Za-z][\w-]*+(?:[\s>]|/>)", re.MULTILINE)
_NAMED_FENCE = re.compile(r"^[ \t]*+(`{3,}+|~{3,}+)[ \t]*+\w", re.MULTILINE)
_KINDS: dict[str, Kind] = {
    "heading": "heading",
    "fenced": "code",
    "indented": "code",
    "comment": "comment",
}


class Passage(NamedTuple):
    """A heading, a paragraph, a block of code, or a list item with all that is nested in it."""

    kind: Kind
    start: int
    stop: int
    """The line after its last."""
    text: str

    @property
    def key(self) -> str:
        """The same however prose is wrapped."""
        keeps_spaces = self.kind == "code" or "```" in self.text
        return self.text if keeps_spaces else " ".join(self.text.split())

    @property
    def is_ruled_line(self) -> bool:
        return bool(_RULED_LINE.fullmatch(self.text))

    @property
    def level(self) -> int:
        """A heading's level. Zero for the rest."""
        marks = self.text.lstrip()
        return len(marks) - len(marks.lstrip("#")) if self.kind == "heading" else 0


def frontmatter_lines(text: str) -> int:
    try:
        return text.count("\n", 0, frontmatter.parse(text).end)
    except UnreadableError:
        return text.count("\n") + 1


def passages(text: str) -> list[Passage]:
    skipped = frontmatter_lines(text)
    lines = text.split("\n")[skipped:]
    spans: list[tuple[Kind, int, int]] = []
    for index, (line, line_kind) in enumerate(zip(lines, classify(lines), strict=True)):
        if not line.strip() and line_kind in ("prose", "indented"):
            continue
        kind: Kind = "item" if line_kind == "prose" and _ITEM.match(line) else "paragraph"
        kind = _KINDS.get(line_kind, kind)
        if spans and _continues(spans[-1][0], kind, line, adjacent=spans[-1][2] == index):
            spans[-1] = (*spans[-1][:2], index + 1)
        else:
            spans.append((kind, index, index + 1))
    return [
        Passage(kind, skipped + start + 1, skipped + stop + 1, "\n".join(lines[start:stop]))
        for kind, start, stop in spans
    ]


def _continues(earlier: Kind, kind: Kind, line: str, *, adjacent: bool) -> bool:
    if earlier == "item":
        return line[:1] in " \t" or (adjacent and kind == "paragraph")
    return adjacent and kind == earlier != "heading"


def chars_in(some: Iterable[Passage]) -> int:
    return sum(len(each.text) for each in some)


def line_ranges(lines: Sequence[str], some: Iterable[Passage]) -> list[tuple[int, int]]:
    """The lines of passages, joined where they touch. No gap is doubled, and none is lost."""

    def after_gap(line: int) -> int:
        while line < len(lines) and not lines[line - 1].strip():
            line += 1
        return line

    joined: list[tuple[int, int]] = []
    for passage in sorted(some, key=lambda each: each.start):
        if joined and after_gap(joined[-1][1]) == passage.start:
            joined[-1] = (joined[-1][0], passage.stop)
        else:
            joined.append((passage.start, passage.stop))
    ranges = []
    for start, stop in joined:
        follows_gap = start == 1 or not lines[start - 2].strip()
        ranges.append((start, after_gap(stop) if follows_gap else stop))
    return ranges


def has_doubtful_markup(text: str) -> bool:
    """Whether what looks like prose may be a quoted example.

    Tags can wrap any text, and a fence inside a fence of its own length ends the outer one early.
    """
    if _TAG_LINE.search(without_code(text)):
        return True
    for passage in passages(text):
        fences = _NAMED_FENCE.findall(passage.text.partition("\n")[2])
        opening = passage.text.lstrip()
        if passage.kind == "code" and any(not opening.startswith(run + run[0]) for run in fences):
            return True
    return False


def prose_lines(text: str) -> list[tuple[int, str]]:
    """The lines outside frontmatter, code and comments, each with its number."""
    skipped = frontmatter_lines(text)
    lines = text.removesuffix("\n").split("\n")[skipped:]
    kinds = enumerate(zip(lines, classify(lines), strict=True), skipped + 1)
    return [(number, line) for number, (line, kind) in kinds if kind in ("prose", "heading")]
