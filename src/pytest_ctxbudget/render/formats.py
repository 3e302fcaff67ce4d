"""The formats of a report. Each is imported only when it is asked for."""

import importlib

from pytest_ctxbudget.model.report import Report

_RENDERERS = {
    "text": ("text", "report_text"),
    "markdown": ("markdown_report", "report_markdown"),
    "json": ("json_report", "report_json"),
    "html": ("html.report", "report_html"),
}
FORMATS = tuple(_RENDERERS)


def render_report(report: Report, form: str) -> str:
    module, function = _RENDERERS[form]
    text: str = getattr(importlib.import_module(f"{__package__}.{module}"), function)(report)
    return text
