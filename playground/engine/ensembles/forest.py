"""A random forest: bagged trees that are each denied most of the features, to make them differ."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import Algorithm, Array, Rng, Task, seeded
from playground.engine.ensembles.bagging import Bag, bag, bootstrap
from playground.engine.ensembles.member_trees import bagged_tree_grower
from playground.engine.ensembles.members import Sample
from playground.engine.evaluation.budget import FLAT_TREE_BYTES_PER_ROW, Cost
from playground.engine.settings import setting
from playground.engine.trees.cart import CART, BinaryTreeLearner, RegressionTree
from playground.engine.trees.learner import depth_setting, leaf_setting
from playground.engine.trees.random_features import RandomFeatures


@dataclass(frozen=True, kw_only=True)
class RandomForest(Algorithm[Bag]):
    """One step is one tree."""

    trees: int = setting(
        100, "Trees", "How many trees are grown.", min=1, max=500, log=True, slider=(1, 300)
    )
    features: int | None = setting(
        None, "Features tried",
        "How many random features a split may use. Auto is √D of the D, or D/3 in regression.",
        min=1, max=2000, slider=(1, 16), kind="int", none="auto",
    )  # fmt: skip
    subset: str = setting(
        "split", "Drawn per", "Draw the features anew for every split, or once for each tree.",
        choices={"split": "Split", "tree": "Tree"},
    )  # fmt: skip
    max_depth: int | None = depth_setting(None)
    min_leaf: int = leaf_setting(1)
    predicts: str = setting(
        "classes", "Predicts", "Grow classification trees, or regression trees.",
        choices={"classes": "Classes", "numbers": "Numbers"}, advanced=True,
    )  # fmt: skip

    max_points = 50_000
    takes_start = True

    @property
    def task(self) -> Task:
        return Task.CLASSIFY if self.predicts == "classes" else Task.REGRESS

    def features_tried(self, available: int) -> int:
        usual = int(available**0.5) if self.task is Task.CLASSIFY else available // 3
        return min(self.features or max(1, usual), available)

    def fitting_cost(self, rows: int, features: int) -> Cost:
        return Cost(1, FLAT_TREE_BYTES_PER_ROW * rows).times(self.trees)

    @property
    def tree_learner(self) -> BinaryTreeLearner:
        kind = CART if self.task is Task.CLASSIFY else RegressionTree
        return kind(max_depth=self.max_depth, min_leaf=self.min_leaf)

    def steps(
        self, X: ArrayLike, y: Any = None, rng: Rng | None = None, start: Bag | None = None
    ) -> Iterator[Bag]:
        """A forest cannot carry on from a `start`, so it is grown afresh."""
        sample = Sample.of(self, X, y)
        N, D = sample.X.shape
        m = self.features_tried(D)
        drawing, choosing = seeded(rng).spawn(2)
        grow_tree = bagged_tree_grower(self.tree_learner, sample, self.trees)

        draws = np.zeros((self.trees, N), dtype=np.uint8)
        features = []
        trees = []
        for b in range(self.trees):
            # Draw a bootstrap sample of N rows.
            draws[b] = bootstrap(N, N, drawing)
            # Grow a tree on it, in which each split may choose among only m random features.
            # Past an exercise's size a twin grows it, unless PLAYGROUND_PLAIN=1: see `engine.fast`.
            seed = choosing.bit_generator.random_raw()
            features.append(RandomFeatures(seed, m, per_split=self.subset == "split"))
            tree = grow_tree(draws[b], features[b])
            # Add it to the forest, which predicts the mean of its trees.
            trees.append(tree)
            yield bag(sample, draws, trees, features)


def error_correlations(model: Bag, X: Array, y: Array, most: int | None = None) -> Array:
    """For each pair of the first members, the correlation of their errors on unseen rows.

    Those are the training rows outside both samples, and the further rows X, y. A pair is left
    out if the errors of one of the two do not vary there.
    """
    sample = model.sample
    first = replace(model, size=min(model.size, most or model.size))
    errors = np.hstack(
        [
            np.vstack([sample.misses(outputs, truth) for outputs in first.stacked(rows)])
            for rows, truth in ((sample.X, sample.y), (X, y))
        ]
    )
    unseen = np.ones(errors.shape)
    unseen[:, : len(sample.y)] = model.draws[: len(errors)] == 0
    errors *= unseen / (np.abs(errors).max() or 1.0)
    shared = np.maximum(unseen @ unseen.T, 1)
    means = errors @ unseen.T / shared
    variances = errors**2 @ unseen.T / shared - means**2
    covariances = errors @ errors.T / shared - means * means.T
    pairs = np.triu(np.minimum(variances, variances.T) > 1e-12, 1)
    return np.asarray(covariances[pairs] / np.sqrt(variances[pairs] * variances.T[pairs])).clip(
        -1, 1
    )
