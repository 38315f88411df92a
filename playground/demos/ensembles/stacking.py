"""Stacking: the meta-learner in the space of its members' outputs."""

from typing import Any

import numpy as np

from playground.demos.core.declare import Example, Explanation, panel
from playground.demos.core.kinds.canvas import row_slots
from playground.demos.core.kinds.decision import best_and_lead, decision, positive_sign
from playground.demos.core.kinds.kind import judged
from playground.demos.core.scene import Fit, Fitted
from playground.demos.ensembles import base
from playground.demos.ensembles.base import classifies, error_of
from playground.demos.ensembles.thumbnails import EnsembleScene
from playground.demos.ensembles.unlike import UnlikeMembersDemo
from playground.demos.ensembles.working import output_names, stack_query, stack_working
from playground.demos.shared.scoring import error_name, error_text
from playground.engine.base import Array
from playground.engine.ensembles.members import Sample
from playground.engine.ensembles.stacking import Stacking
from playground.engine.previews.members import refitted_stack
from playground.figure.colors import Color, Ramp
from playground.figure.contours import contour_lines
from playground.figure.frame import PlotFrame
from playground.figure.marks import Image, Lines, Mark, Points, curve
from playground.figure.panels import Answer, Axis, Panel, Plot, Table
from playground.figure.regions import trace
from playground.figure.text import fixed, listing, number
from playground.figure.viewport import Viewport, grid_points, padded
from playground.figure.working import Working

KEY = "meta"


