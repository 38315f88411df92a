"""CART: two branches at every node, for classes or for numbers."""

from dataclasses import dataclass

from playground.engine.base import Array, Task
from playground.engine.settings import setting
from playground.engine.trees.grower import Grower
from playground.engine.trees.learner import (
    MISSING_WAYS,
    PRUNINGS,
    TreeLearner,
    chance_setting,
    depth_setting,
    missing_setting,
)
from playground.engine.trees.pruning import weakest_link
from playground.engine.trees.splits import Candidate, best_subset, best_threshold
from playground.engine.trees.tree import Path

BINARY_WAYS = {"surrogate": "Surrogate splits"} | MISSING_WAYS


@dataclass(frozen=True, kw_only=True)
class BinaryTreeLearner(TreeLearner):
    pruning: str = setting(
        "none", "Pruning", "How the grown tree is cut back.",
        choices=PRUNINGS | {"cost-complexity": "Cost complexity"},
    )  # fmt: skip
    alpha: float = setting(
        0.01, "Price of a leaf α",
        "The impurity that a leaf must remove to stay. In regression, a share of y’s variance.",
        min=0, max=5, log=True, slider=(0.0005, 0.5), when={"pruning": ("cost-complexity",)},
    )  # fmt: skip
    missing: str = missing_setting("surrogate", BINARY_WAYS)

    def search(
        self, grower: Grower, feature: int, values: Array, tallies: Array, impurity: float
    ) -> Candidate | None:
        search = best_subset if grower.categorical[feature] else best_threshold
        return search(feature, values, tallies, self.measure, self.min_leaf, impurity)

    def next_cut(self, grower: Grower) -> tuple[Path, float] | None:
        if self.pruning != "cost-complexity":
            return super().next_cut(grower)
        weakest = weakest_link(grower.root, grower.unit)
        return weakest if weakest and weakest[1] <= self.alpha + 1e-12 else None


@dataclass(frozen=True, kw_only=True)
class CART(BinaryTreeLearner):
    """A leaf predicts the shares of the classes among its rows."""

    max_depth: int | None = depth_setting(5)
    criterion: str = setting(
        "gini", "Impurity", "The measure of mixing that each split lowers most.",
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
