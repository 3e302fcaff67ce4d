"""The keys that Codex accepts in an agent's file: its own, and those of a config."""

import re
from collections.abc import Iterator
from typing import Any

from pytest_ctxbudget.hosts.codex.config import TYPE_NAMES, TYPES
from pytest_ctxbudget.parts.settings import Settings

_KEYS_BY_TYPE = {
    dict: """
        agents analytics apps audio auto_review browser_use cloud code_mode computer_use desktop
        features feedback ghost_snapshot goals history hooks marketplaces mcp_servers memories
        model_providers notice orchestrator otel permissions plugins profiles projects realtime
        responses responses_api_metadata rollout_trace sandbox_workspace_write
        shell_environment_policy skills tool_suggest tools tui windows
    """,
    str: """
        apps_mcp_product_sku chatgpt_base_url compact_prompt default_permissions description
        developer_instructions instructions log_dir model model_instructions_file model_provider
        model_reasoning_effort name openai_base_url oss_provider plan_mode_reasoning_effort profile
        review_model service_tier sqlite_home
    """,
    bool: """
        allow_login_shell allow_symlinked_codex_home check_for_update_on_startup daybreak
        disable_paste_burst hide_agent_reasoning include_apps_instructions
        include_environment_context include_permissions_instructions show_raw_agent_reasoning
        suppress_unstable_features_warning
    """,
    int: """
        background_terminal_max_timeout model_auto_compact_token_limit model_context_window
        project_doc_max_bytes thread_unload_delay_secs tool_output_token_limit
    """,
    list: "nickname_candidates notify project_doc_fallback_filenames",
}
_TYPES: dict[str, type] = {
    key: kind for kind, keys in _KEYS_BY_TYPE.items() for key in keys.split()
}
_CHOICES = {
    "approval_policy": "untrusted on-failure on-request never",
    "approvals_reviewer": "user auto_review guardian_subagent",
    "cli_auth_credentials_store": "file keyring auto ephemeral",
    "file_opener": "vscode vscode-insiders windsurf cursor none",
    "forced_login_method": "chatgpt api",
    "model_reasoning_summary": "auto concise detailed none",
    "model_verbosity": "low medium high",
    "personality": "none friendly pragmatic",
    "sandbox_mode": "read-only workspace-write danger-full-access",
    "web_search": "disabled cached indexed live",
}
_UNCHECKED = (
    "experimental_", "forced_chatgpt_", "include_", "js_repl_", "mcp_", "model_", "project_"
)  # fmt: skip
"""Releases often add keys that start so, and an agent is better counted than missed."""
_MAY_BE_AN_EMPTY_LIST = ("history", "sandbox_workspace_write", "skills", "tool_suggest")
_NICKNAME = re.compile(r" *[\w-][\w -]*", re.ASCII)
_NEVER_BLANK = ("name", "description", "developer_instructions", "model_reasoning_effort")
_INNER_TYPES = TYPES | {"skills.config": list}


def key_faults(agent: Settings) -> Iterator[str]:
    """Each reason for which Codex refuses the keys of an agent."""
    for key, value in (agent.last() or {}).items():
        if key not in _TYPES and key not in _CHOICES and not key.startswith(_UNCHECKED):
            yield f"Codex does not know the key {key}. Remove it."
        elif wanted := _wanted_instead(key, value):
            yield f"its {key} must be {wanted}."
    for key, kind in _INNER_TYPES.items():
        if any(type(value) is not kind for value in agent.values(*key.split("."))):
            yield f"its {key} must be {TYPE_NAMES[kind]}."


def _wanted_instead(key: str, value: Any) -> str:
    """What Codex takes for a key, if it refuses this value."""
    is_granular = key == "approval_policy" and isinstance(value, dict) and "granular" in value
    if key in _CHOICES and value not in _CHOICES[key].split() and not is_granular:
        return f"one of {', '.join(_CHOICES[key].split())}"
    if key in _MAY_BE_AN_EMPTY_LIST and value == []:
        return ""
    if key in _TYPES and _TYPES[key] is not type(value):
        return TYPE_NAMES[_TYPES[key]]
    if key in _NEVER_BLANK and not str(value).strip():
        return "a string that is not blank"
    if key == "nickname_candidates" and not _are_nicknames(value):
        return "one or more different names, of a-z, 0-9, space, - and _"
    if key == "mcp_servers" and not all(map(_is_server, value.values())):
        return "tables that each have a command or a url, as a string"
    return ""


def _is_server(table: object) -> bool:
    return isinstance(table, dict) and isinstance(table.get("command", table.get("url")), str)


def _are_nicknames(names: list[object]) -> bool:
    valid = {name.strip() for name in names if isinstance(name, str) and _NICKNAME.fullmatch(name)}
    return 0 < len(valid) == len(names)
