"""Which skills, commands and workflows Claude Code finds, and what it calls them."""

import itertools
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pytest_ctxbudget.hosts.claude_code.plugins import PLUGINS, enabled_plugins, listed_names
from pytest_ctxbudget.hosts.claude_code.settings import has_no_workflows
from pytest_ctxbudget.hosts.claude_code.slips import describes_with_a_collection, find_slip
from pytest_ctxbudget.hosts.sources import FileSource
from pytest_ctxbudget.hosts.steps.launch import Launch, Prompt
from pytest_ctxbudget.inventory.layouts import Component
from pytest_ctxbudget.inventory.manifests import DeclaredPlugin
from pytest_ctxbudget.markdown.frontmatter import Frontmatter
from pytest_ctxbudget.model.loading import What
from pytest_ctxbudget.parts.settings import Settings

_SKILL_FILES = (".claude/skills/*/SKILL.md",)
SKILLS = FileSource("skill", _SKILL_FILES, "nearest first", nested=_SKILL_FILES)
COMMANDS = FileSource("command", (".claude/commands/**/*.md",), "nearest first")
_RESERVED_SKILLS = ("synced", "anthropic-skills", "claude-api", "workflow-authoring")
_MAX_PROMPT_BYTES = 1_000_000
KEPT_CHARACTERS = 20_000
"""About the 5,000 tokens of a used skill that outlast compaction."""
_COMMANDS_FOLDER = ".claude/commands/"
_WORKFLOW_META = re.compile(r"export\s+const\s+meta\s*=\s*\{")
_WORKFLOW_FIELD = re.compile(
    r"""\b(name|description|whenToUse)["']?\s*:\s*(["'`])((?:\\.|[^\\])*?)\2"""
)


class Skill(NamedTuple):
    """Anything that has a line in the skill listing."""

    prompt: Prompt
    key: str
    """The name by which it is listed, hidden and overridden."""
    what: What = "skill"


def find_skills(launch: Launch, settings: Settings) -> list[Skill]:
    """In the order of the listing. Of two with one key, the nearest skill wins."""
    plugins = enabled_plugins(launch, settings)
    paths = SKILLS.find(launch)
    skills = [Skill(skill, skill.folder_name) for skill in read_skills(launch, paths)]
    by_key: dict[str, Skill] = {}
    workflows = () if has_no_workflows(settings) else _workflows(launch)
    others = (*_commands(launch), *workflows, *_of_plugins(launch, plugins))
    for skill in (*skills, *others):
        by_key.setdefault(skill.key, skill)
    return list(by_key.values())


def read_skills(launch: Launch, paths: Sequence[str]) -> Iterator[Prompt]:
    for skill in within_size(launch, paths):
        if skill.folder_name in _RESERVED_SKILLS:
            launch.skip(skill, "Claude Code reserves that folder's name.")
        else:
            yield _as_read(launch, skill)


def within_size(launch: Launch, paths: Sequence[str]) -> Iterator[Prompt]:
    for prompt in launch.prompts(paths):
        if len(prompt.text.encode()) > _MAX_PROMPT_BYTES:
            launch.skip(prompt, "it is over 1 MB.")
        else:
            yield prompt


def _as_read(launch: Launch, prompt: Prompt) -> Prompt:
    """The prompt without what Claude Code cannot read of its frontmatter."""
    if slip := find_slip(prompt):
        message = (
            f"{prompt.path} has {slip.what}, so Claude Code reads none of its frontmatter. "
            f"{slip.remedy}"
        )
        launch.warn("broken-frontmatter", message, prompt.path, prompt.line_of(slip.key))
    if slip or prompt.front.broken:
        return prompt._replace(front=Frontmatter(end=prompt.front.end))
    if describes_with_a_collection(prompt):
        message = (
            f"{prompt.path} has a description that is a list or a mapping in YAML, so Claude Code "
            "ignores it. Quote it."
        )
        launch.warn("broken-frontmatter", message, prompt.path, prompt.line_of("description"))
        values = {**prompt.front.values, "description": ""}
        return prompt._replace(front=prompt.front._replace(values=values))
    return prompt


def _commands(launch: Launch) -> Iterator[Skill]:
    paths = COMMANDS.find(launch)
    bundles = {posixpath.dirname(path) for path in paths if path.endswith("/SKILL.md")}
    paths = [
        path
        for path in paths
        if path.endswith("/SKILL.md") or posixpath.dirname(path) not in bundles
    ]
    for command in within_size(launch, paths):
        name = (
            command.path.rpartition(_COMMANDS_FOLDER)[2].removesuffix(".md").removesuffix("/SKILL")
        )
        yield Skill(_as_read(launch, command), name.replace("/", ":"), "command")


def _workflows(launch: Launch) -> Iterator[Skill]:
    for path, text in launch.texts(launch.find([launch.folder], ".claude/workflows/*.js")):
        if meta := _WORKFLOW_META.search(text):
            fields = _WORKFLOW_FIELD.findall(text, meta.end())
            values = {key: value for key, _, value in reversed(fields)}
            values["when_to_use"] = values.pop("whenToUse", "")
            if "name" in values and "description" in values:
                yield Skill(Prompt(path, text, Frontmatter(values)), values["name"], "command")


def _of_plugins(launch: Launch, plugins: Sequence[DeclaredPlugin]) -> Iterator[Skill]:
    components: dict[What, Component | None] = {
        "command": PLUGINS.commands,
        "skill": PLUGINS.skills,
    }
    for what, plugin in itertools.product(components, plugins):
        names = listed_names(launch, plugin, components[what])
        for prompt in read_skills(launch, list(names)):
            if prompt.front.text("description") or prompt.front.text("when_to_use"):
                yield Skill(prompt, names[prompt.path], what)
            else:
                launch.skip(prompt, "in a plugin, it needs a description to be listed.")
