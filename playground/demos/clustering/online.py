"""Online k-means: one point moves its nearest center."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from playground.demos.clustering.centers import NearestCenterDemo, center_handles, in_own_units
from playground.demos.clustering.kmeans_working import OnlineScene, online_working, row_working
from playground.demos.core.declare import Example, Explanation, panel
from playground.demos.core.kinds.canvas import rings, step_plot
from playground.demos.core.kinds.cluster_colors import cluster_slots
from playground.demos.core.kinds.clusterer import cluster_name
from playground.demos.core.layers import Depth, layer
from playground.demos.core.memos import per_fit
from playground.engine.base import Array
from playground.engine.clustering.online import OnlineKMeans, OnlineKMeansModel
from playground.figure.edits import Drag, Edit, SetSettings
from playground.figure.marks import Lines, Mark, Points, Segments
from playground.figure.panels import Axis, Panel
from playground.figure.text import count, number, percent
from playground.figure.working import Working


@dataclass(frozen=True, eq=False)
class DragStart(Drag):
    """Place one starting center by hand, and keep the others where they are."""

    centers: Array
    index: int
    place: Array  # where that center is on the canvas
    axes: Array  # (2, features): one unit across and one up, in the model's features

    def edit(self, path: Array) -> Edit:
        centers = self.centers.copy()
        centers[self.index] += (path[-1] - self.place) @ self.axes
        return SetSettings({"init": "manual", "centers": centers.tolist()})


@per_fit
def _costs(scene: OnlineScene, steps: int) -> Array:
    """The curve of WSS, for a history of so many steps."""
    return scene.series(lambda model: model.cost, 150)


class OnlineKMeansDemo(NearestCenterDemo[OnlineKMeans, OnlineKMeansModel]):
    id = "online-kmeans"
    title = "Online k-means"
    algorithm = OnlineKMeans
    example = Example("blobs:n=120,noise=0.55")
    first_panels = ("cost", "step-size", "silhouette")
    pace = 3.0
    explanation = Explanation(
        "The model and the objective are those of k-means: k centers that minimize the "
        "within-cluster sum of squares, WSS. The algorithm is stochastic gradient descent. The "
        "points arrive one at a time, and the nearest center moves a fraction η of the way toward "
        "each. With η = 1/n, where n counts that center’s points so far, the center is exactly "
        "their mean. No point needs to be stored, but their order matters.",
        r"\mathrm{WSS} = \sum_i \min_j \|x_i - \mu_j\|^2"
        "\n"
        r"\mu \leftarrow \mu + \eta \, (x - \mu)",
        (
            "Rewind and play. The first points move a center far, and later ones hardly at all.",
            "Make the step size constant. The centers never converge.",
            "Rewind, and drag a center far from all points. It is never the nearest, so it "
            "stays there.",
        ),
        symbols={
            "xᵢ": "point i",
            "μⱼ": "center j",
            "x": "the point that arrives",
            "μ": "the center nearest to x",
            "η": "the learning rate, or step size",
            "WSS": "the within-cluster sum of squares",
        },
        also_called=(
            "sequential k-means",
            "MacQueen",
            "competitive learning",
            "streaming",
            "incremental clustering",
        ),
    )

    @layer("handles", Depth.OVER)
    def handles(self, scene: OnlineScene) -> list[Mark]:
        centers = scene.model.centers
        if scene.model.seen:
            return []
        xy = scene.data.to_canvas(centers)
        axes = np.linalg.pinv(scene.data.shadow).T
        drags = tuple(DragStart(centers, i, xy[i], axes) for i in range(len(xy)))
        return [replace(center_handles(scene, centers), drags=drags)]

    @layer("pull", Depth.OVER)
    def pull(self, scene: OnlineScene) -> list[Mark]:
        model, data = scene.model, scene.data
        if not model.seen:
            return []
        point = np.array([model.point])
        before = data.to_canvas(np.array([model.before]))
        return [
            rings("pulling", data, point),
            Segments("pull", before, data.train.xy[point], "ink", 1.8, "dashed", arrow=True),
        ]

    @layer("centers", Depth.OVER)
    def centers(self, scene: OnlineScene) -> list[Mark]:
        if not scene.model.seen:
            return []
        xy = scene.data.to_canvas(scene.model.centers)
        slots = cluster_slots(scene, np.arange(len(xy)))
        return [
            Points("center rims", xy, "ink", size=21),
            Points("center backs", xy, "paper", size=18),
            Points("centers", xy, slots, size=14),
        ]

    def working(self, scene: OnlineScene) -> Working:
        return online_working(scene)

    def query_working(self, scene: OnlineScene, X: Array) -> Working:
        return row_working(scene, X)

    def caption(self, scene: OnlineScene) -> str:
        model, n = scene.model, len(scene.data.train)
        if not model.seen:
            return f"Start: {count(len(model.centers), 'center')}, which can be dragged."
        turn, place = divmod(model.seen - 1, n)
        working = online_working(scene)
        return (
            f"Pass {turn + 1}, point {place + 1:,} of {n:,}: the center of "
            f"{cluster_name(scene, model.winner)} moves {percent(working['η'])} of the way "
            f"toward it. WSS at these centers is {number(working['WSS'], 4)}."
        )

    @panel("Cost", live=False)
    def cost(self, scene: OnlineScene) -> Panel:
        costs = _costs(scene, len(scene.history))
        return step_plot(scene, [Lines("cost", costs, "accent")], Axis("WSS"))

    @panel("Step size", live=False)
    def step_size(self, scene: OnlineScene) -> Panel:
        rates = Lines("rate", scene.series(lambda model: model.rate or None), "accent")
        return step_plot(scene, [rates], Axis("η", (0, 1.05)))

    def report(self, scene: OnlineScene) -> dict[str, Any]:
        centers = in_own_units(scene, scene.model.centers)
        return {"centers": centers, "cost": online_working(scene)["WSS"]}
