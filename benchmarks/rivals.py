"""What a user might pick instead. None of these is a dependency."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.timing import Bench, Run

# Each does as little as its options allow while it still sizes the files.
_ARGUMENTS = {
    "repomix": ["--token-count-tree --no-security-check --no-git-sort-by-changes"],
    "agnix": ["."],
    "skillsaw": ["lint", "lint --rule context-budget"],
}


def install(folder: Path) -> str:
    """The search path of the installed programs."""
    python = folder / "python" / "bin"
    # agnix's wheel holds its binary. Its npm package would fetch one from elsewhere.
    steps = [
        [sys.executable, "-m", "venv", python.parent],
        [python / "pip", "install", "-q", "--disable-pip-version-check", "agnix", "skillsaw"],
    ]
    if npm := shutil.which("npm"):
        quiet = ["--silent", "--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts"]
        steps.append([npm, "install", *quiet, "--prefix", folder, "repomix"])
    for step in steps:
        if subprocess.run(step, stdout=sys.stderr).returncode:
            sys.exit(f"`{' '.join(map(str, step))}` failed. Run without --install-rivals.")
    return os.pathsep.join([str(python), str(folder / "node_modules" / ".bin")])


def runs(bench: Bench, folder: Path, path: str | None) -> dict[str, Run]:
    """Each one that is found, by its label in the table."""
    found = {}
    for name, variants in _ARGUMENTS.items():
        program = shutil.which(name, path=path)
        if program is None:
            print(f"{name} is not installed, so it is left out.", file=sys.stderr)
            continue
        version = re.search(r"\d[\d.]*", bench.output(Run((program, "--version"), folder)))
        packed = ("--output", str(bench.scratch / "packed.xml")) if name == "repomix" else ()
        for arguments in variants:
            label = f"`{name} {arguments}` ({version[0] if version else 'unknown version'})"
            # A linter exits with 1 when it has findings.
            codes = (0,) if packed else (0, 1)
            found[label] = Run((program, *arguments.split(), *packed), folder, codes=codes)
    return found
