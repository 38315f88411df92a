"""CART for many trees at once: the same splits as `trees/grower.py`, a whole level at a time.

An entry is one row in one tree. Each round sorts every entry by (node, feature tried, rank of
its value), scores all the cuts from running sums, and keeps each node's best.

Gini impurity is the variance of the class indicators, so one score serves classes and numbers.
With targets centered on their node's mean, a cut that leaves the sum L and the weight l on its
left, out of W, removes ‖L‖² W / (l (W − l)) of squared error.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from playground.engine.base import Array
from playground.engine.fast.best_column import two_valued
from playground.engine.trees.flat_trees import FlatTrees, summable
from playground.engine.trees.impurity import TIE
from playground.engine.trees.learner import DEEPEST
from playground.engine.trees.random_features import RandomFeatures, child_seeds, shuffled_features
from playground.engine.trees.splits import stable_order
from playground.engine.trees.tree import midpoint_edges


class SortedColumns:
    """Each column's order, found once for all the trees."""

    def __init__(self, X: Array) -> None:
        self.rows, self.features = X.shape
        self._X = X
        order = np.array([stable_order(column) for column in X.T])
        self.order = order.ravel()
        self.values = X.T[np.arange(self.features)[:, None], order].ravel()

    @cached_property
    def tied(self) -> bool:
        """Whether some column may hold a value twice."""
        return not np.diff(self.values).all()

    @cached_property
    def two_valued(self) -> tuple[Array, Array]:
        return two_valued(np.ascontiguousarray(self._X.T))

    @cached_property
    def rank(self) -> Array:
        order = self.order.reshape(self.features, -1)
        rank = np.empty_like(self.order)
        rank[order + self.rows * np.arange(self.features)[:, None]] = np.arange(self.rows)
        return rank


class FeatureSampling(NamedTuple):
    """Which features a node tries: `size` of them, drawn from its own seed or its tree's."""

    seeds: Array  # one for each tree
    size: int
    per_split: bool

    @classmethod
    def of(cls, trees: Sequence[RandomFeatures | None]) -> "FeatureSampling | None":
        """For trees that differ only in their seeds. None if they try every feature."""
        drawn = [each for each in trees if each]
        if not drawn:
            return None
        seeds = np.array([each.seed for each in drawn], dtype=np.uint64)
        return cls(seeds, drawn[0].size, drawn[0].per_split)


def removed_error(squared_sums: Array, below: Array, whole: Array | float, min_leaf: int) -> Array:
    """‖L‖² W / (l (W − l)) for each cut, and −∞ for one that leaves a side too small."""
    above = whole - below
    scores: Array = squared_sums * whole / np.maximum(below * above, 1e-13 * whole * whole)
    if min_leaf > 1:
        np.copyto(scores, -np.inf, where=np.minimum(below, above) < min_leaf)
    return scores


class _Level(NamedTuple):
    """The nodes of one round. Their entries lie one node after another."""

    tree: Array
    seed: Array
    depth: Array
    tried: Array  # how many features it has drawn and found no cut in
    entries: Array  # how many it has

    def where(self, mask: Array) -> "_Level":
        return _Level(*(each[mask] for each in self))


class Subtrees(NamedTuple):
    """The nodes from which subtrees are to grow, and their rows, one node's after another."""

    tree: Array
    seed: Array
    depth: Array
    entries: Array
    row: Array


def _whole_trees(weights: Array, sampling: FeatureSampling | None) -> Subtrees:
    count = len(weights)
    zeros = np.zeros(len(weights), dtype=int)
    owner, row = weights.nonzero()
    seeds = zeros.astype(np.uint64) if sampling is None else sampling.seeds
    return Subtrees(np.arange(count), seeds, zeros, np.bincount(owner, minlength=count), row)


