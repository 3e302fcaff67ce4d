"""The head against a base: each budget's baseline, and what the change did to ceilings.toml."""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pytest_ctxbudget.budgets.resolve import resolve
from pytest_ctxbudget.checks.limits import waivable
from pytest_ctxbudget.checks.raised import Readings, loosenings
from pytest_ctxbudget.config.parse import Parsed
from pytest_ctxbudget.config.reader import Problem
from pytest_ctxbudget.measure.meter import Meter
from pytest_ctxbudget.model.budgets import Budget, Finding, Measured, Part
from pytest_ctxbudget.model.config import ChangePolicy, Config
from pytest_ctxbudget.model.errors import UnreadableError
from pytest_ctxbudget.model.limits import Size
from pytest_ctxbudget.model.report import Base
from pytest_ctxbudget.model.words import some
from pytest_ctxbudget.trees import revisions
from pytest_ctxbudget.trees.globs import glob
from pytest_ctxbudget.trees.installs import edited_installer, with_installs
from pytest_ctxbudget.trees.nodes import Node
from pytest_ctxbudget.trees.tree import Tree
from pytest_ctxbudget.workflows.project import Project, read_config


class Baseline(NamedTuple):
    """What is known about a budget in the base."""

    measured: Measured | None = None
    """With no parts if the budget is new, and `None` if it cannot be measured."""
    part_sizes: tuple[Size, ...] = ()
    """The size that each of the head's parts had."""
    findings: tuple[Finding, ...] = ()
    same_definition: bool = False
    changed: bool = False


