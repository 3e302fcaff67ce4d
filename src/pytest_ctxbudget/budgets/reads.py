"""Every different thing that work on one file of the repository adds to a host's requests.

Matching each file against each rule would take seconds in a monorepo. So a folder tries only the
rules that its names give clues for, and only on one of the files that those rules cannot tell
apart. What a folder gave is remembered until a file comes or goes in it.
"""

import collections
import functools
from collections.abc import Iterable

from pytest_ctxbudget.budgets.likeness import Likeness
from pytest_ctxbudget.hosts.later import LaterParts
from pytest_ctxbudget.hosts.steps.dialects import clues_in_name
from pytest_ctxbudget.model.budgets import Budget, FileRead, Finding
from pytest_ctxbudget.model.config import TARGET
from pytest_ctxbudget.model.errors import UnreadableError
from pytest_ctxbudget.model.loading import Trigger
from pytest_ctxbudget.trees.nodes import DiskNode
from pytest_ctxbudget.trees.paths import folders_above, joined
from pytest_ctxbudget.trees.tree import Place, Tree

_REMEMBERED_DEPTH = 3

_Effect = tuple[frozenset[Trigger], str]
"""The triggers that a file sets off, and its path if the host leaves it out of what they add."""
_Examples = dict[_Effect, str]
"""Each effect that some file has, with one such file."""


def with_reads(budget: Budget, tree: Tree) -> Budget:
    """A host's budget, with what the files of the repository add to it."""
    later = LaterParts(budget, tree)
    if not later.triggers:
        return budget
    host, start = budget.host_name, budget.start
    # An install is a repository of its own.
    root = "/".join(start.split("/")[:2]) if start.startswith(TARGET) else ""
    try:
        examples = _FileSurvey(host, later, tree).below(tree.at(root))
    except UnreadableError as error:
        return budget.with_findings(Finding.unmeasured(error))
    position = {trigger: index for index, trigger in enumerate(later.triggers)}
    reads = []
    for (triggers, _), path in sorted(examples.items(), key=lambda pair: _preference(pair[1])):
        parts = later.brought_by(sorted(triggers, key=position.__getitem__), path)
        reads.append(FileRead(tree.shown(path), tuple(parts)))
    for folder in _folders_of_instructions_alone(examples):
        rooted = tree.rooted(folder) or ""
        reads.append(FileRead(folder, tuple(later.brought_by(later.fired_by(rooted)))))
    return budget.with_reads(reads)


def _folders_of_instructions_alone(examples: _Examples) -> list[str]:
    """No file there adds all of the folder's instructions yet, but the first new one will."""
    in_part: set[Trigger] = set()
    in_full: set[Trigger] = set()
    for triggers, skipped in examples:
        (in_part if skipped else in_full).update(triggers)
    return sorted({each.folder for each in in_part - in_full if each.event == "folder"})


