"""`dead-reference`: links that lead nowhere, and cited paths that are gone.

It saves nothing and reads history, so it is not among the rules that a failing gate tries.
"""

import itertools
import posixpath
import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from pytest_ctxbudget.budgets.dead_references import (
    DEAD_REFERENCE,
    DeadReference,
    dead_references,
    missing_paths,
)
from pytest_ctxbudget.model.kinds import CATALOGUE
from pytest_ctxbudget.suggestions.candidates import Candidate, LineEdit, Subject
from pytest_ctxbudget.suggestions.sources import at_their_source

RULE = DEAD_REFERENCE

_NAMED = 2
_WORD = re.compile(r"[\w./@-]++")


def find(subject: Subject) -> Iterator[Candidate]:
    return at_their_source(subject, _in_every_file(subject))


def _in_every_file(subject: Subject) -> Iterator[Candidate]:
    """For each file, one cut that mends its renamed paths, and one for those left to a person."""
    tree = subject.tree
    missing = missing_paths(tree, (*subject.budgets, *subject.others))
    if not all(each.traits.is_host or each.name == CATALOGUE for each in subject.budgets):
        own = subject.loaded_files()
        missing = [each for each in missing if each.file in own]
    dead = dead_references(tree.origin.git_index.git, tree, missing)
    for real, group in itertools.groupby(dead, key=lambda each: each.file):
        path, in_file = tree.shown(real), list(group)
        lines = tree.text(path).split("\n")
        if renamed := [each for each in in_file if _can_be_mended(each, lines)]:
            cut = _cut(path, "Mend", renamed)
            yield cut._replace(change="edit", edits=tuple(_mended(path, lines, renamed)))
        if lost := [each for each in in_file if not _can_be_mended(each, lines)]:
            yield _cut(path, "Correct or delete", lost)


def _can_be_mended(dead: DeadReference, lines: Sequence[str]) -> bool:
    """A line that has the new path already would then have it twice."""
    words = _WORD.findall(lines[dead.citation.line - 1])
    return bool(dead.new_path) and _respelled(dead) not in words


def _cut(path: str, verb: str, dead: Sequence[DeadReference]) -> Candidate:
    lines: dict[tuple[str, str], set[int]] = {}
    for each in dead:
        fate = f", {each.fate()}" if each.removal else ""
        lines.setdefault((each.written, fate), set()).add(each.citation.line)
    named = []
    for (written, fate), numbers in list(lines.items())[:_NAMED]:
        label = "line" if len(numbers) == 1 else "lines"
        named.append(f"{written} ({label} {', '.join(map(str, sorted(numbers)))}){fate}")
    if len(lines) > _NAMED:
        named.append(f"and {len(lines) - _NAMED} more (see `ctxbudget audit --format markdown`)")
    action = f"{verb} {'; '.join(named)}."
    line = dead[0].citation.line
    return Candidate(
        RULE, path, line, action, "Nothing.", (), change="manual", free=True, about=verb
    )


def _mended(
    path: str, lines: Sequence[str], renamed: Sequence[DeadReference]
) -> Iterator[LineEdit]:
    for number, in_line in itertools.groupby(renamed, key=lambda each: each.citation.line):
        line = lines[number - 1]
        for each in sorted(in_line, key=lambda each: -each.citation.start):
            line = line[: each.citation.start] + _respelled(each) + line[each.citation.stop :]
        yield LineEdit(path, number, number + 1, f"{line}\n")


def _respelled(dead: DeadReference) -> str:
    """The new path, written from the same folder and in the same way as the old."""
    path = posixpath.relpath(f"/{dead.new_path}", f"/{dead.meanings[dead.gone]}")
    if path.startswith("../") and not (dead.citation.is_link or dead.written.startswith("../")):
        path = dead.new_path
    elif dead.written.startswith(("/", "./")) and not path.startswith("../"):
        path = f"{dead.written.partition('/')[0]}/{path}"
    if dead.written.endswith("/"):
        path += "/"
    return quote(path, safe="/@$+[]") if dead.citation.is_link else path
