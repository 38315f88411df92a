"""Bayesian regression: sampled curves beside the posterior that they are drawn from."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from playground.demos.core.declare import Example, Explanation, panel
from playground.demos.core.kinds.canvas import step_plot
from playground.demos.core.kinds.regressor import CURVE
from playground.demos.core.layers import Depth, layer
from playground.demos.core.memos import per_step
from playground.demos.regression.bayesian_regression_working import (
    BayesScene,
    own_root,
    query_working,
    ridge_penalty,
    step_working,
)
from playground.demos.regression.observing import ObservingDemo, SampleOptions
from playground.demos.shared import weight_space as space
from playground.demos.shared.coefficients import own_terms, weight_label
from playground.engine.base import Array
from playground.engine.errors import InputError
from playground.engine.regression.bayesian_regression import (
    BayesianRegression,
    BayesianRegressionModel,
)
from playground.engine.regression.linear_model import Whitened
from playground.engine.settings import setting
from playground.figure.colors import class_color
from playground.figure.edits import DragSettings, SetSettings
from playground.figure.marks import Handles, Lines, Mark, Points, curve, ellipse
from playground.figure.panels import Answer, Axis, Button, Panel, Plot
from playground.figure.text import count, number
from playground.figure.working import Working

RIDGE, YOURS = class_color(2), "accent"


@dataclass(frozen=True, kw_only=True)
class BayesianRegressionOptions(SampleOptions):
    ridge: bool = setting(True, "Ridge fit", "Draw ridge regression with λ = σ² / (N τ²) on top.")
    trial: tuple[float, ...] = setting(
        (), "Your weights", "An intercept and a slope to try, dragged in weight space.",
        kind="numbers", min=-1e100, max=1e100, hidden=True,
    )  # fmt: skip


def _samples(scene: BayesScene) -> Array:
    return scene.model.sample(scene.options(SampleOptions).samples, scene.fit.rng("samples"))


def _curves(scene: BayesScene, weights: Array) -> tuple[Array, Array]:
    xs = scene.view.xs(4)
    return xs, weights @ scene.model.basis.design(scene.data.along(xs)).T


@per_step
def _ridge(scene: BayesScene) -> tuple[float, Array] | None:
    """The matching penalty, and the solution of a ridge that shrinks toward the prior mean."""
    model = scene.model
    if (penalty := ridge_penalty(model)) is None:
        return None
    whitened = Whitened.of(model.design[: model.seen, 1:], penalty)
    unexplained = (model.y - model.design @ model.prior_mean)[: model.seen]
    return penalty, model.prior_mean + whitened.solve(unexplained)


def _trial(scene: BayesScene) -> Array | None:
    """The dragged pair of weights, with the others at their likeliest given those."""
    model, pair = scene.model, scene.options(BayesianRegressionOptions).trial
    if len(pair) != 2 or len(model.weights) < 2:
        return None
    shift = np.linalg.pinv(model.root[:2]) @ (np.array(pair) - model.weights[:2])
    return np.asarray(model.weights + model.root @ shift)


class BayesianRegressionDemo(ObservingDemo[BayesianRegression, BayesianRegressionModel]):
    id = "bayesian-regression"
    title = "Bayesian regression"
    algorithm = BayesianRegression
    options = BayesianRegressionOptions
    example = Example("line:n=8,noise=0.3")
    beside = "posterior"
    first_panels = ("evidence", "doubt", "residuals")
    explanation = Explanation(
        "Bayesian linear regression puts a Gaussian prior on the weights and assumes Gaussian "
        "noise. Bayes’ rule then gives a Gaussian posterior in closed form, and each step adds "
        "one point to it. Each sample from the posterior is a curve. The predictive band combines "
        "their spread with the noise. If the intercept’s prior is broad, the posterior mean, "
        "which is also the MAP estimate, equals the ridge fit. The evidence, or marginal "
        "likelihood, averages the likelihood over the prior, so it penalizes weights that are not "
        "needed.",
        r"y = w \cdot \phi(x) + \mathcal{N}(0, \sigma^2)"
        "\n"
        r"p(w) = \mathcal{N}(m, \tau^2 I)"
        "\n"
        r"p(w \mid D) \propto p(D \mid w)\, p(w)"
        "\n"
        r"\lambda = \sigma^2 / (N \tau^2)",
        (
            "Clear the points, then add a few. Each one narrows the posterior.",
            "Narrow the intercept’s prior to 0.02. The posterior mean moves away from the ridge "
            "fit.",
            "Raise the degree to 6. The fit is closer, but the evidence is lower.",
        ),
        symbols={
            "y": "the target at a point x",
            "w": "the weights, with the intercept",
            "φ(x)": "1 and the powers of x",
            "N(·, ·)": "a Gaussian with this mean and variance",
            "σ": "the standard deviation of the noise",
            "m": "the prior mean, toward which the weights and the ridge fit shrink",
            "τ": "the prior standard deviation of a weight",
            "I": "the identity matrix",
            "D": "the training data",
            "N": "the number of points seen",
            "λ": "the regularization strength of the matching ridge fit",
        },
        also_called=(
            "Bayesian linear regression",
            "posterior",
            "MAP",
            "evidence",
            "marginal likelihood",
            "predictive distribution",
            "conjugate prior",
        ),
    )

    def sampled(self, scene: BayesScene) -> tuple[Array, Array]:
        return _curves(scene, _samples(scene))

    @layer("ridge", Depth.FIT)
    def ridge(self, scene: BayesScene) -> list[Mark]:
        if not scene.options(BayesianRegressionOptions).ridge or not (ridge := _ridge(scene)):
            return []
        return [
            Lines("ridge", curve(*_curves(scene, ridge[1])), RIDGE, 2.2, "dashed", label="ridge")
        ]

    @layer("trial", Depth.FIT)
    def trial(self, scene: BayesScene) -> list[Mark]:
        if (weights := _trial(scene)) is None:
            return []
        return [Lines("trial", curve(*_curves(scene, weights)), YOURS, 2.4, label="yours")]

    def buttons(self, scene: BayesScene) -> tuple[Button, ...]:
        forget = Button("Remove my line", "Remove the dragged weights.", SetSettings({"trial": ()}))
        return (forget,) if scene.options(BayesianRegressionOptions).trial else ()

    def working(self, scene: BayesScene) -> Working:
        return step_working(scene)

    def query_working(self, scene: BayesScene, X: Array) -> Working:
        return query_working(scene, X)

    def caption(self, scene: BayesScene) -> str:
        model, working = scene.model, self.working(scene)
        if not model.seen:
            return "Before any point the posterior is the prior, and the curves are drawn from it."
        index = min(1, len(model.weights) - 1)
        names = (
            "the intercept",
            *(f"the weight of {name}" for name in own_terms(scene.data, model.basis)),
        )
        weight = working["w"][0] if index else working["b"]
        sd = working["posterior sd"][index]
        caption = (
            f"After {count(model.seen, 'point')}, {names[index]} is {number(weight)} "
            f"± {number(sd, 2)}."
        )
        if ridge := _ridge(scene):
            gap = np.abs(model.design[: model.seen] @ (ridge[1] - model.weights)).max()
            caption += (
                f" At those points, ridge with λ = σ²/(Nτ²) = {number(ridge[0])} is within "
                f"{number(gap, 2)} of the posterior mean."
            )
        return caption

    def why(self, scene: BayesScene, xy: Array) -> Answer:
        answer = super().why(scene, xy)
        working = self.query_working(scene, scene.data.along(xy[:1]))
        reason = (
            f" That is the posterior mean, with a standard deviation of "
            f"{number(working['sd of f'], 2)}. With the noise of {number(scene.model.noise, 2)}, a "
            f"new point has a standard deviation of {number(working['sd of y'], 2)}."
        )
        return replace(answer, sentence=answer.sentence + reason)

    @panel("Posterior")
    def posterior(self, scene: BayesScene) -> Panel:
        """Over the intercept and the first weight, with rings at 1, 2 and 3 deviations."""
        model = scene.model
        if len(model.weights) < 2:
            return Panel(message="Degree 0 has only an intercept. Raise the degree for a slope.")
        mean, whiten = model.weights[:2], np.linalg.pinv(model.root[:2])
        reach = 3.2 * np.sqrt((model.root[:2] ** 2).sum(axis=1))
        window = space.weight_window(np.array([[0, 0], mean - reach, mean + reach]), margin=0.1)
        marks: list[Mark] = [
            Points("samples", _samples(scene)[:, :2], CURVE, size=7, label="samples")
        ]
        if model.seen:
            before = replace(model, seen=model.seen - 1)
            ring = ellipse(before.weights[:2], before.root[:2] @ before.root[:2].T, 2)
            marks.append(Lines("before", ring, "muted", 1.3, "dashed", label="2 sd, last step"))
        trial, others = _trial(scene), len(model.weights) - 2
        plot = space.weight_space(
            scene, lambda at: (((at - mean) @ whiten.T) ** 2).sum(axis=1) / 2, window,
            ("intercept", f"weight of {own_terms(scene.data, model.basis)[0]}"),
            here=mean if trial is None else trial[:2], drag=space.DragPair("trial"),
            levels=(0.5, 2, 4.5), marks=marks, label="1, 2, 3 sd",
            notes=(f"{count(others, 'other weight')} integrated out.",) if others else (),
        )  # fmt: skip
        return replace(plot, title="Posterior" if model.seen else "Prior")

    @panel("Evidence")
    def evidence(self, scene: BayesScene) -> Panel:
        model, algorithm = scene.model, scene.algorithm
        if not model.seen:
            return Panel(message="Without points, no degree is favored.")
        found: list[float] = []
        with suppress(InputError):  # a high degree may have too many terms
            for degree in range(10):  # each has its own automatic noise
                whole = replace(algorithm, degree=degree).posterior(scene.data.train.X, model.y)
                so_far = whole if model.seen == whole.seen else replace(whole, seen=model.seen)
                found.append(float(so_far.log_evidences[-1]))
        xy, best = curve(np.arange(len(found)), np.array(found)), int(np.argmax(found))
        # A degree that is far too low scores so badly that it would flatten the rest.
        depth = max(10.0, 1.6 * (found[best] - min(found[best:])))
        low = max(min(found), found[best] - depth)
        room = 0.12 * (found[best] - low) or 1.0
        cursor = np.array([[algorithm.degree, 0]])
        marks: list[Mark] = [
            Lines("evidence", xy, "accent"),
            Points("degrees", xy, "accent", size=6),
            Handles("degree", cursor, (DragSettings(x="degree"),), "ink", line="vertical"),
        ]
        return Plot(
            marks, Axis("degree", (-0.4, 9.4), whole=True),
            Axis("log evidence", (low - room, found[best] + 2 * room)),
            stats=(("best degree", str(best)),),
        )  # fmt: skip

    @panel("Uncertainty of the weights", live=False)
    def doubt(self, scene: BayesScene) -> Panel:
        names = ("intercept", *own_terms(scene.data, scene.model.basis))[:2]
        steps = scene.history.sample(30)
        sds = np.array([np.linalg.norm(model.root[:2], axis=1) for _, model in steps])
        at = np.array([step for step, _ in steps])
        curves = [
            Lines(f"sd {j}", curve(at, sds[:, j]), class_color(3 + j), label=name)
            for j, name in enumerate(names)
        ]
        return step_plot(scene, curves, Axis(f"sd of {weight_label(scene.data)}", log=True))

    def report(self, scene: BayesScene) -> dict[str, Any]:
        working, root = self.working(scene), own_root(scene)
        return {
            "intercept": working["b"],
            "coefficients": working["w"],
            "terms": own_terms(scene.data, scene.model.basis),
            "covariance": root.T @ root,
            "noise": working["σ"],
            "log_evidence": working["log evidence"],
            "ridge_penalty": working["ridge λ"],
        }
