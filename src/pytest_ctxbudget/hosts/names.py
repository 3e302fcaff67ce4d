"""What the records say of a file by its path alone, without starting any host."""

import posixpath
from collections.abc import Collection, Iterable

from pytest_ctxbudget.hosts import HOSTS
from pytest_ctxbudget.hosts.others import OTHERS, UnmodelledHost
from pytest_ctxbudget.hosts.record import Host
from pytest_ctxbudget.inventory.contents import Inventory
from pytest_ctxbudget.inventory.layouts import HostLayout, Layouts
from pytest_ctxbudget.markdown.frontmatter import Frontmatter
from pytest_ctxbudget.model.loading import What
from pytest_ctxbudget.trees.patterns import matches
from pytest_ctxbudget.trees.tree import Tree


def _shortest(paths: Iterable[str]) -> tuple[str, ...]:
    """The paths, without one such as `.claude/CLAUDE.md` whose bare name is among them."""
    known = dict.fromkeys(paths)
    return tuple(path for path in known if "/" not in path or posixpath.basename(path) not in known)


def _fixed_folder(pattern: str) -> str:
    """The folder above a glob's first wildcard."""
    return posixpath.dirname(pattern.partition("*")[0])


_PROGRAMS: list[Host | UnmodelledHost] = [*HOSTS.values(), *OTHERS]
_START_UP_FILES = {each.name: each.start_up_files for each in _PROGRAMS}
_RULES = [(each.name, rules) for each in _PROGRAMS for rules in each.rules]

INSTRUCTION_FILES = _shortest(
    [
        *(path for each in HOSTS.values() for path in each.start_up_files),
        *(path for each in HOSTS.values() for path in each.other_instruction_files),
        *(path for each in OTHERS for path in each.start_up_files),
    ]
)
"""How the path of an instruction file ends, in whichever folder it lies."""
RULE_FOLDERS = {rules.pattern: _fixed_folder(rules.pattern) for _, rules in _RULES}
"""The folder of each glob of rules. Empty if they lie in none."""
_WORKFLOW_FOLDERS = [_fixed_folder(glob) for host in HOSTS.values() for glob in host.workflows]
_SKILL_GLOBS = [
    (host, glob, _fixed_folder(glob)) for host in HOSTS.values() for glob in host.skills
]


def _layout_of(host: Host) -> HostLayout:
    def imports_in(text: str) -> list[str]:
        return [found.written for found in host.imports.scan(text)] if host.imports else []

    return HostLayout(
        host.name, host.hook_folders, host.hook_settings, host.servers, host.plugins, imports_in
    )


def _gather_layouts() -> Layouts:
    roles: list[str] = []
    commands: list[str] = []
    for host in HOSTS.values():
        roles += host.subagents
        commands += host.commands
    return Layouts(
        hosts=[_layout_of(host) for host in HOSTS.values()],
        instruction_files=INSTRUCTION_FILES,
        rule_globs=list(RULE_FOLDERS),
        prompt_folders={
            "roles": list(map(_fixed_folder, roles)),
            "commands": [*map(_fixed_folder, commands), *_WORKFLOW_FOLDERS],
        },
        other_roles=[glob for glob in roles if not glob.endswith((".md", ".toml"))],
    )


LAYOUTS = _gather_layouts()


def inventory_of(tree: Tree) -> Inventory:
    """The agent files, plugins, hooks and servers that a tree holds for any known host."""
    return Inventory(tree, LAYOUTS)


def what_is(path: str) -> What:
    """Whether a file is a rule or instructions. In a skill, such a name is only a reference's."""
    if LAYOUTS.rule_pattern(path):
        return "rule"
    if LAYOUTS.instruction_name(path) and "/skills/" not in f"/{path}":
        return "instructions"
    return "file"


def hosts_starting_with(path: str, front: Frontmatter | None = None) -> set[str]:
    """The programs that have a file among their start-up files, or among their rules.

    Given its frontmatter, a rule counts only if it is always on.
    """
    names = {name for name, start_up_files in _START_UP_FILES.items() if path in start_up_files}
    for name, rules in _RULES:
        is_one = path.startswith(RULE_FOLDERS[rules.pattern]) and matches(rules.pattern, path)
        if is_one and (front is None or rules.always_on(front)):
            names.add(name)
    return names


def is_scoped_rule(path: str, front: Frontmatter) -> bool:
    """Whether some host loads this rule only for the files that its globs match."""
    for host in HOSTS.values():
        for source in host.sources:
            is_its_rule = source.sort == "rule" and any(
                matches(f"**/{pattern}", path) for pattern in source.patterns
            )
            if is_its_rule and source.mode(front) == "scoped":
                return True
    return False


def is_listed(path: str, in_use: Collection[str]) -> bool:
    """Whether a prompt's name and description are paid for on every turn.

    A workflow's are not. Nor are a skill's that lies too deep in a host's folder for that host,
    and for every host that is `in_use`.
    """
    folder, name = posixpath.split(path)
    if name.lower() != "skill.md":
        return not any(f"/{each}/" in f"/{path}" for each in _WORKFLOW_FOLDERS)
    counted = []
    for host, glob, root in _SKILL_GLOBS:
        if path.startswith(f"{root}/") and (host.name in in_use or _owns(host, root)):
            counted.append(glob)
    return not counted or any(matches(glob, f"{folder}/SKILL.md") for glob in counted)


def _owns(host: Host, folder: str) -> bool:
    return any(f"{folder}/".startswith(f"{sign}/") for sign in host.signs)
