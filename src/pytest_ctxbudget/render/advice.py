"""Suggestions as text, Markdown and JSON."""

import itertools
import json
import math
from collections.abc import Callable, Iterator, Sequence

from pytest_ctxbudget.model.advice import Advice, Figures, Risk, Suggestion, screenful
from pytest_ctxbudget.model.kinds import CATALOGUE_LABEL
from pytest_ctxbudget.model.words import amount, number
from pytest_ctxbudget.render.blocks import (
    Blocks,
    Caption,
    Grid,
    Prose,
    Title,
    Unwrapped,
    as_markdown,
    as_text,
    literal,
)
from pytest_ctxbudget.render.cost.json import cost_json, dollars_json, priced_json
from pytest_ctxbudget.render.cost.prices import with_prices
from pytest_ctxbudget.render.cost.words import basis, both_sums, dollars
from pytest_ctxbudget.render.json_values import counting_json

SCHEMA = 1
_INDENT = " " * 7
_MOST_NAMED = 3
_LARGE = 3000
_LITTLE = 0.1
_HEADINGS: dict[Risk, str] = {
    "free": "Free: the agent loses nothing",
    "low": "Low risk",
    "judgement": "Yours to judge",
}


def advice_text(advice: Advice) -> str:
    return as_text(_layout(_with_prices(advice), brief=True))


def advice_markdown(advice: Advice) -> str:
    return as_markdown(_layout(_with_prices(advice), brief=False))


def advice_json(advice: Advice) -> str:
    advice = _with_prices(advice)
    by_config, cost = advice.by_config, advice.cost
    document = {
        "schema": SCHEMA,
        "tokenizer": counting_json(by_config.counting),
        "tokens": by_config.tokens,
        "billed": {name: _billed_json(advice, name) for name in advice.tokens},
        "suggestions": [_suggestion_json(each, advice) for each in advice.suggestions],
        "total_saves": by_config.total_saves,
        "diff_saves": by_config.diff_saves[advice.costliest],
        "diff_total_saves": by_config.diff_saves,
        "pick": {"ids": advice.plan, "gate_needs": advice.gate_needs},
        "by": _goal_json(advice),
        "notes": advice.notes,
    }
    if advice.evidence:
        document["evidence"] = advice.evidence
    if cost:
        document["total_saves_per_month"] = _per_month(advice.priced_saves, advice)
        document["priced"] = {name: priced_json(each, cost) for name, each in advice.priced.items()}
        document["cost"] = cost_json(cost)
    return json.dumps(document, indent=1) + "\n"


def patch_remarks(advice: Advice) -> list[str]:
    """What goes beside a patch, as plain lines."""
    remarks = list(advice.notes)
    if advice.evidence:
        remarks.append(advice.evidence)
    if advice.picked:
        remarks.append(f"the patch saves {_savings(advice, advice.diff_saves, str)}.")
        if peaks := _peaks(advice, advice.plan_adds_to_peak, advice.diff_saves, str):
            remarks.append(f"it changes `peak` by {peaks}.")
        remarks += (f"the gate, after this patch: {need}" for need in advice.gate_needs)
    elif not advice.diff:
        rest = " Without --diff, it lists those to --pick." if advice.suggestions else ""
        remarks.append(f"no cut can be made without judgement.{rest}")
    return remarks


def _billed_json(advice: Advice, name: str) -> dict[str, object]:
    counting = advice.countings[name]
    return {
        "tokens": advice.tokens[name],
        "total_saves": advice.total_saves[name],
        "tokenizer": counting.name,
        "accuracy": counting.accuracy,
    }


def _goal_json(advice: Advice) -> dict[str, object] | None:
    goal = advice.goal
    if goal is None:
        return None
    return {
        "percent": goal.percent,
        "tokens": math.ceil(advice.by_config.tokens[advice.costliest] * goal.percent / 100),
        "billed_tokens": goal.tokens,
        "reached": goal.reached,
    }


def _suggestion_json(suggestion: Suggestion, advice: Advice) -> dict[str, object]:
    values: dict[str, object] = {
        "id": suggestion.id,
        "rule": suggestion.rule,
        "change": suggestion.change,
        "risk": suggestion.risk,
        "path": suggestion.path,
        "line": suggestion.line,
        "action": suggestion.action,
        "loses": suggestion.loses,
        "saves": suggestion.saves_by_config,
        "billed_saves": suggestion.saves,
        "billed_adds_to_peak": dict(suggestion.adds_to_peak),
    }
    if advice.cost:
        values["saves_per_month"] = _per_month(suggestion.priced_saves, advice)
    return values | {"in_diff": suggestion.in_diff}


