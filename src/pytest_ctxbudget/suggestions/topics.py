"""Sections in the groups that move together."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pytest_ctxbudget.suggestions import headings, wording
from pytest_ctxbudget.suggestions.passages import Passage, chars_in
from pytest_ctxbudget.suggestions.reading import CHARS_THAT_LEAVE_ANYWAY, ReadSection, sections_of

_SHARE_THAT_IS_MOST = 0.55


class Topic(NamedTuple):
    """A section with its subsections."""

    head: ReadSection
    sections: Sequence[ReadSection]
    """The head is the first, unless another cut has taken it."""

    @property
    def title(self) -> str:
        return self.head.title

    def reference(self) -> list[Passage]:
        return [each for section in self.sections for each in section.reference]

    def is_all(self, going: Collection[Passage]) -> bool:
        return set(going).issuperset(each for section in self.sections for each in section.body)

    def is_split(self) -> bool:
        """Whether a section of it would be left in two places."""
        return any(each.chars_leaving and each.reference != each.body for each in self.sections)

    def without(self, taken: Collection[ReadSection]) -> "Topic":
        return self._replace(sections=[each for each in self.sections if each not in taken])

    def to_point_to(self) -> list["Topic"]:
        """The topic, if most of it leaves. Else each section that has text to move, by itself."""
        moving = [each for each in self.sections if each.chars_leaving]
        has_steps = any(headings.is_step(each.title) for each in moving)
        if has_steps or (len(moving) > 1 and _mostly_leaves(self.sections)):
            return [self]
        return [Topic(each, [each]) for each in moving]

    def context_of(self, going: Collection[Passage]) -> list[Passage]:
        """What stays, and is copied along so that no section or procedure arrives with holes."""
        leaving = set(going)
        whole = [each for each in self.sections if not leaving.isdisjoint(each.body)]
        if self.head.need == "occasion" or any(headings.is_step(each.title) for each in whole):
            whole = list(self.sections)
        return [each for section in whole for each in section.copyable if each not in leaving]


def topics(text: str, pinned: Collection[int] = ()) -> list[Topic]:
    """The topics of a document. Passages on `pinned` lines stay."""
    found = []
    for family in _regrouped(sections_of(text, pinned), len(text)):
        head = family[0]
        if len(family) > 1 and headings.is_overview(head.title):
            family[0] = head.staying()  # It says what the project is.
        sections = _with_whole_procedures(_without_scraps(family))
        found.append(Topic(sections[0], sections))
    return found


def _families(sections: Sequence[ReadSection]) -> list[list[ReadSection]]:
    families: list[list[ReadSection]] = []
    for section in sections:
        if families and section.heading.level > families[-1][0].heading.level:
            families[-1].append(section)
        else:
            families.append([section])
    return families


def _regrouped(sections: Sequence[ReadSection], chars: int) -> Iterator[list[ReadSection]]:
    """A heading over most of a file says little, so its subsections are topics."""
    for head, *below in _families(sections):
        size = sum(chars_in(section.body) for section in (head, *below))
        is_a_title = head.heading.level == 1 or not (head.body or _mostly_leaves([head, *below]))
        if below and is_a_title and head.need != "occasion" and size * 2 > chars:
            yield from _regrouped(below, chars)
            continue
        topic, apart = [head], []
        for family in _families(below):
            if _stands_apart(family, head):
                apart.append(family)
            else:
                topic += family
        yield topic
        yield from apart


def _stands_apart(family: Sequence[ReadSection], head: ReadSection) -> bool:
    """An occasion does, and so does much reference text under a heading such as "Guidelines"."""
    is_large = sum(each.chars_leaving for each in family) >= CHARS_THAT_LEAVE_ANYWAY
    if is_large and head.need in ("advice", "everyday"):
        return True
    return family[0].need == "occasion" != head.need


def _mostly_leaves(family: Sequence[ReadSection]) -> bool:
    leaving = sum(each.chars_leaving for each in family)
    return leaving >= sum(chars_in(each.body) for each in family) * _SHARE_THAT_IS_MOST


def _without_scraps(family: list[ReadSection]) -> list[ReadSection]:
    """Where most of a topic must stay, what lies among its orders is there to explain them."""
    if family[0].need == "occasion" or _mostly_leaves(family):
        return family
    kept = []
    for section in family:
        is_large = section.chars_leaving >= CHARS_THAT_LEAVE_ANYWAY
        is_clean = section.reference == section.body and section.has_prose
        kept.append(section if is_large or is_clean else section.staying())
    return kept


def _with_whole_procedures(family: list[ReadSection]) -> list[ReadSection]:
    """Half a procedure is of no use in either place, so its steps leave together or not at all."""
    steps = [each for each in family if headings.is_numbered(each.title)]
    a_step_stays = any(map(_stays_whole, steps))
    if family[0].need == "occasion":
        is_whole = _mostly_leaves(family) and not a_step_stays
        return family if is_whole else [each.staying() for each in family]
    if a_step_stays and any(headings.is_step(each.title) for each in steps):
        return [each.staying() if each in steps else each for each in family]
    return family


def _stays_whole(section: ReadSection) -> bool:
    """Whether all of it stays, and that is more than a rule, which would stay in any case."""
    is_a_rule = len(section.body) == 1 and wording.is_a_plain_rule(section.body[0].text)
    return bool(section.body) and not (section.chars_leaving or is_a_rule)
