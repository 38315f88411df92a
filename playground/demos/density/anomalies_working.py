"""The working of anomaly detection: the threshold, every score, and one score in full."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from playground.demos.core.kinds.kind import point_table, row_names
from playground.demos.core.memos import per_step
from playground.demos.core.scene import Scene
from playground.demos.shared.unit_words import unit_words
from playground.engine.base import Array
from playground.engine.density import anomalies
from playground.engine.density.isolation import SAMPLE_SIZE
from playground.engine.settings import Settings, setting
from playground.figure.terms import dot, sqrt, term, total
from playground.figure.working import Columns, Line, Working, WorkingTable, matrix_table

AnomalyScene: TypeAlias = Scene[anomalies.AnomalyDetection, anomalies.Detector]


def _threshold_setting(method: str, auto: str, slider: tuple[float, float]) -> Any:
    return setting(
        None, "Threshold", f"A point whose score is above this is an anomaly. Auto is {auto}.",
        kind="float", min=0, max=1e24, slider=slider, none="auto", when={"method": (method,)},
    )  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Thresholds(Settings):
    """Each method's score has its own scale, so each keeps its own threshold."""

    gaussian_threshold: float | None = _threshold_setting(
        "gaussian", "the distance beyond which 1% of a Gaussian lies", (0, 6)
    )
    knn_threshold: float | None = _threshold_setting(
        "knn", "far above the upper quartile of the scores", (0, 5)
    )
    lof_threshold: float | None = _threshold_setting("lof", "2", (1, 5))
    isolation_threshold: float | None = _threshold_setting("isolation", "0.6", (0.3, 0.9))


def threshold_of(scene: AnomalyScene, model: anomalies.Detector) -> float:
    given = getattr(scene.options(Thresholds), f"{model.method}_threshold")
    return model.usual_threshold if given is None else float(given)


def _model_working(scene: AnomalyScene) -> Working:
    model = scene.model
    if isinstance(model, anomalies.GaussianDetector):
        names = scene.data.feature_names
        mean = Line(
            "μ", "Σ x / N", model.mean,
            lambda: [total(column) / len(column) for column in model.X.T],
            f"the mean{unit_words(scene)}",
        )  # fmt: skip
        return Working([mean], [matrix_table("covariance", model.covariance, names, names)])
    if isinstance(model, anomalies.IsolationDetector):
        n = min(len(model.X), SAMPLE_SIZE)
        usual = Line(
            "c(n)", "2 (1 + 1/2 + … + 1/(n − 1)) − 2 (n − 1) / n", model.usual_length,
            lambda: 2 * total(np.arange(1, n), each=lambda i: 1 / i) - 2 * term(n - 1) / n,
            "the average path length in a tree of n points",
        )  # fmt: skip
        return Working([Line("n", "", n, meaning="the points in each tree"), usual])
    assert isinstance(model, anomalies.NeighborDetector)
    return Working([Line("k", "", model.neighbors.k)])


@per_step
def step_working(scene: AnomalyScene) -> Working:
    model = scene.model
    scores = model.training_scores
    threshold = threshold_of(scene, model)
    flagged = int((scores > threshold).sum())

    def columns(rows: Array) -> Columns:
        cells: dict[str, Any] = {}
        if isinstance(model, anomalies.LocalDetector):
            cells = {"k-distance": model.k_distances[rows], "lrd": model.densities[rows]}
        verdicts = ["yes" if score > threshold else "no" for score in scores[rows]]
        return cells | {"score": scores[rows], "anomaly": verdicts}

    lines = [
        Line("threshold", "", threshold),
        Line("highest score", "", float(scores.max())),
        Line("anomalies", "", flagged, meaning="the points whose score is above the threshold"),
        Line(
            "share flagged", "anomalies / N", flagged / len(scores),
            lambda: term(flagged) / len(scores),
        ),
    ]  # fmt: skip
    return _model_working(scene) + Working(lines, [point_table(scene, "scores", columns)])


def row_working(scene: AnomalyScene, X: Array) -> Working:
    model = scene.model
    score = float(model.scores(X)[0])
    if isinstance(model, anomalies.GaussianDetector):
        return _gaussian_row(scene, model, X, score)
    if isinstance(model, anomalies.IsolationDetector):
        return _isolation_row(model, X, score)
    assert isinstance(model, anomalies.DistanceDetector | anomalies.LocalDetector)
    return _neighbors_row(scene, model, X, score)


def _gaussian_row(
    scene: AnomalyScene, model: anomalies.GaussianDetector, X: Array, score: float
) -> Working:
    offset = X[0] - model.mean
    solved = np.linalg.solve(model.covariance, offset)
    lines = [
        Line("x − μ", "", offset, meaning=f"the offset from the mean{unit_words(scene)}"),
        Line("Σ⁻¹(x − μ)", "", solved),
        Line(
            "score", "√((x − μ)ᵀ Σ⁻¹ (x − μ))", score, lambda: sqrt(dot(offset, solved)),
            "the Mahalanobis distance",
        ),
    ]  # fmt: skip
    return Working(lines)


def _isolation_row(model: anomalies.IsolationDetector, X: Array, score: float) -> Working:
    lengths = model.forest.value[model.forest.leaves(X)[:, 0], 0]
    mean = float(lengths.mean())
    lines = [
        Line(
            "mean path length", "Σₜ hₜ(x) / T", mean, lambda: total(lengths) / len(lengths),
            "hₜ is the depth of the leaf in tree t, plus c(the points in that leaf)",
        ),
        Line("c(n)", "", model.usual_length, meaning="the average path length"),
        Line(
            "score", "2^(−mean path length / c(n))", score,
            lambda: term(2) ** (-term(mean) / model.usual_length),
        ),
    ]  # fmt: skip
    paths = WorkingTable("paths", len(lengths), lambda at: {"tree": at + 1, "h(x)": lengths[at]})
    return Working(lines, [paths])


def _neighbors_row(
    scene: AnomalyScene,
    model: anomalies.DistanceDetector | anomalies.LocalDetector,
    X: Array,
    score: float,
) -> Working:
    data = scene.data
    distances, nearest = (each[0] for each in model.neighbors.of(X))
    k = len(nearest)
    cells = {"distance": distances}
    if isinstance(model, anomalies.LocalDetector):
        reaches = np.maximum(distances, model.k_distances[nearest])
        theirs = model.densities[nearest]
        own = float(1 / reaches.mean())
        cells |= {"k-distance": model.k_distances[nearest], "reachability": reaches, "lrd": theirs}
        lines = [
            Line(
                "lrd", "k / Σₒ max(d(x, o), k-distance of o)", own, lambda: k / total(reaches),
                f"the local reachability density, over the neighbors o{unit_words(scene)}",
            ),
            Line("neighbors’ lrd", "Σₒ lrd(o) / k", theirs.mean(), lambda: total(theirs) / k),
            Line(
                "score", "neighbors’ lrd / lrd", score, lambda: term(theirs.mean()) / own,
                "the local outlier factor",
            ),
        ]  # fmt: skip
    else:
        lines = [
            Line(
                "score", "‖x − its k-th nearest neighbor‖", score,
                lambda: sqrt(total(X[0], model.X[nearest[-1]], each=lambda a, b: (a - b) ** 2)),
                f"the k-distance{unit_words(scene)}",
            )
        ]  # fmt: skip

    def columns(rows: Array) -> Columns:
        names = row_names(data, data.train, nearest[rows])
        return {"point": names, **{title: values[rows] for title, values in cells.items()}}

    return Working(lines, [WorkingTable("neighbors", k, columns, data.train.ids[nearest])])
