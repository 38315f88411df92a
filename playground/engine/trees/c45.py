"""C4.5: ID3 with thresholds, the gain ratio, fractional rows and rules."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from playground.engine.base import Array
from playground.engine.settings import setting
from playground.engine.trees.grower import Grower
from playground.engine.trees.impurity import TIE, entropy
from playground.engine.trees.learner import (
    MISSING_WAYS,
    PRUNINGS,
    Tree,
    TreeLearner,
    chance_setting,
    leaf_setting,
    missing_setting,
)
from playground.engine.trees.rules import RuleSet
from playground.engine.trees.splits import Candidate, best_threshold, multiway


@dataclass(frozen=True, kw_only=True)
class C45(TreeLearner):
    """As in Quinlan's 1993 book, but a threshold lies halfway between two values."""

    min_leaf: int = leaf_setting(2, "At least two of a split’s branches must have this many rows.")
    pruning: str = setting(
        "none", "Pruning", "How the grown tree is cut back.",
        choices=PRUNINGS | {"rules": "Rule post-pruning"},
    )  # fmt: skip
    confidence: float = setting(
        0.25, "Confidence", "Lower is more pessimistic about rules that cover few rows.",
        min=0.001, max=0.5, log=True, when={"pruning": ("rules",)},
    )  # fmt: skip
    missing: str = missing_setting("fractional", MISSING_WAYS)
    significance: float | None = chance_setting()

    max_points = 10_000  # every rule is judged on every row

    def search(
        self, grower: Grower, feature: int, values: Array, tallies: Array, impurity: float
    ) -> Candidate | None:
        if grower.categorical[feature]:
            return multiway(feature, values, tallies, "entropy", self.min_leaf)
        return best_threshold(feature, values, tallies, "entropy", self.min_leaf, impurity)

    def score(self, candidate: Candidate, size: float) -> float:
        """The gain over the entropy of the branch sizes. Missing values count as one more."""
        sizes = candidate.tally[0]
        return float(candidate.gain / entropy(np.array([size, *sizes, size - sizes.sum()])))

    def choose(self, candidates: list[Candidate], impurity: float) -> Candidate | None:
        """A lopsided split has a high ratio for little gain, so the gain must reach the average."""
        average = sum(each.gain for each in candidates) / max(1, len(candidates))
        least = max(average - TIE * impurity, TIE * impurity)
        return super().choose([each for each in candidates if each.gain >= least], impurity)

    def finish(self, grown: Tree) -> Iterator[Tree]:
        if self.pruning == "rules":
            rules = RuleSet(grown.grower, grown.root, self.confidence)
            yield replace(grown, phase="rules", rules=rules.ordered())
            for dropped in rules.prune():
                leaf = dropped.after.leaf or ()
                yield replace(
                    grown, phase="rules", rules=rules.ordered(), dropped=dropped, path=leaf
                )
            grown = replace(grown, rules=rules.ordered())
        yield grown
