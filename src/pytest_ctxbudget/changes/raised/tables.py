"""What a change loosens for budgets and files that may come later.

No budget shows these losses today. So each key and pattern is tried on a made-up example of what
it would match: `[skills."core-*"]` on a skill named `core-` and a stand-in word.
"""

import itertools
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from pytest_ctxbudget.budgets.builder import merge
from pytest_ctxbudget.budgets.roster import Tables
from pytest_ctxbudget.changes.comparison import Sides
from pytest_ctxbudget.changes.pairing import counterparts
from pytest_ctxbudget.changes.raised.examples import (
    could_find,
    examples_of,
    find_patterns,
    gained_excludes,
    seen_from,
)
from pytest_ctxbudget.changes.raised.losses import Loss, loosens, raised_limits
from pytest_ctxbudget.changes.raised.units import LimitUnits
from pytest_ctxbudget.hosts.names import what_is
from pytest_ctxbudget.model.budgets import Budget
from pytest_ctxbudget.model.config import Config, Table, is_pattern
from pytest_ctxbudget.model.kinds import KINDS
from pytest_ctxbudget.model.words import number, some
from pytest_ctxbudget.trees.patterns import excluded, matches, name_matches

_PLACEHOLDER = re.compile(r"\{(?:name|dir|meta\.[^{}]+)\}")


def loosened_tables(
    old: Sides, new: Sides, budgets: Sequence[Budget], told: Sequence[Loss]
) -> list[Loss]:
    """The losses that those in `told`, of today's budgets, have not shown already."""
    configs = [old.config]
    old_folder, new_folder = old.project.repository.folder, new.project.repository.folder
    if old_folder != new_folder:
        # A config moves either with its files, or alone and with its paths rewritten.
        configs.append(seen_from(old.config, old_folder, new_folder))
    edits = {(loss.what, loss.line) for loss in told}
    kinds = {loss.uncounted_kind for loss in told} - {""}

    def is_untold(loss: Loss) -> bool:
        return (loss.what, loss.line) not in edits and loss.uncounted_kind not in kinds

    units = LimitUnits(old, new)
    options = []
    for config in configs:
        losses: list[Loss] = []
        for kind in KINDS:
            losses += _edit_of_kind(kind, config, new.config, old, budgets, units).losses()
        options.append(list(filter(is_untold, losses)))
    return min(options, key=len)


def _edit_of_kind(
    kind: str,
    before: Config,
    after: Config,
    old: Sides,
    budgets: Sequence[Budget],
    units: LimitUnits,
) -> "_TablesEdit":
    def of_kind(side: Sequence[Budget]) -> list[Budget]:
        return [budget for budget in side if budget.kind == kind and budget.parts]

    return _TablesEdit(
        kind=kind,
        before=Tables(before, kind),
        after=Tables(after, kind),
        in_base=of_kind(old.in_base),
        in_head=of_kind(old.in_head),
        now=of_kind(budgets),
        reached_in_base=_reached_by(old.in_base),
        reached_in_head=_reached_by(old.in_head),
        renames=old.renames,
        units=units,
    )


