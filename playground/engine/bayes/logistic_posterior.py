"""The posterior over logistic regression's weights, and prediction by averaging over it.

    ln p(w | D) = Σᵢ ln p(yᵢ | xᵢ, w) − Σⱼ wⱼ² / 2τⱼ² + constant

It has no closed form. Laplace's approximation is the Gaussian at its peak, the MAP, whose
precision is minus the Hessian of this logarithm.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from playground.engine import optimizers
from playground.engine.base import Array, Classifier
from playground.engine.basis import Polynomial
from playground.engine.distances import in_blocks
from playground.engine.errors import InputError
from playground.engine.gaussians import column_units
from playground.engine.log_loss import LogLoss, rough_softplus_sums, sigmoid, softplus
from playground.engine.preprocessing import column_means
from playground.engine.settings import Settings, setting

INTERCEPT_SIGMA = 100.0  # the broad prior on the score at the points' mean
AUTO_SIGMA = 7.0  # how far the automatic prior expects all the terms together to move the score
MOST_WEIGHTS = 1000
SMALL_CHANCE = 1e-6  # a smaller probability loses digits, and is worked out in logarithms


@dataclass(frozen=True, eq=False, kw_only=True)
class _NegativeLogPosterior(LogLoss):
    """Minus the log posterior: the summed log loss, with a prior on the intercept too."""

    sigmas: Array  # the prior's standard deviation for the intercept, and then for each slope

    @cached_property
    def l2(self) -> Array:
        return np.tile(1 / (2 * self.sigmas**2), self.shape[0])


class Posterior:
    """Weights are flat: for each score, its value at the points' mean and then its slopes."""

    def __init__(self, X: Array, codes: Array, prior_sigma: float | None, degree: int = 1) -> None:
        self.basis = Polynomial.of(X, degree)
        terms = self.basis.features(X)
        self.means = column_means(terms)
        if prior_sigma is None:
            self.prior_sigmas = AUTO_SIGMA / (column_units(terms) * np.sqrt(terms.shape[1]))
        else:
            self.prior_sigmas = np.full(terms.shape[1], prior_sigma)
        sigmas = np.append(INTERCEPT_SIGMA, self.prior_sigmas)
        classes = int(codes.max()) + 1
        self.loss = _NegativeLogPosterior(
            self.design(X), codes, classes, np.ones(len(X)), sigmas=sigmas
        )
        zero = np.zeros(self.loss.shape).ravel()
        if len(zero) > MOST_WEIGHTS:
            raise InputError(
                f"This posterior would have {len(zero):,} weights, past the limit of "
                f"{MOST_WEIGHTS:,}. Choose fewer features or a lower degree."
            )
        first = optimizers.Iterate(zero, self.loss.value(zero))
        *_, best = optimizers.supervised(first, optimizers.newton(self.loss, zero), 200)
        self.map, self.precision = best.weights, self.loss.hessian(best.weights)

    @property
    def pair(self) -> Array:
        """Two weights to look at: the last score's first two slopes, or all that it has."""
        width = self.loss.shape[1]
        return np.add(len(self.map) - width, [1, 2] if width > 2 else [0, 1])

    def design(self, X: ArrayLike) -> Array:
        design = self.basis.design(X)
        design[:, 1:] -= self.means
        return design

    def logits(self, design: Array, weights: Array) -> Array:
        """Shape (scores, samples, points), from weights of shape (samples, weights)."""
        return np.asarray(weights.reshape(-1, *self.loss.shape).swapaxes(0, 1) @ design.T)

    def log_density(self, weights: Array) -> Array:
        """Up to a constant, for each row of weights."""
        design = self.loss.design
        codes = self.loss.codes
        total = weights**2 @ self.loss.l2
        for part in in_blocks(len(design), len(weights) * self.loss.shape[0]):
            z = self.logits(design[part], weights)
            own = codes[part]
            if len(z) == 1:
                total += softplus(z[0] * (1 - 2 * own)).sum(axis=1)
            else:
                total += (np.logaddexp.reduce(z) - z[own, :, np.arange(len(own))].T).sum(axis=1)
        return np.asarray(-total)

    def over_pair(self, rough: bool = False) -> Callable[[Array], Array]:
        """The log density of `pair`, shape (n, 2), with every other weight held at the MAP.

        `rough` is enough to draw it.
        """
        loss = self.loss
        rest = self.map.copy()
        rest[self.pair] = 0.0
        z = loss.logits(rest)
        rivals = np.logaddexp.reduce(z[:, :-1], axis=1) if loss.classes > 2 else 0.0
        against = np.where(loss.codes == loss.classes - 1, -1.0, 1.0)
        offsets = (z[:, -1] - rivals) * against
        penalties = loss.l2[self.pair]
        slopes = loss.design[:, self.pair % loss.shape[1]].T * against

        def log_density(places: Array) -> Array:
            if rough:
                parts = in_blocks(len(places), len(offsets), 30_000)
                scores = (offsets + places[part] @ slopes for part in parts)
                losses = np.concatenate([rough_softplus_sums(z, loss.shares) for z in scores])
            else:
                losses = softplus(offsets + places @ slopes).sum(axis=1)
            return np.asarray(-losses - places**2 @ penalties)

        return log_density

    def with_pair(self, places: Array) -> Array:
        """Whole rows of weights: the MAP, with `pair` set to each of these places."""
        weights = np.tile(self.map, (len(places), 1))
        weights[:, self.pair] = places
        return weights

    def predictive(self, X: ArrayLike, weights: Array) -> Array:
        """P(c | x), shape (points, classes), averaged over these samples of the weights."""
        design = self.design(X)
        parts = []
        for part in in_blocks(len(design), len(weights) * self.loss.shape[0], 30_000):
            z = self.logits(design[part], weights)
            if len(z) == 1:
                chance = sigmoid(z[0]).mean(axis=0)
                parts.append(np.column_stack([1 - chance, chance]))
            else:
                odds = np.exp(np.maximum(z - z.max(axis=0), -700.0))
                parts.append((odds / odds.sum(axis=0)).mean(axis=1).T)
        return np.concatenate(parts)

    def log_predictive(self, X: ArrayLike, weights: Array) -> Array:
        """ln `predictive`, which still tells rows apart where that has rounded to 0 or 1."""
        from scipy.special import log_softmax, logsumexp

        design, chances = self.design(X), self.predictive(X, weights)
        found = np.log(np.maximum(chances, SMALL_CHANCE))
        sure = np.flatnonzero(chances.min(axis=1) < SMALL_CHANCE)
        for part in in_blocks(len(sure), len(weights) * self.loss.shape[0], 30_000):
            z = self.logits(design[sure[part]], weights)
            logs = -softplus(np.concatenate([z, -z])) if len(z) == 1 else log_softmax(z, axis=0)
            found[sure[part]] = logsumexp(logs, axis=1).T - np.log(len(weights))
        return np.asarray(found)


