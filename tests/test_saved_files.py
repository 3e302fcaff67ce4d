"""The same result, however the files were saved and named, and whatever the locale."""

import re
import unicodedata

import pytest
from markdown_it import MarkdownIt

from pytest_ctxbudget.markdown.regions import BEGIN, END
from tests.support import T, prompt

C_LOCALE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
WINDOWS_PIPE = {"PYTHONIOENCODING": "cp1252"}


def crlf(text):
    return text.replace("\n", "\r\n")


SAVED = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: crlf(text).encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 2).encode(),
    "utf-16-le": lambda text: f"\ufeff{crlf(text)}".encode("utf-16-le"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
}


def test_prompts_measure_the_same_however_they_are_saved(project):
    skill = prompt(">\n  Résumé\n  tips.", "See [it](../shared.md).\n```\n[a](gone.md)\n```\n")
    for name, save in SAVED.items():
        project.write({f"{name}.txt": save(T), f"skills/{name}/SKILL.md": save(skill)})
    project.write({"skills/shared.md": T}).config("""
        [files."*.txt"]
        max_tokens = 500
        [skills."*"]
        find = "skills/{name}/SKILL.md"
        max_tokens = 500
    """)
    run = project.report()
    size = {"files": 1, "bytes": 2100, "chars": 2100, "lines": 100, "tokens": 500}
    for name in SAVED:
        assert run[f"files.{name}.txt"]["tiers"]["selected"] == size
        assert run.figure(f"skills.{name}", "chars", "description") == len("Résumé tips.")
        assert run.figure(f"skills.{name}", tier="full") == len(skill.encode()) + 2100
        assert run.messages(f"skills.{name}") == ""


def test_what_is_counted_is_what_was_typed(project):
    descriptions = {"fits": "é" * 1024, "over": "é" * 1025, "yes": "yes"}
    descriptions["colon"] = "Use when: the build breaks"
    for name, description in descriptions.items():
        project.write({f"roles/{name}.md": prompt(description, name=2048, phases="[05, 06]")})
    project.write({"zh.txt": "先运行测试。\n" * 100, "end.txt": "Stop at <|endoftext|>.\n"})
    project.write({"phase-05.md": "five", "phase-06.md": "six"})
    config = """
        [files."*.txt"]
        max_tokens = 500
        [roles."*"]
        find = "roles/{name}.md"
        loads = ["phase-{meta.phases}.md"]
        description.max_chars = 1024
    """
    run = project.config(config).report()
    assert run.failed == {"roles.over"}
    assert [run.figure("files.zh.txt", x) for x in ("bytes", "chars", "tokens")] == [1900, 700, 400]
    assert run.figure("files.end.txt", "tokens") == 9
    assert run.figure("roles.colon", "chars", "description") == 26
    assert "read leniently" in run.messages("roles.colon", "note")
    assert run.figure("roles.yes", "chars", "listing") == len("2048: yes")
    assert run.paths("roles.yes") == ["phase-05.md", "phase-06.md", "roles/yes.md"]
    other = project.config('tokenizer = "cl100k_base"\n' + config).report()
    assert [other.figure(f"files.{x}.txt", "tokens") for x in ("zh", "end")] == [500, 8]


def test_an_update_saves_each_page_the_way_it_was(project):
    page = f"# Coûts\n\nMine.  \n{BEGIN}\n{END}\nNo line end"
    project.write({f"{name}.md": save(page) for name, save in SAVED.items()} | {"a.txt": T})
    project.config(
        '[files."a.txt"]\nmax_bytes = 2100\n' + "".join(f'[docs."{x}.md"]\n' for x in SAVED)
    )
    run = project.pytest("--ctxbudget-update", env=C_LOCALE)
    assert (run.code, run.changed) == (0, {f"{name}.md" for name in SAVED})
    updated = project.read("plain.md")
    assert re.sub(f"(?s)(?<={BEGIN}\n).*`a.txt`.*(?={END})", "", updated) == page
    for name, save in SAVED.items():
        assert (project.root / f"{name}.md").read_bytes() == save(updated)
    again = project.pytest("--ctxbudget-update")
    assert (again.code, again.changed) == (0, set())


