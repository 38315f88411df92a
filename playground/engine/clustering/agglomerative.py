"""Agglomerative clustering: start with every point alone, and merge the two closest clusters.

The linkage says how far apart two clusters are. After a merge, the distances to the new cluster
follow from those to its two parts (Lance and Williams), so the points are never needed again.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import Algorithm, Array, Rng, Task, training_rows
from playground.engine.clustering.hierarchy import Hierarchy, Tree, shortage_notes
from playground.engine.distances import minkowski_distances, squared_distances
from playground.engine.fast import plain_up_to
from playground.engine.fast.agglomerative import merges_out_of_order, spanning_tree
from playground.engine.settings import setting

ON_SQUARES = ("centroid", "ward")  # their updates hold for squared Euclidean distances
MOST_PLAIN = plain_up_to(100)  # points. The plain loop takes N³ time, so more go to its twin


def merged_distances(
    linkage: str, to_a: Array, to_b: Array, a_to_b: Any, of_a: Any, of_b: Any, sizes: Array
) -> Array:
    """From clusters of these `sizes` to the union of a and b, whose own sizes are of_a and of_b."""
    if linkage == "single":
        return np.asarray(np.minimum(to_a, to_b))
    if linkage == "complete":
        return np.asarray(np.maximum(to_a, to_b))
    both = of_a + of_b
    if linkage == "ward":
        total = (sizes + of_a) * to_a + (sizes + of_b) * to_b - sizes * a_to_b
        return np.asarray(total / (sizes + both))
    mean: Array = (of_a * to_a + of_b * to_b) / both
    return mean if linkage == "average" else mean - of_a * of_b * a_to_b / both**2


def closest_pair(D: Array) -> tuple[int, int]:
    """The row and the column of the smallest distance, or of the first of them in a tie."""
    a, b = sorted(divmod(int(D.argmin()), len(D)))
    return a, b


@dataclass(frozen=True, eq=False)
class Partition:
    """The clusters after a merge."""

    members: list[list[int]]  # the points of each cluster
    D: Array  # between the clusters, with ∞ on the diagonal. Squared for centroid and Ward
    merges: list[tuple[int, int, float]]  # so far: a point of either part, and their distance


@dataclass(frozen=True, kw_only=True)
class Agglomerative(Algorithm[Hierarchy]):
    """One step is one merge, until k clusters are left. Every step holds the whole tree."""

    k: int = setting(3, "Clusters k", "Where to cut the tree.", min=1, max=5000, slider=(1, 20))
    linkage: str = setting(
        "average", "Linkage",
        "Two clusters are as far apart as their closest pair (single), their farthest (complete), "
        "their average pair, their means (centroid), or by the rise in WSS (Ward).",
        choices={name: name.title() for name in ("single", "complete", "average", *ON_SQUARES)},
    )  # fmt: skip
    metric: str = setting(
        "l2", "Metric", "The distance between two points. Centroid and Ward always use L2.",
        choices={"l2": "L2", "l1": "L1", "max": "L∞", "cosine": "Cosine"},
        when={"linkage": ("single", "complete", "average")},
    )  # fmt: skip

    task = Task.CLUSTER
    takes_start = True
    max_points = 5000

    def steps(
        self, X: ArrayLike, y: Any = None, rng: Rng | None = None, start: Hierarchy | None = None
    ) -> Iterator[Hierarchy]:
        X = training_rows(X)
        if len(X) > MOST_PLAIN:
            return self._cuts(partial(self.tree, X), start)
        return self._merges(self.distances(X, X), start)

    def steps_from_distances(self, D: ArrayLike) -> Iterator[Hierarchy]:
        """From a symmetric matrix. Centroid and Ward take its entries to be Euclidean."""
        D = np.array(D, dtype=float, order="C")
        return self._cuts(partial(self._tree, D)) if len(D) > MOST_PLAIN else self._merges(D)

    def _merges(self, D: Array, start: Hierarchy | None = None) -> Iterator[Hierarchy]:
        """With `start`, begin at as many clusters as that has."""
        # The dendrogram also shows the merges to come, so the loop first runs to its end.
        tree = self._tree(D)
        first = max(self.k, start.clusters) if start else len(tree)
        notes = shortage_notes(tree, self.k, "points")
        for merged in self.merge(D):
            clusters = len(merged.members)
            if clusters <= first:
                yield Hierarchy(  # the two closest clusters have merged
                    tree=tree, clusters=clusters, members=merged.members,
                    matrix=self._as_heights(merged.D), notes=notes,
                )  # fmt: skip
            if clusters <= self.k:
                return

    def _cuts(
        self, grow: Callable[[], Tree], start: Hierarchy | None = None
    ) -> Iterator[Hierarchy]:
        """The same steps for many points, as ever higher cuts through the twin's tree."""
        tree = grow()
        first = min(max(self.k, start.clusters), len(tree)) if start else len(tree)
        notes = shortage_notes(tree, self.k, "points")
        for clusters in range(first, min(self.k, len(tree)) - 1, -1):
            yield Hierarchy(tree=tree, clusters=clusters, notes=notes)

    def _as_heights(self, D: Array) -> Array:
        """The loop's matrix as it is written on paper: not squared, and with a zero diagonal."""
        matrix = np.sqrt(np.maximum(D, 0)) if self.linkage in ON_SQUARES else D.copy()
        np.fill_diagonal(matrix, 0)
        return np.asarray(matrix)

    def merge(self, distances: Array) -> Iterator[Partition]:
        """The textbook's loop. Each merge takes a row and a column off the matrix."""
        D = distances**2 if self.linkage in ON_SQUARES else distances.copy()
        np.fill_diagonal(D, np.inf)
        members = [[point] for point in range(len(D))]
        merges: list[tuple[int, int, float]] = []
        yield Partition(members, D, merges)
        while len(members) > 1:
            a, b = closest_pair(D)
            merges = [*merges, (members[a][0], members[b][0], D[a, b])]
            sizes = np.array([len(cluster) for cluster in members])
            row = merged_distances(self.linkage, D[a], D[b], D[a, b], sizes[a], sizes[b], sizes)

            # The union takes the place of a, and b is struck out.
            others = np.arange(len(D)) != b
            D = D[others][:, others]
            D[a, :] = D[:, a] = row[others]
            D[a, a] = np.inf
            members = members.copy()
            members[a] = members[a] + members.pop(b)
            yield Partition(members, D, merges)

    def distances(self, A: Array, B: Array) -> Array:
        """Between points. By cosine, a point at the origin is ½ from all others."""
        if self.metric == "cosine" and self.linkage not in ON_SQUARES:
            return squared_distances(_directions(A), _directions(B)) / 2
        metric = "l2" if self.linkage in ON_SQUARES else self.metric
        return minkowski_distances(A, B, {"l2": 2.0, "l1": 1.0, "max": np.inf}[metric])

    def tree(self, X: ArrayLike) -> Tree:
        X = training_rows(X)
        if self.linkage == "single" and len(X) > MOST_PLAIN:
            return Tree.of_merges(*spanning_tree(X, self.distances))
        return self._tree(self.distances(X, X))

    def _tree(self, D: Array) -> Tree:
        """A large D is overwritten."""
        if len(D) <= MOST_PLAIN:
            merges = self._with_heights(deque(self.merge(D), maxlen=1)[0].merges)
        else:
            D = np.square(D, out=D) if self.linkage in ON_SQUARES else D
            merges = self.fast_merges(D, np.ones(len(D)))
        return Tree.of_merges(merges[:, :2].astype(int), merges[:, 2])

    def fast_merges(self, D: Array, sizes: Array) -> Array:
        """A row (a, b, height) for each merge of clusters of these sizes, found by the twin.

        D holds their distances, squared for centroid and Ward, and is overwritten.
        """
        update = partial(merged_distances, self.linkage)
        return self._with_heights(merges_out_of_order(D, sizes, update, self.linkage == "centroid"))

    def _with_heights(self, merges: ArrayLike) -> Array:
        table = np.array(merges, dtype=float).reshape(-1, 3)
        if self.linkage in ON_SQUARES:
            table[:, 2] = np.sqrt(np.maximum(table[:, 2], 0))
        return table


def _directions(X: Array) -> Array:
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    return np.asarray(X / np.where(lengths > 0, lengths, 1))
