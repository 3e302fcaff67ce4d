"""The files that moved text could go to. Paths are from the repository's root."""

import functools
import itertools
import os
import posixpath
import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pytest_ctxbudget.hosts import HOSTS
from pytest_ctxbudget.hosts.names import INSTRUCTION_FILES
from pytest_ctxbudget.hosts.sources import Scope
from pytest_ctxbudget.model.budgets import Budget
from pytest_ctxbudget.suggestions.keys import entry
from pytest_ctxbudget.suggestions.ownership import is_shared
from pytest_ctxbudget.trees.paths import folders_above, joined
from pytest_ctxbudget.trees.patterns import escape
from pytest_ctxbudget.trees.tree import Tree

_DOCUMENT_FOLDERS = ("agent-docs", "docs/agent-docs")
"""Not `docs` itself, which is often published."""
_FOR_AGENTS = r"(?:agents?|ai|claude|llms?)"
_OWN_FOLDER = re.compile(
    rf"(?<![\w/.@-])(?:\./)?(\.?{_FOR_AGENTS}[-_/](?:docs?|guides?)"
    rf"|docs?/{_FOR_AGENTS}(?:[-_](?:docs?|guides?))?)/[\w.-]+\.md\b"
)
"""A folder of documents for agents that a file already points into, such as `docs/agents`."""
_NAME_WORDS = 6
_NAME_LENGTH = 50
_RESERVED = {"readme", "skill", "con", "aux", "nul", "prn"} | {
    posixpath.basename(path).lower().removesuffix(".md") for path in INSTRUCTION_FILES
}
"""Names that mean something to a host or to Windows, in any letter case."""


class Home(NamedTuple):
    path: str
    frontmatter: str = ""
    is_nested: bool = False
    """Whether it is a folder's instruction file, which holds other sections too."""


def file_name(title: str) -> str:
    """A name for a file about a title, without its extension."""
    words = re.findall(r"[^\W_]+", re.sub(r"^\W*\d+[.)]", "", title.lower()))
    words = list(dict.fromkeys(words))  # As in "Build scripts (scripts/)".
    shortened = textwrap.shorten(" ".join(words[:_NAME_WORDS]), _NAME_LENGTH, placeholder="")
    name = shortened.replace(" ", "-") or "notes"
    return f"{name}-notes" if name in _RESERVED else name


def skill_around(tree: Tree, real: str) -> str:
    """The folder of the skill that holds a file. Empty if none does."""
    folders = [each for each in folders_above(real) if tree.at(f"{each}/SKILL.md").node]
    return max(folders, key=len, default="")


def document(tree: Tree, names: Sequence[str], name: str) -> Home | None:
    """A new document for text from the file with these names. A skill's stays in the skill."""
    if skill := skill_around(tree, names[0]):
        folders = [f"{skill}/references"]
    else:
        beside = posixpath.dirname(min(names, key=lambda each: each.count("/")))
        # A host's own folder belongs to the folder that holds it.
        owner = re.split(r"(?:^|/)\.", beside)[0]
        own = _own_folders(tree.text(tree.shown(names[0])))
        in_use = [folder for folder in own if tree.at(joined(owner, folder)).kind == "folder"]
        folders = [joined(owner, folder) for folder in (*in_use[:1], *_DOCUMENT_FOLDERS)]
    paths = (_free_path(tree, folder, name, ".md") for folder in folders)
    return next((Home(path) for path in paths if path), None)


@functools.lru_cache(maxsize=8)
def _own_folders(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_OWN_FOLDER.findall(text)))


def nested_files(tree: Tree, hosts: Sequence[Budget], folder: str) -> list[Home]:
    """A folder's instruction files, those that exist first.

    Only names that a host starts with are used, since a file of another name can hide those.
    """
    names = set()
    for host in hosts:
        for part in host.parts_in("selected"):
            name = posixpath.basename(part.path)
            if name in HOSTS[host.name].start_up_files and is_shared(tree, part.real):
                names.add(name)
    paths = [joined(folder, name) for name in sorted(names)]
    existing = [path for path in paths if tree.at(path).kind == "file" and is_shared(tree, path)]
    new = [path for path in paths if can_be_made(tree, path)]
    return [Home(path, is_nested=True) for path in existing + new]


def scoped_rules(
    tree: Tree, hosts: Sequence[Budget], scope: Sequence[str], name: str
) -> Iterator[Home]:
    """A new rule of each host that can tie one to some files."""
    globs = [f"{escape(each)}**" if each.endswith("/") else each for each in scope]
    for host in hosts:
        for rules in HOSTS[host.name].rules:
            folder = rules.pattern.partition("/*")[0]
            suffix = rules.pattern.rpartition("*")[2]
            path = rules.scope and _free_path(tree, tree.rooted(folder) or "", name, suffix)
            if path and rules.scope:
                yield Home(path, _frontmatter(rules.scope, globs))
                break


def can_be_made(tree: Tree, path: str) -> bool:
    """Whether nothing is in a new file's way, and git would track it."""
    return not _is_taken(tree, path) and _is_trackable(tree, path)


def _frontmatter(scope: Scope, globs: list[str]) -> str:
    switch = "{}: {}\n".format(*scope.switch) if scope.switch else ""
    return f"---\n{switch}{entry(scope.key, globs if scope.is_list else ','.join(globs))}---\n\n"


def _free_path(tree: Tree, folder: str, name: str, suffix: str) -> str:
    """Empty if the folder cannot take the file."""
    numbered = (f"{name}-{number}" for number in itertools.count(2))
    paths = (f"{folder}/{each}{suffix}" for each in itertools.chain([name], numbered))
    path = next(path for path in paths if not _is_taken(tree, path))
    return path if _is_trackable(tree, path) else ""


def _is_taken(tree: Tree, path: str) -> bool:
    """In any letter case, as some file systems tell none apart. A broken link takes a name too."""
    folder, name = posixpath.split(path)
    return name.lower() in map(str.lower, tree.listing(tree.at(folder)))


def _is_trackable(tree: Tree, path: str) -> bool:
    index, real = tree.origin.git_index, tree.at(path).real
    for folder in folders_above(path):
        kind = tree.at(folder).kind
        if kind != "folder" and (kind != "missing" or _is_taken(tree, folder)):
            return False
    if index.git is None or index.outside_history(real):
        return False
    # The index knows only of the ignored files that exist.
    spelled = os.fsdecode(f"./{real}".encode())
    question = ("--no-literal-pathspecs", "check-ignore", "-q", "--", spelled)
    git = index.git
    return tree.remember(question, lambda: git.attempt(*question).returncode == 1)
