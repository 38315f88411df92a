"""The panels that point to a setting or estimate an error, on tables whose truth is known."""

import numpy as np
import pytest

from playground.demos.spec import Spec
from playground.document.comparing import add_tile
from playground.runner.background import whole
from playground.runner.report import report
from tests.support import document, drawing, mark, points, result

rng = np.random.default_rng(0)
NOISE = points(rng.normal(size=(200, 2)), "ab" * 100)
x = rng.uniform(-3, 3, 80)
NINE = np.repeat(np.argwhere(np.ones((3, 3))) * 12.0, 25, axis=0) + rng.normal(size=(225, 2))


def panel(doc, key):
    return whole(drawing(doc, panels=[key])).panels[key]


def test_the_panels_of_cross_validation_judge_the_rows_that_the_split_tests():
    doc = document("cross-validation", NOISE, model="knn", model__k=1)
    last = report(drawing(doc))["model"]["scores"][-1]
    scores = panel(doc, "scores")
    assert scores.header == ("train", "test")
    assert [float(cell) for cell in scores.cells[0]] == pytest.approx([1, last], abs=1e-3)
    assert float(dict(panel(doc, "roc").stats)["AUC"]) < 0.7


def test_a_comparison_scores_every_model_on_the_same_rows():
    X = np.column_stack([np.r_[x, x], rng.normal(size=160)])
    labels = ["ab"[int(at > 0)] for at in X[:, 0]]
    X[80:, 0] = np.nan
    both, complete = (
        report(drawing(add_tile(document("cart", points(X[:rows], labels[:rows])), Spec("lda"))))
        for rows in (160, 80)
    )
    assert [t["fold_scores"] for t in both["comparison"]] == [
        t["fold_scores"] for t in complete["comparison"]
    ]
    assert "without 80 rows with gaps" in " ".join(both["notes"])


def test_the_evidence_of_each_degree_is_the_one_that_the_degree_gets_when_chosen():
    table = points(x, x**3 - 4 * x + 0.5 * x**2 + rng.normal(0, 0.3, 80))
    found = panel(document("bayesian-regression", table), "evidence")
    assert dict(found.stats)["best degree"] == "3"
    for degree in (1, 2, 3, 4):
        own = result("bayesian-regression", table, degree=degree)["model"]["log_evidence"]
        assert mark(found, "evidence").xy[degree, 1] == pytest.approx(own)


def test_curves_against_k_go_on_past_their_best():
    assert dict(panel(document("gmm", points(NINE)), "criteria").stats)["best k"] == "9"
    curve = mark(panel(document("kmeans", points(NINE)), "against-k"), "silhouette").xy
    assert curve[np.nanargmax(curve[:, 1]), 0] == 9 < curve[-1, 0]


def test_the_grid_tries_every_low_degree():
    table = points(x, x**2 + rng.normal(0, 0.3, 80))
    found = panel(document("overfitting", table, model="ridge"), "grid")
    tried = {click.values["model.degree"] for click in mark(found, "cells").clicks}
    assert tried >= {1, 2, 3, 4}
