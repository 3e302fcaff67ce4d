"""The files and folders that a tree is made of."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from typing import Literal

from pytest_ctxbudget.model.encoding import MAX_BYTES, decode
from pytest_ctxbudget.model.errors import AbsentError, UnreadableError
from pytest_ctxbudget.system.disk_paths import is_junction, link_target
from pytest_ctxbudget.trees.lfs import refuse_pointer
from pytest_ctxbudget.trees.outline import Marks

NodeKind = Literal["file", "folder", "link", "special", "outside"]
_LONGEST_MARK = 4


def name_of(raw: str | bytes) -> str:
    """One spelling for a name, whatever the locale and however the system composes accents."""
    data = os.fsencode(raw)
    if data.isascii():
        return data.decode()
    return unicodedata.normalize("NFC", data.decode("utf-8", "backslashreplace"))


def by_name(entries: Iterable[tuple[bytes, "Node"]]) -> dict[str, "Node"]:
    """A folder's listing. Where two names differ only in how accents are composed, both stay."""
    listing: dict[str, Node] = {}
    for raw, node in sorted(entries, key=lambda entry: entry[0], reverse=True):
        name = name_of(raw)
        if name in listing:
            name = raw.decode("ascii", "backslashreplace")
        listing[name] = node
    return listing


class Node:
    """A file, a folder or a link, wherever it is stored.

    A file is read once and a folder is listed once, however many budgets ask.
    """

    __slots__ = ("_children", "_opening", "_text", "disk", "kind")
    is_pinned = False
    """Whether it is a submodule of a commit."""

    def __init__(self, kind: NodeKind, disk: str = "") -> None:
        self.kind = kind
        self.disk = disk
        self._children: Mapping[str, Node] | None = None
        self._text: str | UnreadableError | None = None
        self._opening: bytes | None = None

    def children(self) -> Mapping[str, "Node"]:
        if self._children is None:
            self._children = self._list()
        return self._children

    @property
    def was_measured(self) -> bool:
        """Whether anything has asked for its text."""
        return self._text is not None

    def text(self) -> str:
        if self._text is None:
            try:
                data = self.read()
                self._opening = data[:_LONGEST_MARK]
                refuse_pointer(data)
                self._text = decode(data, self.encoding())
            except UnreadableError as error:
                self._text = type(error)(*error.args)
        if isinstance(self._text, str):
            return self._text
        raise type(self._text)(*self._text.args)

    def has_byte_order_mark(self, marks: tuple[bytes, ...]) -> bool:
        """Whether the saved file opens with one of these marks, which its text has lost."""
        if self._opening is None:
            self._opening = self.read()[:_LONGEST_MARK]
        return self._opening.startswith(marks)

    def read(self) -> bytes:
        """A file's bytes, cut just past the bound on size; or where a link points."""
        raise NotImplementedError

    def encoding(self) -> str | None:
        """The encoding that git is told its bytes have."""
        return None

    def may_hold(self, marks: Marks) -> bool:
        """For a folder: false if no path below it, that git does not ignore, has such a mark."""
        return True

    def missing_commit(self) -> str | None:
        """For a submodule that cannot be read, the commit that this clone lacks."""
        return None

    def _list(self) -> Mapping[str, "Node"]:
        raise NotImplementedError


class DiskNode(Node):
    """A node that is read from the disk."""

    __slots__ = ()

    def read(self) -> bytes:
        if self.kind == "special":
            raise UnreadableError("is a device, a pipe or a socket. Exclude it, or name a file.")
        try:
            if self.kind == "link":
                return os.fsencode(link_target(self.disk))
            with open(self.disk, "rb", buffering=0) as stream:
                is_small = os.fstat(stream.fileno()).st_size <= MAX_BYTES
                return stream.readall() if is_small else stream.read(MAX_BYTES + 1)
        except OSError as error:
            raise _cannot_read(error) from None

    def _list(self) -> Mapping[str, Node]:
        try:
            with os.scandir(self.disk) as entries:
                listing = {entry.name: self._child(_kind(entry), entry.path) for entry in entries}
        except OSError as error:
            raise _cannot_read(error) from None
        if "".join(listing).isascii():
            return dict(sorted(listing.items(), reverse=True))
        return by_name((os.fsencode(name), node) for name, node in listing.items())

    def _child(self, kind: NodeKind, disk: str) -> Node:
        return DiskNode(kind, disk)


class TextNode(Node):
    """A file whose text is held in memory, such as an edit that is being tried."""

    __slots__ = ("_data",)

    def __init__(self, text: str) -> None:
        super().__init__("file")
        self._data = text.encode()

    def read(self) -> bytes:
        return self._data


class OutsideNode(Node):
    """Where a path or a link that leaves the repository ends. It is never read."""

    __slots__ = ()

    def read(self) -> bytes:
        raise UnreadableError(
            "leads outside the repository, so it is not read. Move the text in, or exclude it."
        )


class AbsentNode(Node):
    """Any path in a submodule that cannot be read. It may be a file, so reading it must fail."""

    __slots__ = ("_commit", "_submodule")

    def __init__(self, submodule: str, commit: str) -> None:
        super().__init__("file")
        self._submodule = submodule
        self._commit = commit

    def missing_commit(self) -> str:
        return self._commit

    def read(self) -> bytes:
        raise AbsentError(
            f"needs the submodule {self._submodule}, which is not checked out at "
            f"{self._commit[:7]}.",
            "Run `git submodule update --init --recursive`, or `git fetch` in the submodule for "
            "another commit. With actions/checkout, set `submodules: recursive`.",
        )


class VirtualFolder(Node):
    """A folder whose listing is made when it is first needed."""

    __slots__ = ("_make",)

    def __init__(self, make: Callable[[], Mapping[str, Node]], disk: str = "") -> None:
        super().__init__("folder", disk)
        self._make = make

    def _list(self) -> Mapping[str, Node]:
        return self._make()


def graft(folder: Node | None, changes: Mapping[str, Node | None]) -> Node:
    """A copy of the folder with the nodes at these paths replaced, or removed by `None`."""
    children = dict(folder.children()) if folder and folder.kind == "folder" else {}
    below: dict[str, dict[str, Node | None]] = {}
    for path, node in changes.items():
        name, _, rest = path.partition("/")
        if rest:
            below.setdefault(name, {})[rest] = node
        elif node is None:
            children.pop(name, None)
        else:
            children[name] = node
    for name, deeper in below.items():
        children[name] = graft(children.get(name), deeper)
    return VirtualFolder(lambda: children, folder.disk if folder else "")


def _kind(entry: "os.DirEntry[str]") -> NodeKind:
    if entry.is_symlink():
        return "link"
    if entry.is_dir():
        return "link" if is_junction(entry) else "folder"
    return "file" if entry.is_file() else "special"


def _cannot_read(error: OSError) -> UnreadableError:
    return UnreadableError(f"cannot be read: {error.strerror}. Check its permissions.")
