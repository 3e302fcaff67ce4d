"""Finding ceilings.toml, and opening the repository around it."""

import contextlib
import os
from collections.abc import Iterator
from typing import NamedTuple

from pytest_ctxbudget.config.parse import Parsed, parse
from pytest_ctxbudget.config.reader import Vocabulary
from pytest_ctxbudget.hosts import HOSTS, SUBAGENT_HOSTS
from pytest_ctxbudget.measure.meter import Meter
from pytest_ctxbudget.measure.tokenizers import problem_with
from pytest_ctxbudget.measure.tokenizers.base import Choice
from pytest_ctxbudget.model.config import Config
from pytest_ctxbudget.model.errors import UserError
from pytest_ctxbudget.model.file_names import CONFIG_NAME
from pytest_ctxbudget.project.config_search import candidates
from pytest_ctxbudget.trees.git import repository_root
from pytest_ctxbudget.trees.installs import with_installs
from pytest_ctxbudget.trees.nodes import name_of
from pytest_ctxbudget.trees.repository import Repository
from pytest_ctxbudget.trees.revisions import resolve_commit
from pytest_ctxbudget.trees.tree import Tree

VOCABULARY = Vocabulary(HOSTS, SUBAGENT_HOSTS, problem_with)


class Project(NamedTuple):
    """A repository, its valid config, and the tree that is to be measured."""

    repository: Repository
    config: Config
    tree: Tree
    """The head, before any install."""
    commit: str | None
    """The head, if it is a commit rather than the working tree."""
    start: str = ""
    """The folder in which the run started, from the repository's root."""

    @property
    def config_path(self) -> str:
        return os.path.join(self.repository.directory, os.fsdecode(self.config.name.encode()))

    def revision(self) -> str | None:
        git = self.repository.git
        return self.commit or (git.commit("HEAD") if git else None)

    def self_installed(self, tree: Tree, cleanup: contextlib.ExitStack | None = None) -> Tree:
        """A tree with what its own installer delivers."""
        installs = [(install, tree) for install in self.config.installs]
        return with_installs(tree, installs, cleanup or self.repository.cleanup)

    def meter(self) -> Meter:
        def disk_path(path: str) -> str:
            checkout = self.repository.working_tree()
            place = checkout.locate(path)
            if place.kind in ("outside", "special"):
                checkout.text(path)  # Raises the reason.
            return checkout.disk_path(place.real)

        return Meter(Choice(self.config.tokenizer, self.config.engine, disk_path))


@contextlib.contextmanager
def open_project(
    config: str | None, cwd: str, head: str | None = None, *, run_programs: bool = True
) -> Iterator[Project]:
    """Find and read the config, in the working tree or in the commit `head`.

    Temporary folders and git processes last until the block ends.
    """
    with contextlib.ExitStack() as cleanup:
        paths = [os.path.join(cwd, config)] if config else candidates(cwd)
        # A commit, or the index of a sparse checkout, may have a ceilings.toml that the disk lacks.
        for path in paths:
            folder = os.path.dirname(os.path.abspath(path))
            repository = Repository(folder, cleanup, run_programs=run_programs)
            commit = resolve_commit(repository.require_git(), head, "head") if head else None
            tree = repository.head_tree(commit) if commit else repository.working_tree()
            name = name_of(os.path.basename(os.path.abspath(path)))
            if parsed := read_config(tree, name):
                yield Project(
                    repository=repository,
                    config=parsed.valid(),
                    tree=tree,
                    commit=commit,
                    start=_inside(repository, cwd),
                )
                return
        where = f" in {head}" if head else ""
        if config:
            raise UserError(
                f"{config} does not exist{where}. Check the path, or run `ctxbudget init`."
            )
        raise UserError(
            f"No {CONFIG_NAME} was found{where}, from {cwd} up to {os.path.dirname(paths[-1])}.",
            "Run `ctxbudget init` to write one.",
        )


@contextlib.contextmanager
def open_any_project(config: str | None, cwd: str, *, run_programs: bool) -> Iterator[Project]:
    """Like `open_project`, but a repository with no ceilings.toml has an empty config."""
    with contextlib.ExitStack() as cleanup:
        if config or any(map(os.path.lexists, candidates(cwd))):
            yield cleanup.enter_context(open_project(config, cwd, run_programs=run_programs))
        else:
            yield unconfigured_project(cwd, cleanup)


def unconfigured_project(cwd: str, cleanup: contextlib.ExitStack) -> Project:
    """The repository around a folder, with an empty config."""
    repository = Repository(repository_root(cwd) or cwd, cleanup, run_programs=False)
    return Project(repository, Config(), repository.working_tree(), None)


def _inside(repository: Repository, folder: str) -> str:
    home, folder = os.path.join(repository.home, ""), os.path.realpath(folder)
    return name_of(folder[len(home) :]).replace(os.sep, "/") if folder.startswith(home) else ""


def read_config(tree: Tree, name: str) -> Parsed | None:
    if tree.locate(name).kind == "missing":
        return None
    return parse(tree.text(name), name, VOCABULARY)
