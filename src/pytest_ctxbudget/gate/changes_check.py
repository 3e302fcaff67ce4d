"""The item `changes`, which only a run with a base has."""

from pytest_ctxbudget.changes.comparison import Comparison
from pytest_ctxbudget.changes.growth import uncounted_growth
from pytest_ctxbudget.changes.raised import raised_ceilings
from pytest_ctxbudget.changes.ratchet import ratchet_notes
from pytest_ctxbudget.changes.stranded import stranded_references
from pytest_ctxbudget.checks.limits import Criteria
from pytest_ctxbudget.checks.verdicts import Verdict, check_result
from pytest_ctxbudget.model.budgets import Baselines
from pytest_ctxbudget.project.snapshots import Snapshot


def with_changes_check(
    verdict: Verdict,
    comparison: Comparison,
    head: Snapshot,
    baselines: Baselines,
    criteria: Criteria,
    *,
    strict: bool,
) -> Verdict:
    """Add the item: raised ceilings, dead references, uncounted growth and ceilings to lower."""
    notes = ratchet_notes(comparison, head.measured, baselines)
    findings = uncounted_growth(comparison, verdict.budgets, verdict.results, criteria, head.meter)
    findings += raised_ceilings(comparison, verdict.budgets)
    findings += stranded_references(comparison, verdict.budgets)
    changes = check_result("changes", "changes", 0, [*findings, *notes], strict=strict)
    return verdict._replace(checks=[*verdict.checks, changes])
