"""Notes on a change that frees a ceiling, or nearly fills a host's cap. Neither fails the gate."""

import shlex
from collections.abc import Iterable, Sequence

from pytest_ctxbudget.changes.comparison import Comparison
from pytest_ctxbudget.drafting.lowerings import Lowering, largest_figures, possible_lowerings
from pytest_ctxbudget.model.budgets import Baselines, CapUse, Finding, Measured
from pytest_ctxbudget.model.config import DEFAULT_HEADROOM
from pytest_ctxbudget.model.file_names import CONFIG_NAME
from pytest_ctxbudget.model.limits import Headroom, Limit
from pytest_ctxbudget.model.words import amount, number, some

_SLACK_SHARE = 2 * DEFAULT_HEADROOM / 100
_NAMED = 2


def ratchet_notes(
    comparison: Comparison, now: Sequence[Measured], baselines: Baselines
) -> list[Finding]:
    """Only what this change brought about, so that no later change repeats it."""
    # A budget that cannot be measured in the base is taken not to have moved.
    pairs = zip(baselines.of_budgets, now, strict=True)
    before = [baseline.measured or each for baseline, each in pairs] + baselines.gone
    return [*_freed_ceilings(comparison, before, now), *_filled_caps(comparison, before, now)]


def _freed_ceilings(
    comparison: Comparison, before: Sequence[Measured], now: Sequence[Measured]
) -> list[Finding]:
    if any(each.budget.incomplete for each in now):
        return []  # `tighten` would refuse.
    config = comparison.project.config
    earlier, largest = largest_figures(before), largest_figures(now)

    def is_freed(limit: Limit) -> bool:
        figure = largest[id(limit)]
        return _is_slack(limit, figure) and not _is_slack(limit, earlier.get(id(limit), figure))

    if largest == earlier:
        return []
    possible = possible_lowerings(config, now, largest, DEFAULT_HEADROOM)
    freed = [each for each in possible if not each.is_slight and is_freed(each.old)]
    if not freed:
        return []
    path = comparison.project.tree.rooted(config.name) or config.name
    option = "" if path == CONFIG_NAME else f" --config {shlex.quote(path)}"
    message = (
        f"This change leaves {amount(len(freed), 'ceilings')} at least {_SLACK_SHARE:.0%} free. "
        f"To keep the gain, run `ctxbudget tighten{option}`, which lowers "
        f"{some(list(map(_in_words, freed)), _NAMED)}."
    )
    return [Finding("note", message, line=freed[0].old.line, rule="slack-ceiling")]


def _is_slack(limit: Limit, figure: int) -> bool:
    return Headroom(limit, figure).share >= _SLACK_SHARE


def _in_words(lowering: Lowering) -> str:
    table, old, new = lowering.table, lowering.old, lowering.new
    return f"{old.key} of {table.title} from {number(old.value)} to {number(new.value)}"


def _filled_caps(
    comparison: Comparison, before: Sequence[Measured], now: Sequence[Measured]
) -> Iterable[Finding]:
    """A note for each cap, with its fullest figure. One that overflows has a warning instead."""
    known = {(use.name, use.unit, use.path) for each in before for use in each.budget.full_caps}
    filled: dict[str, set[CapUse]] = {}
    for use in (use for each in now for use in each.budget.full_caps):
        old_path = comparison.difference.renames.get(use.path, use.path)
        if use.figure <= use.cap and (use.name, use.unit, old_path) not in known:
            filled.setdefault(use.name, set()).add(use)
    for uses in filled.values():
        use = max(uses, key=lambda each: (each.figure / each.cap, each.path))
        place = f", at {use.path}" if use.path else ""
        if others := {each.path for each in uses} - {use.path}:
            place += f" (and {len(others):,} more)"
        message = (
            f"This change fills {use.figure * 100 // use.cap}% of {use.name}{place}: "
            f"{use.figure:,} of {use.cap:,} {use.unit}. Past the cap, text is lost."
        )
        yield Finding("note", message, path=use.path, rule="near-cap")
