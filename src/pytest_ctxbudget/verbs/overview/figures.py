"""The figures of the first screen, with which the audit opens too."""

import collections
from collections.abc import Iterator, Sequence

from pytest_ctxbudget.budgets.dead_references import DeadReference, broken_links, missing_paths
from pytest_ctxbudget.budgets.discovered import EVERYTHING, WITH_CATALOGUE, is_a_catalogue
from pytest_ctxbudget.budgets.programs import unmeasured_programs
from pytest_ctxbudget.budgets.resolve import resolve
from pytest_ctxbudget.hosts.names import inventory_of
from pytest_ctxbudget.measure.billing import host_of, own_meter, tokens_in
from pytest_ctxbudget.measure.ledger import always_on, build_ledger
from pytest_ctxbudget.measure.meter import Meter
from pytest_ctxbudget.model.budgets import UNREADABLE_SETTINGS, Budget, Part
from pytest_ctxbudget.model.config import TARGET, Config
from pytest_ctxbudget.model.cost import THOUSAND_REQUESTS
from pytest_ctxbudget.model.kinds import CATALOGUE, HOOKS, HOST_STARTS, SERVERS
from pytest_ctxbudget.model.overview import (
    CostliestHost,
    LoadedTwice,
    MissingTarget,
    Overview,
    SentShare,
)
from pytest_ctxbudget.model.report import Payer
from pytest_ctxbudget.model.tiers import PEAK
from pytest_ctxbudget.project.opening import Project
from pytest_ctxbudget.suggestions.candidates import Subject
from pytest_ctxbudget.suggestions.rules import listed_twice, two_routes
from pytest_ctxbudget.suggestions.trials import Trials
from pytest_ctxbudget.trees.tree import Tree
from pytest_ctxbudget.verbs.overview.ignored import ignored_files

_Targets = list[tuple[Config, list[Budget]]]
"""Hosts, by the config that declares them."""
_DISCOVERED_HOSTS = Config(tables=tuple(EVERYTHING.tables_of(HOST_STARTS.name)))
_PROGRAM_NOUNS = {SERVERS.name: "MCP server", HOOKS.name: "hook"}
_CAP_RULES = ("instructions-cap", "file-cap")
_SETTINGS_RULES = (UNREADABLE_SETTINGS, "ignored-settings")


def overview_of(
    project: Project, tree: Tree, meter: Meter, dead: Sequence[DeadReference] | None = None
) -> Overview:
    """The figures of the first screen. `tree` is the project's, with any installs.

    Without `dead`, only broken links are looked for, since the rest takes a walk of git's history.
    """
    targets = _hosts(project, tree)
    hosts = {budget.name: budget for _, budgets in targets for budget in budgets}
    budgets = list(hosts.values())
    money = project.config.cost or THOUSAND_REQUESTS
    # What could not be read is named apart, and must not hide the rest of a figure.
    as_sent = [host._replace(parts=(), findings=()) for host in budgets]
    ledger = build_ledger(meter.measure(as_sent))
    payers = []
    for payer in always_on(ledger, meter, cost=money).hosts:
        host = hosts[payer.name]
        peak = tokens_in(host, PEAK.name, own_meter(host, meter))
        if peak:
            payers.append(payer._replace(billed_peak=peak))
    installable = _installable(project.tree, budgets, meter)
    if dead is None:
        missing = missing_paths(project.tree, budgets, for_links=True)
        dead = broken_links(project.repository.git, missing)
    return Overview(
        name=project.repository.name,
        hosts=tuple(payers),
        titles={name: _title(host) for name, host in hosts.items()},
        money=money,
        costliest=_costliest(payers[0], hosts[payers[0].name], tree, meter) if payers else None,
        installable=installable,
        is_catalogue=_is_catalogue(project.tree, installable, payers),
        unmeasured=tuple(dict.fromkeys(_unmeasured(project, budgets))),
        broken_settings=_broken_settings(project.tree, budgets),
        cut_short=tuple(_cut_short(budgets)),
        ignored=tuple(ignored_files(project, budgets, meter)),
        doubles=_doubles(Trials(tree, meter, targets)),
        missing=tuple(
            MissingTarget(tree.shown(each.file), each.citation.line, each.written) for each in dead
        ),
    )


def _hosts(project: Project, tree: Tree) -> _Targets:
    """Each host's start in the root or in an install: as declared, or else as discovered."""
    tables = [
        table for table in project.config.tables if table.traits.is_host or table.traits.is_program
    ]
    config = project.config._replace(tables=tuple(tables))
    declared = []
    for budget in resolve(config, tree):
        is_at_a_root = not budget.start or budget.start.startswith(TARGET)
        if budget.traits.is_host and budget.source and is_at_a_root:
            declared.append(budget)
    names = {budget.name for budget in declared}
    found = resolve(_DISCOVERED_HOSTS, project.tree)
    discovered = [budget for budget in found if budget.source and budget.name not in names]
    return [(config, declared), (_DISCOVERED_HOSTS, discovered)]


