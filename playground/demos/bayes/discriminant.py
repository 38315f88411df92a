"""LDA and QDA: one shared ellipse and the line to project on, or an ellipse for each class."""

from typing import Any

import numpy as np

from playground.demos.bayes.discriminant_working import (
    GaussianScene,
    LDAScene,
    lda_working,
    own_covariance,
    own_means,
    posterior_working,
    qda_working,
)
from playground.demos.bayes.generative import GenerativeDemo, class_slots
from playground.demos.core.declare import Equivalent, Example, Explanation, panel
from playground.demos.core.kinds.decision import positive_sign
from playground.demos.core.layers import layer
from playground.demos.core.scene import Scene
from playground.engine.base import Array
from playground.engine.bayes.discriminant import LDA, QDA, DiscriminantModel, LDAModel
from playground.figure.colors import class_color
from playground.figure.marks import Lines, Mark, Points, Rule, Segments, curve
from playground.figure.panels import Answer, Axis, Panel, Plot
from playground.figure.text import count, number
from playground.figure.viewport import padded
from playground.figure.working import Working

QDAScene = Scene[QDA, DiscriminantModel]
MOST_PROJECTED = 2000  # beyond this the points' feet are a solid line


class LDADemo(GenerativeDemo[LDA, LDAModel]):
    id = "lda"
    title = "Linear discriminant analysis"
    algorithm = LDA
    example = Example("stretched-blobs:n=160,noise=1.6,classes=2", test_fraction=0.25)
    first_panels = ("projection", "prior-bars", "sampled")
    explanation = Explanation(
        "LDA models each class as a Gaussian with its own mean. All classes share one covariance "
        "matrix. The means and the pooled covariance are maximum likelihood estimates (1/N), and "
        "Bayes’ rule gives the posterior of each class. The quadratic terms cancel, so the "
        "decision boundary is linear, and for two classes the posterior is a sigmoid. Only the "
        "projection of a point onto w matters. This is Fisher’s discriminant: the direction that "
        "maximizes the variance between the classes, relative to the variance within them.",
        r"p(x \mid c) = N(x;\, \mu_c, \Sigma)"
        "\n"
        r"w = \Sigma^{-1}(\mu_+ - \mu_-)"
        "\n"
        r"P(+ \mid x) = \sigma(w \cdot x + b)",
        (
            "Raise Shrinkage to 1. The ellipses become circles, and w points from one mean to the "
            "other.",
            "Drag a prior. The boundary slides, and keeps its direction.",
            "Drag a point of A far away. Both ellipses stretch, since they share Σ.",
        ),
        symbols={
            "x": "a point",
            "c": "a class",
            "N(x, μ, Σ)": "the Gaussian density",
            "μ₊, μ₋": "the means of the positive and the negative class",
            "Σ": "the shared covariance matrix",
            "w": "the weight vector",
            "b": "the intercept, which depends on the priors",
            "σ": "the sigmoid function",
        },
        also_called=(
            "LDA", "Fisher’s linear discriminant", "Gaussian discriminant analysis", "GDA",
            "pooled covariance", "generative classifier",
        ),
        conventions="Variances are maximum likelihood estimates, which divide by N.",
    )  # fmt: skip

    @layer("direction")
    def direction(self, scene: LDAScene) -> list[Mark]:
        model, data = scene.model, scene.data
        marks: list[Mark] = []
        if data.axis(0).ticks or data.axis(1).ticks:
            return marks
        z, w = _position(scene, data.train.X), _direction(scene)
        along = np.concatenate([padded(z, 0.15), z])
        places = data.to_canvas(model.center + np.outer(along, w / (w @ w)))
        marks.append(
            Segments(
                "direction", places[:1], places[1:2], "accent", 2, arrow=True, label="direction w"
            )
        )
        if len(z) <= MOST_PROJECTED and not data.sliced:
            marks.append(Points("feet", places[2:], data.slots[data.train.y], size=5, alpha=0.8))
        return marks

    def working(self, scene: LDAScene) -> Working:
        return lda_working(scene)

    def query_working(self, scene: LDAScene, X: Array) -> Working:
        return posterior_working(scene, X)

    def caption(self, scene: LDAScene) -> str:
        model = scene.model
        apart = number(self.working(scene)["separation"])
        which = (
            "two means"
            if len(model.classes) == 2
            else f"outermost of the {len(model.classes)} means"
        )
        return (
            f"All classes share one covariance, so boundaries are linear. Along w, the {which} "
            f"are {apart} within-class standard deviations apart."
        )

    def why(self, scene: LDAScene, xy: Array) -> Answer:
        answer = super().why(scene, xy)
        z = float(_position(scene, scene.data.to_model(xy[None]))[0])
        return Answer(
            answer.sentence, marks={**answer.marks, "projection": [Rule("query", x=z, color="ink")]}
        )

    @panel("Posterior along w")
    def projection(self, scene: LDAScene) -> Panel:
        """Moving along Σw changes the position along w and no other discriminant."""
        model, train, slots = scene.model, scene.data.train, class_slots(scene)
        z = _position(scene, train.X)
        along = np.linspace(*padded(z), 150)
        chances = model.probabilities(
            model.center + np.outer(along, model.covariances[0] @ _direction(scene))
        )
        marks: list[Mark] = [
            Lines(f"posterior {slot}", curve(along, chance), class_color(slot))
            for slot, chance in zip(slots, chances.T, strict=True)
        ]
        row = -0.08 - 0.12 * np.searchsorted(model.classes, train.y) / (len(slots) - 1)
        own = scene.data.slots[train.y]
        marks.append(Points("points", curve(z, row), own, own, 5, alpha=0.7, rows=train.ids))
        y = Axis("P(class | x)", (-0.28, 1.06), ticks=((0, "0"), (0.5, "0.5"), (1, "1")))
        return Plot(marks, Axis("position along w"), y)

    def report(self, scene: LDAScene) -> dict[str, Any]:
        working = self.working(scene)
        if len(scene.model.classes) == 2:
            W, b = working["w"], working["b"]
        else:
            W, b = scene.data.encoder.linear_model(*scene.model.linear_scores)
        return _gaussians(scene) | {
            "coefficients": W,
            "intercept": b,
            "direction": working["direction"],
        }

    def equivalent(self, scene: LDAScene) -> Equivalent | None:
        # scikit-learn would also pool the covariance by the priors, and it has no floor.
        if scene.algorithm.priors or scene.model.notes:
            return None
        arguments = f"solver='lsqr', shrinkage={scene.algorithm.shrinkage or None}"
        return _equivalent("LinearDiscriminantAnalysis", arguments)


