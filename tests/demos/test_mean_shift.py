import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.cluster import MeanShift as Reference
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KernelDensity

from playground.engine import MeanShift
from tests.support import document, drawing, mark, result

X = document("mean-shift").dataset.matrix(("x1", "x2"))


def test_walkers_only_climb_and_end_on_the_densitys_peaks():
    steps = list(MeanShift(bandwidth=0.5).steps(X))
    log_density = KernelDensity(bandwidth=0.5).fit(X).score_samples
    assert (np.diff([log_density(step.walkers) for step in steps], axis=0) > -1e-6).all()
    assert len(steps[-1].modes) == 3
    for mode in steps[-1].modes:
        assert np.allclose(minimize(lambda x: -log_density([x])[0], mode).x, mode, atol=2e-3)
    assert np.array_equal(steps[-1].predict(X), steps[-1].labels)


def test_the_flat_kernel_agrees_with_scikit_learn():
    model, expected = (
        MeanShift(bandwidth=1.2, kernel="flat").fit(X),
        Reference(bandwidth=1.2).fit(X),
    )
    assert np.allclose(np.sort(model.modes, 0), np.sort(expected.cluster_centers_, 0), atol=0.1)
    assert adjusted_rand_score(model.labels, expected.labels_) > 0.95
    assert model.predict([[50, 50]]).tolist() == [-1]


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e7)])
def test_units_do_not_matter(scale, shift):
    assert np.array_equal(MeanShift().fit(X * scale + shift).labels, MeanShift().fit(X).labels)


def test_the_bandwidth_decides_the_number_of_peaks():
    narrow, wide = (len(result("mean-shift", bandwidth=h)["model"]["modes"]) for h in (0.2, 2))
    assert narrow > 6 and wide == 1


def test_a_basin_is_where_a_whole_climb_ends():
    seen = drawing(document("mean-shift"), size=(300, 240))
    regions, model = mark(seen.figure().panels["canvas"], "regions"), seen.scene.model
    xy = np.random.default_rng(0).uniform(seen.view.rect[:2], seen.view.rect[2:], (200, 2))
    ends = [np.linalg.norm(model.climb(at)[-1] - model.modes, axis=1).argmin() for at in xy]
    assert adjusted_rand_score(regions.class_at(xy), ends) > 0.97


def test_dragging_the_bandwidth_and_asking_why(user):
    user.open("mean-shift")
    answer = user.why(user.on("train"))
    assert f"cluster {user.mark('train').color[0] + 1}:" in answer.sentence
    user.drag(user.on("h", panel="peaks"), user.on("tried", 6, "peaks"), panel="peaks")
    assert len(user.mark("modes").xy) > 3
