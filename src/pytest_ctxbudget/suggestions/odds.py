"""How likely it is that only some tasks need a section, from the signs that it shows.

`benchmarks/fit_sections.py` fits the weights to labelled files.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence

from pytest_ctxbudget.suggestions import commands, headings, keeping, wording
from pytest_ctxbudget.suggestions.passages import Passage, chars_in
from pytest_ctxbudget.suggestions.sections import Section, title_of

WEIGHTS: Mapping[str, float] = {
    "any section": -1.9,
    "heads an occasion": 2.5,
    "under rules of conduct": -1.0,
    "heads a subject": 0.8,
    "heads an overview": -1.9,
    "heads the basics": -1.2,
    "late in the file": 2.2,
    "is a title": -0.5,
    "is a subsection": 1.2,
    "is deep": 2.1,
    "under the basics": -0.5,
    "under commands": -1.4,
    "length": 2.5,
    "listings": 1.2,
    "everyday commands": -1.8,
    "pointers": -2.5,
    "orders": -1.5,
    "bans": -1.8,
    "negations": -1.5,
    "words of routine": -1.0,
    "bans around it": -2.6,
    "plain rules around it": -1.5,
}
"""What each sign adds to the logarithm of the odds, when it is at its full strength of 1."""

_CHARS_OF_A_LONG_SECTION = 2000
_LINES_OF_AN_OPENING = 250
"""Authors put first what every task needs."""
_NEGATION = re.compile(r"\b(?:not|never|don't|no|avoid)\b", re.IGNORECASE)
_ROUTINE = re.compile(r"\b(?:before|commit\w*|changes?|prs?)\b", re.IGNORECASE)
_WORDS_FOR_EACH_MENTION = 20
"""A word that comes this often is at its full strength as a sign."""
_LEAST_WORDS = 30


def chances(sections: Sequence[Section]) -> list[float]:
    """For each section, the chance that a maintainer would move or delete it."""
    sums = (sum(WEIGHTS[name] * each[name] for name in each) for each in signs(sections))
    return [1 / (1 + math.exp(-each)) for each in sums]


def signs(sections: Sequence[Section]) -> list[dict[str, float]]:
    """The strength of each sign in each section, from 0 to 1."""
    chapters: dict[Passage, list[Passage]] = {}
    for section in sections:
        chapters.setdefault(_chapter_of(section), []).extend(section.body)
    around = {heading: _signs_around(body) for heading, body in chapters.items()}
    return [
        _signs_of_headings(each) | _signs_of_text(each.body) | around[_chapter_of(each)]
        for each in sections
    ]


def _chapter_of(section: Section) -> Passage:
    return section.above[0] if section.above else section.heading


def _signs_of_headings(section: Section) -> dict[str, float]:
    title, above = section.title, list(map(title_of, section.above))
    return {
        "any section": 1,
        "heads an occasion": section.need == "occasion",
        "under rules of conduct": section.need == "conduct",
        "heads a subject": section.need == "subject",
        "heads an overview": headings.is_overview(title),
        "heads the basics": headings.is_basic(title),
        "late in the file": min(section.heading.start / _LINES_OF_AN_OPENING, 1),
        "is a title": section.heading.level == 1,
        "is a subsection": bool(above),
        "is deep": len(above) > 1,
        "under the basics": any(
            headings.is_basic(each) or headings.is_overview(each) for each in above
        ),
        "under commands": any("commands" in each.lower() for each in above),
    }


def _signs_of_text(body: Sequence[Passage]) -> dict[str, float]:
    prose = " ".join(each.text for each in body if each.kind != "code")
    mentions_at_most = max(len(prose.split()), _LEAST_WORDS) / _WORDS_FOR_EACH_MENTION
    return {
        "length": min(chars_in(body) / _CHARS_OF_A_LONG_SECTION, 1),
        "listings": _share(
            body, lambda each: each.kind == "code" and not commands.has_command(each.text)
        ),
        "everyday commands": _share(body, keeping.is_everyday_command),
        "pointers": _share(body, keeping.is_pointer),
        "orders": _share_of_sentences(body, wording.orders),
        "bans": _share_of_sentences(body, wording.binds),
        "negations": min(len(_NEGATION.findall(prose)) / mentions_at_most, 1),
        "words of routine": min(len(_ROUTINE.findall(prose)) / mentions_at_most, 1),
    }


def _signs_around(chapter: Sequence[Passage]) -> dict[str, float]:
    """Among many rules, a sentence that reads as a fact is likely one too."""
    return {
        "bans around it": _share_of_sentences(chapter, wording.binds),
        "plain rules around it": _share(
            chapter, lambda each: each.kind != "code" and wording.is_a_plain_rule(each.text)
        ),
    }


def _share(body: Sequence[Passage], does: Callable[[Passage], float]) -> float:
    return sum(len(each.text) * does(each) for each in body) / max(chars_in(body), 1)


def _share_of_sentences(body: Sequence[Passage], does: Callable[[str], bool]) -> float:
    return _share(body, lambda each: each.kind != "code" and wording.share_that(does, each.text))
