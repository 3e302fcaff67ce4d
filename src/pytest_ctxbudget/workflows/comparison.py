"""The two sides of a change, and what it did to ceilings.toml."""

from collections.abc import Mapping, Sequence

from pytest_ctxbudget.budgets.resolve import resolve
from pytest_ctxbudget.checks.limits import waivable
from pytest_ctxbudget.checks.raised import Readings, loosenings
from pytest_ctxbudget.config.parse import Parsed
from pytest_ctxbudget.config.reader import Problem
from pytest_ctxbudget.model.budgets import Budget, Finding
from pytest_ctxbudget.model.config import ChangePolicy, Config
from pytest_ctxbudget.model.errors import UnreadableError
from pytest_ctxbudget.model.report import Base
from pytest_ctxbudget.trees import revisions
from pytest_ctxbudget.trees.globs import glob
from pytest_ctxbudget.trees.installs import edited_installer, with_installs
from pytest_ctxbudget.trees.nodes import Node
from pytest_ctxbudget.trees.tree import Tree
from pytest_ctxbudget.workflows.project import Project, read_config


class Comparison:
    def __init__(self, project: Project, ref: str) -> None:
        self.project = project
        repository = project.repository
        git = repository.require_git()
        tip = revisions.resolve_commit(git, ref, "base")
        head = project.commit or revisions.resolve_commit(git, "HEAD", "head")
        # In the middle of a merge, the working tree also holds what is being merged.
        merging = None if project.commit else git.commit("MERGE_HEAD")
        revision = revisions.merge_base(repository, ref, tip, head, *filter(None, [merging]))
        self.tree = repository.commit_tree(revision)
        self._tip = self.tree if tip == revision else repository.commit_tree(tip)
        self.difference = revisions.difference(git, revision, project.commit)
        self.renames = self.difference.renames
        self._new_paths = {old: new for new, old in self.renames.items()}
        self._old = _old_config(self.tree, project.config.name, self.renames)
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

    def in_head(self, config: Config, *, moved: bool = False) -> list[Budget]:
        """With `moved`, as if the renamed files were still where the base has them."""
        tree = self.head_tree(config)
        if not moved:
            return resolve(config, tree)
        return self._by_head_paths(resolve(config, _with_moves(tree, self._new_paths)))

    def in_base(self, config: Config, *, moved: bool = False) -> list[Budget]:
        """With `moved`, as if the renamed files were already where the head has them."""
        tree = self.base_tree(config)
        if moved:
            return resolve(config, _with_moves(tree, self.renames))
        return self._by_head_paths(resolve(config, tree))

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
                f"{new.name} cannot be compared with the one in {self.base.ref}, so look for "
                f"raised ceilings by hand. There, {self._old.problems[0].message}"
            )
            return [*notes, Finding("warn", message)]
        from_meta = any(limit.meta_key for table in old.tables for limit in table.limits)
        if old == new and not from_meta:
            return notes
        readings = Readings(budgets, self.in_head(old), self.in_base(old) if from_meta else [])
        if self.renames:
            unmoved = self.in_head(new, moved=True), self.in_head(old, moved=True)
            readings = readings._replace(new_unmoved=unmoved[0], old_unmoved=unmoved[1])
        found = loosenings(old, new, readings)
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

    def _by_head_paths(self, budgets: list[Budget]) -> list[Budget]:
        """A renamed file is the same file, so it gets the identity that it has in the head."""
        new = self._new_paths
        if not new:
            return budgets
        return [
            budget._replace(
                real=new.get(budget.real, budget.real),
                parts=tuple(x._replace(real=new.get(x.real, x.real)) for x in budget.parts),
            )
            for budget in budgets
        ]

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


def _with_moves(tree: Tree, sources: Mapping[str, str]) -> Tree:
    """`sources` has, for each path, the path that its file comes from."""
    moves: dict[str, Node | None] = dict.fromkeys(sources.values())
    return tree.grafted(moves | {path: tree.at(source).node for path, source in sources.items()})


def _old_config(tree: Tree, name: str, renames: Mapping[str, str]) -> Parsed | None:
    rooted = tree.rooted(name) or name
    old_name = tree.shown(renames.get(rooted, rooted))
    try:
        parsed = read_config(tree, old_name)
    except UnreadableError as error:
        return Parsed(Config(name), (Problem(1, error.message),))
    if parsed and "/" in old_name:
        moved = Problem(1, f"it is {old_name}, and its paths start from that folder.")
        return parsed._replace(problems=(moved,))
    return parsed
