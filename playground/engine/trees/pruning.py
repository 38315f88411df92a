"""Which subtree to cut next. Each function names one node and says what the cut costs."""

from collections.abc import Callable, Iterator

from playground.engine.trees.tree import Node, Path


def _subtrees(
    root: Node, as_leaf: Callable[[Node], float], own: Callable[[Node], float]
) -> Iterator[tuple[Path, float, int]]:
    """For each inner node: its cost as a leaf less its subtree's, and the leaves it has."""
    below: dict[Path, tuple[float, int]] = {}
    for path, node in reversed(list(root.walk())):
        if not node.children:
            below[path] = as_leaf(node), 1
            continue
        costs, leaves = zip(
            *(below[(*path, way)] for way in range(len(node.children))), strict=True
        )
        below[path] = own(node) + sum(costs), sum(leaves)
        yield path, as_leaf(node) - below[path][0], sum(leaves)


def reduced_error(root: Node, unit: float) -> tuple[Path, float] | None:
    """The node whose removal helps the validation rows most, as long as it does no harm.

    Of equals, the one with the most leaves goes. Returns the change in validation loss.
    """
    options = _subtrees(root, lambda node: node.validation_loss, lambda node: node.stayed_loss)
    ranked = [(round(rise / unit, 9), -leaves, path, rise) for path, rise, leaves in options]
    if not ranked or min(ranked)[0] > 0:
        return None
    return min(ranked)[2:]


def weakest_link(root: Node, unit: float) -> tuple[Path, float] | None:
    """The node whose subtree removes the least impurity for each extra leaf, and that amount.

    With R the leaves' impurity, weighted by their share of the rows, it is
    (R(node) − R(subtree)) / (leaves − 1): the α from which R + α × leaves prefers the node.
    """
    options = _subtrees(root, lambda node: node.impurity * node.size / root.size, lambda _: 0.0)
    ranked = [(round(rise / unit / (leaves - 1), 12), path) for path, rise, leaves in options]
    if not ranked:
        return None
    alpha, path = min(ranked)
    return path, max(alpha, 0.0)
