"""The gate: from ceilings.toml and a tree to a report. It writes nothing."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pytest_ctxbudget.budgets.resolve import resolve
from pytest_ctxbudget.checks.limits import Standard, limited_labels
from pytest_ctxbudget.checks.order import check_order
from pytest_ctxbudget.measure.metrics import always_on_tokens, kind_medians, metrics
from pytest_ctxbudget.model.budgets import Finding, Measured
from pytest_ctxbudget.model.config import KINDS, OrderRule
from pytest_ctxbudget.model.errors import UserError
from pytest_ctxbudget.model.report import AlwaysOn, CheckResult, Report
from pytest_ctxbudget.trees.nodes import TextNode
from pytest_ctxbudget.trees.patterns import escape
from pytest_ctxbudget.workflows.delivery import Protected, protected_files
from pytest_ctxbudget.workflows.generation import Generation, Target, rests_on
from pytest_ctxbudget.workflows.outputs import Generated
from pytest_ctxbudget.workflows.project import Project, open_project
from pytest_ctxbudget.workflows.verdicts import Judge, Past, removed

if TYPE_CHECKING:
    from pytest_ctxbudget.workflows.comparison import Comparison


class Request(NamedTuple):
    config: str | None = None
    cwd: str = "."
    base: str | None = None
    head: str | None = None
    changed: bool = False
    strict: bool = False
    update: bool = False
    """Judge the files as an update will leave them."""


class Evaluation(NamedTuple):
    report: Report
    generated: Mapping[str, Generated]
    """The documents and the record that are to be compared, by label."""
    config_path: str
    protected: Protected


def evaluate(request: Request) -> Evaluation:
    with open_project(request.config, os.path.abspath(request.cwd), request.head) as project:
        if not project.config.tables:
            raise UserError(
                f"{project.config.name} declares no budget, so nothing would be measured.",
                'Add a table such as [files."CLAUDE.md"], or delete it and run `ctxbudget init`.',
            )
        return Run(project, request).evaluation()


class Run:
    """One evaluation, while its project is open."""

    def __init__(self, project: Project, request: Request) -> None:
        self.project = project
        self.request = request
        self.config = project.config
        self.meter = project.meter()
        self.comparison = _compare(project, request.base)
        self.revision = project.revision()
        self.generation, self.targets, self.measured = self._measure_head()
        self.pasts, self.gone = self._measure_base()
        self.changed = [
            x for x, past in zip(self.measured, self.pasts, strict=True) if past.changed
        ]
        self.changed += self.gone
        self.judge = self._judge()

    def evaluation(self) -> Evaluation:
        counting, comparison = self.meter.counting, self.comparison
        budgets = [*map(self.judge.budget, self.measured, self.pasts), *map(removed, self.gone)]
        checks = [*map(self._order, self.config.orders), *map(self._target, self.targets)]
        if comparison:
            raised = comparison.raised_ceilings([each.budget for each in self.measured])
            checks.append(self.judge.check("changes", "changes", 0, raised))
        # What cannot be measured in the base has no delta.
        before = [past.measured or x for x, past in zip(self.measured, self.pasts, strict=True)]
        base_tokens = always_on_tokens(before + self.gone) if comparison else None
        report = Report(
            self.project.tree.rooted(self.config.name) or self.config.name,
            self.revision,
            comparison.base if comparison else None,
            self.generation.fingerprint.digest,
            counting,
            metrics(self.measured, counting),
            AlwaysOn(always_on_tokens(self.measured), base_tokens),
            tuple(sorted(budgets, key=lambda budget: (KINDS.index(budget.kind), budget.name))),
            tuple(checks),
        )
        live = {
            (check.kind, check.name): check.label for check in checks if check.status != "skipped"
        }
        generated = {
            live[target.kind, target.name]: target.generated
            for target in self.targets
            if target.generated and (target.kind, target.name) in live
        }
        protected = protected_files(self.project, [each.budget for each in self.measured])
        return Evaluation(report, generated, self.project.config_path, protected)

    def _measure_head(self) -> tuple[Generation, list[Target], list[Measured]]:
        config, comparison = self.config, self.comparison
        own = self.project.self_installed(self.project.tree)
        head = comparison.head_tree(config) if comparison and config.installs else own
        # What is committed must not depend on the base, so it comes from the head's own installer.
        generation = Generation(
            self.project, own if config.documents or config.record else head, self.meter
        )
        targets = generation.targets(self.revision)
        written = [x.generated for x in targets if x.generated and x.generated.stale]
        if self.request.update and written:
            head = head.grafted({each.output.real: TextNode(each.text) for each in written})
        if head is generation.tree:
            return generation, targets, generation.measured
        return generation, targets, self.meter.measure(resolve(config, head))

    def _measure_base(self) -> tuple[list[Past], list[Measured]]:
        if self.comparison is None:
            return [Past()] * len(self.measured), []
        baselines, gone = self.comparison.baselines([each.budget for each in self.measured])
        measured = iter(self.meter.measure([x.budget for x in baselines if x.budget] + gone))
        pasts = [Past(next(measured) if each.budget else None, *each[1:]) for each in baselines]
        return pasts, list(measured)

    def _judge(self) -> Judge:
        standard = Standard(self.config, self.meter.counting, kind_medians(self.measured))
        limited = limited_labels([each.budget for each in self.measured])
        if self.comparison is None:
            return Judge(standard, limited, {}, self.request.strict, only_changed=False)
        base, policy = self.comparison.base, self.comparison.policy
        difference = self.comparison.difference
        # On a push to main nothing differs, and skipping everything would be a gate on nothing.
        index = self.project.tree.origin.git_index
        untracked = (part.real for each in self.changed for part in each.budget.parts)
        differs = difference.any_file or any(
            index.untracked(x) and not index.ignores(x) for x in untracked
        )
        standard = standard._replace(base=base, waiver_trailer=policy.waiver_trailer)
        only_changed = self.request.changed and differs
        return Judge(standard, limited, difference.renames, self.request.strict, only_changed)

    def _order(self, rule: OrderRule) -> CheckResult:
        findings = check_order(rule, self.measured, self.config, self.meter.counting)
        skip = None
        if self.comparison and self.judge.only_changed:
            old = self.comparison.old_config
            everyone = rule.cheapest or rule.most_expensive
            names = {each.budget.name for each in self.changed if each.budget.kind == rule.among}
            touched = names if everyone else names.intersection(rule.names)
            known = {x.budget.name for x in self.measured if x.budget.kind == rule.among}
            same = old and rule.meaning() in [each.meaning() for each in old.orders]
            skip = (
                self.judge.unchanged()
                if same and not touched and known >= set(rule.names)
                else None
            )
        return self.judge.check("order", rule.name, rule.line, findings, skip)

    def _target(self, target: Target) -> CheckResult:
        findings: Sequence[Finding] = []
        skip = None
        if target.problem:
            others_fail = any(each.budget.incomplete for each in self.measured)
            skip = (
                target.problem.message if target.problem.level == "note" and others_fail else None
            )
            findings = [target.problem._replace(level="fail", line=target.line)]
        elif self.request.update:
            findings = self._update_findings(target)
        elif self.judge.only_changed and self._untouched(target):
            skip = self.judge.unchanged()
        elif target.generated and target.generated.stale:
            findings = [target.generated.stale]
        return self.judge.check(target.kind, target.name, target.line, findings, skip)

    def _update_findings(self, target: Target) -> list[Finding]:
        tree = self.project.tree
        outputs = {each.generated.output.real for each in self.targets if each.generated}
        counted = {
            part.real: None
            for each in self.generation.measured
            if rests_on(target, each)
            for part in each.budget.parts
            if tree.at(part.real).node and part.real not in outputs
        }
        return [
            Finding(
                "warn",
                f"{tree.shown(real)} is counted but untracked. Commit it with {target.path}.",
            )
            for real in counted
            if tree.origin.git_index.untracked(real)
        ]

    def _untouched(self, target: Target) -> bool:
        assert self.comparison is not None
        if any(rests_on(target, each) for each in self.changed):
            return False
        record = self.config.record if target.kind == "record" else None
        patterns = [escape(self.config.name), escape(target.path)]
        patterns += [pattern.text for pattern in record.inputs] if record else []
        return all(map(self.comparison.same_files, patterns))


def _compare(project: Project, base: str | None) -> "Comparison | None":
    if base is None:
        return None
    from pytest_ctxbudget.workflows.comparison import Comparison

    return Comparison(project, base)
