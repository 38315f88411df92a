"""Which of the quick panels are drawn with each frame of a gesture."""

from time import perf_counter

SHARE = 0.55  # of the canvas's frames that each panel gets, however fast the hand moves
COSTLY = 0.015  # seconds. A panel that takes longer than this, and than the canvas, trails instead
TRAIL = 5  # by so many times what it takes


class PanelTurns:
    def __init__(self) -> None:
        self._drawn_at: dict[str, float] = {}
        self._cost: dict[str, float] = {}
        self._owed = 0.0

    def record(self, key: str, began: float) -> None:
        self._drawn_at[key] = perf_counter()
        self._cost[key] = self._drawn_at[key] - began

    def stalest_first(self, keys: list[str]) -> list[str]:
        return sorted(keys, key=lambda key: self._drawn_at.get(key, 0.0))

    def due(self, keys: list[str], canvas_cost: float) -> list[str]:
        """Those that go ahead of newer work, after a canvas that took so many seconds."""
        ready = [key for key in self.stalest_first(keys) if not self._rests(key, canvas_cost)]
        count, self._owed = divmod(self._owed + SHARE * len(ready), 1)
        return ready[: int(count)]

    def _rests(self, key: str, canvas_cost: float) -> bool:
        cost = self._cost.get(key, 0.0)
        is_costly = cost > max(COSTLY, canvas_cost)
        return is_costly and perf_counter() < self._drawn_at[key] + TRAIL * cost
