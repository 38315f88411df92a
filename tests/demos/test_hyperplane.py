import numpy as np
import pytest
from sklearn.svm import SVC

from playground.engine import Hyperplane
from tests.demos.test_working import check
from tests.support import document, drawing, points, result

SQUARE = [[0, 0], [0, 1], [2, 2], [3, 0]]


@pytest.mark.parametrize("features", [1, 2, 5])
@pytest.mark.parametrize(("unit", "origin"), [(1, 0), (1e-8, 0), (1e8, 0), (1, 1e6)])
def test_the_maximal_margin_is_scikit_learn_s_in_any_units(features, unit, origin):
    y = np.repeat([0, 1], 20)
    X = np.random.default_rng(features).normal(size=(40, features)) + 6 * y[:, None]
    w = SVC(kernel="linear", C=1e6, tol=1e-8).fit(X, y).coef_[0]
    widest = Hyperplane().fit(unit * X + origin, y).widest
    assert widest.w * unit == pytest.approx(w, abs=1e-4)
    assert widest.margin / unit == pytest.approx(1 / np.linalg.norm(w), rel=1e-4)


def test_a_narrow_margin_beside_a_wide_column_is_found():
    kids = np.arange(40) % 2
    X = np.column_stack([np.random.default_rng(0).uniform(2e4, 9e4, 40), kids])
    model = Hyperplane().fit(X, kids)
    assert model.margin > 0 and model.widest.margin == pytest.approx(0.5, rel=1e-4)


def test_overlapping_classes_have_no_maximal_margin():
    found = result("hyperplane", "moons:n=80")
    assert found["model"]["maximal_margin"] is None and found["model"]["margin"] < 0
    assert "No hyperplane separates" in found["caption"]


@pytest.mark.parametrize("labels", ["aabb", "--++", ["no", "no", "yes", "yes"]])
def test_a_typed_hyperplane_has_the_positive_class_on_the_side_of_w(labels):
    data = points(SQUARE, labels)
    found = result("hyperplane", data, weights="3, 4", intercept=-6)
    assert found["metrics"]["train"]["accuracy"] == 1
    assert found["model"]["coefficients"] == [3, 4] and found["model"]["margin"] == 2 / 5
    other = document("hyperplane", data, weights="3, 4", intercept=-6, positive=labels[0])
    working = other.demo.working(drawing(other).scene)
    assert working["w"].tolist() == [-3, -4] and working["margin"] == 2 / 5 and check(working)


def test_beyond_two_classes_it_is_the_last_against_the_rest():
    found = result("hyperplane", points(SQUARE, "abcc"))
    assert found["model"]["classes"] == ["not c", "c"] and found["model"]["margin"] > 0


@pytest.mark.parametrize("labels", ["aabb", "--++"])
def test_the_arrow_follows_the_mouse(user, labels):
    user.open("hyperplane", points(SQUARE, labels))
    tail, tip = user.on("tail"), user.on("tip")
    before = user.result()["model"]
    user.drag(tip, tip + np.array([10, -25]))
    turned = user.result()["model"]
    assert turned["coefficients"][1] > before["coefficients"][1]
    assert user.on("tip") == pytest.approx(tip + np.array([10, -25]), abs=1)
    assert user.on("tail") == pytest.approx(tail, abs=1)
    user.drag(tail, tail + np.array([30, 5]))
    moved = user.result()["model"]
    assert user.on("tail") == pytest.approx(tail + np.array([30, 5]), abs=1)
    assert moved["coefficients"] == turned["coefficients"]
    assert moved["intercept"] < turned["intercept"]


def test_scaling_keeps_the_margin_and_the_widest_has_the_least_norm(user):
    first = user.open("hyperplane").result()["model"]
    doubled = user.button("Double").result()["model"]
    assert doubled["norm"] == pytest.approx(2 * first["norm"])
    assert doubled["margin"] == pytest.approx(first["margin"])
    rescaled = user.button("Rescale").result()["model"]
    assert rescaled["margin"] == pytest.approx(1 / rescaled["norm"])
    best = user.button("Maximize").result()["model"]
    assert best["margin"] == pytest.approx(first["maximal_margin"])
    assert best["margin"] > 1.05 * first["margin"] and best["norm"] < rescaled["norm"]
    assert "distance from the hyperplane" in user.why(user.at(1, 1)).sentence
    assert len(user.mark("closest").xy) >= 2  # one of each class touches the widest margin


def test_the_intercept_s_slider_keeps_its_range_when_auto_is_near_zero(user):
    user.open("hyperplane", points([[-1, 0], [-2, 1], [1.01, 0], [2, -1]], list("aabb")))
    control = user.window.settings.form.controls["intercept"]
    control.slider.setValue(control.slider.maximum())
    assert user.settle().result()["model"]["intercept"] == 10
