"""The curse of dimensionality: kNN after columns of pure noise are added to the points.

Every column adds to every squared distance. With many, the sums are all nearly the same, and the
few columns that tell the classes apart are drowned. Weights on the columns can win them back.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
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
    seeded,
    spread,
    training_classes,
    training_rows,
)
from playground.engine.distances import in_blocks
from playground.engine.neighbors.knn import vote
from playground.engine.neighbors.search import cap_note
from playground.engine.settings import setting

LEVELS = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
FOLDS, MOST_VALIDATED = 5, 500


def log_ball_share(dimensions: int) -> float:
    """ln of the share of a cube that its inscribed ball fills: π^(d/2) / (2ᵈ Γ(d/2 + 1))."""
    return dimensions * math.log(math.sqrt(math.pi) / 2) - math.lgamma(dimensions / 2 + 1)


def nearest_rows(queries: Array, points: Array, k: int) -> Array:
    """Shape (queries, k), nearest first. For centered rows, where ‖b‖² − 2a·b keeps its digits."""
    lengths, k, found = np.einsum("ij,ij->i", points, points), min(k, len(points)), []
    for part in in_blocks(len(queries), len(points), 200_000):
        scores = -2 * queries[part] @ points.T
        scores += lengths
        found.append(_least_columns(scores, k))
    return np.concatenate(found)


def _least_columns(scores: Array, k: int) -> Array:
    """In each row, from the least up. It spoils `scores`."""
    if k > 20:
        near = np.sort(np.argpartition(scores, k - 1, axis=1)[:, :k])
        order = np.argsort(np.take_along_axis(scores, near, axis=1), axis=1, kind="stable")
        return np.take_along_axis(near, order, axis=1)
    # A few passes of argmin take less time than one partition.
    rows, near = np.arange(len(scores)), np.empty((len(scores), k), dtype=int)
    for rank in range(k):
        near[:, rank] = scores.argmin(axis=1)
        scores[rows, near[:, rank]] = np.inf
    return near


@lru_cache(maxsize=4)
def _noise(seed: int, training: bool, columns: int, rows: int) -> Array:
    """Drawn column by column, so that adding columns leaves the earlier ones as they were."""
    return np.random.default_rng([seed, training]).normal(size=(columns, rows)).T


def shares_of(labels: Array, classes: int) -> Array:
    return vote(labels, np.full(labels.shape, 1 / labels.shape[1]), classes)


def relevance(X: Array, labels: Array, bins: int = 6) -> Array:
    """How well each column predicts the class alone: the Gini gain of equally full bins of it."""
    edges = np.sort(X, axis=0)[np.arange(1, bins) * len(X) // bins]
    cells = sum(edge <= X for edge in edges) + bins * np.arange(X.shape[1])
    classes = labels.max() + 1
    counts = np.bincount(
        (cells * classes + labels[:, None]).ravel(), minlength=X.shape[1] * bins * classes
    ).reshape(-1, bins, classes)
    purity = ((counts**2).sum(axis=2) / np.maximum(counts.sum(axis=2), 1)).sum(axis=1) / len(X)
    return np.asarray(np.maximum(purity - ((np.bincount(labels) / len(X)) ** 2).sum(), 0))


def weightings(X: Array, labels: Array) -> Iterator[Array]:
    """The candidates: the m most relevant columns, equally or by relevance, and then all alike."""
    scores = relevance(X, labels)
    ranks = np.argsort(np.argsort(-scores, kind="stable"))
    for m in (m for m in (1, 2, 3, 5, 10, 30, 100) if m < X.shape[1]):
        yield (ranks < m) * 1.0
        yield (ranks < m) * np.sqrt(scores / (scores.max() or 1.0))
    yield np.ones(X.shape[1])


def validated_weights(X: Array, labels: Array, k: int, rng: Rng) -> Array:
    """The candidate with the least Brier score in cross-validation.

    It is not told which columns are noise, and relevance is measured anew inside each fold.
    """
    rows, losses = rng.permutation(len(X))[:MOST_VALIDATED], []
    truth = np.eye(labels.max() + 1)[labels]
    for held in np.array_split(rows, min(FOLDS, len(rows))):
        rest, row = np.setdiff1d(rows, held), []
        for weights in weightings(X[rest], labels[rest]):
            used = np.flatnonzero(weights)
            scaled = X[:, used] * weights[used]
            near = nearest_rows(scaled[held], scaled[rest], k)
            row.append(((shares_of(labels[rest][near], truth.shape[1]) - truth[held]) ** 2).sum())
        losses.append(row)
    return list(weightings(X, labels))[int(np.sum(losses, axis=0).argmin())]


@dataclass(frozen=True, eq=False, kw_only=True)
class CurseModel(Classifier):
    """Queries come without the noise columns. The i-th of a batch is given the i-th fresh noise."""

    X: Array
    labels: Array
    k: int
    noise: int  # how many columns of it
    weighted: bool
    seed: int

    def widened(self, X: ArrayLike, training: bool = False) -> Array:
        """Centered and in units of a typical column's spread, with unit noise appended."""
        middle = self.X[0] + (self.X - self.X[0]).mean(axis=0)
        own = (as_rows(X) - middle) * np.sqrt(self.X.shape[1]) / spread(self.X)
        return np.hstack([own, _noise(self.seed, training, self.noise, len(own))])

    @cached_property
    def weights(self) -> Array:
        if not self.weighted:
            return np.ones(self.X.shape[1] + self.noise)
        wide = self.widened(self.X, training=True)
        return validated_weights(wide, self.labels, self.k, np.random.default_rng(self.seed))

    @property
    def points(self) -> Array:
        """The training points as the search sees them."""
        return np.asarray(self.widened(self.X, training=True) * self.weights)

    def neighbors(self, X: ArrayLike) -> Array:
        return nearest_rows(self.widened(X) * self.weights, self.points, self.k)

    def probabilities(self, X: ArrayLike) -> Array:
        return shares_of(self.labels[self.neighbors(X)], len(self.classes))


@dataclass(frozen=True, kw_only=True)
class NoisyKNN(Algorithm[CurseModel]):
    """One step adds more columns of noise, each spread like a typical real one."""

    task = Task.CLASSIFY
    max_points = 5000

    noise_dimensions: int = setting(
        100, "Noise dimensions", "Columns of Gaussian noise added to every point.",
        min=0, max=LEVELS[-1], log=True, slider=(1, LEVELS[-1]),
    )  # fmt: skip
    k: int = setting(
        5, "Neighbors k", "How many of the nearest points vote.", min=1, max=100, log=True
    )
    weighted: bool = setting(
        False, "Weigh the features", "Choose a weight for each column by cross-validation."
    )

    def steps(self, X: Any, y: Any = None, rng: Rng | None = None) -> Iterator[CurseModel]:
        X = training_rows(X)
        classes, labels = training_classes(y, len(X))
        seed, notes = int(seeded(rng).integers(2**32)), cap_note(self.k, len(X))
        if self.weighted and len(X) > MOST_VALIDATED:
            notes += (f"The weights are validated on {MOST_VALIDATED} of the points.",)
        for noise in (*(n for n in LEVELS if n < self.noise_dimensions), self.noise_dimensions):
            yield CurseModel(
                classes=classes, X=X, labels=labels, k=min(self.k, len(X)), noise=noise,
                weighted=self.weighted, seed=seed, notes=notes,
            )  # fmt: skip
