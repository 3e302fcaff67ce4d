"""What a repository has, with no ceilings.toml to say: tables without limits."""

import collections
import posixpath
import re
from collections.abc import Iterable, Sequence

from pytest_ctxbudget.budgets.collector import Collector
from pytest_ctxbudget.model.config import Config, Pattern, Table
from pytest_ctxbudget.model.errors import UnreadableError
from pytest_ctxbudget.trees import patterns
from pytest_ctxbudget.trees.globs import glob
from pytest_ctxbudget.trees.paths import folders_above, joined
from pytest_ctxbudget.trees.patterns import NAME, escape
from pytest_ctxbudget.trees.tree import Tree

INSTRUCTION_FILES = (
    "CLAUDE.md",
    "CLAUDE.local.md",
    "AGENTS.md",
    "AGENTS.override.md",
    "GEMINI.md",
    "copilot-instructions.md",
    ".cursorrules",
)
RULES = (
    ".claude/rules/**/*.md",
    ".cursor/rules/**/*.mdc",
    ".github/instructions/**/*.instructions.md",
)
PLACES = (
    f"instruction files named {', '.join(INSTRUCTION_FILES)}",
    "rules in .claude/rules, .cursor/rules and .github/instructions",
    "skills: any SKILL.md, as in .claude/skills, .agents/skills, skills and plugins/*/skills",
    "agents and commands: Markdown in agents, roles, commands and .github/prompts folders",
)

_FOLDERS = {"roles": ("agents", "roles"), "commands": ("commands", "prompts")}
_HOST_SIGNS = {
    "claude-code": ("CLAUDE.md", ".claude"),
    "codex": ("AGENTS.md", "AGENTS.override.md", ".agents/skills", ".codex"),
    "copilot": (".github/copilot-instructions.md", ".github/instructions", ".github/skills"),
    "cursor": (".cursor", ".cursorrules"),
    "gemini": ("GEMINI.md", ".gemini"),
}
_NOT_THE_PROJECT = frozenset(
    [
        ".git",
        ".nox",
        ".tox",
        ".venv",
        "venv",
        "node_modules",
        "site-packages",
        "fixtures",
        "testdata",
    ]
)
_NOT_A_PROMPT = re.compile(r"(?i)(readme|changelog|license|contributing)\.md")

Shape = tuple[str, ...]
"""The segments of a `find` pattern."""


def discover(tree: Tree) -> Config:
    files = _all_files(tree)
    skills = [path for path in files if path.endswith("/SKILL.md") or path == "SKILL.md"]
    skill_folders = {posixpath.dirname(path) for path in skills} - {""}
    loose = [path for path in files if skill_folders.isdisjoint(folders_above(path))]
    tables = _roster_tables("skills", {path: _skill_shape(path) for path in skills}, files)
    for kind in _FOLDERS:
        tables += _roster_tables(kind, _prompt_shapes(tree, kind, loose), files)
    tables += _file_tables(tree, loose, files)
    for host, signs in _HOST_SIGNS.items():
        if any(tree.locate(sign).node for sign in signs):
            tables.append(Table("hosts", host))
    return Config(tables=tuple(tables))


def _all_files(tree: Tree) -> list[str]:
    """Each real file once, by its plainest path: links are entered after all that is not linked."""
    found: dict[str, str] = {}
    seen = set()
    pending = collections.deque([("", tree.locate("."))])
    while pending:
        path, place = pending.popleft()
        if place.kind == "file":
            found.setdefault(place.real, path)
        if place.kind != "folder" or place.real in seen:
            continue
        seen.add(place.real)
        try:
            names = sorted(tree.listing(place).keys() - _NOT_THE_PROJECT, reverse=True)
        except UnreadableError:
            continue
        for name in names:
            real = joined(place.real, name)
            child = tree.child(place, name)
            relevant = child.kind == "folder" or name.endswith((".md", ".mdc", ".cursorrules"))
            if relevant and not tree.origin.git_index.ignores_entry(real):
                add = pending.appendleft if child.real == real else pending.append
                add((joined(path, name), child))
    return sorted(found.values())


def _skill_shape(path: str) -> Shape:
    *folders, name = path.split("/")
    named = max(
        (i + 1 for i, x in enumerate(folders[:-1]) if x == "skills"), default=len(folders) - 1
    )
    return (*map(escape, folders[:named]), *[NAME] * len(folders[named:]), name)


def _prompt_shapes(tree: Tree, kind: str, files: Iterable[str]) -> dict[str, Shape]:
    by_root: dict[tuple[str, ...], list[str]] = {}
    for path in files:
        *folders, name = path.split("/")
        anchors = [i for i, x in enumerate(folders) if any(x in each for each in _FOLDERS.values())]
        plain = name.endswith(".md") and name not in INSTRUCTION_FILES
        if anchors and folders[anchors[-1]] in _FOLDERS[kind] and plain:
            by_root.setdefault(tuple(folders[: anchors[-1] + 1]), []).append(path)
    shapes = {}
    for root, paths in by_root.items():
        for path in _prompts_among(tree, kind, root, paths):
            double = re.search(r"\.(agent|prompt)\.md$", path)
            depth = path.count("/") - len(root)
            shapes[path] = (
                *map(escape, root),
                *[NAME] * depth,
                NAME + (double[0] if double else ".md"),
            )
    return shapes


