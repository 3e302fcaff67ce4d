"""A file that is always loaded, as the cuts of its sections see it."""

import posixpath
from collections.abc import Sequence

from pytest_ctxbudget.model.words import amount
from pytest_ctxbudget.suggestions.candidates import Subject
from pytest_ctxbudget.suggestions.passages import Passage

RULE = "heavy-section"


class LoadedFile:
    def __init__(self, subject: Subject, path: str) -> None:
        self.subject = subject
        self.path = path
        self.lines = subject.tree.text(path).split("\n")
        self.folder = "" if path.startswith(".") else posixpath.dirname(path)
        """Where its paths start. Those in a program's own folder, such as .claude, use the root."""

    def weighs(self, passages: Sequence[Passage], least_tokens: int) -> bool:
        text = "\n".join(each.text for each in passages)
        return bool(passages) and self.subject.count(text) >= least_tokens


def lines_in(passages: Sequence[Passage]) -> str:
    return amount(sum(each.stop - each.start for each in passages), "lines")
