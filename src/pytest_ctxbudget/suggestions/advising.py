"""The whole advice: the ranked cuts with their ids and figures, a plan, and the patch."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from pytest_ctxbudget.budgets.dead_references import DEAD_REFERENCE
from pytest_ctxbudget.model.advice import (
    Advice,
    ConfigFigures,
    Figures,
    Goal,
    SkillEvidence,
    screenful,
)
from pytest_ctxbudget.model.budgets import Budget, Finding
from pytest_ctxbudget.model.words import amount
from pytest_ctxbudget.project.snapshots import Snapshot
from pytest_ctxbudget.suggestions.aftermath import gate_needs
from pytest_ctxbudget.suggestions.candidates import Candidate
from pytest_ctxbudget.suggestions.claims import compatible
from pytest_ctxbudget.suggestions.ownership import Ownership
from pytest_ctxbudget.suggestions.patch import obstacle, patch
from pytest_ctxbudget.suggestions.picking import ids_of, picked
from pytest_ctxbudget.suggestions.ranking import fewest, suggestion_for, worth_making
from pytest_ctxbudget.suggestions.shortlist import mends_to_try, proposed, proposed_mends, shortlist
from pytest_ctxbudget.suggestions.trials import Trials
from pytest_ctxbudget.trees.tree import Tree

_TRIED_OF_A_KIND = 15
"""Of each rule and risk. More than a screen holds, since their order is only a guess."""
_TO_START_WITH = 5
"""As many ids as leave the command to pick them on one line."""


class CutRequest(NamedTuple):
    """Which cuts the user asks for. By default, all."""

    command: str
    percent: float | None = None
    """The fewest that take this share off the costliest budget."""
    ids: Sequence[str] = ()
    evidence: SkillEvidence = SkillEvidence("")


class FurtherTrials(NamedTuple):
    """The hosts again, in other figures than their own `sent`."""

    peak: Trials | None
    priced: Mapping[str, Trials]
    """For each priced host, those whose meter counts the priced model's tokens."""

    def adds_to_peak(self, cuts: Sequence[Candidate]) -> Figures:
        if self.peak is None or not any(cut.change == "move" for cut in cuts):
            return {}
        return {name: -saved for name, saved in self.peak.saves(cuts).items()}

    def priced_saves(self, trials: Trials, cuts: Sequence[Candidate]) -> Figures:
        saves = dict(trials.saves(cuts))
        for name, in_priced_tokens in self.priced.items():
            saves[name] = in_priced_tokens.saves_by_config(cuts)[name]
        return saves


def advise(
    trials: Trials,
    further: FurtherTrials,
    others: Sequence[Budget],
    gated: Snapshot,
    request: CutRequest,
) -> Advice:
    """The cuts that were asked for. `gated` has the budgets that the config declares."""
    tree = trials.tree
    every = proposed(trials, others, unused=request.evidence.unused)
    mends = proposed_mends(trials, others)
    named = ids_of(tree, every + mends)
    ownership = Ownership(tree, (*trials.budgets, *others))
    ids: dict[Candidate, str] = {}

    def offered(candidates: Sequence[Candidate]) -> list[Candidate]:
        is_asked_for = bool(request.ids) or request.percent is not None
        ranked = worth_making(trials, candidates, is_asked_for=is_asked_for)
        found = {_as_offered(tree, ownership, cut): named[cut] for cut in ranked}
        ids.update(found)
        return list(found)

    goal = None
    untried: list[Candidate] = []
    if request.ids:
        asked = offered([cut for cut in every + mends if named[cut] in request.ids])
        listed = picked(tree, {ids[cut]: cut for cut in asked}, request.ids, request.command)
    elif request.percent is not None:
        listed, goal = _towards(request.percent, trials, every + mends, offered)
    else:
        tried = dict.fromkeys(shortlist(every, _TRIED_OF_A_KIND) + mends_to_try(trials, mends))
        listed = offered(list(tried))
        untried = [cut for cut in every + mends if cut not in tried]
    patched = listed if request.ids else _certain(trials, ownership, listed, untried)
    in_diff = set(patched)
    suggestions = [
        suggestion_for(trials, cut)._replace(
            id=ids[cut],
            in_diff=cut in in_diff,
            adds_to_peak=further.adds_to_peak([cut]),
            priced_saves=further.priced_saves(trials, [cut]),
        )
        for cut in listed
    ]
    # A mend gives way to a cut of the same lines.
    savers_first = sorted(listed, key=lambda cut: cut.rule == DEAD_REFERENCE)
    plan = [cut for cut in savers_first if cut.change != "manual"]
    if not (request.ids or goal):
        shown = {each.id for each in screenful(suggestions)}
        plan = _to_start_with(trials, [cut for cut in plan if ids[cut] in shown])
    together = compatible(tree, savers_first)
    notes = [found.message for budget in trials.budgets for found in _uncounted(budget)]
    if untried:
        notes.append(_note_on(untried, in_diff))
    return Advice(
        countings=trials.countings,
        tokens=trials.tokens,
        suggestions=tuple(suggestions),
        total_saves=trials.saves(together),
        priced_saves=further.priced_saves(trials, together),
        diff=patch(tree, patched),
        diff_saves=trials.saves(patched),
        by_config=ConfigFigures(
            counting=trials.meter.counting,
            tokens=trials.tokens_by_config,
            total_saves=trials.saves_by_config(together),
            diff_saves=trials.saves_by_config(patched),
        ),
        goal=goal,
        notes=tuple(dict.fromkeys(notes)),
        picked=bool(request.ids),
        plan=tuple(ids[cut] for cut in plan),
        plan_adds_to_peak=further.adds_to_peak(plan),
        gate_needs=gate_needs(gated, plan),
        command=request.command,
        evidence=request.evidence.summary,
    )


