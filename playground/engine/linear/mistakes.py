"""The perceptron's mistakes: which points it gets wrong now, and when it got the fewest wrong."""

import numpy as np

from playground.engine.base import Array


def margins(f: Array, codes: Array) -> Array:
    """y·f(x) for two classes. Beyond two, the right class's lead over its best rival."""
    if f.shape[1] == 1:
        return np.asarray(np.where(codes, f[:, 0], -f[:, 0]))
    own = codes[:, None] == np.arange(f.shape[1])
    return np.asarray(f[own] - np.where(own, -np.inf, f).max(axis=1))


class Mistakes:
    """It follows the state of a run. `A` holds the points (x, 1)."""

    def __init__(self, A: Array, codes: Array, tie: float, state: Array, f: Array) -> None:
        self.A = A
        self.codes = codes
        self.tie = tie
        self._pocket: tuple[float, Array, int] = np.inf, state, 0
        self.follow(state, 0, f)

    def follow(self, state: Array, update: int, f: Array | None = None) -> None:
        """Take the state after an update. The dual form must give its scores f."""
        self.f = self.A @ state if f is None else f
        self._wrong = margins(self.f, self.codes) <= self.tie
        self._offer(int(np.count_nonzero(self._wrong)), state, update)

    def _offer(self, wrong: float, state: Array, update: int) -> None:
        if wrong <= self._pocket[0]:
            self._pocket = wrong, state, update

    def scores(self, rows: Array | slice | int = slice(None)) -> Array:
        return np.asarray(self.f[rows])

    def any(self) -> bool:
        return bool(self._wrong.any())

    def first(self, rows: Array) -> int | None:
        """The place of the first mistake among these rows."""
        ahead = self._wrong[rows]
        return int(ahead.argmax()) if ahead.any() else None

    def pocket(self) -> tuple[Array, int]:
        """The latest of the states with the fewest mistakes, and its update."""
        return self._pocket[1:]
