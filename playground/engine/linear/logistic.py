"""Logistic regression: minimize the mean log loss plus λ‖w‖² or λ‖w‖₁. The intercept is free."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.automatic import one_digit, small_variance
from playground.engine.base import (
    Algorithm,
    Array,
    Classifier,
    Rng,
    Task,
    seeded,
    training_classes,
    training_rows,
)
from playground.engine.basis import Polynomial
from playground.engine.errors import InputError
from playground.engine.log_loss import ALL_ROWS, MOST_NEWTON_STEPS, LogLoss, class_probabilities
from playground.engine.optimizers import (
    BLOWN_UP,
    DescentSettings,
    Iterate,
    Status,
    Update,
    descent_notes,
    line_search,
    quadratic_minimum,
    shuffled_batches,
    soft_threshold,
    status_after,
)
from playground.engine.preprocessing import column_means
from playground.engine.settings import setting

MOST_NEWTON_WEIGHTS = 2500
FLAT, FLAT_FOR_SGD = 2e-8, 6e-5  # a descent stops once the gradient's steepness is below this
SEPARABLE = (
    "Separable data has no finite optimum: larger weights always lower the loss. "
    "Add a penalty to get one."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class LogisticModel(Classifier):
    basis: Polynomial
    means: Array  # of the basis's features, which are centered: weight 0 is the score there
    weights: Array  # (1, 1 + terms) for two classes, else (classes, 1 + terms)
    objective: LogLoss
    loss: float
    status: Status
    learning_rate: float | None = None  # of a descent
    batch: Array | None = None  # the rows that a step of SGD looked at
    update: Update | None = None

    @property
    def automatic(self) -> dict[str, float]:
        rate = {"learning_rate": self.learning_rate} if self.learning_rate else {}
        return {"penalty": self.objective.penalty, **rate}

    @property
    def optimum(self) -> Array | None:
        """Where the run is heading, if that is known. It is for pictures, and no loop reads it."""
        if self.learning_rate is None:
            return self.weights if self.status in ("converged", "limit") else None
        if self.weights.size > MOST_NEWTON_WEIGHTS:
            return None
        return self.objective.newton_path[-1].weights.reshape(self.weights.shape)

    def decision_function(self, X: ArrayLike) -> Array:
        """The log-odds of the second class, or each class's score; shape (points, vectors)."""
        features = self.basis.features(X) - self.means
        return np.asarray(features @ self.weights[:, 1:].T + self.weights[:, 0])

    def logits(self, X: ArrayLike) -> Array:
        z = self.decision_function(X)
        return np.hstack([np.zeros_like(z), z]) if z.shape[1] == 1 else z

    def probabilities(self, X: ArrayLike) -> Array:
        return class_probabilities(self.decision_function(X))

    @property
    def uncentered(self) -> Array:
        """The weights of `basis.design`."""
        intercepts = self.weights[:, 0] - self.weights[:, 1:] @ self.means
        if len(intercepts) > 1:
            intercepts -= intercepts.mean()  # softmax ignores what all its scores share
        return np.column_stack([intercepts, self.weights[:, 1:]])

    @property
    def intercepts(self) -> Array:
        return self.basis.expanded(self.uncentered)[:, 0]

    @property
    def coefficients(self) -> Array:
        """Of the plain powers of X, shape (vectors, terms)."""
        return self.basis.expanded(self.uncentered)[:, 1:]


