"""Sections that can load later: with the files that they are about, or behind a pointer."""

from collections.abc import Iterator

from pytest_ctxbudget.suggestions import headings
from pytest_ctxbudget.suggestions.candidates import Candidate, LineEdit
from pytest_ctxbudget.suggestions.departures import Departure, departure_of
from pytest_ctxbudget.suggestions.loaded_files import RULE, LoadedFile, lines_in
from pytest_ctxbudget.suggestions.moves import (
    Excerpt,
    TextMove,
    left_behind,
    obstacle_to_cuts,
    to_document,
    to_scope,
)
from pytest_ctxbudget.suggestions.named_paths import scope_of
from pytest_ctxbudget.suggestions.passages import line_ranges
from pytest_ctxbudget.suggestions.topics import Topic
from pytest_ctxbudget.suggestions.triggers import when_about

_LEAST_TO_MOVE = 140
"""In tokens. Less does not pay for a new file and its pointer."""
_LEAST_WITH_PLAIN_RULES = 220
_LEAST_WITH_AN_EXTRACT = 450
"""Rules that are in two places are harder to keep up."""
_LEAST_TO_SCOPE = 120
_LEAST_OF_AN_OVERVIEW = 400
"""Every task starts from what the project is, so a short account of that earns its place."""
_LEAST_OF_A_LAYOUT = 250
"""Many tasks would read a short map of the code anyway, at the price of a call."""
_MOST_SCOPES_TRIED = 40
"""Each try loads the hosts again. Later sections are offered behind a pointer instead."""
_POINTED = "behind a line that says when to read it"


def is_a_short_overview(file: LoadedFile, topic: Topic) -> bool:
    every = [each for section in topic.sections for each in section.body]
    return headings.is_overview(topic.title) and not file.weighs(every, _LEAST_OF_AN_OVERVIEW)


def scoped(file: LoadedFile, topic: Topic, scopes_tried: Iterator[int]) -> Candidate | None:
    if topic.head.need == "occasion":
        # The folder that it names holds an example or a tool, and the work is elsewhere.
        return None
    departure = departure_of(topic, is_scoped=True)
    if any(each.need in ("conduct", "everyday") for each in departure.sections):
        return None
    if not (departure.is_tidy() and _is_worth_it(file, departure, _LEAST_TO_SCOPE)):
        return None
    scopes = {
        tuple(scope_of(file.subject.tree, file.folder, section.heading, section.body))
        for section in departure.sections
    }
    scope = scopes.pop()
    if scopes or not scope or next(scopes_tried) > _MOST_SCOPES_TRIED:
        return None
    move = to_scope(file.subject, _excerpt(file, departure), scope)
    if move is None:
        return None
    cut = _moved(file, departure, move, f"to load with `{scope[0]}`")
    loses = f"{lines_in(departure.passages())}, in tasks that do not touch `{scope[0]}`."
    return cut._replace(loses=loses, safe=True)


def pointed(file: LoadedFile, departure: Departure) -> Candidate | None:
    topic = departure.topic
    if is_a_short_overview(file, topic) or not _is_worth_it(file, departure, _least_of(topic)):
        return None
    going = departure.sections
    parts = [part for part in topic.parts() if part.head is not topic.head]
    inner = [part.title for part in parts if any(each in going for each in part.sections)]
    when = when_about(topic.title, inner, topic.head.section.parent_title)
    excerpt = _excerpt(file, departure)
    if move := to_document(file.subject, excerpt, when):
        return _moved(file, departure, move, _POINTED)
    # The patch may not edit this file, so these edits only measure the cut.
    edits = [LineEdit(file.path, *each) for each in excerpt.ranges]
    edits[0] = edits[0]._replace(text=left_behind("docs/topic.md", when, excerpt.extract) + "\n\n")
    cut = _moved(file, departure, TextMove(tuple(edits), ("a document",)), _POINTED)
    if why := obstacle_to_cuts(file.subject, file.path, edits):
        cut = cut._replace(action=f"{cut.action} Not in the patch: {why}.")
    return cut._replace(change="manual")


def _least_of(topic: Topic) -> int:
    """The opening of a chapter sums it up, and so does a short account of the design."""
    is_an_opening = topic.head.section.has_subsections and len(topic.sections) == 1
    if is_an_opening or "architecture" in topic.title.lower():
        return _LEAST_OF_AN_OVERVIEW
    return _LEAST_OF_A_LAYOUT if headings.is_layout(topic.title) else _LEAST_TO_MOVE


def _is_worth_it(file: LoadedFile, departure: Departure, least_tokens: int) -> bool:
    if departure.extract():
        with_rules = _LEAST_WITH_PLAIN_RULES if departure.is_plain() else _LEAST_WITH_AN_EXTRACT
        least_tokens = max(least_tokens, with_rules)
    return file.weighs(departure.passages(), least_tokens)


def _excerpt(file: LoadedFile, departure: Departure) -> Excerpt:
    ranges = line_ranges(file.lines, departure.passages())
    return Excerpt(file.path, ranges, departure.topic.title, departure.extract())


def _moved(file: LoadedFile, departure: Departure, move: TextMove, how: str) -> Candidate:
    topic, going = departure.topic, departure.passages()
    what = f'"{topic.title}"' if topic.is_all(going) else f'the reference text of "{topic.title}"'
    action = f"Move {what} to {' and '.join(move.homes)}, {how}."
    if departure.extract():
        action += " Its plain rules and commands stay."
    loses = f"{lines_in(going)}, until a task calls for them."
    line = topic.head.heading.start
    return Candidate(
        RULE, file.path, line, action, loses, move.edits, change="move", about=topic.title
    )
