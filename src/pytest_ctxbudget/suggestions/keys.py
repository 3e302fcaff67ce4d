"""Edits to the keys of a file's frontmatter, which leave its other lines as they are."""

import json
import re

from pytest_ctxbudget.markdown import frontmatter
from pytest_ctxbudget.markdown.frontmatter import Frontmatter
from pytest_ctxbudget.model.errors import UnreadableError
from pytest_ctxbudget.parts.places import key_line
from pytest_ctxbudget.suggestions.candidates import LineEdit

_NEXT_KEY = re.compile(r"[\w\"'][^:]*+:(?:\s|$)")


def front_of(text: str) -> Frontmatter:
    """A file's frontmatter, which is empty if it cannot be read."""
    try:
        return frontmatter.parse(text)
    except UnreadableError:
        return Frontmatter()


def entry(key: str, value: str | list[str]) -> str:
    """A key with its value in quotes, as lines of YAML."""
    if isinstance(value, str):
        return f"{key}: {json.dumps(value, ensure_ascii=False)}\n"
    items = (f"  - {json.dumps(item, ensure_ascii=False)}\n" for item in value)
    return f"{key}:\n{''.join(items)}"


def rewritten(path: str, text: str, entries: dict[str, str]) -> tuple[LineEdit, ...]:
    """Put new lines in the place of each key. Those of a key that is not there go last."""
    front = front_of(text)
    if not front.end:
        return (LineEdit(path, 1, 1, f"---\n{''.join(entries.values())}---\n"),)
    lines = text[: front.end].removesuffix("\n").split("\n")
    edits, added = [], ""
    for key, new in entries.items():
        start = key_line(text, key)
        if start == 1:
            added += new
            continue
        stop = start + 1
        while stop < len(lines) and not _NEXT_KEY.match(lines[stop - 1]):
            stop += 1
        while not lines[stop - 2].strip() or lines[stop - 2].startswith("#"):
            stop -= 1
        edits.append(LineEdit(path, start, stop, new))
    if added:
        edits.append(LineEdit(path, len(lines), len(lines), added))
    return tuple(edits)


def body_of(text: str) -> str:
    """What follows the frontmatter."""
    return text[front_of(text).end :].strip()
