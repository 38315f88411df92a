"""The expected squared error of a model, over the samples that it might have been fitted to:

    E (ŷ − y)²  =  (E ŷ − f)²  +  E (ŷ − E ŷ)²  +  E (y − f)²
                     bias²         variance         noise

f is the true curve. For a classifier ŷ, f and y are vectors over the classes (its probabilities,
the true ones, and the label as 0s and a 1), and the squared error is the Brier score.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import (
    Algorithm,
    Array,
    Rng,
    Task,
    seeded,
    training_classes,
    training_rows,
    training_targets,
)
from playground.engine.evaluation.budget import Cost, check_cost, cost_of
from playground.engine.evaluation.judging import Evaluation, Judged, Trainer, outputs
from playground.engine.evaluation.usual_degree import degree_notes, suited_model
from playground.engine.regression.least_squares import LeastSquares
from playground.engine.settings import setting

USUAL_MODEL = LeastSquares(degree=3, may_lower=True)
MOST_PROBES = 400


@dataclass(frozen=True, eq=False)
class World:
    """Where samples come from, and the places at which the fits are compared with the truth."""

    sample: Callable[[Rng], tuple[Array, Array]]
    probes: Array  # (places, features)
    truth: Array  # f at each: (places, 1), or (places, classes)
    noise: float | None  # E (y − f)²; None if `truth` is just the observed targets
    observe: Callable[[Rng], Array]  # fresh targets at the probes, shaped like `truth`

    @classmethod
    def of_rows(cls, X: Array, y: Array, classes: Array | None, rng: Rng) -> "World":
        """Bootstrap samples stand in for fresh ones, and the noise hides inside the bias.

        A third of the rows are the probes. No sample holds them, or a model that memorizes its
        sample would seem to have no bias.
        """
        rows, pool = np.split(rng.permutation(len(X)), [np.clip(len(X) // 3, 1, MOST_PROBES)])

        def sample(rng: Rng) -> tuple[Array, Array]:
            picks = rng.choice(pool, len(pool))
            return X[picks], y[picks]

        seen = y[rows, None] if classes is None else (y[rows, None] == classes).astype(float)
        return cls(sample, X[rows], seen, None, lambda rng: seen)


@dataclass(frozen=True, eq=False, kw_only=True)
class Decomposition(Judged):
    """After one more sample. Each part is a mean over the probes."""

    fits: tuple[Any, ...]
    X: Array  # the newest sample
    y: Array
    bias_squared: float
    variance: float
    noise: float | None
    measured: float  # the squared error against fresh targets, which the parts should add up to


@dataclass(frozen=True, kw_only=True)
class BiasVariance(Evaluation[Decomposition]):
    """One step is one fit to a fresh sample."""

    model: Algorithm[Any] = setting(USUAL_MODEL, "Model", "The model to evaluate.", kind="member")
    samples: int = setting(
        30, "Samples", "The number of training sets that are drawn.", min=2, max=500, log=True
    )

    def fitting_cost(self, rows: int, features: int) -> Cost:
        return cost_of(self.model, rows, features).times(self.samples)

    def steps(
        self,
        X: ArrayLike,
        y: Any = None,
        rng: Rng | None = None,
        categorical: tuple[bool, ...] | None = None,
        world: World | None = None,
    ) -> Iterator[Decomposition]:
        X = training_rows(X, at_least=2, missing=self.takes_missing)
        classes = None
        check_cost(self, *X.shape)
        if self.task is Task.CLASSIFY:
            y, classes = np.asarray(y), training_classes(y, len(X))[0]
        else:
            y = training_targets(y, len(X))
        for_samples, for_targets, for_fits = seeded(rng).spawn(3)
        world = world or World.of_rows(X, y, classes, for_samples)
        if classes is not None and world.noise is not None:
            classes = np.arange(world.truth.shape[1])

        model = suited_model(self.model, X)
        notes = degree_notes(self.model, model, X)
        fits: tuple[Any, ...] = ()
        mean = np.zeros_like(world.truth)
        scatter = 0.0
        measured = 0.0
        for count in range(1, self.samples + 1):
            sample = world.sample(for_samples)
            # A model's own randomness is part of its variance, so each fit gets its own.
            fits += (Trainer(model, for_fits.spawn(1)[0], categorical).fit(*sample),)
            said = outputs(fits[-1], world.probes, classes)
            # Welford's update keeps the variance exact when it is small beside the mean.
            before = mean
            mean = mean + (said - mean) / count
            scatter += _mean_square(said - before, said - mean)
            error = said - world.observe(for_targets)
            bias = mean - world.truth
            measured += _mean_square(error, error)
            # The mean of a few fits still scatters. That part is variance, not bias.
            plain = _mean_square(bias, bias)
            scattered = min(plain, scatter / count / max(1, count - 1))
            yield Decomposition(
                fitted=fits[-1], fits=fits, X=sample[0], y=sample[1], noise=world.noise,
                bias_squared=plain - scattered, variance=scatter / count + scattered,
                measured=measured / count, notes=notes,
            )  # fmt: skip


def _mean_square(a: Array, b: Array) -> float:
    return float((a * b).sum(axis=1).mean())
