"""Budgets, their parts, and what is found out about them."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from pytest_ctxbudget.model.config import Table
from pytest_ctxbudget.model.counting import Counting
from pytest_ctxbudget.model.errors import AbsentError, UserError
from pytest_ctxbudget.model.kinds import KINDS, Kind
from pytest_ctxbudget.model.limits import Limit, Size, Tiers
from pytest_ctxbudget.model.loading import ON_CALL, Trigger, What, When
from pytest_ctxbudget.model.nested import value_at
from pytest_ctxbudget.model.tiers import TIERS, counts_in

Level = Literal["fail", "warn", "note"]
Meta = Mapping[str, object]
"""Frontmatter: every value is text as typed, a list, or a mapping."""

NO_META: Meta = {}  # A plain dict, because xdist workers get budgets as a pickle.

UNREADABLE = "unreadable"
UNREADABLE_SETTINGS = "unreadable-settings"
NOT_TEXT = "not-text"
UNREAD_RULES = (UNREADABLE, UNREADABLE_SETTINGS, NOT_TEXT)
"""The rules of findings whose file could not be read, or was passed over."""


class Finding(NamedTuple):
    level: Level
    message: str
    details: tuple[str, ...] = ()
    cause: Literal["", "empty", "unmeasured", "inherited", "early", "waived"] = ""
    """`empty`: a pattern matched nothing. `unmeasured`: a figure is missing a part.
    `early`: it is about code, and the repository has none yet."""
    limit: Limit | None = None
    """The limit that was crossed."""
    line: int = 0
    """The line of ceilings.toml that it concerns."""
    path: str = ""
    """The measured file that it concerns, as users see it."""
    path_line: int = 0
    """The line in that file, where one is known."""
    rule: str = ""
    """Which check made it, such as `ceiling`. docs/formats.md lists them."""
    absent: bool = False
    """Whether the repository has that file, and this clone or checkout lacks it."""
    remedy: Literal["", "create", "regenerate", "extend", "extend-and-update"] = ""
    """What to run. The command depends on how the gate was run, so `render.remedies` words it."""

    @property
    def fails_strict(self) -> bool:
        """Whether it is a warning that a strict run turns into a failure."""
        return self.level == "warn" and self.cause not in ("inherited", "early")

    @property
    def in_full(self) -> str:
        """The message and its details, on one line."""
        return " ".join(line.strip() for line in (self.message, *self.details))

    @classmethod
    def unmeasured(cls, error: UserError, rule: str = UNREADABLE) -> "Finding":
        return cls(
            "fail",
            error.message,
            error.details,
            cause="unmeasured",
            path=error.path,
            rule=rule,
            absent=isinstance(error, AbsentError),
        )


class Wrapping(NamedTuple):
    """The size of a host's own words around a text. The words are their makers', and not kept."""

    bytes: int = 0
    tokens: int = 0
    """In o200k_base."""


SAVING = "removed from the host's own text"
"""The reason of a frame whose size is negative."""


class Part(NamedTuple):
    path: str
    """As users see it: relative to the folder of ceilings.toml."""
    tier: str
    """The first tier that holds it. What loads on demand is `full`."""
    reason: str
    """Why it is there, in words for a reader."""
    text: str
    real: str
    """The file's identity: its path from the repository's root, with links followed."""
    piece: str = ""
    """Which piece of the file it is. Empty for the file itself."""
    member: str = ""
    """In a group, the label of the budget that it comes from."""
    what: What = "reference"
    """What its file is. For a listing, that is the thing listed."""
    trigger: Trigger = ON_CALL
    """What brings it to a model, for an agent that starts in the folder of ceilings.toml."""
    wrapping: Wrapping = Wrapping()
    """In the `sent` tier, what the host adds around `text`."""
    flags: tuple[str, ...] = ()
    """For an MCP tool, the keys of its `_meta` that are true. They may tell how it is loaded."""

    @property
    def when(self) -> When:
        return self.trigger.when


class FileRead(NamedTuple):
    """What a host adds once the agent works on a file."""

    path: str
    """As users see it. Other files may add the same."""
    parts: tuple[Part, ...]


NEARLY_FULL = 0.9


class CapUse(NamedTuple):
    """How much of a host's hard cap is taken."""

    name: str
    """The cap, such as `Codex's cap on instruction files`."""
    figure: int
    cap: int
    unit: str
    path: str = ""
    """The file that the figure is of, or ends with."""


class Source(NamedTuple):
    """Where a budget's name came from."""

    key: Literal["discover", "find", "find_command", "files", "host", "table"]
    text: str
    """The pattern, the command, the host's name, or the table's place in ceilings.toml."""

    def __str__(self) -> str:
        return self.text if self.key == "table" else f"{self.key} {self.text}"


