"""What a network is fed: the features themselves, their squares, products and sines."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import Array, as_rows


@dataclass(frozen=True)
class InputFeatures:
    plain: bool = True
    squares: bool = False
    products: bool = False
    sines: bool = False

    def count(self, features: int) -> int:
        pairs = features * (features - 1) // 2
        return features * (self.plain + self.squares + self.sines) + pairs * self.products

    def of(self, X: ArrayLike) -> Array:
        """Stored by column, as arithmetic along short rows is slow."""
        X = as_rows(X)
        columns = [X] if self.plain else []
        if self.squares:
            columns.append(X**2)
        if self.products:
            first, second = np.triu_indices(X.shape[1], 1)
            columns.append(X[:, first] * X[:, second])
        if self.sines:
            columns.append(np.sin(X))
        return np.asfortranarray(columns[0] if len(columns) == 1 else np.hstack(columns))

    def names(self, names: Sequence[str]) -> list[str]:
        return [
            *(names if self.plain else ()),
            *(f"{name}²" for name in names if self.squares),
            *(f"{a}·{b}" for a, b in combinations(names if self.products else (), 2)),
            *(f"sin {name}" for name in names if self.sines),
        ]
