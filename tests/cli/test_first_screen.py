"""`ctxbudget` with no verb."""

import json
import re
import sys

import pytest

from pytest_ctxbudget.hosts import HOSTS
from tests.support import T, prompt

ESCAPE = re.compile(r"\x1b\[\d+m")


def screen(project, **options):
    run = project.cli(**options)
    assert (run.code, run.stderr, run.changed) == (0, "", set())
    lines = run.stdout.splitlines()
    assert len(lines) <= 30, run.stdout
    assert max(map(len, lines)) <= 80, run.stdout
    return run.stdout


def figures(line):
    return [int(each.replace(",", "")) for each in re.findall(r"(?<=[ ~])\d[\d,]*(?= |$)", line)]


def row(text, start):
    return next(line for line in text.splitlines() if line.strip().startswith(start))


def test_each_host_has_the_figures_of_the_report(project):
    project.write({"CLAUDE.md": T[:900], "AGENTS.md": T[:500], "api/CLAUDE.md": T[:300]})
    project.write({"api/main.py": "", ".claude/skills/pdf/SKILL.md": prompt()}).commit()
    text = screen(project, cwd="api")
    assert text == screen(project)
    assert "`ctxbudget init`" in text
    report = project.config("[hosts.claude-code]\n[hosts.codex]").cli("report").stdout
    sent, peak = figures(row(text, "Claude Code"))
    assert f"claude-code: ~{sent:,} tokens (peak ~{peak:,}" in report
    assert f"codex: {figures(row(text, 'Codex'))[0]:,} tokens" in report
    *parts, later = text.split("\n\n")[1].splitlines()[1:]
    assert sum(figures(part)[0] for part in parts) == sent
    assert "the listing of 1 skill" in text
    assert figures(later) == [peak - sent]
    assert "once it works on api/" in later
    assert "`ctxbudget check`" in screen(project)


def test_what_is_free_to_fix_has_the_saving_that_suggest_measures(project):
    project.write({"AGENTS.md": T[:900] + "\n\n[Style](style.md)\n", "CLAUDE.md": "@AGENTS.md\n"})
    project.write({".github/copilot-instructions.md": "Be brief.\n"}).commit()
    text = screen(project)
    advice = json.loads(project.cli("suggest", "--format", "json").stdout)
    [cut] = [each for each in advice["suggestions"] if "twice" in each["action"]]
    assert f"Copilot loads AGENTS.md twice (saves ~{cut['billed_saves']['copilot']})" in text
    assert re.search(r"AGENTS.md:\d+ cites missing style.md\n", text)


def test_two_long_names_share_their_line(project):
    rule, gone = f".claude/rules/{'deep/' * 12}style.md", f"docs/{'old/' * 20}guide.md"
    text = screen(project.write({rule: f"[Guide]({gone})\n"}))
    assert re.search(r"\.claude/\S+/style.md:1 cites missing docs/\S+/guide.md\n", text)


@pytest.mark.skipif(sys.platform == "win32", reason="Making a link needs a privilege there.")
def test_a_link_is_shown_with_the_file_to_edit(project):
    project.write({"AGENTS.md": T[:900]})
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert "  CLAUDE.md, a link to AGENTS.md\n" in screen(project)


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (".claude/settings.json", '{"env": '),
        (".claude/settings.json", '{"claudeMdExcludes": "CLAUDE.md"}'),
        (".codex/config.toml", "[skills"),
        (".gemini/settings.json", '{"a": 1,}'),
        (".mcp.json", '{"mcpServers": '),
    ],
)
def test_broken_settings_are_named_once_beside_the_figures(project, path, content):
    project.write(dict.fromkeys(("CLAUDE.md", "AGENTS.md", "GEMINI.md"), T[:200]))
    assert "may be wrong" not in screen(project.write({path: ""}))
    text = screen(project.write({path: content}))
    assert f"Figures may be wrong: {path} is broken" in text
    assert text.count(path) == 1


def test_suggest_says_what_the_catalogue_is(project):
    project.write({"skills/pdf/SKILL.md": prompt()}).commit()
    assert "groups.catalogue is the name and description" in project.cli("suggest").stdout


def test_a_host_that_adds_nothing_on_a_read_has_its_peak_at_a_deeper_start(project):
    project.write({"AGENTS.md": T[:200], "api/AGENTS.md": T[:400], ".codex/config.toml": ""})
    assert "if it starts in api\n" in screen(project)


def test_a_plugin_leads_with_what_installing_it_adds(project):
    project.write({".claude-plugin/plugin.json": '{"name": "kit"}', "CLAUDE.md": T[:900]})
    project.write({"skills/pdf/SKILL.md": prompt()}).commit()
    text = screen(project)
    assert text.startswith("What installing ")
    assert "the plugin kit" in text.splitlines()[1]


