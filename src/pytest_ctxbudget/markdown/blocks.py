"""Which lines are code, which are HTML comments, and which are prose.

This follows CommonMark's block structure as far as that question needs. A full parser is
several times slower to import and to run.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

LineKind = Literal["prose", "heading", "fenced", "indented", "comment"]

_QUOTED = 0
_MAX_NESTING = 32
_QUOTE = re.compile(r" {0,3}> ?")
_ITEM = re.compile(r" {0,3}([-+*]|[0-9]{1,9}[.)])(?: {1,4}(?=[^ ])| |$)")
_RULE = re.compile(r" {0,3}(?:- *+- *+-[- ]*+|\* *+\* *+\*[* ]*+|_ *+_ *+_[_ ]*+)$")
_UNDERLINE = re.compile(r" {0,3}(?:=++|-++) *+$")
_HEADING = re.compile(r" {0,3}#{1,6}(?: |$)")
_FENCE = re.compile(r" {0,3}(`{3,}+(?=[^`]*+$)|~{3,}+)")
_COMMENT = re.compile(r" {0,3}<!--")
_BACKTICKS = re.compile(r"`+")


def classify(lines: Iterable[str]) -> Iterator[LineKind]:
    """The kind of each line. The lines have no line ends."""
    return map(_Scanner().read, lines)


def without_comments(text: str) -> str:
    """Drop HTML comments that stand as blocks. One that is never closed stays."""
    if "<!--" not in text:
        return text
    lines = text.split("\n")
    kept: list[str] = []
    opened: list[str] = []
    for line, kind in zip(lines, classify(lines), strict=True):
        if kind != "comment":
            kept += [*opened, line]
            opened = []
            continue
        opened.append(line)
        if "-->" in line:
            rest = _outside_comments("\n".join(opened))
            if rest.strip():
                kept.append(rest)
            opened = []
    return "\n".join(kept + opened)


def without_code(text: str) -> str:
    """The same text, with fenced blocks and code spans blanked out."""
    if "`" not in text and "~~~" not in text:
        return text
    scanner = _Scanner()
    blocks: list[list[str]] = []
    for line in text.split("\n"):
        kind = scanner.read(line)
        if not scanner.continues_paragraph:
            blocks.append([])
        blocks[-1].append(" " * len(line) if kind == "fenced" else line)
    return "\n".join(without_spans("\n".join(block), escapes=True) for block in blocks)


def without_spans(text: str, *, escapes: bool = False) -> str:
    """The same text, with all between two equal runs of backticks blanked out, line by line."""
    if "`" not in text:
        return text
    runs = [found.span() for found in _BACKTICKS.finditer(text)]
    spans: list[tuple[int, int]] = []
    latest: dict[int, int] = {}
    for start, end in reversed(runs):
        # A backslash keeps a backtick from opening a span, but not from closing one.
        opening = start + 1 if escapes and _is_escaped(text, start) else start
        if end - opening in latest:
            spans.append((opening, latest[end - opening]))
        latest[end - start] = end
    pieces, position = [], 0
    for start, end in reversed(spans):
        if start >= position:
            blanks = (" " * len(line) for line in text[start:end].split("\n"))
            pieces += [text[position:start], "\n".join(blanks)]
            position = end
    return "".join(pieces) + text[position:]


def _is_escaped(text: str, position: int) -> bool:
    start = position
    while start and text[start - 1] == "\\":
        start -= 1
    return (position - start) % 2 == 1


def _outside_comments(text: str) -> str:
    pieces, position = [], 0
    while (start := text.find("<!--", position)) >= 0:
        end = text.find("-->", start)
        if end < 0:
            break
        pieces.append(text[position:start])
        position = end + len("-->")
    return "".join(pieces) + text[position:]


class _Scanner:
    """Reads a document line by line, and remembers which blocks are open."""

    def __init__(self) -> None:
        self.containers: list[int] = []
        """Open block quotes, and for each open list item the indent of its content."""
        self.fence = ""
        self.in_comment = False
        self.in_paragraph = False
        self.continues_paragraph = False
        self.after_empty_item = False

    def read(self, line: str) -> LineKind:
        line = line.expandtabs(4).rstrip(" ")
        self.continues_paragraph = False
        if not (line or self.containers or self.fence or self.in_comment):
            self.in_paragraph = False
            return "prose"
        position, kept = self._continue(line)
        continued = kept == len(self.containers)
        if continued and self.fence:
            closing = _FENCE.match(line, position)
            if closing and closing.end() == len(line) and closing.group(1).startswith(self.fence):
                self.fence = ""
            return "fenced"
        if continued and self.in_comment:
            self.in_comment = "-->" not in line
            return "comment"
        self.fence, self.in_comment = "", False
        if continued and self.in_paragraph and _UNDERLINE.match(line, position):
            self.in_paragraph = False
            return "prose"
        position, opened = self._open(line, position, kept, continued and self.in_paragraph)
        after_paragraph = self.in_paragraph and not opened
        kind = self._leaf(line, position, after_paragraph)
        self.continues_paragraph = after_paragraph and self.in_paragraph
        if not self.continues_paragraph:
            self.containers[kept:] = opened
        self.after_empty_item = bool(opened) and opened[-1] != _QUOTED and position >= len(line)
        return kind

    def _continue(self, line: str) -> tuple[int, int]:
        """Where the line's own text starts, and how many of the open containers it stays in."""
        position = 0
        for kept, width in enumerate(self.containers):
            if width == _QUOTED:
                quote = _QUOTE.match(line, position)
                if not quote:
                    return position, kept
                position = quote.end()
            elif position >= len(line):
                if self.after_empty_item and kept == len(self.containers) - 1:
                    return position, kept
            elif line.startswith(" " * width, position):
                position += width
            else:
                return position, kept
        return position, len(self.containers)

    def _open(
        self, line: str, position: int, depth: int, in_paragraph: bool
    ) -> tuple[int, list[int]]:
        """Where the line's own text starts, and the quotes and list items that open before it."""
        opened: list[int] = []
        while depth + len(opened) < _MAX_NESTING:
            if quote := _QUOTE.match(line, position):
                opened.append(_QUOTED)
                position = quote.end()
                continue
            item = None if _RULE.match(line, position) else _ITEM.match(line, position)
            if item is None:
                break
            empty = item.end() == len(line)
            # Only an item with text, and if numbered the first, can interrupt a paragraph.
            if in_paragraph and not opened and (empty or int(item.group(1)[:-1] or 1) != 1):
                break
            opened.append(item.end() - position + empty)
            position = item.end()
        return position, opened

    def _leaf(self, line: str, position: int, after_paragraph: bool) -> LineKind:
        """The kind of the line's own text. It notes a fence, comment or paragraph that opens."""
        self.in_paragraph = False
        if position >= len(line) or _RULE.match(line, position):
            return "prose"
        if not after_paragraph and line.startswith("    ", position):
            return "indented"
        if fence := _FENCE.match(line, position):
            self.fence = fence.group(1)
            return "fenced"
        if _COMMENT.match(line, position):
            self.in_comment = "-->" not in line
            return "comment"
        if _HEADING.match(line, position):
            return "heading"
        self.in_paragraph = True
        return "prose"
