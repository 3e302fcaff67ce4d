"""Git's two lists of a working tree, asked for while Python is still importing.

Nearly every run needs both, and in a large repository git takes as long over them as the imports
do. So this module imports little.
"""

import contextlib
from collections.abc import Callable, Iterator

from pytest_ctxbudget.trees.git import Done, Git, repository_root

TRACKED = ("ls-files", "-z", "-t", "--stage")
# A user's own excludes count too: what they hide is never committed, so CI lacks it.
UNTRACKED = ("ls-files", "-z", "--others", "--exclude-standard")

_under_way: dict[object, Callable[[], Done]] = {}


@contextlib.contextmanager
def head_start(folder: str) -> Iterator[None]:
    """Start both lists of the repository around a folder, for the block's first index to take."""
    if root := repository_root(folder):
        git = Git(root)
        for question in (UNTRACKED, TRACKED):
            _under_way[git.identity(*question)] = git.start(*question)
    try:
        yield
    finally:
        _under_way.clear()


def started(git: Git, question: tuple[str, ...]) -> Callable[[], Done]:
    """Like `Git.start`. A list that is under way is given out once, as files may change after."""
    key = git.identity(*question)
    return _under_way.pop(key) if key in _under_way else git.start(*question)
