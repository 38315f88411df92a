"""The perceptron's working, with the positive class as +1."""

from dataclasses import replace

import numpy as np

from playground.demos.core.kinds.decision import positive_sign
from playground.demos.core.kinds.kind import point_table, row_names
from playground.demos.core.memos import per_fit, per_step
from playground.demos.core.scene import Scene
from playground.demos.shared.coefficients import standardizing
from playground.demos.shared.linear_working import (
    as_fitted,
    equation,
    kernel_sum,
    lazy_matrix,
    weighted_sum,
)
from playground.engine.base import Array
from playground.engine.basis import Polynomial
from playground.engine.linear.mistakes import margins
from playground.engine.linear.perceptron import Perceptron, PerceptronModel
from playground.engine.linear.separation import Separation, separation
from playground.figure.terms import dot, term, total
from playground.figure.working import Columns, Line, Working, WorkingTable

PerceptronScene = Scene[Perceptron, PerceptronModel]


@per_fit
def class_codes(scene: PerceptronScene) -> Array:
    return np.searchsorted(scene.model.classes, scene.data.train.y)


@per_fit
def best_separation(scene: PerceptronScene) -> Separation | None:
    return separation(scene.model.X, class_codes(scene), scene.model.kernel)


@per_step
def point_margins(scene: PerceptronScene) -> Array:
    return margins(scene.model.decision_function(scene.model.X), class_codes(scene))


def mean_loss(point_margins: Array) -> float:
    return float(np.maximum(-point_margins, 0).mean())


@per_step
def step_working(scene: PerceptronScene) -> Working:
    model = scene.model

    def leads() -> Array:
        return point_margins(scene)

    def found(name: str) -> float | None:
        return getattr(best_separation(scene), name, None)

    def columns(rows: Array) -> Columns:
        counts = {"α": model.counts[rows]} if model.kernel else {}
        if len(model.classes) > 2:
            names = [scene.data.classes[each] for each in scene.data.train.y[rows]]
            return {"class": names, **counts, "own score − best other": leads()[rows]}
        y = _signs(scene)[rows]
        return {"y": y, **counts, "f(x)": y * leads()[rows], "y·f(x)": leads()[rows]}

    lines = [
        Line("updates", "the mistakes so far", model.mistakes),
        Line("misclassified", "the points with y·f(x) ≤ 0", lambda: int((leads() <= 0).sum())),
        Line("perceptron loss", "Σᵢ max(0, −yᵢ f(xᵢ)) / N", lambda: mean_loss(leads()),
             lambda: total(-leads()[leads() < 0]) / len(model.X)),
        Line("R", "maxᵢ ‖(xᵢ, 1)‖" if len(model.classes) == 2 else "√2 maxᵢ ‖(xᵢ, 1)‖",
             lambda: found("radius"), meaning=as_fitted(scene.data, "the radius")),
        Line("γ", "", lambda: found("margin"),
             meaning=as_fitted(scene.data, "the largest margin of the points (x, 1)")),
        Line("mistake bound", "(R / γ)²", lambda: found("mistake_bound"),
             lambda: (term(found("radius") or 0) / (found("margin") or 0)) ** 2,
             "for a start at zero"),
    ]  # fmt: skip
    scores = Working(lines, [point_table(scene, "points", columns)])
    return _mistake(scene) + _weights(scene) + Working([], [_updates(scene)]) + scores


def _signs(scene: PerceptronScene) -> Array:
    return np.asarray(positive_sign(scene) * (2 * class_codes(scene) - 1))


def _own(scene: PerceptronScene, model: PerceptronModel) -> tuple[Array, Array]:
    """w and b in the data's own units, with a row for each class beyond two."""
    weights = model.weights
    assert weights is not None
    w = positive_sign(scene) * weights[:, 0] if len(model.classes) == 2 else weights.T
    return scene.data.encoder.linear_model(w[..., :-1] + 0.0, w.T[-1] + 0.0)


