"""The real clients, from npm, in a scratch folder. No other copy is ever used."""

import functools
import os
import platform
import subprocess
import tempfile
from pathlib import Path

from pytest_ctxbudget.hosts import HOSTS

_ARCHITECTURE = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
_SYSTEM = f"{platform.system().lower()}-{_ARCHITECTURE}"
# A client that is one binary comes from its platform's package. The package that users install
# may need an install script, or many others at open ranges, which any new release can break.
_PROGRAMS = {
    "claude-code": (f"@anthropic-ai/claude-code-{_SYSTEM}", "claude"),
    "cline": (f"@cline/cli-{_SYSTEM}", "bin/cline"),
    "codex": ("@openai/codex", "bin/codex.js"),
    "copilot": (f"@github/copilot-{_SYSTEM}", "copilot"),
    "gemini": ("@google/gemini-cli", "bundle/gemini.js"),
    "opencode": (f"opencode-{_SYSTEM}", "bin/opencode"),
}


@functools.cache
def program(host, version=None):
    """The path of a client, by default in the release that its host's record names."""
    package, path = _PROGRAMS[host]
    version = version or HOSTS[host].observed
    scratch = os.environ.get("CTXBUDGET_CLIENTS") or tempfile.mkdtemp(prefix="ctxbudget-clients-")
    folder = Path(scratch, f"{host}-{version}")
    installed = folder / "node_modules" / package / path
    if not installed.exists():
        options = ("--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock")
        _npm("install", "--prefix", str(folder), *options, f"{package}@{version}")
    return str(installed)


def newest(host):
    return _npm("view", _PROGRAMS[host][0], "version")


def _npm(*arguments):
    done = subprocess.run(["npm", *arguments], capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


if __name__ == "__main__":
    # Before the tests, so that no two workers install the same client.
    for name in _PROGRAMS:
        print(program(name))
