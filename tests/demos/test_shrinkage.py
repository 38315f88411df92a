from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.preprocessing import PolynomialFeatures

from playground.data.sources import load_builtin
from playground.engine import Lasso, LeastSquares, Ridge
from playground.engine.regression.lasso import lasso_path
from playground.engine.regression.ridge import ridge_path
from tests.support import document, drawing, mark, points, result

rng = np.random.default_rng(4)
X = rng.normal(size=(50, 4)) @ rng.normal(size=(4, 4)) + 1
y = X @ [2, 0, -1, 0] + rng.normal(size=50)


@pytest.mark.parametrize("degree", [1, 2])
@pytest.mark.parametrize("penalty", [0.01, 0.5])
def test_both_equal_scikit_learn(degree, penalty):
    powers = PolynomialFeatures(degree, include_bias=False).fit_transform(X)
    lasso = linear_model.Lasso(penalty / 2, tol=1e-13, max_iter=10**6)
    for ours, theirs in ((Ridge, linear_model.Ridge(50 * penalty)), (Lasso, lasso)):
        model, expected = ours(penalty=penalty, degree=degree).fit(X, y), theirs.fit(powers, y)
        assert np.allclose(model.weights, [expected.intercept_, *expected.coef_], atol=1e-6)
        assert np.array_equal(model.coefficients == 0, expected.coef_ == 0)


@pytest.mark.parametrize("algorithm", [Ridge, Lasso])
def test_no_penalty_is_least_squares_and_the_origin_does_not_matter(algorithm):
    far = X[:, :1] + 1e6
    expected = LeastSquares(degree=9).fit(far, y).predict(far)
    assert np.allclose(algorithm(penalty=0, degree=9).fit(far, y).predict(far), expected)
    near, moved = algorithm().fit(X, y), algorithm().fit(X + 1e7, y)
    assert np.allclose(near.coefficients, moved.coefficients, atol=1e-6)


def test_lasso_meets_its_optimality_conditions_at_a_high_degree():
    x = np.linspace(-2, 2, 40)
    model = Lasso(penalty=1e-3, degree=12).fit(x, np.sin(3 * x))
    pull = 2 * (np.sin(3 * x) - model.predict(x)) @ model.basis.features(x) / 40 / 1e-3
    used = model.coefficients != 0
    assert np.allclose(pull[used], np.sign(model.coefficients[used]), atol=1e-3)
    assert np.abs(pull[~used]).max(initial=0) <= 1 and model.status == "solved"


@pytest.mark.parametrize(("algorithm", "path"), [(Ridge, ridge_path), (Lasso, lasso_path)])
def test_the_path_is_the_fit_at_each_penalty(algorithm, path):
    penalties, weights = path(X, y)
    for penalty, w in zip(penalties[::12], weights[::12], strict=True):
        assert np.allclose(algorithm(penalty=penalty).fit(X, y).coefficients, w, atol=1e-7)


def test_the_lasso_path_reaches_down_to_a_small_penalty():
    penalties, weights = lasso_path(X, y, down_to=1e-7)
    assert penalties[-1] <= 1e-7 and not weights[0].any()
    assert np.allclose(weights[-1], LeastSquares().fit(X, y).coefficients, atol=1e-4)


def test_every_sweep_lowers_the_loss():
    losses = [model.loss for model in Lasso(penalty=0.1).steps(X, y)]
    assert len(losses) > 4 and all(b <= a + 1e-12 for a, b in pairwise(losses))


def test_standardized_coefficients_are_reported_in_the_datas_units():
    found = result("ridge", replace(points(X, y), standardize=True))
    model = found["model"]
    assert np.allclose(
        X @ model["coefficients"] + model["intercept"], found["predictions"]["train"]
    )


def test_the_diabetes_features_enter_in_the_published_order():
    data = load_builtin("diabetes", 0)
    data = replace(data, standardize=True, features=data.names[:-1])
    order = result("lasso", data)["model"]["entry_order"]
    assert order == ["bmi", "s5", "bp", "s3", "sex", "s6", "s1", "s4", "s2", "age"]


def test_the_things_to_try():
    s1, s2 = result("ridge", penalty=0)["model"]["coefficients"][4:6]
    tamed = result("ridge")["model"]["coefficients"][4:6]
    assert s1 * s2 < 0 and min(abs(s1), abs(s2)) > 2 * max(map(abs, tamed))
    wild, tame = (result("ridge", degree=3, penalty=each) for each in (0.001, 1))
    assert len(tame["model"]["coefficients"]) == 285
    assert tame["metrics"]["test"]["rmse"] < 0.7 * wild["metrics"]["test"]["rmse"]
    model = result("lasso", penalty=60)["model"]
    assert np.array(model["terms"])[np.nonzero(model["coefficients"])].tolist() == ["bmi", "s5"]


@pytest.mark.parametrize("demo", ["ridge", "lasso"])
def test_dragging_the_cursor_shrinks_the_weights(user, demo):
    before = user.open(demo).mark("now", "path").xy[:, 1]
    user.drag(user.on("penalty", panel="path"), user.at(20, 0, "path"), panel="path")
    after = user.mark("now", "path").xy[:, 1]
    assert user.result()["settings"]["penalty"] == pytest.approx(20, rel=0.1)
    assert np.abs(after).sum() < 0.6 * np.abs(before).sum()
    assert (after == 0).any() == (demo == "lasso")
    assert "bmi" in user.hover(user.on("bars", 2, "coefficients"), "coefficients").sentence


def test_the_bars_are_the_reported_coefficients_without_a_penalty_too():
    seen = drawing(document("ridge", "sine:n=30", degree=6, penalty=0), panels=["coefficients"])
    ends = mark(seen.panel("coefficients"), "bars").rects[:, ::2].sum(axis=1)
    train = seen.scene.data.train
    assert ends == pytest.approx(np.polyfit(train.X[:, 0], train.y, 6)[-2::-1])
