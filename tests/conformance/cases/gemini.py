from tests.conformance.case import Case

SETTINGS = ".gemini/settings.json"


def listed(name, description, more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\nMARKBODY\n"


def hops(count):
    return {f"h{hop}.md": f"MARKHOP{hop} @h{hop + 1}.md\n" for hop in range(1, count + 1)}


ONE_OF_EACH = {
    "GEMINI.md": "MARKROOT\n",
    ".gemini/skills/one/SKILL.md": listed("one", "MARKSKILL"),
    ".gemini/agents/two.md": listed("two", "MARKAGENT"),
}

CASES = {
    "imports": Case(
        files={
            "GEMINI.md": "MARKROOT @a.md @a.md `@no.md` @MARKALICE @b.md\n",
            "a.md": "MARKTWICE\n",
            "b.md": "MARKCYCLE @b.md @GEMINI.md\n",
            "no.md": "MARKSPAN\n",
            "AGENTS.md": "MARKAGENTS\n",
            "sub/GEMINI.md": "MARKNESTED\n",
        }
    ),
    "listings": Case(
        files={
            SETTINGS: '{"skills": {"disabled": ["off"]},'
            ' "agents": {"overrides": {"idle": {"enabled": false}}}}',
            ".agents/skills/SKILL.md": listed("top", "MARKTOP"),
            ".agents/skills/.hid/SKILL.md": listed("hid", "MARKHIDDEN"),
            ".agents/skills/off/SKILL.md": listed("off", "MARKOFF"),
            ".agents/skills/one/SKILL.md": listed("one", "MARKWINS"),
            ".gemini/skills/one/SKILL.md": listed("one", "MARKLOSES"),
            ".gemini/skills/colon/SKILL.md": listed("a:b", "MARKCOLON: <b> & more"),
            ".gemini/skills/dash/SKILL.md": listed("a-b", "MARKDASH"),
            ".gemini/skills/empty/SKILL.md": listed("MARKEMPTY", '""'),
            ".gemini/skills/bare/SKILL.md": "---\nname: MARKBARE\n---\n",
            ".gemini/skills/long/SKILL.md": listed("long", "word " * 600 + "MARKUNCUT"),
            ".gemini/skills/deep/er/SKILL.md": listed("deep", "MARKDEEP"),
            ".claude/skills/other/SKILL.md": listed("other", "MARKCLAUDE"),
            ".gemini/agents/_draft.md": listed("draft", "MARKDRAFT"),
            ".gemini/agents/loose.md": listed("loose", "MARKLOOSE: when"),
            ".gemini/agents/text.md": listed("text", "MARKTEXT", "tools: read_file, glob\n"),
            ".gemini/agents/ok.md": listed("ok", "MARKOK", "tools: [read_file]\n"),
            ".gemini/agents/idle.md": listed("idle", "MARKIDLE"),
            ".gemini/agents/tool.md": listed("tool", "MARKTOOL", "tools: [Read]\n"),
            ".gemini/agents/key.md": listed("key", "MARKKEY", "color: red\n"),
            ".gemini/agents/name.md": listed("Code Reviewer", "MARKNAME"),
        },
    ),
    "flat-imports": Case(
        files={
            SETTINGS: '{"context": {"importFormat": "flat", "fileName": "AGENTS.md"}}',
            "GEMINI.md": "MARKROOT @a.md @a.md @h1.md @MARKALICE\n",
            **hops(7),
            "AGENTS.md": "MARKAGENTS\n",
            "a.md": "MARKONCE @GEMINI.md\n",
        }
    ),
    "import-syntax": Case(
        files={
            "GEMINI.md": "---\nkey: MARKFRONT\n---\n<!-- MARKCOMMENT -->\n@h1.md\n"
            "~~~\n@tilde.md\n~~~\n"
            "```\n@fence.md\n```\nSee @stop.md. Or @_low.md me@low.md @docs @../MARKOUT.md\n"
            "``@odd.md` @after.md `\n",
            **hops(7),
            "tilde.md": "MARKTILDE\n",
            "fence.md": "MARKFENCE\n",
            "stop.md": "MARKSTOP\n",
            "_low.md": "MARKLOW\n",
            "docs/a.md": "MARKFOLDER\n",
            "after.md": "MARKAFTER\n",
        }
    ),
    "mentions": Case(
        files={"GEMINI.md": "".join(f"- Ask @team/owner{each} first.\n" for each in range(30))}
    ),
    "sub-folder": Case(
        files={
            **ONE_OF_EACH,
            f"app/{SETTINGS}": '{"context": {"fileName": ["AGENTS.md", "COPY.md"],'
            ' "includeDirectories": ["../lib/inner"], "loadMemoryFromIncludeDirectories": true}}',
            "app/GEMINI.md": "MARKLINKED\n",
            "COPY.md": "MARKROOT\n",
            "lib/GEMINI.md": "MARKABOVE\n",
            "lib/inner/GEMINI.md": "MARKINCLUDED\n",
            "app/shared/SKILL.md": listed("shared", "MARKSHARED"),
        },
        links={"app/AGENTS.md": "GEMINI.md", "app/.agents/skills/shared": "../../shared"},
        start="app",
    ),
    "switched-off": Case(
        files={
            **ONE_OF_EACH,
            SETTINGS: '{"skills": {"enabled": false}}',
        },
        known={"size": "the built-in skills go too, so the request shrinks"},
    ),
    "no-subagents": Case(
        files={**ONE_OF_EACH, SETTINGS: '{"experimental": {"enableAgents": false}}'},
        known={"size": "the built-in subagents go too, so the request shrinks"},
    ),
    "catalogue": Case(
        files={
            path: listed(f"job-{each}", f"Does job {each}. Use it when MARKLISTED is asked for.")
            for each in range(150)
            for path in (f".agents/skills/job-{each}/SKILL.md", f".gemini/agents/job-{each}.md")
        }
    ),
    "system-prompt": Case(
        files={
            **ONE_OF_EACH,
            ".gemini/.env": "GEMINI_SYSTEM_MD=1\n",
            ".gemini/system.md": "MARKSYSTEM ${SubAgents}\n",
        },
        known={"size": "the client's own prompt goes, so the request shrinks"},
    ),
    "built-in-skill": Case(
        files={
            ".agents/skills/new/SKILL.md": listed(
                "skill-creator", "Drafts a new skill from our template. " * 11 + "MARKOURS"
            )
        }
    ),
    "activate-skill": Case(
        files={
            # The search tool stays, as its size depends on whether the machine has ripgrep.
            SETTINGS: '{"tools": {"core": ["activate_skill", "grep_search"]}}',
            ".gemini/skills/one/SKILL.md": listed("MARKNAME", "MARKSKILL"),
        },
        known={"size": "the other tools go"},
    ),
    "no-skill-tool": Case(
        files={
            SETTINGS: '{"tools": {"exclude": ["activate_skill"]}}',
            ".gemini/skills/one/SKILL.md": listed("MARKNAME", "MARKSKILL"),
        },
        known={"size": "the tool goes, so the request shrinks"},
    ),
    "links-and-marks": Case(
        files={
            ".gemini/skills/b/SKILL.md": "\ufeff" + listed("MARKNAME", "MARKBOM"),
            "shared/agent.md": listed("agent", "MARKLINKEDAGENT"),
            "shared/skill.md": listed("skill", "MARKLINKEDSKILL"),
        },
        links={
            ".gemini/agents/agent.md": "../../shared/agent.md",
            ".gemini/skills/skill/SKILL.md": "../../../shared/skill.md",
        },
    ),
    "read": Case(
        {
            SETTINGS: '{"context": {"fileName": ["AGENTS.md"]}}',
            "GEMINI.md": "MARKROOT @shared.md\n",
            "shared.md": "MARKSHARED\n",
            "a/GEMINI.md": "MARKA @../shared.md @one.md @one.md @missing.md\n",
            "a/one.md": "MARKONE\n",
            "a/AGENTS.md": " \n",
            "a/b/GEMINI.md": "<!-- MARKB --> @../one.md\n",
            "a/b/c/d.py": "print()\n",
            "a/b/c/AGENTS.md": "MARKNAMED\n",
            "a/b/c/e/GEMINI.md": "MARKDEEPER\n",
            "z/GEMINI.md": "MARKSIBLING\n",
        },
        links={"a/b/AGENTS.md": "GEMINI.md", "a/b/c/GEMINI.md": "../../../GEMINI.md"},
        read="a/b/c/d.py",
    ),
    "read-flat": Case(
        {
            SETTINGS: '{"context": {"importFormat": "flat"}}',
            "a/GEMINI.md": "MARKA @one.md @one.md\n",
            "a/one.md": "MARKONE\n",
            "a/b.py": "print()\n",
        },
        read="a/b.py",
    ),
}
