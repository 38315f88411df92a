"""A Gaussian process's covariance function, and choosing its numbers from the data."""

from dataclasses import dataclass, replace

import numpy as np

from playground.engine.base import Array, spread
from playground.engine.distances import squared_distances


@dataclass(frozen=True)
class Covariance:
    """How alike the function's values at two places are: amplitude² at distance zero."""

    name: str
    length: float
    amplitude: float = 1.0
    period: float = 1.0

    def __call__(self, A: Array, B: Array) -> Array:
        if self.name == "periodic":
            # RBF between the points wound onto circles: exp(−2 Σ sin²(π (a − b) / period) / ℓ²).
            A, B = (2 * np.pi * (each % self.period) / self.period for each in (A, B))
            A, B = (np.hstack([np.cos(each), np.sin(each)]) for each in (A, B))
        if self.name in ("rbf", "periodic"):
            decay = squared_distances(A, B)
            decay /= 2 * self.length**2
        else:
            decay = (
                np.sqrt(squared_distances(A, B) * (3 if self.name == "matern" else 1)) / self.length
            )
        # Beyond this the result is zero for all purposes, and tinier numbers are very slow.
        np.minimum(decay, 100.0, out=decay)
        factor = self.amplitude**2 * (1 + decay if self.name == "matern" else 1)
        # In place, since fresh memory costs more than the arithmetic.
        np.exp(np.negative(decay, out=decay), out=decay)
        return np.asarray(np.multiply(decay, factor, out=decay))


def spectrum(kernel: Covariance, X: Array, y: Array) -> tuple[Array, Array]:
    """K's eigenvalues, and the square of y along each eigenvector. Noise only adds to the first."""
    values, vectors = np.linalg.eigh(kernel(X, X))
    return np.maximum(values, 0), (y @ vectors) ** 2


def log_likelihoods(variances: Array, squares: Array) -> Array:
    """Of independent Gaussians along the last axis."""
    return np.asarray(-(squares / variances + np.log(2 * np.pi * variances)).sum(axis=-1) / 2)


def tuned(kernel: Covariance, X: Array, y: Array) -> tuple[Covariance, float]:
    """The length, amplitude and noise of greatest marginal likelihood, by narrowing grids."""

    def best_at(log_length: float) -> tuple[float, float, float, float]:
        values, squares = spectrum(replace(kernel, length=10**log_length, amplitude=1.0), X, y)
        log_ratios = np.linspace(-3, 1.5, 46)
        for _ in range(2):
            variances = values + 100 ** log_ratios[:, None]
            scales = (squares / variances).mean(axis=1)  # the best amplitude² at each noise ratio
            scores = log_likelihoods(variances * scales[:, None], squares)
            best = int(scores.argmax())
            ratio, log_ratios = (
                10 ** log_ratios[best],
                log_ratios[best] + np.linspace(-0.1, 0.1, 41),
            )
        return scores[best], log_length, np.sqrt(scales[best]), ratio

    unit = 1.0 if kernel.name == "periodic" else spread(X)
    best = max(map(best_at, np.log10(unit) + np.linspace(-1.8, 1.4, 9)))
    for step in 0.2 / 2 ** np.arange(5):
        best = max(best, best_at(best[1] - step), best_at(best[1] + step))
    _, log_length, amplitude, ratio = map(float, best)
    return replace(kernel, length=10**log_length, amplitude=amplitude), amplitude * ratio
