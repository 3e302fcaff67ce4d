"""The listing of skills and commands that Claude Code sends, within its caps."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from pytest_ctxbudget.hosts.claude_code.built_in import HIDING_OVERRIDES, adjust_skills
from pytest_ctxbudget.hosts.claude_code.instructions import is_always_on
from pytest_ctxbudget.hosts.claude_code.settings import (
    LONG_WINDOW,
    chosen_model,
    has_env_flag,
    lacks_tool,
)
from pytest_ctxbudget.hosts.claude_code.skills import Skill, find_skills
from pytest_ctxbudget.hosts.steps.launch import Launch, Prompt
from pytest_ctxbudget.hosts.steps.texts import (
    first_utf16_units,
    shortened,
    utf16_length,
    without_tags,
)
from pytest_ctxbudget.model.budgets import Wrapping
from pytest_ctxbudget.model.words import amount, some, width_of
from pytest_ctxbudget.parts.listing import HIDDEN, Listing, listing_of
from pytest_ctxbudget.parts.settings import Settings

_MAX_ENTRY_CHARS = 1536
_MAX_FIRST_LINE = 100
_DEFAULT_WINDOW = 1_000_000
_OLDER_WINDOW = 200_000
_OLDER_MODEL = re.compile(r"claude-(?:3|[a-z]+-4(?![-.][7-9]\b))\b")
"""Claude 3 to 4.6, anywhere in a name, since Bedrock, Vertex and routers add to both ends."""
_CHARS_PER_TOKEN = 3
_OLDER_CHARS_PER_TOKEN = 4
_WINDOW_SHARE = 0.01


class SkillLine(NamedTuple):
    skill: Skill
    name: str
    about: str
    wrapping: Wrapping = Wrapping()
    """What the client adds to the description."""

    @property
    def text(self) -> str:
        return f"- {self.name}: {self.about}\n" if self.about else f"- {self.name}\n"


def list_skills(launch: Launch, settings: Settings) -> list[Skill]:
    """List what is there from the start, and return the skills that wait for a matching file."""
    if lacks_tool(settings, "Skill"):
        return []
    skills = find_skills(launch, settings)
    keys = {skill.key for skill in skills}
    lines, scoped = [], []
    for skill in skills:
        if skill.what == "skill" and not is_always_on(skill.prompt.front):
            scoped.append(skill)
            continue
        entry = entry_of(launch, settings, skill)
        if entry and launch.add_listing(skill.prompt.path, entry, skill.what):
            lines.append(line_of(settings, skill, entry, keys))
    _send(launch, settings, lines)
    return scoped


def line_of(settings: Settings, skill: Skill, entry: Listing, keys: set[str]) -> SkillLine:
    return SkillLine(skill, _name(skill, entry, keys), _about(entry, _entry_cap(settings)))


def fitted(lines: Sequence[SkillLine], room: int) -> list[SkillLine]:
    """Every name is sent, and in order each description that still fits.

    The client measures the listing as a terminal would, so a wide character counts twice.
    """
    room -= sum(map(_name_length, lines))
    kept = []
    for line in lines:
        length = _about_length(line)
        if line.about and length <= room:
            room -= length
            kept.append(line)
        else:
            kept.append(SkillLine(line.skill, line.name, ""))
    return kept


def _name_length(line: SkillLine) -> int:
    return width_of(f"- {line.name}\n")


def _about_length(line: SkillLine) -> int:
    return width_of(f": {line.about}") + line.wrapping.bytes if line.about else 0


def entry_of(launch: Launch, settings: Settings, skill: Skill) -> Listing | None:
    """What is listed of a skill, or `None` if it is hidden."""
    prompt = skill.prompt
    overrides = settings.texts("skillOverrides", skill.key)
    if prompt.front.flag(HIDDEN) or HIDING_OVERRIDES.intersection(overrides):
        return None
    listing = listing_of(prompt.front, prompt.folder_name)
    if skill.what == "command":
        listing = listing._replace(name=skill.key.rpartition(":")[2])
    if "name-only" in overrides:
        return Listing(listing.name, "")
    if not listing.description:
        message = f"{prompt.path} has no description, so it is listed with its first line."
        launch.note("no-description", message, prompt.path, 1)
        listing = listing._replace(description=_first_line(prompt))
    cap, about = _entry_cap(settings), _joined(listing)
    chars = utf16_length(about)
    launch.gauge("Claude Code's cap on a description", chars, cap, "characters", prompt.path)
    if chars > cap:
        lost = about[len(first_utf16_units(about, cap)) :]
        launch.warn(
            "description-cap",
            f"{prompt.path} has a listing of {chars:,} characters, and Claude Code cuts "
            f"it at {cap:,}. The last {amount(chars - cap, 'characters')} would be lost, "
            f'from "{lost[:30]}". Shorten description and when_to_use.',
            prompt.path,
            prompt.line_of("description"),
        )
    return listing


def _name(skill: Skill, entry: Listing, keys: set[str]) -> str:
    """The key, and in brackets the name in a skill's frontmatter if it can be called by that."""
    plugin, colon, _ = skill.key.rpartition(":")
    alias = f"{plugin}{colon}{entry.name}"
    has_alias = skill.what == "skill" and alias not in keys and " " not in alias
    return f"{skill.key} ({alias})" if has_alias else skill.key


