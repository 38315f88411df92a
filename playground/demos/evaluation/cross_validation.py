"""Cross-validation: each split's tested points light up, and its score joins the strip."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from playground.demos.core.declare import Example, Explanation, panel
from playground.demos.core.kinds.canvas import data_points, point_size, rings, step_plot
from playground.demos.core.kinds.classifier import mistakes
from playground.demos.core.layers import Depth, layer
from playground.demos.core.memos import per_fit, per_step
from playground.demos.core.problem import Rows
from playground.demos.core.scene import Fit, Scene
from playground.demos.evaluation.shared import EvaluationDemo
from playground.demos.evaluation.working import fold_working
from playground.demos.shared.scoring import (
    at_threshold,
    error_text,
    rescaled_columns,
    threshold_rule,
)
from playground.engine.base import Task
from playground.engine.evaluation.cross_validation import CrossValidation, Fold
from playground.figure.colors import Ramp
from playground.figure.edits import GoToStep, NewSeed
from playground.figure.marks import Image, Lines, Mark, Points, Rule, curve
from playground.figure.panels import Axis, Button, Panel, Plot, Stats
from playground.figure.text import count, listing, percent
from playground.figure.viewport import padded
from playground.figure.working import Working

FoldScene = Scene[CrossValidation, Fold]
MOST_ROWS_DRAWN = 40


def _score_name(scene: FoldScene) -> str:
    return "accuracy" if scene.model.task is Task.CLASSIFY else "RMSE"


@per_fit
def _loss_at(scene: FoldScene, step: int, rule: tuple[float, int]) -> float:
    fold = scene.history[step]
    train = scene.data.train
    said = at_threshold(scene, fold.fitted).predict(scene.data.unfilled[fold.split.test])
    return float(np.mean(said != train.y[fold.split.test]))


def _scored(scene: FoldScene, fold: Fold) -> Fold:
    """The step, with each split's score taken at the threshold if one is set."""
    rule = threshold_rule(scene)
    if rule is None:
        return fold
    losses = [_loss_at(scene, step, rule) for step in range(len(fold.mean_losses))]
    return replace(fold, mean_losses=np.array(losses))


@per_step
def _split_rows(scene: FoldScene) -> tuple[Rows, Rows]:
    data, split = scene.data, scene.model.split
    return data.train.take(split.train), data.test if len(data.test) else data.train.take(
        split.test
    )


