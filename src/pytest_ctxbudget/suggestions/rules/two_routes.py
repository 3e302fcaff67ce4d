"""`repeated-text`: a file that a host sends twice, because two routes lead to it."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from pytest_ctxbudget.hosts import HOSTS
from pytest_ctxbudget.markdown.blocks import without_spans
from pytest_ctxbudget.model.budgets import Budget, Part
from pytest_ctxbudget.suggestions.candidates import Candidate, LineEdit, Subject
from pytest_ctxbudget.suggestions.doubles import (
    FRAGMENT,
    NOTHING,
    loses_nothing,
    program,
    sent_twice,
)
from pytest_ctxbudget.suggestions.passages import prose_lines
from pytest_ctxbudget.suggestions.rules.repeated_text import RULE
from pytest_ctxbudget.trees.tree import Tree

_IMPORT = re.compile(r"(?<!\S)@\S+")


class _Route(NamedTuple):
    """A line that imports a file, or a link to it."""

    path: str
    line: int
    real: str
    written: str
    """The import as it stands, or as it would stand in the place of the link."""


def find(subject: Subject) -> Iterator[Candidate]:
    """One cut for a host's needless imports, and one for its links of each sort."""
    tree = subject.tree
    imports: dict[str, dict[_Route, None]] = {}
    links: dict[tuple[str, bool], dict[_Route, None]] = {}
    for budget in subject.budgets:
        if twice := sent_twice(budget):
            for route in _imports(subject, budget, set(twice)):
                imports.setdefault(program(budget), {})[route] = None
            for route in _links(tree, twice):
                links.setdefault((program(budget), _may_import(route.path)), {})[route] = None
    for host, routes in imports.items():
        yield from _without_imports(tree, host, list(routes))
    for (host, may_import), routes in links.items():
        forms = _links_as_imports if may_import else _without_links
        yield from forms(tree, host, list(routes))


def _imports(subject: Subject, budget: Budget, twice: set[str]) -> list[_Route]:
    """The last line that imports each file."""
    tree = subject.tree
    last: dict[str, _Route] = {}
    for part in subject.whole_files(budget):
        for number, line in prose_lines(tree.text(part.path)):
            for written in _IMPORT.findall(without_spans(line)):
                real = tree.locate(tree.join(posixpath.dirname(part.path), written[1:])).real
                if real in twice:
                    last[real] = _Route(part.path, number, real, written)
    return list(last.values())


def _links(tree: Tree, twice: dict[str, list[Part]]) -> Iterator[_Route]:
    for real, parts in twice.items():
        for part in parts:
            folder, name = posixpath.split(part.path)
            node = tree.listing(tree.locate(folder or ".")).get(name)
            if node is not None and node.kind == "link":
                home = posixpath.dirname(f"/{tree.rooted(part.path)}")
                yield _Route(part.path, 1, real, "@" + posixpath.relpath(f"/{real}", home))


def _may_import(path: str) -> bool:
    """Whether it has the name of one host's own start-up file, and that host expands imports."""
    name = posixpath.basename(path)
    return any(
        host.imports and name in host.signs and name in host.start_up_files
        for host in HOSTS.values()
    )


def _without_imports(tree: Tree, host: str, routes: list[_Route]) -> Iterator[Candidate]:
    first = routes[0]
    lines = [tree.text(each.path).split("\n")[each.line - 1] for each in routes]
    are_alone = all(len(line.split()) == 1 for line in lines)
    deletions = tuple(LineEdit(each.path, each.line, each.line + 1) for each in routes)
    deleted = _cut(tree, host, routes, f"Delete the import in {first.path}", deletions)
    # Claude Code reads AGENTS.md when CLAUDE.md is empty, but only until someone adds a personal
    # or a nested one. So the deletion has to hold with other text in the file.
    filled = tuple(edit._replace(text="Other text.\n") for edit in deletions)
    if are_alone and loses_nothing(tree, deleted._replace(edits=filled)):
        yield deleted
        return
    marked_lines: dict[tuple[str, int], str] = {}
    for route, line in zip(routes, lines, strict=True):
        words = re.split(r"(\s+)", marked_lines.get((route.path, route.line), line))
        marked_words = (word + FRAGMENT if word == route.written else word for word in words)
        marked_lines[route.path, route.line] = "".join(marked_words)
    edits = tuple(
        LineEdit(path, number, number + 1, f"{line}\n")
        for (path, number), line in marked_lines.items()
    )
    how = (
        f"Claude Code follows an import with a fragment and {host} does not, "
        f"so write `{first.written}{FRAGMENT}` in {first.path}"
    )
    marked = _cut(tree, host, routes, how, edits)
    if loses_nothing(tree, marked):
        yield marked


def _without_links(tree: Tree, host: str, routes: list[_Route]) -> Iterator[Candidate]:
    cut = _cut(tree, host, routes, f"Remove the link {routes[0].path}", ())
    cut = cut._replace(unlinks=tuple(each.path for each in routes))
    if loses_nothing(tree, cut):
        yield cut


def _links_as_imports(tree: Tree, host: str, routes: list[_Route]) -> Iterator[Candidate]:
    first = routes[0]
    for fragment in ("", FRAGMENT):
        edits = tuple(LineEdit(each.path, 1, 1, f"{each.written}{fragment}\n") for each in routes)
        how = f"Replace the link {first.path} with a file that says `{first.written}{fragment}`"
        cut = _cut(tree, host, routes, how, edits)
        cut = cut._replace(unlinks=tuple(each.path for each in routes))
        if loses_nothing(tree, cut):
            yield cut
            return


def _cut(
    tree: Tree, host: str, routes: list[_Route], how: str, edits: tuple[LineEdit, ...]
) -> Candidate:
    first = routes[0]
    files = tree.shown(first.real)
    if len(routes) > 1:
        files += f" and {len(routes) - 1} more"
        how += ", and likewise for the rest"
    return Candidate(
        RULE,
        first.path,
        first.line,
        f"{host} loads {files} twice. {how}.",
        NOTHING,
        edits,
        keeps=first.real,
        free=True,
        about=f"{host} loads {first.real} twice",
    )
