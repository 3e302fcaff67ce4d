"""`ctxbudget audit`."""

import importlib
from argparse import Namespace

from pytest_ctxbudget.cli.output import emit
from pytest_ctxbudget.workflows.audit.survey import survey


def run(arguments: Namespace) -> None:
    audit, protected = survey(arguments.config, arguments.base, arguments.tokenizer)
    form = arguments.format
    module = "html.audit" if form == "html" else f"audit.{form}"
    render = getattr(importlib.import_module(f"pytest_ctxbudget.render.{module}"), f"audit_{form}")
    emit(render(audit), arguments, protected)
