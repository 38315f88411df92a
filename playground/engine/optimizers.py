"""Ways downhill on a convex loss: gradient descent, its stochastic form, and Newton's method.

A loss is a smooth part plus Σ l1ⱼ |wⱼ|. Each method takes its step on the smooth part and
treats the rest exactly, which is called a proximal step and is what makes weights exactly zero.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import Literal, NamedTuple, Protocol, TypeAlias

import numpy as np

from playground.engine.base import Array, Rng
from playground.engine.settings import Settings, setting

Status: TypeAlias = Literal["start", "running", "converged", "limit", "diverged"]
JITTER = 1e-13  # added to a unit diagonal, so that a flat direction has a finite step


class Objective(Protocol):
    @property
    def l1(self) -> Array:
        """The price of each weight's absolute value."""

    def value(self, w: Array) -> float:
        """The whole loss."""

    def gradient(self, w: Array, rows: Array | None = None) -> Array:
        """Of the smooth part; with `rows`, an unbiased estimate from those rows alone."""


class Curved(Objective, Protocol):
    def hessian(self, w: Array) -> Array: ...


class Iterate(NamedTuple):
    weights: Array
    loss: float
    status: Status = "running"
    batch: Array | None = None  # the rows that a stochastic step looked at


def soft_threshold(value: Array, amount: Array | float) -> Array:
    """Move toward zero by `amount`, and stop there."""
    return np.asarray(value - np.clip(value, -amount, amount))


def gradient_descent(
    loss: Objective,
    w: Array,
    rate: float,
    batches: Iterator[Array] | None = None,
    half_life: float = np.inf,
) -> Iterator[Iterate]:
    """w ← w − η ∇L, forever. The rate η halves after `half_life` steps, and falls as 1/t."""
    for step in count():
        rows, eta = next(batches) if batches else None, rate / (1 + step / half_life)
        with np.errstate(over="ignore", invalid="ignore"):
            w = soft_threshold(w - eta * loss.gradient(w, rows), eta * loss.l1)
            value = loss.value(w)
        yield Iterate(w, value, batch=rows)


def shuffled_batches(rows: int, size: int, rng: Rng) -> Iterator[Array]:
    """Pass after pass over the rows, each in a new order.

    A pass's last rows share a batch with the next pass's first: a short batch would be a jolt.
    """
    waiting = np.empty(0, dtype=int)
    while True:
        if len(waiting) < min(size, rows):
            waiting = np.append(waiting, rng.permutation(rows))
        yield waiting[:size]
        waiting = waiting[size:]


def newton(loss: Curved, w: Array, tolerance: float = 1e-10) -> Iterator[Iterate]:
    """Jump to the bottom of the loss's quadratic model, halving the jump until the loss falls.

    It ends after a step for which the model promised less than `tolerance`.
    """
    value = loss.value(w)
    while True:
        gradient = loss.gradient(w)
        step = quadratic_minimum(loss.hessian(w), gradient, loss.l1, w) - w
        promised = -float(gradient @ step + loss.l1 @ (np.abs(w + step) - np.abs(w)))
        for share in 0.5 ** np.arange(80):
            reached = loss.value(w + share * step)
            if reached <= value - 1e-4 * share * promised + 1e-14 * value:
                w, value = w + share * step, reached
                break
        else:
            yield Iterate(w, value, "limit")
            return
        if promised < tolerance:
            yield Iterate(w, value, "converged")
            return
        yield Iterate(w, value)


def quadratic_minimum(hessian: Array, gradient: Array, l1: Array, at: Array) -> Array:
    """The w that minimizes gᵀ(w − at) + ½ (w − at)ᵀ H (w − at) + Σ l1ⱼ |wⱼ|.

    Once the sign of every weight is known this is a linear system. So guess the signs, walk
    toward that system's solution until a weight reaches zero, and on arrival wake the zero
    weight whose slope most exceeds its price.
    """
    unit = np.sqrt(np.maximum(hessian.diagonal(), 1e-280))
    H = hessian / unit / unit[:, None] + JITTER * np.eye(len(unit))
    if not l1.any():
        return np.asarray(at - np.linalg.solve(H, gradient / unit) / unit)
    start, price = at * unit, l1 / unit
    w, signs, slope = start.copy(), np.sign(start), gradient / unit
    for _ in range(20 * len(w) + 20):
        active = np.flatnonzero((signs != 0) | (price == 0))
        step = -np.linalg.solve(H[active][:, active], (slope + price * signs)[active])
        crossing = ((w[active] + step) * signs[active] < 0) & (price[active] > 0)
        shares = np.divide(-w[active], step, out=np.ones(len(step)), where=crossing)
        w[active] += shares.min(initial=1.0) * step
        if crossing.any():
            stopped = active[crossing][shares[crossing].argmin()]
            w[stopped] = signs[stopped] = 0.0
        slope = gradient / unit + H @ (w - start)
        if not crossing.any():
            excess = np.abs(slope) - price * (1 + 1e-9)
            excess[active] = 0.0
            if excess.max() <= 0:
                break
            signs[excess.argmax()] = -np.sign(slope[excess.argmax()])
    return np.asarray(w / unit)


def supervised(
    first: Iterate, moves: Iterator[Iterate], most: int, good_enough: float = -np.inf
) -> Iterator[Iterate]:
    """`first`, then the moves until one is good enough, they blow up, or `most` have been made."""
    yield first._replace(status="start")
    last = first
    for made, move in enumerate(islice(moves, most), 1):
        if not move.loss <= 1e8 * max(first.loss, good_enough, 1e-300):
            yield last._replace(status="diverged")
            return
        if move.status == "running" and (move.loss <= good_enough or made == most):
            move = move._replace(status="converged" if move.loss <= good_enough else "limit")
        yield move
        if move.status != "running":
            return
        last = move


def descent_notes(status: Status) -> tuple[str, ...]:
    if status == "diverged":
        return ("The steps diverged, so the run stopped. Lower the learning rate.",)
    if status == "limit":
        return (
            "Stopped before reaching the optimum. Allow more steps, change the learning rate, "
            "or standardize.",
        )
    return ()


_DESCENDING = {"optimizer": ("gradient-descent", "sgd")}


@dataclass(frozen=True, kw_only=True)
class DescentSettings(Settings):
    """For an algorithm whose `optimizer` setting offers gradient descent."""

    optimizer: str = "gradient-descent"
    learning_rate: float | None = setting(
        None, "Learning rate η",
        "The size of a step. Auto is 1 over the greatest curvature, which never overshoots.",
        kind="float", min=1e-24, max=1e24, log=True, slider=(0.001, 30), none="auto",
        when=_DESCENDING, resumes=True,
    )  # fmt: skip
    max_steps: int = setting(
        1000, "Most steps", "The limit on steps downhill.",
        min=1, max=1_000_000, log=True, when=_DESCENDING, advanced=True,
    )  # fmt: skip
