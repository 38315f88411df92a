"""Agglomerative clustering: one merge at a time, of points or of a distance matrix's rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from playground.data.distance_matrix import DistanceMatrix
from playground.demos.clustering.hierarchy import HierarchyDemo, TreeScene, two_parts
from playground.demos.clustering.hierarchy_working import merge_working
from playground.demos.core.declare import Equivalent, Example, Explanation
from playground.demos.core.kinds.canvas import data_points
from playground.demos.core.kinds.cluster_colors import cluster_slots
from playground.demos.core.kinds.clusterer import cluster_legend, given_distances, matrix_scores
from playground.demos.core.layers import Depth, layer
from playground.demos.core.memos import per_fit
from playground.demos.core.problem import Rows
from playground.demos.core.scene import Fit
from playground.demos.shared.maps import map_pixel, map_plot, map_window, name_tags, point_names
from playground.engine.base import Array
from playground.engine.clustering.agglomerative import ON_SQUARES, Agglomerative
from playground.engine.clustering.hierarchy import Hierarchy
from playground.engine.metrics import adjusted_rand
from playground.engine.previews.hierarchies import MergedTree
from playground.engine.projection.scaling import classical_scaling
from playground.figure.marks import Mark, Points, Segments
from playground.figure.panels import CANVAS, Panel
from playground.figure.text import count, number
from playground.figure.working import Working

MEASURES = {
    "single": "their closest points are {} apart",
    "complete": "their farthest points are {} apart",
    "average": "their points are {} apart on average",
    "centroid": "their means are {} apart",
    "ward": "Ward’s height, √(2 × the rise in WSS), is {}",
}
MOST_PAIRS = 60  # that average linkage draws


@per_fit
def _map(scene: TreeScene) -> Array | None:
    """Places for the rows of a distance matrix."""
    D = given_distances(scene)
    return None if D is None else classical_scaling(D)


class AgglomerativeDemo(HierarchyDemo[Agglomerative]):
    id = "agglomerative"
    title = "Agglomerative clustering"
    algorithm = Agglomerative
    inputs = (DistanceMatrix,)
    regrowable = MergedTree
    leaves_are = "points"
    example = Example("blobs:n=36,noise=0.5")
    pace = 2.0
    explanation = Explanation(
        "The model is a hierarchy of clusters, drawn as a dendrogram. The algorithm is greedy: "
        "it starts with every point alone, and always merges the two closest clusters. The "
        "linkage defines the distance between two clusters, and that distance is the height of "
        "their merge. Centroid linkage uses the distance between the means. Ward’s height is "
        "√(2 × the rise in the within-cluster sum of squares). The cut undoes the last k − 1 "
        "merges, which leaves k clusters.",
        r"\text{single: } \min_{a,b} d(a, b)"
        "\n"
        r"\text{complete: } \max_{a,b} d(a, b)"
        "\n"
        r"\text{average: } \frac{\sum_{a,b} d(a, b)}{|A| \, |B|}",
        (
            "Drag the cut down the dendrogram. Clusters split, but never exchange points.",
            "Choose Moons with little noise, and k = 2. Single linkage follows them; Ward cannot.",
            "Point at a branch to highlight its points.",
        ),
        symbols={
            "A, B": "two clusters",
            "a, b": "a point of A and a point of B",
            "d": "the distance between two points",
            "|A|": "the number of points in A",
            "k": "the number of clusters",
        },
        also_called=(
            "hierarchical clustering",
            "HAC",
            "AGNES",
            "dendrogram",
            "single linkage",
            "complete linkage",
            "average linkage",
            "UPGMA",
            "Ward’s method",
        ),
        conventions="A step is one merge.",
    )

    def run(
        self, fit: Fit[Agglomerative], algorithm: Agglomerative, start: Hierarchy | None
    ) -> Iterator[Hierarchy]:
        if isinstance(fit.input, DistanceMatrix):
            return algorithm.steps_from_distances(fit.input.values)
        return super().run(fit, algorithm, start)

    def height_name(self, scene: TreeScene) -> str:
        linkage = scene.algorithm.linkage
        return "Ward’s height" if linkage == "ward" else f"{linkage}-linkage distance"

    def latest(self, scene: TreeScene) -> int | None:
        return scene.model.clusters if scene.model.clusters < len(scene.model.tree) else None

    def places(self, scene: TreeScene) -> tuple[Array, Array]:
        if (xy := _map(scene)) is None:
            return super().places(scene)
        return xy, map_pixel(map_window(xy), scene.sizes.get(CANVAS, scene.size))

    def canvas(self, scene: TreeScene) -> Panel:
        if scene.fit.problem:
            return super().canvas(scene)
        note = "The map is a classical scaling. Clusters come from the distances as given."
        return map_plot([], map_window(self.places(scene)[0]), notes=(note,))

    def _slots(self, scene: TreeScene) -> Array:
        """Until the end, a point that is still alone is gray."""
        labels = scene.model.labels
        alone = (np.bincount(labels)[labels] == 1) & (scene.model.clusters > scene.algorithm.k)
        return cluster_slots(scene, np.where(alone, -1, labels))

    @layer("points", Depth.POINTS)
    def clustered_points(self, scene: TreeScene) -> list[Mark]:
        slots = self._slots(scene)
        if not scene.fit.problem:
            return [Points("items", self.places(scene)[0], slots, slots, 10)]
        legend = cluster_legend(scene, scene.model.labels) if scene.model.clusters <= 4 else []
        return [*legend, *data_points(scene.data, color=slots, shape=slots)]

    @layer("names", Depth.POINTS)
    def names(self, scene: TreeScene) -> list[Mark]:
        xy, pixel = self.places(scene)
        return [] if scene.fit.problem else name_tags(xy, point_names(scene), pixel)

    def _shows_merge(self, scene: TreeScene) -> bool:
        """A drag does without."""
        dragging = scene.preview and scene.model.clusters <= scene.algorithm.k
        return self.latest(scene) is not None and not dragging

    def parts(self, scene: TreeScene) -> list[Mark]:
        return super().parts(scene) if self._shows_merge(scene) else []

    @layer("link", Depth.OVER)
    def link(self, scene: TreeScene) -> list[Mark]:
        """What the linkage measured for this merge."""
        if not self._shows_merge(scene):
            return []
        algorithm, xy = scene.algorithm, self.places(scene)[0]
        a, b = two_parts(scene.model, scene.model.clusters)
        start, end = xy[a].mean(axis=0)[None], xy[b].mean(axis=0)[None]
        if algorithm.linkage == "average":
            every = np.linspace(0, len(a) * len(b) - 1, min(len(a) * len(b), MOST_PAIRS))
            i, j = np.divmod(every.astype(int), len(b))
            start, end = xy[a[i]], xy[b[j]]
        elif algorithm.linkage not in ON_SQUARES:
            if (D := given_distances(scene)) is None:
                between = algorithm.distances(scene.data.train.X[a], scene.data.train.X[b])
            else:
                between = D[np.ix_(a, b)]
            pair = between.argmin() if algorithm.linkage == "single" else between.argmax()
            start, end = xy[a[[pair // len(b)]]], xy[b[[pair % len(b)]]]
        weight = len(start) ** -0.5
        return [Segments("link", start, end, "ink", 1 + 1.5 * weight, alpha=weight)]

    def working(self, scene: TreeScene) -> Working:
        return merge_working(scene)

    def caption(self, scene: TreeScene) -> str:
        model = scene.model
        merges = len(scene.model.tree) - scene.model.clusters
        if not merges:
            return f"Start: {count(model.clusters, 'cluster')} of one point."
        heights, names = model.heights[:merges], point_names(scene)
        larger, smaller = (
            names[rows[0]][:24] if names and len(rows) == 1 else count(len(rows), "point")
            for rows in two_parts(model, model.clusters)
        )
        measure = MEASURES[scene.algorithm.linkage].format(number(merge_working(scene)["height"]))
        inverted = merges > 1 and heights[-1] < heights[-2] * (1 - 1e-9)
        joins = "two points" if smaller == larger == "1 point" else f"{smaller} to {larger}"
        return (
            f"Merge {merges:,} joins {joins}: {measure}"
            f"{', less than in the merge before' if inverted else ''}. "
            f"That leaves {count(model.clusters, 'cluster')}."
        )

    def notes(self, scene: TreeScene) -> tuple[str, ...]:
        if scene.fit.problem or scene.algorithm.linkage not in ON_SQUARES:
            return scene.model.notes
        return (*scene.model.notes, "This linkage takes the distances to be Euclidean.")

    def metrics(self, scene: TreeScene, rows: Rows | None) -> dict[str, Any]:
        return matrix_scores(scene) if rows is None else super().metrics(scene, rows)

    def report(self, scene: TreeScene) -> dict[str, Any]:
        if scene.fit.problem:
            return super().report(scene)
        return super().report(scene) | {"names": point_names(scene), "labels": scene.model.labels}

    def equivalent(self, scene: TreeScene) -> Equivalent | None:
        """scikit-learn takes SciPy's tree, in which tied distances can merge in another order."""
        from scipy.cluster import hierarchy

        linkage, model = scene.algorithm.linkage, scene.model
        if linkage == "centroid" or not scene.fit.problem or len(model.tree) < 2:
            return None
        X = scene.data.train.X
        metric = "l2" if linkage == "ward" else scene.algorithm.metric
        metric = {"l2": "euclidean", "l1": "cityblock", "max": "chebyshev"}.get(metric, metric)
        if metric == "cosine" and not X.any(axis=1).all():
            return None
        cut = hierarchy.fcluster(hierarchy.linkage(X, linkage, metric), model.clusters, "maxclust")
        if adjusted_rand(cut, model.labels) < 1:
            return None
        return Equivalent(
            "from sklearn.cluster import AgglomerativeClustering\n"
            f"model = AgglomerativeClustering({model.clusters}, linkage={linkage!r}, "
            f"metric={metric!r})"
        )
