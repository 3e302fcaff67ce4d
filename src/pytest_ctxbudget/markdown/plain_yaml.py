"""The commonest forms of frontmatter, read without the YAML parser.

To import that takes longer than to read all the prompts of most repositories. Each function here
gives what the parser would, or else `None`, which says nothing of whether the text is YAML.
"""

import re
from typing import Any

_NEXT_ENTRY = re.compile(r"\n(?! )")
_ENTRY = re.compile(r"([A-Za-z][\w-]{0,200}+):(?: ++(.*))?")
_WORDS = re.compile(r"""([\w<.].*)|"([^"\\]*+)"|'([^']*+)'""")
_ENDS_OF_FOLDED_TEXT = {">": "\n", ">-": ""}


def plain_mapping(source: str) -> dict[str, Any] | None:
    """Keys whose values are words, folded lines, or one level of items or keys."""
    if not source.endswith("\n") or not source.replace("\n", "").isprintable():
        return None
    values = {}
    for lines in _NEXT_ENTRY.split(source[:-1]):
        first, *below = lines.split("\n")
        entry = _ENTRY.fullmatch(first.rstrip(" "))
        value = entry and _value(entry[2] or "", below)
        if entry is None or value is None:
            return None
        values[entry[1]] = value
    return values


def _value(typed: str, below: list[str]) -> object:
    if not below:
        return [] if typed == "[]" else _words(typed)
    lines = [line.lstrip(" ") for line in below]
    indents = {len(line) - len(bare) for line, bare in zip(below, lines, strict=True)}
    if len(indents) > 1 or not all(lines):
        return None
    if typed in _ENDS_OF_FOLDED_TEXT:
        return " ".join(lines) + _ENDS_OF_FOLDED_TEXT[typed]
    if typed:
        return None
    if not all(line.startswith("- ") for line in lines):
        return plain_mapping("\n".join(lines) + "\n")
    items = [_words(line[2:].strip(" ")) for line in lines]
    return None if None in items else items


def _words(typed: str) -> str | None:
    found = _WORDS.fullmatch(typed)
    if not found or (found[1] and (": " in typed or " #" in typed or typed.endswith(":"))):
        return None
    return found[found.lastindex or 0]