def gaussian_spread(precision: Array) -> Array:
    """S such that z @ S has this precision, for standard normal z. Its covariance is SᵀS."""
    unit = np.sqrt(precision.diagonal())
    curvatures, axes = np.linalg.eigh(precision / unit / unit[:, None])
    return np.asarray((axes / np.sqrt(np.maximum(curvatures, 1e-13))) @ axes.T / unit)


@dataclass(frozen=True, eq=False, kw_only=True)
class PosteriorModel(Classifier):
    posterior: Posterior

    @property
    def automatic(self) -> dict[str, float]:
        """τ, if one number serves all the weights."""
        sigmas = self.posterior.prior_sigmas
        return {"prior_sigma": float(sigmas[0])} if np.ptp(sigmas) <= 1e-9 * sigmas[0] else {}

    @property
    def samples(self) -> Array:
        """The weights that a prediction averages over, shape (samples, weights)."""
        raise NotImplementedError

    def probabilities(self, X: ArrayLike) -> Array:
        return self.posterior.predictive(X, self.samples)

    def logits(self, X: ArrayLike) -> Array:
        return self.posterior.log_predictive(X, self.samples)


@dataclass(frozen=True, kw_only=True)
class WeightPriorSettings(Settings):
    prior_sigma: float | None = setting(
        None, "Prior deviation τ",
        "The standard deviation of each weight before any point is seen. Auto gives each weight "
        "its own: 7 / (σ √d), where σ is its feature’s standard deviation, of d features.",
        kind="float", min=1e-12, max=1e12, log=True, slider=(0.05, 30), none="auto",
    )  # fmt: skip
