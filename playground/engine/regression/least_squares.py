"""Fit a weighted sum of basis functions by the least squared, absolute or Huber loss.

The first is maximum likelihood under Gaussian noise, and the second under Laplace noise.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import Algorithm, Array, Rng, Task, training_rows, training_targets
from playground.engine.basis import Basis, Bumps, Polynomial, Splines
from playground.engine.optimizers import (
    BLOWN_UP,
    DescentSettings,
    Status,
    Update,
    descent_notes,
    status_after,
)
from playground.engine.regression.huber import robust_sd
from playground.engine.regression.linear_model import LinearModel, Whitened
from playground.engine.regression.residual_loss import ResidualLoss
from playground.engine.settings import setting

NORMAL_95 = 1.959963984540054


@dataclass(frozen=True, eq=False, kw_only=True)
class LeastSquaresModel(LinearModel):
    objective: ResidualLoss
    loss: float
    status: Status
    learning_rate: float | None = None  # of a descent
    update: Update | None = None

    @property
    def automatic(self) -> dict[str, float]:
        found = {"learning_rate": self.learning_rate} if self.learning_rate else {}
        return found | {"delta": self.objective.delta} if self.objective.name == "huber" else found

    @property
    def whitened(self) -> Whitened:
        return self.objective.whitened

    @property
    def optimum(self) -> Array:
        """The exact solution, for pictures. A descent never reads it."""
        return self.objective.optimum

    @property
    def residuals(self) -> Array:
        return np.asarray(self.objective.y - self.objective.design @ self.weights)

    @property
    def noise(self) -> float:
        """The maximum-likelihood σ of Gaussian noise, or scale of Laplace noise.

        For Huber's loss it is a σ that ignores outliers.
        """
        if self.objective.name == "huber":
            return robust_sd(self.residuals)
        return float(np.sqrt(self.loss)) if self.objective.squared else self.loss

    @property
    def noise_reach(self) -> float:
        """The distance from the curve that holds 95% of that noise."""
        return self.noise * (float(np.log(20)) if self.objective.name == "absolute" else NORMAL_95)

    @property
    def log_likelihood(self) -> float | None:
        if self.objective.name == "huber":
            return None
        if not self.noise:
            return np.inf
        width = np.sqrt(2 * np.pi * np.e) if self.objective.squared else 2 * np.e
        return -len(self.objective.y) * float(np.log(width * self.noise))

    def confidence_reach(self, X: ArrayLike) -> Array | None:
        """Half the 95% confidence interval of the curve at each row; None with no rows to spare.

        It is exact for Gaussian noise, and a large-sample approximation for other losses.
        """
        from scipy.special import stdtrit

        rows = len(self.objective.y)
        spare = rows - self.whitened.rank
        if spare <= 0:
            return None
        noise = self.noise
        if self.objective.name == "huber":
            near = max(np.mean(np.abs(self.residuals) <= self.objective.delta), 1 / rows)
            noise = np.sqrt(np.mean(self.objective.slopes(self.residuals) ** 2)) / near
        variance = noise**2 * rows / spare * self.whitened.leverage(self.basis.features(X))
        return np.asarray(stdtrit(spare, 0.975) * np.sqrt(variance))


@dataclass(frozen=True, kw_only=True)
class _Problem(Algorithm[LeastSquaresModel]):
    basis: str = setting(
        "polynomial", "Basis", "The basis functions, whose weighted sum is the model.",
        choices={"polynomial": "Powers", "bumps": "Bumps", "splines": "Splines"},
    )  # fmt: skip
    degree: int = setting(
        1, "Degree", "The highest power of x.", min=0, max=15, when={"basis": ("polynomial",)}
    )
    may_lower: bool = setting(
        False, "May lower the degree",
        "As the model of overfitting or bias-variance, it takes a lower degree if several "
        "features make too many terms. Choosing a degree turns this off.",
        when={"basis": ("polynomial",)}, hidden=True, until="degree",
    )  # fmt: skip
    bumps: int = setting(
        6, "Bumps", "How many Gaussian basis functions are spread along each feature.",
        min=1, max=30, when={"basis": ("bumps",)},
    )  # fmt: skip
    width: float = setting(
        0.7, "Bump width", "A bump’s standard deviation, as a share of the gap between two.",
        min=0.1, max=5, log=True, when={"basis": ("bumps",)},
    )  # fmt: skip
    knots: int = setting(
        3, "Knots", "How many knots the cubic splines have. They are placed at quantiles.",
        min=0, max=20, when={"basis": ("splines",)},
    )  # fmt: skip
    knot_places: tuple[float, ...] = setting(
        (), "Knot places",
        "Your own knots, in place of the quantiles, as shares of each feature’s range: 0.25, 0.5. "
        "Dragging a knot sets them.",
        kind="numbers", min=0.001, max=0.999, when={"basis": ("splines",)},
    )  # fmt: skip
    loss: str = setting(
        "squared", "Loss",
        "An outlier affects the squared loss much more than the absolute or Huber loss.",
        choices={"squared": "Squared", "absolute": "Absolute", "huber": "Huber"},
    )  # fmt: skip
    delta: float | None = setting(
        None, "Huber’s δ",
        "The loss is quadratic for residuals up to δ, and linear beyond. Auto is 1.345 times a "
        "robust estimate of the noise’s standard deviation.",
        kind="float", min=1e-24, max=1e24, log=True, slider=(0.02, 10), none="auto",
        when={"loss": ("huber",)},
    )  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class LeastSquares(DescentSettings, _Problem):
    """The exact solution is one step. Gradient descent starts from zero weights."""

    optimizer: str = setting(
        "exact", "Solve", "Find the optimum directly, or by gradient descent.",
        choices={"exact": "Exactly", "gradient-descent": "By descent"},
    )  # fmt: skip

    task = Task.REGRESS
    takes_start = True

    def steps(
        self,
        X: ArrayLike,
        y: Any = None,
        rng: Rng | None = None,
        start: LeastSquaresModel | None = None,
    ) -> Iterator[LeastSquaresModel]:
        X = training_rows(X)
        y = training_targets(y, len(X))
        basis = self._basis_for(X)
        loss = ResidualLoss(basis.design(X), y, self.loss, self.delta)
        if start is not None and not _same_functions(start.basis, basis):
            start = None
        w = np.zeros(loss.design.shape[1]) if start is None else start.weights
        first = LeastSquaresModel(
            basis=basis, weights=w, objective=loss, loss=loss.value(w), status="start",
            notes=loss.whitened.notes,
        )  # fmt: skip
        if self.optimizer == "gradient-descent":
            yield from self._gradient_descent(first)
            return
        if start is not None:
            yield first
        w = loss.optimum  # for the squared loss, the solution of ΦᵀΦ w = Φᵀy
        yield replace(first, weights=w, loss=loss.value(w), status="converged")

    def _gradient_descent(self, model: LeastSquaresModel) -> Iterator[LeastSquaresModel]:
        """w ← w − η ∇L, until the gradient vanishes."""
        loss = model.objective
        rate = self.learning_rate or _safe_rate(loss)
        ceiling = BLOWN_UP * max(model.loss, 1e-6 * loss.at_zero)
        model = replace(model, learning_rate=rate)
        w = model.weights
        for t in range(self.max_steps + 1):
            residuals = loss.y - loss.design @ w
            gradient = -loss.slopes(residuals) @ loss.design / len(residuals)
            if t:
                flat = loss.is_flat(gradient, residuals, model.loss)
                model = _with_status(model, status_after(flat, self.max_steps - t))
            yield model  # the start, or after one step against the gradient
            if model.status in ("converged", "limit"):
                return
            # The slope of |r| does not fade near the optimum, so there the steps must.
            eta = rate / (1 + t / 40) if loss.name == "absolute" else rate
            with np.errstate(over="ignore", invalid="ignore"):
                w = w - eta * gradient
                value = loss.value(w)
            if not value <= ceiling:
                yield _with_status(model, "diverged")
                return
            model = replace(
                model, weights=w, loss=value, update=Update(model.weights, gradient, eta)
            )

    def _basis_for(self, X: Array) -> Basis:
        if self.basis == "splines":
            return Splines.of(X, self.knots, self.knot_places)
        if self.basis == "bumps":
            return Bumps.of(X, self.bumps, self.width)
        return Polynomial.of(X, self.degree, normalized=self.degree > 1)


def _with_status(model: LeastSquaresModel, status: Status) -> LeastSquaresModel:
    return replace(model, status=status, notes=model.whitened.notes + descent_notes(status))


def _safe_rate(loss: ResidualLoss) -> float:
    """The slope of |r| has no units, so there the rate carries those of y."""
    scales = {"squared": 1.0, "huber": 2.0, "absolute": float(np.abs(loss.y).mean())}
    return scales[loss.name] / loss.greatest_curvature()


def _same_functions(first: Basis, second: Basis) -> bool:
    """Whether they have the same terms, wherever the points have moved."""
    if type(first) is not type(second) or len(first.center) != len(second.center):
        return False
    anywhere = first.center[None]
    return first.features(anywhere).shape == second.features(anywhere).shape
