"""`ctxbudget suggest`: repeats, padding, the plan and the patch."""

import json
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from tests.suggestions.proposing import facts
from tests.support import prompt

RULE = (
    "Run the linter before every commit, and mend all that it reports before you ask "
    "for a review from anyone on the team.\n"
)
OTHER = "Keep each migration reversible, and try it against a copy of the staging database first.\n"
TABLE = (
    "| Command                  | Purpose                       |\n"
    "| :----------------------- | ----------------------------: |\n"
    "| `a \\| b`                 | Builds  all                   |\n"
    "| `make test`              |                               |\n"
) + "| lint                     | Checks                        |\n" * 30
TWICE = {"CLAUDE.md": f"# Notes\n\n{RULE}", ".claude/rules/lint.md": f"Be kind.\n\n{RULE}"}
BANS = "## Style\n\n" + "".join(f"- Never drop the table of region {n}.\n" for n in range(700))


def queues(count):
    return f"## Queues\n\n{facts(count)}"


def advice(project, *arguments, **options):
    run = project.cli("suggest", "--format", "json", *arguments, **options)
    assert (run.code, run.changed) == (0, set()), run.output
    return json.loads(run.stdout)


def of_rule(found, rule):
    return [each for each in found["suggestions"] if each["rule"] == rule]


def apply_patch(project, *arguments, cwd="."):
    """Apply it with git, and hold the saving to the claim."""
    before = advice(project, *arguments, cwd=cwd)
    path = project.root.parent / "cuts.patch"
    with path.open("wb") as stream:
        command = [sys.executable, "-m", "pytest_ctxbudget", "suggest", "--diff", *arguments]
        subprocess.run(command, cwd=project.root / cwd, env=project.env, stdout=stream, check=True)
    project.git("apply", path)
    name, tokens = next(iter(before["tokens"].items()))
    after = advice(project, *arguments, cwd=cwd)
    assert tokens - after["tokens"][name] == before["diff_saves"] > 0
    assert after["diff_saves"] == 0


def test_a_rewrapped_section_is_deleted_from_the_file_with_fewer_readers(project):
    wrapped = RULE.replace(", and ", ",\nand ")
    kept = f"# CLAUDE.md\n\n## Lint\n\n{RULE}"
    rule = f"## Data\n\n{OTHER}\n## Lint\n\n{wrapped}"
    project.write({"CLAUDE.md": kept, ".claude/rules/lint.md": rule}).commit()
    apply_patch(project)
    assert project.read(".claude/rules/lint.md") == f"## Data\n\n{OTHER}"
    assert project.read("CLAUDE.md") == kept


def test_the_patch_takes_no_host_s_only_copy(project):
    project.write({"AGENTS.md": RULE * 5, ".github/copilot-instructions.md": "Hi.\n"})
    project.write({"CLAUDE.md": f"Be kind.\n\n{RULE * 5}"}).commit()
    found = advice(project)
    (repeat,) = of_rule(found, "repeated-text")
    assert repeat["action"].startswith("Write `@AGENTS.md#claude` in place of lines 3-7")
    assert repeat["saves"]["copilot"] > 0 > repeat["saves"]["claude-code"]
    assert (repeat["in_diff"], found["diff_saves"]) == (False, 0)
    assert project.cli("suggest", "--diff").stdout == ""


def test_a_repeat_is_not_offered_where_no_import_can_stand_in(project):
    project.write({"CLAUDE.md": RULE * 5, ".github/copilot-instructions.md": f"Hi.\n\n{RULE * 5}"})
    project.commit()
    assert of_rule(advice(project), "repeated-text") == []


def test_the_source_of_a_generated_file_keeps_its_text(project):
    generated = f"<!-- Generated from the rules. -->\n\n{RULE * 5}\n{OTHER * 5}"
    rules = {".claude/rules/a.md": RULE * 5, ".claude/rules/b.md": OTHER * 5}
    project.write({"CLAUDE.md": generated, **rules}).commit()
    (repeat,) = of_rule(advice(project), "repeated-text")
    assert (repeat["path"], repeat["change"]) == ("CLAUDE.md", "manual")
    assert ".claude/rules/a.md, .claude/rules/b.md anyway" in repeat["action"]


