"""What a rule is given, and what it yields. A rule proposes edits and never measures a saving."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from pytest_ctxbudget.model.advice import Change, Risk
from pytest_ctxbudget.model.budgets import Budget, Part
from pytest_ctxbudget.trees.tree import Tree


class LineEdit(NamedTuple):
    """Replace lines `start` up to, but not including, `stop` of `tree.text(path)`. The first is 1.

    Lines end at a line feed alone. `start == stop` inserts before that line, and on a path that
    does not exist, `LineEdit(path, 1, 1, text)` makes the file.
    """

    path: str
    start: int
    stop: int
    text: str = ""
    """Whole lines, each ending in a line feed. The file's own line ends are put back later."""


class Candidate(NamedTuple):
    """A possible cut. It is dropped if its edits save too little.

    Of two from one rule whose edits overlap, only the better is kept.
    """

    rule: str
    path: str
    line: int
    action: str
    """What to do, as a sentence."""
    loses: str
    """What the agent would lose, as a sentence."""
    edits: tuple[LineEdit, ...]
    mechanical: bool = False
    """Whether it needs no judgement, so that it may go into the patch."""
    unlinks: tuple[str, ...] = ()
    """Links to remove. An edit to such a path makes a plain file there."""
    keeps: str = ""
    """The real path of a file that no budget may lose by it."""
    change: Change = "edit"
    """The edits of a `manual` cut only measure it. Those of any other can be applied whole."""
    free: bool = False
    """Whether the agent loses nothing by it. Free cuts come first."""
    safe: bool = False
    """Whether it risks little, as a scope, a tour or dead text does. Safe cuts come next."""
    about: str = ""
    """What it cuts, such as a heading, for its id. By default, the text at `line`."""
    makes_room: int = 0
    """The tokens that it takes from a file that a host cuts short, and so may not save."""

    @property
    def risk(self) -> Risk:
        if self.free:
            return "free"
        return "low" if self.safe or self.mechanical else "judgement"


class Subject(NamedTuple):
    """What the rules look at."""

    tree: Tree
    budgets: tuple[Budget, ...]
    """Those to cut: the hosts, or the one that was named."""
    count: Callable[[str], int]
    """The tokens of a text."""
    others: tuple[Budget, ...] = ()
    """The budgets that are not to be cut, but may load the same files."""
    reads_history: bool = True
    """Whether a rule may ask git's history, which is too slow for a gate."""
    unused: Mapping[str, str] | None = None
    """The evidence against each unused skill, by real path. `None` if use is not known."""

    def whole_files(self, budget: Budget) -> list[Part]:
        """The files that a budget always loads, once each.

        A host may have stripped a part's text, so take line numbers from `tree.text(part.path)`.
        """
        files: dict[str, Part] = {}
        for part in budget.parts_in("selected"):
            if not part.piece and self.tree.locate(part.path).kind == "file":
                files.setdefault(part.real, part)
        return list(files.values())

    def loaded_files(self) -> dict[str, Part]:
        """The whole files of all the budgets to cut, by real path."""
        return {part.real: part for budget in self.budgets for part in self.whole_files(budget)}


Rule = Callable[[Subject], Iterable[Candidate]]