@dataclass(frozen=True, kw_only=True)
class _Problem(Algorithm[LogisticModel]):
    degree: int = setting(
        1, "Degree", "Add the products of up to this many features, which bends the boundary.",
        min=1, max=8,
    )  # fmt: skip
    penalty: float | None = setting(
        None, "Penalty λ",
        "The regularization strength. Auto is 0.01, or less for features with tiny values.",
        kind="float", min=0, max=1e6, log=True, slider=(1e-5, 10), none="auto",
    )  # fmt: skip
    norm: str = setting(
        "l2", "Norm", "L2 shrinks every weight. L1 sets some to exactly zero.",
        choices={"l2": "L2", "l1": "L1"},
    )  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class LogisticRegression(DescentSettings, _Problem):
    """One step is one update of the weights, which start at zero."""

    optimizer: str = setting(
        "newton", "Optimizer",
        "Newton’s method uses the Hessian. Stochastic gradient descent (SGD) uses a small batch "
        "of points for each step.",
        choices={"newton": "Newton", "gradient-descent": "Gradient descent", "sgd": "SGD"},
    )  # fmt: skip
    batch_size: int = setting(
        8, "Batch size", "How many points each step of SGD looks at.",
        min=1, max=1024, log=True, when={"optimizer": ("sgd",)},
    )  # fmt: skip

    task = Task.CLASSIFY
    takes_start = True
    takes_weights = True

    def steps(
        self,
        X: ArrayLike,
        y: Any = None,
        rng: Rng | None = None,
        start: LogisticModel | None = None,
        weights: ArrayLike | None = None,
    ) -> Iterator[LogisticModel]:
        first = self._first_model(training_rows(X), y, start, weights)
        yield first  # the starting weights
        if self.optimizer == "newton":
            yield from self._newtons_method(first)
        else:
            yield from self._gradient_descent(first, seeded(rng))

    def _newtons_method(self, model: LogisticModel) -> Iterator[LogisticModel]:
        """w ← w − H⁻¹ ∇L, which is also called iteratively reweighted least squares."""
        loss = model.objective
        for steps_left in reversed(range(MOST_NEWTON_STEPS)):
            w = model.weights.ravel()
            p = class_probabilities(loss.logits(w))  # σ(Φw), or its softmax
            errors = p - loss.targets
            gradient = loss.gradient_from(errors, w)  # Φᵀ(p − y)/N + 2λw
            if loss.is_wide:
                step = loss.wide_newton_step(p, gradient, w)
            else:
                hessian = loss.hessian_from(p)  # Φᵀ diag(p(1 − p)) Φ/N + 2λI
                step = quadratic_minimum(hessian, gradient, loss.l1, w) - w  # −H⁻¹ ∇L, but for L1
            update = Update(w, gradient)
            # w ← w + step, halved until `loss.value` falls. So change that with its gradient.
            w, value, status = line_search(loss, Iterate(w, model.loss), step, gradient)
            if status == "running" and not steps_left:
                status = "limit"
            model = _after_step(model, w, value, status, update)
            yield model  # after one Newton step
            if status != "running":
                return

    def _gradient_descent(self, model: LogisticModel, rng: Rng) -> Iterator[LogisticModel]:
        """w ← w − η ∇L, until the gradient vanishes. SGD estimates ∇L from a batch of rows."""
        assert model.learning_rate
        loss = model.objective
        rate = model.learning_rate
        stochastic = self.optimizer == "sgd"
        batches = shuffled_batches(len(loss.design), self.batch_size, rng)
        ceiling = BLOWN_UP * max(model.loss, FLAT)
        w = model.weights.ravel()
        for t in range(self.max_steps):
            batch = next(batches) if stochastic else None
            rows = ALL_ROWS if batch is None else batch
            eta = rate / (1 + t / 100) if stochastic else rate
            with np.errstate(over="ignore", invalid="ignore"):
                p = class_probabilities(loss.logits(w, rows))  # σ(Φw), or its softmax
                errors = p - loss.targets[rows]
                gradient = loss.gradient_from(errors, w, rows)  # Φᵀ(p − y)/N + 2λw
                update = Update(w, gradient, eta)
                w = w - eta * gradient
                w = soft_threshold(w, eta * loss.l1)  # the step of an L1 penalty
                value = loss.value(w)
            if not value <= ceiling:
                yield replace(model, status="diverged", notes=descent_notes("diverged"))
                return
            if stochastic:  # one batch cannot tell that the whole loss is flat
                flat = loss.steepness(loss.gradient(w), w) <= FLAT_FOR_SGD
            else:
                steepness = loss.steepness(gradient, model.weights.ravel())
                flat = steepness <= FLAT and value <= model.loss + FLAT
            status = status_after(flat, self.max_steps - t - 1)
            model = _after_step(model, w, value, status, update, batch)
            yield model  # after one step against the gradient
            if flat:
                return

    def _first_model(
        self, X: Array, y: Any, start: LogisticModel | None, weights: ArrayLike | None
    ) -> LogisticModel:
        classes, codes = training_classes(y, len(X))
        penalty = self._penalty_for(X)
        basis = Polynomial.of(X, self.degree, normalized=self.degree > 1 and not penalty)
        design = basis.design(X)
        means = column_means(design[:, 1:])
        design[:, 1:] -= means
        shares = _shares(weights, len(X))
        loss = LogLoss(design, codes, len(classes), shares, penalty, self.norm)

        if start is not None and not _same_terms(start, classes, basis):
            start = None
        w = np.zeros(loss.shape)
        if start is not None and np.array_equal(start.means, means):
            w = start.weights
        elif start is not None:  # the same scores, in the features of the moved points
            w = np.linalg.lstsq(design, start.decision_function(X))[0].T
        unknowns = len(w) * (len(X) + 1) if loss.is_wide else w.size
        rate = None
        if self.optimizer != "newton":
            rate = self.learning_rate or 1 / loss.greatest_curvature()
        elif unknowns > MOST_NEWTON_WEIGHTS:
            raise InputError(
                f"Newton’s method takes at most {MOST_NEWTON_WEIGHTS:,} weights, and this model "
                f"has {w.size:,}. Set the optimizer to gradient-descent."
            )
        return LogisticModel(
            classes=classes, basis=basis, means=means, objective=loss, weights=w,
            loss=loss.value(w.ravel()), status="start", learning_rate=rate,
        )  # fmt: skip

    def _penalty_for(self, X: Array) -> float:
        if self.penalty is not None:
            return self.penalty
        return one_digit(0.01 * small_variance(X) ** (1 if self.norm == "l2" else 0.5))


