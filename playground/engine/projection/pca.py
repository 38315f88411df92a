"""Principal components: the directions along which centered data vary most.

They are the eigenvectors of the covariance XᵀX/N, and equally the right singular vectors of X.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import Algorithm, Array, Model, Rng, Task, as_rows, training_rows
from playground.engine.preprocessing import column_means
from playground.engine.projection.scaling import signed
from playground.engine.settings import setting


@dataclass(frozen=True, eq=False, kw_only=True)
class PCAModel(Model):
    mean: Array
    components: Array  # (min(points, features), features): unit rows, most variance first
    variances: Array  # along each, with 1/N

    @property
    def explained_variance_ratio(self) -> Array:
        """NaN if there is no variance to explain."""
        return np.asarray(self.variances / (self.variances.sum() or np.nan))

    def transform(self, X: ArrayLike, keep: int | None = None) -> Array:
        """The scores on the first `keep` components, or on all."""
        return np.asarray((as_rows(X) - self.mean) @ self.components[:keep].T)

    def reconstruct(self, X: ArrayLike, keep: int) -> Array:
        return np.asarray(self.mean + self.transform(X, keep) @ self.components[:keep])

    def variance_along(self, directions: Array) -> Array:
        """Of the training points' projections on each of these unit rows."""
        return np.asarray((directions @ self.components.T) ** 2 @ self.variances)


@dataclass(frozen=True, kw_only=True)
class PCA(Algorithm[PCAModel]):
    """There is one step."""

    method: str = setting(
        "svd", "Computed by", "Both give the same components. SVD keeps more digits of small ones.",
        choices={"eigenvectors": "Eigenvectors", "svd": "SVD"}, advanced=True,
    )  # fmt: skip

    task = Task.DESCRIBE

    def steps(self, X: ArrayLike, y: Any = None, rng: Rng | None = None) -> Iterator[PCAModel]:
        X = training_rows(X, at_least=2)
        mean = column_means(X)
        centered = X - mean
        if self.method == "svd":
            _, singular_values, components = np.linalg.svd(centered, full_matrices=False)
            variances = singular_values**2 / len(X)
        else:
            values, vectors = np.linalg.eigh(centered.T @ centered / len(X))
            variances, components = np.maximum(values[::-1][: len(X)], 0), vectors.T[::-1][: len(X)]
        notes: tuple[str, ...] = ()
        if not variances.any():
            notes = ("The points all coincide, so no direction is better than another.",)
        elif len(variances) > 1 and variances[1] >= variances[0] * (1 - 1e-9):
            notes = ("The first two components tie, so any turn of them is as good.",)
        yield PCAModel(mean=mean, components=signed(components), variances=variances, notes=notes)
