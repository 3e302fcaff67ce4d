"""What a push sends, and what to compare it with."""

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pytest_ctxbudget.model.config import CONFIG_NAME
from pytest_ctxbudget.model.errors import UserError
from pytest_ctxbudget.trees.git import Git
from pytest_ctxbudget.trees.revisions import resolve_commit


class Push(NamedTuple):
    remote: str
    ref: str
    """The name on the remote, such as refs/heads/main."""
    new: str
    old: str
    """What the remote has there now. Zeros, or empty, if it has nothing."""


class Plan(NamedTuple):
    head: str | None = None
    base: str | None = None
    skip: str | None = None
    """Why there is nothing to judge."""


def pushes_from_git(remote: str, text: str) -> Iterator[Push]:
    """The lines that git gives a pre-push hook."""
    for line in filter(None, text.split("\n")):
        # The first field is the source as it was typed, which may hold spaces.
        fields = line.rsplit(" ", 3)
        if len(fields) != 4:
            raise UserError(f'"{line[:80]}" is not a line that git gives a pre-push hook.')
        yield Push(remote, fields[2], fields[1], fields[3])


def push_from_pre_commit(environ: Mapping[str, str]) -> Push:
    """pre-commit reads git's lines itself. For a first push it gives a branch and no commits."""
    new = environ.get("PRE_COMMIT_TO_REF") or environ.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    return Push(
        environ.get("PRE_COMMIT_REMOTE_NAME", "origin"),
        environ.get("PRE_COMMIT_REMOTE_BRANCH", new),
        new,
        environ.get("PRE_COMMIT_FROM_REF", ""),
    )


def plan(folder: str, push: Push, base: str | None, config: str | None) -> Plan:
    """A branch is judged as its pull request will be, and the main branch by what it gains."""
    git = Git(folder)
    if not push.new.strip("0"):
        return Plan(skip="it is being deleted")
    head = git.commit(push.new)
    if head is None:
        return Plan(skip="it is not a commit")
    main = base or _main_branch(git, push.remote)
    tip = resolve_commit(git, main, "base") if main else None
    old = git.commit(push.old) if push.old.strip("0") else None
    onto_main = main is not None and push.ref == f"refs/heads/{main.split('/', 1)[-1]}"
    base = main
    if main is None or (onto_main and old and old != tip):
        base = _short(git, old or _last_pushed(git, head, push.remote))
    fork = git.line("merge-base", base, head) if base else None
    if fork == head:
        return Plan(skip=f"{base} already has its commits")
    if _has_no_gate(git, config or CONFIG_NAME, [head, fork], tip):
        return Plan(skip=f"it has no {config or CONFIG_NAME}")
    # A shallow clone may only lack the merge base, and then the gate says how to fetch it.
    unrelated = fork is None and not git.is_shallow()
    return Plan(head, None if unrelated else base)


def _main_branch(git: Git, remote: str) -> str | None:
    for name in dict.fromkeys([remote, "origin"]):
        default = git.line("symbolic-ref", "-q", "--short", f"refs/remotes/{name}/HEAD")
        for branch in filter(None, [default, f"{name}/main", f"{name}/master"]):
            if git.commit(f"refs/remotes/{branch}"):
                return branch
    return None


def _last_pushed(git: Git, head: str, remote: str) -> str | None:
    """The newest ancestor that some branch of the remote has."""
    listed = git.output("rev-list", "--boundary", head, "--not", f"--remotes={remote}")
    commits = listed.decode().split()
    return next((x[1:] for x in commits if x.startswith("-")), None) if commits else head


def _short(git: Git, commit: str | None) -> str | None:
    return git.line("rev-parse", "--short", commit) if commit else None


def _has_no_gate(git: Git, config: str, sides: list[str | None], tip: str | None) -> bool:
    """True of gh-pages, say. A config that was deleted, or is nowhere, is left to fail."""
    path = os.path.relpath(os.path.join(git.home, config), git.home).replace(os.sep, "/")

    def held_by(commit: str | None) -> bool:
        return commit is not None and git.line("cat-file", "-e", f"{commit}:./{path}") is not None

    known = os.path.lexists(os.path.join(git.home, config)) or held_by(tip)
    return known and not any(map(held_by, sides))
