import numpy as np
import pytest
from sklearn.decomposition import PCA as Reference

from playground.engine import PCA
from tests.support import document, drawing, mark, result

X = np.random.default_rng(8).normal(size=(30, 5)) @ np.diag([5, 3, 2, 1, 0.5]) + 100


@pytest.mark.parametrize("rows", [30, 4])
def test_eigenvectors_equal_the_svd_and_scikit_learn(rows):
    by_svd, by_eigenvectors = (PCA(method=m).fit(X[:rows]) for m in ("svd", "eigenvectors"))
    expected, rank = Reference().fit(X[:rows]), min(rows - 1, 5)
    for model in (by_svd, by_eigenvectors):
        assert np.allclose(model.components[:rank], expected.components_[:rank])
        assert np.allclose(model.explained_variance_ratio, expected.explained_variance_ratio_)


def test_the_reconstruction_error_is_the_variance_left_out():
    model = PCA().fit(X)
    error = ((X - model.reconstruct(X, 2)) ** 2).sum(axis=1).mean()
    assert error == pytest.approx(model.variances[2:].sum())


def test_the_first_component_of_the_sentences_tells_the_topics_apart():
    canvas = drawing(document("pca", source="sentences")).figure().panels["canvas"]
    first = np.sign(mark(canvas, "scores").xy[:, 0])
    assert (first * first[0]).tolist() == [1, 1, 1, -1, -1, -1]
    found = result("pca", source="sentences", sentences="A a b. b!")["model"]
    assert (found["columns"], found["mean"]) == (["a", "b"], [1, 1])


def test_variance_trades_against_residual_until_the_line_snaps(user):
    def kept_and_lost():
        return np.array([float(user.stat(name)) for name in ("variance", "residual")])

    user.open("pca")
    best, center = kept_and_lost(), user.data.positions().mean(axis=0)
    user.drag(user.on("turn"), user.at(*center + np.array([1, 0])))
    assert np.allclose(kept_and_lost(), user.data.positions().var(axis=0), rtol=0.02)
    assert kept_and_lost()[0] < best[0] and kept_and_lost().sum() == pytest.approx(best.sum(), 0.01)
    user.drag(user.on("angle", panel="variance"), user.at(90, 0.3, "variance"), panel="variance")
    assert kept_and_lost()[0] == pytest.approx(user.data.positions()[:, 1].var(), rel=0.03)
    user.button("Snap")
    assert np.array_equal(kept_and_lost(), best)


def test_digits_show_as_pictures_and_sharpen_with_more_components(user):
    digits = document("pca", "digits").dataset
    user.open("pca", digits.take(np.arange(300))).settle().button("Use all columns")

    def blur():
        row, rebuilt = user.panel("reconstruction").images
        return np.abs(row.values - rebuilt.values).mean()

    assert user.panel("loadings").images[0].values.shape == (8, 8)
    before = blur()
    user.drag(user.on("keep", panel="variance"), user.at(30, 50, "variance"), panel="variance")
    assert blur() < before / 2
    farthest = int(user.mark("scores").xy[:, 0].argmax())
    user.click(user.on("scores", farthest))
    assert user.panel("reconstruction").captions[0] == f"row {farthest + 1}"
