"""What an edit brought in that `[unbudgeted]` will fail: an agent file, a host or a program."""

import os

from pytest_ctxbudget.budgets.programs import NEW_PROGRAM, program_findings
from pytest_ctxbudget.budgets.resolve import resolve
from pytest_ctxbudget.edits.relevance import SETTINGS
from pytest_ctxbudget.model.budgets import Finding
from pytest_ctxbudget.model.config import UnbudgetedPolicy
from pytest_ctxbudget.project.opening import Project
from pytest_ctxbudget.project.snapshots import without_programs
from pytest_ctxbudget.trees.nodes import TextNode
from pytest_ctxbudget.trees.tree import Tree


def new_arrivals(project: Project, real: str, old_text: str) -> list[Finding]:
    """The failures that would go if the file had its old text. No program is run."""
    policy = project.config.unbudgeted
    if policy is None or policy.level == "warn" or real == project.tree.rooted(project.config.name):
        return []
    if old_text and os.path.splitext(real)[1].lower() not in SETTINGS:
        return []
    before = project.tree.edited({real: TextNode(old_text) if old_text else None})
    now = _failures(project, policy, project.tree, before)
    if not now:
        return []
    old = {found.message for found in _failures(project, policy, before, before)}
    return [found for found in now if found.message not in old]


def _failures(project: Project, policy: UnbudgetedPolicy, tree: Tree, base: Tree) -> list[Finding]:
    from pytest_ctxbudget.drafting.unbudgeted import BaseTree, find_unbudgeted  # As few edits ask.

    findings = program_findings(policy, project.config, tree, base)
    # Only an installer's run could tell whether it delivers a file to some budget.
    if project.config.installs:
        return findings
    config, meter = without_programs(project.config), project.meter()
    earlier = BaseTree(base, lambda: resolve(config, base), {})
    others = find_unbudgeted(policy, config, tree, resolve(config, tree), meter, earlier)
    # Without their tables, the programs that are measured would seem new.
    return findings + [found for found in others if found.rule != NEW_PROGRAM]
