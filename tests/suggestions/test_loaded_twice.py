"""Files and skills that a host loads twice, and the entries of a listing."""

import json

import pytest

GUIDE = "Keep each migration reversible, and try it against a copy of the database first.\n" * 5
NAMES = ("pdf", "deploy", "triage")


def skill(name, about="Formats the tables of a report, and checks their totals."):
    return f"---\nname: {name}\ndescription: {about}\n---\nDo it.\n"


def skills(*roots):
    return {f"{root}/skills/{name}/SKILL.md": skill(name) for root in roots for name in NAMES}


def cuts(project, words):
    run = project.cli("suggest", "--format", "json")
    assert run.code == 0, run.output
    return [each for each in json.loads(run.stdout)["suggestions"] if words in each["action"]]


def apply(project, cut):
    run = project.cli("suggest", "--diff", "--pick", cut["id"])
    assert run.code == 0, run.output
    path = project.root.parent / "cut.patch"
    path.write_bytes(run.stdout.encode())
    project.git("apply", path)


def test_an_import_that_claude_code_needs_is_hidden_from_copilot(project):
    project.write({"AGENTS.md": GUIDE, "CLAUDE.md": "@AGENTS.md\n"})
    project.write({"web/AGENTS.md": "Use pnpm.\n", "web/CLAUDE.md": "@AGENTS.md\n"})
    project.write({".github/copilot-instructions.md": "Be brief.\n"}).commit()
    (cut,) = cuts(project, "Copilot loads AGENTS.md twice.")
    apply(project, cut)
    assert (project.root / "CLAUDE.md").read_text() == "@AGENTS.md#claude\n"
    assert cuts(project, "twice") == []


def test_an_import_in_a_sentence_is_hidden_from_copilot_too(project):
    project.write({"AGENTS.md": GUIDE, "CLAUDE.md": "The rules: read @AGENTS.md first\n"})
    project.write({".github/copilot-instructions.md": "Be brief.\n"}).commit()
    (cut,) = cuts(project, "Copilot loads AGENTS.md twice.")
    apply(project, cut)
    assert project.read("CLAUDE.md") == "The rules: read @AGENTS.md#claude first\n"


def test_copied_skills_go_from_the_folder_that_fewer_hosts_read(project):
    project.write(skills(".agents", ".codex")).commit()
    (cut,) = cuts(project, "Codex lists 3 skills twice.")
    apply(project, cut)
    assert not (project.root / ".codex/skills").exists()
    assert len(list(project.root.glob(".agents/skills/*/SKILL.md"))) == 3


def test_a_copy_with_a_file_of_its_own_is_not_deleted(project):
    project.write(skills(".agents", ".codex"))
    for name in (f"tool{number}" for number in range(8)):
        copies = {f"{root}/skills/{name}/SKILL.md": skill(name) for root in (".agents", ".codex")}
        project.write({**copies, f".codex/skills/{name}/run.sh": "true\n"})
    project.commit()
    found = {each["action"].partition(".")[0]: each["change"] for each in cuts(project, "twice")}
    assert found == {"Codex lists 3 skills twice": "delete", "Codex lists 8 skills twice": "manual"}


@pytest.mark.parametrize("about", ["Use when the user asks for a PDF.", "Use only when PDFs fail."])
def test_a_skill_is_not_hidden_on_a_guess(project, about):
    project.write({".agents/skills/pdf/SKILL.md": skill("pdf", about), "AGENTS.md": GUIDE})
    assert cuts(project, "Hide") == []


@pytest.mark.parametrize("policy", ["", "policy:\n    products: [codex]\n"])
def test_hiding_a_skill_keeps_its_other_settings(project, policy):
    settings = ".agents/skills/pdf/agents/openai.yaml"
    old = f"interface:\n  display_name: PDF\n{policy}"
    about = "Prints a report. Use only when explicitly invoked."
    project.write({".agents/skills/pdf/SKILL.md": skill("pdf", about), settings: old})
    project.write({"AGENTS.md": GUIDE}).commit()
    (cut,) = cuts(project, "Hide")
    apply(project, cut)
    new = (project.root / settings).read_text()
    assert "allow_implicit_invocation: false" in new
    assert set(old.splitlines()) < set(new.splitlines())
    assert cuts(project, "Hide") == []


def test_many_long_descriptions_are_one_job(project):
    about = "Formats tables in reports. " * 20
    project.write({f".claude/skills/s{n}/SKILL.md": skill(f"s{n}", about) for n in range(5)})
    project.commit()
    (cut,) = cuts(project, "Shorten")
    assert (cut["change"], cut["action"][:14]) == ("manual", "5 descriptions")


@pytest.mark.parametrize("entry", ["Always run `/{}` first.", "`.claude/skills/{}/SKILL.md`"])
def test_orders_and_paths_do_not_restate_the_listing(project, entry):
    entries = "".join(f"- {entry.format(name)}\n" for name in NAMES)
    project.write({**skills(".claude"), "CLAUDE.md": f"## Skills\n\n{entries}"}).commit()
    assert cuts(project, "lists anyway") == []
