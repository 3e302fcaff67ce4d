"""Links that lead nowhere and cited paths that are gone, in the audit, the gate and `suggest`."""

import json

import pytest

from pytest_ctxbudget.render.comment.page import comment_markdown
from pytest_ctxbudget.render.report.json_reader import read_report

CONFIG = '[files."CLAUDE.md"]\nmax_tokens = 2_500'
FILES = {"src/old.py": "old = 1\n", "src/lost.py": "lost = 2\n", "lib/a/x.py": "x = 3\n"}


def cite(project, text, path="CLAUDE.md"):
    """Commit a text with the files that it may cite, and then take those away."""
    project.write({"CLAUDE.md": "Be brief.\n", "src/kept.py": "", **FILES, path: text})
    project.config(CONFIG).commit()
    project.git("mv", "src/old.py", "src/new.py")
    project.git("mv", "lib/a", "lib/b")
    project.git("rm", "src/lost.py")
    return project


def dead_notes(project):
    notes = json.loads(project.cli("audit", "--format", "json").stdout)["notes"]
    return [note for note in notes if " cites " in note or "broken link" in note]


def test_the_audit_names_the_commit_and_the_new_path(project):
    text = "See `src/old.py:12`.\nAnd [it](mdc:src/lost.py), lib/a/.\n[No](no.png) `src/never.py`\n"
    cite(project, text, ".cursor/rules/a.mdc").commit()
    commit = project.git("rev-parse", "HEAD")[:7]
    assert sorted(dead_notes(project)) == [
        f".cursor/rules/a.mdc:1 cites src/old.py, which {commit} moved to src/new.py.",
        f".cursor/rules/a.mdc:2 cites lib/a/, which {commit} moved to lib/b.",
        f".cursor/rules/a.mdc:2 cites src/lost.py, which {commit} removed.",
        ".cursor/rules/a.mdc:3 has a broken link to no.png.",
    ]


def test_a_second_rename_is_followed(project):
    cite(project, "See `src/old.py`.\n").commit()
    project.git("mv", "src/new.py", "src/newer.py")
    project.commit()
    [note] = dead_notes(project)
    assert note.endswith("moved to src/newer.py.")


def test_a_skills_broken_link_is_told_once(project):
    skill = "---\nname: a\ndescription: Does a.\n---\nSee [this](gone.md).\n"
    cite(project, skill, ".claude/skills/a/SKILL.md").commit()
    assert dead_notes(project) == [".claude/skills/a/SKILL.md:5 has a broken link to gone.md."]


@pytest.mark.parametrize("folder", ["templates", "archive"])
def test_links_for_another_place_or_time_are_no_alarm(project, folder):
    cite(project, "See [the plan](plan.md).\n", f"{folder}/CLAUDE.md").commit()
    assert dead_notes(project) == []
    project.git("mv", folder, "web")
    assert dead_notes(project) == ["web/CLAUDE.md:1 has a broken link to plan.md."]


def test_what_need_not_exist_is_no_alarm(project):
    text = (
        "```\n[a](a.md) import ./src/lost.py\n```\n"
        "Example: [a](docs/a.md), and `[b](b.md)`, [c](url), [d](https://example.com/src/lost.py)\n"
        "We removed `src/lost.py`.\n"
        "Jobs go in `src/kept.py`, not in `src/lost.py`.\n"
        "There is deliberately **no `lib/a/` suite**.\n"
        "It is a rewrite of the old `src/lost.py`.\n"
        "You may make an uncommitted link at `lib/a/`.\n"
        "The bot reads [it](/repo/src/kept.py).\n"
        "The trees under `lib/a/` are gone.\n"
        "If the project already uses `src/lost.py`, add to it.\n"
        "Import from `@lib/a`, the package.\n"
        "Label it lib/a, as before.\n"
        "The script writes `src/lost.py`.\n"
        "Once `src/lost.py` was run\nby mistake; it is gone.\n"
        "Read `src/old.py` and [this](lib/a/x.py) after a build.\n"
    )
    cite(project, text).write({".gitignore": "old.py\nlib/a/\n"}).commit()
    assert dead_notes(project) == []


@pytest.mark.parametrize("options", [(), ("--ctxbudget-changed",)])
def test_the_gate_warns_of_what_the_change_took_away(project, options):
    cite(project, "[Old](never.md)\nSee `src/old.py`.\nAnd `src/lost.py`.\n")
    run = project.gate("--ctxbudget-base=main", *options)
    assert run.code == 0, run.output
    comment = comment_markdown(read_report(json.dumps(run.report).encode(), "report.json"))
    for text in (run.stdout, comment.partition("<details>")[0].replace("`", "")):
        assert "CLAUDE.md:2 cites src/old.py, which this change moved to src/new.py." in text
        assert "CLAUDE.md:3 cites src/lost.py, which this change removed." in text
        assert "never.md" not in text


def test_the_gate_is_silent_on_what_went_earlier(project):
    cite(project, "See `src/old.py`.\n").commit()
    project.git("rm", "src/kept.py")
    run = project.gate("--ctxbudget-base=HEAD", "--ctxbudget-strict")
    assert run.code == 0, run.output
    assert "src/old.py" not in run.output


def test_a_shallow_clone_shows_only_the_broken_links(project, tmp_path_factory):
    cite(project, "See `src/old.py` and [this](src/lost.py).\n").commit()
    clone = tmp_path_factory.mktemp("shallow")
    project.git("clone", "-q", "--depth=1", project.root.as_uri(), clone)
    notes = json.loads(project.cli("audit", "--format", "json", cwd=clone).stdout)["notes"]
    assert notes == ["CLAUDE.md:1 has a broken link to src/lost.py."]


def dead_suggestions(project):
    listed = json.loads(project.cli("suggest", "--format", "json").stdout)["suggestions"]
    return {each["change"]: each for each in listed if each["rule"] == "dead-reference"}


def test_no_line_gets_a_new_path_twice(project):
    cite(project, "The jobs are in `src/old.py` and `src/new.py`.\n").commit()
    assert list(dead_suggestions(project)) == ["manual"]


def test_a_picked_suggestion_mends_the_renamed_paths(project):
    text = "[It](../src/old.py#L1), `src/old.py:3` and `lib/a/`.\nThen `src/lost.py`.\n"
    cite(project, text, "web/CLAUDE.md").commit()
    found = dead_suggestions(project)
    assert "src/lost.py (line 2)" in found["manual"]["action"]
    assert project.cli("suggest", "--diff").stdout == ""
    project.write(
        {"mend.patch": project.cli("suggest", "--diff", "--pick", found["edit"]["id"]).stdout}
    )
    project.git("apply", "mend.patch")
    assert project.read("web/CLAUDE.md") == text.replace("old", "new").replace("lib/a", "lib/b")
    assert list(dead_suggestions(project)) == ["manual"]


@pytest.mark.parametrize(
    ("title", "is_dead"),
    [("Example", False), ("Change Log", False), ("2025-12-15", False), ("Example code", True)],
)
def test_an_example_or_a_log_of_changes_may_name_what_is_gone(project, title, is_dead):
    cite(project, f"## {title}\n\n- `src/lost.py`\n").commit()
    assert bool(dead_notes(project)) == is_dead


@pytest.mark.parametrize(
    ("title", "quoted", "is_dead"), [("Layout", "Example", True), ("Example", "Layout", False)]
)
def test_a_heading_in_a_code_block_heads_nothing(project, title, quoted, is_dead):
    cite(project, f"## {title}\n\n```md\n## {quoted}\n```\n\n- `src/lost.py`\n").commit()
    assert bool(dead_notes(project)) == is_dead
