"""History as a page: each budget is a line under its ceiling."""

from typing import NamedTuple

from pytest_ctxbudget.model.history import History, Series
from pytest_ctxbudget.model.limits import Headroom, tightest
from pytest_ctxbudget.render.html.page import page

# The chart's own coordinates, which the page stretches to fit.
WIDTH, HEIGHT = 1000, 100
_TOP_MARGIN = 1.12


class Chart(NamedTuple):
    """In the tier and the unit of the tightest ceiling, or else in selected tokens."""

    series: Series
    tier: str
    unit: str
    first: int | None
    peak: int | None
    last: int | None
    room: Headroom | None
    line: str
    area: str
    ceiling: float | None
    marks: list[tuple[float, float] | None]
    """Where each of the series' moves is."""
    gaps: bool
    status: str

    @property
    def change(self) -> int | None:
        return None if self.first is None or self.last is None else self.last - self.first


def history_html(history: History) -> str:
    charts = sorted((_chart(x, len(history.commits)) for x in history.series), key=_urgency)
    return page("history.html", history=history, charts=charts, width=WIDTH, height=HEIGHT)


def _urgency(chart: Chart) -> tuple[int, int]:
    moved = max((abs(move.tokens) for move in chart.series.moves), default=0)
    return ("failed", "warned", "passed").index(chart.status), -moved


def _chart(series: Series, commits: int) -> Chart:
    known = [point.tiers for point in series.points if point.tiers]
    room = tightest(series.limits, known[-1]) if known else None
    tier, unit = (room.limit.tier, room.limit.unit) if room else ("selected", "tokens")
    figures = [x.tiers[tier].of(unit) if x.tiers else None for x in series.points]
    peak = max((figure for figure in figures if figure is not None), default=None)
    top = max(peak or 0, room.limit.value if room else 0, 1) * _TOP_MARGIN

    def x_of(commit: int) -> float:
        return round(WIDTH * commit / commits, 1)

    def y_of(figure: float) -> float:
        return round(HEIGHT * (1 - figure / top), 1)

    # A figure holds from its commit to the next point. Where there is none, the line breaks.
    runs: list[tuple[float, list[str]]] = []
    places = {}
    ends = [point.commit for point in series.points[1:]] + [commits]
    for point, figure, before, end in zip(
        series.points, figures, [None, *figures], ends, strict=False
    ):
        if figure is not None:
            x, y = places[point.commit] = x_of(point.commit), y_of(figure)
            if before is None:
                runs.append((x, [f"M{x:g} {y:g}"]))
            runs[-1][1].append(f"V{y:g}H{x_of(end):g}")
    return Chart(
        series,
        tier,
        unit,
        figures[0],
        peak,
        figures[-1],
        room,
        "".join("".join(steps) for _, steps in runs),
        "".join(f"{''.join(steps)}V{HEIGHT}H{start:g}Z" for start, steps in runs),
        y_of(room.limit.value) if room else None,
        [places.get(move.commit) for move in series.moves],
        None in figures,
        _status(series),
    )


def _status(series: Series) -> str:
    tiers = series.points[-1].tiers
    limits = (limit for limit in series.limits if limit.caps_size)
    crossed = {x.level for x in limits if tiers and tiers[x.tier].of(x.unit) > x.value}
    return "failed" if "max" in crossed else "warned" if crossed else "passed"
