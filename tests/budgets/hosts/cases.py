"""Many small repositories in one run: each case is a folder that the host starts in."""

import re
from typing import NamedTuple

import pytest

from tests.support import Project, prompt


class Link(str):
    """A symlink to this target."""


class Case(NamedTuple):
    """All that a start must load and say. Paths are relative to the case's folder."""

    files: dict[str, str | bytes]
    always: str | dict[str, str] = ""
    """The files that load at start-up, or the text that is counted for each."""
    listed: dict[str, str] | None = None
    """The entry that each listed file has."""
    later: str = ""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    failures: tuple[str, ...] = ()


def skill(name, description="Does a job.", **meta):
    return prompt(description, name=name, **meta)


def chain_of_imports(first, count):
    """`first` imports 1.md, which imports 2.md, and so on."""
    names = [first, *(f"{number}.md" for number in range(1, count + 1))]
    return {name: f"@{number}.md" for number, name in enumerate(names[:-1], 1)} | {names[-1]: "End"}


def write(project, files, folder="."):
    for path, content in files.items():
        if isinstance(content, Link):
            project.link(f"{folder}/{path}", content)
        else:
            project.write({f"{folder}/{path}": content})
    return project


def report_fixture(host, cases):
    @pytest.fixture(scope="module")
    def report(tmp_path_factory, environment):
        project = Project(tmp_path_factory.mktemp(host) / "project", dict(environment))
        for name, case in cases.items():
            write(project, case.files, name)
        project.config(f"""
            tokenizer = "bytes/4"
            [hosts.{host}]
            dirs = ["*"]
            optional = true
            full.max_bytes = inf
        """)
        project.commit()
        return project.report()

    return report


def check(report, host, name, case):
    budget = report[f"hosts.{host}/{name}"]
    parts = [part | {"path": part["path"].removeprefix(f"{name}/")} for part in budget["parts"]]

    def sizes(tier, listing):
        return sorted(
            (part["path"], part["bytes"])
            for part in parts
            if part["tier"] == tier and part["reason"].endswith(" listing") == listing
        )

    def expected(texts):
        return sorted((path, len(text.encode())) for path, text in texts.items())

    if isinstance(case.always, dict):
        assert sizes("selected", False) == expected(case.always)
    else:
        assert [path for path, _ in sizes("selected", False)] == sorted(case.always.split())
    assert sizes("listing", True) == sizes("selected", True) == expected(case.listed or {})
    assert sorted(x["path"] for x in parts if x["tier"] == "full") == sorted(case.later.split())
    for level, wanted in (("note", case.notes), ("warn", case.warnings), ("fail", case.failures)):
        found = (x["message"] for x in budget["findings"] if x["level"] == level)
        said = [re.sub(rf"(?<!\S){name}/", "", message) for message in found]
        assert len(said) == len(wanted), said
        for words in wanted:
            assert any(words in message for message in said), said
