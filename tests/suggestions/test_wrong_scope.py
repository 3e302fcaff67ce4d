import pytest

from pytest_ctxbudget.suggestions.rules.wrong_scope import find
from tests.suggestions.proposing import always_loaded, carry_out, hosts, proposed
from tests.support import T

CLAUDE = ("claude-code", ".claude/rules/a.md")
COPILOT = ("copilot", ".github/instructions/a.instructions.md")
CURSOR = ("cursor", ".cursor/rules/a.mdc")
KIRO = ("kiro", ".kiro/steering/a.md")
WINDSURF = ("windsurf", ".windsurf/rules/a.md")
LISTED = 'paths:\n  - "**/*.{ts,tsx}"\n  - "b/**"\n'


def rule(keys):
    return f"---\n{keys}---\n{T}" if keys else T


@pytest.mark.parametrize(
    ("place", "keys", "mended", "mechanical"),
    [
        (CLAUDE, "globs: **/*.{ts,tsx}, b/**\n# Why\nx: y\n", f"{LISTED}# Why\nx: y\n", True),
        (CLAUDE, "applyTo:\n- '**/*.{ts,tsx}'\n- b/**\n", LISTED, True),
        (CLAUDE, "paths:\n  - **/*.{ts,tsx}\n  - b/**\n", LISTED, False),
        (CLAUDE, "x: [a\npaths: b/**\n", 'x: "[a"\npaths:\n  - "b/**"\n', False),
        (CLAUDE, "globs: b\nalwaysApply: true\n", 'paths:\n  - "b"\nalwaysApply: true\n', False),
        (COPILOT, "globs: [a, b]\n", 'applyTo: "a,b"\n', True),
        (COPILOT, "", 'applyTo: "src/**"\n', False),
        (CURSOR, "globs: b\nalwaysApply: true\n", "globs: b\nalwaysApply: false\n", False),
        (KIRO, "globs: b\n", 'fileMatchPattern:\n  - "b"\ninclusion: fileMatch\n', True),
        (WINDSURF, "globs: b\n", "globs: b\ntrigger: glob\n", False),
    ],
)
def test_the_mended_rule_waits_for_its_files(project, place, keys, mended, mechanical):
    host, path = place
    project.write({"a": "", "b/c.ts": ""} if "b/" in keys else {"a": "", "b": ""})
    hosts(project.write({path: rule(keys), "AGENTS.md": "Hello.\n"}), host).commit()
    before = project.report().figure(f"hosts.{host}", "tokens")
    (candidate,) = proposed(project, find)
    assert (candidate.path, candidate.mechanical) == (path, mechanical)
    carry_out(project, candidate)
    assert project.read(path) == rule(mended)
    assert before - project.report().figure(f"hosts.{host}", "tokens") > 450


@pytest.mark.parametrize(
    ("place", "keys"),
    [
        (CLAUDE, ""),
        (CLAUDE, "globs: '**/*'\n"),
        (CLAUDE, LISTED),
        (COPILOT, "applyTo: '**'\n"),
        (CURSOR, "globs:\nalwaysApply: true\n"),
        (("cline", ".clinerules/a.md"), LISTED),
    ],
)
def test_a_rule_that_loads_as_meant_is_left(project, place, keys):
    host, path = place
    assert proposed(hosts(project.write({path: rule(keys)}), host), find) == []


@pytest.mark.parametrize(
    ("keys", "loses"),
    [
        ("globs: src/*.ts src/*.tsx\n", "The whole rule"),
        ("globs: /src/**\n", "The whole rule"),
        ("globs: scratch/**\n", "The whole rule"),
        ("globs: src/**, gone/**\n", "The rule, until"),
        ("path: src/a.ts\n", "The rule, until"),
        ("globs: src/**\napplyTo: src/a.ts\n", "The rule, until"),
        ("globs: src/**\ndescription: Apply on every change.\n", "The rule, until"),
    ],
)
def test_a_scope_in_doubt_is_advice(project, keys, loses):
    hosts(project.write({CLAUDE[1]: rule(keys), "src/a.ts": ""}), "claude-code").commit()
    (candidate,) = proposed(project.write({"scratch/a.ts": ""}), find)
    assert not candidate.mechanical
    assert candidate.loses.startswith(loses)


def test_a_glob_is_matched_from_the_folder_of_its_rule(project):
    project.write({f"app/{CLAUDE[1]}": rule("globs: src/**\n"), "app/src/a.ts": ""})
    project.config('[hosts.claude-code]\ndirs = ["app"]\nmax_tokens = 9000\n').commit()
    (candidate,) = proposed(project, find)
    assert candidate.mechanical


def test_the_address_of_a_page_is_no_scope(project):
    project.write({CLAUDE[1]: rule("path: /handbook/database\n")}).commit()
    assert proposed(hosts(project, "claude-code"), find) == []


def test_a_key_that_another_host_reads_through_a_link_stays(project):
    project.write({CURSOR[1]: rule("globs: b\n"), "AGENTS.md": "Hello.\n"})
    project.link(CLAUDE[1], f"../../{CURSOR[1]}")
    (candidate,) = proposed(hosts(project, "claude-code"), find)
    carry_out(project, candidate)
    assert project.read(CLAUDE[1]) == rule('globs: b\npaths:\n  - "b"\n')
    assert CLAUDE[1] not in always_loaded(project, "claude-code")


def test_a_prohibition_that_its_author_set_to_always_load_is_left(project):
    host, path = CURSOR
    text = rule("globs: b\nalwaysApply: true\n") + "Never add a style.\n"
    hosts(project.write({path: text, "b": ""}), host).commit()
    assert proposed(project, find) == []
