"""Which files are a team's own agent files, written by hand. The patch relies on no others."""

import collections
import functools
import os
import posixpath
import re
import sys
from collections.abc import Collection, Iterable

from pytest_ctxbudget.hosts import HOSTS
from pytest_ctxbudget.hosts.names import what_is
from pytest_ctxbudget.markdown.blocks import without_code
from pytest_ctxbudget.markdown.pointers import is_document
from pytest_ctxbudget.model.budgets import Budget
from pytest_ctxbudget.model.config import TARGET
from pytest_ctxbudget.parts.places import line_at
from pytest_ctxbudget.suggestions.keys import front_of
from pytest_ctxbudget.trees.tree import Tree

MARKDOWN = (".md", ".mdc", ".markdown")

_HIDING_FILES = tuple(f"/{host.hiding_file.path}" for host in HOSTS.values() if host.hiding_file)
_LONE_IMPORT = re.compile(r"@\S+")
_PATHS_PER_COMMAND = 100
_FOR_PEOPLE = re.compile(
    r"readme\b|(?:contributing|changelog|license|code_of_conduct)\.", re.IGNORECASE
)
_PERSONAL = re.compile(r"\.(?:local|override)\.\w+$", re.IGNORECASE)
_COMMENT = re.compile(r"<!--(.{0,1000}?)-->", re.DOTALL)
_MARKER = re.compile(
    r"generat|managed|\bsync|\bedit|\bsource:|\b(?:begin|start|end)\b|_(?:begin|start|end)\b",
    re.IGNORECASE,
)
"""In a comment: a tool writes the file, or a region of it."""
_CLOSING = re.compile(r"^\s*/|(?:\b|_)(?<!start & )(?<!start and )end\b", re.IGNORECASE)
_BANNER = re.compile(
    r"generated(?:_\w+)?\W{0,3}(?:by|from|with|using|via|file|true)\b"
    r"|(?:auto\w*\W?|@|^\W*)generated|do(?: not|n.t) (?:edit|modify)(?:\W*$| by hand)"
    r"|(?:synced|copied|mirrored) from",
    re.IGNORECASE | re.MULTILINE,
)
"""At the top of a file. Further down, such words are mostly about other files."""
_BANNER_LINES = 8
_EVERY_LINE = range(sys.maxsize)
_ADMISSION = re.compile(
    r"this (?:file|document|section) (?:is|was|has been|gets|will be) [\w -]{0,20}"
    r"(?:generated|overwritten|managed|synced)"
    r"|(?:do not|don.t|never) (?:\w+[ -])?(?:edit|modify) this (?:file|document)"
    # After the name of some file, these words are about that.
    r"|^[^`\n]*(?:do not|don.t|never) (?:\w+[ -])?(?:edit|modify) by hand",
    re.IGNORECASE | re.MULTILINE,
)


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
        regions = _generated_regions(self._text(real))
        return regions == [_EVERY_LINE] or real in self._marked_generated

    def twins(self, real: str) -> list[str]:
        """The other agent files in its folder that have the very same text."""
        text, folder = self._text(real), posixpath.dirname(real)
        alike = self._files_by_body.get(_body(text), [])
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
        regions = _generated_regions(self._text(real))
        is_in_one = any(start < each.stop and each.start < stop for each in regions)
        if is_in_one or real in self._marked_generated:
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
        if _says_generated(text) or real in self._marked_generated:
            return "looks generated, in whole or in part"
        return self._copy(real)

    def _copy(self, real: str, edited_alike: Collection[str] = ()) -> str:
        """A script may keep two files in step, and some hosts drop a copy only if it is exact."""
        for twin in self._files_by_body.get(_body(self._text(real)), []):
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
            files[_body(self._text(real))].append(real)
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


def _body(text: str) -> str:
    return text[front_of(text).end :].strip()


def _says_generated(text: str) -> bool:
    frontmatter = text[: front_of(text).end]
    top = "\n".join(_body(text).split("\n", _BANNER_LINES)[:_BANNER_LINES])
    if _BANNER.search(frontmatter + top) or _ADMISSION.search(text):
        return True
    return any(_MARKER.search(comment) for comment in _COMMENT.findall(without_code(text)))


@functools.lru_cache(maxsize=8)
def _generated_regions(text: str) -> list[range]:
    """The lines that a tool writes: those between marker comments, or else all of them."""
    regions, outside = [], ""
    position, opened, earlier = 0, None, None
    for comment in _COMMENT.finditer(without_code(text)):
        if opened is None and earlier and _closes(comment[1], earlier[1]):
            opened = earlier.start()
            outside += text[position:opened]
        earlier = comment
        if opened is not None and _CLOSING.search(comment[1]):
            regions.append(range(line_at(text, opened), line_at(text, comment.end() - 1) + 1))
            position, opened = comment.end(), None
        elif opened is None and _MARKER.search(comment[1]):
            opened = comment.start()
            outside += text[position:opened]
    rest = text[position if opened is None else opened :]
    return [_EVERY_LINE] if _says_generated(outside + rest) else regions


def _closes(comment: str, earlier: str) -> bool:
    """As `end-notes` closes `notes-v1`, which is no marker by itself."""
    name = _CLOSING.sub("", comment).strip(" -:_")
    return bool(name) and name != comment.strip() and earlier.strip().startswith(name)
