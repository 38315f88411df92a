"""Bagging, voting and stacking on paper: the members' outputs, and how they are combined."""

from collections.abc import Callable
from functools import partial

import numpy as np

from playground.demos.core.kinds.kind import judged, point_table
from playground.demos.core.problem import Rows
from playground.demos.ensembles import base
from playground.demos.ensembles.base import classifies
from playground.demos.ensembles.thumbnails import EnsembleScene
from playground.engine.base import Array
from playground.figure.terms import Term, dot, product, sqrt, term, total
from playground.figure.working import Columns, Line, Working, WorkingTable

MemberName = Callable[[EnsembleScene, int], str]


def output_names(scene: EnsembleScene) -> list[str]:
    if not classifies(scene):
        return ["ŷ"]
    return [f"P({scene.data.classes[label]})" for label in scene.model.classes]


def size_line(scene: EnsembleScene) -> Line:
    return Line("M", "", scene.model.size, meaning="the number of members so far")


def error_line(
    scene: EnsembleScene, name: str, meaning: str, value: Callable[[], float],
    judging: Callable[[], tuple[Array, Rows]],
) -> Line:  # fmt: skip
    """An error rate or an RMSE. `judging` gives the outputs, and the rows that they are for."""

    def numbers() -> Term:
        outputs, rows = judging()
        if classifies(scene):
            return term(base.wrong_at_threshold(scene, outputs, rows).sum()) / len(rows)
        return sqrt(total(rows.y, outputs[:, 0], each=lambda y, f: (y - f) ** 2) / len(rows))

    formula = "mistakes / points" if classifies(scene) else "√(Σᵢ (yᵢ − ŷᵢ)² / points)"
    return Line(name, formula, value, numbers, meaning)


def _members_table(scene: EnsembleScene, outputs: Array, name: MemberName) -> WorkingTable:
    def columns(members: Array) -> Columns:
        cells = dict(zip(output_names(scene), outputs[members].T, strict=True))
        return {"member": [name(scene, index) for index in members.tolist()], **cells}

    return WorkingTable("members’ outputs", len(outputs), columns)


def _mean(values: Array) -> Term:
    return total(values) / len(values)


# Bagging and the random forest


def bag_working(scene: EnsembleScene, out_of_bag_error: Callable[[], float]) -> Working:
    model, train = scene.model, scene.data.train
    drawn = model.draws[model.size - 1]
    points, draws = len(drawn), int(drawn.sum())

    def judging() -> tuple[Array, Rows]:
        unseen = model.draws[: model.size] == 0
        pairs = zip(model.each(train.X), unseen, strict=True)
        sums = np.asarray(sum(outputs * counts[:, None] for outputs, counts in pairs))
        kept = unseen.any(axis=0)
        rows = train.take(kept)
        return sums[kept] / unseen.sum(axis=0)[kept, None], rows

    def columns(rows: Array) -> Columns:
        unseen = (model.draws[: model.size, rows] == 0).sum(axis=0)
        return {"times drawn for the newest member": drawn[rows], "members without it": unseen}

    lines = [
        size_line(scene),
        Line("N", "", points, meaning="the number of training points"),
        Line("in bag", "", int(np.count_nonzero(drawn)), meaning="the points in the newest sample"),
        Line(
            "P(out of bag)", "(1 − 1/N)^draws", (1 - 1 / points) ** draws,
            lambda: (1 - term(1) / points) ** draws, "the probability that a sample misses a point",
        ),
        error_line(
            scene, "out-of-bag error", "each point is predicted by the members that never saw it",
            out_of_bag_error, judging,
        ),
    ]  # fmt: skip
    return Working(lines, [point_table(scene, "bootstrap sample", columns)])


def bag_query(scene: EnsembleScene, X: Array, name: MemberName) -> Working:
    outputs = base.query_outputs(scene, X)
    lines = [size_line(scene)]
    for column, own in enumerate(output_names(scene)):
        value = partial(_output, scene, X, column)
        lines.append(Line(own, "Σₘ fₘ(x) / M", value, partial(_mean, outputs[:, column])))
    if classifies(scene):
        lines.append(_votes_line(outputs))
    return Working(lines, [_members_table(scene, outputs, name)])


def _output(scene: EnsembleScene, X: Array, column: int) -> float:
    return float(scene.model.outputs(X)[0, column])


