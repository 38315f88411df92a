"""Overfitting: the gap between the error on the points that were fitted and on others."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import (
    Algorithm,
    Array,
    Rng,
    Task,
    seeded,
    training_classes,
    training_rows,
)
from playground.engine.errors import InputError
from playground.engine.evaluation.judging import Evaluation, Judged, Trainer, error_of, losses
from playground.engine.evaluation.usual_degree import degree_notes, suited_model
from playground.engine.preprocessing import column_spreads
from playground.engine.regression.least_squares import LeastSquares
from playground.engine.settings import setting
from playground.engine.work import Work

USUAL_MODEL = LeastSquares(degree=9, may_lower=True)


class Errors(NamedTuple):
    """Error rates or RMSEs. NaN where the model cannot be fitted."""

    train: float
    test: float


@dataclass(frozen=True, eq=False)
class Experiment:
    """Fixed training and held-out rows, on which one thing at a time is changed."""

    trainer: Trainer
    X: Array
    y: Array
    X_test: Array
    y_test: Array
    predictor: Callable[[Any], Any] = lambda model: model  # what is scored, given a fitted model

    def errors(self, rows: Array | slice = slice(None), **settings: Any) -> Work[Errors]:
        """With these training rows and these settings of the model."""
        X = self.X[rows]
        y = self.y[rows]
        task = self.trainer.algorithm.task
        try:
            algorithm = replace(self.trainer.algorithm, **settings)
            model = yield from replace(self.trainer, algorithm=algorithm).fitting(X, y)
        except InputError:
            return Errors(np.nan, np.nan)
        model = self.predictor(model)
        pairs = ((X, y), (self.X_test, self.y_test))
        return Errors(*(error_of(losses(model, *pair, task).mean(), task) for pair in pairs))


def drifted(X_test: Array, X: Array, drift: float) -> Array:
    """The held-out rows, moved along the first feature by `drift` of its standard deviations."""
    moved = X_test.copy()
    moved[:, 0] += drift * column_spreads(X)[0]
    return moved


@dataclass(frozen=True, kw_only=True)
class Overfitting(Evaluation[Judged]):
    """Its one step is the model's finished fit. `Experiment` draws the curves around it."""

    model: Algorithm[Any] = setting(USUAL_MODEL, "Model", "The model to evaluate.", kind="member")
    drift: float = setting(
        0.0, "Drift",
        "Moves the held-out points along the first feature, in standard deviations, so that they "
        "no longer come from the training points' distribution.",
        min=0, max=2,
    )  # fmt: skip

    def steps(
        self,
        X: ArrayLike,
        y: Any = None,
        rng: Rng | None = None,
        categorical: tuple[bool, ...] | None = None,
    ) -> Iterator[Judged]:
        X = training_rows(X, at_least=2, missing=self.takes_missing)
        if self.task is Task.CLASSIFY:
            training_classes(y, len(X))
        model = suited_model(self.model, X)
        fitted = Trainer(model, seeded(rng), categorical).fit(X, np.asarray(y))
        notes = tuple(getattr(fitted, "notes", ()))
        yield Judged(fitted=fitted, notes=notes + degree_notes(self.model, model, X))
