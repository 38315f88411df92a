"""Overfitting: training and held-out error against a setting, the sample's size, and both."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import product
from typing import Any

import numpy as np

from playground.demos.core.declare import Example, Explanation, panel
from playground.demos.core.kinds.kind import scored
from playground.demos.core.problem import Problem
from playground.demos.core.scene import Scene
from playground.demos.evaluation.shared import (
    EvaluationDemo,
    VaryOptions,
    fitting_progress,
    setting_axis,
    setting_cursor,
    varied,
)
from playground.demos.evaluation.working import overfitting_working
from playground.demos.shared.scoring import (
    at_threshold,
    error_axis,
    error_name,
    error_text,
    rescaled_columns,
    threshold_rule,
)
from playground.engine.base import Array
from playground.engine.evaluation import splits
from playground.engine.evaluation.judging import (
    Judged,
    Trainer,
    values_along,
    varied_setting,
)
from playground.engine.evaluation.overfitting import Errors, Experiment, Overfitting, drifted
from playground.engine.evaluation.usual_degree import suited_model
from playground.engine.settings import Setting, setting
from playground.engine.work import Work, finish
from playground.figure.colors import SCORE_COLORS, Ramp
from playground.figure.edits import SetSettings
from playground.figure.marks import Boxes, Lines, Mark, Points, curve
from playground.figure.panels import Answer, Axis, Panel, Plot, Stats
from playground.figure.text import number
from playground.figure.working import Working

FitScene = Scene[Overfitting, Judged]
CURVE_VALUES, GRID_VALUES, SIZES = 16, 7, 10
NO_TEST = "No points are held out, so a quarter of the training points are tested."


@dataclass(frozen=True, kw_only=True)
class OverfittingOptions(VaryOptions):
    also: str | None = setting(
        None, "Also vary", "The model's setting along the vertical axis of the grid.",
        kind="text", none="auto", listed=True,
    )  # fmt: skip
    threshold: float | None = setting(
        None, "Threshold",
        "For a classifier: the positive class wins at or above this probability or score.",
        kind="float", none="auto", advanced=True,
    )  # fmt: skip


def _experiment(scene: FitScene) -> Experiment:
    data, model = scene.data, suited_model(scene.algorithm.model, scene.data.train.X)
    trainer = Trainer(model, scene.fit.rng("fit"), data.categorical)
    X, y = data.train.X, data.train.y
    predictor = partial(at_threshold, scene)
    if len(data.test):
        return Experiment(trainer, X, y, data.test.X, data.test.y, predictor)
    groups = y if data.classes else np.zeros(len(y))
    train, test = splits.holdout(groups, 0.25, scene.fit.rng("stand-ins"))
    trainer = replace(trainer, standardize=rescaled_columns(scene.fit), imputer=data.imputer)
    X_test = drifted(data.unfilled[test], X, scene.algorithm.drift)
    return Experiment(trainer, data.unfilled[train], y[train], X_test, y[test], predictor)


@lru_cache(maxsize=2)
def _known_errors(*rows: bytes | int) -> dict[Any, Errors]:
    """Errors by model, kept from fit to fit: dragging the cursor changes none of them."""
    return {}


def _errors(scene: FitScene, trial: Experiment, **settings: Any) -> Work[Errors]:
    arrays = (trial.X, trial.y, trial.X_test, trial.y_test)
    filling = hash(trial.trainer.imputer)
    known = _known_errors(scene.fit.seed, filling, *(array.tobytes() for array in arrays))
    key = repr(replace(trial.trainer.algorithm, **settings)), threshold_rule(scene)
    if key not in known:
        known[key] = yield from trial.errors(**settings)
    return known[key]


def _grid_values(declared: Setting) -> list[float]:
    """A whole number such as a degree skips none of its first values."""
    if declared.kind == "int" and not declared.log:
        values = values_along(declared, 16)
        if values[1:2] == [values[0] + 1]:
            return values[:12]
    return values_along(declared, GRID_VALUES)


def _grid(scene: FitScene) -> tuple[Setting, Setting, list[dict[str, float]]]:
    """The setting across, the one up, and their values in each cell, row by row."""
    across = varied(scene)
    up = varied_setting(scene.algorithm.model, scene.options(OverfittingOptions).also, across.name)
    pairs = product(_grid_values(up), _grid_values(across))
    return across, up, [{across.name: x, up.name: y} for y, x in pairs]


def _error_plot(
    scene: FitScene, x: Axis, xs: list[Any], errors: list[Errors], more: list[Mark]
) -> Plot:
    table, marks = np.array(errors).reshape(-1, 2), []
    for column, (label, color) in enumerate(SCORE_COLORS.items()):
        xy = curve(np.array(xs[: len(table)]), table[:, column])
        marks += [
            Lines(label, xy, color, label=label),
            Points(f"{label} points", xy, color, size=5),
        ]
    # One wild fit would flatten all the rest, so it runs off the top.
    finite = np.nan_to_num(table)
    top = min(finite.max(initial=0), 3 * np.median(finite[:, 1]) or np.inf) or 1.0
    top = max(top, finite[:, 0].max(initial=0))
    ends = Points("ends", curve(np.array([xs[0], xs[-1]]), np.zeros(2)), alpha=0.0)
    return Plot(
        [ends, *marks, *more], x, error_axis(scene.task, top),
        stats=fitting_progress(len(table), len(xs)),
        notes=() if len(scene.data.test) else (NO_TEST,),
    )  # fmt: skip


class OverfittingDemo(EvaluationDemo[Overfitting, Judged]):
    id = "overfitting"
    title = "Overfitting"
    algorithm = Overfitting
    other_task = (("model", "knn"),)
    options = OverfittingOptions
    example = Example("sine:n=44,noise=0.3", test_fraction=0.55)
    beside = "against-setting"
    first_panels = ("against-size", "scores")
    explanation = Explanation(
        "A model is fitted to the training points, but the goal is a low error on new points. "
        "Held-out points estimate this test error. A model that is too simple underfits: both "
        "errors are high. A model that is too complex overfits: it fits the noise, so the "
        "training error falls while the test error rises. More training points reduce the gap. "
        "All of this assumes that new points come from the same distribution. Drift, or "
        "distribution shift, breaks that assumption.",
        r"\mathrm{gap} = E_{\mathrm{test}} - E_{\mathrm{train}}",
        (
            "Drag the cursor to degree 15. The training error falls, and the test error rises "
            "sharply.",
            "Raise Points to 1,000. Both errors approach the level of the noise.",
            "Raise Drift to 1. The fit is unchanged, but it no longer suits the held-out points.",
        ),
        symbols={
            "gap": "the generalization gap",
            "E_train": "the error rate, or the RMSE, on the training points",
            "E_test": "the same on the held-out points",
        },
        also_called=(
            "underfitting",
            "generalization",
            "learning curve",
            "validation curve",
            "model complexity",
            "grid search",
            "distribution shift",
        ),
    )

    def prepare(self, data: Problem, algorithm: Overfitting) -> None:
        test = data.test
        if algorithm.drift and len(test) and len(data.train) and data.columns[0].numeric:
            X = drifted(test.X, data.train.X, algorithm.drift)
            data.test = replace(test, X=X, xy=test.xy + (X - test.X)[:, :1] * data.shadow[:, 0])

    def working(self, scene: FitScene) -> Working:
        return overfitting_working(scene)

    def stats(self, scene: FitScene) -> Stats:
        working = self.working(scene)
        measure = "error" if scene.data.classes else "RMSE"
        return tuple(
            (f"{name} {measure}", error_text(working[f"{name} error"], scene.task))
            for _, name in scored(scene)
        )

    def notes(self, scene: FitScene) -> tuple[str, ...]:
        drift = scene.algorithm.drift
        if drift and not scene.data.columns[0].numeric:
            return (*scene.model.notes, "Drift needs a numeric first feature.")
        unit = "standard deviation" if drift == 1 else "standard deviations"
        moved = f"The held-out points have drifted by {number(drift)} {unit}."
        return (*scene.model.notes, moved) if drift else scene.model.notes

    def caption(self, scene: FitScene) -> str:
        task, working = scene.task, self.working(scene)
        train = error_text(working["train error"], task)
        sentence = f"The {error_name(task)} is {train} on the training points"
        if not len(scene.data.test):
            return f"{sentence}. None are held out, so the curves test on a quarter of them."
        gap = error_text(working["gap"], task)
        held_out = error_text(working["test error"], task)
        return f"{sentence} and {held_out} on the held-out ones: a gap of {gap}."

    @panel("Validation curve", eager=True)
    def against_setting(self, scene: FitScene) -> Iterator[Panel | None]:
        declared, trial = varied(scene), _experiment(scene)
        values, errors = values_along(declared, CURVE_VALUES), []
        for value in values:
            errors.append((yield from _errors(scene, trial, **{declared.name: value})))
            cursor = setting_cursor(declared, trial.trainer.algorithm, scene.predictor)
            yield _error_plot(scene, setting_axis(declared), values, errors, cursor)

    @panel("Learning curve", span=2)
    def against_size(self, scene: FitScene) -> Iterator[Panel | None]:
        trial, errors = _experiment(scene), []
        rows, rng = len(trial.X), scene.fit.rng("sizes")
        sizes = np.unique(
            np.geomspace(min(rows, max(4, rows / 20, min(12, rows / 2))), rows, SIZES)
            .round()
            .astype(int)
        ).tolist()
        orders = [rng.permutation(rows) for _ in range(3)]
        for size in sizes:
            tries = []
            for order in orders:
                tries.append((yield from trial.errors(np.sort(order[:size]))))
            errors.append(Errors(*np.median(tries, axis=0)))
            yield _error_plot(scene, Axis("training points", whole=True), sizes, errors, [])

    @panel("Held-out error on a grid")
    def grid(self, scene: FitScene) -> Iterator[Panel | None]:
        """A click on a cell takes its two settings."""
        across, up, cells = _grid(scene)
        trial = _experiment(scene)
        xs, ys = _grid_values(across), _grid_values(up)
        row, column = np.divmod(np.arange(len(cells)), len(xs))
        rects = np.column_stack([column - 0.47, row - 0.47, column + 0.47, row + 0.47])
        clicks = tuple(SetSettings({f"model.{n}": v for n, v in cell.items()}) for cell in cells)
        x, y = (
            Axis(
                each.label,
                (-0.5, len(v) - 0.5),
                ticks=tuple((i, number(v[i], 2)) for i in range(0, len(v), 2)),
            )
            for each, v in ((across, xs), (up, ys))
        )
        errors = np.full(len(cells), np.nan)
        for index, cell in enumerate(cells):
            errors[index] = (yield from _errors(scene, trial, **cell)).test
            if np.isfinite(errors).any():
                best = int(np.nanargmin(errors))
                marks: list[Mark] = [
                    Boxes(
                        "cells", rects, Ramp(_darkness(errors)), radius=2, hover=True, clicks=clicks
                    ),
                    Points("best", curve(column[[best]], row[[best]]), "good", "star", 11),
                ]
                stats = (("best", error_text(errors[best], scene.task)),)
                place = " and ".join(f"{name} = {number(at)}" for name, at in cells[best].items())
                notes = [f"Darker is worse. The best has {place}."]
                notes += ["Blank cells could not be fitted."] * bool(
                    np.isnan(errors[: index + 1]).any()
                )
                notes += [NO_TEST] * (not len(scene.data.test))
                yield Plot(marks, x, y, title="Held-out error", stats=stats, notes=tuple(notes))

    def hover(self, scene: FitScene, key: str, index: int) -> Answer:
        if key != "cells":
            return super().hover(scene, key, index)
        task = scene.task
        cells = _grid(scene)[2]
        if index >= len(cells):  # the grid has shrunk under the cursor
            return Answer()
        error = error_text(finish(_errors(scene, _experiment(scene), **cells[index])).test, task)
        return Answer(f"Held-out {error_name(task)} {error}. Click to use these settings.")

    def report(self, scene: FitScene) -> dict[str, Any]:
        if not self.choices("vary", scene.algorithm):
            return {}
        declared, trial = varied(scene), _experiment(scene)
        values = values_along(declared, CURVE_VALUES)
        errors = np.array([finish(_errors(scene, trial, **{declared.name: v})) for v in values])
        return {
            "setting": declared.name,
            "values": values,
            "train_error": errors[:, 0],
            "test_error": errors[:, 1],
        }


def _darkness(errors: Array) -> Array:
    """From pale at the least error to dark at three times the typical one."""
    least, most = np.nanmin(errors), min(np.nanmax(errors), 3 * np.nanmedian(errors))
    return np.asarray(0.08 + 0.8 * np.minimum((errors - least) / ((most - least) or 1.0), 1))
