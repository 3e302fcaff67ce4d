"""Real repositories, against figures from an independent script."""

import json

import pytest

GINEE = """
[roles."*"]
find = "core/roles/{name}.md"
exclude = ["**/*.details.md"]
loads = ["core/process.md", "core/process/phase-{meta.phase-participation}-*.md"]
on_demand = ["core/roles/{name}.details.md", "core/protocols/*.md"]
max_bytes = 40_000

[roles.ai-engineer]
max_bytes = 26_000

[roles.qa-engineer]
max_bytes = 38_000

[roles.devops-engineer]
max_bytes = 46_000

[roles.solution-architect]
max_bytes = 53_000

[roles.team-lead]
loads = ["core/process/dispatch.md"]
max_bytes = 82_000

[order.optimizer-stays-light]
cheapest = "ai-engineer"

[order.lead-owns-the-pipeline]
most_expensive = "team-lead"

[order.qa-loads-less-than-engineers]
ascending = ["qa-engineer", ["backend-engineer", "frontend-engineer", "devops-engineer"]]

[docs."docs/context-costs.md"]
"""
ENCODINGS = pytest.mark.parametrize("encoding", ["o200k_base", "cl100k_base"])


@pytest.fixture
def expected(corpora):
    return json.loads((corpora / "expected.json").read_bytes())


def figures(budgets):
    def total(tier, unit):
        return sum(budget["tiers"][tier][unit] for budget in budgets)

    tiers = {x: (total(x, "bytes"), total(x, "tokens")) for x in ("listing", "selected")}
    return total("description", "chars"), tiers


def published(entry, encoding):
    tiers = {x: (entry[x]["bytes"], entry[x][encoding]) for x in ("listing", "selected")}
    return entry["description_chars"], tiers


@ENCODINGS
def test_ginee_roles(corpus, expected, encoding):
    run = corpus("ginee").config(f'tokenizer = "{encoding}"\n{GINEE}').gate("--ctxbudget-update")
    assert (run.code, run.changed) == (0, {"docs/context-costs.md"})
    assert len(run.report["budgets"]) == 7
    for name, role in expected["ginee"]["roles"].items():
        measured = [run.figure(f"roles.{name}", unit) for unit in ("files", "bytes", "tokens")]
        assert measured == [role["files"], role["bytes"], role[encoding]]


def test_ginee_shared_growth_fails_the_roles_that_it_pushes_over(corpus):
    project = corpus("ginee").config(GINEE)
    project.gate("--ctxbudget-update")
    run = project.append("core/process.md", "x" * 8000).gate()
    assert run.code == 1
    assert run.failed == {"roles.ai-engineer", "roles.qa-engineer", "docs.docs/context-costs.md"}


def test_ginee_growth_gate(corpus):
    project = corpus("ginee").config("""
        [changes]
        waiver_trailer = "Optimized-By: ai-engineer"
        [files."core/**/*.md"]
        max_growth_bytes = 2048
        max_growth_lines = 50
        [files."core/process.md"]
        max_growth_bytes = 1024
        max_growth_lines = 25
    """)
    project.commit()
    project.branch().append("core/process.md", "x" * 1024)
    assert project.gate("--ctxbudget-base=main").code == 0
    project.append("core/process.md", "x")
    assert project.gate("--ctxbudget-base=main").failed == {"files.core/process.md"}
    project.commit("Grow\n\nOptimized-By: ai-engineer")
    assert project.gate("--ctxbudget-base=main").code == 0


@ENCODINGS
def test_metamask_skills(corpus, expected, encoding):
    run = (
        corpus("metamask-installed")
        .config(f"""
        tokenizer = "{encoding}"
        [skills."*"]
        find = ".claude/skills/{{name}}/SKILL.md"
        max_tokens = inf
    """)
        .report()
    )
    skills = expected["metamask-installed"]["skills"]
    measured = {x["name"]: figures([x]) for x in run.report["budgets"]}
    assert measured == {name: published(skill, encoding) for name, skill in skills.items()}


@ENCODINGS
def test_wshobson_totals(corpus, expected, encoding):
    run = (
        corpus("wshobson")
        .config(f"""
        tokenizer = "{encoding}"
        [skills."*"]
        find = "plugins/{{name}}/skills/{{name}}/SKILL.md"
        max_tokens = inf
        [roles."*"]
        find = "plugins/{{name}}/agents/{{name}}.md"
        max_tokens = inf
    """)
        .report()
    )
    for kind, entry in expected["wshobson"].items():
        budgets = [budget for budget in run.report["budgets"] if budget["kind"] == kind]
        assert len(budgets) == entry["count"]
        assert figures(budgets) == published(entry, encoding)
