"""The files that a move writes, after `git apply`."""

import pytest

from pytest_ctxbudget.suggestions.candidates import Candidate
from pytest_ctxbudget.suggestions.moves import Excerpt, to_document, to_scope
from pytest_ctxbudget.suggestions.patch import patch
from tests.suggestions.proposing import hosts, proposed
from tests.support import REFERENCE

NOTES = f"# Notes\n\nBe brief.\n\n## Web\n\n{REFERENCE}\n## End\n\nBye.\n"
POINTER = 'Read `agent-docs/web.md` when the task touches "Web".\n'
WEB = {"web/a.ts": ""}


def applied(project, cut):
    """Apply the patch of a candidate, if `cut` makes one of a subject. Gives the changed paths."""

    def find(subject):
        candidate = cut(subject)
        return [patch(subject.tree, [candidate])] if candidate else []

    project.commit()
    for diff in proposed(project, find):
        (project.root.parent / "move.patch").write_bytes(diff)
        project.git("apply", project.root.parent / "move.patch")
    project.git("add", "-A")
    return set(project.git("diff", "--cached", "--name-only", "--no-renames").splitlines())


def moved(project, path="CLAUDE.md", scope=None):
    """Move what lies between the headings Web and End."""
    lines = project.read(path).splitlines()
    excerpt = Excerpt(path, [(lines.index("## Web") + 2, lines.index("## End") + 1)], "Web")

    def cut(subject):
        move = to_scope(subject, excerpt, scope) if scope else to_document(subject, excerpt)
        return move and Candidate("", path, 1, "", "", move.edits)

    return applied(project, cut)


