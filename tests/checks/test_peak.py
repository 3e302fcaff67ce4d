"""The tier `peak`: what a host sends, plus the most that work on one file adds."""

import json
import random

import pytest

from pytest_ctxbudget.hosts.later import added_by
from pytest_ctxbudget.model.limits import UNITS
from pytest_ctxbudget.project.opening import open_project
from pytest_ctxbudget.project.snapshots import snapshot
from tests.cli.test_edit import edit

HOST = "hosts.claude-code"
WORDS = "Keep each change small and test it. "


def rule(glob, body=WORDS * 100):
    return f"---\npaths: {json.dumps([glob])}\n---\n{body}\n"


@pytest.fixture
def app(project):
    """A repository with a large rule for Python, of which it has no file yet."""
    project.env.pop("CLAUDE_PROJECT_DIR", None)
    files = {
        "CLAUDE.md": "Be brief.\n",
        ".claude/rules/python.md": rule("**/*.py"),
        "web/CLAUDE.md": WORDS,
        "web/src/page.ts": "export {}\n",
        ".gitignore": "build/\n*.gen.py\n",
    }
    project.write(files).config("[hosts.claude-code]\npeak.max_bytes = 2_000\n").commit()
    return project


def test_a_failure_names_the_file_and_what_it_brings(app):
    assert app.cli("check").code == 0
    run = app.write({"web/src/tool.py": "pass\n"}).gate()
    assert run.failed == {HOST}
    assert "when it works on web/src/tool.py" in run.messages(HOST, "fail")
    assert ".claude/rules/python.md" in run.output
    added = run[HOST]["peaks"]["bytes"]["parts"]
    assert {part["path"] for part in added if part["file"]} == {
        ".claude/rules/python.md",
        "web/CLAUDE.md",
    }
    sent = run.figure(HOST, tier="sent")
    assert run.figure(HOST, tier="peak") == sent + sum(part["bytes"] for part in added)


def test_a_read_of_a_nested_file_does_not_add_it_again(app):
    def added(path):
        hosts = json.loads(app.cli("explain", path, "--format", "json").stdout)["hosts"]
        return [part["path"] for part in hosts["claude-code"]["parts"]]

    app.write({"web/src/CLAUDE.md": WORDS})
    assert added("web/src/CLAUDE.md") == ["web/CLAUDE.md"]
    assert added("web/CLAUDE.md") == []


def test_a_folder_with_nothing_but_instructions_is_limited(app):
    run = app.write({"api/CLAUDE.md": WORDS * 100}).cli("check")
    assert run.code == 1
    assert "when it works on api" in run.output


def test_ignored_and_deleted_files_add_nothing(app):
    app.write({"tool.py": "pass\n"}).commit()
    app.write({"tool.py": None, "build/a.py": "pass\n", "web/a.gen.py": "pass\n"})
    assert app.cli("check").code == 0


def test_each_unit_has_its_own_worst_file(app):
    app.write({"tool.py": "pass\n", "web/CLAUDE.md": "a\n" * 50})
    app.config("[hosts.claude-code]\npeak.max_bytes = 2_000\npeak.max_lines = 40\n")
    run = app.cli("check")
    assert "bytes when it works on tool.py" in run.output
    assert "lines when it works on web/" in run.output
    assert "web/CLAUDE.md" in run.output
    assert ".claude/rules/python.md" in run.output


@pytest.mark.parametrize("limit", ["max_growth_tokens = 50", "max_bytes = 2_000"])
def test_a_new_source_file_fails_the_changed_gate(app, limit):
    app.config(f"[hosts.claude-code]\npeak.{limit}\n").commit()
    app.branch().write({"tool.py": "pass\n"}).commit()
    run = app.gate("--ctxbudget-base=main", "--ctxbudget-changed")
    assert run.failed == {HOST}
    assert "tool.py" in run.messages(HOST, "fail")


