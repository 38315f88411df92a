"""The support vector machine: minimize ½‖w‖² + C Σ ξᵢ with yᵢ f(xᵢ) ≥ 1 − ξᵢ and ξᵢ ≥ 0."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.automatic import small_variance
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
    without_rounding,
)
from playground.engine.dual_problem import Dual
from playground.engine.kernels import Expansion, Kernel, KernelSettings
from playground.engine.linear.separation import kernel_separable, least_margin
from playground.engine.settings import setting
from playground.engine.smo import limit_note, smo

# A hard margin is a soft one whose C is so large that only a margin narrower than about
# a thousandth of the data's spread would reach it. For a line that is known to exist, C is
# larger still if need be.
HARD_C = 1e7


class Machine(NamedTuple):
    """The two-class SVM between one pair of classes."""

    negative: int
    positive: int
    rows: Array  # the training rows of those two classes
    y: Array  # ±1 for each of them
    C: Array
    dual: Dual
    hard: bool = False

    @property
    def alpha(self) -> Array:
        return np.asarray(np.abs(self.dual.beta))

    @property
    def margins(self) -> Array:
        """y·f(x) for each of its rows."""
        return np.asarray(self.y * (self.y - self.dual.residual + self.dual.intercept))

    @property
    def squared_norm(self) -> float:
        """‖w‖²"""
        return max(0.0, float(self.dual.beta @ (self.y - self.dual.residual)))

    @property
    def dual_objective(self) -> float:
        return float(self.alpha.sum()) - self.squared_norm / 2

    @property
    def primal_objective(self) -> float:
        with_slack = self.squared_norm / 2 + float(self.C @ np.maximum(1 - self.margins, 0))
        closest = float(self.margins.min())
        if self.hard and closest > 0:  # w / closest needs no slack
            return min(with_slack, self.squared_norm / closest**2 / 2)
        return with_slack


@dataclass(frozen=True, eq=False, kw_only=True)
class SVMModel(Classifier):
    X: Array  # the training points, less `origin`
    origin: Array
    kernel: Kernel
    machines: tuple[Machine, ...]
    active: int = 0  # the machine that this step updated
    finished: bool = False

    @property
    def automatic(self) -> dict[str, float]:
        return {"gamma": self.kernel.gamma, "C": self.machines[0].C[0]}

    @cached_property
    def support_vectors(self) -> Array:
        """The indices of the training rows whose α is not zero."""
        return np.unique(np.concatenate([m.rows[m.dual.beta != 0] for m in self.machines]))

    @cached_property
    def coefficients(self) -> Array:
        """yᵢαᵢ, shape (support vectors, machines)."""
        beta = np.zeros((len(self.X), len(self.machines)))
        for column, machine in enumerate(self.machines):
            beta[machine.rows, column] = machine.dual.beta
        return np.take(beta, self.support_vectors, axis=0)

    @property
    def weights(self) -> Array | None:
        """Each machine's w, shape (machines, features). Only the linear kernel has one."""
        if self.kernel.name != "linear":
            return None
        beta = self.coefficients.T
        X = self.X[self.support_vectors]
        return without_rounding(beta @ X, np.abs(beta) @ np.abs(X))

    @property
    def intercepts(self) -> Array:
        """Each machine's b."""
        weights = self.weights
        return self._at_origin if weights is None else self._at_origin - weights @ self.origin

    @property
    def _at_origin(self) -> Array:
        return np.asarray([machine.dual.intercept for machine in self.machines])

    @property
    def dual_objective(self) -> float:
        return sum(machine.dual_objective for machine in self.machines)

    @property
    def primal_objective(self) -> float:
        return sum(machine.primal_objective for machine in self.machines)

    def decision_function(self, X: ArrayLike) -> Array:
        """f(x) = Σ αᵢ yᵢ k(xᵢ, x) + b, shape (points, machines)."""
        return np.asarray(self._expansion(as_rows(X) - self.origin) + self._at_origin)

    @cached_property
    def _expansion(self) -> Expansion:
        return Expansion(self.kernel, self.X[self.support_vectors], self.coefficients)

    def scores(self, X: ArrayLike) -> Array:
        """−f and f for two classes. Beyond two, one vote per contest won.

        A class's closest contest, squashed to under half a vote, breaks ties.
        """
        return self.scores_from(self.decision_function(X))

    def scores_from(self, f: Array) -> Array:
        if len(self.machines) == 1:
            return np.hstack([-f, f])
        votes = np.zeros((len(self.classes), len(f)))
        closest = np.full(votes.shape, np.inf)
        for machine, value in zip(self.machines, f.T, strict=True):
            for side, lead in ((machine.positive, value), (machine.negative, -value)):
                votes[side] += lead > 0
                np.minimum(closest[side], lead, out=closest[side])
        return np.asarray(votes + 0.49 * np.tanh(closest)).T