def _with_prices(advice: Advice) -> Advice:
    if advice.cost is None:
        return advice
    return advice._replace(cost=with_prices(advice.cost, advice.priced.values()))


def _per_month(saves: Figures, advice: Advice) -> dict[str, object]:
    return {name: dollars_json(advice.worth(name, saves)) for name in saves}


def _layout(advice: Advice, *, brief: bool) -> list[Blocks]:
    """With `brief`, only a screenful is shown, unless a goal or the user chose the cuts."""
    shown = advice.suggestions
    is_survey = brief and not (advice.goal or advice.picked)
    if is_survey:
        shown = _for_every_host(advice)
    sections: list[Blocks] = [[Title("What to cut")]]
    if advice.evidence:
        sections[0].append(Prose(literal(advice.evidence)))
    for risk, alike in itertools.groupby(shown, key=lambda each: each.risk):
        blocks: Blocks = [Caption(_HEADINGS[risk], 3)]
        for _, (first, *others) in itertools.groupby(alike, _cause if is_survey else id):
            blocks += [*_suggestion(advice, first, brief=brief), *_likewise(advice, others)]
        sections.append(blocks)
    if left_out := len(advice.suggestions) - len(shown):
        sections.append([Prose(f"Left out: {left_out:,} more. `--format markdown` has all.")])
    totals: Blocks = [_totals(advice, brief), *_catalogue_legend(advice), Prose(_method(advice))]
    conclusions: Blocks = [*map(Prose, _conclusions(advice))]
    return [*sections, totals, conclusions, _how_to_pick(advice)]


def _for_every_host(advice: Advice) -> tuple[Suggestion, ...]:
    """A screenful, in which the last cuts give way to the one that saves each host most."""
    first = [each.id for each in screenful(advice.suggestions)]
    largest = []
    for name in advice.tokens:
        savings = {each.id: each.saves[name] for each in advice.suggestions if each.saves[name] > 0}
        if savings:
            largest.append(max(savings, key=savings.__getitem__))
    chosen = list(dict.fromkeys([*advice.plan, *largest, *first]))[: len(first)]
    return tuple(each for each in advice.suggestions if each.id in chosen)


def _cause(suggestion: Suggestion) -> tuple[str, str]:
    """Cuts by hand that one rule finds, at one loss, need explaining only once."""
    if suggestion.change == "manual" and suggestion.risk != "free":
        return suggestion.rule, suggestion.loses
    return suggestion.rule, suggestion.id


def _likewise(advice: Advice, others: Sequence[Suggestion]) -> Blocks:
    if not others:
        return []
    rows = []
    for each in others:
        name = max(each.saves, key=each.saves.__getitem__)
        saves = advice.countings[name].figure(each.saves[name])
        rows.append(Unwrapped(f"{saves:>8}  {literal(f'{each.path}:{each.line}')}", _INDENT))
    return [Prose(f"Likewise in {len(others):,} more, which save up to:", _INDENT), *rows]


def _how_to_pick(advice: Advice) -> Blocks:
    if not advice.plan:
        return []
    command = f"{advice.command} --diff --pick {','.join(advice.plan)} | git apply"
    lead = "To make these cuts" if advice.goal or advice.picked else "To make cuts, pick their ids"
    return [
        *(Prose(f"The gate, after the cuts below: {literal(need)}") for need in advice.gate_needs),
        Prose(f"{lead}, at the repository's root:"),
        Unwrapped(literal(command), "  "),
    ]


def _catalogue_legend(advice: Advice) -> Blocks:
    """Say what the catalogue is, unless the user asked for it by name."""
    if CATALOGUE_LABEL not in advice.tokens or CATALOGUE_LABEL in advice.command:
        return []
    listed = "the name and description of each skill, agent and command here"
    name = literal(CATALOGUE_LABEL)
    return [Prose(f"{name} is {listed}, which every request pays for once installed.")]


def _method(advice: Advice) -> str:
    """Which tokenizer measured which host."""
    hosts_by_unit: dict[str, list[str]] = {}
    for name in advice.tokens:
        counting = advice.countings[name]
        unit = "OpenAI's tokens as a stand-in" if counting.is_stand_in else literal(counting.label)
        hosts_by_unit.setdefault(unit, []).append(literal(name.partition("/")[0]))
    units = list(hosts_by_unit)
    if len(units) > 1:
        units = [f"{unit} for {', '.join(dict.fromkeys(hosts_by_unit[unit]))}" for unit in units]
    return f"Savings in tokens, measured with {'; '.join(units)}."


