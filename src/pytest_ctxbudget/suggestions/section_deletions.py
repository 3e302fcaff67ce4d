"""Sections that are better deleted than moved: dead text, tours and tables of contents."""

import re
from collections import Counter
from collections.abc import Sequence

from pytest_ctxbudget.suggestions import ties
from pytest_ctxbudget.suggestions.candidates import Candidate, LineEdit
from pytest_ctxbudget.suggestions.loaded_files import RULE, LoadedFile, lines_in
from pytest_ctxbudget.suggestions.named_paths import tour_in
from pytest_ctxbudget.suggestions.passages import Passage, line_ranges
from pytest_ctxbudget.suggestions.reading import ReadSection
from pytest_ctxbudget.suggestions.topics import Topic

_LEAST_TO_DELETE = 80
"""In tokens."""
_LEAST_AMONG_PEERS = 200
"""An overview that loses one short subsection is only lopsided."""
_LEAST_DEAD_PATHS = 2
_LINK_TO_A_HEADING = re.compile(r"[\s\d.*+-]*+\[[^\]]++\]\(#[^)]*+\)\s*+")


def dead_text(file: LoadedFile, topic: Topic, dead: Counter[int]) -> Candidate | None:
    """Delete a topic's reference text, if every one of the several paths in it is gone."""
    going = [each for section in topic.sections for each in section.description]
    gone = sum(dead[line] for each in going for line in range(each.start, each.stop))
    named = sum("/" in word for each in going for word in each.text.split())
    if gone < max(named, len(going) / 2, _LEAST_DEAD_PATHS):
        return None
    action = f'Delete the dead text in "{topic.title}": the {gone} paths that it cites are gone.'
    return _deletion(file, topic, going, action, "about files that were deleted")


def table_of_contents(file: LoadedFile, topic: Topic) -> Candidate | None:
    head = topic.head
    lines = [line for each in head.body for line in each.text.split("\n") if line.strip("- ")]
    if len(topic.sections) > 1 or not all(map(_LINK_TO_A_HEADING.fullmatch, lines)):
        return None
    action = f'Delete "{topic.title}": an agent gets the whole file, with its headings.'
    return _deletion(file, topic, [head.heading, *head.body], action, "of links to headings")


def tour_of(file: LoadedFile, section: ReadSection) -> list[Passage]:
    """Its tour of folders, less the lines that what stays is nested under."""
    if section.need != "subject":
        return []
    tour = tour_in(file.subject.tree, file.folder, section.description)
    going = ties.free_of(section.body, set(section.body).difference(tour)) if tour else []
    return [] if ties.leaves_a_stray_item(section.body, going) else going


def deleted_tour(
    file: LoadedFile, topic: Topic, tours: Sequence[tuple[ReadSection, list[Passage]]]
) -> Candidate | None:
    going = [each for _, tour in tours for each in tour]
    toured = [section.heading for section, tour in tours if tour]
    for section, tour in tours:
        rest = [each for each in section.body if each not in tour]
        if tour and all(each.is_ruled_line for each in rest):
            going += [section.heading, *rest]
    if not topic.is_all(going):
        going = [each for each in going if each != topic.head.heading]
        if not (topic.head.heading in toured or file.weighs(going, _LEAST_AMONG_PEERS)):
            return None
    action = f'Delete the tour of folders in "{topic.title}": a listing shows them.'
    return _deletion(file, topic, going, action, "of labels for folders and files")


def _deletion(
    file: LoadedFile, topic: Topic, going: Sequence[Passage], action: str, lost: str
) -> Candidate | None:
    if not file.weighs(going, _LEAST_TO_DELETE):
        return None
    return Candidate(
        RULE,
        file.path,
        topic.head.heading.start,
        action,
        f"{lines_in(going)} {lost}, for good.",
        tuple(LineEdit(file.path, *each) for each in line_ranges(file.lines, going)),
        change="delete",
        safe=True,
        about=f"delete {topic.title}",
    )
