"""What Claude Code loads. docs/hosts/claude-code.md has the sources."""

import itertools
import os
import posixpath
import re
from collections.abc import Iterator, Sequence

from pytest_ctxbudget.budgets.hosts.settings import Settings
from pytest_ctxbudget.budgets.hosts.start import ALWAYS, SOMETIMES, Imports, Prompt, Start
from pytest_ctxbudget.budgets.listing import HIDDEN, Listing, described, listing_of
from pytest_ctxbudget.markdown.blocks import without_comments
from pytest_ctxbudget.markdown.frontmatter import Frontmatter
from pytest_ctxbudget.markdown.pointers import claude_imports
from pytest_ctxbudget.model.words import amount
from pytest_ctxbudget.trees.patterns import matches

CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
RULES = ".claude/rules/**/*.md"
SKILLS = ".claude/skills/*/SKILL.md"

_AGENTS_FILES = ("AGENTS.md", ".claude/AGENTS.md")
_RESERVED_SKILLS = ("synced", "anthropic-skills")
_IMPORT_HOPS = 4
_MAX_FILE_BYTES = 4 * 1024 * 1024
_MAX_ENTRY_CHARS = 1536
_MAX_AGENT_NAME = 256
_FALLBACK_LISTING_CHARS = 8000
_MAX_BRACE_PATTERNS = 1000


def load(start: Start) -> None:
    host = _ClaudeCode(start)
    host.add_start_up_files()
    host.list_skills_and_commands()
    host.list_subagents()
    host.add_what_loads_later()


def load_subagent(start: Start, path: str, front: Frontmatter) -> None:
    if not front.flag("omitClaudeMd"):
        _ClaudeCode(start).add_start_up_files()
    names = front.items("skills")
    # An agent in a plugin names that plugin's skills.
    plugin = posixpath.dirname(posixpath.dirname(path)) or "."
    paths = start.find([plugin], "skills/*/SKILL.md") + start.find(start.chain[::-1], SKILLS)
    for name in names:
        skill = _skill_named(start, paths, name.rpartition(":")[2])
        if skill is None:
            start.into.note(f"{path} preloads the skill {name}, which is not in the repository.")
        elif skill.front.flag(HIDDEN):
            start.into.note(f"{path} cannot preload {name}, which has {HIDDEN}.")
        else:
            start.add(skill.path, ALWAYS, f"skills: {name}", skill.text)


