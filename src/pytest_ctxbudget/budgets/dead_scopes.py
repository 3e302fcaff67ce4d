"""Scoped rules that match no file, and so can never load."""

import re
from collections.abc import Iterator, Sequence

from pytest_ctxbudget.hosts.later import LaterParts
from pytest_ctxbudget.hosts.names import inventory_of
from pytest_ctxbudget.hosts.steps.braces import expand_braces, split_globs
from pytest_ctxbudget.markdown.pointers import is_document
from pytest_ctxbudget.model.budgets import Budget, Finding, Measured, Part
from pytest_ctxbudget.model.config import TARGET
from pytest_ctxbudget.model.loading import Trigger
from pytest_ctxbudget.model.words import some
from pytest_ctxbudget.parts.places import line_at
from pytest_ctxbudget.trees.revisions import would_ignore
from pytest_ctxbudget.trees.tree import Tree

_WILDCARD = re.compile(r"[*?]+")
_MOST_SAMPLES = 50
_SETTINGS_SUFFIXES = (".toml", ".json")
_FOR_COPYING = {"template", "templates", "example", "examples", "fixtures", "testdata"}
"""Folders whose rules are written for another repository."""


def with_dead_scopes(figures: Sequence[Measured], tree: Tree) -> list[Measured]:
    """The budgets, with one warning for each such rule, on the first host that cannot load it."""
    told: set[str] = set()
    warned = []
    for measured in figures:
        budget = measured.budget
        findings = []
        # A host's start in the root has every rule that its other starts have.
        if budget.traits.is_host and not budget.start and not budget.unmeasured:
            for rule in _dead_rules(budget, tree):
                if rule.real not in told:
                    told.add(rule.real)
                    findings.append(_warning(budget.name, rule, tree))
        if findings:
            measured = measured._replace(budget=budget.with_findings(*findings))
        warned.append(measured)
    return warned


def _dead_rules(budget: Budget, tree: Tree) -> list[Part]:
    loaded = {part.real for part in budget.sent + budget.reached}
    dead = []
    for part in budget.later:
        is_scoped_rule = part.what == "rule" and part.trigger.event == "files"
        if (
            is_scoped_rule
            and part.real not in loaded
            and not _is_for_other_repositories(part, tree)
        ):
            dead.append(part)
    if not dead:
        return []
    later = LaterParts(budget, tree)
    # A rule that matches only itself is never added, but its globs are sound.
    dead = [rule for rule in dead if not later.fires(rule.trigger, rule.real)]
    unseen = _for_unseen_files([rule.trigger for rule in dead], later, tree)
    return [rule for rule in dead if rule.trigger not in unseen]


def _for_unseen_files(triggers: Sequence[Trigger], later: LaterParts, tree: Tree) -> set[Trigger]:
    """Those that are for files that a clone may lack: ignored ones, or those of a submodule.

    Git is asked about paths made up from the globs, so the answer is the same before a build.
    """
    index = tree.origin.git_index
    absent = (*index.submodules, *index.maybe_off_disk())
    folders = tuple(f"{path}/" for path in absent)
    unseen = set()
    to_ask: dict[Trigger, list[str]] = {}
    for trigger in triggers:
        samples = [path for path in _sample_paths(trigger, tree) if later.fires(trigger, path)]
        is_in_one = any(path.startswith(folders) for path in samples)
        if is_in_one or any(later.fires(trigger, path) for path in absent):
            unseen.add(trigger)
        else:
            # Git answers nothing if one path lies beyond a link.
            to_ask[trigger] = [path for path in samples if tree.at(path).real == path][
                :_MOST_SAMPLES
            ]
    ignored = would_ignore(index.git, set().union(*to_ask.values())) if index.git else set()
    return unseen | {trigger for trigger, paths in to_ask.items() if not ignored.isdisjoint(paths)}


def _sample_paths(trigger: Trigger, tree: Tree) -> Iterator[str]:
    """For each glob, a path that it describes, from the repository's root."""
    for glob in split_globs(",".join(trigger.globs)):
        for pattern in expand_braces(glob.strip()):
            path = _WILDCARD.sub("x", pattern.replace("**/", "")).strip("/")
            if rooted := tree.rooted(tree.join(trigger.folder, path)):
                yield from (rooted, f"{rooted}/x")


def _is_for_other_repositories(rule: Part, tree: Tree) -> bool:
    """Whether an installer, a plugin or a template hands it out."""
    folders = rule.real.split("/")[:-1]
    if rule.real.startswith(TARGET) or not _FOR_COPYING.isdisjoint(folders):
        return True
    # A plugin at the root is also the repository, whose own rules lie in hidden folders.
    homes = [tree.rooted(plugin.folder) for plugin in inventory_of(tree).plugins]
    return any(rule.real.startswith(f"{home}/" if home else "rules/") for home in homes)


def _warning(host: str, rule: Part, tree: Tree) -> Finding:
    globs = [glob.strip() for glob in rule.trigger.globs]
    text = tree.text(rule.path)
    line = line_at(text, max(text.find(globs[0]), 0)) if globs else 1
    quoted = some([f'"{glob}"' for glob in globs])
    message = f"{rule.path}:{line} never loads in {host}: no file matches {quoted}."
    advice = "Correct the globs, or delete the rule."
    found = Finding("warn", message, (advice,), path=rule.path, path_line=line, rule="dead-scope")
    return found if _has_code(tree) else found._replace(cause="early")


def _has_code(tree: Tree) -> bool:
    """Whether there is more than documents and settings. A team may write its rules first."""
    for path in tree.shared_files():
        is_settings = path.startswith(".") or path.endswith(_SETTINGS_SUFFIXES)
        if not (is_settings or is_document(path)):
            return True
    return False
