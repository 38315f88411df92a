"""Local regression: at each query x, fit a polynomial by weighted least squares.

Point i has the weight K(‖xᵢ − x‖ / h). The polynomial is in xᵢ − x, so its constant term β₀ is
the prediction. Degree 0 is the Nadaraya–Watson mean, and degree 1 with tricube weights is LOESS.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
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
    training_rows,
    training_targets,
)
from playground.engine.distances import in_blocks, squared_distances
from playground.engine.errors import InputError
from playground.engine.settings import setting

SHAPES = ("constant", "line", "parabola")  # by degree
KERNELS = {
    "tricube": "Tricube", "epanechnikov": "Epanechnikov", "gaussian": "Gaussian",
    "uniform": "Uniform",
}  # fmt: skip
POINTS_PER_TERM = 3  # the least that a span holds
MOST_TERMS, MOST_WORK = 300, 3e8  # the work of predicting every point is points² × terms
JITTER = 1e-10  # added to a unit diagonal, so that too few points still give a polynomial


def kernel_weights(name: str, u: Array) -> Array:
    """K(u) for distances u in bandwidths, scaled so that K(0) = 1."""
    if name == "gaussian":
        return np.asarray(np.exp(-(u**2) / 2))
    if name == "uniform":
        return np.asarray(u <= 1 + 1e-12, dtype=float)
    u = np.minimum(u, 1.0)
    if name == "epanechnikov":
        return np.asarray(1 - u * u)
    inside = 1 - u * u * u
    return np.asarray(inside * inside * inside)


def local_terms(X: Array, queries: Array, degree: int) -> Array:
    """The powers and products of xᵢ − x, without the constant: (queries, terms, points)."""
    offsets = X.T - queries[:, :, None]
    if degree < 2:
        return np.asarray(offsets[:, : degree * X.shape[1]])
    first, second = np.triu_indices(X.shape[1])
    return np.concatenate([offsets, offsets[:, first] * offsets[:, second]], axis=1)


def term_count(features: int, degree: int) -> int:
    return math.comb(features + degree, degree)


def usual_span(rows: int, features: int, terms: int) -> float:
    """With several features most neighbors lie near the kernel's edge, so more are needed."""
    return 0.3 if features == 1 else min(1.0, max(0.3, round(30 * terms / rows, 2)))


def span_past_repeats(X: Array, terms: int) -> float:
    """A span that holds two more different places than terms, wherever the query is.

    The farthest has no weight. With no more of the others than terms, the curve would jump.
    """
    copies = np.sort(np.unique(X, axis=0, return_counts=True)[1])
    return min(1.0, float(copies[-terms - 1 :].sum() + 1) / len(X))


class LocalFits(NamedTuple):
    """Each array has a row for each query."""

    bandwidths: Array
    weights: Array  # the kernel's, for each training point
    values: Array  # β₀
    slopes: Array  # the other coefficients
    weighted: Array  # the centered terms times the weights
    lever: Array  # the inverse of the terms' covariance, times their means

    @property
    def shares(self) -> Array:
        """The equivalent kernel: the prediction is Σ shareᵢ yᵢ."""
        plain = self.weights / self.weights.sum(axis=1, keepdims=True)
        return np.asarray(plain - (self.lever * self.weighted).sum(axis=1))


