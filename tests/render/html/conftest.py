import pytest

from tests.support import Project, T, prompt

MARKUP = "<img src=x onerror=alert(1)>\"'&amp;{{7}}"


@pytest.fixture(scope="session")
def markup():
    """A name that would change the page if it were not escaped."""
    return MARKUP


@pytest.fixture(scope="session")
def pages(tmp_path_factory, environment):
    """The file of each verb, for a repository with 400 budgets and three commits."""
    folder = tmp_path_factory.mktemp("pages")
    project = Project(folder / "project", dict(environment))
    skills = {f"skills/s{n:03}/SKILL.md": prompt(body="word " * n) for n in range(395)}
    project.write(skills | {f"shared/{n:03}.md": "Shared.\n" for n in range(120)})
    project.write({"lead.md": prompt(), "CLAUDE.md": T, "skills/gone/SKILL.md": prompt()})
    project.write({f"skills/{MARKUP}/SKILL.md": prompt(MARKUP.replace("'", ""), "[a](b.md)")})
    project.config("""
        [skills."*"]
        find = "skills/{name}/SKILL.md"
        max_tokens = 1000
        warn_tokens = 395
        [skills.s001]
        max_tokens = 0
        [roles.lead]
        find = "lead.md"
        loads = ["shared/*.md"]
        max_bytes = inf
        [files."CLAUDE.md"]
        max_bytes = 4200
        [groups.catalogue]
        of = ["skills.*"]
        listing.max_tokens = 10_000
        [hosts.claude-code]
        max_tokens = 5000
        [order.first]
        among = "skills"
        cheapest = "s000"
    """).commit("Start")
    project.branch().append(f"skills/{MARKUP}/SKILL.md", f"\n# </script>{MARKUP}\u202e\n{T * 3}")
    project.commit(f"</title></svg>{MARKUP}")
    project.write({"skills/gone/SKILL.md": None}).append("CLAUDE.md", "word " * 210).commit("Grow")
    base = ("--base", "main")
    for verb, *options in [("report", *base), ("audit", *base), ("history",)]:
        run = project.cli(verb, *options, "--format", "html", "--output", folder / f"{verb}.html")
        assert (run.code, run.output, run.changed) == (0, "", set())
    return {verb: folder / f"{verb}.html" for verb in ("report", "audit", "history")}