def test_a_host_that_is_not_named_keeps_its_only_copy(project):
    project.write({"CLAUDE.md": f"@AGENTS.md\n\n{RULE}", "AGENTS.md": RULE}).commit()
    apply_patch(project, "hosts.claude-code")
    assert (project.read("CLAUDE.md"), project.read("AGENTS.md")) == ("@AGENTS.md\n", RULE)


def test_an_item_under_two_lead_ins_is_no_repeat(project):
    project.write({"CLAUDE.md": f"On main:\n\n- {RULE}\nOn a release branch:\n\n- {RULE}"}).commit()
    assert of_rule(advice(project), "repeated-text") == []


@pytest.mark.parametrize(
    ("first", "second", "is_a_repeat"),
    [
        ("## Version 2", "## Version 1", False),
        ("## Version 2\n\n### Flags", "## Version 1\n\n### Flags", False),
        ("## Version 2\n\n### Flags", "## Flags", False),
        ("## Main\n\n### Ports\n\nOne.\n\n### Flags", "### Version 1\n\nOld.\n\n### Flags", False),
        ("## Version 2", "### Flags", True),
        ("## Version 2", "Once more.", True),
    ],
)
def test_a_file_repeats_itself_only_where_the_first_copy_holds_too(
    project, first, second, is_a_repeat
):
    project.write({"CLAUDE.md": f"# Shop\n\n{first}\n\n{TABLE}\n{second}\n\n{TABLE}"}).commit()
    assert bool(of_rule(advice(project), "repeated-text")) == is_a_repeat


@pytest.mark.parametrize(("lead", "is_a_repeat"), [("**The write path:**\n", False), ("", True)])
def test_a_list_with_a_lead_in_is_not_left_as_a_stub(project, lead, is_a_repeat):
    shared = f"## Queues\n\n{lead}{facts(10)}"
    rule = f"{shared}- The ledger comes last.\n"
    project.write({"CLAUDE.md": shared, ".claude/rules/queues.md": rule}).commit()
    assert bool(of_rule(advice(project), "repeated-text")) == is_a_repeat


@pytest.mark.parametrize(
    ("folder", "target", "in_diff"),
    [("web/", "setup.md", False), ("web/", "https://example.invalid", True)],
)
def test_a_repeat_whose_link_leads_elsewhere_needs_judgement(project, folder, target, in_diff):
    text = f"## Lint\n\nSee [the steps]({target}). {RULE}"
    longer = f"{text}\n## Data\n\n{OTHER}"
    project.write({".claude/rules/a.md": text, f".claude/rules/{folder}b.md": longer}).commit()
    (repeat,) = of_rule(advice(project), "repeated-text")
    assert repeat["in_diff"] == in_diff


def test_a_file_that_is_sent_twice_loses_one_route(project):
    project.write({".clinerules/a.md": RULE}).link(".clinerules/b.md", "a.md").commit()
    (repeat,) = of_rule(advice(project, "hosts.cline"), "repeated-text")
    assert (repeat["path"], repeat["in_diff"]) == (".clinerules/b.md", False)
    before = advice(project, "hosts.cline")["tokens"]["cline"]
    (project.root / ".clinerules/b.md").unlink()
    assert before - advice(project, "hosts.cline")["tokens"]["cline"] == repeat["saves"]["cline"]


def test_a_section_that_restates_the_listing(project):
    names = ("pdf", "deploy", "triage")
    project.write({f".claude/skills/{name}/SKILL.md": prompt(name=name) for name in names})
    entries = "".join(f"- Use `/{name}` for that.\n" for name in names)
    project.write({"CLAUDE.md": f"# Notes\n\n{RULE}\n## Skills\n\n{entries}\n## Data\n\n{OTHER}"})
    project.commit()
    (section,) = of_rule(advice(project), "repeated-text")
    assert (section["path"], section["line"], section["in_diff"]) == ("CLAUDE.md", 5, False)


