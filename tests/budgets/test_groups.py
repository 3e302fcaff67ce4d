from tests.support import T, prompt

SKILLS = '[skills."*"]\nfind = "plugins/{name}/skills/{name}/SKILL.md"\n'


def catalogue(project):
    for name in ("web/skills/a", "web/skills/b", "api/skills/c"):
        project.write({f"plugins/{name}/SKILL.md": prompt(), f"plugins/{name}/knowledge.md": T})
    return project.write({"plugins/bare/README.md": "Nothing here."})


def test_copied_knowledge_counts_once(project):
    run = (
        catalogue(project)
        .config(SKILLS + '[groups.all]\nof = ["skills.*"]\nmax_bytes = inf')
        .report()
    )
    skills = ("skills.web/a", "skills.web/b", "skills.api/c")
    for tier in ("listing", "selected"):
        assert run.figure("groups.all", "tokens", tier) == sum(
            run.figure(x, "tokens", tier) for x in skills
        )
    assert run.figure("groups.all", tier="full") == 3 * len(prompt()) + len(T)


def test_a_group_for_each_folder(project):
    run = (
        catalogue(project)
        .config(
            SKILLS
            + """
[groups."*"]
find = "plugins/{name}"
of = ["skills.{name}/*"]
max_bytes = inf
"""
        )
        .report()
    )
    assert [run.figure(f"groups.{name}", "files") for name in ("web", "api")] == [2, 1]
    assert run.statuses["groups.bare"] == "skipped"
    assert run.failed == set()


def test_a_group_fails_with_a_member_that_cannot_be_measured(project):
    catalogue(project).write({"plugins/web/skills/a/knowledge.md": b"\xff"})
    run = project.config(SKILLS + '[groups.all]\nof = ["skills.*"]\nmax_bytes = inf').report()
    assert run.failed == {"skills.web/a", "groups.all"}


def test_groups_may_not_hold_each_other(project):
    run = (
        project.write({"a.md": T})
        .config("""
        [groups.a]
        of = ["groups.b"]
        loads = ["a.md"]
        max_bytes = inf
        [groups.b]
        of = ["groups.a"]
    """)
        .report()
    )
    assert run.failed == {"groups.a", "groups.b"}
    assert "a -> b -> a" in run.messages("groups.b")
