"""Raised ceilings: every way in which a change loosens ceilings.toml."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pytest_ctxbudget.checks.pairing import counterparts
from pytest_ctxbudget.model.budgets import Budget, Finding
from pytest_ctxbudget.model.config import Config
from pytest_ctxbudget.model.words import number, some

Loss = tuple[str, int]
"""What was loosened, and the line that does it."""


class Readings(NamedTuple):
    """The budgets that each config gives."""

    new: Sequence[Budget]
    old: Sequence[Budget]
    """The base's config, on the head's files."""
    original: Sequence[Budget]
    """The base's config, on the base's files, which give a `{meta.KEY}` its old value."""
    new_unmoved: Sequence[Budget] = ()
    old_unmoved: Sequence[Budget] = ()
    """Each config on the head's files, with the renamed ones back where the base has them."""


def loosenings(old_config: Config, new_config: Config, readings: Readings) -> list[Finding]:
    labels: dict[Loss, dict[str, None]] = {}
    for label, losses in _losses(readings):
        for loss in losses:
            labels.setdefault(loss, {})[label] = None
    found = [(f"{some(list(names))}: {what}", line) for (what, line), names in labels.items()]
    found += _loosened_rules(old_config, new_config)
    return [
        Finding(
            "warn",
            f"raised ceiling: {what}" + (f" ({new_config.at(line)})" if line else ""),
            line=line,
        )
        for what, line in found
    ]


def _losses(readings: Readings) -> Iterator[tuple[str, list[Loss]]]:
    old_values = {(each.label, x.key): x.value for each in readings.original for x in each.limits}

    def against(
        old: Sequence[Budget], new: Sequence[Budget]
    ) -> Iterator[tuple[str, list[Loss] | None]]:
        """`None` for a budget that is now incomplete, whose own item fails."""
        befores = [budget for budget in old if budget.parts]
        afters = counterparts(befores, [x for x in new if x.parts or x.incomplete])
        for before, after in zip(befores, afters, strict=True):
            if after is None:
                yield before.label, [("no longer counted", 0)]
            elif after.incomplete:
                yield after.label, None
            else:
                raised = _raised_limits(before, after, old_values)
                yield after.label, [*raised, *_lost_parts(before, after)]

    yield from ((label, losses or []) for label, losses in against(readings.old, readings.new))
    # The old patterns may miss a file that moved. But what the move alone takes out of a budget
    # is a trim, so a loss counts only if the new config has one without the move too.
    moved, unmoved = (
        against(readings.old_unmoved, x) for x in (readings.new, readings.new_unmoved)
    )
    for (label, losses), (_, without_move) in zip(moved, unmoved, strict=True):
        if losses and without_move != []:
            yield label, losses


def _raised_limits(
    before: Budget, after: Budget, old_values: dict[tuple[str, str], float]
) -> Iterator[Loss]:
    now = {limit.key: limit for limit in after.limits}
    declared = {limit.key: limit for limit in before.definition.limits}
    values = {limit.key: limit.value for limit in before.limits}
    for key, limit in declared.items():
        value = values.get(key, math.inf)
        if limit.meta_key:
            value = old_values.get((before.label, key), value)
        if limit.level != "max" or value == math.inf:
            continue
        if key not in now:
            yield f"{key} = {number(value)} is gone", 0
        elif now[key].value > value:
            yield f"{key} went from {number(value)} to {number(now[key].value)}", now[key].line


def _lost_parts(before: Budget, after: Budget) -> Iterator[Loss]:
    reported: set[str] = set()
    for tier in ("full", "selected", "listing"):
        kept = {(part.real, part.piece) for part in after.parts_in(tier)}
        # A group counts one of several equal copies, and which one is of no concern.
        copies = {
            part.text for part in after.parts if part.tier == "full" and after.kind == "groups"
        }
        lost = [
            part.path
            for part in before.parts_in(tier)
            if (part.real, part.piece) not in kept
            and part.path not in reported
            and not (part.tier == "full" and part.text in copies)
        ]
        if lost:
            reported.update(lost)
            where = "" if tier == "full" else f" in the {tier} tier"
            yield f"{some(lost)} no longer counted{where}", after.definition.line


def _loosened_rules(old: Config, new: Config) -> Iterator[Loss]:
    if old.tokenizer != new.tokenizer:
        yield f"the tokenizer went from {old.tokenizer} to {new.tokenizer}", 0
    kept = {rule.meaning() for rule in new.orders}
    lines = {rule.name: rule.line for rule in new.orders}
    for rule in old.orders:
        if rule.meaning() not in kept:
            verb = "changed" if rule.name in lines else "dropped"
            yield f"order.{rule.name} was {verb}; it said {rule.claim}", lines.get(rule.name, 0)
