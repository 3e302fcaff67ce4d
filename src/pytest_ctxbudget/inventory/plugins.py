"""The plugins and extensions that a repository offers, as their manifests lay them out."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pytest_ctxbudget.inventory.layouts import Component, HostLayout, Layouts, Plugins
from pytest_ctxbudget.inventory.manifests import (
    DeclaredPlugin,
    component_files,
    offered_plugins,
    read_manifest,
)
from pytest_ctxbudget.inventory.routes import NOT_THE_PROJECT, routes
from pytest_ctxbudget.parts.collector import Collector
from pytest_ctxbudget.trees.outline import starting
from pytest_ctxbudget.trees.paths import folders_above
from pytest_ctxbudget.trees.tree import Tree

PLUGIN_FOLDERS = ("skills", "agents", "commands")
"""Where a plugin keeps its prompts, unless its manifest says otherwise."""

_NEEDS_NO_MANIFEST = "claude-code"
_FOLDER_WITH_PROMPTS = re.compile(rf"(.*?)/(?:{'|'.join(PLUGIN_FOLDERS)})/.*\.md")

_Declaration = tuple[HostLayout, Plugins, DeclaredPlugin]


class PluginSettings(NamedTuple):
    """Where some of a plugin's hooks or servers are written."""

    path: str
    inline: object = None
    """The table itself, if `path` is a manifest that holds it. Else all of the file is meant."""


class Edition(NamedTuple):
    """What one host gets from a plugin. Prompts and context are given by their paths."""

    host: str
    manifest: str
    """Empty if it has none."""
    skills: tuple[str, ...]
    roles: tuple[str, ...]
    commands: tuple[str, ...]
    context: tuple[str, ...]
    """What loads on every turn, with what that imports."""
    rules: tuple[str, ...]
    """Those that are always on are in `context` too."""


class PluginPrograms(NamedTuple):
    """Where a plugin names the hooks and servers that one host gets from it."""

    host: str
    name: str
    folder: str
    manifest: str
    """Empty if it has none."""
    hooks: tuple[PluginSettings, ...]
    servers: tuple[PluginSettings, ...]


class Plugin(NamedTuple):
    name: str
    folder: str
    editions: tuple[Edition, ...]

    @property
    def manifests(self) -> list[str]:
        return [edition.manifest for edition in self.editions if edition.manifest]


def find_plugins(tree: Tree, layouts: Layouts) -> list[Plugin]:
    """Every plugin in the tree, in the order of their folders and names."""
    editions: dict[tuple[str, str], list[Edition]] = {}
    for host, layout, plugin in _declared_plugins(tree, layouts):
        edition = _read_edition(Collector(tree), host, layout, plugin)
        editions.setdefault((plugin.folder, plugin.name), []).append(edition)
    return [
        Plugin(name, folder, tuple(found)) for (folder, name), found in sorted(editions.items())
    ]


def find_plugin_programs(tree: Tree, layouts: Layouts) -> list[PluginPrograms]:
    """In the order of `find_plugins`. Every run asks for these, so no prompt is searched for."""
    if not _may_have_programs(tree, layouts):
        return []
    found = []
    for host, layout, plugin in _declared_plugins(tree, layouts):
        reader = Collector(tree)
        manifest = plugin.manifests[0].path if plugin.manifests else ""
        hooks = tuple(_settings_of(reader, plugin, layout.hooks))
        servers = tuple(_settings_of(reader, plugin, layout.servers))
        found.append(
            PluginPrograms(host.name, plugin.name, plugin.folder, manifest, hooks, servers)
        )
    return sorted(found, key=lambda each: (each.folder, each.name))


def _may_have_programs(tree: Tree, layouts: Layouts) -> bool:
    """Whether any file has a name under which a plugin gives one. It spares a walk of prompts."""
    servers = (posixpath.basename(layout.servers.default) for _, layout in layouts.with_plugins)
    names = sorted(filter(None, {*layouts.plugin_file_names, *servers}))
    worth = tree.worth_searching(tree.locate("."), tuple(map(starting, names)))
    return not NOT_THE_PROJECT.issuperset(worth)


def is_plugin_context(tree: Tree, layouts: Layouts, path: str) -> bool:
    """Whether a plugin above a file loads it on every turn."""
    for host, layout in layouts.with_plugins:
        if not (layout.context or layout.rules):
            continue
        for folder in (".", *folders_above(path)):
            manifest = tree.join(folder, layout.manifest)
            if tree.locate(manifest).kind == "file":
                plugin = DeclaredPlugin(folder, read_manifest(tree, manifest))
                if path in _context_files(Collector(tree), host, plugin, layout):
                    return True
    return False


