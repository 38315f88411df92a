"""The RBF kernel of one or two features, as a finite inner product.

A Gaussian is the overlap of two narrower ones, summed over evenly spaced nodes t:

    exp(−γ(a − b)²) = Σₜ φₜ(a) φₜ(b),    φₜ(x) ∝ exp(−2γ(x − t)²)

With nodes close enough, that reach far enough past b, this holds to the last digit of 1 for every
a. In the plane the kernel is a product of two such sums. So N points are summed at M places in
time N + M instead of N × M.
"""

from dataclasses import dataclass

import numpy as np

from playground.engine.base import Array
from playground.engine.distances import in_blocks
from playground.engine.fast import TWINS_ARE_OFF

# In units of 1/√γ. The errors are 2 exp(−π² / 4 SPACING²) and exp(−2 MARGIN²), both about 1e-16.
SPACING = 0.256
MARGIN = 4.3
MOST_NODES = 400
PRODUCTS_PER_EXP = 120  # how many terms of a matrix product take as long as one exponential


@dataclass(frozen=True, eq=False)
class Lattice:
    origin: Array
    scale: float  # √γ
    counts: tuple[int, ...]  # of the nodes along each feature

    @classmethod
    def around(cls, X: Array, gamma: float) -> "Lattice | None":
        """None if these points have too many features, or lie too many kernel widths apart."""
        if TWINS_ARE_OFF or not len(X) or not 1 <= X.shape[1] <= 2:
            return None
        low, high = np.array([(column.min(), column.max()) for column in X.T]).T
        counts = np.ceil(((high - low) * gamma**0.5 + 2 * MARGIN) / SPACING) + 1
        if not counts.max() <= MOST_NODES:
            return None
        return cls(low, gamma**0.5, tuple(counts.astype(int).tolist()))

    def work(self, columns: int) -> float:
        """What one point costs in `gather` or `read`, counted in kernel values."""
        return sum(self.counts) + columns * float(np.prod(self.counts)) / PRODUCTS_PER_EXP

    def features(self, X: Array, axis: int = 0) -> Array:
        """φ along one feature, shape (nodes, points)."""
        nodes = SPACING * np.arange(self.counts[axis]) - MARGIN
        places = np.clip((X[:, axis] - self.origin[axis]) * self.scale, -1e6, 1e6)
        exponent = np.subtract.outer(nodes, places)
        np.square(exponent, out=exponent)
        np.minimum(exponent, 40.0, out=exponent)  # products of tinier numbers are very slow
        exponent *= -2
        exponent += np.log(2 * SPACING / np.sqrt(np.pi)) / 2
        return np.asarray(np.exp(exponent, out=exponent))

    def gather(self, X: Array, weights: Array) -> Array:
        """Σⱼ weightsⱼ φ(xⱼ) for each column of weights, shape (columns, *counts)."""
        totals = np.zeros((weights.shape[1], *self.counts))
        for part in in_blocks(len(X), sum(self.counts), 50_000):
            across = self.features(X[part])
            if len(self.counts) == 1:
                totals += (across @ weights[part]).T
            else:
                up = self.features(X[part], 1)
                for total, column in zip(totals, weights[part].T.copy(), strict=True):
                    total += across @ (up * column).T
        return totals

    def read(self, totals: Array, X: Array) -> Array:
        """φ(x) · totals, shape (points, columns)."""
        sums = np.empty((len(totals), len(X)))
        for part in in_blocks(len(X), sum(self.counts), 50_000):
            across = self.features(X[part])
            if len(self.counts) == 1:
                sums[:, part] = totals @ across
            else:
                up = self.features(X[part], 1)
                sums[:, part] = [np.einsum("ip,ip->p", total @ up, across) for total in totals]
        return sums.T
