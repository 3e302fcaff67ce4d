"""Whether a section can be split: what stays of it must be short, and make sense by itself."""

import itertools
import re
from collections.abc import Callable, Collection, Sequence

from pytest_ctxbudget.suggestions import ties, wording
from pytest_ctxbudget.suggestions.passages import Passage, chars_in

_MOST_MIXED = 3
_MOST_SHARE_THAT_IS_MIXED = 0.3
"""Where rules run all through a text, others in it are likely worded as facts."""
_LOOKS_AROUND = re.compile(
    r"\b(?:(?:this|these) (?:table|list|steps)|above|below)\b(?! \d)", re.IGNORECASE
)
_GOES_ON_FROM_ITS_LEAD = re.compile(r"[ \t]*+[-+*] (?!always)[a-z]+s ")
"""As in "- builds the site", which is one of the things that something does."""


def can_be_split(body: Sequence[Passage], going: Collection[Passage]) -> bool:
    staying = set(body).difference(going)
    if any(map(_needs_the_rest, staying)) or leaves_a_stray_item(body, going, _is_a_rule):
        return False
    mixed = [each for each in staying if not _stands_alone(each)]
    is_short = chars_in(mixed) <= chars_in(body) * _MOST_SHARE_THAT_IS_MIXED
    return is_short and sum(wording.binds(each.text) for each in mixed) <= _MOST_MIXED


def leaves_a_stray_item(
    body: Sequence[Passage], going: Collection[Passage], is_a_rule: Callable[[str], bool]
) -> bool:
    """Whether an item that is no rule stays of a list, which it would then seem to be all of."""
    leaving, leaders = set(going), ties.leaders(body)
    for is_a_list, group in itertools.groupby(body, lambda each: each.kind == "item"):
        items = set(group)
        left = items - leaving - leaders
        if is_a_list and items & leaving and not all(is_a_rule(each.text) for each in left):
            return True
    return False


def _is_a_rule(text: str) -> bool:
    return wording.gives_a_rule(text) or wording.is_a_plain_rule(text) or wording.has_command(text)


def _needs_the_rest(passage: Passage) -> bool:
    looks_away = _LOOKS_AROUND.search(passage.text) or _GOES_ON_FROM_ITS_LEAD.match(passage.text)
    return passage.kind != "code" and bool(looks_away)


def _stands_alone(passage: Passage) -> bool:
    """A plain rule or a command does, unlike an account with a rule in it."""
    text = passage.text
    return wording.is_a_plain_rule(text) or wording.has_command(text) or ties.leads_in(passage)
