"""What the rules for text that loads twice share: the proof that a cut takes nothing away."""

import collections

from pytest_ctxbudget.budgets.resolve import resolve
from pytest_ctxbudget.hosts import HOSTS
from pytest_ctxbudget.model.budgets import Budget, Part
from pytest_ctxbudget.model.config import Config, Table
from pytest_ctxbudget.model.kinds import HOST_STARTS
from pytest_ctxbudget.suggestions.candidates import Candidate
from pytest_ctxbudget.suggestions.overlay import changed_nodes
from pytest_ctxbudget.trees.tree import Tree

NOTHING = "Nothing."
FRAGMENT = "#claude"
"""Claude Code follows an import that has a fragment, and Copilot does not."""


def program(budget: Budget) -> str:
    """The name of a budget's host, to open a sentence with."""
    titles = (host.title for name, host in HOSTS.items() if budget.name.startswith(name))
    return next(titles, budget.name)


def listed_name(part: Part) -> str:
    return part.text.partition(": ")[0]


def sent_twice(budget: Budget) -> dict[str, list[Part]]:
    """The routes to each file that a host sends more than once, by its real path."""
    routes: dict[str, list[Part]] = collections.defaultdict(list)
    for part in budget.sent:
        if part.real and not part.piece:
            routes[part.real].append(part)
    return {real: parts for real, parts in routes.items() if len(parts) > 1}


def loses_nothing(tree: Tree, cut: Candidate) -> bool:
    """Whether every host, in use or not, still gets what it got, and no new file twice."""
    changes = changed_nodes(tree, [cut])
    removed = {real for real, node in changes.items() if node is None}
    before = tree.remember("hosts before a cut", lambda: _every_host(tree))
    after = _every_host(tree.edited(changes))
    for label, was in before.items():
        now = after[label]
        if _received(was, removed) - _received(now, removed):
            return False
        if sent_twice(now).keys() - sent_twice(was).keys():
            return False
    return True


def _every_host(tree: Tree) -> dict[str, Budget]:
    tables = tuple(Table(HOST_STARTS.name, name) for name in HOSTS)
    return {budget.label: budget for budget in resolve(Config(tables=tables), tree)}


def _received(budget: Budget, removed: set[str]) -> set[tuple[str, str]]:
    """Listed things count by name, since a copy may stand in for one. Files count by path."""
    received = set()
    for part in budget.parts:
        if part.tier == "listing":
            received.add((part.tier, listed_name(part)))
        elif part.real not in removed:
            received.add((part.tier, part.real))
    return received
