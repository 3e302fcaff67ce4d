"""From a verdict to the report: its totals, and where a reader should look."""

import contextlib
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from pytest_ctxbudget.budgets.programs import labels_in, unmeasured_programs
from pytest_ctxbudget.checks.verdicts import removed_result
from pytest_ctxbudget.gate.best_cuts import with_best_cuts
from pytest_ctxbudget.gate.judging import Judged
from pytest_ctxbudget.measure.billing import own_meter, tokens_in
from pytest_ctxbudget.measure.ledger import always_on, build_ledger
from pytest_ctxbudget.measure.metrics import metrics
from pytest_ctxbudget.measure.scope_changes import scope_changes
from pytest_ctxbudget.model.budgets import Baselines, Finding, Part
from pytest_ctxbudget.model.config import TARGET
from pytest_ctxbudget.model.errors import UnreadableError, UserError
from pytest_ctxbudget.model.kinds import position_of
from pytest_ctxbudget.model.report import AlwaysOn, BudgetResult, PartResult, Payer, Report
from pytest_ctxbudget.model.tiers import PEAK
from pytest_ctxbudget.project.opening import Project
from pytest_ctxbudget.project.snapshots import Snapshot
from pytest_ctxbudget.trees.sources import Sources
from pytest_ctxbudget.trees.tree import Tree

if TYPE_CHECKING:
    from pytest_ctxbudget.changes.comparison import Comparison


def build_report(project: Project, judged: Judged, comparison: "Comparison | None") -> Report:
    head, revision, generated, baselines, verdict = judged
    changed_paths = comparison.difference.paths if comparison else []
    results = with_best_cuts(_with_sources(verdict.results, head, changed_paths), head)
    results += map(removed_result, baselines.gone)
    results.sort(key=lambda result: (position_of(result.kind), result.name))
    ledger = build_ledger(head.measured)
    paid = always_on(
        ledger,
        head.meter,
        baselines.of_budgets if comparison else None,
        baselines.gone,
        head.config.cost,
    )
    paid = paid._replace(hosts=_with_later_costs(paid.hosts, head, baselines))
    # The names only add to the headline. An item that needs the same files fails by itself.
    with contextlib.suppress(UnreadableError):
        paid = _with_unmeasured(paid, project, comparison)
    report = Report(
        config=project.tree.rooted(head.config.name) or head.config.name,
        revision=revision,
        base=comparison.base if comparison else None,
        digest=generated.digest,
        counting=head.meter.counting,
        metrics=metrics(head.measured, head.meter.counting),
        always_on=paid,
        ledger=ledger,
        budgets=tuple(results),
        checks=tuple(verdict.checks),
    )
    return report._replace(links=_files_behind_links(report, project.tree))


def with_write_errors(report: Report, errors: Mapping[str, UserError]) -> Report:
    """Fail each generated file that could not be written. `errors` are by its label."""
    checks = []
    for check in report.checks:
        if error := errors.get(check.label):
            found = Finding("fail", error.message, error.details, rule="not-generated")
            check = check._replace(status="failed", findings=(found,))
        checks.append(check)
    return report._replace(checks=tuple(checks))


def _with_unmeasured(paid: AlwaysOn, project: Project, comparison: "Comparison | None") -> AlwaysOn:
    """Name the programs that no figure includes, so that a reviewer sees a newly accepted one."""
    programs = unmeasured_programs(project.config, project.tree)
    paid = paid._replace(unmeasured=tuple(program.label for program in programs))
    if not programs or comparison is None:
        return paid
    known = labels_in(comparison.tree)
    new = (program.label for program in programs if known.isdisjoint(program.labels))
    return paid._replace(newly_unmeasured=tuple(new))


def _with_later_costs(
    hosts: Sequence[Payer], head: Snapshot, baselines: Baselines
) -> tuple[Payer, ...]:
    """Give each host its peak, and each start in the root the scopes that the change moved."""
    by_name = {host.name: host for host in hosts}
    for budget, baseline in zip(head.budgets, baselines.of_budgets, strict=True):
        if not budget.traits.is_host or budget.name not in by_name:
            continue
        peak = tokens_in(budget, PEAK.name, own_meter(budget, head.meter))
        host = by_name[budget.name]._replace(billed_peak=peak)
        if baseline.measured and not budget.start:
            changes = scope_changes(budget, baseline.measured.budget, head.tree, head.meter)
            host = host._replace(scope_changes=changes)
        by_name[budget.name] = host
    return tuple(by_name.values())


def _with_sources(
    results: Sequence[BudgetResult], head: Snapshot, changed_paths: Collection[str]
) -> Sequence[BudgetResult]:
    """Give each part that an installer delivered the files that a reviewer opens in its place."""
    files = {part.real for budget in head.budgets for part in budget.all_parts}
    installed = {real for real in files if real.startswith(TARGET)}
    if not installed:
        return results
    sources = Sources(head.tree, installed, changed_paths)

    def traced(shown: PartResult, part: Part) -> PartResult:
        if part.real not in installed:
            return shown
        return shown._replace(sources=sources.of(part.real, part.text if part.piece else ""))

    return [
        result._replace(parts=tuple(map(traced, result.parts, budget.all_parts)))
        for result, budget in zip(results, head.budgets, strict=True)
    ]


def _files_behind_links(report: Report, tree: Tree) -> dict[str, str]:
    """The real file behind each link that the report names. A code host shows nothing on a link."""
    shown = {found.path for result in report.results for found in result.findings}
    shown |= {check.name for check in report.checks if check.kind == "docs"}
    rooted = {tree.rooted(path) for path in shown if path} | {report.config}
    links = {}
    for path in sorted(filter(None, rooted)):
        place = tree.at(path)
        if place.kind == "file" and place.real != path:
            links[path] = place.real
    return links
