"""The banners and marker comments by which a text says that a tool writes it, or a part of it."""

import functools
import re
from typing import NamedTuple

from pytest_ctxbudget.markdown.blocks import without_code
from pytest_ctxbudget.parts.places import line_at
from pytest_ctxbudget.suggestions.keys import body_of, front_of

_COMMENT = re.compile(r"<!--(.{0,1000}?)-->", re.DOTALL)
_MARKER = re.compile(
    r"generat|managed|\bsync|\bedit|\bsource:|\b(?:begin|start|end)\b|_(?:begin|start|end)\b",
    re.IGNORECASE,
)
"""In a comment: a tool writes the file, or a region of it."""
_CLOSING = re.compile(r"^\s*/|(?:\b|_)(?<!start & )(?<!start and )end\b", re.IGNORECASE)
_BANNER = re.compile(
    r"generated(?:_\w+)?\W{0,3}(?:by|from|with|using|via|file|true)\b"
    r"|(?:auto\w*\W?|@|^\W*)generated|do(?: not|n.t) (?:edit|modify)(?:\W*$| by hand)"
    r"|(?:synced|copied|mirrored) from",
    re.IGNORECASE | re.MULTILINE,
)
"""At the top of a file. Further down, such words are mostly about other files."""
_BANNER_LINES = 8
_ADMISSION = re.compile(
    r"this (?:file|document|section) (?:is|was|has been|gets|will be) [\w -]{0,20}"
    r"(?:generated|overwritten|managed|synced)"
    r"|(?:do not|don.t|never) (?:\w+[ -])?(?:edit|modify) this (?:file|document)"
    # After the name of some file, these words are about that.
    r"|^[^`\n]*(?:do not|don.t|never) (?:\w+[ -])?(?:edit|modify) by hand",
    re.IGNORECASE | re.MULTILINE,
)


class ToolMarks(NamedTuple):
    regions: list[range]
    """The lines from each opening marker comment to its closing one."""
    is_all_generated: bool
    """Whether the text outside them says that it is generated too."""


def says_generated(text: str) -> bool:
    """Whether a tool writes any of it."""
    frontmatter = text[: front_of(text).end]
    top = "\n".join(body_of(text).split("\n", _BANNER_LINES)[:_BANNER_LINES])
    if _BANNER.search(frontmatter + top) or _ADMISSION.search(text):
        return True
    return any(_MARKER.search(comment) for comment in _COMMENT.findall(without_code(text)))


@functools.lru_cache(maxsize=8)
def marks_in(text: str) -> ToolMarks:
    regions, outside = [], ""
    position, opened, earlier = 0, None, None
    for comment in _COMMENT.finditer(without_code(text)):
        if opened is None and earlier and _closes(comment[1], earlier[1]):
            opened = earlier.start()
            outside += text[position:opened]
        earlier = comment
        if opened is not None and _CLOSING.search(comment[1]):
            regions.append(range(line_at(text, opened), line_at(text, comment.end() - 1) + 1))
            position, opened = comment.end(), None
        elif opened is None and _MARKER.search(comment[1]):
            opened = comment.start()
            outside += text[position:opened]
    rest = text[position if opened is None else opened :]
    return ToolMarks(regions, says_generated(outside + rest))


def _closes(comment: str, earlier: str) -> bool:
    """As `end-notes` closes `notes-v1`, which is no marker by itself."""
    name = _CLOSING.sub("", comment).strip(" -:_")
    return bool(name) and name != comment.strip() and earlier.strip().startswith(name)
