"""Kernels: inner products in a feature space that is never built."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from playground.engine.base import Array, spread
from playground.engine.distances import in_blocks, squared_distances
from playground.engine.errors import InputError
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
            exponent = squared_distances(A, B)
            exponent *= -self.gamma
            # Below this the result is zero for all purposes, and underflow is very slow.
            return np.exp(np.maximum(exponent, -700.0, out=exponent), out=exponent)
        return self._of_products(A @ B.T)

    def diagonal(self, A: Array) -> Array:
        """k(a, a) for every row."""
        return np.ones(len(A)) if self.name == "rbf" else self._of_products((A * A).sum(axis=1))

    def expand(self, A: Array, B: Array, weights: Array) -> Array:
        """Σⱼ weightsⱼ k(a, bⱼ) for every row a, without holding the whole matrix."""
        if self.name == "linear":
            return np.asarray(A @ (B.T @ weights))
        return np.concatenate([self(A[part], B) @ weights for part in in_blocks(len(A), len(B))])

    def _of_products(self, products: Array) -> Array:
        return products if self.name == "linear" else (1 + self.gamma * products) ** self.degree


@dataclass(frozen=True, kw_only=True)
class KernelSettings(Settings):
    """The settings of any algorithm that takes a kernel."""

    kernel: str = setting(
        "rbf", "Kernel", "How the similarity of two points is measured.",
        choices={"linear": "Linear", "polynomial": "Poly", "rbf": "RBF"},
    )  # fmt: skip
    gamma: float | None = setting(
        None, "Kernel sharpness γ",
        "Larger values give each point a shorter reach. Auto is 1 over the total variance.",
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
        gamma, largest = self.gamma or spread(X) ** -2, float(np.abs(X).max(initial=0))
        if self.kernel == "polynomial" and self.degree * np.log1p(gamma * largest**2) > 250:
            raise InputError("The kernel's values overflow. Lower γ or the degree, or standardize.")
        return Kernel(self.kernel, gamma, self.degree)
