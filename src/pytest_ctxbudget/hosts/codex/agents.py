"""The agents that Codex names in the definition of its tool for starting one."""

from collections.abc import Iterator
from typing import NamedTuple

from pytest_ctxbudget.hosts.codex.agent_keys import key_faults
from pytest_ctxbudget.hosts.codex.config import CONFIG, named_file, read_alone
from pytest_ctxbudget.hosts.sources import FileSource
from pytest_ctxbudget.hosts.steps.launch import Launch
from pytest_ctxbudget.hosts.steps.texts import in_json
from pytest_ctxbudget.model.budgets import Wrapping
from pytest_ctxbudget.model.loading import ALWAYS, ON_CALL, Trigger
from pytest_ctxbudget.parts.listing import Listing
from pytest_ctxbudget.parts.settings import Settings

AGENTS = FileSource("subagent", (".codex/agents/**/*.toml",))
_REASON = "agent listing"
_DEFERRING_MODELS = ("gpt-5.5", "gpt-5.6-luna")
"""With a model whose name starts so, the first request lacks the tool and its list of agents."""
_HEADING = Wrapping(212, 38)
_BUILT_IN = {
    "default": Wrapping(31, 10),
    "explorer": Wrapping(1029, 202),
    "worker": Wrapping(1061, 207),
}
"""Codex describes its own agents only once the project has one."""
_FIXED_SETTINGS = {
    (): Wrapping(),
    ("model",): Wrapping(57, 15),
    ("model_reasoning_effort",): Wrapping(68, 16),
    ("model", "model_reasoning_effort"): Wrapping(107, 25),
}
"""The remark that follows an agent which sets these keys."""


class _Agent(NamedTuple):
    name: str
    description: str
    path: str
    settings: Settings


def add_agents(launch: Launch, settings: Settings, configs: dict[str, Settings]) -> None:
    agents: dict[str, _Agent] = {}
    for folder in AGENTS.folders(launch):
        # In one folder the first of a name wins, and the config comes before the files.
        agents |= {agent.name: agent for agent in reversed(_agents_of(launch, folder, configs))}
    trigger: Trigger = ON_CALL if _is_deferred(settings) else ALWAYS
    for _, agent in sorted(agents.items()):
        listing, piece = Listing(agent.name, agent.description.strip()), f"agent {agent.name}"
        launch.add_listing(agent.path, listing, "subagent", trigger, _REASON, piece)
        if trigger == ALWAYS:
            _send(launch, agent, piece)
    if agents and trigger == ALWAYS:
        built_in = (size for name, size in _BUILT_IN.items() if name not in agents)
        launch.send_frame(_REASON, _HEADING, *built_in)


def _is_deferred(settings: Settings) -> bool:
    feature = ("features", "multi_agent_v2")
    if settings.is_on(*feature) or settings.is_on(*feature, "enabled"):
        return False
    without_provider = (name.rpartition("/")[2] for name in settings.texts("model"))
    return any(name.startswith(_DEFERRING_MODELS) for name in without_provider)


def _send(launch: Launch, agent: _Agent, piece: str) -> None:
    keys = ("model", "model_reasoning_effort")
    fixed = {key: agent.settings.texts(key)[-1] for key in keys if agent.settings.texts(key)}
    about = " ".join([agent.description.strip(), *fixed.values()])
    entry = f"\n{agent.name}: {{\n{about}\n}}"
    remark = _FIXED_SETTINGS[tuple(fixed)]
    launch.send(agent.path, in_json(entry), "subagent", _REASON, remark, piece)


def _agents_of(launch: Launch, folder: str, configs: dict[str, Settings]) -> list[_Agent]:
    path = launch.tree.join(folder, CONFIG)
    agents = []
    taken = set()
    if path in configs:
        for agent, files in _declared(launch, path, configs[path]):
            taken.update(files)
            if agent.description and not any(_is_refused(launch, each) for each in files):
                agents.append(agent)
    for path in AGENTS.find_in(launch, folder):
        if path not in taken:
            agents += _from_file(launch, path)
    return agents


def _declared(launch: Launch, path: str, config: Settings) -> Iterator[tuple[_Agent, list[str]]]:
    """Each table under `[agents]`, with the file that it names. That file's values win."""
    tables = [table for table in config.values("agents") if isinstance(table, dict)]
    for key in (key for table in tables for key in table):
        names = config.texts("agents", key, "config_file")
        files = named_file(launch, path, names[0]) if names else []
        settings = read_alone(launch, *files)
        own = settings.texts("description")
        description = own or config.texts("agents", key, "description") or [""]
        name = (settings.texts("name") or [key])[0].strip()
        yield _Agent(name, description[0], files[0] if own else path, settings), files


def _is_refused(launch: Launch, path: str) -> bool:
    # Codex passes over an agent that it cannot parse, so that is no failure to measure.
    agent = read_alone(launch, path)
    if agent.last() is None:
        launch.note("skipped-by-host", f"{path} is skipped: it needs valid TOML.", path)
        return True
    if fault := next(key_faults(agent), None):
        launch.warn("skipped-by-host", f"{path} is skipped: {fault}", path)
    return bool(fault)


def _from_file(launch: Launch, path: str) -> list[_Agent]:
    if _is_refused(launch, path):
        return []
    agent = read_alone(launch, path)
    name, description, body = map(agent.texts, ("name", "description", "developer_instructions"))
    if name and description and body:
        return [_Agent(name[0].strip(), description[0], path, agent)]
    launch.note(
        "skipped-by-host",
        f"{path} is skipped: it needs name, description and developer_instructions.",
        path,
    )
    return []
