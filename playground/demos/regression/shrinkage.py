"""Ridge and lasso: the fit, its weights, and their whole path against the penalty."""

from typing import Any, TypeVar

import numpy as np

from playground.demos.core.declare import Equivalent, Example, Explanation, panel
from playground.demos.core.kinds.canvas import step_plot
from playground.demos.core.kinds.kind import scored
from playground.demos.core.memos import per_fit
from playground.demos.core.scene import AnyScene, Scene
from playground.demos.regression.basis_demo import BasisDemo, on_powers
from playground.demos.regression.shrinkage_working import lasso_working, ridge_working
from playground.demos.shared.coefficients import coefficient_bars, own_terms, weight_label
from playground.engine.base import Array
from playground.engine.basis import Polynomial
from playground.engine.regression.lasso import Lasso, LassoModel, lasso_path
from playground.engine.regression.ridge import Ridge, RidgeModel, ridge_path
from playground.figure.colors import SCORE_COLORS, class_color
from playground.figure.edits import DragSettings
from playground.figure.marks import Handles, Lines, Mark, Points, Rule, curve, joined
from playground.figure.panels import Axis, Panel, Plot
from playground.figure.text import count, number
from playground.figure.working import Working

A = TypeVar("A", bound=Ridge | Lasso)
M = TypeVar("M", bound=RidgeModel | LassoModel)
MOST_PATHS, MOST_NAMED = 120, 12
TOO_WIDE = Panel(message=f"The path is drawn for at most {MOST_PATHS} weights.")
DIABETES = Example("diabetes", test_fraction=0.25, standardize=True, all_features=True)


def _basis(scene: Scene[A, M]) -> Polynomial:
    return Polynomial.of(scene.data.train.X, scene.algorithm.degree)


@per_fit
def _path(scene: AnyScene) -> tuple[Array, Array] | None:
    """Falling penalties, and the weights at each."""
    if len(scene.model.weights) - 1 > MOST_PATHS:
        return None
    train = scene.data.train
    features = _basis(scene).features(train.X)
    if isinstance(scene.algorithm, Ridge):
        return ridge_path(features, train.y)
    return lasso_path(features, train.y, scene.model.penalty, scene.model.l2_penalty)


class ShrinkageDemo(BasisDemo[A, M]):
    example = DIABETES
    beside = "path"

    def _cursor(self, scene: Scene[A, M], penalties: Array) -> tuple[Handles, Axis]:
        """A penalty beyond the path's ends, where little changes any more, sits at that end."""
        place = np.array([[np.clip(scene.model.penalty, penalties[-1], penalties[0]), 0]])
        cursor = Handles("penalty", place, (DragSettings(x="penalty"),), "ink", line="vertical")
        return cursor, Axis("penalty λ", (penalties[-1] / 1.3, penalties[0] * 1.3), log=True)

    @panel("Regularization path")
    def path(self, scene: Scene[A, M]) -> Panel:
        if not (path := _path(scene)):
            return TOO_WIDE
        (penalties, weights), names = path, own_terms(scene.data, scene.model.basis)
        cursor, across = self._cursor(scene, penalties)
        marks: list[Mark] = [Rule("zero", y=0, color="faint", dash="solid")]
        for slot in range(min(len(names), 20)):
            xy = joined([curve(penalties, column) for column in weights.T[slot::20]])
            label = names[slot] if len(names) <= MOST_NAMED else ""
            marks.append(Lines(f"path {slot}", xy, class_color(slot), 1.8, label=label))
        now = curve(cursor.xy[:, 0], scene.model.coefficients)
        marks += [cursor, Points("now", now, np.arange(len(names)), size=8)]
        reach = 1.1 * float(np.abs(weights).max()) or 1.0
        stats = (("λ", number(scene.model.penalty)),)
        return Plot(marks, across, Axis(weight_label(scene.data), (-reach, reach)), stats=stats)

    def bars(self, scene: Scene[A, M]) -> tuple[tuple[str, ...], Array]:
        """Of the plain powers, which the penalty is on, even if λ = 0 was solved with others."""
        return own_terms(scene.data, scene.model.basis), scene.model.coefficients

    @panel("Weights")
    def coefficients(self, scene: Scene[A, M]) -> Panel:
        names, weights = self.bars(scene)
        return coefficient_bars(scene, names, weights, np.arange(len(weights)))

    @panel("Error against λ")
    def errors(self, scene: Scene[A, M]) -> Panel:
        if not (path := _path(scene)):
            return TOO_WIDE
        (penalties, weights), basis, train = path, _basis(scene), scene.data.train
        means, marks = basis.features(train.X).mean(axis=0), list[Mark]()
        for (rows, name), color in zip(scored(scene), SCORE_COLORS.values(), strict=False):
            # The R of [Φ y] gives the same errors as all the rows.
            table = np.column_stack([basis.features(rows.X) - means, rows.y - train.y.mean()])
            R = np.asarray(np.linalg.qr(table, mode="r"))
            errors = np.linalg.norm(R[:, -1] - weights @ R[:, :-1].T, axis=1) / np.sqrt(len(rows))
            marks.append(Lines(name, curve(penalties, errors), color, label=name))
        cursor, across = self._cursor(scene, penalties)
        notes = () if len(scene.data.test) else ("To choose λ, hold some points out.",)
        return Plot([*marks, cursor], across, Axis("RMSE"), notes=notes)


