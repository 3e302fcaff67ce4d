"""A document as its sections, each with what its headings say of when it is needed."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from pytest_ctxbudget.markdown.blocks import without_spans
from pytest_ctxbudget.suggestions import headings, ties, wording
from pytest_ctxbudget.suggestions.headings import Need
from pytest_ctxbudget.suggestions.passages import Passage, passages
from pytest_ctxbudget.suggestions.tool_marks import marks_in

_SENDS_ONWARDS = re.compile(r"\b(?:each|following|below|these)\b")
_LOOKS_AHEAD = re.compile(r":\W*+\Z|\bbelow\b")
_CHARS_OF_A_TERSE_LIST = 600
_TAG = re.compile(r"^<(/?)([A-Za-z][\w-]*+)[^<>\n]*+>[ \t]*+$", re.MULTILINE)
_TAG_OF_REFERENCE = re.compile(r"docs?\b|documentation|reference|details", re.IGNORECASE)


class Section(NamedTuple):
    """A heading and the passages up to the next one."""

    heading: Passage
    body: list[Passage]
    need: Need
    above: tuple[Passage, ...]
    """The headings over it, outermost first, less the document's title."""
    has_subsections: bool
    fixed: set[Passage]
    """Imports and marked text, which mean something else in another file."""

    @property
    def title(self) -> str:
        return title_of(self.heading)

    @property
    def parent_title(self) -> str:
        """Empty if only the document's title is over it."""
        return title_of(self.above[-1]) if self.above else ""

    @property
    def looks_ahead(self) -> bool:
        """Whether it speaks of its subsections, as "There are three layers:" does."""
        last = self.body[-1] if self.body and self.has_subsections else None
        return bool(last and last.kind == "paragraph" and _LOOKS_AHEAD.search(last.text))


def title_of(heading: Passage) -> str:
    return heading.text.strip().strip("#").strip().replace('"', "")


def sections_of(text: str, pinned: Collection[int] = ()) -> list[Section]:
    """Passages on `pinned` lines are fixed, and so are those that a tool rewrites."""
    every = passages(text)
    pinned = set(pinned).union(*marks_in(text).regions)
    fixed = _between_tags(every)
    fixed.update(each for each in every if each.kind == "comment")
    fixed.update(each for each in every if any(n in pinned for n in range(each.start, each.stop)))
    cut: list[tuple[Passage, list[Passage]]] = []
    for passage in every:
        if passage.level:
            cut.append((passage, []))
        elif cut:
            cut[-1][1].extend([passage] if passage in fixed else ties.pieces(passage))
    is_english = wording.is_english(_prose_of(every))
    sections = []
    above: list[tuple[Passage, Need]] = []
    for index, (heading, body) in enumerate(cut):
        above = [each for each in above if each[0].level < heading.level]
        title = title_of(heading)
        need = _need(heading, *above[-1]) if above else headings.need_of(title)
        has_subsections = index + 1 < len(cut) and cut[index + 1][0].level > heading.level
        if has_subsections and _binds_its_subsections(heading, body, need):
            need = "always"
        parents = tuple(each for each, _ in above if each.level > 1)
        # A title, such as "Acme guidelines", names the project and no task.
        is_first = index == 0 and need not in ("always", "conduct")
        is_title = heading.level == 1 and (is_first or need == "advice")
        above.append((heading, "subject" if is_title else need))
        is_unread = _is_unread(body, is_english=is_english)
        if heading in fixed or is_unread or headings.heads_rules(title):
            need = "always"
        own = fixed.intersection(body)
        sections.append(Section(heading, body, need, parents, has_subsections, own))
    return sections


def _need(heading: Passage, parent: Passage, above: Need) -> Need:
    """The heading's own, unless it says less than the one above it."""
    title = title_of(heading)
    own = headings.need_of(title)
    if "always" in (own, above):
        return "always"
    if above == "conduct":
        # Rules of conduct may hold a recipe, whose own prohibitions still stay.
        is_a_recipe = own == "occasion" and headings.is_a_recipe(title)
        # So may a file with a title such as "Conventions" hold a map of the code.
        is_a_map = own == "subject" and parent.level == 1 and headings.is_looked_up(title)
        return own if is_a_recipe or is_a_map else above
    if own == "subject" or (above == "occasion" and own != "conduct"):
        return above
    return own


def _prose_of(some: Sequence[Passage]) -> str:
    return "\n".join(each.text for each in some if each.kind != "code")


def _is_unread(body: Sequence[Passage], *, is_english: bool) -> bool:
    """Whether it may be in another language. In an English file, a terse list is not."""
    prose = _prose_of(body)
    return wording.lacks_english(prose) and not (is_english and len(prose) < _CHARS_OF_A_TERSE_LIST)


def _binds_its_subsections(heading: Passage, body: Sequence[Passage], need: Need) -> bool:
    """Whether it ends in words such as "Never do any of these:" or "Run through each one"."""
    if not body or body[-1].kind != "paragraph":
        return False
    last = body[-1].text
    if ties.leads_in(body[-1]) and wording.binds(last):
        return True
    may_be_a_checklist = heading.level > 1 and need != "occasion"
    return (
        may_be_a_checklist and wording.is_a_plain_rule(last) and bool(_SENDS_ONWARDS.search(last))
    )


def _between_tags(every: Sequence[Passage]) -> set[Passage]:
    """What lies between two tags, and so is stressed.

    Of a tag that says it holds reference text, only the tag itself stays.
    """
    opened: dict[str, int] = {}
    closes_at: dict[int, int] = {}
    for index, passage in enumerate(every):
        text = "" if passage.kind == "code" else without_spans(passage.text)
        for closing, name in _TAG.findall(text):
            if _TAG_OF_REFERENCE.search(name):
                closes_at.setdefault(index, index)
            elif not closing:
                opened.setdefault(name, index)
            elif name in opened:
                closes_at[opened.pop(name)] = index
    inside, until = set(), -1
    for index, passage in enumerate(every):
        until = max(until, closes_at.get(index, -1))
        if index <= until:
            inside.add(passage)
    return inside
