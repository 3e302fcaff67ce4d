"""The edits that move some lines out of a file that is always loaded.

Each host that had a line can still reach it: it loads the new file, or is left a pointer.
"""

import itertools
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pytest_ctxbudget.hosts import HOSTS
from pytest_ctxbudget.model.budgets import Budget
from pytest_ctxbudget.suggestions import homes, relinking
from pytest_ctxbudget.suggestions.candidates import LineEdit, Subject
from pytest_ctxbudget.suggestions.excerpts import Extraction, headed, without_links
from pytest_ctxbudget.suggestions.headings import is_numbered
from pytest_ctxbudget.suggestions.homes import Home
from pytest_ctxbudget.suggestions.overlay import lines_of
from pytest_ctxbudget.suggestions.ownership import Ownership
from pytest_ctxbudget.suggestions.patch import obstacle_to_edits
from pytest_ctxbudget.suggestions.reach import Reach
from pytest_ctxbudget.suggestions.triggers import when_about


class Excerpt(NamedTuple):
    """The lines to move."""

    path: str
    ranges: Sequence[tuple[int, int]]
    """Each from its first line up to, but not including, its last, as in a `LineEdit`.

    Headings need no care: one goes if all under it goes, and is copied if only some does.
    """
    title: str
    """The section's heading, without its marks."""
    extract: str = ""
    """The rules among the lines, which are left in their place too."""


class TextMove(NamedTuple):
    edits: tuple[LineEdit, ...]
    homes: tuple[str, ...]
    """The files that get the text."""
    left: str = ""
    """What is left in its place: a pointer if some reader needs one, and the extract."""


def left_behind(path: str, when: str, extract: str) -> str:
    """A pointer to a path, if `when` says when to follow it, and an extract of the text."""
    pointer = f"Read `{path}` {when}." if when else ""
    if not extract:
        return pointer
    opening = f"{pointer} From it, keep in mind:" if when else f"From `{path}`, keep in mind:"
    return f"{opening}\n\n{extract}"


def to_document(subject: Subject, excerpt: Excerpt, when: str = "") -> TextMove | None:
    """Move lines to a new document, behind a pointer. `None` if the file must be left alone.

    `when` ends "Read the document ...", as in "before you cut a release". The title is the default.
    """
    mover = _mover(subject, excerpt)
    home = mover and homes.document(subject.tree, mover.names, mover.file_name)
    if not (mover and home):
        return None
    move = mover.move([home], mover.arrival(home), when or when_about(excerpt.title))
    return move if mover.is_shorter(move) else None


def to_scope(subject: Subject, excerpt: Excerpt, scope: Sequence[str]) -> TextMove | None:
    """Move lines to where they load with some files. `None` if no host would load them there.

    `scope` has folders, each with a final slash, or globs, from the folder of ceilings.toml.
    """
    mover = _mover(subject, excerpt)
    if mover is None or not mover.hosts or not mover.is_at_the_start():
        return None
    # Hosts differ on whether `*.py` matches at any depth.
    scope = [each if "/" in each else f"**/{each}" for each in scope]
    when = "before you work on " + " or ".join(f"`{each}`" for each in scope)
    reach = Reach(subject, [_a_file_in(each) for each in scope])
    missing = {host.name for host in mover.hosts}
    chosen: list[Home] = []
    arrivals: list[LineEdit] = []
    for home in _homes_for(subject, mover, scope):
        if chosen and all(HOSTS[name].loads_only_at_start for name in missing):
            break
        for holders, edits in mover.ways_into(home, chosen):
            trial = mover.move(holders, arrivals + edits, when)
            reals = [subject.tree.at(each.path).real for each in holders]
            gained = missing & reach.hosts_loading(reals, trial.edits)
            if any(not (chosen and HOSTS[name].loads_only_at_start) for name in gained):
                chosen, arrivals, missing = holders, arrivals + edits, missing - gained
                break
    if not chosen:
        return None
    move = mover.move(chosen, arrivals, when if missing or mover.needs_a_pointer() else "")
    return move if mover.is_shorter(move) else None


def ownership_in(subject: Subject) -> Ownership:
    return _payers(subject).ownership


def twins_of(subject: Subject, path: str) -> list[str]:
    """The files beside it that are exact copies, as a `CLAUDE.md` often is of `AGENTS.md`."""
    tree = subject.tree
    return list(map(tree.shown, ownership_in(subject).twins(tree.locate(path).real)))


def in_step(subject: Subject, path: str, edits: Sequence[LineEdit]) -> tuple[LineEdit, ...]:
    """The edits, with those of a file made in its twins too, so that they stay copies."""
    tree = subject.tree
    own = [edit for edit in edits if tree.locate(edit.path).real == tree.locate(path).real]
    mirrored = [edit._replace(path=twin) for twin in twins_of(subject, path) for edit in own]
    return (*edits, *mirrored)


