"""Kernel PCA: a component as contours over the points, and the points in the components' space."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from playground.demos.core.declare import Equivalent, Example, Explanation, panel
from playground.demos.core.demo import Demo, only_slid
from playground.demos.core.kinds.canvas import point_size, query_point, row_slots
from playground.demos.core.layers import Depth, layer
from playground.demos.core.memos import per_step
from playground.demos.core.problem import Rows
from playground.demos.core.scene import Fit, Fitted
from playground.demos.projection.kernel_pca_working import (
    SUBSCRIPTS,
    KernelPCAScene,
    row_working,
    step_working,
)
from playground.demos.shared.density_grid import grid_spacing
from playground.engine.base import Array
from playground.engine.previews.kernel_pca import can_refine, refined_components
from playground.engine.projection.kernel_pca import MOST_COMPONENTS, KernelPCA, KernelPCAModel
from playground.engine.projection.pca import first_two_scores
from playground.engine.settings import Settings, setting
from playground.figure.colors import Ramp
from playground.figure.contours import contour_lines
from playground.figure.edits import SetSettings
from playground.figure.marks import Boxes, Image, Lines, Mark, Points, bars
from playground.figure.panels import CANVAS, Answer, Axis, ImageGrid, Panel, Plot, Stats
from playground.figure.text import number, percent
from playground.figure.viewport import grid_points, padded
from playground.figure.working import Working

LEVELS = np.array([0.25, 0.5, 0.75, 1.0])  # as shares of the largest score of a training point


@dataclass(frozen=True, kw_only=True)
class KernelPCAOptions(Settings):
    component: int = setting(
        1, "Show component", "The component whose contours are drawn over the points.",
        min=1, max=MOST_COMPONENTS,
    )  # fmt: skip


def _shown(scene: KernelPCAScene) -> int:
    return min(scene.options(KernelPCAOptions).component, len(scene.model.variances)) - 1


def _axes(scene: KernelPCAScene) -> list[int]:
    """The first component across, and the shown one, or else the second, up."""
    return [0, max(1, _shown(scene))]


def _fields(scene: KernelPCAScene, xs: Array, ys: Array, components: slice) -> Array:
    """Scores as shares of each component's largest, shape (components, len(ys), len(xs))."""
    model = scene.model
    if model.kernel.name == "rbf" and (factors := scene.data.grid_factors(xs, ys)):
        scores = model.on_grid(factors, components)
    else:
        scores = model.transform(scene.data.to_model(grid_points(xs, ys)), components)
    largest = np.abs(model.embedding[:, components]).max(axis=0)
    return np.reshape((scores / np.where(largest > 0, largest, 1)).T, (-1, len(ys), len(xs)))


@per_step
def _grid(scene: KernelPCAScene) -> tuple[Array, Array, Array]:
    spacing = grid_spacing(scene, 26 if scene.preview else 4)
    xs, ys = scene.view.xs(spacing), scene.view.ys(spacing)
    return xs, ys, _fields(scene, xs, ys, slice(_shown(scene), _shown(scene) + 1))[0]


def _choices(scene: KernelPCAScene) -> tuple[SetSettings, ...]:
    return tuple(SetSettings({"component": j + 1}) for j in range(len(scene.model.variances)))


def _scatter(scene: KernelPCAScene, rows: Rows, xy: Array, size: float) -> Points:
    slots, held_out = row_slots(scene.data, rows), rows is scene.data.test
    return Points("test" if held_out else "scores", xy, slots, slots, size, held_out, rows=rows.ids)


