"""Local regression: a query with its weights and local polynomial, and the bias at the edges."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from playground.data.generators import true_distribution
from playground.data.truth import CurveTruth
from playground.demos.core.declare import Example, Explanation, panel
from playground.demos.core.demo import Demo
from playground.demos.core.kinds.canvas import data_points, point_size
from playground.demos.core.kinds.kind import point_table
from playground.demos.core.kinds.regressor import fitted_curve
from playground.demos.core.layers import Depth, layer
from playground.demos.core.memos import per_step
from playground.demos.core.query import typed_query
from playground.demos.core.scene import Fit, Fitted, Scene
from playground.demos.shared.pulls import with_spokes
from playground.demos.shared.unit_words import unit_words
from playground.engine.base import Array
from playground.engine.errors import InputError
from playground.engine.previews.local_regression import InterpolatedModel
from playground.engine.regression.local_regression import (
    SHAPES,
    LocalFits,
    LocalModel,
    LocalRegression,
    kernel_weights,
    local_terms,
)
from playground.engine.settings import Settings, setting
from playground.figure.colors import class_color
from playground.figure.edits import Drag, DragSettings, Edit, SetSettings
from playground.figure.marks import Area, Handles, Lines, Mark, Points, Rule, Segments, band, curve
from playground.figure.panels import CANVAS, Answer, Axis, Panel, Plot
from playground.figure.terms import dot, total
from playground.figure.text import count, number
from playground.figure.working import Columns, Line, Working

LocalScene = Scene[LocalRegression, LocalModel]
KERNEL_HEIGHT = 0.2  # as a share of the canvas


@dataclass(frozen=True, kw_only=True)
class LocalOptions(Settings):
    query: float | None = setting(
        None, "Query x", "Where the local fit is shown. Drag it on the canvas.",
        kind="float", min=-1e30, max=1e30, none="auto", hidden=True,
    )  # fmt: skip


@dataclass(frozen=True)
class DragBandwidth(Drag):
    query: float
    unit: float  # of the model's feature, on the canvas

    def edit(self, path: Array) -> Edit:
        return SetSettings({"bandwidth": abs(float(path[-1, 0]) - self.query) / self.unit})


def _query_x(scene: LocalScene) -> float:
    """A dragged one that now lies far outside the data gives way to a typed or the usual one."""
    given, xs = scene.options(LocalOptions).query, scene.data.train.xy[:, 0]
    if given is not None and abs(given - xs.mean()) <= 10 * (np.ptp(xs) or 1.0):
        return given
    with suppress(InputError):  # it was typed for other features
        if typed := typed_query(scene):
            return float(typed.place[0])
    return float(np.quantile(xs, 0.35))


def _row(scene: LocalScene, x: float) -> Array:
    return scene.data.along(np.array([x]))


@per_step
def _fit(scene: LocalScene, x: float) -> LocalFits:
    return scene.model.fit_at(_row(scene, x))


def _unit(scene: LocalScene) -> float:
    """The length on the canvas of one unit of the feature along it, or 0 for a category."""
    return 0.0 if scene.data.axis(0).ticks else float(scene.data.shadow[0].max())


def _local_curve(scene: LocalScene, x: float, key: str) -> Lines:
    fit = _fit(scene, x)
    reach = fit.bandwidths[0] * _unit(scene) * (2 if scene.model.kernel == "gaussian" else 1)
    xs = np.linspace(max(x - reach, scene.view.x0), min(x + reach, scene.view.x1), 41)
    terms = local_terms(scene.data.along(xs), _row(scene, x), scene.model.degree)[0]
    xy = curve(xs, fit.values[0] + fit.slopes[0] @ terms)
    return Lines(key, xy, "accent", 3.0, label=f"local {SHAPES[scene.model.degree]}")


class LocalRegressionDemo(Demo[LocalRegression, LocalModel]):
    id = "local-regression"
    title = "Local regression"
    algorithm = LocalRegression
    options = LocalOptions
    example = Example("formula:formula=2sin(x),n=80,noise=0.3", test_fraction=0.25)
    first_panels = ("shares", "bias", "scores")
    omits = ("residuals",)
    explanation = Explanation(
        "To predict at a query x, local regression fits a constant, a line or a parabola by "
        "weighted least squares. A kernel gives large weights to the points near x. The "
        "prediction is the local fit’s value at x, and every query gets a new fit. A small "
        "bandwidth has high variance, and a large one has high bias. At an edge of the data all "
        "the neighbors lie on one side, so a local constant is biased wherever the curve slopes. "
        "A local line removes that boundary bias. A local parabola also removes the bias at "
        "peaks, but has more variance.",
        r"w_i = K(\|x_i - x\| / h)"
        "\n"
        r"\min_p \sum_i w_i\, (y_i - p(x_i))^2"
        "\n"
        r"f(x) = p(x) = \sum_i l_i\, y_i",
        (
            "Set the degree to 0, and drag the query to an edge. The constant misses the points.",
            "Set the degree to 1 there. The line follows them, as far points get negative shares.",
            "Raise the span to 0.7. The peaks flatten, and degree 2 restores them.",
        ),
        symbols={
            "x": "the query",
            "xᵢ, yᵢ": "training point i and its target",
            "wᵢ": "its weight",
            "K": "the kernel",
            "h": "the bandwidth",
            "p": "the local polynomial",
            "f(x)": "the prediction",
            "lᵢ": "the share of yᵢ in the prediction, called the equivalent kernel",
        },
        also_called=(
            "LOESS", "LOWESS", "locally weighted regression", "kernel regression",
            "Nadaraya-Watson", "kernel smoother", "local polynomial", "boundary bias",
        ),
    )  # fmt: skip

    def preview(
        self,
        fit: Fit[LocalRegression],
        newest: Fitted[LocalRegression, LocalModel],
        exact: Fitted[LocalRegression, LocalModel] | None,
    ) -> Callable[[], Iterator[LocalModel]]:
        return lambda: (InterpolatedModel(**vars(model)) for model in self.steps(fit))

    def working(self, scene: LocalScene) -> Working:
        x = _query_x(scene)
        return Working([Line("query", "", x)]) + self.query_working(scene, _row(scene, x))

    def query_working(self, scene: LocalScene, X: Array) -> Working:
        model, fit = scene.model, scene.model.fit_at(X)
        weights, shares = fit.weights[0], fit.shares[0]
        near = np.flatnonzero(weights)
        w, y = weights[near], model.y[near]

        def columns(rows: Array) -> Columns:
            return {
                "distance": np.linalg.norm(model.X[rows] - X, axis=1),
                "weight w": weights[rows],
                "share l": shares[rows],
                "y": model.y[rows],
            }

        lines = [
            Line("h", "", fit.bandwidths[0], meaning=f"the bandwidth{unit_words(scene)}"),
            Line("neighbors", "", len(near), meaning="the points whose weight is not zero"),
            Line("weighted mean", "Σᵢ wᵢ yᵢ / Σᵢ wᵢ", w @ y / w.sum(),
                 lambda: dot(w, y) / total(w), "the local constant"),
            Line("f", "Σᵢ lᵢ yᵢ", fit.values[0], lambda: dot(shares[near], y), "the prediction"),
        ]  # fmt: skip
        if model.degree:
            meaning = f"of the local fit at the query, for each feature{unit_words(scene)}"
            lines.insert(3, Line("slope", "", fit.slopes[0, : X.shape[1]], meaning=meaning))
        return Working(lines, [point_table(scene, "weights", columns, near)])

    @layer("kernel", Depth.FIELD)
    def kernel(self, scene: LocalScene) -> list[Mark]:
        x, view = _query_x(scene), scene.view
        width = _fit(scene, x).bandwidths[0] * _unit(scene)
        if not width:
            return []
        xs = view.xs(3)
        heights = kernel_weights(scene.model.kernel, np.abs(xs - x) / width)
        top = view.y0 + KERNEL_HEIGHT * (view.y1 - view.y0) * heights
        return [Area("kernel", band(xs, view.y0, top), "accent", 0.2, label="kernel")]

    @layer("curve", Depth.FIT)
    def fit_curve(self, scene: LocalScene) -> list[Mark]:
        """Each place needs a fit of its own, so there are fewer of them during a drag."""
        view = replace(scene.view, width=scene.view.width / 3) if scene.preview else scene.view
        return [fitted_curve(scene.changed(view=view))]

    @layer("points", Depth.POINTS)
    def weighted_points(self, scene: LocalScene) -> list[Mark]:
        weights = _fit(scene, _query_x(scene)).weights[0]
        strength = weights / weights.max()
        size = point_size(scene.data) * (0.75 + 0.6 * strength)
        return data_points(scene.data, size, alpha=0.35 + 0.65 * strength)

    @layer("local fit", Depth.OVER)
    def local_fit(self, scene: LocalScene) -> list[Mark]:
        return [_local_curve(scene, _query_x(scene), "local fit")]

    @layer("handles", Depth.OVER)
    def handles(self, scene: LocalScene) -> list[Mark]:
        x, view, unit = _query_x(scene), scene.view, _unit(scene)
        fit = _fit(scene, x)
        here = np.array([[x, fit.values[0]]])
        marks: list[Mark] = [
            Rule("query line", x=x, color="accent"),
            Handles("query point", here, (DragSettings(x="query"),), size=17, filled=True),
        ]
        if unit:
            xs = x + fit.bandwidths[0] * unit * np.array([-1, 1])
            ends = curve(xs, np.array(view.y0 + 12 * view.pixel[1]))
            marks.append(Handles("bandwidth", ends, (DragBandwidth(x, unit),) * 2, size=12))
        return marks

    def caption(self, scene: LocalScene) -> str:
        working = self.working(scene)
        return (
            f"At the query, a {SHAPES[scene.model.degree]} is fitted to "
            f"{count(working['neighbors'], 'weighted point')}, with h = {number(working['h'])}. "
            f"It predicts {number(working['f'])}."
        )

    def why(self, scene: LocalScene, xy: Array) -> Answer:
        x = float(xy[0])
        working, shares = self.query_working(scene, _row(scene, x)), _fit(scene, x).shares[0]
        reason = (
            f"That is the value of a {SHAPES[scene.model.degree]} fitted to "
            f"{count(working['neighbors'], 'point')}, whose weighted mean is "
            f"{number(working['weighted mean'])}."
        )
        rows = np.arange(len(shares))
        answer = with_spokes(scene, xy, super().why(scene, xy), rows, shares, reason)
        local = replace(_local_curve(scene, x, "why fit"), color="ink", width=2.0, label="")
        return replace(answer, marks={CANVAS: [local, *answer.marks[CANVAS]]})

    @panel("Equivalent kernel")
    def shares(self, scene: LocalScene) -> Panel:
        x, train = _query_x(scene), scene.data.train
        xy = curve(train.xy[:, 0], _fit(scene, x).shares[0])
        colors = tuple("warn" if share < 0 else "accent" for share in xy[:, 1])
        marks = [
            Rule("query", x=x),
            Segments("stems", xy * [1, 0], xy, colors, alpha=0.5),
            Points("shares", xy, colors, size=5, rows=train.ids),
        ]
        return Plot(marks, scene.data.axis(0), Axis("share lᵢ of yᵢ"))

    @panel("Bias")
    def bias(self, scene: LocalScene) -> Iterator[Panel | None]:
        """The fit is linear in y, so its mean is its fit to the true curve without noise."""
        data, train = scene.data, scene.data.train
        if data.sliced or data.axis(0).ticks:
            raise InputError("The bias is drawn for one numeric feature.")
        xs = np.linspace(train.xy[:, 0].min(), train.xy[:, 0].max(), 120)
        places = np.append(xs, train.xy[:, 0])
        truth = true_distribution(data.dataset)
        notes: tuple[str, ...] = ()
        if isinstance(truth, CurveTruth) and data.dataset.shown == ("x", "y"):
            exact = truth.curve(places)
        else:
            exact = (
                LocalRegression(degree=2, span=0.5)
                .fit(train.X, train.y)
                .predict(data.along(places))
            )
            notes = ("A smooth fit stands in for the true curve.",)
        marks: list[Mark] = [Rule("zero", y=0)]
        for degree, name in enumerate(SHAPES):
            yield None
            noiseless = replace(scene.algorithm, degree=degree).fit(train.X, exact[len(xs) :])
            bias = noiseless.predict(data.along(xs)) - exact[: len(xs)]
            width = 2.8 if degree == scene.model.degree else 1.3
            marks.append(Lines(name, curve(xs, bias), class_color(degree + 2), width, label=name))
        yield Plot(marks, data.axis(0), Axis("bias"), notes=notes)

    def report(self, scene: LocalScene) -> dict[str, Any]:
        working = self.working(scene)
        return {
            "query": working["query"],
            "bandwidth": working["h"],
            "neighbors": working["neighbors"],
            "prediction": working["f"],
        }
