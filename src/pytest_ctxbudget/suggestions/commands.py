"""Whether text gives something to run."""

import re
from collections.abc import Iterator

from pytest_ctxbudget.suggestions.wording import FENCED, SPAN

_OWN = re.compile(
    r"(?:\$ )?(?:[A-Z_]++=\S*+ )*+(?:\./[\w/.-]++(?: |$)|(?:bin|scripts?)/[\w.-]++(?: |$)"
    r"|(?:p?npm|p?npx|yarn|bunx?|deno|node|uvx?|poetry|hatch|python3?|pytest|tox|nox|ruff|mypy|make"
    r"|mage|just|task|mise|cargo|go|mvn|gradle|dotnet|bundle|rails|rake|ruby|mix|composer|php"
    r"|docker[\w-]*|kubectl|bash|sh|bazel|cmake|turbo|nx|swift|flutter) )"
)
"""A script of the repository, or a tool that runs what the repository defines."""
_GUESSED = re.compile(
    r"(?:\$ )?(?:(?:pipx?|uv (?:pip|tool)|brew|apt(?:-get)?) install"
    r"|git clone|cd|export|curl|echo) "
)
"""What any project's manual has, and no agent needs to be told."""
_OTHER = re.compile(r"\$ |[A-Z_]++=\S*+ (?=[a-z.])|(?:git|gh|cp) ")
_ANY_PROGRAM = re.compile(r"[a-z][\w-]*+ [\w<./-]")
_ACTS = re.compile(
    r"[a-z][\w-]*+ (?:[\w:./-]++ ){0,4}(?:--?[a-z]|(?:\w++:)?"
    r"(?:build|check|clean|deploy|dev|down|generate|init|lint|migrate|reset|restart|run|seed|serve"
    r"|setup|start|stop|sync|test|up)(?: |$))"
)
"""An option or a sub-command, which tells an unknown program from code or a message."""
_SAYS_RUN = re.compile(r"\brun[\s*_:]*+$", re.IGNORECASE)
_PRESENTS = re.compile(
    r"(?:^\W*+(?:\d+[.)])?|[:|—–-]|\b(?:run|with|then|or|use))[\s*_]*+$",  # noqa: RUF001
    re.IGNORECASE,
)
"""What stands before a command that is there to be run."""
_AS_AN_ADJECTIVE = re.compile(r" (?!(?:to|for|and|or|then|if|when|before|after)\b)\w")
"""What follows one that is only spoken of, as in "`acme build` logic"."""
_SHELL = re.compile(r"(?:bash|sh|shell|zsh|console|powershell|pwsh|cmd|fish)\b")
_SHELL_LINE = re.compile(r"[a-z.][\w./-]*+(?:[ \t]|$)")
"""In a shell's fence, a line that is no comment and sets no variable."""
_EVERYDAY = re.compile(r"\b(?:\w*test|build|lint|format|fmt|\w*check)\b")
_CHARS_OF_A_COMMAND = 240
"""The longest line that is there for its command, with a label."""


def has_command(text: str) -> bool:
    """Whether it has one that cannot be guessed. An account that names one in passing has not."""
    return not all(map(_GUESSED.match, _commands_in(text)))


def has_own_command(text: str) -> bool:
    """Whether it has one that is plainly for work on the repository."""
    found = list(_commands_in(text))
    is_an_order = bool(re.match(r"\W*+run\b", text, re.IGNORECASE))
    # A manual of some other program shows several of its commands.
    is_own = is_an_order or len(found) == 1 or any(map(_OWN.match, found))
    return is_own and not all(map(_GUESSED.match, found))


def has_everyday_command(text: str) -> bool:
    return bool(_EVERYDAY.search(text)) and has_command(text)


def other_programs_in(text: str) -> set[str]:
    """The first word of all that it presents like a command of a program that is not known here."""
    return {
        span[1].partition(" ")[0]
        for line in FENCED.sub("", text).split("\n")
        for span in SPAN.finditer(line)
        if _ANY_PROGRAM.match(span[1])
        and not _is_known(span[1])
        and _PRESENTS.search(line[: span.start()])
    }


def _commands_in(text: str) -> Iterator[str]:
    for fence in FENCED.finditer(text):
        language, _, code = fence[0].strip().lstrip("`~").lstrip(" ").partition("\n")
        lines = map(str.strip, code.split("\n"))
        if _SHELL.match(language):
            yield from (line for line in lines if _SHELL_LINE.match(line) or _is_known(line))
        elif language.strip() in ("", "text", "txt"):
            yield from filter(_is_known, lines)
    for line in FENCED.sub("", text).split("\n"):
        if len(line) <= _CHARS_OF_A_COMMAND:
            yield from _commands_in_prose(line)


def _commands_in_prose(line: str) -> Iterator[str]:
    if _is_known(line.strip()):
        yield line.strip()
    for span in SPAN.finditer(line):
        command, before = span[1].strip(), line[: span.start()]
        acts = _ACTS.match(command) and not _AS_AN_ADJECTIVE.match(line, span.end())
        is_presented = (acts or _is_known(command)) and _PRESENTS.search(before)
        if is_presented or (_ANY_PROGRAM.match(command) and _SAYS_RUN.search(before)):
            yield command


def _is_known(line: str) -> bool:
    return bool(_OWN.match(line) or _OTHER.match(line))
