"""Least absolute error, through its dual:  maximize y·d  with  Φᵀd = 0  and  |dᵢ| ≤ 1.

Each dᵢ is a point's pull on the curve: +1 above it, −1 below it, and anything between on it.
"""

import numpy as np

from playground.engine.base import Array
from playground.engine.errors import InputError
from playground.engine.regression.linear_model import Whitened

MANY_POINTS = 3000
REWEIGHTINGS = 15


def least_absolute(whitened: Whitened, y: Array) -> Array:
    """The weights of least Σ|r|, which are the dual's multipliers."""
    middle = float(np.median(y))
    root = np.sqrt(len(y))
    sizes = np.abs(y - middle)
    unit = float(np.median(sizes) or sizes.max() or 1.0)
    design = np.column_stack([np.ones(len(y)), root * whitened.columns])
    targets = (y - middle) / unit
    amounts = _from_nearest_points(design, targets) if len(y) >= MANY_POINTS else None
    if amounts is None:
        amounts = _multipliers(design, targets, np.zeros(whitened.rank))
    if amounts is None:
        raise InputError("The absolute loss could not be solved. Lower the degree, or square it.")
    return whitened.weights(middle + unit * amounts[0], root * unit * amounts[1:])


def _multipliers(design: Array, y: Array, other_pulls: Array) -> Array | None:
    """Of the dual for these points, which must also balance Φᵀd of some others."""
    from scipy.optimize import linprog

    found = linprog(
        -y, A_eq=design.T, b_eq=-other_pulls, bounds=(-1, 1),
        method="highs-ds" if len(y) < MANY_POINTS else "highs-ipm", options={"presolve": False},
    )  # fmt: skip
    return -found.eqlin.marginals if found.success else None


def _from_nearest_points(design: Array, y: Array) -> Array | None:
    """Reweighted least squares comes close, and so shows on which side most points will lie.

    The dual is solved for the rest. That is the optimum, unless one of the first changes sides.
    """
    residuals = y
    scaled = design
    roots = np.ones(len(y))
    for _ in range(REWEIGHTINGS):
        w = np.linalg.lstsq(scaled.T @ scaled, (roots * y) @ scaled)[0]
        residuals = y - design @ w
        sizes = np.abs(residuals)
        roots = np.maximum(sizes, 1e-3 * np.median(sizes) + 1e-12) ** -0.5
        scaled = design * roots[:, None]
    order = np.argsort(np.abs(residuals))
    count = 4 * design.shape[1] + len(y) // 50
    while count < len(y) / 2:
        near = order[:count]
        pulls = np.where(residuals < 0, -1.0, 1.0)
        pulls[near] = 0.0
        found = _multipliers(design[near], y[near], pulls @ design)
        if found is not None and (pulls * (y - design @ found) >= 0).all():
            return found
        count *= 2
    return None


def absolute_gap(whitened: Whitened, residuals: Array) -> float:
    """The most by which the mean |r| could still fall.

    The points nearest to the curve are asked to balance the pulls of all the others.
    """
    sizes = np.abs(residuals)
    order = np.argsort(sizes)
    negligible = int(np.searchsorted(sizes[order].cumsum(), 5e-5 * sizes.sum()))
    nearest = order[: max(whitened.rank, negligible)]
    design = np.column_stack([np.full(len(sizes), len(sizes) ** -0.5), whitened.columns])
    pulls = np.sign(residuals)
    pulls[nearest] = 0.0
    pulls[nearest] = np.linalg.lstsq(design[nearest].T, -pulls @ design)[0]
    pulls -= design @ (pulls @ design)  # whatever they could not balance
    lower_bound = pulls @ residuals / max(1.0, np.abs(pulls).max())
    return float(sizes.sum() - max(lower_bound, 0.0)) / len(sizes)
