"""What Cursor loads. docs/hosts/cursor.md has the sources."""

from pytest_ctxbudget.budgets.hosts.start import ALWAYS, SOMETIMES, Start
from pytest_ctxbudget.budgets.listing import HIDDEN, Listing, described

_RULES = ".cursor/rules/**/*.mdc"
_SKILLS = [f"{root}/skills/**/SKILL.md" for root in (".cursor", ".agents", ".claude", ".codex")]


def load(start: Start) -> None:
    workspaces = list(dict.fromkeys([start.chain[0], start.folder]))
    files = start.existing(start.chain, "AGENTS.md")
    files += start.existing(workspaces, "CLAUDE.md", ".cursorrules")
    start.add_files(files, ALWAYS, "start-up file")
    rules = list(start.prompts(start.find(start.chain, _RULES)))
    for rule in rules:
        if rule.front.flag("alwaysApply"):
            start.add(rule.path, ALWAYS, "always-on rule", rule.text)
        elif rule.front.text("description") and not rule.front.items("globs"):
            start.add_listing(rule.path, Listing(rule.stem, rule.front.text("description")), "rule")
    for skill in start.prompts(start.find(start.chain, *_SKILLS)):
        if not skill.front.flag(HIDDEN):
            listing = Listing(
                skill.front.text("name") or skill.folder_name, skill.front.text("description")
            )
            listing = described(listing, skill.path, skill.body, start.into)
            tier = SOMETIMES if skill.front.items("paths") else ALWAYS
            start.add_listing(skill.path, listing, "skill", tier)
    for rule in [*rules, *start.prompts(start.below(_RULES))]:
        start.add(rule.path, SOMETIMES, "scoped rule", rule.text)
    start.add_files(start.below("AGENTS.md"), SOMETIMES, "nested file")
    for path in start.find(start.chain, ".cursor/rules/**/*.md"):
        start.into.note(f"{path} is not loaded: Cursor reads only .mdc files there.")