def _prompts_among(tree: Tree, kind: str, root: Sequence[str], paths: Sequence[str]) -> list[str]:
    """A folder that only has the name, such as docs/commands, needs descriptions to count."""
    reader = Collector(tree)
    paths = [path for path in paths if not _NOT_A_PROMPT.fullmatch(posixpath.basename(path))]
    fronts = {path: reader.frontmatter(path, reader.read(path) or "") for path in paths}
    in_plugin = (
        "plugins" in root[-3:-2] or tree.locate("/".join([*root[:-1], ".claude-plugin"])).node
    )
    usual = in_plugin or (len(root) > 1 and root[-2].startswith("."))
    if usual or list(root) in (["agents"], ["commands"]):
        # `qa.details.md` is read on demand by `qa.md`.
        return [
            x for x in paths if fronts[x].values or f"{x[:-3].rpartition('.')[0]}.md" not in paths
        ]
    if root[-1] == "prompts" or "docs" in root:
        return []
    needed = ("description", "name") if kind == "roles" else ("description",)
    return [x for x in paths if any(map(fronts[x].text, needed)) and not fronts[x].text("title")]


def _roster_tables(kind: str, shapes: dict[str, Shape], files: Sequence[str]) -> list[Table]:
    """One pattern table, and an exact one for each file that no pattern can name uniquely."""
    exact = [path for path, shape in shapes.items() if NAME not in "".join(shape)]
    wanted = {path: shape for path, shape in shapes.items() if path not in exact}
    finds = _generalised(set(wanted.values()))
    if _clashes(finds, wanted):
        apart = _generalised({_with_named_folders(shape) for shape in finds})
        finds = min(finds, apart, key=lambda each: len(_clashes(each, wanted)))
    exact += _clashes(finds, wanted)
    texts = ["/".join(shape) for shape in finds]
    extra = [x for x in files if (x not in wanted or x in exact) and _names(finds, x)]
    pattern = Table(
        kind, "*", find=tuple(map(Pattern, texts)), exclude=_excludes(extra, wanted.keys() - exact)
    )
    named = [Table(kind, _exact_name(path), find=(Pattern(path),)) for path in exact]
    return [pattern, *named] if wanted else named


def _exact_name(path: str) -> str:
    return re.sub(r"[*?\[]|/?SKILL\.md$|\.md$", "", path) or "root"


def _generalised(shapes: set[Shape]) -> list[Shape]:
    """Sibling folders, such as plugins, share one pattern, so that a new one is measured too."""
    general = set()
    for shape in shapes:
        for index in range(1, len(shape) - 2):
            family = (*shape[:index], NAME, *shape[index + 1 :])
            siblings = (x for x in shapes if (*x[:index], NAME, *x[index + 1 :]) == family)
            own = not shape[index].startswith(".") and NAME not in shape[index + 1]
            if own and (shape[index - 1] == "plugins" or any(x != shape for x in siblings)):
                general.add(family)
                break
        else:
            general.add(shape)
    # `{name}.md` would find `x.agent.md` again, under another name.
    plain = {shape[:-1] for shape in general if shape[-1] == f"{NAME}.md"}
    return sorted(x for x in general if x[:-1] not in plain or x[-1] == f"{NAME}.md")


def _with_named_folders(shape: Shape) -> Shape:
    """`.claude/skills/x` and `.agents/skills/x` differ once their first folder is in the name."""
    first = next(index for index, segment in enumerate(shape) if NAME in segment)
    return (NAME, *shape[1:]) if first > 1 else shape


def _names(finds: Iterable[Shape], path: str) -> set[str]:
    captures = (patterns.captures("/".join(shape), path) for shape in finds)
    return {"/".join(names) for names in captures if names is not None}


def _clashes(finds: Sequence[Shape], paths: Iterable[str]) -> list[str]:
    taken: set[str] = set()
    clashes = []
    for path in paths:
        names = _names(finds, path)
        if len(names) != 1 or names <= taken:
            clashes.append(path)
        taken |= names
    return clashes


def _excludes(extra: Sequence[str], kept: Iterable[str]) -> tuple[str, ...] | None:
    excludes: dict[str, None] = {}
    kept = list(kept)
    for path in extra:
        name = posixpath.basename(path)
        ending = "*" + name[name.index(".") :] if name.count(".") > 1 else escape(name)
        wide = not any(patterns.matches(f"**/{ending}", other) for other in kept)
        excludes[f"**/{ending}" if wide else escape(path)] = None
    return tuple(excludes) or None


def _file_tables(tree: Tree, loose: Sequence[str], files: Sequence[str]) -> list[Table]:
    keys = []
    for name in INSTRUCTION_FILES:
        paths = [path for path in loose if posixpath.basename(path) == name]
        keys += [f"**/{name}"] if len(paths) > 3 else [escape(path) for path in paths]
    for rules in RULES:
        paths = [path for path in files if patterns.matches(f"**/{rules}", path)]
        nested = not all(patterns.matches(rules, path) for path in paths)
        keys += [f"**/{rules}" if nested else rules] if paths else []
    return [Table("files", key, exclude=_foreign_folders(tree, key)) for key in keys]


def _foreign_folders(tree: Tree, pattern: str) -> tuple[str, ...] | None:
    names = {name for match in glob(tree, pattern) for name in match.path.split("/")}
    return tuple(f"**/{name}" for name in sorted(names & _NOT_THE_PROJECT)) or None
