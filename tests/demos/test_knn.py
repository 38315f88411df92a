import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import norm
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from playground.data.generators import parse_recipe
from playground.data.truth import truth_of
from playground.engine import KNN
from playground.engine.neighbors.search import Metric, NeighborSearch
from tests.support import document, drawing, mark, points, reference, result

RNG = np.random.default_rng(0)
X, QUERIES, Y = RNG.normal(size=(80, 3)) * [1, 3, 0.5], RNG.normal(size=(50, 3)), np.arange(80) % 3


@pytest.mark.parametrize("weights", ["uniform", "inverse-square"])
@pytest.mark.parametrize(
    "settings",
    [{}, {"p": 1}, {"p": 3.5}, {"p": "inf"}, {"metric": "mahalanobis"}, {"metric": "cosine"}],
)
def test_it_equals_scikit_learn(settings, weights):
    scene = drawing(
        document("knn", points(X, [str(c) for c in Y]), weights=weights, **settings)
    ).scene
    names = {"X": X}
    exec(scene.demo.equivalent(scene).code, names)
    expected = names["model"].fit(X, Y).predict_proba(QUERIES)
    assert np.allclose(scene.model.probabilities(QUERIES), expected)


@pytest.mark.parametrize(
    ("name", "theirs", "width"),
    [("minkowski", "euclidean", 2), ("minkowski", "euclidean", 14), ("hamming", "hamming", 4)],
)
def test_of_equally_near_rows_the_earlier_wins_in_any_units(name, theirs, width):
    grid = np.random.default_rng(1).integers(0, 3, (300, width)).astype(float)
    queries = grid[:40] + 0.5 * (name != "hamming")
    expected = np.argsort(cdist(queries, grid, theirs), axis=1, kind="stable")[:, :7]
    for scale in (1, 0.1, 1e-9):
        search = NeighborSearch(grid * scale, 7, Metric.fit(grid * scale, name))
        assert np.array_equal(search.nearest(queries * scale)[1], expected)


def test_an_exact_match_wins_outright():
    model = KNN(k=3, weights="inverse-square").fit([[0], [1e-6], [2e-6]], list("ABB"))
    assert model.probabilities([[0]]).tolist() == [[1, 0]]


def test_k_is_capped():
    model = KNN(k=10).fit([[0, 0], [5, 5], [6, 5]], list("ABB"))
    assert np.allclose(model.probabilities(QUERIES[:, :2] * 5)[:, 1], 2 / 3)
    assert "capped at 3" in result("knn", points([[0, 0], [5, 5], [6, 5]], "ABB"), k=10)["notes"][0]


@pytest.mark.parametrize(
    ("k", "train", "test"), [(1, 0, 0.2955), (7, 0.145, 0.2245), (15, 0.155, 0.2506)]
)
def test_the_esl_mixture(k, train, test):
    table, grid = (
        np.loadtxt(reference(f"esl_mixture_{name}.csv"), delimiter=",", skiprows=1)
        for name in ("train", "grid")
    )
    model, chance, marginal = KNN(k=k).fit(table[:, :2], table[:, 2]), grid[:, 2], grid[:, 3]
    assert np.mean(model.predict(table[:, :2]) != table[:, 2]) == pytest.approx(train)
    wrong = np.where(model.predict(grid[:, :2]) == 1, 1 - chance, chance)
    assert marginal @ wrong == pytest.approx(test, abs=5e-5)
    assert marginal @ np.minimum(chance, 1 - chance) == pytest.approx(0.2101, abs=5e-5)


def test_the_error_falls_toward_the_bayes_error_of_two_gaussians():
    data = "blobs:classes=2,noise=1.5"
    a, b = (part.mean for part in truth_of(parse_recipe(data)).parts)
    plot = drawing(document("knn", data, k=1), panels=["against-n"]).whole().panels["against-n"]
    bayes = mark(plot, "bayes").y
    assert bayes == pytest.approx(100 * norm.cdf(-np.linalg.norm(a - b) / 3), abs=0.8)
    assert bayes < mark(plot, "growing").xy[-1, 1] < bayes + 0.7
    assert bayes + 2 < mark(plot, "fixed").xy[-1, 1] < 2 * bayes


def test_without_a_test_set_the_curve_leaves_one_out():
    seen = drawing(document("knn", points(X[:30], [str(c) for c in Y[:30]])), panels=["against-k"])
    errors = dict(mark(seen.whole().panels["against-k"], "left out").xy)
    expected = cross_val_score(KNeighborsClassifier(3), X[:30], Y[:30], cv=LeaveOneOut()).mean()
    assert errors[3] == pytest.approx(100 * (1 - expected))


def test_hamming_takes_categories_as_they_are():
    found = result("knn", "tennis", metric="hamming", k=1)
    assert not found["notes"] and found["metrics"]["train"]["accuracy"] > 0.6


def test_a_large_k_raises_both_errors():
    usual, large = (result("knn", k=k)["metrics"] for k in (5, 150))
    assert all(large[rows]["accuracy"] < usual[rows]["accuracy"] for rows in ("train", "test"))


def test_dragging_k_and_asking_why(user):
    user.open("knn", p=1)
    assert user.stat("train") != "100.0%"
    answer = user.why(user.at(0.5, 0.25))
    marks = {each.key: each for each in answer.marks["canvas"]}
    query = marks["query"].xy
    radius = np.abs(marks["spokes"].end - query).sum(axis=1).max()
    assert len(answer.rows) == 5
    assert np.allclose(np.abs(marks["ball edge"].xy - query).sum(axis=1), radius)
    user.drag(user.on("k", panel="against-k"), user.at(1, 10, "against-k"), panel="against-k")
    assert user.stat("train") == "100.0%"
