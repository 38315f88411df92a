"""Cases that the random user and the fuzzer found."""

from dataclasses import replace

import numpy as np
import pytest

from playground.course.claims import DirectReporter
from playground.course.exercises.marking import mark
from playground.course.exercises.shipped import shipped_exercise
from playground.course.exercises.variants import variant
from playground.data.editing import remove_points
from playground.data.roles import for_task
from playground.document import changes
from playground.document.query import with_query_at
from playground.document.state import same
from playground.document.table_changes import TARGET, set_role
from playground.engine import InputError, Task
from playground.engine.kernels import Expansion, Kernel
from playground.figure.edits import SetCell
from playground.runner.background import whole
from tests.support import document, drawing, points


def test_a_kernel_sum_does_not_depend_on_earlier_calls():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(300, 2)), rng.normal(size=(300, 2))
    fresh, used = (Expansion(Kernel("rbf", 0.5), X, weights) for _ in range(2))
    used(rng.normal(size=(20_000, 2)))
    for rows in range(70, 300, 20):
        assert np.array_equal(used(X[:rows]), replace(fresh)(X[:rows]))


def test_a_curve_has_no_truth_once_its_x_is_the_target():
    turned = set_role(document("bias-variance", "sine:n=40"), "x", TARGET)
    figure = whole(drawing(turned))
    assert "true" not in " ".join(mark.label for mark in figure.panels["canvas"].marks)


@pytest.mark.parametrize(
    ("target", "kind"), [([1, 2, 1, 2], "category"), ([0.1, 0.7, 0.4, 0.3], "number")]
)
def test_a_target_that_leaves_the_canvas_is_typed_at_once(target, kind):
    curve = for_task(points(np.arange(8).reshape(4, 2), np.array(target, float)), Task.REGRESS)
    once = for_task(replace(curve, features=("x1", "x2")), Task.CLUSTER)
    assert once.column(once.target).type == kind
    assert same(for_task(once, Task.CLUSTER), once)


def test_a_recipe_that_draws_nothing_is_tried_once():
    exercise = shipped_exercise("svm-boundary")
    fixed = replace(exercise, recipe=replace(exercise.recipe, table=()))
    with pytest.raises(InputError, match="draws nothing"):
        variant(fixed, 1, DirectReporter())


def test_an_endless_answer_is_refused():
    drawn = variant(shipped_exercise("kmeans-step"), 1, DirectReporter())
    assert "at most 2,000" in mark(drawn, 0, "9" * 200_000 + "x").sentence


@pytest.mark.parametrize("gone", [3, 150])
def test_a_click_on_a_point_that_is_gone_changes_nothing(gone):
    before = document("knn", "moons:n=20")
    after = replace(before, input=remove_points(before.dataset, np.array([3])))
    assert with_query_at(after, np.zeros(2), np.full(2, 0.01), gone) is after
    assert changes.apply(after, SetCell(gone, "x1", "7")) is after
