"""The perceptron: visit the points in turn, and after each mistake add that point to w.

    if y w·(x, 1) ≤ 0:   w ← w + y (x, 1)

So w is a sum of training points, and the dual form keeps only how often each was added. It needs
nothing but inner products, for which a kernel can stand in. Beyond two classes each has its own
w, and a mistake is added to the right class's and taken from its best rival's.

A run that gives up ends on the weights that got the fewest points wrong: the pocket algorithm.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import (
    Algorithm,
    Array,
    Classifier,
    Rng,
    Task,
    as_rows,
    seeded,
    training_classes,
    training_rows,
)
from playground.engine.errors import InputError
from playground.engine.fast import plain_up_to
from playground.engine.fast.perceptron import LazyMistakes
from playground.engine.kernels import Kernel, KernelSettings
from playground.engine.linear.mistakes import Mistakes
from playground.engine.linear.separation import separable, with_ones
from playground.engine.settings import setting

Status = Literal["start", "update", "converged", "cycling", "limit"]
INSEPARABLE = "No line separates these classes, so the perceptron never converges."
MOST_PLAIN_CELLS = plain_up_to(20_000)  # points × weights; a twin finds the same mistakes
_PRIMAL = {"form": ("primal",)}
_DUAL = {"form": ("dual",)}


@dataclass(frozen=True, eq=False, kw_only=True)
class PerceptronModel(Classifier):
    X: Array
    kernel: Kernel | None  # None for the primal form
    state: Array  # primal: (features + 1, vectors). Dual: signed counts, (points, vectors)
    status: Status
    mistakes: int = 0
    visits: int = 0
    row: int | None = None  # the point that this step got wrong
    kept: int | None = None  # the update whose weights a run that gave up went back to

    @property
    def automatic(self) -> dict[str, float]:
        return {"gamma": self.kernel.gamma} if self.kernel else {}

    @property
    def weights(self) -> Array | None:
        """(w, b) as columns, or None where they live in a kernel's feature space."""
        if self.kernel is None:
            return self.state
        return with_ones(self.X).T @ self.state if self.kernel.name == "linear" else None

    @property
    def counts(self) -> Array:
        """α in the dual form: how often each point was a mistake."""
        return np.asarray(np.abs(self.state).max(axis=1))

    def decision_function(self, X: ArrayLike) -> Array:
        """Shape (points, vectors): one vector for two classes, else one for each."""
        if self.kernel is None:
            return np.asarray(as_rows(X) @ self.state[:-1] + self.state[-1])
        used = self.state.any(axis=1)
        sums = self.kernel.expand(as_rows(X), self.X[used], self.state[used])
        return np.asarray(sums + self.state.sum(axis=0))

    def scores(self, X: ArrayLike) -> Array:
        f = self.decision_function(X)
        return np.hstack([-f, f]) if f.shape[1] == 1 else f


