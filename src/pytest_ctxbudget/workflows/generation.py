"""The generated tables and the record of one run."""

import functools
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from pytest_ctxbudget.budgets.resolve import resolve
from pytest_ctxbudget.checks.order import check_order
from pytest_ctxbudget.measure.meter import Meter
from pytest_ctxbudget.model.budgets import Finding, Measured
from pytest_ctxbudget.model.errors import UserError
from pytest_ctxbudget.model.words import some
from pytest_ctxbudget.trees.nodes import TextNode
from pytest_ctxbudget.trees.tree import Tree
from pytest_ctxbudget.workflows import record
from pytest_ctxbudget.workflows.documents import Page, read_page
from pytest_ctxbudget.workflows.outputs import Generated, read_output
from pytest_ctxbudget.workflows.project import Project

T = TypeVar("T")


class Target(NamedTuple):
    """One document, or the record."""

    kind: str
    name: str
    path: str
    line: int
    generated: Generated | None = None
    problem: Finding | None = None
    """Why it cannot be generated: a failure of its own, or a note that another item fails."""
    subjects: frozenset[str] = frozenset()
    """The kinds that it rests on. `""` is all of them."""


class Generation:
    """Figures here leave out the generated text itself, so that one update settles."""

    def __init__(self, project: Project, tree: Tree, meter: Meter) -> None:
        self.project = project
        self.meter = meter
        config = project.config
        self._pages = [_attempt(functools.partial(read_page, tree, x)) for x in config.documents]
        declared = config.record
        self._record = _attempt(lambda: read_output(tree, declared.path)) if declared else None
        blanks = {x.output: x.without_tables() for x in self._pages if isinstance(x, Page)}
        if self._record and not isinstance(self._record, Finding):
            blanks[self._record] = ""
        resolve(config, tree)
        record_inputs = _attempt(lambda: record.further_inputs(config, tree))
        if any(output.data is None or output.real in tree.touched for output in blanks):
            tree = tree.grafted({output.real: TextNode(text) for output, text in blanks.items()})
            record_inputs = _attempt(lambda: record.further_inputs(config, tree))
        self.inputs = {} if isinstance(record_inputs, Finding) else record_inputs
        if isinstance(record_inputs, Finding):
            self._record = record_inputs
        self.tree = tree
        self.measured = meter.measure(resolve(config, tree))
        self.fingerprint = record.fingerprint(self.measured, meter, self.inputs)

    def targets(self, revision: str | None) -> list[Target]:
        config = self.project.config
        rules = {
            rule: not check_order(rule, self.measured, config, self.meter.counting)
            for rule in config.orders
        }
        targets = []
        for document, page in zip(config.documents, self._pages, strict=True):
            target = Target("docs", document.path, document.path, document.line)
            if isinstance(page, Finding):
                targets.append(target._replace(problem=page))
                continue
            subjects = {region.subject for region in page.regions}
            subjects |= {rule.among for rule in rules} if "order" in subjects else set()
            target = self._blocked(target._replace(subjects=frozenset(subjects)))
            generated = (
                None if target.problem else page.generate(self.measured, rules, self.meter.counting)
            )
            targets.append(target._replace(generated=generated))
        return targets + self._record_target(revision)

    def _record_target(self, revision: str | None) -> list[Target]:
        declared, output = self.project.config.record, self._record
        if declared is None or output is None:
            return []
        target = Target("record", "record", declared.path, declared.line, subjects=frozenset([""]))
        if isinstance(output, Finding):
            return [target._replace(problem=output)]
        target = self._blocked(target)
        if target.problem:
            return [target]
        made = _attempt(
            lambda: record.generate_record(
                declared, output, self.measured, self.fingerprint, self.meter, revision
            )
        )
        return [
            target._replace(problem=made)
            if isinstance(made, Finding)
            else target._replace(generated=made)
        ]

    def _blocked(self, target: Target) -> Target:
        """A wrong figure is never written."""
        broken = [x.budget for x in self.measured if x.budget.incomplete and rests_on(target, x)]
        if not broken:
            return target
        why = broken[0].gaps[0]
        labels = some([budget.label for budget in broken])
        message = f"{target.path} cannot be generated until {labels} can be measured."
        return target._replace(problem=Finding("note", message, (why.message, *why.details)))


def rests_on(target: Target, measured: Measured) -> bool:
    return not target.subjects.isdisjoint(("", measured.budget.kind))


def _attempt(work: Callable[[], T]) -> T | Finding:
    try:
        return work()
    except UserError as error:
        return Finding("fail", error.message, error.details)
