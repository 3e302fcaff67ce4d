"""Measured budgets and their findings, to results."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pytest_ctxbudget.checks.limits import Standard, check_limits, no_limit
from pytest_ctxbudget.model.budgets import Finding, Measured
from pytest_ctxbudget.model.limits import TIERS, Size
from pytest_ctxbudget.model.report import BudgetResult, CheckResult, PartResult, status_of


class Past(NamedTuple):
    """What is known about a budget in the base."""

    measured: Measured | None = None
    findings: tuple[Finding, ...] = ()
    same_definition: bool = False
    changed: bool = False


class Judge(NamedTuple):
    standard: Standard
    limited: set[str]
    """The labels of the budgets that some limit reaches."""
    renames: Mapping[str, str]
    strict: bool
    only_changed: bool

    def budget(self, measured: Measured, past: Past) -> BudgetResult:
        budget = measured.budget
        findings, skipped = self._findings(measured, past)
        median = self.standard.medians.get((budget.kind, "selected"))
        tokens = measured.tiers["selected"].tokens
        status = status_of(findings, strict=self.strict, skipped=skipped)
        if status == "skipped" and not budget.parts and past.measured and past.measured.sizes:
            status = "removed"
        return BudgetResult(
            budget.kind,
            budget.name,
            status,
            measured.tiers,
            self._parts(measured, past.measured),
            budget.limits,
            tuple(findings),
            round(tokens / median, 2) if median and budget.parts else None,
            past.measured.tiers if past.measured else None,
            past.changed,
            budget.roster,
            budget.definition.hint,
            budget.definition.line,
        )

    def check(
        self, kind: str, name: str, line: int, findings: Sequence[Finding], skip: str | None = None
    ) -> CheckResult:
        if skip:
            return CheckResult(kind, name, "skipped", (Finding("note", skip),), line)
        return CheckResult(
            kind, name, status_of(findings, strict=self.strict), tuple(findings), line
        )

    def unchanged(self) -> str:
        assert self.standard.base is not None
        return f"unchanged since {self.standard.base.ref}"

    def _findings(self, measured: Measured, past: Past) -> tuple[list[Finding], bool]:
        """The findings, and whether the budget is skipped. The reason for a skip comes first."""
        budget = measured.budget
        own = list(budget.findings)
        if budget.unmeasured or not budget.parts:
            return own, True
        if budget.label not in self.limited:
            own.append(no_limit(budget, self.standard.config))
        # Broken set-up is never inherited: a gate must not pass on nothing.
        if self.only_changed and not past.changed and all(x.level != "fail" for x in own):
            return [Finding("note", self.unchanged())], True
        if self.standard.base is None and budget.limits and all(x.growth for x in budget.limits):
            reason = "it has only growth limits, which need a base: pass --ctxbudget-base=REF"
            return [Finding("note", reason), *own], True
        base = past.measured.tiers if past.measured else None
        inherits = self.only_changed and past.same_definition
        crossed = check_limits(measured, self.standard, base, inherits=inherits)
        return [*crossed, *own, *past.findings], False

    def _parts(self, measured: Measured, before: Measured | None) -> tuple[PartResult, ...]:
        old = {}
        if before:
            pairs = zip(before.budget.parts, before.sizes, strict=True)
            old = {(part.tier, part.piece, part.real): size for part, size in pairs}
        results = []
        for part, size in zip(measured.budget.parts, measured.sizes, strict=True):
            base = None
            if before:
                renamed = (part.tier, part.piece, self.renames.get(part.real, ""))
                base = old.get((part.tier, part.piece, part.real)) or old.get(renamed, Size())
            results.append(PartResult(part.path, part.tier, part.reason, size, base))
        return tuple(results)


def removed(before: Measured) -> BudgetResult:
    budget = before.budget
    nothing = dict.fromkeys(TIERS, Size())
    return BudgetResult(
        budget.kind,
        budget.name,
        "removed",
        nothing,
        base=before.tiers,
        changed=True,
        roster=budget.roster,
    )