def _votes_line(outputs: Array) -> Line:
    votes = np.bincount(outputs.argmax(axis=1), minlength=outputs.shape[1])
    return Line("votes", "", votes, meaning="for each class, the members that predict it")


# Voting and stacking


def unlike_working(scene: EnsembleScene, name: MemberName) -> Working:
    model = scene.model
    rows, which = judged(scene)

    def error() -> float:
        return base.combined_error(scene, model.outputs(rows.X), rows)

    def member_errors(members: Array) -> Columns:
        errors = np.array(base.member_errors(scene, rows))
        names = [name(scene, index) for index in members.tolist()]
        return {"member": names, f"{which} error": errors[members]}

    line = error_line(
        scene, "ensemble error", f"on the {which} points", error,
        lambda: (model.outputs(rows.X), rows),
    )  # fmt: skip
    return Working([size_line(scene), line], [WorkingTable("members", model.size, member_errors)])


def vote_query(scene: EnsembleScene, X: Array, name: MemberName) -> Working:
    model, rule = scene.model, scene.model.rule
    outputs = base.query_outputs(scene, X)
    weights = model.weights[: model.size]
    products = outputs.prod(axis=0) if classifies(scene) else np.zeros(1)

    def combination(column: int) -> tuple[str, Callable[[], Term] | None]:
        own = outputs[:, column]
        if rule == "weighted" and weights.any():
            return "Σₘ wₘ fₘ(x) / Σₘ wₘ", lambda: dot(weights, own) / total(weights)
        if rule == "majority" and classifies(scene):
            return "votes / M", lambda: term(np.sum(outputs.argmax(axis=1) == column)) / len(own)
        if rule == "majority":
            middle = np.sort(own)[(len(own) - 1) // 2 : len(own) // 2 + 1]
            return "the median of the fₘ(x)", partial(_mean, middle)
        if rule == "product" and classifies(scene):
            # Where every class is vetoed the products are all 0, and cannot be divided.
            numbers = (lambda: product(own) / total(products)) if products.sum() > 1e-250 else None
            return "Πₘ fₘ(x) / the sum of the classes’ products", numbers
        return "Σₘ fₘ(x) / M", partial(_mean, own)

    combined = model.combined(outputs[:, None], rule)[0]
    lines = [_votes_line(outputs)] if classifies(scene) else []
    for column, own in enumerate(output_names(scene)):
        formula, numbers = combination(column)
        lines.append(Line(own, formula, combined[column], numbers))
    return Working(lines, [_members_table(scene, outputs, name)])


def stack_working(scene: EnsembleScene, name: MemberName) -> Working:
    model, train = scene.model, scene.data.train

    def error() -> float:
        return base.combined_error(scene, model.meta.outputs(model.meta_rows), train)

    def columns(rows: Array) -> Columns:
        outputs = output_names(scene)[-(model.meta_rows.shape[1] // model.size) :]
        titles = [f"{own} by {name(scene, m)}" for m in range(model.size) for own in outputs]
        folds = {"fold": model.fold_of[rows] + 1} if scene.algorithm.out_of_fold else {}
        return folds | dict(zip(titles, model.meta_rows[rows].T, strict=True))

    line = error_line(
        scene, "apparent error", "of the meta-learner, on its own training data", error,
        lambda: (model.meta.outputs(model.meta_rows), train),
    )  # fmt: skip
    table = point_table(scene, "meta-learner’s training data", columns)
    return unlike_working(scene, name) + Working([line], [table])


def stack_query(scene: EnsembleScene, X: Array, name: MemberName) -> Working:
    outputs = base.query_outputs(scene, X)
    z = scene.model.member_outputs(X)
    lines = [Line("z", "the members’ outputs fₘ(x)", z[0], meaning="the meta-learner’s features")]
    combined = scene.model.meta.outputs(z)[0]
    for own, value, each in zip(output_names(scene), combined, outputs.T, strict=True):
        lines += [
            Line(own, "g(z)", value, meaning="the meta-learner’s output"),
            Line(
                f"mean {own}", "Σₘ fₘ(x) / M", each.mean(), partial(_mean, each),
                "what a simple average would give, for comparison",
            ),
        ]  # fmt: skip
    return Working(lines, [_members_table(scene, outputs, name)])
