"""What Cursor loads. docs/hosts/cursor.md has the sources."""

from pytest_ctxbudget.budgets.hosts.start import ALWAYS, SOMETIMES, Prompt, Start
from pytest_ctxbudget.budgets.listing import HIDDEN, Listing, described

_RULES = ".cursor/rules/**/*.mdc"
_SKILLS = [f"{root}/skills/**/SKILL.md" for root in (".cursor", ".agents", ".claude", ".codex")]


def load(start: Start) -> None:
    files = start.existing(start.chain, "AGENTS.md")
    files += start.existing([start.chain[0], start.folder], "CLAUDE.md", ".cursorrules")
    start.add_files(files, ALWAYS, "start-up file")
    start.note_twins(files, "Cursor may load it twice.")
    rules = list(start.prompts(start.find(start.chain, _RULES)))
    for rule in rules:
        if rule.front.flag("alwaysApply"):
            start.add(rule.path, ALWAYS, "always-on rule", rule.text)
        elif rule.front.text("description") and not rule.front.items("globs"):
            start.add_listing(rule.path, Listing(rule.stem, rule.front.text("description")), "rule")
    for skill in start.prompts(start.find(start.chain, *_SKILLS)):
        if not skill.front.flag(HIDDEN):
            _list_skill(start, skill)
    for rule in rules:
        reason = "scoped rule" if rule.front.items("globs") else "rule on request"
        start.add(rule.path, SOMETIMES, reason, rule.text)
    for rule in start.prompts(start.below(_RULES)):
        start.add(rule.path, SOMETIMES, "nested rule", rule.text)
    start.add_files(start.below("AGENTS.md"), SOMETIMES, "nested file")
    for path in start.find(start.chain, ".cursor/rules/**/*.md"):
        start.into.note(f"{path} is not loaded: Cursor reads only .mdc files there.")


def _list_skill(start: Start, skill: Prompt) -> None:
    listing = described(skill.listing, skill.path, skill.body, start.into)
    tier = SOMETIMES if skill.front.items("paths") else ALWAYS
    start.add_listing(skill.path, listing, "skill", tier)
