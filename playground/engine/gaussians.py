"""Gaussians: their maximum-likelihood fit, their density, and a floor that keeps it finite."""

from collections.abc import Iterator

import numpy as np

from playground.engine.base import Array, Rng, spread
from playground.engine.distances import in_blocks

FLOOR = 1e-6  # the least variance in any direction, as a share of the data's own
MANY_FEATURES = 200  # with more, it pays to avoid decomposing a covariance in full
CONDITION = 1e-13  # a variance this small beside the largest is lost in rounding


def mean_and_covariance(X: Array, weights: Array | None = None) -> tuple[Array, Array]:
    """The maximum-likelihood (1/N) estimates. The weights need not sum to 1."""
    shares = np.full(len(X), 1 / len(X)) if weights is None else weights / weights.sum()
    # Measured from one of the points, a constant column has exactly no variance.
    mean = X[0] + shares @ (X - X[0])
    centered = X - mean
    return mean, (centered.T * shares) @ centered


def means_and_covariances(X: Array, weights: Array) -> tuple[Array, Array]:
    """`mean_and_covariance` for each column of weights, stacked."""
    shares = np.ascontiguousarray(weights.T) / weights.sum(axis=0)[:, None]
    columns = np.ascontiguousarray(X.T)
    means = X[0] + shares @ (columns - X[0][:, None]).T
    covariances = np.empty((*means.shape, X.shape[1]))
    for part in in_blocks(len(means), X.size, 20_000):
        centered = columns - means[part, :, None]
        covariances[part] = (centered * shares[part, None]) @ centered.swapaxes(1, 2)
    return means, covariances


def means_and_variances(X: Array, weights: Array) -> tuple[Array, Array]:
    """The same, with only the diagonal of each covariance."""
    shares = np.ascontiguousarray(weights.T) / weights.sum(axis=0)[:, None]
    means = X[0] + shares @ (X - X[0])
    variances = np.zeros(means.shape)
    for index, part, squares in _squared_deviations(X, means):
        variances[index] += squares @ shares[index, part]
    return means, variances


def _squared_deviations(X: Array, means: Array) -> Iterator[tuple[int, slice, Array]]:
    """(x − μ)², shape (features, rows), for each mean and a block of rows that fits the cache."""
    for part in in_blocks(len(X), X.shape[1], 30_000):
        columns = np.ascontiguousarray(X[part].T)
        for index, mean in enumerate(means):
            deviations = columns - mean[:, None]
            yield index, part, np.square(deviations, out=deviations)


def column_units(X: Array) -> Array:
    """Each column's standard deviation. A constant column borrows the whole table's spread."""
    deviations = (np.asfortranarray(X) - X[:1]).std(axis=0)
    return np.asarray(np.where(deviations > 0, deviations, spread(X)))


