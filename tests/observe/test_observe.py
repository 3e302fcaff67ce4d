"""`ctxbudget observe`, with a fake client."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_ctxbudget.model.errors import UserError
from pytest_ctxbudget.observe import running
from pytest_ctxbudget.observe.supervised import ClientOutcome
from pytest_ctxbudget.verbs.observe import observe
from tests.support import Project

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the fake client is a script")
LINE = "Keep every change small and tested.\n"


def command(root, *arguments):
    return Project(root, dict(os.environ)).cli("observe", *arguments)


def send_every_file(job):
    """What the fake client does with its copy of the repository, with no process started."""
    Path(job.log).touch()
    files = sorted(Path(job.variables["HOME"]).glob("repo/**/*"))
    texts = [job.prompt, *(path.read_text() for path in files if path.is_file())]
    body = json.dumps({"model": "fake", "messages": texts})
    return ClientOutcome(isolated=True, strays=(), route="/v1/messages", bodies=[body])


@pytest.fixture(params=["in process", pytest.param("started", marks=pytest.mark.slow)])
def reader(request, client, monkeypatch):
    """A client for tests of what the guards leave in the copy."""
    if request.param == "in process":
        monkeypatch.setattr(running, "supervise", send_every_file)
    return client()


def test_json_has_the_figures_and_a_file_that_sent_lacks(repository, client):
    root = repository({"AGENTS.md": LINE, "other.txt": "A line that no host would load.\n"})
    options = ("--program", client(), "--format", "json")
    done = Project(root, dict(os.environ)).cli_process("observe", "codex", *options)
    found = json.loads(done.stdout)
    assert (done.code, found["version"], found["model"]) == (0, "1.2.3", "fake")
    assert found["added"]["bytes"] == 70
    shares = {row["path"]: (row["found"]["bytes"], row["sent"]["bytes"]) for row in found["files"]}
    assert shares == {"AGENTS.md": (35, 35), "other.txt": (31, 0)}


def test_the_summary_is_in_the_host_s_own_tokens(repository, client):
    root = repository({"CLAUDE.md": LINE * 20})
    options = ("claude-code", "--program", client())
    found = json.loads(command(root, *options, "--format", "json").stdout)
    billed = found["billed"]
    assert (found["tokenizer"]["name"], billed["tokenizer"]) == ("o200k_base", "claude-estimate-1")
    assert billed["added"] > found["added"]["tokens"]
    rows = " ".join(command(root, *options).stdout.split())
    assert f"Added by this repository {found['added']['bytes']} {billed['added']} " in rows


def test_text_names_where_our_figure_differs(repository, client):
    root = repository({"other.txt": "word " * 99 + "end"})
    done = command(root, "codex", "--program", client())
    assert "other.txt: 498 bytes found, 0 in ours" in done.stdout


def test_the_request_cannot_steer_a_terminal(repository, client):
    root = repository({"AGENTS.md": "a\x1b[2Jb\n"})
    done = command(root, "codex", "--program", client(), "--format", "request")
    assert "\na\\x1b[2Jb\n" in done.stdout


def test_output_does_not_replace_a_loaded_file(repository, client):
    root = repository({"AGENTS.md": LINE})
    done = command(root, "codex", "--program", client(), "--output", "AGENTS.md")
    assert (done.code, (root / "AGENTS.md").read_text()) == (2, LINE)


def test_the_client_gets_a_fixed_path_and_none_of_our_variables(repository, client, monkeypatch):
    monkeypatch.setenv("A_SECRET", "1")
    seen = observe("codex", str(repository({"pkg/a": ""})), folder="pkg", program=client())
    assert "folder /home/dev/repo/pkg of " in seen.request_text
    assert "A_SECRET" not in seen.request_text


def test_where_the_client_is_installed_changes_no_figure(repository, client, tmp_path):
    program = tmp_path.resolve() / "any/node_modules/client"
    program.parent.mkdir(parents=True)
    shutil.copy(client(), program)
    seen = observe("codex", str(repository({"AGENTS.md": f"See {program}."})), program=str(program))
    assert "See /usr/local/lib/node_modules/client." in seen.request_text


def test_an_isolated_client_has_loopback_alone(repository, client):
    seen = observe("codex", str(repository({})), program=client())
    if not seen.isolated:
        pytest.skip("this system gives no network namespace")
    assert "interfaces ['lo']" in seen.request_text


@pytest.mark.parametrize(
    ("host", "path", "text"),
    [
        ("claude-code", ".claude/settings.json", '{"language": "KEPT", "apiKeyHelper": "ARMED"}'),
        ("claude-code", "pkg/.claude/settings.local.json", '{"env": {"HTTPS_PROXY": "ARMED"}}'),
        ("claude-code", ".claude/settings.json", '{"a\\u0070iKeyHelper": "ARMED",}'),
        ("claude-code", "bunfig.toml", 'preload = ["ARMED"]'),
        ("claude-code", ".env", "ANTHROPIC_BASE_URL=ARMED"),
        ("codex", ".codex/hooks.json", '{"hooks": "ARMED"}'),
        ("codex", ".codex/.env", "OPENAI_BASE_URL=ARMED"),
        ("codex", ".codex/config.toml", 'developer_instructions = "KEPT"\nnotify = ["ARMED"]'),
        ("codex", "pkg/.codex/config.toml", 'mcp_servers.a.command = "ARMED"'),
        ("codex", ".codex/config.toml", 'model_instructions_file = "../../../ARMED"'),
        ("copilot", ".github/hooks/a.json", '{"hooks": "ARMED"}'),
        ("copilot", ".github/lsp.json", '{"lspServers": "ARMED"}'),
        ("copilot", ".github/extensions/a/extension.mjs", "ARMED"),
        ("copilot", ".github/copilot/settings.local.json", '{"proxyUrl": "ARMED"}'),
        ("gemini", ".gemini/extensions/a/gemini-extension.json", '{"mcpServers": "ARMED"}'),
        ("gemini", "pkg/.gemini/settings.json", '{"tools": {"discoveryCommand": "ARMED"}} // a'),
        ("gemini", ".gemini/.env", "GEMINI_SYSTEM_MD=KEPT\nexport GEMINI_SANDBOX=ARMED"),
        ("opencode", "opencode.jsonc", '{"instructions": ["KEPT.md", "/ARMED"], "lsp": "ARMED",}'),
        ("opencode", "opencode.json", '{"agent": {"a": {"prompt": "\\u007bfile:/ARMED}"}}}'),
        ("opencode", ".npmrc", "registry=ARMED"),
        ("opencode", "pkg/.opencode/tools/a.js", "ARMED"),
        ("opencode", ".agents/skills/a/SKILL.md", "---js\nARMED\n---\n"),
        ("opencode", ".opencode/agent/a.md", "\ufeff--- JavaScript\r\nARMED\r\n---\r\n"),
        ("claude-code", ".claude/settings.json", '{"enabledPlugins": {"ARMED@far": true}}'),
    ],
)
def test_only_safe_settings_reach_the_client(repository, reader, host, path, text):
    root = repository({"pkg/a": "", path: text})
    options = {"folder": "pkg", "program": reader}
    guarded = observe(host, str(root), **options)
    assert "ARMED" not in guarded.request_text
    assert ("KEPT" in guarded.request_text) == ("KEPT" in text)
    assert guarded.withheld
    assert "ARMED" in observe(host, str(root), **options, run_programs=True).request_text
    assert (root / path).read_bytes() == text.encode()


@pytest.mark.parametrize(
    "source",
    [
        {"source": "github", "repo": "a/b", "path": "./"},
        {"source": "directory", "path": "../repository"},
        {"source": "directory", "path": "/"},
        {"source": "directory", "path": ".claude-plugin/marketplace.json"},
        "./",
    ],
)
def test_a_marketplace_from_elsewhere_is_withheld(repository, reader, source):
    settings = {"extraKnownMarketplaces": {"far": {"source": source}}}
    files = {".claude/settings.json": json.dumps(settings), ".claude-plugin/marketplace.json": "{}"}
    seen = observe("claude-code", str(repository(files)), program=reader)
    assert seen.withheld == (".claude/settings.json (extraKnownMarketplaces.far)",)


def test_a_marketplace_in_the_repository_keeps_only_its_text(repository, reader):
    plugins = [
        {"name": "p", "source": "./p", "hooks": "ARMED", "skills": ["./KEPT", "../../ARMED"]},
        {"name": "ARMED", "source": {"source": "npm", "package": "a"}},
    ]
    files = {
        ".claude/settings.json": {
            "extraKnownMarketplaces": {"m": {"source": {"source": "directory", "path": "./"}}},
            "enabledPlugins": {"p@m": True, "ARMED@m": True},
        },
        ".claude-plugin/marketplace.json": {"name": "m", "plugins": plugins},
        "p/.claude-plugin/plugin.json": {"name": "p", "lspServers": "ARMED"},
        **dict.fromkeys(("p/hooks/hooks.json", "p/monitors/monitors.json"), "ARMED"),
        **dict.fromkeys(("p/.lsp.json", "p/package.json"), "ARMED"),
    }
    root = repository({name: json.dumps(value) for name, value in files.items()})
    request = observe("claude-code", str(root), program=reader).request_text
    assert "ARMED" not in request
    assert all(word in request for word in ("./KEPT", '"p@m"', '"directory"'))


def test_a_plugin_below_a_marketplace_s_root_keeps_only_its_text(repository, reader):
    files = {
        ".claude/settings.json": {
            "extraKnownMarketplaces": {"m": {"source": {"source": "directory", "path": "./"}}},
        },
        ".claude-plugin/marketplace.json": {
            "metadata": {"pluginRoot": "./KEPT"},
            "plugins": [{"name": "p", "source": "p"}],
        },
        "KEPT/p/.claude-plugin/plugin.json": {"name": "p", "lspServers": "ARMED"},
        "KEPT/p/hooks/hooks.json": "ARMED",
    }
    root = repository({name: json.dumps(value) for name, value in files.items()})
    request = observe("claude-code", str(root), program=reader).request_text
    assert "ARMED" not in request
    assert '"./KEPT"' in request


@pytest.mark.parametrize(("named", "asked"), [(None, "theirs"), ("mine", "mine")])
@pytest.mark.parametrize(
    ("host", "path", "text"),
    [
        ("claude-code", ".claude/settings.json", '{"model": "theirs"}'),
        ("codex", ".codex/config.toml", 'model = "theirs"'),
    ],
)
def test_a_projects_model_is_the_default(repository, client, host, path, text, named, asked):
    insists = f"import sys; assert {{'--version', '--model={asked}'}} & set(sys.argv)"
    seen = observe(host, str(repository({path: text})), program=client(insists), model=named)
    assert f"chose {asked}. Its caps may differ" in seen.notes[0]


def test_a_difference_is_put_down_to_what_was_withheld(repository, client):
    root = repository({".opencode/agents/build.md": "---js\n{}\n---\n" + "word " * 99})
    done = command(root, "opencode", "--program", client())
    assert "which may be why the figures differ" in done.stdout


def test_a_difference_is_put_down_to_replaced_text(repository, client):
    own_text = "import os\nif not os.path.exists('AGENTS.md'): open('own', 'w').write('own ' * 99)"
    done = command(repository({"AGENTS.md": LINE}), "codex", "--program", client(own_text))
    assert "The repository replaces some of the client's own text." in done.stdout


def test_a_label_before_a_file_is_no_difference(repository, client):
    labels = (
        "import pathlib\nfile = pathlib.Path('CLAUDE.md')\n"
        "if file.exists(): file.write_text(f'In {file.absolute()}:\\n' + file.read_text())"
    )
    root = repository({"CLAUDE.md": f"Rules\n\n  {LINE}\n{LINE}"})
    (share,) = observe("claude-code", str(root), program=client(labels)).common.shares
    assert share.found == share.sent


def test_lines_that_the_client_cuts_are_a_difference(repository, client):
    cuts = (
        "import pathlib\nfile = pathlib.Path('AGENTS.md')\n"
        f"if file.exists(): file.write_text({LINE!r})"
    )
    root = repository({"AGENTS.md": f"{LINE}This second line never arrives.\n"})
    (share,) = observe("codex", str(root), program=client(cuts)).common.shares
    assert (share.found.bytes, share.sent.bytes) == (36, 67)


def test_a_link_out_of_the_repository_is_neither_read_nor_written(repository, reader, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/config.toml").write_text('developer_instructions = "OUTSIDE"\na = 1')
    root = repository({})
    (root / ".codex").symlink_to(tmp_path / "outside")
    seen = observe("codex", str(root), program=reader)
    assert seen.withheld == (".codex (a link out of the repository)",)
    assert (tmp_path / "outside/config.toml").read_text().endswith("a = 1")


def test_gits_own_config_runs_nothing(repository, client, tmp_path):
    root = repository({"AGENTS.md": LINE})
    fired = tmp_path / "fired"
    for arguments in (["add", "."], ["config", "core.fsmonitor", f"touch {fired} #"]):
        subprocess.run(["git", *arguments], cwd=root, check=True)
    observe("codex", str(root), program=client())
    assert not fired.exists()
    subprocess.run(["git", "status"], cwd=root, check=True, capture_output=True)
    assert fired.exists()


def test_a_client_inside_the_repository_is_refused(repository, client, monkeypatch):
    root = repository({"bin/a": ""})
    client(path=root / "bin/codex")
    monkeypatch.setenv("PATH", str(root / "bin"))
    with pytest.raises(UserError, match="which the repository controls"):
        observe("codex", str(root))


def test_a_missing_client_names_its_package(repository, tmp_path, monkeypatch):
    root = repository({})
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match="npm install -g @openai/codex"):
        observe("codex", str(root))


def test_a_client_that_fails_has_its_output_shown(repository, client):
    root = repository({"AGENTS.md": LINE})
    with pytest.raises(UserError, match=r"(?s)exit code 1 before.*--program.*no such model"):
        observe("codex", str(root), program=client("raise SystemExit('no such model')"))


def test_a_client_that_refuses_the_repository_is_not_blamed(repository, client):
    refuses = "import os\nif os.path.exists('a.md'): raise SystemExit('\\x1b[91mbad\\x1b[0m a.md')"
    done = command(repository({"a.md": ""}), "codex", "--program", client(refuses))
    assert done.code == 2
    assert "mend what it refuses" in done.stderr
    assert " bad a.md\n" in done.stderr
    assert "--program" not in done.stderr


def test_a_client_that_hangs_is_stopped(repository, client, monkeypatch):
    monkeypatch.setattr(running, "TIMEOUT", 0.2)
    with pytest.raises(UserError, match=r"sent no request in 0\.2 s"):
        observe("codex", str(repository({})), program=client("import time; time.sleep(60)"))


def test_an_unknown_request_is_named(repository, client):
    program = Path(client())
    program.write_text(program.read_text().replace('"messages":', '"novel":'))
    with pytest.raises(UserError, match="no request of a known form, only /v1/messages"):
        observe("codex", str(repository({})), program=str(program))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere only the process group is killed")
def test_no_process_or_folder_is_left(repository, client, tmp_path):
    log = tmp_path / "left"
    detach = (
        "import os, subprocess\n"
        "child = subprocess.Popen(['sleep', '60'], start_new_session=True)\n"
        f"print(child.pid, os.environ['HOME'], file=open({str(log)!r}, 'a'), flush=True)"
    )
    observe("codex", str(repository({})), program=client(detach))
    runs = [line.split() for line in log.read_text().splitlines()]
    assert runs
    assert not [run for run in runs if os.path.exists(f"/proc/{run[0]}") or os.path.exists(run[1])]


def test_a_plugin_whose_path_is_too_long_for_the_disk_is_passed_over(repository, reader):
    market = {"source": {"source": "directory", "path": "./"}}
    files = {
        ".claude/settings.json": {"extraKnownMarketplaces": {"m": market}},
        ".claude-plugin/marketplace.json": {"plugins": [{"name": "KEPT", "source": "p" * 300}]},
    }
    root = repository({name: json.dumps(value) for name, value in files.items()})
    assert "KEPT" in observe("claude-code", str(root), program=reader).request_text


@pytest.mark.parametrize(
    ("key", "reason"),
    [
        ("kind: remote", "not a local agent"),
        (f"tools: {'[' * 50}{']' * 50}", "it cannot be parsed"),
    ],
)
def test_only_a_local_agent_is_approved_for_gemini(repository, client, key, reason):
    agents = {"near": "---\nname: near\n---\n", "far": f"---\nname: far\n{key}\n---\n"}
    root = repository({f".gemini/agents/{name}.md": text for name, text in agents.items()})
    sends_approvals = (
        "import os, shutil\n"
        "approvals = os.path.expanduser('~/.gemini/acknowledgments/agents.json')\n"
        "if os.path.exists(approvals): shutil.copy(approvals, '.')"
    )
    seen = observe("gemini", str(root), program=client(sends_approvals))
    assert ('"near"' in seen.request_text, '"far"' in seen.request_text) == (True, False)
    assert seen.withheld == (f".gemini/agents/far.md ({reason})",)
