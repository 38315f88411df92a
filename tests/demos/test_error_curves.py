"""Curves of error agree with the header: at a threshold, and at an automatic setting."""

import numpy as np
import pytest

from playground.runner.background import whole
from playground.runner.report import report
from tests.support import document, drawing, mark, points

MOONS = "moons:n=60,noise=0.3"


def panel_and_error(doc, key):
    seen = drawing(doc, panels=[key])
    metrics = report(seen)["metrics"]
    return whole(seen).panels[key], 1 - (metrics["test"] or metrics["train"])["accuracy"]


def test_knn_s_curves_follow_the_threshold():
    plot, error = panel_and_error(document("knn", threshold=0.95), "against-k")
    assert error != panel_and_error(document("knn"), "against-k")[1]
    assert np.interp(5, *mark(plot, "test").xy.T) == pytest.approx(100 * error)
    # No share reaches 2, so one of the two equally likely classes is always missed.
    plot, _ = panel_and_error(document("knn", threshold=2), "against-n")
    assert mark(plot, "fixed").xy[:, 1] == pytest.approx(50, abs=4)


def test_the_prototypes_error_follows_the_threshold():
    plot, error = panel_and_error(document("prototypes", MOONS, threshold=2), "error")
    assert error > 0.4
    assert mark(plot, "error").xy[:, 1] == pytest.approx(100 * error)


def test_overfitting_follows_the_threshold():
    for threshold in (None, 2):
        doc = document("overfitting", MOONS, model="knn", threshold=threshold)
        seen = drawing(doc)
        found = report(seen)
        error = 1 - found["metrics"]["train"]["accuracy"]
        assert dict(doc.demo.stats(seen.scene))["train error"] == f"{error:.1%}"
        assert found["model"]["train_error"][0] == pytest.approx(0.5 if threshold else 0, abs=0.05)


def test_the_cursor_stands_at_an_automatic_value():
    x = np.arange(12.0)
    data = points(np.column_stack([x, np.roll(x, 3)]), "aaaababbabbb")
    doc = document("overfitting", data, model="bayesian-logistic", vary="prior_sigma")
    plot = whole(drawing(doc, panels=["against-setting"])).panels["against-setting"]
    assert mark(plot, "cursor").xy[0, 0] == pytest.approx(7 / (x.std() * 2**0.5), rel=0.05)