def _first_line(prompt: Prompt) -> str:
    line = prompt.body.lstrip().partition("\n")[0].lstrip("#").strip()
    return shortened(line, _MAX_FIRST_LINE)


def _joined(entry: Listing) -> str:
    return " - ".join(filter(None, [entry.description, entry.when_to_use]))


def _about(entry: Listing, cap: int) -> str:
    about = _joined(entry)
    if utf16_length(about) > cap:
        about = f"{first_utf16_units(about, cap - 1)}…"
    return without_tags(about).replace("\n", " ")


def _entry_cap(settings: Settings) -> int:
    return settings.number("skillListingMaxDescChars") or _MAX_ENTRY_CHARS


def listing_cap(launch: Launch, settings: Settings) -> int:
    if fixed := settings.number("env", "SLASH_COMMAND_TOOL_CHAR_BUDGET"):
        return fixed
    shares = [share for share in settings.values("skillListingBudgetFraction") if 0 < share <= 1]
    return math.floor(_window_chars(launch, settings) * (shares[-1] if shares else _WINDOW_SHARE))


def _window_chars(launch: Launch, settings: Settings) -> int:
    """The context window in characters, as the client reckons it for the model in use."""
    if launch.window:
        is_older = launch.window <= _OLDER_WINDOW
        return launch.window * (_OLDER_CHARS_PER_TOKEN if is_older else _CHARS_PER_TOKEN)
    model = chosen_model(settings).lower()
    is_older = bool(_OLDER_MODEL.search(model))
    is_short = is_older and LONG_WINDOW not in model
    if is_short or has_env_flag(settings, "CLAUDE_CODE_DISABLE_1M_CONTEXT"):
        window = _OLDER_WINDOW
    else:
        window = _DEFAULT_WINDOW
    return window * (_OLDER_CHARS_PER_TOKEN if is_older else _CHARS_PER_TOKEN)


def _send(launch: Launch, settings: Settings, lines: Sequence[SkillLine]) -> None:
    cap = listing_cap(launch, settings)
    built_in = adjust_skills(launch, settings, {line.skill.key for line in lines})
    wanted = built_in + sum(_name_length(line) + _about_length(line) for line in lines)
    launch.gauge("Claude Code's cap on the skill listing", wanted, cap, "characters")
    dropped = []
    for whole, line in zip(lines, fitted(lines, cap - built_in), strict=True):
        skill = line.skill
        if line.about != whole.about:
            dropped.append(skill.key)
        launch.send_listing(skill.prompt.path, line.text, skill.what)
    if dropped:
        launch.warn(
            "listing-cap",
            f"Claude Code caps the skill listing at {cap:,} characters, of which its own skills "
            f"take about {built_in:,}. It drops {amount(len(dropped), 'descriptions')} "
            f"of {len(lines):,}: {some(dropped, 10)}. Shorten them, or hide some skills.",
        )