def test_padding_goes_and_the_rendered_text_stays(project):
    code = f"```\n{TABLE}\n\n\nend  \n```\n\n    one\n\n\n\n    two\n"
    text = f"A break  \nhere.   \n\n \n\n{TABLE}\n{code}"
    project.write({"CLAUDE.md": text}).commit()
    apply_patch(project)
    render = MarkdownIt("gfm-like", {"linkify": False}).render
    assert render(project.read("CLAUDE.md")) == render(text)
    assert project.read("CLAUDE.md").startswith("A break  \nhere.\n\n| Command | Purpose |\n")


@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda text: text.replace("\n", "\r\n"), id="crlf"),
        pytest.param(lambda text: f"\ufeff{text}", id="bom"),
        pytest.param(lambda text: text.rstrip("\n"), id="no final newline"),
    ],
)
def test_the_patch_keeps_how_a_file_is_saved(project, save):
    lint = f"# Lint\n\n{RULE}\n"
    project.write({"CLAUDE.md": save(f"{TABLE}\n{lint}{lint}# End\n\n{TABLE}")}).commit()
    apply_patch(project)
    tight = (
        "| Command | Purpose |\n| :--- | ---: |\n| `a \\| b` | Builds  all |\n| `make test` |  |\n"
    ) + "| lint | Checks |\n" * 30
    assert project.read("CLAUDE.md") == save(f"{tight}\n{lint}# End\n\n{tight}")


def test_the_patch_edits_a_link_s_target_from_a_config_in_a_subfolder(project):
    project.write({"app/my nötes.md": TABLE}).link("app/CLAUDE.md", "my nötes.md")
    project.config("[hosts.claude-code]\nmax_tokens = 900\n", "app/ceilings.toml").commit()
    apply_patch(project, cwd="app")
    assert (project.root / "app/CLAUDE.md").is_symlink()


def test_a_file_in_utf_16_is_left_out_of_the_patch(project):
    project.write({"CLAUDE.md": TABLE.encode("utf-16")}).commit()
    found = advice(project)
    assert [each["in_diff"] for each in of_rule(found, "padding")] == [False]
    assert found["diff_saves"] == 0


def test_the_total_counts_a_padded_repeat_once(project):
    make = f"## Make\n\n{TABLE}"
    project.write({"CLAUDE.md": make, ".claude/rules/a.md": f"{make}\n## Data\n\n{OTHER}"}).commit()
    found = advice(project, "hosts.claude-code")
    alone = [each["saves"]["claude-code"] for each in found["suggestions"]]
    assert found["diff_saves"] <= found["total_saves"]["claude-code"] < sum(alone)
    apply_patch(project, "hosts.claude-code")


def test_by_stops_at_the_fewest(project):
    project.write(TWICE | {"CLAUDE.md": f"{RULE}\n{TABLE}"}).commit()
    largest, _ = advice(project)["suggestions"]
    found = advice(project, "--by", "2%")
    assert found["suggestions"] == [largest]
    assert found["by"]["reached"]


def test_a_goal_takes_a_cut_too_small_for_the_list_and_it_can_be_picked(project):
    project.write({"CLAUDE.md": f"{BANS}\n{queues(16)}"}).commit()
    assert advice(project)["suggestions"] == []
    (cut,) = advice(project, "--by", "1%")["suggestions"]
    assert advice(project, "--pick", cut["id"])["total_saves"] == cut["saves"]


def test_by_says_when_nothing_reaches_the_cut(project):
    project.write(TWICE).commit()
    run = project.cli("suggest", "--by", "90%")
    assert run.code == 0
    assert "No suggestions reach 90% of claude-code" in run.stdout


def test_markdown_keeps_a_path_as_text(project):
    project.write({"CLAUDE.md": "Hi.\n", ".claude/rules/[a](b).md": TABLE}).commit()
    run = project.cli("suggest", "--format", "markdown")
    assert "padding  `.claude/rules/[a](b).md:1`" in run.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["claude-code"], "Did you mean hosts.claude-code?"),
        (["--by", "nan"], "not a percentage"),
        (["--diff", "--format", "json"], "--diff prints a patch"),
    ],
)
def test_bad_arguments_are_explained(project, arguments, message):
    project.write(TWICE).commit()
    run = project.cli("suggest", *arguments)
    assert run.code == 2
    assert message in run.stderr


