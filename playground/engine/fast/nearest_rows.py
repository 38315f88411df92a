"""The nearest rows in many dimensions, where a k-d tree prunes too little to pay.

One matrix product gives every ‖b‖² − 2a·b, but loses digits. So it only rules out the points that
are too far whatever its rounding, and the few others are measured by their differences.
"""

from typing import Any

import numpy as np

from playground.engine.base import Array
from playground.engine.distances import in_blocks

MOST_TREE_FEATURES = 7
GROUPS = 256


def nearest_rows(queries: Array, points: Array, count: int) -> tuple[Array, Array]:
    """The Euclidean distances and the indices of the nearest points, shape (queries, count)."""
    origin = points.mean(axis=0)
    lengths = ((points - origin) ** 2).sum(axis=1)
    factors = np.vstack([-2 * (points - origin).T, lengths])
    groups = min(len(points), max(GROUPS, 4 * count))
    distances = np.empty((len(queries), count))
    rows = np.empty((len(queries), count), dtype=int)
    for part in in_blocks(len(queries), len(points), 300_000):
        block = queries[part]
        moved = np.column_stack([block - origin, np.ones(len(block))])
        rough = moved @ factors
        rounding = 2e-15 * len(factors) * (lengths.max() + (moved[:, :-1] ** 2).sum(axis=1))
        # The nearest points of `count` groups are within this reach, so nothing beyond it counts.
        size = len(points) // groups
        least = rough[:, : size * groups].reshape(len(block), size, groups).min(axis=1)
        reach = np.partition(least, count - 1, axis=1)[:, count - 1] + rounding
        query, row = np.divmod(np.flatnonzero(~(rough > reach[:, None])), len(points))

        squares = np.empty(len(row))
        for pairs in in_blocks(len(row), len(factors), 50_000):
            gaps = block.take(query[pairs], axis=0) - points.take(row[pairs], axis=0)
            squares[pairs] = np.einsum("ij,ij->i", gaps, gaps)
        firsts = query.searchsorted(np.arange(len(block)))
        nearest = np.lexsort((squares, query))[firsts[:, None] + np.arange(count)]
        distances[part] = np.sqrt(squares[nearest])
        rows[part] = row[nearest]
    return distances, rows


def query_tree(tree: Any, queries: Array, count: int) -> tuple[Array, Array]:
    """What SciPy's k-d tree answers, as (queries, count). Where distances tie, it still decides."""
    ranks = range(1, count + 1)
    if tree.m <= MOST_TREE_FEATURES or tree.n <= max(count, GROUPS):
        distances, rows = tree.query(queries, ranks)
        return distances, rows
    distances, rows = nearest_rows(queries, tree.data, count + 1)
    tied = (distances[:, 1:] <= distances[:, :-1] * (1 + 1e-12)).any(axis=1)
    distances[tied, :count], rows[tied, :count] = tree.query(queries[tied], ranks)
    return distances[:, :count], rows[:, :count]
