"""Logistic regression's working. Of two classes, the positive one has y = 1."""

import numpy as np

from playground.demos.core.kinds.decision import positive_sign
from playground.demos.core.kinds.kind import point_table
from playground.demos.core.memos import per_step
from playground.demos.core.scene import Scene
from playground.demos.shared.linear_working import (
    as_fitted,
    lazy_matrix,
    weighted_sum,
    weights_working,
)
from playground.engine.base import Array
from playground.engine.linear.logistic import MOST_NEWTON_WEIGHTS, LogisticModel, LogisticRegression
from playground.engine.log_loss import class_probabilities
from playground.figure.terms import Term, dot, exp, largest, smallest, term, total
from playground.figure.working import Columns, Line, Working, small_table

LogisticScene = Scene[LogisticRegression, LogisticModel]


def shown_class(scene: LogisticScene) -> int:
    """The column of the class whose weights are on show: the positive one, or the last of many."""
    return 0 if positive_sign(scene) < 0 else len(scene.model.classes) - 1


def _class_names(scene: LogisticScene) -> list[str]:
    return [scene.data.classes[each] for each in scene.model.classes]


@per_step
def _point_losses(scene: LogisticScene) -> Array:
    logits = scene.model.logits(scene.data.train.X)
    own = logits[np.arange(len(logits)), scene.model.objective.codes]
    return np.asarray(np.logaddexp.reduce(logits - own[:, None], axis=1))


@per_step
def step_working(scene: LogisticScene) -> Working:
    model, data = scene.model, scene.data
    names, sign = _class_names(scene), positive_sign(scene)
    if len(names) == 2:
        weights = weights_working(data, model.basis, sign * model.uncentered[0])
    else:
        weights = weights_working(data, model.basis, model.uncentered, names)
    w = sign * model.weights[:, 1:]
    strength = model.objective.penalty
    l1 = scene.algorithm.norm == "l1"
    penalty = strength * float((np.abs(w) if l1 else w**2).sum())

    def columns(rows: Array) -> Columns:
        X = data.train.X[rows]
        losses = _point_losses(scene)[rows]
        classes = [data.classes[each] for each in data.train.y[rows]]
        if len(names) > 2:
            return {"class": classes, "P(its class)": np.exp(-losses), "log loss": losses}
        shown = shown_class(scene)
        return {
            "class": classes,
            "z": sign * model.decision_function(X)[:, 0],
            f"P({names[shown]})": model.probabilities(X)[:, shown],
            "log loss": losses,
        }

    lines = [
        Line("mean log loss", "Σᵢ −ln P(yᵢ | xᵢ) / N", model.loss - penalty,
             lambda: total(_point_losses(scene)) / len(data.train)),
        Line("penalty", "λ Σⱼ |wⱼ|" if l1 else "λ Σⱼ wⱼ²", penalty,
             lambda: strength * total(w, each=abs if l1 else lambda w: w**2),
             as_fitted(data, "the regularization term")),
        Line("loss", "mean log loss + penalty", model.loss,
             lambda: term(_point_losses(scene).mean()) + penalty),
    ]  # fmt: skip
    return weights + Working(lines, [point_table(scene, "points", columns)]) + _update(scene)


def _update(scene: LogisticScene) -> Working:
    """The optimizer's own weights θ are the intercept and the weights of the centered terms."""
    model, update = scene.model, scene.model.update
    if update is None:
        return Working()
    loss, sign = model.objective, positive_sign(scene)
    old = sign * update.before
    gradient = sign * update.gradient
    new = sign * model.weights.ravel()
    meaning = as_fitted(scene.data, "the intercept and weights of the centered terms")

    def gradient_terms() -> list[Term]:
        rows = slice(None) if model.batch is None else model.batch
        p = class_probabilities(loss.logits(update.before))
        errors = sign * (p - loss.targets)[rows][:, -len(model.weights) :]
        sums = [dot(e, column) / len(e) for e in errors.T for column in loss.design[rows].T]
        if scene.algorithm.norm == "l1":
            return sums
        return [
            each + term(2) * loss.penalty * old[j] if j % model.weights.shape[1] else each
            for j, each in enumerate(sums)
        ]

    def descent_terms() -> list[Term]:
        rate = term(update.rate or 0.0)
        moved = [w - rate * slope for w, slope in zip(old, gradient, strict=True)]
        return [
            largest(each - rate * l1, 0) + smallest(each + rate * l1, 0) if l1 else each
            for each, l1 in zip(moved, loss.l1, strict=True)
        ]

    def hessian() -> tuple[Array, list[str], list[str]]:
        names = ["intercept", *model.basis.names(scene.data.feature_names)]
        if len(model.weights) > 1:
            names = [f"{name}, {each}" for each in _class_names(scene) for name in names]
        return loss.hessian(update.before), names, names

    l1 = scene.algorithm.norm == "l1"
    lines = [
        Line("old θ", "", old, meaning=meaning),
        Line("gradient", "Σᵢ (pᵢ − yᵢ) φ(xᵢ) / N" + ("" if l1 else " + 2λw"), gradient,
             gradient_terms, "∇L at the old θ" + ("" if model.batch is None else ", on the batch")),
    ]  # fmt: skip
    threshold = ", soft-thresholded" if l1 else ""
    if update.rate is None:
        step = "the minimum of the quadratic model plus λ‖w‖₁" if l1 else "old θ − H⁻¹∇L"
        lines.append(Line("θ", f"{step}, with the step halved until L falls", new, meaning=meaning))
        is_small = len(new) <= MOST_NEWTON_WEIGHTS
        return Working(lines, [lazy_matrix("Hessian", len(new), hessian)] if is_small else [])
    lines += [
        Line("η", "", update.rate, meaning="the learning rate of this step"),
        Line("θ", f"old θ − η∇L{threshold}", new, descent_terms, meaning),
    ]
    return Working(lines)


def query_working(scene: LogisticScene, X: Array) -> Working:
    """Of the positive class of two, or else of the most probable class."""
    model, names = scene.model, _class_names(scene)
    p = model.probabilities(X)[0]
    if len(names) == 2:
        shown, sign = shown_class(scene), positive_sign(scene)
        z = float(sign * model.decision_function(X)[0, 0])
        score = Line("z", "", z, meaning=f"the log-odds of {names[shown]}")
        sigmoid = Line(
            "p", "1 / (1 + exp(−z))", float(p[shown]), lambda: 1 / (1 + exp(-term(z))),
            f"the probability of {names[shown]}",
        )  # fmt: skip
        terms = weighted_sum(scene.data, model.basis, sign * model.uncentered[0], X, score)
        return terms + Working([sigmoid])
    scores = model.uncentered @ model.basis.design(X)[0]
    best = int(scores.argmax())
    score = Line("z", "", float(scores[best]), meaning=f"the score of {names[best]}, the highest")
    softmax = Line(
        "p", "1 / Σₖ exp(zₖ − z)", float(p[best]),
        lambda: 1 / total(scores, each=lambda z: exp(z - scores[best])),
        f"the probability of {names[best]}",
    )  # fmt: skip
    table = small_table("softmax", {"class": names, "z": scores, "probability": p})
    terms = weighted_sum(scene.data, model.basis, model.uncentered[best], X, score)
    return terms + Working([softmax], [table])
