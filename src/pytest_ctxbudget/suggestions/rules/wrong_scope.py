"""Rules that were meant for some files, and that their host loads on every turn."""

import bisect
import posixpath
import re
import sys
from collections.abc import Iterator

from pytest_ctxbudget.hosts import HOSTS
from pytest_ctxbudget.hosts.names import LAYOUTS, RULE_FOLDERS
from pytest_ctxbudget.hosts.sources import Scope
from pytest_ctxbudget.hosts.steps.braces import expand_braces
from pytest_ctxbudget.markdown.frontmatter import Frontmatter
from pytest_ctxbudget.model.words import some
from pytest_ctxbudget.parts.places import key_line
from pytest_ctxbudget.suggestions.candidates import Candidate, Subject
from pytest_ctxbudget.suggestions.keys import entry, front_of, rewritten
from pytest_ctxbudget.suggestions.wording import forbids
from pytest_ctxbudget.trees.globs import glob
from pytest_ctxbudget.trees.nodes import name_of
from pytest_ctxbudget.trees.patterns import escape, matches
from pytest_ctxbudget.trees.tree import Tree

_RULE = "wrong-scope"
_SCOPED = [(host.name, rules) for host in HOSTS.values() for rules in host.rules if rules.scope]
_SCOPES = [rules.scope for _, rules in _SCOPED if rules.scope]
_KEYS = (*dict.fromkeys(scope.key for scope in _SCOPES), "path", "glob", "applyto", "apply_to")
_ALWAYS = ("true", "always", "always_on")
_FOR_ALL_WORK = re.compile(r"\b(?:always|every|all (?:tasks|changes|work))\b", re.IGNORECASE)
_FIXED_ENDING = re.compile(r"[\w.-]*+\Z")
_FIXED_OPENING = re.compile(r"[\w./-]*+")
_EVERY_FILE = {"**", "**/*", "*", "**/*.*"}
_GLOB = re.compile(r"(?:\{[^{}]*+\}|[^,])++")
_SOME_GLOB = "src/**"
"""Stands in for the author's glob while the saving is measured."""


def find(subject: Subject) -> Iterator[Candidate]:
    parts = (part for budget in subject.budgets for part in subject.whole_files(budget))
    for path in dict.fromkeys(part.path for part in parts if part.what == "rule"):
        text = subject.tree.text(path)
        for host, rules in _SCOPED:
            is_its_own = matches(f"**/{rules.pattern}", subject.tree.rooted(path) or path)
            if rules.scope and is_its_own and rules.always_on(front_of(text)):
                yield from _mended(subject, host, rules.scope, path)


def _mended(subject: Subject, host: str, scope: Scope, path: str) -> Iterator[Candidate]:
    text = subject.tree.text(path)
    front = front_of(text)
    written = next((key for key in (scope.key, *_KEYS) if _globs(front, key)), "")
    if not written:
        if scope.expected and not _says_always(front):
            yield _unscoped(host, scope, path, text)
        return
    globs = _globs(front, written)
    if not _EVERY_FILE.isdisjoint(globs):
        return
    if _says_always(front) and forbids(text[front.end :]):
        return  # Its author may want that known whatever the task.
    dead = _without_a_match(subject.tree, path, globs)
    # Site generators use `path` for a page's address.
    if written == "path" and dead:
        return
    entries = {key: entry(key, front.text(key)) for key in front.broken if key in front.values}
    right = entry(scope.key, globs if scope.is_list else ",".join(globs))
    if written != scope.key:
        action = f"Write `{scope.key}` in place of `{written}`, which {host} ignores here."
        if scope.key in front.values or _is_read_through_a_link(subject, path, written):
            action = f"Add `{scope.key}` with the globs of `{written}`, which {host} ignores here."
            entries[scope.key] = right
        else:
            entries[written] = right
    elif scope.switch:
        action = f"Set `{': '.join(scope.switch)}`, without which {host} ignores `{written}`."
    else:
        faulty = (*front.broken, written)[0]
        action = f"Quote the value of `{faulty}`: it breaks the YAML, so {host} sees no scope."
        entries[written] = right
    if scope.switch:
        entries[scope.switch[0]] = f"{': '.join(scope.switch)}\n"
    loses = f"The rule, until the agent works on {some(globs)}."
    if dead:
        action += f" No tracked file matches {some(dead)}."
    if dead == globs:
        loses = "The whole rule, for as long as no file matches."
    edits = rewritten(path, text, entries)
    mechanical = written not in (scope.key, "path") and not dead and _means_only(front, globs)
    yield Candidate(
        _RULE,
        path,
        key_line(text, written),
        f"{posixpath.basename(path)} has a scope, but always loads. {action}",
        loses,
        edits,
        mechanical,
        change="manual" if dead == globs else "edit",
        safe=dead != globs and not _FOR_ALL_WORK.search(front.text("description")),
        about=f"scope for {host}",
    )


