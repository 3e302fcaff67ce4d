"""The working tree as a whole checkout would have it: the disk, filled in from git."""

import functools
import os
from collections.abc import Mapping, Sequence

from pytest_ctxbudget.model.errors import AbsentError
from pytest_ctxbudget.system.disk_paths import is_junction, is_link, make_link
from pytest_ctxbudget.trees.exports import Export
from pytest_ctxbudget.trees.git import Git
from pytest_ctxbudget.trees.index import Index, IndexEntry
from pytest_ctxbudget.trees.nodes import DiskNode, Node, NodeKind, VirtualFolder, name_of
from pytest_ctxbudget.trees.objects import SUBMODULE, Holder, Objects, real_bytes
from pytest_ctxbudget.trees.outline import Marks
from pytest_ctxbudget.trees.paths import folders_above, joined
from pytest_ctxbudget.trees.store import Store

_ENCODING = b"working-tree-encoding"
_NO_ENCODING = (b"unspecified", b"unset", b"set", b"")


class Checkout:
    """One repository's working tree. A submodule that is checked out has its own."""

    def __init__(self, index: Index, objects: Objects, holder: Holder) -> None:
        self.store = objects.store
        self.index = index
        self._objects = objects
        self._holder = holder
        self._home = objects.store.git.home

    def root(self) -> Node:
        return _CheckoutNode("folder", self._home, self, None)

    def filled_in(self, folder: str, on_disk: Mapping[str, Node]) -> Mapping[str, Node]:
        """A folder's listing, with what git has left off the disk."""
        listing = dict(on_disk)
        for name in self._names_in.get(folder, ()):
            path, present = joined(folder, name), on_disk.get(name)
            entry = self._entries.get(path)
            if entry and (not present or (entry.mode == SUBMODULE and _is_unfilled(present.disk))):
                listing[name] = self._objects.node(entry.mode, entry.oid, self._holder)
            elif present is None:
                listing[name] = VirtualFolder(functools.partial(self.filled_in, path, {}))
        return listing

    def nested(self, folder: str) -> "Checkout | None":
        index = self.index.nested(folder)
        if index is None or index.git is None:
            return None
        return Checkout(index, Objects(Store(index.git, self.store.cleanup)), self._holder)

    def path_of(self, disk: str) -> str:
        return name_of(disk[len(self._home) :]).replace(os.sep, "/").strip("/")

    def needs_copy(self) -> bool:
        """Whether a command would miss, on the disk, something that git can supply."""
        return any(
            entry.mode != SUBMODULE or self._holder(entry.oid)
            for entry in self._left_out().values()
        )

    def copy_to(self, folder: str) -> None:
        """Write the whole checkout.

        What git ignores can be vast, and a junction may lead anywhere, so both are only linked.
        """
        ignored = self.index.ignored_paths()

        def not_copied(parent: str, names: list[str]) -> list[str]:
            skipped = [
                name for name in names if name == ".git" or os.path.join(parent, name) == folder
            ]
            for name in set(names).difference(skipped):
                source = os.path.join(parent, name)
                if self.path_of(source) in ignored or is_junction(source):
                    copy = os.path.join(folder, os.path.relpath(source, self._home))
                    os.makedirs(os.path.dirname(copy), exist_ok=True)
                    make_link(source, copy)
                    skipped.append(name)
            return skipped

        import shutil  # Slow to import.

        shutil.copytree(self._home, folder, symlinks=True, ignore=not_copied, dirs_exist_ok=True)
        # A partial clone would download the rest of the repository, one file at a time.
        store = Store(self.store.git, self.store.cleanup)
        store.stop_fetching()
        with Export(folder, self._holder) as export:
            for path, entry in self._left_out().items():
                target = os.path.join(folder, os.fsdecode(path.encode()))
                direct = os.path.join(os.path.realpath(folder), os.path.relpath(target, folder))
                if os.path.realpath(target) != direct:
                    continue  # A link has replaced its folder.
                os.makedirs(os.path.dirname(target), exist_ok=True)
                try:
                    export.add(store, entry.mode, entry.oid, target)
                except AbsentError as error:
                    raise AbsentError(
                        f"a command needs the whole checkout, but {error.message}",
                        "Run `git sparse-checkout disable`.",
                    ) from None

    def _left_out(self) -> dict[str, IndexEntry]:
        """The sparse paths and submodules that are not on the disk."""
        left_out = {}
        for path, entry in self._entries.items():
            disk = os.path.join(self._home, os.fsdecode(path.encode()))
            if not os.path.lexists(disk) or (entry.mode == SUBMODULE and _is_unfilled(disk)):
                left_out[path] = entry
        return left_out

    @functools.cached_property
    def _entries(self) -> dict[str, IndexEntry]:
        return self.index.maybe_off_disk()

    @functools.cached_property
    def _names_in(self) -> dict[str, set[str]]:
        """For each folder, the names in it that lead to something that may be off the disk."""
        folders = {path.rpartition("/")[0] for path in self._entries} - {""}
        names: dict[str, set[str]] = {}
        for path in folders.union(self._entries, *map(folders_above, folders)):
            folder, _, name = path.rpartition("/")
            names.setdefault(folder, set()).add(name)
        return names


