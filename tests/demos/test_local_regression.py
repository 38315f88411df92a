import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import PolynomialFeatures

from playground.document.query import with_typed_query
from playground.engine import InputError, LocalRegression
from playground.runner.background import whole
from playground.runner.report import report
from tests.support import document, drawing, mark, result

KERNELS = {
    "tricube": lambda u: np.clip(1 - u**3, 0, 1) ** 3,
    "epanechnikov": lambda u: np.clip(1 - u**2, 0, 1),
    "gaussian": lambda u: np.exp(-(u**2) / 2),
    "uniform": lambda u: 1.0 * (u <= 1),
}


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("degree", [0, 1, 2])
@pytest.mark.parametrize(("features", "bandwidth"), [(1, None), (1, 1.5), (3, None)])
def test_it_is_weighted_least_squares_at_each_query(kernel, degree, features, bandwidth):
    rng = np.random.default_rng(0)
    X, y, queries = rng.normal(size=(80, features)), rng.normal(size=80), rng.normal(size=features)
    model = LocalRegression(degree=degree, kernel=kernel, span=0.5, bandwidth=bandwidth).fit(X, y)
    distances = np.linalg.norm(X - queries, axis=1)
    weights = KERNELS[kernel](distances / (bandwidth or np.sort(distances)[39]))
    powers = PolynomialFeatures(degree).fit(X)
    other = LinearRegression().fit(powers.transform(X), y, weights)
    expected = other.predict(powers.transform([queries]))
    assert model.predict([queries]) == pytest.approx(expected, abs=1e-7)
    assert model.fit_at(queries[None]).shares @ y == pytest.approx(expected, abs=1e-7)


def test_an_empty_window_takes_the_nearest_point():
    model = LocalRegression(bandwidth=0.1).fit([0, 1, 5], [3, 4, 9])
    assert model.predict([0.3, 4, 100]).tolist() == [3, 9, 9]


def test_too_many_terms_are_refused():
    with pytest.raises(InputError, match="Lower the degree"):
        LocalRegression(degree=2).fit(np.eye(30), np.arange(30))


def test_a_line_removes_the_bias_at_the_edges_and_a_parabola_that_at_the_peaks():
    panel = whole(drawing(document("local-regression"), panels=["bias"])).panels["bias"]
    constant, line, parabola = (
        np.abs(mark(panel, name).xy[:, 1]) for name in ("constant", "line", "parabola")
    )
    assert (constant[[0, -1]] > 3 * line[[0, -1]]).all()
    assert parabola[20:100].max() < line[20:100].max() / 5
    flat, restored = (result("local-regression", span=0.7, degree=d) for d in (1, 2))
    assert restored["metrics"]["test"]["rmse"] < 0.8 * flat["metrics"]["test"]["rmse"]


def test_the_query_and_the_bandwidth_can_be_dragged(user):
    before = user.open("local-regression").result()["model"]
    user.drag(user.on("query point"), user.at(1.5, 0))
    moved = user.result()["model"]
    assert moved["query"] == pytest.approx(1.5, abs=0.02)
    assert moved["prediction"] > 1.5 > before["prediction"]
    user.drag(user.on("bandwidth", 0), user.at(-0.5, 0))
    wider = user.result()["model"]
    assert wider["bandwidth"] == pytest.approx(2, abs=0.04)
    assert wider["neighbors"] > moved["neighbors"]
    user.drag(user.on("query point"), user.at(2.9, 0))
    assert user.mark("shares", "shares").xy[:, 1].min() < 0


def test_the_local_fit_is_shown_at_a_typed_query():
    doc = with_typed_query(document("local-regression"), "1.25")
    assert report(drawing(doc))["model"]["query"] == 1.25
