import json

import pytest

from pytest_ctxbudget.gate.evaluation import run_gate
from pytest_ctxbudget.project.opening import open_project
from pytest_ctxbudget.suggestions.ranking import best_cut
from pytest_ctxbudget.suggestions.rules.heavy_section import find
from pytest_ctxbudget.suggestions.trials import Trials
from tests.suggestions.proposing import (
    always_loaded,
    carry_out,
    cuts,
    facts,
    hosts,
    left_after,
    proposed,
)
from tests.support import REFERENCE, prompt

FACTS = facts(20)
JOBS = {"jobs/a.py": "", "jobs/b.py": ""}


def test_a_folder_named_beside_a_file_type_is_no_scope(project):
    text = f"## Queues\n\nEach `*.sql` file has a plan, as in pictures/plan.png.\n\n{FACTS}"
    (candidate,) = cuts(project, text, {"pictures/plan.png": "", "db/a.sql": ""})
    assert "pictures/" not in candidate.action


def test_small_subsections_add_up_and_the_pointer_names_them(project):
    half = "The queue holds the jobs of one region.\n" * 12
    left = left_after(project, f"# Title\n## Jobs\n### Mail\n{half}### Bills\n{half}## Rest\nHi.\n")
    assert "The queue" not in left
    assert '"Jobs" (Mail; Bills)' in left
    assert left.endswith("## Rest\nHi.\n")


@pytest.mark.parametrize(
    "kept",
    [
        "- NEVER drop a table.\n",
        "- Don\u2019t drop a table.\n",
        "- Do **not** drop a table.\n",
        "- Do\n  not drop a table.\n",
        "- No raw SQL in a view.\n",
        "- Each job must have a timeout.\n",
        "- Use the staging queue.\n",
        "- The first queue is frozen.\n",
        "- In most cases do not drain it.\n",
        "Paths such as `src/` are\nrelative to `apps/shop/`.\n",
        "A `feat:` commit makes a release.\n",
        "- Extend the workers rather than the core.\n",
        "- Line length: 100\n",
        "- Use `uv` for each install.\n",
        "- Add an index for each new column.\n",
        "- All code for net8.0 should be trimmed\n",
        "- Document any use of reflection.\n",
        "The build:\n\n```text\n./gradlew build\n```\n",
        "- Timestamps must be in UTC.\n",
        "Never edit the generated files\n- `a.py`\n- `b.py`\n",
        "- Its tests live beside it, not in a folder of their own.\n",
        "- A flag empties it, only do that on purpose.\n",
        "- Update the map after a queue is added.\n",
        "- Job names are in snake_case.\n",
        "- A new column requires a migration.\n",
        "- The tests: `pnpm --filter jobs test`\n",
        "Never touch these:\n\n- the ledger\n- the archive\n",
        "Always start it like this:\n\n```\nqueue.start()\n```\n",
        "The worker starts with:\n\n```sh\nworker up\n```\n",
        "You are the first line of defence.\n",
        "<rules>\n\nThe ledger is for people.\n\n</rules>\n",
        "<!-- tool:start -->\n\nThe text of a tool.\n\n<!-- tool:end -->\n",
    ],
)
def test_what_binds_stays_and_the_rest_moves(project, kept):
    left = left_after(project, f"## Queues\n\n{kept}\nThe queues:\n\n{FACTS}")
    assert kept in left
    assert "queue number" not in left


@pytest.mark.parametrize(
    "text",
    [
        f"## Code style\n### Queues\n{FACTS}",
        f"## Never do this\n### Queues\n{FACTS}",
        f"## Queues\nNever touch these:\n### Regional\n{FACTS}",
        f"## Queues\n{FACTS}\nDo not add to the list above.\n",
        "## Hifadhidata\n" + "- Usifute jedwali lolote bila ruhusa ya msimamizi.\n" * 30,
        "## Database\n" + "- Never drop the table of orders.\n" * 40,
    ],
)
def test_orders_and_unread_languages_are_not_offered(project, text):
    assert cuts(project, text) == []


