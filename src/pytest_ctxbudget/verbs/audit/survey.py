"""The audit: a survey that needs no set-up, judges nothing and writes nothing."""

import datetime
import os
from collections.abc import Iterator, Mapping, Sequence

from pytest_ctxbudget.budgets.dead_references import DeadReference, dead_references, missing_paths
from pytest_ctxbudget.changes.baselines import outside_history_note
from pytest_ctxbudget.changes.comparison import Comparison, compare
from pytest_ctxbudget.markdown.pointers import broken_link
from pytest_ctxbudget.measure.files import has_own_class
from pytest_ctxbudget.measure.ledger import always_on
from pytest_ctxbudget.measure.metrics import metrics
from pytest_ctxbudget.model import audit
from pytest_ctxbudget.model.audit import (
    Audit,
    AuditComponent,
    ClassRow,
    RosterSource,
    Tokens,
)
from pytest_ctxbudget.model.budgets import Budget
from pytest_ctxbudget.model.cost import THOUSAND_REQUESTS
from pytest_ctxbudget.model.kinds import KINDS
from pytest_ctxbudget.project.config_search import candidates
from pytest_ctxbudget.project.opening import Project, open_any_project
from pytest_ctxbudget.project.protection import Protected, protected_files
from pytest_ctxbudget.trees.tree import Tree
from pytest_ctxbudget.verbs.audit import flags as audit_flags
from pytest_ctxbudget.verbs.audit.contents import TreeContents, read_contents
from pytest_ctxbudget.verbs.audit.costs import AuditMeters
from pytest_ctxbudget.verbs.overview.figures import overview_of

DEFAULT_TOKENIZERS = ("o200k_base", "words/0.75")


def survey(
    config: str | None, base: str | None, tokenizers: Sequence[str] | None, *, run_programs: bool
) -> tuple[Audit, Protected]:
    """The audit of the project here, and the files that its output must not overwrite."""
    cwd = os.path.abspath(".")
    configured = bool(config) or any(map(os.path.lexists, candidates(cwd)))
    with open_any_project(config, cwd, run_programs=run_programs) as project:
        meters = _open_meters(project, tokenizers or DEFAULT_TOKENIZERS)
        comparison = None if base is None else compare(project, base)
        tree = comparison.new.head_tree if comparison else project.self_installed(project.tree)
        head = read_contents(project.config, tree, project.tree, meters.surest)
        result = _audit(project, tree, head, comparison, meters)
        if not configured:
            result = result._replace(config=None)
        return result, _protected(project, head, meters)


def _open_meters(project: Project, tokenizers: Sequence[str]) -> AuditMeters:
    configs = [project.config._replace(tokenizer=name) for name in dict.fromkeys(tokenizers)]
    return AuditMeters([project._replace(config=config).meter() for config in configs])


def _audit(
    project: Project,
    tree: Tree,
    head: TreeContents,
    comparison: Comparison | None,
    meters: AuditMeters,
) -> Audit:
    now = meters.components(head.files)
    earlier = None
    missing = missing_paths(project.tree, head.budgets)
    dead = dead_references(project.repository.git, project.tree, missing)
    notes = _with_dead_references(head.notes, dead, project.tree)
    if comparison:
        before, base_notes = _base_components(project, comparison, head, now, meters)
        now = _with_base_costs(now, before, comparison.renames, meters)
        earlier = list(before.values())
        notes = base_notes + notes
    ranked = sorted(now, key=lambda real: (-now[real].weight, now[real].path))
    components = [now[real] for real in ranked]
    thresholds = project.config.audit
    ranking = audit_flags.rank(components, thresholds)
    counted = [(now[real], head.files[real]) for real in ranked]
    flags = audit_flags.flags(counted, ranking, thresholds, meters)
    surest = meters.surest
    money = project.config.cost or THOUSAND_REQUESTS
    return Audit(
        date=datetime.datetime.now(datetime.UTC).date().isoformat(),
        revision=project.revision(),
        base=comparison.base if comparison else None,
        config=project.config.name,
        countings=tuple(meter.counting for meter in meters.meters),
        rosters=tuple(_rosters(head, project.config.name)),
        cost=meters.cost_of(components),
        base_cost=None if earlier is None else meters.cost_of(earlier),
        hosts=tuple(_hosts_at_the_root(head.budgets, meters)),
        payers=always_on(head.ledger, surest, cost=money).hosts,
        money=money,
        overview=overview_of(project, tree, surest, dead),
        classes=tuple(_class_rows(head, components, earlier, meters)),
        components=tuple(components),
        thresholds=thresholds,
        ranking=ranking,
        flags=flags,
        trim=audit_flags.most_worth_trimming(counted, flags),
        unmeasured=(*head.unmeasured, *meters.uncountable(head.files)),
        notes=tuple(dict.fromkeys(notes)),
        metrics=metrics(surest.measure(head.budgets), surest.counting),
        surest=surest.counting,
    )


