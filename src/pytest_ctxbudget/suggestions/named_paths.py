"""What the paths that a text names show: that it is about one place, or a tour of folders."""

import posixpath
import re
from collections.abc import Sequence

from pytest_ctxbudget.markdown.pointers import is_document
from pytest_ctxbudget.suggestions.passages import Passage, chars_in
from pytest_ctxbudget.suggestions.ties import leads_in
from pytest_ctxbudget.suggestions.wording import limits
from pytest_ctxbudget.trees.tree import Tree

_WORD = re.compile(r"[\w.@*{}/-]++")
_FILE_TYPE = re.compile(r"`(?:\*\*/)?(\*\.\w{1,8})`")
_ENTRY = re.compile(r"[\s|`*+│├└─┬-]*+([\w.@/-]++)(.*)")
_TABLE_RULE = re.compile(r"^\|.*\n\|[ :|-]++$", re.MULTILINE)
_ASIDE = re.compile(
    r"\b(?:see|e\.g\.|for example|such as|as in)[\s,:].*?(?:\.\s|$)", re.IGNORECASE | re.MULTILINE
)
_LEAST_MENTIONS = 2
_LEAST_ENTRIES = 3
_WORDS_OF_A_LABEL = 10
_CHARS_OF_A_LEAD_IN = 100
_SHARE = 0.8
_FILES_OF_A_LARGE_FOLDER = 100
_TOO_WIDE = (
    "",
    "src",
    "app",
    "lib",
    "packages",
    "apps",
    "crates",
    "scripts",
    "bin",
    "pkg",
    "internal",
    "cmd",
    "docs",
)
"""Folders that nearly every task enters, or that a task uses without opening a file there."""
_LAYERS = ("lib", "models", "types", "utils", "helpers", "shared", "common", "core", "config")
"""What is said of the code in these is needed by the code that calls it."""


def scope_of(tree: Tree, folder: str, heading: Passage, body: Sequence[Passage]) -> list[str]:
    """The one folder, with a final slash, or the file type that a section is about. Else empty.

    The heading or the first passage must name it, or else half of all the passages. An example
    or a document to read shows where else to look, and so cannot make a place the subject.
    """
    named = [_places(tree, folder, each.text) for each in (heading, *body)]
    places = [place for some in named for place in some]
    about = [_places(tree, folder, _without_asides(each.text)) for each in (heading, *body)]
    is_the_subject = any(about[:2]) or sum(map(bool, about)) * 2 >= len(body)
    if not is_the_subject or (len(places) < _LEAST_MENTIONS and not named[0]):
        return []
    folders = [place for place in places if not place.startswith("*")]
    if not folders:
        return [posixpath.join(folder, "**", places[0])] if len(set(places)) == 1 else []
    if len(folders) < len(places):
        return []  # The file type may occur outside the folders, where a scope would miss it.
    common = posixpath.commonpath(folders)
    if (
        common in _TOO_WIDE
        or posixpath.basename(common) in _LAYERS
        or common.startswith((".", "docs/"))
    ):
        return []
    scope = f"{posixpath.join(folder, common)}/"
    return [] if _holds_much_of_the_code(tree, scope) else [scope]


def _holds_much_of_the_code(tree: Tree, scope: str) -> bool:
    """Most tasks would load what is scoped to it."""
    paths = tree.origin.git_index.shared_paths() or []
    start = f"{tree.locate(scope).real}/"
    inside = sum(path.startswith(start) for path in paths)
    return inside >= _FILES_OF_A_LARGE_FOLDER and inside * 3 > len(paths)


def _without_asides(text: str) -> str:
    words = _WORD.findall(_ASIDE.sub(" ", text))
    file_types = [f"`{each}`" for each in _FILE_TYPE.findall(text)]
    return " ".join([*(word for word in words if not is_document(word.rstrip("."))), *file_types])


def _places(tree: Tree, folder: str, text: str) -> list[str]:
    """The folder of each path that a text names, and each file type, as in `*.sql`."""
    paths = [word for word in _WORD.findall(text) if "/" in word and _exists(tree, folder, word)]
    folders = (_nearest_folder(tree, folder, path) for path in paths)
    return [*filter(None, folders), *_FILE_TYPE.findall(text)]


def _exists(tree: Tree, base: str, path: str) -> bool:
    """Whether a path is there, up to its first wildcard. One that is gone may be anywhere now."""
    plain = re.sub(r"[^/]*[*{].*", "", path).rstrip("./").removeprefix("./")
    if plain.startswith("/") or ".." in plain.split("/"):
        return False
    return tree.locate(posixpath.join(base, plain)).kind in ("file", "folder")


def _nearest_folder(tree: Tree, base: str, path: str) -> str:
    """The longest start of a path that is a folder. Empty if it is no path in the repository."""
    found = ""
    for name in path.removeprefix("./").split("/"):
        deeper = posixpath.join(found, name)
        if name in ("", ".", "..") or tree.locate(posixpath.join(base, deeper)).kind != "folder":
            break
        found = deeper
    return found


def tour_in(tree: Tree, folder: str, some: Sequence[Passage]) -> list[Passage]:
    """The passages that only give paths with short labels, if those are this repository's."""
    tour, paths = [], []
    for passage in some:
        text = _TABLE_RULE.sub("", passage.text)
        lines = [line for line in text.split("\n") if re.search(r"\w", line) and "```" not in line]
        named = [path for line in lines if (path := _entry(line))]
        is_a_label = leads_in(passage) and len(passage.text) <= _CHARS_OF_A_LEAD_IN
        if limits(passage.text):
            continue  # A deletion is for good, and a label may hold a rule.
        if is_a_label or len(named) >= len(lines) * _SHARE:
            tour.append(passage)
            paths += named
    real = sum(bool("/" in path and _nearest_folder(tree, folder, path)) for path in paths)
    is_most = chars_in(tour) * 2 > chars_in(some)
    # Notes on files say what a listing does not.
    are_folders = sum(not posixpath.splitext(path)[1] for path in paths) * 2 > len(paths)
    is_a_tour = is_most and are_folders and real >= _LEAST_ENTRIES
    return tour if is_a_tour and _are_here(tree, paths) else []


def _entry(line: str) -> str:
    """The path that opens a line of a tour. Empty for any other line."""
    entry = _ENTRY.match(line)
    if not entry or len(re.findall(r"\w+", entry[2])) > _WORDS_OF_A_LABEL:
        return ""
    if line.strip("| ").count("|") > 1:
        return ""  # A third column is more than a label.
    if re.search(r"/[\w-]++\.md\b", entry[2]):
        return ""  # It says what to read for that folder.
    return entry[1] if re.search(r"/|\.\w", entry[1]) or "─" in line else ""


def _are_here(tree: Tree, paths: Sequence[str]) -> bool:
    """Whether a listing shows the folders. A tree may be that of a project which a tool makes."""
    tracked = tree.origin.git_index.shared_paths()
    if tracked is None:
        return True
    known = tree.remember("names of folders", lambda: _names_of_folders(tracked))
    named = [posixpath.basename(path[:-1]) for path in paths if path.endswith("/")]
    return sum(name in known for name in named) >= len(named) * _SHARE


def _names_of_folders(paths: Sequence[str]) -> set[str]:
    return {name for folder in set(map(posixpath.dirname, paths)) for name in folder.split("/")}
