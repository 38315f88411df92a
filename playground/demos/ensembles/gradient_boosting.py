"""Gradient boosting: the sum so far, and the small tree that is fitted to its residuals."""

from dataclasses import replace
from typing import Any

import numpy as np

from playground.demos.core.declare import Equivalent, Example, Explanation, panel
from playground.demos.core.kinds.regressor import CURVE, curve_xs
from playground.demos.core.layers import layer
from playground.demos.ensembles import base, boosted_classes
from playground.demos.ensembles.base import EnsembleDemo
from playground.demos.ensembles.boosting_working import gradient_query, gradient_working
from playground.demos.ensembles.thumbnails import EnsembleScene, MemberTiles, tiles_of
from playground.demos.shared.tree_agreement import grows_alike
from playground.engine.base import Array
from playground.engine.ensembles.gradient_boosting import BoostedSum, GradientBoosting
from playground.engine.trees.cart import RegressionTree
from playground.figure.colors import class_color
from playground.figure.edits import Edit, GoToStep
from playground.figure.marks import Lines, Mark, Points, Rule, curve
from playground.figure.panels import CANVAS, Answer, Axis, Panel, Plot
from playground.figure.text import count, number
from playground.figure.working import Working

NO_TREE = "No tree yet. Step forward to add the first."


def _sum_of(scene: EnsembleScene, trees: int, key: str, color: str) -> Lines:
    """The curve with only the first few trees."""
    xs = curve_xs(scene)
    ys = scene.history[trees].predict(scene.data.along(xs))
    return Lines(key, curve(xs, ys), color, 1.4)


