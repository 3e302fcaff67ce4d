"""Whether a section can be split: what stays of it must be short, and make sense by itself."""

import re
from collections.abc import Mapping, Sequence

from pytest_ctxbudget.suggestions import wording
from pytest_ctxbudget.suggestions.passages import Passage, chars_in

_MOST_SHARE_THAT_STAYS = 0.3
"""Plain rules and commands apart. With more, neither half is a document that people would write."""
_LOOKS_AROUND = re.compile(
    r"\b(?:(?:this|these) (?:table|list|steps)|above|below)\b(?! \d)", re.IGNORECASE
)
_GOES_ON_FROM_ITS_LEAD = re.compile(r"[ \t]*+[-+*] [a-z]++s ")
"""As in "- builds the site", which is one of the things that something does."""


def can_be_split(body: Sequence[Passage], staying: Mapping[Passage, str]) -> bool:
    """`staying` has the text that would be left of each passage that does not leave whole."""
    if any(map(_needs_the_rest, staying.values())):
        return False
    mixed = [text for text in staying.values() if not _stands_alone(text)]
    return sum(map(len, mixed)) <= chars_in(body) * _MOST_SHARE_THAT_STAYS


def _needs_the_rest(text: str) -> bool:
    is_code = text.lstrip().startswith(("```", "~~~"))
    return not is_code and bool(_LOOKS_AROUND.search(text) or _GOES_ON_FROM_ITS_LEAD.match(text))


def _stands_alone(text: str) -> bool:
    return wording.is_a_plain_rule(text) or wording.has_command(text)
