"""Which passages of each section hold it in its place, and which only describe."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from pytest_ctxbudget.suggestions import commands, headings, keeping, ties, wording
from pytest_ctxbudget.suggestions.headings import Need
from pytest_ctxbudget.suggestions.odds import chances
from pytest_ctxbudget.suggestions.passages import Passage, chars_in
from pytest_ctxbudget.suggestions.sections import Section, sections_of

_TRIGGERS = re.compile(r"(?i)(?:when(?:ever)?|if) [^:]*+\Z")
_MOST_SHARE_IN_DOUBT = 0.25
_CHARS_OF_ONE_DOUBT = 80
_CHARS_OF_PLAIN_REFERENCE = 600
_LEAST_SHARE_OF_PLAIN_REFERENCE = 1 / 3
_CHANCE_OF_PLAIN_REFERENCE = 0.75


class Holds(NamedTuple):
    """The passages of a section that tell the reader what to do."""

    bound: set[Passage]
    """Prohibitions and commands, which stay however the rest is moved."""
    orders: set[Passage]
    """Standing orders. They may load only with the files that they are about."""
    hints: set[Passage]
    """Those in words so mild that they may only describe."""


class ReadSection(NamedTuple):
    section: Section
    chance: float
    """That only some tasks need it."""
    movable: list[Passage]
    """All but imports and marked text, which mean something else in another file."""
    holds: Holds
    description: list[Passage]
    """The passages that give no order at all, and that no order needs."""
    is_plain_reference: bool
    """Whether much of it only describes, and its rules are plainly apart, however many they are."""

    @property
    def heading(self) -> Passage:
        return self.section.heading

    @property
    def body(self) -> list[Passage]:
        return self.section.body

    @property
    def need(self) -> Need:
        return self.section.need

    @property
    def title(self) -> str:
        return self.section.title

    @property
    def chars(self) -> int:
        return chars_in(self.movable)

    @property
    def has_loose_orders(self) -> bool:
        """Whether much of it may be orders, so that nothing tells which of them must stay."""
        most = max(self.chars * _MOST_SHARE_IN_DOUBT, _CHARS_OF_ONE_DOUBT)
        return chars_in(self.holds.hints - ties.how_to(self.body)) > most


def read(text: str, pinned: Collection[int] = ()) -> list[ReadSection]:
    """The sections of a document. Passages on `pinned` lines stay."""
    sections = sections_of(text, pinned)
    everyday = (each.body for each in sections if headings.need_of(each.title) == "everyday")
    has_everyday_commands = any(any(map(keeping.is_everyday_command, body)) for body in everyday)
    found = []
    for section, chance in zip(sections, chances(sections), strict=True):
        stays = section.need == "always" or keeping.is_an_index(section.body)
        movable = [] if stays else ties.free_of(section.body, section.fixed)
        if section.need == "occasion":
            keeps_commands = not (has_everyday_commands or _has_steps(section))
            holds = _holds_of_an_occasion(movable, keeps_commands=keeps_commands)
        else:
            holds = _holds_of_a_subject(movable)
        description = ties.free_of(movable, set().union(*holds))
        is_plain = _is_plain_reference(section, holds, description)
        least = _CHANCE_OF_PLAIN_REFERENCE if is_plain else 0
        found.append(
            ReadSection(section, max(chance, least), movable, holds, description, is_plain)
        )
    return found


def _holds_of_a_subject(body: Sequence[Passage]) -> Holds:
    """The steps of a procedure go with it, and so does the line that introduces an example."""
    loose = set(body) - ties.procedures(body)
    bound = set(filter(keeping.binds, body)) | _with_commands(loose)
    orders = set(filter(keeping.is_a_standing_order, set(body) - ties.how_to(body)))
    return Holds(bound, orders, set(filter(keeping.gives_an_order, body)) - bound - orders)


def _with_commands(some: Collection[Passage]) -> set[Passage]:
    """Those of one program go together, as half a list of them would seem to be all."""
    sure = {each for each in some if commands.has_command(each.text)}
    programs = {name for each in sure for name in commands.other_programs_in(each.text)}
    if not programs:
        return sure
    return sure.union(each for each in some if programs & commands.other_programs_in(each.text))


def _holds_of_an_occasion(body: Sequence[Passage], *, keeps_commands: bool) -> Holds:
    """Its orders are its steps, but for one that holds beyond it or sends the reader to it."""
    bound = set(filter(keeping.binds, body))
    if keeps_commands:
        bound.update(filter(keeping.is_everyday_command, body))
    orders = set(filter(keeping.holds_for_all, set(body) - ties.how_to(body)))
    if body and _TRIGGERS.match(body[0].text) and wording.orders(body[0].text):
        orders.add(body[0])
    return Holds(bound, orders, set())


def _has_steps(section: Section) -> bool:
    return headings.is_numbered(section.title) or any(map(ties.is_step, section.body))


def _is_plain_reference(section: Section, holds: Holds, description: Sequence[Passage]) -> bool:
    is_an_opening = headings.is_overview(section.title) or headings.is_basic(section.title)
    if is_an_opening or section.need not in ("subject", "occasion"):
        return False
    described = chars_in(each for each in description if not keeping.is_pointer(each))
    least = max(_CHARS_OF_PLAIN_REFERENCE, chars_in(section.body) * _LEAST_SHARE_OF_PLAIN_REFERENCE)
    return described >= least and all(map(keeping.is_short_and_sure, holds.bound | holds.orders))
