"""AdaBoost: the points' weights, the newest stump, the margins and the bound."""

from typing import Any

import numpy as np

from playground.demos.core.declare import Equivalent, Example, Explanation, panel
from playground.demos.core.kinds.canvas import NOWHERE, data_points, point_size
from playground.demos.core.kinds.decision import best_and_lead
from playground.demos.core.layers import Depth, layer
from playground.demos.ensembles import base
from playground.demos.ensembles.base import EnsembleDemo
from playground.demos.ensembles.boosting_working import adaboost_query, adaboost_working
from playground.demos.ensembles.thumbnails import EnsembleScene
from playground.demos.shared.feature_axes import in_units, shown_axes
from playground.demos.shared.tree_agreement import grows_alike
from playground.engine.base import Array
from playground.engine.ensembles.adaboost import AdaBoost
from playground.engine.trees.cart import CART
from playground.figure.marks import Lines, Mark, Points, Rule, curve
from playground.figure.panels import Answer, Axis, Panel, Plot
from playground.figure.text import count, fixed, listing, number, percent
from playground.figure.working import Working


def _noun(scene: EnsembleScene) -> str:
    return "stump" if scene.algorithm.max_depth == 1 else "tree"


def _stump_line(scene: EnsembleScene) -> Array | None:
    """The newest stump's boundary without tracing it, or None if it is not one plain cut."""
    data, stump = scene.data, scene.model.parts[-1]
    feature = int(stump.feature[0])
    axis = shown_axes(data).get(feature)
    if len(stump.left) != 3 or axis is None or any(data.encoder.one_hot):
        return None
    if stump.value[1].argmax() == stump.value[2].argmax():
        return NOWHERE
    ends = np.array(scene.view.rect, dtype=float).reshape(2, 2)
    ends[:, axis] = in_units(data, feature, stump.edge[:1])
    return ends