def _mistake(scene: PerceptronScene) -> Working:
    row, data = scene.model.row, scene.data
    if row is None:
        return Working()

    def margin_before() -> float:
        f = scene.history[scene.step - 1].decision_function(data.train.X[[row]])
        return float(margins(f, class_codes(scene)[[row]])[0])

    lines = [
        Line("point", "", lambda: row_names(data, data.train, np.array([row]))[0],
             meaning="the misclassified point of this update"),
        Line("x", "", data.train.X[row], meaning=as_fitted(data, "its values")),
    ]  # fmt: skip
    before = Line("margin before", "its own score − the best other score", margin_before)
    if len(scene.model.classes) == 2:
        lines.append(Line("y", "", int(_signs(scene)[row]), meaning="its class, as +1 or −1"))
        before = replace(before, formula="y·f(x)", meaning="0 or less is a mistake")
    return Working([*lines, before])


def _weights(scene: PerceptronScene) -> Working:
    model, data = scene.model, scene.data
    if model.weights is None:
        return Working()
    w, b = _own(scene, model)
    lines = [Line("w", "", w, meaning="the weights"), Line("b", "", b, meaning="the bias")]
    if len(model.classes) > 2:
        titles = [data.classes[each] for each in model.classes]
        names = (*data.feature_names, "bias")
        table = lazy_matrix("weights", len(names), lambda: (np.vstack([w.T, b]), names, titles))
        return Working(lines, [table])
    if model.row is not None:
        x = data.train.X[model.row]
        y = _signs(scene)[model.row]
        center, scale = standardizing(data)

        def before() -> tuple[Array, Array]:
            return _own(scene, scene.history[scene.step - 1])

        if data.dataset.standardize:
            lines = [
                replace(lines[0], formula="old w + y·x / standard deviation", numbers=lambda: [
                    old + term(y) * value / sd
                    for old, value, sd in zip(before()[0], x, scale, strict=True)
                ]),
                replace(lines[1], formula="old b + y·(1 − Σⱼ xⱼ meanⱼ / standard deviationⱼ)",
                        numbers=lambda: term(before()[1]) + y * (1 - dot(x, center / scale))),
            ]  # fmt: skip
        else:
            lines = [
                replace(lines[0], formula="old w + y·x", numbers=lambda: [
                    old + term(y) * value for old, value in zip(before()[0], x, strict=True)
                ]),
                replace(lines[1], formula="old b + y", numbers=lambda: term(before()[1]) + y),
            ]  # fmt: skip
    plane = Line("hyperplane", "", lambda: f"{equation(w, float(b), data.feature_names)} = 0")
    return Working([*lines, plane])


def _updates(scene: PerceptronScene) -> WorkingTable:
    """A row for each update so far. Update n is step n."""
    data = scene.data
    has_weights = len(scene.model.classes) == 2 and scene.model.weights is not None

    def columns(rows: Array) -> Columns:
        models = [scene.history[int(row) + 1] for row in rows]
        points = np.array([model.row for model in models], int)
        cells: Columns = {"update": rows + 1, "point": row_names(data, data.train, points)}
        if not has_weights:
            return cells
        planes = np.array([np.append(*_own(scene, model)) for model in models])
        titles = [*(f"w of {name}" for name in data.feature_names), "b"]
        return {**cells, **dict(zip(titles, planes.reshape(-1, len(titles)).T, strict=True))}

    return WorkingTable("updates so far", scene.model.mistakes, columns)


def query_working(scene: PerceptronScene, X: Array) -> Working:
    """Beyond two classes, of the class with the highest score."""
    model, sign = scene.model, positive_sign(scene)
    f = sign * model.decision_function(X)[0]
    best = int(f.argmax())
    names = [scene.data.classes[each] for each in model.classes]
    whose = "the score" if len(f) == 1 else f"the score of {names[best]}, the highest"
    score = Line("f", "Σᵢ αᵢ yᵢ k(xᵢ, x) + b", float(f[best]), meaning=whose)
    scores = (
        [] if len(f) == 1 else [lazy_matrix("scores", len(f), lambda: (f[:, None], names, ["f"]))]
    )
    if model.weights is not None:
        w = np.roll(sign * model.weights[:, best], 1)  # the bias first
        return weighted_sum(scene.data, Polynomial.of(X, 1), w, X, score) + Working([], scores)
    assert model.kernel is not None
    rows = np.flatnonzero(model.state[:, best])
    counts = sign * model.state[rows, best]
    bias = Line("b", "Σᵢ αᵢ yᵢ", float(counts.sum()), lambda: total(counts), "the bias")
    k = model.kernel(X, model.X)[0, rows]
    return kernel_sum(scene, rows, "α·y", counts, k, bias, score) + Working([], scores)
