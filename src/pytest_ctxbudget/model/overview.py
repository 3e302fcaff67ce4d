"""The first screen: what each host pays on every request, and what to do first."""

from typing import NamedTuple

from pytest_ctxbudget.model.cost import Cost
from pytest_ctxbudget.model.counting import Counting
from pytest_ctxbudget.model.loading import What
from pytest_ctxbudget.model.report import Payer


class IgnoredFiles(NamedTuple):
    """What agent files that git ignores add to each of a host's turns, on this machine."""

    host: str
    tokens: int
    counting: Counting
    paths: tuple[str, ...]


class SentShare(NamedTuple):
    """A file that a host sends, or all its listings of one sort, with their wrapping."""

    tokens: int
    path: str = ""
    """Empty for listings."""
    what: What = "file"
    times: int = 1
    """How often the file is sent, or how many things are listed."""
    link_target: str = ""
    """The file to edit, where `path` leads to it through a link."""


class CostliestHost(NamedTuple):
    payer: Payer
    shares: tuple[SentShare, ...]
    """The largest first. The host's own words around them are the rest of its figure."""
    peak_file: str
    """The file whose read adds most. Empty if none adds anything."""
    peak_needs_a_start: bool
    """Whether the host adds that only if it starts in the folder of that file."""


class LoadedTwice(NamedTuple):
    """Text that a host gets twice, and can get once at no loss."""

    fault: str
    """As in `Copilot loads AGENTS.md twice`."""
    saves: int
    counting: Counting


class MissingTarget(NamedTuple):
    """A line of an agent file that points at nothing."""

    path: str
    line: int
    target: str
    """As that line writes it."""


class Overview(NamedTuple):
    name: str
    """The name of the project's folder."""
    hosts: tuple[Payer, ...]
    """The costliest first."""
    titles: dict[str, str]
    """The name that people know each of those hosts by."""
    money: Cost
    costliest: CostliestHost | None
    installable: tuple[Payer, ...]
    """The plugins and the catalogue that the repository offers to others, the largest first."""
    is_catalogue: bool
    """Whether those are what the repository is for."""
    unmeasured: tuple[str, ...]
    """What the figures lack, in words."""
    broken_settings: tuple[str, ...]
    """The files of settings that cannot be read, or that their host ignores or refuses."""
    cut_short: tuple[tuple[str, str], ...]
    """Each host that leaves out text which is past a cap, with the first file that loses some."""
    ignored: tuple[IgnoredFiles, ...]
    doubles: tuple[LoadedTwice, ...]
    missing: tuple[MissingTarget, ...]
    config: str | None = None
    config_problem: str = ""
    """Why the config could not be used, so that the figures are those without one."""
