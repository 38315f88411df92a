"""DBSCAN: clusters that spread from core point to core point, and the noise that is left."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from playground.demos.clustering.dbscan_working import (
    DBSCANScene,
    neighborhood,
    row_working,
    step_working,
)
from playground.demos.clustering.line import ClusteringDemo
from playground.demos.core.declare import Equivalent, Example, Explanation, panel
from playground.demos.core.kinds.canvas import NOWHERE, data_points, point_size
from playground.demos.core.kinds.cluster_colors import cluster_slots
from playground.demos.core.kinds.clusterer import cluster_name
from playground.demos.core.layers import Depth, layer
from playground.demos.core.scene import Fit, Fitted
from playground.engine.base import Array
from playground.engine.clustering.dbscan import DBSCAN, DBSCANModel
from playground.figure.edits import DragSettings
from playground.figure.marks import Handles, Lines, Mark, Points, Segments, curve, ellipse, joined
from playground.figure.panels import CANVAS, Answer, Axis, Panel, Plot, Stats, Table
from playground.figure.regions import trace
from playground.figure.text import count, number
from playground.figure.working import Working

MOST_CIRCLES = 150


def _circles(scene: DBSCANScene, xy: Array) -> Array:
    shadow = scene.data.shadow
    return joined(xy[:, None] + ellipse(np.zeros(2), shadow @ shadow.T, scene.model.eps))


def _counts(scene: DBSCANScene) -> dict[str, int]:
    return {name: step_working(scene)[name] for name in ("clusters", "core", "border", "noise")}


class DBSCANDemo(ClusteringDemo[DBSCAN, DBSCANModel]):
    id = "dbscan"
    title = "DBSCAN"
    algorithm = DBSCAN
    example = Example("moons:n=240,noise=0.08")
    first_panels = ("k-distances", "counts", "silhouette")
    explanation = Explanation(
        "A cluster is a dense region of any shape, so there is no objective to minimize and no "
        "k to choose. A core point has at least MinPts points in its ε-neighborhood, counting "
        "itself. The algorithm starts a cluster at a core point, adds every point within ε, and "
        "continues from the core points among those. A border point is within ε of a core "
        "point, but is not one itself. All other points are noise.",
        r"N(x) = \{x_j : d(x, x_j) \le \varepsilon\}"
        "\n"
        r"\text{core: } |N(x)| \ge \text{MinPts}",
        (
            "Rewind and play. A cluster grows along each moon.",
            "Drag ε down the k-distance plot to 0.08. The moons break into pieces and noise.",
            "Raise ε to 0.4. One chain of core points is enough to join the moons.",
        ),
        symbols={
            "N(x)": "the ε-neighborhood of the point x",
            "xⱼ": "point j",
            "d": "the Euclidean distance",
            "ε": "the radius of a neighborhood",
            "MinPts": "the least number of points in a core point’s neighborhood",
        },
        also_called=(
            "density-based clustering",
            "core point",
            "border point",
            "noise",
            "outliers",
            "epsilon",
            "MinPts",
        ),
        conventions="A point counts as one of its own neighbors.",
    )

    def preview(
        self,
        fit: Fit[DBSCAN],
        newest: Fitted[DBSCAN, DBSCANModel],
        exact: Fitted[DBSCAN, DBSCANModel] | None,
    ) -> Callable[[], Iterator[DBSCANModel]] | None:
        """An automatic ε holds still while a point is dragged."""
        if fit.algorithm.eps is not None or fit.algorithm != newest.fit.algorithm:
            return None
        held = replace(fit.algorithm, eps=newest.model.eps)
        return lambda: iter([held.fit(fit.data.train.X)])

    @layer("regions", Depth.FIELD)
    def regions(self, scene: DBSCANScene) -> list[Mark]:
        """Everything within ε of a core point that has been reached."""
        model, data = scene.model, scene.data
        slots = cluster_slots(scene, np.append(np.arange(model.labels.max() + 1), -1))
        used, index = np.unique(slots, return_inverse=True)

        def cluster(xy: Array) -> tuple[Array, Array]:
            return index[model.predict(data.to_model(xy))], np.ones(len(xy))

        cells = trace(cluster, scene.view, data.train.xy, scene.preview)
        tinted = replace(cells, leads=(cells.labels > 0) * np.float32(0.7))
        return [tinted.regions("regions", used)]

    @layer("points", Depth.POINTS)
    def core_border_and_noise(self, scene: DBSCANScene) -> list[Mark]:
        model, data, size = scene.model, scene.data, point_size(scene.data)
        slots = cluster_slots(scene, model.labels)
        noise = (slots < 0) & model.done
        *marks, train = data_points(data, np.where(model.core, size, 0.8 * size), slots, slots)
        assert isinstance(train, Points)
        return [
            Points("legend core", NOWHERE, "muted", label="core"),
            Points("legend border", NOWHERE, "muted", hollow=True, label="not core"),
            *marks,
            replace(train, hollow=~model.core, alpha=np.where(noise, 0.0, 1.0)),
            Points(
                "noise", data.train.xy[noise], "ink", "cross", size, rows=data.train.ids[noise],
                placed=True, label="noise",
            ),
        ]  # fmt: skip

    @layer("frontier", Depth.OVER)
    def frontier(self, scene: DBSCANScene) -> list[Mark]:
        model = scene.model
        spreading = model.newest[model.core[model.newest]][:MOST_CIRCLES]
        circles = _circles(scene, scene.data.train.xy[spreading])
        return [Lines("frontier", circles, "ink", 1.1, alpha=0.6)]

    def stats(self, scene: DBSCANScene) -> Stats:
        return (("ε", number(scene.model.eps)), *super().stats(scene))

    def working(self, scene: DBSCANScene) -> Working:
        return step_working(scene)

    def query_working(self, scene: DBSCANScene, X: Array) -> Working:
        return row_working(scene, X)

    def caption(self, scene: DBSCANScene) -> str:
        model, counts = scene.model, _counts(scene)
        if model.done:
            return (
                f"Done: {count(counts['clusters'], 'cluster')} of {counts['core']:,} core and "
                f"{count(counts['border'], 'border point')}, and "
                f"{count(counts['noise'], 'point')} of noise."
            )
        if not len(model.newest):
            return (
                f"Start: {model.core.sum():,} of {count(len(model.X), 'point')} are core points, "
                f"with at least {scene.algorithm.min_points} within ε = {number(model.eps)}."
            )
        cluster = model.labels[model.newest[0]]
        name, size = cluster_name(scene, cluster).capitalize(), (model.labels == cluster).sum()
        if size == 1:
            return f"{name} starts at a core point that no cluster has reached."
        return (
            f"{name} takes {count(len(model.newest), 'more point')} within ε, and has {size:,}. "
            f"It spreads on from {count(model.core[model.newest].sum(), 'new core point')}."
        )

    def why(self, scene: DBSCANScene, xy: Array) -> Answer:
        answer, model, data = super().why(scene, xy), scene.model, scene.data
        near, cores = neighborhood(model, data.to_model(xy[None]))
        ends = data.train.xy[cores]
        marks = [
            Lines("reach", _circles(scene, xy[None]), "ink", 1.5, "dashed"),
            Segments("cores", np.tile(xy, (len(ends), 1)), ends, alpha=0.6),
        ]
        reason = (
            f"Within ε: {count(len(near), 'point')}, including {count(len(cores), 'core point')}."
        )
        return Answer(f"{answer.sentence} {reason}", marks={CANVAS: marks + answer.marks[CANVAS]})

    @panel("k-distances")
    def k_distances(self, scene: DBSCANScene) -> Panel:
        model, k = scene.model, scene.algorithm.min_points
        if len(model.X) < k:
            return Panel(message=f"There are fewer than {k} points.")
        order = np.argsort(model.k_distances, kind="stable")
        line = curve(np.arange(len(order)) + 1, model.k_distances[order])
        slots, ids = cluster_slots(scene, model.labels[order]), scene.data.train.ids[order]
        cursor = np.array([[1, model.eps]])
        marks = [
            Points("points", line, slots, size=4, rows=ids),
            Handles("eps", cursor, (DragSettings(y="eps"),), "accent", 11, "horizontal"),
        ]
        top = 1.2 * max(line[-1, 1], model.eps)
        return Plot(marks, Axis("points, sorted", whole=True), Axis(f"{k}-distance", (0, top)))

    @panel("Counts")
    def counts(self, scene: DBSCANScene) -> Panel:
        rest = "noise" if scene.model.done else "not reached"
        cells = tuple((f"{value:,}",) for value in _counts(scene).values())
        return Table(cells, row_names=("clusters", "core", "border", rest))

    def report(self, scene: DBSCANScene) -> dict[str, Any]:
        model = scene.model
        return {"eps": model.eps, "core_points": np.flatnonzero(model.core), **_counts(scene)}

    def equivalent(self, scene: DBSCANScene) -> Equivalent | None:
        """scikit-learn leaves a border point with the first cluster that reaches it."""
        first_reached = np.full(len(scene.model.X), -1)
        for step in range(len(scene.history)):
            first_reached = np.where(first_reached < 0, scene.history[step].labels, first_reached)
        if not np.array_equal(first_reached, scene.model.labels):
            return None
        arguments = f"eps={scene.model.reach!r}, min_samples={scene.algorithm.min_points}"
        return Equivalent(f"from sklearn.cluster import DBSCAN\nmodel = DBSCAN({arguments})")
