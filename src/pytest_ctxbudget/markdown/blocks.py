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
_ITEM = re.compile(r" {0,3}([-+*]|\d{1,9}[.)])(?: {1,4}(?=[^ ])| |$)")
_RULE = re.compile(r" {0,3}([-*_]) *+(?:\1 *+){2,}+$")
_UNDERLINE = re.compile(r" {0,3}(?:=++|-++) *+$")
_HEADING = re.compile(r" {0,3}#{1,6}(?: |$)")
_FENCE = re.compile(r" {0,3}(`{3,}+(?=[^`]*+$)|~{3,}+)")
_COMMENT = re.compile(r" {0,3}<!--")
_BACKTICKS = re.compile(r"`+")


def classify(lines: Iterable[str]) -> Iterator[LineKind]:
    """The kind of each line. The lines have no line ends."""
    scanner = _Scanner()
    return (scanner.read(line.expandtabs(4).rstrip(" ")) for line in lines)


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
            rest = opened[0].partition("<!--")[0] + line.partition("-->")[2]
            kept += [rest] if rest.strip() else []
            opened = []
    return "\n".join(kept + opened)


def without_code(text: str) -> str:
    """The same text, with fenced blocks and code spans blanked out."""
    lines = text.split("\n")
    kinds = classify(lines)
    prose = (" " * len(line) if next(kinds) == "fenced" else line for line in lines)
    return "".join(map(without_spans, re.split(r"(\n *+\n)", "\n".join(prose))))


def without_spans(text: str) -> str:
    """The same text, with all between two equal runs of backticks blanked out."""
    runs = [found.span() for found in _BACKTICKS.finditer(text)]
    closers: dict[int, int] = {}
    latest: dict[int, int] = {}
    for start, end in reversed(runs):
        if end - start in latest:
            closers[start] = latest[end - start]
        latest[end - start] = end
    pieces, position = [], 0
    for start, _ in runs:
        if start >= position and start in closers:
            pieces += [text[position:start], " " * (closers[start] - start)]
            position = closers[start]
    return "".join(pieces) + text[position:]


class _Scanner:
    def __init__(self) -> None:
        self.containers: list[int] = []
        """Open block quotes, and for each open list item the indent of its content."""
        self.fence = ""
        self.in_comment = False
        self.in_paragraph = False
        self.after_empty_item = False

    def read(self, line: str) -> LineKind:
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
        lazy = self.in_paragraph and not opened
        kind = self._leaf(line, position, lazy)
        if not (lazy and self.in_paragraph):
            self.containers[kept:] = opened
        self.after_empty_item = bool(opened) and opened[-1] != _QUOTED and position >= len(line)
        return kind

    def _continue(self, line: str) -> tuple[int, int]:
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

    def _open(self, line: str, position: int, depth: int, busy: bool) -> tuple[int, list[int]]:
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
            if busy and not opened and (empty or int(item.group(1)[:-1] or 1) != 1):
                break
            opened.append(item.end() - position + empty)
            position = item.end()
        return position, opened

    def _leaf(self, line: str, position: int, lazy: bool) -> LineKind:
        self.in_paragraph = False
        if position >= len(line) or _RULE.match(line, position):
            return "prose"
        if not lazy and line.startswith("    ", position):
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
