from itertools import pairwise

import numpy as np
import pytest
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from playground.engine import Prototypes
from tests.support import points, result

Y = np.arange(60) % 2
X = np.random.default_rng(0).normal(size=(60, 2)) + 1.2 * Y[:, None]


def test_editing_removes_what_leave_one_out_gets_wrong():
    wrong = cross_val_predict(KNeighborsClassifier(5), X, Y, cv=LeaveOneOut()) != Y
    steps = list(Prototypes(method="editing").steps(X, Y))
    assert steps[-1].removed.tolist() == np.flatnonzero(wrong).tolist()
    assert [len(step.kept) for step in steps[:3]] == [60, 59, 58]


@pytest.mark.parametrize("method", ["condensing", "both"])
def test_each_kept_point_was_needed_and_together_they_get_the_rest_right(method):
    steps = list(Prototypes(method=method).steps(X, Y))
    for before, after in pairwise(steps):
        if after.phase == "keep":
            assert before.predict(X[after.kept[-1:]]) != Y[after.kept[-1]]
    kept, rest = steps[-1].kept, np.delete(np.arange(60), steps[-1].removed)
    said = KNeighborsClassifier(1).fit(X[kept], Y[kept]).predict(X)
    assert np.array_equal(said, steps[-1].predict(X))
    assert len(kept) < 40 and np.array_equal(said[rest], Y[rest])


def test_editing_never_removes_a_whole_class():
    found = result("prototypes", points(X[:8], "AAAAAAAB"))
    assert 7 in found["model"]["prototypes"] and "whole class" in found["notes"][0]


def test_condensing_alone_keeps_most_of_the_noise():
    both, alone = (result("prototypes", method=m)["model"] for m in ("both", "condensing"))
    assert len(set(both["noisy"]) & set(alone["prototypes"])) > 0.75 * len(both["noisy"])
    assert len(alone["prototypes"]) > 2 * len(both["noisy"])


def test_stepping_reordering_and_asking_why(user):
    user.open("prototypes")
    kept, accuracy = user.mark("kept").rows, user.result()["metrics"]["train"]["accuracy"]
    assert set(user.button("New order").mark("kept").rows) != set(kept)
    assert user.result()["metrics"]["train"]["accuracy"] == pytest.approx(accuracy, abs=0.03)
    total = int(user.key("Home").stat("kept"))
    assert "outvoted" in user.key(".").caption and int(user.stat("kept")) == total - 1
    assert user.key("End").why(user.on("kept", 3)).rows.tolist() == [user.mark("kept").rows[3]]
