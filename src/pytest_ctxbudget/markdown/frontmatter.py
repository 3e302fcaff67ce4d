"""YAML frontmatter, read as leniently as agent programs read it."""

import functools
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pytest_ctxbudget.model.budgets import NO_META, Meta
from pytest_ctxbudget.model.errors import UnreadableError

_MAX_BYTES = 64 * 1024
_MAX_DEPTH = 32
_OPEN = re.compile(r"---[ \t]*+\n")
_CLOSE = re.compile(r"\n---[ \t]*+(?:\n|\Z)")
_ENTRY = re.compile(r"^(?=[\w\"'][^\n:]{0,200}+:(?:\s|\Z))", re.MULTILINE)
_BARE_ITEM = re.compile(r"^([ \t]*+-[ \t]++)([*@`%!][^\n]*+)", re.MULTILINE)


class Frontmatter(NamedTuple):
    values: Meta = NO_META
    """Every scalar is the text as typed: `yes` is not a boolean, and `05` is not a number."""
    end: int = 0
    """Where the body starts."""
    lenient: tuple[str, ...] = ()
    """Keys whose values are not YAML, in ways that hosts accept."""
    broken: tuple[str, ...] = ()
    """Keys whose values no host could read. They are kept as typed."""

    def text(self, key: str) -> str:
        value = self.values.get(key, "")
        return value.strip() if isinstance(value, str) else ""

    def flag(self, key: str) -> bool:
        return self.text(key).lower() in ("true", "yes", "on", "1")

    def items(self, key: str) -> list[str]:
        """A list, or a comma-separated string."""
        value = self.values.get(key)
        items = value if isinstance(value, list) else self.text(key).split(",")
        texts = [item.strip() for item in items if isinstance(item, str)]
        return [text for text in texts if text not in ("", "null", "~")]


@functools.lru_cache(maxsize=16_384)
def parse(text: str) -> Frontmatter:
    opening = _OPEN.match(text)
    closing = opening and _CLOSE.search(text, opening.end() - 1)
    if not opening or not closing:
        return Frontmatter()
    source = text[opening.end() : closing.start() + 1]
    if len(source.encode()) > _MAX_BYTES:
        raise UnreadableError("has frontmatter over 64 KiB. Move the bulk of it into the body.")
    values = load_yaml(source)
    if values is not None:
        return Frontmatter(values, closing.end())
    return _parse_by_entry(source)._replace(end=closing.end())


def load_yaml(source: str) -> dict[str, Any] | None:
    """A mapping, or `None` if the text is not one in YAML."""
    import yaml

    # Building from events keeps scalars as typed, bounds the depth, and shares what is aliased.
    events = yaml.parse(source, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    try:
        documents = list(_Builder(events, source).values(0))
    except (yaml.YAMLError, KeyError):
        return None
    if not documents:
        return {}
    return documents[0] if len(documents) == 1 and isinstance(documents[0], dict) else None


class _Builder:
    def __init__(self, events: Iterator[Any], source: str) -> None:
        self.events = events
        self.source = source
        self.anchors: dict[str, Any] = {}
        self.span = (0, 0)
        """Where the value that was last built is written."""

    def values(self, depth: int) -> Iterator[Any]:
        """The values up to the end of the enclosing collection."""
        if depth > _MAX_DEPTH:
            raise UnreadableError("has frontmatter nested past 32 levels. Flatten it.")
        for event in self.events:
            kind = type(event).__name__
            self.span = (event.start_mark.index, event.end_mark.index)
            value: Any
            if kind == "ScalarEvent":
                value = event.value
            elif kind == "AliasEvent":
                value = self.anchors[event.anchor]
            elif kind == "SequenceStartEvent":
                value = list(self.values(depth + 1))
            elif kind == "MappingStartEvent":
                value = self._mapping(depth + 1)
            elif kind in ("SequenceEndEvent", "MappingEndEvent"):
                return
            else:
                continue
            self.span = (event.start_mark.index, self.span[1])
            if event.anchor:
                self.anchors[event.anchor] = value
            yield value

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        values = self.values(depth)
        for key in values:
            value = next(values)
            if key == "<<" and isinstance(value, dict):
                mapping = value | mapping
            elif (
                depth == 1 and key in ("description", "when_to_use") and not isinstance(value, str)
            ):
                # `description: [TODO: say what it does]` is a list to YAML, and text to its author.
                mapping[key] = self.source[slice(*self.span)]
            elif isinstance(key, str):
                mapping[key] = value
        return mapping


def _parse_by_entry(source: str) -> Frontmatter:
    """Read each key by itself, so that one slip does not hide the others."""
    values: dict[str, Any] = {}
    lenient: list[str] = []
    broken: list[str] = []
    lead, *entries = _ENTRY.split(source)
    if load_yaml(lead) is None:
        broken.append("its first line")
    for entry in entries:
        key, _, typed = entry.partition(":")
        key = key.strip("\"' ")
        parsed = load_yaml(entry)
        if parsed is None:
            parsed = _repaired(key, typed)
            (broken if parsed is None else lenient).append(key)
        values |= parsed or {key: typed.strip()}
    return Frontmatter(values, 0, tuple(lenient), tuple(broken))


def _repaired(key: str, typed: str) -> dict[str, Any] | None:
    first, _, rest = typed.partition("\n")
    first = first.strip()
    if not first and rest.lstrip().startswith("-"):
        quoted = _BARE_ITEM.sub(lambda item: item[1] + json.dumps(item[2].strip()), typed)
        return load_yaml(f"{json.dumps(key)}:{quoted}")
    lines = (line.strip() for line in typed.split("\n") if not line.startswith("#"))
    text = " ".join(filter(None, lines))
    closer = {"[": "]", "{": "}", '"': '"', "'": "'"}.get(text[:1])
    return None if (closer and closer not in text[1:]) or first[:1] in ("|", ">") else {key: text}
