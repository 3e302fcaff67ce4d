"""The steps of action.yml: `python -m pytest_ctxbudget.cli.action gate|publish`.

The Action's inputs arrive as INPUT_* variables. The two steps are separate processes so that the
token is not in the environment of the commands that ceilings.toml declares.
"""

import io
import json
import os
import sys
import tempfile
from typing import Any

from pytest_ctxbudget.cli.gate_process import run_gate
from pytest_ctxbudget.model.config import CONFIG_NAME
from pytest_ctxbudget.model.errors import UserError
from pytest_ctxbudget.model.nested import value_at
from pytest_ctxbudget.render.annotations import annotation, annotations
from pytest_ctxbudget.render.markdown_report import report_markdown
from pytest_ctxbudget.system.workflow_files import append_once
from pytest_ctxbudget.workflows.comment import load_report, post_comment
from pytest_ctxbudget.workflows.fetching import fetch_base

_USAGE_ERROR = 4
_NO_REPORT = "### Context budgets: not measured\n\nThe gate could not run. Its log says why.\n"


def gate() -> int:
    """Its exit code is the Action's verdict."""
    report = os.path.join(tempfile.mkdtemp(dir=os.environ.get("RUNNER_TEMP")), "report.json")
    try:
        changed, strict, _ = map(_switch, ("changed", "strict", "comment"))
        base = _input("base") or os.environ.get("GITHUB_BASE_REF")
        base = base or _event("merge_group", "base_sha")
        base = fetch_base(os.getcwd(), base) if base else None
        code = run_gate(
            changed=changed, strict=strict, config=_input("config"), base=base, json=report
        )
    except UserError as error:
        print(annotation("error", str(error), title="ctxbudget"))
        code = _USAGE_ERROR
    if os.path.exists(report):
        append_once("GITHUB_OUTPUT", f"report={report}\n")
    else:
        append_once("GITHUB_STEP_SUMMARY", _NO_REPORT)
    return code


def publish() -> int:
    """Trouble here is a warning, because it says nothing about the budgets."""
    try:
        report = load_report(_input("report"))
        for line in annotations(report):
            print(line)
        append_once("GITHUB_STEP_SUMMARY", report_markdown(report))
        pull_request = _event("pull_request", "number")
        if pull_request and _switch("comment"):
            config = os.path.join(_input("working_directory"), _input("config") or CONFIG_NAME)
            print(post_comment(report, pull_request, config))
    except UserError as error:
        print(annotation("warning", str(error), title="ctxbudget could not comment"))
    return 0


def _input(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper()}", "").strip()


def _switch(name: str) -> bool:
    if _input(name).lower() not in ("true", "false"):
        raise UserError(f'The input {name} is "{_input(name)}". Write true or false.')
    return _input(name).lower() == "true"


def _event(*keys: str) -> Any:
    try:
        with open(os.environ.get("GITHUB_EVENT_PATH", ""), "rb") as stream:
            return value_at(json.load(stream), *keys)
    except (OSError, ValueError):
        return None


if __name__ == "__main__":
    assert isinstance(sys.stdout, io.TextIOWrapper)
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.exit({"gate": gate, "publish": publish}[sys.argv[1]]())
