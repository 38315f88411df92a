from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.isotonic import IsotonicRegression
from sklearn.manifold import smacof

from playground.data.sources import load_builtin
from playground.engine import MDS
from tests.support import result

PLANE = np.random.default_rng(9).normal(size=(20, 2))
D = load_builtin("european-cities", 0).values
KINDS = [{}, {"transform": "linear"}, {"transform": "power"}, {"method": "ordinal"}]


@pytest.mark.parametrize(("rows", "scale"), [(20, 1e-9), (20, 1e9), (600, 1)])
def test_classical_scaling_recovers_planar_points(rows, scale):
    points = scale * np.random.default_rng(9).normal(size=(rows, 2))
    model = MDS(method="classical").fit(points)
    assert np.allclose(pdist(model.embedding), pdist(points), atol=0) and model.stress < 1e-9


@pytest.mark.parametrize("init", ["classical", "random"])
@pytest.mark.parametrize("kind", KINDS)
def test_raw_stress_never_rises(kind, init):
    steps = list(MDS(init=init, max_iterations=80, **kind).steps_from_distances(D))
    assert len(steps) > 5
    assert all(b.raw_stress <= a.raw_stress * (1 + 1e-12) for a, b in pairwise(steps))


def test_it_equals_scikit_learns_smacof_and_the_stress_is_kruskals():
    steps = list(MDS(init="random", max_iterations=15).steps_from_distances(D))
    expected = smacof(D, init=steps[0].embedding.copy(), n_init=1, max_iter=15, eps=0)[0]
    assert np.allclose(steps[-1].embedding, expected)
    d = pdist(expected)
    assert steps[-1].raw_stress == pytest.approx(((d - squareform(D)) ** 2).sum())
    assert steps[-1].stress == pytest.approx(np.sqrt(steps[-1].raw_stress / (d @ d)))


def test_a_fitted_function_undoes_a_distortion():
    def last(distances, **kind):
        return list(MDS(**kind).steps_from_distances(squareform(distances)))[-1]

    d = pdist(PLANE)
    assert last(d**2, transform="power").power == pytest.approx(0.5, abs=0.01)
    assert last(3 + d, transform="linear").stress < 0.02 < last(3 + d).stress
    ordinal = last(np.exp(d), method="ordinal")
    mapped = pdist(ordinal.embedding)
    misfit = IsotonicRegression().fit_transform(d, mapped) - mapped
    assert ordinal.stress == pytest.approx(np.linalg.norm(misfit) / np.linalg.norm(mapped))
    assert ordinal.stress < 0.01


def test_each_method_lowers_the_stress_of_the_one_before():
    methods = ("classical", "metric", "ordinal")
    stresses = [result("mds", method=method)["metrics"]["train"]["stress"] for method in methods]
    assert stresses[0] > stresses[1] > stresses[2]


@pytest.mark.parametrize("data", ["european-cities", "blobs:n=30"])
def test_a_dragged_point_is_pulled_back(user, data):
    user.open("mds", data)
    steps, best = user.figure.steps, float(user.stat("stress"))
    there = user.on("places", 7) + np.array([60, -50])
    user.drag(user.on("places", 7), there)
    user.controller.go_to(steps)
    assert (
        user.settle().caption.startswith("You moved") and float(user.stat("stress")) > best + 0.01
    )
    assert np.allclose(user.on("places", 7), there, atol=1.5)
    assert float(user.key("End").stat("stress")) == pytest.approx(best, abs=2e-4)
    assert "on the map" in user.hover(user.on("pairs", 0, "shepard"), "shepard").sentence


@pytest.mark.parametrize("features", [1, 2, 5])
@pytest.mark.parametrize("kind", [*KINDS, {"method": "classical"}])
def test_points_give_the_map_of_their_distances(features, kind):
    rows = 100 + np.random.default_rng(2).normal(size=(25, features))
    algorithm = MDS(max_iterations=3, **kind)
    *_, given = algorithm.steps_from_distances(squareform(pdist(rows)))
    assert np.allclose(algorithm.fit(rows).embedding, given.embedding, atol=1e-6)