class CrossValidationDemo(EvaluationDemo[CrossValidation, Fold]):
    id = "cross-validation"
    title = "Cross-validation"
    algorithm = CrossValidation
    other_task = (("model", "least-squares"),)
    example = Example("moons:n=100,noise=0.3")
    first_panels = ("strip", "splits", "tested-share")
    pace = 1.2
    explanation = Explanation(
        "A model’s score on its own training points is too optimistic. K-fold cross-validation "
        "divides the points into K folds. For each fold, it fits the model to the other folds and "
        "scores it on that one. The mean score estimates how well the model does on new points. "
        "The standard deviation shows how much one split can mislead. Standardizing is done "
        "inside each split, so that nothing leaks from the tested points. Leave-one-out has one "
        "fold for each point.",
        r"\mathrm{CV} = \frac{1}{K}\sum_{k=1}^{K} \mathrm{score}(f_{-k},\ D_k)",
        (
            "Rewind and step. Every point is tested exactly once.",
            "Choose Holdout and press Reshuffle a few times. The score of one split varies a lot.",
            "Choose Bootstrap. About 37% of the points are left out of each sample.",
        ),
        symbols={
            "CV": "the cross-validation estimate",
            "K": "the number of folds",
            "Dₖ": "the points in fold k",
            "f₋ₖ": "the model that is fitted without fold k",
            "score": "the accuracy, or the RMSE",
        },
        also_called=(
            "CV",
            "k-fold",
            "leave-one-out",
            "LOOCV",
            "holdout",
            "bootstrap",
            "model selection",
        ),
    )

    def run(
        self, fit: Fit[CrossValidation], algorithm: CrossValidation, start: Fold | None
    ) -> Iterator[Fold]:
        arguments = fit.arguments(algorithm)
        if fit.data.imputer:
            arguments |= {"X": fit.data.unfilled, "imputer": fit.data.imputer}
        return algorithm.steps(**arguments, standardize=rescaled_columns(fit))

    def scored_rows(self, scene: FoldScene) -> tuple[Rows, Rows]:
        """The shared panels are about this split, whose tested rows stand in for held-out ones."""
        return _split_rows(scene)

    @layer("points", Depth.POINTS)
    def dots(self, scene: FoldScene) -> list[Mark]:
        data, split = scene.data, scene.model.split
        uses = np.bincount(split.train, minlength=len(data.train))
        size = point_size(data) * np.sqrt(np.maximum(uses, 1))
        return data_points(data, size, alpha=np.where(uses, 0.4, 1.0))

    @layer("rings", Depth.POINTS)
    def tested_rings(self, scene: FoldScene) -> list[Mark]:
        tested = scene.model.split.test
        return [rings("tested", scene.data, tested, "accent", "tested in this split")]

    @layer("mistakes", Depth.MISTAKES)
    def crosses(self, scene: FoldScene) -> list[Mark]:
        if scene.task is not Task.CLASSIFY:
            return []
        return [mistakes(scene, among=scene.data.train.ids[scene.model.split.test])]

    def working(self, scene: FoldScene) -> Working:
        return fold_working(scene, _scored(scene, scene.model))

    def stats(self, scene: FoldScene) -> Stats:
        working = self.working(scene)
        names = {"this split": "score", f"mean {_score_name(scene)}": "mean score"}
        return tuple((label, error_text(working[key], scene.task)) for label, key in names.items())

    def notes(self, scene: FoldScene) -> tuple[str, ...]:
        data, fold = scene.data, scene.model
        if scene.algorithm.scheme != "k-fold" or not data.classes:
            return fold.notes
        sizes = np.bincount(data.train.y, minlength=len(data.classes))
        rare = [
            name for name, size in zip(data.classes, sizes, strict=True) if 0 < size < fold.total
        ]
        verb = "has" if len(rare) == 1 else "have"
        note = f"{listing(rare)} {verb} fewer points than there are folds, so some folds test none."
        return (*fold.notes, note) if rare else fold.notes

    def buttons(self, scene: FoldScene) -> tuple[Button, ...]:
        return (Button("Reshuffle", "Split the same points differently.", NewSeed()),)

    def caption(self, scene: FoldScene) -> str:
        fold, working = scene.model, self.working(scene)
        fitted = count(len(np.unique(fold.split.train)), "point")
        sentence = (
            f"Split {working['K']:,} of {fold.total:,}: fitted on {fitted} and tested on "
            f"{working['n']:,}, with {_score_name(scene)} "
            f"{error_text(working['score'], fold.task)}."
        )
        if working["standard deviation"] is None:
            return sentence
        mean = error_text(working["mean score"], fold.task)
        deviation = error_text(working["standard deviation"], fold.task)
        so_far = " so far" if working["K"] < fold.total else ""
        return f"{sentence} The mean{so_far} is {mean}, with a standard deviation of {deviation}."

    @panel("Scores by split")
    def strip(self, scene: FoldScene) -> Panel:
        """A click goes to that split."""
        fold = _scored(scene, scene.model)
        scores = fold.scores
        xy = curve(np.arange(1, len(scores) + 1), scores)
        size = 9 if fold.total <= 30 else 4
        marks: list[Mark] = [
            Rule("mean", y=fold.mean_score, color="ink"),
            Points("scores", xy, "accent", size=size, clicks=tuple(map(GoToStep, range(len(xy))))),
            Points("now", xy[-1:], "accent", "ring", size + 7),
        ]
        x = Axis("split", (0.5 - 0.02 * fold.total, 1.02 * fold.total + 0.5), whole=True)
        y = Axis(
            _score_name(scene),
            padded(_scored(scene, scene.last).scores, 0.15),
            percent=scene.model.task is Task.CLASSIFY,
        )
        return Plot(marks, x, y, stats=(("mean", error_text(fold.mean_score, fold.task)),))

    @panel("Tested points")
    def splits(self, scene: FoldScene) -> Panel:
        """A row for each split, and a column for each point, in the order of their first test."""
        steps = scene.history.sample(MOST_ROWS_DRAWN, until=scene.step)
        tested = np.zeros((len(steps), len(scene.data.train)))
        for row, (_, fold) in enumerate(steps):
            tested[row, fold.split.test] = 1
        order = np.argsort(
            np.where(tested.any(axis=0), tested.argmax(axis=0), len(steps)), kind="stable"
        )
        total, sampled = scene.model.total, len(steps) <= scene.step
        image = Image(
            "tested", Ramp(0.08 + 0.8 * tested[:, order]), (0, 0.5, len(order), scene.step + 1.5)
        )
        return Plot(
            [image], Axis("points", (0, len(order))), Axis("split", (total + 0.5, 0.5), whole=True),
            notes=(f"{len(steps)} of the splits",) if sampled else (),
        )  # fmt: skip

    @panel("Share tested")
    def tested_share(self, scene: FoldScene) -> Panel:
        rows, tested = len(scene.data.train), scene.last.tested
        steps = np.arange(len(tested))
        shares = curve(steps, np.cumsum(tested) / (steps + 1) / rows)
        line = Lines("share", shares, "accent", label="mean so far")
        plot = step_plot(
            scene,
            [line],
            Axis("share", (0, max(0.5, 1.2 * shares[:, 1].max()))),
            (("", percent(shares[scene.step, 1])),),
        )
        if scene.algorithm.scheme != "bootstrap":
            return plot
        expected = Rule(
            "expected", y=(1 - 1 / rows) ** rows, color="good", width=1.5, label="(1 − 1/N)ᴺ"
        )
        return replace(plot, marks=[*plot.marks, expected], title="Out of bag")

    def metrics(self, scene: FoldScene, rows: Rows | None) -> dict[str, Any]:
        """The training scores are on the rows that this split's model was trained on."""
        if rows is scene.data.train and rows is not None:
            rows = _split_rows(scene)[0]
        return super().metrics(scene, rows)

    def report(self, scene: FoldScene) -> dict[str, Any]:
        fold, working = _scored(scene, scene.model), self.working(scene)
        return {
            "scores": fold.scores,
            "mean_score": working["mean score"],
            "pooled_score": working["pooled score"],
            "spread": working["standard deviation"],
            "splits": fold.total,
            "tested": fold.tested,
        }
