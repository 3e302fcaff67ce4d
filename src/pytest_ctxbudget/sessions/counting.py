"""Counting a transcript's texts in a model's own tokens. Nothing of them reaches the disk."""

from collections.abc import Callable

from pytest_ctxbudget.measure.tokenizers import claude, claude_estimates, open_tokenizer
from pytest_ctxbudget.measure.tokenizers.base import Choice, Derivation
from pytest_ctxbudget.model.counting import STAND_IN
from pytest_ctxbudget.sessions.tally import TokenCounter


def token_counter(default: str = STAND_IN) -> TokenCounter:
    """A counter with a memory of its own. `default` counts for a model that is not Claude."""
    counters: dict[str, Callable[[str], int]] = {}
    # Keyed by hash, because the texts themselves would fill the memory.
    known: dict[tuple[str, int], int] = {}

    def count(model: str, text: str) -> int:
        key = (model, hash(text))
        if key not in known:
            if model not in counters:
                name = claude.estimator_for(model) if claude.knows(model) else default
                counters[model] = _counter(name)
            # JSON can spell half of a surrogate pair, which no tokenizer takes.
            known[key] = counters[model](text.encode("utf-8", "replace").decode())
        return known[key]

    return count


def has_earlier_vocabulary(model: str) -> bool:
    """Whether it is a Claude model that makes fewer tokens of a text than the current ones."""
    return claude.estimator_for(model) == claude_estimates.EARLIER


def _counter(tokenizer: str) -> Callable[[str], int]:
    counts = open_tokenizer(Choice(tokenizer)).counts
    if isinstance(counts, Derivation):
        basis = _counter(counts.basis)
        return lambda text: counts.formula(text, basis(text))
    return lambda text: counts([text])[0] or 0
