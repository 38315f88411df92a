"""k-means: cells, centers that can be dragged, and their trails."""

from dataclasses import replace
from typing import Any

import numpy as np

from playground.demos.declare import Equivalent, Example, Explanation, panel
from playground.demos.demo import Demo
from playground.demos.kinds.canvas import step_plot
from playground.demos.kinds.cluster_colors import cluster_slots
from playground.demos.kinds.clusterer import cluster_name
from playground.demos.kinds.decision import best_and_lead
from playground.demos.scene import Fit, Scene
from playground.engine.base import Array, spread
from playground.engine.clustering.kmeans import KMeans, KMeansModel, point_costs
from playground.figure.edits import ClearInterventions, DragIntervention, Intervention, NewSeed
from playground.figure.marks import Handles, Lines, Mark, Points, Segments, joined
from playground.figure.panels import CANVAS, Answer, Axis, Button, Panel
from playground.figure.regions import trace
from playground.figure.text import count, listing, number

KMeansScene = Scene[KMeans, KMeansModel]


def moved_center(fit: Fit[Any], centers: Array, change: Intervention) -> Array:
    """The centers after one was dragged on the canvas. Its unshown features stay as they were."""
    index, x, y = change.value
    centers, data = centers.copy(), fit.data
    if index < len(centers):
        before, after = data.to_model(np.vstack([data.to_canvas(centers[[int(index)]]), [x, y]]))
        centers[int(index)] += after - before
    return centers


def center_handles(scene: Scene[Any, Any], centers: Array) -> Handles:
    """Dragging one makes a "center" intervention right after this step."""
    drags = tuple(DragIntervention(scene.step + 1, "center", i) for i in range(len(centers)))
    slots = cluster_slots(scene, np.arange(len(centers)))
    return Handles("centers", scene.data.to_canvas(centers), drags, slots, 19, filled=True)


def restart_buttons(scene: Scene[Any, Any]) -> tuple[Button, ...]:
    buttons = [Button("New start", "Draw other random starting places.", NewSeed())]
    if scene.fit.interventions:
        buttons.append(Button("Forget my moves", "Run without your drags.", ClearInterventions()))
    return tuple(buttons)


