"""However little time a drag has, its first step is already a fit to the moved points."""

from dataclasses import replace

import numpy as np
import pytest

from playground.data.editing import move_points
from playground.runner.drawing import finished_run
from playground.runner.run import Run
from tests.support import document


def first_warm_step(demo, data):
    before = finished_run(document(demo, data))
    points = before.document.dataset
    moved = move_points(points, points.ids[:20], np.array([0.6, -0.8]))
    run = Run(replace(before.document, input=moved), before)
    run.advance(0)
    assert run.warm and len(run.history) == 1
    return before.history[len(before.history) - 1], run.history[0]


@pytest.mark.parametrize(("demo", "moving"), [("kmeans", "centers"), ("gmm", "means")])
def test_centers_have_moved_and_every_point_has_a_cluster(demo, moving):
    old, new = first_warm_step(demo, "blobs:n=90")
    assert new.labels.min() >= 0 and not np.allclose(getattr(old, moving), getattr(new, moving))


def test_multipliers_have_been_updated():
    old, new = first_warm_step("svm", "moons:n=90")
    assert not np.allclose(old.machines[0].alpha, new.machines[0].alpha)
