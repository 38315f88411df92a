"""Far more columns than rows. An L2 penalty keeps the weights within the few axes of the rows."""

import numpy as np

from playground.engine.base import Array

MANY_COLUMNS = 200


def is_wide(A: Array) -> bool:
    return bool(A.shape[1] > max(2 * len(A), MANY_COLUMNS))


def row_space(A: Array) -> tuple[Array, Array]:
    """Orthonormal axes, shape (columns, rows), and each row's coordinates along them.

    Taking the largest columns first, and pivoting, keeps the digits of columns in small units.
    """
    from scipy.linalg import qr

    order = np.argsort(-np.abs(A).max(axis=0))
    Q, R, pivots = qr(A.T[order], mode="economic", pivoting=True)
    return Q[order.argsort()], R.T[pivots.argsort()]
