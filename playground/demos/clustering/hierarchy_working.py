"""The working of a merge or a split: its height, and the tables of clusters."""

from collections.abc import Sequence

import numpy as np

from playground.demos.clustering.hierarchy import TreeScene, two_parts
from playground.demos.core.kinds.clusterer import given_distances
from playground.demos.core.kinds.kind import point_table, row_names
from playground.demos.core.memos import per_step
from playground.demos.shared.maps import point_names
from playground.demos.shared.unit_words import unit_words
from playground.engine.base import Array
from playground.engine.clustering.divisive import diameter
from playground.engine.distances import minkowski_distances
from playground.figure.terms import Term, largest, smallest, sqrt, term, total
from playground.figure.working import Columns, Line, Working, WorkingTable

MOST_LISTED = 8  # of a cluster's points, or of the distances that compete for the extreme
FORMULAS = {
    "single": "min d(a, b)",
    "complete": "max d(a, b)",
    "average": "Σ d(a, b) / (|A| |B|)",
    "centroid": "‖mean of A − mean of B‖",
    "ward": "√(2 |A| |B| / (|A| + |B|)) ‖mean of A − mean of B‖",
}


def cluster_label(scene: TreeScene, members: Sequence[int] | Array) -> str:
    """Such as {1, 2}. A single point goes by its name."""
    rows = np.sort(members)[:MOST_LISTED]
    if scene.fit.problem:
        names = row_names(scene.data, scene.data.train, rows)
    else:
        names = [point_names(scene)[row] for row in rows]
    if len(members) > len(rows):
        names.append(f"… {len(members):,} in all")
    return names[0] if len(members) == 1 else "{" + ", ".join(names) + "}"


def _between(scene: TreeScene, a: Array, b: Array) -> Array:
    if (D := given_distances(scene)) is not None:
        return np.asarray(D[np.ix_(a, b)])
    return np.asarray(scene.algorithm.distances(scene.data.train.X[a], scene.data.train.X[b]))


def _linkage(scene: TreeScene, a: Array, b: Array) -> Term:
    """From the points themselves, where the algorithm only updates its matrix."""
    linkage = scene.algorithm.linkage
    between = _between(scene, a, b).ravel()
    if linkage == "single":
        return smallest(*np.sort(between)[:MOST_LISTED])
    if linkage == "complete":
        return largest(*np.sort(between)[-MOST_LISTED:])
    if linkage == "average":
        return total(between) / (term(len(a)) * len(b))
    if scene.fit.problem:
        X = scene.data.train.X
        gap = sqrt(total(X[a].mean(axis=0), X[b].mean(axis=0), each=lambda p, q: (p - q) ** 2))
    else:
        # Without coordinates, the distance between the means follows from mean squared distances.
        in_a, in_b = (float(np.mean(_between(scene, part, part) ** 2)) for part in (a, b))
        gap = sqrt(largest(0, term(np.mean(between**2)) - term(in_a) / 2 - term(in_b) / 2))
    if linkage == "centroid":
        return gap
    return sqrt(2 * term(len(a)) * len(b) / (term(len(a)) + len(b))) * gap


def _parts(scene: TreeScene, cluster: int, meaning: str) -> list[Line]:
    def label(side: int) -> str:
        return cluster_label(scene, two_parts(scene.model, cluster)[side])

    return [
        Line("A", "", lambda: label(0), meaning=f"the larger {meaning}"),
        Line("B", "", lambda: label(1), meaning=f"the smaller {meaning}"),
    ]


def _history(scene: TreeScene, name: str, clusters: Array) -> WorkingTable:
    """The merges or splits so far, each given by the cluster that it removes or makes."""

    def columns(rows: Array) -> Columns:
        parts = [two_parts(scene.model, cluster) for cluster in clusters[rows]]
        return {
            "step": rows + 1,
            "A": [cluster_label(scene, a) for a, _ in parts],
            "B": [cluster_label(scene, b) for _, b in parts],
            "height": scene.model.tree.heights[clusters[rows]],
        }

    return WorkingTable(name, len(clusters), columns)


def _matrix(scene: TreeScene, members: list[list[int]], matrix: Array) -> WorkingTable:
    def columns(rows: Array) -> Columns:
        names = [cluster_label(scene, cluster) for cluster in members]
        if len({"", *names}) <= len(names):  # rows can share a name, but columns cannot
            names = [f"{name} ({place})" for place, name in enumerate(names, 1)]
        return {"": [names[row] for row in rows], **dict(zip(names, matrix[rows].T, strict=True))}

    return WorkingTable("Distances between the clusters", len(members), columns)


@per_step
def merge_working(scene: TreeScene) -> Working:
    model = scene.model
    left = model.clusters
    lines = [Line("clusters", "", left)]
    tables = []
    if model.members is not None and model.matrix is not None:
        tables.append(_matrix(scene, model.members, model.matrix))
    if left < len(model.tree):
        height = Line(
            "height", FORMULAS[scene.algorithm.linkage], model.tree.heights[left],
            lambda: _linkage(scene, *two_parts(model, left)),
            f"the linkage distance between the two clusters of this merge{unit_words(scene)}",
        )  # fmt: skip
        lines += [*_parts(scene, left, "cluster of this merge"), height]
        tables.append(_history(scene, "Merges", np.arange(len(model.tree) - 1, left - 1, -1)))
    return Working(lines, tables)


@per_step
def split_working(scene: TreeScene) -> Working:
    model = scene.model
    X = scene.data.train.X
    latest = model.clusters - 1
    splinter = scene.algorithm.method == "splinter"

    def looseness(clusters: Array) -> Columns:
        parts = [np.flatnonzero(model.labels == cluster) for cluster in clusters]
        names = {"points": [cluster_label(scene, part) for part in parts]}
        if splinter:
            return {**names, "diameter": [diameter(X[part]) for part in parts]}
        return {**names, "WSS": [X[part].var(axis=0).sum() * len(part) for part in parts]}

    lines = [Line("clusters", "", model.clusters)]
    tables = [WorkingTable("Clusters", model.clusters, looseness)]
    if not latest:
        return Working(lines, tables)
    a, b = two_parts(model, latest)
    both = np.union1d(a, b)

    def again() -> Term:
        if not splinter:
            return total(X[both], X[both].mean(axis=0), each=lambda x, m: (x - m) ** 2)
        farthest = minkowski_distances(X[both], X[both]).max(axis=1)
        return largest(*np.sort(farthest)[-MOST_LISTED:])

    def mean_distances(rows: Array) -> Columns:
        columns = {"part": np.where(np.isin(rows, a), "A", "B")}
        for name, part in (("A", a), ("B", b)):
            others = len(part) - np.isin(rows, part)
            sums = minkowski_distances(X[rows], X[part]).sum(axis=1)
            columns[f"mean distance to {name}"] = sums / np.where(others > 0, others, np.nan)
        return columns

    formula, what = ("max d(x, y)", "diameter") if splinter else ("Σ ‖x − mean‖²", "WSS")
    meaning = f"the {what} of the cluster that was split{unit_words(scene)}"
    lines += _parts(scene, latest, "part of this split")
    lines.append(Line("height", formula, model.tree.heights[latest], again, meaning))
    tables.append(point_table(scene, "The two parts", mean_distances, both))
    tables.append(_history(scene, "Splits", np.arange(1, model.clusters)))
    return Working(lines, tables)