def obstacle_to_cuts(subject: Subject, path: str, cuts: Sequence[LineEdit]) -> str:
    """Why no patch can take these lines from a file and its twins, as a clause. Else empty."""
    return obstacle_to_edits(subject.tree, ownership_in(subject), in_step(subject, path, cuts))


def _a_file_in(scope: str) -> str:
    """A path that a folder or a glob covers. It need not exist."""
    if scope.endswith("/"):
        return f"{scope}file"
    first_choices = re.sub(r"\{([^{},]*)[^{}]*\}", r"\1", scope)
    return re.sub(r"\*+|\?", "x", first_choices)


def _homes_for(subject: Subject, mover: "_Mover", scope: Sequence[str]) -> Iterator[Home]:
    """The forms that a scope can take. That of the file which the text leaves comes first."""
    tree = subject.tree
    nested: list[Home] = []
    if len(scope) == 1 and scope[0].endswith("/") and tree.locate(scope[0]).kind == "folder":
        # A start in the folder would load a nested file, and pay more than it does now.
        starts = (f"{each.start}/" for each in mover.starts)
        if not any(start.startswith(scope[0]) for start in starts):
            nested = homes.nested_files(tree, mover.hosts, tree.locate(scope[0]).real)
    rules = homes.scoped_rules(tree, mover.hosts, scope, mover.file_name)
    own_names = set(map(posixpath.basename, mover.names))
    if any(posixpath.basename(home.path) in own_names for home in nested):
        return itertools.chain(nested, rules)
    return itertools.chain(rules, nested)


class _Payers:
    """The starts that always load each file, and the paths by which they do. By real path."""

    def __init__(self, subject: Subject) -> None:
        budgets = (*subject.budgets, *subject.others)
        self.starts = [budget for budget in budgets if budget.traits.is_host]
        self.ownership = Ownership(subject.tree, self.starts)
        self.hosts: dict[str, list[Budget]] = {}
        self.paths: dict[str, set[str]] = {}
        for start in self.starts:
            for part in subject.whole_files(start):
                if start.name in HOSTS:
                    self.hosts.setdefault(part.real, []).append(start)
            for part in start.parts:
                if not part.piece:
                    self.paths.setdefault(part.real, set()).add(part.path)
        self.first_with_title: dict[str, str] = {}
        for real in sorted(self.hosts):
            for heading in headed(subject.tree.text(subject.tree.shown(real))).headings:
                self.first_with_title.setdefault(heading.title, real)


def _payers(subject: Subject) -> _Payers:
    labels = (budget.label for budget in subject.budgets)
    return subject.tree.remember(("payers", *labels), lambda: _Payers(subject))


def _mover(subject: Subject, excerpt: Excerpt) -> "_Mover | None":
    """`None` if there is nothing to move, or the patch may not edit those lines."""
    tree = subject.tree
    payers = _payers(subject)
    text = tree.text(excerpt.path)
    document = headed(text)
    # The text that stays may use a label too, so its definition is copied and not moved.
    definitions = relinking.definition_lines(text)
    numbers = [number for start, stop in excerpt.ranges for number in range(start, stop)]
    numbers = [number for number in numbers if document.line(number) not in definitions]
    cuts = [LineEdit(excerpt.path, start, stop) for start, stop in excerpt.ranges]
    if not any(map(document.is_content, numbers)):
        return None
    if obstacle_to_cuts(subject, excerpt.path, cuts):
        return None
    lines = Extraction(document, numbers, excerpt.title)
    return _Mover(subject, payers, excerpt, lines)


