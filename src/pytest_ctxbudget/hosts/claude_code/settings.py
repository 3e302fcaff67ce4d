"""The project settings that Claude Code accepts."""

import json
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from pytest_ctxbudget.hosts.steps.launch import Launch
from pytest_ctxbudget.model.errors import UnreadableError
from pytest_ctxbudget.parts.settings import Settings

SHARED_SETTINGS = ".claude/settings.json"
LOCAL_SETTINGS = ".claude/settings.local.json"

_TYPES: dict[str, tuple[type, ...]] = {
    "agent": (str,),
    "claudeMdExcludes": (list,),
    "disableBundledSkills": (bool,),
    "enabledPlugins": (dict,),
    "env": (dict,),
    "extraKnownMarketplaces": (dict,),
    "language": (str,),
    "outputStyle": (str,),
    "permissions": (dict,),
    "skillListingBudgetFraction": (int, float),
    "skillListingMaxDescChars": (int,),
    "skillOverrides": (dict,),
}
LONG_WINDOW = "[1m]"
_FAMILIES = {"": "opus", "opusplan": "sonnet"}
"""The alias by which the client picks the first request's model, where that is not its name."""
_RETIRED_MODELS = (
    "claude-opus-4-0",
    "claude-opus-4-20250514",
    "claude-opus-4-1",
    "claude-opus-4-1-20250805",
)
"""The client asks for the current Opus in place of these."""


def read_settings(launch: Launch) -> Settings:
    """The settings in force. Of a parent's, only the root's local file is inherited."""
    shared = launch.existing([launch.folder], SHARED_SETTINGS)
    local = launch.existing([launch.chain[0], launch.folder], LOCAL_SETTINGS)
    accepted = []
    for path in shared + local:
        if fault := _fault(launch, path):
            message = f"Claude Code ignores all of {path}: {fault}. Mend it."
            launch.warn("ignored-settings", message, path)
        else:
            accepted.append(path)
    return Settings(launch.collector, accepted)


def has_env_flag(settings: Settings, variable: str) -> bool:
    """Whether the settings' `env` turns this variable on."""
    return str(settings.last("env", variable)).lower() in ("1", "true", "yes", "on")


def has_hour_cache(settings: Settings) -> bool:
    """Whether the main conversation is cached for an hour, rather than five minutes."""
    if has_env_flag(settings, "FORCE_PROMPT_CACHING_5M"):
        return False
    lifetime = settings.text("env", "CLAUDE_CODE_PROMPT_CACHE_TTL") or settings.text(
        "promptCacheTtl"
    )
    return lifetime == "1h" if lifetime else has_env_flag(settings, "ENABLE_PROMPT_CACHING_1H")


def chosen_model(settings: Settings) -> str:
    """The model that the settings lead to, or its alias. Empty for the client's default."""
    written = settings.text("env", "ANTHROPIC_MODEL") or settings.text("model")
    name, suffix, _ = written.lower().partition(LONG_WINDOW)
    if name in _RETIRED_MODELS:
        name, written = "opus", f"opus{suffix}"
    pinned = settings.text("env", f"ANTHROPIC_DEFAULT_{_FAMILIES.get(name, name).upper()}_MODEL")
    return pinned.removesuffix(suffix) + suffix if pinned else written


def denied(settings: Settings) -> list[str]:
    return with_current_names(settings.texts("permissions", "deny", merged=True))


def with_current_names(rules: Iterable[str]) -> list[str]:
    """Rules about tools. `Task` is the former name of `Agent`."""
    return [re.sub(r"^Task\b", "Agent", rule) for rule in rules]


def lacks_tool(settings: Settings, tool: str) -> bool:
    """Whether a whole tool is taken away. A rule such as `Bash(rm *)` only refuses some calls."""
    if tool == "Workflow" and has_no_workflows(settings):
        return True
    if tool == "ToolSearch" and _has_no_tool_search(settings):
        return True
    return any(fnmatchcase(tool, rule.removesuffix("(*)")) for rule in denied(settings))


def has_no_workflows(settings: Settings) -> bool:
    is_disabled = settings.is_on("disableWorkflows") or settings.is_off("enableWorkflows")
    return is_disabled or has_env_flag(settings, "CLAUDE_CODE_DISABLE_WORKFLOWS")


def has_no_git_instructions(settings: Settings) -> bool:
    is_disabled = has_env_flag(settings, "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS")
    return is_disabled or settings.is_off("includeGitInstructions")


def has_no_auto_memory(settings: Settings) -> bool:
    is_disabled = has_env_flag(settings, "CLAUDE_CODE_DISABLE_AUTO_MEMORY")
    return is_disabled or settings.is_off("autoMemoryEnabled")


def _has_no_tool_search(settings: Settings) -> bool:
    is_off = str(settings.last("env", "ENABLE_TOOL_SEARCH")).lower() in ("false", "0")
    return is_off or has_env_flag(settings, "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS")


def denied_reads(settings: Settings) -> list[str]:
    """The globs of `Read(PATH)`, from the start folder. As in .gitignore, a name has any depth."""
    globs = ["**/*"] if lacks_tool(settings, "Read") else []
    for rule in denied(settings):
        if rule.startswith("Read(") and not rule.startswith(("Read(//", "Read(~")):
            glob = rule.removeprefix("Read(").removesuffix(")").removeprefix("./").rstrip("/")
            globs.append(glob.lstrip("/") if "/" in glob else f"**/{glob}")
    return globs


def _fault(launch: Launch, path: str) -> str:
    try:
        values = json.loads(launch.tree.text(path).rstrip() or "{}")
    except UnreadableError:
        return ""  # `Settings` reports a file that cannot be read.
    except (ValueError, RecursionError) as error:
        return f"it is not strict JSON ({error})"
    if not isinstance(values, dict):
        return "it is not a JSON object"
    wrong = [
        key for key, types in _TYPES.items() if key in values and type(values[key]) not in types
    ]
    return f"{wrong[0]} has the wrong type" if wrong else ""
