import numpy as np
import pytest
from scipy.spatial import distance

from playground.engine import DistanceMeasures, InputError
from tests.support import document, drawing, mark, result

A, B, U, V = [0, 0], [1.6, 1.2], [4, 3, 1, 0, 2], [3, 4, 2, 1, 0]
PRECISION = np.linalg.inv([[1.8**2, 0.7 * 1.8], [0.7 * 1.8, 1]])


def test_the_numbers_agree_with_scipy():
    found = result("distances")["model"]
    assert found["distances"] == pytest.approx(
        {
            "l0": 2,
            "l1": distance.cityblock(A, B),
            "l2": distance.euclidean(A, B),
            "linf": distance.chebyshev(A, B),
            "lp": distance.minkowski(A, B, 4),
            "mahalanobis": distance.mahalanobis(A, B, PRECISION),
        }
    )
    assert found["inner_product"] == np.dot(U, V)
    assert found["cosine"] == pytest.approx(1 - distance.cosine(U, V))
    assert found["correlation"] == pytest.approx(np.corrcoef(U, V)[0, 1])
    assert found["histogram_intersection"] == pytest.approx(1 - distance.cityblock(U, V) / 20)


@pytest.mark.parametrize(("through_b", "radius"), [(False, 1), (True, 2.8)])
def test_a_ball_is_where_the_distance_is_its_radius(through_b, radius):
    canvas = drawing(document("distances", through_b=through_b)).figure().panels["canvas"]
    assert np.allclose(np.abs(mark(canvas, "l1").xy).sum(axis=1), radius)


def test_what_is_undefined_and_what_is_refused():
    found = result("distances", vectors="0, 0, 0; 1, -2, 3")["model"]
    assert [found[key] for key in ("cosine", "correlation", "histogram_intersection")] == [None] * 3
    for bad in ({"points": "1, 2"}, {"vectors": "1, 2"}):
        with pytest.raises(InputError, match="Give"):
            DistanceMeasures(**bad).fit()


def test_a_detour_along_the_way_is_not_shorter_whatever_the_rounding():
    found = result("distances", points="0.1, 0.1; 0.7, 0.7; 0.3, 0.3")["model"]
    assert all(found["triangle_holds"].values())


def test_dragging_points_and_entries_and_typing_sentences(user):
    user.open("distances", p=0.5).drag(user.on("points", 2), user.at(1.6, 0))
    holds = user.result()["model"]["triangle_holds"]
    assert [name for name in holds if not holds[name]] == ["lp"] and "not a metric" in user.caption
    found = user.drag(user.on("points", 1), user.at(2, 0)).result()["model"]["distances"]
    assert [found[name] for name in ("l0", "l1", "l2", "linf", "lp")] == [1, 2, 2, 2, 2]
    user.drag(user.on("u", 3, "entries"), user.at(3.8, 5, "entries"), panel="entries")
    assert user.result()["model"]["inner_product"] == pytest.approx(31, abs=0.2)
    once = user.set("compare", "sentences").result()["model"]
    assert once["vectors"] == [[2, 1, 1, 1, 1, 0], [2, 1, 1, 1, 0, 1]]
    twice = user.set("sentence_u", "The cat sat on the mat. " * 2).result()["model"]
    assert twice["cosine"] == pytest.approx(once["cosine"]) and twice["inner_product"] == 14
