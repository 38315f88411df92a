"""t-SNE: a map whose neighbors are the data's neighbors (van der Maaten and Hinton, 2008).

p(j|i) ∝ exp(−‖xᵢ − xⱼ‖² / 2σᵢ²)      pᵢⱼ = (p(j|i) + p(i|j)) / 2N
qᵢⱼ ∝ 1 / (1 + ‖yᵢ − yⱼ‖²)            minimize KL(P‖Q) = Σ pᵢⱼ ln(pᵢⱼ / qᵢⱼ)
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import Algorithm, Array, Model, Rng, Task, seeded, training_rows
from playground.engine.distances import squared_distances
from playground.engine.fast import plain_up_to
from playground.engine.fast.tsne_gradient import TiledGradient
from playground.engine.projection.pca import first_two_scores
from playground.engine.settings import setting

EARLY = 100  # iterations in which P is exaggerated
START_SPREAD = 1e-4  # the standard deviation of the first map
MOST_PLAIN = plain_up_to(300)  # points
TINY = 1e-300

Objective = Callable[[Array, float], tuple[float, Array]]  # as `divergence_and_gradient` on one P


def match_perplexity(
    X: Array, points: Array, perplexity: float, guess: Array | None
) -> tuple[Array, Array]:
    """For each of these points, β = 1 / 2σ² and p(j|i), such that exp(entropy) is the perplexity.

    The entropy falls as β rises. Newton's method finds ln β, and bisection keeps it in bounds.
    """
    others = points[:, None] != np.arange(len(X))
    own = X if len(points) == len(X) else X[points]  # X against itself takes half the time
    excess = squared_distances(own, X)[others].reshape(len(points), len(X) - 1)
    excess -= excess.min(axis=1, keepdims=True)
    unit = excess.mean(axis=1)
    unit[unit == 0] = 1
    log_beta = -np.log(unit) if guess is None else np.log(guess)
    low = -np.log(unit) - 20
    high = -np.log(unit) + 60
    log_beta = log_beta.clip(low, high)
    found = np.empty_like(excess)
    rows = np.arange(len(points))
    for _ in range(100):
        now = log_beta[rows]
        energy = np.minimum(np.exp(now)[:, None] * excess[rows], 200)
        weights = np.exp(-energy)
        totals = weights.sum(axis=1)
        found[rows] = p = weights / totals[:, None]
        mean = np.einsum("ij,ij->i", p, energy)
        error = mean + np.log(totals) - np.log(perplexity)
        slope = np.einsum("ij,ij,ij->i", p, energy, energy) - mean**2

        low[rows] = np.where(error > 0, now, low[rows])
        high[rows] = np.where(error > 0, high[rows], now)
        newton = now + np.clip(error / np.maximum(slope, 1e-12), -3, 3)
        inside = (low[rows] < newton) & (newton < high[rows])
        better = np.where(inside, newton, (low[rows] + high[rows]) / 2)
        going = (np.abs(error) > 1e-5) & (high[rows] - low[rows] > 1e-6)
        rows = rows[going]
        log_beta[rows] = better[going]
        if not len(rows):
            break
    conditional = np.zeros(others.shape)
    conditional[others] = found.ravel()
    return np.exp(log_beta), conditional


def student_weights(Y: Array) -> Array:
    """wᵢⱼ = 1 / (1 + ‖yᵢ − yⱼ‖²), and 0 from a point to itself."""
    W = 1 / (1 + squared_distances(Y, Y))
    np.fill_diagonal(W, 0)
    return np.asarray(W)


def divergence_and_gradient(P: Array, Y: Array, exaggeration: float) -> tuple[float, Array]:
    """KL(P‖Q), and 4 Σⱼ (a pᵢⱼ − qᵢⱼ) wᵢⱼ (yᵢ − yⱼ), which is its gradient when a = 1."""
    W = student_weights(Y)
    Q = W / W.sum()
    divergence = np.vdot(P, np.log((P + TINY) / (Q + TINY)))
    forces = (exaggeration * P - Q) * W
    gradient = 4 * (forces.sum(axis=1)[:, None] * Y - forces @ Y)
    return float(divergence), gradient


@dataclass(frozen=True, eq=False, kw_only=True)
class TSNEModel(Model):
    embedding: Array  # (points, 2)
    iteration: int
    divergence: float  # KL(P‖Q), never exaggerated
    gradient: Array  # which the next iteration follows
    exaggeration: float  # in that gradient
    learning_rate: float  # of the next iteration
    perplexity: float
    precisions: Array  # β = 1 / 2σ²
    P: Array  # which all the steps share

    @property
    def automatic(self) -> dict[str, float]:
        return {"perplexity": self.perplexity, "learning_rate": self.learning_rate}

    @property
    def sigmas(self) -> Array:
        return np.asarray(np.sqrt(0.5 / self.precisions))


@dataclass(frozen=True, kw_only=True)
class TSNE(Algorithm[TSNEModel]):
    """The first step is the starting map, and each later one is a step of gradient descent."""

    perplexity: float | None = setting(
        None, "Perplexity",
        "About how many neighbors each point has. Auto is 30, or a third of the other points if "
        "that is fewer.",
        kind="float", min=1, max=1000, log=True, slider=(2, 150), none="auto",
    )  # fmt: skip
    iterations: int = setting(
        500, "Iterations", "How many steps of gradient descent are taken.",
        min=1, max=5000, log=True, slider=(50, 2000),
    )  # fmt: skip
    init: str = setting(
        "pca", "Start", "The first map. Principal components keep more of the overall layout.",
        choices={"pca": "PCA", "random": "Random"},
    )  # fmt: skip
    exaggeration: float = setting(
        12.0, "Early exaggeration",
        f"P is multiplied by this in the first {EARLY} iterations, so that clusters form.",
        min=1, max=50, advanced=True,
    )  # fmt: skip
    learning_rate: float | None = setting(
        None, "Learning rate η",
        "The size of a step. Auto is the number of points over 4 times the exaggeration in force.",
        kind="float", min=0.01, max=10_000, log=True, none="auto", advanced=True,
    )  # fmt: skip

    task = Task.DESCRIBE
    takes_start = True
    max_points = 5000

    def first_map(self, X: Array, rng: Rng) -> Array:
        Y = first_two_scores(X) if self.init == "pca" else rng.normal(size=(len(X), 2))
        return np.asarray(START_SPREAD * (Y - Y.mean(axis=0)) / (Y[:, 0].std() or 1.0))

    def steps(
        self, X: ArrayLike, y: Any = None, rng: Rng | None = None, start: TSNEModel | None = None
    ) -> Iterator[TSNEModel]:
        X = training_rows(X, at_least=2)
        N = len(X)
        if start is not None and len(start.embedding) != N:
            start = None
        wanted = self.perplexity or float(np.clip((N - 1) / 3, 1, 30))
        perplexity = min(wanted, N - 1.0)
        capped = f"The perplexity is capped at {N - 1:,}, the number of other points."
        notes = (capped,) if perplexity < wanted else ()

        guess = None if start is None else start.precisions
        precisions, conditional = match_perplexity(X, np.arange(N), perplexity, guess)
        P = (conditional + conditional.T) / (2 * N)
        del conditional
        objective: Objective
        objective = partial(divergence_and_gradient, P) if N <= MOST_PLAIN else TiledGradient(P)
        Y = self.first_map(X, seeded(rng)) if start is None else start.embedding
        first = 0 if start is None else start.iteration
        model = partial(TSNEModel, P=P, precisions=precisions, perplexity=perplexity, notes=notes)
        yield from self.descend(objective, Y, first, model)

    def descend(
        self, objective: Objective, Y: Array, first: int, model: Callable[..., TSNEModel]
    ) -> Iterator[TSNEModel]:
        """Gradient descent with momentum, from the map Y at iteration `first`."""
        velocity = np.zeros_like(Y)
        gains = np.ones_like(Y)
        for iteration in range(first, first + self.iterations + 1):
            exaggeration = self.exaggeration if iteration < EARLY else 1.0
            momentum = 0.5 if iteration < EARLY else 0.8
            rate = self.learning_rate or len(Y) / (4 * exaggeration)
            divergence, gradient = objective(Y, exaggeration)
            yield model(  # the map after one more step of gradient descent
                embedding=Y, iteration=iteration, divergence=divergence, gradient=gradient,
                exaggeration=exaggeration, learning_rate=rate,
            )  # fmt: skip
            # A coordinate that keeps moving the same way takes longer steps.
            gains = np.where(velocity * gradient < 0, gains + 0.2, np.maximum(0.8 * gains, 0.01))
            velocity = momentum * velocity - rate * gains * gradient
            Y = kept_open(Y + velocity)


def kept_open(Y: Array) -> Array:
    """Centered, and no smaller than at the start: exaggeration can shrink a map to nothing."""
    Y = Y - Y.mean(axis=0)
    spreads = Y.std(axis=0)
    return np.asarray(Y * np.maximum(1, START_SPREAD / np.where(spreads > 0, spreads, 1)))
