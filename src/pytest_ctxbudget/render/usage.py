"""Cost against use, for a terminal and as Markdown. What was never used comes first."""

import re
import sys
from collections.abc import Sequence

from pytest_ctxbudget.model.usage import (
    FEWEST_SESSIONS,
    HOME,
    REPOSITORY,
    EntryUse,
    HostUse,
    Spend,
    UsageReport,
    tokens_of,
)
from pytest_ctxbudget.model.words import amount, some
from pytest_ctxbudget.render.blocks import (
    Blocks,
    Bullet,
    Caption,
    Grid,
    Prose,
    Title,
    as_markdown,
    as_text,
    literal,
)
from pytest_ctxbudget.render.cost.spending import PriceList
from pytest_ctxbudget.render.cost.words import dollars

_ROWS_ON_A_SCREEN = 8
_PLAIN_NAME = re.compile(r"[A-Za-z0-9_-]+")


def usage_text(report: UsageReport) -> str:
    return as_text(_sections(report, _ROWS_ON_A_SCREEN // max(len(report.hosts), 1)))


def usage_markdown(report: UsageReport) -> str:
    return as_markdown([[Title("Cost against use", 1)], *_sections(report, sys.maxsize)])


def _sections(report: UsageReport, most: int) -> list[Blocks]:
    """`most` is how many entries a list may name."""
    period = f"the last {amount(report.days, 'days')}"
    if not report.hosts:
        return [[Prose(f"No session of Claude Code or Codex ran in this repository in {period}.")]]
    prices = PriceList(spend for host in report.hosts for spend in host.input)
    sections: list[Blocks] = []
    for host in report.hosts:
        seen = f"{amount(host.sessions, 'sessions')} and {amount(host.requests, 'requests')}"
        sections += [
            [Caption(f"{host.name}: {seen} in {period}"), *_unused(host, prices, most)],
            _shares(host, prices),
            _entries(host, prices, most),
        ]
    return [*sections, _evidence(report, prices)]


def _unused(host: HostUse, prices: PriceList, most: int) -> Blocks:
    if host.sessions < FEWEST_SESSIONS:
        return [Prose(f"Too few sessions to judge what is needed: that takes {FEWEST_SESSIONS}.")]
    if not host.unused:
        return [Prose("Nothing went without use that enough sessions offered.")]
    alike: dict[tuple[str, str, str], list[EntryUse]] = {}
    for entry in host.unused:
        alike.setdefault((entry.origin, entry.kind, entry.stop), []).append(entry)
    blocks: Blocks = [Caption("Paid for and never used:", 3)]
    for (origin, kind, stop), entries in alike.items():
        names = some([literal(entry.name) for entry in entries], most)
        paid = [spend for entry in entries for spend in entry.paid]
        cost = f"{host.counting.figure(tokens_of(paid))} tokens{_and_money(paid, prices)}"
        noun = f"{kind}s" if len(entries) > 1 else kind
        blocks.append(Bullet(f"{origin} {noun} {names}: {cost}"))
        blocks.append(Prose(_with_name(stop, entries), "    "))
    return blocks


def _with_name(stop: str, entries: Sequence[EntryUse]) -> str:
    """The setting as it can be pasted, if it is for one entry whose name needs no quoting."""
    first, *others = entries
    if others or not _PLAIN_NAME.fullmatch(first.name):
        return stop
    return stop.replace("NAME", first.name)


def _shares(host: HostUse, prices: PriceList) -> Blocks:
    whole = tokens_of(host.input)
    cached = sum(spend.cache_read for spend in host.input)
    blocks: Blocks = [
        Prose(
            f"All input: {whole:,} tokens{_and_money(host.input, prices)}; "
            f"{_percent(cached, whole)} read from the cache."
        )
    ]
    for origin, title in ((REPOSITORY, "This repository"), (HOME, "Your home folder and plugins")):
        paid = host.paid_for(origin)
        if paid or origin == REPOSITORY:
            tokens = tokens_of(paid)
            share = f"{host.counting.figure(tokens)} tokens ({_percent(tokens, whole)})"
            blocks.append(Prose(f"{title}: {share}{_and_money(paid, prices)}", "  "))
    if host.crowded_out:
        blocks.append(_crowding(host))
    return blocks


def _crowding(host: HostUse) -> Prose:
    """The home's share is a figure, not a verdict: the repository alone may fill the listing."""
    names = some([literal(entry.name) for entry in host.crowded_out])
    text = (
        f"The skill listing is over its cap, which crowds out the descriptions of "
        f"{len(host.crowded_out):,} of the repository's: {names}."
    )
    if own := sum(entry.tokens for entry in host.listed if entry.origin == HOME):
        whole = host.counting.figure(sum(entry.tokens for entry in host.listed))
        text += f" Your home folder and plugins take {host.counting.figure(own)} of {whole} tokens."
    return Prose(text)


def _entries(host: HostUse, prices: PriceList, most: int) -> Blocks:
    entries = [entry for entry in host.entries if entry.origin in (REPOSITORY, HOME)]
    if not entries:
        return []
    titles = ["entry", "from", "tokens", "requests", "uses"]
    if prices.has_prices:
        titles.append("cost")
    rows = []
    for entry in entries[:most]:
        row = [
            f"{entry.kind} {literal(entry.name)}",
            entry.origin,
            host.counting.figure(entry.tokens),
            f"{entry.requests:,}",
            _uses(entry),
        ]
        if prices.has_prices:
            cost = prices.dollars(entry.paid)
            row.append("no price" if cost is None else dollars(cost))
        rows.append(row)
    blocks: Blocks = [Grid(titles, rows, "<<>>>>"[: len(titles)])]
    if rest := entries[most:]:
        blocks.append(Prose(f"and {len(rest):,} more, which `--format markdown` lists"))
    return blocks


def _uses(entry: EntryUse) -> str:
    if not entry.is_called:
        return amount(entry.uses, "loads")
    return f"{entry.uses:,} inferred" if entry.is_inferred else f"{entry.uses:,}"


def _evidence(report: UsageReport, prices: PriceList) -> Blocks:
    blocks: Blocks = [Prose("This is one person's use, not the team's: ask before a shared edit.")]
    for host in report.hosts:
        if any(entry.is_inferred for entry in host.entries):
            blocks.append(Prose("An inferred use is a read of a skill's file, perhaps to edit it."))
        if host.earlier_models:
            blocks.append(_other_tokens(host))
        if host.compactions:
            count = amount(host.compactions, "compactions")
            blocks.append(Prose(f"{host.name} records no request for its {count}."))
        if host.passed_over:
            count = amount(host.passed_over, "lines")
            blocks.append(Prose(f"{host.name}: passed over {count}, unreadable or unknown."))
    blocks += [Prose(literal(problem)) for problem in report.problems]
    if prices.problem:
        blocks.append(Prose(literal(prices.problem)))
    if prices.has_prices:
        blocks.append(Prose("Money is for input alone, at list prices."))
    return blocks


def _other_tokens(host: HostUse) -> Prose:
    models = some([literal(model) for model in host.earlier_models])
    return Prose(
        f"Requests to {models} are counted in the vocabulary before Claude 4.7, which gives "
        "fewer tokens. `suggest` and the reports count for the model of the repository's settings."
    )


def _and_money(spends: Sequence[Spend], prices: PriceList) -> str:
    cost = prices.dollars(spends)
    return "" if cost is None else f", {dollars(cost)}"


def _percent(part: float, whole: float) -> str:
    return f"{part / whole if whole else 0:.1%}"
