"""The verbs and their options. The module of each verb has the verb's name."""

import argparse
from typing import Any

from pytest_ctxbudget import __version__
from pytest_ctxbudget.model.config import DEFAULT_HEADROOM
from pytest_ctxbudget.model.usage import DEFAULT_DAYS
from pytest_ctxbudget.render.formats import FORMATS


def _percent(text: str) -> float:
    """The number in `30` or `30%`. Any other text gives NaN, which fails every range check."""
    try:
        return float(text.removesuffix("%"))
    except ValueError:
        return float("nan")


def _headroom(text: str) -> float:
    percent = _percent(text)
    if not (percent == 0 or 1 <= percent < 100):
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage from 1 to 99, such as 20")
    return percent


def _ids(text: str) -> list[str]:
    ids = text.lower().replace(",", " ").split()
    if not ids:
        raise argparse.ArgumentTypeError("give the ids that `ctxbudget suggest` lists")
    return ids


def _cut(text: str) -> float:
    percent = _percent(text)
    if not 1 <= percent <= 100:
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage from 1 to 100, such as 30%")
    return percent


def _positive(text: str) -> int:
    if not (text.isascii() and text.isdigit()) or not text.strip("0"):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    if float(text) >= 2**31:
        raise argparse.ArgumentTypeError(f"{text} is too large. The most is {2**31 - 1}")
    return int(text.lstrip("0"))


_CONFIG: dict[str, Any] = {
    "metavar": "PATH",
    "help": "use this file, not the nearest ceilings.toml",
}
_OPTIONS: dict[str, dict[str, Any]] = {
    "--output": {"metavar": "PATH", "help": "write to this file, not to the terminal"},
    "--base": {"metavar": "REF", "help": "show what changed since the merge base with REF"},
    "--headroom": {
        "metavar": "PERCENT",
        "type": _headroom,
        "default": DEFAULT_HEADROOM,
        "help": f"the share of each ceiling to leave free (default: {DEFAULT_HEADROOM})",
    },
    "--extend": {"action": "store_true", "help": "append what the existing ceilings.toml lacks"},
    "--tokenizer": {
        "metavar": "NAME",
        "action": "append",
        "help": "add a column; the first one ranks (default: o200k_base, then words/0.75)",
    },
    "--max-count": {"metavar": "N", "type": _positive, "help": "read only the newest N commits"},
    "--days": {
        "metavar": "N",
        "type": _positive,
        "default": DEFAULT_DAYS,
        "help": f"read the last N days (default: {DEFAULT_DAYS})",
    },
    "--report": {"metavar": "PATH", "required": True, "help": "a report from --ctxbudget-json"},
    "--pr": {"metavar": "N", "type": _positive, "required": True, "help": "the pull request"},
    "host": {"metavar": "HOST", "help": "claude-code, cline, codex, copilot, gemini or opencode"},
    "--program": {"metavar": "PATH", "help": "the client to run (default: the one on the PATH)"},
    "--model": {"metavar": "NAME", "help": "the model that the client is to ask for"},
    "--read": {"metavar": "PATH", "help": "have it read this file, and show what that adds"},
    "--dir": {"metavar": "PATH", "default": ".", "help": "the folder in which the client starts"},
    "--run-programs": {
        "action": "store_true",
        "help": "let the repository's commands, hooks and servers run; only if you trust it",
    },
    "paths": {"metavar": "PATH", "nargs": "*", "help": "judge only the budgets that pay for these"},
    "--changed": {
        "action": "store_true",
        "help": "skip what is the same in the base; needs --base",
    },
    "--strict": {"action": "store_true", "help": "fail on warnings"},
    "--staged": {"action": "store_true", "help": "judge git's index, not the working tree"},
    "budget": {"metavar": "KIND.NAME", "nargs": "?", "help": "what to cut (default: the hosts)"},
    "--diff": {"action": "store_true", "help": "print a patch of the edits that need no judgement"},
    "--pick": {
        "metavar": "ID,ID",
        "type": _ids,
        "action": "extend",
        "help": "take these suggestions; with --diff, print them as one patch",
    },
    "--by": {"metavar": "PERCENT", "type": _cut, "help": "cut this much, at the least risk"},
    "--usage": {"action": "store_true", "help": "go by your own sessions for which skills to hide"},
    "subject": {"metavar": "SUBJECT", "help": "any path, KIND.NAME (skills.pdf), or a metric"},
}
VERBS = {
    "init": ("write a ceilings.toml for what the repository has", "--headroom --extend"),
    "check": (
        "run the gate: exit 1 if a limit is broken",
        "paths --base --changed --strict --staged",
    ),
    "update": ("rewrite the generated tables and the record, and run the gate", ""),
    "report": ("show every budget; write nothing", "--output --base"),
    "explain": (
        "show what loads for a path, with no set-up, or what a budget holds",
        "subject --run-programs",
    ),
    "suggest": (
        "show what to cut, and what each cut saves; needs no set-up",
        "budget --diff --pick --by --usage --run-programs",
    ),
    "tighten": ("lower the ceilings to fit today's figures", "--headroom"),
    "audit": (
        "survey where the tokens are; needs no set-up",
        "--output --base --tokenizer --run-programs",
    ),
    "observe": (
        "run a host's real client at no cost, and show what it sends",
        "host --output --program --model --dir --read --run-programs",
    ),
    "usage": ("show what your own sessions paid for, and what they never used", "--days"),
    "history": ("show each budget over git history", "--output --max-count"),
    "comment": ("post or update the comment on a GitHub pull request", "--report --pr"),
    "hook": ("run as a hook of git or of an agent", ""),
}
_GROUPS = {
    "then cut, and gate": ("suggest", "init", "check"),
    "see where the tokens are": ("audit", "report", "explain", "history", "observe", "usage"),
    "keep the gate current": ("update", "tighten"),
    "for hooks and CI": ("hook", "comment"),
}


