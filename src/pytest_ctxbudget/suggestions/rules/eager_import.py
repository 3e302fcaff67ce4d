"""Large files that an import loads on every turn, where a pointer would do."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from pytest_ctxbudget.hosts import HOSTS
from pytest_ctxbudget.markdown.pointers import is_document
from pytest_ctxbudget.parts.places import line_at
from pytest_ctxbudget.suggestions import wording
from pytest_ctxbudget.suggestions.candidates import Candidate, LineEdit, Subject
from pytest_ctxbudget.suggestions.excerpts import headed
from pytest_ctxbudget.suggestions.triggers import when_about
from pytest_ctxbudget.trees.tree import Tree

_LARGE_TOKENS = 300
_PUNCTUATION = ".,;:!?)]*_"
_LIST_MARK = re.compile(r"^\s*[-+*]\s")
_SYNTAXES = [host.imports for host in HOSTS.values() if host.imports]
_START_UP_NAMES = {
    posixpath.basename(path) for host in HOSTS.values() for path in host.start_up_files
}


class Site(NamedTuple):
    """Where a file is imported."""

    path: str
    line: int
    written: str
    target: str


def find(subject: Subject) -> Iterator[Candidate]:
    tree = subject.tree
    loaded = subject.loaded_files()
    sites: dict[str, list[Site]] = {}
    for part in loaded.values():
        for site in imports_in(tree, part.path):
            sites.setdefault(tree.locate(site.target).real, []).append(site)
    for real, found in sites.items():
        first = found[0]
        # `@AGENTS.md` is how one host is given the instructions that the others read.
        folder, name = posixpath.split(first.target)
        is_shared = name in _START_UP_NAMES and first.path.startswith(folder)
        if real not in loaded or is_shared or subject.count(loaded[real].text) < _LARGE_TOKENS:
            continue
        if not _brings_a_prohibition(tree, first.target):
            yield Candidate(
                "eager-import",
                first.path,
                first.line,
                f"Turn the import of {first.written} into a line that says when to read that file.",
                f"The text of {first.target}, until it follows the pointer.",
                tuple(_pointer(tree, site) for site in found),
                change="move",
                about=first.target,
            )


def _brings_a_prohibition(tree: Tree, path: str) -> bool:
    """Whether the file, or one that it imports, has what the agent must know without looking."""
    pending, seen = [path], set()
    while pending:
        path = pending.pop()
        real, text = tree.locate(path).real, tree.content(path)
        if real in seen or not isinstance(text, str):
            continue
        seen.add(real)
        if wording.forbids(text) or wording.has_foreign_words(text):
            return True
        pending += [site.target for site in imports_in(tree, path)]
    return False


def imports_in(tree: Tree, path: str) -> list[Site]:
    """The imports of existing files, in any host's syntax."""
    text = tree.text(path)
    sites = []
    for found in (found for syntax in _SYNTAXES for found in syntax.scan(text)):
        written = found.written.partition("#")[0].rstrip(_PUNCTUATION)
        target = tree.join(posixpath.dirname(path), written)
        if tree.locate(target).kind == "file":
            sites.append(Site(path, line_at(text, found.offset), written, target))
    return list({(site.line, site.target): site for site in sites}.values())


def _pointer(tree: Tree, site: Site) -> LineEdit:
    line = tree.text(site.path).split("\n")[site.line - 1]
    typed = "@" + site.written.replace(" ", "\\ ")
    pointer = f"`{site.target}`"
    if _LIST_MARK.sub("", line).strip() == typed:
        headings = headed(tree.text(site.target)).headings if is_document(site.target) else []
        pointer = f"Read {pointer} {when_about(headings[0].title if headings else '')}."
    pieces = re.split(rf"{re.escape(typed)}(?!\.?[\w/-])", line)
    return LineEdit(site.path, site.line, site.line + 1, f"{pointer.join(pieces)}\n")
