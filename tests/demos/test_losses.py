from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.svm import SVC

from playground.engine import MarginLosses
from playground.engine.linear.losses import LOSSES, SEARCHED, fit_line
from tests.support import document, points, result

rng = np.random.default_rng(2)
SIGNS = np.repeat([-1.0, 1.0], [14, 16])
U = rng.normal(size=(30, 2)) + np.outer(SIGNS, [0.6, 0.3])


def mean_loss(name, line):
    return LOSSES[name]((U @ line[:2] + line[2]) * SIGNS).mean()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hinge", SVC(kernel="linear", C=1 / 0.6, tol=1e-8)),
        ("logistic", LogisticRegression(C=1 / 0.6, tol=1e-10)),
        ("squared", RidgeClassifier(alpha=0.3)),
    ],
)
def test_the_convex_fits_equal_scikit_learn(name, expected):
    expected.fit(U, SIGNS)
    line = np.append(expected.coef_, expected.intercept_)
    assert np.allclose(fit_line(name, U, SIGNS, 0.01), line, atol=5e-3 if name == "hinge" else 1e-5)


def test_the_exponential_fit_equals_a_general_optimizer():
    found = minimize(lambda w: mean_loss("exponential", w) + 0.01 * w[:2] @ w[:2], np.zeros(3))
    assert np.allclose(fit_line("exponential", U, SIGNS, 0.01), found.x, atol=1e-4)


@pytest.mark.parametrize("name", ["zero-one", "perceptron"])
def test_the_search_matches_trying_the_line_through_every_pair(name):
    least = np.inf
    for a, b in combinations(U, 2):
        w = np.array([a[1] - b[1], b[0] - a[0]]) / np.linalg.norm(a - b)
        for side, nudge in ((1, 1e-9), (1, -1e-9), (-1, 1e-9), (-1, -1e-9)):
            least = min(least, mean_loss(name, side * np.append(w, nudge - w @ a)))
    line = fit_line(name, U, SIGNS, 0.01)
    assert np.linalg.norm(line[:2]) == pytest.approx(1)
    assert mean_loss(name, line) == pytest.approx(least, rel=2e-3)


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e7)])
def test_no_line_depends_on_the_origin_and_the_searched_ones_not_on_units(scale, shift):
    plain, moved = (MarginLosses().fit(X, SIGNS) for X in (U, U * scale + shift))
    for name in LOSSES if shift else SEARCHED:
        assert np.allclose(plain.lines[name], moved.lines[name] / scale, atol=1e-4)


def test_the_logistic_line_is_logistic_regressions():
    line = result("losses", penalty=0.05)["model"]["lines"]["logistic"]
    expected = result("logistic", document("losses").dataset, penalty=0.05)["model"]
    assert line["coefficients"] == pytest.approx(expected["coefficients"])


def shifts(before, after):
    """How far each loss's line moved, as the change in its unit (w, b)."""

    def unit(line):
        return np.append(line["coefficients"], line["intercept"]) / np.hypot(*line["coefficients"])

    return {name: np.linalg.norm(unit(before[name]) - unit(after[name])) for name in before}


def test_a_far_point_on_its_own_side_troubles_the_squared_loss_and_not_the_hinge():
    data = document("losses").dataset
    X, labels = data.positions().copy(), ["AB"[int(code)] for code in data.labels.values]
    X[X[:, 0].argmax()] = 8, 4
    moved = shifts(
        *(result("losses", each)["model"]["lines"] for each in (None, points(X, labels)))
    )
    assert moved["squared"] > 0.1 and moved["hinge"] < 1e-3


def test_dragging_an_outlier_and_choosing_a_loss(user):
    before = user.open("losses").result()["model"]["lines"]
    user.drag(user.on("train", user.mark("train").xy[:, 0].argmin()), user.at(3.2, 3))
    moved = shifts(before, user.result()["model"]["lines"])
    assert moved["exponential"] > moved["logistic"] > moved["zero-one"]

    user.click(user.on(index=15, panel="fits"), "fits")
    margins, paid = user.mark("points", "curves").xy.T
    assert np.allclose(paid, (1 - margins) ** 2) and user.caption.startswith("The squared")
