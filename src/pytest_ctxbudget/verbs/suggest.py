"""What to cut from the hosts, or from one budget. It needs no set-up, and writes nothing."""

import os
import shlex
import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence

from pytest_ctxbudget.budgets.discovered import EVERYTHING, WITH_CATALOGUE, is_a_catalogue
from pytest_ctxbudget.budgets.resolve import resolve
from pytest_ctxbudget.measure.billing import tokens_in
from pytest_ctxbudget.measure.meter import Meter
from pytest_ctxbudget.measure.pricing import priced
from pytest_ctxbudget.model.advice import Advice
from pytest_ctxbudget.model.budgets import Budget, Finding
from pytest_ctxbudget.model.config import TARGET, Config
from pytest_ctxbudget.model.cost import Priced
from pytest_ctxbudget.model.errors import UserError
from pytest_ctxbudget.model.kinds import CATALOGUE, CATALOGUE_LABEL, HOST_STARTS
from pytest_ctxbudget.model.tiers import PEAK, TIERS
from pytest_ctxbudget.model.usage import DEFAULT_DAYS, UsageReport
from pytest_ctxbudget.model.words import nearest, printable
from pytest_ctxbudget.project.opening import open_any_project
from pytest_ctxbudget.project.snapshots import Snapshot
from pytest_ctxbudget.render.advice import patch_remarks
from pytest_ctxbudget.suggestions.advising import CutRequest, FurtherTrials, advise
from pytest_ctxbudget.suggestions.evidence import skill_evidence
from pytest_ctxbudget.suggestions.trials import Trials
from pytest_ctxbudget.trees.nodes import name_of
from pytest_ctxbudget.trees.tree import Tree
from pytest_ctxbudget.verbs.output import show

_Targets = list[tuple[Config, list[Budget]]]
"""The budgets to cut, by the config that declares them."""


def suggest(
    config: str | None,
    cwd: str,
    label: str | None,
    request: CutRequest,
    *,
    run_programs: bool,
    use: UsageReport | None = None,
) -> Advice:
    with open_any_project(config, cwd, run_programs=run_programs) as project:
        tree = project.self_installed(project.tree)
        declared = resolve(project.config, tree)
        labels = {budget.label for budget in declared}
        discovered = [budget for budget in resolve(EVERYTHING, tree) if budget.label not in labels]
        everything = declared + discovered
        targets = _targets(project.config, declared, discovered, label)
        chosen = [budget for _, budgets in targets for budget in budgets]
        meter = project.meter()
        catalogue = _catalogue(tree, chosen, label, meter)
        if not chosen and not catalogue:
            raise _nothing_to_cut(label, everything)
        asked = {budget.label for budget in chosen + catalogue}
        others = [budget for budget in everything if budget.label not in asked]
        hosts = [budget for budget in chosen if budget.traits.is_host]
        cost = project.config.cost if hosts else None
        prices = {each.name: priced(each, None, meter, cost) for each in hosts} if cost else {}
        listings = [budget.label for budget in catalogue]
        trials = Trials(tree, meter, [*targets, (WITH_CATALOGUE, catalogue)], listings=listings)
        further = FurtherTrials(
            peak=Trials(tree, meter, targets, PEAK.name) if hosts else None,
            priced=_in_priced_tokens(trials, targets, prices),
        )
        gated = Snapshot(project.config, tree, meter, declared)
        if use:
            request = request._replace(evidence=skill_evidence(use, tree))
        advice = advise(trials, further, others, gated, request)
        notes = _with_unmeasured(advice.notes, declared)
        return advice._replace(notes=notes, cost=cost, priced=prices)


def _targets(
    config: Config, declared: Sequence[Budget], discovered: Sequence[Budget], label: str | None
) -> _Targets:
    """The budget that was named, or else the hosts.

    A start in a sub-folder is cut only if it is named, or if no other host loads a file. So the
    advice is the same whether or not a config lists such starts.
    """
    own = [each for each in declared if each.parts and _is_asked_for(each, label)]
    found = [each for each in discovered if each.parts and _is_asked_for(each, label)]
    if label is None:
        at_root = [each for each in own if not _starts_in_sub_folder(each)]
        if at_root or found:
            own = at_root
        if not any(each.start for each in own):
            # Each trial would load every start again.
            tables = (table._replace(dirs=None) for table in config.tables)
            config = config._replace(tables=tuple(tables))
    kind = label.partition(".")[0] if label else HOST_STARTS.name
    return [(config, own), (Config(tables=tuple(EVERYTHING.tables_of(kind))), found)]


def _starts_in_sub_folder(host: Budget) -> bool:
    return bool(host.start) and not host.start.startswith(TARGET)


