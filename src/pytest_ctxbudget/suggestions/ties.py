"""Which passages of a section need which others in order to be understood."""

import itertools
import re
from collections.abc import Collection, Sequence

from pytest_ctxbudget.suggestions.passages import Passage
from pytest_ctxbudget.suggestions.wording import addresses, forbids, opens_with_a_verb

ITEM_MARK = re.compile(r"[ \t]*+(?:[-+*]|[0-9]{1,9}[.)])\s++")
_STEP = re.compile(r"[ \t]*+[0-9]{1,9}[.)]\s")
_NUMBERED_LABEL = re.compile(r"[0-9]{1,9}[.)] \*\*([^*\n]++)\*\*")
_TABLE_HEAD = re.compile(r"\|.*\n\|[ :|-]++$", re.MULTILINE)
_LEADS_IN = re.compile(r"(?::[*_]{0,2}|^\*\*[^*\n]++\*\*|\n\|[ :|-]++)\s*+\Z")
_CARRIES_ON = re.compile(r"[*_( ]*+(?:example|for example|why|therefore|otherwise)", re.IGNORECASE)
_CLAUSE_ITEM = re.compile(r",(?: or| and)?\Z")
_LOOKS_BACK = re.compile(
    r"\W*+(?:All (?:two|three|four|five)|Both|This|These|Those|That|It|They)\b"
)
_LABELS_A_STEP = re.compile(r"\*\*(?:Step )?\d+[.:)] ")
_CHARS_OF_A_CAPTION = 160
_CHARS_OF_A_LONG_ITEM = 240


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
    head = _TABLE_HEAD.search(passage.text) if passage.kind == "paragraph" else None
    top = passage.text.count("\n", 0, head.start()) if head else 0
    if head and all(line.startswith("|") for line in lines[top:]):
        starts = [0, *range(top + 2, len(lines))]
    elif passage.kind == "item" and len(passage.text) > _CHARS_OF_A_LONG_ITEM:
        has_code = "```" in passage.text or "~~~" in passage.text
        starts = [0] if has_code else [n for n, line in enumerate(lines) if ITEM_MARK.match(line)]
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
    above = leads(body)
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


def procedures(body: Sequence[Passage]) -> set[Passage]:
    """The numbered steps, with all that goes on from them and the lines that lead into them."""
    above = leads(body)
    inside: set[Passage] = set()
    for passage in body:
        opens_a_step = is_step(passage) and not _is_a_numbered_subject(passage)
        if opens_a_step or _LABELS_A_STEP.match(passage.text) or above[passage] in inside:
            inside.add(passage)
    return inside.union(filter(None, (above[each] for each in inside)))


def _is_a_numbered_subject(passage: Passage) -> bool:
    """As in "3. **Billing**: ...", which can be read without the second."""
    label = _NUMBERED_LABEL.match(passage.text)
    return bool(label and not opens_with_a_verb(label[1]))


def how_to(body: Sequence[Passage]) -> set[Passage]:
    """What shows how to do one thing: the procedures, and each line that introduces some code."""
    before_code = (line for line, block in itertools.pairwise(body) if block.kind == "code")
    captions = (each for each in before_code if len(each.text) <= _CHARS_OF_A_CAPTION)
    return procedures(body).union(filter(leads_in, captions))


def leaves_a_stray_item(body: Sequence[Passage], going: Collection[Passage]) -> bool:
    """Whether an item that forbids nothing stays of a list, and would seem to be all of it."""
    leaving, leaders = set(going), set(leads(body).values())
    for is_a_list, group in itertools.groupby(body, lambda each: each.kind == "item"):
        items = set(group)
        left = items - leaving - leaders
        if is_a_list and items & leaving and not all(forbids(each.text) for each in left):
            return True
    return False


def _needs_its_peers(passage: Passage) -> bool:
    """A row that is left alone reads as the whole table, unless it plainly gives a rule."""
    is_a_row = passage.kind == "item" and passage.text.startswith("|")
    return passage.kind == "code" or (is_a_row and not addresses(passage.text))


def _is_part_of_a_whole(passage: Passage) -> bool:
    """A step alone would read as an order for all times, and a clause is no sentence."""
    return is_step(passage) or (passage.kind == "item" and bool(_CLAUSE_ITEM.search(passage.text)))


def leads(body: Sequence[Passage]) -> dict[Passage, Passage | None]:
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
