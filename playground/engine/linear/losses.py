"""Six losses of the margin m = y·f(x), and the line that each of them fits.

The four convex ones minimize their mean plus λ‖w‖². The 0–1 loss has no slope to follow, and the
perceptron loss is least at w = 0, so those two are searched for among unit vectors w.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from playground.engine import optimizers
from playground.engine.base import (
    Algorithm,
    Array,
    Classifier,
    Rng,
    Task,
    as_rows,
    spread,
    training_classes,
    training_rows,
)
from playground.engine.distances import in_blocks
from playground.engine.kernels import Kernel
from playground.engine.linear.log_loss import sigmoid, softplus
from playground.engine.linear.separation import with_ones
from playground.engine.linear.smo import smo
from playground.engine.preprocessing import column_means
from playground.engine.settings import setting

T = TypeVar("T")
Curve = Callable[[Array], Array]
NAMES = {
    "zero-one": "0–1",
    "perceptron": "Perceptron",
    "hinge": "Hinge",
    "logistic": "Logistic",
    "exponential": "Exponential",
    "squared": "Squared",
}


def _decay(m: Array) -> Array:
    return np.asarray(np.exp(-np.clip(m, -300.0, 700.0)))


LOSSES: dict[str, Curve] = {
    "zero-one": lambda m: (m <= 0).astype(float),
    "perceptron": lambda m: np.maximum(-m, 0),
    "hinge": lambda m: np.maximum(1 - m, 0),
    "logistic": lambda m: softplus(-m),
    "exponential": _decay,
    "squared": lambda m: (1 - m) ** 2,
}
DERIVATIVES: dict[str, tuple[Curve, Curve]] = {
    "logistic": (lambda m: -sigmoid(-m), lambda m: sigmoid(m) * sigmoid(-m)),
    "exponential": (lambda m: -_decay(m), _decay),
    "squared": (lambda m: 2 * (m - 1), lambda m: np.full(len(m), 2.0)),
}
SEARCHED = ("zero-one", "perceptron")
MOST_TURNS = 30  # of the search, with more than two features
MOST_NEWTON_STEPS, MOST_HINGE_UPDATES = 200, 200_000
LEAST_PENALTY = 1e-6  # for points whose spread is 1


@dataclass(frozen=True, eq=False)
class SmoothLoss:
    name: str
    Z: Array  # y (x, 1), so that the margins are Z w
    l2: Array

    @property
    def l1(self) -> Array:
        return np.zeros(len(self.l2))

    def value(self, w: Array) -> float:
        return float(LOSSES[self.name](self.Z @ w).mean() + self.l2 @ w**2)

    def gradient(self, w: Array, rows: Array | None = None) -> Array:
        Z = self.Z if rows is None else self.Z[rows]
        return np.asarray(DERIVATIVES[self.name][0](Z @ w) @ Z / len(Z) + 2 * self.l2 * w)

    def hessian(self, w: Array) -> Array:
        bend = DERIVATIVES[self.name][1](self.Z @ w) / len(self.Z)
        return np.asarray((self.Z.T * bend) @ self.Z + np.diag(2 * self.l2))


def fit_line(name: str, U: Array, signs: Array, penalty: float) -> Array:
    """(w, b) for one loss. `signs` are ±1."""
    if name in DERIVATIVES:
        l2 = np.append(np.full(U.shape[1], penalty), 0.0)
        loss = SmoothLoss(name, with_ones(U) * signs[:, None], l2)
        return _last(optimizers.newton(loss, np.zeros(len(l2))), MOST_NEWTON_STEPS).weights
    if name == "hinge":
        return _hinge_line(U, signs, penalty, np.zeros(len(U)))[0]
    return _search(name, U, signs, fit_line("squared", U, signs, LEAST_PENALTY)[:-1])


def _hinge_line(U: Array, signs: Array, penalty: float, pulls: Array) -> tuple[Array, Array]:
    """The soft-margin SVM, divided through by 2λ. From `pulls`, the yα/C, to (w, b) and theirs."""
    C = np.full(len(U), 1 / (2 * len(U) * penalty))
    beta = _last(smo(U, signs, Kernel(), C, pulls * C, 1e-5), MOST_HINGE_UPDATES).beta
    w = beta @ U
    # A whole interval of b can be best. It lies between two of the kinks; take its middle.
    kinks, positives = np.sort(signs - U @ w), int((signs > 0).sum())
    return np.append(w, kinks[positives - 1 : positives + 1].mean()), beta / C


def _last(steps: Iterator[T], most: int) -> T:
    return deque(islice(steps, most), maxlen=1)[0]


def _search(name: str, U: Array, signs: Array, guess: Array) -> Array:
    """Turn w full circle toward each axis in turn, then look closer around the best angle."""
    axes = np.eye(U.shape[1])
    w = guess / np.linalg.norm(guess) if guess.any() else axes[0]
    if len(w) == 1:
        return _best_of(name, U, signs, np.array([w, -w]))
    turns = 1 if len(w) == 2 else min(3 * len(w), MOST_TURNS)
    line = _best_of(name, U, signs, w[None])
    for axis in np.resize(axes[np.argsort(np.abs(w), kind="stable")], (turns, len(w))):
        side = axis - (axis @ line[:-1]) * line[:-1]
        if np.linalg.norm(side) < 1e-6:
            continue
        w, side, angle = line[:-1], side / np.linalg.norm(side), 0.0
        for reach, samples in ((np.pi, 121), (0.055, 15), (0.008, 15)):
            angles = angle + np.linspace(-reach, reach, samples)
            line = _best_of(
                name, U, signs, np.outer(np.cos(angles), w) + np.outer(np.sin(angles), side)
            )
            angle = float(np.arctan2(line[:-1] @ side, line[:-1] @ w))
    return line


def _best_of(name: str, U: Array, signs: Array, directions: Array) -> Array:
    """The best of these unit vectors with its best b. Of equals, the one in the widest gap."""
    found = [
        _best_cuts(name, directions[part] @ U.T, signs)
        for part in in_blocks(len(directions), len(U), 40_000)
    ]
    losses, gaps, cuts = np.hstack(found)
    best = np.lexsort((-gaps, losses))[0]
    return np.append(directions[best], -cuts[best])


def _best_cuts(name: str, along: Array, signs: Array) -> Array:
    """For each row of positions along a direction: the least loss, its gap and its cut."""
    ranked, each = np.sort(along), np.arange(len(along))
    ranked = np.hstack([ranked[:, :1] - 1e-3, ranked, ranked[:, -1:] + 1e-3])
    gaps, negatives = np.diff(ranked, axis=1), int((signs < 0).sum())
    if name == "perceptron":
        # Raising the cut costs each positive below it and pays each negative above it. Those
        # balance when as many points lie below it as there are negatives.
        place = np.full(len(along), negatives)
    else:
        errors = np.full(gaps.shape, float(negatives))
        errors[:, 1:] += signs.take(np.argsort(along)).cumsum(axis=1)
        place = np.where(gaps > 1e-12, errors - gaps / (1 + gaps), np.inf).argmin(axis=1)
    cuts = ranked[each, place] + gaps[each, place] / 2
    losses = LOSSES[name]((along - cuts[:, None]) * signs).mean(axis=1)
    return np.array([losses, gaps[each, place], cuts])


@dataclass(frozen=True, eq=False, kw_only=True)
class MarginLossesModel(Classifier):
    center: Array
    unit: float
    lines: dict[str, Array]  # each loss's (w, b), for the last class against the rest
    chosen: Array  # the chosen loss's: one row for two classes, else one for each class
    pulls: dict[int, Array]  # by class, the hinge fit's multipliers, for another to start from

    def value(self, X: ArrayLike, line: Array) -> Array:
        """f(x) under one line, or under each of several."""
        return np.asarray(with_ones((as_rows(X) - self.center) / self.unit) @ line.T)

    def scores(self, X: ArrayLike) -> Array:
        f = self.value(X, self.chosen)
        return np.hstack([-f, f]) if f.shape[1] == 1 else f


@dataclass(frozen=True, kw_only=True)
class MarginLosses(Algorithm[MarginLossesModel]):
    """One step fits all six. Beyond two classes, each is set against the rest."""

    loss: str = setting("hinge", "Loss", "The one that makes the predictions.", choices=NAMES)
    penalty: float = setting(
        0.02, "Penalty λ", "Keeps the weights of the four convex losses finite.",
        min=1e-4, max=10, log=True,
    )  # fmt: skip

    task = Task.CLASSIFY
    takes_start = True
    max_points = 5000

    def steps(
        self, X: Any, y: Any = None, rng: Rng | None = None, start: MarginLossesModel | None = None
    ) -> Iterator[MarginLossesModel]:
        X = training_rows(X)
        classes, codes = training_classes(y, len(X))
        center, unit = column_means(X), spread(X)
        # The same problems in units of the points' spread, where tolerances have a meaning.
        U, last = (X - center) / unit, len(classes) - 1
        penalty, notes = max(self.penalty / unit**2, LEAST_PENALTY), tuple[str, ...]()
        if penalty > self.penalty / unit**2:
            notes = (f"For points this far apart, λ was raised to {penalty * unit**2:.3g}.",)

        pulls = dict(start.pulls) if start else {}

        def line(name: str, code: int) -> Array:
            signs = np.where(codes == code, 1.0, -1.0)
            if name == "hinge":
                found, pulls[code] = _hinge_line(U, signs, penalty, pulls.get(code, 0 * signs))
                return found
            found = fit_line(name, U, signs, penalty)
            return found * unit if name in SEARCHED else found

        lines = {name: line(name, last) for name in LOSSES}
        others = [line(self.loss, code) for code in range(last if last > 1 else 0)]
        chosen = np.array([*others, lines[self.loss]])
        yield MarginLossesModel(
            classes=classes, center=center, unit=unit, lines=lines, chosen=chosen, pulls=pulls,
            notes=notes,
        )  # fmt: skip