class _FileSurvey:
    """Finds which triggers the files set off. Paths are from the repository's root."""

    def __init__(self, host: str, later: LaterParts, tree: Tree) -> None:
        self._later = later
        self._tree = tree
        self._skipped = frozenset(later.skipped_when_read)
        self._above_skipped = {folder for path in self._skipped for folder in folders_above(path)}
        self._key = (host, frozenset(later.triggers), self._skipped)
        self._has_globs = any(trigger.globs for trigger in later.triggers)
        self._leading_to_triggers: set[str] = set()
        for trigger in later.triggers:
            folder = tree.rooted(trigger.within or trigger.folder) or ""
            self._leading_to_triggers.update([folder, *folders_above(folder)])

    def below(self, folder: Place) -> _Examples:
        key = ("reads", self._key, folder.real)
        return self._tree.remember(key, functools.partial(self._survey, folder))

    def _survey(self, top: Place) -> _Examples:
        """Git lists a checkout sooner than Python walks it. Any other tree has to be walked."""
        is_whole_checkout = not top.real and isinstance(top.node, DiskNode)
        paths = None
        if self._has_globs and is_whole_checkout:
            paths = self._tree.origin.git_index.shared_paths()
        if paths is None:
            return self._walk(top)
        self._tree.listing(top)  # So that an edit which adds or removes a file is noticed.
        globs = (glob for trigger in self._later.triggers for glob in trigger.globs)
        examples: _Examples = {}
        likeness = Likeness(globs, self._leading_to_triggers | self._skipped)
        for path in likeness.one_of_each(paths, self._is_file):
            folder, _, name = path.rpartition("/")
            _merge(examples, self._try_files(folder, [name]))
        return examples

    def _is_file(self, path: str) -> bool:
        """Git also lists deleted files, and other repositories."""
        folder, _, name = path.rpartition("/")
        node = self._tree.listing(self._tree.at(folder)).get(name)
        return node is not None and node.kind != "folder"

    def _walk(self, top: Place) -> _Examples:
        examples: _Examples = {}
        pending = [top]
        while pending:
            folder = pending.pop()
            if self._has_a_better_example(folder.real, examples):
                continue
            if folder is not top and folder.real.count("/") < _REMEMBERED_DEPTH:
                _merge(examples, self.below(folder).items())
                continue
            files, folders = self._tree.shared_entries(folder)
            _merge(examples, self._try_files(folder.real, files))
            stands_for_all = not self._has_globs and any(
                joined(folder.real, name) not in self._skipped for name in files
            )
            if stands_for_all:  # The other folders' files add what this folder's do.
                folders = [each for each in folders if each.real in self._leading_to_triggers]
            pending += sorted(folders, key=lambda each: _preference(each.real), reverse=True)
        return examples

    def _has_a_better_example(self, folder: str, examples: _Examples) -> bool:
        """Whether all files below a folder add the same, as does a file that is preferred."""
        if self._has_globs or folder in self._leading_to_triggers or folder in self._above_skipped:
            return False
        example = examples.get((frozenset(self._later.fired_by(folder)), ""))
        return example is not None and _preference(example) < _preference(f"{folder}/")

    def _try_files(self, folder: str, names: list[str]) -> list[tuple[_Effect, str]]:
        """The effect of each file, less the files that are like another."""
        clues = {clue for name in (*folder.split("/"), *names) for clue in clues_in_name(name)}
        triggers = self._possible_triggers(clues)
        found = []
        skipped = [name for name in names if joined(folder, name) in self._skipped]
        others = (name for name in names if name not in skipped)
        for name in skipped + _likeness_for(tuple(triggers)).one_of_each(others):
            path = joined(folder, name)
            fired = frozenset(each for each in triggers if self._later.fires(each, path))
            found.append(((fired, path if name in skipped else ""), path))
        return found

    def _possible_triggers(self, clues: set[str]) -> list[Trigger]:
        possible: dict[Trigger, None] = {}
        for clue in ("", *sorted(clues & self._by_rarest_clue.keys())):
            for trigger, needed in self._by_rarest_clue.get(clue, ()):
                if needed <= clues:
                    possible[trigger] = None
        return list(possible)

    @functools.cached_property
    def _by_rarest_clue(self) -> dict[str, list[tuple[Trigger, frozenset[str]]]]:
        """Each trigger with the clues that it needs, under the one that fewest others need."""
        needs = []
        for trigger in self._later.triggers:
            needs += [(trigger, clues) for clues in self._later.clues_for(trigger)]
        uses = collections.Counter(clue for _, clues in needs for clue in clues)
        filed: dict[str, list[tuple[Trigger, frozenset[str]]]] = {}
        for trigger, clues in needs:
            rarest = min(clues, key=uses.__getitem__, default="")
            filed.setdefault(rarest, []).append((trigger, clues))
        return filed


@functools.lru_cache(maxsize=4096)
def _likeness_for(triggers: tuple[Trigger, ...]) -> Likeness:
    return Likeness(glob for trigger in triggers for glob in trigger.globs)


def _merge(examples: _Examples, found: Iterable[tuple[_Effect, str]]) -> None:
    for effect, path in found:
        examples[effect] = min(path, examples.get(effect, path), key=_preference)


def _preference(path: str) -> tuple[bool, bool, str]:
    """Source code is a better example than an instruction file or a hidden one."""
    return path.endswith(".md"), "/." in f"/{path}", path
