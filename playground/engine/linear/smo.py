"""Sequential minimal optimization: the SVM's dual, solved two multipliers at a time.

    maximize  Σ αᵢ − ½ Σᵢⱼ αᵢ αⱼ yᵢ yⱼ k(xᵢ, xⱼ)   subject to  0 ≤ αᵢ ≤ C  and  Σ αᵢ yᵢ = 0

It works on the signed multipliers βᵢ = yᵢ αᵢ, whose gradient is the residual
rᵢ = yᵢ − Σⱼ βⱼ k(xᵢ, xⱼ). Raising one β and lowering another equally keeps their sum at zero.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from playground.engine.base import Array
from playground.engine.kernels import Kernel


class Dual(NamedTuple):
    beta: Array  # (points,)
    residual: Array  # (points,)
    intercept: float
    violation: float  # how far the KKT conditions are from holding
    moved: tuple[int, ...]  # the two points that this update changed


def smo(
    X: Array, y: Array, kernel: Kernel, C: Array, beta: Array, tolerance: float
) -> Iterator[Dual]:
    """Yield the starting state and the one after each update. y is ±1; C is a bound per point."""
    low, high = np.where(y > 0, 0.0, -C), np.where(y > 0, C, 0.0)
    diagonal = kernel.diagonal(X)
    floor = 1e-12 * (diagonal.max() or 1.0)
    used = beta != 0
    residual = y - kernel.expand(X, X[used], beta[used])
    moved: tuple[int, ...] = ()

    @lru_cache(maxsize=max(2, 8_000_000 // len(X)))
    def row(i: int) -> Array:
        return np.ravel(kernel(X[i : i + 1], X))

    while True:
        can_rise = np.where(beta < high, residual, -np.inf)
        can_fall = np.where(beta > low, residual, np.inf)
        i = int(can_rise.argmax())
        top, bottom = float(can_rise[i]), float(can_fall.min())
        # At the optimum every point on the margin has the intercept as its residual.
        yield Dual(beta, residual, (top + bottom) / 2, top - bottom, moved)
        if not top - bottom > tolerance:
            return

        # Pair the worst offender with the point that lets the objective rise most.
        slope = np.maximum(top - can_fall, 0.0)
        curvature = np.maximum(diagonal[i] + diagonal - 2 * row(i), floor)
        j = int((slope * slope / curvature).argmax())
        room_i, room_j = high[i] - beta[i], beta[j] - low[j]
        step = min(slope[j] / curvature[j], room_i, room_j)

        beta = beta.copy()
        beta[i] = high[i] if step == room_i else beta[i] + step
        beta[j] = low[j] if step == room_j else beta[j] - step
        residual = residual - step * (row(i) - row(j))
        moved = (i, j)