def test_a_procedure_moves_with_its_commands(project):
    steps = "".join(f"{n}. Run `make stage-{n}` for the next stage.\n" for n in range(1, 20))
    assert "make stage" not in left_after(project, f"## Releasing\n\n{steps}")


def test_the_pointer_over_an_extract_claims_no_text_that_only_stays(project):
    text = (
        f"# Title\n## Jobs\n### Mail\n{FACTS}- Never drain it.\n### Bills\n{FACTS}"
        "### Running\n`make jobs`\n## Rest\nHi.\n"
    )
    left = left_after(project, text)
    assert "make jobs" not in project.read("agent-docs/jobs.md")
    assert (
        "(Mail; Bills). From it, keep in mind:\n\n**Mail**\n\n- Never drain it.\n\n### Run" in left
    )


def test_a_pointer_in_a_skill_starts_from_the_root_if_a_host_imports_it(project):
    path = "skills/mail/SKILL.md"
    project.write({path: prompt(body=f"## Queues\n\n{FACTS}")}).commit()
    as_a_skill = project.cli("suggest", "skills.mail", "--format", "json").stdout
    (cut,) = json.loads(as_a_skill)["suggestions"]
    patch = project.cli("suggest", "skills.mail", "--diff", "--pick", cut["id"]).stdout
    assert "Read `references/queues.md`" in patch
    (candidate,) = cuts(project, f"@{path}\n")
    carry_out(project, candidate)
    assert "Read `skills/mail/references/queues.md`" in project.read(path)


def test_a_schema_moves_although_sql_is_in_capitals(project):
    columns = "".join(f"  amount_{n} INTEGER NOT NULL,\n" for n in range(30))
    schema = f"```sql\nCREATE TABLE IF NOT EXISTS bills (\n{columns});\n```\n"
    assert "CREATE" not in left_after(project, f"## Schema\n\nIt has one table.\n\n{schema}")


def test_a_document_s_name_has_no_word_twice(project):
    left = left_after(project, f"## Mail queues (mail)\n\n{FACTS}")
    assert "`agent-docs/mail-queues.md`" in left


def test_a_tour_is_deleted_but_for_its_prohibition(project):
    tour = "".join(f"- `src/p{n}/` holds the code of part {n}.\n" for n in range(12))
    ban = "- `src/gen/` is generated: do not edit it.\n"
    files = {f"src/p{n}/a.py": "" for n in range(12)}
    (candidate,) = cuts(project, f"## Layout\n\n{tour}{ban}", files)
    assert (candidate.change, candidate.safe) == ("delete", True)
    carry_out(project, candidate)
    assert project.read("CLAUDE.md").split() == f"## Layout {ban}".split()


def test_a_section_about_one_folder_is_scoped_to_it(project):
    text = f"## Jobs\n\nThe code is in `jobs/a.py` and `jobs/b.py`.\n\n{FACTS}"
    (candidate,) = cuts(project, text, JOBS)
    assert "to load with `jobs/`" in candidate.action


def test_paths_named_in_passing_make_no_scope(project):
    text = f"## Jobs\n\n{FACTS}- The flags are in `jobs/a.py` and `jobs/b.py`.\n"
    (candidate,) = cuts(project, text, JOBS)
    assert "when to read it" in candidate.action


@pytest.mark.parametrize(
    "aside",
    [
        "The layers are in jobs/layers.md and jobs/model.md.",
        "A worker drains them (see `jobs/a.py` and `jobs/b.py`).",
    ],
)
def test_an_opening_aside_makes_no_scope(project, aside):
    files = dict.fromkeys(["jobs/layers.md", "jobs/model.md", "jobs/a.py", "jobs/b.py"], "")
    (candidate,) = cuts(project, f"## Design\n\n{aside}\n\n{FACTS}", files)
    assert "when to read it" in candidate.action


