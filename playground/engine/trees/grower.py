"""The one plain grower, behind ID3, C4.5, CART, the regression tree and the ensembles' trees."""

import heapq
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from playground.engine.base import Array
from playground.engine.fast import plain_up_to
from playground.engine.fast.best_column import ColumnSearch
from playground.engine.trees import splits
from playground.engine.trees.impurity import IMPURITIES, TIE, chi_squared_p, with_exact_ties
from playground.engine.trees.learner import DEEPEST, Feature, TreeLearner
from playground.engine.trees.random_features import RandomFeatures
from playground.engine.trees.splits import Candidate
from playground.engine.trees.tree import Fork, Path, TreeNode, WeightedRows

NO_ROWS = WeightedRows(np.empty(0, dtype=int), np.empty(0))
# With more numeric columns and more cells than these, a twin searches all of those at once.
MOST_PLAIN_COLUMNS = 2
MOST_PLAIN_CELLS = plain_up_to(1000)


class OpenLeaf(NamedTuple):
    """A leaf that waits to be split."""

    rank: float  # the more impurity its split removes, the lower
    path: Path
    best_split: Candidate


class Grower:
    """Holds the training table and the tree so far. `y` holds class indices, or numbers.

    Of all the leaves that can be split, the one that removes the most impurity goes first.
    """

    def __init__(
        self,
        learner: TreeLearner[Any],
        X: Array,
        y: Array,
        classes: int,
        categorical: Array,
        training: WeightedRows,
        validation: WeightedRows = NO_ROWS,
        random_features: RandomFeatures | None = None,
    ) -> None:
        self.learner = learner
        self.X = X
        self.y = y
        self.classes = classes
        self.categorical = categorical
        self._random_features = random_features
        self._columns = np.ascontiguousarray(X.T)
        self.gaps = np.asarray(np.isnan(self._columns).any(axis=1))
        lows = np.fmin.reduce(self._columns, axis=1).tolist()
        highs = np.fmax.reduce(self._columns, axis=1).tolist()
        self.features = list(map(Feature, range(len(lows)), categorical.tolist(), lows, highs))
        if classes:
            self._unit_tallies = np.vstack([np.ones(len(y)), np.arange(classes)[:, None] == y])
        self.validates = len(validation.rows) > 0
        self.too_deep = False
        numeric = np.flatnonzero(~(categorical | self.gaps))
        self._others = np.flatnonzero(categorical | self.gaps).tolist()
        self._search = None
        large = len(numeric) > MOST_PLAIN_COLUMNS and X.size > MOST_PLAIN_CELLS
        if large and learner.takes_best_threshold:
            self._search = ColumnSearch(self._columns, numeric, learner.measure, learner.min_leaf)

        root = self._leaf(training, validation)
        self._total_impurity = root.size * root.impurity
        # A variance has the data's units, so its thresholds are shares of the root's.
        self.unit = 1.0 if classes else root.impurity or 1.0
        self._open: list[OpenLeaf] = []
        self.root = self._queued((), root)

    def tallies(self, flow: WeightedRows) -> Array:
        """Each row's own tally, shape (tally, rows)."""
        if self.classes:
            return np.asarray(self._unit_tallies.take(flow.rows, axis=1) * flow.weights)
        y = self.y[flow.rows] - self.y[flow.rows[0]]  # shifted, to keep the variance's digits
        return np.array([flow.weights, flow.weights * y, flow.weights * y * y])

    def loss(self, value: Array, flow: WeightedRows) -> float:
        """The mistakes, or the squared error, of giving these rows one answer."""
        if not len(flow.rows):
            return 0.0
        y = self.y[flow.rows]
        return float(flow.weights @ (y != value.argmax() if self.classes else (y - value[0]) ** 2))

    def _leaf(self, training: WeightedRows, validation: WeightedRows) -> TreeNode:
        tally = self.tallies(training).sum(axis=1)
        value = tally[1:] / tally[0]
        if not self.classes:
            value = value[:1] + self.y[training.rows[0]]
        elif tally[0] % 1:  # sums of fractions of rows depend on their order
            value = with_exact_ties(value)
        impurity = max(0.0, float(IMPURITIES[self.learner.measure](tally)))
        loss = self.loss(value, validation)
        return TreeNode(training, float(tally[0]), value, impurity, validation, loss)

    # Choosing a split

    def filled(self, flow: WeightedRows, feature: int) -> Array:
        """The feature's values at a node, with gaps filled in if the learner does that."""
        values: Array = self._columns[feature].take(flow.rows)
        if not self.gaps[feature] or self.learner.missing not in ("common", "class"):
            return values
        known = ~np.isnan(values)
        y = self.y[flow.rows]
        groups = [np.ones(len(y), dtype=bool)]
        if self.learner.missing == "class":
            groups += [y == label for label in np.unique(y[~known])]
        for group in groups:
            if (donors := group & known).any():
                values[group & ~known] = splits.typical(
                    values[donors], flow.weights[donors], self.categorical[feature]
                )
        return values

    def candidate(
        self,
        node: TreeNode,
        feature: int,
        tallies: Array,
        cuts: tuple[float, ...] = (),
        learner: TreeLearner[Any] | None = None,
    ) -> Candidate | None:
        """Rows that still lack the feature sit out, and its gain shrinks by their share.

        Another `learner` shows what other settings would find.
        """
        values = self.filled(node.training, feature)
        learner = learner or self.learner
        share = 1.0
        if self.gaps[feature]:
            known = ~np.isnan(values)
            if not known.any():
                return None
            values = values[known]
            tallies = tallies[:, known]
            share = tallies[0].sum() / node.size
        if cuts:
            found = splits.multiway(feature, values, tallies, learner.measure, 0, cuts)
        else:
            found = learner.search(self.features[feature], values, tallies, node.impurity)
        if found is None:
            return None
        if share < 1:
            found = found._replace(gain=found.gain * share, gains=found.gains * share)
        return found._replace(score=learner.score(found, node.size))

    def candidates(self, node: TreeNode, among: Iterable[int] | None = None) -> list[Candidate]:
        """The best split on each feature that has one, of all features or `among` these."""
        tallies = self.tallies(node.training)
        features = range(len(self.features)) if among is None else among
        found = (self.candidate(node, feature, tallies) for feature in features)
        return [each for each in found if each is not None]

    def _contenders(self, node: TreeNode) -> list[Candidate]:
        """`candidates`, but of a large table's numeric columns only the best."""
        if self._search is None:
            return self.candidates(node)
        best = self._search.best(node.training.rows, self.tallies(node.training), node.impurity)
        found = self.candidates(node, self._others) if self._others else []
        return sorted(filter(None, [best, *found]), key=lambda each: each.split.feature)

    def best_split(self, path: Path, node: TreeNode) -> Candidate | None:
        if self._random_features is None:
            return self.learner.choose(self._contenders(node), node.impurity)
        for subset in self._random_features.subsets(path, len(self.features)):
            if best := self.learner.choose(self.candidates(node, subset), node.impurity):
                return best
        return None

    def _queued(self, path: Path, leaf: TreeNode) -> TreeNode:
        """Put a new leaf in line to be split, or mark it with the reason that it will not be."""
        verdict = self.verdict(path, leaf)
        if isinstance(verdict, str):
            return leaf.collapsed(verdict)
        removed = verdict.gain * leaf.size / self._total_impurity
        heapq.heappush(self._open, OpenLeaf(-round(float(removed), 10), path, verdict))
        return leaf

    def verdict(self, path: Path, node: TreeNode) -> Candidate | str:
        """The split that a leaf should get, or the reason that it stays a leaf."""
        learner = self.learner
        # Slivers of rows with missing values do not make a node worth splitting.
        dissent = node.size * (1 - node.value.max())
        is_pure = dissent < 1 - 1e-6 if self.classes else node.impurity <= 0
        if is_pure:
            return "pure"
        if len(path) >= (learner.max_depth or DEEPEST):
            self.too_deep |= learner.max_depth is None
            return "depth"
        if node.size < learner.min_split - splits.ROUNDING:
            return "size"
        best = self.best_split(path, node)
        if best is None:
            return "no split"
        if best.gain < learner.min_gain * self.unit - TIE * node.impurity:
            return "gain"
        if learner.chance is not None and chi_squared_p(best.tally[1:]) > learner.chance:
            return "chance"
        if learner.stop_on_validation and self.validates:
            after = self.forked(node, best, 0).subtree_validation_loss
            if after >= node.validation_loss * (1 - TIE):
                return "validation"
        return best

    # Growing

    def _fork(self, node: TreeNode, chosen: Candidate, step: int) -> Fork:
        split = chosen.split
        sizes = chosen.tally[0]
        missing = self.learner.missing
        if missing == "fractional":
            return Fork(split, float(chosen.gain), sizes / sizes.sum(), step=step)
        fallback = np.zeros(len(sizes))
        if missing == "surrogate":
            fallback[sizes.argmax()] = 1
            find = partial(splits.surrogates, self.X, self.categorical, node.training, split)
            return Fork(split, float(chosen.gain), fallback, find, step)
        values = self.X[node.training.rows, split.feature]
        known = ~np.isnan(values)
        usual = splits.typical(
            values[known], node.training.weights[known], self.categorical[split.feature]
        )
        fallback[split.branch_of(np.array([usual]))[0]] = 1
        return Fork(split, float(chosen.gain), fallback, step=step)

    def forked(self, node: TreeNode, chosen: Candidate, step: int) -> TreeNode:
        fork = self._fork(node, chosen, step)
        values = self.filled(node.training, fork.split.feature)
        training, _ = fork.divide(self.X, node.training, values)
        validation = [NO_ROWS] * len(training)
        stayed = NO_ROWS
        if len(node.validation.rows):
            validation, stayed = fork.divide(self.X, node.validation)
        children = tuple(map(self._leaf, training, validation))
        return node.forked(fork, children, self.loss(node.value, stayed))

    def next_leaf(self) -> OpenLeaf | None:
        """The leaf whose best split removes the most impurity, or None once the tree is grown."""
        while self._open:
            leaf = heapq.heappop(self._open)
            node = self.root.at(leaf.path)
            if node is not None and not node.fork and not node.stop:
                return leaf
        return None

    def split(self, path: Path, chosen: Candidate, step: int = 0) -> None:
        """Give a leaf its children, and find the best split of each of those."""
        node = self.forked(self.root.at(path) or self.root, chosen, step)
        children = (self._queued((*path, way), child) for way, child in enumerate(node.children))
        node = node.forked(node.fork, tuple(children), node.stayed_loss)
        self.root = self.root.with_node(path, node)

    def collapse(self, path: Path, why: str) -> TreeNode | None:
        """Make a node a leaf. Returns the subtree that it was, or None if there is none."""
        node = self.root.at(path)
        if node is None or not node.children:
            return None
        self.root = self.root.with_node(path, node.collapsed(why))
        self._open = [each for each in self._open if each.path[: len(path)] != path]
        heapq.heapify(self._open)
        return node
