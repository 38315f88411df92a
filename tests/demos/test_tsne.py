from itertools import islice

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn import manifold
from sklearn.manifold._t_sne import _joint_probabilities, _kl_divergence

from playground.engine import TSNE
from playground.engine.fast.tsne_gradient import TiledGradient
from playground.engine.projection.tsne import divergence_and_gradient
from playground.runner.run import Run
from playground.ui.files.export_dialog import ExportDialog
from tests.support import document, points, result

RNG = np.random.default_rng(0)
X = RNG.normal(size=(90, 6)) + 3 * np.eye(6)[np.arange(90) % 3]


def test_the_probabilities_the_divergence_and_the_gradient_equal_scikit_learns():
    model = TSNE(perplexity=12, iterations=120).fit(X)
    P = _joint_probabilities(squareform(pdist(X, "sqeuclidean")), 12, 0)
    assert pytest.approx(squareform(P), abs=1e-6) == model.P
    divergence, gradient = _kl_divergence(model.embedding.ravel(), P, 1, 90, 2)
    assert model.divergence == pytest.approx(divergence, rel=1e-4)
    assert model.gradient.ravel() == pytest.approx(gradient, abs=1e-6)


@pytest.mark.parametrize(
    ("rows", "size", "exaggeration"), [(40, 1, 1), (530, 60, 1), (300, 1e-4, 12)]
)
def test_the_twin_gives_the_plain_gradient(rows, size, exaggeration):
    P = next(TSNE().steps(RNG.normal(size=(rows, 4)))).P
    Y = RNG.normal(0, size, (rows, 2))
    plain, fast = divergence_and_gradient(P, Y, exaggeration), TiledGradient(P)(Y, exaggeration)
    assert fast[0] == pytest.approx(plain[0], abs=1e-4)
    assert fast[1] == pytest.approx(plain[1], abs=1e-3 * np.abs(plain[1]).max())


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_map_keeps_neighbors_in_any_units(unit):
    assert manifold.trustworthiness(X, TSNE().fit(unit * X).embedding) > 0.93


def test_points_without_clusters_do_not_collapse():
    cloud = RNG.uniform(size=(60, 2))
    assert manifold.trustworthiness(cloud, TSNE().fit(cloud).embedding) > 0.98


def test_a_start_is_carried_on():
    before = TSNE(iterations=150).fit(X)
    first, second = islice(TSNE().steps(X, start=before), 2)
    assert np.array_equal(first.embedding, before.embedding) and second.iteration == 151
    assert first.divergence == pytest.approx(before.divergence)


def test_sizes_and_gaps_are_not_kept_and_a_low_perplexity_makes_clumps():
    model = result("tsne")["model"]
    assert min(model["sizes"]["data"]) < 0.2 and min(model["sizes"]["map"]) > 0.9
    assert min(model["gaps"]["data"]) < 0.35 and min(model["gaps"]["map"]) > 0.7

    def clumping(embedding):
        distances = np.sort(squareform(pdist(np.array(embedding)[:50])))
        return distances.mean() / distances[:, 1].mean()

    low = result("tsne", perplexity=2)["model"]
    assert clumping(low["embedding"]) > 3 * clumping(model["embedding"])


def test_a_wide_table_is_mapped_whole_and_its_steps_stream():
    assert len(document("tsne", "digits").dataset.features) == 64
    assert document("tsne", points(X[:, :2])).dataset.features is None
    run = Run(document("tsne", "iris"))
    run.advance(0)
    assert len(run.history) == 1 and not run.finished and run.problem.train.X.shape[1] == 4


@pytest.mark.parametrize("data", [None, "wine"])
def test_a_point_s_neighbors_are_shown_in_both_spaces(user, data):
    user.open("tsne", data)
    sigma = user.stat("σ", "neighbors")
    user.click(user.on("places", 70, "map"), "map")
    assert user.stat("σ", "neighbors") != sigma
    answer = user.hover(user.on("places", 70, "map"), "map")
    assert len(answer.rows) == 10 and answer.marks.keys() == {"canvas", "map"}
    last = float(user.stat("KL", "map"))
    assert float(user.key("Home").stat("KL", "map")) > last


def test_a_point_that_is_drawn_or_dragged_is_mapped(user):
    user.open("tsne", iterations=120)
    user.click(user.at(4, -2))
    assert len(user.mark("places", "map").xy) == 151
    before = user.result()["model"]["sigmas"][150]
    user.drag(user.on("train", 150), user.at(9.2, 2.8))
    assert user.result()["model"]["sigmas"][150] < before


def test_why_is_about_the_nearest_point_and_the_export_has_the_map(user):
    answer = user.open("tsne", iterations=120).why(user.on("train", 70) + 1)
    assert "nearest neighbors" in answer.sentence and "map" in answer.marks
    user.menu("File", "Export…")
    dialog = user.window.findChild(ExportDialog)
    assert dialog.what.currentText() == "The whole figure"
    dialog.reject()


def test_a_cleared_curve_takes_classes(user):
    user.open("tsne", "sine:n=20", iterations=120).key("Ctrl+Backspace").key("2")
    user.click(user.at(0, 0))
    assert user.data.labels.values.tolist() == [1]