class _TablesEdit(NamedTuple):
    """The tables of one kind, before and after a change, with the budgets that they give."""

    kind: str
    before: Tables
    after: Tables
    in_base: list[Budget]
    """What the old tables give in the base."""
    in_head: list[Budget]
    """What the old tables give in the head."""
    now: list[Budget]
    """What the new tables give in the head."""
    reached_in_base: set[str]
    reached_in_head: set[str]
    renames: Mapping[str, str]
    units: LimitUnits

    def losses(self) -> Iterator[Loss]:
        if not self.before.by_key:
            return
        retired = self._retired_keys()
        held = {budget.name for budget in self.in_head}
        now = {budget.name for budget in self.now}
        for name in self._example_names():
            tables = [table for table in self.before.reaching(name) if table.key not in retired]
            later = self.after.reaching(name)
            if later and not later[-1].discover and _is_never_discovered(self.kind, name):
                tables = [table for table in tables if not table.discover]
            if not tables:
                continue
            if name not in held | now:
                yield from self._lost_limits(merge(tables), merge(later) if later else None)
            if later and (name in held) == (name in now):
                yield from self._lost_reach(merge(tables), merge(later))
        yield from self._raised_after_a_move()
        yield from self._lost_discovery()
        if not self.after.discovering:
            yield from self._lost_finds()

    def _lost_discovery(self) -> Iterator[Loss]:
        """The tables under which a newcomer would no longer be found."""
        for table in self.before.discovering:
            for name in examples_of(table.key):
                if not any(later.discover for later in self.after.reaching(name)):
                    yield Loss(table.title, "discover is gone, so what comes later is not counted")

    def _lost_finds(self) -> Iterator[Loss]:
        """The places in which a new file would no longer be found."""
        # Where two files have one name, a budget shows only the first of them.
        findings = (found for budget in self.in_head for found in budget.findings)
        reached = self.reached_in_head | {
            each.path for each in findings if each.rule == "name-clash"
        }
        dropped = self._dropped_patterns(
            find_patterns(self.before), find_patterns(self.after), matches, reached
        )
        if dropped and self.after.by_key:
            what = f"find no longer takes {some(dropped)}"
            yield Loss(f"[{self.kind}]", what, uncounted_kind=self.kind)

    def _retired_keys(self) -> set[str]:
        """The tables that went with the budgets that they held, or followed them elsewhere."""

        def keys_reaching(budgets: Sequence[Budget]) -> set[str]:
            reaching = (self.before.reaching(budget.name, budget.aliases) for budget in budgets)
            return {table.key for tables in reaching for table in tables}

        return keys_reaching(self.in_base) - keys_reaching(self.in_head) - self.after.by_key.keys()

    def _example_names(self) -> Iterator[str]:
        """A name for each key, and for what two patterns may have in common."""
        keys = list(dict.fromkeys([*self.before.by_key, *self.after.by_key]))
        patterns = list(filter(is_pattern, keys))
        if KINDS[self.kind].keyed_by_path:
            excludes = [
                text for table in self.after.by_key.values() for text in table.exclude or ()
            ]
            keys, patterns = keys + excludes, patterns + excludes
        names = [name for key in keys for name in examples_of(key)]
        for outer, inner in itertools.permutations(patterns, 2):
            word = examples_of(inner)[0]
            if KINDS[self.kind].keyed_by_path:
                word = posixpath.basename(word).partition(".")[0]
            names += examples_of(outer, word)
        return (name for name in dict.fromkeys(names) if could_find(self.before, name))

    def _lost_limits(self, before: Table, after: Table | None) -> Iterator[Loss]:
        if after and after.tokenizer != before.tokenizer:
            to_come = Budget(after.kind, after.key, after, limits=after.limits)
            yield from self.units.raised_limits(after.title, before, before.limits, to_come)
        elif after:
            yield from _raised_in_table(after.title, before, after)
        elif loosens(before.limits, []):
            yield Loss(before.title, "what it would reach is no longer counted", 0, self.kind)

    def _lost_reach(self, before: Table, after: Table) -> Iterator[Loss]:
        """The files and members that a budget would no longer take in."""
        for key in ("loads", "on_demand", "of", "dirs"):
            old, new = _texts(before, key), _texts(after, key)
            if key == "of" and after.discover and after.traits.is_group:
                continue  # Discovery gives the members, and today's groups tell if one is lost.
            if key == "on_demand":
                new += _texts(after, "loads")
            fits = name_matches if key == "of" else matches
            if dropped := self._dropped_patterns(old, new, fits, self.reached_in_head):
                what = f"{key} no longer takes {some(dropped)}"
                yield Loss(after.title, what, after.line, self.kind)
        by_place = after.discover and not after.host
        if before.host and after.host != before.host and not by_place:
            yield Loss(after.title, f"host is no longer {before.host}", after.line, self.kind)
        # Where the old config reaches the new folder too, an exclude follows only its own files.
        moves = {
            new: old
            for new, old in self.renames.items()
            if new not in self.reached_in_head or excluded(old, before.exclude)
        }
        gained = gained_excludes(before.exclude, after.exclude, moves, _texts(before, "find"))
        if gained and not KINDS[self.kind].keyed_by_path:
            yield Loss(after.title, f"exclude gained {some(gained)}", after.line, self.kind)

    def _dropped_patterns(
        self,
        old: Sequence[str],
        new: Sequence[str],
        fits: Callable[[str, str], bool],
        reached_in_head: set[str],
    ) -> list[str]:
        """The patterns that none of the new ones stands in for."""
        dropped = []
        for text in (text for text in old if text not in new):
            wild = _PLACEHOLDER.sub("*", text)
            loosely = wild.replace("**/", "*")
            in_base = any(name_matches(loosely, each) for each in self.reached_in_base)
            in_head = any(name_matches(loosely, each) for each in reached_in_head)
            # It went with its files; or it names one file, whose budget tells if that is lost.
            settled = (in_base and not in_head) or (in_head and not is_pattern(wild))
            others = [_PLACEHOLDER.sub("*", each) for each in new]
            taken = (any(fits(each, example) for each in others) for example in examples_of(wild))
            if not settled and not all(taken):
                dropped.append(text)
        return dropped

    def _raised_after_a_move(self) -> Iterator[Loss]:
        """A pattern that follows its files elsewhere holds newcomers there as it did before."""
        stayed = {budget.real for budget in self.in_head}
        left = [budget for budget in self.in_base if budget.real not in stayed]
        followed = counterparts(left, self.now)
        successors = {}
        for was, now in zip(left, followed, strict=True):
            if now is None or now.real in stayed:
                continue
            old_tables = self.before.patterns_reaching(was.name)
            new_tables = self.after.patterns_reaching(now.name)
            if old_tables and new_tables:
                successors[new_tables[-1].key] = old_tables[-1].key
        arrived = stayed | {each.real for each in followed if each}
        newcomers = [budget.name for budget in self.now if budget.real not in arrived]
        today = {budget.name for budget in self.now}
        examples = [
            name for key in self.after.by_key for name in examples_of(key) if name not in today
        ]
        for name in (*newcomers, *examples):
            keys = [each.key for each in self.after.reaching(name) if each.key in successors]
            if not keys:
                continue
            same_name = self.before.reaching(name) if not KINDS[self.kind].keyed_by_path else []
            before = merge(same_name or self.before.reaching(examples_of(successors[keys[-1]])[0]))
            after = merge(self.after.reaching(name))
            subject = f"{self.kind}.{name}" if name in today else after.title
            yield from _raised_in_table(subject, before, after)


