"""ROC curves from given scores: a threshold sweeps over them, and each curve gains a step."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from playground.demos.core.declare import Example, Explanation, panel
from playground.demos.core.demo import Demo
from playground.demos.core.kinds.canvas import point_size, query_point
from playground.demos.core.kinds.classifier import DIAGONAL, UNIT
from playground.demos.core.layers import Depth, layer
from playground.demos.core.problem import Problem, Rows
from playground.demos.core.scene import Fit
from playground.demos.evaluation import roc_working as sweep
from playground.demos.evaluation.roc_working import RocOptions, RocScene, ThresholdRule
from playground.demos.shared.feature_axes import in_units, shown_axes
from playground.engine import metrics
from playground.engine.base import Array
from playground.engine.evaluation.roc import SweepStep, ThresholdSweep, score_column
from playground.figure.colors import Ramp
from playground.figure.edits import DragSettings, DragToNearest
from playground.figure.marks import Area, Handles, Image, Lines, Mark, Points, Rule, band, curve
from playground.figure.panels import CANVAS, Answer, Axis, Panel, Plot, Stats, Table
from playground.figure.text import count, fixed, number
from playground.figure.working import Working

MOST_PAIRED = 100  # of each class, in the picture of the pairs
CRITERIA = {
    "base rate": "base rate",
    "positive rate": "positive rate (demographic parity)",
    "TPR": "TPR (equal opportunity)",
    "FPR": "FPR (with TPR, equalized odds)",
    "PPV": "precision (predictive parity)",
}


def _curve_marks(scene: RocScene, xy: Array, here: Array) -> list[Mark]:
    """The curve so far, and the threshold's place, which can be dragged once the sweep is done."""
    line = Lines("curve", xy[: scene.model.passed + 1], "accent")
    if not scene.model.done or sweep.groups_of(scene):
        return [line, Points("threshold", here[None], "accent")]
    stops = sweep.curve_of(scene).thresholds.copy()
    stops[0] = stops[1] + (1e-3 * (stops[1] - stops[-1]) or max(1.0, abs(stops[1])))
    return [line, Handles("threshold", here[None], (DragToNearest("threshold", xy, stops),))]


def _evenly_spaced(scores: Array) -> Array:
    """From the highest to the lowest, and at most `MOST_PAIRED` of them."""
    ranks = np.linspace(len(scores) - 1, 0, min(len(scores), MOST_PAIRED)).round().astype(int)
    return np.asarray(np.sort(scores)[ranks])