def _suggestion(advice: Advice, suggestion: Suggestion, *, brief: bool) -> Blocks:
    where = literal(f"{suggestion.path}:{suggestion.line}")
    heading = f"{suggestion.id}  {suggestion.change:<6}  {suggestion.rule}  {where}"
    if suggestion.in_diff and not advice.picked:
        heading += " (in --diff)"
    what = literal(suggestion.action)
    if suggestion.risk != "free":
        what += f" Loses: {literal(suggestion.loses)}"
    facts = []
    if any(suggestion.saves.values()):
        facts.append(f"Saves: {_savings(advice, suggestion.saves)}")
    if peaks := _peaks(advice, suggestion.adds_to_peak, suggestion.saves):
        facts.append(f"Peak: {peaks}")
    savers = [name for name, saved in suggestion.saves.items() if saved > 0]
    sums = [advice.worth(name, suggestion.priced_saves) for name in savers]
    if advice.cost and any(sums):
        facts.append(f"Worth: up to {both_sums(max(filter(None, sums)), advice.cost)}")
    return [
        Prose(heading, hanging=_INDENT) if brief else Caption(heading, 4),
        Prose(what, _INDENT),
        *(Prose(fact, _INDENT, "  ") for fact in facts),
    ]


def _savings(advice: Advice, saves: Figures, quote: Callable[[str], str] = literal) -> str:
    figures = {name: advice.countings[name].figure(abs(saved)) for name, saved in saves.items()}
    distinct = set(figures.values())
    if len(saves) > _MOST_NAMED and len(distinct) == 1 and min(saves.values()) > 0:
        return f"{distinct.pop()} in each of the {len(saves):,} budgets"
    less = ", ".join(f"{quote(name)} {figures[name]}" for name in saves if saves[name] > 0)
    more = ", ".join(f"{quote(name)} {figures[name]}" for name in saves if saves[name] < 0)
    return (less or "nothing") + (f"; adds to {more}" if more else "")


def _peaks(
    advice: Advice, added: Figures, saves: Figures, quote: Callable[[str], str] = literal
) -> str:
    """The change of each `peak` that does not simply fall by the saving."""
    return ", ".join(
        f"{quote(name)} {advice.countings[name].figure(added[name], '+')}"
        for name in saves
        if name in added and added[name] != -saves[name]
    )


def _totals(advice: Advice, brief: bool) -> Grid:
    titles = (
        ["", "now", "saved together", ""] if brief else ["budget", "now", "saved together", "share"]
    )
    if advice.cost and advice.cost.has_prices:
        titles += ["a month, cached", "uncached"]
    rows = []
    for name, tokens in advice.tokens.items():
        saved, figure = advice.total_saves[name], advice.countings[name].figure
        row = [literal(name), figure(tokens), figure(saved), f"{saved / (tokens or 1):.0%}"]
        if advice.cost and advice.cost.has_prices:
            worth = advice.worth(name, advice.priced_saves)
            row += map(dollars, worth) if worth else ["", ""]
        rows.append(row)
    return Grid(titles, rows, "<".ljust(len(titles), ">"))


def _is_mostly_kept(advice: Advice) -> bool:
    """Whether a large budget would stay nearly as large."""
    tokens, saved = advice.tokens[advice.costliest], advice.total_saves[advice.costliest]
    return tokens > _LARGE and saved < tokens * _LITTLE


def _conclusions(advice: Advice) -> Iterator[str]:
    name, figure = literal(advice.costliest), advice.countings[advice.costliest].figure
    if goal := advice.goal:
        cut = f"{number(goal.percent)}% of {name} ({figure(goal.tokens)} tokens)"
        saved = figure(advice.total_saves[advice.costliest])
        if goal.reached:
            yield f"A cut of {cut} takes {amount(len(advice.suggestions), 'suggestions')}."
        else:
            yield f"No suggestions reach {cut}. Together they save {saved}."
        if len(advice.tokens) > 1:
            other = f"ctxbudget suggest hosts.NAME --by {number(goal.percent)}%"
            yield f"That is the costliest host. For another, run `{other}`."
    elif not advice.suggestions:
        yield "Nothing to cut was found."
    if not (goal or advice.picked or advice.costliest == CATALOGUE_LABEL) and _is_mostly_kept(
        advice
    ):
        yield (
            f"Most of what {name} loads stays, since text with rules in it is never offered. "
            "`ctxbudget audit` shows the heaviest sections, to shorten by hand."
        )
    if advice.diff and not advice.picked:
        yield f"The patch from `--diff` alone saves {_savings(advice, advice.diff_saves)}."
    if advice.cost:
        yield basis(advice.cost, literal, literal)
    for note in advice.notes:
        yield f"Note: {literal(note)}"
