from dataclasses import replace
from math import comb

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score, validation_curve
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from playground.document.files import dumps, loads
from playground.document.state import View
from playground.engine import (
    BiasVariance,
    CrossValidation,
    LeastSquares,
    NeuralRegression,
    RandomForest,
)
from playground.engine.base import seeded
from playground.engine.evaluation.bias_variance import World
from playground.engine.evaluation.judging import Trainer
from playground.runner.background import whole
from tests.driver import wait
from tests.support import document, drawing, mark, points, result

rng = np.random.default_rng(0)
x = rng.uniform(-2, 2, 25)
y = np.sin(x) + rng.normal(0, 0.3, 25)


def test_leave_one_out_for_least_squares_equals_its_closed_form():
    design = np.vander(x, 4)
    hat = design @ np.linalg.pinv(design)
    errors = (y - hat @ y) / (1 - np.diag(hat))
    last = CrossValidation(model=LeastSquares(degree=3), scheme="leave-one-out").fit(x, y)
    assert last.scores == pytest.approx(np.abs(errors))
    assert last.mean_score == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_standardizing_happens_inside_each_fold():
    X = rng.standard_cauchy((60, 2)) * [1, 300]
    labels = np.where(X[:, 0] + X[:, 1] / 300 > 0, "A", "B")
    doc = document(
        "cross-validation", replace(points(X, list(labels)), standardize=True), model__k=3
    )
    history = drawing(doc).scene.history
    folds, knn = [tuple(history[i].split) for i in range(5)], KNeighborsClassifier(3)
    inside = cross_val_score(make_pipeline(StandardScaler(), knn), X, labels, cv=folds)
    leaky = cross_val_score(knn, StandardScaler().fit_transform(X), labels, cv=folds)
    assert history[4].scores == pytest.approx(inside) and not np.allclose(inside, leaky)


def test_a_rare_class_is_noted_and_every_point_is_tested_once():
    seen = drawing(document("cross-validation", points(rng.normal(size=(12, 2)), "A" * 10 + "BB")))
    tested = [seen.scene.history[i].split.test for i in range(5)]
    assert sorted(np.concatenate(tested)) == list(range(12))
    assert [int((fold < 10).sum()) for fold in tested] == [2] * 5
    assert any(note.startswith("B has fewer points") for note in seen.notes())


def test_leave_p_out_takes_every_split_or_says_that_it_samples():
    scheme = CrossValidation(model=LeastSquares(degree=1), scheme="leave-p-out", p=2)
    assert len({tuple(step.split.test) for step in scheme.steps(x[:6], y[:6])}) == 15
    steps = list(replace(scheme, p=3, rounds=20).steps(x, y))
    assert len({tuple(step.split.test) for step in steps}) == 20
    assert "2,300 splits" in steps[-1].notes[0]


def test_the_out_of_bag_share_settles():
    tested = result("cross-validation", scheme="bootstrap")["model"]["tested"]
    assert np.mean(tested) / 100 == pytest.approx(0.99**100, abs=0.01)


@pytest.mark.parametrize(
    ("model", "data"),
    [("least-squares", "sine:noise=0.4"), ("knn", "moons:n=60,noise=0.35,classes=3")],
)
def test_bias_variance_and_noise_add_up_to_the_measured_error(model, data):
    parts = result("bias-variance", data, model=model, samples=150)["model"]
    assert min(parts["bias_squared"], parts["variance"], parts["noise"]) > 0
    total = parts["bias_squared"] + parts["variance"] + parts["noise"]
    assert total == pytest.approx(parts["measured"], rel=0.02)


def test_on_bootstrap_samples_the_sum_is_exact_and_equals_brute_force():
    last = BiasVariance(model=LeastSquares(degree=2), samples=20).fit(x, y)
    world = World.of_rows(x[:, None], y, None, seeded(None).spawn(3)[0])
    probes, seen = world.probes[:, 0], world.truth[:, 0]
    assert len(probes) == 8 and not np.isin(probes, last.X).any()
    said = np.array([fit.predict(probes) for fit in last.fits])
    assert last.variance == pytest.approx(said.var(axis=0, ddof=1).mean())
    assert last.bias_squared + last.variance == pytest.approx(np.mean((said - seen) ** 2))
    assert last.measured == pytest.approx(np.mean((said - seen) ** 2)) and last.noise is None


