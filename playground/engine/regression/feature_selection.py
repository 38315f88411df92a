"""Stepwise selection of the features of a least-squares fit.

The search gives one subset of each size k. The residual sum of squares (RSS) always falls with k,
so AIC, BIC or cross-validation chooses among the sizes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import (
    Algorithm,
    Array,
    Model,
    Rng,
    Task,
    as_rows,
    seeded,
    training_rows,
    training_targets,
)
from playground.engine.errors import InputError
from playground.engine.evaluation.splits import Split, k_fold
from playground.engine.fast import plain_up_to
from playground.engine.fast.stepwise_folds import MOST_CELLS, errors_of_all_folds
from playground.engine.regression.subsets import TIE, Subset
from playground.engine.settings import setting

CRITERIA = {"cv": "Cross-validation", "aic": "AIC", "bic": "BIC"}
MOST_FEATURES = 500
MOST_PLAIN = plain_up_to(100)  # points


class ScoredSubset(NamedTuple):
    """One subset on the search's path."""

    chosen: Array
    weights: Array  # the intercept first
    rss: float
    scores: dict[str, float]  # by criterion; lower is better
    trials: Array | None  # the RSS of each move that could have led here

    @property
    def size(self) -> int:
        return int(self.chosen.sum())


@dataclass(frozen=True, eq=False, kw_only=True)
class SelectionModel(Model):
    path: tuple[ScoredSubset, ...]  # so far
    current: ScoredSubset
    done: bool = False

    def predict(self, X: ArrayLike) -> Array:
        return np.asarray(as_rows(X) @ self.current.weights[1:] + self.current.weights[0])


def stepwise(subset: Subset, adding: bool) -> Iterator[tuple[Subset, Array | None]]:
    """Make the one move that leaves the least RSS, until there is none. The first wins a tie."""
    yield subset, None
    while np.isfinite(trials := subset.rss_after(adding)).any():
        best = int(np.argmax(trials <= trials.min() * (1 + TIE)))
        subset = subset.toggled(best)
        yield subset, trials


def information_criteria(rss: float, size: int, rows: int) -> dict[str, float]:
    """−2 ln L of Gaussian noise, up to a constant, plus a penalty for each weight."""
    misfit = rows * float(np.log(max(rss / rows, 1e-300)))
    return {"aic": misfit + 2 * (size + 1), "bic": misfit + float(np.log(rows)) * (size + 1)}


