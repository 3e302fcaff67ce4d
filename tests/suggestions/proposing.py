"""Run one rule on a project, and carry out what it proposes."""

from pytest_ctxbudget.gate.evaluation import run_gate
from pytest_ctxbudget.project.opening import open_project
from pytest_ctxbudget.suggestions.candidates import Subject
from pytest_ctxbudget.suggestions.rules import heavy_section


def facts(count):
    """Lines that only describe, and so may move."""
    return "".join(f"- The queue number {n} holds the jobs of one region.\n" for n in range(count))


def hosts(project, *names):
    return project.config("".join(f"[hosts.{name}]\nmax_tokens = 100000\n" for name in names))


def proposed(project, find):
    with project.entered(), open_project(None, str(project.root)) as opened:
        run = run_gate(opened)
        budgets = tuple(each.budget for each in run.head.measured)
        subject = Subject(
            run.head.tree, budgets, lambda text: run.head.meter.sizes([text])[0].tokens
        )
        return list(find(subject))


def carry_out(project, candidate):
    for edit in sorted(candidate.edits, key=lambda edit: edit[:3])[::-1]:
        exists = (project.root / edit.path).exists()
        lines = project.read(edit.path).splitlines(keepends=True) if exists else []
        lines[edit.start - 1 : edit.stop - 1] = [edit.text]
        project.write({edit.path: "".join(lines)})


def always_loaded(project, host):
    return project.report().paths(f"hosts.{host}")


def cuts(project, text, files=None):
    """The cuts of the sections of a CLAUDE.md."""
    project.write({"CLAUDE.md": text, **(files or {})}).commit()
    return proposed(hosts(project, "claude-code"), heavy_section.find)


def left_after(project, text, files=None):
    (candidate,) = cuts(project, text, files)
    assert candidate.change == "move"
    carry_out(project, candidate)
    return project.read("CLAUDE.md")
