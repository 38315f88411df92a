"""t-SNE: the points beside their map, one point's neighbors in both, and what the map distorts."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from playground.demos.core.declare import Example, Explanation, panel
from playground.demos.core.demo import Demo
from playground.demos.core.kinds.canvas import (
    data_points,
    legend_entry,
    point_size,
    row_slots,
    step_plot,
)
from playground.demos.core.layers import Depth, layer
from playground.demos.core.memos import per_fit
from playground.demos.core.problem import Rows
from playground.demos.core.scene import Fit, Fitted
from playground.demos.projection.tsne_working import (
    NEAREST,
    TSNEOptions,
    TSNEScene,
    chosen_point,
    conditional,
    nearest,
    neighbors_kept,
    step_working,
)
from playground.demos.shared.buttons import NEW_START
from playground.demos.shared.maps import map_plot, map_window
from playground.engine.base import Array
from playground.engine.clustering.kmeans import KMeans
from playground.engine.distances import squared_distances
from playground.engine.previews.tsne import is_small_change, remapped
from playground.engine.projection.pca import first_two_scores
from playground.engine.projection.tsne import TSNE, TSNEModel
from playground.figure.edits import SetSettings
from playground.figure.marks import Lines, Mark, Points, Segments, curve
from playground.figure.panels import CANVAS, Answer, Axis, Button, Panel, Plot
from playground.figure.text import count, fixed, number
from playground.figure.viewport import padded
from playground.figure.working import Working


def _is_wide(scene: TSNEScene) -> bool:
    """Two of many columns would show little, so the canvas has the principal components."""
    return scene.data.sliced and not scene.data.projected


@per_fit
def _data_places(scene: TSNEScene) -> Array:
    train = scene.data.train
    return first_two_scores(train.X) if _is_wide(scene) else train.xy


@per_fit
def _groups(scene: TSNEScene) -> tuple[Array, str]:
    """Each point's color slot, or −1, and what the groups are."""
    slots = row_slots(scene.data, scene.data.train)
    if len(np.unique(slots[slots >= 0])) > 1:
        return slots, "classes"
    return KMeans(k=3).fit(scene.data.train.X, rng=scene.fit.rng("groups")).labels, "k-means"


def sizes_and_gaps(X: Array, groups: Array) -> tuple[Array, Array]:
    """The groups' RMS radii and the distances between their means, as shares of the largest."""
    members = [X[groups == group] for group in np.unique(groups[groups >= 0])]
    radii = np.sqrt([rows.var(axis=0).sum() for rows in members])
    means = np.array([rows.mean(axis=0) for rows in members])
    gaps = np.sqrt(squared_distances(means, means)[np.triu_indices(len(means), 1)])
    return radii / (radii.max() or 1.0), gaps / (gaps.max(initial=0) or 1.0)


def _neighbor_marks(scene: TSNEScene, xy: Array, index: int, key: str) -> list[Mark]:
    """Lines from a point to its nearest neighbors in the data, wherever they are drawn."""
    others = nearest(scene.data.train.X, np.array([index]))[0]
    starts = np.tile(xy[index], (len(others), 1))
    return [
        Segments(key, starts, xy[others], "ink", 1.1, alpha=0.75),
        Points(f"{key} of", xy[[index]], "ink", "ring", point_size(scene.data) + 7),
    ]


def _scatter(scene: TSNEScene, xy: Array, size: float) -> Points:
    data = scene.data
    slots = row_slots(data, data.train)
    clickable = 0 if scene.warm else len(xy)  # in a drag, the hand is busy
    clicks = tuple(SetSettings({"point": index + 1}) for index in range(clickable))
    return Points("places", xy, slots, slots, size, rows=data.train.ids, clicks=clicks)


