"""The first screen, with which the audit opens too. A terminal gets at most 30 lines of it."""

import collections
import posixpath
from collections.abc import Iterator, Sequence

from pytest_ctxbudget.model.cost import THOUSAND_REQUESTS, Cost
from pytest_ctxbudget.model.counting import STAND_IN
from pytest_ctxbudget.model.kinds import CATALOGUE
from pytest_ctxbudget.model.overview import CostliestHost, Overview, SentShare
from pytest_ctxbudget.model.report import Payer
from pytest_ctxbudget.model.words import amount, some
from pytest_ctxbudget.render.blocks import (
    Blocks,
    Caption,
    Grid,
    Prose,
    Unwrapped,
    as_text,
    literal,
)
from pytest_ctxbudget.render.cost.prices import with_prices
from pytest_ctxbudget.render.cost.words import dollars
from pytest_ctxbudget.render.layout import WIDTH, paragraph, shortened

_HEIGHT = 30
_ROWS = 4
"""Of each list but that of the hosts."""
_NAME_WIDTH = 36
_PATH_WIDTH = 48
_PART_WIDTH = 52
_FIX_WIDTH = WIDTH - 2
_PROBLEM_LINES = 3


def overview_text(overview: Overview) -> str:
    """The lists are shortened until the screen fits."""
    overview = overview._replace(money=_money(overview))
    for rows in range(_ROWS, -1, -1):
        text = as_text([*overview_blocks(overview, rows), _next_step(overview)])
        if text.count("\n") <= _HEIGHT:
            break
    return text


def overview_blocks(overview: Overview, rows: int = _ROWS) -> list[Blocks]:
    """All but the next step. `rows` is the length of each list."""
    hosts = _hosts(overview)
    parts = _parts(overview, overview.costliest, rows) if overview.costliest and rows else []
    fixes = _free_to_fix(overview, max(rows, 1))
    if overview.is_catalogue:
        return [_installing(overview, max(rows, 1)), hosts, parts, fixes]
    return [hosts, parts, fixes]


def _line(text: str) -> Unwrapped:
    return Unwrapped(text, "  ", cut=True)


def _name(text: str, width: int = _NAME_WIDTH) -> str:
    return literal(shortened(text, width))


