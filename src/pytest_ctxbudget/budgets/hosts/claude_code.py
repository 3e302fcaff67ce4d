"""What Claude Code loads. docs/hosts/claude-code.md has the sources."""

import functools
import itertools
import os
import posixpath
import re
from collections.abc import Iterator

from pytest_ctxbudget.budgets.collector import Collector
from pytest_ctxbudget.budgets.hosts import claude_listings
from pytest_ctxbudget.budgets.hosts.imports import Importer, Syntax
from pytest_ctxbudget.budgets.hosts.settings import Settings
from pytest_ctxbudget.budgets.hosts.start import ALWAYS, SOMETIMES, Prompt, Start
from pytest_ctxbudget.budgets.listing import HIDDEN
from pytest_ctxbudget.markdown.blocks import without_comments
from pytest_ctxbudget.markdown.frontmatter import Frontmatter
from pytest_ctxbudget.markdown.pointers import claude_imports
from pytest_ctxbudget.trees.patterns import escape, matches
from pytest_ctxbudget.trees.tree import Tree

RULES = ".claude/rules/**/*.md"

_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_AGENTS_FILES = ("AGENTS.md", ".claude/AGENTS.md")
_MEMORY_FOLDERS = {"project": ".claude/agent-memory", "local": ".claude/agent-memory-local"}
_IMPORT_HOPS = 4
_MAX_FILE_BYTES = 4 * 1024 * 1024
_MAX_MEMORY_LINES = 200
_MAX_MEMORY_BYTES = 25_000
_MAX_BRACE_PATTERNS = 1000


def load(start: Start) -> None:
    settings = _settings(start)
    instructions = _Instructions(start, settings)
    instructions.add_start_up_files()
    claude_listings.list_skills_and_commands(start, settings)
    claude_listings.list_subagents(start)
    instructions.add_what_loads_later()
    claude_listings.list_nested_skills(start, settings)


def load_subagent(start: Start, path: str, front: Frontmatter) -> None:
    start = start.for_agent(path)
    if not front.flag("omitClaudeMd"):
        gather = functools.partial(_start_up_files, start.tree, start.folder)
        shared = start.tree.remember(("claude-code start-up", start.folder), gather)
        start.into.add(shared.parts)
        start.into.report(*shared.findings)
    for name in front.items("skills"):
        skill = _skill_named(start, path, name)
        if skill is None:
            start.into.note(f"{path} preloads the skill {name}, which is not in the repository.")
        elif skill.front.flag(HIDDEN):
            start.into.note(f"{path} cannot preload {name}, which has {HIDDEN}.")
        else:
            start.add(skill.path, ALWAYS, f"skills: {name}", skill.text)
    _add_memory(start, front)


class _Instructions:
    def __init__(self, start: Start, settings: Settings) -> None:
        self.start = start
        excludes = settings.texts("claudeMdExcludes", merged=True)
        self.excludes = [pattern for each in excludes for pattern in _expand_braces(each)]
        syntax = Syntax(claude_imports, _IMPORT_HOPS, without_comments, skips=self._excluded)
        self.files = Importer(start, syntax)
        self.claude_files = start.existing(start.chain, *_CLAUDE_FILES)
        self.agents_files = [] if self.claude_files else start.existing(start.chain, *_AGENTS_FILES)
        self.rules = self._rules(start.find(start.chain, RULES))

    def add_start_up_files(self) -> None:
        rules = [(rule.path, rule.body) for rule in self.rules if not _scoped(rule)]
        loaded = {text.strip() for _, text in rules}
        fresh = []
        for path, text in self.start.texts(self.agents_files):
            if text.strip() not in loaded:
                loaded.add(text.strip())
                fresh.append(path)
        self.files.add_files(self.claude_files + fresh, ALWAYS, "start-up file")
        self.files.add_texts(rules, ALWAYS, "always-on rule")
        self._check_sizes()

    def add_what_loads_later(self) -> None:
        nested = self.start.below("CLAUDE.md", "CLAUDE.local.md")
        if not self.claude_files:
            taken = set(map(_folder_ruled_by, nested))
            others = [x for x in self.start.below("AGENTS.md") if x not in self.agents_files]
            nested += [path for path in others if _folder_ruled_by(path) not in taken]
        self.files.add_files(nested, SOMETIMES, "nested file")
        nested_rules = self._rules(self.start.below(RULES))
        for rules, reason in ((self.rules, "scoped rule"), (nested_rules, "nested rule")):
            self.files.add_texts([(rule.path, rule.body) for rule in rules], SOMETIMES, reason)
        self._check_sizes()

    def _rules(self, paths: list[str]) -> list[Prompt]:
        return list(self.start.prompts([path for path in paths if not self._excluded(path)]))

    def _check_sizes(self) -> None:
        for path in self.files.loaded.values():
            if len(self.start.tree.text(path).encode()) > _MAX_FILE_BYTES:
                self.start.into.warn(
                    f"{path} is over 4 MiB, so Claude Code skips it and all of it would be lost. "
                    "Split it."
                )

    def _excluded(self, path: str) -> bool:
        if not self.excludes:
            return False
        tree = self.start.tree
        absolute = f"{tree.origin.home.replace(os.sep, '/')}/{tree.rooted(path)}"
        return any(matches(pattern, absolute) for pattern in self.excludes)


