"""Nothing passes by measuring nothing."""

import pytest

from tests.support import T, prompt

ROLES = '[roles."*"]\nfind = "roles/{name}.md"\nmax_bytes = inf\n'
NOTHING = [
    ('[roles."*"]\nfind = "role/{name}.md"\nmax_bytes = 1', "roles.*", "The nearest is roles."),
    (
        '[roles."*"]\nfind = ["roles/{name}.md", "x/{name}.md"]\nmax_bytes = inf',
        "roles.*",
        '"x/{name}.md"',
    ),
    (
        '[files."claude.md"]\nmax_bytes = 1',
        "files.claude.md",
        "CLAUDE.md exists in another letter case",
    ),
    ('[files."roles"]\nmax_bytes = 1', "files.roles", "is a folder"),
    ('[files."*.md"]\nexclude = ["*.md"]\nmax_bytes = 1', "files.*.md", "is excluded"),
    (ROLES + 'loads = ["shared/*.md"]', "roles.lead", 'loads = "shared/*.md" (ceilings.toml:4)'),
    (ROLES + "[roles.leed]\nmax_bytes = 1", "roles.leed", "Did you mean lead?"),
    (ROLES + '[roles.ghost]\nloads = ["CLAUDE.md"]', "roles.ghost", "The roles are lead."),
    (ROLES + "description.max_chars = 9", "roles.*", "limits the description tier, which is empty"),
    (
        ROLES + '[groups.all]\nof = ["roles.leed"]\nmax_bytes = 1',
        "groups.all",
        "The nearest is lead.",
    ),
    (
        '[groups.all]\nloads = ["*.md"]\nexclude = ["*.md"]\nmax_bytes = 1',
        "groups.all",
        "is excluded",
    ),
    ("[groups.all]\nmax_bytes = 1", "groups.all", "Give it `of`, `loads` or `find`."),
    ("[hosts.gemini]\nmax_bytes = 1", "hosts.gemini", "loads nothing"),
    ('[mcp.a]\ntools_file = "t.json"\nmax_bytes = 1', "mcp.a", "t.json, the tools_file of"),
]


@pytest.fixture(autouse=True)
def files(project):
    project.write({"roles/lead.md": T, "CLAUDE.md": T})


@pytest.mark.parametrize(("config", "label", "expected"), NOTHING)
def test_it_fails_unless_it_is_optional(project, config, label, expected):
    run = project.config(config).report()
    assert run.failed == {label}
    assert expected in run.messages(label, "fail")
    run = project.config(f"{config}\noptional = true").report()
    assert run.failed == set()
    assert "not present" in run.messages(label, "note")


def test_an_absent_optional_table_is_a_skipped_item(project):
    run = project.config('[files."GEMINI.md"]\noptional = true\nmax_bytes = 1').gate("-rs")
    assert run.code == 0
    assert "1 skipped" in run.stdout
    assert "not present" in run.stdout


def test_a_budget_needs_a_limit_of_its_own_or_through_a_group(project):
    run = (
        project.write({"roles/qa.md": prompt()})
        .config("""
        [roles."*"]
        find = "roles/{name}.md"
        [groups.inner]
        of = ["roles.qa"]
        [groups.outer]
        of = ["groups.inner"]
        max_bytes = inf
    """)
        .report()
    )
    assert run.failed == {"roles.lead"}
    assert "has no limit" in run.messages("roles.lead")


def test_a_config_with_no_budget_is_a_usage_error(project):
    run = project.config('tokenizer = "o200k_base"').gate()
    assert run.code == 4
    assert "declares no budget" in run.stderr


def test_a_name_that_a_node_id_cannot_hold_fails(project):
    run = project.write({"roles/a::b.md": T}).config(ROLES).gate()
    assert (run.code, run.failed) == (1, {"roles.a::b"})
