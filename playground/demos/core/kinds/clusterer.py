"""Every clusterer's points, scores and panels.

A clusterer's model has `labels`, a cluster for each training point with −1 for none, and has
`predict` if it can place new points. If its metric is not Euclidean, the model or its algorithm
has `distances(A, B)`, by which silhouettes are measured.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from playground.data.distance_matrix import DistanceMatrix
from playground.demos.core.declare import panel
from playground.demos.core.kinds.canvas import data_points, legend_entry, query_point
from playground.demos.core.kinds.cluster_colors import cluster_slots
from playground.demos.core.kinds.clusterer_working import silhouette_working
from playground.demos.core.kinds.kind import Kind
from playground.demos.core.layers import Depth, layer
from playground.demos.core.memos import per_step
from playground.demos.core.problem import Rows
from playground.demos.core.scene import AnyScene
from playground.engine import metrics
from playground.engine.base import Array
from playground.engine.clustering.hierarchy import Hierarchy
from playground.engine.distances import minkowski_distances
from playground.engine.settings import settings_of
from playground.figure.colors import class_color
from playground.figure.edits import DragSettings
from playground.figure.marks import Area, Handles, Lines, Mark, Points, Rule, Segments, band, curve
from playground.figure.panels import CANVAS, Answer, Axis, Panel, Plot, Stats, Table
from playground.figure.regions import Decide, trace
from playground.figure.text import fixed, number
from playground.figure.working import Working

DRAWN_SILHOUETTES, REPORTED_SILHOUETTES = 1000, 10_000
SCORES = ("wss", "bss", "silhouette", "adjusted_rand")


def cluster_numbers(scene: AnyScene, clusters: Array) -> Array:
    """The numbers, from 1 to k, by which users know these clusters of the model's.

    They follow the order of any typed centers. Otherwise they follow the order of the colors,
    so that they stay put as those do.
    """
    numbers = np.arange(max(_final_count(scene), int(clusters.max(initial=0)) + 1)) + 1
    if not getattr(scene.algorithm, "by_hand", False):
        final = np.arange(_final_count(scene))
        numbers[np.argsort(cluster_slots(scene, final), kind="stable")] = final + 1
    return np.take(numbers, clusters)


@per_step
def _final_count(scene: AnyScene) -> int:
    return int(np.max(scene.last.labels, initial=-1)) + 1


def cluster_name(scene: AnyScene, cluster: int) -> str:
    return f"cluster {cluster_numbers(scene, np.array([cluster]))[0]}"


def cluster_legend(scene: AnyScene, clusters: Array) -> list[Mark]:
    present = np.flatnonzero(np.bincount(clusters[clusters >= 0]))
    if len(present) > 8:
        return []
    numbers = cluster_numbers(scene, present).tolist()
    slots = cluster_slots(scene, present).tolist()
    return [
        legend_entry(f"cluster {n}", slot) for n, slot in sorted(zip(numbers, slots, strict=True))
    ]


def cluster_regions(scene: AnyScene, decide: Decide, anchors: Array, slots: Array) -> list[Mark]:
    """Evenly tinted regions, in these slots' colors, and the lines between them."""
    cells = trace(decide, scene.view, anchors, scene.preview)
    flat = replace(cells, leads=np.full_like(cells.leads, 0.35))
    return [flat.regions("regions", slots), Lines("boundary", cells.boundary(), "muted", 1.3)]


def labels_of(scene: AnyScene, rows: Rows) -> Array | None:
    if rows is scene.data.train:
        return np.asarray(scene.predictor.labels, dtype=int)
    return scene.predictor.predict(rows.X) if hasattr(scene.predictor, "predict") else None


def given_distances(scene: AnyScene) -> Array | None:
    """The matrix, if that is what is being clustered."""
    return scene.fit.input.values if isinstance(scene.fit.input, DistanceMatrix) else None


