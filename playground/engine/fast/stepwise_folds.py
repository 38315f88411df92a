"""Stepwise selection in all the folds of a cross-validation at once.

It does what `Subset` and `stepwise` do, on a stack of matrices with one for each fold. A fold that
has no move left stands still.
"""

from collections.abc import Sequence

import numpy as np

from playground.engine.base import Array
from playground.engine.evaluation.splits import Split
from playground.engine.regression.subsets import COLLINEAR, EXACT, TIE

MOST_CELLS = 20_000  # past which the time goes to arithmetic, and not to NumPy's calls


def errors_of_all_folds(X: Array, y: Array, splits: Sequence[Split], forward: bool) -> Array:
    """Stands in for `FeatureSelection.fold_errors`."""
    columns = np.vstack([X.T, y])
    tested = np.zeros((len(splits), 1, len(y)))
    for fold, split in enumerate(splits):
        tested[fold, 0, split.test] = 1
    trained = 1 - tested
    # Measured from one of the fold's own rows, a constant column is exactly 0.
    centered = columns - columns.T[[split.train[0] for split in splits], :, None]
    centered -= (centered * trained).sum(axis=2, keepdims=True) / trained.sum(axis=2, keepdims=True)
    products = (centered * trained) @ centered.mT
    lengths = np.sqrt(products.diagonal(axis1=1, axis2=2))
    lengths = np.where(lengths > 0, lengths, 1.0)
    matrices = products / (lengths[:, :, None] * lengths[:, None, :])
    chosen = np.zeros((len(splits), X.shape[1]), dtype=bool)
    errors = np.full((len(splits), X.shape[1] + 1), np.nan)

    def test() -> None:
        weights = chosen * matrices[:, :-1, -1] * lengths[:, -1:] / lengths[:, :-1]
        residuals = weights[:, None] @ centered[:, :-1] - centered[:, -1:]
        errors[np.arange(len(splits)), chosen.sum(axis=1)] = (tested * residuals**2).sum((1, 2))

    while not forward and _move(matrices, chosen, adding=True):
        pass
    test()
    while _move(matrices, chosen, adding=forward):
        test()
    return errors


def _move(matrices: Array, chosen: Array, adding: bool) -> bool:
    """Make each fold's best move, in place. Returns whether any fold had one."""
    pivots = matrices.diagonal(axis1=1, axis2=2)[:, :-1]
    allowed = ~chosen & (pivots > COLLINEAR) if adding else chosen
    folds = np.flatnonzero(allowed.any(axis=1))
    if not len(folds):
        return False
    falls = matrices[:, -1, :-1] * matrices[:, :-1, -1] / np.where(allowed, pivots, 1.0)
    trials = np.where(allowed, np.maximum(matrices[:, -1, -1:] - falls, EXACT), np.inf)
    j = np.argmax(trials <= trials.min(axis=1, keepdims=True) * (1 + TIE), axis=1)[folds]
    pivot = matrices[folds, j, j][:, None]
    row = matrices[folds, j] / pivot
    column = matrices[folds, :, j]
    matrices[folds] -= column[:, :, None] * row[:, None, :]
    matrices[folds, j] = row
    matrices[folds, :, j] = -column / pivot
    matrices[folds, j, j] = 1 / pivot[:, 0]
    chosen[folds, j] ^= True
    return True
