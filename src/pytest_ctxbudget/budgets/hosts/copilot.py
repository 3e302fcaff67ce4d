"""What GitHub Copilot loads, in VS Code or the CLI. docs/hosts/copilot.md has the sources."""

import re

from pytest_ctxbudget.budgets.hosts import claude_code
from pytest_ctxbudget.budgets.hosts.imports import Importer, Syntax
from pytest_ctxbudget.budgets.hosts.start import ALWAYS, SOMETIMES, Prompt, Start
from pytest_ctxbudget.budgets.listing import HIDDEN, described
from pytest_ctxbudget.markdown.pointers import claude_imports

_IMPORTING = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md")
_SYNTAX = Syntax(claude_imports, hops=None)
_EVERY_FILE = {"**", "**/*", "*"}
_SKILLS = [f"{root}/skills/*/SKILL.md" for root in (".github", ".claude", ".agents")]
_SKILL_NAME = re.compile(r"[a-z0-9-]{1,64}")
_MAX_DESCRIPTION = 1024


def load(start: Start) -> None:
    importing = start.existing(start.chain, *_IMPORTING, ".claude/CLAUDE.md")
    plain = start.existing(start.chain, "GEMINI.md", "CLAUDE.local.md")
    # The CLI drops a file whose text it already has.
    originals = {text: path for path, text in reversed(start.texts(importing + plain))}.values()
    files = Importer(start, _SYNTAX)
    files.add_files([x for x in importing if x in originals], ALWAYS, "start-up file")
    start.add_files([x for x in plain if x in originals], ALWAYS, "start-up file")
    scoped = _add_always_on_rules(start)
    for skill in start.prompts(start.find(start.chain, *_SKILLS)):
        _list_skill(start, skill)
    for rule in scoped:
        start.add(rule.path, SOMETIMES, "scoped rule", rule.text)
    nested = [path for path in start.below(*_IMPORTING) if path not in importing]
    files.add_files(nested, SOMETIMES, "nested file")
    start.add_files(start.below("GEMINI.md"), SOMETIMES, "nested file")


def _add_always_on_rules(start: Start) -> list[Prompt]:
    """Each other rule costs a line in an index. Those rules are returned."""
    own = start.prompts(start.find(start.chain, ".github/instructions/**/*.instructions.md"))
    borrowed = start.prompts(start.find(start.chain, claude_code.RULES))
    rules = [(rule, rule.front.items("applyTo")) for rule in own]
    rules += [(rule, rule.front.items("paths") or ["**"]) for rule in borrowed]
    scoped = []
    for rule, globs in rules:
        if _EVERY_FILE.intersection(globs):
            start.add(rule.path, ALWAYS, "always-on rule", rule.text)
            continue
        scoped.append(rule)
        line = [",".join(globs), start.tree.rooted(rule.path), rule.front.text("description")]
        start.add_listing(rule.path, " ".join(filter(None, line)), "rule")
    return scoped


def _list_skill(start: Start, skill: Prompt) -> None:
    listing = skill.listing
    if not _SKILL_NAME.fullmatch(listing.name):
        start.into.note(f"{skill.path} is skipped: a name has up to 64 of a-z, 0-9 and -.")
    elif not skill.front.flag(HIDDEN):
        if (size := len(listing.description)) > _MAX_DESCRIPTION:
            start.into.warn(
                f"{skill.path} has a description of {size:,} characters, and Copilot allows "
                f"{_MAX_DESCRIPTION:,}. Its end, or the skill, would be lost. Shorten it."
            )
        start.add_listing(
            skill.path, described(listing, skill.path, skill.body, start.into), "skill"
        )
