"""The primal perceptron on a large table, which is too slow to score in full after each update.

Only the points up to the next mistake are scored, and the pocket judges many weights together.
"""

import numpy as np

from playground.engine.base import Array
from playground.engine.distances import in_blocks
from playground.engine.linear.mistakes import Mistakes, margins

JUDGED_AT_ONCE = 100


class LazyMistakes(Mistakes):
    def __init__(self, A: Array, codes: Array, tie: float, state: Array, f: Array) -> None:
        self._by_class = [A[codes == code] for code in range(codes.max() + 1)]
        self._unjudged: dict[int, Array] = {}
        super().__init__(A, codes, tie, state, f)

    def follow(self, state: Array, update: int, f: Array | None = None) -> None:
        if len(self._unjudged) == JUDGED_AT_ONCE:
            self.pocket()
        self._state = self._unjudged[update] = state

    def scores(self, rows: Array | slice | int = slice(None)) -> Array:
        return np.asarray(self.A[rows] @ self._state)

    def any(self) -> bool:
        return self.first(np.arange(len(self.A))) is not None

    def first(self, rows: Array) -> int | None:
        start = 0
        while start < len(rows):
            ahead = rows[start : 8 * start + 64]
            if (wrong := margins(self.scores(ahead), self.codes[ahead]) <= self.tie).any():
                return start + int(wrong.argmax())
            start += len(ahead)
        return None

    def pocket(self) -> tuple[Array, int]:
        counts = _count_mistakes(list(self._unjudged.values()), self._by_class, self.tie)
        for count, (update, state) in zip(counts, self._unjudged.items(), strict=True):
            self._offer(count, state, update)
        self._unjudged = {}
        return super().pocket()


def _count_mistakes(states: list[Array], by_class: list[Array], tie: float) -> Array:
    """How many points each of these weights gets wrong. `by_class` holds each class's (x, 1)."""
    W = np.array([state.T for state in states])  # (states, vectors, features)
    if W.shape[1] == 1:
        W = np.hstack([0 * W, W])
    wrong = np.zeros(len(W), dtype=int)
    for code, points in enumerate(by_class):
        leads = W[:, [code]] - np.delete(W, code, axis=1)  # of this class over each rival
        for part in in_blocks(len(points), leads[..., 0].size, 60_000):
            found = leads.reshape(-1, W.shape[2]) @ points[part].T
            behind = (found <= tie).reshape(*leads.shape[:2], -1)
            wrong += behind.any(axis=1).view(np.uint8).sum(axis=1, dtype=np.uint16)
    return wrong
