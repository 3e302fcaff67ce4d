import pytest

from pytest_ctxbudget.suggestions.rules.listing import find
from tests.suggestions.proposing import always_loaded, carry_out, hosts, proposed
from tests.support import prompt

SKILL = ".claude/skills/digest/SKILL.md"
ON_REQUEST = prompt("Writes the digest. Use only when explicitly invoked.")
LONG = "Formats tables in reports. " * 20


def test_a_skill_that_a_person_starts_is_hidden(project):
    hosts(project.write({SKILL: ON_REQUEST, "CLAUDE.md": "See docs/digest.\n"}), "claude-code")
    (candidate,) = proposed(project, find)
    assert (candidate.path, candidate.mechanical) == (SKILL, False)
    carry_out(project, candidate)
    assert SKILL not in always_loaded(project, "claude-code")


def test_codex_is_told_in_its_own_way(project):
    path = ".agents/skills/digest/SKILL.md"
    text = "---\nname: digest\ndescription: Manual invocation only.\n---\nBody.\n"
    hosts(project.write({path: text, "AGENTS.md": "Hello.\n"}), "codex")
    (candidate,) = proposed(project, find)
    assert "agents/openai.yaml" in candidate.action
    carry_out(project, candidate)
    assert path not in always_loaded(project, "codex")


@pytest.mark.parametrize(
    "files",
    [
        {SKILL: prompt("Use when asked for a digest, or when a week has ended.")},
        {SKILL: prompt("Manual invocation only.", **{"user-invocable": "false"})},
        {SKILL: ON_REQUEST, "CLAUDE.md": "On Fridays, run `/digest`.\n"},
        {SKILL: ON_REQUEST, ".claude/skills/b/SKILL.md": prompt(body="Use the digest skill.\n")},
        {SKILL: ON_REQUEST, ".claude/agents/b.md": prompt(name="b", skills="digest")},
    ],
    ids=["own-occasion", "model-only", "instructions", "another-skill", "preloaded"],
)
def test_a_skill_that_the_model_needs_stays(project, files):
    assert proposed(hosts(project.write(files), "claude-code"), find) == []


def test_a_long_description_is_shortened(project):
    text = f"---\ndescription: >\n  {LONG}\n\n  {LONG}\nwhen_to_use: Often.\nmodel: a\n---\nBody.\n"
    (candidate,) = proposed(hosts(project.write({SKILL: text}), "claude-code"), find)
    assert "of 1,086 characters, with `when_to_use`. Shorten it to 200" in candidate.action
    carry_out(project, candidate)
    assert project.read(SKILL) == f'---\ndescription: "{LONG[:200]}"\nmodel: a\n---\nBody.\n'


def test_many_long_descriptions_are_one_suggestion(project):
    skills = {f".claude/skills/s{size}/SKILL.md": prompt(LONG + "a" * size) for size in range(30)}
    (candidate,) = proposed(hosts(project.write(skills), "claude-code"), find)
    assert {edit.path for edit in candidate.edits} == set(skills)


@pytest.mark.parametrize(("times", "offered"), [(1, False), (3, True)])
def test_advice_to_follow_by_hand_must_save_100_tokens(project, times, offered):
    hosts(project.write({SKILL: prompt(LONG[:410] * times)}), "claude-code")
    assert ("Shorten it" in project.cli("suggest").stdout) == offered