class Budget(NamedTuple):
    kind: str
    name: str
    definition: Table
    parts: tuple[Part, ...] = ()
    findings: tuple[Finding, ...] = ()
    limits: tuple[Limit, ...] = ()
    real: str = ""
    """The identity of its own file, if it has one."""
    meta: Meta = NO_META
    source: Source | None = None
    """`None` if it only stands for a table that has a problem."""
    members: tuple[str, ...] = ()
    """The labels of a group's budgets."""
    sent: tuple[Part, ...] = ()
    """What a host really sends of `parts` in its first request: wrapped, cut or repeated."""
    model: str = ""
    """The model that the repository's settings choose for a host, as they spell it."""
    hour_cache: bool = False
    """Whether those settings keep the prompt cache for an hour."""
    later: tuple[Part, ...] = ()
    """What a host adds to later requests, as sent, once for each trigger that brings it."""
    reads: tuple[FileRead, ...] = ()
    """Each different selection of `later` that some file of the repository brings."""
    reached: tuple[Part, ...] = ()
    """The parts of all `reads`, each once."""
    full_caps: tuple[CapUse, ...] = ()
    """The hosts' caps that it nearly fills, or overflows."""
    aliases: tuple[str, ...] = ()
    """Every name that it answers to, if it was discovered."""

    @property
    def label(self) -> str:
        return f"{self.kind}.{self.name}"

    @property
    def traits(self) -> Kind:
        """The record of its kind."""
        return KINDS[self.kind]

    @property
    def host_name(self) -> str:
        """Of a host's start, the program: `codex` for `codex/web`."""
        return self.name.partition("/")[0]

    @property
    def start(self) -> str:
        """Of a host's start, its folder: `web` for `codex/web`. Empty beside ceilings.toml."""
        return self.name.partition("/")[2]

    @property
    def all_parts(self) -> tuple[Part, ...]:
        """`parts`, then `sent`, and then `reached`."""
        return self.parts + self.sent + self.reached

    @property
    def gaps(self) -> tuple[Finding, ...]:
        """What belongs in it, but is missing or could not be read."""
        return tuple(found for found in self.findings if found.cause and found.level == "fail")

    @property
    def incomplete(self) -> bool:
        return bool(self.findings and self.gaps)

    @property
    def unmeasured(self) -> bool:
        return any(found.cause == "unmeasured" for found in self.findings)

    @property
    def discovered(self) -> bool:
        return self.source is not None and self.source.key == "discover"

    @property
    def search_failed(self) -> bool:
        """Whether it stands for a table whose roster could not be read."""
        return not self.source and self.unmeasured

    def parts_in(self, tier: str) -> list[Part]:
        return [part for part in self.all_parts if counts_in(part.tier, tier)]

    def counted_like(self, other: "Budget") -> "Budget":
        """This budget with the tokenizer of another, so that their figures can be subtracted."""
        definition = self.definition._replace(tokenizer=other.definition.tokenizer)
        return self._replace(definition=definition)

    def with_reads(self, reads: Iterable[FileRead]) -> "Budget":
        kept = tuple(read for read in reads if read.parts)
        reached = dict.fromkeys(part for read in kept for part in read.parts)
        return self._replace(reads=kept, reached=tuple(reached))

    def with_findings(self, *findings: Finding) -> "Budget":
        return self._replace(findings=(*self.findings, *findings))


class Measured(NamedTuple):
    budget: Budget
    tiers: Tiers
    sizes: tuple[Size, ...]
    """The size of each part, in the order of the budget's `all_parts`."""
    counting: Counting
    by_config: "Measured | None" = None
    """The same budget by the config's tokenizer, where its table names another."""
    peaks: Mapping[str, FileRead] = {}
    """For each unit, the read that makes the `peak` tier. Empty if no file adds anything."""

    @property
    def comparable(self) -> "Measured":
        """Its figures by the config's tokenizer, in which budgets are ranked and added up."""
        return self.by_config or self

    def counts(self, part: Part, tier: str, unit: str) -> bool:
        """Whether one of its parts adds to a figure."""
        added = self.peaks[unit].parts if unit in self.peaks else ()
        if TIERS[part.tier].adds_a_read and part not in added:
            return False
        return counts_in(part.tier, tier)


class Baseline(NamedTuple):
    """What a budget was in the base."""

    measured: Measured | None = None
    """With no parts if the budget is new, and `None` if it cannot be measured."""
    part_sizes: tuple[Size, ...] = ()
    """The size that each of the head's parts had."""
    findings: tuple[Finding, ...] = ()
    changed: bool = False
    limits: tuple[Limit, ...] = ()
    """Its growth limits there, where they are stricter than the head's."""


class Baselines(NamedTuple):
    """What the base held."""

    of_budgets: list[Baseline]
    """In the order of the head's budgets."""
    gone: list[Measured]
    """The base's budgets that the head lacks."""


def meta_value(meta: Meta, key: str) -> object:
    """The value of a key. A dot reaches into a mapping, unless the key itself has the dot."""
    return meta[key] if key in meta else value_at(meta, *key.split("."))
