import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import cdist

from playground.demos.neighbors.invariance import digits
from playground.engine import TemplateMatching
from playground.engine.neighbors import invariance
from tests.support import result

MODEL = TemplateMatching().fit(*digits())
QUERIES, TEMPLATES = MODEL.trials[:3], MODEL.templates[:8]


def test_the_distortions_agree_with_scipy():
    picture = QUERIES[0]
    shifted = ndimage.shift(picture, (-0.4, 1.3), order=1, mode="grid-constant")
    assert np.allclose(invariance.moved(QUERIES, 1.3, -0.4)[0], shifted)
    turned = ndimage.rotate(picture, -25, reshape=False, order=1, mode="grid-constant")
    assert np.allclose(invariance.moved(QUERIES, degrees=25)[0], turned)
    thick = ndimage.grey_dilation(picture, footprint=ndimage.generate_binary_structure(2, 1))
    assert np.allclose(invariance.thickened(QUERIES, 1)[0], thick)


def test_the_distances_agree_with_their_definitions():
    a, b = QUERIES.reshape(3, -1), TEMPLATES.reshape(8, -1)
    assert np.allclose(invariance.raw_pixels(QUERIES, TEMPLATES), cdist(a, b))
    slid = [np.roll(QUERIES[0], np.subtract(by, 2), (0, 1)).ravel() for by in np.ndindex(5, 5)]
    expected = cdist(slid, b, "correlation").min(axis=0)
    assert np.allclose(invariance.cross_correlation(QUERIES, TEMPLATES)[0], expected)
    T = invariance.tangents(QUERIES)[0].reshape(4, -1).T
    gaps = (invariance.blurred(TEMPLATES) - invariance.blurred(QUERIES)[0]).reshape(8, -1).T
    expected = np.sqrt(np.linalg.lstsq(T, gaps)[1])
    assert np.allclose(invariance.tangent_distance(QUERIES, TEMPLATES)[0], expected)
    copy = invariance.moved(TEMPLATES[:1], degrees=15)
    assert invariance.augmented(copy, TEMPLATES)[0, 0] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(("index", "name"), [(0, "right"), (1, "down"), (2, "degrees")])
def test_a_tangent_is_how_the_picture_starts_to_change(index, name):
    ahead, behind = (invariance.moved(QUERIES, **{name: step}) for step in (0.1, -0.1))
    change = invariance.blurred(ahead - behind)[0].ravel()
    assert np.corrcoef(change, invariance.tangents(QUERIES)[0, index].ravel())[0, 1] > 0.97


def test_a_ramp_has_edges_that_face_one_way():
    ways = invariance.orientation_histograms(np.indices((12, 12))[:1] / 11.0).sum(axis=(0, 2, 3))
    assert np.flatnonzero(ways > 1e-9).tolist() == [2]


def test_each_method_forgives_what_it_claims():
    shifted, plain, faint, turned = (
        result("invariance", **settings)["model"]
        for settings in (
            {},
            {"shift_x": 0},
            {"shift_x": 0, "contrast": 0.2},
            {"shift_x": 0, "rotation": 30},
        )
    )
    for name in ("correlation", "augmented", "tangent", "orientations"):
        assert shifted[name]["accuracy"] > shifted["pixels"]["accuracy"] + 0.25
        assert plain[name]["accuracy"] > 0.85
    for name in ("correlation", "orientations"):
        assert faint[name]["distances"] == pytest.approx(plain[name]["distances"])
    assert turned["correlation"]["labels"][0] != "3" == turned["augmented"]["labels"][0]


def test_dragging_turning_thickening_and_choosing(user):
    user.open("invariance")
    assert "raw pixels" in user.caption
    assert "all five" in user.drag(user.at(2.075, 2.5), user.at(1.7, 2.5)).caption
    before = user.hover(user.on("templates")).sentence
    user.drag(user.on("turn"), user.at(2.7, 3.5))
    assert user.document.spec.settings["rotation"] == pytest.approx(45, abs=1)
    assert user.hover(user.on("templates")).sentence != before
    ink = user.mark("query").color.values.sum()
    assert user.set("thickness", 0.5).mark("query").color.values.sum() > 1.2 * ink
    assert "this 7" in user.click(user.on(index=4, panel="choose"), "choose").mark("hint").texts[0]
