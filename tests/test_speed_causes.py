"""What makes a run quick, observed in real processes. `python -m benchmarks` has the clock."""

import json
from collections import Counter

import pytest

from tests.support import T, prompt

WATCHER = """
import atexit, json, os, runpy, sys

seen = {"open": [], "os.scandir": [], "subprocess.Popen": []}
record = open(sys.argv.pop(1), "w")

def watch(event, arguments):
    if event == "subprocess.Popen":
        seen[event].append(str(arguments[1]))
    elif event in seen and isinstance(arguments[0], (str, bytes, os.PathLike)):
        seen[event].append(os.path.realpath(os.fsdecode(arguments[0])))

@atexit.register
def write():
    with record:
        json.dump(seen | {"modules": sorted(sys.modules)}, record)

sys.modules.pop("html", None)  # Coverage imports it as each process starts.
sys.addaudithook(watch)
runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
"""
TOKENIZERS = {"toktok", "tiktoken", "tokenizers", "ctok", "huggingface_hub"}
HEAVY = {"jinja2", "markdown_it", "mcp", "rich", "tomlkit", "wcmatch", "requests", "urllib.request"}
NOT_FOR_A_PLAIN_RUN = {
    "budgets.dead_references",
    "changes",
    "drafting.lowerings",
    "generated.documents",
    "suggestions",
    "difflib",
    "html",
}
PYTEST = {"pytest", "_pytest", "pluggy", "syrupy"}
GATE = ("pytest", "--ctxbudget")
REPORT = ("pytest_ctxbudget", "report")

PROMPTS = {
    "CLAUDE.md": "@shared.md",
    "shared.md": T,
    ".claude/agents/a.md": prompt(name="a", skills="one"),
    ".claude/agents/b.md": prompt(name="b", skills="one"),
    ".claude/skills/one/SKILL.md": prompt(body="See [this](../../../shared.md) and more.md."),
    ".claude/skills/one/more.md": "More.",
}
IGNORED = ("node_modules/package/CLAUDE.md", ".claude/skills/one/node_modules/package/README.md")


@pytest.fixture
def watch(project, tmp_path):
    """Run a module in a project where every file has several readers."""
    project.write(PROMPTS | dict.fromkeys(IGNORED, T) | {".gitignore": "node_modules/"})
    project.link("AGENTS.md", "CLAUDE.md").config("""
        [roles."*"]
        find = ".claude/agents/{name}.md"
        host = "claude-code"
        loads = ["shared.md"]
        max_tokens = 5000
        [skills."*"]
        find = ".claude/skills/{name}/SKILL.md"
        max_tokens = 5000
        [files."**/*.md"]
        max_tokens = 5000
        [groups.all]
        of = ["skills.*", "roles.*"]
        max_tokens = 5000
        [hosts.claude-code]
        max_tokens = 5000
        [hosts.codex]
        max_tokens = 5000
    """)
    project.commit()

    def run(*command):
        record = tmp_path / "seen.json"
        done = project.run("python", "-c", WATCHER, record, *command)
        assert done.code == 0, done.output
        return json.loads(record.read_bytes())

    return run


def within(project, paths):
    root = f"{project.root.resolve()}/"
    paths = (path.replace("\\", "/") for path in paths)
    return Counter(x[len(root) :] for x in paths if x.startswith(root.replace("\\", "/")))


@pytest.mark.parametrize("command", [GATE, REPORT])
def test_a_warm_run_loads_no_tokenizer_and_no_run_loads_anything_heavy(
    project, tmp_path, watch, command
):
    project.env["CTXBUDGET_CACHE_DIR"] = str(tmp_path / "cache")
    cold, warm = (set(watch(*command)["modules"]) for _ in range(2))
    assert cold & TOKENIZERS
    assert warm & TOKENIZERS == set()
    # tiktoken, where it is the engine, may bring an HTTP client.
    assert (warm if "tiktoken" in cold else cold) & HEAVY == set()


@pytest.mark.parametrize("command", [GATE, REPORT, (*GATE, "--ctxbudget-base=main")])
def test_each_file_is_read_once_and_ignored_folders_are_not_entered(project, watch, command):
    seen = watch(*command)
    opened, listed = (within(project, seen[event]) for event in ("open", "os.scandir"))
    assert {path: opened[path] for path in PROMPTS} == dict.fromkeys(PROMPTS, 1)
    assert {count for path, count in listed.items() if path.startswith(".claude")} == {1}
    assert [path for path in opened + listed if "node_modules" in path] == []


def test_a_passing_report_loads_nothing_for_bases_or_advice(watch):
    watch(*REPORT)
    modules = {name.removeprefix("pytest_ctxbudget.") for name in watch(*REPORT)["modules"]}
    assert "gate.evaluation" in modules
    assert modules & NOT_FOR_A_PLAIN_RUN == set()


@pytest.mark.parametrize("command", [GATE, REPORT])
def test_git_lists_the_checkout_once_and_before_all_else(watch, command):
    asked = watch(*command)["subprocess.Popen"]
    lists = [each for each in asked if "ls-files" in each and "--ignored" not in each]
    assert lists == asked[:2]


def test_git_is_asked_once_about_all_rules_that_match_no_file(project, watch):
    rule = '---\npaths: ["gone{0}/**"]\n---\nRule {0}.\n'
    project.write({f".claude/rules/r{n}.md": rule.format(n) for n in range(5)}).commit()
    assert sum("check-ignore" in each for each in watch(*REPORT)["subprocess.Popen"]) == 1


def test_plain_frontmatter_needs_no_yaml_parser(watch):
    assert "yaml" not in watch(*REPORT)["modules"]


def test_folders_whose_files_all_add_the_same_are_not_each_listed(project, watch):
    project.write({f"lib/part-{n}/main.py": "" for n in range(9)} | {"lib/CLAUDE.md": T})
    project.config("[hosts.claude-code]\nmax_tokens = 5000\n").commit()
    listed = within(project, watch(*REPORT)["os.scandir"])
    assert [path for path in listed if path.startswith("lib/")] == ["lib/part-0"]


def test_git_is_not_asked_file_by_file(project, watch):
    def processes():
        project.append("shared.md", "More.")
        return len(watch(*REPORT, "--base", "main")["subprocess.Popen"])

    few = processes()
    project.write(
        {f".claude/skills/s{n}/SKILL.md": prompt(body=f"{n}") for n in range(40)}
    ).commit()
    assert 0 < processes() <= few


@pytest.mark.parametrize("verb", ["report", "explain roles.a", "audit", "history", "tighten"])
def test_the_command_never_imports_pytest(watch, verb):
    modules = set(watch("pytest_ctxbudget", *verb.split())["modules"])
    assert "pytest_ctxbudget.cli" in modules
    assert modules & PYTEST == set()


def test_an_idle_plugin_loads_its_options_and_nothing_else(project, watch):
    project.write({"test_own.py": "def test_own():\n    pass\n"})
    idle, absent = watch("pytest"), watch("pytest", "-p", "no:ctxbudget")
    added = set(idle["modules"]) - set(absent["modules"])
    assert added == {"pytest_ctxbudget", "pytest_ctxbudget.plugin"}
    assert "ceilings.toml" not in within(project, idle["open"])
    assert idle["subprocess.Popen"] == absent["subprocess.Popen"]
