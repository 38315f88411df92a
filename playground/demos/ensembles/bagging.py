"""Bagging and the random forest."""

from functools import partial
from typing import Any

import numpy as np

from playground.demos.core.declare import Example, Explanation, panel
from playground.demos.core.kinds.canvas import data_points, point_size
from playground.demos.core.kinds.classifier import class_field
from playground.demos.core.kinds.decision import ClassifierOptions
from playground.demos.core.layers import Depth, layer
from playground.demos.core.memos import per_fit, per_step
from playground.demos.core.scene import Fit, Fitted
from playground.demos.ensembles import base
from playground.demos.ensembles.base import EnsembleDemo, classifies
from playground.demos.ensembles.thumbnails import EnsembleScene, is_whole
from playground.demos.ensembles.working import bag_query, bag_working
from playground.demos.shared.scoring import error_name, error_text
from playground.engine.base import Array
from playground.engine.ensembles.bagging import Bag, Bagging
from playground.engine.ensembles.forest import RandomForest, error_correlations
from playground.engine.ensembles.members import Sample
from playground.engine.previews.forest import ForestRegrower, can_regrow
from playground.engine.trees.flat_trees import FlatTrees
from playground.engine.trees.learner import TreeLearner
from playground.figure.marks import Boxes, Lines, Mark, Points, Rule, Text, bars, curve
from playground.figure.panels import Answer, Axis, Panel, Plot
from playground.figure.text import count, fixed, number, percent
from playground.figure.working import Working

MOST_BARS, MOST_CORRELATED = 8, 100


def _out_of_bag_errors(scene: EnsembleScene, model: Bag, staged: bool) -> Array:
    """Error rates, which follow the threshold, or RMSEs."""
    wrong = partial(base.wrong_at_threshold, scene, rows=scene.data.train)
    losses = model.out_of_bag_losses(staged, wrong if base.has_threshold(scene) else None)
    return losses if classifies(scene) else losses**0.5


@per_step
def _out_of_bag_error(scene: EnsembleScene) -> float:
    return float(_out_of_bag_errors(scene, scene.model, staged=False)[0])


@per_fit
def _out_of_bag_curve(scene: EnsembleScene, last: Bag, options: ClassifierOptions) -> Array:
    return _out_of_bag_errors(scene, last, staged=True)


@per_fit
def _regrower(fit: Fit[Any], exact: Bag) -> ForestRegrower:
    algorithm = fit.algorithm
    learner = algorithm.tree_learner if isinstance(algorithm, RandomForest) else algorithm.model
    return ForestRegrower(learner, exact)


