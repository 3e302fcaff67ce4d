"""What Claude Code sends to a subagent."""

import json

import pytest

from pytest_ctxbudget.gate.evaluation import run_gate
from pytest_ctxbudget.project.opening import open_project
from pytest_ctxbudget.render.report.json_reader import read_report
from tests.budgets.hosts.cases import skill


@pytest.mark.parametrize(
    ("meta", "sent"),
    [
        ({}, "OWN RULE LISTED"),
        ({"omitClaudeMd": "true"}, "OWN LISTED"),
        ({"tools": "Read", "skills": "a, b"}, "OWN RULE PRELOADED COMMAND"),
    ],
)
def test_a_subagent_is_sent_bodies_and_the_listing_if_it_can_use_skills(project, meta, sent):
    project.write(
        {
            "CLAUDE.md": "RULE",
            ".claude/agents/one.md": skill("one", "FRONT", body="OWN", **meta),
            ".claude/skills/a/SKILL.md": skill("a", "LISTED", body="PRELOADED"),
            ".claude/commands/b.md": skill("b", body="COMMAND"),
        }
    ).config("""
        [roles."*"]
        find = ".claude/agents/{name}.md"
        host = "claude-code"
        max_bytes = inf
    """)
    with open_project(None, str(project.root)) as opened:
        (role,) = run_gate(opened).head.measured
    text = " ".join(part.text for part in role.budget.sent)
    words = ("FRONT", "OWN", "RULE", "LISTED", "PRELOADED", "COMMAND")
    assert [word for word in words if word in text] == sent.split()


def sent_bytes(project, files):
    report = project.write(files).config("[hosts.claude-code]\nsent.max_bytes = inf").report()
    return report["hosts.claude-code"]["tiers"]["sent"]["bytes"]


@pytest.mark.parametrize(
    ("path", "name", "entry", "replaced"),
    [
        (".claude/skills/simplify/SKILL.md", "simplify", "- simplify: {}\n", 191),
        (".claude/commands/run.md", "run", "- run: {}\n", 369),
        (".claude/agents/a.md", "Plan", "- Plan: {} (Tools: All tools)\n", 365),
        (".claude/skills/tidy/SKILL.md", "simplify", "- tidy (simplify): {}\n", 0),
    ],
)
def test_an_entry_adds_only_its_excess_over_the_built_in_one(project, path, name, entry, replaced):
    about = "a" * 500
    assert sent_bytes(project, {path: skill(name, about)}) == len(entry.format(about)) - replaced


@pytest.mark.parametrize(
    ("settings", "saved"),
    [
        ('{"attribution": {"commit": "", "pr": ""}}', 583),
        ('{"attribution": {"commit": ""}}', 88),
        ('{"includeCoAuthoredBy": false}', 583),
        ('{"includeCoAuthoredBy": false, "attribution": {"commit": "By us"}}', 50),
        ('{"skillOverrides": {"dataviz": "off", "loop": "name-only"}}', 1798),
    ],
)
def test_what_a_setting_removes_is_subtracted(project, settings, saved):
    before = sent_bytes(project, {"CLAUDE.md": "Be brief.\n" * 200})
    assert sent_bytes(project, {".claude/settings.json": settings}) == before - saved


def test_an_entry_that_is_shorter_than_the_built_in_one_is_a_saving(project):
    before = sent_bytes(project, {"CLAUDE.md": "Be brief.\n" * 200})
    after = sent_bytes(project, {".claude/skills/run/SKILL.md": skill("run", "Runs.")})
    assert after == before + len("- run: Runs.\n") - 369


def test_sent_is_never_below_zero_and_is_the_sum_of_its_parts(project):
    project.write({f".claude/skills/{name}/SKILL.md": skill(name) for name in ("run", "loop")})
    report = project.config("[hosts.claude-code]\nsent.max_bytes = inf").report()
    assert json.loads(report.stdout)["always_on"]["hosts"]["claude-code"]["billed"]["tokens"] == 0
    host = report["hosts.claude-code"]
    parts = [part for part in host["parts"] if part["tier"] == "sent"]
    for unit in ("bytes", "tokens"):
        assert host["tiers"]["sent"][unit] == sum(part[unit] for part in parts) == 0
    assert host["tiers"]["sent"]["files"] == 2


def test_a_report_with_a_saving_can_be_read_back(project):
    project.write({"CLAUDE.md": "Be brief.\n" * 200, ".claude/skills/run/SKILL.md": skill("run")})
    project.config("[hosts.claude-code]\nsent.max_bytes = inf").commit()
    [host] = read_report(project.report("--base", "main").stdout.encode(), "report.json").budgets
    [saving] = [part for part in host.parts if part.path == "(built-in skill run)"]
    assert saving.size.bytes == saving.base.bytes == -369


def test_a_built_in_skill_that_is_turned_off_is_not_replaced(project):
    before = sent_bytes(project, {".claude/settings.json": '{"disableBundledSkills": true}'})
    after = sent_bytes(project, {".claude/skills/run/SKILL.md": skill("run", "Runs.")})
    assert after == before + len("- run: Runs.\n")
