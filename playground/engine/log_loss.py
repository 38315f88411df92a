"""The loss of logistic regression, with its gradient and its Hessian.

    L(w) = mean of −log p(yᵢ | xᵢ)  +  l2 ‖w‖²  +  Σ l1ⱼ |wⱼ|

For two classes w is one vector and p = σ(w·φ). Beyond two it is one vector per class, laid end
to end, and p is the softmax of their scores. Column 0 of the design is not penalized.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from playground.engine.base import Array
from playground.engine.distances import in_blocks
from playground.engine.optimizers import (
    JITTER,
    Iterate,
    newton,
    quadratic_minimum,
    soft_threshold,
    supervised,
)
from playground.engine.row_space import is_wide, row_space

ALL_ROWS = slice(None)
MOST_NEWTON_STEPS = 200


def softplus(z: Array) -> Array:
    """log(1 + eᶻ), without overflow."""
    return np.asarray(np.maximum(z, 0) + np.log1p(np.exp(-np.minimum(np.abs(z), 700.0))))


def rough_softplus_sums(z: Array, shares: Array) -> Array:
    """softplus(z) @ shares, four times as fast, with an error of 1e-7 in each term."""
    sizes = np.abs(z)
    bends = np.minimum(sizes, 30.0).astype(np.float32)
    np.exp(np.negative(bends, out=bends), out=bends)
    np.log(np.add(bends, 1, out=bends), out=bends)
    return np.asarray((z @ shares + sizes @ shares) / 2 + bends @ shares.astype(np.float32))


def sigmoid(z: Array) -> Array:
    """σ(z) = 1 / (1 + e⁻ᶻ)."""
    return np.asarray(1 / (1 + np.exp(-np.clip(z, -700.0, 700.0))))


def class_probabilities(logits: Array) -> Array:
    """Shape (points, classes): the sigmoid of one column of logits, or the softmax of several."""
    if logits.shape[1] == 1:
        return sigmoid(np.stack([-logits[:, 0], logits[:, 0]])).T
    odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -700.0))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class LogLoss:
    design: Array  # Φ, (points, 1 + terms)
    codes: Array  # each row's class, from 0
    classes: int
    shares: Array  # each row's weight in the loss: 1/N for the mean, 1 for the sum
    penalty: float = 0.0
    norm: str = "l2"

    @property
    def shape(self) -> tuple[int, int]:
        """Of the weights, before they are laid end to end."""
        return 1 if self.classes == 2 else self.classes, self.design.shape[1]

    @cached_property
    def l1(self) -> Array:
        return self._prices("l1")

    @cached_property
    def l2(self) -> Array:
        return self._prices("l2")

    def _prices(self, norm: str) -> Array:
        prices = np.full(self.shape, self.penalty if self.norm == norm else 0.0)
        prices[:, 0] = 0.0
        return prices.ravel()

    @cached_property
    def targets(self) -> Array:
        """y, shape (points, classes): 1 for each row's own class and 0 for the others."""
        return np.asarray(np.arange(self.classes)[:, None] == self.codes, dtype=float).T

    def logits(self, w: Array, rows: Array | slice = ALL_ROWS) -> Array:
        return np.asarray(self.design[rows] @ w.reshape(self.shape).T)

    def value(self, w: Array) -> float:
        z = self.logits(w)
        if self.classes == 2:
            surprise = softplus(z[:, 0] * (1 - 2 * self.codes))
        else:
            surprise = np.logaddexp.reduce(z, axis=1) - z[np.arange(len(z)), self.codes]
        return float(self.shares @ surprise + self.l2 @ w**2 + self.l1 @ np.abs(w))

    def gradient(self, w: Array) -> Array:
        return self.gradient_from(class_probabilities(self.logits(w)) - self.targets, w)

    def gradient_from(self, errors: Array, w: Array, rows: Array | slice = ALL_ROWS) -> Array:
        """Σ shareᵢ (pᵢ − yᵢ) φᵢ + 2 l2 w. From only some rows, it is an unbiased estimate."""
        shares = self.shares[rows] * len(self.design) / len(errors)
        weighted = errors[:, -self.shape[0] :] * shares[:, None]
        return np.asarray((weighted.T @ self.design[rows]).ravel() + 2 * self.l2 * w)

    def hessian(self, w: Array) -> Array:
        return self.hessian_from(class_probabilities(self.logits(w)))

    def hessian_from(self, p: Array) -> Array:
        """Σ shareᵢ (diag pᵢ − pᵢ pᵢᵀ) ⊗ φᵢ φᵢᵀ + 2 l2 I"""
        vectors, width = self.shape
        blocks = np.empty((vectors, width, vectors, width))
        for a in range(vectors):
            for b in range(a + 1):
                if self.classes == 2:
                    bend = p[:, 0] * p[:, 1]
                else:
                    # 1 − p is summed from the other classes, since it may round to zero.
                    bend = p[:, a] * (np.delete(p, a, axis=1).sum(axis=1) if a == b else -p[:, b])
                block = (self.design.T * (self.shares * bend)) @ self.design
                blocks[a, :, b] = blocks[b, :, a] = block
        return np.asarray(blocks.reshape(vectors * width, -1) + np.diag(2 * self.l2))

    @cached_property
    def is_wide(self) -> bool:
        return bool(self.l2.any()) and is_wide(self.design)

    @cached_property
    def _along_rows(self) -> tuple[Array, "LogLoss"]:
        """Axes that span the intercept and the rows, and this loss of the weights along them."""
        axes, coordinates = row_space(self.design[:, 1:])
        axes = np.pad(axes, ((1, 0), (1, 0)))
        axes[0, 0] = 1.0
        return axes, replace(self, design=np.column_stack([self.design[:, 0], coordinates]))

    def wide_newton_step(self, p: Array, gradient: Array, w: Array) -> Array:
        """−H⁻¹ ∇L from a small Hessian. Off the rows' axes, the weights just go to zero."""
        axes, small = self._along_rows
        weights = w.reshape(self.shape)
        slopes = (gradient.reshape(self.shape) @ axes).ravel()
        best = quadratic_minimum(small.hessian_from(p), slopes, small.l1, (weights @ axes).ravel())
        return np.asarray(best.reshape(small.shape) @ axes.T - weights).ravel()

    @cached_property
    def _steepest_bend(self) -> Array:
        """A bound on the unpenalized Hessian of one vector, whatever the weights."""
        moments = (self.design.T * self.shares) @ self.design
        return np.asarray(moments / (4 if self.classes == 2 else 2))

    def greatest_curvature(self) -> float:
        """A bound on the Hessian's largest eigenvalue."""
        return float(np.linalg.eigvalsh(self._steepest_bend)[-1] + 2 * self.l2.max())

    @cached_property
    def _whitening(self) -> Array:
        bend = self._steepest_bend + np.diag(2 * self.l2[: self.shape[1]])
        unit = np.sqrt(np.maximum(bend.diagonal(), 1e-280))
        values, axes = np.linalg.eigh(bend / unit / unit[:, None])
        return np.asarray(axes / np.sqrt(np.maximum(values, JITTER)) / unit[:, None])

    def steepness(self, gradient: Array, w: Array) -> float:
        """The gradient's squared length, whatever the features' units and correlations.

        At a weight of zero, an L1 penalty cancels as much of the slope as its price.
        """
        slopes = np.where(w, gradient + self.l1 * np.sign(w), soft_threshold(gradient, self.l1))
        return float(((slopes.reshape(self.shape) @ self._whitening) ** 2).sum())

    @cached_property
    def newton_path(self) -> list[Iterate]:
        """Newton's steps from zero, which show afterwards where a descent was heading."""
        zero = np.zeros(self.shape).ravel()
        first = Iterate(zero, self.value(zero))
        return list(supervised(first, newton(self, zero), MOST_NEWTON_STEPS))

    def over_plane(
        self, w: Array, vector: int, pair: list[int], places: Array, rough: bool = False
    ) -> Array:
        """The loss with two weights of one vector set to each row of `places`, shape (n, 2).

        `rough` is to seven places, which is enough to draw it.
        """
        z = self.logits(w)
        flat = vector * self.shape[1] + np.array(pair)
        if self.classes == 2:
            z = np.column_stack([np.zeros(len(z)), z])
            vector = 1
        rivals = np.logaddexp.reduce(np.delete(z, vector, axis=1), axis=1)
        signs = np.where(self.codes == vector, -1.0, 1.0)
        lead = (z[:, vector] - rivals) * signs
        moves = np.column_stack([places - w[flat], np.ones(len(places))])
        slopes = np.vstack([self.design[:, pair].T * signs, lead])
        change = np.empty(len(places))
        for part in in_blocks(len(places), len(lead), 30_000):
            moved = moves[part] @ slopes
            change[part] = (
                rough_softplus_sums(moved, self.shares) if rough else softplus(moved) @ self.shares
            )
        change -= softplus(lead) @ self.shares
        change += (places**2 - w[flat] ** 2) @ self.l2[flat]
        change += (np.abs(places) - np.abs(w[flat])) @ self.l1[flat]
        return np.asarray(self.value(w) + change)
