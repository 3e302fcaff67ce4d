"""`ctxbudget history`."""

import os
import sys
from argparse import Namespace

from pytest_ctxbudget.cli.output import emit
from pytest_ctxbudget.model.history import History
from pytest_ctxbudget.render.history import history_json, history_markdown, history_text
from pytest_ctxbudget.workflows.history import history


def run(arguments: Namespace) -> None:
    result, protected = history(arguments.config, os.getcwd(), arguments.max_count, _show_progress)
    renderers = {
        "text": history_text,
        "markdown": history_markdown,
        "json": history_json,
        "html": _html,
    }
    emit(renderers[arguments.format](result), arguments, protected)


def _html(result: History) -> str:
    from pytest_ctxbudget.render.html.history import history_html

    return history_html(result)


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        line = f"Measuring commit {done:,} of {total:,}"
        print(line if done < total else " " * len(line), end="\r", file=sys.stderr, flush=True)
