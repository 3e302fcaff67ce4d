"""Ids, `--pick`, the order of suggestions, and the screen."""

import pytest

from tests.suggestions.test_suggest import RULE, TABLE, TWICE, advice, of_rule
from tests.support import prompt

LONG = "Formats the tables of a report, and lays out their columns. " * 15
HOST = "[hosts.claude-code]\nsent.max_tokens = 9000\n"


def topic(name, folder=""):
    """A section of reference text, which may be about one folder."""
    facts = "".join(f"- The {name} queue {n} holds the jobs of one region.\n" for n in range(30))
    where = f"The code is in `{folder}/a0.py` and `{folder}/a1.py`.\n\n" if folder else ""
    return f"## {name}\n\n{where}{facts}\n"


def ids(found):
    return [each["id"] for each in found["suggestions"]]


def pick(project, *chosen):
    run = project.cli("suggest", "--diff", "--pick", ",".join(chosen))
    assert (run.code, run.changed) == (0, set()), run.output
    path = project.root.parent / "picked.patch"
    path.write_bytes(run.stdout.encode())
    project.git("apply", path)
    return run


def test_an_id_outlasts_edits_elsewhere(project):
    text = topic("Billing") + topic("Export")
    project.write({"CLAUDE.md": f"# Notes\n\n{text}"}).commit()
    before = ids(advice(project))
    project.write({"CLAUDE.md": f"# Notes\n\nBe kind.\n\n{topic('Search')}{text}"})
    after = ids(advice(project))
    assert (len(set(before)), len(set(after))) == (2, 3)
    assert set(before) < set(after)


def test_moves_out_of_one_file_combine_and_save_what_was_said(project):
    project.write({"CLAUDE.md": "# Notes\n\n" + topic("Billing") + topic("Export")}).commit()
    chosen = ids(advice(project))
    before = advice(project, "--pick", ",".join(chosen))
    assert [each["change"] for each in before["suggestions"]] == ["move", "move"]
    pick(project, *chosen)
    saved = before["tokens"]["claude-code"] - advice(project)["tokens"]["claude-code"]
    assert saved == before["diff_saves"] > 0


def test_two_moves_fill_one_new_file(project):
    project.write(dict.fromkeys(["web/a0.py", "web/a1.py", "api/a.py"], ""))
    text = topic("Billing", "web") + topic("Export", "web")
    project.write({"CLAUDE.md": f"# Notes\n\n{text}"}).commit()
    pick(project, *ids(advice(project)))
    assert "queue 29" not in project.read("CLAUDE.md")
    assert project.read("web/CLAUDE.md").count("queue 29") == 2


def test_a_scope_tells_of_the_peak_and_of_the_limit_that_it_needs(project):
    project.write(dict.fromkeys(["web/a0.py", "web/a1.py", "api/a.py"], ""))
    project.write({"CLAUDE.md": f"# Notes\n\n{RULE}\n{topic('Billing', 'web')}"})
    project.config(f'{HOST}[files."CLAUDE.md"]\nmax_tokens = 9000\n[unbudgeted]\n').commit()
    (move,) = advice(project)["suggestions"]
    assert move["billed_adds_to_peak"]["claude-code"] > -move["billed_saves"]["claude-code"]
    assert project.cli("check").code == 0
    said = pick(project, move["id"]).stderr
    assert "changes `peak` by claude-code" in said
    assert "init --extend" in said
    assert project.cli("check").code == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--pick", "zzzzz"], "No suggestion has the id zzzzz."),
        (["--pick", ","], "give the ids"),
        (["--pick", "a", "--by", "5%"], "both choose the cuts"),
    ],
)
def test_a_bad_pick_is_explained(project, arguments, message):
    run = project.write(TWICE).cli("suggest", "--diff", *arguments)
    assert (run.code, run.stdout) == (2, "")
    assert message in run.stderr


def test_a_manual_cut_cannot_be_picked(project):
    (cut,) = advice(project.write({"CLAUDE.md": TABLE.encode("utf-16")}))["suggestions"]
    run = project.cli("suggest", "--diff", "--pick", cut["id"])
    assert (cut["change"], run.code, run.stdout) == ("manual", 2, "")
    assert "is a manual change" in run.stderr


