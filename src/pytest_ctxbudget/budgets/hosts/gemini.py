"""What Gemini CLI loads. docs/hosts/gemini.md has the sources."""

from pytest_ctxbudget.budgets.hosts.settings import Settings
from pytest_ctxbudget.budgets.hosts.start import ALWAYS, SOMETIMES, Imports, Prompt, Start
from pytest_ctxbudget.budgets.listing import Listing
from pytest_ctxbudget.markdown.frontmatter import Frontmatter
from pytest_ctxbudget.markdown.pointers import gemini_imports
from pytest_ctxbudget.trees.patterns import escape

_IMPORTS = Imports(gemini_imports, hops=5, exact=True)


def load(start: Start) -> None:
    names = _add_context_files(start)
    skills = start.find([start.folder], ".agents/skills/*/SKILL.md", ".gemini/skills/*/SKILL.md")
    _list(start, list(start.prompts(skills)), "skill")
    agents = start.prompts(start.find([start.folder], ".gemini/agents/*.md"))
    _list(start, [agent for agent in agents if not agent.stem.startswith("_")], "subagent")
    start.add_files(start.below(*map(escape, names)), SOMETIMES, "nested file", _IMPORTS)


def load_subagent(start: Start, path: str, front: Frontmatter) -> None:
    _add_context_files(start)


def _add_context_files(start: Start) -> list[str]:
    names = ["GEMINI.md", *Settings(start, ".gemini/settings.json").texts("context", "fileName")]
    start.add_files(start.existing(start.chain, *names), ALWAYS, "start-up file", _IMPORTS)
    return names


def _list(start: Start, prompts: list[Prompt], what: str) -> None:
    """Of two with one name, the first wins."""
    names = set()
    for prompt in prompts:
        listing = Listing(prompt.front.text("name"), prompt.front.text("description"))
        if not listing.name or not listing.description:
            start.into.note(f"{prompt.path} is skipped: it needs a name and a description.")
        elif listing.name not in names:
            names.add(listing.name)
            start.add_listing(prompt.path, listing, what)
