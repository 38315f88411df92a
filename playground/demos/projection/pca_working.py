"""The working of PCA: the covariance matrix, its eigenvalues and eigenvectors, and the scores."""

from collections.abc import Sequence

import numpy as np

from playground.demos.core.kinds.kind import point_table
from playground.demos.core.scene import AnyScene
from playground.demos.projection.pca_line import direction, in_plane, kept_and_lost, line_angle
from playground.demos.shared.unit_words import unit_words
from playground.engine.base import Array
from playground.figure.terms import Term, term, total
from playground.figure.working import Columns, Line, Working, WorkingTable, matrix_table

SUBSCRIPTS = "₁₂₃₄"  # of the components that get lines. The tables have them all

EIGENVECTOR = "a unit eigenvector of the covariance matrix, whose largest entry is positive"


def _variance(scene: AnyScene, X: Array, along: Array) -> Term:
    scores = (X - scene.model.mean) @ along
    scores[abs(scores) < 1e-14 * abs(scores).max()] = 0  # what rounding leaves of a zero
    return total(scores, each=lambda z: z**2) / int(scene.model.divisor)


def matrix_working(scene: AnyScene, X: Array, features: Sequence[str]) -> Working:
    """X is the analyzed matrix: the training rows, or the sentences' word counts."""
    model = scene.model
    of_points = scene.algorithm.source == "points"
    units = unit_words(scene) if of_points else ""
    divisor = "N" if model.divisor == len(X) else "(N − 1)"
    names = [f"PC{index + 1}" for index in range(len(model.variances))]

    def component(index: int, i: str) -> list[Line]:
        value, vector = model.variances[index], model.components[index]
        return [
            Line(f"v{i}", "", vector, meaning=EIGENVECTOR),
            Line(
                f"λ{i}", f"Σ (v{i}·(x − μ))² / {divisor}", value,
                lambda: _variance(scene, X, vector), f"the variance along v{i}{units}",
            ),
            Line(
                f"share of {names[index]}", f"λ{i} / Σ λ", model.explained_variance_ratio[index],
                lambda: term(value) / total(model.variances), "the explained variance ratio",
            ),
        ]  # fmt: skip

    def covariances(rows: Array) -> Columns:
        centered = X - model.mean
        cells = centered.T @ centered[:, rows] / model.divisor
        return {"": [features[row] for row in rows], **dict(zip(features, cells, strict=True))}

    def scores(rows: Array) -> Columns:
        return dict(zip(names, model.transform(X[rows]).T, strict=True))

    lines = [
        Line(
            "μ", "Σ x / N", model.mean, lambda: [total(column) / len(X) for column in X.T],
            f"the mean{units}",
        )
    ]  # fmt: skip
    for index, i in enumerate(SUBSCRIPTS[: len(names)]):
        lines += component(index, i)
    if in_plane(scene):
        along, across = direction(line_angle(scene) + np.array([0, 90]))
        kept, lost = kept_and_lost(scene)
        lines += [
            Line(
                "variance", f"Σ (u·(x − μ))² / {divisor}", kept, lambda: _variance(scene, X, along),
                f"along the line, whose direction is u{units}",
            ),
            Line(
                "residual", f"Σ (distance to the line)² / {divisor}", lost,
                lambda: _variance(scene, X, across), f"the variance across the line{units}",
            ),
        ]  # fmt: skip
    spectrum = np.column_stack([model.variances, model.explained_variance_ratio])
    tables = [
        WorkingTable("Covariance matrix", len(features), covariances),
        matrix_table("Eigenvalues", spectrum, names, ("λ", "share")),
        matrix_table("Eigenvectors", model.components.T, features, names),
        point_table(scene, "Scores", scores)
        if of_points
        else WorkingTable("Scores", len(X), lambda rows: {"sentence": rows + 1, **scores(rows)}),
    ]
    return Working(lines, tables)


def row_working(scene: AnyScene, X: Array) -> Working:
    model = scene.model
    if scene.algorithm.source != "points":
        return Working()
    scores = model.transform(X, len(SUBSCRIPTS))[0]

    def score(index: int) -> Line:
        def again() -> Term:
            vector = model.components[index]
            return total(vector, X[0], model.mean, each=lambda v, x, mean: v * (x - mean))

        formula = f"v{SUBSCRIPTS[index]}·(x − μ)"
        return Line(f"PC{index + 1}", formula, scores[index], again, f"a score{unit_words(scene)}")

    return Working([score(index) for index in range(len(scores))])
