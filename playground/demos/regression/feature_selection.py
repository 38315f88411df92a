"""Stepwise selection against the best subsets, three ways to choose the size, and a leak."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from playground.demos.core.declare import Example, Explanation, panel
from playground.demos.core.demo import Demo
from playground.demos.regression.feature_selection_working import (
    SelectionScene,
    exhaustive,
    names_of,
    query_working,
    step_working,
)
from playground.demos.shared.linear_working import weighted_sum_in_words
from playground.engine.base import Array
from playground.engine.regression.feature_selection import (
    CRITERIA,
    FeatureSelection,
    SelectionModel,
    errors_on_noise,
    lowest,
)
from playground.engine.regression.subsets import MOST_EXHAUSTIVE
from playground.figure.colors import class_color
from playground.figure.edits import GoToStep, NewSeed
from playground.figure.marks import Boxes, Lines, Mark, Points, Rule, curve
from playground.figure.panels import Answer, Axis, Button, Panel, Plot, Stats
from playground.figure.text import count, listing, number, shortened
from playground.figure.working import Working

SHORT_NAMES = {"cv": "CV error", "aic": "AIC", "bic": "BIC"}
NOISE_ROWS, NOISE_FEATURES, NOISE_SIZES = 50, 200, 10
NOISE_SAMPLES = 5  # on one alone, a feature may predict by luck
MOST_NAMED = 25  # features, in the picture of the subsets


def _size_axis(scene: SelectionScene) -> Axis:
    largest = max(each.size for each in scene.last.path)
    return Axis("number of features k", (-0.6, largest + 0.6), whole=True)


def _criterion_marks(scene: SelectionScene, criterion: str, color: str) -> list[Mark]:
    """Its curve so far, and a star on its lowest point."""
    path = scene.model.path
    xy = np.array([(each.size, each.scores[criterion]) for each in path])
    best = lowest(path, criterion)
    star = np.array([[best.size, best.scores[criterion]]])
    return [
        Lines(criterion, xy, color, label=SHORT_NAMES[criterion]),
        Points(f"{criterion} lowest", star, color, "star", 15),
    ]


class FeatureSelectionDemo(Demo[FeatureSelection, SelectionModel]):
    id = "feature-selection"
    title = "Feature selection"
    algorithm = FeatureSelection
    example = Example("diabetes", test_fraction=0.25, all_features=True, shown=("bmi",))
    beside = exports = "subsets"
    first_panels = ("validation", "leak", "criteria")
    omits = ("residuals",)
    minds_scale = False
    takes_all_columns = True
    pace = 1.5
    explanation = Explanation(
        "The model is least squares on a subset of the features. Forward selection starts with "
        "none, and adds the feature that lowers the residual sum of squares (RSS) most. Backward "
        "selection starts with all, and removes the one that raises it least. Both are greedy, so "
        "they can miss the best subset, which is found by trying all of them. The RSS always "
        "falls as features are added, so AIC, BIC or cross-validation (CV) chooses the size. The "
        "search must be repeated inside each fold. If it sees all the points first, the test "
        "folds leak into it, and even pure noise seems to predict.",
        r"\mathrm{RSS} = \sum_i (y_i - f(x_i))^2"
        "\n"
        r"\mathrm{AIC} = N \ln\frac{\mathrm{RSS}}{N} + 2(k+1)"
        "\n"
        r"\mathrm{BIC} = N \ln\frac{\mathrm{RSS}}{N} + (k+1)\ln N",
        (
            "Rewind and step. A dot outside the squares shows that the search missed the best "
            "subset.",
            "Choose the size by AIC, and then by BIC. BIC keeps fewer features.",
            "Look at the pure noise, and press New folds. Selecting outside the folds gives an "
            "error under 1 each time, though no model can reach that.",
        ),
        symbols={
            "xᵢ, yᵢ": "training point i and its target",
            "f": "the least-squares fit on the subset",
            "N": "the number of training points",
            "k": "the number of features in the subset",
            "RSS": "the residual sum of squares",
            "AIC": "Akaike’s information criterion, up to a constant",
            "BIC": "the Bayesian information criterion, up to a constant",
        },
        also_called=(
            "stepwise regression", "forward selection", "backward elimination", "best subset",
            "variable selection", "AIC", "BIC", "data leakage", "selection bias", "wrapper method",
        ),
    )  # fmt: skip

    def working(self, scene: SelectionScene) -> Working:
        return step_working(scene)

    def query_working(self, scene: SelectionScene, X: Array) -> Working:
        return query_working(scene, X)

    def buttons(self, scene: SelectionScene) -> tuple[Button, ...]:
        return (Button("New folds", "Draw the folds and the pure noise again.", NewSeed()),)

    def notes(self, scene: SelectionScene) -> tuple[str, ...]:
        across = scene.data.dataset.shown[0]
        unused = names_of(scene, ~scene.model.current.chosen)
        is_flat = across in unused and not scene.data.projected
        flat = (f"The fit is flat here, since “{across}” is not selected.",) * is_flat
        return (*super().notes(scene), *flat)

    def caption(self, scene: SelectionScene) -> str:
        model, working = scene.model, self.working(scene)
        kept, rss = names_of(scene, model.current.chosen), number(working["RSS"], 4)
        if model.done:
            criterion = CRITERIA[scene.algorithm.criterion]
            if not kept:
                return f"{criterion} keeps no feature, so the prediction is the mean."
            among = count(len(scene.data.feature_names), "feature")
            return f"{criterion} keeps {len(kept):,} of {among}: {listing(kept, 7)}."
        if len(model.path) == 1:
            return f"The search starts with {count(len(kept), 'feature')}, and an RSS of {rss}."
        (moved,) = names_of(scene, model.current.chosen != model.path[-2].chosen)
        text = f"Removing {moved} raises the RSS least, to {rss}."
        if scene.algorithm.direction == "forward":
            text = f"Adding {moved} lowers the RSS most, to {rss}."
        best = working["best RSS"]
        if best is not None and best < working["RSS"] * (1 - 1e-8):
            text += f" The best subset of this size has {number(best, 4)}."
        return text

    def why(self, scene: SelectionScene, xy: Array) -> Answer:
        answer = super().why(scene, xy)
        reason = weighted_sum_in_words(self.query_working(scene, scene.data.along(xy[:1])))
        if not scene.model.current.size:
            reason = "the mean, since no feature is selected"
        return replace(answer, sentence=f"{answer.sentence} That is {reason}.")

    @panel("Subsets")
    def subsets(self, scene: SelectionScene) -> Panel:
        """A row for each feature, those that stay longest first, and a column for each size."""
        model, names, best = scene.model, scene.data.feature_names, exhaustive(scene)
        stays = np.sum([each.chosen for each in scene.last.path], axis=0)
        order = np.argsort(-stays, kind="stable")[:MOST_NAMED]
        steps, rows = np.nonzero([each.chosen[order] for each in model.path])
        sizes = np.array([each.size for each in model.path])
        cells = curve(sizes[steps], rows)
        k = model.current.size
        marks: list[Mark] = [
            Boxes("now", np.array([[k - 0.5, -0.6, k + 0.5, len(order) - 0.4]]), "accent", 0.12),
            Boxes(
                "selected", np.hstack([cells - 0.42, cells + 0.42]), "accent",
                np.where(sizes[steps] == k, 0.75, 0.3), radius=3,
                label=f"{scene.algorithm.direction} selection",
                clicks=tuple(map(GoToStep, steps.tolist())),
            ),
        ]  # fmt: skip
        notes = []
        if best is None:
            notes.append(f"Best subsets are found for up to {MOST_EXHAUSTIVE} features.")
        else:
            steps, rows = np.nonzero(best[0][sizes][:, order])
            marks.append(Points("best", curve(sizes[steps], rows), size=7, label="best subset"))
        if len(names) > MOST_NAMED:
            notes.append(f"The first {MOST_NAMED} of {len(names):,} features are shown.")
        if len(names) == 1:
            notes.append("There is only one feature. Open a table that has several.")
        ticks = tuple((row, shortened(names[j], 18)) for row, j in enumerate(order))
        stats = self._chosen_sizes(scene, *CRITERIA)
        y = Axis(range=(len(order) - 0.4, -0.6), ticks=ticks)
        return Plot(marks, _size_axis(scene), y, stats=stats, notes=tuple(notes))

    def _chosen_sizes(self, scene: SelectionScene, *criteria: str) -> Stats:
        path = scene.model.path
        return tuple((name.upper(), f"k = {lowest(path, name).size}") for name in criteria)

    @panel("AIC and BIC")
    def criteria(self, scene: SelectionScene) -> Panel:
        if self.working(scene)["AIC"] is None:
            return Panel(message="Undefined: the target is constant.")
        marks = [
            Rule("now", x=scene.model.current.size, color="faint", dash="solid"),
            *_criterion_marks(scene, "aic", class_color(2)),
            *_criterion_marks(scene, "bic", class_color(3)),
        ]
        return Plot(marks, _size_axis(scene), stats=self._chosen_sizes(scene, "aic", "bic"))

    @panel("Cross-validation")
    def validation(self, scene: SelectionScene) -> Panel:
        if self.working(scene)["CV error"] is None:
            return Panel(message="Add a second point.")
        rows = len(scene.data.train)
        training = np.array([(each.size, each.rss / rows) for each in scene.model.path])
        marks = [
            Rule("now", x=scene.model.current.size, color="faint", dash="solid"),
            Lines("train", training, "neutral", label="train"),
            *_criterion_marks(scene, "cv", "accent"),
        ]
        return Plot(marks, _size_axis(scene), Axis("MSE"), stats=self._chosen_sizes(scene, "cv"))

    @panel("On pure noise")
    def leak(self, scene: SelectionScene) -> Iterator[Panel | None]:
        rng, samples = scene.fit.rng("noise"), []
        for _ in range(NOISE_SAMPLES):
            samples.append(errors_on_noise(rng, NOISE_ROWS, NOISE_FEATURES, NOISE_SIZES))
            yield None
        inside, outside = np.mean(samples, axis=0)
        sizes = np.arange(NOISE_SIZES + 1)
        marks = [
            Rule("chance", y=1),
            Lines("inside", curve(sizes, inside), "good", label="inside folds"),
            Lines("outside", curve(sizes, outside), "warn", label="outside"),
        ]
        x = Axis(f"features kept, of {NOISE_FEATURES}", whole=True)
        yield Plot(marks, x, Axis("mean CV error", (0, 1.1 * float(inside.max()))))

    @panel("Against the best subsets")
    def against_best(self, scene: SelectionScene) -> Panel:
        best = exhaustive(scene)
        if best is None:
            return Panel(message=f"Best subsets are found for up to {MOST_EXHAUSTIVE} features.")
        xy = np.array([(each.size, each.rss) for each in scene.model.path])
        marks = [
            Lines("search", xy, "accent", label=scene.algorithm.direction),
            Points("best", curve(np.arange(len(best[1])), best[1]), size=6, label="best subset"),
        ]
        return Plot(marks, _size_axis(scene), Axis("RSS"))

    def report(self, scene: SelectionScene) -> dict[str, Any]:
        working, best = self.working(scene), exhaustive(scene)
        path = sorted(scene.model.path, key=lambda each: each.size)
        return {
            "selected": names_of(scene, scene.model.current.chosen),
            "coefficients": working["w"],
            "intercept": working["b"],
            "sizes": [each.size for each in path],
            "rss": [each.rss for each in path],
            "best_rss": None if best is None else best[1][[each.size for each in path]],
            **{name: [each.scores[name] for each in path] for name in CRITERIA},
        }
