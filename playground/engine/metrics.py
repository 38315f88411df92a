"""Scores for classifiers, regressors and clusterings. An undefined score is None."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from playground.engine.base import Array
from playground.engine.distances import in_blocks, minkowski_distances

Distances = Callable[[Array, Array], Array]  # between every row of one table and of another


def _ratio(top: Any, bottom: Any) -> float | None:
    return float(top / bottom) if bottom else None


def confusion_matrix(truth: Array, predicted: Array, classes: int) -> Array:
    """Counts, with a row per true class and a column per predicted class."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


def rates(confusion: Array, positive: int) -> dict[str, float | None]:
    """Precision, recall, specificity and F1 of one class against the rest."""
    hits = confusion[positive, positive]
    said = confusion[:, positive].sum()
    actual = confusion[positive].sum()
    total = confusion.sum()
    return {
        "precision": _ratio(hits, said),
        "recall": _ratio(hits, actual),
        "specificity": _ratio(total - actual - said + hits, total - actual),
        "f1": _ratio(2 * hits, said + actual),
    }


def macro_average(values: list[float | None]) -> float | None:
    """The mean over the classes for which a score is defined."""
    defined = [value for value in values if value is not None]
    return _ratio(sum(defined), len(defined))


def macro_rates(confusion: Array) -> dict[str, float | None]:
    """The rates averaged over the classes. One that is never predicted has precision 0."""
    each = [rates(confusion, index) for index in range(len(confusion))]
    for index, found in enumerate(each):
        if found["precision"] is None and confusion[index].any():
            found["precision"] = 0.0
    return {name: macro_average([found[name] for found in each]) for name in each[0]}


def log_odds(logits: Array, positive: int) -> Array:
    """ln p / (1 − p) for one class against the rest, without ever rounding p."""
    others = np.logaddexp.reduce(np.delete(logits, positive, axis=1), axis=1)
    with np.errstate(invalid="ignore"):
        odds = logits[:, positive] - others
    return np.where(np.isnan(odds), 0.0, odds)


@dataclass(frozen=True, eq=False)
class Roc:
    """What happens at each threshold, from "nothing is positive" down to the lowest score."""

    thresholds: Array
    true_positives: Array
    false_positives: Array

    @property
    def true_positive_rate(self) -> Array:
        return np.asarray(self.true_positives / self.true_positives[-1])

    @property
    def false_positive_rate(self) -> Array:
        return np.asarray(self.false_positives / self.false_positives[-1])

    @property
    def precision(self) -> Array:
        """Precision at each threshold. The first, where nothing is positive, repeats the next."""
        precision = self.true_positives[1:] / (self.true_positives + self.false_positives)[1:]
        return np.concatenate([precision[:1], precision])

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.true_positive_rate, self.false_positive_rate))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.true_positive_rate) @ self.precision[1:])


def roc(is_positive: Array, scores: Array) -> Roc | None:
    """The ROC curve, or None without both kinds of point. Equal scores move as one."""
    if is_positive.all() or not is_positive.any():
        return None
    order = np.argsort(-scores)
    ranked = scores[order]
    ends = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
    true_positives = np.cumsum(is_positive[order])[ends]
    return Roc(
        np.append(np.inf, ranked[ends]),
        np.append(0, true_positives),
        np.append(0, ends + 1 - true_positives),
    )


def calibration(is_positive: Array, probability: Array, bins: int = 10) -> tuple[Array, ...]:
    """For each occupied bin of probability: its mean, the share of positives and the count."""
    which = np.minimum((probability * bins + 1e-9).astype(int), bins - 1)
    counts = np.bincount(which)
    used = counts > 0
    means = [np.bincount(which, each)[used] / counts[used] for each in (probability, is_positive)]
    return means[0], means[1], counts[used]


def regression_metrics(truth: Array, predicted: Array) -> dict[str, float | None]:
    errors = truth - predicted
    a = _deviations(truth)
    b = _deviations(predicted)
    unexplained = _ratio(errors @ errors, a @ a)
    pearson = _ratio(a @ b, np.linalg.norm(a) * np.linalg.norm(b))
    return {
        "rmse": float(np.sqrt(np.mean(errors**2))),
        "mae": float(np.mean(np.abs(errors))),
        "r2": None if unexplained is None else 1 - unexplained,
        "pearson": None if pearson is None else float(np.clip(pearson, -1, 1)),
    }


def _deviations(values: Array) -> Array:
    """Distances from the mean, exactly zero where the values differ only by rounding."""
    if np.ptp(values) <= 1e-14 * np.abs(values).max():
        return np.zeros(len(values))
    return np.asarray(values - values.mean())


