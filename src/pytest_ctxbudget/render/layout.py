"""Fitting tables and paragraphs to a terminal's width."""

from collections.abc import Iterator, Sequence

from pytest_ctxbudget.model.words import printable, width_of

WIDTH = 80
_GAP = "  "
_ELLIPSIS = "..."
_NARROWEST = 12


def columns(rows: Sequence[Sequence[str]], alignment: str, indent: str = "") -> list[str]:
    """Aligned lines that fit 80 columns. `alignment` has `<` or `>` for each column.

    The widest left-aligned column gives way. A cell too long for it is never cut, because it
    is a name that the reader will search for: the rest of its row moves to the next line.
    """
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(width_of, column)) for column in zip(*cells, strict=True)]
    lefts = [index for index, side in enumerate(alignment) if side == "<"]
    if cells and lefts:
        widest = max(lefts, key=widths.__getitem__)
        needed = len(indent) + sum(width + len(_GAP) for width in widths if width) - len(_GAP)
        excess = max(needed - WIDTH, 0)
        narrowest = min(widths[widest], _NARROWEST)
        widths[widest] = max(widths[widest] - excess, narrowest)
    return [line for row in cells for line in _row(row, widths, alignment, indent)]


def _row(row: Sequence[str], widths: Sequence[int], alignment: str, indent: str) -> Iterator[str]:
    line, start = indent, len(indent)
    for cell, width, side in zip(row, widths, alignment, strict=True):
        if not width:
            continue
        if width_of(line) > start and cell:
            yield line.rstrip()
            line = " " * start
        padding = " " * (width - width_of(cell))
        line += (cell + padding if side == "<" else padding + cell) + _GAP
        start += width + len(_GAP)
    yield line.rstrip()


def paragraph(text: str, indent: str = "", hanging: str = "") -> list[str]:
    import textwrap

    return textwrap.wrap(
        printable(text),
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + hanging,
        break_long_words=False,
        break_on_hyphens=False,
    )


def shortened(name: str, width: int) -> str:
    """A name that fits a width. A path loses its middle folders, and any other name its start."""
    name = printable(name)
    if width_of(name) <= width:
        return name
    first, *folders = name.split("/")
    for start in range(1, len(folders)):
        path = "/".join([first, _ELLIPSIS, *folders[start:]])
        # Every skill's file has one name, so its folder says more than the first.
        if start == len(folders) - 1 and folders[-1].startswith("SKILL.md"):
            path = "/".join([_ELLIPSIS, *folders[-2:]])
        if width_of(path) <= width:
            return path
    end = name[-width:]
    while width_of(end) > width - len(_ELLIPSIS):
        end = end[1:]
    return _ELLIPSIS + end


def clipped(line: str) -> str:
    """A line that ends at the terminal's edge."""
    if width_of(line) <= WIDTH:
        return line
    start = line[:WIDTH]
    while width_of(start) > WIDTH - len(_ELLIPSIS):
        start = start[:-1]
    return start + _ELLIPSIS