def _after_step(
    before: LogisticModel,
    w: Array,
    loss: float,
    status: Status,
    update: Update,
    batch: Array | None = None,
) -> LogisticModel:
    unbounded = status != "running" and _has_no_optimum(before, Iterate(w, loss))
    notes = (SEPARABLE,) if unbounded else descent_notes(status)
    weights = w.reshape(before.weights.shape)
    return replace(
        before, weights=weights, loss=loss, status=status, update=update, batch=batch, notes=notes
    )


def _has_no_optimum(before: LogisticModel, last: Iterate) -> bool:
    """Near a finite optimum Newton's steps vanish. Without one, each adds 1 to a score."""
    loss = before.objective
    if loss.penalty or before.weights.size > MOST_NEWTON_WEIGHTS:
        return False
    previous = before.weights.ravel()
    if before.learning_rate:  # a descent is too slow to show it
        previous = loss.newton_path[-2].weights
        last = loss.newton_path[-1]
    change = loss.logits(last.weights - previous)
    moved = np.ptp(change, axis=1) if loss.classes > 2 else np.abs(change[:, 0])
    return bool(moved[loss.shares > 0].max() > 0.2 or last.loss < 1e-8)


def _same_terms(start: LogisticModel, classes: Array, basis: Polynomial) -> bool:
    return np.array_equal(start.classes, classes) and start.basis.terms == basis.terms


def _shares(weights: ArrayLike | None, rows: int) -> Array:
    given = np.ones(rows) if weights is None else np.asarray(weights, dtype=float)
    if given.shape != (rows,) or not (given >= 0).all() or not 0 < given.sum() < np.inf:
        raise InputError(
            f"Give one weight for each of the {rows} points: none negative, not all 0."
        )
    return np.asarray(given / given.sum())