def cluster_means(X: Array, labels: Array, clusters: int) -> Array:
    """The mean of each cluster, shape (clusters, features). An empty one gets NaN."""
    labels = labels.astype(np.intp, copy=False)
    offsets = X - X[0]  # which keep their digits far from the origin
    if clusters <= min(X.shape[1], 32) and X.shape[1] >= 8:  # one product is quicker
        is_member = labels == np.arange(clusters)[:, None]
        sums = is_member.astype(float) @ offsets
    else:
        sums = np.transpose([np.bincount(labels, column, clusters) for column in offsets.T])
    counts = np.bincount(labels, minlength=clusters)[:, None]
    return np.ascontiguousarray(X[0] + sums / np.where(counts, counts, np.nan))


def sums_of_squares(X: Array, labels: Array, centers: Array | None = None) -> tuple[float, float]:
    """WSS, from points to their cluster's center, and BSS, from the centers to the grand mean.

    Unless they are given, the centers are the clusters' means.
    """
    origin = X[0]
    X = np.asfortranarray(X) - origin
    sizes = np.bincount(labels, minlength=0 if centers is None else len(centers))
    means = cluster_means(X, labels, len(sizes)) if centers is None else centers - origin
    within = ((X.T - means.T.take(labels, axis=1)) ** 2).sum()
    between = sizes[sizes > 0] @ ((means[sizes > 0] - X.mean(axis=0)) ** 2).sum(axis=1)
    return float(within), float(between)


@dataclass(frozen=True, eq=False)
class Silhouettes:
    a: Array  # mean distance to the rest of the point's own cluster
    b: Array  # the smallest mean distance to another cluster
    neighbor: Array  # that other cluster
    values: Array  # (b − a) / max(a, b), and 0 for a point alone in its cluster


def silhouettes(
    X: Array,
    labels: Array,
    distances: Distances = minkowski_distances,
    *,
    precomputed: bool = False,
) -> Silhouettes | None:
    """Each point's silhouette, or None unless there are from 2 to N − 1 clusters.

    With `precomputed`, X is the matrix of distances.
    """
    clusters, own, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if not 2 <= len(clusters) < len(X):
        return None
    order = np.argsort(own, kind="stable")
    starts = np.cumsum(sizes) - sizes
    if precomputed:
        totals = np.add.reduceat(X[:, order], starts, axis=1)
    else:
        totals = _distance_totals(X[order], starts, distances)[np.argsort(order)]
    rows = np.arange(len(X))
    a = totals[rows, own] / np.maximum(sizes[own] - 1, 1)
    means = totals / sizes
    means[rows, own] = np.inf
    b = means.min(axis=1)
    longer = np.maximum(a, means.min(axis=1))
    values = np.divide(b - a, longer, out=np.zeros(len(X)), where=(sizes[own] > 1) & (longer > 0))
    return Silhouettes(a, b, clusters[means.argmin(axis=1)], values)


def _distance_totals(X: Array, starts: Array, distances: Distances) -> Array:
    """From each point to each cluster, for points sorted by cluster. A pair is measured once."""
    totals = np.zeros((len(starts), len(X)))
    for cluster, (start, end) in enumerate(pairwise([*starts.tolist(), len(X)])):
        for part in in_blocks(end - start, len(X), 100_000):
            first = start + part.start
            last = min(start + part.stop, end)
            onward = distances(X[first:last], X[first:])
            edges = np.maximum(starts[cluster:] - first, 0)
            totals[cluster:, first:last] += np.add.reduceat(onward, edges, axis=1).T
            totals[cluster, last:] += onward[:, last - first :].sum(axis=0)
    return totals.T


def adjusted_rand(first: Array, second: Array) -> float:
    """Agreement of two groupings on which pairs belong together: 0 by chance, 1 if the same."""

    def pairs(counts: Array) -> float:
        return float(counts @ (counts - 1.0) / 2)

    a, b = (_small_codes(np.asarray(labels)) for labels in (first, second))
    in_a = pairs(np.bincount(a))
    in_b = pairs(np.bincount(b))
    total = len(a) * (len(a) - 1) / 2
    expected = in_a * in_b / total if total else 0.0
    best = (in_a + in_b) / 2
    in_both = pairs(np.bincount(_small_codes(a * (b.max() + 1) + b)))
    return 1.0 if best == expected else (in_both - expected) / (best - expected)


def _small_codes(labels: Array) -> Array:
    """Labels as numbers from 0 that are cheap to count."""
    if labels.dtype.kind == "i" and int(labels.max()) - int(labels.min()) < 10_000:
        return np.asarray(labels.astype(int) - labels.min())
    return np.unique(labels, return_inverse=True)[1]
