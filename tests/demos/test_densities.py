import numpy as np
import pytest
from scipy.stats import gaussian_kde
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KernelDensity as Reference

from playground.engine import Histogram, KernelDensity
from playground.engine.density.kde import held_out_likelihoods
from playground.figure.viewport import grid_points
from tests.support import document, drawing, mark, result

X = np.random.default_rng(6).normal(size=(25, 3))
KERNELS = {"gaussian": "gaussian", "epanechnikov": "epanechnikov", "uniform": "tophat"}


@pytest.mark.parametrize("dimensions", [1, 2])
@pytest.mark.parametrize(
    "algorithm", [Histogram(width=0.8, origin=(0, 0)), *(KernelDensity(kernel=k) for k in KERNELS)]
)
def test_every_density_integrates_to_one(algorithm, dimensions):
    step = 0.002 if dimensions == 1 else 0.04
    line = np.arange(-7, 7, step) + step / 2
    grid = line if dimensions == 1 else grid_points(line, line)
    total = algorithm.fit(X[:, :dimensions]).density(grid).sum() * step**dimensions
    assert total == pytest.approx(1, abs=1e-3)


def test_the_histogram_equals_numpys():
    expected, edges = np.histogramdd(X, [np.arange(-4.7, 5, 1.5)] * 3, density=True)
    centers = np.stack(np.meshgrid(*[edge[:-1] + 0.75 for edge in edges], indexing="ij"), axis=-1)
    model = Histogram(width=1.5, origin=(-0.2,) * 3).fit(X)
    assert np.allclose(model.density(centers.reshape(-1, 3)), expected.ravel())


@pytest.mark.parametrize("shift", [0, 1e7])
def test_a_point_on_an_edge_is_in_the_bin_above(shift):
    assert Histogram(width=0.1).fit(shift + np.arange(50) / 10).counts.tolist() == [1] * 50


@pytest.mark.parametrize("kernel", KERNELS)
def test_kernel_estimates_and_held_out_scores_equal_scikit_learns(kernel):
    expected = Reference(kernel=KERNELS[kernel], bandwidth=3)
    model = KernelDensity(kernel=kernel, bandwidth=3).fit(X)
    assert np.allclose(model.log_density(X / 2), expected.fit(X).score_samples(X / 2))
    score = next(held_out_likelihoods(X, kernel, np.array([3.0])))
    assert score == pytest.approx(cross_val_score(expected, X, cv=LeaveOneOut()).mean())


def test_the_rule_is_silvermans():
    factor = gaussian_kde(X[:, 0], "silverman").factor
    assert KernelDensity().fit(X[:, 0]).bandwidth == pytest.approx(factor * X[:, 0].std())


def test_held_out_likelihood_picks_a_smaller_bandwidth_for_the_blobs():
    by_rule, by_data = (result("kde", rule=rule)["model"] for rule in ("silverman", "likelihood"))
    assert by_data["bandwidth"] < 0.6 * by_rule["bandwidth"]


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov"])
def test_the_shading_is_the_density_and_the_curve_has_area_one(kernel):
    seen = drawing(document("kde", kernel=kernel), panels=["one-dimension"], size=(300, 240))
    shade = mark(seen.figure().panels["canvas"], "density").color.values.ravel()
    density = seen.scene.model.density(grid_points(seen.view.xs(2), seen.view.ys(2)))
    assert np.allclose(shade / shade.max(), density / density.max())
    x, y = mark(seen.panel("one-dimension"), "sum").xy.T
    assert np.trapezoid(y, x) == pytest.approx(1, abs=0.01)


def test_narrow_bins_hold_one_point_and_wide_ones_nearly_all():
    narrow, wide = (result("histogram", width=width)["model"]["counts"] for width in (0.15, 4))
    assert narrow.count(1) > len(narrow) / 2 and max(wide) > 100


def test_the_one_dimensional_histogram_has_its_own_width_and_area_one():
    seen = drawing(document("histogram", "faithful"), panels=["one-dimension"])
    left, _, right, heights = mark(seen.panel("one-dimension"), "bars").rects.T
    assert len(heights) > 4 and (right - left) @ heights == pytest.approx(1)


def test_dragging_the_origin_and_the_width(user):
    before = user.open("histogram").result()["model"]
    user.drag(user.on("origin"), user.on("origin") + np.array([17, -12]))
    moved = user.result()["model"]
    assert moved["counts"] != before["counts"] and sum(moved["counts"]) == 200
    assert np.allclose(user.mark("origin").xy[0], moved["origin"])
    line = "one-dimension"
    knob, width = user.on("width", panel=line), float(user.stat("width", line))
    user.drag(knob, (knob + user.on("origin", panel=line)) / 2, panel=line)
    assert user.result()["model"]["width"] == pytest.approx(width / 2, rel=0.02)
    assert len(user.why(user.on("train")).rows) >= 1


def test_dragging_the_bandwidth(user):
    before, plot = user.open("kde").result()["model"]["bandwidth"], "held-out"
    user.drag(user.on("h", panel=plot), user.on("score", 2, plot), panel=plot)
    assert user.result()["model"]["bandwidth"] == pytest.approx(before * 2**-3.5, rel=0.02)
    assert user.why(user.at(0, -2)).sentence.startswith("The density here is")
