"""What a subagent of Claude Code starts with."""

import posixpath

from pytest_ctxbudget.hosts.claude_code import listings
from pytest_ctxbudget.hosts.claude_code.agents import has_tool
from pytest_ctxbudget.hosts.claude_code.instructions import Instructions
from pytest_ctxbudget.hosts.claude_code.memory import add_memory
from pytest_ctxbudget.hosts.claude_code.plugins import PLUGINS
from pytest_ctxbudget.hosts.claude_code.settings import read_settings
from pytest_ctxbudget.hosts.claude_code.skills import SKILLS, read_skills
from pytest_ctxbudget.hosts.steps.launch import Launch, Prompt
from pytest_ctxbudget.hosts.steps.subagents import (
    note_missing_skill,
    note_not_preloaded,
    share_files,
    share_listing,
)
from pytest_ctxbudget.inventory.manifests import DeclaredPlugin, component_files, read_manifest
from pytest_ctxbudget.markdown.frontmatter import Frontmatter
from pytest_ctxbudget.model.budgets import Wrapping
from pytest_ctxbudget.parts.collector import Collector
from pytest_ctxbudget.parts.listing import HIDDEN

_PRELOADED = Wrapping(130, 32)


def load_subagent(launch: Launch, path: str, front: Frontmatter) -> None:
    if not front.flag("omitClaudeMd"):
        share_files(launch, _add_start_up_files)
    if has_tool(front, "Skill"):
        share_listing(launch, _list_skills)
    for name in front.items("skills"):
        skill = _skill_named(launch, path, name)
        if skill and not skill.front.flag(HIDDEN):
            home = launch.absolute(posixpath.dirname(skill.path))
            text = f"{name} {name} {home}\n{skill.body.strip()}"
            launch.add_and_send(
                skill.path, skill.text, "skill", f"skills: {name}", text, _PRELOADED
            )
        elif skill:
            note_not_preloaded(launch, path, f"{path} cannot preload {name}, which has {HIDDEN}.")
        else:
            note_missing_skill(launch, path, name)
    add_memory(launch, front)


def _add_start_up_files(launch: Launch) -> None:
    Instructions(launch, read_settings(launch)).add_start_up_files()


def _list_skills(launch: Launch) -> None:
    listings.list_skills(launch, read_settings(launch))


def _skill_named(launch: Launch, agent: str, written: str) -> Prompt | None:
    plugin, _, name = written.rpartition(":")
    paths = _skills_in_reach(launch, agent, plugin)
    command = f".claude/commands/{written.replace(':', '/')}.md"
    chosen = _first_named(launch, paths, name) or launch.existing(launch.chain[::-1], command)
    return next(read_skills(launch, chosen), None)


def _first_named(launch: Launch, paths: list[str], name: str) -> list[str]:
    """The first skill in a folder of this name, or else the first that gives itself the name."""
    for path in paths:
        if f"/{path}".endswith(f"/{name}/SKILL.md"):
            return [path]
    # Only the skill that is wanted may add its notes, so the search has a collector of its own.
    search = Launch(Collector(launch.tree), launch.folder)
    for skill in search.prompts(paths):
        if skill.front.text("name") == name:
            return [skill.path]
    return []


def _skills_in_reach(launch: Launch, agent: str, plugin: str) -> list[str]:
    """The skills that an agent may preload, the nearest first.

    A plugin's folder need not have the plugin's name.
    """
    home = f"/{agent}".rpartition("/agents/")[0].lstrip("/") or "."
    in_plugin = posixpath.basename(home) != ".claude"
    own = _skills_of(launch, home)
    if not plugin:
        return own + SKILLS.find(launch)
    markets = [posixpath.dirname(home) or ".", launch.tree.join(launch.folder, "plugins")]
    found = []
    for market in markets:
        found += _skills_of(launch, launch.tree.join(market, plugin))
    return own if in_plugin and not found else found


def _skills_of(launch: Launch, folder: str) -> list[str]:
    """Those in a folder's `skills`, and those that its plugin manifest names."""
    paths = launch.find([folder], "skills/*/SKILL.md")
    for manifest in launch.existing([folder], PLUGINS.manifest):
        plugin = DeclaredPlugin(folder, read_manifest(launch.tree, manifest))
        paths = list(component_files(launch.collector, plugin, PLUGINS.skills))
    return paths
