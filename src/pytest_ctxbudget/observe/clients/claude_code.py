"""Claude Code. Unguarded, `-p` runs hooks, servers and helpers even in an untrusted folder."""

import json
import os
import re
from pathlib import Path

from pytest_ctxbudget.observe.clients.claude_plugins import (
    SETTINGS_FILES,
    disarm_marketplaces,
    disarm_plugin,
)
from pytest_ctxbudget.observe.guards import Safe, is_model_name, keep_safe, keys, remove
from pytest_ctxbudget.observe.recipe import ClientCall, Recipe
from pytest_ctxbudget.observe.replies import anthropic_call
from pytest_ctxbudget.observe.stage import DUMMY_KEY, PROMPT, Stage

_IMPORT = re.compile(r"(?<![^\s*_\[(>~])@([\w.~-]*/(?:\\ |[^\s#\0])+)")
_SETTINGS: dict[str, Safe] = {
    **keys(
        "agent attribution autoMemoryEnabled claudeMdExcludes disableBundledSkills "
        "disableWorkflows includeCoAuthoredBy includeGitInstructions language outputStyle "
        "skillListingBudgetFraction skillListingMaxDescChars skillOverrides"
    ),
    "model": is_model_name,
    "permissions": keys("allow ask deny"),
    "env": keys(
        "CLAUDE_CODE_DISABLE_1M_CONTEXT CLAUDE_CODE_DISABLE_AUTO_MEMORY "
        "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS CLAUDE_CODE_DISABLE_CLAUDE_MDS "
        "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS CLAUDE_CODE_DISABLE_WORKFLOWS "
        "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS ENABLE_TOOL_SEARCH SLASH_COMMAND_TOOL_CHAR_BUDGET"
    ),
}


def _disarm(stage: Stage) -> None:
    chosen = None
    safe = _SETTINGS | disarm_marketplaces(stage)
    for folder in stage.chain:
        for name in SETTINGS_FILES:
            path = folder / ".claude" / name
            kept = keep_safe(stage, path, safe, json.loads, ignored_if_broken=True)
            if folder == stage.start or (folder, name) == (stage.checkout, "settings.local.json"):
                chosen = kept.get("model", chosen)
        remove(stage, folder, ".mcp.json")
        for plugin in sorted(folder.glob(".claude/skills/*")):
            if (plugin / ".claude-plugin").is_dir():
                disarm_plugin(stage, plugin)
    stage.adopt_model(chosen)


def _approves_imports(stage: Stage) -> bool:
    """Whether imports from above the start may load. Approval also opens the machine's files."""
    if stage.run_programs:
        return True
    if stage.start == stage.checkout:
        return False
    for path in sorted(filter(Path.is_file, stage.checkout.rglob("*"))):
        for written in _IMPORT.findall(path.read_text("utf-8", "replace")):
            expanded = f"{stage.home}{written[1:]}" if written.startswith("~") else written
            target = path.parent / expanded.replace("\\", "")
            if not stage.holds(target) and _may_exist(target):
                reason = f"{stage.shown(path)} names a file outside the repository"
                stage.withheld.append(f"imports from above the start ({reason})")
                return False
    return True


def _may_exist(target: Path) -> bool:
    """Whether its folder exists. `@/components/Button` in source code leads nowhere."""
    folder = os.path.dirname(os.path.normpath(target))
    return os.path.isfile(target) or (folder != target.anchor and os.path.isdir(folder))


def _prepare(stage: Stage) -> ClientCall:
    trust = {
        "hasTrustDialogAccepted": True,
        "hasClaudeMdExternalIncludesApproved": _approves_imports(stage),
    }
    stage.write_home(".claude.json", {"projects": {str(folder): trust for folder in stage.chain}})
    variables = {
        "ANTHROPIC_BASE_URL": stage.url,
        "ANTHROPIC_API_KEY": DUMMY_KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
        "CLAUDE_CODE_SYNC_PLUGIN_INSTALL": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_ERROR_REPORTING": "1",
        "DISABLE_TELEMETRY": "1",
    }
    # A project's `env` beats the process's, and this beats the project's.
    settings: dict[str, object] = {"env": variables}
    arguments = ["-p", PROMPT, *([f"--model={stage.model}"] if stage.model else [])]
    if not stage.run_programs:
        settings |= {"disableAllHooks": True, "disableSkillShellExecution": True}
        arguments.append("--strict-mcp-config")
    return ClientCall([*arguments, "--settings", json.dumps(settings)], variables)


RECIPE = Recipe(
    program="claude",
    package="@anthropic-ai/claude-code",
    disarm=_disarm,
    prepare=_prepare,
    read=lambda path: anthropic_call("Read", {"file_path": path}),
    left_out=r"(?s)(?<=\nStatus:\n)(?:\(clean\)|\?\? ).*?(?=\n\nRecent commits:)",
)
