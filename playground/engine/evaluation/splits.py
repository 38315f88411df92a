"""Ways to divide rows into those that a model learns from and those that test it."""

from collections.abc import Iterator
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from playground.engine.base import Array, Rng


class Split(NamedTuple):
    train: Array  # row indices; a bootstrap repeats some
    test: Array


def _leaving_out(test: Array, rows: int) -> Split:
    kept = np.ones(rows, dtype=bool)
    kept[test] = False
    return Split(np.flatnonzero(kept), np.sort(test))


def _shuffled_by_group(groups: Array, rng: Rng) -> Array:
    order = rng.permutation(len(groups))
    return np.take(order, np.argsort(groups[order], kind="stable"))


def k_fold(groups: Array, folds: int, rng: Rng) -> Iterator[Split]:
    """Deal the rows out like cards, group by group, so each fold gets its share of each."""
    order = _shuffled_by_group(groups, rng)
    return (_leaving_out(order[fold::folds], len(groups)) for fold in range(folds))


def holdout(groups: Array, fraction: float, rng: Rng) -> Split:
    """At least one row on each side, and each group split as evenly as whole numbers allow."""
    rows = len(groups)
    tested = min(max(1, int(fraction * rows + 0.5)), rows - 1)
    places = ((np.arange(tested) + 0.5) * rows / tested).astype(int)
    return _leaving_out(_shuffled_by_group(groups, rng)[places], rows)


def leave_p_out(rows: int, p: int, most: int, rng: Rng) -> Iterator[Split]:
    """Every set of p rows in turn, or `most` different ones at random if there are more."""
    if comb(rows, p) <= most:
        yield from (_leaving_out(np.array(test), rows) for test in combinations(range(rows), p))
        return
    seen: set[frozenset[int]] = set()
    while len(seen) < most:
        test = rng.choice(rows, p, replace=False)
        if (key := frozenset(test.tolist())) not in seen:
            seen.add(key)
            yield _leaving_out(test, rows)


def bootstrap(rows: int, rounds: int, rng: Rng) -> Iterator[Split]:
    """Draw N rows with replacement and test on the rest. A draw with no rest is drawn again."""
    while rounds:
        drawn = np.sort(rng.integers(rows, size=rows))
        if len(out_of_bag := np.setdiff1d(np.arange(rows), drawn)):
            rounds -= 1
            yield Split(drawn, out_of_bag)
