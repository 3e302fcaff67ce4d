"""Small pieces of wording that messages share."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

# Controls, line separators, lone surrogates, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

MOST_HINTS = 20
"""How many slips of one sort are told what is near. Each hint looks at every name."""
# GitHub's runner obeys `::name` at the start of a line, even after spaces, and `##[name]` anywhere.
# Any word may come to start a line when a paragraph is wrapped.
_COMMAND = re.compile(r"(?<!\S):(?=:\w)|(?<=##)\[")


def inert(text: str) -> str:
    """Escape the one character that would make a workflow command."""
    return _COMMAND.sub(lambda found: f"\\x{ord(found.group()):x}", text)


def printable(text: str) -> str:
    """One line that cannot move a terminal's cursor, or pose as another line or a command."""
    if not text.isprintable():
        text = _UNPRINTABLE.sub(lambda found: ascii(found.group())[1:-1], text)
    return inert(text) if "::" in text or "##[" in text else text


def number(value: float) -> str:
    return f"{int(value):,}" if float(value).is_integer() else f"{value:,g}"


def amount(value: float, plural: str) -> str:
    """`1,212 bytes`, or `1 byte`."""
    return f"{number(value)} {plural.removesuffix('s') if value == 1 else plural}"


def some(names: Sequence[str], limit: int = 3) -> str:
    """`a, b, c and 4 more`."""
    shown = ", ".join(names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


def capped(lines: Sequence[str], limit: int, plural: str) -> list[str]:
    """The first lines of a list, and how many are left out."""
    if len(lines) <= limit + 1:  # One more takes no more room than saying so.
        return list(lines)
    return [*lines[:limit], f"  and {len(lines) - limit:,} more {plural}"]


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The same word in another letter case, or else the most similar one."""
    import difflib

    folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word.casefold()[:200], folded, n=1, cutoff=0.6)
    return folded[close[0]] if close else None


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or else lists the choices."""
    choices = list(known)
    if close := nearest(word, choices):
        return f"Did you mean {close}?"
    return f"The choices are {some(choices, 14)}." if choices else "There are none."


def width_of(text: str) -> int:
    """The columns that a text takes in a terminal, where a Chinese character has two."""
    if text.isascii():
        return len(text)
    visible = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in visible)
