"""The skills that join Claude Code's listing once the agent works on some files."""

import posixpath
from collections.abc import Sequence

from pytest_ctxbudget.hosts.claude_code import listings
from pytest_ctxbudget.hosts.claude_code.listings import SkillLine
from pytest_ctxbudget.hosts.claude_code.settings import lacks_tool
from pytest_ctxbudget.hosts.claude_code.skills import SKILLS, Skill, find_skills, read_skills
from pytest_ctxbudget.hosts.steps.braces import globs_at
from pytest_ctxbudget.hosts.steps.launch import Launch, Prompt
from pytest_ctxbudget.model.budgets import Wrapping
from pytest_ctxbudget.model.loading import Trigger, in_folder, on_files
from pytest_ctxbudget.parts.finder import home_folder
from pytest_ctxbudget.parts.settings import Settings
from pytest_ctxbudget.trees.paths import folders_above

_HEADING = Wrapping(65, 13)
_FOLDER_HEADING = Wrapping(63, 14)
_FROM_FOLDER = Wrapping(65, 16)
_IN_PLACE_OF_ANOTHER = Wrapping(101, 24)


class LaterSkills:
    """One start's scoped and nested skills."""

    def __init__(self, launch: Launch, settings: Settings) -> None:
        self.launch = launch
        self.settings = settings

    def add_scoped(self, skills: Sequence[Skill]) -> None:
        for skill in skills:
            path = skill.prompt.path
            # A plugin's skill has no project folder of its own.
            is_in_project = "/.claude/skills/" in f"/{path}"
            home = home_folder(path, SKILLS.patterns[0]) if is_in_project else self.launch.folder
            trigger = on_files(globs_at(skill.prompt.front, "paths"), home)
            if line := self._list(skill, trigger, "scoped skill listing", {skill.key}):
                self._send([line], trigger, "scoped skill listing")

    def add_nested(self) -> None:
        """A sub-folder's skills all come with the folder, whatever their `paths` say."""
        launch = self.launch
        homes = SKILLS.find_nested(launch)
        if not homes:
            return
        by_home: dict[str, list[Prompt]] = {}
        for prompt in read_skills(launch, list(homes)):
            by_home.setdefault(homes[prompt.path], []).append(prompt)
        at_start = {each.key for each in find_skills(launch, self.settings)}
        for home, prompts in by_home.items():
            above = set()
            for folder in folders_above(home):
                above |= {prompt.folder_name for prompt in by_home.get(folder, ())}
            self._add_folder(home, prompts, at_start, above)

    def _add_folder(
        self, home: str, prompts: Sequence[Prompt], at_start: set[str], above: set[str]
    ) -> None:
        """A name that is taken, at the start or in a folder above, gets the folder before it."""
        trigger, reason = in_folder(home), "nested skill listing"
        folder = posixpath.relpath(home, self.launch.folder)
        taken = at_start | above
        lines = []
        for prompt in prompts:
            name = prompt.folder_name
            line = self._list(Skill(prompt, name), trigger, reason, taken | {name})
            if line is None:
                continue
            about, wrapping = f"{line.about}{folder}{folder}", _FROM_FOLDER
            if name in at_start:
                about, wrapping = f"{about}{name}", _IN_PLACE_OF_ANOTHER
            if name in taken:
                line = line._replace(name=f"{folder}:{line.name}")
            lines.append(line._replace(about=about, wrapping=wrapping))
        if self._send(lines, trigger, reason):
            names = "".join(f"- {line.name.partition(' (')[0]}\n" for line in lines)
            self.launch.send_later_frame(
                f"skills of {home}", trigger, _FOLDER_HEADING, f"{folder}/.claude/skills{names}"
            )

    def _list(
        self, skill: Skill, trigger: Trigger, reason: str, keys: set[str]
    ) -> SkillLine | None:
        entry = listings.entry_of(self.launch, self.settings, skill)
        if entry is None or not self.launch.wants(skill.prompt.path, trigger):
            return None
        self.launch.add_listing(skill.prompt.path, entry, "skill", trigger, reason)
        return listings.line_of(self.settings, skill, entry, keys)

    def _send(self, lines: Sequence[SkillLine], trigger: Trigger, reason: str) -> bool:
        """Send lines under a cap of their own, and say whether there were any."""
        if not lines or lacks_tool(self.settings, "Skill"):
            return False
        launch = self.launch
        launch.send_later_frame("later skills", trigger, _HEADING)
        for line in listings.fitted(lines, listings.listing_cap(launch, self.settings)):
            # A link to a skill that is listed already is listed again, under another name.
            piece = f"listing as {line.name}" if ":" in line.name else "listing"
            path = line.skill.prompt.path
            launch.send_later(path, line.text, "skill", trigger, reason, line.wrapping, piece)
        return True
