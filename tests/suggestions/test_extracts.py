"""What a move leaves behind of a section that has rules among its reference text."""

import pytest

from tests.suggestions.proposing import cuts, facts, left_after

FACTS = facts(50)
ROWS = "| Queue | Holds |\n| --- | --- |\n" + "| mail | the jobs of one region |\n" * 70
TREE = "".join(f"├── part{n}.py  # the jobs of one region, with their retries\n" for n in range(40))
ACCOUNT = "The mail queue takes each job in turn, and hands on to a worker in the region. " * 3
POINTER = 'Read `agent-docs/queues.md` when the task touches "Queues". From it, keep in mind:'


@pytest.mark.parametrize(
    ("body", "extract"),
    [
        (f"**The old cluster**\n{FACTS}- Never drain a queue.\n", "- Never drain a queue."),
        (f"In staging:\n\n{FACTS}- Never drain one.\n", "In staging:\n\n- Never drain one."),
        (f"{ROWS}| ledger | Money. Never drain it. |\n", "- ledger: Money. Never drain it."),
        (f"```\n{TREE}└── gen/  # Do not edit\n```\n", "- `gen/`: Do not edit"),
        (f"{FACTS}\n{ACCOUNT}Never drain a queue. {ACCOUNT}\n", "Never drain a queue."),
        (f"{FACTS}\n**Never drain a queue.** {ACCOUNT * 2}\n", "**Never drain a queue.**"),
        (f"{FACTS}\nAlways wrap a job.\n\n```\nwrap(job)\n```\n", "Always wrap a job."),
        (
            f"{FACTS}\nThe way to drain one:\n\n1. The flag goes up.\n2. Do not restart.\n",
            "The way to drain one:\n\n- Do not restart.",
        ),
        (
            "- The old cluster\n" + FACTS.replace("- ", "  - ") + "  - Never drain one.\n",
            "- The old cluster\n  - Never drain one.",
        ),
        (
            f"{FACTS}- Never edit what is generated\n  - {ACCOUNT}\n  - `b.py`\n",
            f"- Never edit what is generated\n  - {ACCOUNT.strip()}\n  - `b.py`",
        ),
    ],
)
def test_only_the_rules_stay_and_the_document_is_whole(project, body, extract):
    assert left_after(project, f"## Queues\n\n{body}") == f"## Queues\n\n{POINTER}\n\n{extract}\n"
    assert project.read("agent-docs/queues.md") == f"# Queues\n\n{body}"


@pytest.mark.parametrize(
    "rest",
    [
        "- The clock has no outside dependencies.",
        "- The ledger is the only place that rounds.",
        "- The worker does NOT read the flags.",
        "- There is no hook for projects, by design.",
        "- A red check blocks the merge.",
        "- The mail queue depends only on the clock.",
        "- The mail queue is there only for receipts.",
        "- Die Tabelle niemals leeren.",
        "- 不要删除表。",
        "It takes:\n\n- a ticket, or\n- the approval of an owner",
        "| Queue | Holds |\n| --- | --- |\n| old | is deprecated |",
        "```\n// WRONG\ndrain(all)\n```",
        "```sh\nworker up\nworker down\n```",
    ],
)
def test_what_may_or_may_not_be_a_rule_keeps_its_whole_section(project, rest):
    assert cuts(project, f"## Queues\n\n{FACTS}\n{rest}\n") == []


@pytest.mark.parametrize(
    "rest",
    [
        "Never add to the table above.",
        "Never drain a queue. The list below has the reasons.",
        "Never drain the following queues.\n\n- ledger",
        "Never drain [the ledger](#queues).",
        "Each job has:\n\n- a name\n- a region\n\nBoth must be set.",
        "- Must be absolute paths",
        "In particular, never drain a queue.",
        f"{ACCOUNT}Never drain them. {ACCOUNT}",
        f"**Never log:** keys or tokens. Use the mask for names. {ACCOUNT}",
        f"{ACCOUNT}Never drain a queue. Die Tabelle niemals leeren.",
        "1. Raise the flag.\n2. Run it only when the queue is empty.",
        "| Queue | Holds | Note |\n| --- | --- | --- |\n| old | jobs | Never drain it. |",
        "Never do the next thing:",
    ],
)
def test_a_rule_that_cannot_be_read_alone_keeps_its_whole_section(project, rest):
    assert cuts(project, f"## Queues\n\n{FACTS}\n{rest}\n") == []


def test_a_scope_takes_mild_orders_along_and_leaves_a_prohibition(project):
    body = f"The code is in `jobs/a.py` and `jobs/b.py`.\n\n{FACTS}- Use the staging queue.\n"
    text = f"## Jobs\n\n{body}- Never drain a queue.\n"
    left = left_after(project, text, {"jobs/a.py": "", "jobs/b.py": ""})
    assert left == "## Jobs\n\nFrom `jobs/CLAUDE.md`, keep in mind:\n\n- Never drain a queue.\n"
    assert project.read("jobs/CLAUDE.md").endswith(text)


def test_the_pointer_follows_the_text_that_stays_under_the_heading(project):
    opening = "## Overview\n\nA shop for tea.\n\n"
    left = left_after(project, f"{opening}### Jobs\n\n{FACTS}- Never drain a queue.\n")
    assert left.startswith(f"{opening}Read `agent-docs/")
    assert left.endswith("keep in mind:\n\n**Jobs**\n\n- Never drain a queue.\n")