@pytest.mark.parametrize(("times", "offered"), [(1, False), (3, True)])
def test_only_a_long_overview_is_offered(project, times, offered):
    assert bool(cuts(project, f"## Project overview\n\n### Jobs\n\n{FACTS * times}")) == offered


def test_an_import_in_the_section_stays(project):
    left_after(project, f"# A\n@AGENTS.md\n\n{REFERENCE}# B\n", {"AGENTS.md": "Hello.\n"})
    assert "AGENTS.md" in always_loaded(project, "claude-code")


def test_a_skill_moves_text_behind_a_pointer(project):
    project.write({"skills/a/SKILL.md": prompt(body=f"# A\n{REFERENCE}# B\n")})
    project.config('[skills."*"]\nfind = "skills/{name}/SKILL.md"\nmax_tokens = 1000\n')
    (candidate,) = proposed(project, find)
    assert "when to read it" in candidate.action


def test_a_title_over_most_of_the_file_is_not_moved_whole(project):
    found = cuts(project, f"# Notes\n## A\n{REFERENCE}## B\n{REFERENCE}# Appendix\n")
    assert [each.line for each in found] == [2, 103]


def test_text_about_deleted_files_is_deleted(project):
    files = {f"old/job{n}.py": f"job = {n}\n" for n in range(10)}
    text = "## Jobs\n\n" + "".join(f"- The job in `{path}` sends the mail.\n" for path in files)
    project.write(files | {"CLAUDE.md": text}).commit()
    project.git("rm", "-rq", "old")
    project.commit()
    (candidate,) = proposed(hosts(project, "claude-code"), find)
    assert candidate.change == "delete"
    assert "the 10 paths that it cites are gone" in candidate.action


def test_a_tag_around_reference_text_stays_and_the_text_moves(project):
    left = left_after(project, f"<api_docs>\n\n## Queues\n\n{FACTS}\n</api_docs>\n")
    assert "queue number" not in left
    assert "</api_docs>" in left


def test_a_file_that_the_patch_may_not_edit_gets_advice(project):
    found = cuts(project, f"<!-- Generated by a script. Do not edit. -->\n\n## Queues\n\n{FACTS}")
    assert [each.change for each in found] == ["manual"]
    assert "CLAUDE.md looks generated" in found[0].action


def test_what_one_occasion_requires_moves_and_its_prohibition_stays(project):
    needs = "".join(f"- The tag must be on mirror {n}: `git push m{n}`.\n" for n in range(20))
    kept = "- Never move a tag.\n- Every PR must have a note.\n- Then `make test`.\n"
    left = left_after(project, f"## Releasing\n\n### Mirrors\n\n{needs}{kept}")
    assert "git push" not in left
    assert kept in left


@pytest.mark.parametrize(
    ("title", "moves"), [("Adding a page", True), ("Translations", False), ("Style", False)]
)
def test_advice_goes_behind_a_pointer_only_under_an_occasion(project, title, moves):
    advice = "".join(f"- Use the prefix p{n} for the keys of that page.\n" for n in range(20))
    assert bool(cuts(project, f"## {title}\n\n{advice}")) == moves


def test_paths_that_are_gone_make_no_scope(project):
    text = f"## Jobs\n\nThe code is in `jobs/a.py` and `jobs/b.py`.\n\n{FACTS}"
    (candidate,) = cuts(project, text, {"jobs/c.py": "", "work/a.py": "", "work/b.py": ""})
    assert "when to read it" in candidate.action