def _declared_plugins(tree: Tree, layouts: Layouts) -> list[_Declaration]:
    return tree.remember("declared plugins", lambda: list(_search_for_plugins(tree, layouts)))


def _search_for_plugins(tree: Tree, layouts: Layouts) -> Iterator[_Declaration]:
    paths = [path for path, _ in routes(tree, layouts)]
    taken = set()
    for host, layout in layouts.with_plugins:
        for plugin in _with_manifest(tree, layout, paths):
            taken.add(tree.locate(plugin.folder).real)
            yield host, layout, plugin
    for host, layout in layouts.with_plugins:
        if host.name == _NEEDS_NO_MANIFEST:
            for folder in _folders_like_plugins(tree, layout, paths):
                if tree.locate(folder).real not in taken:
                    yield host, layout, DeclaredPlugin(folder)


def _with_manifest(tree: Tree, layout: Plugins, paths: Sequence[str]) -> list[DeclaredPlugin]:
    """The plugins that have a manifest of their own, and then those with only an entry."""
    own = {}
    for folder, path in _folders_holding(tree, paths, layout.manifest):
        own[folder] = DeclaredPlugin(folder, read_manifest(tree, path))
    only_offered = []
    for folder, path in _folders_holding(tree, paths, layout.marketplace):
        for entry in offered_plugins(tree, folder, read_manifest(tree, path)):
            if plugin := own.get(entry.folder):
                entries = plugin.entries + entry.entries
                own[entry.folder] = entry._replace(own=plugin.own, entries=entries)
            else:
                only_offered.append(entry)
    return [*own.values(), *only_offered]


def _folders_holding(tree: Tree, paths: Sequence[str], name: str) -> list[tuple[str, str]]:
    """Each real folder that has a file of this name, and that file."""
    found: dict[str, tuple[str, str]] = {}
    for path in paths:
        if name and (path == name or path.endswith(f"/{name}")):
            folder = path.removesuffix(name).rstrip("/") or "."
            found.setdefault(tree.locate(folder).real, (folder, path))
    return list(found.values())


def _folders_like_plugins(tree: Tree, layout: Plugins, paths: Sequence[str]) -> list[str]:
    """The folders that are laid out as plugins. One sign is not enough: hooks may be React's."""
    with_prompts = {found[1] for found in map(_FOLDER_WITH_PROMPTS.fullmatch, paths) if found}
    with_hooks = {folder for folder, _ in _folders_holding(tree, paths, layout.hooks.default)}
    in_plugins = {
        each for each in with_prompts | with_hooks if each.split("/")[-2:-1] == ["plugins"]
    }
    # A host's own folder, such as .claude, is laid out alike.
    visible = {each for each in with_prompts if not posixpath.basename(each).startswith(".")}
    return sorted(in_plugins | (with_hooks & {".", *visible}))


def _read_edition(
    reader: Collector, host: HostLayout, layout: Plugins, plugin: DeclaredPlugin
) -> Edition:
    return Edition(
        host=host.name,
        manifest=plugin.manifests[0].path if plugin.manifests else "",
        skills=tuple(component_files(reader, plugin, layout.skills)),
        roles=tuple(component_files(reader, plugin, layout.roles)),
        commands=tuple(component_files(reader, plugin, layout.commands)),
        context=tuple(_context_files(reader, host, plugin, layout)),
        rules=tuple(component_files(reader, plugin, layout.rules)),
    )


def _settings_of(
    reader: Collector, plugin: DeclaredPlugin, component: Component
) -> Iterator[PluginSettings]:
    for path in component_files(reader, plugin, component):
        if path.endswith(".json"):
            yield PluginSettings(path)
    for manifest in plugin.manifests_for(component):
        for value in manifest.values(component):
            if value and isinstance(value, dict):
                yield PluginSettings(manifest.path, value)


def _context_files(
    reader: Collector, host: HostLayout, plugin: DeclaredPlugin, layout: Plugins
) -> list[str]:
    tree = reader.tree
    paths = list(component_files(reader, plugin, layout.context))
    for rule in component_files(reader, plugin, layout.rules):
        front = reader.frontmatter(rule, reader.read(rule) or "")
        if layout.is_always_on(front):
            paths.append(rule)
    known = {tree.locate(path).real for path in paths}
    # The list grows as it is read, so that imports of imports are followed.
    for path in paths:
        for written in host.imports_in(reader.read(path) or ""):
            imported = tree.join(posixpath.dirname(path), written)
            place = tree.locate(imported)
            if place.kind == "file" and not tree.ignored(imported) and place.real not in known:
                known.add(place.real)
                paths.append(imported)
    return paths
