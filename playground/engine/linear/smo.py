"""Sequential minimal optimization: the SVM's dual, solved two multipliers at a time.

    maximize  Σ αᵢ − ½ Σᵢⱼ αᵢ αⱼ yᵢ yⱼ k(xᵢ, xⱼ)   subject to  0 ≤ αᵢ ≤ C  and  Σ αᵢ yᵢ = 0

It works on the signed multipliers βᵢ = yᵢ αᵢ, whose gradient is the residual
rᵢ = yᵢ − Σⱼ βⱼ k(xᵢ, xⱼ). Raising one β and lowering another equally keeps their sum at zero.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np

from playground.engine.base import Array
from playground.engine.kernels import Kernel

# With a large C, pairs zigzag for millions of updates. So a long run now and then solves for
# all the multipliers that are between their bounds at once.
PLAIN_UPDATES, SHORTCUT_PERIOD, MOST_FREE = 400, 100, 150


class Dual(NamedTuple):
    beta: Array  # (points,)
    residual: Array  # (points,)
    intercept: float
    violation: float  # how far the KKT conditions are from holding
    moved: tuple[int, ...]  # the points that this update changed: two, but for a shortcut


def smo(
    X: Array,
    y: Array,
    kernel: Kernel,
    C: Array,
    beta: Array,
    tolerance: float,
    targets: Array | None = None,
) -> Iterator[Dual]:
    """Yield the starting state and the one after each update.

    y is ±1 and C is a bound per point. `targets` takes y's place in the residual, for regression.
    """
    low, high = np.where(y > 0, 0.0, -C), np.where(y > 0, C, 0.0)
    diagonal = kernel.diagonal(X)
    floor = 1e-12 * (diagonal.max() or 1.0)
    used = beta != 0
    residual = (y if targets is None else targets) - kernel.expand(X, X[used], beta[used])
    moved: tuple[int, ...] = ()

    @lru_cache(maxsize=max(2, 8_000_000 // len(X)))
    def row(i: int) -> Array:
        return np.ravel(kernel(X[i : i + 1], X))

    for update in count(1):
        can_rise = np.where(beta < high, residual, -np.inf)
        can_fall = np.where(beta > low, residual, np.inf)
        i = int(can_rise.argmax())
        top, bottom = float(can_rise[i]), float(can_fall.min())
        # At the optimum every point on the margin has the intercept as its residual.
        yield Dual(beta, residual, (top + bottom) / 2, top - bottom, moved)
        if not top - bottom > tolerance:
            return

        if update > PLAIN_UPDATES and update % SHORTCUT_PERIOD == 0:
            free = np.flatnonzero((low < beta) & (beta < high))
            if 2 < len(free) <= MOST_FREE:
                rows, before, beta = kernel(X[free], X), beta[free], beta.copy()
                beta[free] = _solve_together(
                    rows[:, free], residual[free], before, low[free], high[free]
                )
                residual, moved = residual - (beta[free] - before) @ rows, tuple(free.tolist())
                continue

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


def _solve_together(K: Array, residual: Array, beta: Array, low: Array, high: Array) -> Array:
    """Newton steps on these multipliers. One that reaches a bound stays, and the rest go on."""
    beta, residual, free = beta.copy(), residual.copy(), np.arange(len(beta))
    unit = float(np.abs(K).max()) or 1.0
    while len(free) > 1:
        # The last row and column keep the sum of the multipliers unchanged.
        system = np.ones((len(free) + 1,) * 2)
        system[:-1, :-1], system[-1, -1] = (
            K[np.ix_(free, free)] / unit + 1e-11 * np.eye(len(free)),
            0,
        )
        direction = np.linalg.solve(system, np.append(residual[free], 0))[:-1] / unit
        direction -= direction.mean()
        bounds = np.where(direction > 0, high[free], low[free])
        reach = np.divide(
            bounds - beta[free], direction, out=np.full(len(free), np.inf), where=direction != 0
        )
        first = int(reach.argmin())
        change = min(1.0, reach[first]) * direction
        beta[free] = np.clip(beta[free] + change, low[free], high[free])
        residual -= K[:, free] @ change
        if reach[first] >= 1:
            break
        beta[free[first]] = bounds[first]
        free = np.delete(free, first)
    return beta
