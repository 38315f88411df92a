"""AdaBoost: each stump is fitted to weights that stress the mistakes of those before it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import Algorithm, Array, Classifier, Rng, Task
from playground.engine.ensembles.member_trees import boosted_tree_grower
from playground.engine.ensembles.members import Ensemble, Sample
from playground.engine.evaluation.budget import FLAT_TREE_BYTES_PER_ROW, Cost
from playground.engine.settings import setting
from playground.engine.trees.cart import CART
from playground.engine.trees.flat_trees import FlatTrees, summable
from playground.engine.trees.impurity import with_exact_ties

LEAST_WEIGHT = 1e-100  # in a long run, an easy row's weight would underflow to 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Boosted(Ensemble, Classifier):
    """A stump's leaf holds α for its class and 0 for the others, so the votes are their sum."""

    errors: tuple[float, ...]  # each round's ε
    alphas: tuple[float, ...]
    fitted_to: Array  # the weights of the rows that the newest stump was given
    weights: Array  # of the rows, for the next round
    mistaken: Array  # by the newest stump

    @classmethod
    def empty(cls, sample: Sample, weights: Array) -> "Boosted":
        return cls(
            sample=sample, classes=np.asarray(sample.classes), parts=(), size=0, errors=(),
            alphas=(), fitted_to=weights, weights=weights,
            mistaken=np.zeros(len(weights), dtype=bool),
        )  # fmt: skip

    def with_stump(
        self, stump: FlatTrees, mistaken: Array, error: float, alpha: float, weights: Array
    ) -> "Boosted":
        """An infinite α is stored as a vote that outweighs all the others."""
        vote = alpha if alpha < np.inf else 2 + sum(self.alphas)
        votes = np.eye(len(self.classes))[leaf_classes(stump)] * summable(vote)
        return replace(
            self, parts=(*self.parts, replace(stump, value=votes)), size=self.size + 1,
            errors=(*self.errors, error), alphas=(*self.alphas, alpha), weights=weights,
            fitted_to=self.weights, mistaken=mistaken,
        )  # fmt: skip

    def from_total(self, total: Array, size: int | Array) -> Array:
        """The votes less their mean: ∓½ Σ αₜhₜ(x) for two classes."""
        mean = sum(np.moveaxis(total, -1, 0)) / total.shape[-1]
        centered = np.empty_like(total)
        for label in range(total.shape[-1]):  # arithmetic along so short an axis is slow
            np.subtract(total[..., label], mean, out=centered[..., label])
        return centered

    def scores(self, X: ArrayLike) -> Array:
        return self.outputs(X)

    @property
    def margins(self) -> Array:
        """Each row's votes for its own class less the best other's, as a share of all votes."""
        votes = self.total(self.sample.X)
        own = np.arange(votes.shape[1]) == self.sample.y[:, None]
        lead = votes[own] - np.where(own, -np.inf, votes).max(axis=1)
        return np.asarray(lead / (votes[0].sum() or 1.0))

    @property
    def bounds(self) -> Array:
        """With two classes, the training error after each round is at most Π 2√(ε(1 − ε))."""
        errors = np.array(self.errors)
        return np.cumprod(2 * np.sqrt(errors * (1 - errors)))


@dataclass(frozen=True, kw_only=True)
class AdaBoost(Algorithm[Boosted]):
    """One step is one round. Beyond two classes it is SAMME."""

    rounds: int = setting(
        30, "Rounds", "The largest number of weak learners that are fitted.",
        min=1, max=1000, log=True, slider=(1, 300),
    )  # fmt: skip
    max_depth: int = setting(
        1, "Tree depth", "A tree of depth 1 is a stump: one split.", min=1, max=8
    )

    task = Task.CLASSIFY

    def fitting_cost(self, rows: int, features: int) -> Cost:
        return Cost(1, FLAT_TREE_BYTES_PER_ROW * 2**self.max_depth).times(self.rounds)

    def steps(self, X: ArrayLike, y: Any = None, rng: Rng | None = None) -> Iterator[Boosted]:
        sample = Sample.of(self, X, y)
        y = sample.y
        K = sample.class_count
        # Past an exercise's size a twin fits it, unless PLAYGROUND_PLAIN=1: see `engine.fast`.
        fit_stump = boosted_tree_grower(CART(max_depth=self.max_depth), sample, self.rounds)

        weights = np.full(len(y), 1 / len(y))
        model = Boosted.empty(sample, weights)
        for _ in range(self.rounds):
            stump, leaves = fit_stump(y, weights)
            mistaken = leaf_classes(stump)[leaves] != y
            error = float(weights @ mistaken)
            if error == 0 or error >= 1 - 1 / K - 1e-12:
                yield _stopped(model, stump, mistaken, error)
                return
            alpha = vote_weight(error, K)
            weights = reweighted(weights, mistaken, alpha, K)
            model = model.with_stump(stump, mistaken, error, alpha, weights)
            yield model  # one round: a new stump, its α, and the new weights


def vote_weight(error: float, K: int) -> float:
    """α, for a stump with the weighted error ε among K classes.

    Some books drop the ½, and then reweight only the mistakes. That gives the same classifier.
    """
    if K == 2:
        return 0.5 * math.log((1 - error) / error)
    return math.log((1 - error) / error) + math.log(K - 1)


def reweighted(weights: Array, mistaken: Array, alpha: float, K: int) -> Array:
    """The mistakes gain weight, and the weights are scaled to add up to 1 again."""
    if K == 2:
        weights = weights * np.where(mistaken, math.exp(alpha), math.exp(-alpha))
    else:
        weights = weights * np.where(mistaken, math.exp(alpha), 1.0)
    return np.asarray(np.maximum(weights / weights.sum(), LEAST_WEIGHT))


def leaf_classes(stump: FlatTrees) -> Array:
    return np.asarray(with_exact_ties(stump.value).argmax(axis=1))


def _stopped(model: Boosted, stump: FlatTrees, mistaken: Array, error: float) -> Boosted:
    """The last step, after a stump that is perfect or no better than chance."""
    if error == 0:
        note = "Stopped at ε = 0: this tree makes no mistake, so it decides alone."
        model = model.with_stump(stump, mistaken, error, np.inf, model.weights)
    elif model.size:
        note = "Stopped: the next tree does no better than chance on these weights."
    else:
        note = "Stopped: the first tree does no better than chance on these weights."
        model = model.with_stump(stump, mistaken, error, 0.0, model.weights)
    return replace(model, notes=(note,))
