"""YAML frontmatter, read as leniently as agent programs read it."""

import contextlib
import functools
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pytest_ctxbudget.markdown.plain_yaml import plain_mapping
from pytest_ctxbudget.model.budgets import NO_META, Meta
from pytest_ctxbudget.model.errors import UnreadableError

_MAX_BYTES = 64 * 1024
_MAX_DEPTH = 32
_MAX_MERGED_KEYS = 1_000_000
_OPEN = re.compile(r"---[ \t]*+\n")
_CLOSE = re.compile(r"\n---[ \t]*+(?:\n|\Z)")
_ENTRY = re.compile(r"^(?=[\w\"'][^\n:]{0,200}+:(?:\s|\Z))", re.MULTILINE)
_NESTED_VALUE = re.compile(r"^([ \t]*+-[ \t]++|[ \t]++[\w-]++:[ \t]++)(\S[^\n]*+)", re.MULTILINE)
_NESTED_START = re.compile(r"\s*+(?:-|[\w-]++:)\s")
_FLAT_LIST = re.compile(r"\[([^\[\]]*+)\]")
_BLOCK_HEADER = re.compile(r"[|>][-+0-9]{0,2}")
_STRAY_LINE = re.compile(r"\n(?![\s#]|-\s|[^\n]*?:\s)\S")
"""A line that is not indented, and is neither a key, a list item nor a comment."""
_COMMENTED = re.compile(r"(?!\s*+[\"'|>\[{])(?:[ \t]++#|.*?\S[ \t]++#)", re.DOTALL)
_PROSE_KEYS = ("description", "when_to_use")
_TOO_LARGE = "has frontmatter over 64 KiB. Move the bulk of it into the body."
_TOO_DEEP = "has frontmatter nested past 32 levels. Flatten it."


class Frontmatter(NamedTuple):
    """The keys and values between the `---` lines at the top of a Markdown file."""

    values: Meta = NO_META
    """Every scalar is the text as typed: `yes` is not a boolean, and `05` is not a number."""
    end: int = 0
    """Where the body starts."""
    lenient: tuple[str, ...] = ()
    """Keys whose values are not YAML, in ways that hosts accept."""
    broken: tuple[str, ...] = ()
    """Keys whose values make most hosts give up on the frontmatter. They are kept as typed."""
    runs_on: bool = False
    """Whether the first of those goes on in lines that are not indented."""
    cut: tuple[str, ...] = ()
    """Keys whose prose ends early, because ` #` starts a comment."""

    @property
    def not_yaml(self) -> tuple[str, ...]:
        """Keys that a strict parser refuses."""
        return self.broken + self.lenient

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
        raise UnreadableError(_TOO_LARGE)
    values = load_yaml(source)
    front = _parse_by_entry(source) if values is None else Frontmatter(values)
    cut = tuple(_cut_by_comments(source, front)) if "#" in source else ()
    return front._replace(end=closing.end(), cut=cut)


def _cut_by_comments(source: str, front: Frontmatter) -> Iterator[str]:
    for key, typed, _ in _entries(source):
        if key in _PROSE_KEYS and key not in front.not_yaml and _COMMENTED.match(typed):
            yield key


def _entries(source: str) -> Iterator[tuple[str, str, str]]:
    """Each top-level key, its value as typed, and the two together."""
    for entry in _ENTRY.split(source)[1:]:
        key, _, typed = entry.partition(":")
        yield key.strip("\"' "), typed, entry


def load_yaml(source: str) -> dict[str, Any] | None:
    """A mapping, or `None` if the text is not one in YAML."""
    plain = plain_mapping(source)
    if plain and all(isinstance(plain.get(key, ""), str) for key in _PROSE_KEYS):
        return plain
    return _parsed_mapping(source)


