"""One view of the repository, in the paths that ceilings.toml uses."""

import os
import posixpath
import unicodedata
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from pytest_ctxbudget.model.config import TARGET
from pytest_ctxbudget.model.errors import AbsentError, DecodingError, NotTextError, UnreadableError
from pytest_ctxbudget.trees.binary_files import is_binary, is_named_as_binary
from pytest_ctxbudget.trees.index import Index
from pytest_ctxbudget.trees.nodes import AbsentNode, Node, OutsideNode, graft, name_of
from pytest_ctxbudget.trees.outline import Marks, has_mark
from pytest_ctxbudget.trees.paths import folders_above, joined

T = TypeVar("T")

_ANY_FILE = "*"
_MAX_LINKS = 40
_LONGEST_PATH = 4096


class Place(NamedTuple):
    """Where a path leads, and what is there, if anything."""

    real: str
    """The path from the repository's root, with links followed."""
    node: Node | None

    @property
    def kind(self) -> str:
        return self.node.kind if self.node else "missing"

    @property
    def absent(self) -> bool:
        """Whether it is, or lies in, a submodule that cannot be read."""
        return self.node is not None and self.node.missing_commit() is not None


class Origin(NamedTuple):
    """Where a tree's files come from."""

    home: str
    """The repository's root on disk."""
    folder: str
    """The folder of ceilings.toml, from that root."""
    directory: Callable[[], str]
    """That folder in a copy on disk, for commands to run in."""
    git_index: Index
    mounts: dict[str, str]
    """Each folder on disk that a link may lead into, and its path in the tree."""
    answers: dict[Hashable, Any]
    """What each command gave, so that none runs twice."""
    run_programs: bool
    """Whether the commands and servers that ceilings.toml declares may be started or asked."""

    def folder_to_run(self, declared_by: str) -> str:
        """The folder in which a table's program is to run. Raises if programs are not allowed."""
        if not self.run_programs:
            raise UnreadableError(
                f"The program of {declared_by} was not run.",
                "If you trust this repository, add --run-programs.",
            )
        return self.directory()


class _Remembered(NamedTuple):
    """A result, with what the work on it added to `Tree.touched` and `Tree.requested`."""

    result: Any
    touched: set[str]
    requested: set[str]


