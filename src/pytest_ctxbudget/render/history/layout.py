"""History as text and as Markdown."""

from collections.abc import Sequence

from pytest_ctxbudget.model.history import History
from pytest_ctxbudget.model.words import amount
from pytest_ctxbudget.render import cells
from pytest_ctxbudget.render.blocks import (
    Blocks,
    Caption,
    Grid,
    Prose,
    Title,
    Unwrapped,
    as_markdown,
    as_text,
    literal,
)
from pytest_ctxbudget.render.countings import counted_with
from pytest_ctxbudget.render.history.tracks import Track, token_tracks


def history_text(history: History) -> str:
    return as_text(_layout(history))


def history_markdown(history: History) -> str:
    return as_markdown(_layout(history))


def _layout(history: History) -> list[Blocks]:
    tracks = [track for series in history.series for track in token_tracks(series)]
    opening: Blocks = [Title("Context cost over time", 1), Prose(_scope(history, tracks))]
    opening += [Prose(literal(note)) for note in history.notes]
    sections = [opening]
    if tracks:
        rows = [_row(track) for track in tracks]
        sections.append([Grid(("budget", "first", "highest", "last", "change"), rows, "<>>>>")])
    if moved := [track for track in tracks if track.moves()]:
        sections.append([Caption("The commits that moved each budget most:")])
        sections += [_moves(track, history) for track in moved]
    return sections


def _scope(history: History, tracks: Sequence[Track]) -> str:
    """What was measured, over which commits, and with which tokenizer."""
    first, last = history.commits[0], history.commits[-1]
    what = "Selected tokens"
    if any(track.tier != "selected" for track in tracks):
        what += ", or those of the tier in brackets,"
    return (
        f"{what} over {amount(len(history.commits), 'commits')}, from "
        f"{first.revision[:7]} ({first.date[:10]}) to {last.revision[:7]} ({last.date[:10]}), "
        f"counted with {counted_with(history.counting, history.countings, literal)}."
    )


def _label(track: Track) -> str:
    return cells.with_tier(literal(track.series.label), track.tier)


def _row(track: Track) -> list[str]:
    outline, counting = track.outline(), track.series.counting
    figures = ["-" if count is None else counting.figure(count) for count in outline]
    return [_label(track), *figures, cells.change(outline.change, counting)]


def _moves(track: Track, history: History) -> Blocks:
    blocks: Blocks = [Unwrapped(_label(track))]
    for move in track.main_moves():
        commit = history.commits[move.commit]
        change = cells.change(move.change, track.series.counting)
        text = f"{change:>8}  {commit.revision[:7]}  {commit.date[:10]}  {literal(commit.subject)}"
        blocks.append(Unwrapped(text, "  ", cut=True))
    return blocks
