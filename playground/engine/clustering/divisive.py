"""Divisive clustering: start with one cluster, and keep splitting the loosest in two."""

from collections import deque
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import Algorithm, Array, Rng, Task, seeded, training_rows
from playground.engine.clustering.hierarchy import Hierarchy, Tree, shortage_notes
from playground.engine.clustering.kmeans import KMeans
from playground.engine.clustering.starts import first_lowest
from playground.engine.distances import minkowski_distances
from playground.engine.fast import plain_up_to
from playground.engine.settings import setting

LEAVES = 24  # the tree is grown this far, so that there is something below any cut
MOST_PLAIN = plain_up_to(100)  # points. With more, steps are read from the tree, to split only once

KnownSplit = Callable[[Array], Array | None]


def diameter(X: Array) -> float:
    """The largest distance between two points. Only those far from the middle can span it."""
    if len(X) > 100:
        radii = minkowski_distances(X.mean(axis=0)[None], X)[0]
        at_least = minkowski_distances(X[radii.argmax(), None], X).max()
        X = X[radii + radii.max() >= at_least * (1 - 1e-9)]
    return float(minkowski_distances(X, X).max())


def splinter_group(D: Array) -> Array:
    """Which points leave, by DIANA (Kaufman and Rousseeuw).

    The point farthest from the rest leaves first. Then, one at a time, so does whoever is
    most clearly closer, on average, to those who left than to those who stay.
    """
    n = len(D)
    totals = D.sum(axis=1)
    left = np.zeros(n, dtype=bool)
    leaver = first_lowest(-totals)
    rounding = 1e-12 * totals.max() / n
    # The mean distance to the other stayers less that to the leavers, times both their numbers,
    # is leavers × total − (n − 1) × the distances to the leavers: a sum with a term per leaver.
    advantage = np.zeros(n)
    for leavers in range(1, n):
        left[leaver] = True
        advantage[leaver] = -np.inf
        advantage += totals
        advantage -= (n - 1) * D[leaver]
        leaver = int(advantage.argmax())
        if leavers == n - 1 or advantage[leaver] <= rounding * leavers * (n - leavers - 1):
            break
    return left


@dataclass(frozen=True, kw_only=True)
class Divisive(Algorithm[Hierarchy]):
    """One step is one split, until there are k clusters."""

    k: int = setting(3, "Clusters k", "Where to cut the tree.", min=1, max=20)
    method: str = setting(
        "splinter", "Split by",
        "A splinter group leaves the cluster with the largest diameter (DIANA), or 2-means splits "
        "the cluster with the largest WSS (bisecting k-means).",
        choices={"splinter": "Splinter group", "2-means": "2-means"},
    )  # fmt: skip

    task = Task.CLUSTER
    takes_start = True
    max_points = 5000

    def steps(
        self, X: ArrayLike, y: Any = None, rng: Rng | None = None, start: Hierarchy | None = None
    ) -> Iterator[Hierarchy]:
        """With `start`, the steps begin at as many clusters as that has."""
        X = training_rows(X)
        rng = seeded(rng)
        # The dendrogram also shows the splits to come, so the loop first runs to its end.
        tree = self.tree(X, deepcopy(rng))
        notes = shortage_notes(tree, self.k, "distinct points")
        last = min(self.k, len(tree))
        first = min(last, start.clusters) if start else 1
        if len(X) > MOST_PLAIN:
            for clusters in range(first, last + 1):
                yield Hierarchy(tree=tree, clusters=clusters, notes=notes)
            return
        for so_far in self.split(X, rng):
            members = [np.flatnonzero(so_far.leaves == c).tolist() for c in range(len(so_far))]
            if len(members) >= first:
                yield Hierarchy(  # the loosest cluster has split in two
                    tree=tree, clusters=len(members), members=members, notes=notes
                )
            if len(members) == last:
                return

    def tree(self, X: Array, rng: Rng, known_split: KnownSplit = lambda rows: None) -> Tree:
        return deque(self.split(X, rng, known_split), maxlen=1)[0]

    def split(
        self, X: Array, rng: Rng, known_split: KnownSplit = lambda rows: None
    ) -> Iterator[Tree]:
        """The textbook's loop. A split's height is the looseness of the cluster that it splits.

        `known_split` may say which of a cluster's rows leave, and so save the search.
        """
        labels = np.zeros(len(X), dtype=int)
        parents = [0]
        heights = [0.0]
        looseness = [self._looseness(X)]
        yield Tree(np.array(parents), np.array(heights), labels.copy())
        while len(parents) < LEAVES and max(looseness) > 0:
            loosest = first_lowest(-np.array(looseness))
            rows = np.flatnonzero(labels == loosest)
            if (leaving := known_split(rows)) is None:
                leaving = self._in_two(X[rows], rng)

            # The smaller part becomes a new cluster.
            leaving = leaving if 2 * leaving.sum() <= len(rows) else ~leaving
            labels[rows[leaving]] = len(parents)
            parents.append(loosest)
            heights.append(looseness[loosest])
            looseness[loosest] = self._looseness(X[rows[~leaving]])
            looseness.append(self._looseness(X[rows[leaving]]))
            yield Tree(np.array(parents), np.array(heights), labels.copy())

    def _looseness(self, X: Array) -> float:
        """The diameter, or the WSS."""
        if self.method == "splinter":
            return diameter(X)
        return float((X - X[0]).var(axis=0).sum() * len(X))

    def _in_two(self, X: Array, rng: Rng) -> Array:
        if self.method == "splinter":
            return splinter_group(minkowski_distances(X, X))
        return np.asarray(KMeans(k=2, restarts=3).fit(X, rng=rng).labels == 1)
