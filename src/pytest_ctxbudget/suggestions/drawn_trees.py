"""The few entries that must stay of a drawn tree of folders, when the whole goes to a document."""

import re
from collections.abc import Callable
from typing import NamedTuple

from pytest_ctxbudget.suggestions.passages import Passage

_BRANCH = re.compile(r"[\s│|]*?(?:[├└]─++|[|`+]-++) ?")
_LEAST_SHARE_OF_BRANCHES = 0.3
"""Of the lines. A long note takes several lines for one entry."""


class _Entry(NamedTuple):
    depth: int
    lines: list[str]
    """Its own, and those on which its note goes on."""


def pruned(passage: Passage, must_stay: Callable[[str], bool]) -> str:
    """Each entry that must stay, under its folders. Empty if the passage is no fenced tree."""
    opening, *lines = passage.text.split("\n")
    branches = [_BRANCH.match(line) for line in lines]
    is_fenced = opening.startswith(("```", "~~~"))
    if not is_fenced or sum(map(bool, branches)) <= len(lines) * _LEAST_SHARE_OF_BRANCHES:
        return ""
    entries: list[_Entry] = []
    for line, branch in zip(lines[:-1], branches, strict=False):
        if branch:
            entries.append(_Entry(branch.end(), [line]))
        elif not entries or re.match(r"[\w./]", line):
            entries.append(_Entry(0, [line]))
        elif line.strip("│| "):
            entries[-1].lines.append(line)
    kept: list[str] = []
    depth_below = 0
    for entry in reversed(entries):
        if must_stay("\n".join(entry.lines)):
            kept[:0], depth_below = entry.lines, entry.depth
        elif entry.depth < depth_below:
            kept[:0], depth_below = entry.lines[:1], entry.depth
    return "\n".join([opening, *kept, lines[-1]]) if kept else ""
