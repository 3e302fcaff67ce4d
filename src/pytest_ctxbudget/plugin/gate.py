"""The hooks of a run in which the plugin is on."""

import gc
import os
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from pytest_ctxbudget.gate.evaluation import Evaluation, evaluate
from pytest_ctxbudget.gate.reporting import with_write_errors
from pytest_ctxbudget.model.errors import UserError
from pytest_ctxbudget.model.ledger import Ledger
from pytest_ctxbudget.model.report import Report
from pytest_ctxbudget.model.spelling import PYTEST
from pytest_ctxbudget.model.words import printable, suggestion
from pytest_ctxbudget.plugin.failures import FoldedFailures
from pytest_ctxbudget.plugin.invocation import read_invocation
from pytest_ctxbudget.plugin.items import BudgetItem, CeilingsFile, Result, id_of
from pytest_ctxbudget.plugin.overhead import without_overhead
from pytest_ctxbudget.plugin.summary import HEADLINE, shorten_failures, write_summary
from pytest_ctxbudget.render.formats import render
from pytest_ctxbudget.render.remedies import spelled
from pytest_ctxbudget.system.disk_paths import relative

_SHARED = "ctxbudget_evaluation"
_WRITE_ERROR = "ctxbudget_write_error"


class Gate:
    """Evaluates the gate once, offers each result as an item, and writes the reports."""

    evaluation: Evaluation
    file_id: str
    results: list[Result]

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.cwd = str(config.invocation_params.dir)
        self.is_worker = hasattr(config, "workerinput")
        self.invocation = read_invocation(config.option, config)
        self.failed: dict[str, bool] = {}
        """Whether it failed, by the node id of each item that ran."""
        self.write_errors: dict[str, UserError] = {}
        """Why an update could not write a file, by its item's node id."""
        self.delivery_errors: list[str] = []
        self.failures = FoldedFailures()
        config.pluginmanager.register(self.failures)
        # The items are attached to the session. As an argument beside `.`, the config would
        # make some versions of pytest drop either them or the user's tests.
        others = [path for path in config.args if path not in self.invocation.node_ids]
        config.args = [] if self.invocation.alone else others

    def spare_the_collector(self) -> None:
        """Keep it from scanning all that exists so far, unless users' tests may watch it."""
        if self.invocation.alone:
            gc.freeze()

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        try:
            with without_overhead(self.config):
                self.evaluation = self._received() if self.is_worker else self._evaluate()
                self.spare_the_collector()
            for path in self._report_paths().values():
                self.evaluation.protected.check(path)
            self.results = self._selection()
        except UserError as error:
            raise pytest.UsageError(str(error)) from None
        path = self.evaluation.config_path
        self.file_id = Path(relative(path, os.path.realpath(self.config.rootpath))).as_posix()

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """Hand the evaluation to an xdist worker.

        Under xdist the controller measures, so workers agree and an installer runs once.
        """
        import pickle

        # No item reads the ledger, which holds every measured text and cannot be pickled.
        report = self.evaluation.report._replace(ledger=Ledger())
        node.workerinput[_SHARED] = pickle.dumps(self.evaluation._replace(report=report))

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session):
            file = CeilingsFile.from_parent(
                collector,
                path=Path(self.evaluation.config_path),
                nodeid=self.file_id,
                evaluation=self.evaluation,
                results=self.results,
            )
            report.result.insert(0, file)
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """Put what an item knows of its failure on its report, which xdist sends on."""
        report = yield
        if isinstance(item, BudgetItem) and report.failed:
            setattr(report, HEADLINE, item.headline)
            if error := item.write_error:
                setattr(report, _WRITE_ERROR, [error.message, *error.details])
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" or report.skipped:
            self.failed[report.nodeid] = report.failed
        if lines := getattr(report, _WRITE_ERROR, None):
            self.write_errors[report.nodeid] = UserError(*lines)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.is_worker or self.config.option.collectonly:
            return
        for form, path in self._report_paths().items():
            try:
                self.evaluation.protected.deliver(
                    path, render("report", form, self._final_report())
                )
            except UserError as error:
                self.delivery_errors.append(str(error))
                session.exitstatus = pytest.ExitCode.USAGE_ERROR

    @pytest.hookimpl(wrapper=True, tryfirst=True, specname="pytest_terminal_summary")
    def pytest_around_failures(self, terminalreporter: Any) -> Generator[None]:
        """Tell each cause once, around pytest's sections and its short summary."""
        failed = {
            self._node_id(each): each
            for each in self.results
            if self.failed.get(self._node_id(each))
        }
        self.failures.begin(terminalreporter, self.evaluation.report, failed)
        try:
            return (yield)
        finally:
            self.failures.show_all(terminalreporter)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        ran = [result for result in self.results if self._node_id(result) in self.failed]
        passed = [result for result in ran if not self.failed[self._node_id(result)]]
        write_summary(
            terminalreporter, self.evaluation, ran, passed, brief=self.failures.folding.is_brief
        )
        shorten_failures(terminalreporter)

    def pytest_unconfigure(self) -> None:
        for error in self.delivery_errors:
            os.write(2, f"ERROR: {error}\n".encode(errors="backslashreplace"))

    def _evaluate(self) -> Evaluation:
        options = self.config.option
        for name in ("config", "base", "head", "json", "markdown"):
            if getattr(options, f"ctxbudget_{name}") == "":
                raise UserError(f"--ctxbudget-{name} is empty. Give it a value, or leave it out.")
        if (
            options.ctxbudget_json
            and options.ctxbudget_json == options.ctxbudget_markdown
            and not options.ctxbudget_json.startswith("/dev/")
        ):
            raise UserError("The JSON and the Markdown report have one path. Give each its own.")
        if options.ctxbudget_changed and options.ctxbudget_base is None:
            raise UserError("--ctxbudget-changed needs a base. Add --ctxbudget-base=origin/main.")
        if options.ctxbudget_update and options.ctxbudget_head:
            raise UserError(
                "--ctxbudget-update writes the working tree, and --ctxbudget-head measures a "
                "commit. Leave one of them out."
            )
        evaluation = evaluate(
            config=self.invocation.config,
            cwd=self.cwd,
            base=options.ctxbudget_base,
            head=options.ctxbudget_head,
            changed=bool(options.ctxbudget_changed),
            strict=bool(options.ctxbudget_strict),
            update=bool(options.ctxbudget_update),
        )
        return evaluation._replace(report=spelled(evaluation.report, PYTEST))

    def _received(self) -> Evaluation:
        import pickle

        evaluation: Evaluation = pickle.loads(self.config.workerinput[_SHARED])  # type: ignore[attr-defined]
        return evaluation

    def _report_paths(self) -> dict[str, str]:
        paths = {}
        for form in ("json", "markdown"):
            if path := self.config.getoption(f"ctxbudget_{form}"):
                paths[form] = os.path.join(self.cwd, os.path.expanduser(path))
        return paths

    def _selection(self) -> list[Result]:
        # A removed budget has an item only if a table still names it, which its findings explain.
        results = [
            result
            for result in self.evaluation.report.results
            if result.status != "removed" or result.findings
        ]
        if self.config.option.ctxbudget_update:
            # First, so that with -x a broken ceiling does not stop the update.
            results.sort(key=lambda result: result.kind not in ("docs", "record"))
        if not self.invocation.node_ids:
            return results
        ids = {id_of(result): result for result in results}
        chosen: set[str] = set()
        configs = (node_id.partition("::")[0] for node_id in self.invocation.node_ids)
        if len(set(map(os.path.abspath, configs))) > 1:
            raise UserError("One run reads one ceilings.toml. Run pytest once for each of them.")
        for node_id in self.invocation.node_ids:
            wanted = node_id.partition("::")[2]
            found = {key for key, result in ids.items() if wanted in ("", key, result.kind)}
            if not found:
                raise UserError(f"not found: {printable(node_id)}. {suggestion(wanted, ids)}")
            chosen |= found
        return [result for key, result in ids.items() if key in chosen]

    def _node_id(self, result: Result) -> str:
        return f"{self.file_id}::{id_of(result)}"

    def _final_report(self) -> Report:
        """The report, with the updates that failed as they wrote, after the evaluation."""
        errors = {}
        for check in self.evaluation.report.checks:
            if error := self.write_errors.get(self._node_id(check)):
                errors[check.label] = error
        return with_write_errors(self.evaluation.report, errors)