def _two_names(first: str, words: str, second: str, width: int) -> str:
    """Two paths with words between them. The second is the first to lose its folders."""
    room = width - len(words)
    without_middle = f"{second.partition('/')[0]}/.../{posixpath.basename(second)}"
    least = min(len(second), len(without_middle), room // 2)
    first = shortened(first, room - least)
    return f"{literal(first)}{words}{_name(second, room - len(first))}"


def _money(overview: Overview) -> Cost:
    return with_prices(overview.money, (host.priced for host in overview.hosts))


def _installing(overview: Overview, rows: int) -> Blocks:
    blocks: Blocks = [Caption(f"What installing {_name(overview.name)} adds to every request")]
    shown = overview.installable[:rows]
    cells = [[payer.billed.counting.figure(payer.tokens), _offer(payer)] for payer in shown]
    if rest := overview.installable[rows:]:
        most = rest[0].billed.counting.figure(rest[0].tokens)
        cells.append(["", f"and {amount(len(rest), 'more plugins')}, of up to {most}"])
    unit = shown[0].billed.counting.name
    cells[0][1] += ", in OpenAI's tokens" if unit == STAND_IN else f", in {_name(unit, 20)}"
    return [*blocks, Grid(("tokens", "what is installed"), cells, "><", nested=True)]


def _offer(payer: Payer) -> str:
    if payer.name == CATALOGUE:
        return "all its skills, agents and commands"
    return f"the plugin {_name(payer.name, 26)}"


def _hosts(overview: Overview) -> Blocks:
    name = _name(overview.name)
    if not overview.hosts:
        nothing = f"No agent program loads anything in {name}."
        if overview.is_catalogue:
            nothing = f"Working in {name} itself adds nothing."
        return [Prose(nothing), *_lacking(overview)]
    money = _money(overview)
    titles = ["", "tokens", "peak"]
    if money.has_prices:
        titles.append(money.period)
    rows = [_host_row(overview, host, money) for host in overview.hosts]
    subject = f"working in {name}" if overview.is_catalogue else name
    return [
        Caption(f"What {subject} adds to every request"),
        Grid(titles, rows, "<".ljust(len(titles), ">"), indent="  "),
        *_legend(overview, money),
        *_lacking(overview),
    ]


def _host_row(overview: Overview, host: Payer, money: Cost) -> list[str]:
    figure = host.billed.counting.figure
    title = shortened(overview.titles[host.name], 24)
    if "/" in host.name:
        title = literal(title)
    row = [title + "*" * host.documented, figure(host.billed.tokens), figure(host.billed_peak)]
    if money.has_prices:
        cost = money.of(host.priced.tokens, host.priced.tariff) if host.priced else None
        row.append(dollars(cost.cached) if cost else "no price")
    return row


def _legend(overview: Overview, money: Cost) -> Iterator[Unwrapped]:
    yield _line("Peak: once the agent works on the file that brings in the most instructions.")
    marks = []
    if any(host.billed.counting.accuracy == "estimated" for host in overview.hosts):
        marks.append("~ is an estimate.")
    if any(host.documented for host in overview.hosts):
        marks.append("* follows the host's documentation, and was not observed.")
    if marks:
        yield _line(" ".join(marks))
    if money.has_prices and money.period == THOUSAND_REQUESTS.period:
        yield _line("Dollars are list prices of each host's model, cached, 20 requests a session.")
    elif money.has_prices:
        yield _line("Dollars are for the use in [cost], with the prompt cache.")
    elif money.library or money.model or any(_has_model(host) for host in overview.hosts):
        yield _line(f"No dollars: {literal(money.problem or '')}")


def _has_model(host: Payer) -> bool:
    return bool(host.priced and host.priced.tariff.model)


def _lacking(overview: Overview) -> Iterator[Prose | Unwrapped]:
    """What the hosts' figures leave out."""
    if broken := overview.broken_settings:
        files = some([_name(path, _PATH_WIDTH) for path in broken], 1)
        fault = f"{files} {'are' if broken[1:] else 'is'} broken"
        yield Prose(f"Figures may be wrong: {fault}; see `ctxbudget audit`", "  ", "  ")
    for host, path in overview.cut_short[:1]:
        cut = f"{overview.titles[host]} does not get all of {_name(path)}"
        yield Prose(f"{cut}; see `ctxbudget explain hosts.{literal(host)}`", "  ", "  ")
    if overview.unmeasured:
        label = "Not measured, here or once installed" if overview.is_catalogue else "Not measured"
        names = [_name(each, _PATH_WIDTH) for each in overview.unmeasured]
        count = 3
        while count > 1 and len(some(names, count)) > WIDTH - len(f"  {label}: "):
            count -= 1
        yield _line(f"{label}: {some(names, count)}")
    if overview.ignored:
        most = max(overview.ignored, key=lambda each: each.tokens)
        tokens, host = most.counting.figure(most.tokens, "+"), overview.titles[most.host]
        places = some([literal(path) for path in most.paths], 1)
        yield _line(f"Git-ignored here: {tokens} for {host}, from {places}")
    plugins = [each for each in overview.installable if each.name != CATALOGUE]
    if plugins and not overview.is_catalogue:
        largest = plugins[0]
        tokens = largest.billed.counting.figure(largest.tokens)
        yield _line(f"Installing {_offer(largest)} elsewhere adds {tokens}")


def _parts(overview: Overview, costliest: CostliestHost, rows: int) -> Blocks:
    payer = costliest.payer
    figure, total = payer.billed.counting.figure, payer.billed.tokens
    shown, rest = costliest.shares[:rows], costliest.shares[rows:]
    cells = [[figure(share.tokens), _share_name(share)] for share in shown]
    if remainder := total - sum(share.tokens for share in shown):
        cells.append([figure(remainder), _remainder_name(rest, remainder)])
    if costliest.peak_file and payer.billed_peak > total:
        cells.append([f"+ {figure(payer.billed_peak - total)}", _peak_cause(costliest)])
    title = overview.titles[payer.name]
    if "/" in payer.name:
        title = _name(title)
    return [
        Caption(f"{title}'s {figure(total)}"),
        Grid(("tokens", "part"), cells, "><", nested=True),
    ]


def _peak_cause(costliest: CostliestHost) -> str:
    if costliest.peak_needs_a_start:
        return f"if it starts in {_name(posixpath.dirname(costliest.peak_file), _PATH_WIDTH)}"
    return f"once it works on {_name(costliest.peak_file, _PATH_WIDTH)}"


def _share_name(share: SentShare) -> str:
    if not share.path:
        return f"the listing of {amount(share.times, f'{share.what}s')}"
    path = _name(share.path, _PART_WIDTH)
    if share.link_target:
        path = _two_names(share.path, ", a link to ", share.link_target, _PART_WIDTH)
    if share.times == 1:
        return path
    return f"{path}, sent twice" if share.times == 2 else f"{path}, sent {share.times} times"


def _remainder_name(rest: Sequence[SentShare], tokens: int) -> str:
    counts: collections.Counter[str] = collections.Counter()
    for share in rest:
        counts[share.what] += 1 if share.path else share.times
    names = [amount(count, f"{what}s") for what, count in counts.most_common()]
    if tokens < 0:
        return "the rest, less what settings take out of the host's own prompt"
    if not names:
        return "the host's own words around them"
    return f"{', '.join(names[:3])} and {'more' if names[3:] else 'wrapping'}"


def _free_to_fix(overview: Overview, rows: int) -> Blocks:
    lines = []
    for double in overview.doubles:
        saves = double.counting.figure(double.saves)
        lines.append(f"{_name(double.fault, 58)} (saves {saves})")
    first_mentions: dict[tuple[str, str], str] = {}
    for each in overview.missing:
        first_mentions.setdefault((each.path, each.target), f"{each.path}:{each.line}")
    for (_, target), place in first_mentions.items():
        lines.append(_two_names(place, " cites missing ", target, _FIX_WIDTH))
    if not lines:
        return []
    title = "Free to fix"
    if len(lines) > rows:
        title += f" ({rows} of {len(lines):,})"
    return [Caption(title), *map(_line, lines[:rows])]


def _next_step(overview: Overview) -> Blocks:
    if overview.config_problem:
        problem = paragraph(" ".join(overview.config_problem.split()), "  ")
        return [
            Caption("Next: mend the config, which these figures ignore; see `ctxbudget check`"),
            *(Unwrapped(line, cut=True) for line in problem[:_PROBLEM_LINES]),
        ]
    if not overview.hosts and not overview.installable:
        if overview.config:
            return [Caption("Next: `ctxbudget report` shows the budgets that the config declares")]
        if overview.broken_settings:
            return [Caption("Next: mend the settings, and run `ctxbudget` again")]
        if overview.unmeasured or overview.ignored:
            return [Caption("Next: `ctxbudget audit` says how to measure what is left out")]
        return [
            Caption("Next: run `ctxbudget` where there is an AGENTS.md, a CLAUDE.md or a skill")
        ]
    gate = "`ctxbudget check` to run the gate"
    if not overview.config:
        gate = "`ctxbudget init` to keep it from growing"
    return [Caption(f"Next: `ctxbudget suggest` to cut, or {gate}")]
