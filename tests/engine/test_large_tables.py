"""The methods that take over on wide or long tables give the answers of the direct ones."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn import linear_model

from playground.engine import (
    GaussianMixture,
    LeastSquares,
    LogisticRegression,
    Perceptron,
    Ridge,
    gaussians,
)
from playground.engine.distances import first_least
from playground.engine.linear.mistakes import margins
from playground.engine.metrics import cluster_means
from playground.engine.regression import least_absolute

WIDE = np.random.default_rng(0).normal(size=(30, 220))


@pytest.mark.parametrize("decades", [0, 8])
def test_wide_ridge_is_the_solve_with_every_column(decades, monkeypatch):
    X = WIDE * np.where(np.arange(220) % 50 == 7, 10.0**decades, 1.0)
    models = [Ridge(penalty=0.1).fit(X, WIDE[:, 0])]
    monkeypatch.setattr("playground.engine.row_space.MANY_COLUMNS", np.inf)
    models.append(Ridge(penalty=0.1).fit(X, WIDE[:, 0]))
    assert np.allclose(*(model.weights for model in models), rtol=1e-7, atol=0)
    assert models[0].freedom == pytest.approx(models[1].freedom)


@pytest.mark.parametrize("classes", [2, 3])
def test_wide_logistic_regression_takes_newton_s_steps(classes, monkeypatch):
    y = np.arange(30) % classes
    start = LogisticRegression().fit(WIDE + 0.1 * WIDE[::-1], y)
    runs = []
    for most in (0, np.inf):
        monkeypatch.setattr("playground.engine.row_space.MANY_COLUMNS", most)
        runs.append([*LogisticRegression().steps(WIDE, y)])
        runs[-1] += LogisticRegression().steps(WIDE, y, start=start)
        assert runs[-1][0].objective.is_wide == (most == 0)
    for few, every in zip(*runs, strict=True):
        assert np.allclose(few.uncentered, every.uncentered, rtol=0, atol=1e-8)


@pytest.mark.parametrize("rows", [1, 30])
def test_a_wide_covariance_is_floored_and_whitened_as_a_narrow_one(rows, monkeypatch):
    covariance = gaussians.mean_and_covariance(WIDE[:rows] * np.arange(1, 221))[1]
    units = np.arange(1.0, 221)
    found = []
    for many in (0, np.inf):
        monkeypatch.setattr(gaussians, "MANY_FEATURES", many)
        floored, raised = gaussians.floored(covariance, units, 1e-10, 1e-3)
        assert raised
        found.append([floored / np.outer(units, units), gaussians.whitener(floored)])
    assert np.allclose(*found, rtol=0, atol=1e-8)


@pytest.mark.parametrize("kind", ["full", "tied", "diagonal", "spherical"])
def test_a_mixture_s_density_is_that_of_its_full_matrices(kind):
    X = np.random.default_rng(1).normal(size=(3000, 12)) * np.arange(1, 13) + 1e6
    model = GaussianMixture(covariance=kind, restarts=1, max_iterations=2).fit(X)
    parts = zip(model.weights, model.means, model.covariances, strict=True)
    density = sum(weight * multivariate_normal(*gaussian).pdf(X) for weight, *gaussian in parts)
    assert np.allclose(model.log_density(X), np.log(density))


@pytest.mark.parametrize("seed", range(4))
def test_least_absolute_error_from_the_nearest_points_is_the_optimum(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(400, 3)).round(seed + 1)
    y = (X[:, 0] + rng.standard_cauchy(400)).round(seed + 1)
    design = np.column_stack([np.ones(400), X])
    loss = np.abs(y - design @ least_absolute._from_nearest_points(design, y)).mean()
    assert loss == pytest.approx(LeastSquares(loss="absolute").fit(X, y).loss, rel=1e-9)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("most", [0, np.inf])
def test_the_pocket_holds_the_latest_of_the_best_weights(classes, most, monkeypatch):
    monkeypatch.setattr("playground.engine.linear.perceptron.MOST_PLAIN_CELLS", most)
    rng = np.random.default_rng(classes)
    X = rng.integers(-3, 4, (1500, 3)).astype(float)
    y = (X[:, 0] + rng.normal(size=1500)).argsort().argsort() * classes // 1500
    *steps, last = Perceptron(max_updates=250, patience=250).steps(X, y)
    wrong = np.array([np.sum(margins(step.decision_function(X), y) <= 0) for step in steps])
    assert last.kept == np.flatnonzero(wrong == wrong.min())[-1]
    assert np.array_equal(last.state, steps[last.kept].state)


@pytest.mark.parametrize("seed", range(12))
def test_the_perceptron_s_twin_takes_the_plain_steps(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rng.choice([6, 700]), 3)).round(9 * (seed % 2))
    y = np.digitize(X[:, 0] + seed % 3 * X[::-1, 1], [-0.5, 0.5][seed // 6 :])
    y[0] = y[1] == 0
    runs = []
    for most in (0, np.inf):
        monkeypatch.setattr("playground.engine.linear.perceptron.MOST_PLAIN_CELLS", most)
        steps = Perceptron(max_updates=230, patience=200, shuffle=seed % 4 == 0).steps(X, y)
        runs.append([(s.status, s.row, s.visits, s.kept, s.state.tolist()) for s in steps])
    assert runs[0] == runs[1]


def test_the_first_least_of_a_tall_table_is_argmin():
    costs = np.random.default_rng(0).integers(3, size=(4, 2000)).T
    assert np.array_equal(first_least(costs), costs.argmin(axis=1))


def test_the_means_of_clusters_with_many_features():
    labels = np.arange(30) % 2 * 2
    means = cluster_means(WIDE + 1e6, labels, 3) - 1e6
    assert np.allclose(means[::2], [WIDE[::2].mean(axis=0), WIDE[1::2].mean(axis=0)], atol=1e-9)
    assert np.isnan(means[1]).all()


def test_newton_s_method_takes_more_weights_than_its_cap_on_a_wide_table():
    X = np.random.default_rng(0).normal(size=(40, 1000))
    y = np.arange(40) % 3
    ours = LogisticRegression(penalty=0.01).fit(X, y)
    theirs = linear_model.LogisticRegression(C=50 / 40, tol=1e-10).fit(X, y)
    assert np.allclose(ours.probabilities(X + 0.3), theirs.predict_proba(X + 0.3), atol=1e-4)