@dataclass(frozen=True, kw_only=True)
class FeatureSelection(Algorithm[SelectionModel]):
    """One step adds or removes one feature. The last goes back to the best size."""

    direction: str = setting(
        "forward", "Search", "Forward starts with no feature, and backward with all of them.",
        choices={"forward": "Forward", "backward": "Backward"},
    )  # fmt: skip
    criterion: str = setting(
        "cv", "Size chosen by", "The size with the lowest value is kept.", choices=CRITERIA
    )
    folds: int = setting(10, "Folds", "The number of folds of cross-validation.", min=2, max=20)
    leak: bool = setting(
        False, "Select outside the folds",
        "A common mistake: search once on all the points, and cross-validate only the weights.",
    )  # fmt: skip

    task = Task.REGRESS

    def search(self, X: Array, y: Array) -> Iterator[tuple[Subset, Array | None]]:
        """Backward starts from as many features as these points can tell apart."""
        start = Subset.empty(X, y)
        if self.direction == "backward":
            for larger, _ in stepwise(start, adding=True):
                start = larger
        return stepwise(start, adding=self.direction == "forward")

    def splits(self, X: Array, y: Array, rng: Rng) -> list[Split]:
        """The rows are sorted before they are dealt, so that their order does not matter."""
        if len(y) < 2:
            return []
        order = np.lexsort([*X.T, y])
        folds = k_fold(np.zeros(len(y)), min(self.folds, len(y)), rng)
        return [Split(order[train], order[test]) for train, test in folds]

    def cross_validate(
        self, X: Array, y: Array, splits: Sequence[Split], most: int | None = None
    ) -> Array:
        """The mean squared error at each size, or at the first `most` that the search visits."""
        if len(y) > MOST_PLAIN and X.size < MOST_CELLS and not (self.leak or most):
            errors = errors_of_all_folds(X, y, splits, self.direction == "forward")
        else:
            errors = self.fold_errors(X, y, splits, most)
        for size in range(1, errors.shape[1]):  # a fold that ran out of features keeps its last fit
            errors[:, size] = np.where(
                np.isnan(errors[:, size]), errors[:, size - 1], errors[:, size]
            )
        return np.asarray(errors.sum(axis=0) / len(y))

    def fold_errors(self, X: Array, y: Array, splits: Sequence[Split], most: int | None) -> Array:
        """Each fold's sum of squared errors at each size, and NaN at a size that it never has."""
        leaked = [each.chosen for each, _ in islice(self.search(X, y), most)] if self.leak else []
        errors = np.full((len(splits), X.shape[1] + 1), np.nan)
        for fold, (train, test) in enumerate(splits):
            if self.leak:
                fits = _refitted(Subset.empty(X[train], y[train]), leaked)
            else:
                searched = islice(self.search(X[train], y[train]), most)
                fits = ((each.chosen, each) for each, _ in searched)
            rows = X[test]
            targets = y[test]
            for chosen, subset in fits:
                weights = subset.weights
                errors[fold, chosen.sum()] = np.sum(
                    (rows @ weights[1:] + weights[0] - targets) ** 2
                )
        return errors

    def steps(
        self, X: ArrayLike, y: Any = None, rng: Rng | None = None
    ) -> Iterator[SelectionModel]:
        X = training_rows(X)
        y = training_targets(y, len(X))
        rows, features = X.shape
        if features > MOST_FEATURES:
            raise InputError(
                f"There are {features:,} features, and the limit is {MOST_FEATURES}. "
                "Leave some out, or use the lasso."
            )
        errors = self.cross_validate(X, y, self.splits(X, y, seeded(rng)))
        path: tuple[ScoredSubset, ...] = ()
        for subset, trials in self.search(X, y):
            size = int(subset.chosen.sum())
            scores = {"cv": float(errors[size]), **information_criteria(subset.rss, size, rows)}
            path = (*path, ScoredSubset(subset.chosen, subset.weights, subset.rss, scores, trials))
            model = SelectionModel(path=path, current=path[-1])
            yield model  # the start, or one feature was added or removed
        best = lowest(path, self.criterion)
        notes = self._notes(path, rows)
        yield replace(model, current=best, done=True, notes=notes)  # the size is chosen

    def _notes(self, path: Sequence[ScoredSubset], rows: int) -> tuple[str, ...]:
        features = len(path[0].chosen)
        notes = []
        if len(path) <= features:
            notes.append(
                f"The search covers sizes up to {len(path) - 1:,}. On these points, any further "
                "feature is constant or a combination of the others."
            )
        if self.criterion != "cv" and 2 * features > rows:
            notes.append("AIC and BIC keep too many features when there are so few points.")
        if self.leak:
            notes.append("The search saw every fold, so the cross-validation error is too low.")
        return tuple(notes)


def _refitted(subset: Subset, path: Sequence[Array]) -> Iterator[tuple[Array, Subset]]:
    for chosen in path:
        subset = subset.changed_to(chosen)
        yield chosen, subset


def lowest(path: Sequence[ScoredSubset], criterion: str) -> ScoredSubset:
    """The smallest of those whose score is the lowest, to within rounding."""
    by_size = sorted(path, key=lambda each: each.size)
    scores = np.array([each.scores[criterion] for each in by_size])
    return by_size[int(np.argmax(scores <= scores.min() + 1e-12 * abs(scores[0])))]


def errors_on_noise(rng: Rng, rows: int, features: int, most: int) -> tuple[Array, Array]:
    """Cross-validation errors by size, selecting inside the folds and outside them.

    The target has a variance of 1 and is unrelated to the features, so no fit can beat 1.
    """
    X = rng.normal(size=(rows, features))
    y = rng.normal(size=rows)
    y = (y - y.mean()) / y.std()
    splits = FeatureSelection().splits(X, y, rng)
    inside = FeatureSelection().cross_validate(X, y, splits, most + 1)
    outside = FeatureSelection(leak=True).cross_validate(X, y, splits, most + 1)
    return inside[: most + 1], outside[: most + 1]
