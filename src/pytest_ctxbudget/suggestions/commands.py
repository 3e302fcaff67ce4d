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
_HAS_OPTIONS = re.compile(r"[a-z][\w-]*+ (?:[\w:./-]++ ){0,4}--?[a-z]")
"""Any other program, which may be the very product that a section is a manual of."""
_SAYS_RUN = re.compile(r"\brun[\s*_:]*+$", re.IGNORECASE)
_PRESENTS = re.compile(
    r"(?:^\W*+(?:\d+[.)])?|[:|—–-]|\b(?:run|with|then|or|use))[\s*_]*+$",  # noqa: RUF001
    re.IGNORECASE,
)
"""What stands before a command that is there to be run."""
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
    is_alone = len(found) == 1 and bool(FENCED.match(text))
    is_own = is_an_order or is_alone or any(map(_OWN.match, found))
    return is_own and not all(map(_GUESSED.match, found))


def has_everyday_command(text: str) -> bool:
    return bool(_EVERYDAY.search(text)) and has_command(text)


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
        is_presented = _is_known(command) and _PRESENTS.search(before)
        if is_presented or (_HAS_OPTIONS.match(command) and _SAYS_RUN.search(before)):
            yield command


def _is_known(line: str) -> bool:
    return bool(_OWN.match(line) or _OTHER.match(line))
