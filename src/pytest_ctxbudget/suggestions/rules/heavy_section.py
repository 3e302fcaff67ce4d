"""Sections that are always loaded, and could be scoped, pointed to or deleted."""

import itertools
import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from pytest_ctxbudget.budgets.dead_references import dead_references, missing_paths_in
from pytest_ctxbudget.model.words import amount
from pytest_ctxbudget.suggestions import headings, ties
from pytest_ctxbudget.suggestions.candidates import Candidate, LineEdit, Subject
from pytest_ctxbudget.suggestions.moves import Excerpt, TextMove, to_document, to_scope
from pytest_ctxbudget.suggestions.named_paths import names_a_place, scope_of, tour_in
from pytest_ctxbudget.suggestions.ownership import is_for_agents
from pytest_ctxbudget.suggestions.passages import Passage, line_ranges
from pytest_ctxbudget.suggestions.reading import ReadSection
from pytest_ctxbudget.suggestions.rules.eager_import import imports_in
from pytest_ctxbudget.suggestions.topics import Topic, topics

_RULE = "heavy-section"
_LEAST_TO_MOVE = 140
"""In tokens. Less does not pay for a new file and its pointer."""
_LEAST_TO_SPLIT = 220
"""A section that is left in two places is harder to keep up."""
_LEAST_TO_TRIM = 320
"""Sentences that are taken out of a paragraph need the closest reading."""
_LEAST_TO_SCOPE = 120
_LEAST_TO_GATHER = 30
_LEAST_OF_AN_OVERVIEW = 400
"""Every task starts from what the project is, so a short account of that earns its place."""
_LEAST_TO_DELETE = 80
_LEAST_DEAD_PATHS = 2
_MOST_GATHERED = 12
"""One pointer names them all."""
_MOST_LABELS = 5
_MOST_SCOPES_TRIED = 40
"""Each try loads the hosts again. Later sections are offered behind a pointer instead."""
_ONLY_AN_EXTRACT = ". Of what it covers, only the rules and commands are repeated below"
"""What stays would otherwise read as the whole, with holes."""
_POINTED = "behind a line that says when to read it"


def find(subject: Subject) -> Iterator[Candidate]:
    dead_lines = _dead_lines(subject)
    scopes_tried = itertools.count(1)
    for part in subject.loaded_files().values():
        if part.what != "reference" and is_for_agents(part.path):
            can_scope = part.what in ("instructions", "rule")
            document = _LoadedFile(subject, part.path, scopes_tried, can_scope=can_scope)
            for cut in document.cuts(dead_lines[part.real]):
                yield _past_a_cap(subject, part.real, cut)


def _dead_lines(subject: Subject) -> dict[str, Counter[int]]:
    """For each loaded file, how many paths on each line git saw deleted, and not just renamed."""
    tree, loaded = subject.tree, subject.loaded_files()
    lines: dict[str, Counter[int]] = {real: Counter() for real in loaded}
    if not subject.reads_history:
        return lines
    paths = {real: part.path for real, part in loaded.items() if is_for_agents(part.path)}
    missing = missing_paths_in(tree, paths)
    for each in dead_references(tree.origin.git_index.git, tree, missing):
        if each.removal and not each.new_path:
            lines[each.file][each.citation.line] += 1
    return lines


def _past_a_cap(subject: Subject, real: str, cut: Candidate) -> Candidate:
    """A host that cuts a file short saves nothing at first, and gets text that it now lacks."""
    for budget in subject.budgets:
        is_capped = any(found.rule == "instructions-cap" for found in budget.findings)
        lines_sent = sum(part.text.count("\n") for part in budget.sent if part.real == real)
        if is_capped and cut.line < lines_sent:
            lines = subject.tree.text(cut.path).split("\n")
            own = [edit for edit in cut.edits if edit.path == cut.path]
            gone = [line for edit in own for line in lines[edit.start - 1 : edit.stop - 1]]
            action = f"{cut.action} It makes room for text that {budget.name} now cuts off."
            return cut._replace(action=action, makes_room=subject.count("\n".join(gone)))
    return cut