class _CheckoutNode(DiskNode):
    __slots__ = ("_checkout", "_encodings", "_parent", "_recodes")

    def __init__(
        self, kind: NodeKind, disk: str, checkout: Checkout, parent: "_CheckoutNode | None"
    ) -> None:
        super().__init__(kind, disk)
        self._checkout = checkout
        self._parent = parent
        self._recodes: bool | None = None
        self._encodings: dict[str, str] | None = None

    def read(self) -> bytes:
        return real_bytes(super().read(), self._checkout.store)

    def encoding(self) -> str | None:
        if self._parent is None or not self._parent._may_recode():
            return None
        return self._parent._declared_encodings().get(self.disk)

    def may_hold(self, marks: Marks) -> bool:
        return self._checkout.index.may_hold(self._checkout.path_of(self.disk), marks)

    def _list(self) -> Mapping[str, Node]:
        on_disk = super()._list()
        folder = self._checkout.path_of(self.disk)
        if folder and ".git" in on_disk and (nested := self._checkout.nested(folder)):
            return nested.root().children()
        return self._checkout.filled_in(folder, on_disk)

    def _child(self, kind: NodeKind, disk: str) -> Node:
        return _CheckoutNode(kind, disk, self._checkout, self)

    def _may_recode(self) -> bool:
        """Whether a file in this folder may have a `working-tree-encoding`.

        Git is asked only below a .gitattributes that has the word, which few do.
        """
        if self._recodes is None:
            rules = self.children().get(".gitattributes")
            own = rules is not None and rules.kind == "file" and _ENCODING in rules.read()
            self._recodes = own or (self._parent is not None and self._parent._may_recode())
        return self._recodes

    def _declared_encodings(self) -> dict[str, str]:
        """The encoding of each file in this folder that has one, by its path on disk."""
        if self._encodings is None:
            files = [
                node.disk for node in self.children().values() if node.kind == "file" and node.disk
            ]
            self._encodings = _ask_for_encodings(self._checkout.store.git, files)
        return self._encodings


def is_checked_out(node: Node) -> bool:
    """Whether the disk holds the very bytes that the node gives."""
    if isinstance(node, _CheckoutNode):
        return node.read() == DiskNode.read(node)
    return bool(node.disk)


def _ask_for_encodings(git: Git, files: Sequence[str]) -> dict[str, str]:
    """The encoding that .gitattributes gives each of these files on disk, where it gives one."""
    paths = b"".join(os.fsencode(os.path.relpath(file, git.home)) + b"\0" for file in files)
    done = git.attempt("check-attr", "-z", "--stdin", _ENCODING.decode(), standard_input=paths)
    values = zip(files, done.stdout.split(b"\0")[2::3], strict=False)
    return {file: os.fsdecode(value) for file, value in values if value not in _NO_ENCODING}


def _is_unfilled(submodule: str) -> bool:
    """Whether a submodule's folder holds no checkout.

    A stray file such as .DS_Store does not make it a checkout.
    """
    if is_link(submodule) or not os.access(os.path.join(submodule, ""), os.R_OK):
        return False
    names = os.listdir(submodule)
    if ".git" in names:
        return len(names) == 1
    return all(name.startswith(".") for name in names)
