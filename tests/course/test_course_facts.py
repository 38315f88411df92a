"""What slides say that no condition can state, since it needs the points or the model itself."""

from dataclasses import replace

import numpy as np

from playground.course.shipped import shipped_lesson
from playground.data.editing import move_points
from playground.data.generators import true_distribution
from playground.demos.spec import Spec
from playground.runner.drawing import Drawing, ViewSpec, finished_run
from playground.runner.report import report


class Fitted:
    def __init__(self, document):
        self.document = document
        drawing = Drawing(finished_run(document), document, ViewSpec({}), strict=True)
        self.scene = drawing.scene
        self.X, self.y = self.scene.data.train.X, self.scene.data.train.y
        self.report = report(drawing, compared=False)
        self.model = self.report["model"]
        self.predicted = self.report["predictions"]["train"]

    def by(self, demo, **settings):
        return Fitted(replace(self.document, specs=(Spec(demo, settings),)))


def slide(lesson, title):
    (found,) = (each for each in shipped_lesson(lesson).slides if each.title == title)
    return Fitted(found.document)


def test_the_true_line_is_the_one_that_the_answer_names():
    truth = true_distribution(slide("regression", "Least squares").document.dataset)
    assert np.allclose(truth.curve(np.array([0.0, 1.0])), [0.5, 1.1])


def test_residuals_are_orthogonal_to_the_columns():
    fit = slide("regression", "The normal equations")
    residuals = fit.y - fit.predicted
    assert abs(residuals.sum()) < 1e-9 and abs(fit.X[:, 0] @ residuals) < 1e-9


def test_the_absolute_loss_fits_ten_points_wherever_the_outlier_is():
    fit = slide("regression", "Robust regression")
    assert (abs(fit.y - fit.predicted) < 0.03).sum() == 10
    data = fit.document.dataset
    raised = move_points(data, data.ids[[fit.y.argmax()]], np.array([0, 5]))
    moved = Fitted(replace(fit.document, input=raised))
    assert abs(moved.model["coefficients"][0] - fit.model["coefficients"][0]) < 1e-3


def test_neighbors_predict_a_constant_beyond_the_last_point():
    fit = slide("neighbors", "k-NN regression")
    assert np.ptp(fit.scene.predictor.predict(fit.X.max() + np.array([[0.0], [1], [9]]))) == 0


def test_the_k_d_tree_finds_the_nearest_point():
    fit = slide("neighbors", "The k-d tree")
    assert fit.model["nearest"] == np.hypot(*(fit.X - fit.model["query"]).T).argmin()


def test_the_classes_that_naive_bayes_fails_on_are_tilted():
    fit = slide("bayes", "Naive Bayes")
    assert abs(np.corrcoef(fit.X[fit.y == 0].T)[0, 1]) > 0.4


def test_the_most_probable_line_is_that_of_ridge():
    fit = slide("bayes", "Bayesian linear regression")
    ridge = fit.by("ridge", penalty=fit.model["ridge_penalty"])
    assert abs(ridge.model["coefficients"][0] - fit.model["coefficients"][0]) < 0.01


def test_a_gaussian_process_returns_to_its_prior():
    fit = slide("bayes", "Gaussian processes")
    process = fit.scene.predictor
    assert abs(process.predict(np.array([[300.0]]))[0] - fit.model["prior_mean"]) < 1e-6
    assert process.predictive_sd(np.array([[30.0]]))[0] > 2 * process.predictive_sd(fit.X).max()


def test_logistic_regression_is_calibrated_on_average():
    scene = slide("decisions", "Calibration").scene
    test = scene.data.test
    assert abs(scene.predictor.probabilities(test.X)[:, 1].mean() - test.y.mean()) < 0.04


def test_the_squared_radius_separates_the_rings():
    fit = slide("kernels", "Not linearly separable")
    squared = (fit.X**2).sum(axis=1)
    assert squared[fit.y == 0].max() < squared[fit.y == 1].min()


def test_online_k_means_comes_close_to_k_means():
    online = slide("clustering", "Online k-means and mean shift")
    costs = [fit.report["metrics"]["train"]["wss"] for fit in (online, online.by("kmeans"))]
    assert costs[0] < 1.05 * costs[1]


def test_three_labels_name_most_irises():
    fit = slide("clustering", "Semi-supervised learning")
    nearest = [np.hypot(*(fit.X - center).T).argmin() for center in fit.model["centers"]]
    assert np.mean(fit.y[nearest][fit.predicted] == fit.y) > 0.9


def test_the_first_component_explains_the_largest_eigenvalue():
    fit = slide("projection", "Principal components")
    covariance = np.cov(fit.X.T)
    share = np.linalg.eigvalsh(covariance)[-1] / np.trace(covariance)
    assert abs(fit.model["explained_variance_ratio"][0] - share) < 1e-9


def test_standardized_components_separate_the_cultivars():
    fit = slide("projection", "Standardize first")
    xy = fit.X @ np.transpose(fit.model["components"])[:, :2]
    means = np.array([xy[fit.y == label].mean(axis=0) for label in np.unique(fit.y)])
    assert np.mean(((xy[:, None] - means) ** 2).sum(axis=2).argmin(axis=1) == fit.y) > 0.93


def test_sepal_length_alone_tells_the_species_apart_far_better_than_chance():
    fit = slide("ensembles", "Variable importance")
    length = fit.X[:, fit.report["features"].index("sepal_length_cm")]
    means = np.array([length[fit.y == label].mean() for label in range(3)])
    assert np.mean(abs(length[:, None] - means).argmin(axis=1) == fit.y) > 0.6