class Tree:
    """The files of one revision or checkout, with a record of which were looked at.

    Paths are relative to the folder of ceilings.toml, and case-sensitive on every system.
    """

    def __init__(self, root: Node, origin: Origin) -> None:
        self.root = root
        self.origin = origin
        self.touched: set[str] = set()
        """What results depend on, so that they can be reused where none of it has changed.

        It has the real paths looked at, the folders listed (with a final slash), and searches.
        """
        self.requested: set[str] = set()
        """The real path of each file asked for, present or not. Writing there may move a figure."""
        self.absences: dict[str, UnreadableError] = {}
        """Each file that was asked for and that this clone lacks, by its real path."""
        self._places = {"": Place("", root)}
        self._located: dict[str, Place] = {}
        self._links: dict[str, Place] = {}
        self._following: set[str] = set()
        self._sought: set[str] = set()
        self._memo: dict[Hashable, _Remembered] = {}

    def text(self, path: str) -> str:
        place = self.locate(path)
        node = place.node
        if place.absent:
            node = self.child(place, "").node  # Reading this names the missing submodule.
        try:
            if node is None:
                raise NotTextError("does not exist, or is a broken link.")
            if node.kind == "folder":
                raise NotTextError("is a folder, not a file.")
            return node.text()
        except AbsentError as error:
            if is_named_as_binary(path) and not place.absent:
                raise NotTextError("is a binary file.").about(path) from None
            self.absences[place.real] = error.about(path)
            raise error.about(path) from None
        except DecodingError as error:
            if node and is_binary(path, node.read()):
                raise NotTextError("is a binary file.").about(path) from None
            raise error.about(path) from None
        except UnreadableError as error:
            raise error.about(path) from None

    def content(self, path: str) -> str | bytes | None:
        """For comparing: the text, the bytes if it is not text, or `None` if it is no file."""
        node = self.locate(path).node
        if node is None or node.kind != "file":
            return None
        try:
            return node.text()
        except AbsentError as error:
            raise error.about(path) from None
        except UnreadableError:
            return node.read()

    def locate(self, path: str) -> Place:
        """Where a path leads, with links followed."""
        place = self._located.get(path)
        if place is None:
            rooted = self.rooted(path)
            place = Place(path, OutsideNode("outside")) if rooted is None else self.at(rooted)
            self._located[path] = place
        self.record_request(place.real)
        return place

    def record_request(self, real: str) -> None:
        """Note that a result depends on what is at this real path."""
        self.touched.add(real)
        self.requested.add(real)

    def ignored(self, path: str) -> bool:
        """Whether git ignores it, or the file that it links to."""
        ignores, rooted = self.origin.git_index.ignores, self.rooted(path)
        # Git refuses a question about a path above its root.
        return rooted is not None and (ignores(rooted) or ignores(self.locate(path).real))

    def rooted(self, path: str) -> str | None:
        """The same path from the repository's root, or `None` if it leaves the repository."""
        # Composing a long run of accents takes quadratic time.
        if not path.isascii() and len(path) <= _LONGEST_PATH:
            path = unicodedata.normalize("NFC", path)
        in_target = path.startswith(TARGET)
        folder = "" if in_target else self.origin.folder
        rooted = posixpath.normpath(posixpath.join(folder, path) if folder else path)
        leaves = rooted == ".." or rooted.startswith(("../", "/")) or path[1:3] == ":/"
        if leaves or (in_target and not rooted.startswith(TARGET)):
            return None
        return "" if rooted == "." else rooted

    def shown(self, rooted: str) -> str:
        """The reverse of `rooted`: the path from the folder of ceilings.toml."""
        if not self.origin.folder or rooted.startswith(TARGET):
            return rooted or "."
        if rooted.startswith(f"{self.origin.folder}/"):
            return rooted[len(self.origin.folder) + 1 :]
        return posixpath.relpath(f"/{rooted}", f"/{self.origin.folder}")

    def join(self, folder: str, path: str) -> str:
        """The one spelling of a path that is written relative to a folder."""
        joined = posixpath.join(folder, path)
        rooted = self.rooted(joined)
        return joined if rooted is None else self.shown(rooted)

    def disk_path(self, real: str) -> str:
        """Where a file is, or would be, in the user's checkout."""
        missing: list[str] = []
        while True:
            node = self.at(real).node
            if node and node.disk:
                return os.path.join(node.disk, *missing)
            if not real:
                return os.path.join(self.origin.home, *missing)
            real, _, name = real.rpartition("/")
            missing.insert(0, os.fsdecode(name.encode()))

    def at(self, rooted: str) -> Place:
        """Like `locate`, but from the repository's root, and without recording the look."""
        place = self._places.get(rooted)
        if place is None:
            folder, _, name = rooted.rpartition("/")
            place = self.child(self._places.get(folder) or self._descend(folder), name)
            self._places[rooted] = place
        return place

    def listing(self, folder: Place) -> Mapping[str, Node]:
        self.touched.add(f"{folder.real}/")
        return self._children(folder)

    def shared_entries(self, folder: Place) -> tuple[list[str], list[Place]]:
        """The sorted names of a folder's files, and its folders, as a clone would have them.

        That leaves out what git ignores, installs and other repositories. A link counts as a file.
        """
        index = self.origin.git_index
        files, folders = [], []
        for name, node in self.listing(folder).items():
            if name == ".git":
                continue
            if node.kind != "folder":
                files.append(name)
                continue
            inner = Place(joined(folder.real, name), node)
            is_install = not folder.real and name.startswith(TARGET)
            if not (is_install or node.is_pinned or index.outside_history(inner.real)):
                folders.append(inner)
        return sorted(index.not_ignored(folder.real, files)), folders

    def shared_files(self) -> Iterator[str]:
        """The real path of each file that a clone would have, a folder's own files first."""
        pending = [self.at("")]
        while pending:
            folder = pending.pop()
            names, folders = self.shared_entries(folder)
            yield from (joined(folder.real, name) for name in names)
            pending += folders

    def worth_searching(self, folder: Place, marks: Marks) -> list[str]:
        """The sorted names in a folder that have one of the marks, or may lead to one that has."""
        self._sought.update(marks)
        self.touched.update(map(_search_for, marks))
        links = self.origin.git_index.links

        def may_lead_on(name: str, node: Node) -> bool:
            if node.kind == "folder":
                return node.may_hold(marks)
            return node.kind != "file" or joined(folder.real, name) in links

        listing = self.listing(folder).items()
        return sorted(
            name for name, node in listing if has_mark(name, marks) or may_lead_on(name, node)
        )

    def child(self, folder: Place, name: str) -> Place:
        """Where a name in a folder leads."""
        real, above = joined(folder.real, name), folder.node
        if above is None or above.kind == "outside":
            return Place(real, above)
        if commit := above.missing_commit():
            if above.kind == "file":  # Already inside the missing submodule.
                return Place(real, above)
            return Place(real, AbsentNode(folder.real, commit))
        node = self._children(folder).get(name)
        if node and (node.kind == "link" or self._is_checked_out_link(real, node)):
            return self._links.get(real) or self._follow(real, node)
        return Place(real, node)

    def grafted(self, changes: Mapping[str, Node | None]) -> "Tree":
        """A tree with the nodes at these real paths replaced, or removed by `None`."""
        tree = Tree(graft(self.root, changes), self.origin)
        tree.absences = self.absences
        return tree

    def edited(self, changes: Mapping[str, Node | None]) -> "Tree":
        """Like `grafted`, but work that the changes cannot affect is not done again."""
        tree, changed = self.grafted(changes), set(changes)
        for real, new in changes.items():
            folder, _, name = real.rpartition("/")
            old = self._children(self.at(folder)).get(name)
            kinds = {node.kind for node in (old, new) if node}
            # Any path may lead somewhere else once a link or a whole folder has changed.
            if kinds - {"file"} or real in self.origin.git_index.links:
                return tree
            if not (old and new):
                around = ("", *folders_above(real), real)
                changed |= {*around, *(f"{path}/" for path in around)}
        tree.inherit(self, changed)
        return tree

    def remember(self, key: Hashable, work: Callable[[], T]) -> T:
        """Do the work once, and keep its result for as long as what it looked at is the same."""
        if key not in self._memo:
            outer_touched, self.touched = self.touched, set()
            outer_requested, self.requested = self.requested, set()
            try:
                self._memo[key] = _Remembered(work(), self.touched, self.requested)
            finally:
                outer_touched |= self.touched
                outer_requested |= self.requested
                self.touched, self.requested = outer_touched, outer_requested
        kept = self._memo[key]
        self.touched |= kept.touched
        self.requested |= kept.requested
        result: T = kept.result
        return result

    def ask(self, key: Hashable, declared_by: str, command: Callable[[str], T]) -> T:
        """Run a command once, in the folder of ceilings.toml. It may read any file."""
        self.touched.add(_ANY_FILE)
        if key not in self.origin.answers:
            self.origin.answers[key] = command(self.origin.folder_to_run(declared_by))
        answer: T = self.origin.answers[key]
        return answer

    def inherit(self, earlier: "Tree", changed: set[str]) -> None:
        """Take over what an earlier revision remembered, where none of its paths changed.

        `changed` has a path that came or went both with and without a final slash.
        """
        came_or_went = [path for path in changed if f"{path}/" in changed]
        stale = changed | {_ANY_FILE}
        for mark in earlier._sought:
            if any(has_mark(path, (mark,)) for path in came_or_went):
                stale.add(_search_for(mark))
        self._sought = set(earlier._sought)
        self._memo = {
            key: kept for key, kept in earlier._memo.items() if stale.isdisjoint(kept.touched)
        }

    def _descend(self, rooted: str) -> Place:
        place = self._places[""]
        names = rooted.split("/")
        for index, name in enumerate(names):
            if place.kind != "folder":
                return self.child(place, "/".join(names[index:]))
            place = self.child(place, name)
        self._places[rooted] = place
        return place

    def _children(self, folder: Place) -> Mapping[str, Node]:
        if folder.node is None or folder.node.kind != "folder":
            return {}
        try:
            return folder.node.children()
        except UnreadableError as error:
            raise error.about(self.shown(folder.real)) from None

    def _is_checked_out_link(self, real: str, node: Node) -> bool:
        """Whether a plain file stands for a link.

        Without symlink support, git writes a link as a file that holds the target.
        """
        index = self.origin.git_index
        return node.kind == "file" and real in index.links and index.holds_link(real, node.read())

    def _follow(self, real: str, link: Node) -> Place:
        if real in self._following or len(self._following) >= _MAX_LINKS:
            return Place(real, None)
        location = link.disk or os.path.join(self.origin.home, os.fsdecode(real.encode()))
        try:
            target = os.fsdecode(link.read().replace(b"\0", b""))
        except UnreadableError as error:
            raise error.about(self.shown(real)) from None
        first, *rest = f"{target}/".split("/../")
        self._following.add(real)
        try:
            place = self._reach(real, os.path.join(os.path.dirname(location), first or "/"))
            # In `a/../b`, where `a` is a link too, `..` leaves the folder that it leads to.
            for steps in rest:
                left = (place.node and place.node.disk) or self.disk_path(place.real)
                place = self._reach(real, os.path.join(left, f"../{steps}"))
        finally:
            self._following.discard(real)
        self._links[real] = place
        return place

    def _reach(self, link: str, path: str) -> Place:
        """Where a link leads, given its target on disk."""
        path = os.path.normpath(path)
        rooted = self._mounted(path)
        if rooted is None:
            rooted = self._mounted(os.path.realpath(path))
        return Place(link, OutsideNode("outside", path)) if rooted is None else self.at(rooted)

    def _mounted(self, path: str) -> str | None:
        """The path in the tree for a path on disk, or `None` if it lies outside."""
        # The newest first, because a temporary folder may lie inside the repository.
        for folder, rooted in reversed(self.origin.mounts.items()):
            if path == folder or path.startswith(os.path.join(folder, "")):
                below = name_of(path[len(folder) :]).replace(os.sep, "/").strip("/")
                return f"{rooted}/{below}".strip("/")
        return None


def _search_for(mark: str) -> str:
    """How `Tree.touched` records that folders were passed over for lack of this mark."""
    return f"**/{mark}/"
