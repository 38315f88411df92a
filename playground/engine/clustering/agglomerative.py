"""Agglomerative clustering: start with every point alone, and merge the two closest clusters.

The linkage says how far apart two clusters are. After a merge, the distances to the new cluster
follow from those to its two parts (Lance and Williams), so the points are never needed again.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import Algorithm, Array, Rng, Task, training_rows
from playground.engine.clustering.hierarchy import Hierarchy, Tree
from playground.engine.distances import in_blocks, minkowski_distances, squared_distances
from playground.engine.settings import setting

ON_SQUARES = ("centroid", "ward")  # their updates hold for squared Euclidean distances
IN_CACHE = 40_000  # distances to work on at a time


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


class _Clusters:
    """The distances between the present clusters. Each lives in the row of one of its points."""

    def __init__(self, D: Array, sizes: Array, linkage: str) -> None:
        np.fill_diagonal(D, np.inf)
        self.D, self.linkage = D, linkage
        self.sizes, self.gone = sizes.astype(float), np.zeros(len(D))
        self.points = np.arange(len(D))  # the point that names each row
        self.merges: list[tuple[int, int, float]] = []

    def nearest(self, a: int) -> int:
        return int(self.D[a].argmin())

    def merge(self, a: int, b: int) -> None:
        """Into b's row."""
        D, sizes = self.D, self.sizes
        self.merges.append((self.points.item(a), self.points.item(b), D.item(a, b)))
        row = merged_distances(
            self.linkage, D[a], D[b], D.item(a, b), sizes.item(a), sizes.item(b), sizes
        )
        row[a] = row[b] = self.gone[a] = self.D[:, a] = np.inf
        self.D[b] = self.D[:, b] = row
        self.sizes[b] += self.sizes[a]

    def merge_mutual_neighbors(self) -> bool:
        """Merge at once all pairs that are each other's nearest, if they are many, and drop the
        rows that are gone. Pairs with a tied distance wait, so that ties resolve as in a chain."""
        D, sizes, rows = self.D, self.sizes, np.arange(len(self.D))
        nearest = D.argmin(axis=1)
        a = rows[(nearest[nearest] == rows) & (rows < nearest)]
        b, between = nearest[a], D[a, nearest[a]]
        new, clear = np.empty((len(a), len(D))), np.empty(len(a), dtype=bool)
        pair = between[:, None], sizes[a, None], sizes[b, None]
        for part in in_blocks(len(a), len(D), IN_CACHE):
            to_a, to_b, within = D[a[part]], D[b[part]], np.arange(len(a[part]))
            gap, of_a, of_b = (each[part] for each in pair)
            new[part] = merged_distances(self.linkage, to_a, to_b, gap, of_a, of_b, sizes)
            to_a[within, b[part]] = to_b[within, a[part]] = np.inf
            clear[part] = np.minimum(to_a.min(axis=1), to_b.min(axis=1)) > between[part]
        if clear.sum() < max(3, len(D) / 10):
            return False
        if not clear.all():
            a, b, between, new = a[clear], b[clear], between[clear], new[clear]
            pair = between[:, None], sizes[a, None], sizes[b, None]
        self.merges += zip(
            self.points[a].tolist(), self.points[b].tolist(), between.tolist(), strict=True
        )
        sizes[b] += sizes[a]
        among = merged_distances(self.linkage, new.take(a, 1).T, new.take(b, 1).T, *pair, sizes[b])
        # Merging in either order gives the same distance, but for rounding.
        among = np.minimum(among, among.T)
        np.fill_diagonal(among, np.inf)
        new[:, b] = among
        kept = np.delete(rows, a)
        self.D = _rebuilt(D, kept, b, new)
        self.sizes, self.points, self.gone = sizes[kept], self.points[kept], np.zeros(len(kept))
        return True


def _rebuilt(D: Array, kept: Array, changed: Array, new: Array) -> Array:
    """The kept rows and columns of D, with new ones for the changed, written over D itself."""
    smaller = D.reshape(-1)[: len(kept) ** 2].reshape(len(kept), len(kept))
    places, new = np.searchsorted(kept, changed), new.take(kept, axis=1)
    for part in in_blocks(len(kept), len(D), IN_CACHE):
        D[kept[part]].take(kept, axis=1, out=smaller[part], mode="clip")
        smaller[part, places] = new[:, part].T
    smaller[places] = new
    return smaller


