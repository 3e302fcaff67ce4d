"""Which files are a team's own agent files, written by hand. The patch relies on no others."""

import collections
import functools
import os
import posixpath
import re
from collections.abc import Collection, Iterable

from pytest_ctxbudget.hosts import HOSTS
from pytest_ctxbudget.hosts.names import what_is
from pytest_ctxbudget.markdown.pointers import is_document
from pytest_ctxbudget.model.budgets import Budget
from pytest_ctxbudget.model.config import TARGET
from pytest_ctxbudget.suggestions.keys import body_of
from pytest_ctxbudget.suggestions.tool_marks import marks_in, says_generated
from pytest_ctxbudget.trees.tree import Tree

MARKDOWN = (".md", ".mdc", ".markdown")

_HIDING_FILES = tuple(f"/{host.hiding_file.path}" for host in HOSTS.values() if host.hiding_file)
_LONE_IMPORT = re.compile(r"@\S+")
_PATHS_PER_COMMAND = 100
_FOR_PEOPLE = re.compile(
    r"readme\b|(?:contributing|changelog|license|code_of_conduct)\.", re.IGNORECASE
)
_PERSONAL = re.compile(r"\.(?:local|override)\.\w+$", re.IGNORECASE)


def is_shared(tree: Tree, real: str) -> bool:
    """Whether everyone who clones the repository gets the file, and it is meant for them all."""
    index = tree.origin.git_index
    if index.git is None or real.startswith(TARGET) or _PERSONAL.search(real):
        return False
    return not (index.untracked(real) or index.outside_history(real))


def is_for_agents(path: str) -> bool:
    """Whether a file that loads may have been written for agents. People need a README whole."""
    return path.lower().endswith(MARKDOWN) and not _FOR_PEOPLE.match(posixpath.basename(path))


class Ownership:
    """Judges files by their real paths."""

    def __init__(self, tree: Tree, budgets: Iterable[Budget]) -> None:
        self._tree = tree
        self._budgets = tuple(budgets)
        self._objections: dict[str, str] = {}

    def objection(self, real: str) -> str:
        """Why the patch must leave a file alone, to follow its name. Empty if nothing is."""
        if real not in self._objections:
            self._objections[real] = self._find_objection(real)
        return self._objections[real]

    def is_generated(self, real: str) -> bool:
        """Whether a tool writes all of it, so that an edit by hand would not last."""
        return marks_in(self._text(real)).is_all_generated or real in self._marked_generated

    def twins(self, real: str) -> list[str]:
        """The other agent files in its folder that have the very same text."""
        text, folder = self._text(real), posixpath.dirname(real)
        alike = self._files_by_body.get(body_of(text), [])
        beside = (each for each in alike if each != real and posixpath.dirname(each) == folder)
        return [each for each in beside if self._text(each) == text]

    def objection_to_pick(
        self, real: str, start: int, stop: int, edited_alike: Collection[str] = ()
    ) -> str:
        """The same, for an edit of these lines that the user has asked for by its id.

        That may be in any document, and beside a region that a tool writes. A copy is no
        objection if it gets the same edit.
        """
        if not self.objection(real):
            return ""
        if not is_shared(self._tree, real):
            return "is personal, or not tracked here"
        if not (is_document(real) or real in self._agent_files or real.endswith(_HIDING_FILES)):
            return "is not a document or an agent file"
        regions = marks_in(self._text(real)).regions
        is_in_one = any(start < each.stop and each.start < stop for each in regions)
        if is_in_one or self.is_generated(real):
            return "looks generated, in whole or in part"
        # Such a file is a way to another, and no copy of those that read the same.
        if _LONE_IMPORT.fullmatch(self._text(real).strip()):
            return ""
        return self._copy(real, edited_alike)

    def _find_objection(self, real: str) -> str:
        if not is_shared(self._tree, real):
            return "is personal, or not tracked here"
        if real not in self._agent_files or not is_for_agents(real):
            return "is not a Markdown agent file"
        text = self._text(real)
        if says_generated(text) or real in self._marked_generated:
            return "looks generated, in whole or in part"
        return self._copy(real)

    def _copy(self, real: str, edited_alike: Collection[str] = ()) -> str:
        """A script may keep two files in step, and some hosts drop a copy only if it is exact."""
        for twin in self._files_by_body.get(body_of(self._text(real)), []):
            if twin != real and twin not in edited_alike:
                return f"has a copy in {self._tree.shown(twin)}"
        return ""

    @functools.cached_property
    def _agent_files(self) -> set[str]:
        """Instruction files, rules and prompts, but not what those import or point to."""
        files = set()
        for budget in self._budgets:
            for part in budget.parts:
                is_prompt = budget.traits.prompt and part.real == budget.real
                if not part.piece and (is_prompt or what_is(part.path) != "file"):
                    files.add(part.real)
        return files

    @functools.cached_property
    def _files_by_body(self) -> dict[str, list[str]]:
        files = collections.defaultdict(list)
        for real in sorted(self._agent_files):
            files[body_of(self._text(real))].append(real)
        return files

    def _text(self, real: str) -> str:
        content = self._tree.content(self._tree.shown(real))
        return content if isinstance(content, str) else ""

    @functools.cached_property
    def _marked_generated(self) -> set[str]:
        """Git is asked about many files at once, as a process for each would take most of a run."""
        git = self._tree.origin.git_index.git
        if git is None:
            return set()
        shared = sorted(real for real in self._agent_files if is_shared(self._tree, real))
        marked = set()
        for start in range(0, len(shared), _PATHS_PER_COMMAND):
            batch = shared[start : start + _PATHS_PER_COMMAND]
            paths = [os.fsdecode(real.encode()) for real in batch]
            answer = git.output("check-attr", "-z", "linguist-generated", "--", *paths)
            for real, value in zip(batch, answer.split(b"\0")[2::3], strict=True):
                if value in (b"set", b"true"):
                    marked.add(real)
        return marked
