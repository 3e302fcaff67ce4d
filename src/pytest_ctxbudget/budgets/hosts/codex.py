"""What OpenAI Codex loads. docs/hosts/codex.md has the sources."""

import posixpath

from pytest_ctxbudget.budgets.hosts.settings import Settings
from pytest_ctxbudget.budgets.hosts.start import ALWAYS, Prompt, Start
from pytest_ctxbudget.budgets.listing import Listing
from pytest_ctxbudget.markdown.frontmatter import load_yaml
from pytest_ctxbudget.model.budgets import meta_value
from pytest_ctxbudget.model.errors import UnreadableError
from pytest_ctxbudget.model.words import amount

_MAX_CHAIN_BYTES = 32_768
_MAX_DESCRIPTION = 1024
_MAX_NAME = 64
_MAX_SKILL_DEPTH = 6
_FALLBACK_LISTING_CHARS = 8000


def load(start: Start) -> None:
    _add_chain(start, Settings(start, ".codex/config.toml"))
    chars = 0
    for folder in start.chain:
        for root in (".agents/skills", ".codex/skills"):
            depth = len(start.tree.join(folder, root).split("/"))
            paths = start.find([folder], f"{root}/**/SKILL.md")
            scanned = [path for path in paths if _is_scanned(start, path, depth)]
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
    total, lost = 0, []
    for folder in _project_chain(start, settings):
        for path in start.existing([folder], *names)[:1]:
            text = start.into.read(path) or ""
            if not text.strip():
                continue
            start.add(path, ALWAYS, "start-up file", text)
            size = len(text.encode())
            over = min(size, total + size - cap)
            if over > 0:
                lost.append(
                    f"the last {amount(over, 'bytes')} of {path}"
                    if over < size
                    else f"all of {path}"
                )
            total += size
    if lost:
        start.into.warn(
            f"Codex cuts its instruction files at {cap:,} bytes, and these have {total:,}. "
            f"What would be lost: {', and '.join(lost)}. Trim them, or raise project_doc_max_bytes."
        )


def _project_chain(start: Start, settings: Settings) -> list[str]:
    markers = settings.texts("project_root_markers")
    if not settings.layers("project_root_markers"):
        return start.chain
    for index, folder in reversed(list(enumerate(start.chain))):
        present = (
            start.tree.locate(start.tree.join(folder, x)).node for x in markers if x != ".git"
        )
        if any(present) or (index == 0 and ".git" in markers):
            return start.chain[index:]
    return [start.folder]


def _is_scanned(start: Start, path: str, root_depth: int) -> bool:
    folders = path.split("/")[root_depth:-1]
    if len(folders) > _MAX_SKILL_DEPTH or any(name.startswith(".") for name in folders):
        return False
    # The scan follows a linked folder, but not a linked file.
    folder = start.tree.locate(posixpath.dirname(path))
    return start.tree.locate(path).real == f"{folder.real}/SKILL.md"


def _list_skill(start: Start, skill: Prompt) -> int:
    name = skill.front.text("name") or skill.folder_name
    listing = Listing(" ".join(name.split()), " ".join(skill.front.text("description").split()))
    if not listing.description or len(listing.name) > _MAX_NAME or skill.front.broken:
        start.into.note(f"{skill.path} is skipped: it needs a valid name and a description.")
        return 0
    if _hidden_by_policy(start, skill):
        return 0
    if (size := len(listing.description)) > _MAX_DESCRIPTION:
        start.into.warn(
            f"{skill.path} has a description of {size:,} characters, and Codex cuts it at "
            f"{_MAX_DESCRIPTION:,}. Its end would be lost. Shorten it."
        )
    start.add_listing(skill.path, listing, "skill")
    return len(listing.text)


def _hidden_by_policy(start: Start, skill: Prompt) -> bool:
    for path in start.existing([posixpath.dirname(skill.path)], "agents/openai.yaml"):
        try:
            policy = load_yaml(start.into.read(path) or "") or {}
        except UnreadableError as error:
            raise error.about(path) from None
        return meta_value(policy, "policy.allow_implicit_invocation") in ("false", "False", "FALSE")
    return False
