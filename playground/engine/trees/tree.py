"""A decision tree as a value, and how rows find their way down it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from playground.engine.base import Array

Path: TypeAlias = tuple[int, ...]  # the branch taken at each level; the root is ()
UNSEEN = -1
MISSING = -2


def midpoint(low: float, high: float) -> tuple[float, float]:
    """The threshold t halfway between two values, and the least value that fails x ≤ t.

    A value that differs from t only by rounding passes.
    """
    gap = high - low
    cut = min(low + gap / 2, math.nextafter(high, low))
    slack = min(gap / 4, 1e-9 * gap + 4 * math.ulp(cut))
    return cut, min(math.nextafter(cut + slack, math.inf), high)


def midpoint_edges(low: Array, high: Array) -> Array:
    """The second of `midpoint`'s results, for many pairs at once."""
    gap = high - low
    cut = np.minimum(low + gap / 2, np.nextafter(high, low))
    slack = np.minimum(gap / 4, 1e-9 * gap + 4 * np.spacing(np.abs(cut)))
    return np.asarray(np.minimum(np.nextafter(cut + slack, np.inf), high))


class NodeSplit(NamedTuple):
    """A question about one feature. A number is first placed in an interval between the cuts."""

    feature: int
    branches: tuple[int, ...]  # for each interval or category: its branch, or UNSEEN
    cuts: tuple[float, ...] = ()  # none for a category
    edges: tuple[float, ...] = ()  # for each cut, the least value that is above it

    @property
    def ways(self) -> int:
        return max(self.branches) + 1

    def branch_of(self, values: Array) -> Array:
        """Each value's branch, or UNSEEN, or MISSING."""
        if self.cuts:
            codes = np.array(self.edges).searchsorted(values, side="right")
        else:
            known = (values >= 0) & (values < len(self.branches))
            codes = np.where(known, values, len(self.branches)).astype(int)
        branches: Array = np.array((*self.branches, UNSEEN)).take(codes)
        branches[np.isnan(values)] = MISSING
        return branches


class Surrogate(NamedTuple):
    split: NodeSplit
    agreement: float  # the share of rows that it sends the same way as the split it stands in for


class WeightedRows(NamedTuple):
    """The rows that reach a node, and how much of each."""

    rows: Array
    weights: Array

    def where(self, mask: Array) -> "WeightedRows":
        kept = mask.nonzero()[0]
        return WeightedRows(self.rows[kept], self.weights[kept])


@dataclass(frozen=True, eq=False)
class Fork:
    """A split, with what to do when its feature is missing."""

    split: NodeSplit
    gain: float
    fallback: Array  # the share of such a row that each branch gets, if no surrogate can tell
    # Surrogates cost as much as the split itself, so they are found when first needed.
    find_surrogates: Callable[[], tuple[Surrogate, ...]] = tuple
    step: int = 0

    @cached_property
    def surrogates(self) -> tuple[Surrogate, ...]:
        return self.find_surrogates()

    def divide(
        self, X: Array, flow: WeightedRows, values: Array | None = None
    ) -> tuple[list[WeightedRows], WeightedRows]:
        """The rows of each branch, and those with a value for which there is no branch."""
        values = X[flow.rows, self.split.feature] if values is None else values
        if self.split.branches == (0, 1) and self.split.cuts and not np.isnan(values).any():
            right = values >= self.split.edges[0]
            return [flow.where(~right), flow.where(right)], WeightedRows(
                flow.rows[:0], flow.weights[:0]
            )
        branches = self.split.branch_of(values)
        missing = branches == MISSING
        stayed = flow.where(branches == UNSEEN)
        if not np.count_nonzero(missing):
            return [flow.where(branches == way) for way in range(len(self.fallback))], stayed
        for split, _ in self.surrogates:
            guesses = split.branch_of(X[flow.rows, split.feature])
            branches = np.where((branches == MISSING) & (guesses >= 0), guesses, branches)
        flows = []
        for way, share in enumerate(self.fallback):
            shares = np.where(branches == MISSING, share, branches == way)
            flows.append(WeightedRows(flow.rows, flow.weights * shares).where(shares > 0))
        return flows, stayed


