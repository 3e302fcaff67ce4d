"""Dead references in agent files: links that lead nowhere, and cited paths that git saw go.

`missing_paths` reads no history, and `broken_links` needs no more. `dead_references` then asks git
about the missing paths alone.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from pytest_ctxbudget.hosts.names import inventory_of
from pytest_ctxbudget.markdown.citations import Citation, citations, possible_links
from pytest_ctxbudget.markdown.pointers import BROKEN_LINK, broken_link, is_document
from pytest_ctxbudget.model.budgets import Budget
from pytest_ctxbudget.model.config import TARGET
from pytest_ctxbudget.model.errors import UnreadableError
from pytest_ctxbudget.trees.git import Git
from pytest_ctxbudget.trees.paths import folders_above
from pytest_ctxbudget.trees.removals import Removal, removals
from pytest_ctxbudget.trees.revisions import would_ignore
from pytest_ctxbudget.trees.tree import Tree

DEAD_REFERENCE = "dead-reference"

_NOT_IN_USE = {"templates", "archive", "archived"}
_NEARBY = 120
_EXPECTS_NO_FILE = re.compile(
    r"\b(?:removed|deleted|renamed|moved|retired|replaced|replaces|formerly|former|previously"
    r"|no longer|used to (?:be|live)|(?:re-?create|reintroduce)|not exist"
    r"|(?:is|are) gone|no such file|until|generate[ds]|now lives?|is now|writes|written to"
    r"|uncommitted|(?:do not|don't|never) commit|downloaded to"
    r"|if [\w ]{0,30}already (?:uses|has)|if (?:it exists|present))\b",
    re.IGNORECASE,
)
_RULES_OUT = re.compile(
    r"\b(?:no|not(?: (?:in|at|under|to|from))?|instead of|rather than|old(?:er)?|legacy"
    r"|(?:do not|don't|never) (?:add|create|put \S++ in|use))[\s*_`]*+$",
    re.IGNORECASE,
)
"""A rule against a path is worth most once the path is gone."""
_HEADS_NO_REFERENCES = re.compile(
    r"\W*+(?:examples?\W*$|change ?log\b|\d{4}-\d\d-\d\d)", re.IGNORECASE
)
_WRAPPED_ON = re.compile(r"\s*+[a-z(]")
_EXAMPLE = re.compile(
    r"\b(?:e\.g\.|for example|examples?\W*:|such as|like|(?:bad|good)\W*:[^/]*)\W*$", re.IGNORECASE
)


class DeadReference(NamedTuple):
    """A citation that leads to nothing."""

    file: str
    """The real path of the citing file."""
    citation: Citation
    meanings: Mapping[str, str]
    """Each path from the root that it may mean, with the folder that it would start from."""
    gone: str = ""
    """The one of those that git saw go."""
    removal: Removal | None = None

    @property
    def written(self) -> str:
        return self.citation.readings[0]

    @property
    def new_path(self) -> str:
        return self.removal.new_path if self.removal else ""

    @property
    def rule(self) -> str:
        return DEAD_REFERENCE if self.removal else BROKEN_LINK

    def fate(self) -> str:
        """What happened to the path, as a clause."""
        if self.removal is None:
            return "which leads nowhere"
        author = self.removal.commit[:7] or "this change"
        if not self.new_path:
            return f"which {author} removed"
        return f"which {author} moved to {self.new_path}"

    def message(self, tree: Tree) -> str:
        place = f"{tree.shown(self.file)}:{self.citation.line}"
        if self.removal is None:
            return f"{place} {broken_link(self.written)}"
        return f"{place} cites {self.written}, {self.fate()}."


def missing_paths(
    tree: Tree, budgets: Iterable[Budget], *, for_links: bool = False
) -> list[DeadReference]:
    """Each citation that leads to nothing now. Most that are no link were never paths at all.

    With `for_links`, a file in which no link can be broken is passed over.
    """
    return missing_paths_in(tree, _agent_files(tree, budgets), for_links=for_links)


def missing_paths_in(
    tree: Tree, files: Mapping[str, str], *, for_links: bool = False
) -> list[DeadReference]:
    """The same, in some files alone. `files` has the path of each by its real path."""
    missing: list[DeadReference] = []
    for real, path in sorted(files.items()):
        try:
            if for_links and not any(_missing_in(tree, real, path, possible_links)):
                continue
            missing += _missing_in(tree, real, path, citations)
        except UnreadableError:
            continue  # Measuring the file reports this.
    return missing


def broken_links(git: Git | None, missing: Iterable[DeadReference]) -> list[DeadReference]:
    """The dead references that need no history."""
    return _not_generated(git, [each for each in missing if each.citation.is_link])


def dead_references(
    git: Git | None, tree: Tree, missing: Sequence[DeadReference]
) -> list[DeadReference]:
    """The broken links, and the cited paths that history shows to be gone."""
    if git is None or not missing:
        return broken_links(git, missing)
    tracked = "".join(f"/{path}/\n" for path in tree.origin.git_index.shared_paths() or ())
    # `src/index.ts` may speak of any package that has one, even if the root once had one too.
    unsure = {each.written for each in missing if not each.citation.is_link}
    elsewhere = {path for path in unsure if f"/{posixpath.normpath(path)}/" in tracked}
    asked = [each for each in missing if each.citation.is_link or each.written not in elsewhere]
    gone = removals(git, tree, {path for each in asked for path in each.meanings})
    traced = _with_removals(asked, gone)
    return _not_generated(git, [each for each in traced if each.removal or each.citation.is_link])


def removed_by(
    git: Git, missing: Iterable[DeadReference], gone: Mapping[str, Removal]
) -> list[DeadReference]:
    """The references to paths that are known to have gone."""
    return _not_generated(git, [each for each in _with_removals(missing, gone) if each.removal])


def _with_removals(
    missing: Iterable[DeadReference], gone: Mapping[str, Removal]
) -> Iterator[DeadReference]:
    for each in missing:
        path = next((path for path in each.meanings if path in gone), "")
        yield each._replace(gone=path, removal=gone.get(path))


def _not_generated(git: Git | None, found: list[DeadReference]) -> list[DeadReference]:
    """A path that git ignores is made by a build or by each user, so a clone may well lack it."""

    def forms(each: DeadReference) -> set[str]:
        path = each.gone or next(iter(each.meanings))
        return {path, f"{path}/"}

    if git is None:
        return found
    ignored = would_ignore(git, set().union(*map(forms, found)))
    return [each for each in found if ignored.isdisjoint(forms(each))]


def _agent_files(tree: Tree, budgets: Iterable[Budget]) -> dict[str, str]:
    """The path of each by its real path: those found, and those that a budget always loads."""
    paths = inventory_of(tree).agent_files.paths
    for budget in budgets:
        paths += (part.path for part in budget.parts_in("selected") if not part.piece)
    files = {tree.locate(path).real: path for path in reversed(paths) if is_document(path)}
    return {real: path for real, path in files.items() if not _is_for_another_place(real)}


def _is_for_another_place(real: str) -> bool:
    """The paths in an installed file or a template start from where it is copied to.

    Those in an archive are as they were on the day that it was put there.
    """
    return real.startswith(TARGET) or not _NOT_IN_USE.isdisjoint(real.split("/")[:-1])


def _missing_in(
    tree: Tree, real: str, path: str, find: Callable[[str], Iterable[Citation]]
) -> Iterator[DeadReference]:
    text = tree.text(path)
    lines = text.split("\n")
    # A path is written from its file's folder, or from a skill's, a package's or the root.
    above = [*folders_above(tree.rooted(path) or real), *folders_above(real)]
    folders = list(dict.fromkeys([*reversed(above), tree.origin.folder, ""]))
    for citation in find(text):
        meanings = _meanings(citation, folders)
        if not meanings or any(tree.at(each).node for each in meanings):
            continue
        if not (_may_be_absent(citation, lines) or _is_mounted(tree, citation.readings[0])):
            yield DeadReference(real, citation, meanings)


def _is_mounted(tree: Tree, written: str) -> bool:
    """Whether it is a file as a container sees it, such as `/repo/README.md`."""
    mount, _, path = written.removeprefix("/").partition("/")
    is_elsewhere = written.startswith("/") and tree.at(mount).node is None
    return is_elsewhere and ".." not in path and tree.at(path).kind == "file"


def _may_be_absent(citation: Citation, lines: Sequence[str]) -> bool:
    """Whether the words around it make it an example, a build's output, or a thing of the past."""
    line = lines[citation.line - 1]
    before = line[max(0, citation.start - _NEARBY) : citation.start]
    if citation.is_link:
        return bool(_EXAMPLE.search(before.rpartition("[")[0]))
    if _HEADS_NO_REFERENCES.match(citation.heading):
        return True
    following = lines[citation.line : citation.line + 1]
    if following and _WRAPPED_ON.match(following[0]):
        line += f" {following[0]}"
    nearby = before + line[citation.start : citation.stop + _NEARBY]
    return bool(
        _EXAMPLE.search(before) or _RULES_OUT.search(before) or _EXPECTS_NO_FILE.search(nearby)
    )


def _meanings(citation: Citation, folders: Sequence[str]) -> dict[str, str]:
    """The paths in the repository that it may mean, the nearest first."""
    if not citation.is_link and citation.readings[0].startswith("../"):
        folders = folders[:1]
    meanings: dict[str, str] = {}
    for reading in citation.readings:
        for folder in [""] if reading.startswith("/") else folders:
            path = posixpath.normpath(posixpath.join(folder, reading.lstrip("/")))
            if path.partition("/")[0] != ".." and "\0" not in path:
                meanings.setdefault("" if path == "." else path, folder)
    return meanings
