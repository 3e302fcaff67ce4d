import os
import re
import subprocess
import sys

import pytest

from pytest_ctxbudget import __version__
from pytest_ctxbudget.cli.arguments import VERBS
from tests.support import T, prompt

COMMAND = [sys.executable, "-m", "pytest_ctxbudget"]


@pytest.fixture
def project(project):
    project.write(
        {
            f"s/{'long-' * 12}name/SKILL.md": prompt(body=T),
            "s/pdf/SKILL.md": prompt(),
            "s/pdf/x.md": T,
        }
    )
    return project.config(
        '[skills."*"]\nfind = "s/{name}/SKILL.md"\nmax_tokens = 100\n[docs."d.md"]'
    )


def test_the_installed_command_prints_its_version(project):
    assert project.run("ctxbudget", "--version").stdout.strip() == f"ctxbudget {__version__}"


def test_help_lists_every_verb_once(project):
    listed = re.findall(r"^  ([a-z]+)  ", project.cli("--help").stdout, re.M)
    assert sorted(listed) == sorted(VERBS)


def test_help_leads_with_the_path_that_a_newcomer_takes(project):
    look, then = project.cli("--help").stdout.split("\n\n")[2:4]
    assert "`ctxbudget`, with no verb" in look
    assert [row.split()[0] for row in then.splitlines()[1:]] == ["suggest", "init", "check"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["init", "--headroom", "100"], "not a percentage from 1 to 99"),
        (["init", "--headroom", "0.2"], "such as 20"),
        (["tighten", "--headroom", "lots"], "not a percentage"),
        (["history", "--max-count", "0"], "not a whole number above 0"),
        (["usage", "--days", "99999999999"], "99999999999 is too large. The most is 2147483647"),
        (["history"], "not in a git repository"),
        (["--config", "none.toml", "report"], "none.toml does not exist"),
        (["report", "--output", "s/pdf/x.md"], "is measured or declared"),
        (["report", "--output", "d.md"], "is measured or declared"),
    ],
)
def test_errors_exit_2(project, arguments, expected):
    run = project.cli(*arguments)
    assert (run.code, run.changed) == (2, set())
    assert expected in run.stderr


def test_the_text_report_is_a_dry_run_whose_table_fits(project):
    project.commit()
    run = project.append("s/pdf/SKILL.md", "More.\n").cli("report", "--base", "main")
    assert (run.code, run.changed) == (0, set())
    assert "d.md does not exist" in run.stdout
    table = run.stdout.split("\n\n")[1].splitlines()
    assert table[0].split() == [
        "skills",
        "bytes",
        "listing",
        "selected",
        "full",
        "change",
        "headroom",
    ]
    assert table[1] == f"{'long-' * 12}name"
    assert table[3].split() == ["pdf", "45", "6", "12", "512", "+2", "88%"]
    assert max(map(len, table)) <= 80


def test_a_closed_pipe_is_quiet(project):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*COMMAND, "report"],
        cwd=project.root,
        env=project.env,
        stdout=writer,
        stderr=subprocess.PIPE,
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_an_error(project):
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [*COMMAND, "report"],
            cwd=project.root,
            env=project.env,
            stdout=full,
            stderr=subprocess.PIPE,
        )
    assert (done.returncode, done.stderr) == (
        2,
        b"ctxbudget: the output: No space left on device.\n",
    )
