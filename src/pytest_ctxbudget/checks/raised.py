"""Raised ceilings: every way in which a change loosens ceilings.toml."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pytest_ctxbudget.model.budgets import Budget, Finding
from pytest_ctxbudget.model.config import Config
from pytest_ctxbudget.model.words import number, some


class Readings(NamedTuple):
    """The budgets that each config gives."""

    new: Sequence[Budget]
    old: Sequence[Budget]
    """The base's config, on the head's files."""
    original: Sequence[Budget]
    """The base's config, on the base's files, each known by the path that it has in the head."""


def loosenings(old_config: Config, new_config: Config, readings: Readings) -> list[Finding]:
    labels: dict[tuple[str, int], list[str]] = {}
    for label, losses in _losses(readings):
        for loss in losses:
            labels.setdefault(loss, []).append(label)
    found = [(f"{some(names)}: {what}", line) for (what, line), names in labels.items()]
    found += _loosened_rules(old_config, new_config)
    return [
        Finding(
            "warn",
            f"raised ceiling: {what}" + (f" ({new_config.at(line)})" if line else ""),
            line=line,
        )
        for what, line in found
    ]


def _losses(readings: Readings) -> Iterator[tuple[str, list[tuple[str, int]]]]:
    present = {each.label: each for each in readings.new if each.parts or each.incomplete}
    by_file = {(budget.kind, budget.real): budget for budget in present.values() if budget.real}
    old_values = {(each.label, x.key): x.value for each in readings.original for x in each.limits}

    def successor(before: Budget) -> Budget | None:
        return present.get(before.label) or by_file.get((before.kind, before.real))

    compared = set()
    for before in (budget for budget in readings.old if budget.parts):
        after = successor(before)
        if after is None:
            yield before.label, [("no longer counted", 0)]
        elif not after.incomplete:  # Otherwise its own item fails.
            compared.add(after.label)
            yield (
                before.label,
                [*_raised_limits(before, after, old_values), *_lost_parts(before, after)],
            )
    # When files move and the config follows, the old patterns match nothing in the head.
    for before in (budget for budget in readings.original if budget.parts):
        after = successor(before)
        if after and after.label not in compared and not after.incomplete:
            yield after.label, list(_raised_limits(before, after, old_values))


def _raised_limits(
    before: Budget, after: Budget, old_values: dict[tuple[str, str], float]
) -> Iterator[tuple[str, int]]:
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


def _lost_parts(before: Budget, after: Budget) -> Iterator[tuple[str, int]]:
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


def _loosened_rules(old: Config, new: Config) -> Iterator[tuple[str, int]]:
    if old.tokenizer != new.tokenizer:
        yield f"the tokenizer went from {old.tokenizer} to {new.tokenizer}", 0
    kept = {rule.meaning() for rule in new.orders}
    lines = {rule.name: rule.line for rule in new.orders}
    for rule in old.orders:
        if rule.meaning() not in kept:
            verb = "changed" if rule.name in lines else "dropped"
            yield f"order.{rule.name} was {verb}; it said {rule.claim}", lines.get(rule.name, 0)
