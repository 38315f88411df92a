"""The steps of a run, within a memory budget."""

from collections.abc import Callable, Iterator
from time import perf_counter
from typing import Any

import numpy as np

BUDGET = 96 * 2**20
KEPT, REPLAYED = 0.85, 0.1  # shares of it; the rest is for the fit under way
OBJECT_BYTES = 120
BRIEF = 0.015  # seconds, in which no run can fill the usual budget


class History:
    """Keeps every `stride`-th step and the newest. Numbers never change: the rest are replayed."""

    def __init__(self, replay: Callable[[], Iterator[Any]], budget: int = BUDGET) -> None:
        self._replay, self._budget = replay, budget
        self._kept: list[Any] = []
        self._count, self._stride, self._step_bytes = 0, 1, 0.0
        self._measure_at, self._measure_after = 24, perf_counter() + BRIEF * (budget >= BUDGET)
        self._newest: Any = None
        self._replayed: dict[int, Any] = {}
        self._cursor: tuple[int, Iterator[Any]] | None = None

    def __len__(self) -> int:
        return self._count

    def append(self, model: Any) -> None:
        if self._count % self._stride == 0:
            # Measuring costs more than a step of some algorithms, so do it now and then.
            if self._count >= self._measure_at and perf_counter() > self._measure_after:
                self._measure_at = 2 * self._count
                seen: set[int] = set()
                _new_bytes(self._kept[-1], seen)
                self._step_bytes = max(_new_bytes(model, seen), 0.8 * self._step_bytes)
            self._kept.append(model)
            if len(self._kept) * self._step_bytes > KEPT * self._budget and len(self._kept) > 2:
                self._kept, self._stride = self._kept[::2], 2 * self._stride
        self._newest = model
        self._count += 1

    def __getitem__(self, step: int) -> Any:
        if not 0 <= step < self._count:
            raise IndexError(step)
        if step == self._count - 1:
            return self._newest
        if step % self._stride == 0:
            return self._kept[step // self._stride]
        if step not in self._replayed:
            self._recompute(step)
        return self._replayed[step]

    def _recompute(self, step: int) -> None:
        """Carry on the last replay if it is behind, and keep a few steps for stepping back."""
        position, steps = self._cursor or (0, None)
        if steps is None or position > step:
            position, steps = 0, self._replay()
        room = int(min(self._stride, REPLAYED * self._budget / self._step_bytes + 1))
        self._replayed = {}
        for index, model in zip(range(position, step + 1), steps, strict=False):
            if index > step - room:
                self._replayed[index] = model
        self._cursor = step + 1, steps

    def sample(self, most: int = 300, until: int | None = None) -> list[tuple[int, Any]]:
        last = self._count - 1 if until is None else until
        available = -(-last // self._stride)
        picks = np.unique(np.linspace(0, available - 1, min(available, most - 1)).astype(int))
        return [*((int(i) * self._stride, self._kept[i]) for i in picks), (last, self[last])]


def _new_bytes(value: Any, seen: set[int]) -> int:
    """The memory that `value` holds beyond what is in `seen`, to which it is added."""
    if id(value) in seen:
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return OBJECT_BYTES + (value.nbytes if value.base is None else _new_bytes(value.base, seen))
    if isinstance(value, tuple | list | set | frozenset):
        return 8 * len(value) + OBJECT_BYTES + sum(_new_bytes(item, seen) for item in value)
    if isinstance(value, dict):
        return 40 * len(value) + sum(_new_bytes(item, seen) for item in value.values())
    if hasattr(value, "__dict__") and not callable(value):
        return OBJECT_BYTES + _new_bytes(vars(value), seen)
    return 32
