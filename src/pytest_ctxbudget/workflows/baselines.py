"""What each budget was in the base."""

from collections.abc import Sequence
from typing import NamedTuple

from pytest_ctxbudget.checks.pairing import counterparts
from pytest_ctxbudget.measure.meter import Meter
from pytest_ctxbudget.model.budgets import Budget, Finding, Measured, Part
from pytest_ctxbudget.model.limits import Size
from pytest_ctxbudget.model.words import some
from pytest_ctxbudget.workflows.comparison import Comparison


class Baseline(NamedTuple):
    measured: Measured | None = None
    """With no parts if the budget is new, and `None` if it cannot be measured."""
    part_sizes: tuple[Size, ...] = ()
    """The size that each of the head's parts had."""
    findings: tuple[Finding, ...] = ()
    same_definition: bool = False
    changed: bool = False


def find_baselines(
    comparison: Comparison, budgets: Sequence[Budget], meter: Meter
) -> tuple[list[Baseline], list[Measured]]:
    """The baseline of each of the head's budgets, and the budgets that are gone."""
    config, old = comparison.project.config, comparison.old_config
    earlier, gone = _earlier(comparison, budgets)
    index = comparison.project.tree.origin.git_index
    loose = [[x for x in budget.parts if index.outside_history(x.real)] for budget in budgets]
    measured = meter.measure([*map(_with_loose_parts, earlier, loose), *gone])
    defined = {}
    if old and old.tokenizer == config.tokenizer:
        defined = {each.label: each.definition.meaning() for each in comparison.in_head(old)}
    baselines = [
        _baseline(budget, before, parts, defined.get(budget.label), comparison.base.ref)
        for budget, before, parts in zip(budgets, measured, loose, strict=False)
    ]
    return baselines, measured[len(budgets) :]


def content(budget: Budget) -> set[tuple[str, str, str]]:
    return {(part.path, part.tier, part.text) for part in budget.parts}


def outside_history_note(paths: Sequence[str]) -> str:
    return f"No commit holds {some(paths)} (ignored, or in a submodule): no delta."


def _earlier(
    comparison: Comparison, budgets: Sequence[Budget]
) -> tuple[list[Budget], list[Budget]]:
    """Each budget as it was in the base, and the base's budgets that are left over."""
    config, old, renames = comparison.project.config, comparison.old_config, comparison.renames
    in_base = comparison.in_base(config)
    paired = counterparts(budgets, in_base, renames)
    failed_searches = {each.kind: each for each in in_base if each.search_failed}
    # The head's patterns may name only a file's new path, which the base does not have.
    lost = (
        [_misses_a_rename(*pair, set(renames)) for pair in zip(budgets, paired, strict=True)]
        if renames
        else []
    )
    moved = (
        {each.label: each for each in comparison.in_base(config, moved=True)} if any(lost) else {}
    )
    earlier = []
    for index, (budget, before) in enumerate(zip(budgets, paired, strict=True)):
        before = moved.get(budget.label, before) if moved and lost[index] else before
        new = Budget(budget.kind, budget.name, budget.definition)
        earlier.append(before or failed_searches.get(budget.kind, new))
    taken = {before.label for before in paired if before}
    gone = {each.label: each for each in in_base if each.parts and each.label not in taken}
    if old and old != config:
        # A budget whose table went with its file is known to the base's config alone.
        still = [each for each in comparison.in_head(old) if each.parts]
        labels = {each.label for each in (*budgets, *in_base, *still)}
        for each in comparison.in_base(old):
            if (
                each.parts
                and each.label not in labels
                and not any(x.real in renames for x in each.parts)
            ):
                gone[each.label] = each
    return earlier, list(gone.values())


def _misses_a_rename(budget: Budget, before: Budget | None, renamed: set[str]) -> bool:
    unmatched = (
        before is None or not before.parts or any(x.cause == "empty" for x in before.findings)
    )
    if before is None and budget.kind not in ("groups", "hosts"):
        return budget.real in renamed
    return unmatched and any(part.real in renamed for part in budget.parts)


def _with_loose_parts(before: Budget, loose: Sequence[Part]) -> Budget:
    """What no commit can hold is given to the base as it is in the head, so it has no delta."""
    reals = {part.real for part in loose}
    return before._replace(parts=(*(x for x in before.parts if x.real not in reals), *loose))


def _baseline(
    budget: Budget, measured: Measured, loose: Sequence[Part], old_meaning: object, ref: str
) -> Baseline:
    before = measured.budget
    if before.unmeasured:
        why = next(found for found in before.gaps if found.cause == "unmeasured")
        message = (
            f"{budget.label} cannot be measured in {ref}, so it has no delta and its full "
            f"ceilings apply. There, {why.message}"
        )
        return Baseline(findings=(Finding("warn", message, why.details),), changed=True)
    # A limit may take its value from frontmatter, so the definition is more than the tables.
    values = [{limit.key: limit.value for limit in side.limits} for side in (before, budget)]
    same = old_meaning == budget.definition.meaning() and values[0] in ({}, values[1])
    old = {
        (x.tier, x.piece, x.real): size
        for x, size in zip(before.parts, measured.sizes, strict=True)
    }
    sizes = tuple(old.get((part.tier, part.piece, part.real), Size()) for part in budget.parts)
    note = Finding("note", outside_history_note(list(dict.fromkeys(x.path for x in loose))))
    changed = not same or bool(loose) or content(before) != content(budget)
    return Baseline(measured, sizes, (note,) if loose else (), same, changed)
