"""The skills, commands and subagents that Claude Code lists on every turn."""

from collections.abc import Iterator, Sequence

from pytest_ctxbudget.budgets.hosts.settings import Settings
from pytest_ctxbudget.budgets.hosts.start import SOMETIMES, Prompt, Start
from pytest_ctxbudget.budgets.listing import HIDDEN, Listing, described, listing_of
from pytest_ctxbudget.markdown.frontmatter import Frontmatter
from pytest_ctxbudget.model.words import amount

SKILLS = ".claude/skills/*/SKILL.md"

_RESERVED_SKILLS = ("synced", "anthropic-skills")
_MAX_ENTRY_CHARS = 1536
_MAX_AGENT_NAME = 256
_WINDOW_SHARE = 0.01
_FALLBACK_LISTING_CHARS = 8000


def list_skills_and_commands(start: Start, settings: Settings) -> None:
    skills = [
        (skill, listing_of(skill.front, skill.folder_name), "skill")
        for skill in read_skills(start, start.find(start.chain, SKILLS))
    ]
    taken = {name for skill, listing, _ in skills for name in (listing.name, skill.folder_name)}
    paths = start.find(start.chain, ".claude/commands/**/*.md")
    commands = [
        (command, listing_of(command.front, "")._replace(name=command.stem), "command")
        for command in map(_without_broken_metadata, start.prompts(paths))
        if command.stem not in taken or command.folder_name != "commands"
    ]
    chars = 0
    for prompt, listing, what in skills + commands:
        entry = _entry(start, settings, prompt, listing)
        if entry and start.add_listing(prompt.path, entry, what):
            chars += len(entry.text)
    _check_listing_budget(start, settings, chars)


def list_nested_skills(start: Start, settings: Settings) -> None:
    for skill in read_skills(start, start.below(SKILLS)):
        if entry := _entry(start, settings, skill, listing_of(skill.front, skill.folder_name)):
            start.add_listing(skill.path, entry, "nested skill", SOMETIMES)


def list_subagents(start: Start) -> None:
    names = set()
    for agent in start.prompts(start.find(start.chain[::-1], ".claude/agents/**/*.md")):
        name, description = agent.front.text("name"), agent.front.text("description")
        valid = not name.startswith("-") and ":" not in name and len(name) <= _MAX_AGENT_NAME
        if not (name and description and valid) or agent.front.broken:
            start.into.note(
                f"{agent.path} is skipped: it needs readable frontmatter with a valid name and a "
                "description."
            )
        elif name not in names:
            names.add(name)
            start.add_listing(agent.path, Listing(name, description), "subagent")


def read_skills(start: Start, paths: Sequence[str]) -> Iterator[Prompt]:
    for skill in start.prompts(paths):
        if skill.folder_name in _RESERVED_SKILLS:
            start.into.note(f"{skill.path} is skipped: Claude Code reserves that folder's name.")
        else:
            yield _without_broken_metadata(skill)


def _without_broken_metadata(prompt: Prompt) -> Prompt:
    broken = prompt.front.broken
    return prompt._replace(front=Frontmatter(end=prompt.front.end)) if broken else prompt


def _entry(start: Start, settings: Settings, prompt: Prompt, listing: Listing) -> Listing | None:
    overrides = settings.texts("skillOverrides", listing.name)
    if prompt.front.flag(HIDDEN) or {"off", "user-invocable-only"} & set(overrides):
        return None
    if "name-only" in overrides:
        return Listing(listing.name, "")
    listing = described(listing, prompt.path, prompt.body, start.into)
    cap = settings.number("skillListingMaxDescChars") or _MAX_ENTRY_CHARS
    about = listing.text[len(listing.name) + 2 :]
    if len(about) > cap:
        start.into.warn(
            f"{prompt.path} has a listing of {len(about):,} characters, and Claude Code cuts "
            f"it at {cap:,}. The last {amount(len(about) - cap, 'characters')} would be lost, "
            f'from "{about[cap : cap + 30]}". Shorten description and when_to_use.'
        )
    return listing


def _check_listing_budget(start: Start, settings: Settings, chars: int) -> None:
    fixed = settings.number("env", "SLASH_COMMAND_TOOL_CHAR_BUDGET")
    lost = "the descriptions of the least-used skills would be lost"
    if fixed is not None and chars > fixed:
        start.into.warn(
            f"The skill listing has {chars:,} characters, over the {fixed:,} that "
            f"SLASH_COMMAND_TOOL_CHAR_BUDGET allows, so {lost}. Shorten them."
        )
    elif fixed is None and chars > _FALLBACK_LISTING_CHARS:
        shares = [x for x in settings.values("skillListingBudgetFraction") if type(x) is float]
        share = shares[-1] if shares else _WINDOW_SHARE
        start.into.note(
            f"The skill listing has {chars:,} characters. Claude Code allows {share * 100:g}% of "
            f"the model's window, or {_FALLBACK_LISTING_CHARS:,} as a fallback; past that, {lost}."
        )
