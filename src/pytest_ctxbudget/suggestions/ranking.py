"""From the rules' candidates to measured, ranked cuts."""

import itertools
from collections.abc import Iterable, Sequence

from pytest_ctxbudget.model.advice import RISKS, Suggestion
from pytest_ctxbudget.model.budgets import Budget
from pytest_ctxbudget.suggestions.candidates import Candidate
from pytest_ctxbudget.suggestions.claims import Claims, compatible
from pytest_ctxbudget.suggestions.rules import dead_reference
from pytest_ctxbudget.suggestions.shortlist import proposed, shortlist
from pytest_ctxbudget.suggestions.trials import Trials

_TRIED_FOR_A_FAILURE = 4
_TRIED_FOR_A_PAGE = 3
_LEAST_SAVING = 5
"""In tokens. A smaller cut is not worth a person's judgement."""
_LEAST_SAVING_OF_A_CHORE = 100
"""Less is not worth a new file, or an edit by hand that loses something."""
_LEAST_SHARE_OF_A_CHORE = 0.1
_SAVING_THAT_IS_WORTH_A_CHORE = 300
"""However large the budget is."""
_BY_HAND = 0.5
"""What a saving counts for in the ranking, if no patch can make it."""


def worth_making(
    trials: Trials, candidates: Sequence[Candidate], *, is_asked_for: bool
) -> list[Candidate]:
    """Measure the candidates, and give those that are worth making, the best first.

    One that `is_asked_for`, by its id or for a goal, may be a small share of its budget.
    """
    least_share = 0 if is_asked_for else _LEAST_SHARE_OF_A_CHORE
    by_rule: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        by_rule.setdefault(candidate.rule, []).append(candidate)
    # Two dead references on one line are both worth knowing of.
    mends = by_rule.pop(dead_reference.RULE, [])
    apart = (compatible(trials.tree, _ranked(trials, own, least_share)) for own in by_rule.values())
    return _ranked(trials, itertools.chain(*apart, mends), least_share)


def best_cut(suggested: Trials, failed: Trials, others: Sequence[Budget]) -> str | None:
    """Of the cuts that `suggest` has for one budget, the largest in the tier that `failed`.

    Few are tried, since a gate is waiting.
    """
    candidates = proposed(suggested, others, reads_history=False)
    ranked = _ranked(failed, shortlist(candidates, _TRIED_FOR_A_FAILURE))
    ranked.sort(key=lambda cut: -sum(failed.saves([cut]).values()))
    best = next((cut for cut in ranked if _ranked(suggested, [cut])), None)
    if best is None:
        return None
    [(name, saved)] = failed.saves([best]).items()
    saving = f"{failed.countings[name].figure(saved)} tokens less"
    gated, unit = failed.saves_by_config([best])[name], failed.meter.counting
    if gated != saved:
        saving += f", or {unit.figure(gated)} in {unit.name}"
    return f"{best.path}:{best.line} ({best.rule}, {saving}). {best.action}"


def best_few(trials: Trials, others: Sequence[Budget], count: int) -> tuple[Suggestion, ...]:
    """The best cuts that do not overlap, out of a few candidates of each rule."""
    ranked = _ranked(trials, shortlist(proposed(trials, others), _TRIED_FOR_A_PAGE))
    best = compatible(trials.tree, ranked)[:count]
    return tuple(suggestion_for(trials, each) for each in best)


def suggestion_for(trials: Trials, cut: Candidate) -> Suggestion:
    return Suggestion(
        rule=cut.rule,
        path=cut.path,
        line=cut.line,
        action=cut.action,
        loses=cut.loses,
        saves=trials.saves([cut]),
        saves_by_config=trials.saves_by_config([cut]),
        in_diff=False,
        change=cut.change,
        risk=cut.risk,
    )


def _ranked(
    trials: Trials, candidates: Iterable[Candidate], least_share: float = _LEAST_SHARE_OF_A_CHORE
) -> list[Candidate]:
    """Those that are worth making, the least risk first, and then what all the hosts save."""

    def is_worth_making(cut: Candidate) -> bool:
        if cut.rule == dead_reference.RULE:
            return True
        saves = trials.saves([cut])
        payers = [trials.tokens[name] for name, saved in saves.items() if saved > 0]
        least = _least_saving(cut, max(payers or trials.tokens.values()) * least_share)
        return max(cut.makes_room, *saves.values()) >= least

    def rank(cut: Candidate) -> tuple[int, float, str, int]:
        worth: float = max(cut.makes_room, sum(trials.saves([cut]).values()))
        if cut.change == "manual":
            worth *= _BY_HAND
        return RISKS.index(cut.risk), -worth, cut.path, cut.line

    return sorted(filter(is_worth_making, candidates), key=rank)


def _least_saving(cut: Candidate, notable: float) -> float:
    """What makes a cut worth its trouble, in a budget where so many tokens are `notable`."""
    if cut.change == "move" or (cut.change == "manual" and cut.risk != "free"):
        return max(_LEAST_SAVING_OF_A_CHORE, min(notable, _SAVING_THAT_IS_WORTH_A_CHORE))
    return _LEAST_SAVING if cut.risk == "judgement" else 1


def fewest(
    trials: Trials, candidates: Sequence[Candidate], name: str, wanted: int
) -> list[Candidate]:
    """Of the cuts of least risk, take what adds most, until it is enough or nothing adds to it."""
    gains = {each: trials.saves([each])[name] for each in candidates}
    plan: list[Candidate] = []
    claims, saved = Claims(trials.tree), 0
    while gains and saved < wanted:
        best = min(gains, key=lambda cut: (RISKS.index(cut.risk), -gains[cut]))
        clashes = gains[best] <= 0 or not claims.allow(best)
        gain = 0 if clashes else trials.saves([*plan, best])[name] - saved
        if 0 < gain < gains[best]:
            # The plan has part of this saving already, so another may now add more.
            gains[best] = gain
            continue
        del gains[best]
        if gain > 0:
            plan.append(best)
            claims.add(best)
            saved += gain
    return plan