@pytest.mark.parametrize(
    "fact",
    [
        "- The mail queue runs only on Linux, rather than on every machine.\n",
        "- The names are sorted so that links don't break.\n",
        "- `drain()` - Use a timeout in seconds.\n",
        "- Handle retries\n",
        "| Use case | Works |\n| --- | --- |\n| Mail | yes |\n",
        "```\nold/  # Deprecated aliases\n```\n",
        "- The mail job logs a failure, and never throws.\n",
        "- The worker calls `git diff` for each job.\n",
        "- The most important queue requires Redis, and cannot be paused.\n",
        "```sh\n# The port\nPORT=4444\n```\n",
        "| Route | Does |\n| --- | --- |\n| `/jobs` | Add a job (staff only) |\n",
        "- Some regions don't report their jobs.\n",
        "- No set-up is needed.\n",
        "- Use `--quiet` to hide the log.\n",
        "- A health check with the state of each queue.\n",
    ],
)
def test_a_fact_with_the_words_of_an_order_moves(project, fact):
    assert fact not in left_after(project, f"## Queues\n\n{FACTS}\n{fact}")


@pytest.mark.parametrize(
    "label", ["Key invariants:", "**Security:**", "**Errors (always use the wrapper):**"]
)
def test_a_label_of_rules_keeps_its_list(project, label):
    kept = f"{label}\n\n- The ledger has one writer.\n"
    assert kept in left_after(project, f"## Queues\n\n{FACTS}\n{kept}")


def test_numbered_subjects_move_although_one_stays(project):
    rules = "".join(f"- Never drain queue {n}.\n" for n in range(20))
    text = f"## Parts\n\n### 1. Mail\n\n{FACTS}\n### 2. Ledger\n\n{rules}"
    left = left_after(project, text)
    assert rules in left
    assert "queue number" not in left
    assert "extract" not in left


@pytest.mark.parametrize("title", ["Releasing", "Queues"])
def test_half_a_procedure_is_not_moved(project, title):
    rules = "".join(f"- Never drain queue {n}.\n" for n in range(20))
    assert cuts(project, f"## {title}\n### 1. Check it\n{FACTS}### 2. Tag it\n{rules}") == []


def test_a_checklist_stays_with_the_order_to_go_through_it(project):
    assert cuts(project, f"## The review\n\nRun through each part.\n\n### Queues\n\n{FACTS}") == []


def test_a_map_of_the_code_leaves_a_file_of_conventions(project):
    text = f"# Conventions\n\n## Queues\n\n{FACTS}\n## Key endpoints\n\n{FACTS}"
    assert left_after(project, text).count(FACTS) == 1


def test_a_recipe_is_not_scoped_to_the_folder_of_its_example(project):
    text = f"## Adding a job\n\nThe code is in `jobs/mail/a.py` and `jobs/mail/b.py`.\n\n{FACTS}"
    (candidate,) = cuts(project, text, {"jobs/mail/a.py": "", "jobs/mail/b.py": ""})
    assert "when to read it" in candidate.action


def test_a_command_goes_with_its_occasion_if_everyday_ones_stand_elsewhere(project):
    text = f"## Commands\n\n- `make test`\n\n## Debugging\n\n{FACTS}- Then `make test-slow`.\n"
    assert "test-slow" not in left_after(project, text)


@pytest.mark.parametrize(
    "row", ["| `src/p{n}/a.py` | The queue of part {n} |", "| `src/p{n}/` | Part {n} | Yes |"]
)
def test_notes_that_a_listing_lacks_are_moved_and_not_deleted(project, row):
    rows = "".join(row.format(n=n) + "\n" for n in range(30))
    files = {f"src/p{n}/a.py": "" for n in range(30)}
    (candidate,) = cuts(project, f"## Parts\n\n| Path | Is |\n| --- | --- |\n{rows}", files)
    assert candidate.change == "move"


def test_an_overview_keeps_what_the_project_is(project):
    left = left_after(project, f"## Overview\n\nA shop for tea.\n\n### Jobs\n\n{FACTS * 3}")
    assert "A shop for tea." in left


