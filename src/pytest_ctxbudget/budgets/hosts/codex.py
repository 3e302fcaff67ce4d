"""What OpenAI Codex loads. docs/hosts/codex.md has the sources."""

import posixpath

from pytest_ctxbudget.budgets.hosts.settings import Settings
from pytest_ctxbudget.budgets.hosts.start import ALWAYS, Prompt, Start
from pytest_ctxbudget.budgets.listing import Listing
from pytest_ctxbudget.markdown.frontmatter import load_yaml
from pytest_ctxbudget.model.budgets import Finding, meta_value
from pytest_ctxbudget.model.errors import UnreadableError
from pytest_ctxbudget.model.words import amount

_MAX_CHAIN_BYTES = 32_768
_MAX_DESCRIPTION = 1024
_KEPT_DESCRIPTION = _MAX_DESCRIPTION - len("...")
_MAX_NAME = 64
_MAX_SKILL_DEPTH = 6
_FALLBACK_LISTING_CHARS = 8000


def load(start: Start) -> None:
    _add_chain(start, Settings(start, start.existing(start.chain, ".codex/config.toml")))
    chars = 0
    for folder in start.chain:
        for root in (".agents/skills", ".codex/skills"):
            paths = start.find([folder], f"{root}/**/SKILL.md")
            scanned = [x for x in paths if _is_scanned(start, x, start.tree.join(folder, root))]
            chars += sum(_list_skill(start, skill) for skill in start.prompts(scanned))
    if chars > _FALLBACK_LISTING_CHARS:
        start.into.note(
            f"The skill listing has {chars:,} characters. Codex allows 2% of the model's window, "
            f"or {_FALLBACK_LISTING_CHARS:,} if that is unknown; past that, descriptions are cut."
        )


def _add_chain(start: Start, settings: Settings) -> None:
    cap = settings.number("project_doc_max_bytes")
    cap = _MAX_CHAIN_BYTES if cap is None else cap
    if cap == 0:
        start.into.note("project_doc_max_bytes = 0 turns the instruction files off.")
        return
    names = ("AGENTS.override.md", "AGENTS.md", *settings.texts("project_doc_fallback_filenames"))
    paths = [path for folder in start.chain for path in start.existing([folder], *names)[:1]]
    texts = [(path, text) for path, text in start.texts(paths) if text.strip()]
    start.note_twins([path for path, _ in texts], "Codex loads it twice.")
    total, lost = 0, []
    for path, text in texts:
        start.add(path, ALWAYS, "start-up file", text)
        size = len(text.encode())
        if total >= cap:
            lost.append(f"all of {path}")
        elif total + size > cap:
            lost.append(f"the last {amount(total + size - cap, 'bytes')} of {path}")
        total += size
    if lost:
        start.into.warn(
            f"Codex cuts its instruction files at {cap:,} bytes, and these have {total:,}. "
            f"What would be lost: {', and '.join(lost)}. Trim them, or raise project_doc_max_bytes."
        )


def _is_scanned(start: Start, path: str, root: str) -> bool:
    below = (start.tree.rooted(path) or "").removeprefix(f"{start.tree.rooted(root)}/")
    folders = below.split("/")[:-1]
    if len(folders) > _MAX_SKILL_DEPTH or any(name.startswith(".") for name in folders):
        return False
    # The scan follows a linked folder, but not a linked file.
    folder = start.tree.locate(posixpath.dirname(path))
    return start.tree.locate(path).real == f"{folder.real}/SKILL.md"


def _list_skill(start: Start, skill: Prompt) -> int:
    listing = Listing(*(" ".join(field.split()) for field in skill.listing))
    if not listing.description or len(listing.name) > _MAX_NAME or skill.front.broken:
        start.into.note(
            f"{skill.path} is skipped: it needs readable frontmatter with a description, and a "
            f"name of at most {_MAX_NAME} characters."
        )
        return 0
    if _hidden_by_policy(start, skill):
        return 0
    if (size := len(listing.description)) > _MAX_DESCRIPTION:
        start.into.warn(
            f"{skill.path} has a description of {size:,} characters, and Codex cuts it at "
            f"{_MAX_DESCRIPTION:,}. The last {size - _KEPT_DESCRIPTION:,} characters would be "
            "lost. Shorten it."
        )
    return len(listing.text) if start.add_listing(skill.path, listing, "skill") else 0


def _hidden_by_policy(start: Start, skill: Prompt) -> bool:
    paths = start.existing([posixpath.dirname(skill.path)], "agents/openai.yaml")
    for path, text in start.texts(paths):
        try:
            allowed = meta_value(load_yaml(text) or {}, "policy.allow_implicit_invocation")
        except UnreadableError as error:
            start.into.report(Finding.unmeasured(error.about(path)))
        else:
            return allowed in ("false", "False", "FALSE")
    return False
