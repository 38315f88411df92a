"""k-means: cells, centers that can be dragged, and their trails."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from playground.demos.clustering.centers import (
    NearestCenterDemo,
    center_handles,
    moved_center,
)
from playground.demos.clustering.chosen_points import as_training_rows
from playground.demos.clustering.kmeans_working import (
    KMeansScene,
    center_names,
    cost_name,
    row_working,
    step_working,
)
from playground.demos.core.declare import Equivalent, Example, Explanation, panel
from playground.demos.core.kinds.canvas import step_plot
from playground.demos.core.kinds.clusterer import ClustererKind, cluster_name, rand_stats
from playground.demos.core.layers import Depth, layer
from playground.demos.core.scene import Fit
from playground.engine.base import Array
from playground.engine.clustering.kmeans import KMeans, KMeansModel, point_costs
from playground.figure.edits import Intervention
from playground.figure.marks import Lines, Mark
from playground.figure.panels import Axis, Panel, Stats
from playground.figure.text import count, listing, number
from playground.figure.working import Working


class KMeansDemo(NearestCenterDemo[KMeans, KMeansModel]):
    id = "kmeans"
    title = "k-means"
    algorithm = KMeans
    moves = ("center",)
    example = Example("blobs:n=240,noise=0.55")
    first_panels = ("cost", "silhouette", "against-k")
    pace = 1.5
    explanation = Explanation(
        "The model is k centers (centroids), and each point belongs to the nearest one. The "
        "objective is to minimize the within-cluster sum of squares, WSS. Lloyd’s algorithm "
        "repeats two steps: assign each point to its nearest center, then move each center to "
        "the mean of its points. Neither step can raise WSS, so the algorithm converges, but "
        "perhaps only to a local minimum. With the L1 metric the centers are medians "
        "(k-medians). The elbow method chooses the k after which WSS falls only slowly.",
        r"c(i) = \arg\min_j \|x_i - \mu_j\|"
        "\n"
        r"\mathrm{WSS} = \sum_i \|x_i - \mu_{c(i)}\|^2",
        (
            "Rewind and step. Assigning recolors the points; moving shifts the centers.",
            "Drag a center far from all points. Its empty cluster is given a new start.",
            "Raise k to 6. WSS falls, but so does the silhouette.",
        ),
        symbols={
            "xᵢ": "point i",
            "μⱼ": "the center of cluster j",
            "c(i)": "the cluster of point i",
            "k": "the number of clusters",
            "WSS": "the within-cluster sum of squares",
        },
        also_called=(
            "kmeans",
            "Lloyd’s algorithm",
            "centroid",
            "k-means++",
            "k-medians",
            "inertia",
            "elbow method",
        ),
        conventions="Assigning the points is one step, and moving the centers is another.",
    )

    def run(
        self, fit: Fit[KMeans], algorithm: KMeans, start: KMeansModel | None
    ) -> Iterator[KMeansModel]:
        if algorithm.init == "points":
            algorithm = replace(algorithm, points=as_training_rows(fit.data, algorithm.points))
        return super().run(fit, algorithm, start)

    def intervene(self, fit: Fit[KMeans], model: KMeansModel, change: Intervention) -> KMeansModel:
        return replace(model, centers=moved_center(fit, model.centers, change))

    @layer("handles", Depth.OVER)
    def handles(self, scene: KMeansScene) -> list[Mark]:
        return [center_handles(scene, scene.model.centers)]

    def working(self, scene: KMeansScene) -> Working:
        return step_working(scene)

    def query_working(self, scene: KMeansScene, X: Array) -> Working:
        return row_working(scene, X)

    def stats(self, scene: KMeansScene) -> Stats:
        if scene.model.cost is None:
            return ()
        sums = ((name, number(step_working(scene)[name], 4)) for name in ("WSS", "BSS"))
        return (*sums, *rand_stats(scene))

    def caption(self, scene: KMeansScene) -> str:
        model = scene.model
        k = len(model.centers)
        cost = f"{cost_name(model)} {number(step_working(scene)[cost_name(model)], 4)}"
        if model.phase == "start":
            if scene.intervention:
                return (
                    f"You moved one of the {count(k, 'center')}. Next, points are assigned again."
                )
            how = "at random points" if scene.algorithm.init == "random" else "by k-means++"
            if scene.algorithm.by_hand:
                given = {"points": "at the chosen points", "labels": "from the given labels"}
                how = given.get(scene.algorithm.init, "by hand")
            return f"Start: {count(k, 'center')} placed {how}."
        if model.converged:
            return f"Converged: no point changed cluster, with k = {k} and {cost}."
        if model.phase == "assign":
            return f"Assign: {count(model.changed, 'point')} went to a new nearest center. {cost}."
        if model.reseeded:
            names = listing([cluster_name(scene, cluster) for cluster in model.reseeded])
            return f"Move: {names} had no points, and was reseeded at the farthest point. {cost}."
        middle = "median" if model.metric == "l1" else "mean"
        return f"Move: each center went to the {middle} of its points. {cost}."

    @panel("Cost", live=False)
    def cost(self, scene: KMeansScene) -> Panel:
        costs = Lines("cost", scene.series(lambda model: model.cost), "accent")
        name, value = cost_name(scene.model), scene.model.cost
        return step_plot(scene, [costs], Axis(name), ((name, number(value, 4)),) if value else ())

    @panel("Score against k")
    def against_k(self, scene: KMeansScene) -> Iterator[Panel | None]:
        """Chosen points or labels suit one k only, so this curve starts from k-means++."""
        if scene.algorithm.init in ("points", "labels"):
            free = replace(scene.algorithm, init="k-means++", k=len(scene.model.centers))
            scene = scene.changed(fit=replace(scene.fit, algorithm=free))
        yield from ClustererKind().against_k(scene)

    def report(self, scene: KMeansScene) -> dict[str, Any]:
        working = step_working(scene)
        centers = np.array([working[name] for _, name in sorted(center_names(scene).items())])
        return {"centers": centers, "cost": working[cost_name(scene.model)]}

    def equivalent(self, scene: KMeansScene) -> Equivalent | None:
        """From the same start. scikit-learn has its own rules for ties and empty clusters."""
        model = scene.model
        if model.metric == "l1" or not model.converged or scene.fit.interventions:
            return None
        steps = [scene.history[step] for step in range(len(scene.history))]
        if any(step.reseeded or _has_tie(scene.data.train.X, step.centers) for step in steps):
            return None
        return Equivalent(
            "from sklearn.cluster import KMeans\n"
            f"start = {steps[0].centers.tolist()!r}\n"
            f"model = KMeans({len(model.centers)}, init=start, n_init=1, tol=0, "
            f"max_iter={scene.algorithm.max_iterations + 1})"
        )


def _has_tie(X: Array, centers: Array) -> bool:
    """Whether some point has two nearest centers."""
    costs = point_costs(X, centers, "l2")
    return bool(np.count_nonzero(costs <= (1 + 1e-9) * costs.min(axis=1, keepdims=True)) > len(X))
