"""Stacking: a meta-learner is fitted to the members' outputs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import Algorithm, Array, Rng, Task, as_rows, seeded
from playground.engine.bayes.discriminant import QDA
from playground.engine.ensembles.team import (
    Ensemble,
    Member,
    OfClasses,
    OfMembers,
    OfNumbers,
    Sample,
    ensemble,
    member_columns,
)
from playground.engine.ensembles.voting import features_setting
from playground.engine.errors import InputError
from playground.engine.evaluation.splits import k_fold
from playground.engine.linear.logistic import LogisticRegression
from playground.engine.neighbors.knn import KNN
from playground.engine.regression.least_squares import LeastSquares
from playground.engine.settings import setting


def meta_features(outputs: Array) -> Array:
    """Of two classes' probabilities, the second says it all."""
    return outputs[:, 1:] if outputs.shape[1] == 2 else outputs


@dataclass(frozen=True, eq=False, kw_only=True)
class Stack(Ensemble):
    meta: Member
    meta_rows: Array  # what the meta-learner was fitted to: a row for each training row

    def member_outputs(self, X: ArrayLike) -> Array:
        return np.hstack([meta_features(each) for each in self.each(as_rows(X))])

    def outputs(self, X: ArrayLike) -> Array:
        return self.meta.outputs(self.member_outputs(X))


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassStack(Stack, OfClasses):
    pass


@dataclass(frozen=True, eq=False, kw_only=True)
class MeanStack(Stack, OfNumbers):
    pass


@dataclass(frozen=True, kw_only=True)
class Stacking(OfMembers[Stack]):
    """One step is one member, with the meta-learner fitted anew."""

    out_of_fold: bool = setting(
        True, "Out-of-fold outputs",
        "Teach the meta-learner with outputs on rows that the member was not fitted to.",
    )  # fmt: skip
    folds: int = setting(
        5, "Folds", "Each row’s outputs come from members fitted to the other folds.",
        min=2, max=20, when={"out_of_fold": (True,)}, advanced=True,
    )  # fmt: skip
    members: tuple[Algorithm[Any], ...] = setting(
        (QDA(), KNN(k=1)), "Members", "The models whose outputs are stacked.", kind="members"
    )
    meta: Algorithm[Any] = setting(
        LogisticRegression(penalty=0.001), "Meta-learner", "What learns from the members’ outputs.",
        kind="member", advanced=True,
    )  # fmt: skip
    features: str = features_setting()

    takes_start = True

    @property
    def learners(self) -> tuple[Algorithm[Any], ...]:
        return self.members

    @property
    def max_points(self) -> int | None:
        return min(filter(None, [super().max_points, self.meta.max_points]))

    def _meta_learner(self) -> tuple[Algorithm[Any], tuple[str, ...]]:
        if self.meta.task is self.task:
            return self.meta, ()
        if self.task is Task.REGRESS:
            return LeastSquares(), ("The members are regressors, so least squares combines them.",)
        note = "The members are classifiers, so logistic regression combines them."
        return LogisticRegression(), (note,)

    def steps(
        self,
        X: ArrayLike,
        y: Any = None,
        rng: Rng | None = None,
        categorical: Sequence[bool] | None = None,
        start: Stack | None = None,
    ) -> Iterator[Stack]:
        """From a `start` with all the members, only the whole stack is made."""
        self.check_members()
        sample, rng = Sample.of(self, X, y, categorical), seeded(rng)
        if self.out_of_fold and len(sample.y) < 2:
            raise InputError("Add 2 points or more.")
        columns = member_columns(self.features, len(self.members), sample.X.shape[1])
        groups = sample.y if sample.class_count else np.zeros(len(sample.y))
        folds = list(k_fold(groups, min(self.folds, len(groups)), rng))
        meta, notes = self._meta_learner()
        fitted: tuple[Member, ...] = ()
        table = np.empty((len(sample.y), 0))
        kinds: tuple[type[Stack], type[Stack]] = ClassStack, MeanStack
        last_meta = start.meta if start and start.size == len(self.members) else None
        for learner, seen in zip(self.members, columns, strict=True):
            fitted += (Member.fit(learner, sample, rng, columns=seen),)
            if self.out_of_fold:
                outputs = np.zeros((len(sample.y), sample.class_count or 1))
                for train, test in folds:
                    blind = Member.fit(learner, sample, rng, train, seen)
                    outputs[test] = blind.outputs(sample.X[test])
            else:
                outputs = fitted[-1].outputs(sample.X)
            table = np.hstack([table, meta_features(outputs)])
            if last_meta and len(fitted) < len(self.members):
                continue
            stacked = Sample(table, sample.y, sample.classes, (False,) * table.shape[1])
            yield ensemble(
                kinds, sample, parts=fitted, size=len(fitted), meta_rows=table, notes=notes,
                meta=Member.fit(meta, stacked, rng, start=last_meta),
            )  # fmt: skip
