"""Anomaly detection: a score over the plane, a threshold on it, and what each method misses."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from playground.demos.core.declare import Example, Explanation, panel
from playground.demos.core.demo import Demo
from playground.demos.core.kinds.canvas import point_size, query_point, rings, row_slots
from playground.demos.core.layers import Depth, layer
from playground.demos.core.memos import per_step
from playground.demos.core.problem import Rows
from playground.demos.core.scene import Fit, Fitted
from playground.demos.density.anomalies_working import (
    AnomalyScene,
    Thresholds,
    row_working,
    step_working,
    threshold_of,
)
from playground.demos.density.shading import shading
from playground.demos.ensembles.grid import trees_grid
from playground.demos.shared.density_grid import grid_spacing, is_plane
from playground.engine.base import Array, Task, spread
from playground.engine.density import anomalies
from playground.engine.density.anomalies import METHODS, AnomalyDetection, Detector
from playground.figure.contours import contour_lines
from playground.figure.edits import DragSettings, SetSettings
from playground.figure.marks import Handles, Lines, Mark, Points, Segments, curve
from playground.figure.panels import CANVAS, Answer, Axis, Panel, Plot, Stats, Table
from playground.figure.text import count, number
from playground.figure.viewport import grid_points, padded
from playground.figure.working import Working

SCORE_NAMES = {
    "gaussian": "Mahalanobis distance",
    "knn": "k-distance",
    "lof": "local outlier factor",
    "isolation": "isolation score",
}
SHORT_NAMES = ("Gaussian", "k-NN", "LOF", "Forest")
NOT_ITS_OWN_NEIGHBOR = (
    "A point is a neighbor of the places around it, but not of itself. "
    "So an anomaly can lie on the normal side of the line."
)
PREVIEW_TREES = 25


@per_step
def _grid(scene: AnomalyScene) -> tuple[Array, Array, Array]:
    """xs, ys and the scores there."""
    model, data = scene.model, scene.data
    if isinstance(model, anomalies.IsolationDetector):
        pixels = 8 if scene.preview else 2
        xs, ys = scene.view.xs(pixels), scene.view.ys(pixels)
        if (totals := trees_grid(data, model.forest, xs, ys)) is not None:
            return xs, ys, model.of_total(totals[0, :, :, 0])
    spacing = grid_spacing(scene, 24 if scene.preview else 4)
    xs, ys = scene.view.xs(spacing), scene.view.ys(spacing)
    return xs, ys, model.scores(data.to_model(grid_points(xs, ys))).reshape(len(ys), len(xs))


def _first_tree_cuts(scene: AnomalyScene, model: anomalies.IsolationDetector) -> Segments:
    """Each cut, across the rectangle of its node."""
    data, forest = scene.data, model.forest
    starts, ends = [], []
    boxes = [(0, np.reshape(scene.view.rect, (2, 2)))]
    for node, box in boxes:  # which grows as nodes split
        if np.isinf(forest.edge[node]):
            continue
        axis = int(np.abs(data.shadow[:, forest.feature[node]]).argmax())
        cut = data.to_canvas(np.full((1, 2), forest.edge[node]))[0, axis]
        below, above = box.copy(), box.copy()
        below[1, axis] = above[0, axis] = np.clip(cut, *box[:, axis])
        starts.append(above[0])
        ends.append(below[1])
        boxes += [(forest.left[node], below), (forest.left[node] + 1, above)]
    start, end = np.reshape([starts, ends], (2, -1, 2))
    return Segments("cuts", start, end, "muted", alpha=0.7, label="first tree")


def _asked_about(scene: AnomalyScene, xy: Array) -> tuple[Array, Array, str]:
    """The row, its place and its name. On a point it is that point, which is not its neighbor."""
    data = scene.data
    gaps = np.hypot(*((data.train.xy - xy) / scene.view.pixel).T)
    index = int(gaps.argmin())
    if not data.sliced and gaps[index] <= point_size(data) / 2 + 2:
        return data.train.X[[index]], data.train.xy[index], "This point"
    return data.to_model(xy[None]), xy, "A point here"


class AnomaliesDemo(Demo[AnomalyDetection, Detector]):
    id = "anomalies"
    title = "Anomaly detection"
    algorithm = AnomalyDetection
    options = Thresholds
    example = Example("outliers")
    first_panels = ("scores", "methods")
    pace = 1.0
    explanation = Explanation(
        "Each method gives a point a score, and calls it an anomaly if the score is above a "
        "threshold. None uses the classes. The Gaussian is fitted by maximum likelihood, and "
        "scores by the Mahalanobis distance. The k-NN score is the distance to the k-th nearest "
        "neighbor. The local outlier factor (LOF) compares a point’s density with that of its "
        "neighbors, so it adapts to dense and sparse clusters. An isolation forest cuts the "
        "points at random, and an anomaly is alone after few cuts.",
        r"d^2 = (x - \mu)^T \Sigma^{-1} (x - \mu)"
        "\n"
        r"\text{LOF} = \frac{\text{mean}_o \, \text{lrd}(o)}{\text{lrd}(x)}"
        "\n"
        r"s = 2^{-h(x) / c(n)}",
        (
            "Choose Gaussian. It misses the point between the clusters, which is near the mean.",
            "The k-NN distance misses the local anomaly, as the sparse cluster’s points are just "
            "as alone. So does the isolation forest, whose cuts cannot follow a diagonal.",
            "With the local outlier factor, lower k to 3. The group of five now looks normal.",
        ),
        symbols={
            "x": "the point that is scored",
            "d": "its Mahalanobis distance",
            "μ, Σ": "the mean and the covariance matrix",
            "o": "one of the k nearest neighbors of x",
            "lrd": "the local reachability density: about 1 over the distance to the neighbors",
            "s": "the isolation score",
            "h(x)": "the mean number of cuts that isolate x",
            "c(n)": "the average of that number among n points",
        },
        also_called=(
            "outlier detection", "novelty detection", "LOF", "local outlier factor",
            "isolation forest", "Mahalanobis distance", "k-NN distance",
        ),
    )  # fmt: skip

    def preview(
        self,
        fit: Fit[AnomalyDetection],
        newest: Fitted[AnomalyDetection, Detector],
        exact: Fitted[AnomalyDetection, Detector] | None,
    ) -> Callable[[], Iterator[Detector]] | None:
        """A smaller forest, fully grown."""
        if fit.algorithm.method != "isolation" or fit.algorithm.trees <= PREVIEW_TREES:
            return None
        smaller = replace(fit.algorithm, trees=PREVIEW_TREES)
        return lambda: iter([smaller.fit(**fit.arguments(smaller))])

    @layer("scores", Depth.FIELD)
    def shaded_scores(self, scene: AnomalyScene) -> list[Mark]:
        """Darkest at the lowest score, and fading through the threshold."""
        xs, ys, scores = _grid(scene)
        lowest = float(scene.model.training_scores.min())
        room = max(step_working(scene)["threshold"] - lowest, 1e-3 * lowest) or 1.0
        return [shading(xs, ys, 0.55 * np.clip(1 - (scores - lowest) / (1.6 * room), 0, 1), True)]

    @layer("threshold", Depth.FIT)
    def threshold(self, scene: AnomalyScene) -> list[Mark]:
        line = contour_lines(*_grid(scene), [step_working(scene)["threshold"]])
        name = SCORE_NAMES[scene.model.method]
        return [Lines("threshold", line, "ink", 1.6, label=f"threshold of the {name}")]

    @layer("cuts")
    def cuts(self, scene: AnomalyScene) -> list[Mark]:
        model = scene.model
        drawn = is_plane(scene.data) and not scene.preview
        if isinstance(model, anomalies.IsolationDetector) and drawn:
            return [_first_tree_cuts(scene, model)]
        return []

    @layer("anomalies", Depth.MISTAKES)
    def flagged(self, scene: AnomalyScene) -> list[Mark]:
        data, model = scene.data, scene.model
        threshold = step_working(scene)["threshold"]
        ring = rings("anomalies", data, model.training_scores > threshold, "warn", "anomaly")
        if not len(data.test):
            return [ring]
        held = model.predict(data.test.X, threshold)
        places, ids = data.test.xy[held], data.test.ids[held]
        return [ring, replace(ring, key="test anomalies", xy=places, rows=ids, label="")]

    def stats(self, scene: AnomalyScene) -> Stats:
        working = step_working(scene)
        flagged = f"{working['anomalies']:,}"
        return ("anomalies", flagged), ("threshold", number(working["threshold"]))

    def working(self, scene: AnomalyScene) -> Working:
        return step_working(scene)

    def query_working(self, scene: AnomalyScene, X: Array) -> Working:
        return row_working(scene, X)

    def notes(self, scene: AnomalyScene) -> tuple[str, ...]:
        model, threshold = scene.model, step_working(scene)["threshold"]
        if scene.preview or not isinstance(model, anomalies.NeighborDetector):
            return model.notes
        beside = model.X[model.training_scores > threshold] + 1e-6 * spread(model.X)
        if not len(beside) or model.predict(beside, threshold).all():
            return model.notes
        return (*model.notes, NOT_ITS_OWN_NEIGHBOR)

    def caption(self, scene: AnomalyScene) -> str:
        model, working = scene.model, step_working(scene)
        text = (
            f"The {SCORE_NAMES[model.method]} is above {number(working['threshold'])} for "
            f"{working['anomalies']:,} of {count(len(model.X), 'point')}."
        )
        if isinstance(model, anomalies.IsolationDetector):
            return f"Each tree has {count(model.forest.depth, 'level')} of random cuts. {text}"
        return f"{text} The highest is {number(working['highest score'])}."

    def why(self, scene: AnomalyScene, xy: Array) -> Answer:
        model, data = scene.model, scene.data
        X, xy, subject = _asked_about(scene, xy)
        working = row_working(scene, X)
        threshold = step_working(scene)["threshold"]
        ends = np.empty((0, 2))
        if isinstance(model, anomalies.GaussianDetector):
            reason = "That is its distance from the mean, in standard deviations."
            ends = data.to_canvas(model.mean[None])
        elif isinstance(model, anomalies.IsolationDetector):
            reason = (
                f"It takes {number(working['mean path length'])} cuts on average to isolate it, "
                f"and {number(working['c(n)'])} is usual."
            )
        else:
            assert isinstance(model, anomalies.NeighborDetector)
            ends = data.train.xy[model.neighbors.of(X)[1][0]]
            reason = f"That is the distance to the farthest of its {count(len(ends), 'neighbor')}."
            if isinstance(model, anomalies.LocalDetector):
                theirs = number(working["neighbors’ lrd"])
                reason = f"Its density is {number(working['lrd'])}, and its neighbors’ is {theirs}."
        verdict = "is an anomaly" if working["score"] > threshold else "is normal"
        sentence = (
            f"{subject} {verdict}: its {SCORE_NAMES[model.method]} is {number(working['score'])}, "
            f"and the threshold is {number(threshold)}. {reason}"
        )
        links = Segments("links", np.tile(xy, (len(ends), 1)), ends, "ink", 1.2, alpha=0.7)
        return Answer(sentence, marks={CANVAS: [links, query_point(xy)]})

    @panel("Scores in order")
    def scores(self, scene: AnomalyScene) -> Panel:
        model, data = scene.model, scene.data
        threshold = step_working(scene)["threshold"]
        order = np.argsort(model.training_scores, kind="stable")
        xy = curve(np.arange(1, len(order) + 1), model.training_scores[order])
        slots = row_slots(data, data.train)[order]
        drag = DragSettings(y=f"{model.method}_threshold")
        marks = [
            Points("scores", xy, slots, slots, 6, rows=data.train.ids[order]),
            Handles("threshold", np.array([[0, threshold]]), (drag,), "warn", 11, "horizontal"),
        ]
        # The range does not follow a dragged threshold, which would run away from the hand.
        span = padded(np.append(xy[:, 1], model.usual_threshold), 0.12)
        return Plot(marks, Axis("rank", whole=True), Axis("score", span))

    @panel("Flagged by each method", span=2)
    def methods(self, scene: AnomalyScene) -> Iterator[Panel | None]:
        data = scene.data
        groups = {name: data.train.y == index for index, name in enumerate(data.classes)}
        groups = {name: rows for name, rows in groups.items() if rows.any()}
        groups = groups or {"all points": np.ones(len(data.train), dtype=bool)}
        sizes = np.array([rows.sum() for rows in groups.values()])
        found = np.full((len(METHODS), len(groups)), np.nan)
        for index, method in enumerate(METHODS):
            algorithm = replace(scene.algorithm, method=method)
            if len(data.train) <= (algorithm.max_points or np.inf):
                model = yield from scene.fit.refitting(algorithm)
                flagged = model.training_scores > threshold_of(scene, model)
                found[index] = [flagged[rows].sum() for rows in groups.values()]
        cells = tuple(
            tuple(
                "too many" if np.isnan(hits) else f"{hits:,.0f} of {size:,}"
                for hits, size in zip(row, sizes, strict=True)
            )
            for row in found
        )
        yield Table(
            cells, tuple(groups), SHORT_NAMES, "warn", 0.3 * np.nan_to_num(found / sizes).ravel(),
            clicks=tuple(SetSettings({"method": method}) for method in METHODS for _ in groups),
        )  # fmt: skip

    def metrics(self, scene: AnomalyScene, rows: Rows | None) -> dict[str, Any]:
        if rows is None:
            return {}
        flagged = scene.model.predict(rows.X, step_working(scene)["threshold"])
        return {"anomalies": int(flagged.sum()), "share_flagged": float(flagged.mean())}

    def predicts(self, task: Task) -> bool:
        return True

    def predictions(self, scene: AnomalyScene, rows: Rows) -> list[Any]:
        flagged = scene.model.predict(rows.X, step_working(scene)["threshold"])
        return ["anomaly" if flag else "normal" for flag in flagged]

    def report(self, scene: AnomalyScene) -> dict[str, Any]:
        scores = scene.model.training_scores
        threshold = step_working(scene)["threshold"]
        return {"threshold": threshold, "scores": scores, "flagged": scores > threshold}
