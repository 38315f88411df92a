"""Logistic regression: the boundary beside the loss over two of its weights."""

from dataclasses import replace
from typing import Any

import numpy as np

from playground.demos.core.declare import Equivalent, Example, Explanation, panel
from playground.demos.core.demo import Demo
from playground.demos.core.kinds.canvas import rings, step_plot
from playground.demos.core.kinds.classifier import class_boundary
from playground.demos.core.kinds.decision import ClassifierOptions, positive_sign
from playground.demos.core.layers import Depth, layer
from playground.demos.core.scene import Fit
from playground.demos.linear.logistic_working import (
    LogisticScene,
    query_working,
    shown_class,
    step_working,
)
from playground.demos.shared import weight_space as space
from playground.demos.shared.buttons import forget_button
from playground.demos.shared.coefficients import (
    coefficient_bars,
    held_note,
    own_terms,
    weight_in_words,
)
from playground.demos.shared.equivalents import after_powers, condition_number
from playground.demos.shared.linear_working import weighted_sum_in_words
from playground.engine.base import Array
from playground.engine.linear.logistic import SEPARABLE, LogisticModel, LogisticRegression
from playground.engine.log_loss import sigmoid
from playground.engine.metrics import log_odds
from playground.figure.edits import Intervention
from playground.figure.marks import Lines, Mark, Points, Rule, curve
from playground.figure.panels import Answer, Axis, Button, Panel, Plot
from playground.figure.text import count, fixed, number
from playground.figure.working import Working


def _pair(model: LogisticModel) -> list[int]:
    """The two weights on show: those of the first two features, or of the constant and the one."""
    return [1, 2] if model.weights.shape[1] > 2 else [0, 1]


def _place(model: LogisticModel) -> Array:
    return np.asarray(model.weights[-1, _pair(model)])


