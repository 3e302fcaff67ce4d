"""The subagents that Claude Code lists."""

from pytest_ctxbudget.hosts.claude_code.plugins import PLUGINS, enabled_plugins, listed_names
from pytest_ctxbudget.hosts.claude_code.settings import denied, lacks_tool, with_current_names
from pytest_ctxbudget.hosts.claude_code.skills import within_size
from pytest_ctxbudget.hosts.claude_code.slips import describes_with_a_collection, find_slip
from pytest_ctxbudget.hosts.sources import FileSource
from pytest_ctxbudget.hosts.steps.launch import Launch, Prompt
from pytest_ctxbudget.inventory.manifests import DeclaredPlugin
from pytest_ctxbudget.markdown.frontmatter import Frontmatter
from pytest_ctxbudget.model.budgets import Wrapping
from pytest_ctxbudget.parts.listing import Listing
from pytest_ctxbudget.parts.settings import Settings

SUBAGENTS = FileSource("subagent", (".claude/agents/**/*.md",))
_MAX_NAME = 256
_BUILT_IN = {
    "claude": Wrapping(133, 32),
    "Explore": Wrapping(542, 110),
    "general-purpose": Wrapping(310, 61),
    "Plan": Wrapping(365, 71),
    "statusline-setup": Wrapping(112, 26),
}
"""A subagent with such a name takes the place of the client's own."""


def find_agents(launch: Launch, settings: Settings) -> dict[str, Prompt]:
    agents = _by_name(launch)
    for plugin in enabled_plugins(launch, settings):
        agents |= _of_plugin(launch, plugin)
    return agents


def only_tools(front: Frontmatter) -> set[str]:
    """The tools to which an agent's frontmatter limits it. Empty if it sets no such limit."""
    tools = {each.partition("(")[0] for each in with_current_names(front.items("tools"))}
    return set() if "*" in tools else tools


def has_tool(front: Frontmatter, tool: str) -> bool:
    """Whether an agent's frontmatter leaves it this tool."""
    only = only_tools(front)
    refused = with_current_names(front.items("disallowedTools"))
    return (not only or tool in only) and tool not in refused


def list_agents(launch: Launch, settings: Settings, agents: dict[str, Prompt]) -> None:
    if lacks_tool(settings, "Agent"):
        return
    refused = denied(settings)
    for name, agent in agents.items():
        if f"Agent({name})" in refused:
            continue
        description = agent.front.text("description")
        if launch.add_listing(agent.path, Listing(name, description), "subagent"):
            about = description.replace("\\n", "\n")
            line = f"- {name}: {about} (Tools: {_tools(agent.front)})\n"
            launch.send_listing(agent.path, line, "subagent")
    for name, size in _BUILT_IN.items():
        if name in agents or f"Agent({name})" in refused:
            launch.send_saving(f"subagent {name}", size)


def _of_plugin(launch: Launch, plugin: DeclaredPlugin) -> dict[str, Prompt]:
    """In a plugin, an agent with no name has that of its file."""
    agents = {}
    names = listed_names(launch, plugin, PLUGINS.roles)
    for agent in within_size(launch, list(names)):
        prefix = names[agent.path].rpartition(":")[0]
        agents[f"{prefix}:{agent.front.text('name') or agent.stem}"] = agent
    return agents


def _by_name(launch: Launch) -> dict[str, Prompt]:
    """Of two agents with one name the nearest wins, and in one folder the later."""
    agents = {}
    for agent in within_size(launch, SUBAGENTS.find(launch)):
        name = agent.front.text("name")
        valid = not name.startswith("-") and ":" not in name and len(name) <= _MAX_NAME
        is_misread = agent.front.broken or find_slip(agent) or describes_with_a_collection(agent)
        if name and valid and agent.front.text("description") and not is_misread:
            agents[name] = agent
        else:
            launch.skip(agent, "it needs readable frontmatter with a valid name and a description.")
    return agents


def _tools(front: Frontmatter) -> str:
    allowed, refused = front.items("tools"), front.items("disallowedTools")
    if allowed and allowed != ["*"]:
        return ", ".join(tool for tool in allowed if tool not in refused) or "None"
    return f"All tools except {', '.join(refused)}" if refused else "All tools"
