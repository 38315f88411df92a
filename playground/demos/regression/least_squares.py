"""Least squares: residuals as squares or sticks, beside the loss over intercept and slope."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from playground.demos.core.declare import Equivalent, Example, Explanation, panel
from playground.demos.core.kinds.canvas import step_plot
from playground.demos.core.kinds.regressor import CURVE, fitted_curve, predicted, residual_sticks
from playground.demos.core.layers import Depth, layer
from playground.demos.core.scene import Fit
from playground.demos.regression.basis_demo import BasisDemo, on_powers
from playground.demos.regression.least_squares_working import (
    LeastSquaresScene,
    is_straight,
    step_working,
)
from playground.demos.shared import weight_space as space
from playground.demos.shared.buttons import forget_button
from playground.demos.shared.coefficients import held_note
from playground.engine.base import Array
from playground.engine.basis import Splines
from playground.engine.regression.least_squares import LeastSquares, LeastSquaresModel
from playground.engine.settings import Settings, setting
from playground.figure.colors import class_color
from playground.figure.edits import Drag, Edit, Intervention, SetSettings
from playground.figure.marks import Area, Boxes, Handles, Lines, Mark, Rule, band, curve, joined
from playground.figure.panels import Axis, Button, Panel, Plot
from playground.figure.text import count, number
from playground.figure.working import Working

MOST_SQUARES = 100
LOSS_NAMES = {"squared": "squared error", "absolute": "absolute error", "huber": "Huber loss"}


@dataclass(frozen=True)
class DragKnot(Drag):
    """One knot follows the cursor, within the feature's range, and the others stay."""

    others: tuple[float, ...]  # as shares of the range
    low: float
    width: float

    def edit(self, path: Array) -> Edit:
        shares = np.clip([*self.others, (path[-1, 0] - self.low) / self.width], 0.001, 0.999)
        return SetSettings({"knot_places": tuple(sorted(shares.tolist()))})


@dataclass(frozen=True, kw_only=True)
class LeastSquaresOptions(Settings):
    bands: bool = setting(
        True, "Bands",
        "Show the band that holds 95% of the noise, and the curve’s 95% confidence interval.",
    )  # fmt: skip


