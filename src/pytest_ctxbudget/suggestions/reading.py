"""What a document's sections are, and which of their passages may leave."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from pytest_ctxbudget.markdown.blocks import without_spans
from pytest_ctxbudget.suggestions import headings, ties, wording
from pytest_ctxbudget.suggestions.headings import Need
from pytest_ctxbudget.suggestions.passages import Passage, chars_in, passages
from pytest_ctxbudget.suggestions.splits import can_be_split

_EVERYDAY_COMMAND = re.compile(r"\b(?:\w*test|build|lint|format|fmt|\w*check)\b")
_SENDS_TO_READ = re.compile(r"\b(?:read|load|follow)\b[^\n]{0,120}?\.mdc?\b", re.IGNORECASE)
_NAMES_A_DOCUMENT = re.compile(
    r"(?:\b[Ss]ee [^\n]{0,80}?|\]\([^()\s]*|\bdocs?/[\w/-]++|/SKILL|/AGENTS)\.md\b"
)
_FOR_ANY_TASK = re.compile(
    r"conventional commit|`(?:feat|chore)[(:`]|\bpaths\b.{0,200}?\bare\s+relative\s+to\b",
    re.IGNORECASE | re.DOTALL,
)
"""The form of a commit's message, and where the file's paths start."""
_SENDS_ONWARDS = re.compile(r"\b(?:each|following|below|these)\b")
_CHARS_OF_A_LABEL = 40
_CHARS_OF_A_TERSE_LIST = 600
_CHARS_WORTH_A_SPLIT = 900
_CHARS_OF_A_POINTER = 300
_TRIGGERS = re.compile(r"(?i)(?:when(?:ever)?|if) [^:]*+\Z")
_LINK_TO_A_HEADING = re.compile(r"[\s\d.*+-]*+\[[^\]]++\]\(#[^)]*+\)\s*+")
_LABEL = re.compile(r"(?:[-+*] |\d+[.)] )?\*\*([^*\n]{3,40}+)\*\*")
_TAG = re.compile(r"^<(/?)([A-Za-z][\w-]*+)[^<>\n]*+>[ \t]*+$", re.MULTILINE)
_TAG_OF_REFERENCE = re.compile(r"docs?\b|documentation|reference|details", re.IGNORECASE)
_MARKER = re.compile(r"\b(?:(start|begin)|end)\b", re.IGNORECASE)
_LEAST_SHARE_TO_LEAVE: dict[Need, float] = {"occasion": 0.3, "subject": 0.5, "advice": 0.9}
"""Of a section's text. Among many orders, a sentence that reads as a fact is likely one too."""
CHARS_THAT_LEAVE_ANYWAY = 1000
_MOST_SHARE_THAT_BINDS = 0.12
_MOST_SHARE_THAT_ORDERS = 0.18
_CHARS_OF_A_FEW_RULES = 250
_CHARS_OF_A_MANUAL = 2400
"""Under a heading of everyday work, so much description is more than each task needs."""


class ReadSection(NamedTuple):
    """A heading and the passages up to the next one."""

    heading: Passage
    body: list[Passage]
    need: Need
    reference: list[Passage]
    """The passages that may wait behind a pointer. None may, if too little of the section would."""
    scopable: list[Passage]
    """Those that may load only with the files that they are about. Mild orders are among them."""
    copyable: list[Passage]
    """All but imports and marked text, which mean something else in another file."""

    @property
    def chars_leaving(self) -> int:
        return chars_in(self.reference)

    def staying(self) -> "ReadSection":
        """The same, with nothing to put behind a pointer."""
        return self._replace(reference=[])

    @property
    def title(self) -> str:
        return _title(self.heading)

    @property
    def labels(self) -> list[str]:
        """The words in bold with which its reference text opens a paragraph or an item."""
        return [found[1] for each in self.reference if (found := _LABEL.match(each.text))]

    @property
    def has_prose(self) -> bool:
        """Whether it is more than code with a line to introduce it."""
        prose = [each for each in self.body if each.kind != "code"]
        return not all(map(ties.leads_in, prose))

    @property
    def is_table_of_contents(self) -> bool:
        lines = [line for each in self.body for line in each.text.split("\n") if line.strip("- ")]
        return bool(lines) and all(map(_LINK_TO_A_HEADING.fullmatch, lines))


