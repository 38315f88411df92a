from itertools import pairwise

import numpy as np
import pytest
from sklearn.cluster import KMeans

from playground.engine import KernelKMeans
from tests.support import result

X = np.random.default_rng(4).normal(size=(70, 2))


def test_it_is_lloyd_on_the_explicit_features():
    a, b, root = *X.T, np.sqrt(2)
    lifted = np.column_stack([root * a, root * b, a * a, root * a * b, b * b])
    steps = list(KernelKMeans(k=3, kernel="polynomial", degree=2, gamma=1).steps(X))
    expected = KMeans(3, init=steps[0].weights.T @ lifted, n_init=1, tol=0).fit(lifted)
    assert np.array_equal(steps[-1].labels, expected.labels_)
    assert steps[-1].cost == pytest.approx(expected.inertia_)
    assert all(later.cost <= earlier.cost + 1e-9 for earlier, later in pairwise(steps))
    assert all(np.array_equal(step.predict(X), step.labels) for step in steps)


@pytest.mark.parametrize(
    ("settings", "splits"), [({}, True), ({"kernel": "linear"}, False), ({"gamma": 0.05}, False)]
)
def test_only_a_sharp_kernel_splits_the_rings(settings, splits):
    score = result("kernel-kmeans", **settings)["metrics"]["train"]["adjusted_rand"]
    assert score == 1 if splits else score < 0.4


def test_the_matrix_gathers_into_blocks_and_why_names_the_cluster(user):
    def first_block():
        size = int(user.mark("across", "matrix").rects[0, 2])
        K = user.mark("matrix", "matrix").color.values
        return max(K[:size, :size].mean(), K[size:, size:].mean())

    user.open("kernel-kmeans")
    blocks = first_block()
    slot = user.mark("train").color[0]
    assert f"is in cluster {slot + 1}." in user.why(user.on("train")).sentence
    user.key("Home")
    assert first_block() < blocks
