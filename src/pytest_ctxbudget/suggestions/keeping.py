"""The passages that an agent needs whatever its task, and that no cut may take."""

import re
from collections.abc import Callable, Sequence

from pytest_ctxbudget.suggestions import commands, headings, ties, wording
from pytest_ctxbudget.suggestions.passages import Passage

_SENDS_TO_READ = re.compile(r"\b(?:read|load|follow)\b[^\n]{0,120}?\.mdc?\b", re.IGNORECASE)
_NAMES_A_DOCUMENT = re.compile(
    r"(?:\b[Ss]ee [^\n]{0,80}?|\]\([^()\s]*|\bdocs?/[\w/-]++|/SKILL|/AGENTS|\[\[[\w-]++)\.md\b"
)
_OPENS_WITH_A_DOCUMENT = re.compile(r".{0,120}?\.mdc?\b")
_ENTRIES_OF_AN_INDEX = 2
_FOR_ANY_TASK = re.compile(
    r"(?:follow|use|with)s? (?:the )?\[?conventional commit|`(?:feat|chore)[(:`]"
    r"|\bpaths\b.{0,200}?\bare\s+relative\s+to\b",
    re.IGNORECASE | re.DOTALL,
)
_CHARS_OF_A_LABEL = 40
_CHARS_OF_A_POINTER = 300


def binds(passage: Passage) -> bool:
    """Whether it prohibits or stresses something, or may do so in words that are not known here."""
    text = passage.text
    if wording.has_foreign_words(text):
        return True
    if passage.kind == "code":
        return wording.forbids_in_code(text)
    return wording.binds(text) or is_for_any_task(text) or _labels_rules(passage)


def gives_an_order(passage: Passage) -> bool:
    return _orders_by(wording.orders, passage)


def is_a_standing_order(passage: Passage) -> bool:
    return _orders_by(wording.orders_firmly, passage)


def _orders_by(orders: Callable[[str], bool], passage: Passage) -> bool:
    if passage.kind == "code":
        return wording.requires(passage.text)
    return orders(passage.text) and not ties.is_table_head(passage)


def is_surely_a_rule(passage: Passage) -> bool:
    """As opposed to a fact with the words of one."""
    text = passage.text
    return wording.addresses(text) or is_for_any_task(text) or _labels_rules(passage)


def is_short_and_sure(passage: Passage) -> bool:
    is_sure = is_surely_a_rule(passage) or commands.has_own_command(passage.text)
    return is_sure and len(passage.text) <= wording.CHARS_OF_A_SHORT_RULE


def holds_for_all(passage: Passage) -> bool:
    return passage.kind != "code" and wording.holds_for_all(passage.text)


def is_everyday_command(passage: Passage) -> bool:
    return commands.has_everyday_command(passage.text)


def is_for_any_task(text: str) -> bool:
    """Whether it says what to read, how a commit is worded or where the file's paths start."""
    return bool(_SENDS_TO_READ.search(text) or _FOR_ANY_TASK.search(text))


def is_pointer(passage: Passage) -> bool:
    """Whether it only sends the reader to a document. One behind another is seldom followed."""
    is_short = passage.kind != "code" and len(passage.text) <= _CHARS_OF_A_POINTER
    return is_short and bool(_NAMES_A_DOCUMENT.search(passage.text))


def is_an_index(body: Sequence[Passage]) -> bool:
    """Whether it mostly lists documents. Any task may need it to find its own."""
    entries = [each for each in body if each.kind == "item" and not each.text[0].isspace()]
    documents = sum(bool(_OPENS_WITH_A_DOCUMENT.match(each.text)) for each in entries)
    return documents >= max(_ENTRIES_OF_AN_INDEX, len(entries) / 2)


def _labels_rules(passage: Passage) -> bool:
    """As "Key invariants:" does, whatever the wording of what follows."""
    is_a_label = len(passage.text) <= _CHARS_OF_A_LABEL and ties.leads_in(passage)
    label = passage.text.strip("*_: ")
    return is_a_label and (label == "Security" or headings.heads_rules(label))
