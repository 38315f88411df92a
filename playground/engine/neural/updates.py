"""Three rules that turn a gradient into a change of the weights."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playground.engine.base import Array

OPTIMIZERS = {"sgd": "SGD", "momentum": "Momentum", "adam": "Adam"}
MOMENTUM, SQUARE_MOMENTUM, EPSILON = 0.9, 0.999, 1e-8
DIVERGED = (
    "Training diverged, so it stopped at the last step before the loss blew up. "
    "Lower the learning rate."
)
BLOWUP = 30  # a loss this many times that of the untrained network has diverged


class Memory(NamedTuple):
    """What an optimizer remembers of the gradients so far."""

    updates: int = 0
    mean: Array | float = 0.0  # a fading sum for momentum, and a fading mean for Adam
    square: Array | float = 0.0


@dataclass(frozen=True)
class Optimizer:
    name: str
    rate: float

    def change(self, gradient: Array, memory: Memory) -> tuple[Array, Memory]:
        """What to subtract from the weights, and what to remember."""
        t = memory.updates + 1
        if self.name == "sgd":
            return self.rate * gradient, Memory(t)
        if self.name == "momentum":
            velocity = MOMENTUM * memory.mean + gradient
            return self.rate * velocity, Memory(t, velocity)
        mean = MOMENTUM * memory.mean + (1 - MOMENTUM) * gradient
        square = SQUARE_MOMENTUM * memory.square + (1 - SQUARE_MOMENTUM) * gradient**2
        # Both means start at zero, and this undoes their lag (Kingma and Ba 2015).
        rate = self.rate * math.sqrt(1 - SQUARE_MOMENTUM**t) / (1 - MOMENTUM**t)
        return rate * mean / (np.sqrt(square) + EPSILON), Memory(t, mean, square)


def has_diverged(loss: float, first_loss: float, weights: Array) -> bool:
    return not (loss <= BLOWUP * max(first_loss, 1.0) and np.abs(weights).max() < 1e8)
