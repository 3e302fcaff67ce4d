"""Sections in the groups that move together."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pytest_ctxbudget.suggestions import headings
from pytest_ctxbudget.suggestions.passages import Passage, chars_in
from pytest_ctxbudget.suggestions.reading import ReadSection, read


class Topic(NamedTuple):
    """A section with its subsections."""

    head: ReadSection
    sections: Sequence[ReadSection]
    """The head is the first, unless another cut has taken it."""

    @property
    def title(self) -> str:
        return self.head.title

    @property
    def chars(self) -> int:
        return sum(chars_in(each.body) for each in self.sections)

    def is_all(self, going: Collection[Passage]) -> bool:
        return set(going).issuperset(each for section in self.sections for each in section.body)

    def without(self, taken: Collection[ReadSection]) -> "Topic":
        return self._replace(sections=[each for each in self.sections if each not in taken])

    def can_be_parted(self) -> bool:
        """Half a procedure is of no use in either place, nor is half of "these three layers"."""
        if len(self.sections) < 2 or (self.head in self.sections and self.head.section.looks_ahead):
            return False
        return not any(
            headings.is_step(each.title) for each in self.parts() if each.head is not self.head
        )

    def parts(self) -> list["Topic"]:
        """The head by itself, and each subsection with its own."""
        own = [Topic(each, [each]) for each in self.sections if each is self.head]
        return own + _families([each for each in self.sections if each is not self.head])


def topics(text: str, pinned: Collection[int] = ()) -> list[Topic]:
    """The topics of a document. Passages on `pinned` lines stay."""
    return list(_below_titles(read(text, pinned), len(text)))


def _families(sections: Sequence[ReadSection]) -> list[Topic]:
    families: list[list[ReadSection]] = []
    for section in sections:
        if families and section.heading.level > families[-1][0].heading.level:
            families[-1].append(section)
        else:
            families.append([section])
    return [Topic(each[0], each) for each in families]


def _below_titles(sections: Sequence[ReadSection], chars: int) -> Iterator[Topic]:
    """A title over most of a file says little, so its subsections are topics."""
    for topic in _families(sections):
        head, *below = topic.sections
        is_a_title = head.heading.level == 1 and head.need != "occasion"
        if below and is_a_title and topic.chars * 2 > chars:
            yield from _below_titles(below, chars)
        else:
            yield topic
