import pytest

from tests.budgets.hosts.cases import Case, Link, check, report_fixture, skill
from tests.support import prompt

CONFIG = ".codex/config.toml"
RAW = prompt(body="<!-- stays -->\n@more.md\n")
HIDING = "policy:\n  allow_implicit_invocation: false\n"


def skills(texts):
    return {f".agents/skills/{name}/SKILL.md": text for name, text in texts.items()}


AGENT = {".codex/agents/a.toml": 'name = "a"\ndescription = "b"\ndeveloper_instructions = "c"'}
CASES = {
    "an-older-model-defers-the-agents": Case(
        {**AGENT, CONFIG: 'model = "openai/gpt-5.5-codex"'}, later=".codex/agents/a.toml"
    ),
    "a-feature-brings-the-agents-back": Case(
        {**AGENT, CONFIG: 'model = "gpt-5.5"\nfeatures.multi_agent_v2 = true'},
        listed={".codex/agents/a.toml": "a: b"},
    ),
    "nothing-is-processed-and-nothing-below-loads": Case(
        {"AGENTS.md": RAW, "more.md": "x", "CLAUDE.md": "x", "sub/AGENTS.md": "x"},
        always={"AGENTS.md": RAW},
    ),
    "the-override-wins": Case(
        {"AGENTS.override.md": "a", "AGENTS.md": "b"}, always="AGENTS.override.md"
    ),
    "a-blank-override-hides": Case(
        {"AGENTS.override.md": " \n", "AGENTS.md": "b"}, notes=("loads nothing",)
    ),
    "fallback-names": Case(
        {
            CONFIG: 'project_doc_fallback_filenames = ["", "NONE.md", "CLAUDE.md", "TEAM.md"]',
            "CLAUDE.md": "a",
            "TEAM.md": "b",
        },
        always="CLAUDE.md",
    ),
    "at-the-cap": Case({"AGENTS.md": "é" * 16_384}, always="AGENTS.md"),
    "over-the-cap": Case(
        {"AGENTS.md": "é" * 16_384 + "x"},
        always={"AGENTS.md": "x" * 32_769},
        warnings=("these have 32,769. What would be lost: the last 1 byte of AGENTS.md.",),
    ),
    "a-higher-cap": Case(
        {CONFIG: "project_doc_max_bytes = 40_000", "AGENTS.md": "x" * 40_000}, always="AGENTS.md"
    ),
    "a-cap-of-zero": Case(
        {CONFIG: "project_doc_max_bytes = 0", "AGENTS.md": "x"},
        notes=("turns the instruction files off", "loads nothing"),
    ),
    "a-config-that-does-not-parse": Case(
        {CONFIG: "= 1", "AGENTS.md": "x"},
        always="AGENTS.md",
        failures=(".codex/config.toml cannot be parsed",),
    ),
    "where-skills-are": Case(
        {
            **skills({"1/2/3/4/5/six": prompt(), "1/2/3/4/5/6/seven": prompt(), ".dot": prompt()}),
            ".codex/skills/b/SKILL.md": prompt(),
            ".claude/skills/c/SKILL.md": prompt(),
            ".agents/skills/lower/skill.md": prompt(),
            "real/SKILL.md": skill("folder"),
            "file.md": skill("file"),
            ".agents/skills/folder": Link("../../real"),
            ".agents/skills/file/SKILL.md": Link("../../../file.md"),
        },
        listed={
            **skills({"1/2/3/4/5/six": "six: Does a job.", "folder": "folder: Does a job."}),
            ".codex/skills/b/SKILL.md": "b: Does a job.",
        },
    ),
    "skill-fields": Case(
        {
            **skills(
                {
                    "a": skill("a", "|\n  One   two\n  three", when_to_use="Unread."),
                    "b": skill("n" * 64, "Use when: it breaks", disable__model__invocation="true"),
                    "long": skill("n" * 65),
                    "mute": skill("mute", None),
                    "broken": skill("broken", '"open'),
                    "hidden": skill("hidden"),
                }
            ),
            ".agents/skills/hidden/agents/openai.yaml": HIDING,
            ".agents/skills/a/agents/openai.yaml": HIDING.replace("false", "true"),
        },
        listed=skills({"a": "a: One two three", "b": "n" * 64 + ": Use when: it breaks"}),
        notes=(
            "b/SKILL.md has frontmatter that is not strict YAML",
            *(f"{name}/SKILL.md is skipped" for name in ("long", "mute", "broken")),
        ),
        warnings=("broken/SKILL.md has frontmatter that is not YAML",),
    ),
    "a-policy-nested-too-deep": Case(
        skills({"a": skill("a"), "b": skill("b")})
        | {".agents/skills/a/agents/openai.yaml": "a: " + "[" * 40 + "]" * 40},
        listed=skills({"a": "a: Does a job.", "b": "b: Does a job."}),
        failures=("agents/openai.yaml has",),
    ),
    "description-cap": Case(
        skills({"a": skill("a", "é" * 1024), "b": skill("b", "é" * 1025)}),
        listed=skills({"a": "a: " + "é" * 1024, "b": "b: " + "é" * 1025}),
        warnings=("1,025 characters, and Codex cuts it at 1,024. The last 4 characters",),
    ),
    "instructions-from-the-config": Case(
        {
            CONFIG: 'developer_instructions = "Be brief."\nmodel_instructions_file = "base.md"',
            ".codex/base.md": "Base.",
        },
        always={CONFIG: "Be brief.", ".codex/base.md": "Base."},
    ),
    "the-listing-is-off": Case(
        {CONFIG: "skills.include_instructions = false", "AGENTS.md": "x"}
        | skills({"a": skill("a")}),
        always="AGENTS.md",
    ),
    "agents": Case(
        {
            ".codex/agents/a.toml": 'name = "a"\ndescription = "b"\ndeveloper_instructions = "c"',
            ".codex/agents/broken.toml": "= 1",
        },
        listed={".codex/agents/a.toml": "a: b"},
        notes=("broken.toml is skipped",),
    ),
    "another-product-and-plain-metadata": Case(
        skills({"a": skill("a"), "b": skill("b"), "c": skill("c", metadata="hello")})
        | {
            ".agents/skills/a/agents/openai.yaml": "policy: {products: [codex]}",
            ".agents/skills/b/agents/openai.yaml": "policy: {products: [chatgpt]}",
        },
        listed=skills({"a": "a: Does a job."}),
        notes=("c/SKILL.md is skipped",),
    ),
    "skills-past-the-cap": Case(
        {CONFIG: "skills.max_context_tokens = 60"} | skills({"a": skill("a"), "b": skill("b")}),
        listed=skills({"a": "a: Does a job.", "b": "b: Does a job."}),
        warnings=("60 tokens, so it drops 1 skill: b.",),
    ),
    "descriptions-past-the-cap": Case(
        {CONFIG: "skills.max_context_tokens = 150\nfeatures.omit_skill_descriptions = false"}
        | skills({"a": skill("a"), "b": skill("b", "x" * 500)}),
        listed=skills({"a": "a: Does a job.", "b": "b: " + "x" * 500}),
        warnings=("150 tokens, so it shortens the descriptions of 1 skill: b.",),
    ),
    "no-room-for-descriptions": Case(
        {CONFIG: "model_context_window = 3000\nfeatures.omit_skill_descriptions = false"}
        | skills({"a": skill("a"), "b": skill("b")}),
        listed=skills({"a": "a: Does a job.", "b": "b: Does a job."}),
        warnings=("drops 1 skill: b.", "drops the descriptions of 1 skill: a."),
    ),
    "agents-in-the-config": Case(
        {
            CONFIG: '[agents]\nmax_depth = 2\na.description = "b"\nc.config_file = "agents/c.toml"',
            ".codex/agents/c.toml": 'description = "Its own."',
        },
        listed={CONFIG: "a: b", ".codex/agents/c.toml": "c: Its own."},
    ),
    "allowed-commands": Case(
        {
            ".codex/rules/a.rules": 'prefix_rule(["git", "log"])\nprefix_rule(["rm"], "forbidden")',
            ".codex/rules/open.rules": "prefix_rule([",
        },
        always={".codex/rules/a.rules": "git log"},
    ),
    "a-setting-of-the-wrong-type": Case(
        {CONFIG: 'project_doc_max_bytes = "10"', "AGENTS.md": "x"},
        always="AGENTS.md",
        warnings=("refuses to start with .codex/config.toml: project_doc_max_bytes must be a",),
    ),
    "a-missing-instructions-file": Case(
        {CONFIG: 'model_instructions_file = "base.md"', "AGENTS.md": "x"},
        always="AGENTS.md",
        warnings=("model_instructions_file names .codex/base.md, which is missing.",),
    ),
}

