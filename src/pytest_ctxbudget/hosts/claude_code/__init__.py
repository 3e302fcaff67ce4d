"""What Claude Code loads. docs/hosts/claude-code.md has the sources."""

from pytest_ctxbudget.hosts.claude_code import (
    agents,
    built_in,
    imports,
    instructions,
    listings,
    main_agent,
    memory,
    skills,
    subagents,
    wording,
)
from pytest_ctxbudget.hosts.claude_code.later_skills import LaterSkills
from pytest_ctxbudget.hosts.claude_code.plugins import PLUGINS
from pytest_ctxbudget.hosts.claude_code.scopes import gitignore_patterns
from pytest_ctxbudget.hosts.claude_code.servers import SERVERS_FILE, add_servers
from pytest_ctxbudget.hosts.claude_code.settings import (
    LOCAL_SETTINGS,
    SHARED_SETTINGS,
    chosen_model,
    has_hour_cache,
    read_settings,
)
from pytest_ctxbudget.hosts.record import Attachments, Host
from pytest_ctxbudget.hosts.steps.hooks import NESTED, PLAIN, Cap, HookRules
from pytest_ctxbudget.hosts.steps.launch import Launch
from pytest_ctxbudget.inventory.layouts import Servers
from pytest_ctxbudget.markdown.frontmatter import Frontmatter
from pytest_ctxbudget.model.budgets import Wrapping


def load(launch: Launch) -> None:
    settings = read_settings(launch)
    launch.model = chosen_model(settings)
    launch.hour_cache = has_hour_cache(settings)
    files = instructions.Instructions(launch, settings)
    files.add_start_up_files()
    memory.add_auto_memory(launch, settings)
    wording.add_wording(launch, settings)
    found = agents.find_agents(launch, settings)
    main = found.get(settings.text("agent"))
    front = main.front if main else Frontmatter()
    has_skills = agents.has_tool(front, "Skill")
    scoped = listings.list_skills(launch, settings) if has_skills else []
    if main:
        main_agent.add_main_agent(launch, settings, main)
    if agents.has_tool(front, "Agent"):
        agents.list_agents(launch, settings, found)
    built_in.adjust_tools(launch, settings, front)
    files.add_what_loads_later()
    if has_skills:
        later = LaterSkills(launch, settings)
        later.add_scoped(scoped)
        later.add_nested()


HOST = Host(
    name="claude-code",
    title="Claude Code",
    signs=("CLAUDE.md", ".claude"),
    sources=(
        instructions.CLAUDE_FILES,
        instructions.AGENTS_FILES,
        instructions.RULES,
        skills.SKILLS,
        skills.COMMANDS,
        agents.SUBAGENTS,
    ),
    load=load,
    load_subagent=subagents.load_subagent,
    observed="2.1.358",
    tokenizer="claude-estimate-1",
    default_model="claude-opus-5-6",
    model_aliases={
        "opus": "claude-opus-5-6",
        "sonnet": "claude-sonnet-5-6",
        "haiku": "claude-haiku-5-5",
    },
    attachments=Attachments(".claude", in_skills=True),
    path_variables={"CLAUDE_SKILL_DIR": "skill", "CLAUDE_PROJECT_DIR": "start"},
    imports=imports.SYNTAX,
    glob_dialect=gitignore_patterns,
    skips_the_file_read=True,
    hook_folders=(".claude/hooks",),
    hook_settings=(SHARED_SETTINGS, LOCAL_SETTINGS),
    hook_rules=HookRules(
        forms=(PLAIN, NESTED),
        folder_variables=("CLAUDE_PROJECT_DIR",),
        plugin_variables=("CLAUDE_PLUGIN_ROOT",),
        wrapping=Wrapping(40, 7),
        prompt_wrapping=Wrapping(36, 7),
        cap=Cap(10_000, "characters", kept=2_000, wrapping=Wrapping(316, 125)),
    ),
    servers=(Servers(SERVERS_FILE, "mcpServers"),),
    add_servers=add_servers,
    plugins=PLUGINS,
)