class Comparison:
    def __init__(self, project: Project, ref: str) -> None:
        self.project = project
        repository = project.repository
        git = repository.require_git()
        tip = revisions.resolve_commit(git, ref, "base")
        head = project.commit or revisions.resolve_commit(git, "HEAD", "head")
        revision = revisions.merge_base(repository, ref, tip, head)
        self.tree = repository.commit_tree(revision)
        self._tip = self.tree if tip == revision else repository.commit_tree(tip)
        self.difference = revisions.difference(git, revision, project.commit)
        self._old = _old_config(self.tree, project.config.name, self.difference)
        self.policy = self._old.config.changes if self._old else ChangePolicy()
        trailer = self.policy.waiver_trailer
        waiver = revisions.find_waiver(git, trailer, tip, head) if trailer else None
        self.base = Base(ref, revision, waiver)
        self._notes: dict[str, None] = {}
        self._installed: dict[object, Tree] = {}

    @property
    def old_config(self) -> Config | None:
        """The base's ceilings.toml, if it has a valid one."""
        return self._old.config if self._old and not self._old.problems else None

    def head_tree(self, config: Config) -> Tree:
        return self._install(self.project.tree, config)

    def base_tree(self, config: Config) -> Tree:
        return self._install(self.tree, config)

    def baselines(
        self, budgets: Sequence[Budget], meter: Meter
    ) -> tuple[list[Baseline], list[Measured]]:
        """The baseline of each of the head's budgets, and the budgets that are gone."""
        earlier, gone = self._counterparts(budgets)
        earlier = [self._with_loose_parts(*pair) for pair in zip(budgets, earlier, strict=True)]
        measured = meter.measure(earlier + gone)
        old = self.old_config
        comparable = old is not None and old.tokenizer == self.project.config.tokenizer
        defined = {x.label: x.definition.meaning() for x in self._by_old_config if comparable}
        baselines = [
            self._baseline(budget, before, defined.get(budget.label) == budget.definition.meaning())
            for budget, before in zip(budgets, measured, strict=False)
        ]
        return baselines, measured[len(earlier) :]

    def raised_ceilings(self, budgets: Sequence[Budget]) -> list[Finding]:
        notes = [Finding("note", note) for note in self._notes]
        old, new = self.old_config, self.project.config
        if self._old is None:
            return [
                *notes,
                Finding("note", f"{new.name} is new, so no ceiling can have been raised."),
            ]
        if old is None:
            message = (
                f"{new.name} is not valid in {self.base.ref}, so raised ceilings cannot be found. "
                f"Review it by hand. There, {self._old.problems[0].message}"
            )
            return [*notes, Finding("warn", message)]
        from_meta = any(limit.meta_key for table in old.tables for limit in table.limits)
        if old == new and not from_meta:
            return notes
        moved = {old_path: new_path for new_path, old_path in self.difference.renames.items()}
        original = [
            x._replace(real=moved.get(x.real, x.real)) for x in resolve(old, self.base_tree(old))
        ]
        found = loosenings(old, new, Readings(budgets, self._by_old_config, original))
        if self.policy.raised_ceilings == "fail":
            found = [each._replace(level="fail") for each in found]
        if old.changes != new.changes:
            notes.append(
                Finding("note", "[changes] was edited. It applies once it is in the base.")
            )
        return [waivable(each, self.base, self.policy.waiver_trailer) for each in found] + notes

    def same_files(self, pattern: str) -> bool:
        sides = [
            {match.path: tree.content(match.path) for match in glob(tree, pattern)}
            for tree in (self.tree, self.project.tree)
        ]
        return sides[0] == sides[1]

    @functools.cached_property
    def _by_old_config(self) -> list[Budget]:
        """The base's ceilings.toml on the head's files."""
        old = self.old_config
        return resolve(old, self.head_tree(old)) if old else []

    @functools.cached_property
    def _moved(self) -> dict[str, Budget]:
        """The base's budgets, had its files already been where the head has them."""
        config, renames = self.project.config, self.difference.renames
        moves: dict[str, Node | None] = dict.fromkeys(renames.values())
        moves |= {new: self.tree.at(old).node for new, old in renames.items()}
        return {x.label: x for x in resolve(config, self.base_tree(config).grafted(moves))}

    def _counterparts(self, budgets: Sequence[Budget]) -> tuple[list[Budget], list[Budget]]:
        """Each budget as it was in the base, and the base's budgets that are left over."""
        config = self.project.config
        in_base = resolve(config, self.base_tree(config))
        unpaired = {budget.label: budget for budget in in_base}
        namesakes = [unpaired.pop(budget.label, None) for budget in budgets]
        by_file = {(each.kind, each.real): each for each in unpaired.values() if each.real}
        failed_searches = {each.kind: each for each in in_base if each.search_failed}
        earlier = []
        for budget, before in zip(budgets, namesakes, strict=True):
            if before is None:
                old_file = self.difference.renames.get(budget.real, budget.real)
                before = by_file.pop((budget.kind, old_file), None)
                unpaired.pop(before.label if before else "", None)
            before = self._with_renames(budget, before) or failed_searches.get(budget.kind)
            earlier.append(before or Budget(budget.kind, budget.name, budget.definition))
        return earlier, [budget for budget in unpaired.values() if budget.parts]

    def _with_renames(self, budget: Budget, before: Budget | None) -> Budget | None:
        """The head's patterns may name only a file's new path, which the base does not have."""
        renames = self.difference.renames
        if before is None:
            lost = budget.real in renames
        else:
            unmatched = not before.parts or any(x.cause == "empty" for x in before.findings)
            lost = unmatched and any(part.real in renames for part in budget.parts)
        return self._moved.get(budget.label, before) if lost else before

    def _loose_parts(self, budget: Budget) -> list[Part]:
        index = self.project.tree.origin.git_index
        return [part for part in budget.parts if index.outside_history(part.real)]

    def _with_loose_parts(self, budget: Budget, before: Budget) -> Budget:
        """What no commit can hold is given to the base as it is in the head: it has no delta."""
        loose = self._loose_parts(budget)
        reals = {part.real for part in loose}
        return before._replace(parts=(*(x for x in before.parts if x.real not in reals), *loose))

    def _baseline(self, budget: Budget, measured: Measured, same_definition: bool) -> Baseline:
        before = measured.budget
        if before.unmeasured:
            why = next(found for found in before.gaps if found.cause == "unmeasured")
            message = (
                f"{budget.label} cannot be measured in {self.base.ref}, so it has no delta and its "
                f"full ceilings apply. There, {why.message}"
            )
            return Baseline(findings=(Finding("warn", message, why.details),), changed=True)
        same = same_definition and (not before.limits or _values(before) == _values(budget))
        loose = some(list(dict.fromkeys(part.path for part in self._loose_parts(budget))))
        note = Finding("note", f"No commit holds {loose} (ignored, or in a submodule): no delta.")
        changed = not same or bool(loose) or _content(before) != _content(budget)
        sizes = tuple(self._part_sizes(budget, measured))
        return Baseline(measured, sizes, (note,) if loose else (), same, changed)

    def _part_sizes(self, budget: Budget, before: Measured) -> Iterator[Size]:
        pairs = zip(before.budget.parts, before.sizes, strict=True)
        old = {(part.tier, part.piece, part.real): size for part, size in pairs}
        for part in budget.parts:
            renamed = (part.tier, part.piece, self.difference.renames.get(part.real, ""))
            yield old.get((part.tier, part.piece, part.real)) or old.get(renamed, Size())

    def _install(self, source: Tree, config: Config) -> Tree:
        """Both sides are installed by the installer at the tip of the base ref."""
        key = (source, config.installs)
        if key not in self._installed:
            installs = []
            for install in config.installs:
                edited = source is not self.tree and edited_installer(install, self.tree, source)
                installs.append((install, source if edited else self._tip))
                if edited:
                    note = (
                        f"The change edits {edited}, so the head is installed by its own installer."
                    )
                    self._notes[note] = None
            self._installed[key] = with_installs(source, installs, self.project.repository.cleanup)
        return self._installed[key]


def _old_config(tree: Tree, name: str, difference: revisions.Difference) -> Parsed | None:
    old_path = difference.renames.get(tree.rooted(name) or "", "")
    # Under another name in the same folder, it is still the same config.
    old_name = tree.shown(old_path) if old_path and "/" not in tree.shown(old_path) else name
    try:
        return read_config(tree, old_name)
    except UnreadableError as error:
        return Parsed(Config(name), (Problem(1, error.message),))


def _values(budget: Budget) -> dict[str, float]:
    return {limit.key: limit.value for limit in budget.limits}


def _content(budget: Budget) -> set[tuple[str, str, str]]:
    return {(part.path, part.tier, part.text) for part in budget.parts}