class KMeansDemo(Demo[KMeans, KMeansModel]):
    id = "kmeans"
    title = "k-means"
    algorithm = KMeans
    example = Example("blobs:n=240,noise=0.55")
    first_panels = ("cost", "silhouette", "against-k")
    pace = 1.5
    explanation = Explanation(
        "Give each point to its nearest center, move each center to the mean of its points, and "
        "repeat. Neither half can raise the within-cluster sum of squares, WSS, so it always "
        "stops, though not always at the best answer. With the L1 metric the centers are medians.",
        r"\mathrm{WSS} = \sum_i \|x_i - \mu_{c(i)}\|^2",
        (
            "Rewind and step. Assigning recolors the points; moving shifts the centers.",
            "Drag a center far from all points. Its empty cluster is given a new start.",
            "Raise k to 6. WSS falls, but so does the silhouette.",
        ),
    )

    def intervene(self, fit: Fit[KMeans], model: KMeansModel, change: Intervention) -> KMeansModel:
        return replace(model, centers=moved_center(fit, model.centers, change))

    def field(self, scene: KMeansScene) -> list[Mark]:
        model, data = scene.model, scene.data

        def nearest(xy: Array) -> tuple[Array, Array]:
            labels, leads = best_and_lead(-_distances(model, data.to_model(xy)))
            return labels, leads / (10 * spread(data.train.X))

        cells = trace(nearest, scene.view, data.to_canvas(model.centers), scene.preview)
        flat = replace(cells, leads=np.full_like(cells.leads, 0.35))
        slots = cluster_slots(scene, np.arange(len(model.centers)))
        return [flat.regions("regions", slots), Lines("boundary", cells.boundary(), "muted", 1.3)]

    def under(self, scene: KMeansScene) -> list[Mark]:
        if scene.preview and not scene.intervention:
            return []
        visited = [model.centers for _, model in scene.history.sample(60, until=scene.step)]
        visited = [centers for centers in visited if len(centers) == len(scene.model.centers)]
        trails = np.stack([scene.data.to_canvas(centers) for centers in visited], axis=1)
        return [
            Lines("trails", joined(trails), "ink", 1.4, alpha=0.65),
            Points("stops", trails.reshape(-1, 2), "ink", size=4.5, alpha=0.65),
        ]

    def over(self, scene: KMeansScene) -> list[Mark]:
        return [center_handles(scene, scene.model.centers)]

    def buttons(self, scene: KMeansScene) -> tuple[Button, ...]:
        return restart_buttons(scene)

    def caption(self, scene: KMeansScene) -> str:
        model, k = scene.model, len(scene.model.centers)
        cost = f"{_cost_name(model)} {number(model.cost, 4)}"
        if model.phase == "start":
            if scene.intervention:
                return (
                    f"You moved one of the {count(k, 'center')}. Next, points are assigned again."
                )
            how = {"random": "at random points", "manual": "by hand"}.get(scene.algorithm.init)
            return f"Start: {count(k, 'center')} placed {how or 'by k-means++'}."
        if model.converged:
            return f"Converged: no point changed cluster, with k = {k} and {cost}."
        if model.phase == "assign":
            return f"Assign: {count(model.changed, 'point')} went to a new nearest center. {cost}."
        if model.reseeded:
            names = listing([cluster_name(scene, cluster) for cluster in model.reseeded])
            return f"Move: {names} had no points, and was reseeded at the farthest point. {cost}."
        middle = "median" if model.metric == "l1" else "mean"
        return f"Move: each center went to the {middle} of its points. {cost}."

    def why(self, scene: KMeansScene, xy: Array) -> Answer:
        answer, model = super().why(scene, xy), scene.model
        distances = _distances(model, scene.data.to_model(xy[None]))[0]
        order, ends = np.argsort(distances, kind="stable"), scene.data.to_canvas(model.centers)
        spokes = Segments(
            "spokes", np.tile(xy, (len(order), 1)), ends[order], cluster_slots(scene, order),
            np.where(np.arange(len(order)) == 0, 3.0, 1.0),
        )  # fmt: skip
        reason = f" Its center is {number(distances[order[0]])} away"
        if len(order) > 1:
            reason += f", and {cluster_name(scene, order[1])}’s is {number(distances[order[1]])}"
        return Answer(
            f"{answer.sentence}{reason}.", marks={CANVAS: [spokes, *answer.marks[CANVAS]]}
        )

    @panel("Cost", live=False)
    def cost(self, scene: KMeansScene) -> Panel:
        costs = Lines("cost", scene.series(lambda model: model.cost), "accent")
        name, value = _cost_name(scene.model), scene.model.cost
        return step_plot(scene, [costs], Axis(name), ((name, number(value, 4)),) if value else ())

    def report(self, scene: KMeansScene) -> dict[str, Any]:
        model, encoder = scene.model, scene.data.encoder
        centers = model.centers if any(encoder.one_hot) else encoder.inverse(model.centers)
        return {"centers": centers, "cost": model.cost}

    def equivalent(self, scene: KMeansScene) -> Equivalent | None:
        algorithm = scene.algorithm
        if algorithm.metric == "l1" or algorithm.init == "manual" or scene.fit.interventions:
            return None
        arguments = (
            f"{len(scene.model.centers)}, init={algorithm.init!r}, n_init={algorithm.restarts}"
        )
        code = f"from sklearn.cluster import KMeans\nmodel = KMeans({arguments}, random_state=0)"
        return Equivalent(code, exact=False)


def _cost_name(model: KMeansModel) -> str:
    return "L1 cost" if model.metric == "l1" else "WSS"


def _distances(model: KMeansModel, X: Array) -> Array:
    costs = point_costs(X, model.centers, model.metric)
    return costs if model.metric == "l1" else np.sqrt(costs)
