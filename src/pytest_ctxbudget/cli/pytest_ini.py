"""The ini key `ctxbudget_config`, read without pytest, so that every verb uses the gate's file."""

import os
from collections.abc import Iterator
from typing import Any

import tomli

from pytest_ctxbudget.model.encoding import decode
from pytest_ctxbudget.model.errors import UserError
from pytest_ctxbudget.model.nested import value_at

_KEY = "ctxbudget_config"
# In pytest's order. The first four are its config file even without the section.
_DEDICATED = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini")
_NAMES = (*_DEDICATED, "pyproject.toml", "tox.ini", "setup.cfg")


def config_named_in_ini(cwd: str) -> str | None:
    """Its path from `cwd`."""
    files = dict(_files_from(cwd))
    if not any(_KEY.encode() in data for data in files.values()):
        return None
    for path, data in files.items():
        settings = _settings(path, data)
        if settings is not None or os.path.basename(path) in _DEDICATED:
            value = (settings or {}).get(_KEY)
            if not value or not isinstance(value, str):
                return None
            return os.path.relpath(os.path.join(os.path.dirname(path), value), cwd)
    return None


def _files_from(folder: str) -> Iterator[tuple[str, bytes]]:
    for path in (os.path.join(folder, name) for name in _NAMES):
        if os.path.isfile(path) and os.access(path, os.R_OK):
            with open(path, "rb") as stream:
                yield path, stream.read()
    if os.path.dirname(folder) != folder:
        yield from _files_from(os.path.dirname(folder))


def _settings(path: str, data: bytes) -> dict[str, Any] | None:
    """`None` if the file has no section for pytest."""
    import configparser

    name = os.path.basename(path)
    try:
        if name == "pyproject.toml":
            table = _table(tomli.loads(decode(data)), "tool", "pytest")
            return _table(table, "ini_options") or table
        if name.endswith(".toml"):
            return _table(tomli.loads(decode(data)), "pytest")
        ini = configparser.ConfigParser(interpolation=None, strict=False)
        ini.read_string(decode(data), name)
    except (ValueError, RecursionError, UserError, configparser.Error) as error:
        raise UserError(
            f"{path} cannot be parsed: {' '.join(str(error).split())}",
            f"It may set {_KEY}, so mend it, or pass --config PATH.",
        ) from None
    section = "tool:pytest" if name == "setup.cfg" else "pytest"
    return dict(ini[section]) if section in ini else None


def _table(value: object, *keys: str) -> dict[str, Any] | None:
    table = value_at(value, *keys)
    return table if isinstance(table, dict) else None