def _title(heading: Passage) -> str:
    return heading.text.strip().strip("#").strip().replace('"', "")


def sections_of(text: str, pinned: Collection[int] = ()) -> list[ReadSection]:
    """Passages on `pinned` lines stay."""
    every = passages(text)
    fixed = _wrapped(every)
    fixed.update(each for each in every if any(n in pinned for n in range(each.start, each.stop)))
    cut: list[tuple[Passage, list[Passage]]] = []
    for passage in every:
        if passage.level:
            cut.append((passage, []))
        elif cut:
            cut[-1][1].extend([passage] if passage in fixed else ties.pieces(passage))
    has_everyday_commands = any(
        headings.need_of(_title(heading)) == "everyday" and any(map(_is_everyday_command, body))
        for heading, body in cut
    )
    is_english = wording.is_english(_prose_of(every))
    sections = []
    above: list[tuple[Passage, Need]] = []
    for heading, body in cut:
        above = [each for each in above if each[0].level < heading.level]
        need = _need(heading, *above[-1]) if above else headings.need_of(_title(heading))
        if _announces_orders(body) or (heading.level > 1 and _sends_through(body, need)):
            need = "always"
        # A title, such as "Acme guidelines", names the project and no task.
        is_first = heading is cut[0][0] and need != "always"
        is_title = heading.level == 1 and (is_first or need == "advice")
        above.append((heading, "subject" if is_title else need))
        if heading in fixed or _is_unread(body, is_english=is_english):
            need = "always"
        kept = fixed.intersection(body)
        if need == "occasion" and not has_everyday_commands and not _has_steps(heading, body):
            kept.update(filter(_is_everyday_command, body))
        copyable = [each for each in body if each not in fixed and each.kind != "comment"]
        sections.append(_read(ReadSection(heading, body, need, [], [], copyable), kept))
    return sections


def _need(heading: Passage, parent: Passage, above: Need) -> Need:
    """The heading's own, unless it says less than the one above it."""
    title = _title(heading)
    own = headings.need_of(title)
    if above == "always":
        # Rules of conduct may hold a recipe, whose own prohibitions still stay.
        is_a_recipe = own == "occasion" and headings.is_a_recipe(title)
        # So may a file with a title such as "Conventions" hold a map of the code.
        is_a_map = own == "subject" and parent.level == 1 and headings.is_looked_up(title)
        return own if is_a_recipe or is_a_map else above
    if own == "subject" or (above == "occasion" and own != "always"):
        return above
    return own


def _prose_of(some: Sequence[Passage]) -> str:
    return "\n".join(each.text for each in some if each.kind != "code")


def _is_unread(body: Sequence[Passage], *, is_english: bool) -> bool:
    """Whether it may be in another language. In an English file, a terse list is not."""
    prose = _prose_of(body)
    return wording.lacks_english(prose) and not (is_english and len(prose) < _CHARS_OF_A_TERSE_LIST)


def _announces_orders(body: Sequence[Passage]) -> bool:
    """Whether it ends in words such as "Never do any of these:", which bind its subsections."""
    return bool(body and ties.leads_in(body[-1]) and wording.binds(body[-1].text))


def _sends_through(body: Sequence[Passage], need: Need) -> bool:
    """Whether it ends in words such as "Run through each one", which make a checklist of them."""
    if need == "occasion" or not body or body[-1].kind != "paragraph":
        return False
    return wording.orders(body[-1].text) and bool(_SENDS_ONWARDS.search(body[-1].text))


def _wrapped(every: Sequence[Passage]) -> set[Passage]:
    """What lies between two tags or two marker comments. It is stressed, or a tool's to rewrite.

    Of a tag that says it holds reference text, only the tag itself stays.
    """
    opened: dict[str, int] = {}
    closes_at: dict[int, int] = {}
    for index, passage in enumerate(every):
        text = "" if passage.kind == "code" else without_spans(passage.text)
        marks = _TAG.findall(text)
        if marker := _MARKER.search(text.partition("<!--")[2]):
            marks.append(("" if marker[1] else "/", "<!--"))
        for closing, name in marks:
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