def test_an_old_excess_is_inherited_until_it_grows(app):
    app.write({"tool.py": "pass\n"}).commit()
    app.branch().write({"other.py": "pass\n"}).commit()
    assert app.gate("--ctxbudget-base=main", "--ctxbudget-changed").code == 0
    app.write({"web/both.py": "pass\n"}).commit()
    assert app.gate("--ctxbudget-base=main", "--ctxbudget-changed").failed == {HOST}


def test_dropping_a_growth_limit_does_not_help_the_same_change(app):
    app.config("[hosts.claude-code]\npeak.max_growth_bytes = 100\n").commit()
    app.branch().write({"tool.py": "pass\n"})
    app.config("[hosts.claude-code]\nsent.max_bytes = 9_000\n").commit()
    assert "the base's growth limit" in app.gate("--ctxbudget-base=main").messages(HOST, "fail")


def test_a_raised_ceiling_is_told(app):
    app.branch().config("[hosts.claude-code]\npeak.max_bytes = 9_000\n").commit()
    assert "peak.max_bytes" in app.report("--base", "main").messages("changes")


def test_check_of_a_path_finds_the_host(app):
    app.write({"tool.py": "pass\n"})
    assert app.cli("check", "tool.py").code == 1
    assert app.cli("check", ".claude/rules/python.md").code == 1
    assert app.cli("check", ".gitignore").code == 0


def test_the_edit_hook_tells_of_a_grown_file_and_of_a_new_match(app):
    assert "peak ceiling" in edit(app, "web/CLAUDE.md", WORDS * 100)
    app.write({"web/CLAUDE.md": WORDS})
    assert edit(app, "web/src/other.ts", "export {}\n") == ""
    assert "This new file brings in instructions" in edit(app, "tool.py", "pass\n")


def test_history_follows_source_files(app):
    app.write({"a/b/c/d/e/tool.py": "pass\n"}).commit()
    app.write({"a/b/c/d/e/tool.py": None, "a/b/c/d/e/tool.rs": "\n"}).commit()
    [series] = json.loads(app.cli("history", "--format", "json").stdout)["budgets"]
    first, second, third = (point["tiers"]["peak"]["bytes"] for point in series["points"])
    assert first == third < 2_000 < second


def test_tighten_lowers_the_ceiling_to_the_peak(app):
    assert app.cli("tighten").changed == {"ceilings.toml"}
    assert app.cli("check").code == 0
    assert app.append("web/CLAUDE.md", WORDS * 10).cli("check").code == 1


def test_a_file_that_the_limit_reaches_is_budgeted(app):
    app.config("[hosts.claude-code]\npeak.max_bytes = 9_000\n[unbudgeted]\n")
    unreached = [found["path"] for found in app.report()["unbudgeted"]["findings"]]
    assert unreached == [".claude/rules/python.md"]
    assert app.write({"tool.py": "pass\n"}).report()["unbudgeted"]["findings"] == []


@pytest.mark.parametrize(("tier", "code"), [("sent", 0), ("peak", 1)])
def test_the_record_has_peak_only_under_a_limit(app, tier, code):
    app.config(f'[hosts.claude-code]\n{tier}.max_bytes = 9_000\n[record]\npath = "record.json"\n')
    assert app.cli("update").code == 0
    assert app.write({"tool.py": "pass\n"}).cli("check").code == code


def test_only_a_host_has_the_tier(app):
    run = app.config('[files."CLAUDE.md"]\npeak.max_bytes = 10\n').cli("check")
    assert "is not a tier of files" in run.output


@pytest.mark.parametrize(
    ("dirs", "warned"),
    [("", "hosts.codex"), ('"apps"', "hosts.codex"), ('"apps/web"', "hosts.codex/apps/web")],
)
def test_a_cap_is_checked_once_for_every_folder(project, dirs, warned):
    project.write({"AGENTS.md": WORDS * 800, "apps/web/AGENTS.md": WORDS * 200})
    further = f"dirs = [{dirs}]\n" if dirs else ""
    run = project.config(f"[hosts.codex]\nsent.max_bytes = inf\n{further}").report()
    told = [label for label in run.statuses if "32,768 bytes" in run.messages(label, "warn")]
    assert told == [warned]
    assert run.messages(warned).count("of apps/web/AGENTS.md") == 1


