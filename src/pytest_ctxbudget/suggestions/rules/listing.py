"""Entries of a listing that could be hidden from the model, or be shorter."""

import re
from collections.abc import Iterator

from pytest_ctxbudget.markdown.frontmatter import Frontmatter
from pytest_ctxbudget.model.budgets import Part
from pytest_ctxbudget.model.words import amount, some
from pytest_ctxbudget.parts.listing import HIDDEN
from pytest_ctxbudget.parts.places import key_line
from pytest_ctxbudget.suggestions.candidates import Candidate, LineEdit, Subject
from pytest_ctxbudget.suggestions.hiding import RULE, hide, skill_name
from pytest_ctxbudget.suggestions.keys import entry, front_of, rewritten
from pytest_ctxbudget.trees.tree import Tree

_LONG_CHARACTERS = 400
_SHORT_CHARACTERS = 200
_MOST_APART = 3
"""More long descriptions than this are one job, and get one suggestion."""
_MOST_HIDDEN = 20
"""Each is measured by itself, so a catalogue of hundreds gets only its longest entries."""
_ONLY_A_PERSON = re.compile(
    r"\bonly (?:use |run |invoke )?(?:this skill |this |it )?(?:when|if) "
    r"(?:(?:the |a )?user )?(?:explicitly|manually|directly) (?:invoke|call|run|name|type)"
    r"|\bonly (?:use |run |invoke )?(?:when|if) (?:(?:the |a )?user )?(?:invoke|type)[sd] "
    r"(?:[`/$]|by name|explicitly|manually)"
    r"|\bonly (?:use |run |invoke )?(?:when|if) (?:(?:the |a )?user )?explicitly "
    r"(?:asked|requested|asks|requests)(?: for it| it)?(?: by name)?(?:[.;]|$)"
    r"|\b(?:manual(?:ly)?|user|human|explicit)[- ](?:invo(?:ked|cation)|triggered)[- ]only\b"
    r"|\b(?:do not|don.t|never) (?:auto-?(?:trigger|invoke|load)"
    r"|(?:trigger|invoke|load) (?:this skill |this |it )?automatically)(?:[.;]|$)",
    re.IGNORECASE,
)
"""The description says so itself. "Use when the user asks for a chart" is a cue for the model."""
_CALLED = re.compile(
    r"(?:(?<![\w./-])[/$]|(?<=\w):)([\w-]++)(?![/]|\.\w)|(?<![\w-])([\w-]++)[`*]*+ skill\b"
)
"""`/name`, `$name`, `plugin:name` or "the name skill"."""


def find(subject: Subject) -> Iterator[Candidate]:
    tree = subject.tree
    listed: dict[str, Part] = {}
    for budget in subject.budgets:
        for part in budget.parts:
            is_listed = part.tier in ("listing", "description")
            if is_listed and tree.locate(part.path).kind == "file":
                listed.setdefault(part.real, part)
    longest_first = sorted(listed.values(), key=lambda part: -len(part.text))
    hidden = _to_hide(subject, longest_first)
    for part, why in hidden.items():
        yield hide(subject, part, why)._replace(safe=subject.unused is not None)
    long = [
        part
        for part in longest_first
        if part not in hidden and len(_about(front_of(tree.text(part.path)))) > _LONG_CHARACTERS
    ]
    if len(long) > _MOST_APART:
        yield _shortened(tree, long)
    else:
        yield from (_shortened(tree, [part]) for part in long)


def _to_hide(subject: Subject, listed: list[Part]) -> dict[Part, str]:
    """The skills that the model can do without, each with the reason. Evidence beats a guess."""
    reasons = {}
    for part in listed:
        front = front_of(subject.tree.text(part.path))
        if not _can_hide(part, front):
            continue
        if subject.unused is not None:
            if part.real in subject.unused:
                reasons[part] = subject.unused[part.real]
        elif len(reasons) < _MOST_HIDDEN and _ONLY_A_PERSON.search(_about(front)):
            reasons[part] = f"{skill_name(part)} says that only a person starts it."
    called = _called(subject, listed) if reasons else {}
    return {
        part: why
        for part, why in reasons.items()
        if called.get(skill_name(part), set()) <= {part.real}
    }


def _can_hide(part: Part, front: Frontmatter) -> bool:
    return (
        part.what in ("skill", "command")
        and not front.flag(HIDDEN)
        and front.text("user-invocable").lower() != "false"
    )


def _about(front: Frontmatter) -> str:
    return " ".join(f"{front.text('description')} {front.text('when_to_use')}".split())


def _called(subject: Subject, listed: list[Part]) -> dict[str, set[str]]:
    """For each name, the files that tell the model to use it. Hiding it would break them."""
    callers: dict[str, set[str]] = {}
    for part in (*subject.loaded_files().values(), *listed):
        text = subject.tree.text(part.path)
        names = [found[1] or found[2] for found in _CALLED.finditer(text)]
        for name in (*names, *front_of(text).items("skills")):
            callers.setdefault(name, set()).add(part.real)
    return callers


def _shortened(tree: Tree, parts: list[Part]) -> Candidate:
    """Advice for long descriptions, the longest first. Only their author can reword them."""
    first = parts[0]
    text = tree.text(first.path)
    opening = f"{skill_name(first)} has a description of {len(_about(front_of(text))):,} characters"
    which = "it"
    if len(parts) > 1:
        opening = f"{len(parts)} descriptions are over {_LONG_CHARACTERS} characters"
        names = list(dict.fromkeys(skill_name(part) for part in parts))
        if len(names) < len(parts):
            opening += f", under {amount(len(names), 'names')}"
        which = some(names)
    if any(front_of(tree.text(part.path)).text("when_to_use") for part in parts):
        opening += ", with `when_to_use`"
    return Candidate(
        RULE,
        first.path,
        key_line(text, "description"),
        f"{opening}. Shorten {which} to {_SHORT_CHARACTERS}: say what it does and when, "
        "and move the rest to the body.",
        "Some of the cues by which the model picks one.",
        tuple(edit for part in parts for edit in _truncated(part.path, tree.text(part.path))),
        change="manual",
        about="long descriptions",
    )


def _truncated(path: str, text: str) -> tuple[LineEdit, ...]:
    """Stands in for the new wording while the saving is measured."""
    front = front_of(text)
    entries = {"description": entry("description", _about(front)[:_SHORT_CHARACTERS].rstrip())}
    if "when_to_use" in front.values:
        entries["when_to_use"] = ""
    return rewritten(path, text, entries)
