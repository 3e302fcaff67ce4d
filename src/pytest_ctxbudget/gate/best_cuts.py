"""The best suggestions for a budget that fails, or for a page. No other run pays for them."""

from collections.abc import Sequence

from pytest_ctxbudget.measure.billing import own_meter, sent_tokens
from pytest_ctxbudget.model.advice import Suggestion
from pytest_ctxbudget.model.report import BudgetResult
from pytest_ctxbudget.project.snapshots import Snapshot

_MOST_BUDGETS = 3
_MOST_CUTS = 3


def with_best_cuts(results: Sequence[BudgetResult], head: Snapshot) -> list[BudgetResult]:
    """The results, with a suggestion for the first few that fail a limit."""
    crossed = {}
    for result in results:
        if tier := _failed_tier(result):
            crossed[result.label] = tier
    if not crossed:
        return list(results)
    from pytest_ctxbudget.suggestions.ranking import best_cut
    from pytest_ctxbudget.suggestions.trials import Trials

    failing = [each for each in head.budgets if each.label in crossed and not each.incomplete]
    cuts = {}
    for budget in failing[:_MOST_BUDGETS]:
        meter = head.meter.using(budget.definition.tokenizer)
        targets = [(head.config, [budget])]
        cuts[budget.label] = best_cut(
            suggested=Trials(head.tree, head.meter, targets),
            failed=Trials(head.tree, meter, targets, crossed[budget.label]),
            others=[each for each in head.budgets if each is not budget],
        )
    return [result._replace(suggestion=cuts.get(result.label)) for result in results]


def cuts_for_hosts(head: Snapshot) -> tuple[Suggestion, ...]:
    """The best few cuts for the costliest few hosts."""
    measured = [
        each
        for each in head.measured
        if each.budget.traits.is_host and each.budget.parts and not each.budget.incomplete
    ]
    if not measured:
        return ()
    from pytest_ctxbudget.suggestions.ranking import best_few
    from pytest_ctxbudget.suggestions.trials import Trials

    measured.sort(key=lambda each: -sent_tokens(each.budget, own_meter(each.budget, head.meter)))
    hosts = {each.budget.label: each.budget for each in measured[:_MOST_BUDGETS]}
    trials = Trials(head.tree, head.meter, [(head.config, list(hosts.values()))])
    return best_few(trials, [each for each in head.budgets if each.label not in hosts], _MOST_CUTS)


def _failed_tier(result: BudgetResult) -> str | None:
    if result.status != "failed":
        return None
    failures = (found for found in result.findings if found.level == "fail")
    return next((found.limit.tier for found in failures if found.limit), None)
