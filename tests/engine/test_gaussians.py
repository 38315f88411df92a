import numpy as np
import pytest
from scipy.stats import multivariate_normal

from playground.engine import gaussians

X = np.random.default_rng(0).normal(size=(40, 3)) @ [[1, 2, 0], [0, 1, 3], [0, 0, 1]]


def test_the_fit_and_the_density_agree_with_numpy_and_scipy():
    weights = np.arange(40.0)
    mean, covariance = gaussians.mean_and_covariance(X, weights)
    assert np.allclose(covariance, np.cov(X.T, aweights=weights, ddof=0))
    expected = multivariate_normal(mean, covariance).logpdf(X)
    assert np.allclose(gaussians.log_density(X, mean, covariance), expected)


@pytest.mark.parametrize("units", [(1, 1, 1), (1e-9, 1, 1e9)])
def test_only_a_flat_covariance_is_floored_whatever_the_units(units):
    for table, flat in ((X * units, False), (X[:, [0, 0, 1]] * units, True)):
        mean, covariance = gaussians.mean_and_covariance(table)
        covariance, raised = gaussians.floored(covariance, gaussians.column_units(table))
        assert raised == flat
        assert np.isfinite(gaussians.log_density(table, mean, covariance)).all()


def test_the_posterior_survives_tiny_densities():
    shares, evidence = gaussians.posterior(np.log([[1.0, 3.0]]) - 5000)
    assert np.allclose(shares, [[0.25, 0.75]]) and np.allclose(evidence, np.log(4) - 5000)
