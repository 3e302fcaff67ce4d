"""Each page, as a browser shows it, has the figures of the same command's text."""

import re

import pytest

from tests.support import T, prompt

pytestmark = pytest.mark.browser

SKILL = ".claude/skills/plan/SKILL.md"
FIGURE = r"(?<!\S)~?[+-]?\d[\d,]*%?(?!\S)"
CELLS_BY_HEADING = """rows => rows.map(row => {
    const headings = [...row.closest("table").tHead.rows[0].cells];
    return Object.fromEntries(
        [...row.cells].map((cell, n) => [headings[n].firstChild.textContent, cell.innerText])
    );
})"""


@pytest.fixture
def grown(project):
    """The skill's tightest ceiling is on its description's characters, and CLAUDE.md fails."""
    project.write({"CLAUDE.md": T, "AGENTS.md": T * 2, SKILL: prompt("word " * 19)}).config("""
        [skills."*"]
        find = ".claude/skills/{name}/SKILL.md"
        max_tokens = 9000
        description.max_chars = 100
        [files."*.md"]
        max_bytes = 8000
        [hosts.claude-code]
        max_tokens = 9000
        [hosts.codex]
        max_tokens = 9000
    """).commit("Start")
    project.branch().append(SKILL, T * 3).commit("Explain the plan")
    project.append("CLAUDE.md", T * 3).write({"AGENTS.md": T}).commit("Move the rules")
    return project


def table_rows(page):
    return page.locator("#rows > tbody > tr:first-child").evaluate_all(CELLS_BY_HEADING)


def figures_after(text, name):
    """The figures on the first line of a table that starts with this name."""
    line = re.search(rf"^ *{re.escape(name)}  (.*)", text, re.M)[1]
    return re.findall(FIGURE, line)


def in_one_line(text):
    return " ".join(text.split())


def test_history(visit, grown):
    text = grown.cli("history").stdout
    _, table, _, *moves = text.split("\n\n")
    rows = {row["Budget"]: row for row in table_rows(visit("history", grown))}
    assert rows.keys() == {line.split("  ")[0] for line in table.splitlines()[1:]}
    for name, row in rows.items():
        assert [row[x] for x in ("First", "Highest", "Last", "Change")] == figures_after(
            table, name
        )
    rises = {}
    for block in moves:
        if rise := re.search(r"^ +(~?\+[\d,]+)  (\w{7})", block, re.M):
            rises[block.splitlines()[0]] = list(rise.groups())
    shown = {name: row["Largest growth"].split() for name, row in rows.items()}
    assert {name: rise for name, rise in shown.items() if rise != ["-"]} == rises
    assert "skills.plan" in rises


def test_report(visit, grown):
    text = grown.cli("report", "--base", "main").stdout
    page = visit("report", grown, ("--base", "main"))
    rows = table_rows(page)
    assert len(rows) == 5
    for row in rows:
        _, *tiers, change, headroom = figures_after(text, row["Budget"].partition(".")[2])
        assert row["Selected"] in tiers
        assert (row["Change"].split()[0], row["Headroom"]) == (change, headroom)
    payers = page.locator(".payers li").all_inner_texts()
    assert [in_one_line(payer) in in_one_line(text) for payer in payers] == [True, True]
    failure = page.locator("article").inner_text()
    told = text.partition("FAILED ")[2].partition("\n\n")[0]
    assert sorted(failure.split()) == sorted(told.split())


def test_audit(visit, grown):
    text = grown.cli("audit").stdout
    page = visit("audit", grown)
    payers = page.locator("main section").first.locator(".payers li").all_inner_texts()
    assert len(payers) >= 2
    for payer in payers:
        assert re.search(FIGURE, payer)[0] in text.split()
    lines = [re.findall(FIGURE, line) for line in text.splitlines()]
    rows = page.locator(".panel > .stacked tr:has(td)").all_inner_texts()
    assert len(rows) > 5
    assert [row for row in rows if re.findall(FIGURE, row) not in lines] == []
