"""Overlays, pins and comparisons."""

import json

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from scipy.stats import norm
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from playground.cli.main import main
from playground.data.generators import true_distribution
from playground.demos.catalog import DEMOS
from playground.demos.shared.comparison import cross_validate, mismatched
from playground.demos.shared.overlays import influences
from playground.demos.spec import Spec
from playground.document import files
from playground.document.comparing import add_tile
from playground.document.state import View
from playground.engine.evaluation.splits import k_fold
from playground.engine.work import finish
from playground.figure.panels import CANVAS
from playground.runner.background import whole
from playground.runner.report import report
from tests.support import document, drawing, mark

PREDICTORS = [name for name, demo in DEMOS.items() if demo.kind in ("classifier", "regressor")]


def test_the_truth_of_two_gaussians_is_their_bisector_and_its_error():
    doc = document("logistic", "blobs:n=400,classes=2,noise=1.2", truth=True)
    canvas = whole(drawing(doc)).panels[CANVAS]
    a, b = (part.mean for part in true_distribution(doc.dataset).parts)
    assert np.nanmax(np.abs((mark(canvas, "truth").xy - (a + b) / 2) @ (b - a))) < 0.02
    errors = {name: float(value[:-1]) / 100 for name, value in canvas.stats}
    assert errors["Bayes error"] == pytest.approx(norm.cdf(-np.linalg.norm(b - a) / 2.4), abs=0.005)
    assert errors["true error"] == pytest.approx(errors["Bayes error"], abs=0.012)


def test_only_support_vectors_have_influence():
    scene = drawing(document("svm", "moons:n=50", tolerance=1e-8)).scene
    assert (
        np.flatnonzero(finish(influences(scene))).tolist() == scene.model.support_vectors.tolist()
    )


def test_influence_in_least_squares_equals_its_closed_form():
    scene = drawing(document("least-squares", "line:n=20", degree=1)).scene
    design, y = np.vander(scene.data.train.X[:, 0], 2), scene.data.train.y
    hat = design @ np.linalg.pinv(design)
    leverage = np.diag(hat)
    expected = np.abs(y - hat @ y) / (1 - leverage) * np.sqrt(leverage / 20)
    assert finish(influences(scene)) == pytest.approx(expected)


@pytest.mark.parametrize("demo", PREDICTORS)
def test_every_classifier_and_regressor_gets_the_overlays(demo, monkeypatch):
    monkeypatch.setattr("playground.demos.shared.overlays.GHOSTS", 2)
    monkeypatch.setattr("playground.demos.shared.overlays.FRESH_POINTS", 200)
    data = "sine:n=5" if DEMOS[demo].kind == "regressor" else "blobs:n=4,classes=2"
    doc = document(demo, data, truth=True, wobble=True, influence=True)
    canvas = whole(drawing(doc, size=(200, 150))).panels[CANVAS]
    assert len(mark(canvas, "truth").xy) and mark(canvas, "wobble 0").label == "2 fresh samples"
    assert np.ndim(mark(canvas, "train").size) == 1


def test_overlays_follow_an_edit_and_a_pin_does_not(user):
    user.open("svm", "moons:n=40").key("T").key("O").key("K")
    assert user.stat("Bayes error") and user.mark("wobble 0").label == "20 fresh samples"
    pinned = user.mark("boundary").xy
    user.set("C", 300).click(user.at(-0.8, -0.4))
    assert "no longer known" in " ".join(user.panel().notes) and "Bayes error" not in dict(
        user.panel().stats
    )
    assert user.mark("wobble 0").label == "20 bootstrap samples"
    assert np.array_equal(user.mark("pin 0").xy, pinned, equal_nan=True)
    assert user.mark("boundary").xy.shape != pinned.shape
    reopened = files.loads(files.dumps(user.document, View()))[0]
    assert reopened.pins[0].label == "Support vector machine"


def test_tiles_share_their_points_and_axes_and_keep_their_own_settings(user):
    user.open("svm", "moons:n=60,noise=0.3").menu("Evaluate", "Compare with", "k nearest")
    user.settle().key("C").set("k", 1)
    titles = [user.panel(key).title for key in ("tile-1", "tile-2", CANVAS)]
    assert titles == [
        "1. Support vector machine",
        "2. k nearest neighbors, k = 5",
        "3. k nearest neighbors, k = 1",
    ]
    assert list(user.panel("disagreement").look.legend.values()) == ["tile 2", "tile 1"]
    user.click(user.at(-0.5, -1.5, "tile-1"), "tile-1").wheel(user.at(0, 0, "tile-2"), 1, "tile-2")
    for key in ("tile-1", "tile-2"):
        assert len(user.mark("train", key).xy) == 61
        assert user.view(key).frame.view.rect == pytest.approx(
            user.view().frame.view.rect, rel=0.02
        )
    assert len(user.panel("together").marks) == 4
    assert all("±" in row[1] for row in user.panel("cross-validated").cells)
    user.click(user.on(index=0, panel="cross-validated"), "cross-validated")
    assert list(user.panel("disagreement").look.legend.values()) == ["tile 2", "tile 0"]
    QTest.mouseClick(user.view("tile-1").viewport(), Qt.LeftButton, pos=QPoint(60, 20))
    assert user.settle().caption.startswith("Converged")
    assert (
        len(user.key("Shift+C").document.specs) == 1 and len(user.key("Ctrl+Z").document.specs) == 3
    )


def test_cross_validated_scores_equal_the_reference():
    scene = drawing(document("knn", "moons:noise=0.4")).scene
    train = scene.data.train
    folds = [tuple(split) for split in k_fold(train.y, 5, scene.fit.rng("folds"))]
    expected = cross_val_score(KNeighborsClassifier(5), train.X, train.y, cv=folds)
    assert finish(cross_validate(scene)).scores == pytest.approx(expected)


def test_clusterings_are_paired_before_they_are_compared():
    assert mismatched(np.array([0, 0, 0, 1, 1]), np.array([7, 7, 2, 2, 2])).tolist() == [
        0,
        0,
        1,
        0,
        0,
    ]


@pytest.mark.parametrize(
    ("demos", "data"),
    [("kmeans,gmm,dbscan", "moons:n=50"), ("ridge,svr", "sine"), ("knn,knn,lda,cart", "iris")],
)
def test_a_comparison_is_saved_run_and_rendered(demos, data, tmp_path, capsys, qapp):
    saved, picture = str(tmp_path / "c.playground"), str(tmp_path / "c.png")
    assert (
        main(["render", demos, data, "-o", saved, *["--set=2:k=1"] * demos.startswith("knn")]) == 0
    )
    assert main(["render", saved, "--panel=all", "--size=700x500", "-o", picture]) == 0
    assert Image.open(picture).size == (700, 500)
    assert main(["run", picture, "--json"]) == 0
    tiles = json.loads(capsys.readouterr().out)["comparison"]
    assert [tile["demo"] for tile in tiles] == demos.split(",")
    assert all(len(tile["fold_scores"]) == 5 for tile in tiles)
    if demos.startswith("knn"):
        assert [tile["settings"]["k"] for tile in tiles[:2]] == [5, 1]


def test_only_one_kind_and_at_most_six(capsys):
    assert main(["run", "svm,kmeans"]) == main(["run", ",".join(["svm"] * 7)]) == 2
    assert "at most 6" in capsys.readouterr().err
    doc = add_tile(document("svm"), Spec("knn"))
    assert report(drawing(doc))["demo"] == "knn"
