from itertools import pairwise

import numpy as np

from playground.engine import OnlineKMeans
from tests.support import document, drawing

X = np.random.default_rng(3).normal(size=(60, 3))


def test_each_center_is_the_mean_of_the_points_that_pulled_it():
    steps = list(OnlineKMeans(passes=2).steps(X))
    for before, step in pairwise(steps):
        assert step.winner == np.linalg.norm(X[step.point] - before.centers, axis=1).argmin()
    assert sorted(step.point for step in steps[1:]) == sorted(2 * list(range(60)))
    for cluster, center in enumerate(steps[-1].centers):
        assert np.allclose(center, X[[s.point for s in steps if s.winner == cluster]].mean(axis=0))


def test_a_shrinking_step_settles_and_a_constant_one_does_not():
    def travel(schedule):
        history = drawing(document("online-kmeans", schedule=schedule)).scene.history
        centers = np.array([history[step].centers for step in range(len(history))])
        moves = np.linalg.norm(np.diff(centers, axis=0), axis=(1, 2))
        return moves[-20:].mean() / moves[:10].mean()

    assert travel("mean") < 0.15 and travel("constant") > 0.5


def test_a_start_dragged_far_away_is_never_pulled(user):
    user.open("online-kmeans").key("Home")
    frame = user.view().frame
    user.drag(user.on("centers"), (frame.left + 2, frame.top + 2))
    assert np.allclose(user.on("centers"), (frame.left + 2, frame.top + 2), atol=1)
    start = user.mark("centers").xy
    moved = np.abs(user.key("End").mark("centers").xy - start).sum(axis=1)
    assert moved[0] == 0 and moved[1:].all()
