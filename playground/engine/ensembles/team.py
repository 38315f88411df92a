"""The fitted members of an ensemble, and what every ensemble asks of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import (
    Algorithm,
    Array,
    Model,
    Rng,
    Task,
    as_rows,
    training_classes,
    training_rows,
    training_targets,
)
from playground.engine.ensembles.grove import Grove
from playground.engine.errors import InputError

M = TypeVar("M", covariant=True)
MOST_REMEMBERED = 4_000_000


@dataclass(frozen=True, eq=False)
class Sample:
    """A checked training table. With classes, `y` holds indices into them."""

    X: Array
    y: Array
    classes: Array | None
    categorical: tuple[bool, ...]

    @classmethod
    def of(
        cls,
        algorithm: Algorithm[Any],
        X: ArrayLike,
        y: Any,
        categorical: Sequence[bool] | None = None,
    ) -> "Sample":
        X = training_rows(X, missing=algorithm.takes_missing)
        flags = (False,) * X.shape[1] if categorical is None else tuple(categorical)
        if algorithm.task is Task.REGRESS:
            return cls(X, training_targets(y, len(X)), None, flags)
        classes, codes = training_classes(y, len(X))
        return cls(X, codes, classes, flags)

    @property
    def class_count(self) -> int:
        return 0 if self.classes is None else len(self.classes)

    def misses(self, outputs: Array, y: Array) -> Array:
        """For each row, 1 if these outputs get its class wrong, or their residual."""
        return np.asarray(
            1.0 * (outputs.argmax(-1) != y) if self.class_count else outputs[..., 0] - y
        )


@dataclass(frozen=True, eq=False)
class Unanimous:
    """Stands in for a classifier whose sample held one class only."""

    label: int

    def predict(self, X: Array) -> Array:
        return np.full(len(X), self.label)


@dataclass(frozen=True, eq=False)
class Member:
    model: Any
    class_count: int  # 0 for a regressor
    columns: tuple[int, ...] | None = None  # the features that it sees, if not all

    @classmethod
    def fit(
        cls,
        algorithm: Algorithm[Any],
        sample: Sample,
        rng: Rng,
        rows: Array | slice = slice(None),
        columns: tuple[int, ...] | None = None,
    ) -> "Member":
        X, y = sample.X[rows], sample.y[rows]
        seen = range(X.shape[1]) if columns is None else columns
        if sample.class_count and (y == y[0]).all():
            return cls(Unanimous(int(y[0])), sample.class_count)
        extras: dict[str, Any] = {}
        if algorithm.takes_categories:
            extras["categorical"] = tuple(sample.categorical[column] for column in seen)
        return cls(algorithm.fit(X[:, seen], y, rng, **extras), sample.class_count, columns)

    def outputs(self, X: Array) -> Array:
        """A number, or a probability for each class. A model without any gives its class 1."""
        X = X if self.columns is None else X[:, self.columns]
        if not self.class_count:
            return np.reshape(self.model.predict(X), (-1, 1))
        if not hasattr(self.model, "probabilities"):
            return np.eye(self.class_count).take(np.asarray(self.model.predict(X), int), axis=0)
        given: Array = self.model.probabilities(X)
        if given.shape[1] == self.class_count:
            return given
        outputs = np.zeros((len(X), self.class_count))
        outputs[:, self.model.classes] = given
        return outputs


@dataclass(frozen=True, eq=False)
class Team:
    """Members of any kind, with the same methods as a `Grove`."""

    members: tuple[Member, ...]

    def __len__(self) -> int:
        return len(self.members)

    def only(self, members: slice) -> "Team":
        return replace(self, members=self.members[members])

    def each(self, X: Array) -> Iterator[Array]:
        return (member.outputs(X) for member in self.members)

    def total(self, X: Array) -> Array:
        return np.asarray(sum(self.each(X)))


# These two are kept for the newest ensembles only. Kept on each step, they would fill the memory.


@lru_cache(maxsize=2)
def _joined(parts: tuple[Any, ...]) -> Grove | Team:
    if not parts or isinstance(parts[0], Member):
        return Team(parts)
    return parts[0] if len(parts) == 1 else Grove.joined(parts)


@lru_cache(maxsize=2)
def _training_outputs(parts: tuple[Any, ...], sample: Sample) -> Array:
    """Accuracy, out-of-bag error and correlations all ask for these."""
    outputs = np.array(list(_joined(parts).each(sample.X)))
    outputs.setflags(write=False)
    return outputs


@dataclass(frozen=True, eq=False, kw_only=True)
class Ensemble(Model):
    """The first `size` members of `parts`. Steps share their parts, and join them on demand."""

    sample: Sample
    parts: tuple[Grove, ...] | tuple[Member, ...]
    size: int

    @property
    def team(self) -> Grove | Team:
        return _joined(self.parts).only(slice(self.size))

    def _remembers(self, X: Array) -> bool:
        own = self.sample.X
        cells = len(own) * max(1, self.sample.class_count) * len(_joined(self.parts))
        return cells <= MOST_REMEMBERED and X.shape == own.shape and bool((own == X).all())

    def each(self, X: Array) -> Iterator[Array]:
        """Each member's outputs in turn."""
        if self._remembers(X):
            return iter(_training_outputs(self.parts, self.sample)[: self.size])
        return self.team.each(X)

    def from_total(self, total: Array, size: int) -> Array:
        """The ensemble's outputs from the sum of so many members' outputs: by default the mean."""
        return total / size

    def outputs(self, X: ArrayLike) -> Array:
        """Shape (points, classes), or (points, 1) for a number."""
        X = as_rows(X)
        if self._remembers(X):
            total = _training_outputs(self.parts, self.sample)[: self.size].sum(axis=0)
            return self.from_total(total, self.size)
        return self.from_total(self.team.total(X), self.size)

    def staged(self, X: Array) -> Iterator[Array]:
        """The outputs after each member has joined."""
        total: Any = 0.0
        for size, outputs in enumerate(self.each(X), 1):
            total = total + outputs
            yield self.from_total(total, size)


