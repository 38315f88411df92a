"""A reader's change to the plain code reaches the result."""

import os
import subprocess
import sys

import numpy as np

from playground.engine import MeanShift
from playground.engine.clustering import mean_shift

COUNT_PLAIN_TREES = """
import numpy as np
from playground.engine import AdaBoost, RandomForest
from playground.engine.ensembles import member_trees

grown, grow = [], member_trees.grow_tree
member_trees.grow_tree = lambda *given: grown.append(1) or grow(*given)
X = np.random.default_rng(0).normal(size=(100, 2))
for algorithm in (RandomForest(trees=5), AdaBoost(rounds=5)):
    algorithm.fit(X, X[:, 0] > X[:, 1]).predict(X)
print(len(grown))
"""


def test_the_plain_switch_hands_every_tree_to_the_grower():
    for switch, trees in (("", 0), ("1", 10)):
        environment = {**os.environ, "PLAYGROUND_PLAIN": switch}
        printed = subprocess.check_output(
            [sys.executable, "-c", COUNT_PLAIN_TREES], env=environment
        )
        assert int(printed) == trees


def test_mean_shift_s_regions_follow_another_kernel(monkeypatch):
    X = np.random.default_rng(0).normal(size=(100, 2))
    assert MeanShift().fit(X)._table
    gaussian = mean_shift.kernel_weights
    monkeypatch.setattr(mean_shift, "kernel_weights", lambda d, kernel: gaussian(4 * d, kernel))
    model = MeanShift().fit(X)
    assert len(model.modes) > 3
    assert np.array_equal(model.basins(X), model.labels)