class _ClaudeCode:
    def __init__(self, start: Start) -> None:
        self.start = start
        self.settings = Settings(start, ".claude/settings.json", ".claude/settings.local.json")
        excludes = self.settings.texts("claudeMdExcludes", merged=True)
        self.excludes = [pattern for each in excludes for pattern in _expand_braces(each)]
        self.imports = Imports(claude_imports, _IMPORT_HOPS, without_comments, skips=self._excluded)
        self.own_files = start.existing(start.chain, *CLAUDE_FILES)

    def add_start_up_files(self) -> None:
        start = self.start
        paths = self.own_files or _without_copies(
            start, start.existing(start.chain, *_AGENTS_FILES)
        )
        start.add_files(paths, ALWAYS, "start-up file", self.imports)
        rules = [
            rule for rule in start.prompts(start.find(start.chain, RULES)) if not _scoped(rule)
        ]
        start.add_texts([(x.path, x.body) for x in rules], ALWAYS, "always-on rule", self.imports)
        for part in start.into.parts:
            if len(part.text) > _MAX_FILE_BYTES / 4 and len(part.text.encode()) > _MAX_FILE_BYTES:
                start.into.warn(
                    f"{part.path} is over 4 MiB, so Claude Code skips it and all of it is lost. "
                    "Split it."
                )

    def add_what_loads_later(self) -> None:
        start = self.start
        nested = start.below("CLAUDE.md", "CLAUDE.local.md")
        if not self.own_files:
            taken = {posixpath.dirname(path).removesuffix("/.claude") for path in nested}
            nested += [x for x in start.below("AGENTS.md") if posixpath.dirname(x) not in taken]
        nested = [x for x in nested if x not in start.existing(start.chain, *_AGENTS_FILES)]
        start.add_files(nested, SOMETIMES, "nested file", self.imports)
        rules = start.prompts(start.find(start.chain, RULES) + start.below(RULES))
        start.add_texts([(x.path, x.body) for x in rules], SOMETIMES, "scoped rule", self.imports)
        for skill in start.prompts(start.below(SKILLS)):
            if listing := self._entry(skill, listing_of(skill.front, skill.folder_name)):
                start.add_listing(skill.path, listing, "nested skill", SOMETIMES)

    def list_skills_and_commands(self) -> None:
        start = self.start
        skills = [
            (skill, listing_of(skill.front, skill.folder_name), "skill")
            for skill in start.prompts(start.find(start.chain, SKILLS))
            if skill.folder_name not in _RESERVED_SKILLS
        ]
        taken = {name for skill, listing, _ in skills for name in (listing.name, skill.folder_name)}
        commands = [
            (command, listing_of(command.front, "")._replace(name=command.stem), "command")
            for command in start.prompts(start.find(start.chain, ".claude/commands/**/*.md"))
            if command.stem not in taken
        ]
        chars = 0
        for prompt, listing, what in skills + commands:
            if entry := self._entry(prompt, listing):
                start.add_listing(prompt.path, entry, what)
                chars += len(entry.text)
        self._check_listing_budget(chars)

    def list_subagents(self) -> None:
        start = self.start
        names = set()
        for agent in start.prompts(start.find(start.chain[::-1], ".claude/agents/**/*.md")):
            name, description = agent.front.text("name"), agent.front.text("description")
            valid = not name.startswith("-") and ":" not in name and len(name) <= _MAX_AGENT_NAME
            if not (name and description and valid) or agent.front.broken:
                start.into.note(
                    f"{agent.path} is skipped: it needs a valid name and a description."
                )
            elif name not in names:
                names.add(name)
                start.add_listing(agent.path, Listing(name, description), "subagent")

    def _entry(self, prompt: Prompt, listing: Listing) -> Listing | None:
        overrides = self.settings.texts("skillOverrides", listing.name)
        if prompt.front.flag(HIDDEN) or {"off", "user-invocable-only"} & set(overrides):
            return None
        if "name-only" in overrides:
            return Listing(listing.name, "")
        if not listing.description:
            listing = described(listing, prompt.path, prompt.body, self.start.into)
        cap = self.settings.number("skillListingMaxDescChars") or _MAX_ENTRY_CHARS
        about = listing.text[len(listing.name) + 2 :]
        if len(about) > cap:
            self.start.into.warn(
                f"{prompt.path} has a listing of {len(about):,} characters, and Claude Code cuts "
                f"it at {cap:,}. The last {amount(len(about) - cap, 'characters')} would be lost, "
                f'from "{about[cap : cap + 30]}". Shorten description and when_to_use.'
            )
        return listing

    def _check_listing_budget(self, chars: int) -> None:
        fixed = self.settings.number("env", "SLASH_COMMAND_TOOL_CHAR_BUDGET")
        lost = "the descriptions of the least-used skills would be lost"
        if fixed is not None and chars > fixed:
            self.start.into.warn(
                f"The skill listing has {chars:,} characters, over the {fixed:,} that "
                f"SLASH_COMMAND_TOOL_CHAR_BUDGET allows, so {lost}. Shorten them."
            )
        elif fixed is None and chars > _FALLBACK_LISTING_CHARS:
            self.start.into.note(
                f"The skill listing has {chars:,} characters. Claude Code allows a share of the "
                f"model's window, or {_FALLBACK_LISTING_CHARS:,} as a fallback; past that, {lost}."
            )

    def _excluded(self, path: str) -> bool:
        if not self.excludes:
            return False
        tree = self.start.tree
        absolute = f"{tree.origin.home.replace(os.sep, '/')}/{tree.rooted(path)}"
        return any(matches(pattern, absolute) for pattern in self.excludes)


def _scoped(rule: Prompt) -> bool:
    return bool(rule.front.items("paths")) and not rule.front.broken


def _without_copies(start: Start, paths: Sequence[str]) -> list[str]:
    by_text = {(start.into.read(path) or "").strip(): path for path in reversed(paths)}
    return [path for path in paths if path in by_text.values()]


def _skill_named(start: Start, paths: Sequence[str], name: str) -> Prompt | None:
    by_folder = start.prompts([path for path in paths if path.endswith(f"/{name}/SKILL.md")])
    by_name = (skill for skill in start.prompts(paths) if skill.front.text("name") == name)
    return next(itertools.chain(by_folder, by_name), None)


def _expand_braces(pattern: str) -> Iterator[str]:
    pieces = re.split(r"\{([^{}]*)\}", pattern)
    choices = [piece.split(",") if index % 2 else [piece] for index, piece in enumerate(pieces)]
    return map("".join, itertools.islice(itertools.product(*choices), _MAX_BRACE_PATTERNS))
