"""Asking a host's real client what it sends, and setting our own figure beside that."""

import contextlib
import os
import re
from argparse import Namespace
from pathlib import Path

from pytest_ctxbudget.hosts import HOSTS
from pytest_ctxbudget.hosts.later import added_by
from pytest_ctxbudget.hosts.steps.launch import Launch
from pytest_ctxbudget.measure.billing import own_counting, own_meter
from pytest_ctxbudget.measure.meter import Meter
from pytest_ctxbudget.measure.tokenizers.base import Choice
from pytest_ctxbudget.model.budgets import Budget, Part
from pytest_ctxbudget.model.config import DEFAULT_TOKENIZER, Table
from pytest_ctxbudget.model.errors import UserError
from pytest_ctxbudget.model.file_names import CONFIG_NAME
from pytest_ctxbudget.model.limits import Size
from pytest_ctxbudget.model.observation import Observation, ObservedRead, Tally
from pytest_ctxbudget.model.words import suggestion
from pytest_ctxbudget.observe.clients import RECIPES
from pytest_ctxbudget.observe.copying import copy_repository
from pytest_ctxbudget.observe.programs import find_client, search_path
from pytest_ctxbudget.observe.reading import capture_read, locate_read, turn_and_control
from pytest_ctxbudget.observe.recipe import Recipe
from pytest_ctxbudget.observe.running import Client, capture, capture_empty, version_of
from pytest_ctxbudget.observe.shares import shares
from pytest_ctxbudget.observe.stage import open_stage
from pytest_ctxbudget.parts.collector import Collector
from pytest_ctxbudget.project.protection import Protected
from pytest_ctxbudget.trees.git import repository_root
from pytest_ctxbudget.trees.repository import Repository
from pytest_ctxbudget.verbs.output import emit


def observe(
    host: str,
    cwd: str,
    *,
    folder: str = ".",
    program: str | None = None,
    model: str | None = None,
    run_programs: bool = False,
    read: str | None = None,
) -> Observation:
    """Run a host's client in a copy of the repository around `cwd`.

    It starts in `folder`, and then reads the file `read`. Both are relative to `cwd`.
    """
    recipe = _recipe(host)
    root, start = _locate(cwd, folder)
    if read is not None and not recipe.read:
        raise UserError(f"--read does not work with {host}.", recipe.why_no_read)
    file = "" if read is None else locate_read(cwd, read, root, start)
    client = Client(recipe, find_client(recipe, root, cwd, program), search_path(root))
    meter = Meter(Choice(DEFAULT_TOKENIZER))
    with open_stage(start, model, run_programs, file) as stage:
        copy_repository(root, stage)
        budget, adds = _our_figures(host, stage.checkout, start, file)
        seen = capture_read(client, stage) if file else capture(client, stage)
        request = seen.first
        empty = capture_empty(client, start, stage.model, run_programs).first
        if empty.model != request.model:
            empty = capture_empty(client, start, request.model, run_programs).first
        budget = budget._replace(model=request.model)
        texts = (request.text, empty.text)
        billed, common = _tallies(recipe, texts, request.text, budget, stage.checkout, meter)
        observed_read = None
        if file:
            texts = turn_and_control(client, stage, seen)
            ours = budget._replace(sent=adds)
            tallies = _tallies(recipe, texts, seen.last.text, ours, stage.checkout, meter)
            observed_read = ObservedRead(file, seen.last.text, *tallies)
    version = version_of(client)
    notes = [found.message for found in budget.findings if found.level != "note"]
    if host in HOSTS and HOSTS[host].observed not in ("", version):
        notes.append(f"`sent` follows release {HOSTS[host].observed}, and this is {version}.")
    if stage.model:
        chooser = "You" if model else "The project"
        notes.insert(
            0, f"{chooser} chose {stage.model}. Its caps may differ from those that `sent` assumes."
        )
    return Observation(
        host=host,
        version=version,
        model=request.model,
        root=str(root),
        folder=start,
        request_text=request.text,
        billed=billed,
        common=common,
        isolated=seen.isolated,
        ran_programs=run_programs,
        withheld=tuple(stage.withheld),
        notes=tuple(notes),
        read=observed_read,
    )


