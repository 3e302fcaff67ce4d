"""History follows the tier that a budget's limits are about."""

import json
import re

import pytest

from tests.support import T, prompt


def only_budget(project):
    (budget,) = json.loads(project.cli("history", "--format", "json").stdout)["budgets"]
    return budget


def tokens(moves):
    return [move["tokens"] for move in moves]


@pytest.fixture
def limited_in_full(project):
    project.write({"a.md": T, "more.md": T}).config(
        '[roles.dev]\nloads = ["a.md"]\non_demand = ["more.md"]\nfull.max_tokens = 9000'
    ).commit("Start")
    project.write({"more.md": T * 9}).commit("Add references")
    project.write({"a.md": T * 2}).commit("Add a rule")
    return project


def test_text_follows_the_tier_of_the_ceiling(limited_in_full):
    text = limited_in_full.cli("history").stdout
    assert "roles.dev (full)  1,000    5,500  5,500  +4,500" in text
    assert re.search(r"\+4,000 .* Add references\n +\+500 .* Add a rule", text)


def test_markdown_follows_the_tier_of_the_ceiling(limited_in_full):
    text = limited_in_full.cli("history", "--format", "markdown").stdout
    assert "| `roles.dev` (full) | 1,000 | 5,500 | 5,500 | +4,500 |" in text
    assert "`roles.dev` (full)\n\n- +4,000 " in text


def test_json_keeps_the_moves_of_selected_beside_those_of_that_tier(limited_in_full):
    budget = only_budget(limited_in_full)
    assert tokens(budget["moves"]) == [500]
    assert {tier: tokens(moves) for tier, moves in budget["moves_by_tier"].items()} == {
        "full": [4000, 500]
    }


@pytest.mark.parametrize(
    ("limit", "labels"),
    [
        ("max_tokens = 9000", ["hosts.codex", "hosts.codex (sent)"]),
        ("sent.max_tokens = 9000", ["hosts.codex (sent)"]),
        ("sent.max_growth_tokens = 50", ["hosts.codex (sent)"]),
    ],
)
def test_a_host_always_has_a_row_of_what_it_sends(project, limit, labels):
    project.write({"AGENTS.md": T}).config(f"[hosts.codex]\n{limit}").commit()
    sent = only_budget(project)["points"][-1]["tiers"]["sent"]["tokens"]
    rows = re.findall(r"^(hosts.*?)  +(\d+)", project.cli("history").stdout, re.M)
    assert [label for label, _ in rows] == labels
    assert int(rows[-1][1]) == sent


def test_a_description_near_its_cap_does_not_hide_the_text(project):
    project.write({"skills/a/SKILL.md": prompt("x" * 99)}).config("""
        [skills."*"]
        find = "skills/{name}/SKILL.md"
        max_tokens = 9000
        description.max_chars = 100
    """).commit()
    assert re.search(r"^skills.a  +\d", project.cli("history").stdout, re.M)


def test_the_largest_growth_is_listed_among_larger_cuts(project):
    project.config('[files."a.md"]\nmax_tokens = 9000')
    for size in (10, 7, 4, 1, 2):
        project.write({"a.md": T * size}).commit()
    listed = re.findall(r"^ +([+-][\d,]+) ", project.cli("history").stdout, re.M)
    assert listed == ["-1,500", "-1,500", "+500"]
    assert tokens(only_budget(project)["moves"]) == [-1500, -1500, -1500]
