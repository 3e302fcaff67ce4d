"""Claude Code's own skills and tools, and what a repository's settings change of them."""

from collections.abc import Collection
from typing import NamedTuple

from pytest_ctxbudget.hosts.claude_code.agents import has_tool, only_tools
from pytest_ctxbudget.hosts.claude_code.settings import (
    has_env_flag,
    has_no_git_instructions,
    has_no_workflows,
    lacks_tool,
)
from pytest_ctxbudget.hosts.steps.launch import Launch
from pytest_ctxbudget.markdown.frontmatter import Frontmatter
from pytest_ctxbudget.model.budgets import Wrapping
from pytest_ctxbudget.parts.settings import Settings


class _BuiltInSkill(NamedTuple):
    size: Wrapping
    room: int
    """What it takes of the listing's cap before the repository's descriptions get any."""


BUILT_IN_SKILLS = {
    "claude-api": _BuiltInSkill(Wrapping(1197, 322), 1185),
    "code-review": _BuiltInSkill(Wrapping(1076, 259), 1076),
    "dataviz": _BuiltInSkill(Wrapping(1460, 332), 1448),
    "fewer-permission-prompts": _BuiltInSkill(Wrapping(192, 38), 192),
    "init": _BuiltInSkill(Wrapping(68, 16), 7),
    "keybindings-help": _BuiltInSkill(Wrapping(249, 58), 249),
    "loop": _BuiltInSkill(Wrapping(345, 91), 345),
    "plugin-authoring": _BuiltInSkill(Wrapping(276, 67), 276),
    "run": _BuiltInSkill(Wrapping(369, 81), 369),
    "security-review": _BuiltInSkill(Wrapping(91, 17), 18),
    "simplify": _BuiltInSkill(Wrapping(191, 42), 189),
    "update-config": _BuiltInSkill(Wrapping(708, 154), 708),
    "workflow-authoring": _BuiltInSkill(Wrapping(253, 50), 253),
}
HIDING_OVERRIDES = frozenset({"off", "user-invocable-only"})
_TOOLS = {
    "Agent": Wrapping(7033, 1499),
    "Bash": Wrapping(490, 111),
    "Edit": Wrapping(967, 214),
    "ListAgents": Wrapping(1974, 438),
    "Read": Wrapping(2039, 496),
    "ReportFindings": Wrapping(2515, 552),
    "ScheduleWakeup": Wrapping(4706, 1073),
    "Skill": Wrapping(8520, 1974),
    "Workflow": Wrapping(5774, 1333),
    "Write": Wrapping(640, 142),
}
"""What goes with each tool that is not deferred: its listing too, less what stands in for it."""
_BASH_ALONE = Wrapping(4607, 1077)
"""Nothing stands in for Bash if it is the main agent that lacks it."""
_BASH_WITHOUT_GIT = Wrapping(3173, 726)
_SEARCH_TOOLS = {"Glob": Wrapping(746, 160), "Grep": Wrapping(3379, 808)}
"""The client offers these only where it has no Bash."""
_TOOL_SEARCH = Wrapping(1640, 375)
"""With the names of the tools that it defers."""
_DEFERRED_TOOLS = Wrapping(28_809, 6925)
_EACH_DEFERRED_TOOL = {
    "CronCreate": Wrapping(4916, 1253),
    "CronDelete": Wrapping(428, 97),
    "CronList": Wrapping(278, 64),
    "EnterWorktree": Wrapping(4028, 932),
    "ExitWorktree": Wrapping(3014, 698),
    "Monitor": Wrapping(7580, 1888),
    "NotebookEdit": Wrapping(1628, 392),
    "SendMessage": Wrapping(6212, 1443),
    "TaskStop": Wrapping(790, 176),
    "WebFetch": Wrapping(1083, 248),
    "WebSearch": Wrapping(864, 186),
}
_WORKFLOW_GUIDE = Wrapping(17_985, 4200)
"""The text of `workflow-authoring`, which the tool Workflow holds if that skill is not listed."""


def adjust_tools(launch: Launch, settings: Settings, main: Frontmatter) -> None:
    """Count the client's own text that comes or goes with a tool. The main agent may limit them."""

    def has(tool: str) -> bool:
        return has_tool(main, tool) and not lacks_tool(settings, tool)

    sizes = dict(_TOOLS)
    by_name: dict[str, Wrapping] = {}  # Those that load only because the main agent names them.
    if not has_tool(main, "Bash"):
        sizes["Bash"] = _BASH_WITHOUT_GIT if has_no_git_instructions(settings) else _BASH_ALONE
        by_name |= _SEARCH_TOOLS
    only = only_tools(main)
    if not has("ToolSearch") and only:
        sizes["ToolSearch"] = _TOOL_SEARCH
        by_name |= _EACH_DEFERRED_TOOL
    elif not has("ToolSearch"):
        launch.send_frame("built-in tools, with no tool search", _DEFERRED_TOOLS)
    for tool, size in sizes.items():
        if not has(tool):
            launch.send_saving(f"tool {tool}", size)
    for tool, size in by_name.items():
        if tool in only and has(tool):
            launch.send_frame(f"built-in tool {tool}", size)
    if has("Workflow") and not (has("Skill") and _is_on(settings, "workflow-authoring")):
        launch.send_frame("tool Workflow, with no workflow-authoring skill", _WORKFLOW_GUIDE)


def adjust_skills(launch: Launch, settings: Settings, listed: Collection[str]) -> int:
    """Take off each entry that is replaced, hidden or cut to its name. Give the rest's room."""
    room = 0
    for name, skill in BUILT_IN_SKILLS.items():
        if name in listed or not _is_on(settings, name):
            launch.send_saving(f"skill {name}", skill.size)
        elif "name-only" in settings.texts("skillOverrides", name):
            launch.send_saving(f"skill {name}", skill.size)
            launch.send_frame(f"name of the skill {name}", text=f"- {name}\n")
            room += len(f"- {name}\n")
        else:
            room += skill.room
    return room - 1  # The listing's last line has no end.


def _is_on(settings: Settings, skill: str) -> bool:
    if HIDING_OVERRIDES.intersection(settings.texts("skillOverrides", skill)):
        return False
    if skill == "workflow-authoring" and has_no_workflows(settings):
        return False
    is_unbundled = settings.is_on("disableBundledSkills") or has_env_flag(
        settings, "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS"
    )
    return skill == "plugin-authoring" or not is_unbundled
