"""What every density estimate offers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import Array, Model, spread


def typical_deviation(X: Array) -> float:
    """The root mean square of the columns' standard deviations, or 1 if they have none."""
    return spread(X) / float(np.sqrt(X.shape[1])) if np.ptp(X, axis=0).any() else 1.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimate(Model):
    """A density that integrates to 1. A subclass defines `log_density`."""

    def log_density(self, X: ArrayLike) -> Array:
        """Natural, and −∞ where there is no density."""
        raise NotImplementedError

    def density(self, X: ArrayLike) -> Array:
        return np.asarray(np.exp(np.minimum(self.log_density(X), 700)))