_FOLDERS = ("a", "b", "lib", "pkg", "src", "Web", "[id]", ".hidden")
_NAMES = (
    "x.py",
    "y.py",
    "x.test.ts",
    "y.ts",
    "Z.TS",
    "test_x.py",
    "Makefile",
    "run",
    ".env",
    ".py",
)
_GLOBS = (
    *("*.py", "**/*.ts", "**/*.test.ts", "src/**", "a/**/*.{py,ts}", "a/*", "/b/*.py", "Web/**"),
    *("**/test_*", "**/y.py", "Makefile", "**/[xz].*", "**/?.ts", r"**/\[id\]/**", "!**/y.*", "*"),
)
_HOSTS = ("claude-code", "codex", "copilot", "cursor", "gemini", "opencode")


def random_repository(chance):
    def folder():
        return "".join(f"{name}/" for name in chance.choices(_FOLDERS, k=chance.randrange(6)))

    def text():
        return "Word.\n" * chance.randrange(1, 20) + WORDS * chance.randrange(10)

    folders = [folder() for _ in range(12)]
    files = {"CLAUDE.md": text(), "AGENTS.md": text(), "GEMINI.md": text()}
    files |= {chance.choice(folders) + chance.choice(_NAMES): "\n" for _ in range(40)}
    for _ in range(6):
        name = chance.choice(["CLAUDE.md", "AGENTS.md", "GEMINI.md"])
        files[chance.choice(folders) + name] = text()
    for number in range(chance.choice([0, 3, 8])):
        globs = chance.sample(_GLOBS, chance.randrange(1, 3))
        home = chance.choice(["", "", chance.choice(folders)])
        front = f"paths: {json.dumps(globs)}\nglobs: {json.dumps(globs)}"
        for path in (f".claude/rules/{number}.md", f".cursor/rules/{number}.mdc"):
            files[home + path] = f"---\n{front}\n---\n{text()}"
    return files


@pytest.mark.parametrize("revision", [None, "HEAD"])
@pytest.mark.parametrize("seed", range(10))
def test_peak_is_the_largest_that_any_file_adds(project, seed, revision):
    files = random_repository(random.Random(seed))
    config = "".join(f"[hosts.{host}]\npeak.max_tokens = inf\n" for host in _HOSTS)
    project.write(files).config(config).commit()
    with open_project(None, str(project.root), revision) as opened:
        head = snapshot(opened.config, opened.tree, opened.meter())
        for measured in head.measured:
            sent, totals = measured.budget.sent, {}
            # A folder stands for its first new file, where it holds nothing but instructions.
            folders = [read.path for read in measured.budget.reads if read.path not in files]
            for path in (*files, *folders, "ceilings.toml"):
                added = added_by(measured.budget, head.tree, path)
                parts = (*sent, *(part._replace(tier="sent") for part in added))
                plain = measured.budget._replace(parts=(), sent=parts).with_reads(())
                totals[path] = head.meter.measure([plain])[0].tiers["sent"]
            for unit in UNITS:
                largest = max(total.of(unit) for total in totals.values())
                assert measured.tiers["peak"].of(unit) == largest, measured.budget.label
                if measured.peaks:
                    assert totals[measured.peaks[unit].path].of(unit) == largest


def test_a_report_has_no_empty_peak_column_for_subagents(project):
    agent = "---\nname: lead\ndescription: Leads.\n---\nLead.\n"
    project.write({".claude/agents/lead.md": agent, "CLAUDE.md": "Be brief.\n"})
    text = project.config('[roles."*"]\ndiscover = true\nmax_tokens = 500').cli("report").stdout
    [titles] = [line.split() for line in text.splitlines() if line.startswith("roles ")]
    assert titles[-2:] == ["sent", "headroom"]
