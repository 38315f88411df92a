"""k-means: assign each point to its nearest center, move each center to its points' mean.

Neither half can raise the cost, WSS = Σ ‖xᵢ − center(xᵢ)‖², so the loop ends. Under the L1
metric the best center is the median, and the same loop is k-medians.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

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
)
from playground.engine.clustering.starts import (
    StartSettings,
    chosen_rows,
    entries,
    first_lowest,
    limit_note,
)
from playground.engine.distances import first_least, minkowski_distances, squared_distances
from playground.engine.errors import InputError
from playground.engine.metrics import cluster_means
from playground.engine.settings import setting

MOST_CLUSTERS = 20


def point_costs(X: Array, centers: Array, metric: str) -> Array:
    """What each point would cost at each center, shape (points, k)."""
    # A few long rows are found much faster than many short ones.
    return (
        minkowski_distances(centers, X, 1) if metric == "l1" else squared_distances(centers, X)
    ).T


def assign(costs: Array) -> Array:
    """Each point goes to its nearest center, or to the first of them in a tie."""
    return first_least(costs).astype(np.int16)


def move(X: Array, labels: Array, k: int, metric: str) -> Array:
    """Each center goes to the mean of its points, or under L1 to their median. NaN if empty."""
    centers = cluster_means(X, labels, k)
    if metric == "l1":
        for cluster in np.unique(labels):
            centers[cluster] = np.median(X[labels == cluster], axis=0)
    return centers


def reseed(X: Array, centers: Array, metric: str) -> tuple[int, ...]:
    """Put each empty cluster's center on the worst-served point. Returns those clusters."""
    empty = np.flatnonzero(np.isnan(centers[:, 0]))
    for cluster in empty:
        placed = centers[~np.isnan(centers[:, 0])]
        centers[cluster] = X[point_costs(X, placed, metric).min(axis=1).argmax()]
    return tuple(empty.tolist())


def total_cost(costs: Array, labels: Array) -> float:
    """The sum of each point's cost at its own center."""
    return float(costs[np.arange(len(costs)), labels].sum())


@dataclass(frozen=True, eq=False, kw_only=True)
class KMeansModel(Model):
    centers: Array  # (k, features)
    labels: Array  # each training point's cluster, or −1 before it has one
    moved_by: Array  # the labels that the latest move went by, or −1 before the first
    metric: str
    phase: Literal["start", "assign", "move"]
    cost: float | None = None
    changed: int = 0  # points that switched cluster in an assignment
    reseeded: tuple[int, ...] = ()  # empty clusters that a move sent to a far point
    converged: bool = False

    def predict(self, X: ArrayLike) -> Array:
        """The nearest center; the first of them in a tie."""
        return assign(point_costs(as_rows(X), self.centers, self.metric)).astype(int)

    def distances(self, A: Array, B: Array) -> Array:
        """Between points, in the model's metric."""
        return minkowski_distances(A, B, 1 if self.metric == "l1" else 2)