report = report_fixture("codex", CASES)


@pytest.mark.parametrize("name", CASES)
def test_what_loads(report, name):
    check(report, "codex", name, CASES[name])


def test_the_cap_is_on_the_whole_chain(project):
    project.write({f"{folder}/AGENTS.md": "x" * 20_000 for folder in (".", "a", "a/b", "roomy")})
    project.link("twin/AGENTS.md", "../AGENTS.md").write(
        {
            CONFIG: "project_root_markers = []",  # Codex reads this from the user's config alone.
            f"roomy/{CONFIG}": "project_doc_max_bytes = 40_000",
        }
    )
    project.config('[hosts.codex]\ndirs = ["a", "a/b", "roomy", "twin"]\nmax_bytes = 60_000')
    run = project.gate()
    assert (run.code, run.changed) == (0, set())
    assert run.statuses == {
        "hosts.codex": "passed",
        "hosts.codex/a": "warned",
        "hosts.codex/a/b": "warned",
        "hosts.codex/roomy": "passed",
        "hosts.codex/twin": "warned",
    }
    assert run.figure("hosts.codex/a/b") == 60_000
    assert "lost: the last 7,232 bytes of a/AGENTS.md. Trim" in run.messages("hosts.codex/a")
    assert "of a/AGENTS.md, and all of a/b/AGENTS.md." in run.messages("hosts.codex/a/b")
    assert "7,232" in run.stdout
    assert run.figure("hosts.codex/twin") == 20_000
    assert "are one file. Codex loads it twice." in run.messages("hosts.codex/twin", "note")


