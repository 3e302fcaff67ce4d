"""What Claude Code is held to."""

import json
import re

from tests.conformance.case import Case

SETTINGS = ".claude/settings.json"
SLIPS = {
    "a": '"Strict mode" for MARKA',
    "b": "'MARKB's own'",
    "c": '"MARKC": and "so"',
    "d": '"MARKD" and: so',
    "e": "[MARKE] and so",
    "f": "[TODO: MARKF]",
    "g": "{a: MARKG}",
    "h": "\n  - MARKH\n  - b",
    "i": '"MARKI" # a comment',
    "j": "\n  MARKJ on the next line",
}
SERVER = """
import json, sys
hello = {
    "protocolVersion": "2025-06-18",
    "capabilities": {"tools": {}},
    "serverInfo": {"name": "p", "version": "1"},
}
results = {"initialize": hello, "tools/list": json.load(open("tools.json"))}
for asked in map(json.loads, sys.stdin):
    if "id" in asked:
        reply = {"error": {"code": -32601, "message": "unknown"}}
        if asked["method"] in results:
            reply = {"result": results[asked["method"]]}
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **reply}), flush=True)
"""


def tool(name, always_load):
    return {
        "name": name,
        "description": f"MARK{name.upper()} " + "Looks up a parcel. " * 50,
        "inputSchema": {"type": "object"},
        "_meta": {"anthropic/alwaysLoad": always_load},
    }


def front(head, body="Body."):
    return f"---\n{head}\n---\n{body}\n"


def padded(head, size):
    return front(head).ljust(size, ".")


def settings(**values):
    return json.dumps(values)


def marked(*names):
    """Files that each hold a marker made of their stem."""
    return {name: f"MARK{name.partition('.')[0].upper()}\n" for name in names}


def skills(**heads):
    return {f".claude/skills/{name}/SKILL.md": front(head) for name, head in heads.items()}


def agents(**heads):
    return {f".claude/agents/{name}.md": front(head) for name, head in heads.items()}


def described(*paths):
    """Prompts that each have a marker made of their path as their description."""
    return {path: front(f"description: MARK{re.sub('[^A-Z]', '', path.upper())}") for path in paths}


def marketplace(*entries, **keys):
    """A marketplace in the folder `m`, and settings that enable all its plugins."""
    catalogue = {"name": "m", "owner": {"name": "a"}, "plugins": entries, **keys}
    return {
        "m/.claude-plugin/marketplace.json": json.dumps(catalogue),
        SETTINGS: settings(
            extraKnownMarketplaces={"m": {"source": {"source": "directory", "path": "./m"}}},
            enabledPlugins={f"{entry['name']}@m": True for entry in entries},
        ),
    }


def manifest(folder, **keys):
    return {f"{folder}/.claude-plugin/plugin.json": json.dumps(keys)}


CATALOGUE = skills(
    **{f"s{n:03}": f"description: MARKS{n} {'does a job well. ' * 58}" for n in range(40)}
)
PINNED_SONNET = {"ANTHROPIC_DEFAULT_SONNET_MODEL": "us.anthropic.claude-sonnet-4-20250514-v1:0"}
BESIDE_THE_CLIENTS = {
    "CLAUDE.md": "MARKRULES\n" + "Keep each change small.\n" * 10,
    ".claude/workflows/w.js": 'export const meta = {name: "w", description: "MARKFLOW"}\n',
    **skills(a="description: MARKSKILL", run="description: MARKRUN"),
    **agents(a=f"name: a\ndescription: MARKAGENT{' reviews it.' * 1000}"),
    **skills(**{f"s{n}": f"description: {'does a job well. ' * 80}" for n in range(8)}),
    **agents(plan="name: Plan\ndescription: MARKPLAN"),
}
"""Enough text that `sent` stays above zero, whatever the settings take out."""
SWITCHES = {
    "no-skill-tool": {"permissions": {"deny": ["Skill(*)"]}},
    "no-agent-tool": {"permissions": {"deny": ["Task"]}},
    "no-read-tool": {"permissions": {"deny": ["Read"]}},
    "fewer-tools": {"permissions": {"deny": ["W*", "Edit", "Agent(Explore)", "Agent(Plan)"]}},
    "no-workflows": {"disableWorkflows": True},
    "no-workflow-skill": {"skillOverrides": {"workflow-authoring": "off"}},
    "no-tool-search": {"env": {"ENABLE_TOOL_SEARCH": "false"}},
    "no-git-or-memory": {"includeGitInstructions": False, "autoMemoryEnabled": False},
}
PLUGIN = ".claude/skills/p"
DENIED_READS = [f"Read({path})" for path in ("./a.md", "/b.md", "c.md", "f/**", "h", ".claude/**")]
IMPORTS = """**@bold.md** [@link.md](url) @refused.mdc <!-- @comment.md --> @1.md @4.md

    @indented.md

<important>
Read @html.md
</important>
"""