def _title(host: Budget) -> str:
    return f"{host_of(host).title} in {host.start}" if host.start else host_of(host).title


def _costliest(payer: Payer, host: Budget, tree: Tree, meter: Meter) -> CostliestHost:
    own = own_meter(host, meter)
    files: dict[str, list[Part]] = collections.defaultdict(list)
    listings: dict[str, list[Part]] = collections.defaultdict(list)
    for part in host.sent:
        if part.member or (part.real and not part.piece):
            files[part.member or part.real].append(part)
        elif part.real:
            listings[part.what].append(part)

    def tokens(parts: Sequence[Part]) -> int:
        return tokens_in(host._replace(sent=tuple(parts)), "sent", own)

    shares = [_file_share(parts, tokens(parts), tree) for parts in files.values()]
    for parts in listings.values():
        listed = len({part.path for part in parts})
        shares.append(SentShare(tokens(parts), what=parts[0].what, times=listed))
    shares.sort(key=lambda share: (-share.tokens, share.path))
    read = own.measure([host._replace(parts=())])[0].peaks.get("tokens")
    peak_file = read.path if read else ""
    return CostliestHost(payer, tuple(shares), peak_file, host_of(host).loads_only_at_start)


def _file_share(parts: Sequence[Part], tokens: int, tree: Tree) -> SentShare:
    """One file, by its own name if the host reads it by that. `parts` has each sending of it."""
    first = parts[0]
    if first.member:
        return SentShare(tokens, first.member)
    real = tree.shown(first.real)
    if any(part.path == real for part in parts):
        return SentShare(tokens, real, times=len(parts))
    return SentShare(tokens, first.path, times=len(parts), link_target=real)


def _installable(tree: Tree, hosts: Sequence[Budget], meter: Meter) -> tuple[Payer, ...]:
    """Each plugin, and the catalogue if it lists what no host here loads and no plugin holds."""
    groups = [each for each in resolve(WITH_CATALOGUE, tree) if each.traits.is_group]
    plugins = [group for group in groups if group.name != CATALOGUE]
    known = {part.real for budget in (*hosts, *plugins) for part in budget.parts}
    offered = []
    for group in groups:
        listed = {part.real for part in group.parts_in("listing")}
        if group.name != CATALOGUE or listed - known:
            at_start = tuple(part for part in group.parts if part.tier != "full")
            offered.append(group._replace(parts=at_start))
    payers = always_on(build_ledger(meter.measure(offered)), meter).groups
    return tuple(payer for payer in payers if payer.tokens)


def _is_catalogue(tree: Tree, installable: Sequence[Payer], hosts: Sequence[Payer]) -> bool:
    sent = (host.tokens for host in hosts)
    return bool(installable) and is_a_catalogue(tree, installable[0].tokens, sent)


def _unmeasured(project: Project, hosts: Sequence[Budget]) -> Iterator[str]:
    for personal in (False, True):
        for program in unmeasured_programs(project.config, project.tree, personal=personal):
            yield _in_words(program.label)
    for host in hosts:
        sent = {part.member for part in host.parts}
        not_run = [label for label in host.members if label not in sent]
        for gap in host.gaps:
            if gap.cause != "unmeasured" or gap.rule in _SETTINGS_RULES:
                continue
            if gap.path or not not_run:
                yield gap.path or f"part of {_title(host)}"
            else:
                yield from map(_in_words, not_run)


def _broken_settings(tree: Tree, hosts: Sequence[Budget]) -> tuple[str, ...]:
    findings = [found for host in hosts for found in host.findings]
    findings += inventory_of(tree).programs.findings
    paths = (found.path for found in findings if found.path and found.rule in _SETTINGS_RULES)
    return tuple(dict.fromkeys(paths))


def _cut_short(hosts: Sequence[Budget]) -> Iterator[tuple[str, str]]:
    """Such a host would otherwise only look cheap. A cap met from a deeper start is left out."""
    for host in hosts:
        at_start = {part.path for part in host.parts_in("selected")}
        paths = [found.path for found in host.findings if found.rule in _CAP_RULES]
        if path := next((path for path in paths if path in at_start), ""):
            yield host.name, path


def _in_words(label: str) -> str:
    kind, _, name = label.partition(".")
    return f"the {_PROGRAM_NOUNS.get(kind, 'plugin')} {name}"


def _doubles(trials: Trials) -> tuple[LoadedTwice, ...]:
    """The free cuts of text that loads twice, as `suggest` proves and measures them."""
    subject = Subject(
        trials.tree, trials.budgets, lambda text: trials.meter.sizes([text])[0].tokens
    )
    doubles = []
    for cut in (*two_routes.find(subject), *listed_twice.find(subject)):
        if not cut.free:
            continue
        host, saves = max(trials.saves([cut]).items(), key=lambda pair: pair[1])
        if saves > 0:
            fault = f"{cut.action.partition(' twice. ')[0]} twice"
            doubles.append(LoadedTwice(fault, saves, trials.countings[host]))
    return tuple(sorted(doubles, key=lambda double: -double.saves))
