import json
import os
import random
import subprocess
import sys

import pytest

from pytest_ctxbudget.gate.evaluation import evaluate
from tests.support import T, prompt

CONFIG = """
[skills."*"]
find = ".claude/skills/{name}/SKILL.md"
max_tokens = 9_000
[files."**/CLAUDE.md"]
max_tokens = inf
[groups.all]
of = ["skills.*"]
max_tokens = inf
[hosts.claude-code]
max_tokens = inf
"""
PATHS = [
    *(f".claude/skills/{name}/{file}" for name in "ab" for file in ("SKILL.md", "refs/more.md")),
    *("CLAUDE.md", "sub/CLAUDE.md", ".claude/rules/r.md", "docs/a.md", "docs/b.md", "app.py"),
]


def history(project, *arguments):
    run = project.cli("history", "--format", "json", *arguments)
    assert (run.code, run.changed, run.stderr) == (0, set(), "")
    return json.loads(run.stdout)


def test_every_commit_equals_a_separate_measurement(project):
    """What is carried over from one commit to the next must never be out of date."""

    chance = random.Random(7)
    project.config(CONFIG).write({"CLAUDE.md": T}).commit()
    for step in range(60):
        path = project.root / chance.choice(PATHS)
        existed = path.is_symlink() or path.exists()
        path.unlink(missing_ok=True)
        if step % 9 == 8:
            project.link(path, os.path.relpath(project.root / "docs/b.md", path.parent))
        elif not existed or chance.random() < 0.7:
            body = chance.choice(["@docs/a.md", "See docs/b.md", ""]) + " word" * step
            project.write({path: prompt("about " * chance.randrange(1, 4), body)})
        project.commit()
    result = history(project)
    assert len(result["commits"]) == 61
    current = {}
    for revision in (commit["revision"] for commit in result["commits"]):
        for budget in result["budgets"]:
            for point in (x for x in budget["points"] if x["revision"] == revision):
                current[budget["kind"], budget["name"]] = point["tiers"]
        report = evaluate(cwd=str(project.root), head=revision).report
        separate = {
            (x.kind, x.name): {k: v._asdict() for k, v in x.tiers.items()}
            for x in report.budgets
            if x.parts
        }
        assert {key: x for key, x in current.items() if x and x["full"]["files"]} == separate


def files_at_each_point(project):
    (budget,) = history(project)["budgets"]
    return [point["tiers"]["full"]["files"] for point in budget["points"]]


def test_a_file_is_found_in_a_folder_that_came_with_other_files(project):
    project.config('[files."**/CLAUDE.md"]\nmax_tokens = inf').commit()
    project.write({"new/app.py": T}).commit()
    project.write({"new/CLAUDE.md": T}).commit()
    assert files_at_each_point(project) == [0, 1]


def test_a_link_counts_once_its_target_comes(project):
    project.config('[groups.all]\nloads = ["CLAUDE.md"]\nmax_tokens = inf')
    project.link("CLAUDE.md", "notes.txt").commit()
    project.write({"notes.txt": T}).commit()
    assert files_at_each_point(project) == [0, 1]


@pytest.fixture
def grown(project):
    project.config('[files."*.md"]\nmax_tokens = 2_000').write({"a.md": T}).commit("Start")
    project.branch().write({"a.md": T * 9}).commit("Only on the branch")
    project.write({"a.md": T * 3}).commit("Also on the branch")
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "Merge @team | \x1b[31m" + "long " * 20, "change")
    project.write({"a.md": b"\xff"}).commit("Break")
    project.write({"a.md": T * 2}).commit("Trim")
    return project


def test_first_parents_give_the_points_and_the_largest_moves(grown):
    (budget,) = history(grown)["budgets"]
    tokens = [point["tiers"] and point["tiers"]["selected"]["tokens"] for point in budget["points"]]
    assert tokens == [500, 1500, None, 1000]
    assert [move["tokens"] for move in budget["moves"]] == [1000, -500]


def test_max_count_keeps_the_latest_commits(grown):
    assert [commit["subject"] for commit in history(grown, "--max-count", "2")["commits"]] == [
        "Break",
        "Trim",
    ]


def test_text_fits_a_terminal(grown):
    text = grown.cli("history").stdout
    assert "files.a.md    500    1,500  1,000    +500" in text
    assert "\x1b" not in text
    assert max(map(len, text.splitlines())) <= 80


def test_markdown_keeps_a_subject_as_text(grown):
    run = grown.cli("history", "--format", "markdown", "--output", "out/history.txt")
    assert run.changed == {"out/history.txt"}
    assert "`Merge @team | \\x1b[31m" in grown.read("out/history.txt")


def test_html_has_a_chart(grown):
    assert "<svg" in grown.cli("history", "--format", "html").stdout


def test_the_output_may_not_replace_a_measured_file(grown):
    assert grown.cli("history", "--output", "a.md").code == 2


def test_a_roster_from_a_command_is_asked_in_each_commit(project):
    command = json.dumps([sys.executable, "-c", "print(open('roster.json').read())"])
    project.config(f'[roles."*"]\nfind_command = {command}\nmax_tokens = inf')
    for roster in ('{"a": {"file": "a.md"}}', "broken", '{"a": {"loads": ["a.md", "b.md"]}}'):
        project.write({"a.md": T, "b.md": T, "roster.json": roster}).commit()
    (budget,) = history(project)["budgets"]
    assert [x["tiers"] and x["tiers"]["selected"]["tokens"] for x in budget["points"]] == [
        500,
        None,
        1000,
    ]


def test_it_says_when_history_is_missing(grown):
    grown.git("clone", "-q", "--depth=1", grown.root.as_uri(), "clone")
    text = (
        grown.config('[files."new.md"]\nmax_bytes = 1', "clone/ceilings.toml")
        .cli("history", cwd="clone")
        .stdout
    )
    assert "This clone is shallow" in text
    assert "No commit holds" in text


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_shows_progress(grown):
    reader, terminal = os.openpty()
    command = [sys.executable, "-m", "pytest_ctxbudget", "history"]
    subprocess.run(
        command, cwd=grown.root, env=grown.env, stdout=subprocess.PIPE, stderr=terminal, check=True
    )
    assert [line.strip() for line in os.read(reader, 1000).decode().splitlines()] == [
        "Reading the history",
        *(f"Measuring commit {number} of 4" for number in (1, 2, 3)),
        "Counting the tokens",
        "",
    ]
    os.close(reader)
    os.close(terminal)
