"""ID3: a branch for every value of the feature with the highest information gain."""

from dataclasses import dataclass

import numpy as np

from playground.engine.base import Array
from playground.engine.settings import setting
from playground.engine.trees.grower import Grower
from playground.engine.trees.learner import TreeLearner, chance_setting, leaf_setting
from playground.engine.trees.splits import Candidate, multiway


@dataclass(frozen=True, kw_only=True)
class ID3(TreeLearner):
    """It knows only categories, so each number's whole range is first cut into equal bins."""

    min_leaf: int = leaf_setting(1, "At least two of a split’s branches must have this many rows.")
    bins: int = setting(
        4, "Bins", "A numeric feature is cut into this many equal intervals.",
        min=2, max=50, slider=(2, 12),
    )  # fmt: skip
    significance: float | None = chance_setting()

    bins_by_range = True

    def search(
        self, grower: Grower, feature: int, values: Array, tallies: Array, impurity: float
    ) -> Candidate | None:
        cuts: tuple[float, ...] = ()
        if not grower.categorical[feature]:
            low, high = grower.ranges[:, feature]
            cuts = tuple(np.linspace(low, high, self.bins + 1)[1:-1].tolist())
        return multiway(feature, values, tallies, "entropy", self.min_leaf, cuts)
