"""What Codex is asked about."""

from tests.conformance.case import Case

CONFIG = ".codex/config.toml"
DESCRIBED = "features.omit_skill_descriptions = false"
EFFORT = 'model_reasoning_effort = "high"'


def skill(name, description="Does a job.", more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\nMARKBODY\n"


def skills(**texts):
    return {f".agents/skills/{folder}/SKILL.md": text for folder, text in texts.items()}


def numbered(number, marked):
    """A name that sorts by its number. Few are markers, to keep what is stored short."""
    return f"{number:03}-{'MARK' if number in marked else 'task'}{number:03}"


def catalogue(count, marked, description="Reviews a change and reports what it finds. " * 5):
    """Skills of one size."""
    names = [numbered(number, marked) for number in range(count)]
    return skills(**{f"job-{name[:3]}": skill(name, description) for name in names})


def agent(name, description, more=""):
    body = 'developer_instructions = "MARKBODY"'
    return f'name = "{name}"\ndescription = "{description}"\n{body}\n{more}'


RULES = """
prefix_rule(pattern=["MARKRULE", "run"], decision="allow")
prefix_rule(pattern=["MARKRULE", "run"])
prefix_rule(pattern=[["MARKONE", "MARKTWO"], ["MARKX", "MARKY"]])
prefix_rule(pattern=["MARKASKED"], decision="prompt")
program = "MARKCOMPUTED"
prefix_rule(pattern=[program])
"""
AGENT_VALUES = (
    "model = 5",
    'model_reasoning_effort = ""',
    'model_context_window = "large"',
    'sandbox_mode = "read-only"',
    'sandbox_mode = "readonly"',
    "approval_policy.granular = {sandbox_approval = true, rules = true, mcp_elicitations = true}",
    'nickname_candidates = "Ada"',
    'nickname_candidates = ["Ada", "Bo-2"]',
    'nickname_candidates = ["Ada", "Ada"]',
    'mcp_servers = ["docs"]',
    "mcp_servers.docs.enabled = false",
    'mcp_servers.docs.command = "true"',
    "skills = []",
    "tools = []",
    'skills.include_instructions = "no"',
)
AGENT_TABLES = """
[agents.inline]
description = "MARKINLINE"
[agents.MARKMUTE]
nickname_candidates = ["a"]
[agents.linked]
description = "MARKTABLE"
config_file = "linked.toml"
"""

CASES = {
    "chain": Case(
        {
            "AGENTS.md": "MARKROOT <!-- MARKCOMMENT -->\n@more.md\n",
            "more.md": "MARKIMPORT",
            "CLAUDE.md": "MARKCLAUDE",
            "a/AGENTS.override.md": "MARKOVERRIDE\n",
            "a/AGENTS.md": "MARKHIDDEN\n",
            "a/b/c/AGENTS.md": "MARKBELOW\n",
            ".codex/rules/a.rules": RULES,
            "a/.codex/rules/b.rules": 'prefix_rule(["MARKDEEPRULE"])',
            ".codex/agents/a.toml": agent("same", "MARKSHALLOW"),
            "a/.codex/agents/a.toml": agent("same", "MARKDEEP"),
        },
        links={"a/b/AGENTS.md": "../../AGENTS.md"},
        start="a/b",
        known={"MARKCOMPUTED": "Rules are not run."},
    ),
    "cut": Case(
        {
            CONFIG: 'project_doc_max_bytes = 1000\ndeveloper_instructions = "MARKDEVELOPER"',
            "AGENTS.md": "MARKKEPT " + "word " * 300 + "MARKLOST",
            ".codex/rules/a.rules": "".join(
                f'prefix_rule(["{numbered(number, (99, 100))}"])\n' for number in range(120)
            ),
        }
    ),
    "long-commands": Case(
        {
            ".codex/rules/a.rules": "".join(
                f'prefix_rule(["{numbered(number, range(47, 51))}", "{"word " * 16}"])\n'
                for number in range(60)
            )
        }
    ),
    "carriage-returns": Case(
        {"AGENTS.md": "MARKKEPT\r\n" + "y\r\n" * 12_000 + "MARKLOST"},
        known=dict.fromkeys(("MARKLOST", "size"), "CRLF is read as LF on every system."),
    ),
    "skills": Case(
        {
            CONFIG: DESCRIBED,
            **skills(
                long=skill("MARKLONG", "MARKKEPT " + "word " * 210 + "MARKCUT"),
                product=skill("MARKPRODUCT"),
                metadata=skill("MARKMETADATA", more="metadata: hello\n"),
                items=skill("MARKITEMS", more="metadata: [a]\n"),
                list=skill("MARKLIST", "[a, b]"),
                block=skill("MARKBLOCK", "\n  - a"),
                null=skill("MARKNULL", "null"),
                name=skill("[MARKNAME]"),
                colon=skill("MARKCOLON", "[TODO: say]"),
                bracket=skill("MARKBRACKET", more="hint: [a\n"),
                quote=skill("MARKQUOTE", more='hint: "a\n'),
                bom="\ufeff" + skill("MARKBOM"),
                twice=skill("MARKTWICE", more="description: Again.\n"),
                other=skill("MARKOTHER", more="hint: 1\nhint: 2\n"),
            ),
            ".agents/skills/product/agents/openai.yaml": "policy: {products: [chatgpt]}",
            ".codex/skills/b/SKILL.md": skill("MARKB"),
        },
    ),
    "plugins": Case(
        {
            **skills(own=skill("MARKOWN", "MARKDESCRIPTION")),
            ".claude-plugin/plugin.json": '{"name": "MARKROOT"}',
            "one/.codex-plugin/plugin.json": '{"name": "MARKCODEX"}',
            "one/.claude-plugin/plugin.json": '{"name": "MARKSECOND"}',
            "one/skills/a/SKILL.md": skill("MARKA"),
            "two/.cursor-plugin/plugin.json": '{"name": "MARKCURSOR"}',
            "two/skills/b/SKILL.md": skill("MARKB"),
        },
        links={".agents/skills/one": "../../one/skills", ".agents/skills/b": "../../two/skills/b"},
    ),
    "agents": Case(
        {
            CONFIG: AGENT_TABLES,
            ".codex/linked.toml": 'description = "MARKLINKED"\nmodel = "MARKMODEL"',
            ".codex/agents/a.toml": agent("a", "MARKA", 'model = "MARKBOTH"\n' + EFFORT),
            ".codex/agents/b.toml": agent("a", "MARKSECOND"),
            ".codex/agents/c.toml": agent("inline", "MARKFILE"),
            ".codex/agents/d.toml": agent("d", "MARKUNKNOWN", "colour = 1"),
            ".codex/agents/sub/e.toml": agent("explorer", "MARKEXPLORER", EFFORT),
        },
    ),
    "values-of-agents": Case(
        {
            CONFIG: '[agents.linked]\ndescription = "MARKLINKED"\nconfig_file = "linked.toml"',
            ".codex/linked.toml": "model = 5",
            **{
                f".codex/agents/{number}.toml": agent(f"a{number}", f"MARK{number}", line)
                for number, line in enumerate(AGENT_VALUES)
            },
        }
    ),
    **{
        f"agents-with-{model}": Case(
            {CONFIG: f'model = "{model}"', ".codex/agents/a.toml": agent("a", "MARKA")}
        )
        for model in ("gpt-5.5", "gpt-5.6-luna", "gpt-5.6-sol")
    },
    "replaced-and-off": Case(
        {
            CONFIG: (
                'model_instructions_file = "base.md"\n'
                "skills.include_instructions = false\nagents.enabled = false"
            ),
            ".codex/base.md": "MARKBASE\n",
            ".codex/agents/a.toml": agent("a", "MARKAGENT"),
            **skills(a=skill("MARKSKILL")),
        },
        known={"size": "What a setting takes out of Codex's own text is not subtracted."},
    ),
    "dropped": Case(catalogue(100, range(83, 90)) | {CONFIG: "skills.max_context_tokens = 1000"}),
    "a-small-window": Case(
        catalogue(100, range(83, 90)) | {CONFIG: f"model_context_window = 50_000\n{DESCRIBED}"}
    ),
    "shortened": Case(catalogue(120, [119]) | {CONFIG: DESCRIBED}),
    "the-highest-cap": Case(
        catalogue(60, [59], "word " * 200)
        | {CONFIG: f"{DESCRIBED}\n[skills]\nmax_context_tokens = 50_000\nbundled.enabled = false"}
    ),
    "many-folders": Case(
        {f".agents/skills/{number:04}/a/note": "" for number in range(1100)}
        | {".agents/skills/z/y/SKILL.md": skill("MARKLAST")},
    ),
}
