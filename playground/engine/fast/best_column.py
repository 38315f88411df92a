"""A node's best threshold, found for all the numeric columns at once."""

import numpy as np

from playground.engine.base import Array
from playground.engine.distances import in_blocks
from playground.engine.trees.impurity import IMPURITIES, TIE
from playground.engine.trees.splits import ROUNDING, Candidate
from playground.engine.trees.tree import NodeSplit, midpoint


def two_valued(columns: Array) -> tuple[Array, Array]:
    """Which columns have at most two values, and so one cut; and which cells hold the lower."""
    is_low = columns == columns.min(axis=1, keepdims=True)
    return (is_low | (columns == columns.max(axis=1, keepdims=True))).all(axis=1), is_low


class ColumnSearch:
    """`columns` has the shape (features, rows). Those named in `numeric` have no gaps."""

    def __init__(self, columns: Array, numeric: Array, criterion: str, min_leaf: int) -> None:
        self._columns = columns
        self._criterion = criterion
        self._min_leaf = min_leaf
        has_two, is_low = two_valued(columns[numeric])
        self._with_one_cut = numeric[has_two]
        self._is_low = np.ascontiguousarray(is_low[has_two].T)
        self._with_many = numeric[~has_two]
        self._values = columns[self._with_many]
        self._tied = not np.diff(np.sort(self._values)).all()

    def best(self, rows: Array, tallies: Array, impurity: float) -> Candidate | None:
        """The first of the columns' `best_threshold`s that gain most, without the other cuts."""
        total = tallies.sum(axis=1)[:, None, None]
        size = total.item(0)
        tie = TIE * impurity * size
        least = np.full(len(self._columns), np.inf)
        place = np.zeros(len(self._columns), dtype=int)  # of the last sorted row on the left
        if len(self._with_one_cut):
            is_low = self._is_low.take(rows, axis=0)
            left = tallies @ is_low.astype(float)
            least[self._with_one_cut] = self._remaining(left[:, None], total)[0]
        for part in in_blocks(len(self._values), len(rows), 5000):
            values = self._values[part].take(rows, axis=1)
            left = tallies.take(values.argsort(axis=1), axis=1).cumsum(axis=2)
            remaining = self._remaining(left, total)
            if self._tied:
                values.sort(axis=1)
                remaining[:, :-1][values[:, 1:] == values[:, :-1]] = np.inf
            remaining[:, -1] = np.inf
            least[self._with_many[part]] = lowest = remaining.min(axis=1)
            place[self._with_many[part]] = (remaining <= lowest[:, None] + tie).argmax(axis=1)

        feature = int((least <= least.min() + tie).argmax())
        if least[feature] == np.inf:
            return None
        values = self._columns[feature].take(rows)
        rising = np.sort(values)
        low = rising.item(place[feature])
        cut, edge = midpoint(low, rising.item(rising.searchsorted(low, "right")))
        tally = np.empty((len(tallies), 2))
        tally[:, 0] = tallies @ (values <= low)
        tally[:, 1] = total[:, 0, 0] - tally[:, 0]
        gain = max(0.0, impurity - least.item(feature) / size)
        split = NodeSplit(feature, (0, 1), (cut,), (edge,))
        return Candidate(split, gain, tally, np.array([gain]), score=gain)

    def _remaining(self, left: Array, total: Array) -> Array:
        """Each side's impurity times its size, summed. It is ∞ if a side is too small."""
        sides = np.empty((len(left), 2, *left.shape[1:]))
        sides[:, 0] = left
        np.subtract(total, left, out=sides[:, 1])
        sizes = sides[0]
        too_small = sizes < self._min_leaf - ROUNDING
        sizes[too_small] = total.item(0)  # so that nothing is divided by 0
        if self._criterion == "gini":
            each = sizes - np.einsum("k...,k...->...", sides[1:], sides[1:]) / sizes
        else:
            each = sizes * IMPURITIES[self._criterion](sides)
        each[too_small] = np.inf
        return np.asarray(each[0] + each[1])
