"""The previews of kernel PCA, t-SNE and local regression stay near the exact fit."""

from itertools import islice

import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_moons

from playground.engine.previews.kernel_pca import can_refine, refined_components
from playground.engine.previews.local_regression import InterpolatedModel
from playground.engine.previews.tsne import remapped
from playground.engine.projection.kernel_pca import KernelPCA
from playground.engine.projection.tsne import TSNE, divergence_and_gradient
from playground.engine.regression.local_regression import LocalRegression


def drag(X, row, end, moves):
    for place in np.linspace(X[row], end, moves + 1)[1:]:
        X = X.copy()
        X[row] = place
        yield X


@pytest.mark.parametrize("scale", [1, 1e-9, 1e9])
@pytest.mark.parametrize("kernel", ["rbf", "polynomial"])
def test_refined_components_are_the_exact_ones_for_their_gamma(kernel, scale):
    start = scale * make_moons(150, noise=0.2, random_state=0)[0]
    model = KernelPCA(kernel=kernel).fit(start)
    for X in drag(start, 0, scale * np.array([2.5, 1.5]), 10):
        (model,) = refined_components(KernelPCA(kernel=kernel), X, model)
        exact = KernelPCA(kernel=kernel, gamma=model.kernel.gamma).fit(X)
        assert model.variances == pytest.approx(exact.variances, rel=1e-3)
        assert np.abs(model.embedding - exact.embedding)[:, :3].max() < 0.01 * exact.embedding.max()


def test_components_without_variance_are_not_refined():
    X = make_moons(150, noise=0.2, random_state=0)[0]
    assert can_refine(KernelPCA().fit(X))
    assert not can_refine(KernelPCA(kernel="linear").fit(X))


def test_a_point_that_is_dragged_to_another_cluster_joins_it_on_the_map():
    centers = np.array([[0, 0], [8, 0], [0, 8]])
    start, cluster = make_blobs(120, centers=centers, random_state=0)
    algorithm, moved = TSNE(perplexity=15), np.flatnonzero(cluster == 0)[:1]
    model = algorithm.fit(start)
    for X in drag(start, moved[0], centers[1], 30):
        _, model = islice(remapped(algorithm, X, moved, model), 2)
    *_, model = islice(remapped(algorithm, X, moved, model), 200)
    exact = next(algorithm.steps(X))
    assert model.P.sum() == pytest.approx(1) and np.array_equal(model.P, model.P.T)
    assert model.precisions[moved] == pytest.approx(exact.precisions[moved], rel=1e-3)
    divergence = divergence_and_gradient(exact.P, model.embedding, 1)[0]
    assert model.divergence == pytest.approx(divergence, rel=0.1)
    nearest = np.linalg.norm(model.embedding - model.embedding[moved], axis=1).argsort()[1:6]
    assert (cluster[nearest] == 1).all()


@pytest.mark.parametrize("features", [1, 2])
def test_interpolated_local_fits_are_close_to_the_exact_ones(features):
    rng = np.random.default_rng(0)
    X = rng.uniform(-3, 3, (600, features))
    exact = LocalRegression().fit(X, np.sin(X[:, 0]) + rng.normal(0, 0.3, 600))
    assert InterpolatedModel(**vars(exact)).predict(X) == pytest.approx(exact.predict(X), abs=0.005)
