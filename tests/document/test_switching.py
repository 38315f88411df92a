"""The user's table stays with them from demo to demo, whatever those predict."""

from dataclasses import replace

import numpy as np
import pytest

from playground.demos.catalog import DEMOS
from playground.document.changes import TYPED, choose_demo, replace_input, set_settings
from playground.document.files import dumps, loads
from playground.document.opening import demo_for_table
from playground.document.state import View
from playground.engine.base import Task
from playground.runner.report import report
from tests.support import document, drawing, points

x = np.linspace(0, 6, 40)
NUMBERS = replace(points(x, 3 * x + np.sin(9 * x)), origin=TYPED)
CLASSES = replace(points(np.column_stack([x, np.sin(9 * x)]), "a" * 20 + "b" * 20), origin=TYPED)
SWITCHING = [name for name, demo in DEMOS.items() if demo.other_task]


def test_every_demo_that_does_both_tasks_can_switch():
    assert set(SWITCHING) == {
        "bagging", "random-forest", "gradient-boosting", "voting", "stacking", "overfitting",
        "cross-validation", "bias-variance",
    }  # fmt: skip


@pytest.mark.parametrize("demo", SWITCHING)
def test_an_ensemble_or_evaluation_takes_either_kind_of_table_and_then_the_other(demo):
    doc = choose_demo(document("least-squares", NUMBERS), demo)
    assert doc.task is Task.REGRESS and len(doc.dataset) == 40
    assert report(drawing(doc))["metrics"]["train"]["r2"] > 0.9
    doc = loads(dumps(doc, View()))[0]
    doc = replace_input(demo_for_table(doc, CLASSES), CLASSES)
    assert (doc.spec.demo, doc.task) == (demo, Task.CLASSIFY)
    assert report(drawing(doc))["metrics"]["train"]["accuracy"] > 0.9


@pytest.mark.parametrize("demo", ["random-forest", "gradient-boosting"])
@pytest.mark.parametrize("first", ["knn", "ridge"])
@pytest.mark.parametrize("levels", [2, 5])
def test_a_target_of_codes_is_predicted_as_it_was_in_the_last_demo(levels, first, demo):
    before = document(first, replace(points(x, np.arange(40.0) % levels), origin=TYPED))
    after = choose_demo(before, demo)
    assert after.task is before.task and after.input.origin == TYPED


def test_a_member_that_the_user_chose_is_never_switched():
    doc = set_settings(document("bagging"), {"model": "lda"})
    doc = choose_demo(replace_input(choose_demo(doc, "ridge"), NUMBERS), "bagging")
    assert doc.spec.settings["model"].demo == "lda" and doc.input.origin.example


@pytest.mark.parametrize("between", ["kernel-pca", "kmeans", "svm", "coin"])
@pytest.mark.parametrize("y", [[2, 5, 4, 8, 7, 11, 9, 3], [1, 2, 1, 3, 2, 3, 3, 1], [0, 1] * 4])
def test_a_regression_of_whole_numbers_comes_back_from_any_demo(y, between):
    older = document("local-regression", replace(points([1], [2.0]), origin=TYPED))
    doc = replace_input(older, replace(points(np.arange(8), np.array(y, float)), origin=TYPED))
    back = choose_demo(choose_demo(doc, between), "local-regression")
    assert back.dataset.column("y").numeric and back.dataset.column("y").values.tolist() == y


def test_a_clusterer_takes_the_features_of_a_regression_and_not_its_target():
    table = replace(points(np.column_stack([x, np.sin(9 * x)]), 3 * x), origin=TYPED, features=None)
    doc = choose_demo(document("ridge", table), "kmeans")
    assert report(drawing(doc))["features"] == ["x1", "x2"]
