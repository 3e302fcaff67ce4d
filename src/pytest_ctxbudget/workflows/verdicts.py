"""Findings to results: what passes, what fails and what is skipped."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from pytest_ctxbudget.checks.limits import Standard, check_limits, no_limit
from pytest_ctxbudget.checks.order import check_order
from pytest_ctxbudget.model.budgets import Budget, Finding, Measured
from pytest_ctxbudget.model.config import OrderRule
from pytest_ctxbudget.model.limits import TIERS, Size
from pytest_ctxbudget.model.report import BudgetResult, CheckResult, PartResult, status_of
from pytest_ctxbudget.workflows.baselines import Baseline
from pytest_ctxbudget.workflows.generation import Target
from pytest_ctxbudget.workflows.scope import Scope


class Judge(NamedTuple):
    standard: Standard
    limited: set[str]
    """The labels of the budgets that some limit reaches."""
    strict: bool
    scope: Scope | None = None
    """With one, what lies outside it is skipped."""

    def budget(self, measured: Measured, baseline: Baseline) -> BudgetResult:
        budget = measured.budget
        findings, skipped = self._findings(measured, baseline)
        median = self.standard.medians.get((budget.kind, "selected"))
        tokens = measured.tiers["selected"].tokens
        status = status_of(findings, strict=self.strict, skipped=skipped)
        if (
            status == "skipped"
            and not budget.parts
            and baseline.measured
            and baseline.measured.sizes
        ):
            status = "removed"
        return BudgetResult(
            budget.kind,
            budget.name,
            status,
            measured.tiers,
            _parts(measured, baseline),
            budget.limits,
            tuple(findings),
            round(tokens / median, 2) if median and budget.parts else None,
            baseline.measured.tiers if baseline.measured else None,
            baseline.changed,
            budget.roster,
            budget.definition.hint,
            budget.definition.line,
        )

    def order(self, rule: OrderRule, measured: Sequence[Measured]) -> CheckResult:
        if self.scope and not self.scope.holds_rule(rule):
            return _skipped("order", rule.name, rule.line, self.scope.reason)
        findings = check_order(rule, measured, self.standard.config, self.standard.counting)
        return self._check("order", rule.name, rule.line, findings)

    def target(
        self, target: Target, budgets: Sequence[Budget], updating: Sequence[Finding] | None
    ) -> CheckResult:
        """`updating` has the findings of an update, if this run is one."""
        which = (target.kind, target.name, target.line)
        if problem := target.problem:
            # The budget's own item fails, unless only the head's own installer has the trouble.
            if problem.cause and any(budget.incomplete for budget in budgets):
                return _skipped(*which, problem.message)
            return self._check(*which, [problem._replace(line=target.line)])
        if updating is not None:
            return self._check(*which, updating)
        if self.scope and not self.scope.holds_target(target):
            return _skipped(*which, self.scope.reason)
        stale = target.generated and target.generated.stale
        return self._check(*which, [stale] if stale else [])

    def changes(self, findings: Sequence[Finding]) -> CheckResult:
        return self._check("changes", "changes", 0, findings)

    def _check(self, kind: str, name: str, line: int, findings: Sequence[Finding]) -> CheckResult:
        status = status_of(findings, strict=self.strict)
        return CheckResult(kind, name, status, tuple(findings), line)

    def _findings(self, measured: Measured, baseline: Baseline) -> tuple[list[Finding], bool]:
        """The findings, and whether the budget is skipped. The reason for a skip comes first."""
        budget = measured.budget
        own = list(budget.findings)
        if budget.unmeasured or not budget.parts:
            return own, True
        if budget.label not in self.limited:
            own.append(no_limit(budget, self.standard.config))
        # Broken set-up is never inherited: a gate must not pass on nothing.
        if self.scope and not baseline.changed and all(x.level != "fail" for x in own):
            return [Finding("note", self.scope.reason)], True
        if self.standard.base is None and budget.limits and all(x.growth for x in budget.limits):
            reason = "it has only growth limits, which need a base: pass --ctxbudget-base=REF"
            return [Finding("note", reason), *own], True
        base = baseline.measured.tiers if baseline.measured else None
        inherits = self.scope is not None and baseline.same_definition
        crossed = check_limits(measured, self.standard, base, inherits=inherits)
        return [*crossed, *own, *baseline.findings], False


def _skipped(kind: str, name: str, line: int, reason: str) -> CheckResult:
    return CheckResult(kind, name, "skipped", (Finding("note", reason),), line)


def _parts(measured: Measured, baseline: Baseline) -> tuple[PartResult, ...]:
    return tuple(
        PartResult(part.path, part.tier, part.reason, size, base)
        for part, size, base in itertools.zip_longest(
            measured.budget.parts, measured.sizes, baseline.part_sizes
        )
    )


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