class BagDemo(EnsembleDemo):
    noun = "member"

    def approximate(
        self, fit: Fit[Any], sample: Sample, before: Any, exact: Fitted[Any, Any]
    ) -> Any:
        return (
            _regrower(exact.fit, exact.model).regrown(sample) if can_regrow(exact.model) else None
        )

    def member_name(self, scene: EnsembleScene, index: int) -> str:
        return f"{self.noun} {index + 1}"

    @layer("points", Depth.POINTS)
    def drawn_points(self, scene: EnsembleScene) -> list[Mark]:
        """A point's area is how often the newest member drew it."""
        drawn = scene.model.draws[scene.model.size - 1]
        sizes = point_size(scene.data) * 0.8 * np.sqrt(np.clip(drawn.astype(float), 0.5, 12))
        return data_points(scene.data, sizes.round(1), alpha=np.where(drawn > 0, 1.0, 0.35))

    def working(self, scene: EnsembleScene) -> Working:
        return bag_working(scene, partial(_out_of_bag_error, scene))

    def query_working(self, scene: EnsembleScene, X: Array) -> Working:
        return bag_query(scene, X, self.member_name)

    def caption(self, scene: EnsembleScene) -> str:
        working = self.working(scene)
        error = error_text(working["out-of-bag error"], scene.task)
        return (
            f"The bootstrap sample of {self.member_name(scene, working['M'] - 1)} holds "
            f"{working['in bag']:,} of the {count(working['N'], 'point')}; the faint ones are out "
            f"of bag. With {count(working['M'], self.noun)}, the out-of-bag "
            f"{error_name(scene.task)} is {error}."
        )

    def about_member(self, scene: EnsembleScene, index: int) -> Answer:
        answer, unseen = super().about_member(scene, index), scene.model.draws[index] == 0
        sentence = f"{answer.sentence} It never saw the {count(unseen.sum(), 'lit point')}."
        return Answer(sentence, scene.data.train.ids[unseen], answer.marks)

    def why(self, scene: EnsembleScene, xy: Array) -> Answer:
        answer = super().why(scene, xy)
        working = self.working_at(scene, xy)
        members = count(working["M"], self.noun)
        if not classifies(scene):
            outputs = base.said_by_members(working, "ŷ")
            low, high = number(outputs.min()), number(outputs.max())
            each = Points("answers", curve(xy[:1], outputs), "accent", size=6, alpha=0.5)
            return base.with_reason(
                answer, f"That is the mean of {members}, from {low} to {high}.", [each]
            )
        votes = working["votes"]
        tally = [
            f"{votes[column]} for {base.class_name(scene, column)}"
            for column in np.argsort(-votes, kind="stable")[:4]
            if votes[column]
        ]
        return base.with_reason(answer, f"That is the mean of {members}: {', '.join(tally)}.")

    @panel("Error by ensemble size")
    def errors(self, scene: EnsembleScene) -> Panel:
        out_of_bag = _out_of_bag_curve(scene, scene.last, scene.options(ClassifierOptions))
        curves = base.error_curves(scene) | {"out of bag": out_of_bag}
        return base.size_plot(scene, curves, f"{self.noun}s")

    def correlations(self, scene: EnsembleScene) -> Array:
        model, test = scene.model, scene.data.test
        y, known = test.y, np.ones(len(test), dtype=bool)
        if classifies(scene):
            y, known = np.searchsorted(model.classes, y), np.isin(y, model.classes)
        return error_correlations(model, test.X[known], y[known], MOST_CORRELATED)

    @panel("Error correlation", live=False)
    def correlation(self, scene: EnsembleScene) -> Panel:
        found = self.correlations(scene)
        if not len(found):
            return Panel(
                message=f"This needs two {self.noun}s with errors on points that neither saw."
            )
        counts, edges = np.histogram(found, 20, (-1, 1))
        marks: list[Mark] = [
            Boxes("pairs", bars(edges[:-1] + 0.05, counts, 0.09), "accent", 0.6),
            Rule("mean", x=float(found.mean()), color="ink"),
        ]
        among = f" among the first {MOST_CORRELATED}" if scene.model.size > MOST_CORRELATED else ""
        x = Axis(f"correlation of two {self.noun}s{among}", (-1.05, 1.05))
        y = Axis("pairs", (0, 1.1 * counts.max()), whole=True)
        return Plot(marks, x, y, stats=(("mean ρ", fixed(found.mean(), 2)),))

    def report(self, scene: EnsembleScene) -> dict[str, Any]:
        found = self.correlations(scene)
        return {
            "members": scene.model.size,
            "out_of_bag_error": self.working(scene)["out-of-bag error"],
            "correlation": found.mean() if len(found) else None,
        }


class BaggingDemo(BagDemo):
    id = "bagging"
    title = "Bagging"
    algorithm = Bagging
    other_task = (("model", "regression-tree"),)
    example = Example("moons:n=200,noise=0.3", test_fraction=0.25)
    first_panels = ("errors", "correlation")
    minds_scale = False
    explanation = Explanation(
        "Bagging means bootstrap aggregating. A bootstrap sample is N points drawn with "
        "replacement from the N training points. Each member is fitted to its own sample, with "
        "its own objective, and the ensemble predicts the mean of the members. This reduces the "
        "variance of unstable models, such as deep trees. Each sample misses about 37% of the "
        "points. These out-of-bag points estimate the test error. A point’s area shows how often "
        "the newest member drew it.",
        r"\hat{f}(x) = \frac{1}{M}\sum_{m=1}^{M} f_m(x)"
        "\n"
        r"(1 - 1/N)^N \approx 0.37",
        (
            "Rewind and play. The out-of-bag error falls as members are added.",
            "Point at a member to see its own boundary and its out-of-bag points.",
            "Make the member logistic regression. Stable members make the same errors, so bagging "
            "helps little.",
        ),
        symbols={
            "f̂(x)": "the prediction of the ensemble",
            "fₘ(x)": "the prediction, or the class probabilities, of member m",
            "M": "the number of members",
            "N": "the number of training points",
        },
        also_called=("bootstrap aggregating", "bootstrap", "out-of-bag error", "OOB", "ensemble"),
    )

    @layer("boundary", Depth.FIT)
    def boundary(self, scene: EnsembleScene) -> list[Mark]:
        """It has square corners only when the members are trees."""
        if not classifies(scene):
            return []
        square = isinstance(scene.algorithm.model, TreeLearner) and not scene.data.projected
        field = class_field(scene)
        return [Lines("boundary", field.square_boundary() if square else field.boundary())]


