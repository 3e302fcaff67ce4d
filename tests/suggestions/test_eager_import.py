import pytest

from pytest_ctxbudget.suggestions.rules.eager_import import find
from tests.suggestions.proposing import always_loaded, carry_out, hosts, proposed
from tests.support import T


@pytest.mark.parametrize(("host", "path"), [("claude-code", "CLAUDE.md"), ("gemini", "GEMINI.md")])
def test_each_import_of_a_large_file_becomes_a_pointer(project, host, path):
    project.write({path: "# Notes\n@docs/api.md\n\nSee @docs/api.md too.\n", "docs/api.md": T})
    (candidate,) = proposed(hosts(project, host), find)
    assert (candidate.path, candidate.line, candidate.mechanical) == (path, 2, False)
    carry_out(project, candidate)
    assert project.read(path) == (
        "# Notes\nRead `docs/api.md` when the task needs it.\n\nSee `docs/api.md` too.\n"
    )
    assert "docs/api.md" not in always_loaded(project, host)


def test_the_pointer_takes_its_topic_from_the_title(project):
    project.write({"CLAUDE.md": "- @a.md\n", "a.md": f"# Billing\n\n{T}"})
    (candidate,) = proposed(hosts(project, "claude-code"), find)
    carry_out(project, candidate)
    assert project.read("CLAUDE.md") == '- Read `a.md` when the task touches "Billing".\n'


def test_two_imports_on_a_line_are_two_suggestions(project):
    project.write({"CLAUDE.md": "See @a.md and @a.md.txt\n", "a.md": T, "a.md.txt": T})
    first, _ = proposed(hosts(project, "claude-code"), find)
    carry_out(project, first)
    assert project.read("CLAUDE.md") == "See `a.md` and @a.md.txt\n"


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": "@a.md\n", "a.md": "Small.\n"},
        {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": T},
        {".claude/CLAUDE.md": "@../AGENTS.md\n", "AGENTS.md": T},
        {"CLAUDE.md": "@a.md\n", "a.md": f"{T}\nNever commit secrets.\n"},
        {"CLAUDE.md": "@a.md\n", "a.md": f"{T}\n@b.md\n", "b.md": "Do not push.\n@a.md\n"},
        {"CLAUDE.md": "```\n@a.md\n```\n@gone.md\n", "a.md": T},
    ],
    ids=[
        "small",
        "shared-instructions",
        "shared-from-a-folder",
        "prohibition",
        "imported-one",
        "no-import",
    ],
)
def test_other_imports_are_left(project, files):
    assert proposed(hosts(project.write(files), "claude-code"), find) == []
