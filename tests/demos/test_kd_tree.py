import numpy as np
import pytest
from scipy.spatial.distance import cdist

from playground.engine import KDTree
from tests.support import document, drawing, mark, result


@pytest.mark.parametrize("width", [1, 2, 6])
@pytest.mark.parametrize("gridded", [False, True])
@pytest.mark.parametrize("search", [{}, {"search": "best-bin-first", "budget": 1000}])
def test_the_whole_search_equals_brute_force(width, gridded, search):
    rng = np.random.default_rng(width)
    X, queries = rng.normal(size=(70, width)) * 2, rng.normal(size=(12, width)) * 3
    if gridded:
        X, queries = X.round(), (2 * queries).round() / 2
    for query, distances in zip(queries, cdist(queries, X), strict=True):
        last = KDTree(leaf_size=3, query=query, **search).fit(X).visits[-1]
        assert (last.best, last.distance) == (distances.argmin(), pytest.approx(distances.min()))


def test_a_split_is_at_the_median_of_the_widest_axis():
    X = np.random.default_rng(0).normal(size=(64, 3)) * [1, 2, 3]
    for cell in KDTree().fit(X).cells:
        inside = X[cell.rows]
        assert (inside >= cell.low).all() and (inside <= cell.high).all()
        if cell.children:
            assert cell.axis == np.ptp(inside, axis=0).argmax()
            assert cell.cut == pytest.approx(np.median(inside[:, cell.axis]))


def test_each_step_adds_a_cut_and_then_every_kind_of_visit():
    doc = document("kd-tree")
    figures = [drawing(doc, step).figure() for step in range(result("kd-tree")["steps"])]
    assert [len(mark(f.panels["canvas"], "cuts").start) for f in figures[:16]] == list(range(16))
    first_words = {figure.caption.split()[0] for figure in figures[16:]}
    assert first_words == {"Go", "Measure", "Prune:", "Backtrack:", "Found"}


def test_dragging_the_query_a_miss_and_pointing_at_a_node(user):
    user.open("kd-tree").drag(user.on("query"), user.at(0.03, 0.06))
    exact = user.result()["model"]
    assert exact["measured"] >= 12 and not exact["missed"]
    rushed = user.set("search", "best-bin-first").result()["model"]
    assert rushed["missed"] and rushed["distance"] > exact["distance"] and "Missed" in user.caption
    user.set("search", "exact").drag(user.on("query"), user.on("train", exact["nearest"]))
    assert user.result()["model"]["measured"] == 4
    assert len(user.hover(user.on(index=1, panel="tree"), "tree").rows) == 32
