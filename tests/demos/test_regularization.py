import numpy as np
import pytest
from sklearn.linear_model import Lasso, Ridge

from playground.engine import NormBallRegression
from playground.engine.regression.norm_ball import norm, within_ball
from playground.figure.viewport import grid_points
from tests.support import result


@pytest.mark.parametrize("p", [0.5, 1, 1.5, 2, None])
@pytest.mark.parametrize("budget", [0.4, 1.5])
def test_nothing_in_the_ball_does_better(p, budget):
    model = NormBallRegression(p=p, budget=budget, correlation=-0.6, samples=2).fit()
    grid = grid_points(*[np.linspace(-budget, budget, 301)] * 2)
    inside = grid[np.linalg.norm(grid, p or np.inf, axis=1) <= budget]
    assert np.linalg.norm(model.constrained[0], p or np.inf) <= budget * (1 + 1e-12)
    assert model.loss(model.constrained[0]) <= model.loss(inside).min() + 1e-9


@pytest.mark.parametrize(("p", "penalized"), [(1, Lasso(0.1)), (1, Lasso(0.9)), (2, Ridge(9))])
def test_a_budget_and_a_penalty_give_the_same_weights(p, penalized):
    X = np.random.default_rng(0).normal(size=(30, 2))
    y = X @ [2, -0.6]
    w = penalized.set_params(fit_intercept=False, tol=1e-12).fit(X, y).coef_
    found = within_ball((X.T @ X / 30)[None], np.array([[2, -0.6]]), p, norm(w[None], p))[0]
    assert np.allclose(found, w, atol=1e-5) and np.array_equal(found == 0, w == 0)


def test_correlated_features_scatter_least_squares_and_not_ridge():
    found = result("regularization", correlation=0.95, samples=1000)["model"]
    free, ridge = found["least_squares"], found["ridge"]
    # The mean of an inverse Wishart: σ² Σ⁻¹ / (n − 3).
    assert free["variance"] == pytest.approx(2 / (1 - 0.95**2) / 17, rel=0.15)
    assert free["squared_bias"] < 0.01 and ridge["squared_bias"] > 0.2
    assert ridge["variance"] < free["variance"] / 8


def test_shrinking_the_diamond_lands_on_a_corner_and_the_disc_does_not(user):
    assert user.open("regularization").mark("solution").xy.all()
    user.drag(user.on("budget"), user.at(-0.2, -0.2))
    first, second = user.mark("solution").xy[0]
    assert first == pytest.approx(0.4, abs=0.03) and second == 0 and "exactly 0" in user.caption
    assert user.button("Disc").mark("solution").xy.all()
    user.drag(user.on("truth", panel="cloud"), user.at(-1, 1, "cloud"), panel="cloud")
    assert user.mark("least_squares mean", "cloud").xy[0] == pytest.approx([-1, 1], abs=0.1)
