"""What each budget was in the base."""

import collections
from collections.abc import Iterator, Sequence

from pytest_ctxbudget.changes.comparison import Comparison
from pytest_ctxbudget.changes.growth import carried_limits
from pytest_ctxbudget.changes.pairing import counterparts, loose_parts, with_loose_parts
from pytest_ctxbudget.measure.meter import Meter
from pytest_ctxbudget.model.budgets import Baseline, Baselines, Budget, Finding, Measured, Part
from pytest_ctxbudget.model.limits import Limit, Size
from pytest_ctxbudget.model.tiers import TIERS
from pytest_ctxbudget.model.words import some


def find_baselines(comparison: Comparison, budgets: Sequence[Budget], meter: Meter) -> Baselines:
    """Measure each of the head's budgets as it was in the base."""
    config, old = comparison.project.config, comparison.old
    earlier, gone = _budgets_in_base(comparison, budgets)
    loose = [loose_parts(budget, comparison.project.tree) for budget in budgets]
    measured = meter.measure_as_limited(list(map(with_loose_parts, earlier, budgets, loose)))
    meanings = {}
    if old and old.config.tokenizer == config.tokenizer:
        meanings = {each.label: each.definition.meaning() for each in old.in_head}
    carried = carried_limits(comparison, budgets)
    baselines = [
        _baseline(budget, before, parts, limits, meanings.get(budget.label), comparison.base.ref)
        for budget, before, parts, limits in zip(budgets, measured, loose, carried, strict=True)
    ]
    # The tokenizer of a table that is gone need not work any more.
    return Baselines(baselines, meter.measure(gone))


def content(budget: Budget) -> list[object]:
    """What two budgets must share to count as the same text.

    A new source file can alter what reads add, which matters only under a limit on that.
    """
    texts = sorted((part.path, part.tier, part.text) for part in budget.parts + budget.sent)
    if not any(TIERS[limit.tier].adds_a_read for limit in budget.definition.limits):
        return [texts]
    reads = {frozenset((part.path, part.text) for part in read.parts) for read in budget.reads}
    return [texts, reads]


def outside_history_note(paths: Sequence[str]) -> str:
    return f"No commit holds {some(paths)} (ignored, or in a submodule): no delta."


def _budgets_in_base(
    comparison: Comparison, budgets: Sequence[Budget]
) -> tuple[list[Budget], list[Budget]]:
    """Each budget as it was in the base, and the base's budgets that are left over."""
    in_base = comparison.new.in_base
    paired = counterparts(budgets, in_base, comparison.renames)
    failed_searches = {each.kind: each for each in in_base if each.search_failed}
    followed = _followed_by_the_config(comparison, budgets, paired)
    earlier = []
    for budget, before in zip(budgets, paired, strict=True):
        known = followed.get(budget.label) or before or failed_searches.get(budget.kind)
        was = known or Budget(budget.kind, budget.name, budget.definition)
        earlier.append(was.counted_like(budget))
    taken = {before.label for before in paired if before}
    gone = [each for each in in_base if each.parts and each.label not in taken]
    return earlier, gone + _gone_with_their_tables(comparison, budgets)


def _followed_by_the_config(
    comparison: Comparison, budgets: Sequence[Budget], paired: Sequence[Budget | None]
) -> dict[str, Budget]:
    """The base of each budget whose file was renamed, and whose pattern was edited to match.

    The new pattern finds nothing in the base, so the rename is made there first. A file that moves
    to where the base's config already looks is not followed: it is growth.
    """
    old = comparison.old
    if not comparison.renames or old is comparison.new:
        return {}
    awaited = _counted_files(old.in_head) - _counted_files(old.in_base) if old else set()
    lost = set()
    for budget, before in zip(budgets, paired, strict=True):
        has_own_file = before is None and not budget.traits.is_sum
        files = [budget.real] if has_own_file else [part.real for part in budget.parts]
        moved = (real for real in files if real in comparison.renames)
        if _matched_nothing(before) and any((budget.label, real) not in awaited for real in moved):
            lost.add(budget.label)
    if not lost:
        return {}
    return {each.label: each for each in comparison.new.in_base_moved if each.label in lost}


def _counted_files(budgets: Sequence[Budget]) -> set[tuple[str, str]]:
    return {(budget.label, part.real) for budget in budgets for part in budget.parts}


def _matched_nothing(before: Budget | None) -> bool:
    if before is None or not before.parts:
        return True
    return any(found.cause == "empty" for found in before.findings)


def _gone_with_their_tables(comparison: Comparison, budgets: Sequence[Budget]) -> list[Budget]:
    """The budgets whose files and table were both deleted. Only the base's config has them."""
    old = comparison.old
    if old is None or old is comparison.new:
        return []
    still = [each for each in old.in_head if each.parts]
    labels = {each.label for each in (*budgets, *comparison.new.in_base, *still)}
    gone = []
    for budget in old.in_base:
        renamed = any(part.real in comparison.renames for part in budget.parts)
        if budget.parts and budget.label not in labels and not renamed:
            gone.append(budget)
    return gone


def _baseline(
    budget: Budget,
    measured: Measured,
    loose: Sequence[Part],
    carried: tuple[Limit, ...],
    old_meaning: object,
    ref: str,
) -> Baseline:
    before = measured.budget
    if before.unmeasured:
        why = next(found for found in before.gaps if found.cause == "unmeasured")
        message = (
            f"{budget.label} cannot be measured in {ref}, so it has no delta and its full "
            f"ceilings apply. There, {why.message}"
        )
        # A clone can be completed, so what it lacks must not lift a growth limit.
        limits_growth = any(
            limit.growth and limit.level == "max" for limit in budget.limits + carried
        )
        found = Finding(
            "fail" if why.absent and limits_growth else "warn",
            message,
            why.details,
            rule="no-delta",
        )
        return Baseline(findings=(found,), changed=True)
    # A limit may take its value from frontmatter, so the definition is more than the tables.
    old_limits = {limit.key: limit.value for limit in before.limits}
    limits = {limit.key: limit.value for limit in budget.limits}
    same_terms = old_meaning == budget.definition.meaning() and old_limits in ({}, limits)
    old = dict(zip(_part_identities(before), measured.sizes, strict=True))
    sizes = tuple(old.get(identity, Size()) for identity in _part_identities(budget))
    paths = list(dict.fromkeys(part.path for part in loose))
    note = Finding("note", outside_history_note(paths), rule="no-delta")
    changed = not same_terms or bool(loose) or content(before) != content(budget)
    return Baseline(measured, sizes, (note,) if loose else (), changed, carried)


def _part_identities(budget: Budget) -> Iterator[tuple[object, ...]]:
    """What makes each part the same one on both sides. A host may send one file twice."""
    seen: collections.Counter[object] = collections.Counter()
    for part in budget.all_parts:
        key = (part.tier, part.piece, part.real or part.path)
        seen[key] += 1
        yield (*key, seen[key])