def _tallies(
    recipe: Recipe,
    texts: tuple[str, str],
    request: str,
    budget: Budget,
    checkout: Path,
    meter: Meter,
) -> tuple[Tally, Tally]:
    """What the first text has beyond the second: in the host's tokens, and then in the meter's."""
    steady = [re.sub(recipe.left_out, "", text) for text in texts]

    def tally(counter: Meter) -> Tally:
        added = _less(*counter.sizes(texts))
        return Tally(
            counting=counter.counting,
            request=counter.sizes([request])[0],
            added=added,
            left_out=_less(added, _less(*counter.sizes(steady))),
            sent=counter.measure([budget])[0].tiers["sent"],
            shares=shares(steady[0], steady[1], budget.sent, checkout, counter),
        )

    common = tally(meter)
    own = own_meter(budget, meter)
    billed = common if own is meter else tally(own)
    return billed._replace(counting=own_counting(budget, meter)), common


def protected_by(observation: Observation) -> Protected:
    """The files that `--output` may not replace."""
    paths = [CONFIG_NAME, *(share.path for share in observation.common.shares)]
    if read := observation.read:
        paths += [read.path, *(share.path for share in read.common.shares)]
    root = Path(observation.root)
    real = (Path(os.path.realpath(root / path)) for path in paths)
    inside = (path.relative_to(root).as_posix() for path in real if path.is_relative_to(root))
    return Protected(observation.root, frozenset(inside))


def _recipe(host: str) -> Recipe:
    if host in RECIPES:
        return RECIPES[host]
    if host in HOSTS:
        raise UserError(f"{host} has no client that can be observed. Use {', '.join(RECIPES)}.")
    raise UserError(f"{host} is not a host. {suggestion(host, RECIPES)}")


def _locate(cwd: str, folder: str) -> tuple[Path, str]:
    """The repository's root, and the way from there to the start folder."""
    here = os.path.realpath(cwd)
    root = Path(repository_root(here) or here)
    start = Path(os.path.realpath(os.path.join(here, folder)))
    if not start.is_dir():
        raise UserError(f"--dir {folder} is not a folder. Check the path.")
    if not start.is_relative_to(root) or ".git" in start.relative_to(root).parts:
        raise UserError(
            f"--dir {folder} is outside the working tree at {root}.",
            "Run the command in the repository that you want to observe.",
        )
    return root, start.relative_to(root).as_posix()


def _our_figures(
    host: str, checkout: Path, start: str, read: str
) -> tuple[Budget, tuple[Part, ...]]:
    """The host's budget as a table with no keys would have it, and what the read adds to that."""
    with contextlib.ExitStack() as cleanup:
        tree = Repository(str(checkout), cleanup).working_tree()
        collector = Collector(tree)
        if host in HOSTS:
            with collector.guard():
                HOSTS[host].load(Launch(collector, start))
        budget = Budget(
            "hosts",
            host,
            Table("hosts", host, 0),
            findings=collector.findings,
            sent=tuple(collector.sent),
            later=tuple(collector.later),
        )
        adds = added_by(budget, tree, read) if read else []
    # A tally measures the tier `sent`.
    return budget._replace(later=()), tuple(part._replace(tier="sent") for part in adds)


def _less(size: Size, other: Size) -> Size:
    return Size(*(mine - theirs for mine, theirs in zip(size, other, strict=True)))


def run(arguments: Namespace) -> None:
    observation = observe(
        arguments.host,
        os.getcwd(),
        folder=arguments.dir,
        program=arguments.program,
        model=arguments.model,
        run_programs=arguments.run_programs,
        read=arguments.read,
    )
    emit(observation, arguments, protected_by(observation))
