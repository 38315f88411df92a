"""A tree of clusters, drawn. Its lowest branches are folded away when they would not fit."""

from dataclasses import dataclass

import numpy as np

from playground.engine.base import Array
from playground.engine.clustering.hierarchy import Tree
from playground.figure.edits import Drag, Edit, SetSettings

FOLDED_LEAF, PLAIN_LEAF = 22, 1.5  # the least width of a leaf with and without a count, in pixels


@dataclass(frozen=True, eq=False)
class DragCut(Drag):
    """The cut undoes as many merges as there are above it, the latest first."""

    heights: Array

    def edit(self, path: Array) -> Edit:
        return SetSettings({"k": 1 + int((self.heights > path[-1, 1]).sum())})


def cut_height(tree: Tree, k: int) -> float:
    """A height with k − 1 merges above it."""
    falling = np.sort(tree.heights[1:])[::-1]
    levels = np.concatenate([[1.12 * falling.max(initial=0) or 1.0], falling, [0.0]])
    k = min(k, len(tree))
    return float(levels[k - 1] + levels[k]) / 2


def leaves_that_fit(tree: Tree, k: int, width: float) -> int:
    if len(tree) * PLAIN_LEAF <= width:
        return len(tree)
    return min(len(tree), max(int(width / FOLDED_LEAF), k + 2))


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """The top of a tree. Junction c − 1 is where cluster c meets its parent."""

    leaf_x: Array  # by cluster number
    feet: Array  # (junctions, 2, 2): the tops of the parent's branch and of cluster c's
    heights: Array

    @classmethod
    def of(cls, tree: Tree, leaves: int) -> "Dendrogram":
        parents, heights = tree.parents[:leaves].tolist(), tree.heights[:leaves].tolist()
        order = [0]
        for cluster in range(1, leaves):
            order.insert(order.index(parents[cluster]) + 1, cluster)
        leaf_x = np.argsort(order).astype(float)
        tops, feet = [(x, 0.0) for x in leaf_x.tolist()], []
        for cluster in range(leaves - 1, 0, -1):
            kept, absorbed = tops[parents[cluster]], tops[cluster]
            feet.append((kept, absorbed))
            tops[parents[cluster]] = ((kept[0] + absorbed[0]) / 2, heights[cluster])
        return cls(leaf_x, np.reshape(feet[::-1], (-1, 2, 2)), tree.heights[1:leaves])

    def segments(self) -> tuple[Array, Array]:
        """Starts and ends, three to a junction: up one branch, across, and down the other."""
        shoulders = self.feet.copy()
        shoulders[:, :, 1] = self.heights[:, None]
        corners = np.concatenate([self.feet[:, :1], shoulders, self.feet[:, 1:]], axis=1)
        return corners[:, :-1].reshape(-1, 2), corners[:, 1:].reshape(-1, 2)
