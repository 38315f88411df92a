import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import chi2, spearmanr
from sklearn.covariance import EmpiricalCovariance
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor

from playground.cli.main import main
from playground.engine import AnomalyDetection
from playground.engine.density.anomalies import METHODS
from playground.figure.text import number
from tests.demos.test_catalog import HARD, hard_table, look
from tests.demos.test_working import check
from tests.support import document, drawing, points, result

RNG = np.random.default_rng(0)
X = RNG.standard_t(3, size=(300, 3))
NEW = RNG.normal(0, 3, size=(20, 3))
LOCAL, BETWEEN, GROUP, FAR = 150, 151, slice(152, 157), 157


def test_the_gaussian_scores_by_the_mahalanobis_distance():
    model = AnomalyDetection(method="gaussian").fit(X)
    assert model.scores(NEW) ** 2 == pytest.approx(EmpiricalCovariance().fit(X).mahalanobis(NEW))
    assert model.usual_threshold**2 == pytest.approx(chi2.ppf(0.99, 3), rel=0.02)


def test_the_gaussian_flags_one_in_a_hundred_of_small_gaussian_samples():
    samples = np.random.default_rng(1).normal(size=(1000, 10, 2))
    flags = [AnomalyDetection(method="gaussian").fit(each).predict(each) for each in samples]
    assert np.mean(flags) == pytest.approx(0.01, abs=0.003)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [7, 10, 20])
def test_a_glaring_outlier_among_few_points_is_flagged(method, size):
    few = np.vstack([np.random.default_rng(0).uniform(size=(size - 1, 2)), [[30, 20]]])
    assert np.flatnonzero(AnomalyDetection(method=method).fit(few).predict(few)).tolist() == [
        size - 1
    ]


def test_a_point_is_not_its_own_neighbor():
    model = AnomalyDetection(method="knn", k=4).fit(X)
    assert model.training_scores == pytest.approx(np.sort(cdist(X, X))[:, 4])
    assert model.scores(NEW) == pytest.approx(np.sort(cdist(NEW, X))[:, 3])


def test_the_local_outlier_factor_equals_scikit_learns():
    ours, theirs = AnomalyDetection().fit(X), LocalOutlierFactor(10, novelty=True).fit(X)
    assert ours.training_scores == pytest.approx(-theirs.negative_outlier_factor_)
    assert ours.scores(NEW) == pytest.approx(-theirs.score_samples(NEW))


def test_the_isolation_forest_agrees_with_scikit_learns_and_ignores_constant_columns():
    theirs = -IsolationForest(n_estimators=200, random_state=0).fit(X).score_samples(X)
    for rows in (X, np.column_stack([X, np.ones((300, 6))])):
        ours = AnomalyDetection(method="isolation", trees=500).fit(rows).training_scores
        assert np.abs(ours - theirs).mean() < 0.015 and spearmanr(ours, theirs)[0] > 0.95


@pytest.mark.parametrize("method", METHODS)
def test_units_copies_and_the_order_of_rows_do_no_harm(method):
    rows = np.vstack([np.zeros((30, 2)), RNG.integers(-2, 3, (100, 2)), [[15, 15]]])
    fit = AnomalyDetection(method=method).fit
    flagged = fit(rows).predict(rows)
    assert fit(rows).training_scores.argmax() == 130 and flagged[130] and not flagged[:30].any()
    assert fit(rows[::-1]).scores(rows) == pytest.approx(fit(rows).training_scores)
    for unit in (2.0**-30, 2.0**30):
        assert np.array_equal(fit(unit * rows).predict(unit * rows), flagged)


@pytest.mark.parametrize("method", ["gaussian", "knn", "isolation"])
def test_every_method_takes_the_hard_inputs(method):
    for name, case in HARD.items():
        figure, _ = look(document("anomalies", hard_table(None, *case), method=method))
        assert bool(figure.error) == (len(case[0]) < 2), name


@pytest.mark.parametrize("method", METHODS)
def test_the_working_of_a_point_gives_its_score(method):
    scene = drawing(document("anomalies", method=method)).scene
    working = scene.demo.query_working(scene, scene.data.train.X[[LOCAL]])
    assert check(working) and check(scene.demo.working(scene))
    assert working["score"] == pytest.approx(scene.model.training_scores[LOCAL])


def test_each_method_has_a_case_that_it_misses():
    def flagged(**settings):
        return np.array(result("anomalies", **settings)["model"]["flagged"])

    assert np.flatnonzero(flagged()).tolist() == list(range(150, 158))
    assert not flagged(k=3)[GROUP].any()
    for method, missed in (("gaussian", BETWEEN), ("knn", LOCAL), ("isolation", LOCAL)):
        found = flagged(method=method)
        assert found[FAR] and not found[missed]


def test_held_out_points_are_scored_too():
    data = points(np.vstack([RNG.normal(size=(40, 2)), [[0, 0], [9, 9]]]), held_out=[40, 41])
    assert result("anomalies", data)["metrics"]["test"]["anomalies"] == 1


def test_the_threshold_is_dragged_and_each_method_keeps_its_own(user):
    user.open("anomalies")
    assert user.stat("anomalies") == "8"
    sentence = user.why(user.on("train", LOCAL)).sentence
    score = number(user.result()["model"]["scores"][LOCAL])
    assert sentence.startswith(f"This point is an anomaly: its local outlier factor is {score},")
    user.drag(user.on("threshold", 0, "scores"), user.at(80, 7, "scores"), panel="scores")
    assert user.stat("anomalies") == "5"
    user.click(user.on(index=0, panel="methods"), "methods")
    assert "Mahalanobis distance is above 3.01" in user.caption


def test_a_point_dragged_away_is_isolated_by_the_whole_forest(user):
    user.open("anomalies", method="isolation")
    user.drag(user.on("train", 100), user.at(-1, -3))
    found = user.result()["model"]
    assert sum(found["flagged"][:150]) >= 1
    assert found == result("anomalies", user.data, method="isolation")["model"]


def test_new_rows_are_flagged_in_a_file(tmp_path):
    known, new, flags = (tmp_path / f"{name}.csv" for name in ("known", "new", "flags"))
    np.savetxt(known, X, delimiter=",", header="a,b,c", comments="")
    new.write_text("a,b,c\n0,0,0\n90,90,90\n")
    assert main(["render", "anomalies", str(known), "--predict", str(new), "-o", str(flags)]) == 0
    said = [line.split(",")[-1] for line in flags.read_text().splitlines()]
    assert said == ["prediction", "normal", "anomaly"]


def test_a_note_explains_an_anomaly_on_the_normal_side_of_the_line():
    rng = np.random.default_rng(0)
    crowd, few = rng.normal(size=(40, 2)), rng.normal(9, 0.2, (10, 2))
    found = result("anomalies", points([*crowd, *few]), method="knn")
    assert all(found["model"]["flagged"][40:]) and "not of itself" in " ".join(found["notes"])
    assert not result("anomalies", points([*crowd, few[0]]), method="knn")["notes"]