def _catalogue(
    tree: Tree, chosen: Sequence[Budget], label: str | None, meter: Meter
) -> list[Budget]:
    """The listing of a plugin or a catalogue. Elsewhere it is cut only if it is named."""
    if label:
        is_named = label == CATALOGUE_LABEL and not chosen
        return _unpaid_catalogue(tree, ()) if is_named else []
    sent = [tokens_in(host, "sent", meter) for host in chosen]
    unpaid = _unpaid_catalogue(tree, chosen)
    return [
        each for each in unpaid if is_a_catalogue(tree, tokens_in(each, "listing", meter), sent)
    ]


def _unpaid_catalogue(tree: Tree, hosts: Sequence[Budget]) -> list[Budget]:
    """The catalogue, if it lists what no host here loads, as a plugin's does."""
    loaded = {part.real for host in hosts for part in host.parts}
    for budget in resolve(WITH_CATALOGUE, tree):
        is_catalogue = budget.traits.is_group and budget.name == CATALOGUE
        if is_catalogue and any(part.real not in loaded for part in budget.parts_in("listing")):
            listed = (part for part in budget.parts if TIERS[part.tier].is_excerpt)
            return [budget._replace(parts=tuple(listed))]
    return []


def _in_priced_tokens(
    trials: Trials, targets: _Targets, prices: Mapping[str, Priced]
) -> dict[str, Trials]:
    """For each host whose priced model has other tokens than its own, the trials to count them."""
    by_tokenizer = {trials.meter.counting.name: trials}
    by_host = {}
    for name, price in prices.items():
        tokenizer = price.tariff.counting.name
        if tokenizer == trials.countings[name].name:
            continue
        if tokenizer not in by_tokenizer:
            by_tokenizer[tokenizer] = Trials(trials.tree, trials.meter.using(tokenizer), targets)
        by_host[name] = by_tokenizer[tokenizer]
    return by_host


def _with_unmeasured(notes: Sequence[str], budgets: Sequence[Budget]) -> tuple[str, ...]:
    """The notes, and all that could not be measured, each with its next step."""
    worded = {note: note for note in notes}
    for gap in _unmeasured(budgets):
        worded[gap.message] = gap.in_full
    return tuple(worded.values())


def _unmeasured(budgets: Sequence[Budget]) -> list[Finding]:
    return [gap for budget in budgets for gap in budget.gaps if gap.cause == "unmeasured"]


def _is_asked_for(budget: Budget, label: str | None) -> bool:
    return budget.label == label if label else budget.traits.is_host


def _nothing_to_cut(label: str | None, budgets: Sequence[Budget]) -> UserError:
    for budget in budgets:
        if _is_asked_for(budget, label) and budget.unmeasured:
            return UserError(f"{budget.label} cannot be measured.", budget.gaps[0].in_full)
    known = [budget.label for budget in budgets if budget.parts]
    unmeasured = _with_unmeasured((), budgets)
    if label is None:
        example = "Run it in a repository that has one."
        if known:
            example = f"Name a budget, such as {known[0]}."
        return UserError("No agent program loads a file here.", example, *unmeasured)
    same_name = [each for each in known if each.partition(".")[2] == label]
    close = same_name[0] if same_name else nearest(label, known)
    return UserError(
        f"{label} is not a budget that loads anything.",
        f"Did you mean {close}?" if close else "Give KIND.NAME, such as hosts.claude-code.",
        *unmeasured,
    )


def run(arguments: Namespace) -> None:
    if arguments.diff and arguments.format != "text":
        raise UserError(f"--diff prints a patch, not {arguments.format}. Leave out one of the two.")
    if arguments.pick and arguments.by is not None:
        raise UserError("--pick and --by both choose the cuts. Leave out one of the two.")
    label = name_of(arguments.budget) if arguments.budget else None
    request = CutRequest(_command(arguments), arguments.by, arguments.pick or ())
    advice = suggest(
        arguments.config,
        os.getcwd(),
        label,
        request,
        run_programs=arguments.run_programs,
        use=_recorded_use() if arguments.usage else None,
    )
    if arguments.diff:
        sys.stdout.buffer.write(advice.diff)
        for remark in patch_remarks(advice):
            print(f"ctxbudget: {printable(remark)}", file=sys.stderr)
    else:
        show(advice, arguments)


def _recorded_use() -> UsageReport:
    # Without --usage, nothing that reads a transcript is even loaded.
    from pytest_ctxbudget.verbs.usage import usage

    return usage(os.getcwd(), DEFAULT_DAYS)


def _command(arguments: Namespace) -> str:
    """The command that lists these suggestions, under the same ids."""
    words = ["ctxbudget", "suggest"]
    if arguments.budget:
        words.append(arguments.budget)
    if arguments.config:
        words += ["--config", arguments.config]
    if arguments.run_programs:
        words.append("--run-programs")
    if arguments.usage:
        words.append("--usage")
    return shlex.join(words)
