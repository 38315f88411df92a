"""Linear classifiers give the textbook's numbers, and one value for each quantity."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog

from playground.engine import SVM, MarginLosses
from playground.figure.text import number
from playground.runner.background import whole
from playground.runner.report import report
from tests.demos.test_working import check
from tests.support import document, drawing, mark, points, result

FIRST = points([[3, 4], [2, 2], [4, 4], [1, 4], [2, 1], [4, 3], [4, 1]], ["Red"] * 4 + ["Blue"] * 3)
SECOND = points([[1, 1], [0, 1], [1, 0], [2, 2], [3, 2], [2, 3]], "AAABBB")
THIRD = points([[3, 3], [4, 3], [1, 1]], "++-")
INCOMES = np.array([[2e4, 0], [5e4, 1], [6e4, 0], [3e4, 1], [9e4, 0], [8e4, 1]])
INCOME = points(INCOMES, ["no", "yes"] * 3)
HARD = {"kernel": "linear", "margin": "hard"}


def line(model):
    return [*model["coefficients"], model["intercept"]]


def why(seen, *xy):
    return seen.scene.demo.why(seen.scene, np.array(xy, float)).sentence


@pytest.mark.parametrize(
    ("data", "settings", "expected", "objective", "on_margin"),
    [
        (FIRST, HARD, [-2, 2, 1], 4, 4),
        (SECOND, HARD, [1, 1, -3], 1, 2),
        (SECOND, {"kernel": "linear", "C": 1}, [1, 1, -3], 1, 2),
    ],
)
def test_small_svms_are_exact(data, settings, expected, objective, on_margin):
    found = result("svm", data, **settings)
    model = found["model"]
    assert line(model) == pytest.approx(expected, abs=1e-9)
    assert [model["primal_objective"], model["dual_objective"]] == pytest.approx([objective] * 2)
    assert f"Converged: {on_margin} points on the margin and 0 inside" in found["caption"]


def test_pulls_that_cancel_leave_no_weight_and_no_margin():
    crossed = points([[5, 1], [9, 0], [6, 0], [8, 1]], "AABB")
    scene = drawing(document("svm", crossed, **HARD)).scene
    working = scene.demo.working(scene)
    assert working["w"].tolist() == [0, 0] and working["margin"] is None


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("margin", ["soft", "hard"])
@pytest.mark.parametrize("data", [THIRD, FIRST, points(INCOMES / 1e4, "abcabc")])
def test_a_linear_svm_s_working_adds_up_at_every_step(data, margin, standardize):
    doc = document("svm", replace(data, standardize=standardize), kernel="linear", margin=margin)
    last = drawing(doc).scene
    for step, model in last.history.sample(8):
        scene = last.at(step, model)
        assert check(scene.demo.working(scene)) >= 3
        assert check(scene.demo.query_working(scene, scene.data.train.X[:1])) == 2


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("step", [1, None])
@pytest.mark.parametrize("demo", ["svm", "svr", "logistic", "perceptron", "ridge", "least-squares"])
def test_why_and_the_report_give_one_intercept(demo, step, standardize):
    curve = points([1, 2, 3, 4], [1.0, 2, 2, 5])
    data = THIRD if demo in ("svm", "logistic", "perceptron") else curve
    settings = {"kernel": "linear"} if demo in ("svm", "svr") else {}
    seen = drawing(document(demo, replace(data, standardize=standardize), **settings), step)
    before = "b =" if settings else "is"
    assert f"{before} {number(report(seen)['model']['intercept'])}" in why(seen, 2, 5)


def test_the_perceptron_makes_the_seven_updates():
    found = [line(result("perceptron", THIRD, step=step)["model"]) for step in range(1, 8)]
    expected = [(3, 1), (2, 0), (1, -1), (0, -2), (3, -1), (2, -2), (1, -3)]
    assert found == [[w, w, b] for w, b in expected]
    assert "added to w" in result("perceptron", THIRD, step=1)["caption"]
    typed = result("perceptron", THIRD, step=0, init="manual", start="1, 2, 3")
    assert line(typed["model"]) == [1, 2, 3]


@pytest.mark.parametrize("demo", ["perceptron", "logistic", "svm", "losses"])
def test_weights_point_to_the_positive_class(demo):
    def weights(**settings):
        model = result(demo, THIRD, **settings, **HARD if demo == "svm" else {})["model"]
        return np.array(line(model["lines"]["hinge"] if demo == "losses" else model))

    assert (weights()[:2] > 0).all()
    assert weights(positive="-") == pytest.approx(-weights())


@pytest.mark.parametrize(("demo", "key"), [("perceptron", "now"), ("logistic", "weights")])
def test_weight_space_shows_the_reported_weights(demo, key):
    seen = drawing(document(demo, THIRD), panels=["weights"])
    shown = mark(whole(seen).panels["weights"], key).xy[0]
    assert shown == pytest.approx(report(seen)["model"]["coefficients"])


def test_the_start_lands_where_it_is_dragged_with_the_first_class_positive(user):
    user.open("perceptron", THIRD)
    user.drag(user.on("start", panel="weights"), user.at(2, 1, "weights"), panel="weights")
    assert user.mark("start", "weights").xy[0] == pytest.approx([2, 1], abs=0.1)


def test_a_hard_margin_is_found_beside_a_wide_column():
    found = result("svm", INCOME, **HARD)
    assert line(found["model"]) == pytest.approx([0, 2, -1], abs=1e-4)
    assert found["caption"].startswith("Converged")


@pytest.mark.parametrize(
    ("kernel", "X", "exists"),
    [
        ("linear", [0, 1, 2, 3], False),
        ("polynomial", [0, 1, 2, 3], True),
        ("rbf", [0, 1e-7, 2, 3], True),
        ("rbf", [0, 0, 2, 3], False),
    ],
)
def test_no_hard_margin_is_said_only_when_true(kernel, X, exists):
    notes = SVM(kernel=kernel, margin="hard", max_updates=1).fit(X, list("abab")).notes
    assert ("No hard margin" in notes[0]) != exists


def test_the_losses_keep_their_penalty_beside_a_wide_column():
    found = result("losses", INCOME, penalty=0.02)
    lines = found["model"]["lines"]
    assert [each["mistakes"] for each in lines.values()] == [0] * 6
    assert line(lines["hinge"]) == pytest.approx([0, 2, -1], abs=1e-3)
    logistic = result("logistic", INCOME, penalty=0.02)["model"]
    assert line(lines["logistic"]) == pytest.approx(line(logistic), abs=1e-6)


def test_a_hinge_with_next_to_no_penalty_equals_the_linear_program():
    rng = np.random.default_rng(0)
    signs = np.repeat([-1.0, 1.0], 20)
    X = rng.normal(size=(40, 2)) + 0.5 * signs[:, None]
    Z = np.column_stack([X, np.ones(40)]) * signs[:, None]
    bounds = [(None, None)] * 3 + [(0, None)] * 40
    best = linprog([0] * 3 + [1] * 40, -np.hstack([Z, np.eye(40)]), -np.ones(40), bounds=bounds)
    wide = X * [1e6, 1e3]
    margins = MarginLosses().fit(wide, signs).scores(wide)[:, 1] * signs
    assert np.maximum(1 - margins, 0).sum() == pytest.approx(best.fun, rel=1e-5)
