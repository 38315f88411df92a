"""Least squares on subsets of the features, by Gaussian elimination on their correlations."""

from dataclasses import dataclass, replace

import numpy as np

from playground.engine.base import Array
from playground.engine.preprocessing import column_means

COLLINEAR = 1e-10  # a feature with a smaller share of its variance left adds nothing new
EXACT = 1e-13  # a smaller share of the target's variance is rounding
TIE = 1e-10  # two sums of squares that differ by a smaller share are equal
MOST_EXHAUSTIVE = 20  # features, which have about a million subsets


@dataclass(frozen=True, eq=False)
class Subset:
    """A least-squares fit that can gain or lose one feature in a few operations.

    `matrix` begins as the correlations of the features and, last, the target. Sweeping it on a
    feature eliminates that one from the others, and sweeping again undoes it (Goodnight's sweep).
    """

    chosen: Array  # a flag for each feature
    matrix: Array
    means: Array
    lengths: Array  # of the centered columns, or 0 for a constant

    @classmethod
    def empty(cls, X: Array, y: Array) -> "Subset":
        columns = np.column_stack([X, y])
        means = column_means(columns)
        lengths = np.linalg.norm(columns - means, axis=0)
        scaled = (columns - means) / np.where(lengths > 0, lengths, 1.0)
        return cls(np.zeros(X.shape[1], dtype=bool), scaled.T @ scaled, means, lengths)

    def in_units(self, share: Array) -> Array:
        return np.asarray(np.maximum(share, EXACT) * self.lengths[-1] ** 2)

    @property
    def rss(self) -> float:
        return float(self.in_units(self.matrix[-1, -1]))

    @property
    def weights(self) -> Array:
        """The intercept, and then a weight for each feature, which is 0 if it is left out."""
        w = np.zeros(len(self.chosen))
        used = np.flatnonzero(self.chosen)
        w[used] = self.matrix[used, -1] * self.lengths[-1] / self.lengths[used]
        return np.append(self.means[-1] - self.means[:-1] @ w, w)

    def rss_after(self, adding: bool) -> Array:
        """The RSS after adding each feature, or removing it. Infinite where that cannot be."""
        pivots = self.matrix.diagonal()[:-1]
        allowed = ~self.chosen & (pivots > COLLINEAR) if adding else self.chosen
        falls = self.matrix[-1, :-1] * self.matrix[:-1, -1] / np.where(allowed, pivots, 1.0)
        return np.where(allowed, self.in_units(self.matrix[-1, -1] - falls), np.inf)

    def toggled(self, j: int) -> "Subset":
        """With feature j if it was left out, and otherwise without it."""
        pivot = self.matrix[j, j]
        row = self.matrix[j] / pivot
        column = self.matrix[:, j]
        matrix = self.matrix - np.outer(column, row)
        matrix[j] = row
        matrix[:, j] = -column / pivot
        matrix[j, j] = 1 / pivot
        return replace(self, chosen=self.chosen ^ (np.arange(len(self.chosen)) == j), matrix=matrix)

    def changed_to(self, wanted: Array) -> "Subset":
        """With these features, except any that is a combination of the others."""
        subset = self
        for j in np.flatnonzero(self.chosen != wanted):
            if subset.chosen[j] or subset.matrix[j, j] > COLLINEAR:
                subset = subset.toggled(int(j))
        return subset


def best_subsets(X: Array, y: Array) -> tuple[Array, Array]:
    """For each size from 0, the flags of the subset with the least RSS, and that RSS.

    Each feature doubles a stack of matrices: one half leaves it out, and one eliminates it.
    """
    empty = Subset.empty(X, y)
    features = X.shape[1]
    stack = empty.matrix[None]
    sizes = np.zeros(1, dtype=int)
    for _ in range(features):
        pivots = stack[:, :1, :1]
        without = stack[:, 1:, 1:]
        explained = (
            stack[:, 1:, :1] * stack[:, :1, 1:] / np.where(pivots > COLLINEAR, pivots, np.inf)
        )
        stack = np.concatenate([without, without - explained])
        sizes = np.concatenate([sizes, sizes + 1])
    rss = empty.in_units(stack[:, 0, 0])  # bit j of an index says whether feature j is in
    best = np.array([np.where(sizes == k, rss, np.inf).argmin() for k in range(features + 1)])
    return (best[:, None] >> np.arange(features)) % 2 == 1, rss[best]