def _settings(start: Start) -> Settings:
    """A parent folder's settings.json is not inherited. The root's local file is."""
    shared = start.existing([start.folder], ".claude/settings.json")
    local = start.existing([start.chain[0], start.folder], ".claude/settings.local.json")
    return Settings(start, shared + local)


def _start_up_files(tree: Tree, folder: str) -> Collector:
    start = Start(Collector(tree), folder)
    _Instructions(start, _settings(start)).add_start_up_files()
    return start.into


def _scoped(rule: Prompt) -> bool:
    return bool(rule.front.items("paths")) and not rule.front.broken


def _folder_ruled_by(path: str) -> str:
    return posixpath.dirname(path).removesuffix("/.claude")


def _skill_named(start: Start, agent: str, written: str) -> Prompt | None:
    plugin, _, name = written.rpartition(":")
    paths = _skills_in_reach(start, agent, plugin)
    by_folder = [path for path in paths if f"/{path}".endswith(f"/{name}/SKILL.md")]
    # Only the skill that is wanted may add its notes, so the search has a collector of its own.
    search = Start(Collector(start.tree), start.folder)
    by_name = (x.path for x in search.prompts(paths) if x.front.text("name") == name)
    found = itertools.islice(itertools.chain(by_folder, by_name), 1)
    return next(claude_listings.read_skills(start, list(found)), None)


def _skills_in_reach(start: Start, agent: str, plugin: str) -> list[str]:
    """The nearest first. A plugin's folder need not have the plugin's name."""
    home = f"/{agent}".rpartition("/agents/")[0].lstrip("/") or "."
    in_plugin = posixpath.basename(home) != ".claude"
    own = start.find([home], "skills/*/SKILL.md")
    if not plugin:
        return own + start.find(start.chain[::-1], claude_listings.SKILLS)
    markets = [posixpath.dirname(home) or ".", start.tree.join(start.folder, "plugins")]
    return start.find(markets, f"{escape(plugin)}/skills/*/SKILL.md") or (own if in_plugin else [])


def _add_memory(start: Start, front: Frontmatter) -> None:
    scope = front.text("memory")
    if scope not in _MEMORY_FOLDERS:
        return
    file = f"{_MEMORY_FOLDERS[scope]}/{front.text('name')}/MEMORY.md"
    for path, text in start.texts(start.existing([start.folder], file)):
        start.add(path, ALWAYS, f"memory: {scope}", text)
        lines = text.removesuffix("\n").count("\n") + 1
        if lines > _MAX_MEMORY_LINES or len(text.encode()) > _MAX_MEMORY_BYTES:
            start.into.warn(
                f"{path} has {lines:,} lines and {len(text.encode()):,} bytes. All past "
                f"{_MAX_MEMORY_LINES} lines or {_MAX_MEMORY_BYTES:,} bytes would be lost. Trim it."
            )


def _expand_braces(pattern: str) -> Iterator[str]:
    pieces = re.split(r"\{([^{}]*)\}", pattern)
    choices = [piece.split(",") if index % 2 else [piece] for index, piece in enumerate(pieces)]
    return map("".join, itertools.islice(itertools.product(*choices), _MAX_BRACE_PATTERNS))
