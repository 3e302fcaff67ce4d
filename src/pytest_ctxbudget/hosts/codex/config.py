"""The project's configs, and the faults in one that keep Codex from starting."""

import posixpath

from pytest_ctxbudget.hosts.steps.launch import Launch
from pytest_ctxbudget.parts.collector import Collector
from pytest_ctxbudget.parts.settings import Settings

CONFIG = ".codex/config.toml"
TYPES: dict[str, type] = {
    "project_doc_max_bytes": int,
    "project_doc_fallback_filenames": list,
    "developer_instructions": str,
    "model_instructions_file": str,
    "model_context_window": int,
    "skills.include_instructions": bool,
    "skills.max_context_tokens": int,
    "skills.bundled.enabled": bool,
    "features.omit_skill_descriptions": bool,
    "agents.enabled": bool,
}
TYPE_NAMES = {
    int: "a whole number",
    list: "a list",
    str: "a string",
    bool: "true or false",
    dict: "a table",
}


def read_alone(launch: Launch, *paths: str) -> Settings:
    """Settings that are empty if their file cannot be parsed, which is not reported."""
    return Settings(Collector(launch.tree), paths)


def read_configs(launch: Launch) -> tuple[Settings, dict[str, Settings]]:
    """The chain's configs together, and each alone, to credit its text to it."""
    paths = launch.existing(launch.chain, CONFIG)
    return Settings(launch.collector, paths), {path: read_alone(launch, path) for path in paths}


def named_file(launch: Launch, config: str, name: str) -> list[str]:
    """The file that a config names, if the repository has it."""
    return launch.existing([posixpath.dirname(config)], name)


def warn_of_types(launch: Launch, configs: dict[str, Settings]) -> None:
    for key, wanted in TYPES.items():
        for path, value in deepest(configs, key):
            if type(value) is not wanted:
                refuse(launch, path, f"{key} must be {TYPE_NAMES[wanted]}")


def refuse(launch: Launch, path: str, fault: str) -> None:
    launch.warn("ignored-settings", f"Codex refuses to start with {path}: {fault}. Mend it.", path)


def deepest(configs: dict[str, Settings], key: str) -> list[tuple[str, object]]:
    """The value that wins, if any, with the path of its config."""
    for path, config in reversed(configs.items()):
        if values := config.values(*key.split(".")):
            return [(path, values[-1])]
    return []
