"""From a snapshot to a verdict. Everything is judged in full, and nothing is excused here."""

from collections.abc import Sequence
from typing import NamedTuple

from pytest_ctxbudget.budgets.dead_scopes import with_dead_scopes
from pytest_ctxbudget.checks.limits import Criteria
from pytest_ctxbudget.checks.order import check_order
from pytest_ctxbudget.checks.verdicts import Verdict, check_result, judge_budgets
from pytest_ctxbudget.drafting.unbudgeted import BaseTree, find_unbudgeted
from pytest_ctxbudget.generated.files import GeneratedFiles, generate
from pytest_ctxbudget.generated.verdicts import judge_generated
from pytest_ctxbudget.measure.metrics import kind_medians
from pytest_ctxbudget.model.budgets import Baseline, Baselines, Budget
from pytest_ctxbudget.project.opening import Project
from pytest_ctxbudget.project.snapshots import Snapshot, snapshot
from pytest_ctxbudget.trees.tree import Tree


class Judged(NamedTuple):
    """A verdict, with what it is about."""

    head: Snapshot
    revision: str | None
    generated: GeneratedFiles
    baselines: Baselines
    verdict: Verdict


def judge_alone(project: Project, *, strict: bool, update: bool = False) -> Judged:
    """What the gate says of a project when it is given no base."""
    head = snapshot(project.config, project.self_installed(project.tree), project.meter())
    revision = project.revision()
    generated = generate(project.config, head, head.meter, revision)
    if update:
        head = generated.measured_with(head)
    baselines = Baselines([Baseline()] * len(head.budgets), [])
    verdict = judge(
        head,
        baselines.of_budgets,
        generated,
        criteria_of(head),
        uninstalled=project.tree,
        strict=strict,
        updating=update,
    )
    return Judged(head, revision, generated, baselines, verdict)


def criteria_of(head: Snapshot) -> Criteria:
    return Criteria(head.config, head.meter.counting, kind_medians(head.measured))


def judge(
    head: Snapshot,
    baselines: Sequence[Baseline],
    generated: GeneratedFiles,
    criteria: Criteria,
    *,
    uninstalled: Tree,
    strict: bool,
    updating: bool = False,
    base: BaseTree | None = None,
) -> Verdict:
    """The result of every budget, order rule and generated file, and of `[unbudgeted]`.

    `baselines` are in the order of the budgets. `uninstalled` is the head before any install.
    """
    config = head.config
    figures = with_dead_scopes(head.measured, head.tree)
    results = judge_budgets(figures, baselines, criteria, strict=strict)
    checks = []
    for rule in config.orders:
        findings = check_order(rule, head.measured, config, criteria.counting)
        checks.append(check_result("order", rule.name, rule.line, findings, strict=strict))
    checks += judge_generated(generated, head.budgets, strict=strict, updating=updating)
    if policy := config.unbudgeted:
        found = find_unbudgeted(policy, config, uninstalled, head.budgets, head.meter, base)
        checks.append(check_result("unbudgeted", "unbudgeted", policy.line, found, strict=strict))
    return Verdict(head.budgets, results, checks, criteria.medians)


def loose_labels(budgets: Sequence[Budget], tree: Tree) -> frozenset[str]:
    """The budgets whose figures rest on something that no commit holds."""
    outside_history = tree.origin.git_index.outside_history
    labels = set()
    for budget in budgets:
        for part in budget.parts:
            if outside_history(part.real) or outside_history(tree.rooted(part.path) or ""):
                labels.add(budget.label)
    return frozenset(labels)