class KernelPCADemo(Demo[KernelPCA, KernelPCAModel]):
    id = "kernel-pca"
    title = "Kernel PCA"
    algorithm = KernelPCA
    options = KernelPCAOptions
    example = Example("rings:noise=0.08")
    beside = "scores"
    first_panels = ("components", "variance", "linear")
    explanation = Explanation(
        "Kernel PCA is principal component analysis in the feature space of a kernel. The "
        "objective is the same: each component has the largest variance that is possible at "
        "right angles to the earlier ones. The feature space is never built. The algorithm "
        "centers the matrix of kernel values between all pairs of points, and finds its top "
        "eigenvectors. A point’s score is then a weighted sum of its kernel values. So a "
        "component is a curved function of the original features, and its contours can follow "
        "a ring.",
        r"\tilde K \alpha = N \lambda \, \alpha"
        "\n"
        r"z(x) = \sum_i \alpha_i \, \tilde k(x, x_i)",
        (
            "Choose the linear kernel. This is ordinary PCA, and one ring stays inside the other.",
            "Click the other components. They describe where a point lies around its ring.",
            "Lower γ to 0.01. The contours straighten, as a wide RBF kernel is nearly linear.",
        ),
        symbols={
            "K̃": "the N × N matrix of centered kernel values",
            "k̃": "the kernel, after the feature space is centered",
            "N": "the number of points",
            "xᵢ": "point i",
            "α": "the coefficients of a component, one for each point",
            "λ": "the variance along that component",
            "z(x)": "the score of x on it",
        },
        also_called=(
            "KPCA", "kernel principal component analysis", "nonlinear dimensionality reduction",
            "Gram matrix", "kernel trick",
        ),
    )  # fmt: skip

    def preview(
        self,
        fit: Fit[KernelPCA],
        newest: Fitted[KernelPCA, KernelPCAModel],
        exact: Fitted[KernelPCA, KernelPCAModel] | None,
    ) -> Callable[[], Iterator[KernelPCAModel]] | None:
        if only_slid(fit.algorithm, newest.fit.algorithm) and can_refine(newest.model):
            return lambda: refined_components(fit.algorithm, fit.data.train.X, newest.model)
        return None

    @layer("component", Depth.FIELD)
    def shaded_component(self, scene: KernelPCAScene) -> list[Mark]:
        xs, ys, field = _grid(scene)
        dx, dy = (xs[1] - xs[0]) / 2, (ys[1] - ys[0]) / 2
        rect = (xs[0] - dx, ys[0] - dy, xs[-1] + dx, ys[-1] + dy)
        return [Image("component", Ramp(0.2 * (1 + field.clip(-1, 1))), rect, smooth=True)]

    @layer("contours", Depth.FIT)
    def contours(self, scene: KernelPCAScene) -> list[Mark]:
        grid, name = _grid(scene), f"PC{_shown(scene) + 1}"
        tolerance = 0 if scene.preview else 0.02
        above, zero, below = (
            contour_lines(*grid, levels, tolerance) for levels in (LEVELS, [0.0], -LEVELS)
        )
        return [
            Lines("above", above, "accent", 1.0, alpha=0.7, label=f"{name} > 0"),
            Lines("zero", zero, "ink", 1.6, label="= 0"),
            Lines("below", below, "muted", 1.0, "dashed", 0.7, label="< 0"),
        ]

    def stats(self, scene: KernelPCAScene) -> Stats:
        name = f"share of PC{_shown(scene) + 1}"
        return ((name, percent(step_working(scene)[name])),)

    def working(self, scene: KernelPCAScene) -> Working:
        return step_working(scene)

    def query_working(self, scene: KernelPCAScene, X: Array) -> Working:
        return row_working(scene, X)

    def caption(self, scene: KernelPCAScene) -> str:
        index, working = _shown(scene), step_working(scene)
        variance = working[f"λ{SUBSCRIPTS[index]}"]
        if not variance:
            return f"The points have no variance left for component {index + 1}."
        return (
            f"Points on one contour have the same score on component {index + 1}. Its variance is "
            f"{number(variance)}, which is {percent(working[f'share of PC{index + 1}'])} of all "
            "the variance in the feature space."
        )

    def why(self, scene: KernelPCAScene, xy: Array) -> Answer:
        working = row_working(scene, scene.data.to_model(xy[None]))
        names = [f"PC{index + 1}" for index in _axes(scene)]
        scores = np.array([working[name] for name in names])
        parts = " and ".join(f"{number(working[name])} on {name}" for name in names)
        marks: dict[str, list[Mark]] = {CANVAS: [query_point(xy)], "scores": [query_point(scores)]}
        return Answer(f"Its weighted kernel values add up to a score of {parts}.", marks=marks)

    @panel("In the components’ space")
    def scores(self, scene: KernelPCAScene) -> Panel:
        model, data, axes = scene.model, scene.data, _axes(scene)
        xy = model.embedding[:, axes]
        size = point_size(data) * (0.9 if scene.size[1] > 250 else 0.5)
        marks = [_scatter(scene, data.train, xy, size)]
        if len(data.test):
            marks.append(_scatter(scene, data.test, model.transform(data.test.X)[:, axes], size))
        every = np.vstack([mark.xy for mark in marks])
        x, y = (Axis(f"PC{axes[i] + 1}", padded(every[:, i])) for i in (0, 1))
        return Plot(list(marks), x, y)

    @panel("Components", live=False)
    def components(self, scene: KernelPCAScene) -> Panel:
        spacing = max(scene.view.width, scene.view.height) / 48
        fields = _fields(scene, scene.view.xs(spacing), scene.view.ys(spacing), slice(None))
        return ImageGrid(
            tuple(Ramp(0.45 * (1 + field[::-1].clip(-1, 1))) for field in fields),
            tuple(f"PC{index + 1}" for index in range(len(fields))),
            selected=(_shown(scene),), smooth=True, clicks=_choices(scene),
        )  # fmt: skip

    @panel("Scree plot")
    def variance(self, scene: KernelPCAScene) -> Panel:
        shares = np.nan_to_num(scene.model.explained_variance_ratio)
        x = np.arange(len(shares)) + 1.0
        colors = tuple("accent" if at == _shown(scene) + 1 else "faint" for at in x)
        return Plot(
            [Boxes("shares", bars(x, shares), colors, clicks=_choices(scene))],
            Axis("component", whole=True),
            Axis("variance", (0, 1.1 * shares[0] or 1.0), percent=True),
        )

    @panel("Ordinary PCA")
    def linear(self, scene: KernelPCAScene) -> Panel:
        train = scene.data.train
        xy = first_two_scores(train.X)
        x, y = (Axis(f"PC{i + 1}", padded(xy[:, i])) for i in (0, 1))
        return Plot([_scatter(scene, train, xy, 4.5)], x, y, equal=bool(xy[:, 1].any()))

    def report(self, scene: KernelPCAScene) -> dict[str, Any]:
        model = scene.model
        return {
            "embedding": model.embedding,
            "variances": model.variances,
            "explained_variance_ratio": model.explained_variance_ratio,
        }

    def equivalent(self, scene: KernelPCAScene) -> Equivalent | None:
        kernel = scene.model.kernel
        name = kernel.name.replace("polynomial", "poly")
        return Equivalent(
            "from sklearn.decomposition import KernelPCA\n"
            f"model = KernelPCA({len(scene.model.variances)}, kernel={name!r}, "
            f"gamma={kernel.gamma!r}, degree={kernel.degree})"
        )