def _is_never_discovered(kind: str, name: str) -> bool:
    """Whether a name is the path of a file that only a table's own glob would find."""
    return KINDS[kind].keyed_by_path and what_is(name) == "file"


def _raised_in_table(subject: str, before: Table, after: Table) -> Iterator[Loss]:
    fixed = {limit.key: limit for limit in before.limits if not limit.meta_key}
    for limit in after.limits:
        old = fixed.pop(limit.key, None) if limit.meta_key else None
        if old and loosens([old], []):
            what = f"{limit.key} went from {number(old.value)} to {{meta.{limit.meta_key}}}"
            yield Loss(subject, what, limit.line)
    yield from raised_limits(subject, fixed.values(), after.limits)
    kept = {limit.key for limit in after.limits}
    for limit in before.limits:
        if limit.meta_key and limit.level == "max" and limit.key not in kept:
            yield Loss(subject, f"{limit.key} = {{meta.{limit.meta_key}}} is gone")


def _texts(table: Table, key: str) -> list[str]:
    return [pattern.text for pattern in getattr(table, key) or ()]


def _reached_by(budgets: Iterable[Budget]) -> set[str]:
    """All that a pattern of any key can have matched: labels, paths, and hosts' folders."""
    reached = set()
    for budget in (each for each in budgets if each.parts):
        reached.update([budget.label, budget.start])
        reached.update(part.path for part in budget.parts)
        if budget.traits.is_group:
            reached.add(budget.real)
    return reached