@dataclass(frozen=True, eq=False, kw_only=True)
class LocalModel(Model):
    X: Array
    y: Array
    degree: int
    kernel: str
    bandwidth: float | None  # None: the distance to the farthest of so many neighbors
    span: float
    neighbors: int

    @property
    def automatic(self) -> dict[str, float]:
        return {"span": self.span}

    def weigh(self, queries: Array) -> tuple[Array, Array]:
        """Each query's bandwidth h, and its weight for each training point."""
        distances = np.sqrt(squared_distances(queries, self.X))
        if self.bandwidth is None:
            h = np.partition(distances, self.neighbors - 1, axis=1)[:, self.neighbors - 1]
        else:
            h = np.full(len(queries), self.bandwidth)
        weights = kernel_weights(self.kernel, distances / np.maximum(h, 1e-50)[:, None])
        # Where no point has any weight, the nearest ones decide.
        empty = weights.max(axis=1) < 1e-30
        lonely = distances[empty]
        weights[empty] = lonely <= lonely.min(axis=1, keepdims=True) * (1 + 1e-9)
        return h, weights

    def fit_at(self, queries: Array) -> LocalFits:
        """Weighted least squares. Centering the terms leaves the constant out of the equations."""
        h, weights = self.weigh(queries)
        w = weights / weights.sum(axis=1, keepdims=True)
        terms = local_terms(self.X, queries, self.degree)
        means = terms @ w[:, :, None]
        centered = terms - means
        weighted = centered * w[:, None]
        inverse = _inverse(weighted @ centered.transpose(0, 2, 1), means[:, :, 0])
        mean_y = w @ self.y
        slopes = inverse @ (weighted @ (self.y - self.y[0]))[:, :, None]
        values = mean_y - (means * slopes).sum(axis=(1, 2))
        return LocalFits(h, weights, values, slopes[:, :, 0], weighted, inverse @ means)

    def predict(self, X: ArrayLike) -> Array:
        queries = as_rows(X)
        values = np.empty(len(queries))
        cells = len(self.X) * term_count(self.X.shape[1], max(self.degree, 1))
        for block in in_blocks(len(queries), cells, 40_000):
            values[block] = self.fit_at(queries[block]).values
        return values


def _inverse(covariances: Array, means: Array) -> Array:
    """Each term is scaled to unit variance first. One that does not vary is left out."""
    variances = np.diagonal(covariances, axis1=1, axis2=2)
    varies = variances > 1e-18 * means**2 + 1e-150
    factors = varies / np.sqrt(np.where(varies, variances, 1.0))
    scaling = factors[:, :, None] * factors[:, None]
    identity = np.eye(means.shape[1])
    return np.asarray(np.linalg.inv(covariances * scaling + JITTER * identity) * scaling)


@dataclass(frozen=True, kw_only=True)
class LocalRegression(Algorithm[LocalModel]):
    """All the fitting happens at a query, so there is one step."""

    degree: int = setting(
        1, "Degree", "0 fits a constant at each query, 1 a line, and 2 a parabola.", min=0, max=2
    )
    kernel: str = setting(
        "tricube", "Kernel", "How a point’s weight falls with its distance from the query.",
        choices=KERNELS,
    )  # fmt: skip
    span: float | None = setting(
        None, "Span",
        "The share of the points that lie within the bandwidth of each query. Auto is 0.3, or "
        "more if several features make many terms, or x has few different values.",
        kind="float", min=0.01, max=1, log=True, none="auto", when={"bandwidth": (None,)},
    )  # fmt: skip
    bandwidth: float | None = setting(
        None, "Bandwidth h",
        "The kernel’s half-width, or the Gaussian’s standard deviation. Auto follows the span.",
        kind="float", min=1e-24, max=1e24, log=True, slider=(0.05, 10), none="auto",
    )  # fmt: skip

    task = Task.REGRESS
    max_points = 5000

    def steps(self, X: ArrayLike, y: Any = None, rng: Rng | None = None) -> Iterator[LocalModel]:
        X = training_rows(X)
        y = training_targets(y, len(X))
        rows, features = X.shape
        terms = term_count(features, self.degree)
        if terms > MOST_TERMS or rows**2 * terms > MOST_WORK:
            raise InputError(
                f"A local {SHAPES[self.degree]} of {features:,} features has {terms:,} terms, and "
                f"the limit for {rows:,} points is {min(MOST_TERMS, int(MOST_WORK / rows**2))}. "
                "Lower the degree, or use fewer features or points."
            )
        fewest = min(rows, POINTS_PER_TERM * terms)
        span = self.span or max(
            usual_span(rows, features, terms), fewest / rows, span_past_repeats(X, terms)
        )
        wanted = math.ceil(span * rows - 1e-9)
        neighbors = max(wanted, fewest)
        notes: tuple[str, ...] = ()
        if self.bandwidth is None and neighbors > wanted:
            notes = (f"The span is too small for this degree, so it holds {neighbors:,} points.",)
        yield LocalModel(
            X=X, y=y, degree=self.degree, kernel=self.kernel, bandwidth=self.bandwidth,
            span=span, neighbors=neighbors, notes=notes,
        )  # fmt: skip