@pytest.mark.parametrize(("mark", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_document_gets_the_text_and_the_heading_gets_a_pointer(project, mark, ending):
    hosts(project.write({"CLAUDE.md": mark + NOTES.replace("\n", ending)}), "claude-code")
    assert moved(project) == {"CLAUDE.md", "agent-docs/web.md"}
    assert project.read("CLAUDE.md") == mark + NOTES.replace(REFERENCE, POINTER).replace(
        "\n", ending
    )
    assert project.read("agent-docs/web.md") == f"# Web\n\n{REFERENCE}".replace("\n", ending)


@pytest.mark.parametrize(
    ("files", "home"),
    [
        ({"agent-docs/Web.md": "Taken.\n"}, "agent-docs/web-2.md"),
        ({".gitignore": "/agent-docs\n"}, "docs/agent-docs/web.md"),
        ({"agent-docs": "A file.\n"}, "docs/agent-docs/web.md"),
    ],
)
def test_a_new_name_is_free_and_not_ignored(project, files, home):
    hosts(project.write({"CLAUDE.md": NOTES, **files}), "claude-code")
    assert moved(project) == {"CLAUDE.md", home}


@pytest.mark.parametrize(
    ("named", "folder"),
    [("docs/agents", "docs/agents"), ("agent_docs", "agent_docs"), ("docs/api", "agent-docs")],
)
def test_a_folder_of_documents_for_agents_is_used_again(project, named, folder):
    files = {"CLAUDE.md": f"{NOTES}\nSee `{named}/mail.md`.\n", f"{named}/mail.md": "Mail.\n"}
    hosts(project.write(files), "claude-code")
    assert moved(project) == {"CLAUDE.md", f"{folder}/web.md"}


def test_links_and_imports_are_mended(project):
    text = (
        "[a](web/a.ts) [b](#end) [c](#parts) [d](https://example.com/a) `[e](f)` [g] @a.md\n\n"
        f"### Parts\n\n{REFERENCE}"
    )
    notes = NOTES.replace(REFERENCE, text) + "\nIn [parts](#parts).\n\n[g]: web/a.ts\n"
    readme = "[Parts](CLAUDE.md#parts), [web](CLAUDE.md#web)\n"
    project.write({"CLAUDE.md": notes, "README.md": readme, "a.md": "A.\n", **WEB})
    moved(hosts(project, "claude-code"))
    assert project.read("agent-docs/web.md") == (
        "# Web\n\n[a](../web/a.ts) [b](../CLAUDE.md#end) [c](#parts) [d](https://example.com/a) "
        f"`[e](f)` [g] @../a.md\n\n## Parts\n\n{REFERENCE}\n[g]: ../web/a.ts\n"
    )
    assert "In [parts](agent-docs/web.md#parts)." in project.read("CLAUDE.md")
    assert project.read("README.md") == "[Parts](agent-docs/web.md#parts), [web](CLAUDE.md#web)\n"


@pytest.mark.parametrize(
    ("host", "path", "scope", "home"),
    [
        ("claude-code", "CLAUDE.md", "web/", "web/CLAUDE.md"),
        ("claude-code", "CLAUDE.md", "*.ts", ".claude/rules/web.md"),
        ("gemini", "GEMINI.md", "web/", "web/GEMINI.md"),
        (
            "copilot",
            ".github/copilot-instructions.md",
            "web/",
            ".github/instructions/web.instructions.md",
        ),
        ("cursor", ".cursorrules", "*.ts", ".cursor/rules/web.mdc"),
        ("kiro", ".kiro/steering/all.md", "web/", ".kiro/steering/web.md"),
        ("windsurf", ".windsurfrules", "*.ts", ".devin/rules/web.md"),
    ],
)
def test_a_scope_takes_the_form_that_the_host_loads(project, host, path, scope, home):
    hosts(project.write({path: NOTES, **WEB}), host)
    assert moved(project, path, [scope]) == {path, home}
    assert project.read(path) == "# Notes\n\nBe brief.\n\n## End\n\nBye.\n"
    assert project.read(home).endswith(f"# Web\n\n{REFERENCE}")


def test_a_shared_file_is_scoped_once_with_a_pointer_for_codex(project):
    project.write({".agents/AGENTS.md": NOTES, **WEB})
    project.link("AGENTS.md", ".agents/AGENTS.md").link("CLAUDE.md", "AGENTS.md")
    changed = moved(hosts(project, "claude-code", "codex"), scope=["web/"])
    assert changed == {".agents/AGENTS.md", "web/AGENTS.md", "web/CLAUDE.md"}
    assert project.read("web/CLAUDE.md") == "@AGENTS.md\n"
    assert "Read `web/AGENTS.md` before you work on `web/`.\n" in project.read("AGENTS.md")


def test_a_nested_file_is_added_to_and_not_hidden(project):
    project.write({"AGENTS.md": NOTES, "web/AGENTS.md": "# Old\n", **WEB})
    changed = moved(hosts(project, "claude-code"), "AGENTS.md", ["web/"])
    assert changed == {"AGENTS.md", "web/AGENTS.md"}
    assert project.read("web/AGENTS.md") == f"# Old\n\n## Web\n\n{REFERENCE}"


def test_a_start_in_the_folder_gets_a_rule_since_a_nested_file_would_cost_it_more(project):
    project.write({"CLAUDE.md": NOTES, **WEB})
    project.config('[hosts.claude-code]\ndirs = ["web"]\nmax_tokens = 9000\n')
    assert moved(project, scope=["web/"]) == {"CLAUDE.md", ".claude/rules/web.md"}


def test_a_host_with_no_scopes_gets_none(project):
    hosts(project.write({".clinerules/all.md": NOTES, **WEB}), "cline")
    assert moved(project, ".clinerules/all.md", ["web/"]) == set()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("CLAUDE.local.md", NOTES),
        ("CLAUDE.md", f"<!-- Generated by make. -->\n{NOTES}"),
        ("CLAUDE.md", f"<!-- BEGIN tool -->\n{NOTES}<!-- END tool -->\n"),
    ],
    ids=["personal", "generated", "region"],
)
def test_what_is_not_the_teams_to_edit_is_left(project, path, text):
    assert moved(hosts(project.write({path: text}), "claude-code"), path) == set()


def test_text_beside_a_generated_region_can_move(project):
    project.write({"CLAUDE.md": f"{NOTES}\n<!-- BEGIN tool -->\nText.\n<!-- END tool -->\n"})
    assert moved(hosts(project, "claude-code")) == {"CLAUDE.md", "agent-docs/web.md"}


def test_the_patch_removes_a_link_and_not_its_target(project):
    hosts(project.write({"AGENTS.md": NOTES}).link("CLAUDE.md", "AGENTS.md"), "claude-code")
    cut = Candidate("", "CLAUDE.md", 1, "", "", (), unlinks=("CLAUDE.md",))
    assert applied(project, lambda _: cut) == {"CLAUDE.md"}
    assert not (project.root / "CLAUDE.md").exists()
