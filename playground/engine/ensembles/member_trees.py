"""How ensembles grow their trees: with the plain grower, or in larger jobs with its twins."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

import numpy as np

from playground.engine.base import Array
from playground.engine.ensembles.members import Sample
from playground.engine.fast import plain_up_to
from playground.engine.fast.many_trees import SortedColumns
from playground.engine.fast.shallow_tree import grow_shallow_tree
from playground.engine.fast.tree_batches import BatchGrower, QueuedTree
from playground.engine.trees.flat_trees import FlatTrees, summable
from playground.engine.trees.grower import Grower
from playground.engine.trees.learner import TreeLearner
from playground.engine.trees.random_features import RandomFeatures
from playground.engine.trees.tree import WeightedRows

MOST_PLAIN_WORK = plain_up_to(300)  # rows × trees: the size of an exercise


def grow_tree(
    learner: TreeLearner[Any],
    sample: Sample,
    weights: Array,
    features: RandomFeatures | None = None,
) -> FlatTrees:
    """An unpruned tree. Each row counts as often as its weight says."""
    rows = WeightedRows(np.arange(len(weights)), 1.0 * weights).where(weights > 0)
    flags = np.array(sample.categorical)
    tree = Grower(
        learner, sample.X, sample.y, sample.class_count, flags, rows, random_features=features
    )
    while leaf := tree.next_leaf():
        tree.split(leaf.path, leaf.best_split)
    flat = FlatTrees.of(tree.root)
    return replace(flat, value=summable(flat.value)) if sample.class_count else flat


class GrowTree(Protocol):
    def __call__(
        self, counts: Array, features: RandomFeatures | None = None, /
    ) -> FlatTrees | QueuedTree: ...


def bagged_tree_grower(
    learner: TreeLearner[Any], sample: Sample, count: int, batched: bool = False
) -> GrowTree:
    """`grow_tree` for `count` trees on one table. `batched` asks for the twin at any size."""
    if len(sample.y) * count <= MOST_PLAIN_WORK and not batched:
        return partial(grow_tree, learner, sample)
    return BatchGrower(learner, sample.X, sample.y, sample.class_count, count).grow


def boosted_tree_grower(
    learner: TreeLearner[Any], sample: Sample, count: int
) -> Callable[[Array, Array | None], tuple[FlatTrees, Array]]:
    """From targets and the rows' weights, if any, to a shallow tree and the leaf of each row."""
    columns = SortedColumns(sample.X)
    classes = np.arange(sample.class_count)[:, None]

    def plain(y: Array, weights: Array | None) -> tuple[FlatTrees, Array]:
        counts = np.ones(len(y)) if weights is None else weights / weights.min()
        tree = grow_tree(learner, replace(sample, y=y), counts)
        return tree, tree.leaves(sample.X)[0]

    def fast(y: Array, weights: Array | None) -> tuple[FlatTrees, Array]:
        targets = 1.0 * (classes == y) if len(classes) else y[None]
        return grow_shallow_tree(
            columns, targets, weights, learner.max_depth or 1, learner.min_leaf
        )

    return plain if len(sample.y) * count <= MOST_PLAIN_WORK else fast
