"""The ensembles take the same steps with the plain tree grower as with its twins."""

import numpy as np
import pytest

from playground.engine import (
    CART,
    AdaBoost,
    Bagging,
    GradientBoosting,
    RandomForest,
    RegressionTree,
)
from playground.engine.trees.grower import Grower


def random_table(rng, numbers):
    """Some have tied values, and a constant feature."""
    rows, features = rng.integers(8, 50), rng.integers(1, 6)
    X = rng.normal(size=(rows, features)).round(rng.choice([0, 1, 9]))
    if features > 2:
        X[:, 1] = 3.0
    y = X[:, 0] + rng.normal(size=rows)
    return X, y if numbers else y.argsort().argsort() * rng.integers(2, 5) // rows


def plain_trees(monkeypatch):
    """A list that gains an entry for each tree that the plain grower is asked for."""
    grown = []

    def counted(*arguments, **named):
        grown.append(Grower(*arguments, **named))
        return grown[-1]

    monkeypatch.setattr("playground.engine.ensembles.member_trees.Grower", counted)
    return grown


@pytest.mark.parametrize(
    ("learner", "rows", "plain"),
    [(RandomForest(), 40, 0), (RandomForest(trees=5), 14, 5), (AdaBoost(rounds=3), 10, 3)],
)
def test_only_a_job_the_size_of_an_exercise_uses_the_plain_grower(
    learner, rows, plain, monkeypatch
):
    grown = plain_trees(monkeypatch)
    learner.fit(np.arange(rows), np.arange(rows) // 3 % 2)
    assert len(grown) == plain


@pytest.mark.parametrize(
    "learner",
    [
        RandomForest(trees=4),
        RandomForest(trees=4, features=2, min_leaf=3),
        RandomForest(trees=4, features=2, subset="tree", max_depth=3),
        RandomForest(trees=3, predicts="numbers"),
        Bagging(model=CART(max_depth=None), size=3, share=0.6),
        Bagging(model=RegressionTree(min_leaf=2), size=3),
        AdaBoost(rounds=12),
        AdaBoost(rounds=6, max_depth=3),
        GradientBoosting(rounds=5, min_leaf=2),
    ],
)
@pytest.mark.parametrize("seed", range(8))
def test_the_twins_take_the_plain_grower_s_steps(learner, seed, monkeypatch):
    rng = np.random.default_rng(seed)
    X, y = random_table(rng, learner.task is RegressionTree.task)
    probes = rng.normal(size=(200, X.shape[1]))
    runs = []
    grown = plain_trees(monkeypatch)
    for most in (np.inf, 0):
        monkeypatch.setattr("playground.engine.ensembles.member_trees.MOST_PLAIN_WORK", most)
        runs.append(list(learner.steps(X, y, np.random.default_rng(seed))))
        assert len(grown) >= runs[0][-1].size if most else not grown
        grown.clear()
    for plain, fast in zip(*runs, strict=True):
        assert (plain.size, plain.notes) == (fast.size, fast.notes)
        if plain.size:
            assert np.allclose(plain.outputs(probes), fast.outputs(probes), rtol=0, atol=1e-8)
    if isinstance(learner, RandomForest):
        assert np.allclose(*(each.members.importances(X.shape[1]) for each in (plain, fast)))


def test_looking_at_each_step_as_it_comes_does_not_change_the_forest():
    X = np.random.default_rng(0).normal(size=(80, 3))
    y = X[:, 0] * X[:, 1] > 0
    forest = RandomForest(trees=6)
    at_once = [step.outputs(X + 0.1) for step in list(forest.steps(X, y))]
    assert np.array_equal([step.outputs(X + 0.1) for step in forest.steps(X, y)], at_once)


def one_hot_table(rng, numbers):
    """Most columns have two values. Some repeat or mirror others, so that their gains tie."""
    X, y = random_table(rng, numbers)
    indicators = np.eye(3)[rng.integers(3, size=(len(X), 2))].reshape(len(X), -1)
    X = np.hstack([X, indicators, 5 - 2 * indicators[:, :2], X[:, :1] > 0, X[:, :1]])
    return X[:, rng.permutation(X.shape[1])], y


@pytest.mark.parametrize(
    "learner",
    [
        RandomForest(trees=4),
        RandomForest(trees=4, features=5, min_leaf=3),
        RandomForest(trees=3, predicts="numbers"),
        Bagging(size=3),
    ],
)
@pytest.mark.parametrize("seed", range(6))
def test_two_valued_columns_give_the_plain_grower_s_trees(learner, seed, monkeypatch):
    rng = np.random.default_rng(seed)
    X, y = one_hot_table(rng, learner.task is RegressionTree.task)
    probes = rng.permuted(X, axis=0)
    outputs = []
    for most in (np.inf, 0):
        monkeypatch.setattr("playground.engine.ensembles.member_trees.MOST_PLAIN_WORK", most)
        outputs.append(learner.fit(X, y).outputs(probes))
    assert np.allclose(*outputs, rtol=0, atol=1e-8)


@pytest.mark.parametrize(
    "learner",
    [
        CART(max_depth=None),
        CART(criterion="entropy", min_leaf=3, significance=0.5),
        CART(criterion="error", missing="fractional", pruning="cost-complexity"),
        RegressionTree(max_depth=None),
        RegressionTree(min_leaf=2, min_gain=0.05, missing="fractional"),
    ],
)
@pytest.mark.parametrize("seed", range(9))
def test_searching_all_columns_at_once_takes_the_plain_steps(learner, seed, monkeypatch):
    rng = np.random.default_rng(seed)
    X, y = one_hot_table(rng, learner.task is RegressionTree.task)
    X = np.column_stack([rng.integers(4, size=len(X)), X])
    X[rng.random(len(X)) < 0.2 * (seed % 2), -1] = np.nan
    extras = {
        "categorical": np.arange(X.shape[1]) == 0,
        "weights": rng.uniform(0.2, 3, len(X)) if seed % 3 == 0 else None,
    }
    runs = []
    for most in (np.inf, 0):
        monkeypatch.setattr("playground.engine.trees.grower.MOST_PLAIN_CELLS", most)
        runs.append(list(learner.steps(X, y, **extras)))
        assert (runs[-1][0].grower._search is None) == bool(most)
    for plain, fast in zip(*runs, strict=True):
        assert (plain.phase, plain.path) == (fast.phase, fast.path)
    for one, other in zip(plain.root.nodes(), fast.root.nodes(), strict=True):
        assert one.stop == other.stop
        if one.fork:
            assert one.fork.split == other.fork.split
            assert one.fork.gain == pytest.approx(other.fork.gain, abs=1e-12)
            assert one.fork.fallback == pytest.approx(other.fork.fallback)