def test_a_section_is_cut_in_its_source_and_not_in_a_generated_copy(project):
    text = f"## Queues\n\n{FACTS}"
    project.write({"CLAUDE.md": text, "AGENTS.md": f"<!-- Generated by a script. -->\n\n{text}"})
    hosts(project, "claude-code", "codex").commit()
    (candidate,) = proposed(project, find)
    assert (candidate.path, candidate.change) == ("CLAUDE.md", "move")
    assert candidate.action.endswith("Then generate AGENTS.md again.")


def test_steps_under_headings_arrive_whole(project):
    ban = "### 2. Tag\n\nNever move a tag.\n\n"
    steps = f"### 1. Count\n\n{FACTS}\n{ban}### 3. Count again\n\n{FACTS}"
    left = left_after(project, f"## Releasing\n\n{steps}")
    assert left.endswith("keep in mind:\n\n**Tag**\n\nNever move a tag.\n")
    assert "queue number" not in left
    assert project.read("agent-docs/releasing.md") == f"# Releasing\n\n{steps.replace('###', '##')}"


def test_the_order_that_leads_to_an_occasion_stays(project):
    order = "When you add a column, write a migration.\n"
    assert order in left_after(project, f"## Database migrations\n\n{order}\n{FACTS}")


@pytest.mark.parametrize("title", ["Commit messages", "Contributing", "Use small queues"])
def test_what_most_tasks_need_stays_however_it_is_worded(project, title):
    assert cuts(project, f"## {title}\n\n{FACTS}") == []


@pytest.mark.parametrize(
    "titles", ["## Conventions\n\n### Adding a queue", "## Important configuration\n\n### Queues"]
)
def test_a_general_heading_does_not_hold_a_recipe_or_a_reference(project, titles):
    assert "queue number" not in left_after(project, f"{titles}\n\n{FACTS}")


def test_a_list_of_documents_to_read_stays(project):
    files = {f"docs/agents/part{n}.md": "Hello.\n" for n in range(20)}
    rows = "".join(f"- [Part]({path}) is for the work on one region.\n" for path in files)
    assert cuts(project, f"## Knowledge\n\n{rows}", files) == []


def test_a_table_of_contents_is_deleted(project):
    links = "".join(f"{n}. [The rule number {n}](#the-rule-number-{n})\n" for n in range(1, 12))
    (candidate,) = cuts(project, f"# Shop\n\n## Contents\n\n{links}\n## Style\n\nBe brief.\n")
    carry_out(project, candidate)
    assert project.read("CLAUDE.md") == "# Shop\n\n## Style\n\nBe brief.\n"


def test_an_account_beside_a_tour_is_not_deleted(project):
    account = "The tray holds the icon, and talks to the core over a socket that the core opens.\n"
    tour = "".join(f"- `src/p{n}/` holds the code of part {n}.\n" for n in range(12))
    files = {f"src/p{n}/a.py": "" for n in range(12)}
    (candidate,) = cuts(project, f"## Layout\n\n{account}\n{tour}", files)
    carry_out(project, candidate)
    assert project.read("CLAUDE.md").split() == f"## Layout {account}".split()


@pytest.mark.parametrize(
    "label", ["has no tests", "holds the generated clients", "holds a part, " * 4]
)
def test_a_tour_is_not_deleted_down_to_one_folder(project, label):
    tour = "".join(f"- `src/p{n}/` holds the code of part {n}.\n" for n in range(12))
    files = {f"src/p{n}/a.py": "" for n in range(12)}
    assert cuts(project, f"## Layout\n\n{tour}- `src/cli/` {label}\n", files) == []


def test_a_file_and_its_copy_are_cut_alike(project):
    text = f"# Shop\n\nSee [mail](#mail).\n\n## Queues\n\n{FACTS}\n### Mail\n\n{FACTS}"
    project.write({"CLAUDE.md": text, "AGENTS.md": text}).commit()
    advice = json.loads(project.cli("suggest", "--format", "json").stdout)
    (cut,) = (each for each in advice["suggestions"] if each["rule"] == "heavy-section")
    patch = project.root.parent / "cut.patch"
    patch.write_bytes(project.cli("suggest", "--diff", "--pick", cut["id"]).stdout.encode())
    project.git("apply", patch)
    assert project.read("AGENTS.md") == project.read("CLAUDE.md")
    assert "queue number" not in project.read("AGENTS.md")
    assert "[mail](agent-docs/queues.md#mail)" in project.read("AGENTS.md")