def k_cursor(k: int) -> Handles:
    return Handles("k", np.array([[k, 0.0]]), (DragSettings(x="k"),), "muted", 11, "vertical")


def matrix_scores(scene: AnyScene) -> dict[str, Any]:
    """Without coordinates there are no means to measure from, so only silhouettes are defined."""
    found = _silhouettes(scene)[1]
    return dict.fromkeys(SCORES) | {"silhouette": found.values.mean() if found else None}


def _sampled(scene: AnyScene, labels: Array, most: int) -> Array:
    """The indices of the clustered rows, or of a seeded sample with two from every cluster."""
    rows = np.flatnonzero(labels >= 0)
    if len(rows) <= most:
        return rows
    rows = scene.fit.rng("silhouettes").permutation(rows)
    by_cluster = np.argsort(labels[rows], kind="stable")
    grouped = labels[rows][by_cluster]
    turns = np.empty(len(rows), dtype=int)
    turns[by_cluster] = np.arange(len(rows)) - np.searchsorted(grouped, grouped)
    return np.sort(rows[np.argsort(np.minimum(turns, 2), kind="stable")[:most]])


def _distances(scene: AnyScene) -> metrics.Distances:
    """The demo's own metric."""
    of_algorithm = getattr(scene.algorithm, "distances", minkowski_distances)
    return getattr(scene.predictor, "distances", of_algorithm)


def sums_of_squares(model: Any, X: Array, labels: Array) -> tuple[float, float]:
    """k-means measures from its own centers, which between moves are not yet the means."""
    centers = model.centers if getattr(model, "metric", None) == "l2" else None
    return metrics.sums_of_squares(X[labels >= 0], labels[labels >= 0], centers)


def _rand_index(scene: AnyScene, rows: Rows, labels: Array) -> float | None:
    """None unless some of the rows have classes, and some have clusters."""
    if len(scene.data.classes) > 1 and (known := rows.y >= 0).any() and (labels >= 0).any():
        return metrics.adjusted_rand(rows.y[known], labels[known])
    return None


def rand_stats(scene: AnyScene) -> Stats:
    """The header's adjusted Rand index, where there is one."""
    index = _rand_index(scene, scene.data.train, np.asarray(scene.predictor.labels, dtype=int))
    return () if index is None else (("adjusted Rand", fixed(index, 2)),)


def _silhouettes_of(
    scene: AnyScene, labels: Array, most: int = DRAWN_SILHOUETTES
) -> tuple[Array, metrics.Silhouettes | None]:
    if (D := given_distances(scene)) is not None:
        return np.arange(len(D)), metrics.silhouettes(D, labels, precomputed=True)
    rows = _sampled(scene, labels, most)
    return rows, metrics.silhouettes(scene.data.train.X[rows], labels[rows], _distances(scene))


@per_step
def _silhouettes(
    scene: AnyScene, most: int = DRAWN_SILHOUETTES
) -> tuple[Array, metrics.Silhouettes | None]:
    return _silhouettes_of(scene, scene.predictor.labels, most)


def _sample_note(scene: AnyScene, most: int) -> tuple[str, ...]:
    sampled = scene.fit.problem and (scene.predictor.labels >= 0).sum() > most
    return (f"Silhouettes: a sample of {most:,} points.",) if sampled else ()


def _still_rising(silhouettes: list[float]) -> bool:
    return int(np.nan_to_num(silhouettes, nan=-1).argmax()) == len(silhouettes) - 1