@dataclass(frozen=True, kw_only=True)
class Perceptron(Algorithm[PerceptronModel]):
    """One step is one mistake and its update."""

    form: str = setting(
        "primal", "Form",
        "The primal form stores the weights. The dual form counts each point’s mistakes.",
        choices={"primal": "Primal", "dual": "Dual"},
    )  # fmt: skip
    kernel: str = setting(
        "rbf", "Kernel",
        "The function that gives the inner product of two points in a feature space.",
        choices={"linear": "Linear", "polynomial": "Poly", "rbf": "RBF"}, when=_DUAL,
    )  # fmt: skip
    gamma: float | None = setting(
        None, "Kernel γ",
        "A larger γ makes the RBF kernel narrower, and gives the polynomial kernel’s high powers "
        "more weight. Auto is 1 over the total variance.",
        kind="float", min=1e-24, max=1e24, log=True, slider=(0.01, 100), none="auto",
        when=_DUAL | {"kernel": ("polynomial", "rbf")},
    )  # fmt: skip
    degree: int = setting(
        3, "Degree", "The highest power in the polynomial kernel.",
        min=1, max=8, when=_DUAL | {"kernel": ("polynomial",)},
    )  # fmt: skip
    init: str = setting(
        "zero", "Start", "The first weights. The mistake bound is for a start at zero.",
        choices={"zero": "Zero", "random": "Random", "manual": "By hand"}, when=_PRIMAL,
    )  # fmt: skip
    start: tuple[float, ...] = setting(
        (1.0, 1.0), "First weights",
        "One weight for each feature, then the bias, such as 1, −2, 0. Missing ones are zero.",
        kind="numbers", min=-1e100, max=1e100, when=_PRIMAL | {"init": ("manual",)},
    )  # fmt: skip
    shuffle: bool = setting(False, "Shuffle", "Visit the points in a new order on each pass.")
    max_updates: int = setting(
        2000, "Most updates", "Stop after this many mistakes.",
        min=1, max=1_000_000, log=True, advanced=True,
    )  # fmt: skip
    patience: int = setting(
        100, "Patience",
        "After this many mistakes, stop if the classes are not linearly separable.",
        min=1, max=1_000_000, log=True, advanced=True,
    )  # fmt: skip

    task = Task.CLASSIFY
    starts = ("start",)

    @property
    def max_points(self) -> int | None:
        return 20_000 if self.form == "dual" else None

    def steps(self, X: Any, y: Any = None, rng: Rng | None = None) -> Iterator[PerceptronModel]:
        X = training_rows(X)
        rng = seeded(rng)
        classes, codes = training_classes(y, len(X))
        A = with_ones(X)
        vectors = 1 if len(classes) == 2 else len(classes)
        kernel = None
        if self.form == "dual":
            chosen = KernelSettings(kernel=self.kernel, gamma=self.gamma, degree=self.degree)
            kernel = chosen.kernel_for(X)
            state = np.zeros((len(X), vectors))
            f = np.zeros(state.shape)
        else:
            state = self._first_weights(A, vectors, rng.spawn(1)[0])
            f = A @ state
        # A point on the boundary is a mistake, whatever the rounding.
        tie = 1e-13 * (1 + (kernel or Kernel()).diagonal(X).max())
        model = PerceptronModel(classes=classes, X=X, kernel=kernel, state=state, status="start")
        yield model  # the first weights

        seen = set[int]()
        large = kernel is None and len(X) * state.size > MOST_PLAIN_CELLS
        wrong = (LazyMistakes if large else Mistakes)(A, codes, tie, state, f)
        mistakes = visits = 0
        first_rows = np.unique(codes, return_index=True)[1]
        possible: bool | None = None

        def give_up(status: Status, note: str) -> PerceptronModel:
            best, kept = wrong.pocket()
            return replace(model, state=best, kept=kept, status=status, row=None, notes=(note,))

        while wrong.any() and mistakes < self.max_updates:
            fingerprint = hash(wrong.scores().tobytes())
            if not self.shuffle and fingerprint in seen:
                note = "It cycles: this pass would repeat an earlier one exactly, forever."
                yield give_up("cycling", note)
                return
            seen.add(fingerprint)
            waiting = rng.permutation(len(X)) if self.shuffle else np.arange(len(X))
            visits += len(X)
            while mistakes < self.max_updates and (place := wrong.first(waiting)) is not None:
                row = int(waiting[place])
                waiting = waiting[place + 1 :]
                change = _correction(wrong.scores(row), codes[row], tie, first_rows)
                mistakes += 1
                if kernel is None:
                    state = state + A[row, :, None] * change
                    wrong.follow(state, mistakes)
                else:
                    state = state.copy()
                    state[row] += change
                    f = f + (kernel(X, X[row : row + 1]) + 1) * change
                    wrong.follow(state, mistakes, f)
                model = PerceptronModel(
                    classes=classes, X=X, kernel=kernel, state=state, status="update", row=row,
                    mistakes=mistakes, visits=visits - len(waiting),
                )  # fmt: skip
                yield model  # after one mistake and its update
                if mistakes == min(self.patience, self.max_updates) and model.weights is not None:
                    possible = separable(X, codes) if wrong.any() else True
                    if possible is False:
                        yield give_up("cycling", INSEPARABLE)
                        return
        if not wrong.any():
            yield replace(model, status="converged", row=None)
            return
        note = f"Stopped at the limit of {self.max_updates:,} updates."
        if possible:
            note += " The classes are separable: allow more updates, or standardize."
        yield give_up("limit", note)

    def _first_weights(self, A: Array, vectors: int, rng: Rng) -> Array:
        weights = np.zeros((A.shape[1], vectors))
        if self.init == "random":
            return np.asarray(
                rng.normal(size=weights.shape) * np.sqrt((A**2).mean(axis=0))[:, None] * 2
            )
        if self.init == "manual":
            if len(self.start) > len(weights):
                raise InputError(f"start takes at most {len(weights)} numbers: w, then the bias.")
            weights[: len(self.start), -1] = self.start
        return weights


def _correction(scores: Array, code: int, tie: float, first_rows: Array) -> Array:
    """How much of the mistaken point each vector gains.

    Of tied rivals, the one whose first row comes first loses it, so their names do not matter.
    """
    if len(scores) == 1:
        return np.array([1.0 if code else -1.0])
    rivals = scores.copy()
    change = np.zeros(len(scores))
    rivals[code] = -np.inf
    tied = np.flatnonzero(rivals >= rivals.max() - tie)
    change[code] = 1.0
    change[tied[first_rows[tied].argmin()]] = -1.0
    return change