def test_the_error_curve_equals_the_reference():
    data = document("knn", "moons:n=300,noise=0.3").dataset.split(0.3, np.random.default_rng(0))
    found = result("overfitting", data, model="knn")["model"]
    split = [(np.flatnonzero(~data.held_out), np.flatnonzero(data.held_out))]
    train, test = validation_curve(
        KNeighborsClassifier(),
        data.positions(),
        data.labels.values,
        cv=split,
        param_name="n_neighbors",
        param_range=found["values"],
    )
    odd = np.array(found["values"]) % 2 == 1  # the two settle a tied vote differently
    assert odd.sum() >= 5
    assert np.array(found["train_error"])[odd] == pytest.approx(1 - train[odd, 0])
    assert np.array(found["test_error"])[odd] == pytest.approx(1 - test[odd, 0])


def test_the_things_to_try():
    def errors(data=None, **settings):
        found = result("overfitting", data, **settings)["metrics"]
        return found["train"]["rmse"], found["test"]["rmse"]

    usual, wild, moved = errors(), errors(model__degree=15), errors(drift=1)
    assert wild[0] < usual[0] and wild[1] > 2 * usual[1]
    assert moved[0] == usual[0] and moved[1] > 2 * usual[1]
    many = document("least-squares", "sine:n=1000,noise=0.3").dataset.split(0.55, rng)
    assert errors(many) == pytest.approx((0.3, 0.3), abs=0.025)

    stiff, loose = (result("bias-variance", model__degree=d)["model"] for d in (1, 10))
    assert stiff["bias_squared"] > 5 * stiff["variance"]
    assert loose["variance"] > 5 * loose["bias_squared"]
    few, more = (result("bias-variance", f"sine:n={n},noise=0.4")["model"] for n in (40, 400))
    assert more["variance"] < few["variance"] / 5 and more["bias_squared"] > few["bias_squared"] / 2


def test_the_cursor_and_the_grid_set_the_model(user):
    before, panel = user.open("overfitting").stat("train RMSE"), "against-setting"
    user.drag(user.on("cursor", panel=panel), user.at(2, 0.3, panel), panel=panel)
    assert user.document.spec.settings["model"].settings["degree"] == 2
    assert float(user.stat("train RMSE")) > float(before)
    user.open("overfitting", "moons:n=20", ["grid"], model="svm").set("vary", "C")
    assert user.panel(panel).x.label == "penalty C"
    assert "Held-out error" in user.hover(user.on("cells", 0, "grid"), "grid").sentence
    user.click(user.on("cells", 0, "grid"), "grid")
    assert user.document.spec.settings["model"].settings == {"C": 0.01, "gamma": 0.01}
    assert user.set("model", "knn").panel(panel).x.label != "Penalty C"


def test_stepping_through_folds_and_samples(user):
    first = user.open("cross-validation").key("Home").mark("tested").rows
    assert not set(first) & set(user.key(".").mark("tested").rows)
    assert len(user.mark("scores", "strip").xy) == 2
    assert user.click(user.on("scores", 0, "strip"), "strip").figure.step == 0
    scores = {
        user.set("scheme", "holdout").button("Reshuffle").stat("this split") for _ in range(3)
    }
    assert len(scores) > 1
    before, panel = user.open("bias-variance", samples=8).stat("bias²"), "against-complexity"
    user.drag(user.on("cursor", panel=panel), user.at(1, 0.1, panel), panel=panel)
    assert float(user.stat("bias²")) > float(before)
    assert len(user.key("Home").mark("sample").xy) == 40


def test_a_long_evaluation_streams_and_can_be_stopped(user):
    slow = document("cross-validation", "moons:n=3000", model="svm", scheme="leave-one-out")
    user.controller.load(slow, View())
    timeline = user.window.stage.timeline
    wait(lambda: timeline.stop_button.isVisible() and user.figure.caption.startswith("Split"))
    timeline.stop_button.click()
    assert user.settle().figure.halted and 1 <= user.figure.steps < 3000
    assert "stopped" in timeline.counter.text() and user.stat("mean accuracy")


