"""The words with which a pointer says when to read its document."""

import re
from collections.abc import Sequence

from pytest_ctxbudget.suggestions import headings

_SAYS_LITTLE = re.compile(
    r"(?:(?:key|technical|basic|quick) )?(?:overview|features|implementation|details|usage"
    r"|examples?|notes|how it works|files|rationale|rule|why)\b",
    re.IGNORECASE,
)
_SITUATIONS = {
    r"troubleshooting|debugging|(?:common|known) (?:errors|issues|problems)|faq|recovery": (
        "when something fails, or before you debug"
    ),
    r"^(?:\w+ )?(?:tests?|testing)|tests$|testing$|fixtures": "before you write or debug a test",
    r"releas(?:e|es|ing)|publishing|deploy\w*": (
        "before you release or deploy, or change how that is done"
    ),
    r"ci|github (?:actions|workflows)": "before you change a workflow, or when one fails",
    r"installation|set.?up|prerequisites": "before you install or set up what it covers",
    r"environment variables|env vars|configuration$": "before you use, add or change a setting",
    r"endpoints|routes": "before you call, add or change an endpoint",
    r"(?:key|important|core) (?:files|code paths|directories)|(?:file|module) (?:index|map)"
    r"|(?:project|repo|repository|directory|file|folder|package) (?:structure|layout|map)"
    r"|where (?:things|code|to) \w+": (
        "when a search does not show where some code is, or where new code goes"
    ),
    r"architecture|design": "before you change how these parts work or fit together",
}
"""By the words in a title, the situation in which an agent needs the text. The first wins."""


def when_about(title: str, subtitles: Sequence[str] = (), parent: str = "") -> str:
    """When to read a document with these headings, as the end of "Read the document ...".

    The pointer is all that an agent sees of it, so it names each subject that is behind it.
    """
    when = _when(headings.bare(title), headings.bare(parent))
    subjects = (headings.bare(each) for each in subtitles if not headings.is_step(each))
    named = dict.fromkeys(each for each in subjects if not _SAYS_LITTLE.match(each))
    return f"{when} ({'; '.join(named)})" if named else when


def _when(topic: str, parent: str) -> str:
    if not topic:
        return "when the task needs it"
    if headings.is_a_recipe(topic) and " " in topic:
        return f'when the task is "{topic}"'
    for words, situation in _SITUATIONS.items():
        if re.search(rf"\b(?:{words})\b", topic, re.IGNORECASE):
            return f'{situation}: "{topic}"'
    if parent and _SAYS_LITTLE.match(topic):
        return f'when the task touches "{parent}": "{topic}"'
    return f'when the task touches "{topic}"'
