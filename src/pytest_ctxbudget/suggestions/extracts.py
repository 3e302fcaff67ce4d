"""What is left of a section that moves: its rules and commands, each of which can be read alone.

The new file gets the whole section, so an extract may leave out whatever only describes.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from pytest_ctxbudget.markdown.blocks import without_spans
from pytest_ctxbudget.suggestions import commands, keeping, ties, wording
from pytest_ctxbudget.suggestions.passages import Passage

_CHARS_THAT_STAY_WHOLE = 240
_NUMBER = re.compile(r"[0-9]++[.)]")
_LABEL = re.compile(r"\*\*[^*\n]++\*\*(?:(?<=[:.]\*\*)|:| [-—–])|`[^`\n]++`(?::| [-—–])")  # noqa: RUF001
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?][*_]{0,2} (?![a-z])")
_HAS_BLOCKS = re.compile(r"\n\s*+(?:[-+*>|]|```|~~~|\d+\.)")
_CONDITION = re.compile(r"\W*+(?:when(?:ever)?|if|for|before|after|in|on|inside)\b", re.IGNORECASE)
_NOTE_IN_CODE = re.compile(r"[\s│├└─|]*+([^\s#/`][^\s`]*+) ++(?:#|//) (.++)")
_LOOKS_AWAY = re.compile(r"\b(?:above|below|the following)\b(?! \d)|\]\(#", re.IGNORECASE)
_GOES_ON = re.compile(
    r"^\W*+(?:it|they|that|both|so|then|but|and|or|also|instead|otherwise|therefore|however"
    r"|must|should|in particular|finally|solution|fix|if you can.?t)\b"
    r"|\b(?:these|those|this(?! (?:repo|repository|project|codebase)\b))\b"
    r"|\bthat [a-z]+(?: from\b|[,.;])",
    re.IGNORECASE,
)
"""From what stands before it."""
_MAY_GO_ON = re.compile(
    r"\b(?:them|here|such|same|other|itself|three)\b|^\W*+(?:the|its?) "
    r"|^(?:\S++ ){0,5}(?:it|they)\b",
    re.IGNORECASE,
)
"""The same, in the middle of a paragraph."""


def extract(body: Sequence[Passage], kept: Collection[Passage]) -> str | None:
    """The kept passages, of which the long ones have only the sentences that are rules.

    `None` if one of them would make no sense without the rest, or may be no rule at all.
    """
    above = ties.leads(body)
    heads_of_lists = {lead for each, lead in above.items() if each.kind == "item"}
    shown: dict[Passage, str] = {}
    with_all_below: set[Passage] = set()
    for passage in body:
        lead = above[passage]
        if lead in with_all_below:
            shown[passage] = passage.text
            with_all_below.add(passage)
        elif passage in kept:
            text = _by_itself(passage)
            if text is None:
                return None
            if passage in heads_of_lists or ties.leads_in(passage._replace(text=text)):
                with_all_below.add(passage)
            if lead and lead not in shown and _is_needed(lead, passage, text):
                if len(lead.text) > _CHARS_THAT_STAY_WHOLE or above[lead] or ties.is_step(lead):
                    return None
                shown[lead] = lead.text
            shown[passage] = text if lead in shown else text.lstrip(" ")
    if _has_loose_ends(shown, set(above.values())):
        return None
    return "".join(_spaced([(each, shown[each]) for each in body if each in shown]))


def _is_needed(lead: Passage, passage: Passage, text: str) -> bool:
    """That of code, of a step or of a condition is. Any other would promise the whole list."""
    if passage.kind == "code":
        return not ties.ITEM_MARK.match(text) and ties.leads_in(lead)
    is_a_condition = _CONDITION.match(lead.text) and not ties.is_table_head(lead)
    return lead.kind == "item" or ties.is_step(passage) or bool(is_a_condition)


def _has_loose_ends(shown: Mapping[Passage, str], leaders: Collection[Passage | None]) -> bool:
    for passage, text in shown.items():
        is_open = text.rstrip("*").endswith(":")
        if is_open and passage not in leaders:
            return True
        if passage.kind != "code" and _LOOKS_AWAY.search(text) and (not is_open or "](#" in text):
            return True
    return False


def _by_itself(passage: Passage) -> str | None:
    """As much of it as must stay. `None` if that cannot be read alone, or is not surely a rule."""
    text = passage.text
    if passage.kind == "code":
        return text if commands.has_own_command(text) else _notes_in(text)
    if "\n|" in text or wording.has_foreign_words(text):
        return None
    if ties.is_step(passage):
        if not (wording.is_a_plain_rule(text) and wording.forbids(text)):
            return None  # It means nothing without the steps around it.
        text = _NUMBER.sub("-", text, count=1)
    if text.startswith("|"):
        cells = list(filter(None, map(str.strip, re.split(r"(?<!\\)\|", text))))
        if len(cells) > 2:
            return None  # It needs the head of its table.
        text = f"- {': '.join(cells)}"
    mark = found[0] if (found := ties.ITEM_MARK.match(text)) else ""
    words = text.removeprefix(mark)
    if len(words) > _CHARS_THAT_STAY_WHOLE:
        words = _rules_in(words)
    elif commands.has_own_command(text):
        return text
    shortened = passage._replace(text=mark + words)
    opening = _sentences(words.removeprefix(_label_of(words)))[0]
    goes_on = _GOES_ON.search(without_spans(opening)) and not ties.leads_in(shortened)
    return shortened.text if keeping.is_surely_a_rule(shortened) and not goes_on else None


def _rules_in(words: str) -> str:
    """The sentences of a long passage that are rules. Empty unless each can be read alone."""
    label = _label_of(words)
    is_a_whole_label = label.endswith(".**") and wording.addresses(label)
    if _HAS_BLOCKS.search(words) or (_may_be_a_rule(label) and not is_a_whole_label):
        return ""
    rules = list(filter(_may_be_a_rule, _sentences(words.removeprefix(label))))
    text = " ".join([label, *rules]).strip()
    can_be_read = all(map(_is_a_whole_rule, rules)) and text.count("**") % 2 == 0
    return text if (rules or is_a_whole_label) and can_be_read else ""


def _may_be_a_rule(sentence: str) -> bool:
    return wording.binds(sentence) or wording.orders(sentence) or keeping.is_for_any_task(sentence)


def _is_a_whole_rule(sentence: str) -> bool:
    said = without_spans(sentence)
    is_a_rule = wording.addresses(sentence) or keeping.is_for_any_task(sentence)
    return is_a_rule and not (_GOES_ON.search(said) or _MAY_GO_ON.search(said))


def _label_of(words: str) -> str:
    return found[0] if (found := _LABEL.match(words)) else ""


def _sentences(words: str) -> list[str]:
    """As they are written, on one line each."""
    line = " ".join(words.split())
    ends = [found.end() for found in _SENTENCE_END.finditer(without_spans(line))]
    return [line[start:stop].strip() for start, stop in zip([0, *ends], [*ends, None], strict=True)]


def _notes_in(code: str) -> str | None:
    """The rules in a listing as items, if each is a note beside a name."""
    lines = code.split("\n")
    rules = [line for line in lines if wording.forbids_in_code(line) or wording.requires(line)]
    notes = list(filter(None, map(_NOTE_IN_CODE.fullmatch, rules)))
    if not notes or len(notes) < len(rules) or commands.has_command(code):
        return None
    return "\n".join(f"- `{note[1]}`: {note[2].strip()}" for note in notes)


def _spaced(shown: Sequence[tuple[Passage, str]]) -> Iterator[str]:
    """The items of a list touch, and one that touched what leads into it still does."""
    for index, (passage, text) in enumerate(shown):
        if index:
            earlier, earlier_text = shown[index - 1]
            are_items = ties.ITEM_MARK.match(text) and ties.ITEM_MARK.match(earlier_text)
            touched = passage.kind == "item" and earlier.stop == passage.start
            yield "\n" if are_items or touched else "\n\n"
        yield text
