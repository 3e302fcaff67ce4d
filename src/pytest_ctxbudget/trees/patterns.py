"""The syntax of globs. Matching takes polynomial time, whatever the pattern."""

import fnmatch
import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

from pytest_ctxbudget.model.config import BACKSLASH

NAME = "{name}"
_TOKEN = re.compile(r"\{name\}|\*+|\[[!^]?\]?[^\]]*\]|.", re.DOTALL)
_SPECIAL = re.compile(r"[*?\[{]")
_CLASS_MEMBER = re.compile(r"(.)(?:-(.))?", re.DOTALL)
_NO_CHARACTER = "(?!)"
_ESCAPED = ("[*]", "[?]", "[[]", "[{]", BACKSLASH)

States = dict[int, tuple[str, ...]]
"""Each segment that may match the next name, with the `{name}` captures that led to it."""


class Segment(NamedTuple):
    """One step of a glob, between two slashes."""

    text: str
    regex: re.Pattern[str] | None = None
    """`None` for a plain name, and for `**`."""
    deep: bool = False

    @property
    def literal(self) -> bool:
        return self.regex is None and not self.deep

    @property
    def bracketed(self) -> bool:
        """Whether it is like `[slug]`, which is a plain name where a file has exactly that name."""
        return not self.literal and not any(mark in self.text for mark in ("*", "?", NAME))


def escape(text: str) -> str:
    return re.sub(r"[*?\[\\]|\{(?!target\})", r"[\g<0>]", text)


def plain_path(text: str) -> str:
    """The path that a key of ceilings.toml means, where that key takes no glob."""
    return text.replace(BACKSLASH, "\\")


def matches(pattern: str, path: str) -> bool:
    return captures(pattern, path) is not None


def captures(pattern: str, path: str) -> tuple[str, ...] | None:
    """What each `{name}` matched, or `None` if the path does not match."""
    segments = parse(pattern)
    states = start(segments)
    for name in path.split("/"):
        states = step(segments, states, name)
    return states.get(len(segments))


def excluded(path: str, patterns: Iterable[str] | None) -> bool:
    """Whether any of the patterns takes this path out.

    A pattern that matches a folder excludes all that is in it.
    """
    return any(matches(each, path) or matches(f"{each}/**", path) for each in patterns or ())


def name_matches(pattern: str, name: str) -> bool:
    """For a pattern over budget names, in which `*` crosses `/`."""
    return pattern == name or fnmatch.fnmatchcase(name, pattern)


@functools.lru_cache(maxsize=4096)
def parse(pattern: str) -> tuple[Segment, ...]:
    segments: list[Segment] = []
    for text in pattern.split("/"):
        if text != "**" or not segments or not segments[-1].deep:
            segments.append(_segment(text))
    if segments[-1].deep:
        segments.append(_segment("*"))  # A final `**` means every file below.
    return tuple(segments)


def start(segments: tuple[Segment, ...], index: int = 0) -> States:
    """The states before any name is matched. `**` may match no name at all."""
    if index < len(segments) and segments[index].deep:
        return {index: (), index + 1: ()}
    return {index: ()}


def step(segments: tuple[Segment, ...], states: States, name: str) -> States:
    """The states after one more name of a path."""
    following: States = {}
    for index, names in states.items():
        if index == len(segments):
            continue
        segment = segments[index]
        if segment.deep:
            reached = index
        elif segment.regex and (found := segment.regex.match(name)):
            reached, names = index + 1, (*names, *found.groups())
        elif segment.text == name:
            reached = index + 1
        else:
            continue
        following.setdefault(reached, names)
        if reached < len(segments) and segments[reached].deep:
            following.setdefault(reached + 1, names)
    return following


@functools.lru_cache(maxsize=4096)
def _segment(text: str) -> Segment:
    if text == "**":
        return Segment(text, deep=True)
    if not _SPECIAL.search(text):
        return Segment(text)
    tokens = _TOKEN.findall(text)
    if all(token in _ESCAPED or (len(token) == 1 and token not in "*?") for token in tokens):
        return Segment("".join(token[1] if token in _ESCAPED else token for token in tokens))
    runs = [""]  # Each star starts a run, which holds all up to the next star.
    for token in tokens:
        if token == NAME:
            runs.append("(.*?)")
        elif token[0] == "*":
            runs.append(".*?")
        else:
            runs[-1] += _token_regex(token)
    # Atomic groups settle each star but the last at its first fit, so nothing backtracks.
    *inner, last = runs
    return Segment(text, re.compile("".join(f"(?>{run})" for run in inner) + rf"{last}\Z", re.S))


def _token_regex(token: str) -> str:
    """The regex for a plain character, `?`, or a class such as `[!a-z]`."""
    if token == "?":
        return "."
    negated = token.startswith(("[!", "[^"))
    members = token[2:-1] if negated else token[1:-1]
    if not members:
        return re.escape(token)
    inside = ""
    for first, range_end in _CLASS_MEMBER.findall(members):
        last = range_end or first
        # A backward range such as `z-a` holds nothing, and `re` would refuse it.
        if first <= last:
            inside += f"{re.escape(first)}-{re.escape(last)}"
    if negated:
        return f"[^{inside}]" if inside else "."
    return f"[{inside}]" if inside else _NO_CHARACTER
