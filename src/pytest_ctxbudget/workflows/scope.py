"""What a change touched, for `--ctxbudget-changed`."""

from collections.abc import Sequence

from pytest_ctxbudget.model.budgets import Budget
from pytest_ctxbudget.model.config import OrderRule
from pytest_ctxbudget.trees.patterns import escape
from pytest_ctxbudget.workflows.baselines import content
from pytest_ctxbudget.workflows.comparison import Comparison
from pytest_ctxbudget.workflows.generation import Generation, Target


class Scope:
    def __init__(
        self,
        comparison: Comparison,
        budgets: Sequence[Budget],
        changed: Sequence[Budget],
        generation: Generation,
    ) -> None:
        self._comparison = comparison
        self._budgets = {budget.label: budget for budget in budgets}
        self._generation = generation
        self._changed = changed
        self.reason = f"unchanged since {comparison.base.ref}"

    def is_empty(self) -> bool:
        """Whether the head is the base. Untracked files that no budget measures do not count."""
        index = self._comparison.project.tree.origin.git_index
        reals = (part.real for budget in self._changed for part in budget.parts)
        added = any(index.untracked(real) and not index.ignores(real) for real in reals)
        return not (self._comparison.difference.any_file or added)

    def holds_rule(self, rule: OrderRule) -> bool:
        old = self._comparison.old_config
        if old is None or rule.meaning() not in [each.meaning() for each in old.orders]:
            return True
        if any(f"{rule.among}.{name}" not in self._budgets for name in rule.names):
            return True
        changed = {budget.name for budget in self._changed if budget.kind == rule.among}
        ranks_all = rule.cheapest or rule.most_expensive
        return bool(changed if ranks_all else changed.intersection(rule.names))

    def holds_target(self, target: Target) -> bool:
        if any(budget.kind in target.rests_on for budget in self._changed):
            return True
        config = self._comparison.project.config
        if config.installs and self._own_installer_differs():
            return True
        patterns = [escape(config.name), escape(target.path)]
        if config.record and target.kind == "record":
            patterns += [pattern.text for pattern in config.record.inputs]
        return not all(map(self._comparison.same_files, patterns))

    def _own_installer_differs(self) -> bool:
        """Budgets come from the base's installer, but what is generated from the head's own."""
        own = {each.budget.label: content(each.budget) for each in self._generation.measured}
        return own != {label: content(budget) for label, budget in self._budgets.items()}
