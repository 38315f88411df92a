import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.neighbors import KNeighborsClassifier

from playground.engine import KNN, NoisyKNN
from playground.engine.neighbors.curse import log_ball_share
from tests.support import document, drawing, result

Y = np.arange(90) % 3
X, QUERIES = np.random.default_rng(0).normal(size=(2, 90, 2)) + Y[:, None]


def test_it_is_knn_on_the_widened_points():
    assert np.allclose(
        NoisyKNN(noise_dimensions=0).fit(X + 1e7, Y).probabilities(QUERIES + 1e7),
        KNN().fit(X, Y).probabilities(QUERIES),
    )
    model = NoisyKNN(noise_dimensions=40).fit(X, Y)
    expected = KNeighborsClassifier().fit(model.points, Y).predict_proba(model.widened(QUERIES))
    assert model.points.shape == (90, 42) and np.allclose(model.probabilities(QUERIES), expected)


def test_the_ball_in_the_cube():
    shares = np.exp([log_ball_share(d) for d in (1, 2, 3, 10)])
    assert shares == pytest.approx([1, np.pi / 4, np.pi / 6, np.pi**5 / 120 / 1024])


def test_noise_drowns_the_neighbors_and_weights_win_them_back():
    clean, cursed, cured = (
        result("curse", noise_dimensions=n, weighted=w) for n, w in ((0, 0), (1000, 0), (1000, 1))
    )
    scores = [each["metrics"]["test"]["accuracy"] for each in (clean, cursed, cured)]
    assert scores[0] > 0.95 and scores[1] < 0.65 and scores[2] > 0.95
    assert np.flatnonzero(cured["model"]["weights"]).tolist() == [0, 1]
    distances = pdist(drawing(document("curse", noise_dimensions=1000)).scene.model.points)
    variation = cursed["model"]["distance_variation"]
    assert variation == pytest.approx(distances.std() / distances.mean()) and variation < 0.03


def test_weights_cannot_conjure_accuracy_from_nothing():
    y = np.random.default_rng(1).integers(2, size=690)
    flat = np.random.default_rng(2).normal(size=(690, 2))
    model = NoisyKNN(noise_dimensions=200, weighted=True).fit(flat[:90], y[:90])
    assert np.mean(model.predict(flat[90:]) == y[90:]) == pytest.approx(0.5, abs=0.07)


def test_dragging_the_dimensions_changes_the_neighbors_and_not_the_picture(user):
    user.open("curse")
    xy, astray = user.mark("train").xy, len(user.mark("other class").start)
    user.drag(user.on("dimensions", panel="accuracy"), user.at(2, 80, "accuracy"), panel="accuracy")
    assert user.stat("dimensions") == "2" and np.array_equal(user.mark("train").xy, xy)
    assert len(user.mark("other class").start) < astray / 5
    assert len(user.why(user.at(0, 0.5)).rows) == 5