NOTES = "MARKKEPT\n" + "Keep each change small and test it.\n" * 70
NESTED = {
    ".claude/rules/docs.md": "---\npaths: '*.md'\n---\nMARKRULE\n",
    "a/CLAUDE.md": "MARKOUTER\n",
    "a/b/CLAUDE.md": "MARKINNER @guide.md\n",
    "a/b/guide.md": "MARKGUIDE\n",
}

CASES = {
    "imports": Case(
        {
            "CLAUDE.md": front("key: MARKFRONT", IMPORTS),
            **marked("bold.md", "link.md", "refused.mdc", "comment.md", "indented.md", "html.md"),
            **{f"{n}.md": f"MARKHOP{n} @{n + 1}.md\n" for n in range(1, 6)},
        }
    ),
    "rules-and-agents-md": Case(
        {
            "CLAUDE.md": "",
            ".claude/CLAUDE.md": "MARKEXCLUDED",
            SETTINGS: '{"claudeMdExcludes": ["**/.claude/CLAUDE.md"]}',
            ".claude/rules/a.md": front('paths: ["sub/**"]', "MARKSCOPED @../../imported.md"),
            ".claude/rules/b.md": front('paths: "**"', "MARKALL @../../own.md"),
            ".claude/rules/c.md": front("paths:\n  - **/*.txt", "MARKALIAS"),
            "own.md": front('paths: ["sub/**"]', "MARKOWN"),
            **marked("AGENTS.md", "imported.md"),
        }
    ),
    "void-settings": Case({"CLAUDE.md": "MARKKEPT", SETTINGS: '{"claudeMdExcludes": ["**"],}'}),
    "listings": Case(
        {
            **skills(
                a="name: c\ndescription: MARKA <b>\nwhen_to_use: MARKWHEN",
                b="name: other\ndescription: MARKB",
                off="description: MARKOFF",
                scoped="description: MARKSCOPED\npaths: sub/**",
                long=f"description: MARKLONG {'word ' * 320}MARKCUT",
                slip="description: MARKSLIP when: x\n  and more",
            ),
            ".claude/skills/bare/SKILL.md": "# MARKTITLE\n\nMARKPARAGRAPH\n",
            ".claude/commands/c.md": front("description: MARKC"),
            ".claude/commands/ns/d.md": front("description: MARKD"),
            ".claude/commands/k/SKILL.md": front("description: MARKK"),
            ".claude/commands/k/ref.md": front("description: MARKREF"),
            ".claude/workflows/w.js": (
                'export const meta = {name:"w",description:"MARKFLOW",whenToUse:"MARKUSE"}\n'
            ),
            **agents(
                one="name: one\ndescription: MARKONE\ntools: Read, Grep",
                two="name: two\ndescription: MARKDENIED",
                three="name: three\ndescription: MARKTHREE when: x\n  and more",
            ),
            SETTINGS: json.dumps(
                {
                    "skillOverrides": {"off": "off", "other": "off"},
                    "permissions": {"deny": ["Agent(two)"]},
                }
            ),
        }
    ),
    "catalogue": Case(CATALOGUE),
    "catalogue-in-a-small-window": Case(CATALOGUE, model="claude-sonnet-4-5", window=200_000),
    "no-bundled-skills": Case({**CATALOGUE, SETTINGS: settings(disableBundledSkills=True)}),
    **{
        name: Case({**BESIDE_THE_CLIENTS, SETTINGS: settings(**values)}, run_programs=True)
        for name, values in SWITCHES.items()
    },
    "room-that-built-in-skills-free": Case(
        {
            **CATALOGUE,
            **skills(dataviz="description: MARKOWN"),
            SETTINGS: settings(skillOverrides={"claude-api": "off", "code-review": "name-only"}),
        }
    ),
    "wide-characters": Case(
        skills(**{f"s{n:02}": f"description: MARK{n} {'漢字と한글' * 100}" for n in range(30)})
    ),
    "a-model-on-bedrock": Case(
        {**CATALOGUE, SETTINGS: settings(model="sonnet", env=PINNED_SONNET)}, run_programs=True
    ),
    "a-retired-model": Case({**CATALOGUE, SETTINGS: settings(model="claude-opus-4-1")}),
    "the-edge-of-a-fixed-cap": Case(
        {
            **skills(**{f"s{n:03}": f"description: MARK{n:03}" for n in range(400)}),
            SETTINGS: settings(env={"SLASH_COMMAND_TOOL_CHAR_BUDGET": "10000"}),
        }
    ),
    "a-sub-folder": Case(
        {
            "CLAUDE.md": "MARKROOT @above.md",
            "pkg/CLAUDE.local.md": "MARKLOCAL @é.md @./ü.md",
            "pkg/é.md": "MARKBARE",
            "pkg/ü.md": "MARKDOTTED",
            "pkg/.claude/skills/k/SKILL.md": front("description: MARKNEAR"),
            "pkg/.claude/agents/1.md": front("name: a\ndescription: MARKEARLIER"),
            "pkg/.claude/agents/2.md": front("name: a\ndescription: MARKLATER"),
            f"pkg/{SETTINGS}": settings(claudeMdExcludes=["**"], skillListingMaxDescChars="9"),
            **marked("above.md"),
            **skills(k="description: MARKFAR"),
        },
        start="pkg",
    ),
    "denied-reads": Case(
        {
            "CLAUDE.md": "@a.md @b.md @d/b.md @d/c.md @f/g.md @h/i.md\n\n- run `cat @span.md now`",
            **marked("a.md", "b.md", "span.md"),
            "d/b.md": "MARKDEEP",
            "d/c.md": "MARKC",
            "f/g.md": "MARKG",
            "h/i.md": "MARKI",
            ".claude/rules/r.md": "MARKRULE",
            **skills(a="description: MARKSKILL"),
            **agents(t="name: t\ndescription: MARKTASK"),
            SETTINGS: settings(permissions={"deny": [*DENIED_READS, "Task(t)", "Skill(a)"]}),
        }
    ),
    "plugins-style-and-sizes": Case(
        {
            f"{PLUGIN}/.claude-plugin/plugin.json": '{"name": "MARKPLUGIN"}',
            f"{PLUGIN}/skills/k/SKILL.md": front("name: other\ndescription: MARKK"),
            f"{PLUGIN}/skills/bare/SKILL.md": "MARKBARESKILL",
            f"{PLUGIN}/commands/ns/c.md": front("description: MARKC"),
            f"{PLUGIN}/commands/bare.md": "MARKBARECOMMAND",
            f"{PLUGIN}/agents/sub/g.md": front("description: MARKG"),
            ".claude/skills/off/.claude-plugin/plugin.json": '{"name": "off"}',
            ".claude/skills/off/skills/k/SKILL.md": front("description: MARKOFF"),
            ".claude/output-styles/s.md": front("name: MARKNAME", "MARKSTYLE"),
            ".claude/skills/fits/SKILL.md": padded("description: MARKFITS", 1_000_000),
            ".claude/skills/over/SKILL.md": padded("description: MARKOVER", 1_000_001),
            ".claude/commands/over2.md": padded("description: MARKCOMMAND", 1_400_000),
            ".claude/agents/over.md": padded("name: a\ndescription: MARKAGENT", 1_400_000),
            **skills(emoji=f"description: {'😀' * 780} MARKEMOJI"),
            **skills(**{"claude-api": "description: MARKRESERVED"}),
            "CLAUDE.md": "MARKDISABLED",
            SETTINGS: settings(
                outputStyle="MARKNAME",
                language="MARKLANGUAGE",
                enabledPlugins={"off@skills-dir": False},
                env={"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"},
            ),
        }
    ),
    "plugin-manifests": Case(
        {
            **marketplace({"name": "MARKENTRY", "source": "./a"}),
            **manifest(
                "m/a",
                name="MARKMANIFEST",
                agents=["./agents/kept.md", "./crew/MARKDEEP/far.md"],
                skills=["./more", "./MARKALONE"],
                commands=["./verbs", "./MARKLOOSE/one.md"],
            ),
            **described("m/a/agents/kept.md", "m/a/agents/left.md", "m/a/crew/MARKDEEP/far.md"),
            **described("m/a/skills/s/SKILL.md", "m/a/more/t/SKILL.md", "m/a/MARKALONE/SKILL.md"),
            **described("m/a/commands/c.md", "m/a/verbs/MARKSUB/d.md", "m/a/MARKLOOSE/one.md"),
            **manifest(PLUGIN, name="p", skills="./more", agents="./agents/kept.md"),
            **described(f"{PLUGIN}/more/u/SKILL.md"),
            **described(f"{PLUGIN}/agents/kept.md", f"{PLUGIN}/agents/left.md"),
        }
    ),
    "marketplace-entries": Case(
        {
            **marketplace(
                {"name": "bare", "source": "bare"},
                {"name": "dotted", "source": "./dotted"},
                {"name": "listed", "source": "./listed", "skills": ["./more"]},
                {"name": "shared", "source": "./", "skills": ["./skills/chosen"]},
                {"name": "both", "source": "./both", "skills": ["./entry"]},
                metadata={"pluginRoot": "./packs"},
            ),
            **described("m/packs/bare/skills/s/SKILL.md", "m/bare/skills/s/SKILL.md"),
            **described("m/packs/dotted/skills/s/SKILL.md", "m/dotted/skills/s/SKILL.md"),
            **described("m/listed/skills/s/SKILL.md", "m/listed/more/t/SKILL.md"),
            **described("m/skills/chosen/SKILL.md", "m/skills/other/SKILL.md"),
            **manifest("m/both", name="both", skills=["./own"]),
            **described("m/both/entry/s/SKILL.md", "m/both/own/t/SKILL.md"),
        }
    ),
    "a-manifest-and-an-entry": Case(
        {
            **marketplace(
                {"name": "a", "source": "./a", "agents": "./e.md", "commands": "./f.md"},
                {"name": "b", "source": "./b", "agents": "./e.md", "commands": "./f.md"},
                {"name": "c", "source": "./c", "agents": "./e.md", "commands": "./f.md"},
                {"name": "top", "source": "./", "skills": ["./skills/chosen"], "agents": "./e.md"},
            ),
            **manifest("m/a", name="a"),
            **manifest("m/b", name="b", agents="./g.md", commands="./h.md"),
            **manifest("m", name="top"),
            **described("m/e.md", "m/agents/g.md"),
            **described("m/a/e.md", "m/a/f.md", "m/a/agents/g.md", "m/a/commands/h.md"),
            **described("m/b/e.md", "m/b/f.md", "m/b/g.md", "m/b/h.md", "m/b/agents/i.md"),
            **described("m/c/e.md", "m/c/f.md", "m/c/agents/g.md", "m/c/commands/h.md"),
            **described("m/skills/chosen/SKILL.md", "m/skills/other/SKILL.md"),
        }
    ),
    "a-main-agent": Case(
        {
            ".claude/agents/a.md": front(
                "name: a\ndescription: MARKD\nmemory: project\ninitialPrompt: MARKFIRST", "MARKBODY"
            ),
            ".claude/agent-memory/a/MEMORY.md": "line\n" * 199 + "MARKLAST\nline\nMARKLOST\n",
            "CLAUDE.md": "MARKHUGE".ljust(4 * 1024 * 1024 + 1, "."),
            **skills(a="description: MARKSKILL"),
            SETTINGS: settings(agent="a", permissions={"deny": ["Skill"]}),
        },
    ),
    **{
        f"a-main-agent-{name}": Case(
            {
                **agents(a=f"name: a\ndescription: MARKENTRY\n{keys}"),
                **skills(a="description: MARKSKILL"),
                "CLAUDE.md": "MARKRULES\n" + "Keep each change small.\n" * lines,
                SETTINGS: settings(agent="a"),
            }
        )
        # The lines are just enough that `sent` stays above zero.
        for name, keys, lines in (
            ("with-every-tool", "tools: '*'", 500),
            ("with-few-tools", "tools: Read, Bash", 2100),
            ("that-names-other-tools", "tools: Read, Grep, Glob, WebFetch", 2100),
            ("without-bash", "disallowedTools: Bash", 700),
        )
    },
    "quotes-and-collections": Case(
        {
            **skills(**{name: f"description: {text}" for name, text in SLIPS.items()}),
            **agents(
                **{name: f"name: {name}\ndescription: {text}" for name, text in SLIPS.items()}
            ),
            **skills(hint='description: MARKHINT\nargument-hint: "a" b'),
        }
    ),
    "extensions": Case(
        {
            "CLAUDE.md": "@a.scala @b.hbs @c.sol @d.rules @e @f.MD\n",
            **marked("a.scala", "b.hbs", "c.sol", "d.rules", "e", "f.MD"),
        }
    ),
    **{
        f"the-style-{name.lower()}": Case({SETTINGS: settings(outputStyle=name)})
        for name in ("Concise", "explanatory", "Learning", "Proactive")
    },
    "a-misspelt-style": Case(
        {
            ".claude/output-styles/t.md": front("name: Terse", "MARKSTYLE"),
            "CLAUDE.md": "MARKKEPT\n",
            SETTINGS: settings(outputStyle="terse"),
        }
    ),
    "a-long-attribution": Case({SETTINGS: settings(attribution={"commit": "Signed by us. " * 40})}),
    "an-empty-attribution": Case(
        {"CLAUDE.md": NOTES, SETTINGS: settings(attribution={"commit": "", "pr": ""})}
    ),
    "one-empty-attribution": Case({"CLAUDE.md": NOTES, SETTINGS: settings(attribution={"pr": ""})}),
    "no-co-author": Case({"CLAUDE.md": NOTES, SETTINGS: settings(includeCoAuthoredBy=False)}),
    "built-in-entries-removed": Case(
        {
            "CLAUDE.md": NOTES,
            **skills(**{"code-review": "description: MARKOWN"}),
            ".claude/agents/e.md": "---\nname: Explore\ndescription: MARKEXPLORE\n---\n",
            SETTINGS: settings(skillOverrides={"run": "off", "loop": "name-only"}),
        }
    ),
    "auto-memory": Case(
        {
            "CLAUDE.md": "MARKKEPT\n",
            "notes/MEMORY.md": "A line of memory.\n" * 199 + "MARKLAST\n",
            # The one absolute path that leads to the copy, wherever that is made.
            SETTINGS: settings(autoMemoryDirectory="/proc/self/cwd/notes"),
        },
        run_programs=True,
    ),
    "a-relative-auto-memory": Case(
        {
            "CLAUDE.md": "MARKKEPT\n",
            "notes/MEMORY.md": "MARKMEMORY\n",
            SETTINGS: settings(autoMemoryDirectory="notes"),
        },
        run_programs=True,
    ),
    "a-tool-that-always-loads": Case(
        {
            "server.py": SERVER,
            "tools.json": json.dumps(
                {"tools": [tool("a", True), tool("b", False), tool("c", "true")]}
            ),
            ".mcp.json": settings(mcpServers={"p": {"command": "python3", "args": ["server.py"]}}),
            SETTINGS: settings(enableAllProjectMcpServers=True),
        },
        run_programs=True,
        config='of = ["mcp.p"]\n[mcp.p]\ntools_file = "tools.json"',
    ),
    **{
        f"a-denied-{what}": Case(
            {
                "server.py": SERVER,
                "tools.json": json.dumps({"tools": [tool("a", True), tool("b", True)]}),
                ".mcp.json": settings(
                    mcpServers={"p": {"command": "python3", "args": ["server.py"]}}
                ),
                SETTINGS: settings(enableAllProjectMcpServers=True, permissions={"deny": [rule]}),
            },
            run_programs=True,
            config='of = ["mcp.p"]\n[mcp.p]\ntools_file = "tools.json"',
        )
        for what, rule in {"server": "mcp__p", "tool": "mcp__p__a"}.items()
    },
    "a-read": Case(
        {
            "CLAUDE.md": "MARKROOT\n",
            "a/CLAUDE.md": "MARKNESTED is a rule of this folder.\n" * 60,
            "a/b/c.py": "print('MARKREAD')\n",
            "z/CLAUDE.md": "MARKSIBLING\n",
            ".claude/rules/py.md": "---\npaths: '*.py'\n---\nMARKPY\n",
            ".claude/rules/ts.md": "---\npaths: '*.ts'\n---\nMARKTS\n",
        },
        read="a/b/c.py",
    ),
    "read-imports-and-rules": Case(
        {
            "CLAUDE.md": "@top.md\n",
            "a/CLAUDE.md": "---\nx: MARKFRONT\n---\n<!-- MARKNOTE -->\n@../top.md @../both.md\n",
            "a/b/.claude/CLAUDE.md": "MARKDOT @../../../both.md @../../../sibling.md\n",
            "a/a/CLAUDE.md": "MARKASIDE @../../sibling.md\n",
            "a/.claude/rules/own.md": "---\npaths: b/*.py\n---\nMARKOWN\n",
            "a/.claude/rules/miss.md": "---\npaths: a/b/*.py\n---\nMARKMISS @../../kept.md\n",
            ".claude/rules/deep.md": "---\npaths: B/**\n---\nMARKDEEP\n",
            ".claude/rules/not.md": "---\npaths: ['**/*.py', '!**/c.py']\n---\nMARKNOT\n",
            SETTINGS: settings(claudeMdExcludes=["**/rules/excluded.md"]),
            **marked("top.md", "both.md", "sibling.md", "a/kept.md", "a/b/AGENTS.md"),
            **marked("a/.claude/rules/plain.md", "a/.claude/rules/excluded.md"),
            "a/b/c.py": "print()\n",
        },
        read="a/b/c.py",
    ),
    "read-agents-files": Case(
        {
            "AGENTS.md": "MARKROOT\n",
            "a/AGENTS.md": "MARKROOT\n",
            "a/b/CLAUDE.md": "MARKCLAUDE\n",
            "a/b/AGENTS.md": "MARKHIDDEN\n",
            "a/b/c/CLAUDE.md": "\n",
            "a/b/c/AGENTS.md": "MARKSHOWN @more.md\n",
            "a/b/c/more.md": "MARKMORE\n",
            "a/b/c/.claude/AGENTS.md": "MARKDOT\n",
            "a/b/c/d.py": "print()\n",
        },
        read="a/b/c/d.py",
    ),
    "read-skills": Case(
        {
            **skills(same="description: MARKROOT", py="description: MARKPY\npaths: '*.py'"),
            "a/.claude/skills/same/SKILL.md": "---\ndescription: MARKSAME\n---\n",
            "a/.claude/skills/ts/SKILL.md": "---\ndescription: MARKTS\npaths: '*.ts'\n---\n",
            "a/b/.claude/skills/deep/SKILL.md": "---\ndescription: MARKDEEP\n---\n",
            "z/.claude/skills/aside/SKILL.md": "---\ndescription: MARKASIDE\n---\n",
            "a/b/c.py": "print()\n",
        },
        read="a/b/c.py",
    ),
    "read-of-a-nested-file": Case(NESTED, read="a/b/CLAUDE.md"),
    "read-of-a-nested-import": Case(NESTED, read="a/b/guide.md"),
    "read-of-a-rule-for-itself": Case(NESTED, read=".claude/rules/docs.md"),
    "read-of-a-nested-agents-file": Case(
        marked("a/AGENTS.md", "a/b/AGENTS.md"), read="a/b/AGENTS.md"
    ),
    "read-of-a-linked-nested-file": Case(
        {"CLAUDE.md": "MARKROOT\n", "a/AGENTS.md": NOTES},
        links={"a/CLAUDE.md": "AGENTS.md"},
        read="a/AGENTS.md",
    ),
    "known": Case(
        {
            "CLAUDE.md": "@latin.md @odd.madeup\n",
            "latin.md": b"MARKLATIN caf\xe9\n",
            **marked("odd.madeup"),
            **skills(a="description: [MARKLIST, b]", **{"code-review": "description: MARKOWN"}),
        },
        known={
            "MARKLATIN": "a file that is not UTF-8 is not counted",
            "size": "the request shrinks, and `sent` is never below zero",
        },
    ),
}
