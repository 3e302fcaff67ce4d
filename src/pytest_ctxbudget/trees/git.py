"""Running git, in ways that never write to the user's repository."""

import os
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence

from pytest_ctxbudget.model.errors import RepositoryError, UserError
from pytest_ctxbudget.system.programs import NAMED_GIT_DIR, NAMED_WORK_TREE, environment

Done = subprocess.CompletedProcess[bytes]


class Git:
    """Git, run in the folder `home`. Every git process starts here.

    Each run gets `options` before its verb, and `variables` on top of the usual ones.
    """

    def __init__(
        self,
        home: str,
        options: Sequence[str] = (),
        variables: Mapping[str, str] | None = None,
        program: str = "git",
    ) -> None:
        self.home = home
        self._command = (program, *options)
        self._variables = variables or {}

    def attempt(self, *arguments: str, standard_input: bytes = b"") -> Done:
        """Run git to its end, and leave the exit code to the caller."""
        return subprocess.run(
            [*self._command, *arguments],
            cwd=self.home,
            env=self._environment(),
            input=standard_input,
            capture_output=True,
        )

    def converse(self, *arguments: str, may_fetch: bool) -> "subprocess.Popen[bytes]":
        """Start a git that answers each line of its input, until that is closed."""
        variables = self._environment()
        if not may_fetch:
            variables["GIT_NO_LAZY_FETCH"] = "1"
        return subprocess.Popen(
            [*self._command, *arguments],
            cwd=self.home,
            env=variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def start(self, *arguments: str) -> Callable[[], Done]:
        """Like `attempt`, in the background. The function that it gives waits for the result."""
        try:
            process = subprocess.Popen(
                [*self._command, *arguments],
                cwd=self.home,
                env=self._environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except OSError:
            return lambda: self.attempt(*arguments)  # Raises where that can be reported.
        outputs: list[bytes] = []
        reader = threading.Thread(target=lambda: outputs.extend(process.communicate()))
        reader.start()

        def wait() -> Done:
            reader.join()
            return subprocess.CompletedProcess(process.args, process.returncode, *outputs)

        return wait

    def identity(self, *arguments: str) -> object:
        """A key that is equal for two runs only if git would be asked the very same."""
        return self.home, self._command, arguments, frozenset(self._environment().items())

    def output(self, *arguments: str) -> bytes:
        """What git printed. A failure is raised."""
        return output_of(self.attempt(*arguments), arguments[0])

    def line(self, *arguments: str) -> str | None:
        """The answer, or `None` if git has none."""
        done = self.attempt(*arguments)
        return None if done.returncode else os.fsdecode(done.stdout).strip()

    def answer(self, *arguments: str) -> str | None:
        """As `line`, but `None` only where git says no. A failure is raised."""
        done = self.attempt(*arguments)
        if done.returncode not in (0, 1) or (done.returncode and b"error:" in done.stderr):
            raise _failure(arguments[0], done.stderr)
        return None if done.returncode else os.fsdecode(done.stdout).strip()

    def commit(self, ref: str) -> str | None:
        return self.line("rev-parse", "-q", "--verify", "--end-of-options", f"{ref}^{{commit}}")

    def is_shallow(self) -> bool:
        return self.line("rev-parse", "--is-shallow-repository") == "true"

    def _environment(self) -> dict[str, str]:
        variables = environment()
        variables |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1", "LC_ALL": "C"}
        if self.home == os.environ.get(NAMED_WORK_TREE):
            variables |= {"GIT_DIR": os.environ[NAMED_GIT_DIR], "GIT_WORK_TREE": self.home}
        variables.update(self._variables)
        return variables


def output_of(done: Done, verb: str) -> bytes:
    if done.returncode:
        raise _failure(verb, done.stderr)
    return done.stdout


def repository_root(folder: str) -> str | None:
    named = os.environ.get(NAMED_WORK_TREE)
    while folder != named and not has_repository(folder):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def has_repository(folder: str) -> bool:
    """Whether it has a `.git`, sound or not. An empty folder of that name is only a marker."""
    path = os.path.join(folder, ".git")
    try:
        return bool(os.listdir(path))
    except OSError:
        return os.path.lexists(path)


def open_git(home: str) -> Git:
    """Git for the repository whose root is `home`.

    One that git cannot open is an error: as a plain folder, it would give other figures.
    """
    git = open_inner_git(home)
    if git is None:
        raise cannot_open(home, "Its .git is incomplete, so git takes the repository around it.")
    return git


def open_inner_git(home: str) -> Git | None:
    """Like `open_git`, but `None` where git counts the folder as part of an outer repository."""
    git = Git(home)
    try:
        done = git.attempt("rev-parse", "--is-inside-work-tree", "--show-prefix")
    except OSError as error:
        raise git_missing(home, error.strerror) from None
    if done.returncode:
        raise cannot_open(home, done.stderr.decode("utf-8", "replace"))
    in_work_tree, _, prefix = done.stdout.partition(b"\n")
    if in_work_tree.strip() != b"true":
        raise cannot_open(home, "Its core.bare or core.worktree says that this is no work tree.")
    return None if prefix.strip() else git


def cannot_open(home: str, reason: str) -> RepositoryError:
    return RepositoryError(
        f"git cannot open the repository at {home}, so nothing was measured.",
        *(line.strip() for line in reason.splitlines()[:8] if line.strip()),
        "Mend that until `git status` works there, upgrade git, or clone again. "
        "If it is only a copy of the files, delete its .git.",
    )


def git_missing(home: str, reason: str | None) -> RepositoryError:
    return RepositoryError(
        f"{home} is a git repository, but git could not be started: {reason}.",
        "Install git, or put it on the PATH. Only git can tell which files a clone has.",
    )


def _failure(verb: str, stderr: bytes) -> UserError:
    return UserError(f"`git {verb}` failed:", *stderr.decode("utf-8", "replace").split("\n")[:8])