def test_sections_of_one_title_in_two_files_get_a_document_each(project):
    project.write({"CLAUDE.md": f"## Queues\n\n{FACTS}", "AGENTS.md": f"## Queues\n\n{REFERENCE}"})
    hosts(project, "claude-code", "codex").commit()
    found = proposed(project, find)
    homes = {edit.path for each in found for edit in each.edits} - {"CLAUDE.md", "AGENTS.md"}
    assert homes == {"agent-docs/queues.md", "agent-docs/queues-from-claude.md"}


def test_the_command_to_paste_has_the_largest_cut_beside_a_small_safe_one(project):
    tour = "".join(f"- `src/p{n}/` holds the code of part {n}.\n" for n in range(12))
    files = {f"src/p{n}/a.py": "" for n in range(12)}
    text = f"## Layout\n\n{tour}\n## Mail\n\n{FACTS}\n## Queues\n\n{REFERENCE}"
    project.write({"CLAUDE.md": text, **files}).commit()
    advice = json.loads(project.cli("suggest", "--format", "json").stdout)
    actions = [
        each["action"] for each in advice["suggestions"] if each["id"] in advice["pick"]["ids"]
    ]
    assert [action.split('"')[1] for action in actions] == ["Layout", "Queues"]


def test_the_tree_of_another_project_is_no_tour(project):
    tour = "".join(f"src/made{n}/  # the code that a user gets, part {n}\n" for n in range(20))
    (candidate,) = cuts(project, f"## New projects\n\n```\n{tour}```\n", {"src/a.py": ""})
    assert candidate.change == "move"


@pytest.mark.parametrize("title", ["Packages", "Releasing"])
def test_prose_with_rules_all_through_it_stays(project, title):
    rule = "A second writer can hold the lease, which is never read from a label or a branch.\n\n"
    assert cuts(project, f"## {title}\n\n{rule * 8}{FACTS}") == []


def test_a_second_title_says_nothing_of_the_sections_under_it(project):
    text = f"# CLAUDE.md\n\n# Shop guidelines\n\n## Queues\n\n{FACTS}\n"
    text += "- Use the first queue for mail.\n" * 8
    assert "queue number" not in left_after(project, text)


def test_as_many_plain_prohibitions_as_facts_stay_and_the_facts_move(project):
    bans = "".join(f"- NEVER drop the live table number {n}; ask first.\n" for n in range(22))
    assert left_after(project, f"## Queues\n\n{bans}{FACTS}").endswith(bans)


def test_a_tour_that_says_what_must_hold_stays(project):
    tour = "".join(f"src/p{n}/  # the code of part {n}\n" for n in range(20))
    files = {f"src/p{n}/a.py": "" for n in range(20)}
    assert cuts(project, f"## Layout\n\n```\n{tour}hooks/  # must stay here\n```\n", files) == []


@pytest.mark.parametrize(
    ("folder", "files"), [("app/models", {}), ("shop", {f"shop/{n}.py": "" for n in range(100)})]
)
def test_a_layer_or_most_of_the_code_is_no_scope(project, folder, files):
    text = f"## Jobs\n\nThe code is in `{folder}/a.py` and `{folder}/b.py`.\n\n{FACTS}"
    (candidate,) = cuts(project, text, {f"{folder}/a.py": "", f"{folder}/b.py": "", **files})
    assert "when to read it" in candidate.action


