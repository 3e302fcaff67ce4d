"""The memory that Claude Code keeps in the repository, for a session or for an agent."""

import textwrap

from pytest_ctxbudget.hosts.claude_code.settings import has_no_auto_memory
from pytest_ctxbudget.hosts.steps.launch import Launch
from pytest_ctxbudget.markdown.frontmatter import Frontmatter
from pytest_ctxbudget.model.budgets import Wrapping
from pytest_ctxbudget.parts.settings import Settings

_MEMORY_FOLDERS = {"project": ".claude/agent-memory", "local": ".claude/agent-memory-local"}
_MAX_MEMORY_LINES = 200
_MAX_MEMORY_CHARS = 25_000
_MEMORY_GUIDE = Wrapping(13_000, 2730)
_AUTO_MEMORY = Wrapping(213, 51)
AUTO_MEMORY_GUIDE = Wrapping(2076, 459)


def add_memory(launch: Launch, front: Frontmatter) -> None:
    scope = front.text("memory")
    if scope == "user" or scope in _MEMORY_FOLDERS:
        launch.send_frame("memory", _MEMORY_GUIDE)
    if scope not in _MEMORY_FOLDERS:
        return
    file = f"{_MEMORY_FOLDERS[scope]}/{front.text('name')}/MEMORY.md"
    _add(launch, launch.existing([launch.folder], file), f"memory: {scope}", Wrapping())


def add_auto_memory(launch: Launch, settings: Settings) -> None:
    """Add the memory in `autoMemoryDirectory`, if that is a folder of the repository."""
    if has_no_auto_memory(settings):
        launch.send_saving("auto memory", AUTO_MEMORY_GUIDE)
        return
    for folder in settings.texts("autoMemoryDirectory"):
        start, *steps = folder.replace("\\", "/").rstrip("/").split("/")
        if start not in ("", "~") and not start.endswith(":"):
            message = (
                f'autoMemoryDirectory is "{folder}", and Claude Code ignores a relative path '
                "there. Start it with / or ~/."
            )
            launch.warn("ignored-settings", message)
        elif paths := _memory_at_the_end_of(launch, steps):
            _add(launch, paths, "autoMemoryDirectory", _AUTO_MEMORY, margin="> ")
        else:
            message = (
                f'autoMemoryDirectory is "{folder}", which leads to no MEMORY.md of the '
                "repository. What it holds is not counted."
            )
            launch.note("outside-repository", message)


def _memory_at_the_end_of(launch: Launch, steps: list[str]) -> list[str]:
    """The longest end of a path that is a folder with a memory.

    Its start is taken for someone's checkout, so that every clone gives the same figure.
    """
    for first in range(1, len(steps)):
        file = "/".join([*steps[first:], "MEMORY.md"])
        if paths := launch.existing(launch.chain, file):
            return paths[:1]
    return []


def _add(
    launch: Launch, paths: list[str], reason: str, wrapping: Wrapping, margin: str = ""
) -> None:
    """Add a memory, cut as the client cuts it, with `margin` before each line that it sends."""
    for path, text in launch.texts(paths):
        whole = text.strip()
        kept = "\n".join(whole.split("\n")[:_MAX_MEMORY_LINES])
        if len(kept) > _MAX_MEMORY_CHARS:
            kept = kept[:_MAX_MEMORY_CHARS].rsplit("\n", 1)[0]
        sent = textwrap.indent(kept, margin)
        launch.add_and_send(path, text, "instructions", reason, sent, wrapping)
        lines, cap_name = whole.count("\n") + 1, "Claude Code's cap on a memory"
        launch.gauge(cap_name, lines, _MAX_MEMORY_LINES, "lines", path)
        launch.gauge(cap_name, len(whole), _MAX_MEMORY_CHARS, "characters", path)
        if kept != whole:
            launch.warn(
                "memory-cap",
                f"{path} has {lines:,} lines and {len(whole):,} characters. All past "
                f"{_MAX_MEMORY_LINES} lines or {_MAX_MEMORY_CHARS:,} characters would be lost. "
                "Trim it.",
                path,
            )
