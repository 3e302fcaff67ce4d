"""Sections that are always loaded, and could be scoped, pointed to or deleted."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

from pytest_ctxbudget.budgets.dead_references import dead_references, missing_paths_in
from pytest_ctxbudget.model.words import some
from pytest_ctxbudget.suggestions import headings, section_deletions, section_moves
from pytest_ctxbudget.suggestions.candidates import Candidate, Subject
from pytest_ctxbudget.suggestions.departures import to_point_to
from pytest_ctxbudget.suggestions.loaded_files import LoadedFile
from pytest_ctxbudget.suggestions.moves import in_step, twins_of
from pytest_ctxbudget.suggestions.overlay import replaced_lines
from pytest_ctxbudget.suggestions.ownership import is_for_agents
from pytest_ctxbudget.suggestions.rules.eager_import import imports_in
from pytest_ctxbudget.suggestions.sources import at_their_source
from pytest_ctxbudget.suggestions.topics import Topic, topics


def find(subject: Subject) -> Iterator[Candidate]:
    return at_their_source(subject, _in_every_file(subject))


def _in_every_file(subject: Subject) -> Iterator[Candidate]:
    dead_lines = _dead_lines(subject)
    scopes_tried = itertools.count(1)
    in_step_with_another: set[str] = set()
    for part in subject.loaded_files().values():
        is_prose = part.what != "reference" and is_for_agents(part.path)
        if not is_prose or part.path in in_step_with_another:
            continue
        twins = twins_of(subject, part.path)
        in_step_with_another.update(twins)
        # Twins have different readers, which would need different scopes.
        can_scope = part.what in ("instructions", "rule") and not twins
        file = LoadedFile(subject, part.path)
        for cut in _cuts(file, dead_lines[part.real], scopes_tried if can_scope else None):
            yield _with_twins(subject, twins, _past_a_cap(subject, part.real, cut))


def _cuts(
    file: LoadedFile, dead: Counter[int], scopes_tried: Iterator[int] | None
) -> Iterator[Candidate]:
    """No text is scoped without a count of the scopes tried."""
    import_lines = {site.line for site in imports_in(file.subject.tree, file.path)}
    for topic in topics("\n".join(file.lines), import_lines):
        if not section_moves.is_a_short_overview(file, topic):
            yield from _cuts_of_topic(file, topic, dead, scopes_tried)


def _cuts_of_topic(
    file: LoadedFile, topic: Topic, dead: Counter[int], scopes_tried: Iterator[int] | None
) -> Iterator[Candidate]:
    """Tours are deleted, what is about one place is scoped, and the rest is pointed to."""
    dead_text = section_deletions.dead_text(file, topic, dead)
    if deletion := dead_text or section_deletions.table_of_contents(file, topic):
        yield deletion
        return
    tours = [(each, section_deletions.tour_of(file, each)) for each in topic.sections]
    if deletion := section_deletions.deleted_tour(file, topic, tours):
        yield deletion
        topic = topic.without([section for section, tour in tours if tour])
    if scopes_tried:
        if scoped := section_moves.scoped(file, topic, scopes_tried):
            yield scoped
            return
        for part in _parts_to_scope(topic):
            if scoped := section_moves.scoped(file, part, scopes_tried):
                yield scoped
                topic = topic.without(part.sections)
    yield from filter(None, (section_moves.pointed(file, each) for each in to_point_to(topic)))


def _parts_to_scope(topic: Topic) -> Iterator[Topic]:
    """Text that goes with its neighbours is not taken from them."""
    if not topic.can_be_parted():
        return
    together = (each.sections for each in to_point_to(topic) if len(each.sections) > 1)
    taken = {section.heading for sections in together for section in sections}
    for section in topic.sections:
        if section.heading not in taken and not headings.is_step(section.title):
            yield Topic(section, [section])


def _with_twins(subject: Subject, twins: Sequence[str], cut: Candidate) -> Candidate:
    if not twins:
        return cut
    action = f"{cut.action} The same goes for its copy, {some(twins)}."
    return cut._replace(action=action, edits=in_step(subject, cut.path, cut.edits))


def _dead_lines(subject: Subject) -> dict[str, Counter[int]]:
    """For each loaded file, how many paths on each line git saw deleted, and not just renamed."""
    tree, loaded = subject.tree, subject.loaded_files()
    lines: dict[str, Counter[int]] = {real: Counter() for real in loaded}
    if not subject.reads_history:
        return lines
    paths = {real: part.path for real, part in loaded.items() if is_for_agents(part.path)}
    missing = missing_paths_in(tree, paths)
    for each in dead_references(tree.origin.git_index.git, tree, missing):
        if each.removal and not each.new_path:
            lines[each.file][each.citation.line] += 1
    return lines


def _past_a_cap(subject: Subject, real: str, cut: Candidate) -> Candidate:
    """A host that cuts a file short saves nothing at first, and gets text that it now lacks."""
    for budget in subject.budgets:
        # The cap may be met only by a start in some folder, with that folder's files.
        cut_short = (each.path for each in budget.findings if each.rule == "instructions-cap")
        is_capped = not {part.path for part in budget.sent}.isdisjoint(cut_short)
        lines_sent = sum(part.text.count("\n") for part in budget.sent if part.real == real)
        if is_capped and cut.line < lines_sent:
            gone = replaced_lines(subject.tree, cut)
            action = f"{cut.action} It makes room for text that {budget.name} now cuts off."
            return cut._replace(action=action, makes_room=subject.count("\n".join(gone)))
    return cut