class _Mover:
    """Writes the edits of one move. Paths are from the repository's root, except in edits."""

    def __init__(
        self, subject: Subject, payers: _Payers, excerpt: Excerpt, lines: Extraction
    ) -> None:
        self._subject = subject
        self._tree = tree = subject.tree
        self._ownership = payers.ownership
        self._path = excerpt.path
        self._extract = excerpt.extract
        self._lines = lines
        self._title = lines.top.title if lines.top else excerpt.title
        real = tree.locate(excerpt.path).real
        links = sorted(tree.rooted(path) or real for path in payers.paths.get(real, ()))
        self.names = list(dict.fromkeys([real, *links]))
        first = payers.first_with_title.get(self._title, real)
        self._title_is_taken = first not in (real, *self._ownership.twins(real))
        """Whether a move from another loaded file could ask for the same name."""
        self.starts = payers.starts
        self.hosts = sorted(payers.hosts.get(real, []), key=lambda host: host.name)
        """Those that pay for the file when they start in the folder of ceilings.toml."""

    @property
    def file_name(self) -> str:
        """From the title. Where two sections have the same, the one above it or the file joins."""
        top, title = self._lines.top, self._title
        if top and top.parent and self._lines.document.title_counts[title] > 1:
            title = f"{top.parent.title} {title}"
        name = homes.file_name(without_links(title))
        if self._title_is_taken:
            stem = posixpath.splitext(posixpath.basename(self._path))[0]
            name += "-" + homes.file_name(f"from {stem}")
        return name

    def is_at_the_start(self) -> bool:
        """Whether the file is in the folder of ceilings.toml, above which readers are unknown."""
        return not self._tree.shown(self.names[0]).startswith("../")

    def needs_a_pointer(self) -> bool:
        """Whether one must stay even if every host loads the text by itself."""
        is_for_any_program = "AGENTS.md" in map(posixpath.basename, self.names)
        # A start in a sub-folder may not look for nested files and rules where the first does.
        has_other_starts = any(start.name not in HOSTS for start in self.starts)
        return (
            is_for_any_program
            or has_other_starts
            or any(HOSTS[host.name].loads_only_at_start for host in self.hosts)
            or self._lines.may_empty_its_parent()
            or is_numbered(self._title)  # The others would have a gap.
        )

    def is_shorter(self, move: TextMove) -> bool:
        count = self._subject.count
        return count(move.left) < count(self._lines.leaving())

    def ways_into(
        self, home: Home, chosen: list[Home]
    ) -> Iterator[tuple[list[Home], list[LineEdit]]]:
        """The files that would hold the text, and the new edits. An import beats a second copy."""
        tree = self._tree
        place = tree.at(home.path)
        if place.real in (self.names[0], *(tree.at(each.path).real for each in chosen)):
            return
        if place.node and headed(tree.text(tree.shown(home.path))).title_counts[self._title]:
            return  # It has such a section already, which a person must merge with this one.
        if chosen and home.is_nested and place.node is None:
            line = f"@{relinking.relative(chosen[0].path, home.path)}\n"
            yield chosen, [LineEdit(tree.shown(home.path), 1, 1, line)]
        edits = self.arrival(home)
        if not obstacle_to_edits(tree, self._ownership, edits):
            yield [*chosen, home], edits

    def arrival(self, home: Home) -> list[LineEdit]:
        """The edits that put the text in a file.

        A new file's opening is an edit of its own, so that two moves can share it.
        """
        tree, path = self._tree, self._tree.shown(home.path)
        level = 2 if home.is_nested else 1
        body = self._lines.body(level)
        if definitions := relinking.definitions_for(body, tree.text(self._path)):
            body += f"\n{definitions}"
        text = f"{'#' * level} {self._title}\n\n{body}"
        real = tree.at(home.path).real
        text = relinking.relocated(tree, text, self.names, real, self._anchors_taken())
        if tree.at(home.path).node:
            end = len(lines_of(tree.text(path))) + 1
            return [LineEdit(path, end, end, f"\n{text}")]
        if home.is_nested:
            opening, rest = f"# {posixpath.dirname(home.path)}\n", f"\n{text}"
        else:
            title, _, rest = text.partition("\n")
            opening = f"{home.frontmatter}{title}\n"
        return [LineEdit(path, 1, 1, opening), LineEdit(path, 1, 1, rest)]

    def move(self, holders: Sequence[Home], arrivals: Sequence[LineEdit], when: str) -> TextMove:
        """The whole move. It leaves a pointer if `when` says when to follow it."""
        tree, first = self._tree, holders[0].path
        # A host that imports a skill's file does not tell the agent of that skill's folder.
        skill = "" if self.hosts else homes.skill_around(tree, self.names[0])
        written = first.removeprefix(f"{skill}/")
        left = left_behind(written, when, self._extract)
        gone = self._lines.gone(keeps_top=bool(left))
        edits = (*self._lines.removal(self._path, left), *arrivals)
        edits += tuple(self._redirections(tree.at(first).real, gone))
        return TextMove(edits, tuple(tree.shown(home.path) for home in holders), left)

    def _anchors_taken(self) -> dict[str, str]:
        """The anchor of each heading that goes with the text, and what it is in a new file."""
        taken = [self._lines.headings[line] for line in sorted(self._lines.headings)]
        alone = headed("".join(f"# {heading.title}\n" for heading in taken)).headings
        return {old.anchor: new.anchor for old, new in zip(taken, alone, strict=True)}

    def _redirections(self, home: str, gone: set[int]) -> Iterator[LineEdit]:
        """Mend the links to each heading that leaves, in the files that may be edited."""
        leaving = [heading for line, heading in self._lines.headings.items() if line in gone]
        if not leaving:
            return
        twins = self._ownership.twins(self.names[0])
        by_anchor = relinking.links_to_headings(self._tree, [*self.names, *twins])
        links = [link for heading in sorted(leaving) for link in by_anchor.get(heading.anchor, [])]
        links = [link for link in links if link.real not in twins]  # They follow the file itself.
        staying = [link for link in links if link.real != self.names[0] or link.line not in gone]
        for edit in relinking.redirections(self._tree, staying, home, self._anchors_taken()):
            if not obstacle_to_cuts(self._subject, self._path, [edit]):
                yield edit
