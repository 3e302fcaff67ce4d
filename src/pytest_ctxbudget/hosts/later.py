"""What work on a file adds to a host's later requests."""

import collections
import functools
from collections.abc import Collection, Iterable

from pytest_ctxbudget.hosts import HOSTS
from pytest_ctxbudget.hosts.steps.dialects import Dialect, Matcher, clues_in_name
from pytest_ctxbudget.model.budgets import Budget, Part
from pytest_ctxbudget.model.loading import Trigger
from pytest_ctxbudget.trees.tree import Tree


def added_by(budget: Budget, tree: Tree, path: str) -> list[Part]:
    """The parts that a read of a path adds. The path is as users see it, and need not exist."""
    rooted = tree.rooted(path)
    if rooted is None:
        return []
    later = LaterParts(budget, tree)
    return later.brought_by(later.fired_by(rooted), rooted)


class PathIndex:
    """Paths from the repository's root, by the clues that their names give."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = set(paths)
        by_name = collections.defaultdict(list)
        for path in self.paths:
            for name in path.split("/"):
                by_name[name].append(path)
        self._by_clue: dict[str, set[str]] = collections.defaultdict(set)
        for name, named in by_name.items():
            for clue in clues_in_name(name):
                self._by_clue[clue].update(named)

    def having(self, clues: Iterable[str]) -> set[str]:
        """The paths that give all these clues."""
        groups = sorted((self._by_clue[clue] for clue in clues), key=len)
        return set.intersection(*groups) if groups else self.paths


class LaterParts:
    """A host budget's later parts, by their triggers. Paths are from the repository's root."""

    def __init__(self, budget: Budget, tree: Tree) -> None:
        self._host = budget.host_name
        sent = set(map(_identity, budget.sent))
        self._parts: dict[Trigger, list[Part]] = {}
        for part in budget.later:
            if _identity(part) not in sent:
                self._parts.setdefault(part.trigger, []).append(part)
        # A frame comes only with a file.
        self.triggers = [
            trigger for trigger, parts in self._parts.items() if any(part.real for part in parts)
        ]
        """Each trigger that adds something, in the host's order."""
        self._folders = {trigger: tree.rooted(trigger.folder) or "" for trigger in self.triggers}
        self._bounds = {
            trigger: tree.rooted(trigger.within or trigger.folder) or ""
            for trigger in self.triggers
        }
        self.skipped_when_read: dict[str, str] = {}
        """The files that a read of themselves does not add, each with its path as users see it."""
        if HOSTS[self._host].skips_the_file_read:
            for part in budget.later:
                if not part.piece and (rooted := tree.rooted(part.path)):
                    self.skipped_when_read[rooted] = part.path

    def brought_by(self, triggers: Collection[Trigger], read: str = "") -> list[Part]:
        """What these triggers add together, on a read of a path: each file and each frame once."""
        skipped = (self.skipped_when_read.get(read), "")
        parts: dict[tuple[str, str], Part] = {}
        for trigger in triggers:
            brought = [part for part in self._parts[trigger] if (part.path, part.piece) != skipped]
            if any(part.real for part in brought):
                for part in brought:
                    parts.setdefault(_identity(part), part)
        return list(parts.values())

    def fired_by(self, path: str) -> list[Trigger]:
        return [trigger for trigger in self.triggers if self.fires(trigger, path)]

    def fires(self, trigger: Trigger, path: str) -> bool:
        """Whether work on a path sets off a trigger."""
        folder, bound = self._folders[trigger], self._bounds[trigger]
        if bound and not f"{path}/".startswith(f"{bound}/"):
            return False
        if trigger.event == "folder":
            return True
        inner = path[len(folder) :].removeprefix("/")
        return bool(inner) and self._matcher(trigger).matches(inner)

    def clues_for(self, trigger: Trigger) -> list[frozenset[str]]:
        """A path can set off a trigger only if its names give all the clues of one of these."""
        names = [name for name in self._bounds[trigger].lower().split("/") if name]
        choices = [frozenset[str]()] if trigger.event == "folder" else self._matcher(trigger).clues
        return [clues.union(names) for clues in choices]

    def files_firing(self, trigger: Trigger, index: PathIndex) -> list[str]:
        """All the paths that set off a trigger, in no order. Most others are never looked at."""
        candidates: set[str] = set()
        for clues in self.clues_for(trigger):
            candidates |= index.having(clues)
        return [path for path in candidates if self.fires(trigger, path)]

    def _matcher(self, trigger: Trigger) -> Matcher:
        return _compiled(HOSTS[self._host].glob_dialect, trigger.globs)


@functools.lru_cache(maxsize=4096)
def _compiled(dialect: Dialect, globs: tuple[str, ...]) -> Matcher:
    return dialect(globs)


def _identity(part: Part) -> tuple[str, str]:
    """A frame has no file, and is known by its name."""
    return part.real or part.path, part.piece
