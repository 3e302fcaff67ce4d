"""The repository around a ceilings.toml, and the trees that it can give."""

import contextlib
import functools
import os

from pytest_ctxbudget.model.errors import UserError
from pytest_ctxbudget.system.scratch import temporary_folder
from pytest_ctxbudget.trees.git import Git, open_git, repository_root
from pytest_ctxbudget.trees.index import Index, LoanedIndex
from pytest_ctxbudget.trees.nodes import DiskNode, Node, graft, name_of
from pytest_ctxbudget.trees.objects import Objects, open_objects
from pytest_ctxbudget.trees.tree import Origin, Tree


class Repository:
    """Outside git, the folder of ceilings.toml is the repository."""

    def __init__(self, directory: str, cleanup: contextlib.ExitStack) -> None:
        self.directory = os.path.realpath(directory)
        self.cleanup = cleanup
        root = repository_root(self.directory)
        self.home = root or self.directory
        self.git = open_git(root) if root else None
        self.index = Index(self.git)
        self._relative = os.path.relpath(self.directory, self.home)
        self.folder = "" if self._relative == "." else name_of(self._relative).replace(os.sep, "/")

    @functools.cached_property
    def objects(self) -> Objects:
        return self.cleanup.enter_context(open_objects(self.require_git()))

    def require_git(self) -> Git:
        if self.git is None:
            raise UserError(
                f"{self.directory} is not in a git repository, or git is not installed.",
                "A base, a head and history are read from git. Run this in a clone.",
            )
        return self.git

    def working_tree(self) -> Tree:
        origin = Origin(
            self.home, self.folder, lambda: self.directory, self.index, {self.home: ""}, {}
        )
        return Tree(DiskNode("folder", self.home), origin)

    def head_tree(self, commit: str) -> Tree:
        """A commit, with the checkout's ignored files and submodules, which no commit can hold."""
        tree, checkout = self.commit_tree(commit), self.working_tree()
        loans: dict[str, Node | None] = {}
        for path in self.index.loose_paths():
            folder, _, name = path.rpartition("/")
            own = tree.at(path)
            # A submodule is an empty folder in a commit.
            if own.real == path and (
                own.node is None or (own.kind == "folder" and not tree.listing(own))
            ):
                loans[path] = checkout.listing(checkout.at(folder)).get(name)
        origin = tree.origin._replace(git_index=LoanedIndex(self.index, loans))
        return Tree(graft(tree.root, loans), origin)

    def commit_tree(self, commit: str, cleanup: contextlib.ExitStack | None = None) -> Tree:
        """The commit is exported to disk only if a command has to run in it."""
        mounts = {self.home: ""}

        @functools.cache
        def directory() -> str:
            export = (cleanup or self.cleanup).enter_context(temporary_folder())
            folder = os.path.normpath(os.path.join(export, self._relative))
            try:
                self.objects.export(commit, export)
                os.makedirs(folder, exist_ok=True)
            except OSError as error:
                raise UserError(
                    f"Commit {commit[:7]} could not be written to {export}: {error.strerror}.",
                    "Free some space there, or set TMPDIR to another folder.",
                ) from None
            mounts[export] = ""
            return folder

        origin = Origin(self.home, self.folder, directory, Index(), mounts, {})
        return Tree(self.objects.root(commit), origin)
