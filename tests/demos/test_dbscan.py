import numpy as np
import pytest
from sklearn.cluster import DBSCAN as Reference
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score

from playground.engine import DBSCAN
from tests.driver import wait
from tests.support import result

X = np.random.default_rng(5).normal(size=(300, 2))


@pytest.mark.parametrize(("eps", "least"), [(0.1, 1), (0.2, 4), (0.3, 12), (0.01, 3), (9, 301)])
def test_it_equals_scikit_learn(eps, least):
    model, expected = (
        DBSCAN(eps=eps, min_points=least).fit(X),
        Reference(eps, min_samples=least).fit(X),
    )
    # scikit-learn gives a border point to the first cluster in reach, and we to the nearest.
    labels, cores = expected.labels_.copy(), expected.core_sample_indices_
    for row in np.setdiff1d(np.flatnonzero(labels >= 0), cores):
        labels[row] = labels[cores[np.linalg.norm(X[cores] - X[row], axis=1).argmin()]]
    assert np.array_equal(model.labels, labels)
    assert np.array_equal(np.flatnonzero(model.core), expected.core_sample_indices_)


@pytest.mark.parametrize("shift", [0, 1e7])
def test_a_point_exactly_eps_away_is_a_neighbor(shift):
    assert not DBSCAN(eps=0.1, min_points=3).fit(shift + np.arange(30) / 10).labels.any()


def test_a_cluster_grows_one_ring_a_step():
    steps = DBSCAN(eps=1, min_points=2).steps([0, 1, 2, 3, 9])
    assert [step.newest.tolist() for step in steps] == [[], [0], [1], [2], [3], []]


def test_the_example_has_two_moons_that_a_wide_radius_joins():
    assert result("dbscan")["metrics"]["train"]["adjusted_rand"] > 0.9
    assert [result("dbscan", eps=eps)["model"]["clusters"] for eps in (None, 0.4)] == [2, 1]


@pytest.mark.parametrize("seed", range(4))
def test_the_automatic_radius_stops_short_of_a_chain_between_large_groups(seed):
    blobs, truth = make_blobs(200, centers=4.5 * np.eye(5)[:3], random_state=seed)
    assert adjusted_rand_score(truth, DBSCAN().fit(blobs).labels) > 0.9
    moons, truth = make_moons(60, noise=0.05, random_state=seed)
    assert adjusted_rand_score(truth, DBSCAN().fit(moons).labels) > 0.9


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("draw", ["normal", "uniform"])
def test_the_automatic_radius_leaves_one_cloud_whole(draw, seed):
    cloud = getattr(np.random.default_rng(seed), draw)(size=(300, 2))
    assert np.bincount(DBSCAN().fit(cloud).labels + 1)[1:].max() > 0.9 * len(cloud)


def test_dragging_eps_down_crumbles_the_moons(user):
    before, plot = user.open("dbscan").result()["model"], "k-distances"
    assert f"cluster {user.mark('train').color[0] + 1}." in user.why(user.on("train")).sentence
    user.drag(user.on("eps", panel=plot), user.at(100, 0.08, plot), panel=plot)
    after = user.result()["model"]
    assert after["eps"] == pytest.approx(0.08, abs=0.005)
    assert after["clusters"] > 5 and len(user.mark("noise").xy) == after["noise"] > before["noise"]


def test_the_automatic_radius_holds_still_in_a_drag_and_follows_on_release(user):
    before, start = user.open("dbscan").result()["model"]["eps"], user.on("train")
    held = dict(user.figure.panels["canvas"].stats)["ε"]
    user.press(start)
    user.move(user.at(0, 1.8))
    wait(lambda: user.figure.preview)
    assert dict(user.figure.panels["canvas"].stats)["ε"] == held
    user.release(user.at(0, 1.8))
    assert user.result()["model"]["eps"] != before
