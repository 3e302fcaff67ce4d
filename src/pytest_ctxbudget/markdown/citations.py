"""The paths of the repository that a text cites, of any file type, and folders too."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pytest_ctxbudget.markdown.blocks import classify, without_spans
from pytest_ctxbudget.markdown.pointers import link_readings

_WORD = re.compile(r"[^\s\"'`()|,;=“”‘’—–→：，（）。]++")  # noqa: RUF001
_LINK = re.compile(r"\]\(\s*+(?:<([^<>]{1,400}+)>|((?:[^\s()]|\([^\s()]*+\)){1,400}+))[\s)]")
_DEFINITION = re.compile(r"^ {0,3}\[(?!\^)[^\[\]]++\]:\s*+<?([^\s<>]{1,400}+)>?(?:\s++[\"'(].*)?$")
_PATH = re.compile(r"[*_\[]*@?([\w.][\w./+@$\[\]-]{1,400}?)(?:[:#][\w:#-]*)?[.:!?*\]]*")
_CURSOR_ROOT = "mdc:"
"""Cursor writes a link from the project's root with this scheme."""
_PLACEHOLDER = re.compile(
    r"[{}<>*…]|\.\.\.|(?:^|/)\$\{?[A-Z]|^[~$%]|path/to/|XXX|NNN|YYYY|\byour[-_]|^www\."
)
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{0,9}$")


class Citation(NamedTuple):
    """A place where a text names a path."""

    readings: tuple[str, ...]
    """What the path may be, most likely first."""
    line: int
    start: int
    stop: int
    """Where in the line it is written, without an anchor or a line number."""
    is_link: bool
    heading: str = ""
    """The line of the nearest heading above it, other than a title. Empty from `possible_links`."""


def citations(text: str) -> Iterator[Citation]:
    """Links, and words with a slash. Of a code block only the links, and they count as words.

    Code is mostly an example, but a block may also quote a whole document.
    """
    lines, heading = text.split("\n"), ""
    for number, (line, kind) in enumerate(zip(lines, classify(lines), strict=True), start=1):
        if kind == "heading" and line.startswith("##"):
            heading = line
        if kind == "comment" or not ("/" in line or "]" in line):
            continue
        for citation in _in_line(line, number):
            if kind in ("prose", "heading"):
                yield citation._replace(heading=heading)
            elif citation.is_link:
                yield citation._replace(heading=heading, is_link=False)


def possible_links(text: str) -> Iterator[Citation]:
    """The links of `citations`, and those in code blocks and comments. It is far quicker."""
    for number, line in enumerate(text.split("\n"), start=1):
        if "](" in line or "]:" in line:
            yield from (each for each in _in_line(line, number) if each.is_link)


def _in_line(line: str, number: int) -> Iterator[Citation]:
    outside_code = without_spans(line, escapes=True)
    rest = list(line)
    for link in (*_LINK.finditer(line), *_DEFINITION.finditer(line)):
        start, stop = link.span(link.lastindex or 0)
        rest[start:stop] = " " * (stop - start)
        if outside_code[start] == " ":
            continue
        if line.startswith(_CURSOR_ROOT, start):
            start += len(_CURSOR_ROOT)
        target = re.split(r"[#?]|:\d+(?:-\d+)?$", line[start:stop])[0]
        if _is_link_to_a_file(target) and (readings := link_readings(target)):
            yield Citation(readings, number, start, start + len(target), is_link=True)
    for word in _WORD.finditer("".join(rest)):
        if "/" not in word[0] or "/..." in word[0]:
            continue
        path = _PATH.fullmatch(line, *word.span())
        if not path or "/" not in path[1].rstrip("/") or _PLACEHOLDER.search(path[1]):
            continue
        if _FILE_NAME.search(path[1]) or _may_be_a_folder(path, outside_code):
            yield Citation((path[1],), number, *path.span(1), is_link=False)


def _may_be_a_folder(path: re.Match[str], outside_code: str) -> bool:
    """Not a package such as `@acme/db`, nor two words of prose such as "docs/planning"."""
    if path.string.endswith("@", 0, path.start(1)):
        return False
    is_code = outside_code[path.start(1)] == " "
    return is_code or path[1].endswith("/") or path[1].count("/") > 1


def _is_link_to_a_file(target: str) -> bool:
    """Not `[title](url)`, a pattern, or the route of a web site such as `/docs/start`."""
    if _PLACEHOLDER.search(target):
        return False
    return bool(_FILE_NAME.search(target)) or ("/" in target and not target.startswith("/"))