class _LoadedFile:
    def __init__(
        self, subject: Subject, path: str, scopes_tried: Iterator[int], *, can_scope: bool
    ) -> None:
        self.scopes_tried = scopes_tried
        self.subject = subject
        self.path = path
        self.can_scope = can_scope
        self.lines = subject.tree.text(path).split("\n")
        # Files in a program's own folder, such as .claude, name paths from the root.
        self.folder = "" if path.startswith(".") else posixpath.dirname(path)

    def cuts(self, dead: Counter[int]) -> Iterator[Candidate]:
        import_lines = {site.line for site in imports_in(self.subject.tree, self.path)}
        small: list[Topic] = []
        for topic in topics("\n".join(self.lines), import_lines):
            going = topic.reference()
            if self._is_a_short_overview(topic):
                continue
            deletion = self._dead_text(topic, dead) or self._contents(topic)
            cuts = [deletion] if deletion else list(self._cuts_of(topic))
            yield from cuts
            is_plain = topic.is_all(going) and not any(each.has_commands for each in topic.sections)
            if is_plain and not cuts and self._weighs(going, _LEAST_TO_GATHER):
                small.append(topic.narrowed())
        if gathered := self._gathered(small[:_MOST_GATHERED]):
            yield gathered

    def _cuts_of(self, topic: Topic) -> Iterator[Candidate]:
        """Tours are deleted, what is about one place is scoped, and the rest is pointed to."""
        tree = self.subject.tree
        tours = [(each, self._tour(each)) for each in topic.sections]
        if deletion := self._deleted_tour(topic, tours):
            yield deletion
            topic = topic.without([section for section, tour in tours if tour])
        if scoped := self._scoped(topic):
            yield scoped
            return
        for section in topic.sections if len(topic.sections) > 1 else ():
            # Text that goes with its neighbours is not taken from them for a path in passing.
            is_apart = not section.reference or names_a_place(tree, self.folder, section.heading)
            if headings.is_step(section.title):
                continue
            if is_apart and (scoped := self._scoped(Topic(section, [section]))):
                yield scoped
                topic = topic.without([section])
        if pointed := self._pointed(topic):
            yield pointed

    def _is_a_short_overview(self, topic: Topic) -> bool:
        is_overview = headings.is_overview(topic.title)
        return is_overview and not self._weighs(topic.reference(), _LEAST_OF_AN_OVERVIEW)

    def _tour(self, section: ReadSection) -> list[Passage]:
        """Its tour of folders, less the lines that what stays is nested under."""
        tour = tour_in(self.subject.tree, self.folder, section.reference)
        return ties.free_of(section.body, set(section.body).difference(tour)) if tour else []

    def _dead_text(self, topic: Topic, dead: Counter[int]) -> Candidate | None:
        """Delete a topic's reference text, if every one of the several paths in it is gone."""
        going = topic.reference()
        gone = sum(dead[line] for each in going for line in range(each.start, each.stop))
        named = sum("/" in word for each in going for word in each.text.split())
        if gone < max(named, len(going) / 2, _LEAST_DEAD_PATHS):
            return None
        action = (
            f'Delete the dead text in "{topic.title}": the {gone} paths that it cites are gone.'
        )
        return self._deletion(topic, going, action, "about files that were deleted")

    def _contents(self, topic: Topic) -> Candidate | None:
        head = topic.head
        if len(topic.sections) > 1 or not head.is_table_of_contents:
            return None
        action = f'Delete "{topic.title}": an agent gets the whole file, with its headings.'
        return self._deletion(topic, [head.heading, *head.body], action, "of links to headings")

    def _deleted_tour(
        self, topic: Topic, tours: Sequence[tuple[ReadSection, list[Passage]]]
    ) -> Candidate | None:
        going = [each for _, tour in tours for each in tour]
        going += [section.heading for section, tour in tours if tour and tour == section.body]
        if not topic.is_all(going):
            going = [each for each in going if each != topic.head.heading]
        action = f'Delete the tour of folders in "{topic.title}": a listing shows them.'
        return self._deletion(topic, going, action, "of labels for folders and files")

    def _deletion(
        self, topic: Topic, going: Sequence[Passage], action: str, lost: str
    ) -> Candidate | None:
        if not self._weighs(going, _LEAST_TO_DELETE):
            return None
        return Candidate(
            _RULE,
            self.path,
            topic.head.heading.start,
            action,
            f"{_lines(going)} {lost}, for good.",
            tuple(LineEdit(self.path, *each) for each in line_ranges(self.lines, going)),
            change="delete",
            safe=True,
            about=f"delete {topic.title}",
        )

    def _scoped(self, topic: Topic) -> Candidate | None:
        going = [each for section in topic.sections for each in section.scopable]
        least = _LEAST_TO_SCOPE if topic.is_all(going) else _LEAST_TO_MOVE
        if not self.can_scope or not self._weighs(going, least):
            return None
        scopes = {
            tuple(scope_of(self.subject.tree, self.folder, section.heading, section.body))
            for section in topic.sections
            if section.scopable
        }
        scope = scopes.pop()
        if scopes or not scope or next(self.scopes_tried) > _MOST_SCOPES_TRIED:
            return None
        move = to_scope(self.subject, self._excerpt(topic, going, {}), scope)
        if move is None:
            return None
        cut = self._moved(
            topic, going, move, f"to load with `{scope[0]}`", is_whole=topic.is_all(going)
        )
        loses = f"{_lines(going)}, in tasks that do not touch `{scope[0]}`."
        return cut._replace(loses=loses, safe=True)

    def _pointed(self, topic: Topic) -> Candidate | None:
        topic = topic.narrowed()
        going = topic.reference()
        if self._is_a_short_overview(topic):
            return None
        is_whole = topic.is_all(going)
        remnants = topic.remnants()
        least = _LEAST_TO_MOVE if is_whole else _LEAST_TO_SPLIT
        if remnants:
            going += remnants
            least = _LEAST_TO_TRIM + self.subject.count("\n".join(remnants.values()))
        if not self._weighs(going, least):
            return None
        moving = [each for each in topic.sections if each.chars_leaving]
        inner = [each.title for each in moving if each is not topic.head]
        if is_whole and not inner:
            inner = topic.head.labels[:_MOST_LABELS]
        when = headings.when_about(topic.title, inner)
        if not is_whole:
            when += _ONLY_AN_EXTRACT
        excerpt = self._excerpt(topic, going, remnants)
        if move := to_document(self.subject, excerpt, when):
            return self._moved(topic, going, move, _POINTED, is_whole=is_whole)
        # The patch may not edit this file, so these edits only measure the cut.
        edits = [*(LineEdit(self.path, *each) for each in excerpt.ranges), *excerpt.trims]
        edits[0] = edits[0]._replace(text=f"Read `docs/topic.md` {when}.\n\n{edits[0].text}")
        by_hand = TextMove(tuple(edits), ("a document",))
        cut = self._moved(topic, going, by_hand, _POINTED, is_whole=is_whole)
        return cut._replace(change="manual")

    def _gathered(self, small: Sequence[Topic]) -> Candidate | None:
        """Topics that are too short to pay for a pointer each share one."""
        going = [each for topic in small for each in topic.reference()]
        if not self._weighs(going, _LEAST_TO_SPLIT):
            return None
        titles = [topic.title for topic in small]
        ranges = line_ranges(self.lines, going)
        excerpt = Excerpt(self.path, ranges, "Reference", is_gathered=True)
        move = to_document(self.subject, excerpt, headings.when_about_any(titles))
        if move is None:
            return None
        what = f"{len(small)} short sections ({'; '.join(titles)})"
        return Candidate(
            _RULE,
            self.path,
            small[0].head.heading.start,
            f"Move {what} to {move.homes[0]}, {_POINTED}.",
            f"{_lines(going)}, until a task calls for them.",
            move.edits,
            change="move",
            about="short sections",
        )

    def _excerpt(
        self, topic: Topic, going: Sequence[Passage], remnants: Mapping[Passage, str]
    ) -> Excerpt:
        copied = [*topic.context_of(going), *remnants]
        return Excerpt(
            self.path,
            line_ranges(self.lines, (each for each in going if each not in remnants)),
            topic.title,
            context=[line for each in copied for line in range(each.start, each.stop)],
            trims=[
                LineEdit(self.path, each.start, each.stop, f"{text}\n")
                for each, text in sorted(remnants.items())
            ],
        )

    def _moved(
        self, topic: Topic, going: Sequence[Passage], move: TextMove, how: str, *, is_whole: bool
    ) -> Candidate:
        what = f'"{topic.title}"' if is_whole else f'the reference text of "{topic.title}"'
        action = f"Move {what} to {' and '.join(move.homes)}, {how}."
        if not is_whole:
            action += " Its prohibitions and standing orders stay."
        loses = f"{_lines(going)}, until a task calls for them."
        line = topic.head.heading.start
        return Candidate(
            _RULE, self.path, line, action, loses, move.edits, change="move", about=topic.title
        )

    def _weighs(self, some: Sequence[Passage], least: int) -> bool:
        return bool(some) and self.subject.count("\n".join(each.text for each in some)) >= least


def _lines(some: Sequence[Passage]) -> str:
    return amount(sum(each.stop - each.start for each in some), "lines")