class RocDemo(Demo[ThresholdSweep, SweepStep]):
    id = "roc"
    title = "ROC curves"
    algorithm = ThresholdSweep
    options = RocOptions
    lab = True
    example = Example("moons:n=30,noise=0.3")
    beside = exports = "roc"
    first_panels = ("precision-recall", "pairs", "fairness")
    blocky = True
    minds_scale = False
    pace = 2.0
    explanation = Explanation(
        "Each point has a score, which is its first numeric feature. It is predicted positive if "
        "its score is at least the threshold t. Nothing is fitted. Lower t past one score after "
        "another, and plot the true positive rate against the false positive rate: this is the "
        "receiver operating characteristic (ROC) curve. The area under it (AUC) is the fraction "
        "of positive–negative pairs in which the positive scores higher; a tie counts half. If "
        "two groups have different base rates, an imperfect classifier cannot give them equal "
        "TPR, FPR and precision at once.",
        r"\mathrm{TPR} = \mathrm{TP} / P"
        "\n"
        r"\mathrm{FPR} = \mathrm{FP} / N"
        "\n"
        r"\text{precision} = \frac{\mathrm{TP}}{\mathrm{TP} + \mathrm{FP}}",
        (
            "Rewind and step. A positive point moves the ROC curve up, and a negative one right.",
            "Raise the class balance to 20. The ROC curve stays, and the precision falls.",
            "Turn on two groups, show the Fairness panel, and drag both thresholds. Try to "
            "give the groups equal TPR, FPR and precision.",
        ),
        symbols={
            "t": "the threshold",
            "P, N": "the numbers of positive and of negative points",
            "TP": "the true positives: positive points that are predicted positive",
            "FP": "the false positives: negative points that are predicted positive",
            "TPR": "the true positive rate, also called recall or sensitivity",
            "FPR": "the false positive rate, which is 1 − specificity",
        },
        also_called=(
            "receiver operating characteristic", "AUC", "precision-recall curve", "sensitivity",
            "specificity", "class imbalance", "fairness", "equalized odds", "demographic parity",
        ),
    )  # fmt: skip

    def prepare(self, data: Problem, algorithm: ThresholdSweep) -> None:
        """Nothing is fitted, so held-out rows count too. A row without a score does not."""
        if all(data.categorical):
            return
        train, test = data.train, data.test
        X, ids = np.vstack([train.X, test.X]), np.append(train.ids, test.ids)
        y, xy = np.append(train.y, test.y), np.vstack([train.xy, test.xy])
        order = np.argsort(ids)
        kept = order[~np.isnan(X[order, score_column(data.categorical)])]
        data.dropped += len(ids) - len(kept)
        present, codes = np.unique(y[kept], return_inverse=True)
        data.classes = tuple(data.classes[label] for label in present)
        data.slots = data.slots[present]
        data.train = Rows(X[kept], codes, ids[kept], xy[kept])
        data.test = Rows(X[:0], y[:0], ids[:0], xy[:0])

    def run(
        self, fit: Fit[ThresholdSweep], algorithm: ThresholdSweep, start: SweepStep | None
    ) -> Iterator[SweepStep]:
        return algorithm.steps(
            sweep.given_features(fit), fit.data.train.y, categorical=fit.data.categorical
        )

    def predictor(self, scene: RocScene) -> ThresholdRule:
        return sweep.rule_of(scene)

    def working(self, scene: RocScene) -> Working:
        return sweep.step_working(scene)

    def query_working(self, scene: RocScene, X: Array) -> Working:
        return sweep.query_working(scene, X)

    @layer("mistakes", Depth.MISTAKES)
    def crosses(self, scene: RocScene) -> list[Mark]:
        train, wrong = scene.data.train, sweep.said_positive(scene) != sweep.is_positive(scene)
        return [
            Points(
                "mistakes", train.xy[wrong], "ink", "cross", point_size(scene.data) + 1,
                rows=train.ids[wrong], placed=True, label="FP or FN",
            )
        ]  # fmt: skip

    @layer("handles", Depth.OVER)
    def handles(self, scene: RocScene) -> list[Mark]:
        axes, groups = shown_axes(scene.data), sweep.groups_of(scene)
        axis = axes.get(sweep.score_feature(scene))
        if axis is None or not scene.model.done:
            return []
        drags = tuple(
            DragSettings(y=name) if axis else DragSettings(x=name)
            for name in ("threshold", "second_threshold")
        )
        across = np.reshape(scene.view.rect, (2, 2))[:, 1 - axis]
        places = np.full((2, 2), across[1] - 0.06 * (across[1] - across[0]))
        places[:, axis] = sweep.thresholds_of(scene)
        if groups is None:
            return [Handles("threshold", places[:1], drags[:1])]
        places[0, 1 - axis] = across[0] + 0.06 * (across[1] - across[0])
        marks: list[Mark] = [Handles("threshold", places, drags)]
        if groups.feature in axes:
            cut = float(in_units(scene.data, groups.feature, (groups.cut,))[0])
            marks.insert(0, Rule("groups", x=cut) if axis else Rule("groups", y=cut))
        return marks

    def stats(self, scene: RocScene) -> Stats:
        working = self.working(scene)
        return tuple((name, fixed(working[name])) for name in ("TPR", "FPR", "AUC"))

    def notes(self, scene: RocScene) -> tuple[str, ...]:
        data = scene.data
        notes = [*scene.model.notes]
        if len(data.features) > 1:
            notes.append(f"The scores are in “{data.features[sweep.score_feature(scene)]}”.")
        positive = data.classes[sweep.positive_of(scene)]
        if len(data.classes) > 2:
            notes.append(f"Every class but {positive} is negative.")
        if self.working(scene)["AUC"] < 0.5:
            notes.append(
                f"The AUC is under 0.5, since the positive class, {positive}, has the lower "
                "scores. Choose another positive class if high scores should find that one."
            )
        if data.dataset.held_out.any():
            notes.append("Nothing is fitted, so the held-out points count too.")
        return tuple(notes)

    def caption(self, scene: RocScene) -> str:
        working = self.working(scene)
        if not scene.model.passed:
            return "The threshold is above every score, so the ROC curve starts at (0, 0)."
        first, second = (number(each, 4) for each in sweep.thresholds_of(scene))
        at = f"threshold {first}" if first == second else f"thresholds {first} and {second}"
        text = (
            f"At the {at}, {working['true positives']:,} of {count(working['P'], 'positive')} "
            f"and {working['false positives']:,} of {count(working['N'], 'negative')} are "
            "predicted positive."
        )
        return f"{text} The AUC is {fixed(working['AUC'])}." if scene.model.done else text

    def why(self, scene: RocScene, xy: Array) -> Answer:
        X, positive = scene.data.to_model(xy[None]), sweep.positive_of(scene)
        working, classes = self.query_working(scene, X), scene.data.classes
        label = scene.predictor.predict(X)[0]
        said = classes[label] if label == positive or len(classes) == 2 else "a negative class"
        sentence = (
            f"Predicts {said}, as the score {number(working['s'], 4)} "
            f"{'reaches' if label == positive else 'is under'} the threshold of "
            f"{number(working['t'], 4)}."
        )
        return Answer(sentence, marks={CANVAS: [query_point(xy)]})

    @panel("ROC curve")
    def roc(self, scene: RocScene) -> Panel:
        roc, working = sweep.curve_of(scene), self.working(scene)
        xy = curve(roc.false_positive_rate, roc.true_positive_rate)
        so_far = xy[: scene.model.passed + 1]
        marks: list[Mark] = [
            Area("area", band(so_far[:, 0], 0.0, so_far[:, 1]), alpha=0.09),
            DIAGONAL,
            *_curve_marks(scene, xy, np.array([working["FPR"], working["TPR"]])),
        ]
        x, y = Axis("false positive rate", UNIT), Axis("true positive rate", UNIT)
        title = f"ROC curve of {scene.data.classes[sweep.positive_of(scene)]}"
        return Plot(marks, x, y, title=title, stats=(("AUC", fixed(working["AUC"])),))

    @panel("Precision–recall")
    def precision_recall(self, scene: RocScene) -> Panel:
        working, precisions = self.working(scene), sweep.precisions(scene)
        xy = curve(sweep.curve_of(scene).true_positive_rate, precisions)
        xy[0, 1] = xy[1, 1]
        here = np.array([working["TPR"], xy[0, 1] if working["PPV"] is None else working["PPV"]])
        marks = [Rule("chance", y=precisions[-1], color="faint"), *_curve_marks(scene, xy, here)]
        stats = (("precision", fixed(working["PPV"])),)
        return Plot(marks, Axis("recall", UNIT), Axis("precision", UNIT), stats=stats)

    @panel("Ranked pairs")
    def pairs(self, scene: RocScene) -> Panel:
        """A cell is dark if its positive scores above its negative. Their edge is the ROC curve."""
        working, scores, truth = (
            self.working(scene),
            sweep.scores_of(scene),
            sweep.is_positive(scene),
        )
        P, N = working["P"], working["N"]
        order = np.sign(_evenly_spaced(scores[truth])[:, None] - _evenly_spaced(scores[~truth]))
        x = Axis("negatives, highest first", (0.5, N + 0.5), whole=True)
        y = Axis("positives", (0.5, P + 0.5), whole=True)
        note = f"At most {MOST_PAIRED} of each are drawn."
        return Plot(
            [Image("pairs", Ramp(0.35 + 0.3 * order), (0.5, 0.5, N + 0.5, P + 0.5))], x, y,
            stats=(("", f"{working['right pairs']:,} of {P * N:,}"),),
            notes=(note,) if max(P, N) > MOST_PAIRED else (),
        )  # fmt: skip

    @panel("Fairness", span=2)
    def fairness(self, scene: RocScene) -> Panel:
        groups = sweep.groups_of(scene)
        if groups is None and scene.options(RocOptions).groups:
            return Panel(message="Add a second feature that says which group each point is in.")
        if groups is None:
            return Panel(message="Turn on “Two groups” to compare their error rates.")
        rates = self.working(scene).tables[-1].columns(np.arange(2))
        cells = tuple(
            (label, *(fixed(each, 2) for each in rates[name])) for name, label in CRITERIA.items()
        )
        return Table(cells, ("", *groups.names))

    @panel("Scores")
    def scores(self, scene: RocScene) -> Panel:
        names = ("TPR", "FPR", "PPV", "AUC")
        return Table(tuple((fixed(self.working(scene)[name]),) for name in names), row_names=names)

    def metrics(self, scene: RocScene, rows: Rows | None) -> dict[str, Any]:
        """Of the positive class against the rest, with every point counted once."""
        truth, said = sweep.is_positive(scene), sweep.said_positive(scene)
        rates = metrics.rates(metrics.confusion_matrix(1 * truth, 1 * said, 2), 1)
        own = {"accuracy": np.mean(truth == said), **rates, "auc": self.working(scene)["AUC"]}
        return super().metrics(scene, rows) | own

    def report(self, scene: RocScene) -> dict[str, Any]:
        roc, working = sweep.curve_of(scene), self.working(scene)
        return {
            "threshold": working["t"],
            "true_positive_rate": working["TPR"],
            "false_positive_rate": working["FPR"],
            "precision": working["PPV"],
            "auc": working["AUC"],
            "thresholds": roc.thresholds,
            "true_positives": roc.true_positives,
            "false_positives": roc.false_positives,
        }
