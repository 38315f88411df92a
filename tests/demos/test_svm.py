import numpy as np

from playground.engine import SVM
from tests.support import document, drawing, mark, points, result


def test_the_things_to_try():
    usual, lax, sharp = result("svm"), result("svm", C=0.1), result("svm", gamma=100)
    assert len(lax["model"]["support_vectors"]) > len(usual["model"]["support_vectors"])
    assert sharp["metrics"]["train"]["accuracy"] > usual["metrics"]["train"]["accuracy"]
    assert sharp["metrics"]["test"]["accuracy"] < usual["metrics"]["test"]["accuracy"]


def test_slack_runs_to_the_point_s_own_margin():
    seen = drawing(document("svm"))
    slack = mark(seen.figure().panels["canvas"], "slack")
    assert len(slack.end) > 20
    f = seen.scene.model.decision_function(slack.end)[:, 0]
    assert np.allclose(f, 2 * slack.color - 1, atol=0.05)


def test_a_linear_machine_is_reported_in_the_data_s_units():
    from dataclasses import replace

    data = points([[10, 0], [10, 5], [14, 0], [14, 5]], "AABB")
    for table in (data, replace(data, standardize=True)):
        model = result("svm", table, kernel="linear", margin="hard")["model"]
        assert np.allclose([*model["coefficients"], model["intercept"]], [0.5, 0, -6], atol=1e-2)


def test_a_point_matters_only_once_it_enters_the_street(user):
    user.open("svm", gamma=1, tolerance=1e-7)
    before = user.result()["model"]
    free = user.mark("points", "kkt").xy[:, 0].argmax()
    start = user.on("train", free)
    user.drag(start, start + np.array([3, 3]))
    assert np.isclose(user.result()["model"]["dual_objective"], before["dual_objective"])
    user.drag(user.on("train", free), user.on("boundary", 20))
    after = user.result()["model"]
    assert after["dual_objective"] > before["dual_objective"] + 0.3
    assert user.mark("train").rows[free] in after["support_vectors"]


def test_rounding_leaves_no_false_support_vector():
    base = np.array([[1, 1], [2, 3], [1, 4], [6, 5], [7, 3], [8, 6]])
    for moves in np.random.default_rng(0).integers(-1, 2, (150, 6, 2)):
        (machine,) = SVM(kernel="linear").fit(base + moves, list("aaabbb")).machines
        assert not ((machine.alpha > 0) & (machine.alpha < 1e-9)).any()
