"""What a change touched, for `--ctxbudget-changed`."""

from collections.abc import Sequence, Set

from pytest_ctxbudget.changes.baselines import content
from pytest_ctxbudget.changes.comparison import Comparison
from pytest_ctxbudget.generated.files import GeneratedFile, GeneratedFiles
from pytest_ctxbudget.model.budgets import Baselines, Budget
from pytest_ctxbudget.model.config import TARGET, OrderRule
from pytest_ctxbudget.project.opening import Project
from pytest_ctxbudget.project.snapshots import Snapshot
from pytest_ctxbudget.trees.patterns import escape
from pytest_ctxbudget.trees.revisions import would_ignore

UntouchedChecks = dict[tuple[str, str], frozenset[str]]
"""For each check, by its kind and name, the kinds of budget that it rests on."""


def changed_budgets(budgets: Sequence[Budget], baselines: Baselines) -> list[Budget]:
    """The head's budgets that differ from the base, and the base's that are gone."""
    pairs = zip(budgets, baselines.of_budgets, strict=True)
    changed = [budget for budget, baseline in pairs if baseline.changed]
    return changed + [each.budget for each in baselines.gone]


def head_is_the_base(comparison: Comparison, changed: Sequence[Budget]) -> bool:
    """Whether nothing differs. Untracked files that no budget measures do not count."""
    if comparison.difference.paths or comparison.renames:
        return False
    index = comparison.project.tree.origin.git_index
    files = (part.real for budget in changed for part in budget.parts)
    return not any(index.untracked(real) and not index.ignores(real) for real in files)


def untouched_checks(
    comparison: Comparison,
    head: Snapshot,
    changed: Sequence[Budget],
    generated: GeneratedFiles,
    *,
    updating: bool,
) -> UntouchedChecks:
    """The order rules and generated files that the change cannot have moved."""
    untouched = {}
    for rule in head.config.orders:
        if not _touches_rule(comparison, head, changed, rule):
            untouched["order", rule.name] = frozenset([rule.among])
    if not updating and not _own_installer_differs(head, generated):
        for file in generated.files:
            if not file.problem and not _touches_file(comparison, changed, file):
                untouched[file.kind, file.name] = file.rests_on
    if not untouched:
        return {}
    unseen = _kinds_that_name_ignored_files(comparison.project, generated)
    return {check: kinds for check, kinds in untouched.items() if unseen.isdisjoint(kinds)}


def _kinds_that_name_ignored_files(project: Project, generated: GeneratedFiles) -> set[str]:
    """The kinds that name a missing file which git ignores: no diff would show its deletion."""
    named = []
    for table in project.config.tables:
        if table.traits.keyed_by_path:
            named.append((table.kind, table.key))
        patterns = (*table.loads, *table.on_demand, *(table.find or ()))
        named += [(table.kind, pattern.text) for pattern in patterns]
    for file in generated.files:
        named += [(kind, file.path) for kind in file.rests_on]
    missing = []
    for kind, path in named:
        if path.startswith(TARGET):
            continue
        place = project.tree.locate(path)
        if place.node is None:
            missing.append((kind, place.real))
    ignored = would_ignore(project.repository.require_git(), {real for _, real in missing})
    return {kind for kind, real in missing if real in ignored}


def _touches_rule(
    comparison: Comparison, head: Snapshot, changed: Sequence[Budget], rule: OrderRule
) -> bool:
    old = comparison.old
    if old is None or rule.meaning() not in [each.meaning() for each in old.config.orders]:
        return True
    if any(f"{rule.among}.{name}" not in head.by_label for name in rule.names):
        return True
    return rule_concerns(rule, {budget.name for budget in changed if budget.kind == rule.among})


def rule_concerns(rule: OrderRule, names: Set[str]) -> bool:
    """Whether an order rule compares any of these budgets, which are of the kind that it ranks."""
    if rule.cheapest or rule.most_expensive:
        return bool(names)
    return not names.isdisjoint(rule.names)


def _touches_file(comparison: Comparison, changed: Sequence[Budget], file: GeneratedFile) -> bool:
    if any(budget.kind in file.rests_on for budget in changed):
        return True
    config = comparison.project.config
    patterns = [escape(config.name), escape(file.path)]
    if config.record and file.kind == "record":
        patterns += [pattern.text for pattern in config.record.inputs]
    return not all(map(comparison.same_files, patterns))


def _own_installer_differs(head: Snapshot, generated: GeneratedFiles) -> bool:
    """Budgets come from the base's installer, but what is generated from the head's own."""
    if not head.config.installs or not generated.files:
        return False
    own = {budget.label: content(budget) for budget in generated.figures.budgets}
    return own != {budget.label: content(budget) for budget in head.budgets}