def grow_many_trees(
    columns: SortedColumns,
    y: Array,
    classes: int,
    weights: Array,
    max_depth: int | None = None,
    min_leaf: int = 1,
    sampling: FeatureSampling | None = None,
    subtrees: Subtrees | None = None,
) -> FlatTrees:
    """One tree for each row of `weights`, or else one subtree for each of `subtrees`.

    `y` holds class indices, or numbers if `classes` is 0.
    """
    tree, seed, depth, entries, row = subtrees or _whole_trees(weights, sampling)
    count = len(tree)
    origin = 0.0 if classes else y[0]
    # With two classes, one indicator says it all.
    targets = [1.0 * (y == k) for k in range(classes == 2, classes)] or [y - origin]
    level = _Level(tree, seed, depth, np.zeros(count, dtype=int), entries)
    weight = 1.0 * weights[tree.repeat(entries), row]
    made = 0
    records = []

    while nodes := len(level.tree):
        starts = level.entries.cumsum() - level.entries
        size = np.add.reduceat(weight, starts)
        values = [target[row] for target in targets]
        means = np.array([np.add.reduceat(weight * each, starts) for each in values]) / size
        if classes:
            error = size * (means * (1 - means)).sum(axis=0)
            mixed = error > 1e-14 * size
        else:
            squares = weight * (values[0] - means[0].repeat(level.entries)) ** 2
            error = np.add.reduceat(squares, starts)
            mixed = np.maximum.reduceat(values[0], starts) > np.minimum.reduceat(values[0], starts)
        feature = np.zeros(nodes, dtype=int)
        edge = np.full(nodes, np.inf)
        removed = np.zeros(nodes)
        left = made + np.arange(nodes)
        records.append((feature, edge, left, means.T, removed, level.tree))
        made += nodes

        mixed &= level.depth < (max_depth or DEEPEST)
        if not mixed.any():
            break
        going = mixed.repeat(level.entries)
        row = row[going]
        level = level.where(mixed)
        at = mixed.nonzero()[0]
        tried = _features_to_try(level, columns.features, sampling)
        tries = level.tried + tried.shape[1]
        if tried.shape[1] > 2 and columns.two_valued[0].sum() > columns.features / 2:
            centered = np.array(values)[:, going] - means[:, at].repeat(level.entries, axis=1)
            tried = _contenders(
                columns, level, tried, row, weight[going], centered, size[at], error[at], min_leaf
            )
        cuts = _best_cuts(
            columns, level, tried, row, weights, targets,
            means[:, at], size[at], error[at], min_leaf,
        )  # fmt: skip
        split = cuts.entries_left > 0
        row = cuts.row
        weight = cuts.weight
        feature[at] = cuts.feature
        removed[at[split]] = cuts.removed[split]
        edge[at[split]] = cuts.edge[split]

        # A node whose draw held no cut hands all its rows to one child, which draws on.
        redraws = sampling is not None and sampling.per_split
        ways = np.where(split, 2, redraws & (tries < columns.features))
        left[at[ways > 0]] = (made + ways.cumsum() - ways)[ways > 0]
        if not ways.all():
            going = (ways > 0).repeat(level.entries)
            row = row[going]
            weight = weight[going]
        level = _children(level, ways, cuts.entries_left, tries, redraws)

    feature, edge, left, value, removed, owner = map(np.concatenate, zip(*records, strict=True))
    if classes == 2:
        value = np.hstack([1 - value, value])
        removed *= 2  # the other class's indicator varies just as much
    value = summable(value) if classes else value + origin
    return FlatTrees(np.arange(count), feature, edge, left, value, removed, owner, len(records) - 1)


def _features_to_try(level: _Level, features: int, sampling: FeatureSampling | None) -> Array:
    """Shape (nodes, features tried). Of equal cuts, the one on the earlier of these wins."""
    if sampling is None or sampling.size >= features:
        return np.arange(features)[None].repeat(len(level.tree), axis=0)
    places = (level.tried[:, None] + np.arange(sampling.size)) % features
    drawn = shuffled_features(level.seed, features)[np.arange(len(places))[:, None], places]
    return np.asarray(drawn if sampling.per_split else np.sort(drawn, axis=1))


