"""The rosters of `discover = true`: what the inventory finds today, less `exclude`."""

import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence

from pytest_ctxbudget.budgets.entries import RosterEntry
from pytest_ctxbudget.budgets.naming import answers_to, prefixed, prompt_aliases, shortest_names
from pytest_ctxbudget.hosts import HOSTS, SUBAGENT_HOSTS
from pytest_ctxbudget.hosts.in_use import hosts_in_use
from pytest_ctxbudget.hosts.names import INSTRUCTION_FILES, RULE_FOLDERS, inventory_of, is_listed
from pytest_ctxbudget.inventory.plugins import Edition, Plugin
from pytest_ctxbudget.model.budgets import Source
from pytest_ctxbudget.model.config import Config, Table
from pytest_ctxbudget.model.kinds import (
    CATALOGUE,
    COMMANDS,
    FILES,
    GROUPS,
    HOST_STARTS,
    ROLES,
    SKILLS,
)
from pytest_ctxbudget.parts.collector import Collector
from pytest_ctxbudget.trees.patterns import excluded, matches
from pytest_ctxbudget.trees.tree import Tree

EVERYTHING = Config(
    tables=(
        Table(SKILLS.name, "*", discover=True),
        Table(ROLES.name, "*", discover=True),
        Table(COMMANDS.name, "*", discover=True),
        Table(FILES.name, "**", discover=True),
        Table(HOST_STARTS.name, "*", discover=True),
    )
)
"""What a repository has, where no ceilings.toml says: tables without limits."""
WITH_CATALOGUE = Config(tables=(*EVERYTHING.tables, Table(GROUPS.name, "*", discover=True)))
"""The same, with a group for each plugin and one for all that is listed."""
PLACES = (
    f"instruction files named {', '.join(INSTRUCTION_FILES)}",
    f"rules in {', '.join(dict.fromkeys(filter(None, RULE_FOLDERS.values())))}",
    "skills: any SKILL.md, as in a host's own folders, skills and plugins/*/skills",
    "agents and commands: Markdown or TOML in agents, roles, commands and prompts folders",
    "what the manifest of a plugin or an extension names",
)
"""Where discovery looks, in words."""
_PRELOADS_SKILLS = "claude-code"


def discovered_entries(
    tables: Sequence[Table], tree: Tree, others: Collection[RosterEntry]
) -> list[RosterEntry]:
    """The prompts or groups that these tables discover, besides those that others found."""
    kind = tables[0].traits
    own_files = {tree.locate(entry.path).real for entry in others if entry.path}
    wanted = {}
    for place, entry in _groups(tree) if kind.is_group else _prompts(tables[0], tree):
        if entry.path and tree.locate(entry.path).real in own_files:
            continue
        if any(_takes(table, place, entry) for table in tables):
            wanted[entry.aliases[-1]] = entry
    aliases = {key: entry.aliases for key, entry in wanted.items()}
    names = shortest_names(aliases, [entry.name for entry in others])
    return [entry._replace(name=names[key]) for key, entry in wanted.items()]


def is_a_catalogue(tree: Tree, listed_tokens: int, sent_tokens: Iterable[int]) -> bool:
    """Whether the repository is itself a plugin, or offers more than any host pays in it."""
    is_a_plugin = any(plugin.folder == "." for plugin in inventory_of(tree).plugins)
    return is_a_plugin or listed_tokens > max(sent_tokens, default=0)


def discovered_files(table: Table, tree: Tree) -> list[str]:
    files = inventory_of(tree).agent_files.shapes[FILES.name]
    return [path for path in files if matches(table.key, path)]


def _takes(table: Table, place: str, entry: RosterEntry) -> bool:
    return answers_to(table.key, entry.name, entry.aliases) and not excluded(place, table.exclude)


