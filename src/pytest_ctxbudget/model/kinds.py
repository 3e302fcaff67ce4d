"""The kinds of budget, such as skills and hosts. Each has one record here.

Other modules ask a kind's record what it is like, and do not compare its name.
`budgets/resolve.py` says how each kind is found and built.
"""

from typing import NamedTuple

from pytest_ctxbudget.model.loading import What

_PART_KEYS = ("loads", "on_demand", "exclude")
_ROSTER_KEYS = ("discover", "find", "find_command", "timeout", *_PART_KEYS)
_NEEDS_ROSTER = "It needs a `find` or a `find_command` that gives names, or `loads`."


class Kind(NamedTuple):
    """What the budgets of one kind have in common."""

    name: str
    """As ceilings.toml spells it."""
    description: str
    """What an editor shows for its section of ceilings.toml."""
    title: str
    """The heading of the first column in a generated table."""
    keys: tuple[str, ...]
    """The keys of its tables, besides limits and those that every kind has."""
    not_counted: str
    """What its figures leave out, for `explain`."""
    about: str = ""
    """The comment that `init` writes beside its table."""
    how_to_declare: str = _NEEDS_ROSTER
    """The advice for a table that reaches no budget."""
    advice: str = ""
    """What mends a crossed limit, where the tier's own advice does not fit."""
    audit_class: str = ""
    """The audit's class of a budget's own file or output."""
    reference_class: str = ""
    """The audit's class of the other files that a budget brings in."""
    shows_three_tiers: bool = False
    """Whether a generated table has columns for `listing`, `selected` and `full`."""
    main_tier: str = "selected"
    """The tier that stands for a budget where there is room for one figure."""

    prompt: What | None = None
    """What its own file is, if that is a prompt with a name and a description."""
    toml_key: str = ""
    """The key that holds the prompt, where its file is TOML, as for Codex and Gemini CLI."""
    owns_folder: bool = False
    """Whether the documents beside its own file belong to it."""
    is_agent: bool = False
    """Whether it runs in a context of its own, which a host may fill."""
    keyed_by_path: bool = False
    """Whether a table's key is a glob of files, and not a pattern of names."""
    is_host: bool = False
    """Whether it is an agent program, starting in one folder."""
    is_group: bool = False
    """Whether it adds up other budgets."""
    is_program: bool = False
    """Whether its text comes from a command or a server. A host's `of` takes these."""
    lists_tools: bool = False
    """Whether its parts are tools, and not files."""

    @property
    def is_sum(self) -> bool:
        """Whether it has no file of its own, and adds up what it loads."""
        return self.is_host or self.is_group

    @property
    def has_own_file(self) -> bool:
        return bool(self.prompt) or self.keyed_by_path

    @property
    def has_context(self) -> bool:
        """Whether a host can send it text, which gives it the tiers that need a host."""
        return self.is_host or self.is_agent


ROLES = Kind(
    "roles",
    description="A budget for each role or subagent.",
    title="Role",
    keys=(*_ROSTER_KEYS, "host", "window"),
    not_counted="its task, and files that it reads but no `loads` or `on_demand` names",
    about="Subagents: an agent's file, and all else that it starts with.",
    audit_class="agents",
    reference_class="agent references",
    prompt="subagent",
    toml_key="developer_instructions",
    is_agent=True,
)
SKILLS = Kind(
    "skills",
    description="A budget for each skill.",
    title="Skill",
    keys=_ROSTER_KEYS,
    not_counted="what scripts print, and documents that a document outside its folder points to",
    about="SKILL.md; `full` adds the documents that it can lead to.",
    audit_class="skills",
    reference_class="skill references",
    shows_three_tiers=True,
    prompt="skill",
    owns_folder=True,
)
COMMANDS = Kind(
    "commands",
    description="A budget for each slash command.",
    title="Command",
    keys=_ROSTER_KEYS,
    not_counted="its arguments, and what embedded commands print",
    about="Slash commands, paid when one is run.",
    audit_class="commands",
    reference_class="skill references",
    shows_three_tiers=True,
    prompt="command",
    toml_key="prompt",
)
FILES = Kind(
    "files",
    description="A budget for each file that the table's key matches.",
    title="File",
    keys=("discover", "exclude"),
    not_counted="what it imports or points to; a [hosts] table follows imports",
    about="Each instruction file and rule.",
    keyed_by_path=True,
)
GROUPS = Kind(
    "groups",
    description="Files and other budgets that are paid for together.",
    title="Group",
    keys=(*_ROSTER_KEYS, "of"),
    not_counted="a second copy of a file, or of an on-demand text",
    about="The names and descriptions of each plugin, and of all: `catalogue`.",
    how_to_declare="Give it `of`, `loads` or `find`.",
    shows_three_tiers=True,
    is_group=True,
)
CATALOGUE = "catalogue"
"""The name of the discovered group that holds every listing."""
CATALOGUE_LABEL = f"{GROUPS.name}.{CATALOGUE}"
HOST_STARTS = Kind(
    "hosts",
    description="All that an agent program loads on every turn.",
    title="Host",
    keys=("discover", "dirs", "tokenizer", "window", "of", *_PART_KEYS),
    not_counted="the home folder, files that git ignores, and the bodies of skills and agents",
    about="`sent` is paid on every turn; `peak` adds what work on one file loads.",
    how_to_declare="Name a host, such as [hosts.claude-code].",
    main_tier="sent",
    is_host=True,
)
SERVERS = Kind(
    "mcp",
    description="The tool definitions of an MCP server.",
    title="MCP server",
    keys=("tools_file", "command", "url", "headers", "timeout"),
    not_counted="what tools return, and each tool's other fields",
    how_to_declare="Name a server, such as [mcp.github].",
    advice="Shorten these definitions, turn tools off",
    audit_class="MCP schemas",
    is_program=True,
    lists_tools=True,
)
HOOKS = Kind(
    "hooks",
    description="What a start-up hook adds to the context.",
    title="Hook",
    keys=("command", "timeout"),
    not_counted="its script, its standard error, and the other fields of its JSON",
    how_to_declare="Name a hook, such as [hooks.start].",
    advice="Make the hook print less",
    audit_class="hooks",
    is_program=True,
)

KINDS = {
    kind.name: kind
    for kind in (ROLES, SKILLS, COMMANDS, FILES, GROUPS, HOST_STARTS, SERVERS, HOOKS)
}
"""In the order in which reports show them."""
PROGRAM_KINDS = tuple(name for name, kind in KINDS.items() if kind.is_program)
_POSITIONS = {name: position for position, name in enumerate(KINDS)}


def position_of(kind: str) -> int:
    """A key that sorts kinds as reports show them."""
    return _POSITIONS[kind]
