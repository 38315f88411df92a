"""What the four tree learners share: their settings, and how they choose among splits."""

from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from playground.engine.base import Algorithm, Array, Task
from playground.engine.settings import setting
from playground.engine.trees.impurity import TIE
from playground.engine.trees.splits import Candidate

M = TypeVar("M", covariant=True)
DEEPEST = 100
MISSING_WAYS = {
    "common": "Most common value",
    "class": "Most common in its class",
    "fractional": "Down every branch",
}
PRUNINGS = {"none": "None", "reduced-error": "Reduced error"}


class Feature(NamedTuple):
    """A column of the whole training table."""

    column: int
    categorical: bool
    low: float
    high: float


def depth_setting(default: int | None) -> int | None:
    return setting(
        default, "Maximum depth", "The largest number of splits between the root and a leaf.",
        min=1, max=DEEPEST, slider=(1, 15), kind="int", none="no limit",
    )  # fmt: skip


def leaf_setting(default: int, help: str = "Each branch needs at least this many rows.") -> int:
    return setting(default, "Minimum leaf size", help, min=1, max=10_000, log=True, slider=(1, 50))


def missing_setting(default: str, choices: dict[str, str]) -> str:
    return setting(
        default, "Missing values",
        "Where a row goes when it lacks the tested value. For numbers, most common is the median.",
        choices=choices, advanced=True,
    )  # fmt: skip


def chance_setting() -> float | None:
    return setting(
        None, "χ² test level", "A node is split only if the test’s p-value is at most this.",
        min=1e-6, max=1, log=True, slider=(0.001, 1), kind="float", none="off", advanced=True,
    )  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class TreeLearner(Algorithm[M]):
    """One step is one split, and after those one cut. A subclass says how a node may be split."""

    max_depth: int | None = depth_setting(None)
    min_leaf: int = leaf_setting(1)
    pruning: str = setting("none", "Pruning", "How subtrees are removed.", choices=PRUNINGS)
    missing: str = missing_setting("common", MISSING_WAYS)
    min_split: int = setting(
        2, "Minimum split size", "A node with fewer rows stays a leaf.",
        min=2, max=10_000, log=True, slider=(2, 200), advanced=True,
    )  # fmt: skip
    min_gain: float = setting(
        0.0, "Minimum gain",
        "A node whose best split gains less stays a leaf. In regression, a share of y’s variance.",
        min=0, max=5, log=True, slider=(0.001, 1), advanced=True,
    )  # fmt: skip
    stop_on_validation: bool = setting(
        False, "Stop by validation error",
        "Split a node only if that lowers the error on the validation rows.", advanced=True,
    )  # fmt: skip
    validation: float = setting(
        0.3, "Validation share",
        "The training rows set aside for reduced-error pruning or for stopping by validation.",
        min=0.05, max=0.9, advanced=True,
    )  # fmt: skip

    task = Task.CLASSIFY
    takes_weights = takes_categories = takes_missing = takes_start = True
    takes_best_threshold = False  # whether the highest gain of any one cut decides among numbers
    bins_by_range = False  # whether a node's cuts depend on the ranges of the whole table

    @property
    def max_points(self) -> int | None:
        """Each cut looks at the whole tree, so pruning costs the square of its size."""
        return None if self.pruning == "none" else 10_000

    @property
    def measure(self) -> str:
        """The name of its impurity."""
        return "entropy"

    @property
    def chance(self) -> float | None:
        """The level of the χ² test, if it makes one."""
        level: float | None = getattr(self, "significance", None)
        return level

    def search(
        self, feature: Feature, values: Array, tallies: Array, impurity: float
    ) -> Candidate | None:
        """The best split of a node's rows on one feature."""
        raise NotImplementedError

    def score(self, candidate: Candidate, size: float) -> float:
        return float(candidate.gain)

    def choose(self, candidates: list[Candidate], impurity: float) -> Candidate | None:
        if not candidates:
            return None
        least = max(each.score for each in candidates) - TIE * impurity
        return next((each for each in candidates if each.score >= least), candidates[0])
