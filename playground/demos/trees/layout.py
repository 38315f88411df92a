"""Fitting a tree into a panel: siblings packed as close as they can be, the rest folded."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass

from playground.engine.trees.tree import Node, Path

GAP, NARROWEST = 5.0, 26.0

# The width of a node, given whether its children are drawn.
Width = Callable[[Path, Node, bool], float]
# For each level of a subtree, its left and right end, measured from its root.
Outline = list[tuple[float, float]]


@dataclass(frozen=True)
class Layout:
    top: Path  # the root of what is drawn
    opened: frozenset[Path]  # the nodes whose children are drawn
    xs: dict[Path, float]  # centers in pixels, each node before its children
    span: tuple[float, float]

    @property
    def width(self) -> float:
        return self.span[1] - self.span[0]


def shown_ways(node: Node, focus: Path, path: Path, room: float) -> list[int]:
    """The branches to draw: all, or as many as fit, including the one toward the focus."""
    ways = list(range(min(len(node.children), max(2, int(room / NARROWEST)))))
    toward = focus[len(path) : len(path) + 1] if focus[: len(path)] == path else ()
    return [*ways[:-1], *toward] if toward and toward[0] not in ways else ways


def _packed(
    root: Node, top: Path, opened: set[Path], focus: Path, width: Width, room: float
) -> Layout:
    offsets: dict[Path, float] = {}

    def pack(path: Path, node: Node) -> Outline:
        offsets[path], half = 0.0, width(path, node, path in opened) / 2
        if path not in opened:
            return [(-half, half)]
        merged: Outline = []
        children = [(*path, way) for way in shown_ways(node, focus, path, room)]
        for child in children:
            outline = pack(child, node.children[child[-1]])
            pairs = list(zip(merged, outline, strict=False))
            shift = max((left[1] + GAP - right[0] for left, right in pairs), default=0.0)
            offsets[child] = shift
            merged = [
                *((left[0], right[1] + shift) for left, right in pairs),
                *merged[len(pairs) :],
                *((left + shift, right + shift) for left, right in outline[len(pairs) :]),
            ]
        middle = offsets[children[-1]] / 2
        for child in children:
            offsets[child] -= middle
        return [(-half, half), *((left - middle, right - middle) for left, right in merged)]

    lefts, rights = zip(*pack(top, root.at(top) or root), strict=True)
    xs: dict[Path, float] = {}
    for path, offset in offsets.items():
        xs[path] = offset + (0.0 if path == top else xs[path[:-1]])
    return Layout(top, frozenset(opened), xs, (min(lefts), max(rights)))


def fit_tree(root: Node, focus: Path, width: Width, room: float, levels: int) -> Layout:
    """Show the focus and its children, then as much else as fits, the largest nodes first.

    If the way down to the focus is itself too long, the picture starts partway along it.
    """
    if root.leaves * NARROWEST <= 2 * room:  # it may well fit whole
        inner = {path for path, node in root.walk() if node.children}
        whole = _packed(root, (), inner, focus, width, room)
        if whole.width <= room and max(map(len, whole.xs)) < levels:
            return whole
    while (node := root.at(focus)) is None:
        focus = focus[:-1]
    depth = len(focus) + bool(node.children)
    for start in range(max(0, depth - levels + 1), max(1, depth)):
        top, opened = focus[:start], {focus[:end] for end in range(start, depth)}
        layout = _packed(root, top, opened, focus, width, room)
        if layout.width <= room:
            break

    waiting: list[tuple[float, Path]] = []

    def offer(paths: list[Path]) -> None:
        for path in paths:
            node = root.at(path)
            if node and node.children and path not in opened and len(path) - len(top) < levels - 1:
                heapq.heappush(waiting, (-node.size, path))

    offer(list(layout.xs))
    while waiting:
        path = heapq.heappop(waiting)[1]
        wider = _packed(root, top, opened | {path}, focus, width, room)
        if wider.width <= max(room, layout.width):
            opened.add(path)
            offer([each for each in wider.xs if each not in layout.xs])
            layout = wider
    return layout