def floor_units(X: Array) -> Array:
    """`column_units`, but smaller for a column whose values lie in tight groups.

    The empty space between such groups says nothing about how narrow one of them may be. So the
    unit is at most the width that the column would have if all its distinct values lay as close
    together as they do in its tightest stretch.
    """
    units = column_units(X)
    for index, column in enumerate(X.T):
        values = np.unique(column)
        if len(values) > 1:
            gaps = max(1, min(3, len(values) // 4), len(values) // 50)
            width = (values[gaps:] - values[:-gaps]).min() * len(values) / gaps
            units[index] = np.clip(width, 1e-5 * units[index], units[index])
    return units


def floored(
    covariance: Array, units: Array, floor: float = FLOOR, to: float | None = None
) -> tuple[Array, bool]:
    """The covariance with no direction thinner than the floor, and whether any had to be raised.

    Variances are measured in `units`, from `floor_units`, so rescaling a column changes nothing.
    One that is wide enough comes back untouched, and a diagonal one stays diagonal. A thin
    direction is raised to the floor, or further if `to` is given.
    """
    scale = np.outer(units, units)
    variances, axes = _principal_axes(covariance / scale)
    floor = max(floor, CONDITION * variances.max(initial=0))
    wide = variances >= floor
    if wide.sum() == len(units):
        return covariance, False
    least = max(floor, to or 0)
    if len(variances) == len(units):
        return (axes * np.where(wide, variances, least)) @ axes.T * scale, True
    raised = (axes * np.where(wide, variances - least, 0)) @ axes.T
    raised[np.diag_indices(len(units))] += least
    return raised * scale, True


def _principal_axes(covariance: Array) -> tuple[Array, Array]:
    """Its eigenvalues and eigenvectors. Those of a large one's zero variances may be left out.

    Few points with many features give Σ = L Lᵀ for a narrow L, whose SVD is quick.
    """
    if len(covariance) > MANY_FEATURES:
        from scipy.linalg.lapack import dpstrf

        factor, order, rank, _ = dpstrf(covariance.T, lower=True)
        if rank < len(covariance) / 2:
            L = np.tril(factor[:, :rank])[order.argsort()]
            axes, lengths, _ = np.linalg.svd(L, full_matrices=False)
            return lengths**2, axes
    variances, axes = np.linalg.eigh(covariance)
    return variances, axes


def whitener(covariance: Array) -> Array:
    """W such that (x − μ) @ W has the identity as its covariance. It is upper triangular.

    A stack of covariances gives a stack of them.
    """
    if covariance.ndim == 3 and len(covariance) > 1 and not covariance.strides[0]:
        return np.broadcast_to(whitener(covariance[0]), covariance.shape)  # one, repeated
    deviations = np.sqrt(covariance.diagonal(0, -2, -1))[..., None]
    lower = np.linalg.cholesky(covariance / (deviations * deviations.swapaxes(-2, -1)))
    return np.asarray(_triangular_inverse(lower.swapaxes(-2, -1)) / deviations)


def _triangular_inverse(upper: Array) -> Array:
    if upper.shape[-1] <= MANY_FEATURES:
        return np.triu(np.linalg.inv(upper.swapaxes(-2, -1)).swapaxes(-2, -1))
    from scipy.linalg.lapack import dtrtri

    stack = upper.reshape(-1, *upper.shape[-2:])
    return np.array([dtrtri(each)[0] for each in stack]).reshape(upper.shape)


def log_density(X: Array, mean: Array, covariance: Array) -> Array:
    """ln N(x; μ, Σ) = −½ (x − μ)ᵀ Σ⁻¹ (x − μ) − ½ ln |2πΣ| for every row."""
    return log_densities(X, mean[None], whitener(covariance)[None])[:, 0]


def log_densities(X: Array, means: Array, whiteners: Array) -> Array:
    """The same under each of several Gaussians, shape (points, Gaussians)."""
    columns = np.ascontiguousarray(X.T)
    squares = np.empty((len(means), len(X)))
    for part in in_blocks(len(means), X.size, 20_000):
        z = whiteners[part].swapaxes(1, 2) @ (columns - means[part, :, None])
        squares[part] = np.einsum("kij,kij->kj", z, z)
    constants = np.log(whiteners.diagonal(0, 1, 2) / np.sqrt(2 * np.pi)).sum(axis=1)
    return np.asarray(constants[:, None] - squares / 2).T


def diagonal_log_densities(X: Array, means: Array, variances: Array) -> Array:
    """The same where the features are uncorrelated. `variances` has the shape of `means`."""
    squares = np.empty((len(means), len(X)))
    for index, part, deviations in _squared_deviations(X, means):
        squares[index, part] = (1 / variances[index]) @ deviations
    return np.asarray((squares + np.log(2 * np.pi * variances).sum(axis=1)[:, None]) / -2).T


def normal_log_density(x: Array, mean: Array | float, variance: Array | float) -> Array:
    """The same in one dimension, element by element."""
    return np.asarray(-((x - mean) ** 2 / variance + np.log(2 * np.pi * variance)) / 2)


def sample(mean: Array, covariance: Array, n: int, rng: Rng) -> Array:
    """n draws, shape (n, features). With the same `rng` they move smoothly with μ and Σ."""
    return np.asarray(mean + rng.normal(size=(n, len(mean))) @ np.linalg.cholesky(covariance).T)


def log_evidence(log_joint: Array) -> Array:
    """ln p(x) = ln Σ p(x, c), from ln p(x, c), shape (points, causes)."""
    by_cause = np.ascontiguousarray(log_joint.T)
    largest = by_cause.max(axis=0)
    return np.asarray(largest + np.log(np.exp(np.maximum(by_cause - largest, -700.0)).sum(axis=0)))


def posterior(log_joint: Array) -> tuple[Array, Array]:
    """Bayes' rule. From ln p(x, c), shape (points, causes), to P(c | x) and ln p(x)."""
    by_cause = np.ascontiguousarray(log_joint.T)  # reducing across long rows is much faster
    largest = by_cause.max(axis=0)
    joint = np.exp(np.maximum(by_cause - largest, -700.0))
    total = joint.sum(axis=0)
    return (joint / total).T, largest + np.log(total)
