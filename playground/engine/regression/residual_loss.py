"""The losses of a regression's residuals, their slopes and their exact minima."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playground.engine.base import Array
from playground.engine.preprocessing import column_means
from playground.engine.regression.huber import automatic_delta, huber, huber_correction
from playground.engine.regression.least_absolute import absolute_gap, least_absolute
from playground.engine.regression.linear_model import Whitened


def normal_equations(whitened: Whitened, y: Array) -> Array:
    """Solve ΦᵀΦ w = Φᵀy.

    Φ's columns are first centered and made orthonormal, so that no digits are lost. They span the
    same curves, and ΦᵀΦ is nearly I. A penalty here would be on their weights: see `ridge.py`.
    """
    design = whitened.columns
    mean = float(column_means(y[:, None])[0])
    w = np.linalg.solve(design.T @ design, design.T @ (y - mean))
    return whitened.weights(mean, w)


@dataclass(frozen=True, eq=False)
class ResidualLoss:
    """The mean of r², of |r| or of Huber's loss, for the residuals r = y − Φw."""

    design: Array
    y: Array
    name: str
    given_delta: float | None = None

    @property
    def squared(self) -> bool:
        return self.name == "squared"

    @cached_property
    def whitened(self) -> Whitened:
        return Whitened.of(self.design[:, 1:])

    @cached_property
    def _least_absolute(self) -> Array:
        return least_absolute(self.whitened, self.y)

    @cached_property
    def delta(self) -> float:
        """Huber's δ."""
        return self.given_delta or automatic_delta(
            self.y - self.design @ self._least_absolute, self.whitened.rank, self.y
        )

    @cached_property
    def optimum(self) -> Array:
        if self.squared:
            return normal_equations(self.whitened, self.y)
        w = self._least_absolute
        if self.name == "huber":
            w = w + huber_correction(self.whitened, self.y - self.design @ w, self.delta)
        return w

    @cached_property
    def at_zero(self) -> float:
        return self.value(np.zeros(self.design.shape[1]))

    def value(self, w: Array) -> float:
        return float(np.mean(self.losses(self.y - self.design @ w)))

    def losses(self, residuals: Array) -> Array:
        if self.name == "huber":
            return huber(residuals, self.delta)
        return np.asarray(residuals**2 if self.squared else np.abs(residuals))

    def slopes(self, residuals: Array) -> Array:
        """The derivative of each point's loss with respect to its residual."""
        if self.name == "huber":
            return np.asarray(np.clip(residuals, -self.delta, self.delta))
        return np.asarray(2 * residuals if self.squared else np.sign(residuals))

    def is_flat(self, gradient: Array, residuals: Array, value: float) -> bool:
        """Whether the gradient has vanished, whatever the features' units and correlations."""
        if self.name == "absolute":  # the slope of |r| never fades, so the duality gap decides
            return absolute_gap(self.whitened, residuals) <= 1e-4 * value + 1e-6 * self.at_zero
        slopes = (gradient[1:] - gradient[0] * self.whitened.means) @ self.whitened.mix
        steepness = gradient[0] ** 2 + len(self.y) * slopes @ slopes
        if self.name == "huber":
            value = min(value, self.delta**2)  # far outliers add to the loss, but not to its slope
        return bool(steepness / 4 <= 1e-8 * value + 1e-16 * self.at_zero)

    def greatest_curvature(self) -> float:
        """Of the squared loss."""
        return 2 * float(np.linalg.norm(self.design, 2)) ** 2 / len(self.y)

    def over_plane(self, w: Array, places: Array) -> Array:
        """The loss with the first two weights set to each row of `places`, shape (n, 2)."""
        residuals = self.y - self.design @ w
        columns = self.design[:, :2]
        moves = places - w[:2]
        if not self.squared:
            return np.asarray(self.losses(residuals - moves @ columns.T).mean(axis=1))
        # ‖r − Φd‖² = ‖R (−d, 1)‖² for the R of [Φ r], so the rows are visited only once.
        R = np.asarray(np.linalg.qr(np.column_stack([columns, residuals]), mode="r"))
        return np.asarray(((R[:, 2] - moves @ R[:, :2].T) ** 2).sum(axis=1) / len(self.y))
