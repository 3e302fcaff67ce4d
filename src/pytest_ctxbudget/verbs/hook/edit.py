"""`ctxbudget hook edit`. It never exits 2, the code that would block an agent."""

import gc
import os
import sys
from typing import TYPE_CHECKING

from pytest_ctxbudget.edits.event import answer, read_edit
from pytest_ctxbudget.edits.relevance import config_for
from pytest_ctxbudget.model.errors import RepositoryError

if TYPE_CHECKING:
    from argparse import Namespace


def run(arguments: "Namespace") -> int:
    return respond(arguments.config)


def respond(chosen: str | None) -> int:
    if sys.stdin and sys.stdin.isatty():
        print("ctxbudget: this hook reads Claude Code's PostToolUse event.", file=sys.stderr)
        return 0
    gc.disable()
    try:
        _answer_event(chosen)
    except RepositoryError as error:
        # Silence would pass for approval of every edit. The user sees this, not the agent.
        print(f"ctxbudget: {error}", file=sys.stderr)
        return 1
    except Exception:
        return 0  # Any other fault is none of the agent's business, and the gate will report it.
    finally:
        gc.freeze()  # So that nothing is left to collect as Python exits.
        gc.enable()
    return 0


def _answer_event(chosen: str | None) -> None:
    edit = read_edit(sys.stdin.buffer.read())
    if edit and (config := config_for(edit, chosen)):
        from pytest_ctxbudget.trees.head_start import head_start

        with head_start(os.path.dirname(config)):
            from pytest_ctxbudget.edits.breaches import judge_edit

            breach, arrivals = judge_edit(config, edit)
        if breach or arrivals:
            from pytest_ctxbudget.render.breach import arrivals_text, breach_text

            texts = [breach_text(breach)] if breach else []
            if arrivals:
                texts.append(arrivals_text(arrivals))
            print(answer("\n".join(texts)), flush=True)
