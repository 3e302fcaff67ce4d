"""The limits that one edit of one file broke, or broke further."""

import functools
import os
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pytest_ctxbudget.changes.growth import limits_growth, stricter_limits
from pytest_ctxbudget.checks.limits import Criteria, check_limits
from pytest_ctxbudget.edits.arrivals import new_arrivals
from pytest_ctxbudget.edits.event import Edit
from pytest_ctxbudget.measure.meter import Meter
from pytest_ctxbudget.measure.sections import section_costs
from pytest_ctxbudget.model.budgets import Budget, Finding, Measured, Part
from pytest_ctxbudget.model.config import TARGET, Config
from pytest_ctxbudget.model.explanation import Breach
from pytest_ctxbudget.model.kinds import PROGRAM_KINDS
from pytest_ctxbudget.model.limits import UNITS, Limit
from pytest_ctxbudget.model.loading import SCOPED_RULE
from pytest_ctxbudget.model.report import Base
from pytest_ctxbudget.model.tiers import TIERS
from pytest_ctxbudget.project.opening import Project, open_project
from pytest_ctxbudget.project.snapshots import Snapshot, edited, snapshot, without_programs
from pytest_ctxbudget.system.disk_paths import relative
from pytest_ctxbudget.trees.nodes import TextNode, name_of
from pytest_ctxbudget.trees.tree import Tree

_TELLING_CHARS = 12
"""A shorter line could be in any file."""


class _EditedFile(NamedTuple):
    """The file that an agent edited, as it is and as it was."""

    real: str
    path: str
    """As users see it."""
    text: str
    old_text: str


class _Suspects(NamedTuple):
    """The budgets that an edit may have pushed over a limit."""

    config: Config
    budgets: Sequence[Budget]
    worsened: Callable[[Measured, Limit], bool]
    """Whether the edit added to the figure that a limit holds."""


class EditVerdict(NamedTuple):
    breach: Breach | None
    arrivals: Sequence[Finding]
    """What the edit brought in that no limit reaches."""


def judge_edit(config: str, edit: Edit) -> EditVerdict:
    """What the edit breaks under this config, or else under the growth limits of HEAD's."""
    with open_project(config, os.path.dirname(config)) as project:
        commit = project.revision()
        file = _read_edited_file(project, edit, commit)
        breach = _find_breach(project, file, commit, only_growth=False)
        if breach is None and commit and (committed := _with_committed_config(project, commit)):
            file_then = _read_edited_file(committed, edit, commit)
            breach = _find_breach(committed, file_then, commit, only_growth=True)
        return EditVerdict(breach, new_arrivals(project, file.real, file.old_text))


def _with_committed_config(project: Project, commit: str) -> Project | None:
    """The project under HEAD's config, if that has growth limits and has been edited since."""
    name = project.config.name
    if project.repository.commit_tree(commit).content(name) == project.tree.content(name):
        return None
    from pytest_ctxbudget.changes.comparison import compare  # Few edits get this far.

    old = compare(project, commit).old
    if old is None or not limits_growth(old.config):
        return None
    # A program that was taken out of the config is not started again.
    config = without_programs(old.config)
    if old.config.installs == project.config.installs:
        config = config._replace(installs=old.config.installs)
    return old.project._replace(config=config)


def _find_breach(
    project: Project, file: _EditedFile, commit: str | None, *, only_growth: bool
) -> Breach | None:
    meter = project.meter()
    limits = (limit for table in project.config.tables for limit in table.limits)
    if commit and _caps_growth(limits):
        project.repository.look_for_changes(commit)
    suspects = _find_suspects(project, file, meter)
    if suspects is None:
        return None
    crossed = _crossed_limits(project, suspects, meter, commit, only_growth=only_growth)
    if not crossed:
        return None
    # The file's own budget comes before those that only hold it.
    crossed.sort(key=lambda pair: pair[0].real != file.real)
    budgets = [budget for budget, _ in crossed]
    hints = [budget.definition.hint for budget in budgets if budget.definition.hint]
    parts = [part for budget in budgets for part in budget.parts]
    meter = meter.using(budgets[0].definition.tokenizer)
    return Breach(
        file.path,
        meter.counting,
        tuple(found for _, found in crossed),
        tuple(dict.fromkeys(hints)),
        section_costs(meter, [(file.path, file.text)]),
        listed=any(part.real == file.real and part.tier == "listing" for part in parts),
        scoped=any(part.real == file.real and part.reason == SCOPED_RULE for part in parts),
        brings_others=_only_brings_others(file, crossed),
    )


def _only_brings_others(file: _EditedFile, crossed: Sequence[tuple[Budget, Finding]]) -> bool:
    """Whether the file broke the limits by being there, as one that a scoped rule matches does."""
    return not file.old_text and all(
        found.limit
        and TIERS[found.limit.tier].adds_a_read
        and all(part.real != file.real for part in budget.all_parts)
        for budget, found in crossed
    )


def _read_edited_file(project: Project, edit: Edit, commit: str | None) -> _EditedFile:
    real = name_of(relative(edit.path, project.repository.home)).replace(os.sep, "/")
    path = project.tree.shown(real)
    text = project.tree.text(path)
    old_text = edit.undone(text)
    if old_text is None and commit:
        committed = project.repository.commit_tree(commit)
        if committed.at(real).kind == "file":
            old_text = committed.text(path)
    return _EditedFile(real, path, text, old_text or "")