def _per_member(scene: EnsembleScene) -> int:
    """How many of the meta-learner's features each member supplies."""
    return int(scene.model.meta_rows.shape[1] // scene.model.size)


def _shown_class(scene: EnsembleScene) -> int:
    """The column of the class whose probabilities are the axes."""
    classes = scene.model.classes
    if _per_member(scene) == 1:
        return int(positive_sign(scene) > 0)
    return min(int(np.searchsorted(classes, decision(scene).positive)), len(classes) - 1)


def _shown(scene: EnsembleScene) -> list[int]:
    """The meta-learner's features on the two axes. A lone member takes both."""
    width = _per_member(scene)
    first = _shown_class(scene) if width > 1 else 0
    return [first, first + width * (scene.model.size > 1)]


def _flipped(scene: EnsembleScene, values: Array) -> Array:
    """Between the last class's probabilities, which the meta-learner gets, and the shown one's."""
    flips = classifies(scene) and _per_member(scene) == 1 and _shown_class(scene) == 0
    return 1 - values if flips else values


class StackingDemo(UnlikeMembersDemo):
    id = "stacking"
    title = "Stacking"
    algorithm = Stacking
    other_task = (("members", "least-squares,knn-regression"), ("meta", "least-squares"))
    example = Example("moons:n=240,noise=0.4", test_fraction=0.4)
    first_panels = ("members", "leak")
    beside = KEY
    explanation = Explanation(
        "In stacking, a second model g learns how to combine the members. It is called the "
        "meta-learner, and its features are the members’ outputs. It minimizes its own loss on "
        "out-of-fold outputs: as in cross-validation, each point’s outputs come from members that "
        "were fitted without that point. Otherwise the labels leak into its features, and it "
        "trusts the member that overfits most.",
        r"\hat{y} = g(f_1(x), \ldots, f_M(x))"
        "\n"
        r"z_{im} = f_m^{\,-\text{fold}(i)}(x_i)",
        (
            "Turn off out-of-fold outputs. The 1-NN looks perfect, and the test error rises.",
            "Use Why? to see where a query lies among the members’ outputs.",
            "Click a thumbnail. That member now sees one feature only.",
        ),
        symbols={
            "ŷ": "the prediction at x",
            "g": "the meta-learner",
            "fₘ": "member m",
            "M": "the number of members",
            "zᵢₘ": "the output for point xᵢ of member m, fitted without the fold of that point",
        },
        also_called=(
            "stacked generalization",
            "meta-learner",
            "blending",
            "data leakage",
            "ensemble",
        ),
    )

    def approximate(
        self, fit: Fit[Any], sample: Sample, before: Any, exact: Fitted[Any, Any]
    ) -> Any:
        return refitted_stack(exact.model, before, sample, fit.rng("fit"))

    def working(self, scene: EnsembleScene) -> Working:
        return stack_working(scene, self.member_name)

    def query_working(self, scene: EnsembleScene, X: Array) -> Working:
        return stack_query(scene, X, self.member_name)

    def caption(self, scene: EnsembleScene) -> str:
        working = self.working(scene)
        apparent = error_text(working["apparent error"], scene.task)
        names = listing([self.member_name(scene, index) for index in range(scene.model.size)], 3)
        kind = "out-of-fold" if scene.algorithm.out_of_fold else "leaked"
        text = f"On {kind} outputs of {names}, the stack’s {error_name(scene.task)} is {apparent}."
        if len(scene.data.test):
            error = error_text(working["ensemble error"], scene.task)
            text += f" On held-out points it is {error}."
        return text

    def why(self, scene: EnsembleScene, xy: Array) -> Answer:
        answer = super().why(scene, xy)
        working = self.working_at(scene, xy)
        outputs = np.column_stack([base.said_by_members(working, n) for n in output_names(scene)])
        given = listing([number(each) for each in outputs[:, 0]], 6)
        if classifies(scene):
            column = _shown_class(scene)
            given = listing([fixed(each, 2) for each in outputs[:, column]], 6)
            given += f" for {base.class_name(scene, column)}"
        place = working["z"][None, _shown(scene)]
        answer.marks[KEY] = [Points("query", _flipped(scene, place), "ink", "star", 15)]
        return base.with_reason(answer, f"The members give the meta-learner {given}.")

    def _axes(self, scene: EnsembleScene) -> list[Axis]:
        about, span = "", padded(scene.model.meta_rows[:, _shown(scene)])
        if classifies(scene):
            about, span = f"P({base.class_name(scene, _shown_class(scene))}) by ", (-0.08, 1.08)
        members = (0, min(1, scene.model.size - 1))
        return [Axis(about + self.member_name(scene, index), span) for index in members]

    def _meta_field(self, scene: EnsembleScene, view: Viewport) -> list[Mark]:
        model, shown = scene.model, _shown(scene)

        def outputs(xy: Array) -> Array:
            rows = np.tile(model.meta_rows.mean(axis=0), (len(xy), 1))
            rows[:, shown[1]], rows[:, shown[0]] = _flipped(scene, xy).T[::-1]
            return np.asarray(model.meta.outputs(rows))

        if classifies(scene):
            anchors = _flipped(scene, model.meta_rows[:, shown])
            field = trace(lambda xy: best_and_lead(outputs(xy)), view, anchors, scene.preview)
            slots = scene.data.slots[model.classes]
            return [field.regions("regions", slots), Lines("boundary", field.boundary())]
        xs, ys, y = view.xs(8), view.ys(8), scene.data.train.y
        values = outputs(grid_points(xs, ys)).reshape(len(ys), len(xs))
        levels = np.linspace(y.min(), y.max(), 9)[1:-1]
        contours = contour_lines(xs, ys, values, levels)
        return [
            Image("values", self._ramp(scene, values), view.rect, 0.3, smooth=True),
            Lines("levels", contours, "muted", 1, label="equal prediction"),
        ]

    def _ramp(self, scene: EnsembleScene, values: Array) -> Ramp:
        y = scene.data.train.y
        return Ramp(2 * (values - y.min()) / (np.ptp(y) or 1.0) - 1, "signed")

    @panel("Meta-learner")
    def meta(self, scene: EnsembleScene) -> Panel:
        model, data, shown = scene.model, scene.data, _shown(scene)
        (x, y), notes = self._axes(scene), tuple[str, ...]()
        tables = {"train": (data.train, model.meta_rows)}
        if len(data.test):
            tables = {"test": (data.test, model.member_outputs(data.test.X))} | tables
        marks: list[Mark] = []
        for name, (rows, table) in tables.items():
            slots = row_slots(data, rows)
            color: Color = slots if classifies(scene) else self._ramp(scene, rows.y)
            xy = curve(*_flipped(scene, table[:, shown]).T)
            if not classifies(scene):  # a middling target is as pale as the paper
                marks.append(Points(f"{name} rims", xy, "muted", "ring", 10))
            marks.append(Points(name, xy, color, slots, 8, name == "test", 0.8, rows=rows.ids))
        if _per_member(scene) > 1:
            notes = ("The meta-learner also sees the other classes, so its regions are not drawn.",)
        else:
            marks[:0] = self._meta_field(scene, PlotFrame.of(Plot(marks, x, y), scene.size).view)
            if model.size > 2:
                notes = ("A slice, with the other members’ outputs at their means.",)
        kind = "out-of-fold" if scene.algorithm.out_of_fold else "leaked"
        return Plot(marks, x, y, stats=(("outputs", kind),), notes=notes)

    def _apparent_errors(self, scene: EnsembleScene) -> list[float]:
        """Each member's error in the table that the meta-learner was fitted to."""
        parts = np.split(scene.model.meta_rows, scene.model.size, axis=1)
        if classifies(scene) and _per_member(scene) == 1:
            parts = [np.hstack([1 - part, part]) for part in parts]
        return [error_of(scene, part, scene.data.train) for part in parts]

    @panel("Apparent and test error")
    def leak(self, scene: EnsembleScene) -> Panel:
        test, model = scene.data.test, scene.model
        columns = {
            "apparent": [*self._apparent_errors(scene), self.working(scene)["apparent error"]]
        }
        if len(test):
            whole = self.working(scene)["ensemble error"]
            columns["test"] = [*base.member_errors(scene, test), whole]
        names = [*(self.member_name(scene, index) for index in range(model.size)), "the stack"]
        cells = tuple(
            (name, *(error_text(errors[row], scene.task) for errors in columns.values()))
            for row, name in enumerate(names)
        )
        return Table(cells, ("", *columns), title=f"Apparent and test {error_name(scene.task)}")

    def report(self, scene: EnsembleScene) -> dict[str, Any]:
        return {
            "member_errors": base.member_errors(scene, judged(scene)[0]),
            "apparent_member_errors": self._apparent_errors(scene),
            "apparent_error": self.working(scene)["apparent error"],
        }
