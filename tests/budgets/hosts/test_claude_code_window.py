"""The model in Claude Code's settings decides how long its skill listing may be."""

import json

import pytest

from tests.budgets.hosts.cases import skill


@pytest.mark.parametrize(
    ("model", "window", "status"),
    [
        ("sonnet", "", "passed"),
        ("claude-sonnet-4-5", "", "warned"),
        ("claude-sonnet-4-5-20250929", "", "warned"),
        ("claude-sonnet-4-6", "", "warned"),
        ("claude-haiku-4-5", "", "warned"),
        ("claude-opus-4-7", "", "passed"),
        ("claude-opus-4-6", "", "warned"),
        ("claude-opus-4-6[1m]", "", "passed"),
        ("claude-3-7-sonnet-latest", "", "warned"),
        ("claude-sonnet-4@20250514", "", "warned"),
        ("us.anthropic.claude-opus-4-1-20250805-v1:0", "", "warned"),
        ("anthropic/Claude-Sonnet-4.5", "", "warned"),
        ("anthropic/claude-opus-4.7", "", "passed"),
        ("us.anthropic.claude-sonnet-4-6[1M]", "", "passed"),
        ("claude-opus-4-1", "", "passed"),
        ("claude-opus-4-6", "window = 1_000_000", "passed"),
    ],
)
def test_an_older_model_has_a_shorter_listing(project, model, window, status):
    skills = {f".claude/skills/{name}/SKILL.md": skill(name, "word " * 200) for name in "abc"}
    project.write({**skills, ".claude/settings.json": json.dumps({"model": model})})
    run = project.config(f"[hosts.claude-code]\nmax_bytes = inf\n{window}").gate()
    assert run.statuses["hosts.claude-code"] == status