def _parsed_mapping(source: str) -> dict[str, Any] | None:
    import yaml

    # Building from events keeps scalars as typed, bounds the depth, and shares what is aliased.
    events = yaml.parse(source, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    try:
        documents = list(_YamlValues(events, source).values(0))
    except (yaml.YAMLError, KeyError, ValueError, OverflowError) as error:
        # libyaml reads ahead, and so can meet its own bound on depth before ours.
        if "nesting depth" in (getattr(error, "problem", None) or ""):
            raise UnreadableError(_TOO_DEEP) from None
        return None
    if not documents:
        return {}
    if len(documents) == 1 and isinstance(documents[0], dict):
        return documents[0]
    return None


class _YamlValues:
    """Builds lists, mappings and texts from the events of a YAML parser."""

    def __init__(self, events: Iterator[Any], source: str) -> None:
        self.events = events
        self.source = source
        self.anchors: dict[str, Any] = {}
        self.copied = 0
        self.span = (0, 0)
        """Where the value that was last built is written."""

    def values(self, depth: int) -> Iterator[Any]:
        """The values up to the end of the enclosing collection."""
        if depth > _MAX_DEPTH:
            raise UnreadableError(_TOO_DEEP)
        for event in self.events:
            kind = type(event).__name__
            self.span = (event.start_mark.index, event.end_mark.index)
            value: Any
            if kind == "ScalarEvent":
                value = _join_surrogates(event.value)
            elif kind == "AliasEvent":
                value = self.anchors[event.anchor]
            elif kind == "SequenceStartEvent":
                value = self._list(depth + 1)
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

    def _list(self, depth: int) -> list[Any]:
        items = list(self.values(depth))
        # A list is used whole, so aliases must not let it grow past what could be typed.
        length = sum(len(item) for item in items if isinstance(item, str))
        if length > max(_MAX_BYTES, len(self.source)):
            raise UnreadableError(_TOO_LARGE)
        return items

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        bases: dict[int, dict[str, Any]] = {}
        values = self.values(depth)
        for key in values:
            value = next(values)
            if key == "<<":
                merged = value if isinstance(value, list) else [value]
                bases |= {id(base): base for base in merged if isinstance(base, dict)}
            elif depth == 1 and key in _PROSE_KEYS and not isinstance(value, str):
                # `description: [TODO: say what it does]` is a list to YAML, and text to its author.
                mapping[key] = self.source[slice(*self.span)]
            elif isinstance(key, str):
                mapping[key] = value
        for base in bases.values():
            mapping = base | mapping
            self.copied += len(mapping)
            if self.copied > _MAX_MERGED_KEYS:
                raise UnreadableError(_TOO_LARGE)
        return mapping


def _join_surrogates(text: str) -> str:
    """Join the halves of an escaped emoji. A half that stands alone is a `ValueError`."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16")


def _parse_by_entry(source: str) -> Frontmatter:
    """Read each key by itself, so that one slip does not hide the others."""
    values: dict[str, Any] = {}
    lenient: list[str] = []
    broken: list[str] = []
    runs_on = False
    if load_yaml(_ENTRY.split(source, maxsplit=1)[0]) is None:
        broken.append("its first line")
    for key, typed, entry in _entries(source):
        parsed = load_yaml(entry)
        if parsed is None:
            parsed = _repaired(key, typed)
            strays = bool(_STRAY_LINE.search(typed)) and not typed.lstrip().startswith(("[", "{"))
            runs_on = runs_on or (strays and not broken)
            if parsed is None or strays:
                broken.append(key)
            else:
                lenient.append(key)
        values |= parsed or {key: typed.strip()}
    return Frontmatter(values, 0, tuple(lenient), tuple(broken), runs_on)


def _repaired(key: str, typed: str) -> dict[str, Any] | None:
    """An entry that is not YAML, as its author meant it. `None` if that cannot be told."""
    first, _, rest = typed.partition("\n")
    first = first.strip()
    if not first and key not in _PROSE_KEYS and _NESTED_START.match(rest):
        quoted = _NESTED_VALUE.sub(lambda line: line[1] + _as_yaml(line[2]), typed)
        return load_yaml(f"{_quoted(key)}:{quoted}")
    lines = (line.strip() for line in typed.split("\n") if not line.startswith("#"))
    text = " ".join(filter(None, lines))
    if key not in _PROSE_KEYS and (listed := _FLAT_LIST.fullmatch(text)):
        return {key: [item.strip("\"' ") for item in listed[1].split(",") if item.strip()]}
    if text.startswith('"'):
        # JSON escapes an emoji as two halves, which JavaScript's YAML reads and libyaml does not.
        with contextlib.suppress(ValueError):
            return {key: _join_surrogates(json.loads(text, strict=False))}
    closer = {"[": "]", "{": "}", '"': '"', "'": "'"}.get(text[:1])
    unclosed = closer and closer not in text[1:]
    return None if unclosed or _BLOCK_HEADER.fullmatch(first) else {key: text}


def _as_yaml(typed: str) -> str:
    alone = load_yaml(f"key: {typed}")
    return typed if alone is not None else _quoted(typed.strip())


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