def _prompts(table: Table, tree: Tree) -> Iterator[tuple[str, RosterEntry]]:
    kind = table.traits
    plugin_hosts = _hosts_of_plugin_roles(tree) if kind.is_agent else {}
    for path, shape in sorted(inventory_of(tree).agent_files.shapes[kind.name].items()):
        aliases = prompt_aliases(kind, path, shape)
        host = _host_of_role(tree, path, plugin_hosts) if kind.is_agent else None
        source = Source("discover", "/".join(shape))
        yield path, RosterEntry(aliases[0], source, path, wild=True, aliases=aliases, host=host)


def _hosts_of_plugin_roles(tree: Tree) -> dict[str, str]:
    """For the real path of each plugin's agent, the first host that can start it."""
    hosts: dict[str, str] = {}
    for plugin in inventory_of(tree).plugins:
        for edition in plugin.editions:
            if edition.host in SUBAGENT_HOSTS:
                for path in edition.roles:
                    hosts.setdefault(tree.locate(path).real, edition.host)
    return hosts


def _host_of_role(tree: Tree, path: str, plugin_hosts: dict[str, str]) -> str | None:
    """The host whose folder or plugin holds a role. Elsewhere, only `skills` shows a host."""
    for name in SUBAGENT_HOSTS:
        if any(matches(f"**/{pattern}", path) for pattern in HOSTS[name].subagents):
            return name
    if host := plugin_hosts.get(tree.locate(path).real):
        return host
    reader = Collector(tree)
    if path.endswith(".md") and reader.frontmatter(path, reader.read(path) or "").items("skills"):
        return _PRELOADS_SKILLS
    return None


def _groups(tree: Tree) -> Iterator[tuple[str, RosterEntry]]:
    """The catalogue, each plugin, and one more for each host that gets something else from it."""
    source = Source("discover", "every listing")
    members = _listed_prompts(tree)
    yield CATALOGUE, RosterEntry(CATALOGUE, source, aliases=(CATALOGUE,), members=members)
    for plugin in inventory_of(tree).plugins:
        source = Source("discover", "plugins")
        name = _plugin_name(plugin, tree)
        seen: list[frozenset[tuple[str, str]]] = []
        for edition in plugin.editions:
            members = _installed_by(edition, tree)
            if not members or members in seen:
                continue
            own = f"{name}-{edition.host}" if seen or name == CATALOGUE else name
            seen.append(members)
            folders = plugin.folder.split("/")
            above = folders[:-1] if folders[-1] == name else folders
            aliases = (*prefixed(own, above), f"root/{plugin.folder}/{own}")
            yield plugin.folder, RosterEntry(own, source, aliases=aliases, members=members)


def _listed_prompts(tree: Tree) -> frozenset[tuple[str, str]]:
    hosts = hosts_in_use(tree)
    shapes = inventory_of(tree).agent_files.shapes
    listed = set()
    for kind in (SKILLS.name, COMMANDS.name, ROLES.name):
        paths = (path for path in shapes[kind] if is_listed(path, hosts))
        listed |= {(kind, tree.locate(path).real) for path in paths}
    return frozenset(listed)


def _installed_by(edition: Edition, tree: Tree) -> frozenset[tuple[str, str]]:
    """What every turn pays for once a plugin is installed, in whole or by its listing."""
    files = {
        FILES.name: edition.context,
        SKILLS.name: edition.skills,
        # Not every host tells the model of its commands.
        COMMANDS.name: edition.commands if HOSTS[edition.host].commands else (),
        ROLES.name: edition.roles,
    }
    members = set()
    for kind, paths in files.items():
        members |= {(kind, tree.locate(path).real) for path in paths}
    return frozenset(members)


def _plugin_name(plugin: Plugin, tree: Tree) -> str:
    """Its folder's name in plugins/ or where a clone lacks its manifest, or else its own."""
    parent, folder = posixpath.split(plugin.folder)
    manifests = (tree.locate(path).real for path in plugin.manifests)
    by_folder = parent == "plugins" or any(map(tree.origin.git_index.untracked, manifests))
    name = unicodedata.normalize("NFC", folder if by_folder and folder != "." else plugin.name)
    return re.sub(r"[*?\[]|::", "-", name) if name.strip(". ") else "plugin"
