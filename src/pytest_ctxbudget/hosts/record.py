"""All that is known of one agent program."""

import re
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Literal, NamedTuple

from pytest_ctxbudget.hosts.sources import FileSource, Rules, Sort
from pytest_ctxbudget.hosts.steps.dialects import Dialect, ordinary_globs
from pytest_ctxbudget.hosts.steps.hooks import HookRules
from pytest_ctxbudget.hosts.steps.imports import ImportSyntax
from pytest_ctxbudget.hosts.steps.launch import Launch
from pytest_ctxbudget.hosts.steps.servers import Server
from pytest_ctxbudget.inventory.layouts import Plugins, Servers
from pytest_ctxbudget.markdown.frontmatter import Frontmatter


class Attachments(NamedTuple):
    """How a skill or a command brings in files, and the output of commands, as it is used.

    In each pattern, the one group that matches is the path or the command. Hosts search the text
    as it is typed, so a code block hides nothing.
    """

    folder: str
    """The hidden folder whose files the host expands."""
    file: re.Pattern[str] = re.compile(r'@(?<!\S@)(?:"([^"\n]++)"|([^\s#]*\w))')
    # A pattern that opens with one plain character is searched for several times as fast.
    command: re.Pattern[str] = re.compile(
        r"!(?:(?<!\S!)`([^`]++)`|(?<=```!)\s((?:[^`]|`(?!``))++)```)"
    )
    in_skills: bool = False
    in_toml: bool = False
    """Whether its commands are TOML, and not Markdown."""
    takes_folders: bool = False


class HidingFile(NamedTuple):
    """A file in a skill's folder that keeps the skill out of the listing."""

    path: str
    text: str
    setting: str
    """What `text` sets, in one line for a reader."""


VariableFolder = Literal["plugin", "skill", "start"]


class Host(NamedTuple):
    """One agent program. Paths and globs are from the folder in which it starts."""

    name: str
    """As ceilings.toml spells it."""
    title: str
    """As people know it."""
    signs: tuple[str, ...]
    """Files or folders that show that a repository is used with it."""
    sources: tuple[FileSource, ...]
    load: Callable[[Launch], None]
    """Adds all that it loads: first what every turn pays for, then what loads later."""
    load_subagent: Callable[[Launch, str, Frontmatter], None] | None = None
    """Adds what the subagent at a path starts with, besides its own file."""
    observed: str = ""
    """The release whose requests its rules are held to. Empty if they follow documentation."""
    tokenizer: str = ""
    """The tokenizer of its default model. Empty if that is not public, or it has many models."""
    default_model: str = ""
    """The model that the observed release asks for, unless it is told otherwise."""
    model_aliases: Mapping[str, str] = MappingProxyType({})
    """The model that this release asks for, where its settings have a short name."""
    other_instruction_files: tuple[str, ...] = ()
    """Names that make a file one of its instruction files, though it may not load at start."""
    attachments: Attachments | None = None
    path_variables: Mapping[str, VariableFolder] = MappingProxyType({})
    """The variables with which a path in a skill or a command may start."""
    hiding_file: HidingFile | None = None
    """How to hide a skill from the model, where a key in its frontmatter does not."""
    imports: ImportSyntax | None = None
    glob_dialect: Dialect = ordinary_globs
    """How it matches a rule's globs against paths."""
    loads_only_at_start: bool = False
    """Whether a folder's files come with a start there, and never with a read."""
    skips_the_file_read: bool = False
    """Whether a read of a file that loads later leaves that file out of what it adds."""
    hook_folders: tuple[str, ...] = ()
    hook_settings: tuple[str, ...] = ()
    servers: tuple[Servers, ...] = ()
    plugins: Plugins | None = None
    hook_rules: HookRules | None = None
    """`None` if none of its hooks is known to add context at the start."""
    add_servers: Callable[[Launch, Sequence[Server]], None] | None = None
    """Adds what it sends of MCP servers. `None` if that is not known, so that they count whole."""

    @property
    def start_up_files(self) -> tuple[str, ...]:
        """Instruction files that it loads on every turn, unless another takes their place."""
        return self._patterns("instructions")

    @property
    def rules(self) -> tuple[Rules, ...]:
        """Its own rules, without those that it borrows from another host."""
        rules = []
        for source in self.sources:
            if source.sort == "rule":
                rules += [
                    Rules(each, source.is_always_on, source.scope) for each in source.patterns
                ]
        return tuple(rules)

    @property
    def skills(self) -> tuple[str, ...]:
        return self._patterns("skill")

    @property
    def subagents(self) -> tuple[str, ...]:
        return self._patterns("subagent")

    @property
    def commands(self) -> tuple[str, ...]:
        return self._patterns("command")

    @property
    def workflows(self) -> tuple[str, ...]:
        return self._patterns("workflow")

    def _patterns(self, sort: Sort) -> tuple[str, ...]:
        sources = [source for source in self.sources if source.sort == sort]
        return tuple(pattern for source in sources for pattern in source.patterns)
