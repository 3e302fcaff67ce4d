from tests.support import T, prompt

SKILLS = '[skills."*"]\nfind = "skills/{name}/SKILL.md"\nmax_tokens = inf\n'


def test_listings(project):
    project.write(
        {
            "skills/plain/SKILL.md": prompt("Short.", when_to_use="When it rains."),
            "skills/named/SKILL.md": prompt("Short.", name="other"),
            "skills/hidden/SKILL.md": prompt("Short.", disable__model__invocation="true"),
            "skills/bare/SKILL.md": "# Title\n\nFirst\nparagraph.\n\nSecond.\n",
            "agents/quiet.md": T,
            "agents/loud.md": prompt("Short."),
        }
    )
    run = project.config(
        SKILLS + '[roles."*"]\nfind = "agents/{name}.md"\nmax_tokens = inf'
    ).report()
    expected = {
        "skills.plain": "plain: Short. When it rains.",
        "skills.named": "other: Short.",
        "skills.hidden": "",
        "skills.bare": "bare: First\nparagraph.",
        "roles.quiet": "",
        "roles.loud": "loud: Short.",
    }
    assert {x: run.figure(x, tier="listing") for x in expected} == {
        x: len(y) for x, y in expected.items()
    }
    assert run.figure("skills.hidden", "chars", "description") == 6
    assert "first paragraph" in run.messages("skills.bare", "note")


def test_the_full_tier_is_the_folder_and_one_step_beyond_it(project):
    body = (
        "[a](../../shared/a%20b.md#top), `docs/root.md`, [gone](gone.md), [out](../../../x.md),\n"
        "[web](https://example.invalid/x.md), `[sample](sample.md)` and run `run.py`.\n"
    )
    project.write(
        {
            "skills/s/SKILL.md": prompt(body=body),
            "skills/s/refs/deep.TXT": "[More][1], local/mine.md.\n\n[1]: ../../../shared/c.md\n",
            "skills/s/refs/draft.md": "Excluded, so docs/never.md is not reached.",
            "skills/s/run.py": "print()",
            "skills/s/data.json": "{}",
            "shared/a b.md": "Not followed further: docs/never.md",
            "shared/c.md": T,
            "docs/root.md": T,
            "docs/never.md": T,
            "local/mine.md": T,
            ".gitignore": "local/\n",
        }
    )
    project.config(SKILLS + 'exclude = ["**/draft.md"]\non_demand = ["{dir}/*.py"]').commit()
    run = project.report()
    assert run.paths("skills.s", "full") == [
        "docs/root.md",
        "shared/a b.md",
        "shared/c.md",
        "skills/s/refs/deep.TXT",
        "skills/s/run.py",
    ]
    assert run.figure("skills.s", "files", "full") == 6
    assert run.statuses == {"skills.s": "passed"}
    assert run.messages("skills.s").splitlines() == [
        "skills/s/SKILL.md has a broken link to gone.md.",
        "skills/s/SKILL.md points outside the repository, to ../../../x.md. It is not read.",
        "skills/s/refs/deep.TXT points to local/mine.md, which git ignores. It is not counted.",
    ]


def test_a_command_or_a_flat_skill_has_no_folder_of_its_own(project):
    project.write(
        {"flat/a.md": prompt(body="Read b.md."), "flat/b.md": prompt(), "flat/c.md": prompt()}
    )
    table = '."*"]\nfind = "flat/{name}.md"\nmax_tokens = inf\n'
    run = project.config(f"[commands{table}[skills{table}").report()
    assert run.paths("commands.a", "full") == run.paths("skills.a", "full") == ["flat/b.md"]


def test_an_unreadable_part_fails_its_own_item(project):
    project.write({"skills/bad/SKILL.md": b"caf\xe9", "skills/good/SKILL.md": prompt()})
    run = project.config(SKILLS).gate()
    assert (run.code, run.statuses) == (1, {"skills.bad": "failed", "skills.good": "passed"})
    assert "skills/bad/SKILL.md is not valid UTF-8 at byte offset 3" in run.stdout
