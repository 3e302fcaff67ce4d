"""What a person's own sessions paid for, beside what they used. It holds no text of theirs."""

from collections.abc import Iterable
from typing import NamedTuple

from pytest_ctxbudget.model.counting import Counting

DEFAULT_DAYS = 30
FEWEST_SESSIONS = 10
"""Nothing is called unused unless it was offered in this many sessions."""
REPOSITORY, HOME = "repository", "home"


class Spend(NamedTuple):
    """Input tokens of one model, by how they were billed."""

    model: str
    plain: float
    cache_read: float
    cache_write: float
    hour_cache_write: float

    @property
    def tokens(self) -> float:
        return self.plain + self.cache_read + self.cache_write + self.hour_cache_write


def tokens_of(spends: Iterable[Spend]) -> int:
    return round(sum(spend.tokens for spend in spends))


class EntryUse(NamedTuple):
    """A skill, subagent, command, server, hook or instruction file, as one host offered it."""

    kind: str
    name: str
    origin: str
    path: str
    """Empty where it is not known."""
    tokens: int
    """What it adds to one request."""
    sessions: int
    requests: int
    uses: int
    """For what is not called, such as an instruction file, the times that it was loaded."""
    is_called: bool
    is_inferred: bool
    is_crowded_out: bool
    """Whether a listing's cap took its description."""
    paid: tuple[Spend, ...]
    is_unused: bool = False
    stop: str = ""
    """The setting or edit that stops an unused entry's cost. NAME stands for its name."""


class HostUse(NamedTuple):
    name: str
    versions: tuple[str, ...]
    counting: Counting
    sessions: int
    requests: int
    input: tuple[Spend, ...]
    entries: tuple[EntryUse, ...]
    """The costliest first."""
    compactions: int
    """Those whose own request is not recorded, and so not counted."""
    passed_over: int
    """Lines and files that could not be read."""
    earlier_models: tuple[str, ...] = ()
    """The models whose tokens are not those of `counting`."""

    def paid_for(self, origin: str) -> list[Spend]:
        return [spend for entry in self.entries if entry.origin == origin for spend in entry.paid]

    @property
    def listed(self) -> list[EntryUse]:
        """What shares the skill listing."""
        return [entry for entry in self.entries if entry.kind in ("skill", "command")]

    @property
    def crowded_out(self) -> list[EntryUse]:
        return [each for each in self.listed if each.is_crowded_out and each.origin == REPOSITORY]

    @property
    def unused(self) -> list[EntryUse]:
        return [entry for entry in self.entries if entry.is_unused]


class UsageReport(NamedTuple):
    days: int
    hosts: tuple[HostUse, ...]
    """Those that made a request in the repository."""
    problems: tuple[str, ...] = ()
    """Why another host's transcripts gave nothing."""
