"""A weighted sum of basis functions, and the orthonormal columns that its fits work in."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import Array, Model
from playground.engine.basis import Basis, Polynomial
from playground.engine.preprocessing import column_means
from playground.engine.row_space import is_wide, row_space


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearModel(Model):
    """f(x) = w₀ + Σ wⱼ φⱼ(x)"""

    basis: Basis
    weights: Array  # (1 + terms,)

    def predict(self, X: ArrayLike) -> Array:
        return np.asarray(self.basis.features(X) @ self.weights[1:] + self.weights[0])

    @property
    def intercept(self) -> float:
        return float(self._plain[0])

    @property
    def coefficients(self) -> Array:
        """Of the plain powers of X, ascending, or of the bumps."""
        return self._plain[1:]

    @property
    def _plain(self) -> Array:
        basis = self.basis
        return basis.expanded(self.weights) if isinstance(basis, Polynomial) else self.weights


@dataclass(frozen=True, eq=False)
class Whitened:
    """Features recombined into orthonormal columns: (features − means) @ mix = columns.

    This is the SVD. Unlike the normal equations it does not square the condition number.
    Centering frees the intercept, and equal lengths keep the rank independent of units.
    """

    means: Array
    mix: Array  # (terms, rank)
    columns: Array  # (points, rank)

    @classmethod
    def of(cls, features: Array, penalty: float = 0.0) -> "Whitened":
        """A ridge penalty λ counts as one more row √(Nλ) eⱼ, with target 0, for each feature."""
        means = column_means(features)
        rows, terms = features.shape
        A = features - means
        if penalty and is_wide(A):  # the weights lie in the rows' span
            axes, coordinates = row_space(A)
            within = cls.of(coordinates, penalty)
            return cls(means, axes @ within.mix, within.columns)
        if penalty:
            A = np.vstack([A, np.sqrt(rows * penalty) * np.eye(terms)])
        lengths = np.linalg.norm(A, axis=0)
        lengths[lengths == 0] = 1.0
        U, s, Vt = np.linalg.svd(A / lengths, full_matrices=False)
        kept = s > 1e-15 * max(terms, 10) * s.max(initial=0)
        return cls(means, Vt[kept].T / s[kept] / lengths[:, None], U[:rows, kept])

    @property
    def rank(self) -> int:
        """With the intercept."""
        return 1 + int(self.mix.shape[1])

    @property
    def notes(self) -> tuple[str, ...]:
        if self.rank > len(self.means):
            return ()
        return (
            f"The points fix only {self.rank} of the {len(self.means) + 1} weights, so many "
            "curves fit equally well. This is one with small weights.",
        )

    def weights(self, height: float, amounts: Array) -> Array:
        """The intercept and the weights of the function height + columns @ amounts."""
        w = self.mix @ amounts
        return np.append(height - self.means @ w, w)

    def solve(self, y: Array) -> Array:
        """The weights of least squared error: y projected on each column."""
        mean = float(column_means(y[:, None])[0])
        return self.weights(mean, self.columns.T @ (y - mean))

    def leverage(self, features: Array) -> Array:
        """φᵀ(ΦᵀΦ)⁻¹φ: the variance of the fit at each row, per unit of noise variance."""
        whitened = (features - self.means) @ self.mix
        return np.asarray(1 / len(self.columns) + (whitened**2).sum(axis=1))
