"""Rules that turn a gradient into a change of the weights."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playground.engine.base import Array

OPTIMIZERS = {"sgd": "SGD", "momentum": "Momentum", "adam": "Adam"}
MOMENTUM = 0.9
SQUARE_MOMENTUM = 0.999
EPSILON = 1e-8
RMS_DECAY = 0.9
DIVERGED = (
    "Training diverged, so it stopped at the last step before the loss blew up. "
    "Lower the learning rate."
)
BLOWUP = 30  # a loss this many times that of the untrained network has diverged


class Memory(NamedTuple):
    """What an optimizer remembers of the gradients so far."""

    updates: int = 0
    mean: Array | float = 0.0  # a fading sum for momentum, and a fading mean for Adam
    square: Array | float = 0.0  # a sum for AdaGrad, and a fading mean for RMSProp and Adam


@dataclass(frozen=True)
class Optimizer:
    name: str
    rate: float
    momentum: float = MOMENTUM

    def look_ahead(self, memory: Memory) -> Array | float:
        """What to subtract from the weights before taking the gradient. Only Nesterov does."""
        return self.rate * self.momentum * memory.mean if self.name == "nesterov" else 0.0

    def change(self, gradient: Array, memory: Memory) -> tuple[Array, Memory]:
        """What to subtract from the weights, and what to remember."""
        t = memory.updates + 1
        if self.name == "sgd":
            return self.rate * gradient, Memory(t)
        if self.name in ("momentum", "nesterov"):
            velocity = self.momentum * memory.mean + gradient
            return self.rate * velocity, Memory(t, velocity)
        if self.name == "adagrad":
            square = memory.square + gradient**2
            return self.rate * gradient / (np.sqrt(square) + EPSILON), Memory(t, square=square)
        if self.name == "rmsprop":
            square = RMS_DECAY * memory.square + (1 - RMS_DECAY) * gradient**2
            return self.rate * gradient / (np.sqrt(square) + EPSILON), Memory(t, square=square)
        # Adam
        mean = self.momentum * memory.mean + (1 - self.momentum) * gradient
        square = SQUARE_MOMENTUM * memory.square + (1 - SQUARE_MOMENTUM) * gradient**2
        # Both means start at zero, and this undoes their lag (Kingma and Ba 2015).
        rate = self.rate * math.sqrt(1 - SQUARE_MOMENTUM**t) / (1 - self.momentum**t)
        return rate * mean / (np.sqrt(square) + EPSILON), Memory(t, mean, square)


def has_diverged(loss: float, first_loss: float, weights: Array) -> bool:
    return not (loss <= BLOWUP * max(first_loss, 1.0) and np.abs(weights).max() < 1e8)