def test_a_plugin_with_no_host_does_not_say_that_nothing_loads(project):
    project.write({".claude-plugin/plugin.json": '{"name": "kit"}', "skills/a/SKILL.md": prompt()})
    assert re.search(r"\nWorking in \S+ itself adds nothing", screen(project))


def test_a_missing_file_is_named_once_for_each_file_that_cites_it(project):
    text = screen(project.write({"CLAUDE.md": "[A](a.md)\n\n[B](b.md) and [A](a.md)\n"}))
    assert re.findall(r"CLAUDE.md:(\d) cites missing (\S+)", text) == [("1", "a.md"), ("3", "b.md")]


def test_nothing_runs_and_what_is_left_out_is_named(project):
    command = [sys.executable, "-c", "open('ran', 'w')"]
    server = {"command": command[0], "args": command[1:]}
    project.write({"CLAUDE.md": T[:200], ".mcp.json": json.dumps({"mcpServers": {"db": server}})})
    project.write({".gitignore": ".claude/rules\n", ".claude/rules/mine.md": T[:400]}).commit()
    text = screen(project)
    assert "Not measured: the MCP server db" in text
    assert re.search(r"Git-ignored here: ~\+\d+ for Claude Code, from .claude/rules", text)
    text = screen(project.config("[hosts.claude-code]\n[mcp.db]"))
    assert "Not measured: the MCP server db" in text
    assert figures(row(text, "Claude Code"))[0] > 0


@pytest.mark.parametrize("config", ["[hosts", "[hosts.claude-code]\nmax_tokns = 1"])
def test_a_broken_config_is_named_below_the_figures(project, config):
    text = screen(project.write({"CLAUDE.md": T[:200]}).config(config))
    assert figures(row(text, "Claude Code"))
    assert "ceilings.toml" in text.partition("Next: mend the config")[2]


def test_an_empty_folder_says_so(project):
    assert screen(project).startswith("No agent program loads anything in ")


def test_without_the_extra_one_line_stands_for_the_dollars(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "genai_prices", None)
    text = screen(project.write({"CLAUDE.md": T[:200]}))
    assert "pytest-ctxbudget[cost]" in text
    assert "$" not in text


def test_the_screen_fits_with_every_host_and_long_names(project):
    long = "a-long-name-" * 8
    links = "".join(f"[Gone](gone{number}.md)\n\n" for number in range(9))
    files = {"AGENTS.md": links, "CLAUDE.md": "@AGENTS.md\n", "GEMINI.md": T[:99]}
    for name in (".cursorrules", ".clinerules", ".windsurfrules", ".kiro/steering/a.md"):
        files[name] = T[:99]
    files |= {".github/copilot-instructions.md": T[:99], "opencode.json": "{}"}
    files |= {f".claude/rules/{long}{number}.md": T[:900] for number in range(6)}
    files |= {
        ".claude-plugin/plugin.json": json.dumps({"name": long}),
        "skills/a/SKILL.md": prompt(),
    }
    files[".mcp.json"] = json.dumps({"mcpServers": {long: {"command": "none"}}})
    files |= {".claude/settings.json": "{", ".cursor/mcp.json": "{"}
    text = screen(project.write(files).config("[hosts"))
    assert [host.title for host in HOSTS.values() if host.title not in text] == []


@pytest.mark.skipif(sys.platform == "win32", reason="No file name there holds an escape.")
@pytest.mark.parametrize("verb", [(), ("audit",)])
def test_a_terminal_gets_colour_unless_it_declines(project, verb):
    project.write({"CLAUDE.md": T[:200], ".claude/rules/\x1b[31m.md": T[:900]}).commit()
    on_a_terminal = (
        "import sys; from pytest_ctxbudget.cli import main; "
        "sys.stdout.isatty = lambda: True; main()"
    )

    def shown(no_color):
        env = {"TERM": "xterm", "NO_COLOR": no_color}
        return project.run(sys.executable, "-c", on_a_terminal, *verb, env=env).stdout

    coloured, plain = shown(""), shown("1")
    assert "\x1b[1m" in coloured
    assert "\x1b[31m" not in coloured
    assert ESCAPE.sub("", coloured) == plain == project.cli(*verb).stdout


def test_a_host_that_cuts_a_file_short_does_not_just_look_cheap(project):
    project.write({"AGENTS.md": "Keep each migration reversible.\n" * 1100}).commit()
    text = " ".join(project.cli().stdout.split())
    assert "Codex does not get all of AGENTS.md; see `ctxbudget explain hosts.codex`" in text
    assert "What would be lost" in project.cli("explain", "hosts.codex").stdout
    project.write({"AGENTS.md": "Be brief.\n"})
    assert "does not get" not in project.cli().stdout
