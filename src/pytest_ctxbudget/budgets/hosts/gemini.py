"""What Gemini CLI loads. docs/hosts/gemini.md has the sources."""

from collections.abc import Iterator

from pytest_ctxbudget.budgets.hosts.imports import Importer, Syntax
from pytest_ctxbudget.budgets.hosts.settings import Settings
from pytest_ctxbudget.budgets.hosts.start import ALWAYS, SOMETIMES, Prompt, Start
from pytest_ctxbudget.budgets.listing import Listing
from pytest_ctxbudget.markdown.frontmatter import Frontmatter
from pytest_ctxbudget.markdown.pointers import gemini_imports
from pytest_ctxbudget.trees.patterns import escape

_SYNTAX = Syntax(gemini_imports, hops=5, exact=True, repeats=True)


def load(start: Start) -> None:
    names, files = _file_names(start), Importer(start, _SYNTAX)
    files.add_files(start.existing(start.chain, *names), ALWAYS, "start-up file")
    skills = start.find([start.folder], ".agents/skills/*/SKILL.md", ".gemini/skills/*/SKILL.md")
    _list(start, start.prompts(skills), "skill")
    _list(start, _subagents(start), "subagent")
    files.add_files(start.below(*map(escape, names)), SOMETIMES, "nested file")


def load_subagent(start: Start, path: str, front: Frontmatter) -> None:
    start = start.for_agent(path)
    paths = start.existing(start.chain, *_file_names(start))
    Importer(start, _SYNTAX).add_files(paths, ALWAYS, "start-up file")


def _file_names(start: Start) -> list[str]:
    settings = Settings(start, start.existing([start.folder], ".gemini/settings.json"))
    return ["GEMINI.md", *settings.texts("context", "fileName")]


def _subagents(start: Start) -> Iterator[Prompt]:
    for agent in start.prompts(start.find([start.folder], ".gemini/agents/[!_]*.md")):
        if agent.front.lenient or agent.front.broken:
            start.into.note(f"{agent.path} is skipped: Gemini CLI needs strict YAML in an agent.")
        else:
            yield agent


def _list(start: Start, prompts: Iterator[Prompt], what: str) -> None:
    """Of two with one name, the first wins."""
    names = set()
    for prompt in prompts:
        listing = Listing(prompt.front.text("name"), prompt.front.text("description"))
        if not listing.name or not listing.description:
            start.into.note(f"{prompt.path} is skipped: it needs a name and a description.")
        elif listing.name not in names:
            names.add(listing.name)
            start.add_listing(prompt.path, listing, what)
