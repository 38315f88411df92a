"""Anomaly detection: four scores of how unusual a point is. A larger score is more unusual."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playground.engine import gaussians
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
from playground.engine.density.isolation import SAMPLE_SIZE, average_path_lengths, grow_forest
from playground.engine.fast.nearest_rows import query_tree
from playground.engine.settings import setting
from playground.engine.trees.flat_trees import FlatTrees

METHODS = {
    "gaussian": "Gaussian",
    "knn": "k-NN distance",
    "lof": "Local outlier factor",
    "isolation": "Isolation forest",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Detector(Model):
    """A subclass defines `scores` and `usual_threshold`."""

    method: str
    X: Array

    def scores(self, X: ArrayLike) -> Array:
        raise NotImplementedError

    @property
    def usual_threshold(self) -> float:
        raise NotImplementedError

    @cached_property
    def training_scores(self) -> Array:
        return self.scores(self.X)

    @property
    def flagged(self) -> Array:
        """Which training points are anomalies at the usual threshold."""
        return self.training_scores > self.usual_threshold

    @property
    def automatic(self) -> dict[str, float]:
        return {f"{self.method}_threshold": self.usual_threshold}

    def predict(self, X: ArrayLike, threshold: float | None = None) -> Array:
        """True for an anomaly: a point whose score is above the threshold."""
        return self.scores(X) > (self.usual_threshold if threshold is None else threshold)


@dataclass(frozen=True, eq=False, kw_only=True)
class GaussianDetector(Detector):
    mean: Array
    covariance: Array

    def whitened(self, X: ArrayLike) -> Array:
        return np.asarray((as_rows(X) - self.mean) @ gaussians.whitener(self.covariance))

    def scores(self, X: ArrayLike) -> Array:
        """The Mahalanobis distance, √((x − μ)ᵀ Σ⁻¹ (x − μ))."""
        return np.asarray(np.linalg.norm(self.whitened(X), axis=1))

    @property
    def usual_threshold(self) -> float:
        """The distance beyond which 1% of a Gaussian sample lies, from its own fit.

        A point pulls the fit toward itself: d² / (N − 1) has a beta distribution (Wilks, 1963).
        """
        from scipy.special import betaincinv

        N = len(self.X)
        # The mean squared distance is the number of directions in which the points vary.
        D = max(1, round(float(np.mean(self.training_scores**2))))
        if N <= D + 1:  # all the points are equally far, so none stands out
            return float(np.sqrt(N))
        return float(np.sqrt((N - 1) * betaincinv(D / 2, (N - D - 1) / 2, 0.99)))


class OtherPoints:
    """The k nearest training points. A point is never its own neighbor."""

    def __init__(self, X: Array, k: int) -> None:
        from scipy.spatial import KDTree

        self.k = k
        self._order = np.lexsort(X.T)  # so that the order of the rows does not settle ties
        self._tree = KDTree(X[self._order])

    def of(self, X: Array) -> tuple[Array, Array]:
        """Their distances and their indices, nearest first. Both have shape (points, k)."""
        distances, found = query_tree(self._tree, X, self.k + 1)
        itself = distances[:, :1] == 0
        distances = np.where(itself, distances[:, 1:], distances[:, :-1])
        return distances, self._order[np.where(itself, found[:, 1:], found[:, :-1])]


def past_copies(X: Array, k_distances: Array) -> Array:
    """A k-distance of 0 becomes the distance to the nearest point that is no copy, or else 1."""
    if k_distances.all():
        return k_distances
    distinct, which = np.unique(X, axis=0, return_inverse=True)
    if len(distinct) == 1:
        return np.ones(len(X))
    gaps = OtherPoints(distinct, 1).of(distinct)[0][which.ravel(), 0]
    return np.where(k_distances > 0, k_distances, gaps)


@dataclass(frozen=True, eq=False, kw_only=True)
class NeighborDetector(Detector):
    neighbors: OtherPoints

    @property
    def automatic(self) -> dict[str, float]:
        return super().automatic | {"k": self.neighbors.k}


@dataclass(frozen=True, eq=False, kw_only=True)
class DistanceDetector(NeighborDetector):
    def scores(self, X: ArrayLike) -> Array:
        """The distance to the k-th nearest neighbor."""
        return self.neighbors.of(as_rows(X))[0][:, -1]

    @property
    def usual_threshold(self) -> float:
        """Three interquartile ranges above the upper quartile (Tukey's outer fence)."""
        lower, upper = np.percentile(past_copies(self.X, self.training_scores), [25, 75])
        # Evenly spaced points have hardly any range, and their ends are no anomalies.
        return float(max(upper + 3 * (upper - lower), 2 * upper))


def reachability_density(distances: Array, k_distances: Array) -> Array:
    """lrd(x) = 1 / the mean over its neighbors o of max(d(x, o), the k-distance of o)."""
    return np.asarray(1 / np.maximum(distances, k_distances).mean(axis=1))


@dataclass(frozen=True, eq=False, kw_only=True)
class LocalDetector(NeighborDetector):
    k_distances: Array  # of the training points
    densities: Array  # their local reachability densities

    def scores(self, X: ArrayLike) -> Array:
        """LOF(x) = the mean density of its neighbors / its own density."""
        distances, nearest = self.neighbors.of(as_rows(X))
        own = reachability_density(distances, self.k_distances[nearest])
        return np.asarray(self.densities[nearest].mean(axis=1) / own)

    @property
    def usual_threshold(self) -> float:
        """Half as dense as its neighbors."""
        return 2.0


@dataclass(frozen=True, eq=False, kw_only=True)
class IsolationDetector(Detector):
    forest: FlatTrees

    @property
    def usual_length(self) -> float:
        """c(n), for the n points that a tree was grown on."""
        return float(average_path_lengths(min(len(self.X), SAMPLE_SIZE))[-1])

    def of_total(self, total: Array) -> Array:
        """s = 2^(−mean path length / c(n)), from the sum of the trees' path lengths."""
        return np.asarray(np.exp2(-total / len(self.forest) / self.usual_length))

    def scores(self, X: ArrayLike) -> Array:
        return self.of_total(self.forest.total(as_rows(X))[:, 0])

    @property
    def usual_threshold(self) -> float:
        """A point whose paths have the average length scores 0.5."""
        return 0.6


@dataclass(frozen=True, kw_only=True)
class AnomalyDetection(Algorithm[Detector]):
    """A step of the isolation forest is one more level of its trees. The others have one step."""

    method: str = setting("lof", "Method", "How a point’s score is found.", choices=METHODS)
    k: int | None = setting(
        None, "Neighbors k",
        "A group of more than k anomalies looks normal to its own members. Auto is 10, or half "
        "of the points if that is fewer.",
        kind="int", min=1, max=100, log=True, none="auto", when={"method": ("knn", "lof")},
    )  # fmt: skip
    trees: int = setting(
        100, "Trees", "More trees make the scores depend less on chance.",
        min=1, max=500, log=True, when={"method": ("isolation",)},
    )  # fmt: skip

    task = Task.DESCRIBE

    @property
    def max_points(self) -> int | None:
        return 10_000 if self.method in ("knn", "lof") else None

    def steps(self, X: ArrayLike, y: Any = None, rng: Rng | None = None) -> Iterator[Detector]:
        X = training_rows(X, at_least=2)
        if self.method == "gaussian":
            yield self.gaussian(X)  # fit one Gaussian by maximum likelihood
        elif self.method == "knn":
            yield self.knn_distance(X)  # find each point's k nearest neighbors
        elif self.method == "lof":
            yield self.local_outlier_factor(X)  # find each point's local density
        else:
            for forest in grow_forest(X, self.trees, seeded(rng)):
                yield IsolationDetector(method="isolation", X=X, forest=forest)  # cut every node

    def gaussian(self, X: Array) -> GaussianDetector:
        mean, covariance = gaussians.mean_and_covariance(X)
        covariance, raised = gaussians.floored(covariance, gaussians.floor_units(X))
        notes = ("The points do not vary in some direction, which was given a tiny variance.",)
        return GaussianDetector(
            method="gaussian", X=X, mean=mean, covariance=covariance, notes=notes * raised
        )

    def knn_distance(self, X: Array) -> DistanceDetector:
        wanted = self.k or min(10, len(X) // 2)
        k = min(wanted, len(X) - 1)
        notes = (f"k is capped at {k}, the number of other points. Lower it.",) * (k < wanted)
        return DistanceDetector(method="knn", X=X, neighbors=OtherPoints(X, k), notes=notes)

    def local_outlier_factor(self, X: Array) -> LocalDetector:
        knn = self.knn_distance(X)
        distances, nearest = knn.neighbors.of(X)
        k_distances = past_copies(X, distances[:, -1])  # or copies would have an infinite density
        densities = reachability_density(distances, k_distances[nearest])
        return LocalDetector(
            method="lof", X=X, neighbors=knn.neighbors, k_distances=k_distances,
            densities=densities, notes=knn.notes,
        )  # fmt: skip
