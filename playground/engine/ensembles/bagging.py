"""Bagging: fit each member to its own bootstrap sample, and average them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import Algorithm, Array, Classifier, Rng, seeded
from playground.engine.distances import in_blocks
from playground.engine.ensembles.grove import Grove
from playground.engine.ensembles.grove_grower import Sampling, SortedColumns, grow_grove
from playground.engine.ensembles.team import Ensemble, Member, OfMembers, Sample
from playground.engine.settings import setting
from playground.engine.trees.cart import CART, RegressionTree

ENTRIES_AT_ONCE = 40_000  # few enough that the first trees of a large forest show at once


@dataclass(frozen=True, eq=False, kw_only=True)
class Bag(Ensemble):
    draws: Array  # (members, rows): how often each row is in each sample, future ones included

    def out_of_bag_losses(self, staged: bool = False) -> Array:
        """The error rate or mean squared error, each row judged by the members that never saw it.

        It is NaN while there is no such row. With `staged` there is one after each member.
        """
        sample, losses = self.sample, []
        total = np.zeros((sample.class_count or 1, len(sample.y)))
        judges = np.zeros(len(sample.y))
        for member, outputs in enumerate(self.each(sample.X)):
            unseen = self.draws[member] == 0
            total += outputs.T * unseen
            judges += unseen
            if staged or member == self.size - 1:
                misses, judged = (
                    sample.misses((total / np.maximum(judges, 1)).T, sample.y),
                    judges > 0,
                )
                losses.append((misses * misses) @ judged / judged.sum() if judged.any() else np.nan)
        return np.array(losses)

    @cached_property
    def out_of_bag_loss(self) -> float:
        return float(self.out_of_bag_losses()[0])


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassBag(Bag, Classifier):
    def probabilities(self, X: ArrayLike) -> Array:
        return self.outputs(X)


@dataclass(frozen=True, eq=False, kw_only=True)
class MeanBag(Bag):
    def predict(self, X: ArrayLike) -> Array:
        return self.outputs(X)[:, 0]


def bag(sample: Sample, draws: Array, parts: tuple[Any, ...], size: int) -> Bag:
    if sample.classes is None:
        return MeanBag(sample=sample, draws=draws, parts=parts, size=size)
    return ClassBag(sample=sample, draws=draws, parts=parts, size=size, classes=sample.classes)


def bootstrap_draws(rows: int, members: int, share: float, rng: Rng) -> Array:
    """How often each row is drawn, with replacement, into each sample. Shape (members, rows)."""
    draws = np.empty((members, rows), dtype=np.uint8)
    for part in in_blocks(members, rows):
        count = len(draws[part])
        picks = rng.integers(rows, size=(count, max(1, round(share * rows))))
        picks += rows * np.arange(count)[:, None]
        draws[part] = np.bincount(picks.ravel(), minlength=count * rows).reshape(count, rows)
    return draws


def bagged_trees(
    sample: Sample,
    draws: Array,
    max_depth: int | None,
    min_leaf: int,
    sampling: Sampling | None = None,
) -> Iterator[Bag]:
    """The trees are grown in batches, and join the bag one at a time."""
    columns, groves = SortedColumns(sample.X), tuple[Grove, ...]()
    tried = sampling.size if sampling else columns.features
    for batch in in_blocks(len(draws), columns.rows * tried, ENTRIES_AT_ONCE):
        own = sampling and sampling._replace(seeds=sampling.seeds[batch])
        weights = draws[batch].astype(float)
        groves += (
            grow_grove(columns, sample.y, sample.class_count, weights, max_depth, min_leaf, own),
        )
        for size in range(batch.start + 1, batch.start + len(weights) + 1):
            yield bag(sample, draws, groves, size)


def is_plain_tree(learner: Any, sample: Sample) -> bool:
    """Whether the batch grower makes the very trees that this member would, only faster."""
    if type(learner) not in (CART, RegressionTree):
        return False
    plain = type(learner)(
        max_depth=learner.max_depth, min_leaf=learner.min_leaf, missing=learner.missing,
        alpha=learner.alpha, validation=learner.validation,
    )  # fmt: skip
    return learner == plain and not any(sample.categorical) and not np.isnan(sample.X).any()


@dataclass(frozen=True, kw_only=True)
class Bagging(OfMembers[Bag]):
    """One step is one member. Probabilities are averaged; a member without any casts a vote."""

    model: Algorithm[Any] = setting(
        CART(max_depth=None), "Member", "What is fitted to each sample.", kind="member"
    )
    size: int = setting(
        25, "Members", "How many samples are drawn, and members fitted.",
        min=1, max=500, log=True, slider=(1, 200),
    )  # fmt: skip
    share: float = setting(
        1.0, "Sample size", "The number of draws in a sample, as a share of the points.",
        min=0.01, max=2, advanced=True,
    )  # fmt: skip

    @property
    def learners(self) -> tuple[Algorithm[Any], ...]:
        return (self.model,)

    def steps(
        self,
        X: ArrayLike,
        y: Any = None,
        rng: Rng | None = None,
        categorical: Sequence[bool] | None = None,
    ) -> Iterator[Bag]:
        self.check_members()
        sample = Sample.of(self, X, y, categorical)
        (drawing, fitting), rows = seeded(rng).spawn(2), np.arange(len(sample.y))
        draws = bootstrap_draws(len(rows), self.size, self.share, drawing)
        learner: Any = self.model
        if is_plain_tree(learner, sample):
            yield from bagged_trees(sample, draws, learner.max_depth, learner.min_leaf)
            return
        members: tuple[Member, ...] = ()
        for drawn in draws:
            members += (Member.fit(learner, sample, fitting, rows.repeat(drawn)),)
            yield bag(sample, draws, members, len(members))
