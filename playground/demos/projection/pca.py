"""PCA: a line to turn in a plane; scores, loadings and reconstructions for anything wider."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from playground.data.roles import default_features
from playground.demos.core.declare import Equivalent, Example, Explanation, panel
from playground.demos.core.demo import Demo
from playground.demos.core.kinds.canvas import data_points, legend_entry, point_size, row_slots
from playground.demos.core.layers import Depth, layer
from playground.demos.core.memos import per_fit, per_step
from playground.demos.core.problem import Rows
from playground.demos.core.scene import Fit, Scene
from playground.demos.projection import pca_line
from playground.demos.projection.pca_input import PointsOrSentences, Subject
from playground.demos.projection.pca_line import LineLayers, PCAOptions, in_plane
from playground.demos.projection.pca_working import matrix_working, row_working
from playground.demos.shared.maps import name_tags
from playground.engine.base import Array
from playground.engine.projection.pca import PCAModel
from playground.figure.colors import Ramp
from playground.figure.edits import DragSettings, SetInput, SetSettings
from playground.figure.frame import PlotFrame
from playground.figure.marks import Boxes, Handles, Lines, Mark, Points, bars, curve
from playground.figure.panels import Answer, Axis, Button, ImageGrid, Panel, Plot, Size, Table
from playground.figure.text import count, fixed, number, percent
from playground.figure.viewport import padded
from playground.figure.working import Working

MOST_BARS, MOST_CLICKS = 64, 5000
PCAScene = Scene[PointsOrSentences, PCAModel]


@per_fit
def _subject(scene: PCAScene) -> Subject:
    return Subject.of(scene.fit)


@per_step
def step_working(scene: PCAScene) -> Working:
    return matrix_working(scene, _subject(scene).X, _subject(scene).features)


def _kept(scene: PCAScene) -> int:
    return int(min(scene.options(PCAOptions).keep, len(scene.model.components)))


def _row(scene: PCAScene) -> int:
    return int(min(scene.options(PCAOptions).row, len(_subject(scene).X))) - 1


@per_step
def _scores(scene: PCAScene, room: Size) -> Plot:
    model, subject, data = scene.model, _subject(scene), scene.data
    xy = np.pad(model.transform(subject.X, 2), ((0, 0), (0, 1)))[:, :2]
    shares = [*model.explained_variance_ratio, 0.0]
    margin = 0.2 if subject.sentences else 0.08
    x, y = (Axis(f"PC{i + 1} ({percent(shares[i], 0)})", padded(xy[:, i], margin)) for i in (0, 1))
    plot = Plot([], x, y, equal=bool(model.variances[1:2].any()))
    marks: list[Mark] = []
    if subject.sentences:
        names = tuple(f"{i + 1}. {each[:28]}" for i, each in enumerate(subject.sentences))
        marks += [
            Points("scores", xy, "accent", size=10),
            *name_tags(xy, names, PlotFrame.of(plot, room).view.pixel),
        ]
    else:
        slots = row_slots(data, data.train)
        rows = range(len(xy) if len(xy) <= MOST_CLICKS else 0)
        clicks = tuple(SetSettings({"row": row + 1}) for row in rows)
        size = point_size(data) * (1 if room[1] > 250 else 0.5)
        marks += [
            *map(legend_entry, data.classes, data.slots.tolist()),
            Points("scores", xy, slots, slots, size, rows=data.train.ids, clicks=clicks),
            Points("rebuilt", xy[[_row(scene)]], "ink", "ring", size + 9),
        ]
    return replace(plot, marks=marks)


class PCADemo(LineLayers, Demo[PointsOrSentences, PCAModel]):
    id = "pca"
    title = "Principal components"
    algorithm = PointsOrSentences
    options = PCAOptions
    example = Example("stretched-blobs:n=60,classes=1")
    first_panels = ("variance", "loadings", "reconstruction")
    explanation = Explanation(
        "The model is a set of perpendicular directions, the principal components. The "
        "objective for the first is to maximize the variance of the projected points, over all "
        "unit vectors. The same direction minimizes the squared reconstruction error. Each "
        "later component does the same at right angles to the earlier ones. The algorithm "
        "centers the points and finds the eigenvectors of their covariance matrix. Each "
        "eigenvalue is the variance along its eigenvector, and the scree plot shows them in order.",
        r"S = \frac{1}{N} \sum_i (x_i - \mu)(x_i - \mu)^T"
        "\n"
        r"\max \, v^T S v \ \text{ with } \|v\| = 1"
        "\n"
        r"S \, v = \lambda \, v",
        (
            "Drag the line around, then snap it. No angle keeps more variance.",
            "Choose Digits and use all columns. Keep more components to sharpen a digit.",
            "Choose Sentences. The first component tells animals from money.",
        ),
        symbols={
            "S": "the covariance matrix",
            "N": "the number of points, or that less 1 (see Divisor)",
            "xᵢ": "point i",
            "μ": "the mean",
            "v": "a principal component",
            "λ": "its eigenvalue",
        },
        also_called=(
            "PCA",
            "principal component analysis",
            "dimensionality reduction",
            "eigenvectors",
            "covariance matrix",
            "scree plot",
            "latent semantic analysis",
        ),
    )

    def run(
        self, fit: Fit[PointsOrSentences], algorithm: PointsOrSentences, start: PCAModel | None
    ) -> Iterator[PCAModel]:
        return algorithm.steps(Subject.of(fit).X)

    def canvas(self, scene: PCAScene) -> Panel:
        if in_plane(scene):
            return pca_line.line_frame(scene, step_working(scene))
        return replace(_scores(scene, scene.size), marks=[])

    @layer("points", Depth.POINTS)
    def rows(self, scene: PCAScene) -> list[Mark]:
        if not in_plane(scene):
            return list(_scores(scene, scene.size).marks)
        data = scene.data
        return data_points(data, 0.8 * point_size(data), "muted", np.zeros(len(data.train), int))

    @panel("Scores")
    def scores(self, scene: PCAScene) -> Panel:
        return _scores(scene, scene.size)

    def buttons(self, scene: PCAScene) -> tuple[Button, ...]:
        buttons, table = [], scene.data.dataset
        if in_plane(scene) and scene.options(PCAOptions).angle is not None:
            snap = SetSettings({"angle": None})
            buttons.append(Button("Snap", "Turn the line to the first eigenvector.", snap))
        every = default_features(table, categories=False)
        if scene.algorithm.source == "points" and len(every) > len(scene.data.features):
            wide = SetInput(replace(table, features=every))
            buttons.append(Button("Use all columns", f"Analyze all {len(every):,} of them.", wide))
        return tuple(buttons)

    def working(self, scene: PCAScene) -> Working:
        return step_working(scene)

    def query_working(self, scene: PCAScene, X: Array) -> Working:
        return row_working(scene, X)

    def caption(self, scene: PCAScene) -> str:
        model, subject = scene.model, _subject(scene)
        shares = model.explained_variance_ratio
        if not model.variances.any():
            return "The rows are all the same, so there is no variance to explain."
        if in_plane(scene):
            kept, lost = (step_working(scene)[name] for name in ("variance", "residual"))
            angle = pca_line.line_angle(scene)
            verdict = "This is the first eigenvector: no line keeps more."
            if scene.options(PCAOptions).angle is not None:
                verdict = (
                    f"The best, at {pca_line.best_angle(scene):.1f}°, keeps {percent(shares[0])}."
                )
            return (
                f"At {angle:.1f}° the line keeps a variance of {number(kept)}, which is "
                f"{percent(kept / (kept + lost))}, and leaves a residual of {number(lost)}. "
                f"{verdict}"
            )
        noun = "word" if subject.sentences else "feature"
        needed = int(np.searchsorted(np.cumsum(shares), 0.95 - 1e-12)) + 1
        return (
            f"Of the variance in {count(len(subject.features), noun)}, "
            f"the picture shows {percent(shares[:2].sum())}. Keeping 95% takes "
            f"{count(needed, 'component')}."
        )

    def why(self, scene: PCAScene, xy: Array) -> Answer:
        scores = row_working(scene, scene.data.to_model(xy[None])).lines if in_plane(scene) else ()
        parts = [f"{number(score.value)} on {score.name}" for score in scores]
        return Answer(f"From the mean, this place scores {' and '.join(parts)}." if parts else "")

    @panel("Variance")
    def variance(self, scene: PCAScene) -> Panel:
        if in_plane(scene):
            return pca_line.variance_against_angle(scene)
        return replace(self.scree(scene), title="Scree plot")

    @panel("Scree plot")
    def scree(self, scene: PCAScene) -> Panel:
        shares = 100 * np.nan_to_num(scene.model.explained_variance_ratio)
        shown, keep = shares[:MOST_BARS], _kept(scene)
        x, cursor = np.arange(len(shown)) + 1.0, np.array([[keep, 0]])
        marks = [
            Boxes("shares", bars(x, shown), tuple("accent" if at <= keep else "faint" for at in x)),
            Lines("so far", curve(x, np.cumsum(shown)), "good"),
            Handles("keep", cursor, (DragSettings("keep"),), "muted", 11, "vertical"),
        ]
        label = "component" if len(shown) == len(shares) else f"first {MOST_BARS} components"
        return Plot(
            marks, Axis(label, (-0.2, len(x) + 0.6), whole=True), Axis("% of variance", (0, 105)),
            stats=(("kept", percent(shares[:keep].sum() / 100)),),
        )  # fmt: skip

    @panel("Loadings")
    def loadings(self, scene: PCAScene) -> Panel:
        model, subject = scene.model, _subject(scene)
        if shape := subject.picture_shape:
            rows = model.components[:8]
            images = tuple(Ramp(row.reshape(shape) / np.abs(row).max(), "signed") for row in rows)
            names = tuple(f"PC{index + 1}" for index in range(len(rows)))
            return ImageGrid(images, names, title="Components")
        loadings = model.components[:3].T
        return Table(
            tuple(tuple(fixed(value, 2) for value in row) for row in loadings),
            tuple(f"PC{index + 1}" for index in range(loadings.shape[1])),
            subject.features,
            Ramp(0.6 * loadings.ravel(), "signed"),
        )

    @panel("Reconstruction")
    def reconstruction(self, scene: PCAScene) -> Panel:
        subject, row, keep = _subject(scene), _row(scene), _kept(scene)
        if subject.sentences:
            counts = subject.X.T
            return Table(
                tuple(tuple(f"{value:.0f}" for value in each) for each in counts),
                tuple(str(index + 1) for index in range(len(subject.X))),
                subject.features, "accent", 0.4 * counts.ravel() / counts.max(),
                title="Word counts",
            )  # fmt: skip
        encoder, pair = scene.data.encoder, subject.X[[row, row]]
        pair[1] = scene.model.reconstruct(pair[:1], keep)[0]
        pair = pair if any(encoder.one_hot) else encoder.inverse(pair)
        names = (f"row {row + 1:,}", f"from {count(keep, 'PC')}")
        if shape := subject.picture_shape:
            top = pair[0].max() or 1.0
            return ImageGrid(tuple(Ramp(each.reshape(shape) / top, "ink") for each in pair), names)
        return Table(tuple((number(a), number(b)) for a, b in pair.T), names, subject.features)

    def metrics(self, scene: PCAScene, rows: Rows | None) -> dict[str, Any]:
        subject = _subject(scene)
        X = subject.X if subject.sentences or rows is None else rows.X
        residuals = X - scene.model.reconstruct(X, _kept(scene))
        return {"reconstruction_error": (residuals**2).sum(axis=1).mean()}

    def report(self, scene: PCAScene) -> dict[str, Any]:
        model = scene.model
        return {
            "components": model.components,
            "explained_variance_ratio": model.explained_variance_ratio,
            "variances": model.variances,
            "mean": model.mean,
            "columns": _subject(scene).features,
        }

    def equivalent(self, scene: PCAScene) -> Equivalent | None:
        if scene.algorithm.source != "points":
            return None
        return Equivalent("from sklearn.decomposition import PCA\nmodel = PCA()", exact=False)
