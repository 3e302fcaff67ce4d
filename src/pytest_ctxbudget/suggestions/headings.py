"""What a heading says of when its section is needed."""

import re
from collections.abc import Sequence
from typing import Literal

from pytest_ctxbudget.suggestions import wording
from pytest_ctxbudget.suggestions.excerpts import without_links

Need = Literal["always", "everyday", "advice", "occasion", "subject"]
"""`always` heads rules of conduct, `everyday` what most tasks do, and `advice` guidelines.

An `occasion` is a task that comes up now and then. Any other heading names a `subject`.
"""

_ALWAYS = re.compile(
    r"\b(?:safety|guardrails?|blocked|red flags|boundaries|restrictions|invariants|constraints"
    r"|don'?ts|not to|gotchas|pitfalls|mistakes|principles?|philosophy|reminders|polic(?:y|ies)"
    r"|style|conventions?|standards|formatting|best practices|tone|mandatory|terminology"
    r"|^skills$|rout(?:ing|er)(?:$| [-—:])|^required\b(?! fields| env)|specific instructions"
    r"|(?:critical|important)(?! \w)|(?:critical|important) (?:notes|rules)"
    r"|^you|your (?:role|job|task|mission)|^(?:\w+ )?responsibilit\w+"
    r"|behaviou?ral|(?:^|(?:agent|ai|assistant) )behaviou?r|^rules$"
    r"|(?:hard|golden|core|ground|general|key|development|workflow|coding|project) rules)\b",
    re.IGNORECASE,
)
_EVERYDAY = re.compile(
    r"\b(?:commands|^build(?:ing)?(?! system| matrix| scripts)|lint\w*|commit\w*"
    r"|pull requests?|prs?|verif\w+|checks|checklist"
    r"|^quick reference|tests|testing|code (?:quality|review)|changes|new features?|contributing"
    r"|^workflows?(?:$| [-—:(&])|(?:development|dev|git) workflows?|^git$|branch(?:es|ing)"
    r"|^imports?|^error (?:handling$|patterns?)|^logging$|^documentation$)\b",
    re.IGNORECASE,
)
_OCCASION = re.compile(
    r"\b(?:adding|add an?|creating|releas(?:e|es|ing)|publishing|deploy\w*|debugging|migrating"
    r"|troubleshooting|upgrading|updating|how to (?!work)|inspecting|profiling|benchmark\w*"
    r"|install(?:ation|ing)|(?:common|known) (?:errors|issues|problems)|faq|quick.?start"
    r"|(?:first.time|one.time|initial|environment|local) setup|setting up|preparing"
    r"|common (?:\w+ )?tasks|recipes|triage|issue labels"
    r"|^migrations|(?:database|db|schema|data) migrations?)\b",
    re.IGNORECASE,
)
_REVIEWING = re.compile(r"\breview (?:workflow|process|procedure)\b", re.IGNORECASE)
_ADVICE = re.compile(
    r"\b(?:guidelines|rules|notes|tips|requirements|considerations"
    r"|(?:important|critical)(?! (?:configuration|files|directories|modules|components|env))"
    r"|(?:key|common|code) patterns)\b",
    re.IGNORECASE,
)
_OVERVIEW = re.compile(
    r"^\W*(?:(?:project|repo|repository|codebase|product) )?"
    r"(?:overview|introduction|purpose|summary|context|description|information)\b"
    r"|\b(?:about|what (?:is|this)|stack|technologies)\b",
    re.IGNORECASE,
)
_STEP = re.compile(r"^\W*(?:step|phase) \d", re.IGNORECASE)
_NUMBER = re.compile(r"^\W*\d+[.)] ")

_DOING = re.compile(
    r"(?:add|creat|releas|publish|deploy|debugg|upgrad|updat|prepar)ing\b", re.IGNORECASE
)
_LAYOUT = re.compile(
    r"\b(?:architecture|structure|layout|(?:repo|repository|directory|package|module) map"
    r"|where (?:things|code) \w+|(?:key|core) (?:files|components|modules))\b",
    re.IGNORECASE,
)
_LOOKED_UP = re.compile(
    r"\b(?:endpoints|schema|environment variables|reference|data (?:flow|models?))\b", re.IGNORECASE
)
_SAYS_LITTLE = re.compile(
    r"(?:(?:key|technical|basic|quick) )?"
    r"(?:overview|features|implementation|details|usage|examples?|notes|how it works|files)\b",
    re.IGNORECASE,
)


def need_of(title: str) -> Need:
    if heads_rules(title) or wording.binds(title) or wording.has_foreign_words(title):
        return "always"
    if _REVIEWING.search(title):
        return "occasion"
    if _EVERYDAY.search(title):
        return "everyday"
    if _OCCASION.search(title):
        return "occasion"
    if wording.is_a_plain_rule(title) and not is_numbered(title):
        return "always"
    return "advice" if _ADVICE.search(title) else "subject"


def heads_rules(title: str) -> bool:
    return bool(_ALWAYS.search(title))


def is_a_recipe(title: str) -> bool:
    return bool(_DOING.match(title))


def is_overview(title: str) -> bool:
    """Whether it heads what the project is, or what it is built with."""
    return bool(_OVERVIEW.search(title))


def is_layout(title: str) -> bool:
    return bool(_LAYOUT.search(title))


def is_looked_up(title: str) -> bool:
    """Whether it plainly heads reference text."""
    return is_layout(title) or bool(_LOOKED_UP.search(title))


def is_step(title: str) -> bool:
    """A step such as "2. Register it" has a verb. "2. Billing" is only the second subject."""
    number = _NUMBER.match(title)
    return bool(_STEP.match(title) or (number and wording.opens_with_a_verb(title[number.end() :])))


def is_numbered(title: str) -> bool:
    return bool(_STEP.match(title) or _NUMBER.match(title))


def when_about(title: str, subtitles: Sequence[str] = ()) -> str:
    """When to read a document with these headings, as the end of "Read the document ...".

    The pointer is all that an agent sees of it, so it names each subject that is behind it.
    """
    topic = _bare(title)
    named = [_bare(each) for each in subtitles if not (is_step(each) or _SAYS_LITTLE.match(each))]
    if not topic:
        when = "when the task needs it"
    elif is_a_recipe(topic):
        when = f'when the task is "{topic}"'
    elif is_layout(topic):
        when = f'to find your way in the code, or before you change its design: "{topic}"'
    else:
        when = f'when the task touches "{topic}"'
    return f"{when} ({'; '.join(dict.fromkeys(named))})" if named else when


def _bare(title: str) -> str:
    """Without its number, its marks, and an `@` that would import a file."""
    marks = r"^[^\w`]*(?:\d+[.)] )?|\*\*|\"|(?<!\S)@|[\s.:]+$"
    return re.sub(marks, "", without_links(title))
