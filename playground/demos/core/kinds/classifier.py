"""Every classifier's regions, mistakes, scores and panels."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from playground.demos.core.declare import Example, panel
from playground.demos.core.kinds.canvas import point_size, query_point
from playground.demos.core.kinds.classifier_working import (
    RATES,
    confusion_counts,
    outcome,
    score_working,
)
from playground.demos.core.kinds.decision import ClassifierOptions, decision, verdicts
from playground.demos.core.kinds.explaining import dependence_plot, importance_plot
from playground.demos.core.kinds.kind import Kind, judged, on_scored_rows, scored
from playground.demos.core.layers import Depth, layer
from playground.demos.core.memos import per_step
from playground.demos.core.problem import Rows
from playground.demos.core.scene import AnyScene
from playground.engine import metrics
from playground.engine.base import Array
from playground.figure.edits import DragToNearest, SetSettings
from playground.figure.marks import Area, Handles, Lines, Mark, Points, band, curve
from playground.figure.panels import CANVAS, Answer, Axis, Panel, Plot, Stats, Table
from playground.figure.regions import Field, pixel_centers, pixel_spacing, trace
from playground.figure.text import count, fixed, number, percent
from playground.figure.working import Working

UNIT = (-0.06, 1.06)
BLOCK = 20_000  # pixels that are decided at once, so that their arrays stay in the cache
DIAGONAL = Lines("chance", np.array([[0.0, 0], [1, 1]]), "faint", 1, "dashed")
OUTCOMES = {
    "TP": "True positives", "FP": "False positives", "FN": "False negatives", "TN": "True negatives"
}  # fmt: skip


@per_step
def class_field(scene: AnyScene) -> Field:
    """The predicted class and its lead at every pixel of the canvas."""
    data, decide = scene.data, decision(scene)

    def at(xy: Array) -> tuple[Array, Array]:
        if len(xy) <= BLOCK:
            found = decide(data.to_model(xy))
            return found.labels, found.leads
        blocks = [decide(data.to_model(xy[i : i + BLOCK])) for i in range(0, len(xy), BLOCK)]
        return np.concatenate([b.labels for b in blocks]), np.concatenate([b.leads for b in blocks])

    xs, ys = pixel_centers(scene.view, pixel_spacing(scene.view, scene.preview))
    scores = scene.demo.grid_scores(scene, xs, ys)
    if scores is None:
        return trace(at, scene.view, data.train.xy, scene.preview)
    shape = scores.shape[:2]
    field = Field(xs, ys, np.empty(shape, np.uint8), np.empty(shape, np.float32))
    height = 1 + BLOCK // len(xs)
    for top in range(0, len(ys), height):
        rows = slice(top, top + height)
        found = decide.of_scores(scores[rows].reshape(-1, scores.shape[2]))
        field.labels[rows] = found.labels.reshape(-1, len(xs))
        field.leads[rows] = found.leads.reshape(-1, len(xs))
    if not scene.preview:
        field.pin(data.train.xy, verdicts(scene, data.train).labels, at)
    return field


def class_boundary(scene: AnyScene) -> Array:
    field = class_field(scene)
    blocky = scene.demo.blocky and not scene.data.projected
    return field.square_boundary() if blocky else field.boundary()


def confusion(scene: AnyScene, rows: Rows) -> Array:
    return confusion_counts(scene, rows)


def accuracy(scene: AnyScene, rows: Rows) -> float:
    return float(score_working(scene, rows)["accuracy"])


@per_step
def _ranks(scene: AnyScene, rows: Rows) -> Array:
    return decision(scene).ranking(rows.X, verdicts(scene, rows).scores)


def roc_of(scene: AnyScene, rows: Rows, positive: int) -> metrics.Roc | None:
    return metrics.roc(rows.y == positive, _ranks(scene, rows)[:, positive])


class ClassifierKind(Kind):
    name = "classifier"
    options = ClassifierOptions
    example = Example("moons", test_fraction=0.25)
    first_panels = ("roc", "confusion")

    @layer("regions", Depth.FIELD)
    def regions(self, scene: AnyScene) -> list[Mark]:
        return [class_field(scene).regions("regions", scene.data.slots)]

    @layer("boundary", Depth.FIT)
    def boundary(self, scene: AnyScene) -> list[Mark]:
        return [Lines("boundary", class_boundary(scene))]

    @layer("mistakes", Depth.MISTAKES)
    def crosses(self, scene: AnyScene) -> list[Mark]:
        return [mistakes(scene)]

    def working(self, scene: AnyScene) -> dict[str, Working]:
        return on_scored_rows(scene, partial(score_working, scene))

    def stats(self, scene: AnyScene) -> Stats:
        return tuple((name, percent(accuracy(scene, rows))) for rows, name in scored(scene))

    def why(self, scene: AnyScene, xy: Array) -> Answer:
        decide, classes = decision(scene), scene.data.classes
        verdict = decide(scene.data.to_model(xy[None]))
        label, scores = int(verdict.labels[0]), verdict.scores[0]
        sentence = f"Predicts {classes[label]}"
        if decide.threshold is not None:
            relation = "is at least" if label == decide.positive else "is below"
            sentence += (
                f", as the score of {classes[decide.positive]}, {number(scores[decide.positive])}, "
                f"{relation} the threshold of {number(decide.threshold)}"
            )
        elif decide.probabilistic:
            sentence += f" with probability {fixed(scores[label], 2)}"
        return Answer(sentence + ".", marks={CANVAS: [query_point(xy)]})

    def hover(self, scene: AnyScene, key: str, index: int) -> Answer:
        classes, rows = scene.data.classes, judged(scene)[0]
        if key != "confusion":
            return Answer()
        true, predicted = divmod(index, len(classes))
        ids = rows.ids[(rows.y == true) & (verdicts(scene, rows).labels == predicted)]
        points = f"{count(len(ids), 'point')} of class {classes[true]}"
        sentence = f"{points} {'is' if len(ids) == 1 else 'are'} predicted {classes[predicted]}."
        if len(classes) == 2:
            sentence = f"{OUTCOMES[outcome(true, predicted, decision(scene).positive)]}: {sentence}"
        return Answer(sentence, ids)

    def metrics(self, scene: AnyScene, rows: Rows) -> dict[str, Any]:
        """Those of the positive class; beyond two classes, the average over all."""
        matrix = confusion(scene, rows)
        each = range(len(matrix)) if len(matrix) > 2 else [decision(scene).positive]
        working = score_working(scene, rows)
        curves = [roc_of(scene, rows, index) for index in each]
        return {
            "accuracy": accuracy(scene, rows),
            **{key: working[name] for key, name in RATES.items()},
            "auc": metrics.macro_average([roc.auc if roc else None for roc in curves]),
            "confusion": matrix,
        }

    def predictions(self, scene: AnyScene, rows: Rows) -> list[Any]:
        return [scene.data.classes[label] for label in verdicts(scene, rows).labels]

    def report(self, scene: AnyScene) -> dict[str, Any]:
        classes = scene.data.classes
        return {"classes": classes, "positive": classes[decision(scene).positive]}

    @panel("ROC")
    def roc(self, scene: AnyScene) -> Panel:
        rows, title = _one_against_rest(scene, "ROC")
        decide = decision(scene)
        roc = roc_of(scene, rows, decide.positive)
        if roc is None:
            return Panel(title=title, message="Undefined: these points are all of one class.")
        xy = _roc_curve(roc)
        rates = metrics.rates(confusion(scene, rows), decide.positive)
        here = np.array([[1 - (rates["specificity"] or 0), rates["recall"] or 0]])
        marks: list[Mark] = [
            Area("area", band(xy[:, 0], 0.0, xy[:, 1]), alpha=0.09),
            DIAGONAL,
            Lines("curve", xy, "accent"),
            _threshold_handle(scene, rows, here, _roc_curve),
        ]
        x, y = Axis("false positive rate", UNIT), Axis("true positive rate", UNIT)
        return Plot(marks, x, y, title=title, stats=(("AUC", fixed(roc.auc)),))

    @panel("Confusion matrix")
    def confusion(self, scene: AnyScene) -> Panel:
        (rows, name), classes = judged(scene), scene.data.classes
        matrix, few = confusion(scene, rows), len(classes) == 2 and max(map(len, classes)) <= 6
        shares = (matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)).ravel()
        right = np.eye(len(classes), dtype=bool).ravel()

        def cell(true: int, predicted: int) -> str:
            n = matrix[true, predicted]
            if len(classes) == 2:
                return f"{n:,} {outcome(true, predicted, decision(scene).positive)}"
            return f"{n:,}" if n or len(classes) <= 4 else ""

        each = range(len(classes))
        return Table(
            tuple(tuple(cell(true, predicted) for predicted in each) for true in each),
            header=tuple(f"predicted {label}" if few else label for label in classes),
            row_names=tuple(f"true {label}" if few else label for label in classes),
            fill=tuple("accent" if each else "warn" for each in right),
            fill_alpha=np.where(shares > 0, 0.06 + 0.2 * shares, 0.0),
            tiles=True,
            hover=True,
            header_clicks=tuple(SetSettings({"positive": label}) for label in classes),
            title=f"Confusion, {name}",
            notes=() if few else ("Rows: true. Columns: predicted.",),
        )

    @panel("Scores")
    def scores(self, scene: AnyScene) -> Panel:
        columns = [self.metrics(scene, rows) for rows, _ in scored(scene)]
        names, classes = {"accuracy": "accuracy", **RATES, "auc": "AUC"}, scene.data.classes
        about = "class average" if len(classes) > 2 else classes[decision(scene).positive]
        return Table(
            tuple(tuple(fixed(column[key]) for column in columns) for key in names),
            header=tuple(name for _, name in scored(scene)),
            row_names=tuple(names.values()),
            title=f"Scores, {about}",
        )

    @panel("Precision–recall")
    def precision_recall(self, scene: AnyScene) -> Panel:
        rows, title = _one_against_rest(scene, "Precision–recall")
        positive = decision(scene).positive
        roc = roc_of(scene, rows, positive)
        if roc is None:
            return Panel(title=title, message="Undefined: these points are all of one class.")
        xy = _precision_curve(roc)
        rates = metrics.rates(confusion(scene, rows), positive)
        precision = xy[0, 1] if rates["precision"] is None else rates["precision"]
        chance = np.mean(rows.y == positive)
        here = np.array([[rates["recall"] or 0, precision]])
        marks: list[Mark] = [
            Lines("chance", np.array([[0, chance], [1, chance]]), "faint", 1, "dashed"),
            Lines("curve", xy, "accent"),
            _threshold_handle(scene, rows, here, _precision_curve),
        ]
        stats = (("AP", fixed(roc.average_precision)),)
        return Plot(marks, Axis("recall", UNIT), Axis("precision", UNIT), title=title, stats=stats)

    @panel("Calibration")
    def calibration(self, scene: AnyScene) -> Panel:
        rows, title = _one_against_rest(scene, "Calibration")
        decide = decision(scene)
        if not decide.probabilistic:
            return Panel(message="This model gives no probabilities to calibrate.")
        truth, said = rows.y == decide.positive, verdicts(scene, rows).scores[:, decide.positive]
        predicted, observed, counts = metrics.calibration(truth, said)
        xy = curve(predicted, observed)
        marks: list[Mark] = [
            DIAGONAL,
            Lines("curve", xy, "accent", 1.5),
            Points("bins", xy, "accent", size=5 + 8 * np.sqrt(counts / counts.max())),
        ]
        x, y = Axis("predicted probability", UNIT), Axis("fraction of positives", UNIT)
        stats = (("Brier", fixed(np.mean((said - truth) ** 2))),)
        return Plot(marks, x, y, title=title, stats=stats)

    @panel("Permutation importance")
    def permutation_importance(self, scene: AnyScene) -> Iterator[Panel | None]:
        yield from importance_plot(scene)

    @panel("Partial dependence")
    def partial_dependence(self, scene: AnyScene) -> Iterator[Panel | None]:
        yield from dependence_plot(scene)


def mistakes(scene: AnyScene, among: Array | None = None) -> Points:
    """A cross on every point that the model gets wrong, or on those `among` these ids."""
    sets = filter(len, (scene.data.train, scene.data.test))
    wrong = [(rows, verdicts(scene, rows).labels != rows.y) for rows in sets]
    xy = np.vstack([rows.xy[mask] for rows, mask in wrong])
    ids = np.concatenate([rows.ids[mask] for rows, mask in wrong])
    if among is not None:
        xy, ids = xy[np.isin(ids, among)], ids[np.isin(ids, among)]
    size = point_size(scene.data) + 1
    return Points("mistakes", xy, "ink", "cross", size, rows=ids, placed=True, label="mistake")


def _one_against_rest(scene: AnyScene, title: str) -> tuple[Rows, str]:
    (rows, name), classes = judged(scene), scene.data.classes
    chosen = len(classes) > 2 or scene.options(ClassifierOptions).positive is not None
    about = f" of {classes[decision(scene).positive]}" if chosen else ""
    return rows, f"{title}{about}, {name}"


def _roc_curve(roc: metrics.Roc) -> Array:
    return curve(roc.false_positive_rate, roc.true_positive_rate)


def _precision_curve(roc: metrics.Roc) -> Array:
    return curve(roc.true_positive_rate, roc.precision)


def _threshold_handle(
    scene: AnyScene, rows: Rows, here: Array, stops: Callable[[metrics.Roc], Array]
) -> Mark:
    """It stops at the places on the curve that some threshold on the scores reaches."""
    positive = decision(scene).positive
    roc = metrics.roc(rows.y == positive, verdicts(scene, rows).scores[:, positive])
    if roc is None or not decision(scene).has_scores:
        return Points("threshold", here, "accent")
    # Halfway to the next score gives the same counts, and keeps the boundary off the points.
    scores = roc.thresholds[1:]
    above_all = scores[0] + max(1e-6, 1e-6 * abs(scores[0]))
    values = np.concatenate([[above_all], (scores[:-1] + scores[1:]) / 2, scores[-1:]])
    return Handles("threshold", here, (DragToNearest("threshold", stops(roc), values),))
