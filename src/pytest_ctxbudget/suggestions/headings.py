"""What a heading says of when its section is needed."""

import re
from typing import Literal

from pytest_ctxbudget.suggestions import wording
from pytest_ctxbudget.suggestions.excerpts import without_links

Need = Literal["always", "conduct", "everyday", "advice", "occasion", "subject"]
"""`always` is a rule itself, or stresses what it heads. `conduct` heads rules of conduct,
`everyday` what most tasks do, and `advice` guidelines.

An `occasion` is a task that comes up now and then. Any other heading names a `subject`.
"""

_STRESSED = re.compile(
    r"\b(?:mandatory|guardrails?|don'?ts|not to|red flags|to avoid|(?:hard|golden) rules)\b",
    re.IGNORECASE,
)
_CONDUCT = re.compile(
    r"\b(?:safety|blocked|boundaries|restrictions|invariants|constraints"
    r"|gotchas|pitfalls|checklists?|decisions"
    r"|mistakes|principles?|philosophy|reminders|polic(?:y|ies)(?! [a-z])"
    r"|style|conventions?|standards|formatting|best practices|tone|terminology"
    r"|skills$|rout(?:ing|er)(?:$| [-—:])|^required\b(?! fields| env)|specific instructions"
    r"|(?:critical|important)(?! \w)|(?:critical|important) (?:notes|rules)"
    r"|^you|your (?:role|job|task|mission)|^(?:(?:core|key|agent) )?responsibilit\w+"
    r"|behaviou?ral|(?:^|(?:agent|ai|assistant) )behaviou?r|^rules$"
    r"|(?:core|ground|general|key|development|workflow|coding|project) rules)\b",
    re.IGNORECASE,
)
_EVERYDAY = re.compile(
    r"\b(?:commands|^build(?:ing)?(?! system| matrix| scripts)|lint\w*|commit\w*"
    r"|pull requests?|prs?|verif\w+|checks"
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
    r"|common (?:\w+ )?tasks|recipes?|playbooks?|runbooks?|triage|issue labels|debug|diagnostics"
    r"|^(?:downloading|analy[sz]ing|investigating|viewing|monitoring|extending|configuring"
    r"|generating|regenerating|exporting|connecting|enabling|registering|cutting) "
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
    r"^\W*(?:\w+: )?(?:(?:project|repo|repository|codebase|product) )?"
    r"(?:overview|introduction|purpose|summary|context|description|information)\b"
    r"|\b(?:about|what (?:is|this)|stack|technologies)\b",
    re.IGNORECASE,
)
_BASIC = re.compile(
    r"\b(?:core|essentials?|concepts|quick|high.level|key (?:\w+ )?(?:patterns|decisions))\b",
    re.IGNORECASE,
)
_STEP = re.compile(r"^\W*(?:step|phase|layer|tier|stage) \d", re.IGNORECASE)
_NUMBER = re.compile(r"^\W*\d+[.)] ")

_DOING = re.compile(
    r"(?:add|creat|releas|publish|deploy|debugg|upgrad|updat|prepar)ing\b", re.IGNORECASE
)
_LAYOUT = re.compile(
    r"\b(?:architecture|structure|layout|(?:repo|repository|directory|package|module) map"
    r"|where (?:things|code|to) \w+|(?:key|core) (?:files|components|modules))\b",
    re.IGNORECASE,
)
_LOOKED_UP = re.compile(
    r"\b(?:endpoints|schema|environment variables|reference|data (?:flow|models?))\b", re.IGNORECASE
)


def need_of(title: str) -> Need:
    if wording.binds(title) or wording.has_foreign_words(title) or _STRESSED.search(title):
        return "always"
    if heads_rules(title):
        return "conduct"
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
    return bool(_STRESSED.search(title) or _CONDUCT.search(title))


def is_a_recipe(title: str) -> bool:
    return bool(_DOING.match(title))


def is_overview(title: str) -> bool:
    """Whether it heads what the project is, or what it is built with."""
    return bool(_OVERVIEW.search(title))


def is_basic(title: str) -> bool:
    """Whether it heads what its author takes to be the first things to know."""
    return bool(_BASIC.search(title))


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


def bare(title: str) -> str:
    """Without its number, its marks, and an `@` that would import a file."""
    marks = r"^[^\w`]*(?:\d+[.)] )?|\*\*|\"|(?<!\S)@|[\s.:]+$"
    return re.sub(marks, "", without_links(title))
