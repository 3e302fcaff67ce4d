"""The little that must stay of a long passage, when the whole of it goes to a document."""

import itertools
import re
from collections.abc import Callable

from pytest_ctxbudget.markdown.blocks import without_spans
from pytest_ctxbudget.suggestions.drawn_trees import pruned
from pytest_ctxbudget.suggestions.passages import Passage

_BETWEEN_SENTENCES = re.compile(
    r"(?<!e\.g)(?<!i\.e)(?<!\bvs)(?<!etc)(?<![0-9])[.!?][*_\")]*+\s++(?=[A-Z`*_\[])"
)
_HAS_STRUCTURE = re.compile(
    r"```|~~~|<!--|^[ \t]*+[|>]|\n\s*+(?:[-+*]|\d+[.)])\s|\n\s*\n", re.MULTILINE
)
_LOOKS_BACK = re.compile(
    r"\W*+(?:so|therefore|otherwise|instead|but|however|the same|(?:\S++\s++){0,4}?"
    r"(?:it|its|they|them|this|that|these|those|both|either|such|there|here))\b",
    re.IGNORECASE,
)
_LEAST_CHARS_SAVED = 250
_LEAST_SHARE_SAVED = 0.35


def remnant(passage: Passage, must_stay: Callable[[str], bool]) -> str:
    """What must stay of a paragraph or of a tree of folders, word for word.

    Empty if that saves too little, or if it cannot be told what must stay.
    """
    shorten = pruned if passage.kind == "code" else _without_sentences
    text = shorten(passage, must_stay)
    least = max(_LEAST_CHARS_SAVED, len(passage.text) * _LEAST_SHARE_SAVED)
    return text if len(passage.text) - len(text) >= least else ""


def _without_sentences(passage: Passage, must_stay: Callable[[str], bool]) -> str:
    """Its first sentence, each that must stay, and those that they go on from."""
    if _HAS_STRUCTURE.search(passage.text):
        return ""
    sentences = _sentences(passage.text)
    kept = {index for index, sentence in enumerate(sentences) if must_stay(sentence)}
    if not kept:
        return ""
    for index in reversed(range(1, len(sentences))):
        if index in kept and _LOOKS_BACK.match(sentences[index]):
            kept.add(index - 1)
    return "".join(sentences[index] for index in sorted({0, *kept})).rstrip()


def _sentences(text: str) -> list[str]:
    """Each with the white space after it. None ends in a code span, brackets or bold."""
    outside_code = without_spans(text)
    ends: list[int] = []
    read = open_brackets = bold_marks = 0
    for gap in _BETWEEN_SENTENCES.finditer(text):
        piece, read = outside_code[read : gap.end()], gap.end()
        open_brackets += piece.count("(") - piece.count(")")
        bold_marks += piece.count("**")
        if outside_code[gap.start()] != " " and open_brackets <= 0 and not bold_marks % 2:
            ends.append(gap.end())
    return [text[start:stop] for start, stop in itertools.pairwise([0, *ends, len(text)])]
