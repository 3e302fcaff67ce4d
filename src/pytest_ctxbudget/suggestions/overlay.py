"""Making edits in a virtual copy of a tree."""

import re
from collections.abc import Iterable, Sequence

from pytest_ctxbudget.suggestions.candidates import Candidate, LineEdit
from pytest_ctxbudget.trees.nodes import Node, TextNode
from pytest_ctxbudget.trees.tree import Tree

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def lines_of(text: str) -> list[str]:
    """The lines with their ends. Unlike `splitlines`, only a line feed ends one."""
    return _LINE.findall(text)


def line_end(text: str) -> str:
    """The one that most of its lines have."""
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def edited(text: str, edits: Iterable[LineEdit]) -> str:
    """The text after edits that do not overlap, with its own line ends and its own last one."""
    ending = line_end(text)
    unfinished = bool(text) and not text.endswith("\n")
    lines = lines_of(text + ending if unfinished else text)
    pieces: list[str] = []
    position = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.stop)):
        pieces += [*lines[position : edit.start - 1], edit.text.replace("\n", ending)]
        position = edit.stop - 1
    result = "".join(pieces + lines[position:])
    return result.removesuffix("\n").removesuffix("\r") if unfinished else result


def replaced_lines(tree: Tree, cut: Candidate) -> list[str]:
    """The lines of its own file that a cut takes out or rewrites, without their line feeds."""
    lines = tree.text(cut.path).split("\n")
    own = [edit for edit in cut.edits if edit.path == cut.path]
    return [line for edit in own for line in lines[edit.start - 1 : edit.stop - 1]]


def edits_by_file(tree: Tree, candidates: Iterable[Candidate]) -> dict[str, list[LineEdit]]:
    """By real path, so that two names for one file edit the same text.

    An edit that several candidates have, such as the opening of a new file, is made once.
    """
    files: dict[str, dict[LineEdit, None]] = {}
    for candidate in candidates:
        for edit in candidate.edits:
            relinked = edit.path in candidate.unlinks
            real = _link_itself(tree, edit.path) if relinked else tree.locate(edit.path).real
            files.setdefault(real, {})[edit] = None
    return {real: list(edits) for real, edits in files.items()}


def removed_links(tree: Tree, candidates: Iterable[Candidate]) -> set[str]:
    return {_link_itself(tree, path) for each in candidates for path in each.unlinks}


def changed_nodes(tree: Tree, candidates: Sequence[Candidate]) -> dict[str, Node | None]:
    """What candidates that do not overlap make of each file that they touch, by its real path."""
    links = removed_links(tree, candidates)
    changes: dict[str, Node | None] = dict.fromkeys(links)
    for real, edits in edits_by_file(tree, candidates).items():
        node = None if real in links else tree.at(real).node
        changes[real] = TextNode(edited(node.text() if node else "", edits))
    return changes


def _link_itself(tree: Tree, path: str) -> str:
    folder, _, name = (tree.rooted(path) or path).rpartition("/")
    return f"{tree.at(folder).real}/{name}".lstrip("/")