def _description() -> str:
    """List the verbs in groups, which argparse cannot do for subcommands."""
    lines = [
        "See and limit what agent roles, skills and instruction files cost.",
        "",
        "look first:",
        "  `ctxbudget`, with no verb, shows what each agent pays; needs no set-up",
    ]
    for title, names in _GROUPS.items():
        lines += ["", f"{title}:", *(f"  {name:9}{VERBS[name][0]}" for name in names)]
    return "\n".join(lines)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ctxbudget",
        description=_description(),
        epilog="`ctxbudget VERB --help` shows a verb's options.\n"
        "`pytest --ctxbudget` runs the same gate as `check`.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"ctxbudget {__version__}")
    parser.add_argument("--config", **_CONFIG)
    verbs = parser.add_subparsers(dest="verb", metavar="[VERB]", help="one of the verbs above")
    parser.set_defaults(verb="overview")
    for name, (purpose, options) in VERBS.items():
        verb = verbs.add_parser(name, description=f"{purpose[0].upper()}{purpose[1:]}.")
        if name not in ("observe", "usage"):
            verb.add_argument("--config", default=argparse.SUPPRESS, **_CONFIG)
        if name in FORMATS:
            verb.add_argument(
                "--format", choices=list(FORMATS[name]), default="text", help="the default is text"
            )
        for option in options.split():
            verb.add_argument(option, **_OPTIONS[option])
        if name == "hook":
            _add_hooks(verb)
    return parser


def _add_hooks(verb: argparse.ArgumentParser) -> None:
    hooks = verb.add_subparsers(dest="hook", metavar="HOOK", required=True)
    edit = hooks.add_parser("edit", help="tell Claude Code when its edit breaks a limit")
    edit.add_argument("--config", default=argparse.SUPPRESS, **_CONFIG)
    push = hooks.add_parser("pre-push", help="check the commits that git is about to push")
    push.add_argument("--config", default=argparse.SUPPRESS, **_CONFIG)
    push.add_argument("--base", metavar="REF", help="compare with REF, not the default branch")
    push.add_argument("--strict", **_OPTIONS["--strict"])
    push.add_argument("remote", nargs="?", help="given by git")
    push.add_argument("url", nargs="?", help="given by git")
