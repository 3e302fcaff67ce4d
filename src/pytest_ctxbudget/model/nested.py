"""Reaching into parsed JSON, TOML or YAML, whose shape cannot be trusted."""

from collections.abc import Mapping
from typing import Any


def value_at(value: Any, *keys: str) -> Any:
    """What lies at these keys, or `None`."""
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value
