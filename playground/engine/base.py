"""What every algorithm and every model has in common."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from enum import Enum
from typing import Any, ClassVar, Generic, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playground.engine.brief import BriefAlgorithm, BriefModel
from playground.engine.errors import InputError
from playground.engine.frames import taking_tables
from playground.engine.settings import Settings

Array: TypeAlias = NDArray[Any]
Rng: TypeAlias = np.random.Generator
M = TypeVar("M", covariant=True)

POSITIVE_NAMES = ("+", "yes", "true", "positive", "pos")


class Task(Enum):
    """What an algorithm learns from."""

    CLASSIFY = "classify"  # points and their classes
    REGRESS = "regress"  # points and a number for each
    CLUSTER = "cluster"  # points alone, to be grouped
    DESCRIBE = "describe"  # points alone, for anything else: a density, a projection
    OTHER = "other"  # no table of points: a coin, a picture, baskets


def freeze_arrays(holder: object) -> None:
    for value in holder.__dict__.values():
        if isinstance(value, np.ndarray):
            value.setflags(write=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class Model(BriefModel):
    """The immutable state of an algorithm after one step. Its arrays are read-only."""

    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        freeze_arrays(self)

    @property
    def automatic(self) -> dict[str, float]:
        """The numbers in use for settings that can be "auto", by the settings' names."""
        return {}


@dataclass(frozen=True, eq=False, kw_only=True)
class Classifier(Model):
    """A model of classes. A subclass defines `probabilities` or `scores`.

    Both return shape (points, classes), with columns in the order of `classes`. A model whose
    probabilities can round to 0 or 1 also defines `logits`: their logarithms, up to a constant
    for each row. Points are ranked by those.
    """

    classes: Array

    def scores(self, X: ArrayLike) -> Array:
        """How strongly each class is favored. A lead of 2 counts as full confidence."""
        probabilities = getattr(self, "probabilities", None)
        if probabilities is None:
            raise NotImplementedError("A classifier defines `scores` or `probabilities`.")
        return np.asarray(probabilities(X))

    def predict(self, X: ArrayLike) -> Array:
        """The best-scoring class; the first of them in a tie."""
        return np.asarray(self.classes[self.scores(X).argmax(axis=1)])


@dataclass(frozen=True, kw_only=True)
class Algorithm(Settings, BriefAlgorithm, Generic[M]):
    """An algorithm is its settings. `steps` yields a model after each meaningful move.

    Each `takes_…` promises that `steps` accepts one more keyword argument. They are
    properties so that an ensemble can answer for its members; a plain class attribute
    overrides one.
    """

    # The settings that give its first model, and so must suit the data and its other settings.
    starts: ClassVar[tuple[str, ...]] = ()

    def check_start(self, X: Any) -> None:
        """Raise InputError for a newly typed start that `steps` would use only in part."""

    def __init_subclass__(cls, **named: Any) -> None:
        """Every algorithm takes data frames, with no word about them in its own `steps`."""
        super().__init_subclass__(**named)
        if "steps" in vars(cls):
            cls.steps = taking_tables(cls.steps)  # type: ignore[method-assign]

    @property
    def task(self) -> Task:
        return Task.OTHER

    @property
    def takes_points(self) -> bool:
        """X has a row for each point and a column for each feature."""
        return self.task is not Task.OTHER

    @property
    def takes_weights(self) -> bool:
        """`weights=`: one non-negative weight per row."""
        return False

    @property
    def takes_categories(self) -> bool:
        """`categorical=`: one flag per column. A flagged column holds codes 0, 1, 2, …"""
        return False

    @property
    def takes_start(self) -> bool:
        """`start=`: a model to carry on from, which is yielded first.

        It was fitted to the same rows and classes, but positions and settings may have changed.
        """
        return False

    @property
    def takes_missing(self) -> bool:
        """X may hold NaN."""
        return False

    @property
    def max_points(self) -> int | None:
        """The stated cap of an algorithm whose cost grows faster than its data."""
        return None

    def held_fixed(self, X: Array) -> Self:
        """With whatever it would work out from the points settled by these, members included."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        for name, value in values.items():
            if isinstance(value, Algorithm):
                values[name] = value.held_fixed(X)
            elif isinstance(value, tuple) and value and isinstance(value[0], Algorithm):
                values[name] = tuple(member.held_fixed(X) for member in value)
        return replace(self, **values | self.settled_by(X))

    def steps(self, X: Any, y: Any = None, rng: Rng | None = None) -> Iterator[M]:
        raise NotImplementedError

    def fit(self, X: Any = None, y: Any = None, rng: Rng | None = None, **extras: Any) -> M:
        """The last of `steps`."""
        return deque(self.steps(X, y, rng, **extras), maxlen=1)[0]


def seeded(rng: Rng | None) -> Rng:
    """The given generator, or a fixed one, so that a fit without one is repeatable."""
    return np.random.default_rng(0) if rng is None else rng


def without_rounding(sums: Array, magnitudes: Array) -> Array:
    """0 where terms whose sizes add up to `magnitudes` have canceled, leaving only rounding."""
    return np.where(np.abs(sums) < 1e-14 * magnitudes, 0.0, sums)


def as_rows(X: ArrayLike) -> Array:
    """X as floats of shape (points, features). A flat list is one feature."""
    rows = np.asarray(X, dtype=float)
    return rows[:, None] if rows.ndim == 1 else rows


def training_rows(X: ArrayLike, *, at_least: int = 1, missing: bool = False) -> Array:
    """A checked, read-only copy of the training points."""
    try:
        rows = as_rows(X).copy()
    except (TypeError, ValueError):
        raise InputError("X must be a table of numbers, with one row per point.") from None
    if rows.ndim != 2:
        raise InputError("X must be a table of numbers, with one row per point.")
    if len(rows) < at_least:
        raise InputError("Add some points." if at_least == 1 else f"Add {at_least} points or more.")
    if np.isinf(rows).any() or (not missing and np.isnan(rows).any()):
        raise InputError("X has missing or infinite values. Leave those rows out.")
    rows.setflags(write=False)
    return rows


def positive_class(classes: Sequence[Any]) -> int:
    """The index of the positive class: of two, the one whose name says so, or else the last."""
    named = [i for i, name in enumerate(classes) if str(name).casefold() in POSITIVE_NAMES]
    return named[0] if len(classes) == 2 and len(named) == 1 else len(classes) - 1


def training_classes(y: ArrayLike, rows: int, *, at_least: int = 2) -> tuple[Array, Array]:
    """The classes and each row's index among them. They are sorted, but the positive is last."""
    if np.shape(y) != (rows,):
        raise InputError(f"y must hold one class for each of the {rows} points.")
    classes, codes = np.unique(np.asarray(y), return_inverse=True)
    if len(classes) < at_least:
        raise InputError("Add points of a second class.")
    if len(classes) == 2 and positive_class(classes.tolist()) == 0:
        return classes[::-1], 1 - codes
    return classes, codes


def training_targets(y: ArrayLike, rows: int) -> Array:
    """A checked copy of a regression's targets."""
    try:
        targets = np.array(y, dtype=float)
    except (TypeError, ValueError):
        raise InputError("y must hold numbers.") from None
    if targets.shape != (rows,) or not np.isfinite(targets).all():
        raise InputError(f"y must hold one finite number for each of the {rows} points.")
    return targets


def spread(X: Array) -> float:
    """The root mean squared distance from the mean, or 1: the unit for floors and tolerances."""
    return float(np.sqrt((X - X[:1]).var(axis=0).sum())) or 1.0