def test_only_a_long_skill_of_an_agent_plugins_package_is_cut(project):
    long = prompt(body="word " * 1700)
    files = {
        "kit/plugin.json": '{"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"}',
        "kit/skills/cut/SKILL.md": long,
        "kit/skills/short/SKILL.md": prompt(),
        "old/plugin.json": "{}",
        "old/skills/whole/SKILL.md": long,
    }
    project.write(files)
    run = project.config(
        '[skills."*"]\nfind = "*/skills/{name}/SKILL.md"\nmax_bytes = inf'
    ).report()
    assert f"The last {len(long) - 8000} bytes would be lost" in run.messages("skills.cut", "warn")
    assert run.messages("skills.short", "warn") == run.messages("skills.whole", "warn") == ""


def test_the_user_is_warned_of_what_codex_skips(project):
    project.write(skills({"a": "\ufeff" + skill("a")}))
    project.write({".codex/agents/a.toml": AGENT[".codex/agents/a.toml"] + "\ncolour = 1"})
    run = project.config("[hosts.codex]\nmax_bytes = inf\noptional = true").report()
    assert "byte order mark, so Codex skips it" in run.messages("hosts.codex", "warn")
    assert "does not know the key colour" in run.messages("hosts.codex", "warn")


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("model = 5", "its model must be a string."),
        ('sandbox_mode = "readonly"', "its sandbox_mode must be one of read-only, workspace-write"),
    ],
)
def test_the_warning_says_what_an_agent_s_value_must_be(project, line, remedy):
    project.write({".codex/agents/a.toml": AGENT[".codex/agents/a.toml"] + f"\n{line}"})
    run = project.config("[hosts.codex]\nmax_bytes = inf\noptional = true").report()
    assert f".codex/agents/a.toml is skipped: {remedy}" in run.messages("hosts.codex", "warn")
