"""All the folds at once make the moves that each makes alone."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.engine.fast.stepwise_folds import errors_of_all_folds
from playground.engine.regression.feature_selection import FeatureSelection

AWKWARD = {
    "plain": lambda X: X,
    "far from the origin": lambda X: X + 1e6,
    "unlike units": lambda X: X * 10.0 ** (4 * np.arange(X.shape[1]) - 12),
    "a constant": lambda X: np.column_stack([X, np.full(len(X), 0.1)]),
    "a copy": lambda X: np.column_stack([X, 3 * X[:, 0]]),
    "constant in one fold": lambda X: np.column_stack([0.7 + (np.arange(len(X)) == 0), X]),
    "an outlier": lambda X: np.vstack([1e7 * X[:1], X[1:]])[:, :1],
}


@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize("spoil", AWKWARD.values(), ids=AWKWARD)
@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.integers(30, 150), st.integers(1, 7), st.integers(2, 20))
def test_the_errors_are_those_of_the_plain_loop(direction, spoil, seed, rows, features, folds):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features))
    y = X @ rng.normal(size=features) + rng.normal(size=rows)
    X, algorithm = spoil(X), FeatureSelection(direction=direction, folds=folds)
    splits = algorithm.splits(X, y, rng)
    found = errors_of_all_folds(X, y, splits, direction == "forward")
    expected = algorithm.fold_errors(X, y, splits, None)
    assert found == pytest.approx(expected, rel=1e-6, nan_ok=True)


def test_a_constant_target_has_no_error():
    X, y = np.random.default_rng(0).normal(size=(120, 3)), np.full(120, 0.3)
    assert [each.scores["cv"] for each in FeatureSelection().fit(X, y).path] == [0, 0, 0, 0]
