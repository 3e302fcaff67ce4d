"""The sections of a topic that can go to one file, and what they leave behind."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pytest_ctxbudget.suggestions import headings
from pytest_ctxbudget.suggestions.extracts import extract
from pytest_ctxbudget.suggestions.passages import Passage, chars_in
from pytest_ctxbudget.suggestions.reading import ReadSection
from pytest_ctxbudget.suggestions.topics import Topic

_LEAST_CHANCE = 0.68
"""Of all that goes, by its size."""
_LEAST_CHANCE_OF_A_PART = 0.4
"""Of one section among those that go. Left behind, it would have nothing around it."""
_LEAST_CHANCE_OF_A_DESCRIPTION = 0.15
_SHARE_THAT_IS_MOST = 0.6
_MOST_SHARE_OF_AN_EXTRACT = 0.25
"""Where rules run all through a text, others in it are likely worded as facts."""
_MOST_SHARE_OF_A_PART = 0.7
_MOST_CHARS_OF_A_DOCUMENT = 12_000
"""Each task that follows a pointer reads all that is behind it."""


class Departure(NamedTuple):
    topic: Topic
    extracts: Sequence[tuple[ReadSection, str]]
    """Each section that goes, with what it leaves behind."""

    @property
    def sections(self) -> list[ReadSection]:
        return [section for section, _ in self.extracts]

    @property
    def chars(self) -> int:
        return chars_in(self.passages())

    def passages(self) -> list[Passage]:
        return [each for section in self.sections for each in section.movable]

    def extract(self) -> str:
        """What they all leave behind. A subsection's heading goes, so its title becomes a label."""
        return "\n\n".join(
            text if section is self.topic.head else f"**{headings.bare(section.title)}**\n\n{text}"
            for section, text in self.extracts
            if text
        )

    def is_likely(self) -> bool:
        """Whether it is most of its topic, and on the whole only some tasks need it."""
        likely_chars = sum(each.chars * each.chance for each in self.sections)
        is_most = self.chars > self.topic.chars * _SHARE_THAT_IS_MOST
        return is_most and likely_chars >= self.chars * _LEAST_CHANCE

    def is_plain(self) -> bool:
        """Whether each section that leaves rules behind has them plainly apart from the rest."""
        return all(section.is_plain_reference for section, text in self.extracts if text)

    def is_tidy(self) -> bool:
        """Whether what stays is short, and has no stray number and no word on what has left."""
        head, going = self.topic.head, {each.heading for each in self.sections}
        staying = [each for each in self.topic.sections if each.body and each.heading not in going]
        if any(headings.is_numbered(each.title) for each in staying if each is not head):
            return False
        if head in staying and head.section.looks_ahead:
            return False
        return self.is_plain() or len(self.extract()) <= self.chars * _MOST_SHARE_OF_AN_EXTRACT


def to_point_to(topic: Topic) -> Iterator[Departure]:
    """The whole topic, if most of it can leave. Else each part that can, by itself."""
    departure = departure_of(topic, is_scoped=False)
    parts = topic.parts() if topic.can_be_parted() else []
    is_too_long = bool(parts) and departure.chars > _MOST_CHARS_OF_A_DOCUMENT
    if departure.is_likely() and departure.is_tidy() and not is_too_long:
        yield departure
    else:
        for part in parts:
            yield from to_point_to(part)


def departure_of(topic: Topic, *, is_scoped: bool) -> Departure:
    """The sections that can go, if they go together."""
    extracts = []
    for section in topic.sections:
        if not _may_go(section, topic) or (section.has_loose_orders and not is_scoped):
            continue
        holds = section.holds
        text = extract(section.movable, holds.bound if is_scoped else holds.bound | holds.orders)
        if text is None:
            continue
        is_shorter = (
            section.is_plain_reference or len(text) <= section.chars * _MOST_SHARE_OF_A_PART
        )
        if is_shorter or _is_a_step(section, topic):
            extracts.append((section, text))
    return Departure(topic, extracts)


def _may_go(section: ReadSection, topic: Topic) -> bool:
    if section is topic.head and len(topic.sections) > 1 and headings.is_overview(section.title):
        return False  # It says what the project is.
    only_describes = section.description == section.movable
    least = _LEAST_CHANCE_OF_A_DESCRIPTION if only_describes else _LEAST_CHANCE_OF_A_PART
    return bool(section.movable) and (section.chance >= least or _is_a_step(section, topic))


def _is_a_step(section: ReadSection, topic: Topic) -> bool:
    """One goes with the others, so that the procedure arrives whole."""
    is_in_a_recipe = section is not topic.head and topic.head.need == "occasion"
    return is_in_a_recipe and headings.is_numbered(section.title)
