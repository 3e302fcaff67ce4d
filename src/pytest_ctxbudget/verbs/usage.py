"""What the user's own sessions paid for and used. It needs no set-up, and writes nothing."""

import os
from argparse import Namespace
from collections.abc import Mapping

from pytest_ctxbudget.hosts import HOSTS
from pytest_ctxbudget.measure.meter import Meter
from pytest_ctxbudget.measure.tokenizers.base import Choice
from pytest_ctxbudget.model.counting import STAND_IN
from pytest_ctxbudget.model.errors import UserError
from pytest_ctxbudget.model.usage import (
    EntryUse,
    HostUse,
    Spend,
    UsageReport,
    tokens_of,
)
from pytest_ctxbudget.model.words import amount, printable, some
from pytest_ctxbudget.sessions.counting import has_earlier_vocabulary
from pytest_ctxbudget.sessions.readers import read_usage
from pytest_ctxbudget.sessions.stops import how_to_stop
from pytest_ctxbudget.sessions.unused import CALLED_KINDS, unused_entries
from pytest_ctxbudget.sessions.values import HostUsage, InputTokens, UsageEntry
from pytest_ctxbudget.trees.git import repository_root
from pytest_ctxbudget.verbs.output import show


def usage(cwd: str, days: int) -> UsageReport:
    hosts, problems = [], []
    for name, recorded in read_usage(repository_root(cwd) or cwd, days).items():
        if recorded.requests:
            hosts.append(_host_use(name, recorded))
        elif _is_in_unknown_format(recorded):
            problems.append(_not_recognised(name, recorded))
    if problems and not hosts:
        raise UserError(*problems)
    return UsageReport(days, tuple(hosts), tuple(problems))


def _is_in_unknown_format(recorded: HostUsage) -> bool:
    """A cut-off line among known rows is only a session that awaits its first reply."""
    faults = recorded.passed_over
    return bool(faults.unknown_rows) or (any(faults) and not recorded.versions)


def _not_recognised(host: str, recorded: HostUsage) -> str:
    client = f"{host} {some(recorded.versions) or '(version unknown)'}"
    return printable(
        f"No request was recognised in {amount(recorded.transcripts, 'transcripts')} of {client}; "
        f"{amount(sum(recorded.passed_over), 'lines')} could not be read. "
        f"This release reads those of {HOSTS[host].observed}. "
        "Upgrade pytest-ctxbudget, or report that version."
    )


def _host_use(host: str, recorded: HostUsage) -> HostUse:
    unused = unused_entries(recorded)
    entries = [_entry_use(host, entry, is_unused=entry in unused) for entry in recorded.entries]
    entries.sort(key=lambda entry: -tokens_of(entry.paid))
    return HostUse(
        name=host,
        versions=recorded.versions,
        counting=Meter(Choice(HOSTS[host].tokenizer or STAND_IN)).counting,
        sessions=len(recorded.sessions),
        requests=recorded.requests,
        input=_spends(recorded.input),
        entries=tuple(entries),
        compactions=recorded.compactions,
        passed_over=sum(recorded.passed_over),
        earlier_models=tuple(filter(has_earlier_vocabulary, sorted(recorded.input))),
    )


def _entry_use(host: str, entry: UsageEntry, *, is_unused: bool) -> EntryUse:
    return EntryUse(
        kind=entry.kind,
        name=entry.name,
        origin=entry.origin,
        path=entry.path,
        tokens=entry.tokens,
        sessions=entry.sessions,
        requests=entry.requests,
        uses=entry.uses,
        is_called=entry.kind in CALLED_KINDS,
        is_inferred=entry.inferred,
        is_crowded_out=entry.crowded_out,
        paid=_spends(entry.paid),
        is_unused=is_unused,
        stop=how_to_stop(host, entry) if is_unused else "",
    )


def _spends(by_model: Mapping[str, InputTokens]) -> tuple[Spend, ...]:
    return tuple(Spend(model, *tokens) for model, tokens in sorted(by_model.items()))


def run(arguments: Namespace) -> None:
    show(usage(os.getcwd(), arguments.days), arguments)
