"""What lies between a base and a head: the merge base, waivers and renames."""

import os
import re
from collections.abc import Collection
from typing import NamedTuple

from pytest_ctxbudget.model.errors import UserError
from pytest_ctxbudget.model.history import Commit
from pytest_ctxbudget.model.report import Waiver
from pytest_ctxbudget.model.words import nearest
from pytest_ctxbudget.trees.git import Git
from pytest_ctxbudget.trees.nodes import name_of
from pytest_ctxbudget.trees.repository import Repository

_DEEPEN = (
    "Deepen the clone with `git fetch --unshallow origin`, and fetch the base branch if it is "
    "missing. With actions/checkout, set `fetch-depth: 0`."
)
_NUMSTAT = re.compile(r"[-\d]+\t[-\d]+\t(?:\0([^\0]*)\0([^\0]*)|([^\0]+))\0")
_NAME_STATUS = re.compile(r"R\d+\0([^\0]*)\0([^\0]*)\0|[A-Z]\0([^\0]*)\0")


class Difference(NamedTuple):
    """The files in which a head differs from a base."""

    paths: list[str]
    """Each file that was added, edited or deleted."""
    renames: dict[str, str]
    """The old path of each renamed file, by its new path."""


def resolve_commit(git: Git, ref: str, side: str) -> str:
    if commit := git.commit(ref):
        return commit
    if not ref:
        raise UserError(f"The {side} is empty. Name a branch or a commit, such as origin/main.")
    if ref == "HEAD":
        raise UserError("This repository has no commit yet. Make one first.")
    names = name_of(git.output("for-each-ref", "--format=%(refname:short)")).split()
    close = f"origin/{ref}" if f"origin/{ref}" in names else nearest(ref, names)
    branch = ref.removeprefix("origin/")
    advice = []
    if close:
        advice.append(f"Did you mean {close}?")
    advice.append(
        f"For a branch of origin, run `git fetch origin {branch}:refs/remotes/origin/{branch}`."
    )
    if shallow_commits(git):
        advice.append(_DEEPEN)
    raise UserError(f"The {side} {ref} is not a commit in this repository.", *advice)


def merge_base(repository: Repository, ref: str, tip: str, *heads: str) -> str:
    """Where the heads left `tip`, the commit of `ref`. Raises if a shallow clone cannot tell."""
    git = repository.require_git()
    base = git.line("merge-base", tip, *heads)
    cut = shallow_commits(git)
    if base is None and not cut:
        raise UserError(f"The head shares no history with {ref}. Name the branch that it left.")
    if base is None:
        raise UserError(f"This shallow clone lacks the merge base of the head and {ref}.", _DEEPEN)
    if not cut:
        return base
    since = git.output("rev-list", *heads, tip, f"^{base}").decode().split()
    for commit in cut.intersection(since):
        for parent in repository.objects.parents(commit):
            if (
                parent not in since
                and git.line("merge-base", "--is-ancestor", parent, base) is None
            ):
                raise UserError(f"This shallow clone lacks commits since {ref}.", _DEEPEN)
    return base


def find_waiver(git: Git, trailer: str, tip: str, *heads: str) -> Waiver | None:
    """The waiver trailer in a commit that the heads have and `tip` lacks.

    Anywhere in a message counts, because squashing moves and indents a trailer.
    """
    key, _, value = (text.strip() for text in trailer.partition(":"))
    wanted = re.escape(value) if value else r"\S.*"
    line = re.compile(rf"(?:\* )?((?i:{re.escape(key)}):[ \t]*{wanted})")
    log = git.output("rev-list", "--encoding=UTF-8", "--format=%B%x00", *heads, f"^{tip}")
    for entry in log.decode("utf-8", "replace").split("\0")[:-1]:
        header, *message = entry.strip().split("\n")
        for text in message:
            if found := line.fullmatch(text.strip()):
                return Waiver(found.group(1), header.removeprefix("commit "))
    return None


def difference(git: Git, base: str, head: str | None) -> Difference:
    """What changed from the base to the head commit, or with none to the working tree."""
    # Plumbing, because `git diff` rewrites the index. --numstat drops files that were only touched.
    sides = ("diff-tree", "-r", base, head) if head else ("diff-index", base)
    # -l0, because past its usual limit git reports a rename as a deletion.
    done = git.attempt(*sides, "--find-renames", "-l0", "--numstat", "-z", "--")
    if done.returncode:
        # A partial clone that is offline lacks texts, but their ids show exact renames.
        listed = git.output(*sides, "--find-renames=100%", "--name-status", "-z", "--")
        entries = _NAME_STATUS.findall(name_of(listed))
    else:
        entries = _NUMSTAT.findall(name_of(done.stdout))
    return Difference(
        [path for _, _, path in entries if path], {new: old for old, new, _ in entries if new}
    )


def would_ignore(git: Git, paths: Collection[str]) -> set[str]:
    """Those of these paths that git would ignore if they existed."""
    if not paths:
        return set()
    named = {f"./{path}": path for path in paths}
    question = ("--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin")
    asked = b"".join(path.encode() + b"\0" for path in named)
    listed = name_of(git.attempt(*question, standard_input=asked).stdout)
    return {named[path] for path in listed.split("\0") if path in named}


def first_parent_commits(git: Git, most: int | None) -> list[Commit]:
    """The latest `most` commits on HEAD's first-parent line, the oldest first."""
    head = resolve_commit(git, "HEAD", "head")
    options = ("--first-parent", "--encoding=UTF-8", f"--max-count={most or -1}")
    log = git.output("rev-list", *options, "--format=%cI %s%x00", head, "--")
    commits = []
    for entry in log.decode("utf-8", "replace").split("\0")[:-1]:
        fields = entry.lstrip().removeprefix("commit ").replace("\n", " ", 1)
        commits.append(Commit(*fields.split(" ", 2)))
    return commits[::-1]


def shallow_commits(git: Git) -> set[str]:
    """The commits whose parents a shallow clone has cut off."""
    path = os.path.join(git.home, git.line("rev-parse", "--git-path", "shallow") or "")
    try:
        with open(path, encoding="ascii") as stream:
            return set(stream.read().split())
    except OSError:
        return set()