class AdaBoostDemo(EnsembleDemo):
    id = "adaboost"
    title = "AdaBoost"
    algorithm = AdaBoost
    example = Example("moons:n=160,noise=0.22", test_fraction=0.25)
    first_panels = ("errors", "margins", "rounds")
    blocky = True
    minds_scale = False
    pace = 1.0
    explanation = Explanation(
        "AdaBoost predicts by a weighted vote of weak learners, here decision stumps. It "
        "minimizes the exponential loss, one stump at a time. Each round fits a stump to the "
        "weighted points, and computes its weighted error ε and its vote α. The weights of the "
        "misclassified points then increase, so the next stump concentrates on them. A point’s "
        "area shows its weight. With K > 2 classes the algorithm is SAMME, in which α = ln((1 − "
        "ε)/ε) + ln(K − 1).",
        r"f(x) = \sum_t \alpha_t h_t(x)"
        "\n"
        r"\min \sum_i e^{-y_i f(x_i)}"
        "\n"
        r"\alpha_t = \frac{1}{2}\ln\frac{1-\varepsilon_t}{\varepsilon_t}"
        "\n"
        r"w_i \leftarrow w_i\, e^{-\alpha_t y_i h_t(x_i)} / Z",
        (
            "Rewind and step. The points that the dashed stump misclassifies gain weight.",
            "Raise the rounds to 300. The training error reaches 0, and every margin is positive.",
            "Drag a point deep into the other class. Its weight increases.",
        ),
        symbols={
            "f(x)": "the weighted vote, whose sign is the predicted class",
            "hₜ": "the stump of round t, which predicts +1 or −1",
            "αₜ": "the weight of its vote",
            "εₜ": "the total weight of the points that it misclassifies",
            "xᵢ, yᵢ": "point i and its class, +1 or −1",
            "wᵢ": "the weight of point i",
            "Z": "the number that makes the weights add up to 1",
            "K": "the number of classes",
        },
        also_called=(
            "boosting",
            "adaptive boosting",
            "decision stump",
            "weak learner",
            "SAMME",
            "exponential loss",
        ),
        conventions="Step 0 is round 1, step 1 is round 2, and so on. A stump has the split of "
        "least weighted Gini impurity. With two classes, α = ½ ln((1 − ε)/ε).",
    )

    def member_name(self, scene: EnsembleScene, index: int) -> str:
        return f"{index + 1}: α = {fixed(scene.model.alphas[index], 2)}"

    def about_member(self, scene: EnsembleScene, index: int) -> Answer:
        model, train = scene.model, scene.data.train
        said = model.members.only(slice(index, index + 1)).total(train.X).argmax(axis=1)
        wrong = train.ids[model.classes[said] != train.y]
        sentence = (
            f"{_noun(scene).capitalize()} {index + 1} gets {count(len(wrong), 'point')} wrong, "
            f"which then held ε = {fixed(model.errors[index])} of the weight."
        )
        return Answer(sentence, wrong, super().about_member(scene, index).marks)

    @layer("newest")
    def newest_stump(self, scene: EnsembleScene) -> list[Mark]:
        xy = _stump_line(scene) if scene.preview else None
        if xy is None:
            xy = self.member_outline(scene, scene.model.size - 1, "newest").xy
        return [Lines("newest", xy, "accent", 2.2, "dashed", label="newest")]

    @layer("points", Depth.POINTS)
    def weighted_points(self, scene: EnsembleScene) -> list[Mark]:
        """A point's area is its weight."""
        weights = scene.model.weights
        sizes = np.clip(0.85 * point_size(scene.data) * np.sqrt(weights * len(weights)), 3.5, 44)
        return data_points(scene.data, (2 * sizes).round() / 2)

    def working(self, scene: EnsembleScene) -> Working:
        return adaboost_working(scene)

    def query_working(self, scene: EnsembleScene, X: Array) -> Working:
        return adaboost_query(scene, X)

    def caption(self, scene: EnsembleScene) -> str:
        working = self.working(scene)
        text = (
            f"Round {working['t']:,}: the {_noun(scene)} misclassifies "
            f"{count(working['misclassified'], 'point')}, so its weighted error is "
            f"ε = {fixed(working['ε'])} and α = {fixed(working['α'])}."
        )
        if 0 < working["α"] < np.inf:
            share = percent(float(scene.model.weights @ scene.model.mistaken), 0)
            text += f" Those points now hold {share} of the weight."
        return text

    def why(self, scene: EnsembleScene, xy: Array) -> Answer:
        answer = super().why(scene, xy)
        if np.isinf(scene.model.alphas[-1]):
            return base.with_reason(
                answer, f"The last {_noun(scene)} is perfect, and decides alone."
            )
        working = self.working_at(scene, xy)
        names = [base.class_name(scene, column) for column in range(len(scene.model.classes))]
        votes = np.array([working[f"votes for {name}"] for name in names])
        parts = [
            f"{number(votes[column])} for {names[column]} from "
            f"{count(working['voters'][column], _noun(scene))}"
            for column in np.argsort(-votes, kind="stable")[:3]
        ]
        return base.with_reason(answer, f"The votes α add up to {listing(parts)}.")

    @panel("Error by round")
    def errors(self, scene: EnsembleScene) -> Panel:
        curves = base.error_curves(scene)
        if len(scene.model.classes) == 2:
            curves = curves | {"train bound": scene.last.bounds}
        return base.size_plot(scene, curves, "round")

    @panel("Margins")
    def margins(self, scene: EnsembleScene) -> Panel:
        margins, train = scene.model.margins, scene.data.train
        order = np.argsort(margins, kind="stable")
        xy = curve(margins[order], np.arange(1, len(order) + 1) / len(order))
        slots = scene.data.slots[train.y[order]]
        marks: list[Mark] = [
            Rule("zero", x=0),
            Lines("share", xy, "faint", 1.5),
            Points("points", xy, slots, slots, 5, rows=train.ids[order]),
        ]
        x, y = Axis("margin", (-1.08, 1.08)), Axis("cumulative share", (-0.05, 1.05))
        return Plot(marks, x, y, stats=(("minimum", fixed(margins.min())),))

    @panel("ε and α")
    def rounds(self, scene: EnsembleScene) -> Panel:
        last, size = scene.last, scene.model.size
        marks: list[Mark] = [Rule("now", x=size, color="faint", dash="solid")]
        for name, values, color in (("ε", last.errors, "warn"), ("α", last.alphas, "accent")):
            xy = curve(np.arange(1, last.size + 1), np.where(np.isinf(values), np.nan, values))
            marks.append(Lines(name, xy, color, 1.5, label=name))
            marks.append(Points(f"{name} now", xy[size - 1 : size], color, size=7))
        top = max(each for each in (*last.errors, *last.alphas, 0.5) if each < np.inf)
        return Plot(marks, Axis("round", whole=True), Axis("", (-0.05 * top, 1.08 * top)))

    def report(self, scene: EnsembleScene) -> dict[str, Any]:
        model = scene.model
        return {
            "errors": model.errors,
            "alphas": model.alphas,
            "bound": self.working(scene)["bound"] if len(model.classes) == 2 else None,
            "margins": model.margins,
            "weights": model.weights,
        }

    def equivalent(self, scene: EnsembleScene) -> Equivalent | None:
        boost, train = scene.algorithm, scene.data.train
        if scene.model.notes or base.has_close_call(scene):
            return None
        weights = np.ones(len(train))
        for model in boost.steps(train.X, train.y):
            tree = CART(max_depth=boost.max_depth).fit(train.X, train.y, weights=weights)
            leaves = np.array([node.value for node in tree.root.nodes() if not node.children])
            if not grows_alike(tree, scene.data) or best_and_lead(leaves)[1].min() < 1e-9:
                return None
            weights = model.weights
            if weights.min() < 1e-12:  # scikit-learn would not let it fall so low
                return None
        return Equivalent(
            "from sklearn.ensemble import AdaBoostClassifier\n"
            "from sklearn.tree import DecisionTreeClassifier\n"
            f"tree = DecisionTreeClassifier(max_depth={boost.max_depth})\n"
            f"model = AdaBoostClassifier(tree, n_estimators={boost.rounds}, random_state=0)"
        )
