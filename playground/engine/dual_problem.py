"""The support vector dual that SMO works on: its kernel rows, and its KKT equations.

Once it is known which multipliers are between their bounds, the KKT conditions are a linear system.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from playground.engine.base import Array
from playground.engine.kernels import Kernel

MOST_FREE = 150  # multipliers that are solved for at once
MOST_FINISHED = 600
FINISHING_ROUNDS = 12


class Dual(NamedTuple):
    beta: Array  # yᵢαᵢ, (points,)
    residual: Array  # (points,)
    intercept: float
    violation: float  # how far the KKT conditions are from holding
    moved: tuple[int, ...]  # the points that this update changed: two, but for a shortcut


class DualProblem:
    """Each β lies between `low` and `high`. Regression has two copies of every point."""

    def __init__(self, X: Array, kernel: Kernel, low: Array, high: Array) -> None:
        self.X = X
        self.kernel = kernel
        self.low = low
        self.high = high
        copies = self.copies = len(low) // len(X)
        self.diagonal = np.tile(kernel.diagonal(X), copies)
        self.least_eta = 1e-12 * (self.diagonal.max() or 1.0)

        @lru_cache(maxsize=max(2, 8_000_000 // len(X)))
        def row_of_point(i: int) -> Array:
            return np.asarray(kernel(X[i, None], X)[0])

        @lru_cache(maxsize=max(2, 1_000_000 // len(low)))
        def row_of_copies(i: int) -> Array:
            return np.concatenate([row_of_point(i % len(X))] * copies)

        self.row = row_of_point if copies == 1 else row_of_copies

    def fitted(self, beta: Array) -> Array:
        """Σⱼ βⱼ k(xᵢ, xⱼ) for every i."""
        pulls = beta.reshape(self.copies, -1).sum(axis=0)
        used = pulls != 0
        return np.tile(self.kernel.expand(self.X, self.X[used], pulls[used]), self.copies)

    def shortcut(self, beta: Array, residual: Array) -> tuple[Array, Array, tuple[int, ...]] | None:
        """β and the residual after solving for the free multipliers, and which those are."""
        free = self._free(beta)
        if not 2 < len(free) <= MOST_FREE:
            return None
        return *self._solve_for(free, beta, residual), tuple(free.tolist())

    def finish(self, last: Dual) -> Dual | None:
        """The exact optimum of a small problem, if `last` is not it yet.

        Each round solves for the free multipliers and for the two worst offenders.
        """
        if len(self.X) > MOST_FINISHED:
            return None
        beta = last.beta
        residual = last.residual
        rounding = 1e-13 * np.abs(residual).max()
        for rounds in range(FINISHING_ROUNDS + 1):
            can_rise = np.where(beta < self.high, residual, -np.inf)
            can_fall = np.where(beta > self.low, residual, np.inf)
            top = float(can_rise.max())
            bottom = float(can_fall.min())
            free = self._free(beta)
            if top - bottom <= rounding or rounds == FINISHING_ROUNDS or len(free) > MOST_FREE:
                break
            active = np.union1d(free, [can_rise.argmax(), can_fall.argmin()])
            beta, residual = self._solve_for(active, beta, residual)
        moved = tuple(np.flatnonzero(beta != last.beta).tolist())
        if moved and top - bottom < last.violation:
            return Dual(beta, residual, (top + bottom) / 2, top - bottom, moved)
        return None

    def _free(self, beta: Array) -> Array:
        return np.flatnonzero((self.low < beta) & (beta < self.high))

    def _solve_for(self, active: Array, beta: Array, residual: Array) -> tuple[Array, Array]:
        rows = np.tile(self.kernel(self.X[active % len(self.X)], self.X), self.copies)
        solved = _solve_together(
            rows[:, active], residual[active], beta[active], self.low[active], self.high[active]
        )
        for bound in (self.low[active], self.high[active]):  # which rounding may have just missed
            solved = np.where(np.abs(solved - bound) < 1e-12 * np.abs(solved).max(), bound, solved)
        residual = residual - (solved - beta[active]) @ rows
        beta = beta.copy()
        beta[active] = solved
        return beta, residual


def _solve_together(K: Array, residual: Array, beta: Array, low: Array, high: Array) -> Array:
    """Newton steps on these multipliers. One that reaches a bound stays, and the rest go on."""
    beta = beta.copy()
    residual = residual.copy()
    free = np.arange(len(beta))
    unit = float(np.abs(K).max()) or 1.0
    while len(free) > 1:
        # The last row and column keep the sum of the multipliers unchanged.
        system = np.ones((len(free) + 1,) * 2)
        system[:-1, :-1] = K[np.ix_(free, free)] / unit + 1e-13 * np.eye(len(free))
        system[-1, -1] = 0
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
