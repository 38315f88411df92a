"""Backpropagation by hand, in a network of two inputs, two hidden units and one output.

    zⱼ = wⱼ₁ x₁ + wⱼ₂ x₂ + bⱼ,   hⱼ = f(zⱼ),   z₃ = w₃₁ h₁ + w₃₂ h₂ + b₃,   ŷ = σ(z₃)

and the loss is L = (ŷ − y)². The layers do the arithmetic; the steps reveal it a number at a time.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from playground.engine.base import Algorithm, Array, Model, Rng
from playground.engine.errors import InputError
from playground.engine.neural.layers import ACTIVATION_NAMES, ACTIVATIONS, Dense, Identity, Sigmoid
from playground.engine.neural.losses import SquaredError
from playground.engine.settings import setting

WEIGHTS = ("w11", "w12", "b1", "w21", "w22", "b2", "w31", "w32", "b3")  # the matrix, row by row
FORWARD = ("z1", "h1", "z2", "h2", "z3", "output", "loss")
BACKWARD = ("output", "z3", *WEIGHTS[6:], "h1", "z1", *WEIGHTS[:3], "h2", "z2", *WEIGHTS[3:6])
LARGEST_WEIGHT = 100


@dataclass(frozen=True, eq=False, kw_only=True)
class BackpropagationModel(Model):
    values: dict[str, float]  # those computed so far, by name
    gradients: dict[str, float]  # of the loss, by each of those reached so far


@dataclass(frozen=True, kw_only=True)
class Backpropagation(Algorithm[BackpropagationModel]):
    """One step is one value forward, and after the loss one gradient back."""

    x1: float = setting(1.0, "Input x₁", "The first input.", min=-10, max=10, slider=(-3, 3))
    x2: float = setting(-0.5, "Input x₂", "The second input.", min=-10, max=10, slider=(-3, 3))
    target: float = setting(1.0, "Target y", "What the output should be.", min=0, max=1)
    activation: str = setting(
        "tanh", "Activation", "The hidden units’ function f.", choices=ACTIVATION_NAMES
    )
    weights: tuple[tuple[float, ...], ...] = setting(
        ((0.8, 0.4, 0.1), (-0.3, -1.2, 0.2), (-1.5, 0.9, -0.2)), "Weights",
        "A row for each unit: its two weights and its bias.",
        kind="matrix", min=-LARGEST_WEIGHT, max=LARGEST_WEIGHT, hidden=True,
    )  # fmt: skip

    def __post_init__(self) -> None:
        super().__post_init__()
        if np.shape(self.weights) != (3, 3):
            raise InputError(
                "weights needs three rows of two weights and a bias: 1,0,0; 0,1,0; 1,1,0."
            )

    def passes(self, w: Array) -> tuple[dict[str, float], dict[str, float]]:
        """Every value, and the loss's gradient by each, at the nine weights w."""
        rows, x, t = w.reshape(3, 3), np.array([[self.x1, self.x2]]), np.array([[self.target]])
        z, back_to_x = Dense(2, 2).forward(x, [rows[:2, :2].T, rows[:2, 2]])
        h, back_to_z = ACTIVATIONS[self.activation].forward(z)
        z3, back_to_h = Dense(2, 1).forward(h, [rows[2:, :2].T, rows[2:, 2]])
        output, back_to_z3 = Sigmoid().forward(z3)
        loss = SquaredError(Identity())

        d_output = loss.gradient(output, t)
        (dz3,) = back_to_z3(d_output)
        dh, dW3, db3 = back_to_h(dz3)
        (dz,) = back_to_z(dh)
        _, dW, db = back_to_x(dz)
        dw = np.column_stack([np.vstack([dW.T, dW3.T]), np.append(db, db3)])

        def named(*arrays: Array) -> dict[str, float]:
            names = (*WEIGHTS, "z1", "z2", "h1", "h2", "z3", "output")
            return dict(zip(names, np.concatenate(arrays, axis=None).tolist(), strict=True))

        values = named(w, z, h, z3, output) | {"loss": loss.value(output, t)}
        return values, named(dw, dz, dh, dz3, d_output)

    def losses(self, w: Array) -> Array:
        """The forward pass alone, for each row of nine weights."""
        w = w.reshape(-1, 3, 3)
        h = ACTIVATIONS[self.activation].forward(w[:, :2] @ [self.x1, self.x2, 1])[0]
        output = Sigmoid().forward((w[:, 2, :2] * h).sum(axis=1) + w[:, 2, 2])[0]
        return np.asarray((output - self.target) ** 2)

    def gradient(self) -> Array:
        """By the nine weights."""
        gradients = self.passes(np.ravel(self.weights))[1]
        return np.array([gradients[name] for name in WEIGHTS])

    def finite_differences(self, epsilon: float, central: bool = True) -> Array:
        """Nudge one weight at a time: both ways if `central`, or else only upward."""
        w = np.ravel(self.weights)
        nudges = epsilon * np.eye(len(w))
        above = self.losses(w + nudges)
        if not central:
            return np.asarray((above - self.losses(w)) / epsilon)
        return np.asarray((above - self.losses(w - nudges)) / (2 * epsilon))

    def random_perturbation(self, epsilon: float, trials: int, rng: Rng) -> Array:
        """Nudge all weights at once, and credit each with the change in the loss.

        Row n is the mean of the first n + 1 trials.
        """
        w = np.ravel(self.weights)
        directions = rng.normal(size=(trials, len(w)))
        changes = self.losses(w + epsilon * directions) - self.losses(w)
        sums = np.cumsum(directions * changes[:, None] / epsilon, axis=0)
        return np.asarray(sums / np.arange(1, trials + 1)[:, None])

    def steps(
        self, X: Any = None, y: Any = None, rng: Rng | None = None
    ) -> Iterator[BackpropagationModel]:
        values, gradients = self.passes(np.ravel(self.weights))
        known = {"x1": self.x1, "x2": self.x2} | {name: values[name] for name in WEIGHTS}
        yield BackpropagationModel(values=known, gradients={})
        for name in FORWARD:
            known = known | {name: values[name]}
            yield BackpropagationModel(values=known, gradients={})
        reached: dict[str, float] = {}
        for name in BACKWARD:
            reached = reached | {name: gradients[name]}
            yield BackpropagationModel(values=known, gradients=reached)