def _towards(
    percent: float,
    trials: Trials,
    every: Sequence[Candidate],
    offered: Callable[[Sequence[Candidate]], list[Candidate]],
) -> tuple[list[Candidate], Goal]:
    """The fewest cuts that reach a goal. More are tried only while those so far fall short."""
    costliest, tokens = next(iter(trials.tokens.items()))
    wanted = math.ceil(tokens * percent / 100)
    count = _TRIED_OF_A_KIND
    while True:
        tried = shortlist(every, count)
        plan = fewest(trials, offered(tried), costliest, wanted)
        is_reached = trials.saves(plan)[costliest] >= wanted
        if is_reached or len(tried) == len(every):
            return plan, Goal(percent, wanted, is_reached)
        count *= 2


def _certain(
    trials: Trials, ownership: Ownership, listed: Sequence[Candidate], untried: Sequence[Candidate]
) -> list[Candidate]:
    """The cuts of the default patch. Those that were not measured alone are measured together."""
    tree = trials.tree
    measured = compatible(tree, (cut for cut in listed if cut.mechanical))
    rest = [cut for cut in untried if cut.mechanical and not obstacle(tree, ownership, cut)]
    with_rest = compatible(tree, [*measured, *rest])
    adds = sum(trials.saves(with_rest).values()) > sum(trials.saves(measured).values())
    return with_rest if adds else measured


def _note_on(untried: Sequence[Candidate], in_diff: Collection[Candidate]) -> str:
    note = f"Not listed or in the total: {amount(len(untried), 'lesser cuts')}."
    if patched := sum(cut in in_diff for cut in untried):
        note += f" The patch has {patched:,} of them."
    return f"{note} `--by` measures as many as its goal needs."


def _as_offered(tree: Tree, ownership: Ownership, cut: Candidate) -> Candidate:
    """The cut, left to be made by hand if a patch may not edit its files."""
    if cut.change == "manual":
        return cut
    why = obstacle(tree, ownership, cut)
    if not why:
        return cut
    unasked = cut.mechanical
    cut = cut._replace(mechanical=False, safe=cut.safe or unasked)
    if unasked and not obstacle(tree, ownership, cut):
        return cut._replace(action=f"{cut.action} Not in the patch unless picked: {why}.")
    return cut._replace(action=f"{cut.action} Not in the patch: {why}.", change="manual")


def _to_start_with(trials: Trials, shown: Sequence[Candidate]) -> list[Candidate]:
    """The first few that risk little, and the largest, so that the command is worth pasting."""
    pickable = compatible(trials.tree, shown)
    largest = sorted(pickable, key=lambda cut: -sum(trials.saves([cut]).values()))[:1]
    safe = [cut for cut in pickable if cut.risk != "judgement" and cut not in largest]
    chosen = [*safe[: _TO_START_WITH - 1], *largest]
    return [cut for cut in pickable if cut in chosen]


def _uncounted(budget: Budget) -> list[Finding]:
    """What the figures lack: unread files, and the entries that a listing's cap drops."""
    return [*budget.gaps, *(found for found in budget.findings if found.rule == "listing-cap")]