def _merge_along_chains(clusters: _Clusters) -> Array:
    """Follow nearest neighbors until two are each other's nearest, and merge those.

    Unless a merge can bring clusters closer, such a pair would have merged in its turn, so
    sorting by height gives the textbook order. Each cluster joins the chain once: O(N²) in all.
    """
    chain: list[int] = []
    total = len(clusters.D) - 1
    while clusters.merge_mutual_neighbors():
        pass
    while len(clusters.merges) < total:
        chain = chain or [int(clusters.gone.argmin())]
        top = chain[-1]
        nearest = clusters.nearest(top)
        if len(chain) > 1 and clusters.D.item(top, chain[-2]) <= clusters.D.item(top, nearest):
            clusters.merge(*sorted((chain.pop(), chain.pop())))
        else:
            chain.append(nearest)
    merges = np.reshape(clusters.merges, (-1, 3))
    return np.take(merges, np.argsort(merges[:, 2], kind="stable"), axis=0)


def _merge_closest_first(clusters: _Clusters) -> Array:
    """For centroids. A cluster's nearest neighbor is sought again only when its turn comes."""
    D = clusters.D
    neighbors, bounds = D.argmin(axis=1), D.min(axis=1)
    while len(clusters.merges) < len(D) - 1:
        a = int(bounds.argmin())
        b = int(neighbors[a])
        if not clusters.gone[b] and D[a, b] == bounds[a]:
            clusters.merge(a, b)
            bounds[a], a = np.inf, b
        neighbors[a] = clusters.nearest(a)
        bounds[a] = D[a, neighbors[a]]
    return np.reshape(clusters.merges, (-1, 3))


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
        return self.steps_through(self.tree(X), start)

    def steps_through(self, tree: Tree, start: Hierarchy | None = None) -> Iterator[Hierarchy]:
        """With `start`, from as many clusters as that has, on this tree."""
        notes: tuple[str, ...] = ()
        if len(tree) < self.k:
            notes = (f"k is {len(tree)} instead of {self.k}: there are no more points.",)
        for clusters in range(
            min(len(tree), max(self.k, start.clusters)) if start else len(tree),
            min(self.k, len(tree)) - 1,
            -1,
        ):
            yield Hierarchy(tree=tree, clusters=clusters, notes=notes)

    def distances(self, A: Array, B: Array) -> Array:
        """Between points. By cosine, a point at the origin is ½ from all others."""
        if self.metric == "cosine" and self.linkage not in ON_SQUARES:
            return squared_distances(_directions(A), _directions(B)) / 2
        p = (
            2.0
            if self.linkage in ON_SQUARES
            else {"l2": 2.0, "l1": 1.0, "max": np.inf}[self.metric]
        )
        return minkowski_distances(A, B, p)

    def tree(self, X: ArrayLike) -> Tree:
        X = training_rows(X)
        return self._tree(self.distances(X, X))

    def tree_of_distances(self, D: ArrayLike) -> Tree:
        """From a symmetric matrix. Centroid and Ward take its entries to be Euclidean."""
        return self._tree(np.array(D, dtype=float, order="C"))

    def _tree(self, D: Array) -> Tree:
        D = np.square(D, out=D) if self.linkage in ON_SQUARES else D
        merges = self.merges(D, np.ones(len(D)))
        return Tree.of_merges(merges[:, :2].astype(int), merges[:, 2])

    def merges(self, D: Array, sizes: Array) -> Array:
        """A row (a, b, height) for each merge of clusters of these sizes.

        D holds their distances, squared for centroid and Ward, and is overwritten.
        """
        merge = _merge_closest_first if self.linkage == "centroid" else _merge_along_chains
        merges = merge(_Clusters(D, sizes, self.linkage))
        if self.linkage in ON_SQUARES:
            merges[:, 2] = np.sqrt(np.maximum(merges[:, 2], 0))
        return merges


def _directions(X: Array) -> Array:
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    return np.asarray(X / np.where(lengths > 0, lengths, 1))
