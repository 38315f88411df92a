"""Geodesic distances: the lengths of the shortest paths through a graph of nearest neighbors.

They follow a curved sheet of points where a straight line would cut across it. Classical scaling
of them is Isomap (Tenenbaum, de Silva and Langford).
"""

import numpy as np

from playground.engine.base import Array
from playground.engine.distances import in_blocks
from playground.engine.errors import InputError


def neighbor_edges(D: Array, neighbors: int) -> tuple[Array, Array]:
    """The two ends of an edge from each point to each of its nearest. The first wins a tie."""
    n = len(D)
    k = min(neighbors, n - 1)
    ends = []
    for part in in_blocks(n, n):
        rows = D[part].copy()
        rows[np.arange(len(rows)), np.arange(n)[part]] = np.inf  # a point is not its own neighbor
        reach = np.partition(rows, k - 1, axis=1)[:, [k - 1]]
        row, end = np.nonzero(rows <= reach)
        nearest_first = end[np.lexsort((rows[row, end], row))]
        ends.append(nearest_first[row.searchsorted(np.arange(len(rows)))[:, None] + np.arange(k)])
    return np.repeat(np.arange(n), k), np.concatenate(ends).ravel()


def geodesic_distances(D: Array, neighbors: int) -> Array:
    """From a matrix of direct distances. An edge can be followed in either direction."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components, dijkstra

    starts, ends = neighbor_edges(D, neighbors)
    starts, ends = np.unique([np.append(starts, ends), np.append(ends, starts)], axis=1)
    graph = csr_array((D[starts, ends], (starts, ends)), shape=D.shape)
    parts, _ = connected_components(graph, directed=False)
    if parts > 1:
        raise InputError(
            f"With Neighbors at {neighbors}, the neighbor graph falls into {parts:,} separate "
            "parts, with no path between them. Raise Neighbors, or use direct distances."
        )
    return np.asarray(dijkstra(graph))
