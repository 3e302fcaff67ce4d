"""A treemap: groups of files as rectangles, each with an area in proportion to its tokens."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pytest_ctxbudget.model.words import amount

_ASPECT = 2.4
"""The map's width over its height on a wide screen, where tiles are made squarest."""
_SMALLEST_SHARE = 1 / 2500


class Leaf(NamedTuple):
    group: str
    path: str
    tokens: int
    loads: str
    merged: bool = False
    """Whether it stands for several files that are each too small to see."""

    @property
    def short_name(self) -> str:
        """`SKILL.md` says less than its folder does."""
        *folders, name = self.path.split("/")
        return folders[-1] if folders and name == "SKILL.md" else name


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Region(NamedTuple):
    name: str
    tokens: int
    tiles: list[tuple[Leaf, Box]]
    """Each box is in shares of the whole map."""


def treemap(leaves: Iterable[Leaf]) -> list[Region]:
    groups: dict[str, list[Leaf]] = {}
    for leaf in sorted(leaves, key=lambda leaf: (-leaf.tokens, leaf.path)):
        if leaf.tokens:
            groups.setdefault(leaf.group, []).append(leaf)
    totals = {name: sum(leaf.tokens for leaf in members) for name, members in groups.items()}
    names = sorted(totals, key=lambda name: -totals[name])
    smallest = sum(totals.values()) * _SMALLEST_SHARE
    regions = []
    boxes = squarify([totals[name] for name in names], Box(0, 0, _ASPECT, 1))
    for name, box in zip(names, boxes, strict=True):
        members = _with_small_merged(groups[name], smallest)
        tiles = squarify([leaf.tokens for leaf in members], box)
        shares = (x._replace(left=x.left / _ASPECT, width=x.width / _ASPECT) for x in tiles)
        regions.append(Region(name, totals[name], list(zip(members, shares, strict=True))))
    return regions


def squarify(weights: Sequence[int], box: Box) -> Iterator[Box]:
    """Fill the box in strips along its shorter side. Weights are positive, the largest first."""
    remaining, start = sum(weights), 0
    while start < len(weights):
        end = _strip_end(weights, start, remaining, box)
        total = sum(weights[start:end])
        upright = box.width >= box.height
        depth = (box.width if upright else box.height) * total / remaining
        offset = 0.0
        for weight in weights[start:end]:
            length = (box.height if upright else box.width) * weight / total
            if upright:
                yield Box(box.left, box.top + offset, depth, length)
            else:
                yield Box(box.left + offset, box.top, length, depth)
            offset += length
        rest = 1 - total / remaining
        if upright:
            box = box._replace(left=box.left + depth, width=box.width * rest)
        else:
            box = box._replace(top=box.top + depth, height=box.height * rest)
        remaining, start = remaining - total, end


def _strip_end(weights: Sequence[int], start: int, remaining: int, box: Box) -> int:
    """A strip takes tiles for as long as its most oblong one gets squarer."""
    short, long = sorted((box.width, box.height))
    total, best = 0, float("inf")
    for index in range(start, len(weights)):
        total += weights[index]
        depth = long * total / remaining
        worst = max(short * weights[start] / total / depth, depth * total / short / weights[index])
        if worst > best:
            return index
        best = worst
    return len(weights)


def _with_small_merged(leaves: Sequence[Leaf], smallest: float) -> list[Leaf]:
    small = [leaf for leaf in leaves if leaf.tokens < smallest]
    if len(small) < 2:
        return list(leaves)
    tokens = sum(leaf.tokens for leaf in small)
    rest = Leaf(small[0].group, amount(len(small), "smaller files"), tokens, "", merged=True)
    return sorted([*leaves[: -len(small)], rest], key=lambda leaf: -leaf.tokens)
