"""What a host pays, in the tokens of its own model."""

from pytest_ctxbudget.hosts import HOSTS
from pytest_ctxbudget.hosts.record import Host
from pytest_ctxbudget.measure.meter import Meter
from pytest_ctxbudget.measure.tokenizers import claude
from pytest_ctxbudget.model.budgets import Budget
from pytest_ctxbudget.model.counting import STAND_IN, Counting
from pytest_ctxbudget.model.tiers import TIERS


def host_of(budget: Budget) -> Host:
    return HOSTS[budget.host_name]


def own_meter(budget: Budget, meter: Meter) -> Meter:
    """The meter in whose tokens a budget is paid for. `meter` is the config's.

    Only a host has a model, so any other budget keeps the unit of its limits.
    """
    gated = budget.definition.tokenizer or meter.counting.name
    if not budget.traits.is_host:
        return meter.using(gated)
    own = host_of(budget).tokenizer or STAND_IN
    if _is_claudes(own):
        if _is_claudes(gated):
            own = gated
        elif claude.knows(budget.model):
            own = claude.estimator_for(budget.model)
    return meter.using(own)


def own_counting(budget: Budget, meter: Meter) -> Counting:
    """How `own_meter` counts. Another maker's vocabulary is only an estimate of a host's."""
    counting = own_meter(budget, meter).counting
    if budget.traits.is_host and not host_of(budget).tokenizer:
        return counting._replace(accuracy="estimated")
    return counting


def sent_tokens(budget: Budget, meter: Meter) -> int:
    """What a host sends on every turn, by this meter."""
    return tokens_in(budget, "sent", meter)


def tokens_in(budget: Budget, tier: str, meter: Meter) -> int:
    """The tokens of one tier. Parts outside it, which are most of the text, are not counted."""
    if TIERS[tier].adds_a_read:
        only = budget._replace(parts=())
    else:
        only = budget._replace(parts=tuple(budget.parts_in(tier)), sent=()).with_reads(())
    return meter.measure([only])[0].tiers[tier].tokens


def _is_claudes(tokenizer: str) -> bool:
    return tokenizer.startswith("claude-") or claude.knows(tokenizer)