def _with_dead_references(
    notes: Sequence[str], dead: Sequence[DeadReference], tree: Tree
) -> list[str]:
    """The notes, with each dead reference in place of a budget's note on the same link."""
    told = {f"{tree.shown(each.file)} {broken_link(each.written)}" for each in dead}
    others = [note for note in notes if note not in told]
    return others + [each.message(tree) for each in dead]


def _protected(project: Project, head: TreeContents, meters: AuditMeters) -> Protected:
    protected = protected_files(project, head.budgets)
    tokenizer_files = [meter.counting.name.removeprefix("hf:") for meter in meters.meters]
    real_paths = {project.tree.locate(path).real for path in tokenizer_files}
    real_paths.update(head.files, head.unmeasured.values(), head.settings)
    return protected._replace(real_paths=protected.real_paths | real_paths)


def _base_components(
    project: Project,
    comparison: Comparison,
    head: TreeContents,
    now: Mapping[str, AuditComponent],
    meters: AuditMeters,
) -> tuple[dict[str, AuditComponent], list[str]]:
    """The base's components, and notes. One that only one side can measure has no delta."""
    ref = comparison.base.ref
    base = read_contents(project.config, comparison.new.base_tree, comparison.tree, meters.surest)
    before = meters.components(base.files)
    notes: list[str] = []
    for real in set(head.unmeasured.values()) - now.keys():
        before.pop(real, None)
    for lost, real in base.unmeasured.items():
        if real in now and real not in before:
            before[real] = now[real]
            notes.insert(0, f"{lost.name} has no delta. In {ref}, {lost.note}")
        elif not real and lost not in head.unmeasured:
            notes.insert(0, f"{lost.name} counts as zero in {ref}. There, {lost.note}")
    index = project.tree.origin.git_index
    in_no_commit = {real: now[real] for real in now if index.outside_history(real)}
    if in_no_commit:
        notes.insert(0, outside_history_note([each.path for each in in_no_commit.values()]))
    return before | in_no_commit, notes


def _with_base_costs(
    now: Mapping[str, AuditComponent],
    before: Mapping[str, AuditComponent],
    renames: Mapping[str, str],
    meters: AuditMeters,
) -> dict[str, AuditComponent]:
    nothing = meters.cost_of([])
    compared = {}
    for real, component in now.items():
        old = before.get(real) or before.get(renames.get(real, ""))
        compared[real] = component._replace(base=old.cost if old else nothing)
    return compared


def _rosters(head: TreeContents, config_name: str) -> Iterator[RosterSource]:
    origins = {config_name: head.declared, "discovered": head.discovered}
    for kind in KINDS:
        for origin, budgets in origins.items():
            sources = [_roster_of(each) for each in budgets if each.kind == kind and each.source]
            if sources:
                yield RosterSource(kind, origin, tuple(dict.fromkeys(sources)))


def _roster_of(budget: Budget) -> str:
    """What found a budget: a pattern, a command, or the name of its own table."""
    source = budget.source
    if source is None or source.key == "table":
        return budget.name
    return str(source) if source.key == "find_command" else source.text


def _hosts_at_the_root(
    budgets: Sequence[Budget], meters: AuditMeters
) -> Iterator[tuple[str, Tokens]]:
    for budget in budgets:
        if budget.traits.is_host and not budget.start:
            texts = [part.text for part in budget.parts_in("selected")]
            if texts:
                yield budget.name, meters.total(texts)


def _class_rows(
    head: TreeContents,
    now: Sequence[AuditComponent],
    before: Sequence[AuditComponent] | None,
    meters: AuditMeters,
) -> Iterator[ClassRow]:
    groups = {budget.label: budget for budget in head.declared if has_own_class(budget)}
    unmeasured = {each.category for each in head.unmeasured if each.category}
    present = {each.category for each in (*now, *(before or ()))}
    for name in dict.fromkeys([*audit.CLASSES, *groups, *sorted(unmeasured | present)]):
        members = [each for each in now if each.category == name]
        base = None
        if before is not None:
            base = meters.cost_of(each for each in before if each.category == name)
        if members:
            absence = ""
        elif name in groups and groups[name].parts:
            absence = "in other classes"
        elif name in unmeasured:
            absence = "not measured"
        else:
            absence = "not present"
        yield ClassRow(name, len(members), meters.cost_of(members), base, absence)