class RidgeDemo(ShrinkageDemo[Ridge, RidgeModel]):
    id = "ridge"
    title = "Ridge regression"
    algorithm = Ridge
    first_panels = ("coefficients", "errors", "scores")
    explanation = Explanation(
        "Ridge regression is linear regression with L2 regularization. It minimizes the mean "
        "squared error plus λ times the sum of the squared weights. The intercept is not "
        "penalized. One linear system gives the solution, after X and y are centered. A larger λ "
        "shrinks the weights toward zero, which adds bias and lowers variance, but it does not "
        "set them to exactly zero. The penalty depends on the units of each feature, so "
        "standardize the features first.",
        r"f(x) = w \cdot x + b"
        "\n"
        r"\min\ \frac{1}{N}\|y - Xw - b\|^2 + \lambda\|w\|^2"
        "\n"
        r"w = (X^T X + N\lambda I)^{-1} X^T y",
        (
            "Drag the cursor on the path to the right. The weights shrink, but none becomes zero.",
            "Set λ to 0. The correlated s1 and s2 get large weights of opposite sign.",
            "Set the degree to 3. With 285 weights, λ = 1 has a far lower test error than λ = "
            "0.001.",
        ),
        symbols={
            "f(x)": "the prediction at a point x",
            "w": "the weight vector",
            "b": "the intercept",
            "X": "the matrix of features, with a row for each point",
            "y": "the vector of targets",
            "N": "the number of training points",
            "λ": "the regularization strength",
            "I": "the identity matrix",
        },
        also_called=(
            "L2 regularization",
            "Tikhonov regularization",
            "weight decay",
            "shrinkage",
            "regularization path",
        ),
        conventions="It minimizes (1/N)‖y − Xw − b‖² + λ‖w‖².",
    )

    def working(self, scene: Scene[Ridge, RidgeModel]) -> Working:
        return ridge_working(scene)

    def caption(self, scene: Scene[Ridge, RidgeModel]) -> str:
        working = self.working(scene)
        weights = "standardized weights" if scene.data.dataset.standardize else "weights"
        return (
            f"At λ = {number(working['λ'])} the {weights} have length {number(working['‖w‖'])}. "
            f"The fit has {number(working['degrees of freedom'])} effective degrees of freedom, "
            f"out of {len(scene.model.weights):,}."
        )

    def report(self, scene: Scene[Ridge, RidgeModel]) -> dict[str, Any]:
        freedom = self.working(scene)["degrees of freedom"]
        return super().report(scene) | {"degrees_of_freedom": freedom}

    def equivalent(self, scene: Scene[Ridge, RidgeModel]) -> Equivalent | None:
        arguments = f"alpha=len(X) * {scene.model.penalty!r}, solver='svd'"
        return on_powers(scene, "Ridge", arguments, worst_condition=1e9)