@dataclass(frozen=True, kw_only=True)
class SVM(KernelSettings, Algorithm[SVMModel]):
    """One step is one SMO update. Beyond two classes, every pair gets a machine in turn."""

    margin: str = setting(
        "soft", "Margin", "A hard margin allows no slack: no point may lie inside the margin.",
        choices={"soft": "Soft", "hard": "Hard"},
    )  # fmt: skip
    C: float | None = setting(
        None, "Penalty C",
        "The penalty for each unit of slack. A small C widens the margin. Auto is 1, or more for "
        "a linear kernel on features with tiny values.",
        kind="float", min=1e-24, max=1e24, log=True, slider=(0.01, 1000), none="auto",
        when={"margin": ("soft",)},
    )  # fmt: skip
    tolerance: float = setting(
        1e-3, "Tolerance", "Stop when no KKT condition is violated by more than this.",
        min=1e-9, max=0.1, log=True, advanced=True,
    )  # fmt: skip
    max_updates: int = setting(
        50_000, "Most updates", "The limit on SMO updates for each pair of classes.",
        min=1, max=5_000_000, log=True, advanced=True,
    )  # fmt: skip

    task = Task.CLASSIFY
    takes_start = True
    max_points = 20_000

    def steps(
        self, X: ArrayLike, y: Any = None, rng: Rng | None = None, start: SVMModel | None = None
    ) -> Iterator[SVMModel]:
        X = training_rows(X)
        classes, codes = training_classes(y, len(X))
        kernel = self.kernel_for(X)
        # The linear machine does not depend on the origin, and centering saves its digits.
        origin = X.mean(axis=0) if kernel.name == "linear" else np.zeros(X.shape[1])
        X = X - origin
        hard = self.margin == "hard"
        if start is not None and not _same_labels(start, classes, codes):
            start = None

        machines = []
        solvers = []
        for index, (negative, positive) in enumerate(combinations(range(len(classes)), 2)):
            rows = np.flatnonzero((codes == negative) | (codes == positive))
            signs = np.where(codes[rows] == positive, 1.0, -1.0)
            C = _hard_bound(X[rows], signs, kernel) if hard else self._soft_bound(X, kernel)
            bounds = np.full(len(rows), C)
            beta = np.zeros(len(rows))
            if start is not None and start.machines[index].hard == hard:
                before = start.machines[index]
                still_fits = hard and before.alpha.max() <= C
                beta = before.dual.beta if still_fits else before.dual.beta / before.C * C
            solvers.append(smo(X[rows], signs, kernel, bounds, beta, self.tolerance))
            first = next(solvers[-1])
            machines.append(Machine(negative, positive, rows, signs, bounds, first, hard))

        def model(**state: Any) -> SVMModel:
            return SVMModel(
                classes=classes, X=X, origin=origin, kernel=kernel, machines=tuple(machines),
                **state,
            )  # fmt: skip

        yield model()
        for index in range(len(machines)):
            for dual in islice(solvers.pop(0), self.max_updates):
                machines[index] = machines[index]._replace(dual=dual)
                yield model(active=index)
        yield model(finished=True, notes=self._verdict(X, kernel, machines))

    def _soft_bound(self, X: Array, kernel: Kernel) -> float:
        return self.C or (1 / small_variance(X) if kernel.name == "linear" else 1.0)

    def _verdict(self, X: Array, kernel: Kernel, machines: list[Machine]) -> tuple[str, ...]:
        failed = [m for m in machines if m.hard and m.margins.min() < 0.999 - self.tolerance]
        possible = [kernel_separable(X[m.rows], (m.y > 0).astype(int), kernel) for m in failed]
        if False in possible:
            return (
                "No hard margin exists: this kernel cannot separate the classes. Use a soft one.",
            )
        if failed:
            return (
                f"A hard margin {'exists' if all(possible) else 'may exist'}, but the fit stopped "
                "before reaching it. Standardize, or use a soft margin.",
            )
        if any(m.dual.violation > self.tolerance for m in machines):
            return (limit_note(self.max_updates),)
        return ()


def _hard_bound(X: Array, signs: Array, kernel: Kernel) -> float:
    """A C that stands for infinity. No α exceeds Σα = ‖w‖², which is 1 / margin²."""
    if kernel.name != "linear":
        return HARD_C / float(kernel.diagonal(X).mean())
    margin = least_margin(X, (signs > 0).astype(int))
    return max(HARD_C / spread(X) ** 2, margin**-2 if margin else 0.0)


def _same_labels(start: SVMModel, classes: Array, codes: Array) -> bool:
    """Multipliers are a feasible start only for as many rows, each in the same class."""
    if len(start.X) != len(codes) or not np.array_equal(start.classes, classes):
        return False
    return all(
        np.array_equal(codes[m.rows], np.where(m.y > 0, m.positive, m.negative))
        for m in start.machines
    )