def test_a_repository_with_no_host_is_told_so(project):
    project.write({"a.txt": "a"}).commit()
    run = project.cli("suggest")
    assert (run.code, run.stdout) == (2, "")
    assert "No agent program loads a file here." in run.stderr


def test_an_item_that_two_lists_share_is_no_repeat(project):
    project.write({"CLAUDE.md": f"# Web\n\n- Use npm.\n- {RULE}\n# API\n\n- Use uv.\n- {RULE}"})
    assert of_rule(advice(project), "repeated-text") == []


def test_a_failure_names_its_best_cut(project):
    project.write(TWICE).config("[hosts.claude-code]\nsent.max_tokens = 10\n").commit()
    cut = advice(project)["suggestions"][0]
    own, gated = cut["billed_saves"]["claude-code"], cut["saves"]["claude-code"]
    run = project.gate()
    assert (run.code, run.changed) == (1, set())
    saving = f"~{own} tokens less, or {gated} in o200k_base"
    assert f".claude/rules/lint.md:3 (repeated-text, {saving})." in " ".join(run.stdout.split())


@pytest.mark.parametrize(("count", "is_named"), [(10, False), (20, True)])
def test_a_failure_names_only_a_cut_that_suggest_has(project, count, is_named):
    # Claude's tokens are more than the config's, so the small section is large enough in them.
    config = '[hosts.claude-code]\ntokenizer = "claude-estimate-1"\nsent.max_tokens = 10\n'
    project.write({"CLAUDE.md": queues(count)}).config(config).commit()
    assert bool(advice(project, "hosts.claude-code")["suggestions"]) == is_named
    run = project.gate()
    assert (run.code, "Best cut" in run.stdout) == (1, is_named)


def test_savings_are_in_the_host_s_own_tokens_and_the_json_keeps_the_config_s(project):
    project.write(TWICE).config("[hosts.claude-code]\nsent.max_tokens = 900\n").commit()
    found = advice(project)
    paid = project.report().report["always_on"]["hosts"]["claude-code"]
    billed = found["billed"]["claude-code"]
    assert found["tokens"]["claude-code"] == paid["tokens"] < billed["tokens"]
    assert billed["tokens"] == paid["billed"]["tokens"]
    assert billed["total_saves"] > found["total_saves"]["claude-code"]
    assert f"Saves: claude-code ~{billed['total_saves']}" in project.cli("suggest").stdout


def test_a_gate_that_passes_looks_for_no_cut(project):
    project.write(TWICE).config("[hosts.claude-code]\nsent.max_tokens = 9000\n").commit()
    run = project.run(sys.executable, "-X", "importtime", "-m", "pytest_ctxbudget", "check")
    assert run.code == 0
    assert "pytest_ctxbudget.gate.best_cuts" in run.stderr
    assert "pytest_ctxbudget.suggestions" not in run.stderr


def test_a_full_listing_gets_a_note_in_place_of_cuts_that_save_next_to_nothing(project):
    about = "Formats tables in reports. " * 12
    skills = {f".claude/skills/s{number}/SKILL.md": prompt(about) for number in range(150)}
    found = advice(project.write(skills), "hosts.claude-code")
    assert of_rule(found, "listing") == []
    assert "caps the skill listing" in found["notes"][0]


@pytest.mark.parametrize("policy", ["openai.yaml", "openai.yaml/inside"])
def test_a_policy_file_that_cannot_be_read_stops_no_suggestion(project, policy):
    skill = ".agents/skills/digest"
    files = {f"{skill}/SKILL.md": prompt("User-invoked only."), f"{skill}/agents/{policy}": b"\0\1"}
    assert of_rule(advice(project.write({**files, "AGENTS.md": TABLE})), "padding")
