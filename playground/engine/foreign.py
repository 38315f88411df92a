"""Any object with `fit` and `predict`, made to look like one of our algorithms."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import Algorithm, Array, Model, Rng, Task, as_rows, training_rows


@dataclass(frozen=True, eq=False, kw_only=True)
class ForeignModel(Model):
    fitted: Any
    classes: Array | None = None
    labels: Array | None = None

    def predict(self, X: ArrayLike) -> Array:
        return np.asarray(self.fitted.predict(as_rows(X)))


@dataclass(frozen=True, eq=False, kw_only=True)
class ForeignProbabilities(ForeignModel):
    def probabilities(self, X: ArrayLike) -> Array:
        return np.asarray(self.fitted.predict_proba(as_rows(X)))


@dataclass(frozen=True, kw_only=True)
class Foreign(Algorithm[ForeignModel]):
    """Fits a copy of `estimator`, in one step. Its `fit` may return a model, itself or nothing."""

    estimator: Any = None
    learns: Task = Task.CLASSIFY

    @property
    def task(self) -> Task:
        return self.learns

    def steps(self, X: ArrayLike, y: Any = None, rng: Rng | None = None) -> Iterator[ForeignModel]:
        X, estimator = training_rows(X).copy(), deepcopy(self.estimator)
        result = estimator.fit(X) if y is None else estimator.fit(X, np.array(y))
        fitted = estimator if result is None else result
        if self.learns is Task.CLASSIFY:
            kind = ForeignProbabilities if hasattr(fitted, "predict_proba") else ForeignModel
            yield kind(fitted=fitted, classes=np.unique(y))
        elif self.learns is Task.CLUSTER:
            yield ForeignModel(fitted=fitted, labels=np.array(fitted.predict(X), dtype=int))
        else:
            yield ForeignModel(fitted=fitted)
