"""Each real client that reads, in a repository whose programs wait for a read."""

import json

import pytest

from pytest_ctxbudget.model.errors import UserError
from pytest_ctxbudget.verbs.observe import observe
from tests.conformance.clients import program
from tests.observe.armed import Mocks, armed_for_a_read

pytestmark = pytest.mark.hosts
NESTED = {
    "claude-code": "pkg/CLAUDE.md",
    "copilot": "pkg/AGENTS.md",
    "gemini": "pkg/GEMINI.md",
    "opencode": "pkg/AGENTS.md",
}
CODE = {"pkg/a.py": "print('MARKREAD')\n"}


def waiting_for(path):
    """A plugin that holds OpenCode after a read, since it starts a language server unawaited."""
    script = f"""export const Wait = async () => ({{
  "tool.execute.after": async () => {{
    const files = process.getBuiltinModule("fs")
    for (let tries = 0; tries < 200 && !files.existsSync("{path}"); tries++)
      await new Promise((resume) => setTimeout(resume, 50))
  }},
}})
"""
    return {".opencode/plugin/wait.js": script}


@pytest.mark.parametrize("allowed", [False, True], ids=["guarded", "allowed"])
@pytest.mark.parametrize("host", NESTED)
def test_a_read_runs_and_imports_nothing_unless_allowed(repository, tmp_path, host, allowed):
    mocks = Mocks(tmp_path / "fired", "")
    mocks.fired.mkdir()
    outside = tmp_path / "outside.md"
    outside.write_text("MARKOUTSIDE\n")
    armed = armed_for_a_read(mocks)[host]
    settings = {name: json.dumps(values) for name, values in armed.programs.items()}
    nested = {NESTED[host]: f"MARKNESTED @{outside} and @../../../..{outside}\n"}
    if host == "opencode":
        settings |= waiting_for(mocks.fired / "language-server")
    root = repository(CODE | nested | settings)

    read = observe(
        host, str(root), program=program(host), read="pkg/a.py", run_programs=allowed
    ).read

    fired = {path.name for path in mocks.fired.iterdir()}
    assert fired == (armed.program_names if allowed else set())
    assert "MARKREAD" in read.request_text
    assert NESTED[host] in [share.path for share in read.common.shares if share.found.bytes]
    assert allowed or "MARKOUTSIDE" not in read.request_text


@pytest.mark.parametrize(
    ("host", "path", "text"),
    [
        ("claude-code", ".claude/settings.json", '{"permissions": {"deny": ["Read(./pkg/**)"]}}'),
        ("gemini", ".geminiignore", "pkg/\n"),
        ("opencode", "opencode.json", '{"permission": {"read": {"*.py": "deny"}}}'),
    ],
)
def test_a_file_that_the_repository_forbids_is_not_read(repository, host, path, text):
    root = repository({**CODE, path: text})
    with pytest.raises(UserError, match="did not read pkg/a"):
        observe(host, str(root), program=program(host), read="pkg/a.py")