def test_no_section_joins_a_file_that_has_one_of_its_name(project):
    text = f"## Jobs\n\nThe code is in `jobs/a.py` and `jobs/b.py`.\n\n{FACTS}"
    files = {"jobs/a.py": "", "jobs/b.py": "", "jobs/CLAUDE.md": "## Jobs\n\nHello.\n"}
    (candidate,) = cuts(project, text, files)
    assert "jobs/CLAUDE.md" not in candidate.action


def test_an_imported_readme_is_left_whole(project):
    assert cuts(project, "@README.md\n", {"README.md": f"## Queues\n\n{FACTS}"}) == []


@pytest.mark.parametrize(
    "code", ["The tool is `make\ncheck`, wrapped.\n", "```\n<!-- START -->\n```\n"]
)
def test_wrapped_code_and_a_quoted_marker_do_not_stop_a_move(project, code):
    assert "queue number" not in left_after(project, f"## Queues\n\n{code}\n{FACTS}")


def test_a_file_that_codex_cuts_short_is_cut_although_nothing_is_saved_at_first(project):
    rules = "- Never drop the table of orders.\n" * 1200
    queues = f"## Queues\n\n{facts(30)}"
    project.write({"AGENTS.md": f"{queues}\n## Style\n\n{rules}"}).commit()
    output = " ".join(hosts(project, "codex").cli("suggest").stdout.split())
    assert 'Move "Queues"' in output
    assert "It makes room for text that codex now cuts off." in output
    project.write({"AGENTS.md": f"## Style\n\n{rules}\n{queues}"}).commit()
    assert "Queues" not in project.cli("suggest").stdout
    project.write({"AGENTS.md": queues, "web/AGENTS.md": rules}).commit()
    output = project.cli("suggest").stdout
    assert "Queues" in output
    assert "room" not in output


def test_a_failing_gate_looks_for_no_dead_text(project):
    files = {f"old/job{n}.py": f"job = {n}\n" for n in range(20)}
    text = "## Jobs\n\n" + "".join(f"- The job in `{path}` sends the mail.\n" for path in files)
    project.write(files | {"CLAUDE.md": text}).commit()
    project.git("rm", "-rq", "old")
    project.config("[hosts.claude-code]\nmax_tokens = 10\n")
    project.commit()
    with project.entered(), open_project(None, str(project.root)) as opened:
        head = run_gate(opened).head
        trials = Trials(head.tree, head.meter, [(head.config, list(head.budgets))])
        assert 'Move "Jobs"' in best_cut(trials, trials, [])


PROSE = "The mail queue takes each job in turn, and hands it to a worker in its region.\n\n"


@pytest.mark.parametrize(
    ("titles", "moves"),
    [
        ("## Parts\n\n### Mail", True),
        ("## Commands\n\n### Mail", False),
        ("## Overview\n\n### Core concepts", False),
    ],
)
def test_the_same_text_is_judged_by_the_headings_over_it(project, titles, moves):
    assert bool(cuts(project, f"# Shop\n\n{titles}\n\n{PROSE * 9}")) == moves


@pytest.mark.parametrize(("rules_before", "moves"), [(0, False), (300, True)])
def test_notes_late_in_a_long_file_are_less_likely_to_be_needed(project, rules_before, moves):
    text = "## Style\n\n" + "- Use tabs.\n" * rules_before + f"\n## Notes\n\n{FACTS}"
    assert bool(cuts(project, text)) == moves


@pytest.mark.parametrize("opening", ["There are two layers:", "The queues are listed below."])
def test_subsections_that_their_parent_announces_go_with_it_or_stay(project, opening):
    rules = "".join(f"- Never drain queue {n}.\n" for n in range(60))
    text = f"## Parts\n\n{opening}\n\n### Mail\n\n{FACTS}\n### Ledger\n\n"
    assert cuts(project, text + rules) == []
    assert opening not in left_after(project, text + FACTS)


