"""Claude's tokenizers, as the unofficial ctok package reconstructs them."""

import functools
import itertools
import re
import sys
from collections.abc import Sequence

from pytest_ctxbudget.measure.tokenizers.base import Choice, Tokenizer, library
from pytest_ctxbudget.model.budgets import Counting
from pytest_ctxbudget.model.errors import UserError


def knows(name: str) -> bool:
    return re.fullmatch(r"claude-\d+(\.\d+)?", name) is not None


def make(choice: Choice) -> Tokenizer:
    ctok = library("ctok", "ctok")
    if ctok is None:
        old = sys.version_info < (3, 12)
        raise UserError(
            f"The tokenizer {choice.name} needs the ctok package, which needs Python 3.12 or later"
            + (f"; this is {sys.version_info.major}.{sys.version_info.minor}." if old else "."),
            f"Install pytest-ctxbudget[claude]{' on a newer Python' if old else ''}.",
        )
    counts = functools.partial(_counts, choice.name.removeprefix("claude-"))
    return Tokenizer(Counting(choice.name, "reconstructed", ctok), counts, f"{choice.name} {ctok}")


def _counts(version: str, texts: Sequence[str]) -> Sequence[int | None]:
    import ctok
    from ctok.constants import PAD

    try:
        probe = ctok.tokenize("a", version)
    except (NotImplementedError, ValueError):
        raise UserError(
            f"ctok has no tokenizer for Claude {version}. Use one such as claude-4.6 or claude-4.8."
        ) from None
    # ctok counts a whole message. Its frame comes first, as padding tokens.
    frame = len(list(itertools.takewhile(lambda token: token == PAD, probe)))
    return [max(0, ctok.token_count(text, version) - frame) if text else 0 for text in texts]