class RandomForestDemo(BagDemo):
    id = "random-forest"
    title = "Random forest"
    algorithm = RandomForest
    other_task = (("predicts", "numbers"),)
    example = Example("moons:n=200,noise=0.3", test_fraction=0.25)
    first_panels = ("errors", "correlation", "importance")
    blocky = True
    minds_scale = False
    noun = "tree"
    pace = 4.0
    explanation = Explanation(
        "A random forest predicts the mean of many deep decision trees. Each tree is grown on its "
        "own bootstrap sample. Each split minimizes the impurity, but it may use only a few "
        "features, which are drawn at random. This makes each tree a little worse, and the trees "
        "less correlated. Averaging removes only the part of the variance that the trees do not "
        "share, so a low correlation ρ gives a low variance. A feature’s importance, or variable "
        "importance, is its share of the decrease in impurity over all the splits.",
        r"\bar{f}(x) = \frac{1}{M}\sum_{m=1}^{M} f_m(x)"
        "\n"
        r"\mathrm{Var}(\bar{f}) = \rho\,\sigma^2 + \frac{1-\rho}{M}\,\sigma^2",
        (
            "Try 2 features, which is all of them. The trees’ errors become more correlated.",
            "Draw the features per tree. Each tree sees one axis and can only make stripes.",
            "Open the wine table and fit on all columns. A few features have most of the "
            "importance.",
        ),
        symbols={
            "f̄(x)": "the prediction of the forest",
            "fₘ(x)": "the prediction, or the class probabilities, of tree m",
            "M": "the number of trees",
            "σ²": "the variance of one tree’s prediction",
            "ρ": "the correlation between two trees’ predictions",
        },
        also_called=(
            "RF",
            "decision forest",
            "feature importance",
            "random subspace",
            "out-of-bag error",
        ),
    )

    @layer("points", Depth.POINTS)
    def drawn_points(self, scene: EnsembleScene) -> list[Mark]:
        return data_points(scene.data) if is_whole(scene) else super().drawn_points(scene)

    def caption(self, scene: EnsembleScene) -> str:
        if not is_whole(scene):
            return super().caption(scene)
        model, forest, available = scene.model, scene.algorithm, scene.data.train.X.shape[1]
        error = error_text(self.working(scene)["out-of-bag error"], scene.task)
        return (
            f"{count(model.size, 'tree')}, with {forest.features_tried(available)} of "
            f"{count(available, 'feature')} drawn for each {forest.subset}. The out-of-bag "
            f"{error_name(scene.task)} is {error}."
        )

    @panel("Error by ensemble size", live=False)
    def errors(self, scene: EnsembleScene) -> Panel:
        """With so many trees it would hold up a drag."""
        return super().errors(scene)

    def importances(self, scene: EnsembleScene) -> Array:
        trees: FlatTrees = scene.model.members
        return trees.importances(len(scene.data.feature_names))

    @panel("Feature importance")
    def importance(self, scene: EnsembleScene) -> Panel:
        shares, names = self.importances(scene), scene.data.feature_names
        order = np.argsort(-shares, kind="stable")[:MOST_BARS]
        rows, lengths = np.arange(len(order)), shares[order]
        marks: list[Mark] = [
            Boxes("shares", bars(rows, lengths, 0.7)[:, [1, 0, 3, 2]], "accent", 0.6),
            Text(
                "values", curve(lengths, rows), tuple(percent(each, 0) for each in lengths),
                size=11, anchor=(0, 0.5), offset=(5, 0),
            ),
        ]  # fmt: skip
        ticks = tuple(enumerate(names[feature] for feature in order))
        return Plot(
            marks, Axis("decrease in impurity", (0, 1.3 * (lengths[0] or 1.0))),
            Axis("", (max(3, len(rows)) - 0.5, -0.5), ticks=ticks),
            stats=(("top", f"{len(rows)} of {len(names)}"),) if len(rows) < len(names) else (),
        )  # fmt: skip

    def report(self, scene: EnsembleScene) -> dict[str, Any]:
        shares = dict(zip(scene.data.feature_names, self.importances(scene), strict=True))
        return super().report(scene) | {"importances": shares}
