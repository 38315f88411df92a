"""Support vector regression: minimize ½‖w‖² + C Σ max(0, |yᵢ − f(xᵢ)| − ε).

Each point has two multipliers, for lying above the tube and for lying below it. So the dual is
the SVM's, on two copies of the points, with the targets y − ε and y + ε.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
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
    spread,
    training_rows,
    training_targets,
)
from playground.engine.kernels import Expansion, Kernel, KernelSettings
from playground.engine.linear.smo import Dual, smo
from playground.engine.settings import setting


@dataclass(frozen=True, eq=False, kw_only=True)
class SVRModel(Model):
    X: Array  # the training points, less `origin`
    origin: Array
    y: Array  # the targets, less `level`
    level: float
    kernel: Kernel
    C: float
    epsilon: float
    dual: Dual
    finished: bool = False

    @property
    def coefficients(self) -> Array:
        """αᵢ − αᵢ*, from −C to C: positive for a point that pulls the curve up."""
        return np.asarray(self.dual.beta.reshape(2, -1).sum(axis=0))

    @property
    def support_vectors(self) -> Array:
        return np.flatnonzero(self.coefficients)

    @property
    def intercept(self) -> float:
        return self.level + self.dual.intercept

    @property
    def residuals(self) -> Array:
        """y − f(x) for each training point."""
        return np.asarray(self.dual.residual[: len(self.y)] + self.epsilon - self.dual.intercept)

    @property
    def _squared_norm(self) -> float:
        return max(0.0, float(self.coefficients @ (self.y - self.residuals - self.dual.intercept)))

    @property
    def dual_objective(self) -> float:
        gain = self.coefficients @ self.y - self.epsilon * np.abs(self.dual.beta).sum()
        return float(gain - self._squared_norm / 2)

    @property
    def primal_objective(self) -> float:
        slack = np.maximum(np.abs(self.residuals) - self.epsilon, 0)
        return float(self._squared_norm / 2 + self.C * slack.sum())

    def predict(self, X: ArrayLike) -> Array:
        return self._expansion(as_rows(X) - self.origin) + self.intercept

    @cached_property
    def _expansion(self) -> Expansion:
        used = self.support_vectors
        return Expansion(self.kernel, self.X[used], self.coefficients[used])


@dataclass(frozen=True, kw_only=True)
class SVR(KernelSettings, Algorithm[SVRModel]):
    """One step is one SMO update."""

    epsilon: float = setting(
        0.25, "Tube ε", "Errors smaller than this cost nothing.", min=0, max=1e24, slider=(0, 1.5)
    )
    C: float = setting(
        3.0, "Penalty C", "The price of each unit of error beyond the tube.",
        min=1e-12, max=1e12, log=True, slider=(0.01, 1000),
    )  # fmt: skip
    tolerance: float = setting(
        1e-3, "Tolerance", "How far a KKT condition may be off, as a share of y’s spread.",
        min=1e-9, max=0.1, log=True, advanced=True,
    )  # fmt: skip
    max_updates: int = setting(
        50_000, "Most updates", "The limit on SMO updates.",
        min=1, max=5_000_000, log=True, advanced=True,
    )  # fmt: skip

    task = Task.REGRESS
    takes_start = True
    max_points = 10_000

    def steps(
        self, X: Any, y: Any = None, rng: Rng | None = None, start: SVRModel | None = None
    ) -> Iterator[SVRModel]:
        X = training_rows(X)
        y, kernel = training_targets(y, len(X)), self.kernel_for(X)
        # The intercept absorbs these shifts, which save digits.
        origin = X.mean(axis=0) if kernel.name == "linear" else np.zeros(X.shape[1])
        level = float(np.median(y))
        X, y, sides = X - origin, y - level, np.repeat([1.0, -1.0], len(X))
        beta = np.zeros(len(sides)) if start is None else start.dual.beta / start.C * self.C
        tolerance, targets = (
            self.tolerance * spread(y[:, None]),
            np.tile(y, 2) - sides * self.epsilon,
        )
        bounds = np.full(len(sides), self.C)
        updates = smo(X, sides, kernel, bounds, beta, tolerance, targets)
        for dual in islice(updates, self.max_updates + 1):
            model = SVRModel(
                X=X, origin=origin, y=y, level=level, kernel=kernel, C=self.C,
                epsilon=self.epsilon, dual=dual,
            )  # fmt: skip
            yield model
        limit = (
            f"Stopped at the limit of {self.max_updates:,} updates before converging. "
            "Lower C, standardize, or allow more updates."
        )
        yield replace(model, finished=True, notes=(limit,) if dual.violation > tolerance else ())