@pytest.mark.parametrize("name", ["bom", "mixed", "utf-16-le"])
def test_tighten_saves_ceilings_toml_the_way_it_was(project, name):
    config = '# Plafonds révisés\n[files."é.md"]\nmax_bytes = {}  # 先\n'
    project.write({"é.md": T, "ceilings.toml": SAVED[name](config.format(9000))})
    run = project.cli("tighten", env=C_LOCALE)
    assert (run.code, run.changed) == (0, {"ceilings.toml"})
    assert (project.root / "ceilings.toml").read_bytes() == SAVED[name](config.format(2625))


NAMES = ["with space", "café", "先", "a|b", "`a``", "[a]*", "<b>&", "a\\|b", "-a", "a'\"", "#%s{0}"]
CONTROLS = ["new\nline", "a\x1b[2J", "a\rb\tc", "a\x9b", "a\u202eb"]


@pytest.fixture
def named(project):
    """Names decomposed on disk, as some Macs leave them, in a folder that has such a name too."""
    project.root = project.root / unicodedata.normalize("NFD", "mon dépôt")
    for name in NAMES + CONTROLS:
        path = unicodedata.normalize("NFD", f"rôles/{name}")
        project.write({f"{path}.md": T, f"{path}.txt": "more\n"})
    project.config("""
        [roles."*"]
        find = "rôles/{name}.md"
        loads = ["{dir}/{name}.txt"]
        max_bytes = 3000
        warn_bytes = 2000
        [roles."cafe\u0301"]
        max_bytes = 4000
        [docs."coûts et tailles.md"]
    """).commit()
    return project


def assert_nothing_raw(output):
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]|new\nline", output)


def test_any_name_is_a_budget_and_one_row_in_any_locale(named):
    run = named.gate("--ctxbudget-update", "--ctxbudget-base=main", "-v", env=C_LOCALE)
    assert (run.code, run.changed) == (0, {"coûts et tailles.md"})
    for name in NAMES + CONTROLS:
        assert (run.figure(f"roles.{name}"), run.delta(f"roles.{name}")) == (2105, 0)
    assert 4000 in [limit["value"] for limit in run["roles.café"]["limits"]]
    assert "untracked" not in run.output
    assert_nothing_raw(run.output)

    tokens = MarkdownIt("commonmark").enable("table").parse(named.read("coûts et tailles.md"))
    rows = [index for index, token in enumerate(tokens) if token.type == "tr_open"][1:]
    cells = [tokens[index + 2].children for index in rows]
    assert [[x.type for x in cell] for cell in cells] == [["code_inline"]] * len(NAMES + CONTROLS)
    assert {cell[0].content for cell in cells} >= set(NAMES) - {"a\\|b"}

    strict = named.gate("--ctxbudget-strict", "-v", "-rA")
    assert strict.statuses["docs.coûts et tailles.md"] == "passed"
    assert strict.code == 1
    assert_nothing_raw(strict.output)


@pytest.mark.parametrize(
    ("arguments", "env"),
    [
        (["report"], C_LOCALE),
        (["report"], WINDOWS_PIPE),
        (["report", "--format", "markdown"], C_LOCALE),
        (["explain", "roles.café"], C_LOCALE),
        (["explain", "rôles/a\x1b[2J.md"], C_LOCALE),
        (["audit"], C_LOCALE),
        (["history"], C_LOCALE),
    ],
    ids=lambda value: " ".join(map(ascii, value)) if isinstance(value, list) else "",
)
def test_each_verb_prints_any_name_safely(named, arguments, env):
    run = named.cli(*arguments, env=env)
    assert (run.code, run.stderr) == (0, "")
    assert "roles" in run.stdout
    assert_nothing_raw(run.stdout)
