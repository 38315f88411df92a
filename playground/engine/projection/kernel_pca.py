"""Kernel PCA: principal components in a kernel's feature space, found from the kernel matrix.

With K̃ the centered kernel matrix and K̃ u = N λ u, component j has the variance λⱼ and the
coefficients αⱼ = uⱼ / √(N λⱼ). A point's score on it is Σᵢ αⱼᵢ k̃(x, xᵢ).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import (
    Algorithm,
    Array,
    Model,
    Rng,
    Task,
    as_rows,
    seeded,
    training_rows,
)
from playground.engine.kernels import Kernel, KernelSettings
from playground.engine.preprocessing import column_means
from playground.engine.projection.scaling import signed
from playground.engine.settings import setting

MOST_COMPONENTS = 8
MOST_DENSE = 1500  # points. With more, Lanczos iteration finds the few eigenvectors much sooner
ROUNDING = 1e-13  # a variance this small beside the kernel's values is no variance

Eigenvectors = Callable[[Array, int], tuple[Array, Array]]


def centered(K: Array) -> Array:
    """K̃ = K − row means − column means + the overall mean."""
    means = K.mean(axis=0)
    K = K - means
    K -= (means - means.mean())[:, None]
    return np.asarray(K)


def top_eigenvectors(K: Array, count: int) -> tuple[Array, Array]:
    """The largest eigenvalues, largest first, and a unit eigenvector in each column."""
    from scipy.linalg import eigh
    from scipy.sparse.linalg import eigsh

    if len(K) > MOST_DENSE and K.any():
        values, vectors = eigsh(K, count, which="LA", v0=seeded(None).normal(size=len(K)))
    else:
        values, vectors = eigh(K, subset_by_index=(len(K) - count, len(K) - 1), check_finite=False)
    if len(values) < count:  # LAPACK cannot choose among eigenvalues that all tie
        values, vectors = eigh(K)
    return values[::-1][:count], signed(vectors.T[::-1][:count]).T


@dataclass(frozen=True, eq=False, kw_only=True)
class KernelPCAModel(Model):
    kernel: Kernel
    origin: Array  # subtracted from every point before the kernel sees it
    points: Array  # the training points, less the origin
    coefficients: Array  # α, shape (points, components). Each column sums to 0
    offsets: Array  # the mean of Σᵢ αᵢ k(x, xᵢ) over the training points
    variances: Array  # λ, largest first
    total_variance: float  # in the feature space
    embedding: Array  # the training points' scores

    @property
    def automatic(self) -> dict[str, float]:
        return {"gamma": self.kernel.gamma}

    @property
    def explained_variance_ratio(self) -> Array:
        """NaN if there is no variance to explain."""
        return np.asarray(self.variances / (self.total_variance if self.variances[0] else np.nan))

    def on_grid(self, factors: tuple[Array, Array, Array], components: slice) -> Array:
        """As `transform`, for the RBF kernel and a grid that is given by its two axes."""
        sums = self.kernel.expand_on_grid(*factors, self.points, self.coefficients[:, components])
        return np.asarray(sums - self.offsets[components])

    def transform(self, X: ArrayLike, components: slice = slice(None)) -> Array:
        """The scores. Since α sums to 0, centering the kernel only subtracts a constant."""
        alphas = self.coefficients[:, components]
        sums = self.kernel.expand(as_rows(X) - self.origin, self.points, alphas)
        return np.asarray(sums - self.offsets[components])


@dataclass(frozen=True, kw_only=True)
class KernelPCA(KernelSettings, Algorithm[KernelPCAModel]):
    """There is one step."""

    gamma: float | None = setting(
        None, "Kernel γ",
        "A larger γ makes the RBF kernel narrower. Auto is 1 over the squared distance within "
        "which a fifth of all pairs lie. For the polynomial kernel it is 1 over the total "
        "variance.",
        kind="float", min=1e-24, max=1e24, log=True, slider=(0.01, 100), none="auto",
        when={"kernel": ("polynomial", "rbf")},
    )  # fmt: skip
    components: int = setting(
        6, "Components", "How many components are found.", min=2, max=MOST_COMPONENTS, advanced=True
    )

    task = Task.DESCRIBE
    max_points = 5000

    def kernel_for(self, X: Array) -> Kernel:
        from scipy.spatial.distance import pdist

        kernel = super().kernel_for(X)
        if self.gamma is not None or self.kernel != "rbf":
            return kernel
        squares = pdist(X, "sqeuclidean")
        squares = squares[squares > 0]
        if not len(squares):
            return kernel
        fifth = len(squares) // 5
        return replace(kernel, gamma=float(1 / np.partition(squares, fifth)[fifth]))

    def steps(
        self, X: ArrayLike, y: Any = None, rng: Rng | None = None
    ) -> Iterator[KernelPCAModel]:
        yield self.solve(training_rows(X, at_least=2), top_eigenvectors)  # the top eigenvectors

    def solve(self, X: Array, eigenvectors: Eigenvectors) -> KernelPCAModel:
        N = len(X)
        kernel = self.kernel_for(X)
        # This changes no score of the linear kernel, and keeps its digits far from the origin.
        origin = column_means(X) if self.kernel == "linear" else np.zeros(X.shape[1])
        points = X - origin

        K = kernel(points, points)
        K_centered = centered(K)
        eigenvalues, U = eigenvectors(K_centered, min(self.components, N))
        real = eigenvalues > ROUNDING * N * K.diagonal().max()
        lengths = np.sqrt(np.where(real, eigenvalues, 0))
        U = U - U.mean(axis=0)  # which is 0 but for rounding
        alphas = U / np.where(real, lengths, np.inf)

        notes = ("The kernel cannot tell these points apart, so every score is 0.",)
        return KernelPCAModel(
            kernel=kernel,
            origin=origin,
            points=points,
            coefficients=alphas,
            offsets=K.mean(axis=0) @ alphas,
            variances=lengths**2 / N,
            total_variance=float(K_centered.trace() / N),
            embedding=U * lengths,
            notes=() if real.any() else notes,
        )
