"""Multidimensional scaling: a map whose distances d match given distances δ.

SMACOF lowers the raw stress Σ (d̂ − d)² by two moves, neither of which can raise it. The Guttman
transform moves the points. Then the targets d̂, a rising function of δ, are refitted to the map.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import Algorithm, Array, Model, Rng, Task, seeded, training_rows
from playground.engine.distances import in_blocks, minkowski_distances
from playground.engine.projection.geodesic import geodesic_distances
from playground.engine.projection.scaling import classical_scaling, principal_coordinates
from playground.engine.settings import setting

KNOTS = 400


def guttman_transform(points: Array, distances: Array, targets: Array) -> Array:
    """Every pair pushes or pulls along the line between them, toward its target distance."""
    from scipy.spatial.distance import squareform

    ratios = squareform(np.divide(targets, distances, out=0 * targets, where=distances > 0))
    return np.asarray((ratios.sum(axis=1)[:, None] * points - ratios @ points) / len(points))


def linear_fit(given: Array, distances: Array) -> Array:
    """The closest a + bδ that neither falls nor goes below zero."""
    from scipy.optimize import nnls

    design = np.column_stack([np.ones(len(given)), given - given.min()])
    return np.asarray(design @ nnls(design, distances)[0])


def power_fit(given: Array, distances: Array, before: float) -> tuple[Array, float]:
    """The closest bδᵖ, and p. It is never worse than with the power `before`."""
    from scipy.optimize import minimize_scalar

    def fitted(power: float) -> Array:
        curve = given**power
        return np.asarray(curve * (curve @ distances) / (curve @ curve))

    def misfit(power: float) -> float:
        return float(((fitted(power) - distances) ** 2).sum())

    power = min(before, float(minimize_scalar(misfit, bounds=(0.05, 8)).x), key=misfit)
    return fitted(power), power


def monotone_fit(given: Array, distances: Array) -> Array:
    """The closest function that never falls. Tied δ may get different values (Kruskal)."""
    from scipy.optimize import isotonic_regression

    order = np.lexsort((distances, given))
    fitted = np.empty(len(given))
    fitted[order] = isotonic_regression(distances[order]).x
    return fitted


@dataclass(frozen=True, eq=False, kw_only=True)
class MDSModel(Model):
    embedding: Array  # (points, 2)
    stress: float | None  # Kruskal's stress-1, √(Σ (d̂ − d)² / Σ d²); None if all d are 0
    raw_stress: float  # Σ (d̂ − d)², with d̂ held to the same sum of squares as δ
    function: Array  # (δ, d̂) at up to KNOTS pairs, by rising δ
    power: float = 1.0
    refitted: bool = False  # whether d̂ differs from δ
    converged: bool = False


@dataclass(frozen=True, kw_only=True)
class MDS(Algorithm[MDSModel]):
    """One step is one iteration of SMACOF. The classical method has a single step."""

    method: str = setting(
        "metric", "Method", "Match inner products, the distances, or only the distances’ order.",
        choices={"classical": "Classical", "metric": "Metric", "ordinal": "Ordinal"},
    )  # fmt: skip
    distances: str = setting(
        "direct", "Distances",
        "Geodesic distances are the shortest paths through a graph of nearest neighbors. With the "
        "classical method, that is Isomap.",
        choices={"direct": "Direct", "geodesic": "Geodesic (Isomap)"},
    )  # fmt: skip
    neighbors: int = setting(
        8, "Neighbors", "How many of its nearest points each point is joined to.",
        min=1, max=200, slider=(1, 30), when={"distances": ("geodesic",)},
    )  # fmt: skip
    transform: str = setting(
        "none", "Fit a function", "Match the distances as given, or a fitted function of them.",
        choices={"none": "None", "linear": "Linear", "power": "Power"},
        when={"method": ("metric",)},
    )  # fmt: skip
    init: str = setting(
        "classical", "Start", "A random start takes more steps, but can end in a local minimum.",
        choices={"classical": "Classical", "random": "Random"},
        when={"method": ("metric", "ordinal")},
    )  # fmt: skip
    max_iterations: int = setting(
        500, "Most iterations", "The limit on iterations.", min=1, max=10_000, log=True,
        advanced=True, when={"method": ("metric", "ordinal")},
    )  # fmt: skip

    task = Task.DESCRIBE
    takes_start = True
    max_points = 5000

    def steps(
        self, X: ArrayLike, y: Any = None, rng: Rng | None = None, start: MDSModel | None = None
    ) -> Iterator[MDSModel]:
        """From the Euclidean distances between X's rows."""
        from scipy.spatial.distance import pdist

        X = training_rows(X, at_least=2)
        if self.distances == "geodesic":
            return self.steps_from_distances(minkowski_distances(X, X), rng, start)
        return self._smacof(pdist(X), len(X), lambda: principal_coordinates(X), rng, start)

    def steps_from_distances(
        self, D: ArrayLike, rng: Rng | None = None, start: MDSModel | None = None
    ) -> Iterator[MDSModel]:
        """From a symmetric matrix."""
        from scipy.spatial.distance import squareform

        matrix = training_rows(D, at_least=2)
        if self.distances == "geodesic":
            matrix = geodesic_distances(matrix, self.neighbors)
        given = squareform(matrix, checks=False)
        return self._smacof(given, len(matrix), lambda: classical_scaling(matrix), rng, start)

    def _smacof(
        self,
        given: Array,
        count: int,
        classical: Callable[[], Array],
        rng: Rng | None,
        start: MDSModel | None,
    ) -> Iterator[MDSModel]:
        """`given` holds a distance for each pair of `count` points."""
        from scipy.spatial.distance import pdist

        unit = float(given.max()) or 1.0
        given /= unit
        ranks = np.linspace(0, len(given) - 1, min(len(given), KNOTS)).astype(int)
        at_knots = np.sort(given)[ranks]
        knots = cache(lambda: np.argsort(given, kind="stable")[ranks])  # only a fitted δ needs them

        def model(points: Array, distances: Array, fitted: Array, **state: Any) -> MDSModel:
            size = distances @ distances
            misfit = _squared_gap(fitted, distances)
            raw = misfit
            values = at_knots
            if fitted is not given:
                raw = _squared_gap(_rescaled(fitted, given), distances)
                values = fitted[knots()]
            function = np.column_stack([at_knots, values])
            return MDSModel(
                embedding=unit * points,
                stress=float(np.sqrt(misfit / size)) if size else None,
                raw_stress=unit**2 * raw,
                function=unit * function[np.lexsort(function.T[::-1])],
                **state,
            )

        if start is not None and len(start.embedding) != count:
            start = None
        if start is not None:
            points = start.embedding / unit
        elif self.init == "random" and self.method != "classical":
            points = seeded(rng).uniform(-0.35, 0.35, (count, 2))
        else:
            points = classical() / unit
        distances = pdist(points)
        fitted = given
        power = 1.0
        solved = self.method == "classical" or not given.any()
        if start is not None or not solved:
            last = model(points, distances, fitted)
            yield last  # the start
        if solved:
            points = classical() / unit
            yield model(points, pdist(points), given, converged=True)
            return

        for iteration in range(1, self.max_iterations + 1):
            points = guttman_transform(points, distances, _rescaled(fitted, given))
            distances = pdist(points)
            fitted, power = self.targets(given, distances, power)
            before = last.raw_stress
            last = model(points, distances, fitted, power=power, refitted=fitted is not given)
            if before - last.raw_stress <= 1e-6 * before + 1e-11 * unit**2 * (given @ given):
                yield replace(last, converged=True)
                return
            limit = f"Stopped at the limit of {iteration} iterations before converging."
            if iteration == self.max_iterations:
                last = replace(last, notes=(limit,))
            yield last  # after one Guttman transform

    def targets(self, given: Array, distances: Array, power: float) -> tuple[Array, float]:
        """d̂ for the map's distances, and the power if that is what is fitted."""
        if self.method == "ordinal":
            return monotone_fit(given, distances), power
        if self.transform == "power":
            return power_fit(given, distances, power)
        return (linear_fit(given, distances) if self.transform == "linear" else given), power


def _squared_gap(a: Array, b: Array) -> float:
    """‖a − b‖², a block at a time so that the differences stay in the cache."""
    gaps = (a[part] - b[part] for part in in_blocks(len(a), 1, 30_000))
    return float(sum(gap @ gap for gap in gaps))


def _rescaled(fitted: Array, given: Array) -> Array:
    """Held to a fixed size, or the map and its targets could shrink to nothing together."""
    if fitted is given:
        return given
    return np.asarray(fitted * np.sqrt((given @ given) / (fitted @ fitted or 1.0)))
