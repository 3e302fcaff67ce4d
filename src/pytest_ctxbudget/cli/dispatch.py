"""From a command line to its verb, and from the verb's outcome to an exit code."""

import gc
import importlib
import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext

from pytest_ctxbudget.cli.arguments import build_parser
from pytest_ctxbudget.model.errors import UserError
from pytest_ctxbudget.project.config_search import config_named_in_ini
from pytest_ctxbudget.system.pipes import is_closed_pipe
from pytest_ctxbudget.trees.head_start import head_start

_ON_THE_CHECKOUT = ("overview", "audit", "check", "explain", "report", "suggest")
"""The verbs that read the working tree, and write nothing in it first."""
_ERROR = 2
_INTERRUPTED = 130


def dispatch(argv: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    code = 0
    try:
        try:
            arguments = build_parser().parse_args(argv)
            if not arguments.config and _uses_the_ini_on_disk(arguments):
                arguments.config = config_named_in_ini(os.getcwd())
            # Only these two make garbage. For the rest, collecting would be a tenth of the run.
            if arguments.verb not in ("history", "usage"):
                gc.disable()
            with head_start(os.getcwd()) if arguments.verb in _ON_THE_CHECKOUT else nullcontext():
                verb = importlib.import_module(f"pytest_ctxbudget.verbs.{arguments.verb}")
                code = verb.run(arguments) or 0
        finally:
            sys.stdout.flush()
            gc.freeze()  # Python would otherwise collect once more as it exits.
            gc.enable()
    except UserError as error:
        print(f"ctxbudget: {error}", file=sys.stderr)
        return _ERROR
    except OSError as error:
        # Python flushes again as it exits, and would complain of the same stream.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not is_closed_pipe(error):
            print(
                f"ctxbudget: {error.filename or 'the output'}: {error.strerror}.", file=sys.stderr
            )
            return _ERROR
    except KeyboardInterrupt:
        return _INTERRUPTED
    return code


def _uses_the_ini_on_disk(arguments: Namespace) -> bool:
    """Whether pytest's settings on disk may name the config.

    A push and the index have their own settings. For comment, the path only tells comments apart.
    The first screen reads them itself, so that a broken one does not stop it.
    """
    staged = getattr(arguments, "staged", False)
    return not staged and arguments.verb not in ("comment", "observe", "usage", "hook", "overview")