def test_overfitting_lowers_its_usual_degree_for_a_wide_table():
    rows = np.random.default_rng(1).normal(size=(40, 10))
    table = points(rows, rows[:, 0] + rows[:, 1], range(10))
    doc = document("overfitting", replace(table, features=tuple(table.names[:10])))
    seen = drawing(doc, panels=["against-setting", "against-size"])
    panels, train = whole(seen).panels, seen.scene.data.train
    assert "10 features for 30 points, so degree 1 is fitted" in " ".join(panels["canvas"].notes)
    plane = LeastSquares(degree=1).fit(train.X, train.y)
    assert np.array_equal(seen.scene.model.predict(rows), plane.predict(rows))
    assert mark(panels["against-setting"], "cursor").xy[0, 0] == 1
    assert np.isfinite(mark(panels["against-size"], "test").xy).all()


@pytest.mark.parametrize(("demo", "usual"), [("overfitting", 9), ("bias-variance", 3)])
def test_a_degree_that_was_chosen_is_never_lowered_even_if_it_is_the_usual_one(demo, usual):
    rows = np.random.default_rng(1).normal(size=(90, 2))
    table = points(rows, rows[:, 0] * rows[:, 1])

    def fitted_terms(doc):
        model = drawing(loads(dumps(doc, View()))[0]).scene.model.fitted
        return len(model.basis.terms)

    assert fitted_terms(document(demo, table)) == 5
    assert fitted_terms(document(demo, table, model__loss="absolute")) == 5
    assert fitted_terms(document(demo, table, model__degree=usual)) == comb(usual + 2, 2) - 1


@pytest.mark.parametrize(
    "algorithm", [RandomForest(trees=3, predicts="numbers"), NeuralRegression(epochs=2)]
)
def test_a_trainer_draws_and_spawns_what_its_generator_would_every_time(algorithm):
    generator = np.random.default_rng(4).spawn(2)[1]
    generator.spawn(1)
    generator.random()
    fits = [Trainer(algorithm, generator).fit(x, y).predict(x) for _ in range(2)]
    assert np.array_equal(fits, [algorithm.fit(x, y, generator).predict(x)] * 2)


def test_the_splits_scores_follow_the_threshold():
    data = points(np.arange(20), "a" * 15 + "b" * 5)
    assert result("cross-validation", data)["model"]["mean_score"] > 0.8
    assert result("cross-validation", data, threshold=0)["model"]["mean_score"] == 0.25


def test_a_split_s_training_score_leaves_out_the_rows_that_it_tested():
    found = result("cross-validation", "moons:n=60,noise=0.5", model="knn", model__k=1)
    assert found["model"]["scores"][-1] < found["metrics"]["train"]["accuracy"] == 1


def test_bias_and_variance_on_own_points_are_measured_on_unseen_rows():
    own = np.random.default_rng(3)
    X = own.uniform(-2, 2, 600)
    table = points(X, np.sin(X) + own.normal(0, 0.5, 600))
    one, many = (
        result("bias-variance", table, model="knn-regression", model__k=k)["model"] for k in (1, 20)
    )
    # The neighbors add their noise to the target's. A bootstrap repeats them, so they count half.
    assert one["measured"] == pytest.approx(2 * 0.5**2, rel=0.25)
    assert many["measured"] == pytest.approx((1 + 2 / 20) * 0.5**2, rel=0.25)


def test_a_degree_that_is_refused_has_no_place_on_the_curve_of_bias_and_variance():
    rows = np.random.default_rng(1).normal(size=(60, 8))
    doc = document("bias-variance", points(rows, rows[:, 0]), samples=2)
    total = mark(
        whole(drawing(doc, panels=["against-complexity"])).panels["against-complexity"], "total"
    )
    assert total.xy[:, 1].all() and total.xy[-1, 0] < 15
