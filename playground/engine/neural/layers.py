"""The layers of a network, each with its backward pass beside its forward pass.

A layer holds no weights. `forward` is given them, and returns its output and a function that
takes the gradient of the loss by that output to its gradients by the input and by each weight.
The first axis of every input counts the examples.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from playground.engine.base import Array, Rng
from playground.engine.log_loss import class_probabilities, sigmoid

Backward: TypeAlias = Callable[[Array], tuple[Array, ...]]
Pass: TypeAlias = tuple[Array, Backward]
Shapes: TypeAlias = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Layer:
    @property
    def shapes(self) -> Shapes:
        """Of its weights and then its biases. The last axis of each counts its units."""
        return ()

    def forward(self, x: Array, weights: Sequence[Array] = (), rng: Rng | None = None) -> Pass:
        """`rng` is given only in training."""
        raise NotImplementedError


@dataclass(frozen=True)
class Dense(Layer):
    """y = x W + b"""

    inputs: int
    units: int

    @property
    def shapes(self) -> Shapes:
        return (self.inputs, self.units), (self.units,)

    def forward(self, x: Array, weights: Sequence[Array] = (), rng: Rng | None = None) -> Pass:
        W, b = weights
        # The same product either way, but a table that is stored by column stays so.
        y = (W.T @ x.T).T if x.strides[0] <= x.strides[1] else x @ W
        y += b

        def backward(dy: Array) -> tuple[Array, ...]:
            dx = dy @ W.T
            dW = x.T @ dy
            db = dy.sum(axis=0)
            return dx, dW, db

        return y, backward


class Sigmoid(Layer):
    def forward(self, x: Array, weights: Sequence[Array] = (), rng: Rng | None = None) -> Pass:
        y = sigmoid(x)
        return y, lambda dy: (dy * y * (1 - y),)


class Tanh(Layer):
    def forward(self, x: Array, weights: Sequence[Array] = (), rng: Rng | None = None) -> Pass:
        y = np.tanh(x)
        return y, lambda dy: (dy * (1 - y * y),)


class Relu(Layer):
    def forward(self, x: Array, weights: Sequence[Array] = (), rng: Rng | None = None) -> Pass:
        return np.maximum(x, 0), lambda dy: (dy * (x > 0),)


class Softmax(Layer):
    def forward(self, x: Array, weights: Sequence[Array] = (), rng: Rng | None = None) -> Pass:
        y = class_probabilities(x)
        return y, lambda dy: (y * (dy - (dy * y).sum(axis=1, keepdims=True)),)


class Identity(Layer):
    def forward(self, x: Array, weights: Sequence[Array] = (), rng: Rng | None = None) -> Pass:
        return x, lambda dy: (dy,)


@dataclass(frozen=True)
class Dropout(Layer):
    """In training, silence each value with this chance, and scale the rest to keep the mean."""

    rate: float

    def forward(self, x: Array, weights: Sequence[Array] = (), rng: Rng | None = None) -> Pass:
        if rng is None or not self.rate:
            return x, lambda dy: (dy,)
        kept = (rng.random(x.shape) >= self.rate) / (1 - self.rate)
        return x * kept, lambda dy: (dy * kept,)


class Flatten(Layer):
    def forward(self, x: Array, weights: Sequence[Array] = (), rng: Rng | None = None) -> Pass:
        return x.reshape(len(x), -1), lambda dy: (dy.reshape(x.shape),)


ACTIVATIONS: dict[str, Layer] = {
    "sigmoid": Sigmoid(),
    "tanh": Tanh(),
    "relu": Relu(),
    "linear": Identity(),
}
ACTIVATION_NAMES = {"sigmoid": "Sigmoid", "tanh": "tanh", "relu": "ReLU", "linear": "Linear"}
