"""A host starting in one folder: the steps that every host's rules are made of."""

import collections
import functools
import posixpath
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pytest_ctxbudget.budgets.collector import Collector
from pytest_ctxbudget.budgets.listing import Listing
from pytest_ctxbudget.markdown.frontmatter import Frontmatter
from pytest_ctxbudget.markdown.pointers import is_document
from pytest_ctxbudget.model.budgets import Finding
from pytest_ctxbudget.model.config import TARGET
from pytest_ctxbudget.model.words import some
from pytest_ctxbudget.trees.globs import glob
from pytest_ctxbudget.trees.patterns import escape, excluded

ALWAYS = "selected"
SOMETIMES = "full"


class Prompt(NamedTuple):
    """A skill, a command, an agent or a rule."""

    path: str
    text: str
    front: Frontmatter

    @property
    def body(self) -> str:
        return self.text[self.front.end :]

    @property
    def stem(self) -> str:
        return posixpath.basename(self.path).rpartition(".")[0]

    @property
    def folder_name(self) -> str:
        return posixpath.basename(posixpath.dirname(self.path))


class Imports(NamedTuple):
    """How a host expands `@path`."""

    scan: Callable[[str], list[str]]
    hops: int | None
    clean: Callable[[str], str] = str
    """What the host does to a file's text before it is loaded."""
    exact: bool = False
    """Whether trailing punctuation is known to be part of the path."""
    skips: Callable[[str], bool] = lambda path: False


class Start:
    def __init__(self, into: Collector, folder: str, exclude: Sequence[str] | None = None) -> None:
        self.into = into
        self.tree = into.tree
        self.folder = folder
        self._exclude = exclude
        self._missed: dict[str, None] = {}
        self._listed: set[str] = set()
        steps = (self.tree.rooted(folder) or "").split("/")
        # An install is a repository of its own.
        first = min(2, len(steps)) if steps[0] == TARGET else 0
        rooted = ("/".join(steps[:count]) for count in range(first, len(steps) + 1))
        self.chain = list(dict.fromkeys(map(self.tree.shown, rooted)))
        """Each folder from the repository's root down to this one."""

    def existing(self, folders: Sequence[str], *names: str) -> list[str]:
        paths = [self.tree.join(folder, name) for folder in folders for name in names]
        self._missed |= dict.fromkeys(paths)
        present = (x for x in paths if self.tree.locate(x).kind not in ("missing", "folder"))
        return [path for path in present if not self.tree.ignored(path)]

    def find(self, folders: Sequence[str], *patterns: str) -> list[str]:
        def search(pattern: str) -> list[str]:
            found = [match.path for match in glob(self.tree, pattern)]
            # A `**` that meets a link out of the repository has not found a prompt.
            ending = pattern.rpartition("*")[2]
            named = [path for path in found if "**" not in pattern or path.endswith(ending)]
            return [path for path in named if not self.tree.ignored(path)]

        globs = [f"{escape(folder)}/{pattern}" for folder in folders for pattern in patterns]
        searches = (self.tree.remember(("find", x), functools.partial(search, x)) for x in globs)
        return [path for found in searches for path in found]

    def below(self, *patterns: str) -> list[str]:
        """What lies in sub-folders, and loads only when the agent works there."""
        own = set(self.find([self.folder], *patterns))
        found = self.find([self.folder], *(f"**/{pattern}" for pattern in patterns))
        return [path for path in found if path not in own and not excluded(path, self._exclude)]

    def prompts(self, paths: Sequence[str]) -> Iterator[Prompt]:
        def read(path: str) -> tuple[Prompt | None, tuple[Finding, ...]]:
            reader = Collector(self.tree)
            text = reader.read(path, wild=True)
            prompt = None if text is None else Prompt(path, text, reader.frontmatter(path, text))
            return prompt, reader.findings

        for path in paths:
            prompt, findings = self.tree.remember(("prompt", path), functools.partial(read, path))
            self.into.report(*findings)
            if prompt:
                yield prompt

    def add(self, path: str, tier: str, reason: str, text: str) -> None:
        if tier == ALWAYS or not excluded(path, self._exclude):
            self.into.add_text(path, tier, reason, text)

    def add_listing(self, path: str, listing: Listing | str, what: str, tier: str = ALWAYS) -> None:
        real = self.tree.locate(path).real
        if real in self._listed:
            return
        self._listed.add(real)
        text = listing if isinstance(listing, str) else listing.text
        for each in ("listing", ALWAYS) if tier == ALWAYS else (tier,):
            self.into.add_text(path, each, f"{what} listing", text, "listing")

    def add_files(
        self, paths: Sequence[str], tier: str, reason: str, imports: Imports | None = None
    ) -> None:
        texts = ((path, self.into.read(path)) for path in paths)
        self.add_texts([(x, text) for x, text in texts if text is not None], tier, reason, imports)

    def add_texts(
        self, texts: Sequence[tuple[str, str]], tier: str, reason: str, imports: Imports | None
    ) -> None:
        """Breadth first, so that a file that two routes reach has the depth of the shorter."""
        pending = collections.deque((path, text, reason, 0) for path, text in texts)
        while pending:
            path, text, reason, hops = pending.popleft()
            if self.into.has(path) or (imports and imports.skips(path)):
                continue
            text = imports.clean(text) if imports else text
            self.add(path, tier, reason, text)
            if imports is None or not self.into.has(path):
                continue
            for target in self._imported(path, text, imports):
                if hops == imports.hops and not self.into.has(target):
                    self.into.note(f"{path} imports {target}, past {hops} hops. It does not load.")
                elif (imported := self.into.read(target, wild=True)) is not None:
                    pending.append((target, imported, f"imported by {path}", hops + 1))

    def what_is_near(self) -> str:
        for path in self._missed:
            folder, name = posixpath.split(path)
            for other in self.tree.listing(self.tree.locate(folder or ".")):
                if other == name and self.tree.ignored(path):
                    return f"Git ignores {path}."
                if other != name and other.lower() == name.lower():
                    return f"{posixpath.join(folder, other)} exists in another letter case."
        files = [path for path in self._missed if is_document(path)]
        return f"It looks for {some(files, 5)}, and for rules and skills."

    def _imported(self, path: str, text: str, imports: Imports) -> Iterator[str]:
        folder = posixpath.dirname(path)
        for written in dict.fromkeys(imports.scan(text)):
            bare = written if imports.exact else written.partition("#")[0].rstrip(".,;:!?)]*_")
            targets = [self.tree.join(folder, each) for each in dict.fromkeys([written, bare])]
            kinds = {self.tree.locate(target).kind: target for target in reversed(targets)}
            if written.startswith("~") or "outside" in kinds:
                self.into.note(f"{path} imports {written}, outside the repository. It is not read.")
            elif "file" in kinds and self.tree.ignored(kinds["file"]):
                self.into.note(f"{path} imports {written}, which git ignores. It is not counted.")
            elif "file" in kinds:
                yield kinds["file"]
            elif is_document(written.rstrip(".,;:!?)")):
                self.into.note(f"{path} imports {written}, which does not exist.")
