"""The generated tables and the record of one run, from its figures."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pytest_ctxbudget.checks.order import check_order
from pytest_ctxbudget.generated import record
from pytest_ctxbudget.generated.update import FileUpdate
from pytest_ctxbudget.measure.meter import Meter
from pytest_ctxbudget.model.budgets import Finding, Measured
from pytest_ctxbudget.model.config import Config, Document
from pytest_ctxbudget.model.counting import Counting
from pytest_ctxbudget.model.errors import UserError
from pytest_ctxbudget.model.kinds import KINDS
from pytest_ctxbudget.model.words import some
from pytest_ctxbudget.project.snapshots import Snapshot, snapshot
from pytest_ctxbudget.project.writable import WritableFile, open_writable
from pytest_ctxbudget.trees.nodes import TextNode

if TYPE_CHECKING:
    from pytest_ctxbudget.generated.documents import Page


class GeneratedFile(NamedTuple):
    """One document, or the record."""

    kind: str
    name: str
    path: str
    line: int
    rests_on: frozenset[str] = frozenset(KINDS)
    """The kinds whose figures it shows."""
    update: FileUpdate | None = None
    problem: Finding | None = None
    """Why it cannot be generated. The cause is `unmeasured` if that lies with a budget."""


class GeneratedFiles(NamedTuple):
    """Every file that an update writes."""

    files: list[GeneratedFile]
    figures: Snapshot
    """What they show. It leaves out the generated text itself, so that one update settles."""
    digest: str

    def measured_with(self, head: Snapshot) -> Snapshot:
        """The figures as an update will leave them, since a generated file may be measured too."""
        stale = [each.update for each in self.files if each.update and each.update.stale]
        texts = {update.file.real: TextNode(update.text) for update in stale}
        return snapshot(head.config, head.tree.grafted(texts), head.meter) if texts else head


def generate(
    config: Config, figures: Snapshot, meter: Meter, revision: str | None
) -> GeneratedFiles:
    problems: dict[object, Finding] = {}
    pages: dict[Document, Page] = {}
    for document in config.documents:
        from pytest_ctxbudget.generated.documents import read_page  # Slow to import.

        with _noting_errors(problems, document):
            pages[document] = read_page(figures.tree, document)
    blanks = {page.output: page.without_tables() for page in pages.values()}
    record_file, inputs = None, {}
    with _noting_errors(problems, config.record):
        if config.record:
            record_file = open_writable(figures.tree, config.record.path)
            blanks[record_file] = ""
    figures = _without_generated_text(config, figures, blanks, meter)
    with _noting_errors(problems, config.record):
        inputs = record.further_inputs(config, figures.tree)
    measured = figures.measured
    prints = record.fingerprint(measured, meter, inputs)

    files = []
    for document in config.documents:
        file = GeneratedFile("docs", document.path, document.path, document.line)
        if not document.figures:
            file = file._replace(rests_on=frozenset())
        if document in pages:
            file = _with_tables(file, pages[document], config, measured, meter.counting)
        files.append(file._replace(problem=problems.get(document, file.problem)))
    if declared := config.record:
        file = GeneratedFile("record", "record", declared.path, declared.line)
        if gap := _unmeasured_problem(file, measured):
            problems.setdefault(declared, gap)
        with _noting_errors(problems, declared):
            if record_file and declared not in problems:
                update = record.generate_record(
                    declared, record_file, measured, prints, meter, revision
                )
                file = file._replace(update=update)
        files.append(file._replace(problem=problems.get(declared)))
    return GeneratedFiles(files, figures, prints.digest)


def _without_generated_text(
    config: Config, figures: Snapshot, blanks: Mapping[WritableFile, str], meter: Meter
) -> Snapshot:
    """The same figures, unless a generated file is itself measured, or may be once it exists."""
    tree = figures.tree
    inputs = record.input_paths(config, tree)
    if all(file.data is not None and file.real not in tree.requested | inputs for file in blanks):
        return figures
    texts = {file.real: TextNode(text) for file, text in blanks.items()}
    return snapshot(config, tree.grafted(texts), meter)


def _with_tables(
    file: GeneratedFile,
    page: "Page",
    config: Config,
    measured: Sequence[Measured],
    counting: Counting,
) -> GeneratedFile:
    if not page.document.figures:
        return file._replace(update=page.generate(config, (), {}, counting))
    subjects = {region.subject for region in page.regions}
    if "" not in subjects:
        ranked = {rule.among for rule in config.orders if "order" in subjects}
        file = file._replace(rests_on=frozenset(subjects | ranked))
    if problem := _unmeasured_problem(file, measured):
        return file._replace(problem=problem)
    rules = {rule: not check_order(rule, measured, config, counting) for rule in config.orders}
    return file._replace(update=page.generate(config, measured, rules, counting))


def _unmeasured_problem(file: GeneratedFile, measured: Sequence[Measured]) -> Finding | None:
    """Why a figure that the file shows would be wrong. Such a figure is never written."""
    budgets = (each.budget for each in measured if each.budget.kind in file.rests_on)
    broken = [budget for budget in budgets if budget.incomplete]
    if not broken:
        return None
    labels, why = some([budget.label for budget in broken]), broken[0].gaps[0]
    message = f"{file.path} cannot be generated until {labels} can be measured."
    return Finding("fail", message, (why.message, *why.details), "unmeasured", rule="not-generated")


@contextlib.contextmanager
def _noting_errors(problems: dict[object, Finding], declared: object) -> Iterator[None]:
    """Keep the first error that a declared file meets as its problem, and go on."""
    try:
        yield
    except UserError as error:
        found = Finding("fail", error.message, error.details, rule="not-generated")
        problems.setdefault(declared, found)
