"""A mixture of Gaussians, p(x) = Σₖ πₖ N(x; μₖ, Σₖ), fitted by expectation–maximization.

E: each component takes responsibility for each point, rᵢₖ ∝ πₖ N(xᵢ; μₖ, Σₖ).
M: each component becomes the Gaussian fit to the points, weighted by its responsibilities.
Neither can lower the log-likelihood.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from playground.engine import gaussians
from playground.engine.base import (
    Algorithm,
    Array,
    Model,
    Rng,
    Task,
    as_rows,
    seeded,
    training_rows,
)
from playground.engine.clustering.kmeans import KMeans
from playground.engine.clustering.starts import StartSettings, limit_note, rows_for
from playground.engine.errors import InputError
from playground.engine.settings import setting

UPRIGHT = ("diagonal", "spherical")  # the kinds of covariance that are kept as their diagonals
COLLAPSED = (
    "A component collapsed onto points with no spread in some direction, where the likelihood "
    "has no maximum. Its variance is held at a floor."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class MixtureModel(Model):
    weights: Array  # (k,)
    means: Array  # (k, features)
    spreads: Array  # the covariances, or only their diagonals, shape (k, features), if upright
    covariance: str
    phase: Literal["start", "expect", "maximize"] = "start"
    responsibilities: Array  # (points, k), from the latest E step; all 0 before the first
    log_likelihood: float = 0.0  # of the training points, under these parameters
    converged: bool = False
    collapsed: bool = False

    @property
    def labels(self) -> Array:
        taken = self.responsibilities
        return np.full(len(taken), -1) if self.phase == "start" else taken.argmax(axis=1)

    @property
    def covariances(self) -> Array:
        """Shape (k, features, features), whatever their kind."""
        if self.spreads.ndim == 3:
            return self.spreads
        return np.asarray(self.spreads[:, None] * np.eye(self.means.shape[1]))

    @property
    def parameters(self) -> int:
        """How many numbers are free."""
        k, d = self.means.shape
        full = d * (d + 1) // 2
        shapes = {"full": k * full, "tied": full, "diagonal": k * d, "spherical": k}
        return int(k - 1 + k * d + shapes[self.covariance])

    def log_joint(self, X: ArrayLike) -> Array:
        """ln πₖ N(x; μₖ, Σₖ), shape (points, k)."""
        if self.spreads.ndim == 2:
            logs = gaussians.diagonal_log_densities(as_rows(X), self.means, self.spreads)
        else:
            logs = gaussians.log_densities(as_rows(X), self.means, gaussians.whitener(self.spreads))
        return np.asarray(logs + np.log(self.weights))

    def probabilities(self, X: ArrayLike) -> Array:
        return gaussians.posterior(self.log_joint(X))[0]

    def log_density(self, X: ArrayLike) -> Array:
        return gaussians.log_evidence(self.log_joint(X))

    def predict(self, X: ArrayLike) -> Array:
        return np.asarray(self.log_joint(X).argmax(axis=1))

    def criteria(self, X: ArrayLike, log_unit: float = 0.0) -> dict[str, float]:
        """The log-likelihood of these points, and AIC and BIC, which charge for parameters.

        If the points were rescaled, `log_unit` is ln of a unit cube's volume in the old units.
        """
        densities = self.log_density(X) - log_unit
        total = float(densities.sum())
        return {
            "log_likelihood": total,
            "aic": 2 * self.parameters - 2 * total,
            "bic": self.parameters * float(np.log(len(densities))) - 2 * total,
        }


def expectation(log_joint: Array, log_density: Array) -> Array:
    """The responsibilities rᵢₖ = πₖ N(xᵢ; μₖ, Σₖ) / p(xᵢ), from the logarithms of both parts."""
    logs = log_joint - log_density[:, None]
    return np.asarray(np.exp(np.maximum(logs, -700.0)))  # never 0, so no component is empty


def maximization(X: Array, responsibilities: Array, kind: str) -> tuple[Array, Array, Array]:
    """πₖ = Σᵢ rᵢₖ / N, and the mean μₖ and covariance Σₖ of the points, weighted by rᵢₖ."""
    weights = responsibilities.sum(axis=0) / len(X)
    fit = gaussians.means_and_variances if kind in UPRIGHT else gaussians.means_and_covariances
    means, spreads = fit(X, responsibilities)
    if kind == "tied":
        spreads[:] = np.tensordot(weights, spreads, axes=1)
    elif kind == "spherical":
        spreads[:] = spreads.mean(axis=1, keepdims=True)
    return weights, means, spreads


def _floored(spreads: Array, units: Array, kind: str) -> tuple[Array, bool]:
    """The spreads with no variance under the floor, and whether any had to be raised."""
    if kind in UPRIGHT:
        widest = (spreads / units**2).max(axis=1, keepdims=True)
        floors = np.maximum(gaussians.FLOOR, gaussians.CONDITION * widest) * units**2
        return np.maximum(spreads, floors), bool((spreads < floors).any())
    if len(units) <= 10:  # for small ones, this look at all of them is quicker
        variances = np.linalg.eigvalsh(spreads / units / units[:, None])
        if variances.min() > 2 * max(gaussians.FLOOR, gaussians.CONDITION * variances.max()):
            return spreads, False
    if kind == "tied":
        shared, collapsed = gaussians.floored(spreads[0], units)
        return np.broadcast_to(shared, spreads.shape), collapsed
    floored, raised = zip(*(gaussians.floored(each, units) for each in spreads), strict=True)
    return np.array(floored), any(raised)


@dataclass(frozen=True, kw_only=True)
class GaussianMixture(StartSettings, Algorithm[MixtureModel]):
    """One step is an E or an M. With restarts, the steps are those of the best run."""

    k: int = setting(2, "Components k", "How many Gaussians to mix.", min=1, max=20)
    variances: tuple[tuple[float, ...], ...] = setting(
        (), "Starting variances",
        "A row for each component, like 4; 4, in the units of the centers. A row has one variance "
        "for each feature, or one for all of them.",
        kind="matrix", min=0, max=1e200, when={"init": ("manual",)},
    )  # fmt: skip
    weights: tuple[float, ...] = setting(
        (), "Starting weights",
        "One for each component, like 0.3, 0.7. They are divided by their sum. Left out, they "
        "are equal.",
        kind="numbers", min=0, max=1e100, when={"init": ("manual",)},
    )  # fmt: skip
    covariance: str = setting(
        "full", "Covariance",
        "Each component has its own full matrix, all share one (tied), the features are "
        "uncorrelated (diagonal), or they also have equal variances (spherical).",
        choices={"full": "Full", "tied": "Tied", "diagonal": "Diagonal", "spherical": "Spherical"},
    )  # fmt: skip
    restarts: int = setting(
        3, "Restarts", "How many starts to try. Every second one is first improved by k-means.",
        min=1, max=100, log=True, when={"init": ("random", "k-means++")},
    )  # fmt: skip
    tolerance: float = setting(
        1e-6, "Tolerance", "Stop when a round gains less log-likelihood than this per point.",
        min=1e-12, max=0.1, log=True, advanced=True,
    )  # fmt: skip
    max_iterations: int = setting(
        500, "Most iterations", "The limit on rounds of E and M.",
        min=1, max=10_000, log=True, advanced=True,
    )  # fmt: skip

    task = Task.CLUSTER
    takes_start = True
    starts = ("centers", "variances", "weights")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, typed in (("variance", self.variances), ("weight", self.weights)):
            for place, value in enumerate(np.ravel(typed), 1):
                if value < 1e-100:
                    raise InputError(f"Starting {name} {place} is {value:g}. Make it larger.")

    def steps(
        self, X: ArrayLike, y: Any = None, rng: Rng | None = None, start: MixtureModel | None = None
    ) -> Iterator[MixtureModel]:
        # Column by column in memory, as arithmetic along short rows is slow.
        X = np.asfortranarray(training_rows(X))
        rng = seeded(rng)
        units = gaussians.column_units(X)
        floor_units = gaussians.floor_units(X)
        if self.covariance == "spherical":
            units = np.full_like(units, np.sqrt(np.mean(units**2)))
            floor_units = np.full_like(units, floor_units.min())
        if (
            start is None
            or start.covariance != self.covariance
            or not self.can_start_from(start.means.shape, X)
        ):
            tries = 1 if self.init == "manual" else self.restarts
            starts = [self._start(X, units, rng, refined=turn % 2 == 1) for turn in range(tries)]
            start = starts[0] if tries == 1 else self._best(X, floor_units, starts)
        yield from self._em(X, floor_units, start)

    def _start(self, X: Array, units: Array, rng: Rng, refined: bool) -> MixtureModel:
        """Upright components, equal unless typed, with means spread out in standardized units."""
        origin, unit = (0.0, 1.0) if self.by_hand else (X[0], units)
        centers, notes = self.starting_centers((X - origin) / unit, rng)
        k = len(centers)
        if refined:
            lloyd = KMeans(k=k, init="manual", centers=centers.tolist())
            centers = lloyd.fit((X - origin) / unit).centers
        weights = np.ones(k)
        variances = np.tile(units**2 / k ** (2 if refined else 1), (k, 1))
        if self.init == "manual" and self.weights:
            weights = self.one_each("weights", np.array(self.weights))[:k]
        if self.init == "manual" and self.variances:
            variances = self._typed_variances(X)[:k]
        return MixtureModel(
            weights=weights / weights.sum(),
            means=origin + centers * unit,
            spreads=variances,
            covariance=self.covariance,
            responsibilities=np.zeros((len(X), k)),
            notes=notes,
        )

    def _typed_variances(self, X: Array) -> Array:
        """Shape (k, features)."""
        typed = self.one_each("variances", rows_for(self.variances, X))
        if typed.shape[1] not in (1, X.shape[1]):
            raise InputError(
                f"A row of the starting variances has {typed.shape[1]} numbers. Give one for each "
                f"feature, which makes {X.shape[1]}, or one for all."
            )
        if self.covariance == "tied" and (typed != typed[0]).any():
            raise InputError("With a tied covariance, all rows of starting variances must agree.")
        if self.covariance == "spherical" and (typed != typed[:, :1]).any():
            raise InputError("With spherical covariances, give one starting variance in each row.")
        return np.broadcast_to(typed, (self.k, X.shape[1]))

    def _best(self, X: Array, units: Array, starts: list[MixtureModel]) -> MixtureModel:
        """A collapsed run owes its likelihood to the floor, so it wins only if all collapse."""
        # Most iterations go into the last digits, which ranking the runs does not need.
        rough = replace(self, tolerance=max(self.tolerance, min(100 * self.tolerance, 1e-4)))
        ends = [deque(rough._em(X, units, start), maxlen=1)[0] for start in starts]
        sound = np.array([not end.collapsed for end in ends])
        scores = np.where(sound | ~sound.any(), [end.log_likelihood for end in ends], -np.inf)
        return starts[int(np.argmax(scores >= scores.max() - rough.tolerance * len(X)))]

    def _em(self, X: Array, units: Array, model: MixtureModel) -> Iterator[MixtureModel]:
        notes = self.notes_for(len(model.means))
        log_joint = model.log_joint(X)
        log_density = gaussians.log_evidence(log_joint)
        model = replace(
            model, phase="start", responsibilities=np.zeros_like(log_joint),
            log_likelihood=float(log_density.sum()), converged=False, collapsed=False, notes=notes,
        )  # fmt: skip
        yield model
        gain = np.inf
        for iteration in range(self.max_iterations + 1):
            responsibilities = expectation(log_joint, log_density)
            converged = gain < self.tolerance * len(X)
            model = replace(
                model, phase="expect", responsibilities=responsibilities, converged=converged
            )
            if not converged and iteration == self.max_iterations:
                model = replace(model, notes=(*model.notes, limit_note(iteration)))
            yield model
            if converged or iteration == self.max_iterations:
                return

            weights, means, spreads = maximization(X, responsibilities, self.covariance)
            spreads, collapsed = _floored(spreads, units, self.covariance)
            model = replace(model, weights=weights, means=means, spreads=spreads)
            log_joint = model.log_joint(X)
            log_density = gaussians.log_evidence(log_joint)
            log_likelihood = float(log_density.sum())
            gain = abs(log_likelihood - model.log_likelihood)
            model = replace(
                model, phase="maximize", log_likelihood=log_likelihood, collapsed=collapsed,
                notes=(*notes, COLLAPSED) if collapsed else notes,
            )  # fmt: skip
            yield model
