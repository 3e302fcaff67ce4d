"""Trees opened in this process, and random paths and patterns."""

import contextlib

from hypothesis import strategies as st
from wcmatch import glob as reference

from pytest_ctxbudget.trees.globs import glob
from pytest_ctxbudget.trees.repository import Repository

FLAGS = reference.GLOBSTAR | reference.DOTGLOB | reference.CASE | reference.FORCEUNIX

NAMES = ["a", "b", "ab", "ba", ".a", "A", "a.b", "a b", "a-", "é"]
PATHS = st.lists(st.sampled_from(NAMES), min_size=1, max_size=4).map("/".join)
TOKENS = ["a", "b", "*", "*", "?", "[ab]", "[!a]", "[^b]", "[a-c]", "[]a]", "[a-]", ".a", "A", "é"]
_SEGMENT = st.lists(st.sampled_from(TOKENS), min_size=1, max_size=3).map("".join)
PATTERNS = st.lists(st.sampled_from(["**", "*"]) | _SEGMENT, min_size=1, max_size=4).map("/".join)


@contextlib.contextmanager
def opened(folder):
    with contextlib.ExitStack() as cleanup:
        yield Repository(str(folder), cleanup)


def checkout(folder):
    with opened(folder) as repository:
        return repository.working_tree()


def found(tree, pattern, **options):
    return [match.path for match in glob(tree, pattern, **options)]


def without_clashes(paths):
    """Those that can all be files at once."""
    return sorted({x for x in paths if not any(other.startswith(f"{x}/") for other in paths)})
