"""For demos whose first steps from a warm start have not yet answered the edit."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any, TypeVar

from playground.demos.demo import Demo
from playground.demos.scene import Fit
from playground.engine.base import Algorithm

A = TypeVar("A", bound=Algorithm[Any])
M = TypeVar("M")


class WarmDemo(Demo[A, M]):
    """With many points, one step can use up a drag's time. It would show the old fit forever."""

    warm_steps: int = 3  # a drag shows none before this one

    def steps(self, fit: Fit[A], warm: M | None = None) -> Iterator[M]:
        steps = super().steps(fit, warm)
        if warm is not None:
            yield from deque(islice(steps, self.warm_steps), maxlen=1)
        yield from steps
