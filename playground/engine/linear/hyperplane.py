"""A hyperplane that is placed by hand: f(x) = w·x + b = 0.

w is its normal, and f(x)/‖w‖ is the signed distance of x from it. Its margin is the least
y f(x)/‖w‖ of any point, which is negative if a point is on the wrong side.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import (
    Algorithm,
    Array,
    Classifier,
    Rng,
    Task,
    as_rows,
    training_classes,
    training_rows,
)
from playground.engine.linear.separation import widest_direction
from playground.engine.regression.linear_model import Whitened
from playground.engine.settings import setting


@dataclass(frozen=True, eq=False, kw_only=True)
class HyperplaneModel(Classifier):
    w: Array
    b: float
    X: Array
    y: Array  # +1 for the last class, and −1 for the others
    widest: "HyperplaneModel | None" = None  # the one with the maximal margin, if there is one
    separable: bool | None = True  # None where the table is too large to find out

    @property
    def automatic(self) -> dict[str, float]:
        return {"intercept": self.b}

    @property
    def coefficients(self) -> Array:
        return self.w

    @property
    def intercept(self) -> float:
        return self.b

    @property
    def norm(self) -> float:
        return float(np.linalg.norm(self.w))

    def value(self, X: ArrayLike) -> Array:
        """f(x)"""
        return np.asarray(as_rows(X) @ self.w + self.b)

    def distances(self, X: ArrayLike) -> Array:
        """Positive on the side to which w points, and undefined if w is zero."""
        return self.value(X) / (self.norm or np.nan)

    @property
    def functional_margins(self) -> Array:
        return np.asarray(self.y * self.value(self.X))

    @property
    def margin(self) -> float:
        return float(self.functional_margins.min()) / (self.norm or np.nan)

    def scaled(self, factor: float) -> "HyperplaneModel":
        """The same hyperplane, with other lines f = ±1."""
        return replace(self, w=factor * self.w, b=factor * self.b)

    def scores(self, X: ArrayLike) -> Array:
        f = self.value(X)
        return np.column_stack([-f] * (len(self.classes) - 1) + [f])


@dataclass(frozen=True, kw_only=True)
class Hyperplane(Algorithm[HyperplaneModel]):
    """Nothing is trained, so there is one step."""

    weights: tuple[float, ...] = setting(
        (), "Weights w",
        "One number for each feature, such as 1, -2. If it is empty, least squares places w.",
        kind="numbers", min=-1e100, max=1e100,
    )  # fmt: skip
    intercept: float | None = setting(
        None, "Intercept b",
        "It shifts the hyperplane along w. Auto puts it halfway between the classes’ means.",
        kind="float", min=-1e100, max=1e100, slider=(-10, 10), none="auto",
    )  # fmt: skip

    task = Task.CLASSIFY

    def steps(
        self, X: ArrayLike, y: Any = None, rng: Rng | None = None
    ) -> Iterator[HyperplaneModel]:
        X = training_rows(X)
        classes, codes = training_classes(y, len(X))
        y = np.where(codes == len(classes) - 1, 1.0, -1.0)
        w = np.array(self.weights)
        notes: tuple[str, ...] = ()
        if len(w) != X.shape[1]:
            if len(w):
                notes = ("The given w needs one number for each feature, so it is not used.",)
            w = least_squares_normal(X, y)
        along = X @ w
        halfway = float(along[y > 0].mean() + along[y < 0].mean()) / 2
        b = -halfway if self.intercept is None else self.intercept
        model = HyperplaneModel(classes=classes, w=w, b=b, X=X, y=y, notes=notes)
        yield with_widest(model)  # the given hyperplane, and the best one to compare it with


def least_squares_normal(X: Array, y: Array) -> Array:
    return Whitened.of(X).solve(y)[1:]


def with_widest(model: HyperplaneModel) -> HyperplaneModel:
    """The maximal margin is scaled as the SVM scales it: the closest points have y f(x) = 1."""
    w = widest_direction(model.X, model.y)
    if w is None:
        return replace(model, separable=None)
    along = model.X @ w
    low = float(along[model.y < 0].max())
    high = float(along[model.y > 0].min())
    if high - low <= 1e-9:
        return replace(model, separable=False)
    centered = replace(model, w=w, b=-(low + high) / 2)
    return replace(model, widest=centered.scaled(2 / (high - low)))
