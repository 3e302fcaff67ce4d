"""Which passages of a section need which others in order to be understood."""

import itertools
import re
from collections.abc import Collection, Sequence

from pytest_ctxbudget.suggestions.passages import Passage
from pytest_ctxbudget.suggestions.wording import gives_a_rule

_ITEM = re.compile(r"[ \t]*+(?:[-+*]|[0-9]{1,9}[.)])\s")
_STEP = re.compile(r"[ \t]*+[0-9]{1,9}[.)]\s")
_TABLE_HEAD = re.compile(r"\|.*\n\|[ :|-]++$", re.MULTILINE)
_LEADS_IN = re.compile(r"(?::[*_]{0,2}|^\*\*[^*\n]++\*\*|\n\|[ :|-]++)\s*+\Z")
_CARRIES_ON = re.compile(r"[*_( ]*+(?:example|for example|why|therefore|otherwise)", re.IGNORECASE)
_CLAUSE_ITEM = re.compile(r",(?: or| and)?\Z")
_LOOKS_BACK = re.compile(
    r"\W*+(?:All (?:two|three|four|five)|Both|This|These|Those|That|It|They)\b"
)
_CHARS_OF_A_LONG_ITEM = 600


def leads_in(passage: Passage) -> bool:
    """Whether it only introduces what follows, as a label or the head of a table does."""
    return bool(_LEADS_IN.search(passage.text))


def is_table_head(passage: Passage) -> bool:
    return bool(_TABLE_HEAD.fullmatch(passage.text))


def is_step(passage: Passage) -> bool:
    return passage.kind == "item" and bool(_STEP.match(passage.text))


def pieces(passage: Passage) -> list[Passage]:
    """A table as its head and its rows, and a long item as itself and those nested in it."""
    lines = passage.text.split("\n")
    if _TABLE_HEAD.match(passage.text) and all(line.startswith("|") for line in lines):
        starts = [0, *range(2, len(lines))]
    elif passage.kind == "item" and len(passage.text) > _CHARS_OF_A_LONG_ITEM:
        has_code = "```" in passage.text or "~~~" in passage.text
        starts = [0] if has_code else [n for n, line in enumerate(lines) if _ITEM.match(line)]
    else:
        return [passage]
    found = []
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=True):
        text = "\n".join(lines[start:stop]).rstrip()
        first = passage.start + start
        kind = "item" if start else passage.kind
        found.append(Passage(kind, first, first + text.count("\n") + 1, text))
    return found


def free_of(body: Sequence[Passage], kept: Collection[Passage]) -> list[Passage]:
    """The passages that are not kept, and that no kept one needs.

    One that stays keeps what leads into it, what it leads into, and the rest of its numbered steps.
    """
    above = _leads(body)
    staying: set[Passage] = set()
    with_all_below = set(kept)

    def keep(passage: Passage | None) -> None:
        while passage and passage not in staying:
            staying.add(passage)
            passage = above[passage]

    for passage in kept:
        keep(passage)
    for earlier, passage in reversed(list(itertools.pairwise(body))):
        if passage in staying and passage.kind == "paragraph" and _LOOKS_BACK.match(passage.text):
            keep(earlier)
            with_all_below.add(above[earlier] or earlier)
    wholes = {above[each] for each in body if _is_part_of_a_whole(each)}
    staying_wholes = wholes.intersection(above[each] for each in staying if each.kind == "item")
    with_all_below.update(filter(None, (above[each] for each in staying if _needs_its_peers(each))))
    for passage in body:
        is_in_a_whole = passage.kind == "item" and above[passage] in staying_wholes
        if is_in_a_whole or above[passage] in with_all_below:
            with_all_below.add(passage)
    return [each for each in body if each not in staying and each not in with_all_below]


def leaders(body: Sequence[Passage]) -> set[Passage]:
    """The passages that others go on from."""
    return set(filter(None, _leads(body).values()))


def _needs_its_peers(passage: Passage) -> bool:
    """A row that is left alone reads as the whole table, unless it plainly gives a rule."""
    is_a_row = passage.kind == "item" and passage.text.startswith("|")
    return passage.kind == "code" or (is_a_row and not gives_a_rule(passage.text))


def _is_part_of_a_whole(passage: Passage) -> bool:
    """A step alone would read as an order for all times, and a clause is no sentence."""
    return is_step(passage) or (passage.kind == "item" and bool(_CLAUSE_ITEM.search(passage.text)))


def _leads(body: Sequence[Passage]) -> dict[Passage, Passage | None]:
    """For each passage, the one that it goes on from, if any."""
    above: dict[Passage, Passage | None] = {}
    list_lead: Passage | None = None
    open_items: list[Passage] = []
    for earlier, passage in zip([None, *body], body, strict=False):
        if passage.kind == "item":
            if earlier and earlier.kind == "paragraph":
                is_a_lead = leads_in(earlier) or earlier.stop == passage.start
                list_lead, open_items = earlier if is_a_lead else None, []
            open_items = [each for each in open_items if _indent(each) < _indent(passage)]
            above[passage] = open_items[-1] if open_items else list_lead
            open_items.append(passage)
        elif passage.kind == "code" or _CARRIES_ON.match(passage.text):
            above[passage] = earlier
        else:
            is_led = earlier and earlier.kind == "paragraph" and leads_in(earlier)
            above[passage] = earlier if is_led else None
    return above


def _indent(passage: Passage) -> int:
    return len(passage.text) - len(passage.text.lstrip())
