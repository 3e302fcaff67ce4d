"""Edits as a patch for `git apply`, true to the bytes on disk."""

import difflib
import functools
import io
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pytest_ctxbudget.model.encoding import decode_as_saved
from pytest_ctxbudget.suggestions.candidates import Candidate, LineEdit
from pytest_ctxbudget.suggestions.homes import can_be_made
from pytest_ctxbudget.suggestions.overlay import edited, edits_by_file, line_end, removed_links
from pytest_ctxbudget.suggestions.ownership import Ownership, is_shared
from pytest_ctxbudget.trees.tree import Tree

_NO_FILE = b"/dev/null"
_NEEDS_QUOTES = re.compile(rb'[^!-~]|["\\]')


def obstacle(tree: Tree, ownership: Ownership, candidate: Candidate) -> str:
    """Why the patch cannot edit a candidate's files, as a clause. Empty if it can.

    A mechanical cut goes in unasked, so it is held to more than one that must be picked.
    """
    if candidate.mechanical:
        for real in edits_by_file(tree, [candidate]):
            if objection := ownership.objection(real):
                return f"{tree.shown(real)} {objection}"
    for link in removed_links(tree, [candidate]):
        if not is_shared(tree, link):
            return f"{tree.shown(link)} is personal, or not tracked here"
    edits = [edit for edit in candidate.edits if edit.path not in candidate.unlinks]
    return obstacle_to_edits(tree, ownership, edits)


def obstacle_to_edits(tree: Tree, ownership: Ownership, edits: Sequence[LineEdit]) -> str:
    """Why the patch cannot make edits that the user picks, as a clause. Empty if it can."""
    files_by_change: dict[object, set[str]] = {}
    for edit in edits:
        files_by_change.setdefault(edit[1:], set()).add(tree.locate(edit.path).real)
    for edit in edits:
        real, node = tree.locate(edit.path)
        alike = files_by_change[edit[1:]]
        if node is None:
            if not can_be_made(tree, real):
                return f"{tree.shown(real)} cannot be made where git would track it"
        elif objection := ownership.objection_to_pick(real, edit.start, edit.stop, alike):
            return f"{tree.shown(real)} {objection}"
        elif not tree.remember(("plain", real), functools.partial(_is_plain_file, tree, real)):
            return f"{tree.shown(real)} is not checked out as plain UTF-8"
    return ""


def patch(tree: Tree, candidates: Sequence[Candidate]) -> bytes:
    """Paths are from the repository's root, with links followed."""
    links = removed_links(tree, candidates)
    pieces: list[bytes] = []
    for link in sorted(links):
        pieces += _link_removal(tree, link)
    for real, edits in sorted(edits_by_file(tree, candidates).items()):
        node = None if real in links else tree.at(real).node
        if node is None:
            text = edited("", edits).replace("\n", _line_end_for(tree, candidates, edits[0]))
            pieces += _diff(_name(tree, real), None, text.encode(), b"new file mode 100644\n")
        else:
            before = node.read()
            saved = decode_as_saved(before)
            pieces += _diff(_name(tree, real), before, saved.encode(edited(saved.text, edits)))
    return b"".join(pieces)


def _name(tree: Tree, real: str) -> bytes:
    """As the disk spells it. A link is not followed."""
    folder, _, name = real.rpartition("/")
    node = tree.listing(tree.at(folder)).get(name)
    path = node.disk if node and node.disk else tree.disk_path(real)
    return os.fsencode(os.path.relpath(path, tree.origin.home).replace(os.sep, "/"))


def _link_removal(tree: Tree, link: str) -> Iterator[bytes]:
    """Without symlink support, git writes a link as a file that holds the target."""
    name = _name(tree, link)
    path = Path(tree.origin.home, os.fsdecode(name))
    target = os.fsencode(os.readlink(path)) if path.is_symlink() else path.read_bytes()
    mode = b"120000" if link in tree.origin.git_index.links else b"100644"
    return _diff(name, target, None, b"deleted file mode %s\n" % mode)


def _line_end_for(tree: Tree, candidates: Sequence[Candidate], creation: LineEdit) -> str:
    """A new file gets the line ends of the file that its cut is about."""
    maker = next(each for each in candidates if creation in each.edits)
    place = tree.locate(maker.path)
    if place.node is None or place.kind != "file":
        return "\n"
    return line_end(place.node.read().decode(errors="replace"))


def _is_plain_file(tree: Tree, real: str) -> bool:
    """Git takes UTF-16 for binary, and a file whose lines end in CR for one line."""
    node = tree.locate(tree.shown(real)).node
    if node is None:
        return False
    if node.encoding() or not os.path.isfile(tree.disk_path(real)):
        return False
    saved = decode_as_saved(node.read())
    return saved.codec == "utf-8" and saved.text.replace("\r\n", "\n") == node.text()


def _diff(
    name: bytes, before: bytes | None, after: bytes | None, mode: bytes = b""
) -> Iterator[bytes]:
    """`None` is the side on which the file does not exist, and `mode` is the line that says so."""
    if before == after:
        return
    old, new = _quoted(b"a/" + name), _quoted(b"b/" + name)
    yield b"diff --git %s %s\n%s" % (old, new, mode)
    old = _NO_FILE if before is None else old
    new = _NO_FILE if after is None else new
    sides = io.BytesIO(before or b"").readlines(), io.BytesIO(after or b"").readlines()
    for line in difflib.diff_bytes(difflib.unified_diff, *sides, old, new):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _quoted(name: bytes) -> bytes:
    escaped = _NEEDS_QUOTES.sub(lambda found: b"\\%03o" % ord(found[0]), name)
    return name if escaped == name else b'"%s"' % escaped
