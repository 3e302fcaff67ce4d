"""Text that a tool copies from one loaded file into another. A cut belongs in the source."""

from collections.abc import Iterable, Iterator

from pytest_ctxbudget.model.words import some
from pytest_ctxbudget.suggestions.candidates import Candidate, Subject
from pytest_ctxbudget.suggestions.moves import ownership_in
from pytest_ctxbudget.suggestions.overlay import replaced_lines

_CHARS_THAT_TELL = 40
"""Two files may share a shorter line by chance."""


def at_their_source(subject: Subject, cuts: Iterable[Candidate]) -> Iterator[Candidate]:
    """The cuts, less those in a generated copy. One in the source names the copies."""
    tree, ownership = subject.tree, ownership_in(subject)
    texts = {real: tree.text(part.path) for real, part in subject.loaded_files().items()}
    generated = set(filter(ownership.is_generated, texts))
    if not generated:
        yield from cuts
        return
    for cut in cuts:
        line = _longest_line(subject, cut)
        holders = {real for real in texts if len(line) >= _CHARS_THAT_TELL and line in texts[real]}
        if tree.locate(cut.path).real in generated:
            if holders <= generated:
                yield cut
        elif copies := sorted(map(tree.shown, holders & generated)):
            yield cut._replace(action=f"{cut.action} Then generate {some(copies)} again.")
        else:
            yield cut


def _longest_line(subject: Subject, cut: Candidate) -> str:
    if replaced := replaced_lines(subject.tree, cut):
        return max(replaced, key=len)
    return subject.tree.text(cut.path).split("\n")[cut.line - 1]