@dataclass(frozen=True, kw_only=True)
class KMeans(StartSettings, Algorithm[KMeansModel]):
    """One step is an assignment or a move. With restarts, the steps are those of the best run."""

    k: int = setting(
        3, "Clusters k", "How many clusters to look for.",
        min=1, max=MOST_CLUSTERS, when={"init": ("random", "k-means++", "manual")},
    )  # fmt: skip
    init: str = setting(
        "k-means++", "Start",
        "Where the centers begin: at random points, spread out by k-means++, at typed coordinates, "
        "at points that you choose, or at the means of clusters that you give.",
        choices={
            "random": "Random", "k-means++": "k-means++", "manual": "By hand",
            "points": "Chosen points", "labels": "Given labels",
        },
    )  # fmt: skip
    points: str = setting(
        "", "Starting points",
        "One point for each cluster, by its name or its row number, like A, D, G or 1, 4, 7.",
        max=2000, when={"init": ("points",)},
    )  # fmt: skip
    labels: tuple[float, ...] = setting(
        (), "Starting labels",
        "The cluster of each training row, in order and numbered from 1, like 1, 2, 1, 2.",
        kind="numbers", min=1, max=MOST_CLUSTERS, when={"init": ("labels",)},
    )  # fmt: skip
    restarts: int = setting(
        5, "Restarts", "How many starts to try. The timeline shows the best.",
        min=1, max=100, log=True, when={"init": ("random", "k-means++")},
    )  # fmt: skip
    metric: str = setting(
        "l2", "Metric", "With L1 the centers are medians, which outliers barely move.",
        choices={"l2": "L2", "l1": "L1"},
    )  # fmt: skip
    max_iterations: int = setting(
        300, "Most iterations", "The limit on rounds of assigning and moving.",
        min=1, max=10_000, log=True, advanced=True,
    )  # fmt: skip

    task = Task.CLUSTER
    takes_start = True
    starts = ("centers", "points", "labels")

    def __post_init__(self) -> None:
        super().__post_init__()
        chosen = entries(self.points)
        if len(chosen) > MOST_CLUSTERS:
            raise InputError(f"Choose at most {MOST_CLUSTERS} starting points, not {len(chosen)}.")
        for entry in chosen:
            if chosen.count(entry) > 1:
                raise InputError(f"The starting point “{entry}” is listed twice.")
        for label in self.labels:
            if not label.is_integer():
                raise InputError(f"A starting label must be a whole number, not {label:g}.")
        if unused := set(range(1, int(max(self.labels, default=0)))) - set(self.labels):
            raise InputError(f"No row has the starting label {min(unused)}. Skip no number.")

    @property
    def by_hand(self) -> bool:
        typed = {"manual": self.centers, "points": entries(self.points), "labels": self.labels}
        return bool(typed.get(self.init))

    def steps(
        self, X: ArrayLike, y: Any = None, rng: Rng | None = None, start: KMeansModel | None = None
    ) -> Iterator[KMeansModel]:
        X = training_rows(X)
        rng = seeded(rng)
        if self.by_hand and self.init != "manual":
            centers, labels = self._given_start(X)
            if start is not None and start.centers.shape == centers.shape:
                centers = start.centers
                labels = None
            yield from self._lloyd(X, centers, (), labels)
            return
        if start is not None and self.can_start_from(start.centers.shape, X):
            starts = [(start.centers, self.notes_for(len(start.centers)))]
        else:
            tries = self.restarts if self.init in ("random", "k-means++") else 1
            starts = [self.starting_centers(X, rng) for _ in range(tries)]
        best = starts[0]
        if len(starts) > 1:
            costs = np.array([deque(self._lloyd(X, *each), maxlen=1)[0].cost for each in starts])
            best = starts[first_lowest(costs)]
        yield from self._lloyd(X, *best)

    def notes_for(self, centers: int) -> tuple[str, ...]:
        notes = super().notes_for(centers)
        if self.init in ("points", "labels"):
            notes += (f"Type the starting {self.init}. Until then, k-means++ places the centers.",)
        return notes

    def _given_start(self, X: Array) -> tuple[Array, Array | None]:
        """The centers, and the labels if they are what was given."""
        if self.init == "points":
            return X[chosen_rows(self.points, len(X))], None
        if len(self.labels) != len(X):
            raise InputError(
                f"The starting labels need one entry for each training row: {len(X):,}, "
                f"not {len(self.labels):,}."
            )
        labels = np.array(self.labels, dtype=np.int16) - 1
        return move(X, labels, int(labels.max()) + 1, self.metric), labels

    def _lloyd(
        self, X: Array, centers: Array, notes: tuple[str, ...], labels: Array | None = None
    ) -> Iterator[KMeansModel]:
        columns = np.asfortranarray(X)  # means are summed a feature at a time
        cost = None if labels is None else total_cost(point_costs(X, centers, self.metric), labels)
        if labels is None:
            labels = np.full(len(X), -1, dtype=np.int16)
        model = KMeansModel(
            phase="start", centers=centers, labels=labels, moved_by=labels, metric=self.metric,
            cost=cost, notes=notes,
        )  # fmt: skip
        yield model
        costs = point_costs(X, centers, self.metric)
        for iteration in range(self.max_iterations + 1):
            labels = assign(costs)
            changed = int(np.count_nonzero(labels != model.labels))
            model = replace(
                model, phase="assign", labels=labels, cost=float(costs.min(axis=1).sum()),
                changed=changed, reseeded=(), converged=not changed,
            )  # fmt: skip
            if changed and iteration == self.max_iterations:
                model = replace(model, notes=(*notes, limit_note(iteration)))
            yield model
            if not changed or iteration == self.max_iterations:
                return

            centers = move(columns, labels, len(centers), self.metric)
            reseeded = reseed(X, centers, self.metric)
            costs = point_costs(X, centers, self.metric)
            model = replace(
                model, phase="move", centers=centers, moved_by=labels,
                cost=total_cost(costs, labels), changed=0, reseeded=reseeded,
            )  # fmt: skip
            yield model