def _read(section: ReadSection, staying: set[Passage]) -> ReadSection:
    """The section with what may leave it, which is none of `staying`."""
    body, need = section.body, section.need
    prose = [each for each in body if each.kind != "code"]
    if need == "always":
        return section
    bound = staying.union(filter(_binds, body))
    orders = set(filter(gives_an_order, body))
    if need == "occasion":
        # A task's own steps go with it. The order that sends the reader to them stays.
        orders = {each for each in orders.intersection(body[:1]) if _TRIGGERS.match(each.text)}
    else:
        bound.update(each for each in body if wording.has_command(each.text))
        bound.update(filter(_is_pointer, prose))
    scopable = ties.free_of(body, bound)
    if _is_enough(chars_in(scopable), body, "subject") and can_be_split(body, scopable):
        section = section._replace(scopable=scopable)
    kept = bound | orders
    going = ties.free_of(body, kept)
    is_worth_a_split = need == "occasion" or chars_in(going) >= _CHARS_WORTH_A_SPLIT
    if kept and not (is_worth_a_split and can_be_split(body, going)):
        return section
    leaves = _is_enough(chars_in(going), body, need) and not _is_mostly_rules(prose, kept, need)
    return section._replace(reference=going) if leaves else section


def _is_mostly_rules(prose: Sequence[Passage], kept: Collection[Passage], need: Need) -> bool:
    """Where rules run all through the prose, others are worded as facts. Plain ones stand apart."""
    if not kept:
        return False
    mixed = [each.text for each in prose if not wording.is_a_plain_rule(each.text)]

    def runs_through(does: Callable[[str], bool], most_share: float) -> bool:
        chars = sum(len(text) * wording.share_that(does, text) for text in mixed)
        return chars > max(sum(map(len, mixed)) * most_share, _CHARS_OF_A_FEW_RULES)

    if runs_through(wording.binds, _MOST_SHARE_THAT_BINDS):
        return True
    # The orders of an occasion are its steps.
    return need != "occasion" and runs_through(wording.orders, _MOST_SHARE_THAT_ORDERS)


def _is_enough(chars: int, body: Sequence[Passage], need: Need) -> bool:
    if need == "everyday":
        return chars >= _CHARS_OF_A_MANUAL
    anyway = _CHARS_OF_A_MANUAL if need == "advice" else CHARS_THAT_LEAVE_ANYWAY
    return chars >= min(chars_in(body) * _LEAST_SHARE_TO_LEAVE[need], anyway)


def _binds(passage: Passage) -> bool:
    text = passage.text
    if passage.kind == "comment" or wording.has_foreign_words(text):
        return True
    if passage.kind == "code":
        return wording.forbids_in_code(text)
    is_for_any_task = _SENDS_TO_READ.search(text) or _FOR_ANY_TASK.search(text)
    return wording.binds(text) or bool(is_for_any_task) or _labels_rules(passage)


def gives_an_order(passage: Passage) -> bool:
    if passage.kind == "code":
        return wording.requires(passage.text)
    return wording.orders(passage.text) and not ties.is_table_head(passage)


def _is_everyday_command(passage: Passage) -> bool:
    return wording.has_command(passage.text) and bool(_EVERYDAY_COMMAND.search(passage.text))


def _has_steps(heading: Passage, body: Sequence[Passage]) -> bool:
    return headings.is_numbered(_title(heading)) or any(map(ties.is_step, body))


def _labels_rules(passage: Passage) -> bool:
    """As "Key invariants:" does, whatever the wording of what follows."""
    is_a_label = len(passage.text) <= _CHARS_OF_A_LABEL and ties.leads_in(passage)
    label = passage.text.strip("*_: ")
    return is_a_label and (label == "Security" or headings.heads_rules(label))


def _is_pointer(passage: Passage) -> bool:
    """One behind another is seldom followed."""
    return len(passage.text) <= _CHARS_OF_A_POINTER and bool(_NAMES_A_DOCUMENT.search(passage.text))