def test_a_long_chapter_gets_a_document_for_each_part(project):
    text = "## Parts\n\n" + "".join(f"### Region {name}\n\n{facts(90)}\n" for name in "ABC")
    assert [each.about for each in cuts(project, text)] == ["Region A", "Region B", "Region C"]


def test_mild_orders_all_through_a_section_keep_it(project):
    hints = "".join(f"- Wrap the job of region {n} in a retry\n" for n in range(15))
    assert cuts(project, f"## Queues\n\n{FACTS}{hints}") == []


def test_a_vague_title_gets_its_parent_s_in_the_pointer(project):
    rules = "- Never drain a queue.\n" * 80
    left = left_after(project, f"## Queues\n\n{rules}\n### Details\n\n{FACTS}")
    assert 'when the task touches "Queues": "Details".' in left


def test_a_numbered_section_that_is_scoped_leaves_no_gap(project):
    part = f"The code is in `jobs/a.py` and `jobs/b.py`.\n\n{FACTS}"
    left = left_after(project, f"## 1. Jobs\n\n{part}\n## 2. Style\n\nBe brief.\n", JOBS)
    assert left.startswith("## 1. Jobs\n\nRead `jobs/CLAUDE.md` before")


def test_a_section_about_a_submodule_goes_behind_a_pointer(project):
    text = f"## Kernels\n\nThey are in `vendor/k/a.c` and `vendor/k/b.c`.\n\n{FACTS}"
    project.write({"CLAUDE.md": text}).commit()
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor/k")
    (project.root / "vendor/k").mkdir(parents=True)
    project.git("commit", "-qm", "Add the kernels")
    run = project.cli("suggest")
    assert run.code == 0
    assert "vendor/k/CLAUDE.md" not in run.stdout
    assert 'Move "Kernels"' in run.stdout


def test_a_tour_goes_with_its_heading_and_the_line_under_it(project):
    tour = "".join(f"- `src/p{n}/` holds the code of part {n}.\n" for n in range(12))
    files = {f"src/p{n}/a.py": "" for n in range(12)}
    (candidate,) = cuts(project, f"## Layout\n\n{tour}\n---\n\n## Style\n\nBe brief.\n", files)
    carry_out(project, candidate)
    assert project.read("CLAUDE.md") == "## Style\n\nBe brief.\n"


@pytest.mark.parametrize(
    ("title", "when"),
    [
        ("Troubleshooting", "when something fails, or before you debug"),
        ("Environment variables", "before you use, add or change a setting"),
        ("Adding a test helper", "when the task is"),
    ],
)
def test_the_pointer_names_a_situation_where_the_title_shows_one(project, title, when):
    assert f".md` {when}" in left_after(project, f"## {title}\n\n{FACTS}")


@pytest.mark.parametrize(
    "entry",
    [
        "- `notes/part{n}.md`: the work on one region.\n",
        "{n}. **[Part](p{n}.md)**\n   - Its queues, and how they drain\n",
    ],
)
def test_an_index_of_documents_stays(project, entry):
    assert cuts(project, "## Guidance\n\n" + "".join(entry.format(n=n) for n in range(40))) == []


@pytest.mark.parametrize(
    "text",
    [f"## Architecture\n\n{FACTS}", f"## Queues\n\n{FACTS}\n### Style\n\n" + "- Use tabs.\n" * 200],
)
def test_a_short_summary_stays(project, text):
    assert cuts(project, text) == []


@pytest.mark.parametrize(
    "rest",
    [
        "<!-- notes-v1 -->\n\nA tool's text.\n\n<!-- end-notes -->\n",
        "<!-- start -->\n<!-- Leave the start & end comments. -->\n\nText.\n\n<!-- end -->\n",
        "A hook writes `env.yml` (do not edit by hand).\n",
    ],
)
def test_what_a_tool_writes_elsewhere_does_not_stop_a_move(project, rest):
    assert rest in left_after(project, f"## Queues\n\n{FACTS}\n## Tools\n\n{rest}")