class QDADemo(GenerativeDemo[QDA, DiscriminantModel]):
    id = "qda"
    title = "Quadratic discriminant analysis"
    algorithm = QDA
    example = Example("rings:n=200,noise=0.25", test_fraction=0.25)
    first_panels = ("prior-bars", "sampled", "confusion")
    explanation = Explanation(
        "QDA models each class as a Gaussian with its own mean and its own covariance matrix. Both "
        "are maximum likelihood estimates (1/N). Bayes’ rule gives the posterior of each class, "
        "and the largest posterior is predicted. The decision boundary is quadratic: an ellipse, a "
        "parabola or a hyperbola. QDA has more parameters than LDA, so it is more flexible, but it "
        "can overfit a class with few points.",
        r"P(c \mid x) \propto P(c)\, N(x;\, \mu_c, \Sigma_c)",
        (
            "Raise Pooling to 1. This is LDA, and a straight line cannot split the rings.",
            "Raise Sampled points. The model fills in the outer ring, yet classifies well.",
            "Drag the inner class’s prior down. Its region shrinks.",
        ),
        symbols={
            "x": "a point",
            "c": "a class",
            "P(c)": "the prior",
            "P(c | x)": "the posterior",
            "N(x, μ, Σ)": "the Gaussian density",
            "μ_c": "the mean of class c",
            "Σ_c": "the covariance matrix of class c",
        },
        also_called=(
            "QDA", "Gaussian discriminant analysis", "Gaussian Bayes classifier",
            "regularized discriminant analysis", "generative classifier",
        ),
        conventions="Variances are maximum likelihood estimates, which divide by N.",
    )  # fmt: skip

    def working(self, scene: QDAScene) -> Working:
        return qda_working(scene)

    def query_working(self, scene: QDAScene, X: Array) -> Working:
        return posterior_working(scene, X)

    def caption(self, scene: QDAScene) -> str:
        classes = len(scene.model.classes)
        parameters = self.working(scene)["parameters"]
        pooled = f", blended {number(100 * scene.algorithm.pooling)}% toward the shared one"
        if not scene.algorithm.pooling:
            pooled = ""
        return (
            f"Each of the {classes} classes has its own covariance{pooled}: {parameters:,} "
            f"parameters in all, from {count(len(scene.data.train), 'point')}."
        )

    def report(self, scene: QDAScene) -> dict[str, Any]:
        return _gaussians(scene)

    def equivalent(self, scene: QDAScene) -> Equivalent | None:
        if scene.algorithm.pooling or scene.model.notes:
            return None
        priors = scene.model.priors.tolist() if scene.algorithm.priors else None
        return _equivalent("QuadraticDiscriminantAnalysis", f"priors={priors}, tol=0.0")


def _gaussians(scene: GaussianScene) -> dict[str, Any]:
    covariances = np.array([own_covariance(scene, c) for c in range(len(scene.model.classes))])
    return {"priors": scene.model.priors, "means": own_means(scene), "covariances": covariances}


def _direction(scene: LDAScene) -> Array:
    """w, which of two classes points toward the positive one."""
    return np.asarray(positive_sign(scene) * scene.model.direction)


def _position(scene: LDAScene, X: Array) -> Array:
    return np.asarray((X - scene.model.center) @ _direction(scene))


def _equivalent(name: str, arguments: str) -> Equivalent:
    code = f"from sklearn.discriminant_analysis import {name}\nmodel = {name}({arguments})"
    return Equivalent(code)