def test_cuts_of_the_same_lines_cannot_both_be_picked(project):
    make = f"## Make\n\n{TABLE}"
    project.write({"CLAUDE.md": make, ".claude/rules/a.md": f"{make}\n## Data\n\n{RULE}"}).commit()
    run = project.cli("suggest", "--diff", "--pick", ",".join(ids(advice(project))))
    assert (run.code, run.stdout) == (2, "")
    assert "overlap" in run.stderr


def test_a_small_free_cut_comes_before_a_large_move(project):
    project.write({"CLAUDE.md": f"# Notes\n\n{topic('Billing')}", ".claude/rules/a.md": TABLE})
    project.commit()
    found = advice(project)
    (padding,) = of_rule(found, "padding")
    assert found["suggestions"][0] == padding
    assert padding["saves"]["claude-code"] < found["suggestions"][1]["saves"]["claude-code"]
    assert ids(advice(project, "--by", "1%")) == [padding["id"]]


def test_the_screen_has_ten_and_ends_with_the_command(project):
    project.write({f".claude/rules/r{n}.md": TABLE.replace("lint", f"l{n:03}") for n in range(13)})
    project.commit()
    text = project.cli("suggest").stdout
    found = advice(project)
    assert [each for each in ids(found) if each in text] == ids(found)[:10]
    assert f"Left out: {len(ids(found)) - 10} more." in text
    assert max(map(len, text.splitlines())) <= 80
    assert text.endswith(f"suggest --diff --pick {','.join(found['pick']['ids'])} | git apply\n")
    markdown = project.cli("suggest", "--format", "markdown").stdout
    assert all(each in markdown for each in ids(found))


def test_starts_in_sub_folders_change_no_suggestion(project):
    project.write({"CLAUDE.md": TABLE, "web/CLAUDE.md": topic("Billing")}).commit()
    without = advice(project)
    project.config(f'{HOST}dirs = ["web"]')
    assert advice(project)["suggestions"] == without["suggestions"] != []
    assert list(advice(project, "hosts.claude-code/web")["tokens"]) == ["claude-code/web"]


@pytest.mark.parametrize("others", [{}, {"CLAUDE.md": RULE}])
def test_a_plugin_s_listing_is_cut(project, others):
    project.write({".claude-plugin/plugin.json": '{"name": "kit"}', **others})
    project.write({"skills/tables/SKILL.md": prompt(LONG, body=topic("Billing"))}).commit()
    (cut,) = advice(project)["suggestions"]
    assert cut["rule"] == "listing"
    assert cut["saves"]["groups.catalogue"] > 50


def test_skills_that_an_application_only_ships_are_cut_when_named(project):
    project.write({"CLAUDE.md": RULE * 20, "skills/tables/SKILL.md": prompt(LONG)}).commit()
    assert list(advice(project)["tokens"]) == ["claude-code"]
    (cut,) = advice(project, "groups.catalogue")["suggestions"]
    assert cut["rule"] == "listing"


def test_a_plugin_s_skill_is_searched_for_dead_references(project):
    skill = prompt(body="See [the plan](docs/plan.md).\n")
    project.write({".claude-plugin/plugin.json": '{"name": "kit"}', "skills/a/SKILL.md": skill})
    project.commit()
    (cut,) = advice(project)["suggestions"]
    assert (cut["rule"], cut["path"]) == ("dead-reference", "skills/a/SKILL.md")


@pytest.mark.parametrize(("rules", "is_said"), [(20, False), (600, True)])
def test_a_large_file_of_rules_is_sent_on_to_the_audit(project, rules, is_said):
    text = "".join(f"- Never drop the table number {n}.\n" for n in range(rules))
    output = project.write({"CLAUDE.md": text}).cli("suggest").stdout
    assert ("`ctxbudget audit` shows the heaviest" in " ".join(output.split())) == is_said


def test_alike_cuts_by_hand_are_explained_once(project):
    project.write({f".claude/skills/{name}/SKILL.md": prompt(LONG) for name in "abc"})
    text = project.write({"CLAUDE.md": "Hello.\n"}).cli("suggest").stdout
    assert text.count("Shorten it") == 1
    assert "Likewise in 2 more" in text
    assert all(f"{name}/SKILL.md:" in text for name in "abc")
