"""CART: two branches at every node, for classes or for numbers.

A split's gain is I(node) − (n_left I(left) + n_right I(right)) / n, where I is the impurity.
The other trees share its parts: `grower.py` says when to stop, `splits.py` tries the thresholds,
and `impurity.py` scores them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from playground.engine.base import Array, Rng, Task
from playground.engine.settings import setting
from playground.engine.trees.learner import (
    MISSING_WAYS,
    PRUNINGS,
    Feature,
    TreeLearner,
    chance_setting,
    depth_setting,
    missing_setting,
)
from playground.engine.trees.model import TreeModel
from playground.engine.trees.pruning import subtree_savings
from playground.engine.trees.run import HandMove, TreeRun
from playground.engine.trees.splits import Candidate, best_subset, best_threshold
from playground.engine.trees.tree import Path, TreeNode

BINARY_WAYS = {"surrogate": "Surrogate splits"} | MISSING_WAYS


@dataclass(frozen=True, kw_only=True)
class BinaryTreeLearner(TreeLearner[TreeModel]):
    pruning: str = setting(
        "none", "Pruning", "How subtrees are removed from the grown tree.",
        choices=PRUNINGS | {"cost-complexity": "Cost complexity"},
    )  # fmt: skip
    alpha: float = setting(
        0.01, "Complexity α",
        "The penalty for each leaf. In regression it is a fraction of the variance of y.",
        min=0, max=5, log=True, slider=(0.0005, 0.5), when={"pruning": ("cost-complexity",)},
    )  # fmt: skip
    missing: str = missing_setting("surrogate", BINARY_WAYS)

    takes_best_threshold = True

    def search(
        self, feature: Feature, values: Array, tallies: Array, impurity: float
    ) -> Candidate | None:
        """A node's best binary split on one feature. The feature with the highest gain wins."""
        search = best_subset if feature.categorical else best_threshold
        return search(feature.column, values, tallies, self.measure, self.min_leaf, impurity)

    def steps(
        self,
        X: ArrayLike,
        y: Any = None,
        rng: Rng | None = None,
        weights: ArrayLike | None = None,
        categorical: Sequence[bool] | None = None,
        moves: Sequence[HandMove] = (),
        start: TreeModel | None = None,
    ) -> Iterator[TreeModel]:
        """A tree cannot carry on from a `start`, so it is grown afresh."""
        run = TreeRun(self, X, y, rng, weights, categorical, moves)
        tree = run.grower
        yield run.model("start")
        yield from run.moves_by_hand()

        # Grow: give a leaf its best binary split, until no leaf can be split.
        while leaf := tree.next_leaf():
            tree.split(leaf.path, leaf.best_split, run.step)
            yield run.model("split", path=leaf.path)
            yield from run.moves_by_hand()

        # Prune: cut the weakest link, until every subtree is worth more than α for each leaf.
        while self.pruning == "cost-complexity" and tree.root.children:
            path, worth = weakest_link(tree.root, tree.unit)
            if worth > self.alpha + 1e-12:
                break
            removed = tree.collapse(path, "pruned")
            yield run.model("prune", path=path, cost=worth, removed=removed)
            yield from run.moves_by_hand(growing=False)

        yield from run.reduced_error_pruning()
        yield run.final_model()


def weakest_link(root: TreeNode, unit: float) -> tuple[Path, float]:
    """The node whose subtree removes the least impurity for each extra leaf, and that amount.

    With R the leaves' impurity, weighted by their share of the rows, it is
    (R(node) − R(subtree)) / (leaves − 1): the α from which R + α × leaves prefers the node.
    """

    def R(node: TreeNode) -> float:
        return node.impurity * node.size / root.size

    links = []
    for path, saving, leaves in subtree_savings(root, R, lambda _: 0.0):
        worth = saving / unit / (leaves - 1)
        links.append((round(worth, 12), path))
    worth, path = min(links)
    return path, max(worth, 0.0)


@dataclass(frozen=True, kw_only=True)
class CART(BinaryTreeLearner):
    """A leaf predicts the shares of the classes among its rows."""

    max_depth: int | None = depth_setting(5)
    criterion: str = setting(
        "gini", "Impurity", "The measure of how mixed the classes in a node are.",
        choices={"gini": "Gini", "entropy": "Entropy", "error": "Error"},
    )  # fmt: skip
    significance: float | None = chance_setting()

    @property
    def measure(self) -> str:
        return self.criterion


@dataclass(frozen=True, kw_only=True)
class RegressionTree(BinaryTreeLearner):
    """A leaf predicts the mean of its rows, and a split lowers their variance."""

    max_depth: int | None = depth_setting(3)
    missing: str = missing_setting(
        "surrogate", {way: label for way, label in BINARY_WAYS.items() if way != "class"}
    )

    task = Task.REGRESS
    measure = "variance"
