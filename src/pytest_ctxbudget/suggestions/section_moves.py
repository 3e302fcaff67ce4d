"""Sections that can load later: with the files that they are about, or behind a pointer."""

from collections.abc import Iterator, Sequence

from pytest_ctxbudget.suggestions import headings
from pytest_ctxbudget.suggestions.candidates import Candidate, LineEdit
from pytest_ctxbudget.suggestions.loaded_files import RULE, LoadedFile, lines_in
from pytest_ctxbudget.suggestions.moves import (
    Excerpt,
    TextMove,
    obstacle_to_cuts,
    to_document,
    to_scope,
)
from pytest_ctxbudget.suggestions.named_paths import scope_of
from pytest_ctxbudget.suggestions.passages import Passage, line_ranges
from pytest_ctxbudget.suggestions.topics import Topic

_LEAST_TO_MOVE = 140
"""In tokens. Less does not pay for a new file and its pointer."""
_LEAST_TO_SPLIT = 220
"""A section that is left in two places is harder to keep up."""
_LEAST_TO_SCOPE = 120
_LEAST_OF_AN_OVERVIEW = 400
"""Every task starts from what the project is, so a short account of that earns its place."""
_LEAST_OF_A_LAYOUT = 250
"""Many tasks would read a short map of the code anyway, at the price of a call."""
_MOST_LABELS = 5
_MOST_SCOPES_TRIED = 40
"""Each try loads the hosts again. Later sections are offered behind a pointer instead."""
_ONLY_AN_EXTRACT = ". What follows is only an extract, and the rest is there"
"""What stays would otherwise read as the whole, with holes."""
_POINTED = "behind a line that says when to read it"


def is_a_short_overview(file: LoadedFile, topic: Topic) -> bool:
    is_overview = headings.is_overview(topic.title)
    return is_overview and not file.weighs(topic.reference(), _LEAST_OF_AN_OVERVIEW)


def scoped(file: LoadedFile, topic: Topic, scopes_tried: Iterator[int]) -> Candidate | None:
    if headings.is_a_recipe(topic.title):
        return None  # The folder that it names holds an example, and the new code goes elsewhere.
    going = [each for section in topic.sections for each in section.scopable]
    least = _LEAST_TO_SCOPE if topic.is_all(going) else _LEAST_TO_MOVE
    if not file.weighs(going, least):
        return None
    scopes = {
        tuple(scope_of(file.subject.tree, file.folder, section.heading, section.body))
        for section in topic.sections
        if section.scopable
    }
    scope = scopes.pop()
    if scopes or not scope or next(scopes_tried) > _MOST_SCOPES_TRIED:
        return None
    move = to_scope(file.subject, _excerpt(file, topic, going), scope)
    if move is None:
        return None
    cut = _moved(
        file, topic, going, move, f"to load with `{scope[0]}`", is_whole=topic.is_all(going)
    )
    loses = f"{lines_in(going)}, in tasks that do not touch `{scope[0]}`."
    return cut._replace(loses=loses, safe=True)


def pointed(file: LoadedFile, topic: Topic) -> Candidate | None:
    going = topic.reference()
    if is_a_short_overview(file, topic):
        return None
    is_whole = topic.is_all(going)
    least = _LEAST_TO_MOVE if is_whole else _LEAST_TO_SPLIT
    if headings.is_layout(topic.title):
        least = _LEAST_OF_A_LAYOUT
    if not file.weighs(going, least):
        return None
    moving = [each for each in topic.sections if each.chars_leaving]
    inner = [each.title for each in moving if each is not topic.head]
    if not inner:
        inner = topic.head.labels[:_MOST_LABELS]
    when = headings.when_about(topic.title, inner)
    if topic.is_split():
        when += _ONLY_AN_EXTRACT
    excerpt = _excerpt(file, topic, going)
    if move := to_document(file.subject, excerpt, when):
        return _moved(file, topic, going, move, _POINTED, is_whole=is_whole)
    # The patch may not edit this file, so these edits only measure the cut.
    edits = [LineEdit(file.path, *each) for each in excerpt.ranges]
    edits[0] = edits[0]._replace(text=f"Read `docs/topic.md` {when}.\n\n{edits[0].text}")
    by_hand = TextMove(tuple(edits), ("a document",))
    cut = _moved(file, topic, going, by_hand, _POINTED, is_whole=is_whole)
    if why := obstacle_to_cuts(file.subject, file.path, edits):
        cut = cut._replace(action=f"{cut.action} Not in the patch: {why}.")
    return cut._replace(change="manual")


def _excerpt(file: LoadedFile, topic: Topic, going: Sequence[Passage]) -> Excerpt:
    context = [line for each in topic.context_of(going) for line in range(each.start, each.stop)]
    return Excerpt(file.path, line_ranges(file.lines, going), topic.title, context)


def _moved(
    file: LoadedFile,
    topic: Topic,
    going: Sequence[Passage],
    move: TextMove,
    how: str,
    *,
    is_whole: bool,
) -> Candidate:
    what = f'"{topic.title}"' if is_whole else f'the reference text of "{topic.title}"'
    action = f"Move {what} to {' and '.join(move.homes)}, {how}."
    if not is_whole:
        action += " Its prohibitions and standing orders stay."
    loses = f"{lines_in(going)}, until a task calls for them."
    line = topic.head.heading.start
    return Candidate(
        RULE, file.path, line, action, loses, move.edits, change="move", about=topic.title
    )
