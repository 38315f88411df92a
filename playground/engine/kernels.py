"""Kernels: inner products in a feature space that is never built."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from playground.engine.base import Array, spread
from playground.engine.distances import in_blocks, squared_distances
from playground.engine.errors import InputError
from playground.engine.fast.lattice import Lattice
from playground.engine.settings import Settings, setting


@dataclass(frozen=True)
class Kernel:
    """linear: a·b.  polynomial: (1 + γ a·b)^degree.  rbf: exp(−γ‖a − b‖²)."""

    name: str = "linear"
    gamma: float = 1.0
    degree: int = 2

    def __call__(self, A: Array, B: Array) -> Array:
        """k(a, b) for every pair of rows, shape (len(A), len(B))."""
        if self.name == "rbf":
            exponent = self._exponent(A, B)
            # Below this the result is zero for all purposes, and underflow is very slow.
            return np.exp(np.maximum(exponent, -700.0, out=exponent), out=exponent)
        return self._of_products(A @ B.T)

    def diagonal(self, A: Array) -> Array:
        """k(a, a) for every row."""
        return np.ones(len(A)) if self.name == "rbf" else self._of_products((A * A).sum(axis=1))

    def scale(self, X: Array) -> float:
        """About how far the points lie from their middle in the feature space, squared."""
        if self.name == "rbf":
            return 1.0
        middle = self.diagonal(X.mean(axis=0, keepdims=True))[0]
        lengths = self.diagonal(X)
        return float(max(lengths.mean() - middle, 1e-12 * lengths.max())) or 1.0

    def expand(self, A: Array, B: Array, weights: Array) -> Array:
        """Σⱼ weightsⱼ k(a, bⱼ) for every row a, without holding the whole matrix."""
        return Expansion(self, B, weights)(A)

    def expand_on_grid(
        self, across: Array, up: Array, of_up: Array, B: Array, weights: Array
    ) -> Array:
        """As `expand`, for the RBF kernel and each row of `up` with each row of `across`.

        `of_up` flags the features that `up` has. A Gaussian is a product over the features, so each
        column of `weights` takes one matrix product.
        """
        rows = self(up, B[:, of_up])
        columns = self(across, B[:, ~of_up])
        for factor in (rows, columns):
            factor[factor < 1e-100] = 0  # products of tiny numbers underflow, which is very slow
        return np.column_stack([((rows * each) @ columns.T).ravel() for each in weights.T])

    def _exponent(self, A: Array, B: Array) -> Array:
        """−γ‖a − b‖². Large tables expand the square, if that changes k by under 1e-12 of it."""
        if min(*A.shape, len(B)) >= 8 and len(A) * len(B) > 20_000:
            a, b = ((each - B[0]) * self.gamma**0.5 for each in (A, B))
            aa, bb = (np.einsum("ij,ij->i", each, each) for each in (a, b))
            if max(aa.max(), bb.max()) < 200:
                left = np.column_stack([2 * a, -aa, np.ones(len(a))])
                return np.asarray(left @ np.column_stack([b, np.ones(len(b)), -bb]).T)
        exponent = squared_distances(A, B)
        exponent *= -self.gamma
        return exponent

    def _of_products(self, products: Array) -> Array:
        return products if self.name == "linear" else (1 + self.gamma * products) ** self.degree


@dataclass(frozen=True, eq=False)
class Expansion:
    """The function Σⱼ weightsⱼ k(·, pointsⱼ). `weights` may have a column for each of several."""

    kernel: Kernel
    points: Array
    weights: Array

    def __call__(self, A: Array) -> Array:
        if self.kernel.name == "linear":
            return np.asarray(A @ (self.points.T @ self.weights))
        pairs = len(A) * len(self.points)
        lattice = self._lattice if self.kernel.name == "rbf" and pairs > 20_000 else None
        # The points count even once they are gathered, or earlier calls would change digits.
        if lattice and lattice.work(self.weights[0].size) * (len(A) + len(self.points)) < pairs:
            return self._through(lattice, A)
        return self.term_by_term(A)

    def term_by_term(self, A: Array) -> Array:
        parts = in_blocks(len(A), len(self.points), 100_000 if A.shape[1] < 8 else 2_000_000)
        return np.concatenate([self.kernel(A[part], self.points) @ self.weights for part in parts])

    @cached_property
    def _lattice(self) -> Lattice | None:
        return Lattice.around(self.points, self.kernel.gamma)

    @cached_property
    def _totals(self) -> Array:
        assert self._lattice is not None
        return self._lattice.gather(self.points, self.weights.reshape(len(self.points), -1))

    def _through(self, lattice: Lattice, A: Array) -> Array:
        sums = lattice.read(self._totals, A)
        # The lattice rounds in proportion to the weights, which would drown the faintest sums.
        faint = np.abs(sums).max(axis=1) < 1e-10 * np.abs(self.weights).sum()
        sums = sums.reshape(len(A), *self.weights.shape[1:])
        if faint.any():
            sums[faint] = self.term_by_term(A[faint])
        return sums


@dataclass(frozen=True, kw_only=True)
class KernelSettings(Settings):
    """The settings of any algorithm that takes a kernel."""

    kernel: str = setting(
        "rbf", "Kernel",
        "The function that gives the inner product of two points in a feature space.",
        choices={"linear": "Linear", "polynomial": "Poly", "rbf": "RBF"},
    )  # fmt: skip
    gamma: float | None = setting(
        None, "Kernel γ",
        "A larger γ makes the RBF kernel narrower, and gives the polynomial kernel’s high powers "
        "more weight. Auto is 1 over the total variance.",
        kind="float", min=1e-24, max=1e24, log=True, slider=(0.01, 100), none="auto",
        when={"kernel": ("polynomial", "rbf")},
    )  # fmt: skip
    degree: int = setting(
        3, "Degree", "The highest power in the polynomial kernel.",
        min=1, max=8, when={"kernel": ("polynomial",)},
    )  # fmt: skip

    def settled_by(self, X: Array) -> dict[str, Any]:
        tight = {"tolerance": 1e-8} if hasattr(self, "tolerance") else {}
        return {"gamma": self.kernel_for(X).gamma, **tight}

    def kernel_for(self, X: Array) -> Kernel:
        gamma = self.gamma or spread(X) ** -2
        largest = float(np.abs(X).max(initial=0))
        if self.kernel == "polynomial" and self.degree * np.log1p(gamma * largest**2) > 250:
            raise InputError("The kernel's values overflow. Lower γ or the degree, or standardize.")
        return Kernel(self.kernel, gamma, self.degree)