def _find_suspects(project: Project, file: _EditedFile, meter: Meter) -> _Suspects | None:
    """Programs are started only once a budget that pays for the file turns out to need them."""
    whole = project.config
    now = snapshot(without_programs(whole), project.tree, meter)
    counted = any(part.real == file.real for budget in now.budgets for part in budget.all_parts)
    if whole.installs and not counted:
        config = now.config._replace(installs=whole.installs)
        return _suspects_once_installed(project._replace(config=config), file, meter)
    before = _before_the_edit(now, file)
    if now.config.tables != whole.tables and any(
        _may_hold_programs(each, whole) for each in _altered(now, before())
    ):
        now = snapshot(whole._replace(installs=()), project.tree, meter)
        before = _before_the_edit(now, file)

    def worsened(measured: Measured, limit: Limit) -> bool:
        (was,) = meter.using(measured.counting.name).measure(
            [before().by_label.get(measured.budget.label) or _empty(measured.budget)]
        )
        unit = limit.unit if limit.unit in UNITS else "tokens"
        return measured.tiers[limit.tier].of(unit) > was.tiers[limit.tier].of(unit)

    # A file that is in no budget may still alter some, as settings do.
    return _Suspects(now.config, now.budgets if counted else _altered(now, before()), worsened)


def _before_the_edit(now: Snapshot, file: _EditedFile) -> Callable[[], Snapshot]:
    """The snapshot with the edit undone, made when first asked for. Most edits never need it."""
    old = TextNode(file.old_text) if file.old_text else None
    return functools.cache(lambda: edited(now, {file.real: old}))


def _altered(now: Snapshot, before: Snapshot) -> list[Budget]:
    return [budget for budget in now.budgets if budget != before.by_label.get(budget.label)]


def _suspects_once_installed(project: Project, file: _EditedFile, meter: Meter) -> _Suspects | None:
    """An installer does not say where a file went, so the edit's own lines are looked for."""
    added = _added_lines(file)
    if not added:
        return None

    def lines_found(parts: Sequence[Part]) -> int:
        texts = [part.text for part in parts if part.real.startswith(TARGET)]
        return sum(any(line in text for text in texts) for line in added)

    def worsened(measured: Measured, limit: Limit) -> bool:
        return lines_found(measured.budget.parts_in(limit.tier)) > 0

    budgets = snapshot(project.config, project.self_installed(project.tree), meter).budgets
    # A line or two may be in other files as well. Whoever has most of them has this file.
    with_most = {each.label for each in budgets if 2 * lines_found(each.all_parts) > len(added)}
    files = {each.real for each in budgets if each.label in with_most and each.real}

    def holds_the_file(budget: Budget) -> bool:
        return budget.label in with_most or any(part.real in files for part in budget.all_parts)

    return _Suspects(project.config, list(filter(holds_the_file, budgets)), worsened)


def _added_lines(file: _EditedFile) -> set[str]:
    """The new lines by which the file can be recognised. There are none if it did not grow."""
    if len(file.text) <= len(file.old_text):
        return set()
    lines = set(file.text.splitlines()) - set(file.old_text.splitlines())
    # Frontmatter is listed without its keys and quotes.
    values = {line.rpartition(": ")[2].strip("\"' \t") for line in lines}
    return {value for value in values if len(value) >= _TELLING_CHARS}


def _crossed_limits(
    project: Project, suspects: _Suspects, meter: Meter, commit: str | None, *, only_growth: bool
) -> list[tuple[Budget, Finding]]:
    """The failures that the edit made worse. Growth is counted since `commit`."""
    config, budgets, worsened = suspects
    criteria = Criteria(config, meter.counting, {})
    committed: dict[str, Budget] = {}
    if commit and _caps_growth(limit for budget in budgets for limit in budget.limits):
        criteria = criteria._replace(base=Base("HEAD", commit))
        tree = _committed_tree(project._replace(config=config), commit)
        committed = snapshot(config, tree, meter).by_label
    crossed = []
    for now in meter.measure_as_limited([budget for budget in budgets if not budget.unmeasured]):
        base = committed.get(now.budget.label) or _empty(now.budget)
        tiers = None if base.unmeasured else meter.using(now.counting.name).measure([base])[0].tiers
        if only_growth:
            carried = stricter_limits(base if base.parts else now.budget)
            judged = now._replace(budget=now.budget._replace(limits=()))
        else:  # Frontmatter can give a limit, and so loosen it.
            carried = stricter_limits(base, now.budget.limits)
            judged = now
        for found in check_limits(judged, criteria, tiers, carried):
            if found.level != "fail" or found.limit is None:
                continue
            if worsened(now, found.limit):
                crossed.append((now.budget, found))
    return crossed


def _committed_tree(project: Project, commit: str) -> Tree:
    if project.config.installs:
        return project.self_installed(project.repository.head_tree(commit))
    return project.repository.reverted(project.tree, commit)


def _caps_growth(limits: Iterable[Limit]) -> bool:
    return any(limit.growth and limit.level == "max" for limit in limits)


def _may_hold_programs(budget: Budget, config: Config) -> bool:
    if budget.traits.is_host and any(table.reads_settings for table in config.tables):
        return True
    kinds = {pattern.text.partition(".")[0] for pattern in budget.definition.of or ()}
    return not kinds.isdisjoint(PROGRAM_KINDS)


def _empty(budget: Budget) -> Budget:
    return Budget(budget.kind, budget.name, budget.definition)