class TSNEDemo(Demo[TSNE, TSNEModel]):
    id = "tsne"
    title = "t-SNE"
    algorithm = TSNE
    options = TSNEOptions
    example = Example("uneven-clusters")
    takes_all_columns = True
    beside = "map"
    exports = "all"
    first_panels = ("distortion", "neighbors", "divergence")
    pace = 30.0
    explanation = Explanation(
        "The model is a map with a place for each point. In the data, a Gaussian around each "
        "point turns distances into probabilities p of being neighbors. Its width is chosen to "
        "give the same perplexity everywhere. On the map, a heavy-tailed Student t kernel gives "
        "probabilities q. The objective is the Kullback–Leibler divergence between them, and "
        "the algorithm is gradient descent with momentum. Neighbors attract, and all points "
        "repel. The map keeps who is near whom. It does not keep the sizes of clusters or the "
        "gaps between them.",
        r"p_{j|i} \propto e^{-\|x_i - x_j\|^2 / 2\sigma_i^2}"
        "\n"
        r"p_{ij} = (p_{j|i} + p_{i|j}) / 2N"
        "\n"
        r"q_{ij} \propto (1 + \|y_i - y_j\|^2)^{-1}"
        "\n"
        r"\min \sum_{i \ne j} p_{ij} \ln (p_{ij} / q_{ij})",
        (
            "Compare the clusters. One is five times as wide as another, but on the map they "
            "have about the same size.",
            "Lower the perplexity to 2. The clusters break into clumps that the data do not have.",
            "Choose the Digits data. The digits separate far better than under PCA.",
        ),
        symbols={
            "xᵢ": "point i in the data",
            "yᵢ": "its place on the map",
            "σᵢ": "the width of its Gaussian",
            "p(j|i)": "the probability that i picks j as its neighbor",
            "pᵢⱼ, qᵢⱼ": "the probability of the pair, in the data and on the map",
            "N": "the number of points",
        },
        also_called=(
            "tSNE", "t-distributed stochastic neighbor embedding", "perplexity", "embedding",
            "manifold learning", "dimensionality reduction", "KL divergence",
        ),
    )  # fmt: skip

    def preview(
        self,
        fit: Fit[TSNE],
        newest: Fitted[TSNE, TSNEModel],
        exact: Fitted[TSNE, TSNEModel] | None,
    ) -> Callable[[], Iterator[TSNEModel]] | None:
        X = fit.data.train.X
        moved = np.flatnonzero((X != newest.fit.data.train.X).any(axis=1))
        if fit.algorithm == newest.fit.algorithm and is_small_change(len(moved), len(X)):
            return lambda: remapped(fit.algorithm, X, moved, newest.model)
        return super().preview(fit, newest, exact)

    def canvas(self, scene: TSNEScene) -> Panel:
        if not _is_wide(scene):
            return replace(super().canvas(scene), title="The data")
        xy = _data_places(scene)
        x, y = (Axis(f"PC{i + 1}", padded(xy[:, i])) for i in (0, 1))
        title = f"PCA of {count(scene.data.train.X.shape[1], 'feature')}"
        return Plot([], x, y, equal=bool(xy[:, 1].any()), title=title)

    @layer("points", Depth.POINTS)
    def points(self, scene: TSNEScene) -> list[Mark]:
        data = scene.data
        size = 0.8 * point_size(data)
        if not _is_wide(scene):
            return data_points(data, size)
        legend = map(legend_entry, data.classes, data.slots.tolist())
        return [*legend, _scatter(scene, _data_places(scene), size)]

    @layer("neighbors", Depth.OVER)
    def links(self, scene: TSNEScene) -> list[Mark]:
        lines, ring = _neighbor_marks(scene, _data_places(scene), chosen_point(scene), "links")
        shown = min(NEAREST, len(scene.data.train) - 1)
        return [replace(lines, label=f"{shown} nearest to point i"), ring]

    def notes(self, scene: TSNEScene) -> tuple[str, ...]:
        unmapped = ("t-SNE has no place for held-out points.",) if len(scene.data.test) else ()
        return (*scene.model.notes, *unmapped)

    def buttons(self, scene: TSNEScene) -> tuple[Button, ...]:
        return (NEW_START,) if scene.algorithm.init == "random" else ()

    def working(self, scene: TSNEScene) -> Working:
        return step_working(scene)

    def caption(self, scene: TSNEScene) -> str:
        working = step_working(scene)
        divergence = f"The KL divergence is {fixed(working['KL'])}."
        if not working["t"]:
            how = "at random" if scene.algorithm.init == "random" else "by PCA"
            return f"Start: {count(len(scene.data.train), 'point')} placed {how}. {divergence}"
        phase = "neighbors attract each other, and all points repel"
        if working["a"] > 1:
            phase = f"attraction is exaggerated {number(working['a'])} times, so clusters form"
        return f"Iteration {working['t']:,}: {phase}. {divergence}"

    def why(self, scene: TSNEScene, xy: Array) -> Answer:
        """Only the points have a place on the map, so it is about the nearest one."""
        gaps = np.hypot(*((_data_places(scene) - xy) / scene.view.pixel).T)
        return self.hover_canvas(scene, xy, int(scene.data.train.ids[gaps.argmin()]))

    def hover_canvas(self, scene: TSNEScene, xy: Array, row_id: int | None) -> Answer:
        train, Y = scene.data.train, scene.model.embedding
        found = np.flatnonzero(train.ids == row_id)
        if not len(found):
            return Answer()
        given, mapped = nearest(train.X, found)[0], nearest(Y, found)[0]
        index = int(found[0])
        return Answer(
            f"Of this point’s {count(len(given), 'nearest neighbor')} in the data, the map keeps "
            f"{np.isin(given, mapped).sum()} as its nearest. Its σ is "
            f"{number(scene.model.sigmas[index])}.",
            train.ids[given],
            {
                CANVAS: _neighbor_marks(scene, _data_places(scene), index, "pointed"),
                "map": _neighbor_marks(scene, Y, index, "pointed"),
            },
        )

    @panel("The t-SNE map")
    def map(self, scene: TSNEScene) -> Panel:
        Y = scene.model.embedding
        size = point_size(scene.data) * (0.8 if scene.size[1] > 250 else 0.45)
        marks = [_scatter(scene, Y, size), *_neighbor_marks(scene, Y, chosen_point(scene), "links")]
        return map_plot(marks, map_window(Y), (("KL", fixed(step_working(scene)["KL"])),))

    @panel("Sizes and gaps", live=False)
    def distortion(self, scene: TSNEScene) -> Panel:
        """A level line is a size or a gap that the map keeps."""
        groups, source = _groups(scene)
        given = sizes_and_gaps(scene.data.train.X, groups)
        mapped = sizes_and_gaps(scene.model.embedding, groups)
        own = np.unique(groups[groups >= 0]) if source == "classes" else "accent"
        marks: list[Mark] = []
        for part, (key, color) in enumerate((("sizes", own), ("gaps", "muted"))):
            start = curve(np.array(2.0 * part), given[part])
            end = curve(np.array(2.0 * part + 1), mapped[part])
            marks += [
                Segments(key, start, end, color, 1.8 if len(start) <= 10 else 0.7),
                Points(f"{key} given", start, color, size=6),
                Points(f"{key} mapped", end, color, size=6),
            ]
        ticks = tuple(enumerate(("data", "map", "data", "map")))
        x = Axis("sizes (left) and gaps (right)", (-0.4, 3.4), ticks=ticks)
        y = Axis("of largest", (0, 1.1), percent=True)
        return Plot(marks, x, y, stats=() if source == "classes" else (("by", source),))

    @panel("Neighbors of point i")
    def neighbors(self, scene: TSNEScene) -> Panel:
        model, train, index = scene.model, scene.data.train, chosen_point(scene)
        given = conditional(scene, index)
        others = np.argsort(-given, kind="stable")[: round(3 * model.perplexity)]
        others = others[others != index]
        xy = curve(np.linalg.norm(train.X[others] - train.X[index], axis=1), given[others])
        slots = row_slots(scene.data, train)[others]
        return Plot(
            [Points("given", xy, slots, slots, 5, rows=train.ids[others])],
            Axis("distance in the data", padded(np.append(xy[:, 0], 0))),
            Axis("p(j|i)", padded(np.append(xy[:, 1], 0))),
            stats=(("σ", number(step_working(scene)["σᵢ"])),),
        )

    @panel("KL divergence", live=False)
    def divergence(self, scene: TSNEScene) -> Panel:
        line = Lines("KL", scene.series(lambda model: model.divergence), "accent")
        return step_plot(scene, [line], Axis("KL"))

    def metrics(self, scene: TSNEScene, rows: Rows | None) -> dict[str, Any]:
        """Held-out rows are not on the map."""
        if rows is not scene.data.train or rows is None:
            return {"kl_divergence": None, "neighbors_kept": None}
        kept = neighbors_kept(rows.X, scene.model.embedding)
        return {"kl_divergence": step_working(scene)["KL"], "neighbors_kept": kept}

    def report(self, scene: TSNEScene) -> dict[str, Any]:
        model, groups = scene.model, _groups(scene)[0]
        sizes, gaps = sizes_and_gaps(scene.data.train.X, groups)
        map_sizes, map_gaps = sizes_and_gaps(model.embedding, groups)
        return {
            "embedding": model.embedding,
            "sigmas": model.sigmas,
            "sizes": {"data": sizes, "map": map_sizes},
            "gaps": {"data": gaps, "map": map_gaps},
        }