class LassoDemo(ShrinkageDemo[Lasso, LassoModel]):
    id = "lasso"
    title = "Lasso"
    algorithm = Lasso
    first_panels = ("coefficients", "errors", "loss")
    explanation = Explanation(
        "The lasso is linear regression with L1 regularization. It minimizes the mean squared "
        "error plus λ times the sum of the absolute weights. The intercept is not penalized. This "
        "penalty sets some weights to exactly zero, so the solution is sparse and selects "
        "features. Coordinate descent finds it: each sweep updates one weight at a time by soft "
        "thresholding. The elastic net adds an L2 penalty. Correlated features then share their "
        "weight, where the lasso tends to choose one of them.",
        r"f(x) = w \cdot x + b"
        "\n"
        r"\min\ \frac{1}{N}\|y - Xw - b\|^2 + \lambda\|w\|_1"
        "\n"
        r"\text{elastic net: add } \lambda_2\|w\|^2",
        (
            "Drag the cursor on the path to the right. The weights become zero one by one.",
            "Set λ to 60. Only bmi and s5 are left.",
            "Rewind and step. Each sweep lowers the loss.",
        ),
        symbols={
            "f(x)": "the prediction at a point x",
            "w": "the weight vector",
            "b": "the intercept",
            "X": "the matrix of features, with a row for each point",
            "y": "the vector of targets",
            "N": "the number of training points",
            "λ": "the strength of the L1 penalty",
            "‖w‖₁": "the sum of the absolute weights",
            "λ₂": "the strength of the L2 penalty",
        },
        also_called=(
            "L1 regularization",
            "elastic net",
            "sparse regression",
            "coordinate descent",
            "soft thresholding",
            "regularization path",
        ),
        conventions="It minimizes (1/N)‖y − Xw − b‖² + λ‖w‖₁.",
    )

    def working(self, scene: Scene[Lasso, LassoModel]) -> Working:
        return lasso_working(scene)

    def caption(self, scene: Scene[Lasso, LassoModel]) -> str:
        model, working = scene.model, self.working(scene)
        loss = number(working["loss"], 6)
        weights = count(len(model.weights) - 1, "weight")
        state = f"{working['zero weights']:,} of {weights} at exactly zero"
        if model.status == "start":
            return f"All weights start at zero, so the fit is the mean of y. The loss is {loss}."
        if model.status == "sweep":
            return (
                f"Sweep {scene.step:,} updated each weight in turn. The loss fell to "
                f"{loss}, with {state}."
            )
        how = "Converged" if model.status == "converged" else "Solved directly after the last sweep"
        return f"{how}: at λ = {number(scene.model.penalty)} the loss is {loss}, with {state}."

    @panel("Loss")
    def loss(self, scene: Scene[Lasso, LassoModel]) -> Panel:
        losses = Lines("loss", scene.series(lambda model: model.loss), "accent")
        return step_plot(scene, [losses], Axis("loss"))

    def report(self, scene: Scene[Lasso, LassoModel]) -> dict[str, Any]:
        order = None
        if path := _path(scene):
            names, used = own_terms(scene.data, scene.model.basis), path[1] != 0
            first = np.argsort(used.argmax(axis=0), kind="stable")
            order = [names[j] for j in first if used[:, j].any()]
        return super().report(scene) | {"loss": scene.model.loss, "entry_order": order}

    def equivalent(self, scene: Scene[Lasso, LassoModel]) -> Equivalent | None:
        l1, l2 = scene.model.penalty / 2, scene.model.l2_penalty
        if l2 and not l1:
            return on_powers(scene, "Ridge", f"alpha=len(X) * {l2!r}, solver='svd'")
        if l2:
            mix = f"alpha={l1 + l2!r}, l1_ratio={l1 / (l1 + l2)!r}, tol=1e-10, max_iter=100_000"
            return on_powers(scene, "ElasticNet", mix, worst_condition=100)
        if not l1:
            return on_powers(scene, "LinearRegression", "")
        arguments = f"alpha={scene.model.penalty!r} / 2, tol=1e-10, max_iter=100_000"
        return on_powers(scene, "Lasso", arguments, worst_condition=100)
