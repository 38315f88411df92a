"""Distances between the rows of two tables."""

from collections.abc import Iterator

import numpy as np

from playground.engine.base import Array


def squared_distances(A: Array, B: Array) -> Array:
    """‖a − b‖² for every pair, shape (len(A), len(B)).

    Differences are taken first: expanding the square loses every digit far from the origin.
    """
    from scipy.spatial.distance import cdist

    return np.asarray(cdist(A, B, "sqeuclidean"))


def minkowski_distances(A: Array, B: Array, p: float = 2.0) -> Array:
    """(Σ |aᵢ − bᵢ|ᵖ)^(1/p) for every pair. An infinite p gives the largest difference."""
    from scipy.spatial.distance import cdist

    return np.asarray(cdist(A, B, "minkowski", p=p))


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
