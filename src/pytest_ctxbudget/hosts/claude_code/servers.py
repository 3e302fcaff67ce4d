"""What Claude Code sends of MCP servers: their instructions, and at first their tools' names."""

from collections.abc import Sequence

from pytest_ctxbudget.hosts.claude_code.settings import lacks_tool, read_settings
from pytest_ctxbudget.hosts.steps.launch import Launch
from pytest_ctxbudget.hosts.steps.servers import (
    Server,
    add_sent,
    defer,
    definition,
    plain,
    tool_name,
)
from pytest_ctxbudget.model.budgets import Wrapping
from pytest_ctxbudget.parts.settings import Settings

SERVERS_FILE = ".mcp.json"
_MAX_CHARACTERS = 4_096


def add_servers(launch: Launch, servers: Sequence[Server]) -> None:
    defined = Settings(launch.collector, launch.existing(launch.chain, SERVERS_FILE))
    settings = read_settings(launch)
    never_defers = lacks_tool(settings, "ToolSearch")
    for server in servers:
        loads_whole = never_defers or defined.is_on("mcpServers", server.name, "alwaysLoad")
        for tool in server.tools:
            name = plain(f"mcp__{server.name}__{tool_name(tool)}")
            if lacks_tool(settings, name) or lacks_tool(settings, plain(f"mcp__{server.name}")):
                continue
            if loads_whole or "anthropic/alwaysLoad" in tool.flags:
                add_sent(launch, tool, definition(tool, name, _MAX_CHARACTERS), Wrapping(2, 0))
            else:
                defer(launch, tool)
                add_sent(launch, tool._replace(text=name), name, Wrapping(1, 1))
        if part := server.instructions:
            if len(part.text) > _MAX_CHARACTERS:
                message = (
                    f"Claude Code cuts a server's instructions at {_MAX_CHARACTERS:,} characters, "
                    f"and those of {server.name} have {len(part.text):,}. Shorten them."
                )
                launch.warn("instructions-cap", message)
            text = f"## {server.name}\n{part.text[:_MAX_CHARACTERS]}"
            add_sent(launch, part, text, Wrapping(2, 1))
    if any(server.instructions for server in servers):
        launch.send_frame("heading of servers' instructions", Wrapping(123, 21))