def _contenders(
    columns: SortedColumns,
    level: _Level,
    tried: Array,
    row: Array,
    weight: Array,
    centered: Array,
    size: Array,
    error: Array,
    min_leaf: int,
) -> Array:
    """`tried`, less the two-valued features that cannot win, and with −1 to fill short rows.

    Such a feature has only one cut, which is scored with no sort.
    """
    has_two, is_low = columns.two_valued
    starts = level.entries.cumsum() - level.entries
    low = is_low.take((tried.T * columns.rows).repeat(level.entries, axis=1) + row) * weight
    below = np.add.reduceat(low, starts, axis=1)
    squares = sum(np.add.reduceat(low * each, starts, axis=1) ** 2 for each in centered)
    scores = removed_error(np.asarray(squares), below, size, min_leaf).T
    scores[~has_two[tried] | ((below == 0) | (below == size)).T] = -np.inf
    best = (scores >= (scores.max(axis=1) - TIE * error)[:, None]).argmax(axis=1)
    kept = ~has_two[tried]
    kept[np.arange(len(best)), best] = True
    counts = kept.sum(axis=1, keepdims=True)
    contenders = np.full((len(tried), counts.max()), -1)
    contenders[np.arange(counts.max()) < counts] = tried[kept]
    return contenders


class _Cuts(NamedTuple):
    """Each node's best, and its entries in the order of that feature."""

    feature: Array
    edge: Array
    removed: Array
    entries_left: Array  # 0 where there is no cut
    row: Array
    weight: Array


def _best_cuts(
    columns: SortedColumns,
    level: _Level,
    tried: Array,
    row: Array,
    weights: Array,
    targets: list[Array],
    means: Array,
    size: Array,
    error: Array,
    min_leaf: int,
) -> _Cuts:
    n = columns.rows
    nodes, slots = tried.shape
    # A run is one node's entries in the order of one feature.
    used = tried >= 0
    runs = used.sum(axis=1)
    features = tried[used]
    lengths = level.entries.repeat(runs)
    per_node = level.entries * runs
    ends = lengths.cumsum()
    starts = ends - lengths
    bits = n.bit_length()
    keys = columns.rank[(tried.T * n).repeat(level.entries, axis=1) + row]
    keys += (np.arange(nodes * slots).reshape(nodes, slots).T << bits).repeat(level.entries, axis=1)
    if len(features) < tried.size:
        keys = keys[used.T.repeat(level.entries, axis=1)]
    keys = keys.ravel().astype(np.int32 if nodes * slots << bits < 2**31 else np.int64)
    keys.sort()
    places = (features * n).repeat(lengths) + (keys & (2**bits - 1))
    row = columns.order[places]
    values = columns.values[places]
    weight = weights.take((level.tree * n).repeat(per_node) + row).astype(float, copy=False)

    def running(terms: Array) -> Array:
        sums: Array = terms.cumsum()
        sums -= (sums[starts] - terms[starts]).repeat(lengths)
        return sums

    scores = np.zeros(len(row))
    for target, mean in zip(targets, means, strict=True):
        scores += running(weight * (target[row] - mean.repeat(per_node))) ** 2
    scores = removed_error(scores, running(weight), size.repeat(per_node), min_leaf)
    if columns.tied:
        scores[:-1][values[1:] == values[:-1]] = -np.inf
    scores[ends - 1] = -np.inf

    first = per_node.cumsum() - per_node
    best = np.maximum.reduceat(scores, first)
    good = (scores >= (best - TIE * error).repeat(per_node)).nonzero()[0]
    chosen = good[good.searchsorted(first)]
    slot, index = np.divmod(chosen - first, level.entries)
    if slots > 1:
        kept = (np.arange(slots) == slot[:, None])[used].repeat(lengths)
        row = row[kept]
        weight = weight[kept]
    edge = midpoint_edges(values[chosen], values[chosen + 1])
    entries_left = np.where(best > -np.inf, index + 1, 0)
    return _Cuts(tried[np.arange(nodes), slot], edge, best, entries_left, row, weight)


def _children(level: _Level, ways: Array, on_left: Array, tries: Array, reseed: bool) -> _Level:
    parent = np.arange(len(ways)).repeat(ways)
    split = ways[parent] == 2
    second = np.zeros(len(parent), dtype=bool)
    second[1:] = parent[1:] == parent[:-1]
    seed = level.seed[parent]
    on_left = on_left[parent]
    if reseed:
        seed = np.where(split, child_seeds(seed, second), seed)
    entries = np.where(split & ~second, on_left, level.entries[parent] - on_left)
    tried = np.where(split, 0, tries[parent])
    return _Level(level.tree[parent], seed, level.depth[parent] + split, tried, entries)
