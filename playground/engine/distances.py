"""Distances between the rows of two tables."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

import numpy as np

from playground.engine.base import Array

TILE = 256  # rows and columns of a block of distances that stays in the cache


def squared_distances(A: Array, B: Array) -> Array:
    """‖a − b‖² for every pair, shape (len(A), len(B)).

    Differences are taken first: expanding the square loses every digit far from the origin.
    """
    return _between(A, B, "sqeuclidean")


def minkowski_distances(A: Array, B: Array, p: float = 2.0) -> Array:
    """(Σ |aᵢ − bᵢ|ᵖ)^(1/p) for every pair. An infinite p gives the largest difference."""
    return _between(A, B, "minkowski", p=p)


def _between(A: Array, B: Array, metric: str, **named: float) -> Array:
    """A large table is measured against itself only once for each pair."""
    from scipy.spatial.distance import cdist

    if A is not B or len(A) <= TILE or A.shape[1] < 8:
        return np.asarray(cdist(A, B, metric, **named))
    D = np.empty((len(A), len(A)))
    for rows, columns in combinations_with_replacement(in_blocks(len(A), 1, TILE), 2):
        D[rows, columns] = tile = cdist(A[rows], A[columns], metric, **named)
        D[columns, rows] = tile.T
    return D


def first_least(costs: Array) -> Array:
    """`argmin` along each row, which is slow in NumPy for a tall table stored by columns."""
    if len(costs) < 1000 or not costs.flags.f_contiguous:
        return np.asarray(costs.argmin(axis=1))
    least = costs.min(axis=1)
    found = np.zeros(len(costs), dtype=np.int32)
    further = np.ones(len(costs), dtype=bool)
    for column in costs.T[:-1]:
        further &= column > least
        found += further
    return found


def in_blocks(rows: int, columns: int, cells: int = 500_000) -> Iterator[slice]:
    """Slices of `rows` small enough that a block of a rows × columns matrix is cheap to hold."""
    size = max(1, cells // max(1, columns))
    return (slice(start, start + size) for start in range(0, max(1, rows), size))


def norm(vectors: Array, p: float) -> Array:
    """(Σ |vᵢ|ᵖ)^(1/p) along the last axis. p = 0 counts what is not zero; ∞ takes the largest."""
    sizes = np.abs(vectors)
    if p == 0:
        return np.asarray(np.count_nonzero(sizes, axis=-1), dtype=float)
    largest = sizes.max(axis=-1, keepdims=True)
    if np.isinf(p):
        return np.asarray(largest[..., 0])
    shares = sizes / np.where(largest > 0, largest, 1)
    return np.asarray(largest[..., 0] * (shares**p).sum(axis=-1) ** (1 / p))
