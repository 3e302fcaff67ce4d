"""`padding`: white space that changes nothing in the rendered text."""

import re
from collections.abc import Iterator, Mapping

from pytest_ctxbudget.markdown.blocks import without_spans
from pytest_ctxbudget.suggestions.candidates import Candidate, LineEdit, Subject
from pytest_ctxbudget.suggestions.overlay import edited
from pytest_ctxbudget.suggestions.ownership import is_for_agents
from pytest_ctxbudget.suggestions.passages import has_doubtful_markup, prose_lines

RULE = "padding"

_LEAST_TOKENS = 50
"""In one file. Less is not worth a review."""
_LEAST_AGAINST_A_FORMATTER = 350
"""The formatter must then be told to pass over the file."""
_BAR = re.compile(r"(?<!\\)\|")
_DELIMITER = re.compile(r":?-++:?")
_DASHES = re.compile(r"-{4,}")
_KEEPS_SPACES = re.compile(r"<(?:pre|textarea|script|style)\b", re.IGNORECASE)
_FORMATTERS = (
    ".prettierrc",
    "prettier.config.",
    ".trunk",
    ".oxfmtrc",
    "dprint.",
    ".dprint.",
    ".mdformat.",
)
"""How the settings files begin of the formatters that line up tables."""
_HOOKS = ".pre-commit-config.yaml"
_RUNS_A_FORMATTER = re.compile(r"\bid: *+(?:mdformat|prettier|dprint)\b")


def find(subject: Subject) -> Iterator[Candidate]:
    tree = subject.tree
    formatters = sorted(name for name in tree.listing(tree.at("")) if name.startswith(_FORMATTERS))
    hooks = tree.content(tree.shown(_HOOKS))
    if isinstance(hooks, str) and _RUNS_A_FORMATTER.search(hooks):
        formatters.append(_HOOKS)
    least = _LEAST_AGAINST_A_FORMATTER if formatters else _LEAST_TOKENS
    for real, part in subject.loaded_files().items():
        text = tree.text(part.path)
        lines = dict(prose_lines(text)) if is_for_agents(real) else {}
        if any(map(_KEEPS_SPACES.search, lines.values())):
            continue
        path = tree.shown(real)
        edits = tuple(sorted(_edits(path, lines)))
        if not edits or subject.count(text) - subject.count(edited(text, edits)) < least:
            continue
        action = "Remove the padding from tables, trailing spaces and repeated blank lines."
        loses, mechanical = "No words. Columns no longer line up in an editor.", True
        if has_doubtful_markup(text):
            loses, mechanical = "No words, but check that none of it is in an example.", False
        is_free = mechanical
        if formatters:
            action += f" A formatter may put it back: see {formatters[0]}."
            mechanical = False
        yield Candidate(RULE, path, edits[0].start, action, loses, edits, mechanical, free=is_free)


def _edits(path: str, lines: dict[int, str]) -> Iterator[LineEdit]:
    for table in list(_tables(lines)):
        rows = [lines.pop(number) for number in table]
        tight = [_tight(row, is_delimiter=index == 1) for index, row in enumerate(rows)]
        if tight != rows and all(map(_has_clear_cells, rows)):
            yield LineEdit(path, table.start, table.stop, "\n".join([*tight, ""]))
    yield from _loose_ends(path, lines)


def _has_clear_cells(row: str) -> bool:
    """A bar in a code span ends a cell for a renderer, but to an agent it is part of a command."""
    outside_code = without_spans(row)
    bars_are_borders = all(outside_code[bar.start()] == "|" for bar in _BAR.finditer(row))
    return bars_are_borders and row.lstrip(" ").startswith("|")


def _cells(row: str) -> list[str]:
    return [cell.strip(" \t") for cell in _BAR.split(row)]


def _inner_cells(row: str) -> list[str]:
    return _cells(row.strip().removeprefix("|").removesuffix("|"))


def _tables(lines: Mapping[int, str]) -> Iterator[range]:
    stop = 0
    for number, line in lines.items():
        header = lines.get(number - 1, "")
        if number <= stop or "|" not in line or "|" not in header:
            continue
        marks = _inner_cells(line)
        if all(map(_DELIMITER.fullmatch, marks)) and len(marks) == len(_inner_cells(header)):
            stop = number + 1
            while _BAR.search(lines.get(stop, "")):
                stop += 1
            yield range(number - 1, stop)


def _tight(row: str, is_delimiter: bool) -> str:
    indent = row[: len(row) - len(row.lstrip(" \t"))]
    tight = " | ".join(_cells(row)).strip(" ")
    tight = indent + (_DASHES.sub("---", tight) if is_delimiter else tight)
    return min(row, tight, key=len)


def _loose_ends(path: str, lines: Mapping[int, str]) -> Iterator[LineEdit]:
    """Spaces and blank lines after a paragraph. Elsewhere, spaces may be a line break or code."""
    for number, line in lines.items():
        bare = line.rstrip(" \t")
        stop = number + 1
        while bare and stop in lines and not lines[stop].strip(" \t"):
            stop += 1
        if stop > number + 1 and bare != line:
            yield LineEdit(path, number, number + 1, f"{bare}\n")
        if stop > number + 2:
            yield LineEdit(path, number + 1, stop, "\n")
