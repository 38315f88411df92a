"""Matrix products find the neighbors that differences do, however few digits they keep."""

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from playground.engine import DBSCAN, AnomalyDetection
from playground.engine.distances import squared_distances
from playground.engine.fast.nearest_rows import nearest_rows, query_tree
from playground.engine.kernels import Kernel

X = np.random.default_rng(0).normal(size=(600, 14))
TABLES = {
    "plain": X,
    "far from the origin": X + 1e9,
    "far apart": X + 1e9 * (np.arange(600) % 2)[:, None],
    "near duplicates": X[np.arange(600) % 20] + 1e-11 * X,
    "ties": (X > 0.5).astype(float),
    "all alike": np.full(X.shape, 0.1),
    "huge": X * 1e100,
    "tiny": X * 1e-100,
}
every_table = pytest.mark.parametrize("X", TABLES.values(), ids=TABLES)


@every_table
@pytest.mark.parametrize("count", [1, 7, 500])
def test_the_distances_are_those_of_differences(X, count):
    every = cdist(X[450:], X[:500])
    distances, rows = nearest_rows(X[450:], X[:500], count)
    assert np.allclose(distances, np.sort(every)[:, :count], rtol=1e-14, atol=0)
    assert np.allclose(distances, np.take_along_axis(every, rows, 1), rtol=1e-14, atol=0)


@every_table
def test_ties_fall_as_in_the_tree(X):
    tree = KDTree(X[:500])
    assert np.array_equal(query_tree(tree, X[450:], 6)[1], tree.query(X[450:], 6)[1])
    assert query_tree(tree, X[:0], 6)[1].shape == (0, 6)


@every_table
def test_dbscan_and_the_outlier_factor_are_as_with_a_tree(X, monkeypatch):
    def answers():
        eps = np.median(np.sort(cdist(X, X))[:, 4]) or 1.0
        labels = DBSCAN(eps=float(np.clip(eps, 1e-12, 1e12))).fit(X).labels
        return np.append(labels, AnomalyDetection().fit(X).training_scores)

    fast = answers()
    for module in ("fast.nearest_rows", "clustering.dbscan"):
        monkeypatch.setattr(f"playground.engine.{module}.MOST_TREE_FEATURES", 99)
    assert np.allclose(fast, answers(), rtol=1e-12, atol=0)


@every_table
@pytest.mark.parametrize("gamma", [0.05, 2, 1e20])
def test_the_rbf_kernel_keeps_its_digits(X, gamma):
    wanted = np.exp(-gamma * cdist(X[:200], X, "sqeuclidean"))
    assert np.allclose(Kernel("rbf", gamma)(X[:200], X), wanted, rtol=1e-12, atol=1e-300)


def test_a_table_against_itself_is_measured_in_full():
    assert np.array_equal(squared_distances(X, X), cdist(X, X, "sqeuclidean"))
