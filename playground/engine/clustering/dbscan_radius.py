"""DBSCAN's automatic radius ε.

The usual advice is the knee of the k-distance plot. Right at the knee, chance gaps still cut
clusters into pieces, so the radius is half as large again. But that may let a thin chain of
points join two large groups. Then the radius stops short of the chain.
"""

import numpy as np

from playground.engine.base import Array
from playground.engine.fast.nearest_rows import query_tree

LARGE = 0.1  # of the points, in a group that counts
COVERED = 0.6  # of the points must be core points of such groups
LASTING = 1.2  # the groups must stay as they are while the radius grows by this factor
CRUMB = 0.03  # of the points. A group that takes in fewer counts as unchanged

# (ε, a, b): from this ε on, a and b are core points within reach of each other.
Link = tuple[float, int, int]


def knee(values: Array) -> float:
    """Of the sorted values, the one farthest below the line from the first to the last."""
    rising = np.sort(values)
    below = np.linspace(rising[0], rising[-1], len(rising)) - rising
    return float(rising[below.argmax()] if below.max() > 1e-6 * rising[-1] else rising[-1])


def automatic_radius(X: Array, k_distances: Array, min_points: int) -> float:
    """0 if the points suggest none."""
    widest = 1.5 * knee(k_distances) if len(X) >= min_points else 0.0
    if not widest:
        return 0.0
    least = max(2 * min_points, LARGE * len(X))
    groups = [[point] for point in range(len(X))]  # each point's own
    large: dict[int, int] = {}  # their sizes, by their first points
    unchanged_since = np.inf
    stops = []  # the number of large groups, and a radius a little short of joining two
    for radius, a, b in _links(X, k_distances, min_points, widest):
        smaller, larger = sorted((groups[a], groups[b]), key=len)
        if len(smaller) >= least and radius >= LASTING * unchanged_since:
            stops.append((len(large), radius / 1.05))
        larger.extend(smaller)
        for point in smaller:
            groups[point] = larger
        large.pop(smaller[0], None)
        if len(larger) >= least:
            large[larger[0]] = len(larger)
        changed = unchanged_since == np.inf or len(smaller) >= CRUMB * len(X)
        if changed and sum(large.values()) >= COVERED * len(X):
            unchanged_since = radius
    return max([*stops, (len(large), widest)])[1]


def _links(X: Array, k_distances: Array, min_points: int, widest: float) -> list[Link]:
    """The links that join two groups, by rising ε."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree
    from scipy.spatial import KDTree

    distances, neighbors = query_tree(KDTree(X), X, min(len(X), min_points + 10))
    needed = np.maximum(distances, np.maximum(k_distances[:, None], k_distances[neighbors]))
    a, column = np.nonzero(needed <= widest)
    lengths = np.maximum(needed[a, column], 1e-9 * widest)  # to SciPy, 0 is no link
    graph = coo_array((lengths, (a, neighbors[a, column])), shape=(len(X), len(X)))
    tree = minimum_spanning_tree(graph).tocoo()
    return sorted(zip(tree.data.tolist(), tree.row.tolist(), tree.col.tolist(), strict=True))