def _without_a_match(tree: Tree, rule: str, globs: list[str]) -> list[str]:
    """The globs that reach no tracked file, from the folder that the rule is for."""
    git = tree.origin.git_index.git
    if git is None:
        return []  # Nothing is tracked, so there is no patch either.
    # Git's list is many times quicker than a walk of the tree for each glob.
    files = tree.remember(
        "tracked files", lambda: sorted(name_of(git.output("ls-files", "-z")).split("\0")[:-1])
    )
    rooted = tree.rooted(rule) or rule
    rules = RULE_FOLDERS.get(LAYOUTS.rule_pattern(rooted) or "") or rooted
    folder = rooted.rpartition(rules)[0]
    known: dict[str, bool] = tree.remember(("globs that match", folder), dict)
    for each in globs:
        if each not in known:
            known[each] = _matches_any(folder, each, files)
    return [each for each in globs if not known[each]]


def _matches_any(folder: str, pattern: str, files: list[str]) -> bool:
    """`files` is sorted, so only those that open as the pattern does are tried."""
    # Hosts differ on what these mean.
    if pattern.startswith(("/", "!", "..", "./")):
        return False
    for choice in expand_braces(pattern):
        opening = folder + _FIXED_OPENING.findall(choice)[0].rstrip("/")
        ending = _FIXED_ENDING.findall(choice)[0]
        start = bisect.bisect_left(files, opening)
        stop = bisect.bisect_left(files, opening + chr(sys.maxunicode))
        near = (file for file in files[start:stop] if file.endswith(ending))
        if any(matches(escape(folder) + choice, file) for file in near):
            return True
    return False


def _means_only(front: Frontmatter, globs: list[str]) -> bool:
    """Whether nothing else in the frontmatter asks for the rule at other times."""
    if front.broken or _says_always(front) or _FOR_ALL_WORK.search(front.text("description")):
        return False
    return all(_globs(front, key) in ([], globs) for key in _KEYS)


def _unscoped(host: str, scope: Scope, path: str, text: str) -> Candidate:
    return Candidate(
        _RULE,
        path,
        1,
        f"{posixpath.basename(path)} has no scope, so {host} always loads it. "
        f"Add `{scope.key}` with the files that it is about.",
        "The rule, until the agent works on those files.",
        rewritten(path, text, {scope.key: entry(scope.key, _SOME_GLOB)}),
        change="manual",
        about=f"scope for {host}",
    )


def _globs(front: Frontmatter, key: str) -> list[str]:
    if not front.text(key):
        return front.items(key)
    globs = (each.strip(" \"'") for each in _GLOB.findall(front.text(key)))
    return [each for each in globs if each not in ("", "null", "~")]


def _says_always(front: Frontmatter) -> bool:
    """Whether the author asks, in any host's words, for the rule on every turn."""
    return any(
        (scope.switch and front.text(scope.switch[0]).lower() in _ALWAYS)
        or not _EVERY_FILE.isdisjoint(_globs(front, scope.key))
        for scope in _SCOPES
    )


def _is_read_through_a_link(subject: Subject, path: str, key: str) -> bool:
    """Whether a link makes the file a rule of a host that does read this key."""
    tree = subject.tree

    def reached() -> set[str]:
        patterns = (rules.pattern for _, rules in _SCOPED if rules.scope and rules.scope.key == key)
        found = (match for pattern in patterns for match in glob(tree, f"**/{pattern}"))
        return {tree.locate(match.path).real for match in found}

    return tree.locate(path).real in tree.remember(("rules with the key", key), reached)
