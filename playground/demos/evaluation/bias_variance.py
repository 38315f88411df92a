"""Bias and variance: the fits to many fresh samples, their mean, and the truth."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from operator import attrgetter
from typing import Any

import numpy as np

from playground.demos.core.declare import Example, Explanation, panel
from playground.demos.core.kinds.canvas import data_points, point_size, step_plot
from playground.demos.core.layers import Depth, layer
from playground.demos.core.memos import per_fit, per_step
from playground.demos.core.scene import Fit, Scene
from playground.demos.evaluation.shared import (
    EvaluationDemo,
    VaryOptions,
    fitting_progress,
    setting_axis,
    setting_cursor,
    varied,
)
from playground.demos.evaluation.working import decomposition_working, mean_fit_query
from playground.demos.shared.overlays import outline
from playground.demos.shared.scoring import threshold_rule
from playground.demos.shared.truth import Truth
from playground.engine.base import Array, Classifier, Task, as_rows
from playground.engine.errors import InputError
from playground.engine.evaluation.bias_variance import BiasVariance, Decomposition, World
from playground.engine.evaluation.judging import outputs, values_along
from playground.engine.evaluation.usual_degree import suited_model
from playground.engine.work import Work, finish
from playground.figure.colors import class_color
from playground.figure.marks import Area, Lines, Mark, Points, band, curve
from playground.figure.panels import Axis, Panel, Plot, Stats, Table
from playground.figure.text import count, number
from playground.figure.viewport import Viewport
from playground.figure.working import Working

SampleScene = Scene[BiasVariance, Decomposition]
PARTS = {"noise": "neutral", "bias_squared": class_color(1), "variance": class_color(0)}
MOST_GHOSTS, COMPLEXITIES = 30, 11
PREVIEW_SPACING = 10  # pixels


class MeanCurve:
    def __init__(self, fits: tuple[Any, ...]) -> None:
        self.fits = fits

    def predict(self, X: Array) -> Array:
        return np.asarray(np.mean([np.ravel(fit.predict(X)) for fit in self.fits], axis=0))


@dataclass(frozen=True, eq=False, kw_only=True)
class MeanProbabilities(Classifier):
    fits: tuple[Any, ...]

    def probabilities(self, X: Array) -> Array:
        return np.asarray(
            np.mean([outputs(f, as_rows(X), self.classes) for f in self.fits], axis=0)
        )


@per_fit
def _world(fit: Fit[BiasVariance]) -> World | None:
    truth = Truth.of(fit.data)
    return truth.world(fit.rng("probes")) if truth else None


def _names(step: Decomposition) -> dict[str, str]:
    if step.noise is None:
        return {"bias_squared": "bias² + noise", "variance": "variance"}
    return {"noise": "noise", "bias_squared": "bias²", "variance": "variance"}


@per_fit
def _true_line(scene: SampleScene, view: Viewport) -> Array | None:
    truth = Truth.of(scene.data)
    return finish(truth.line(view)) if truth else None


@per_step
def _preview_rows(scene: SampleScene) -> Array:
    return scene.data.along(scene.view.xs(PREVIEW_SPACING))


@per_fit
def _ghost(
    scene: SampleScene, index: int, view: Viewport, preview: bool, rule: tuple[float, int] | None
) -> Array:
    """During a drag the many curves get fewer corners, which are quicker to find and to paint."""
    fitted = scene.model.fits[index]
    if not preview or scene.task is not Task.REGRESS:
        return outline(scene, fitted)
    xs = view.xs(PREVIEW_SPACING)
    ys = np.ravel(fitted.predict(_preview_rows(scene)))
    return curve(xs, ys.clip(view.y0 - 1e6 * view.pixel[1], view.y1 + 1e6 * view.pixel[1]))


@lru_cache(maxsize=2)
def _known(*rows: Any) -> dict[str, Array]:
    """Parts by model, kept from fit to fit: dragging the cursor changes none of them."""
    return {}


class BiasVarianceDemo(EvaluationDemo[BiasVariance, Decomposition]):
    id = "bias-variance"
    title = "Bias and variance"
    algorithm = BiasVariance
    other_task = (("model", "knn"),)
    options = VaryOptions
    omits = ("regions", "boundary", "mistakes", "band", "residuals", "curve")
    example = Example("sine:n=40,noise=0.4")
    beside = "against-complexity"
    first_panels = ("parts", "settling")
    explanation = Explanation(
        "Fit the same model to many training sets. Its expected squared error is the sum of three "
        "parts. The bias is the difference between the mean fit and the true function. The "
        "variance measures how much the fits differ from their mean. The noise, or irreducible "
        "error, is what no model can predict. A more complex model usually has less bias and more "
        "variance. For a classifier, the squared error is the Brier score, summed over the "
        "classes.",
        r"E(\hat{y}-y)^2 ="
        "\n"
        r"\mathrm{bias}^2 + \mathrm{variance} + \mathrm{noise}"
        "\n"
        r"\mathrm{bias} = E\hat{y} - f"
        "\n"
        r"\mathrm{variance} = E(\hat{y} - E\hat{y})^2",
        (
            "Drag the cursor to degree 1. The fits agree, and they are all wrong: this is bias.",
            "Drag it to degree 10. The mean is right, but the fits differ: this is variance.",
            "Raise Points to 400. The variance falls, and the bias does not.",
        ),
        symbols={
            "E": "the mean over many training sets and targets",
            "ŷ": "the prediction of one fit",
            "y": "the observed target",
            "f": "the true function",
            "noise": "the mean of (y − f)²",
        },
        also_called=("bias-variance tradeoff", "bias-variance decomposition", "irreducible error"),
    )

    def run(
        self, fit: Fit[BiasVariance], algorithm: BiasVariance, start: Decomposition | None
    ) -> Iterator[Decomposition]:
        return algorithm.steps(**fit.arguments(algorithm), world=_world(fit))

    def predictor(self, scene: SampleScene) -> Any:
        """The mean of the fits so far."""
        fits = scene.model.fits
        if scene.task is Task.REGRESS:
            return MeanCurve(fits)
        return MeanProbabilities(classes=np.arange(len(scene.data.classes)), fits=fits)

    @layer("ghosts", Depth.FIT)
    def ghosts(self, scene: SampleScene) -> list[Mark]:
        made = len(scene.model.fits)
        regresses = scene.task is Task.REGRESS
        most = MOST_GHOSTS if regresses or not scene.preview else 3
        color = class_color(0) if regresses else "ink"
        marks: list[Mark] = []
        for index in range(max(0, made - most), made):
            xy = _ghost(scene, index, scene.view, scene.preview, threshold_rule(scene))
            ghost = Lines(f"ghost {index}", xy, color, 1, alpha=0.3, label="fits")
            newest = index == made - 1 and not (scene.at_end or scene.preview)
            marks.append(replace(ghost, width=2, alpha=0.9, label="") if newest else ghost)
        return marks

    @layer("truth", Depth.FIT)
    def truth(self, scene: SampleScene) -> list[Mark]:
        if len(scene.data.dataset.shown) != 2 or (scene.preview and scene.task is Task.CLASSIFY):
            return []
        xy = _true_line(scene, scene.view)
        return [] if xy is None else [Lines("truth", xy, "good", 2.4, "dashed", label="truth")]

    @layer("mean", Depth.FIT)
    def mean(self, scene: SampleScene) -> list[Mark]:
        xy = outline(scene, scene.predictor)
        if scene.task is Task.REGRESS:
            return [Lines("curve", xy, class_color(1), 3, label="mean")]
        return [Lines("boundary", xy, "accent", 3, label="mean")]

    @layer("points", Depth.POINTS)
    def dots(self, scene: SampleScene) -> list[Mark]:
        """While the timeline is rewound, the step's own sample is drawn over the faded points."""
        data, step = scene.data, scene.model
        if scene.at_end or scene.preview:
            return data_points(data, 0.8 * point_size(data), alpha=0.6)
        xy, slots = data.to_canvas(step.X), np.zeros(len(step.y), dtype=int)
        if data.classes:
            slots = data.slots[step.y]
        else:
            xy[:, 1] = step.y
        return [
            *data_points(data, alpha=0.12),
            Points("sample", xy, slots, slots, point_size(data)),
        ]

    def working(self, scene: SampleScene) -> Working:
        return decomposition_working(scene.model)

    def query_working(self, scene: SampleScene, X: Array) -> Working:
        return mean_fit_query(scene, X)

    def stats(self, scene: SampleScene) -> Stats:
        names = [name for key, name in _names(scene.model).items() if key != "noise"]
        return tuple((name, number(self.working(scene)[name], 2)) for name in names)

    def notes(self, scene: SampleScene) -> tuple[str, ...]:
        notes = []
        if len(scene.model.fits) > MOST_GHOSTS:
            notes.append(f"The last {MOST_GHOSTS} fits are drawn.")
        if scene.model.noise is None:
            notes.append(
                "The truth is unknown: some points are set aside to measure the error, the rest "
                "are resampled, and bias² includes the noise."
            )
        return (*scene.model.notes, *notes)

    def caption(self, scene: SampleScene) -> str:
        working = self.working(scene)
        parts = [f"{name} {number(working[name])}" for name in _names(scene.model).values()]
        return (
            f"After {count(working['samples'], 'sample')}: {' + '.join(parts)} = "
            f"{number(working['expected error'])}. "
            f"The measured squared error is {number(working['measured error'])}."
        )

    def _parts_with(self, scene: SampleScene, **settings: Any) -> Work[Array]:
        data, fit = scene.data, scene.fit
        known = _known(
            fit.seed, data.dataset.origin, data.train.X.tobytes(), data.train.y.tobytes()
        )
        model = replace(suited_model(scene.algorithm.model, data.train.X), **settings)
        other = replace(scene.algorithm, model=model)
        if repr(other) not in known:
            parts = np.full(len(PARTS), np.nan)
            with suppress(InputError):
                for step in other.steps(**fit.arguments(other), world=_world(fit)):
                    parts = np.array([getattr(step, key) or 0.0 for key in PARTS])
                    yield
            known[repr(other)] = parts
        return known[repr(other)]

    @panel("Error against complexity", eager=True)
    def against_complexity(self, scene: SampleScene) -> Iterator[Panel | None]:
        declared, names, found = varied(scene), _names(scene.model), []
        values = values_along(
            declared, 16 if declared.kind == "int" and not declared.log else COMPLEXITIES
        )
        model = suited_model(scene.algorithm.model, scene.data.train.X)
        cursor = setting_cursor(declared, model, scene.model.fitted)
        for value in values:
            found.append((yield from self._parts_with(scene, **{declared.name: value})))
            fitted = ~np.isnan(found).any(axis=1)  # the model may refuse some values
            if not fitted.any():
                continue
            stacked = np.nan_to_num(np.cumsum(found, axis=1))[fitted]
            xs = np.array(values[: len(found)])[fitted]
            total = stacked[:, -1]
            typical = max(2.5 * np.median(total), 1.2 * total[0])
            top = min(total.max(), typical, 6 * total.min() or np.inf) or 1.0
            # Far off the top, the little that is bias would fill all that shows.
            noise, off = stacked[:, 0].copy(), total > 1.1 * top
            shown = np.maximum(1.1 * top - noise[off], 0) / np.maximum(total - noise, 1e-300)[off]
            stacked[off, 1] = noise[off] + shown * (stacked[off, 1] - noise[off])
            stacked, below = np.minimum(stacked, 100 * top), np.zeros(len(xs))
            marks: list[Mark] = [
                Points("ends", curve(np.array([values[0], values[-1]]), np.zeros(2)), alpha=0.0)
            ]
            for (key, color), above in zip(PARTS.items(), stacked.T, strict=True):
                if key in names:
                    marks.append(Area(key, band(xs, below, above), color, 0.55, label=names[key]))
                below = above
            marks += [
                Lines("total", curve(xs, below), label="total"),
                *cursor,
            ]
            progress = fitting_progress(len(found), len(values))
            y = Axis("squared error", (0, 1.1 * top))
            notes = ("Off the top, the colors show shares.",) if off.any() else ()
            yield Plot(marks, setting_axis(declared), y, stats=progress, notes=notes)

    @panel("Parts of the error")
    def parts(self, scene: SampleScene) -> Panel:
        working = self.working(scene)
        rows = {name: working[name] for name in _names(scene.model).values()}
        rows |= {"their sum": working["expected error"], "measured": working["measured error"]}
        return Table(tuple((number(value),) for value in rows.values()), row_names=tuple(rows))

    @panel("Sample by sample", span=2)
    def settling(self, scene: SampleScene) -> Panel:
        curves = [
            Lines(key, scene.series(attrgetter(key)), PARTS[key], label=name)
            for key, name in _names(scene.model).items()
        ]
        return step_plot(scene, curves, Axis("squared error"))

    def report(self, scene: SampleScene) -> dict[str, Any]:
        return {key: getattr(scene.model, key) for key in (*PARTS, "measured")}