@dataclass(frozen=True, kw_only=True)
class OfMembers(Algorithm[M]):
    """An ensemble of other algorithms, which answers for them."""

    @property
    def learners(self) -> tuple[Algorithm[Any], ...]:
        raise NotImplementedError

    @property
    def task(self) -> Task:
        return self.learners[0].task if self.learners else Task.CLASSIFY

    @property
    def takes_categories(self) -> bool:
        return all(learner.takes_categories for learner in self.learners)

    @property
    def takes_missing(self) -> bool:
        return all(learner.takes_missing for learner in self.learners)

    @property
    def max_points(self) -> int | None:
        return min([20_000, *(each.max_points for each in self.learners if each.max_points)])

    def check_members(self) -> None:
        tasks = {learner.task for learner in self.learners}
        if tasks not in ({Task.CLASSIFY}, {Task.REGRESS}):
            raise InputError("The members must be all classifiers or all regressors. Change one.")


def member_columns(text: str, members: int, features: int) -> list[tuple[int, ...] | None]:
    """From “1; 2, 3; all”: the columns that each member sees, or None for all of them."""
    found: list[tuple[int, ...] | None] = []
    for part in (text.split(";") + [""] * members)[:members]:
        words = part.replace(",", " ").lower().split()
        if words in ([], ["all"]):
            found.append(None)
        elif all(
            word.isdecimal() and len(word) < 9 and 0 < int(word) <= features for word in words
        ):
            found.append(tuple(sorted({int(word) - 1 for word in words})))
        else:
            raise InputError(
                f"A member’s features must be “all” or numbers from 1 to {features}, not "
                f"“{part.strip()[:40]}”. Part the members with semicolons: 1; all."
            )
    return found