class GradientBoostingDemo(EnsembleDemo):
    id = "gradient-boosting"
    title = "Gradient boosting"
    algorithm = GradientBoosting
    other_task = (("loss", "log-loss"),)
    example = Example("sine:n=80", test_fraction=0.25)
    first_panels = ("chase", "errors", "scores")
    blocky = True
    minds_scale = False
    explanation = Explanation(
        "The model F is a sum of small regression trees. In each round, fit a tree h to the "
        "residuals r, multiply it by the learning rate ν, and add it to F. The residuals are the "
        "negative gradient of the loss, so this is gradient descent on the function F. For "
        "numbers, the loss is the squared error, and F starts at the mean. For classes, it is "
        "the log loss, F is the log odds, and each leaf takes one Newton step γ. More than two "
        "classes have a sum each, and a softmax. A small ν needs more rounds, and it overfits "
        "later.",
        r"F_t = F_{t-1} + \nu\, h_t"
        "\n"
        r"\text{numbers: } r_i = y_i - F(x_i)"
        "\n"
        r"\text{classes: } r_i = y_i - p_i"
        "\n"
        r"p_i = 1 / (1 + e^{-F(x_i)})"
        "\n"
        r"\gamma = \sum r_i \,/ \sum p_i (1 - p_i)",
        (
            "Rewind and step. Each tree is fitted to the residuals that remain.",
            "Set ν to 1 and the rounds to 300. The training error vanishes, and the test error "
            "rises.",
            "Lower ν to 0.03. Twenty rounds are now too few, and the model underfits.",
        ),
        symbols={
            "Fₜ": "the model after round t",
            "xᵢ, yᵢ": "point i and its target. For classes, y is 1 or 0",
            "rᵢ": "the residual of point i",
            "hₜ": "the tree of round t",
            "ν": "the learning rate",
            "pᵢ": "the predicted probability that yᵢ is 1",
            "γ": "the value of a leaf, from sums over its points",
        },
        also_called=("GBM", "GBDT", "boosted trees", "boosting", "shrinkage", "additive model"),
    )

    def member_name(self, scene: EnsembleScene, index: int) -> str:
        if base.classifies(scene) and (trees := boosted_classes.trees_per_round(scene)) > 1:
            return f"{index // trees + 1}: {base.class_name(scene, index % trees)}"
        return f"tree {index + 1}"

    def member_click(self, scene: EnsembleScene, index: int) -> Edit | None:
        trees = boosted_classes.trees_per_round(scene) if base.classifies(scene) else 1
        return GoToStep(index // trees + 1)

    @layer("before")
    def sum_before(self, scene: EnsembleScene) -> list[Mark]:
        if not scene.model.size or scene.at_end or base.classifies(scene):
            return []
        return [replace(_sum_of(scene, scene.step - 1, "before", "muted"), label="before")]

    def working(self, scene: EnsembleScene) -> Working:
        if base.classifies(scene):
            return boosted_classes.step_working(scene)
        return gradient_working(scene)

    def query_working(self, scene: EnsembleScene, X: Array) -> Working:
        if base.classifies(scene):
            return boosted_classes.row_working(scene, X)
        return gradient_query(scene, X)

    def caption(self, scene: EnsembleScene) -> str:
        if base.classifies(scene):
            return boosted_classes.caption(scene)
        model = scene.model
        working = self.working(scene)
        after = number(working["RMSE after"])
        if not model.size:
            mean = number(working["F₀"])
            return f"Start from the mean, {mean}. The residuals have an RMSE of {after}."
        return (
            f"Tree {model.size:,} was fitted to the residuals, and {number(model.learning_rate)} "
            f"times it was added. The training RMSE goes from {number(working['RMSE before'])} "
            f"to {after}."
        )

    def about_member(self, scene: EnsembleScene, index: int) -> Answer:
        if base.classifies(scene):
            step = index // boosted_classes.trees_per_round(scene) + 1
            return Answer(
                f"After round {step:,} the training log loss is "
                f"{number(scene.model.losses[step])}.",
                marks={CANVAS: [self.member_outline(scene, index, "member")]},
            )
        error = number(self.working(scene.at(index + 1, scene.history[index + 1]))["RMSE after"])
        return Answer(
            f"The sum up to tree {index + 1} has a training RMSE of {error}.",
            marks={CANVAS: [_sum_of(scene, index + 1, "member", "accent")]},
        )

    def why(self, scene: EnsembleScene, xy: Array) -> Answer:
        answer, model = super().why(scene, xy), scene.model
        if base.classifies(scene):
            X = scene.data.to_model(xy[None])
            return base.with_reason(answer, boosted_classes.reason(scene, X))
        if not model.size:
            return base.with_reason(answer, "That is the mean of all the points.")
        parts = model.learning_rate * self.working_at(scene, xy)["hₜ(x)"]
        sums = curve(xy[:1], model.mean + np.append(0, parts.cumsum()))
        reason = (
            f"That is the mean, {number(model.mean)}, plus {number(parts[0])} from the first tree"
        )
        if len(parts) > 1:
            reason += f" and {number(parts[1:].sum())} from {count(len(parts) - 1, 'other')}"
        return base.with_reason(answer, reason + ".", [Points("sums", sums, "accent", size=6)])

    def tiles(self, scene: EnsembleScene) -> MemberTiles:
        """The trees are corrections, so they are drawn around zero, all on one scale."""
        tiles = tiles_of(scene)
        if base.classifies(scene):
            return tiles
        values = scene.model.members.only(slice(tiles.members.start, None)).each(scene.data.train.X)
        reach = 1.15 * max((float(np.abs(each).max()) for each in values), default=0) or 1.0
        return replace(tiles, window=(scene.view.x0, -reach, scene.view.x1, reach))

    @panel("Trees")
    def members(self, scene: EnsembleScene) -> Panel:
        if not scene.model.size:
            return Panel(message=NO_TREE)
        plot = self.thumbnails(scene, dots=False)
        if base.classifies(scene):
            return plot
        scale = f"±{number(self.tiles(scene).window[3], 2)}"
        return replace(plot, stats=(("scale", scale), *plot.stats))

    @panel("Newest tree")
    def chase(self, scene: EnsembleScene) -> Panel:
        if base.classifies(scene):
            return boosted_classes.residual_plot(scene)
        model, train, xs = scene.model, scene.data.train, scene.view.xs()
        xy = curve(train.xy[:, 0], model.fitted_to)
        marks: list[Mark] = [
            Rule("zero", y=0),
            Points("residuals", xy, class_color(0), size=6, rows=train.ids),
        ]
        if model.size:
            steps = model.parts[-1].total(scene.data.along(xs))[:, 0]
            marks.append(Lines("tree", curve(xs, steps), CURVE, 2.2))
        reach = 1.15 * float(np.abs(model.fitted_to).max())
        x = replace(scene.data.axis(0), range=(xs[0], xs[-1]))
        return Plot(marks, x, Axis("residual", (-reach, reach)))

    @panel("Error by round")
    def errors(self, scene: EnsembleScene) -> Panel:
        if not scene.last.size:
            return Panel(message=NO_TREE)
        trees = boosted_classes.trees_per_round(scene) if base.classifies(scene) else 1
        curves = {name: each[trees - 1 :: trees] for name, each in base.error_curves(scene).items()}
        return base.size_plot(scene, curves, "round", scene.step)

    def report(self, scene: EnsembleScene) -> dict[str, Any]:
        model = scene.model
        if base.classifies(scene):
            return {"trees": model.size, "losses": model.losses}
        return {"mean": model.mean, "trees": model.size}

    def equivalent(self, scene: EnsembleScene) -> Equivalent | None:
        if base.classifies(scene):  # the first residuals take two values, so splits often tie
            return None
        boost, train = scene.algorithm, scene.data.train
        learner = RegressionTree(max_depth=boost.max_depth, min_leaf=boost.min_leaf)
        for model in boost.steps(train.X, train.y):
            assert isinstance(model, BoostedSum)
            if not grows_alike(learner.fit(train.X, model.fitted_to), scene.data):
                return None
        return Equivalent(
            "from sklearn.ensemble import GradientBoostingRegressor\n"
            f"model = GradientBoostingRegressor(n_estimators={boost.rounds}, "
            f"learning_rate={boost.learning_rate!r}, max_depth={boost.max_depth}, "
            f"min_samples_leaf={boost.min_leaf}, random_state=0)"
        )
