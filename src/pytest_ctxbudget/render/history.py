"""History as text, Markdown and JSON."""

import json
from collections.abc import Iterator
from typing import Any

from pytest_ctxbudget.model.history import History, Move, Series
from pytest_ctxbudget.model.words import amount, printable
from pytest_ctxbudget.render import cells
from pytest_ctxbudget.render.json_report import SCHEMA, limit_json, tiers_json
from pytest_ctxbudget.render.layout import WIDTH, columns, paragraph

_TITLES = ("budget", "first", "peak", "last", "change")


def history_text(history: History) -> str:
    lines = [line for text in (_scope(history), *history.notes) for line in paragraph(text)]
    rows = [[series.label, *_figures(series, history)] for series in history.series]
    lines += ["", *columns([_TITLES, *rows], "<>>>>")] if rows else []
    moved = [series for series in history.series if series.moves]
    lines += ["", "The commits that moved each budget most:"] if moved else []
    for series in moved:
        lines += ["", printable(series.label)]
        for move in series.moves:
            commit = history.commits[move.commit]
            change = cells.change(move.tokens, history.counting)
            line = printable(
                f"  {change:>8}  {commit.revision[:7]}  {commit.date[:10]}  {commit.subject}"
            )
            lines.append(line if len(line) <= WIDTH else f"{line[: WIDTH - 3]}...")
    return "\n".join(lines) + "\n"


def history_markdown(history: History) -> str:
    def moves(series: Series) -> Iterator[str]:
        for move in series.moves:
            commit = history.commits[move.commit]
            named = cells.code(f"{commit.revision[:7]} {commit.subject}")
            yield f"{cells.change(move.tokens, history.counting)} {named}"

    titles = [*map(str.title, _TITLES), "Moved most by"]
    rows = [
        cells.markdown_row([cells.code(x.label), *_figures(x, history), "<br>".join(moves(x))])
        for x in history.series
    ]
    scope = _scope(history).replace(history.counting.name, cells.code(history.counting.name))
    table = "\n".join([*cells.markdown_header(titles, "<>>>><"), *rows])
    return "\n\n".join(["# Context cost over time", scope, *history.notes, table]) + "\n"


def history_json(history: History) -> str:
    def move(each: Move) -> dict[str, Any]:
        return {"revision": history.commits[each.commit].revision, "tokens": each.tokens}

    budgets = [
        {
            "kind": series.kind,
            "name": series.name,
            "limits": [limit_json(limit) for limit in series.limits],
            "points": [
                {
                    "revision": history.commits[point.commit].revision,
                    "tiers": point.tiers and tiers_json(point.tiers),
                }
                for point in series.points
            ],
            "moves": list(map(move, series.moves)),
        }
        for series in history.series
    ]
    result = {
        "schema": SCHEMA,
        "tokenizer": history.counting._asdict(),
        "commits": [commit._asdict() for commit in history.commits],
        "budgets": budgets,
        "notes": history.notes,
    }
    return json.dumps(result) + "\n"


def _scope(history: History) -> str:
    first, last = history.commits[0], history.commits[-1]
    return (
        f"Selected tokens over {amount(len(history.commits), 'commits')}, from "
        f"{first.revision[:7]} ({first.date[:10]}) to {last.revision[:7]} ({last.date[:10]}), "
        f"counted with {history.counting.label}."
    )


def _figures(series: Series, history: History) -> list[str]:
    tokens = [x.tiers["selected"].tokens if x.tiers else None for x in series.points]
    first, last = tokens[0], tokens[-1]
    peak = max((figure for figure in tokens if figure is not None), default=None)
    figures = ["-" if x is None else history.counting.figure(x) for x in (first, peak, last)]
    change = None if first is None or last is None else last - first
    return [*figures, cells.change(change, history.counting)]
