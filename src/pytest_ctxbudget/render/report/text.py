"""The report, and pytest's summary of it, for a terminal."""

import collections
import itertools
from collections.abc import Sequence

from pytest_ctxbudget.model.cost import Cost
from pytest_ctxbudget.model.report import BudgetResult, Report, searches
from pytest_ctxbudget.model.tiers import TIERS, Tier
from pytest_ctxbudget.model.words import amount, capped, number, printable
from pytest_ctxbudget.render import cells, scopes
from pytest_ctxbudget.render.cells import gauge
from pytest_ctxbudget.render.cost.prices import report_cost
from pytest_ctxbudget.render.cost.words import basis
from pytest_ctxbudget.render.countings import counted_with
from pytest_ctxbudget.render.findings import failure, one_liners
from pytest_ctxbudget.render.headline import headline, lacking
from pytest_ctxbudget.render.layout import columns, paragraph

_NEAREST_ROWS = 5
_NOTE_ROWS = 10


def report_text(report: Report) -> str:
    lines = header(report, report_cost(report))
    for kind, budgets in itertools.groupby(report.budgets, lambda budget: budget.kind):
        lines += ["", *_kind_table(kind, list(budgets), report)]
    if report.checks:
        rows = [[check.label, check.status] for check in report.checks]
        lines += ["", *columns(rows, "<<")]
    for result in report.results:
        if result.status == "failed":
            lines += ["", f"FAILED {printable(result.label)}", failure(result, report)]
    warnings = [f"warning: {line}" for each in report.results for line in one_liners(each, "warn")]
    notes = _notes(report)
    for remarks in filter(
        None, (warnings, capped(notes, _NOTE_ROWS, "notes; --format json has all"))
    ):
        lines.append("")
        for remark in remarks:
            lines += paragraph(remark, hanging="  ")
    return "\n".join(lines) + "\n"


def _notes(report: Report) -> list[str]:
    """Each note once, under the first budget that has it. Hosts repeat those of their files."""
    lines: dict[tuple[str, str], str] = {}
    for result in report.results:
        notes = [found for found in result.findings if found.level == "note"]
        for found, line in zip(notes, one_liners(result, "note"), strict=True):
            lines.setdefault((found.path or result.label, found.message), f"note: {line}")
    return list(lines.values())


def header(report: Report, cost: Cost | None = None, *, brief: bool = False) -> list[str]:
    """What was measured, and against what. Unless it is `brief`, also what each host pays."""
    statuses = collections.Counter(budget.status for budget in report.budgets)
    total = amount(len(report.budgets) - statuses["removed"], "budgets")
    method = counted_with(report.counting, report.countings)
    lines = paragraph(f"{total}; tokens are counted with {method}.")
    if not brief:
        lines += _paid_lines(report, cost)
    if report.base:
        lines += paragraph(f"Compared with {report.base.ref} at {report.base.revision[:7]}.")
    if report.base and report.base.waiver:
        waiver = report.base.waiver
        lines += paragraph(f"Waiver: {waiver.trailer} (commit {waiver.commit[:7]}).")
    return lines


def _paid_lines(report: Report, cost: Cost | None) -> list[str]:
    lines = []
    always_on = report.always_on
    if paid := headline(report, cost=cost):
        lines.append(f"{paid.title}:")
        for text in paid.lines:
            lines += paragraph(text, "  ", "  ")
    for text in lacking(report):
        lines += paragraph(text, hanging="  ")
    if always_on.scopes_changed:
        lines.append(f"{scopes.TITLE}:")
        for text in scopes.scope_lines(report):
            lines += paragraph(text, "  ", "  ")
    if cost:
        lines += paragraph(basis(cost))
    return lines


def summary(report: Report, budgets: Sequence[BudgetResult], *, everything: bool) -> list[str]:
    """The budgets with the least headroom."""

    def share(budget: BudgetResult) -> float:
        room = budget.headroom
        return 2 if room is None else room.share

    judged = sorted((budget for budget in budgets if budget.parts), key=share)
    if not everything:
        judged = [budget for budget in judged if budget.status != "skipped"]
    shown = judged if everything else judged[:_NEAREST_ROWS]
    title = "budget" if everything else "nearest their ceilings"
    rows = [[title, "figure", "ceiling", "headroom", "tokens +/-" if report.base else ""]]
    rows += [_summary_row(budget, report) for budget in shown]
    lines = header(report) + (columns(rows, "<><>>") if shown else [])
    if len(judged) > len(shown):
        lines.append(f"and {len(judged) - len(shown):,} more; -v shows all, with notes.")
    return lines


def _summary_row(budget: BudgetResult, report: Report) -> list[str]:
    shown = gauge(budget.limits, budget.tiers)
    return [
        budget.label,
        cells.figure(shown.figure(budget.tiers), shown.unit, budget.counting),
        shown.caption,
        cells.percent(shown.room),
        cells.budget_change(budget) if report.base else "",
    ]


def _kind_table(kind: str, budgets: Sequence[BudgetResult], report: Report) -> list[str]:
    tiers = [tier for tier in TIERS.values() if _needs_a_column(tier, budgets)]
    tier_titles = [tier.name for tier in tiers] if len(tiers) > 1 else ["tokens"]
    rows = [[kind, "bytes", *tier_titles, "change" if report.base else "", "headroom", ""]]
    rows += [_budget_row(budget, tiers, report) for budget in budgets]
    lines = columns(rows, "<".ljust(len(rows[0]) - 1, ">") + "<")
    for source in searches(budgets):
        lines += paragraph(f"roster: {source}", "  ")
    return lines


def _needs_a_column(tier: Tier, budgets: Sequence[BudgetResult]) -> bool:
    """Whether the tier tells something about these budgets that no other column does."""
    if tier.name == "selected":
        return True
    if not (tier.heading or tier.adds_a_read):
        return False
    filled = [budget for budget in budgets if budget.tiers[tier.name].files]
    if tier.also_holds:
        return any(budget.tiers[tier.name] != budget.tiers[tier.also_holds] for budget in filled)
    return bool(filled)


def _budget_row(budget: BudgetResult, tiers: Sequence[Tier], report: Report) -> list[str]:
    row = [budget.name, number(budget.tiers["selected"].bytes)]
    for tier in tiers:
        size = budget.tiers[tier.name]
        has_no_host = tier.needs_host and not size.files
        row.append("" if has_no_host else budget.counting.figure(size.tokens))
    change = cells.budget_change(budget) if report.base else ""
    status = "" if budget.status == "passed" else budget.status
    return [*row, change, cells.percent(budget.headroom), status]
