"""Local regression during a drag: many predictions along one feature come from a few fits."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import Array, as_rows
from playground.engine.regression.local_regression import LocalModel

MOST_FITS = 100


@dataclass(frozen=True, eq=False, kw_only=True)
class InterpolatedModel(LocalModel):
    def predict(self, X: ArrayLike) -> Array:
        queries = as_rows(X)
        if queries.shape[1] > 1 or len(queries) <= MOST_FITS:
            return super().predict(queries)
        x = queries[:, 0]
        places = np.sort(x)[np.linspace(0, len(x) - 1, MOST_FITS).round().astype(int)]
        return np.asarray(np.interp(x, places, super().predict(places)))
