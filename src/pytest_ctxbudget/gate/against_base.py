"""The gate's steps that need a base. A run without one does not import them."""

import functools
from collections.abc import Callable

from pytest_ctxbudget.budgets.resolve import resolve
from pytest_ctxbudget.changes.baselines import find_baselines
from pytest_ctxbudget.changes.comparison import Comparison, compare
from pytest_ctxbudget.changes.inheritance import narrow
from pytest_ctxbudget.changes.scope import changed_budgets, head_is_the_base, untouched_checks
from pytest_ctxbudget.checks.limits import Criteria
from pytest_ctxbudget.checks.verdicts import Verdict
from pytest_ctxbudget.drafting.unbudgeted import BaseTree
from pytest_ctxbudget.gate.changes_check import with_changes_check
from pytest_ctxbudget.gate.judging import Judged, criteria_of, judge, judge_alone, loose_labels
from pytest_ctxbudget.generated.files import generate
from pytest_ctxbudget.model.errors import UserError
from pytest_ctxbudget.project.opening import Project
from pytest_ctxbudget.project.snapshots import Snapshot, snapshot


def judge_against(
    project: Project, base: str, *, changed: bool, strict: bool, update: bool
) -> tuple[Judged, Comparison]:
    """With `changed`, what the base objects to as well is set aside."""
    config, meter, revision = project.config, project.meter(), project.revision()
    comparison = compare(project, base)
    # Judging the base is as much work again, so it is done only if a step asks, and only once.
    judge_base = functools.cache(functools.partial(_base_verdict, comparison, strict=strict))
    if changed:
        comparison = _with_fair_installers(comparison, judge_base, strict=strict)

    head = snapshot(config, comparison.new.head_tree, meter)
    figures = _figures_to_generate_from(head, comparison)
    generated = generate(config, figures, meter, revision)
    if update:
        head = generated.measured_with(head)

    baselines = find_baselines(comparison, head.budgets, meter)
    criteria = _criteria(head, comparison)
    verdict = judge(
        head,
        baselines.of_budgets,
        generated,
        criteria,
        uninstalled=project.tree,
        strict=strict,
        updating=update,
        base=_base_tree(comparison),
    )
    if changed:
        touched = changed_budgets(head.budgets, baselines)
        # On a push to main nothing differs, and skipping everything would be a gate on nothing.
        if not head_is_the_base(comparison, touched):
            untouched = untouched_checks(comparison, head, touched, generated, updating=update)
            verdict = verdict._replace(loose=loose_labels(head.budgets, project.tree))
            verdict = narrow(verdict, judge_base, comparison, untouched, strict=strict)
    verdict = with_changes_check(verdict, comparison, head, baselines, criteria, strict=strict)
    return Judged(head, revision, generated, baselines, verdict), comparison


def _base_tree(comparison: Comparison) -> BaseTree:
    sides = comparison.new
    return BaseTree(
        comparison.tree, lambda: resolve(sides.config, sides.base_tree), comparison.renames
    )


def _base_verdict(comparison: Comparison, *, strict: bool) -> Verdict:
    """The plain gate on the base. Where none runs it is empty, and nothing is inherited."""
    base = comparison.checked_out_base()
    if base is None:
        return Verdict()
    try:
        verdict = judge_alone(base, strict=strict).verdict
        return verdict._replace(loose=loose_labels(verdict.budgets, base.tree))
    except UserError:
        return Verdict()


def _with_fair_installers(
    comparison: Comparison, judge_base: Callable[[], Verdict], *, strict: bool
) -> Comparison:
    """Keep the base's newest installer from hiding a failure that a branch has with its own."""
    sides = comparison.new
    if not comparison.behind or sides.head_tree is sides.self_installed_head:
        return comparison
    if judge_alone(comparison.project, strict=strict).verdict.fails and not judge_base().fails:
        return comparison.with_own_installers()
    return comparison


def _figures_to_generate_from(head: Snapshot, comparison: Comparison) -> Snapshot:
    """The head by its own installer, because no base may alter the tables or the record."""
    if not (head.config.documents or head.config.record):
        return head
    self_installed = comparison.new.self_installed_head
    if self_installed is head.tree:
        return head
    return snapshot(head.config, self_installed, head.meter)


def _criteria(head: Snapshot, comparison: Comparison) -> Criteria:
    criteria = criteria_of(head)
    if comparison.earlier:
        base_config = comparison.project.tree.shown(comparison.earlier.path)
        criteria = criteria._replace(base_config=base_config)
    return criteria._replace(base=comparison.base, waiver_trailer=comparison.policy.waiver_trailer)