@dataclass(frozen=True, eq=False, slots=True)
class TreeNode:
    training: WeightedRows
    size: float
    value: Array  # the share of each class, or the mean alone
    impurity: float
    validation: WeightedRows
    validation_loss: float  # mistakes, or squared error, were this node a leaf
    stop: str = ""  # why a leaf stays one
    fork: Fork | None = None
    children: tuple["TreeNode", ...] = ()
    stayed_loss: float = 0.0  # of the validation rows for which there is no branch

    def at(self, path: Path) -> "TreeNode | None":
        node = self
        for way in path:
            if not 0 <= way < len(node.children):
                return None
            node = node.children[way]
        return node

    def with_node(self, path: Path, new: "TreeNode") -> "TreeNode":
        """A tree with one subtree replaced. The two share all their other nodes."""
        if not path:
            return new
        children = list(self.children)
        children[path[0]] = children[path[0]].with_node(path[1:], new)
        return self.forked(self.fork, tuple(children), self.stayed_loss)

    def forked(
        self, fork: Fork | None, children: tuple["TreeNode", ...], stayed_loss: float
    ) -> "TreeNode":
        return TreeNode(
            self.training, self.size, self.value, self.impurity, self.validation,
            self.validation_loss, "", fork, children, stayed_loss,
        )  # fmt: skip

    def collapsed(self, why: str) -> "TreeNode":
        return TreeNode(
            self.training, self.size, self.value, self.impurity, self.validation,
            self.validation_loss, why,
        )  # fmt: skip

    def walk(self, path: Path = ()) -> Iterator[tuple[Path, "TreeNode"]]:
        """Every node from this one down, each before its children."""
        stack = [(path, self)]
        while stack:
            path, node = stack.pop()
            yield path, node
            stack += [((*path, way), child) for way, child in enumerate(node.children)][::-1]

    def nodes(self) -> list["TreeNode"]:
        """Those of `walk`, a level at a time. Without the paths it is several times faster."""
        found = [self]
        for node in found:  # which grows meanwhile
            found += node.children
        return found

    @property
    def leaves(self) -> int:
        return sum([not node.children for node in self.nodes()])

    @property
    def depth(self) -> int:
        """Of its deepest leaf, counted from itself."""
        depth = 0
        level = [self]
        while level := [child for node in level for child in node.children]:
            depth += 1
        return depth

    @property
    def subtree_validation_loss(self) -> float:
        if not self.children:
            return self.validation_loss
        return self.stayed_loss + sum(child.subtree_validation_loss for child in self.children)

    def descend(self, X: Array) -> Iterator[tuple[Path, "TreeNode", WeightedRows]]:
        """Where the rows end: at leaves, or at a node that has no branch for their value."""
        stack: list[tuple[Path, TreeNode, WeightedRows]] = [
            ((), self, WeightedRows(np.arange(len(X)), np.ones(len(X))))
        ]
        while stack:
            path, node, flow = stack.pop()
            if node.fork is not None:
                flows, flow = node.fork.divide(X, flow)
                for way, (child, part) in enumerate(zip(node.children, flows, strict=True)):
                    if len(part.rows):
                        stack.append(((*path, way), child, part))
            if len(flow.rows):
                yield path, node, flow

    def answers(self, X: Array) -> Array:
        """The value of each row's leaf; a weighted mean for a row that ends in several."""
        answers = np.zeros((len(X), len(self.value)))
        if not np.isnan(X).any():
            self._answer_whole_rows(X, np.arange(len(X)), answers)
            return answers
        for _, node, (rows, weights) in self.descend(X):
            answers[rows] += weights[:, None] * node.value
        return answers

    def own_answers(self) -> Array:
        """`answers` for the rows that it was grown on, if each is in exactly one leaf."""
        leaves = [node for node in self.nodes() if not node.children]
        rows = [leaf.training.rows for leaf in leaves]
        leaf_of = np.empty(len(self.training.rows), dtype=int)
        leaf_of[np.concatenate(rows)] = np.arange(len(rows)).repeat([len(each) for each in rows])
        return np.array([leaf.value for leaf in leaves]).take(leaf_of, axis=0)

    def _answer_whole_rows(self, X: Array, rows: Array, answers: Array) -> None:
        """Without missing values no row is shared out, so there are no weights to carry."""
        split = self.fork.split if self.fork else None
        if split is None or not len(rows):
            answers[rows] = self.value
        elif split.branches == (0, 1) and split.cuts:
            right = X[rows, split.feature] >= split.edges[0]
            self.children[0]._answer_whole_rows(X, rows[~right], answers)
            self.children[1]._answer_whole_rows(X, rows[right], answers)
        else:
            branches = split.branch_of(X[rows, split.feature])
            answers[rows] = self.value  # for those whose value has no branch
            for way, child in enumerate(self.children):
                child._answer_whole_rows(X, rows[branches == way], answers)
