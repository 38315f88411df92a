"""Long computations as generators, so that whoever runs one can give way to newer work."""

from collections.abc import Generator
from typing import TypeVar

T = TypeVar("T")
Work = Generator[None, None, T]  # pauses often, then returns its result


def finish(work: Work[T]) -> T:
    try:
        while True:
            next(work)
    except StopIteration as stop:
        result: T = stop.value
        return result
