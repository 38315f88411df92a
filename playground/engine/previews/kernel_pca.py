"""Kernel PCA during a drag: the last frame's eigenvectors are refined, and an automatic γ stays."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from playground.engine.base import Array
from playground.engine.projection.kernel_pca import KernelPCA, KernelPCAModel
from playground.engine.projection.scaling import signed

FEW = 60  # points, whose exact eigenvectors take no longer


def can_refine(before: KernelPCAModel) -> bool:
    return len(before.points) > FEW and bool(before.variances.all())


def refined_components(
    algorithm: KernelPCA, X: Array, before: KernelPCAModel
) -> Iterator[KernelPCAModel]:
    def best_nearby(K: Array, count: int) -> tuple[Array, Array]:
        """The best in the span of U, KU and K²U, where U was the last answer (Rayleigh–Ritz)."""
        U = before.embedding
        once = K @ U
        basis = np.linalg.qr(np.hstack([U, once, K @ (once / np.abs(once).max())])).Q
        values, vectors = np.linalg.eigh(basis.T @ K @ basis)
        return values[::-1][:count], signed((basis @ vectors).T[::-1][:count]).T

    yield replace(algorithm, gamma=algorithm.gamma or before.kernel.gamma).solve(X, best_nearby)