class ClustererKind(Kind):
    name = "clusterer"
    first_panels = ("silhouette", "against-k")

    @layer("points", Depth.POINTS)
    def points(self, scene: AnyScene) -> list[Mark]:
        labels = scene.predictor.labels
        slots = cluster_slots(scene, labels)
        return [*cluster_legend(scene, labels), *data_points(scene.data, color=slots, shape=slots)]

    def working(self, scene: AnyScene) -> dict[str, Working]:
        if scene.fit.problem is None and given_distances(scene) is None:
            return {}
        measured = _silhouettes(scene, DRAWN_SILHOUETTES if scene.preview else REPORTED_SILHOUETTES)
        numbered = partial(cluster_numbers, scene)
        return {"How well the clusters fit": silhouette_working(scene, *measured, numbered)}

    def stats(self, scene: AnyScene) -> Stats:
        labels = np.asarray(scene.predictor.labels, dtype=int)
        if not (labels >= 0).any():
            return ()
        within, between = sums_of_squares(scene.predictor, scene.data.train.X, labels)
        return (("WSS", number(within, 4)), ("BSS", number(between, 4)), *rand_stats(scene))

    def why(self, scene: AnyScene, xy: Array) -> Answer:
        data, X = scene.data, scene.data.to_model(xy[None])
        marks: list[Mark] = [query_point(xy)]
        if hasattr(scene.predictor, "predict"):
            cluster, lead = int(scene.predictor.predict(X)[0]), "This place is in"
        else:
            nearest = int(_distances(scene)(X, data.train.X).argmin())
            cluster, lead = int(scene.predictor.labels[nearest]), "The nearest point is in"
            marks.insert(0, Segments("nearest", xy[None], data.train.xy[[nearest]], width=1.5))
        name = cluster_name(scene, cluster) if cluster >= 0 else "no cluster"
        return Answer(f"{lead} {name}.", marks={CANVAS: marks})

    def hover_canvas(self, scene: AnyScene, xy: Array, row_id: int | None) -> Answer:
        """A point's a and b, as spokes to its own cluster and to the next nearest."""
        if row_id is None or "silhouette" not in scene.sizes:
            return Answer()
        (rows, found), train = _silhouettes(scene), scene.data.train
        place = np.flatnonzero(train.ids[rows] == row_id)
        if found is None or not len(place):
            return Answer()
        at, labels = place[0], scene.predictor.labels[rows]
        marks: list[Mark] = []
        for key, cluster in (("a", labels[at]), ("b", found.neighbor[at])):
            ends = train.xy[rows[labels == cluster]]
            color = class_color(cluster_slots(scene, np.array([cluster]))[0])
            start = np.tile(train.xy[rows[at]], (len(ends), 1))
            marks.append(Segments(key, start, ends, color, alpha=0.35))
        sentence = (
            f"Mean distance to its own cluster a = {number(found.a[at])}, and to "
            f"{cluster_name(scene, found.neighbor[at])} b = {number(found.b[at])}: "
            f"silhouette {fixed(found.values[at], 2)}."
        )
        return Answer(sentence, np.array([row_id]), {CANVAS: marks})

    def metrics(self, scene: AnyScene, rows: Rows) -> dict[str, Any]:
        return self._scores(scene, rows, REPORTED_SILHOUETTES)

    def notes(self, scene: AnyScene) -> tuple[str, ...]:
        return _sample_note(scene, REPORTED_SILHOUETTES)

    def predictions(self, scene: AnyScene, rows: Rows) -> list[Any] | None:
        labels = labels_of(scene, rows)
        return None if labels is None else list(labels.tolist())

    def _scores(self, scene: AnyScene, rows: Rows, silhouettes: int) -> dict[str, Any]:
        """Points in no cluster count only in the Rand index, where they are one more group."""
        scores: dict[str, Any] = dict.fromkeys(SCORES)
        labels = labels_of(scene, rows)
        if labels is None or not (labels >= 0).any():
            return scores
        scores["wss"], scores["bss"] = sums_of_squares(scene.predictor, rows.X, labels)
        if rows is scene.data.train:
            found = _silhouettes(scene, silhouettes)[1]
        else:
            sample = _sampled(scene, labels, silhouettes)
            found = metrics.silhouettes(rows.X[sample], labels[sample], _distances(scene))
        scores["silhouette"] = found.values.mean() if found else None
        scores["adjusted_rand"] = _rand_index(scene, rows, labels)
        return scores

    @panel("Silhouettes")
    def silhouette(self, scene: AnyScene) -> Panel:
        rows, found = _silhouettes(scene)
        if found is None:
            return Panel(message="Silhouettes need two clusters, and more points than clusters.")
        slots = cluster_slots(scene, scene.predictor.labels[rows])
        order = np.lexsort((-found.values, scene.predictor.labels[rows], slots))
        slots, values, x = slots[order], found.values[order], np.arange(len(order))
        marks: list[Mark] = []
        for slot in np.unique(slots):
            edges = (x[slots == slot][:, None] + [-0.5, 0.5]).ravel()
            polygon = band(edges, 0.0, np.repeat(values[slots == slot], 2))
            marks.append(Area(f"cluster {slot}", polygon, class_color(slot), 0.75))
        ids = scene.data.train.ids[rows[order]] if scene.fit.problem else None
        marks += [
            Points("tips", curve(x, values), slots, size=4, alpha=0.0, rows=ids),
            Rule("mean", y=values.mean(), color="ink"),
        ]
        return Plot(
            marks,
            Axis("points, by cluster", ticks=()),
            Axis("silhouette", (min(0, values.min()) - 0.05, 1.05)),
            stats=(("mean", fixed(values.mean())),),
            notes=_sample_note(scene, DRAWN_SILHOUETTES),
        )

    @panel("Score against k")
    def against_k(self, scene: AnyScene) -> Iterator[Panel | None]:
        algorithm, last = scene.algorithm, scene.model
        if "k" not in settings_of(type(algorithm)):
            yield Panel(message="This method finds the number of clusters by itself.")
            return
        scores: list[tuple[int, float, float]] = []
        most = len(last.tree) if isinstance(last, Hierarchy) else len(scene.data.train)
        rows = None
        if most > REPORTED_SILHOUETTES and not isinstance(last, Hierarchy):
            rows = _sampled(scene, np.zeros(most), REPORTED_SILHOUETTES)
            sample = scene.data.trained_on(scene.data.train.X[rows], scene.data.train.y[rows])
            scene = scene.changed(fit=replace(scene.fit, problem=sample))
        for k in range(1, min(20, most) + 1):
            if k > max(8, algorithm.k + 2) and not _still_rising([row[2] for row in scores]):
                break
            model = last
            if isinstance(last, Hierarchy):
                labels = last.tree.cut(k)
                yield None
            else:
                model = yield from scene.fit.refitting(replace(algorithm, k=k))
                labels = np.asarray(model.labels, dtype=int)
            found, share = _silhouettes_of(scene, labels)[1], np.nan
            if scene.fit.problem:
                within, between = sums_of_squares(model, scene.data.train.X, labels)
                share = within / (within + between) if within else 0.0
            scores.append((k, share, found.values.mean() if found else np.nan))
        table = np.array(scores)
        marks: list[Mark] = []
        for column, label, color in ((1, "WSS ÷ total", "accent"), (2, "silhouette", "good")):
            if np.isnan(table[:, column]).all():
                continue
            marks.append(Lines(label, table[:, [0, column]], color, label=label))
            marks.append(Points(f"{label} points", table[:, [0, column]], color, size=6))
        notes = [f"From a sample of {len(rows):,} points."] if rows is not None else []
        notes += _sample_note(scene, DRAWN_SILHOUETTES)
        marks.append(k_cursor(algorithm.k))
        yield Plot(marks, Axis("k", whole=True), Axis("score"), notes=tuple(notes))

    @panel("Scores", live=False)
    def scores(self, scene: AnyScene) -> Panel:
        if scene.fit.problem:
            scores = self._scores(scene, scene.data.train, DRAWN_SILHOUETTES)
        else:
            scores = matrix_scores(scene)
        return Table(
            tuple((number(value, 4),) for value in scores.values()),
            row_names=("WSS", "BSS", "silhouette", "adjusted Rand"),
            notes=_sample_note(scene, DRAWN_SILHOUETTES),
        )
