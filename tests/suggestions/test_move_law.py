"""After a picked move, each host can still reach each line, and saves what was promised.

Who reads what is written out here, and shares no code with the product.
`CTXBUDGET_HISTORIES=200` runs it at length.
"""

import fnmatch
import json
import os
import posixpath
import random
import re

import pytest
import yaml

if "CTXBUDGET_HISTORIES" in os.environ:
    SEEDS = range(int(os.environ["CTXBUDGET_HISTORIES"]))
else:
    SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 12))]
COPILOT = ".github/copilot-instructions.md"
HOSTS = ("claude-code", "codex", "copilot", "gemini")
WORK = {"web": "web/ui/a.ts", "store": "store/b.py", "sql": "c.sql"}
"""For each subject, a file on which an agent that needs its facts works."""
MENTIONS = {"web": "`web/ui/a.ts` and `web/b.ts`", "store": "`store/b.py`", "sql": "`*.sql`"}
FACT = re.compile(r"[Ff]act (\w+)-(\d+)")


def section(dice, numbers, *, may_stay):
    subject = dice.choice([*WORK, "history", "history"])

    def fact():
        return f"Fact {subject}-{next(numbers)} is that the ledger has a row for each sealed crate"

    title = dice.choice(["Layers", "Data: the rows", "Design notes"]) + f" {next(numbers)}"
    text = f"## {title}\n\n{fact()}, in {MENTIONS.get(subject, 'the past')}.\n\n"
    text += f"{fact()}, as in {MENTIONS.get(subject, 'the past')}.\n\n"
    text += "".join(f"- {fact()}.\n" for _ in range(12)) + "\n"
    if dice.random() < 0.4:
        text += f"Never drop what fact {subject}-{next(numbers)} describes.\n\n"
    if may_stay and dice.random() < 0.4:
        # A paragraph with a rule in it is never shortened, and this one keeps its section.
        account = " ".join(f"{fact()}." for _ in range(20))
        text += f"{fact()}. Never drop a crate. {account}\n\n"
    if dice.random() < 0.5:
        text += f"{fact()}, like [this picture](plan.png).\n\n"
    return text


def lay_out(project, dice):
    numbers = iter(range(10_000))
    ending = dice.choice(["\n", "\n", "\r\n"])

    def document():
        sections = [section(dice, numbers, may_stay=n > 0) for n in range(dice.randint(2, 3))]
        dice.shuffle(sections)
        text = "# Notes\n\n" + "".join(sections)
        return (text.rstrip() + dice.choice(["", "\n"])).replace("\n", ending)

    files = dict.fromkeys([*WORK.values(), "web/b.ts", "plan.png"], "x\n")
    files["AGENTS.md"] = document()
    claude = dice.choice(["link", "import", "own", "none"])
    if claude == "link":
        project.link("CLAUDE.md", "AGENTS.md")
    elif claude != "none":
        files["CLAUDE.md"] = "@AGENTS.md\n" if claude == "import" else document()
    for path in ("GEMINI.md", ".claude/rules/all.md"):
        if dice.random() < 0.3:
            files[path] = document().replace("(plan", "(" + "../" * path.count("/") + "plan")
    files[COPILOT] = "Be brief.\n"
    for path in ("web/AGENTS.md", "web/CLAUDE.md", "store/AGENTS.md"):
        if dice.random() < 0.35:
            files[path] = f"# Here\n\nFact {path.partition('/')[0]}-{next(numbers)} is old.{ending}"
    files[".gitignore"] = dice.choice(["", "", "/agent-docs/\n", "store/*.md\n"])
    project.write(files)
    tables = (f"[hosts.{host}]\noptional = true\nsent.max_tokens = 100000\n" for host in HOSTS)
    project.config("".join(tables))
    project.commit()


def loaded(files, host, work):
    """The paths that a host loads by itself, by the time that it has read a file."""
    names = {"codex": ["AGENTS.md"], "gemini": ["GEMINI.md"]}.get(host)
    if host == "copilot":
        names = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"]
    folders = [""] if host == "codex" else ["", work.partition("/")[0] + "/"]
    paths = []
    for folder in folders:
        hides_agents = "CLAUDE.md" in files or f"{folder}CLAUDE.md" in files
        paths += [folder + name for name in names or ["CLAUDE.md" if hides_agents else "AGENTS.md"]]
    rules = {"claude-code": (".claude/rules/",), "copilot": (".claude/rules/", ".github/instr")}
    for path, text in files.items():
        if path.startswith(rules.get(host, ())):
            front = yaml.safe_load(text.split("---")[1]) if text.startswith("---") else {}
            globs = front.get("paths") or [front.get("applyTo", "**")]
            if any(fnmatch.fnmatch(work, glob.removeprefix("**/")) for glob in globs):
                paths.append(path)
    return paths


def reachable(files, host, work):
    """The text that loads, with its imports and the documents that it points to."""
    text = ""
    for path in loaded(files, host, work):
        text += files.get(path, "")
        for target in re.findall(r"^@(\S+)", files.get(path, ""), re.MULTILINE):
            text += files[posixpath.join(posixpath.dirname(path), target)]
    return text + "".join(files[path] for path in re.findall(r"Read `(.+?)`", text))


def facts(files, host):
    found = set()
    for subject, work in {**WORK, "history": "other.txt"}.items():
        named = FACT.findall(reachable(files, host, work))
        found.update(fact for fact in named if fact[0] == subject)
    return found


def documents(project):
    """Those that a commit would hold."""
    paths = project.git("ls-files", "-zco", "--exclude-standard", "*.md").split("\0")
    return {path: project.read(path) for path in paths if path}


def sent(project):
    report = project.report()
    return {host: report.figure(f"hosts.{host}", "tokens", "sent") for host in HOSTS}


def check_the_documents(project, files):
    for path, text in files.items():
        assert not re.search(r"^(##+) .*\s+(\Z|^(?!\1#)#)", text, re.MULTILINE), path
        for target in re.findall(r"\]\((.+?)\)", text):
            assert ((project.root / path).parent / target).exists(), (path, target)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_move_loses_no_line_and_saves_what_it_says(project, seed):
    dice = random.Random(seed)
    lay_out(project, dice)
    before, paid = documents(project), sent(project)
    advice = json.loads(project.cli("suggest", "--format", "json").stdout)
    moves = [each["id"] for each in advice["suggestions"] if each["change"] == "move"]
    assert moves

    for ids in (dice.choice(moves), ",".join(moves)):
        promise = project.cli("suggest", "--pick", ids, "--format", "json")
        run = project.cli("suggest", "--diff", "--pick", ids)
        assert (promise.code, run.code, run.changed) == (0, 0, set()), run.output
        patch = project.root.parent / "moves.patch"
        patch.write_bytes(run.stdout.encode())
        project.git("apply", patch)

        after, pays = documents(project), sent(project)
        saves = json.loads(promise.stdout)["total_saves"]
        for host in HOSTS:
            assert facts(before, host) <= facts(after, host), host
            assert paid[host] - pays[host] == saves.get(host, 0) >= 0, host
        assert pays != paid
        for path, text in before.items():
            assert after[path].count("Never drop") >= text.count("Never drop"), path
        check_the_documents(project, after)
        project.git("apply", "--reverse", patch)
        assert documents(project) == before