class LogisticDemo(Demo[LogisticRegression, LogisticModel]):
    id = "logistic"
    title = "Logistic regression"
    algorithm = LogisticRegression
    moves = ("weights",)
    example = Example("moons:n=160,noise=0.25", test_fraction=0.25)
    beside = "weights"
    first_panels = ("sigmoid", "loss", "roc")
    pace = 2.0
    explanation = Explanation(
        "Logistic regression computes a linear score z, the log-odds, and turns it into a "
        "probability with the sigmoid function. With more than two classes it has one score for "
        "each class, and uses softmax. The weights minimize the mean log loss (cross-entropy), "
        "which is the negative log-likelihood, plus an L2 or L1 penalty. The intercept is not "
        "penalized. This loss is convex, so every local minimum is a global one. Newton’s method, "
        "gradient descent or stochastic gradient descent (SGD) finds it.",
        r"z = w \cdot \phi(x) + b"
        "\n"
        r"p = \sigma(z) = 1 / (1 + e^{-z})"
        "\n"
        r"L = -\frac{1}{N}\sum_i \ln P(y_i \mid x_i)"
        "\n"
        r"\min_{w,b}\ L + \lambda\|w\|^2",
        (
            "Drag the handle in weight space. The boundary turns, and returns to the optimum when "
            "you let go.",
            "Choose gradient descent. It needs many more steps than Newton’s method.",
            "Set the degree to 3 and λ to 0.0001. The boundary bends, and accuracy rises.",
        ),
        symbols={
            "z": "the score, or log-odds",
            "w": "the weight vector",
            "φ(x)": "the features and their products, up to the degree",
            "b": "the intercept",
            "p": "the probability of the positive class",
            "σ": "the sigmoid function",
            "P(yᵢ ∣ xᵢ)": "the probability given to the true class of point i",
            "N": "the number of training points",
            "L": "the mean log loss",
            "λ": "the regularization strength",
        },
        also_called=(
            "logit model",
            "softmax regression",
            "multinomial regression",
            "sigmoid",
            "cross-entropy",
            "log loss",
            "gradient descent",
            "SGD",
            "Newton’s method",
            "IRLS",
        ),
        conventions="It minimizes the mean log loss plus λ‖w‖², or λ‖w‖₁ with the L1 norm. The "
        "weights start at zero.",
    )

    def intervene(
        self, fit: Fit[LogisticRegression], model: LogisticModel, change: Intervention
    ) -> LogisticModel:
        weights = model.weights.copy()
        weights[-1, _pair(model)] = change.place[1:]
        return replace(model, weights=weights)

    @layer("boundary", Depth.FIT)
    def boundary(self, scene: LogisticScene) -> list[Mark]:
        """Between two classes the plain boundary is a straight line, which needs no tracing."""
        data, view = scene.data, scene.view
        numeric = all(column.numeric for column in data.columns)
        plain = scene.algorithm.degree == 1 and len(data.classes) == 2 and numeric
        if not plain or scene.options(ClassifierOptions).threshold is not None:
            return [Lines("boundary", class_boundary(scene))]
        middle, size = np.reshape(view.rect, (2, 2)).mean(axis=0), view.pixel * view.width
        probes = data.to_model(middle + np.vstack([[0, 0], np.diag(size)]))
        logits = scene.model.decision_function(probes)[:, 0]
        slope, ends = logits[1:] - logits[0], np.empty((0, 2))
        reach, steepness = 1 + view.height / view.width, float(np.hypot(*slope))
        if abs(logits[0]) < reach * steepness:
            normal = slope / steepness
            nearest, along = -logits[0] / steepness * normal, reach * normal[::-1] * [1, -1]
            ends = middle + size * np.array([nearest - along, nearest + along])
        return [Lines("boundary", ends)]

    @layer("batch", Depth.OVER)
    def batch(self, scene: LogisticScene) -> list[Mark]:
        batch = scene.model.batch
        if batch is None or scene.model.status != "running" or scene.preview:
            return []
        return [rings("batch", scene.data, batch, "accent", "this batch")]

    def buttons(self, scene: LogisticScene) -> tuple[Button, ...]:
        return forget_button(scene)

    def working(self, scene: LogisticScene) -> Working:
        return step_working(scene)

    def query_working(self, scene: LogisticScene, X: Array) -> Working:
        return query_working(scene, X)

    def caption(self, scene: LogisticScene) -> str:
        model, algorithm = scene.model, scene.algorithm
        loss = number(self.working(scene)["loss"], 4)
        if model.status == "start":
            if scene.intervention:
                what = "weights" if scene.intervention.name == "weights" else "learning rate"
                return f"You changed the {what}. The loss is {loss}, and the descent goes on."
            return f"The weights start at 0, so all classes are equally likely. The loss is {loss}."
        if SEPARABLE in model.notes:
            return f"Stopped at a loss of {loss}. It would keep falling as the weights grow."
        if model.status == "running":
            if not scene.step:
                return f"It continues from the last fit, with a loss of {loss}."
            change = model.loss - scene.history[scene.step - 1].loss
            how = "A step of Newton’s method"
            if algorithm.optimizer != "newton":
                rows = "all the points" if model.batch is None else count(len(model.batch), "point")
                how = f"A gradient descent step on {rows}"
            verb = "raised" if change > 0 else "lowered"
            return f"{how} {verb} the loss by {number(abs(change), 2)}, to {loss}."
        if model.status != "converged":
            return f"{'Diverged' if model.status == 'diverged' else 'Stopped'} at a loss of {loss}."
        weights = model.weights[:, 1:]
        zeros = f", and {(weights == 0).sum()} of {count(weights.size, 'weight')} at exactly zero"
        ending = zeros if algorithm.norm == "l1" else ""
        return f"Converged to the optimum, with a loss of {loss}{ending}."

    def why(self, scene: LogisticScene, xy: Array) -> Answer:
        answer, model, data = super().why(scene, xy), scene.model, scene.data
        X = data.to_model(xy[None])
        logits, names = model.logits(X), [data.classes[each] for each in model.classes]
        shown = shown_class(scene)
        z = log_odds(logits, shown)
        working = self.query_working(scene, X)
        score = f"{weighted_sum_in_words(working)} = {number(working['z'])}"
        p = fixed(working["p"], 2)
        if len(names) == 2:
            reason = f" The score is {score}, and its sigmoid, {p}, is P({names[shown]})."
        else:
            best = names[int(logits.argmax())]
            reason = f" {best} has the highest score, {score}, which softmax turns into {p}."
        spot = Points("query", curve(z, sigmoid(z)), "ink", "star", 14)
        return Answer(answer.sentence + reason, marks=answer.marks | {"sigmoid": [spot]})

    def hover(self, scene: LogisticScene, key: str, index: int) -> Answer:
        if key != "bars":
            return super().hover(scene, key, index)
        name = scene.model.basis.names(scene.data.feature_names)[index]
        weight = positive_sign(scene) * scene.model.weights[-1, index + 1]
        return Answer(weight_in_words(scene.data, name, weight))

    def _class_name(self, scene: LogisticScene) -> str:
        return str(scene.data.classes[scene.model.classes[shown_class(scene)]])

    def _titled(self, scene: LogisticScene, title: str) -> str:
        return f"{title} of {self._class_name(scene)}" if len(scene.model.classes) > 2 else title

    @panel("Weight space")
    def weights(self, scene: LogisticScene) -> Panel:
        model, pair, loss = scene.model, _pair(scene.model), scene.model.objective
        optimum = scene.last.weights if scene.last.optimum is None else scene.last.optimum
        sign = positive_sign(scene)
        best, spreads = sign * optimum[-1, pair], loss.design[:, pair].std(axis=0)
        room = 0.8 / np.where(spreads > 0, spreads, 1.0) + 0.2 * np.abs(best)
        window = space.weight_window(np.array([[0, 0], best]), room)
        rows, notes = space.contour_rows(len(loss.design))
        shares = loss.shares[rows] / loss.shares[rows].sum()
        loss = replace(loss, design=loss.design[rows], codes=loss.codes[rows], shares=shares)
        notes += held_note(model.weights.size - 2, model.basis)
        terms = ("the constant", *model.basis.names(scene.data.feature_names))
        flat, vector = model.weights.ravel(), len(model.weights) - 1
        plot = space.weight_space(
            scene, lambda at: loss.over_plane(flat, vector, pair, sign * at, rough=True),
            window, (f"weight of {terms[pair[0]]}", f"weight of {terms[pair[1]]}"),
            here=sign * _place(model), drag=space.Mirrored(space.weight_drag(scene), sign),
            path=sign * space.weight_path(scene, _place),
            best=None if SEPARABLE in scene.last.notes or scene.last.optimum is None else best,
            equal=bool(room.max() < 3 * room.min()), stats=(("loss", number(model.loss, 4)),),
            notes=notes,
        )  # fmt: skip
        return replace(plot, title=self._titled(scene, "Weight space"))

    @panel("Sigmoid")
    def sigmoid(self, scene: LogisticScene) -> Panel:
        """Each point at its score, on top if it belongs to the class on show."""
        model, train = scene.model, scene.data.train
        shown = shown_class(scene)
        z, slots = log_odds(model.logits(train.X), shown), scene.data.slots[train.y]
        reach = max(5.0, 1.08 * float(np.abs(z).max()))
        along = reach * np.linspace(-1, 1, 121) ** 3
        truth = curve(z, train.y == model.classes[shown])
        marks: list[Mark] = [
            Rule("even", x=0),
            Lines("sigmoid", curve(along, sigmoid(along)), "ink"),
            Points("points", truth, slots, slots, 7, alpha=0.7, rows=train.ids),
        ]
        two, name = len(model.classes) == 2, self._class_name(scene)
        return Plot(
            marks, Axis("score" if two else f"log-odds of {name}", (-reach, reach)),
            Axis(f"P({name})", (-0.1, 1.1)), title="Sigmoid" if two else "Softmax",
        )  # fmt: skip

    @panel("Loss", live=False)
    def loss(self, scene: LogisticScene) -> Panel:
        losses = Lines("loss", scene.series(lambda model: model.loss), "accent")
        return step_plot(scene, [losses], Axis("loss"))

    @panel("Weights")
    def coefficients(self, scene: LogisticScene) -> Panel:
        names, title = scene.model.basis.names(scene.data.feature_names), "Weights"
        weights = positive_sign(scene) * scene.model.weights[-1, 1:]
        return coefficient_bars(scene, names, weights, title=self._titled(scene, title))

    def report(self, scene: LogisticScene) -> dict[str, Any]:
        model, working = scene.model, self.working(scene)
        return {
            "intercept": working["b"],
            "coefficients": working["w"],
            "terms": own_terms(scene.data, model.basis),
            "loss": working["loss"],
            "converged": model.status == "converged" and SEPARABLE not in model.notes,
        }

    def equivalent(self, scene: LogisticScene) -> Equivalent | None:
        """Its solvers follow the gradient, and stop short on features of unlike sizes."""
        algorithm, fitted = scene.algorithm, scene.model
        l1, penalty = algorithm.norm == "l1", fitted.objective.penalty
        if fitted.status != "converged" or fitted.notes or algorithm.optimizer == "sgd":
            return None
        if condition_number(fitted.basis.plain.design(scene.data.train.X)) > (30 if l1 else 300):
            return None
        arguments = "C=float('inf')"
        if penalty:
            arguments = f"C=1 / ({1 if l1 else 2} * len(X) * {penalty!r})"
            if l1:
                arguments += ", l1_ratio=1, solver='saga', random_state=0"
        arguments += ", tol=1e-8, max_iter=10_000"
        return after_powers("LogisticRegression", arguments, algorithm.degree)