class LeastSquaresDemo(BasisDemo[LeastSquares, LeastSquaresModel]):
    id = "least-squares"
    title = "Least squares"
    algorithm = LeastSquares
    options = LeastSquaresOptions
    moves = ("weights",)
    example = Example("line:n=24,noise=0.55", test_fraction=0.25)
    beside = "weights"
    first_panels = ("residuals", "basis", "scores")
    explanation = Explanation(
        "Linear regression predicts a weighted sum of basis functions: powers, Gaussian bumps, or "
        "cubic splines that join smoothly at knots. Least squares minimizes the mean squared "
        "residual, drawn as the area of the squares. The normal equations give the weights "
        "directly, and gradient descent approaches them step by step. They are the "
        "maximum-likelihood estimate if the noise is Gaussian. The absolute loss is robust to "
        "outliers. So is the Huber loss, which is quadratic up to δ and linear beyond. The dashed "
        "band should hold 95% of the noise. The shaded band is the curve’s 95% confidence "
        "interval. R² is the share of the variance of y that the fit explains.",
        r"f(x) = b + \sum_j w_j \phi_j(x)"
        "\n"
        r"L = \frac{1}{N}\sum_i (y_i - f(x_i))^2"
        "\n"
        r"X^T X\, (b, w) = X^T y",
        (
            "Drag the handle in weight space. The line follows, and the squared error grows.",
            "Drag a point far up, then choose the absolute or Huber loss. The outlier moves the "
            "line much less.",
            "Raise the degree to 12. Training error falls, and test error rises.",
        ),
        symbols={
            "f(x)": "the prediction",
            "b": "the intercept",
            "φⱼ": "basis function j, such as x or x²",
            "wⱼ": "its weight",
            "xᵢ, yᵢ": "training point i and its target",
            "N": "the number of training points",
            "L": "the loss, here the mean squared error",
            "X": "the design matrix: a column of ones, and one for each φⱼ",
            "δ": "the residual at which the Huber loss becomes linear",
        },
        also_called=(
            "linear regression",
            "OLS",
            "ordinary least squares",
            "polynomial regression",
            "normal equations",
            "least absolute deviations",
            "gradient descent",
            "MSE",
            "Huber loss",
            "robust regression",
            "cubic splines",
            "B-splines",
            "knots",
        ),
    )

    def intervene(
        self, fit: Fit[LeastSquares], model: LeastSquaresModel, change: Intervention
    ) -> LeastSquaresModel:
        weights = model.weights.copy()
        weights[:2] = change.place[1:][: len(weights)]
        return replace(model, weights=weights)

    @layer("band", Depth.FIELD)
    def bands(self, scene: LeastSquaresScene) -> list[Mark]:
        if not scene.options(LeastSquaresOptions).bands:
            return []
        model, xs = scene.model, scene.view.xs(4)
        X = scene.data.along(xs)
        mean, reach = model.predict(X), model.noise_reach
        edges = joined([curve(xs, mean - reach), curve(xs, mean + reach)])
        marks: list[Mark] = [Lines("noise", edges, CURVE, 1.2, "dashed", 0.8, label="95% of noise")]
        sure = model.confidence_reach(X) if model.status == "converged" else None
        if sure is not None:
            polygon = band(xs, mean - sure, mean + sure)
            marks.append(Area("confidence", polygon, CURVE, 0.16, label="95% confidence"))
        return marks

    @layer("residuals", Depth.FIELD)
    def errors(self, scene: LeastSquaresScene) -> list[Mark]:
        """Squares on the screen, whatever the scales, on the side away from the curve."""
        train, sticks = scene.data.train, residual_sticks(scene)
        if scene.algorithm.loss != "squared":
            return [replace(sticks, color=class_color(0), width=2.0)]
        if len(train) > MOST_SQUARES:
            return [sticks]
        (x, y), fit, (across, up) = train.xy.T, predicted(scene, train), scene.view.pixel
        ahead, behind = (scene.model.predict(scene.data.along(x + d)) for d in (across, -across))
        far = x + (fit - y) * np.where(ahead >= behind, 1, -1) * across / up
        rects = np.column_stack([np.minimum(x, far), np.minimum(y, fit)])
        rects = np.column_stack([rects, np.maximum(x, far), np.maximum(y, fit)])
        return [Boxes("squares", rects, class_color(0), 0.13, class_color(0), 0.6)]

    @layer("curve", Depth.FIT)
    def fit_curve(self, scene: LeastSquaresScene) -> list[Mark]:
        return [replace(fitted_curve(scene), label="")]

    @layer("handles", Depth.OVER)
    def knots(self, scene: LeastSquaresScene) -> list[Mark]:
        """Those of the feature across the canvas, with a handle at the foot of each."""
        basis, across = scene.model.basis, np.flatnonzero(scene.data.shadow[0])
        if not isinstance(basis, Splines) or len(across) != 1 or not len(basis.knots[across[0]]):
            return []
        shares, along = (basis.knots[across[0]] + 1) / 2, scene.data.train.xy[:, 0]
        low, width = float(along.min()), float(np.ptp(along))
        xy = curve(low + width * shares, np.array(scene.view.y0 + 20 * scene.view.pixel[1]))
        drags = tuple(
            DragKnot(tuple(np.delete(shares, i).tolist()), low, width) for i in range(len(shares))
        )
        rules = [Rule(f"knot {i}", x=x, color="faint") for i, x in enumerate(xy[:, 0])]
        return [*rules, Handles("knots", xy, drags)]

    def buttons(self, scene: LeastSquaresScene) -> tuple[Button, ...]:
        if scene.algorithm.basis != "splines" or not scene.algorithm.knot_places:
            return forget_button(scene)
        edit = SetSettings({"knot_places": ()})
        return (*forget_button(scene), Button("Reset knots", "Put them at quantiles again.", edit))

    def working(self, scene: LeastSquaresScene) -> Working:
        return step_working(scene)

    def caption(self, scene: LeastSquaresScene) -> str:
        model, working = scene.model, self.working(scene)
        error = f"the mean {LOSS_NAMES[scene.algorithm.loss]} is {number(working['loss'], 4)}"
        least = f"Its minimum is {number(working['least loss'], 4)}."
        if model.status == "start":
            if scene.intervention and scene.intervention.name == "weights":
                return f"With your weights {error}. {least}"
            if model.weights.any():
                return f"It continues from the last weights, where {error}."
            return f"All weights start at zero, where {error}."
        if model.status == "running":
            return f"After a gradient descent step {error}. {least}"
        if model.status != "converged":
            return f"{'Diverged' if model.status == 'diverged' else 'Stopped'}: {error}. {least}"
        what = f"With {count(len(model.weights), 'weight')}"
        if is_straight(scene):
            what = f"With intercept {number(working['b'])} and slope {number(working['w'][0])}"
        if scene.algorithm.loss == "huber":
            return (
                f"{what} {error}, its minimum. The loss is linear for the "
                f"{count(working['beyond δ'], 'residual')} beyond δ = {number(working['δ'])}."
            )
        noise = "σ of Gaussian noise" if model.objective.squared else "scale of Laplace noise"
        return (
            f"{what} {error}, its minimum. The maximum-likelihood {noise} is "
            f"{number(working['noise'])}."
        )

    @panel("Weight space")
    def weights(self, scene: LeastSquaresScene) -> Panel:
        model, loss = scene.model, scene.model.objective
        if len(model.weights) < 2:
            return Panel(message="Degree 0 has only an intercept. Raise the degree for a slope.")
        column, best = loss.design[:, 1], model.optimum[:2]
        height = float(loss.y.std()) or 1.0
        slope = 0.5 * height / (float(column.std()) or 1.0)
        room = np.array([0.7 * height + slope * abs(column.mean()), slope])
        notes: tuple[str, ...] = ()
        if not loss.squared:
            rows, notes = space.contour_rows(len(loss.y))
            loss = replace(loss, design=loss.design[rows], y=loss.y[rows])
        others = len(model.weights) - 2
        notes += held_note(others, model.basis)
        name = "slope" if is_straight(scene) else f"weight of {self.terms(scene)[0]}"
        walks = scene.algorithm.optimizer != "exact"
        return space.weight_space(
            scene, lambda at: loss.over_plane(model.weights, at),
            space.weight_window(np.array([[0, 0], best]), room), ("intercept", name),
            here=model.weights[:2], drag=space.weight_drag(scene), best=best,
            path=space.weight_path(scene, lambda step: step.weights[:2]) if walks else None,
            equal=bool(room.max() < 4 * room.min()), stats=(("loss", number(model.loss, 4)),),
            notes=notes,
        )  # fmt: skip

    @panel("Weighted basis functions")
    def basis(self, scene: LeastSquaresScene) -> Panel:
        """Each wⱼφⱼ(x), and their sum."""
        along = scene.data.train.xy[:, 0]
        xs = np.linspace(along.min(), along.max(), 120)
        parts = scene.model.basis.design(scene.data.along(xs)) * scene.model.weights
        marks: list[Mark] = [
            Lines(f"part {slot}", joined([curve(xs, part) for part in parts.T[slot::8]]),
                  class_color(slot + 2), 1.3)
            for slot in range(min(8, parts.shape[1]))
        ]  # fmt: skip
        marks.append(Lines("sum", curve(xs, parts.sum(axis=1)), CURVE, 2.6, label="their sum"))
        return Plot(marks, scene.data.axis(0), Axis("w·φ(x)"))

    @panel("Loss", live=False)
    def loss(self, scene: LeastSquaresScene) -> Panel:
        losses = Lines("loss", scene.series(lambda model: model.loss), "accent")
        return step_plot(scene, [losses], Axis(f"mean {LOSS_NAMES[scene.algorithm.loss]}"))

    def report(self, scene: LeastSquaresScene) -> dict[str, Any]:
        working = self.working(scene)
        return super().report(scene) | {
            "loss": working["loss"],
            "noise": working["noise"],
            "log_likelihood": scene.model.log_likelihood,
        }

    def equivalent(self, scene: LeastSquaresScene) -> Equivalent | None:
        """The least absolute error need not be unique, and scikit-learn's Huber also fits σ."""
        if scene.algorithm.loss != "squared" or scene.model.status != "converged":
            return None
        return on_powers(scene, "LinearRegression", "")
