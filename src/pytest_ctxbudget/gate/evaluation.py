"""The gate's steps in their order: compare, snapshot, judge, narrow, report. It writes nothing."""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pytest_ctxbudget.gate.judging import judge_alone
from pytest_ctxbudget.gate.reporting import build_report
from pytest_ctxbudget.gate.uncommitted import with_growth_since_head
from pytest_ctxbudget.generated.files import GeneratedFiles
from pytest_ctxbudget.generated.update import FileUpdate
from pytest_ctxbudget.model.budgets import Measured
from pytest_ctxbudget.model.errors import UserError
from pytest_ctxbudget.model.report import CheckResult, Report
from pytest_ctxbudget.project.opening import Project, open_project
from pytest_ctxbudget.project.protection import Protected, protected_files
from pytest_ctxbudget.project.snapshots import Snapshot


class GateOutcome(NamedTuple):
    """A report with what it was made from. Its trees can be read while the project is open."""

    report: Report
    head: Snapshot
    generated: GeneratedFiles
    gone: Sequence[Measured]
    """The base's budgets that the head lacks."""


class Evaluation(NamedTuple):
    """What is kept of an outcome once its project is closed."""

    report: Report
    updates: Mapping[str, FileUpdate]
    """The documents and the record that are to be compared, by label."""
    config_path: str
    protected: Protected


def evaluate(
    config: str | None = None,
    cwd: str = ".",
    *,
    head: str | None = None,
    base: str | None = None,
    changed: bool = False,
    strict: bool = False,
    update: bool = False,
) -> Evaluation:
    """Open a project, run the gate on it, and close it."""
    with open_gated_project(config, cwd, head) as project:
        outcome = run_gate(project, base=base, changed=changed, strict=strict, update=update)
        updates = _updates(outcome.generated, outcome.report.checks)
        protected = protected_files(project, outcome.head.budgets)
        report = outcome.report
        if head is None:
            report = with_growth_since_head(report, outcome.head, project)
        return Evaluation(report, updates, project.config_path, protected)


@contextlib.contextmanager
def open_gated_project(
    config: str | None, cwd: str = ".", head: str | None = None
) -> Iterator[Project]:
    """Like `open_project`, but a config with no budget is an error, as it could never fail."""
    with open_project(config, os.path.abspath(cwd), head) as project:
        if not project.config.tables:
            raise UserError(
                f"{project.config.name} declares no budget, so nothing would be measured.",
                'Add a table such as [files."CLAUDE.md"], or delete it and run `ctxbudget init`.',
            )
        yield project


def run_gate(
    project: Project,
    *,
    base: str | None = None,
    changed: bool = False,
    strict: bool = False,
    update: bool = False,
) -> GateOutcome:
    """Judge an open project.

    With `changed`, what the base objects to as well is set aside. With `update`, the files are
    judged as an update will leave them.
    """
    comparison = None
    if base is None:
        judged = judge_alone(project, strict=strict, update=update)
    else:
        from pytest_ctxbudget.gate.against_base import judge_against  # Slow to import.

        judged, comparison = judge_against(
            project, base, changed=changed, strict=strict, update=update
        )
    report = build_report(project, judged, comparison)
    return GateOutcome(report, judged.head, judged.generated, judged.baselines.gone)


def _updates(generated: GeneratedFiles, checks: Sequence[CheckResult]) -> dict[str, FileUpdate]:
    """The files to compare or write, less those that are skipped or cannot be generated."""
    by_name = {(check.kind, check.name): check for check in checks}
    updates = {}
    for file in generated.files:
        check = by_name[file.kind, file.name]
        failed_to_generate = any(found.rule == "not-generated" for found in check.findings)
        if file.update and check.status != "skipped" and not failed_to_generate:
            updates[check.label] = file.update
    return updates
