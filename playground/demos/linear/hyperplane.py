"""A hyperplane to place by hand: its normal, the points' distances and its margin."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from playground.demos.core.declare import Example, Explanation, panel
from playground.demos.core.demo import Demo
from playground.demos.core.kinds.canvas import rings
from playground.demos.core.layers import Depth, layer
from playground.demos.core.problem import Problem
from playground.demos.core.scene import Fit
from playground.demos.linear.hyperplane_handles import (
    HyperplaneOptions,
    arrow_marks,
    plane_settings,
)
from playground.demos.linear.hyperplane_working import (
    PlaneScene,
    query_working,
    shown_sign,
    step_working,
)
from playground.demos.linear.levels import zero_line
from playground.engine.base import Array, positive_class
from playground.engine.linear.hyperplane import Hyperplane, HyperplaneModel
from playground.figure.colors import class_color
from playground.figure.edits import SetSettings
from playground.figure.marks import Lines, Mark, Points, Rule, Segments, curve, joined
from playground.figure.panels import CANVAS, Answer, Axis, Button, Panel, Plot, Stats, Table
from playground.figure.text import count, number, percent
from playground.figure.working import Working

MOST_DISTANCES = 300  # past so many points, only the closest one's is drawn
FEW_DISTANCES = 30  # the same, where unequal scales skew them


def _level(scene: PlaneScene, model: HyperplaneModel, value: float) -> Array:
    return zero_line(scene, lambda X: model.value(X) - value)


def _perpendiculars(scene: PlaneScene, key: str, xy: Array, X: Array, **style: Any) -> Segments:
    """From each place to the nearest point of the hyperplane."""
    model = scene.model
    direction = scene.data.shadow @ model.w / (model.norm or np.nan)
    return Segments(key, xy, xy - np.outer(model.distances(X), direction), **style)


class HyperplaneDemo(Demo[Hyperplane, HyperplaneModel]):
    id = "hyperplane"
    title = "Hyperplanes and margins"
    algorithm = Hyperplane
    options = HyperplaneOptions
    lab = True
    example = Example("blobs:n=24,classes=2,noise=0.7")
    first_panels = ("distances", "comparison", "confusion")
    explanation = Explanation(
        "A hyperplane is the set of points with f(x) = 0. In two dimensions it is a line. The "
        "weight vector w is its normal: it is perpendicular to the hyperplane, and points to the "
        "positive side. A point’s distance from it is |f(x)|/‖w‖, and the margin is the distance "
        "of the closest point. Multiplying w and b by one positive number moves the dashed lines "
        "f = ±1, but not the hyperplane. So we may scale them until the closest point has "
        "y f(x) = 1. The margin is then 1/‖w‖, which is why a support vector machine minimizes "
        "‖w‖. Here you place the hyperplane yourself.",
        r"f(x) = w \cdot x + b"
        "\n"
        r"\text{distance} = \frac{|f(x)|}{\|w\|}"
        "\n"
        r"\text{margin} = \min_i \frac{y_i f(x_i)}{\|w\|}",
        (
            "Drag the arrow’s tip to turn the hyperplane, and its tail to move it. Try to beat "
            "the maximal margin.",
            "Press Double. The dashed lines move closer, but the boundary and the margin stay.",
            "Press Rescale, and a dashed line touches the closest point. Then press Maximize: "
            "the margin grows and ‖w‖ falls.",
        ),
        symbols={
            "f(x)": "the score, whose sign gives the class",
            "w": "the weight vector, which is the normal",
            "‖w‖": "its length",
            "b": "the intercept",
            "xᵢ": "training point i",
            "yᵢ": "its class, +1 or −1",
        },
        also_called=(
            "separating hyperplane", "normal vector", "geometric margin", "functional margin",
            "distance to a plane", "linear decision boundary", "canonical hyperplane",
        ),
    )  # fmt: skip

    def prepare(self, data: Problem, algorithm: Hyperplane) -> None:
        """Beyond two classes, it is the last one against all the others."""
        if len(data.classes) <= 2 or not len(data.train):
            return
        last = int(data.train.y.max())
        data.classes = (f"not {data.classes[last]}", data.classes[last])
        data.slots = data.slots[[0, last]]
        data.train = replace(data.train, y=1 * (data.train.y == last))
        data.test = replace(data.test, y=1 * (data.test.y == last))

    def run(
        self, fit: Fit[Hyperplane], algorithm: Hyperplane, start: HyperplaneModel | None
    ) -> Iterator[HyperplaneModel]:
        """The engine's +1 is the last class, and the settings' is the usual positive one."""
        train = fit.data.train
        order = np.array([0, 1] if positive_class(fit.data.classes) else [1, 0])
        steps = algorithm.steps(train.X, order[train.y])
        return (replace(model, classes=order) for model in steps)

    def predictor(self, scene: PlaneScene) -> HyperplaneModel:
        """With its classes in the problem's order."""
        model = scene.model
        return replace(model.scaled(-1), classes=model.classes[::-1]) if model.classes[0] else model

    def working(self, scene: PlaneScene) -> Working:
        return step_working(scene)

    def query_working(self, scene: PlaneScene, X: Array) -> Working:
        return query_working(scene, X)

    @layer("maximal margin", Depth.GHOSTS)
    def widest(self, scene: PlaneScene) -> list[Mark]:
        best = scene.model.widest
        if best is None or not scene.options(HyperplaneOptions).widest:
            return []
        edges = joined([_level(scene, best, side) for side in (-1, 1)])
        return [
            Lines("widest", _level(scene, best, 0), "good", 2.0, label="maximal margin"),
            Lines("widest edges", edges, "good", 1.2, "dotted"),
        ]

    @layer("boundary", Depth.FIT)
    def boundary(self, scene: PlaneScene) -> list[Mark]:
        """The hyperplane itself, even if a threshold has moved the regions."""
        return [Lines("boundary", _level(scene, scene.model, 0), width=2.4)]

    @layer("margins")
    def margins(self, scene: PlaneScene) -> list[Mark]:
        slots = scene.data.slots[scene.model.classes]
        names = ("f = −1", "f = +1")[:: shown_sign(scene)]
        return [
            Lines(f"margin {side}", _level(scene, scene.model, side), class_color(slot), 1.5,
                  "dashed", label=name)
            for side, slot, name in zip((-1, 1), slots, names, strict=True)
        ]  # fmt: skip

    @layer("distances")
    def perpendiculars(self, scene: PlaneScene) -> list[Mark]:
        """A slice would show them at the wrong lengths."""
        data, train = scene.data, scene.data.train
        margins = scene.model.functional_margins
        closest = np.flatnonzero(margins <= margins.min() + 1e-6 * abs(margins.min()))
        closest = closest[:MOST_DISTANCES]
        marks: list[Mark] = [rings("closest", data, closest, label="sets the margin")]
        if data.sliced or any(data.encoder.one_hot):
            return marks
        if len(train) <= MOST_DISTANCES and (data.equal_scales or len(train) <= FEW_DISTANCES):
            marks.append(
                _perpendiculars(scene, "distances", train.xy, train.X, color="muted", alpha=0.35)
            )
        margin = _perpendiculars(scene, "margin", train.xy[closest], train.X[closest], width=3.0)
        return [*marks, margin]

    @layer("handles", Depth.OVER)
    def handles(self, scene: PlaneScene) -> list[Mark]:
        return arrow_marks(scene)

    def stats(self, scene: PlaneScene) -> Stats:
        working = self.working(scene)
        own = tuple((name, number(working[name])) for name in ("‖w‖", "margin"))
        return (*super().stats(scene), *own)

    def notes(self, scene: PlaneScene) -> tuple[str, ...]:
        data = scene.data
        if data.axis(0).ticks or data.axis(1).ticks:
            return (*scene.model.notes, "Show two numeric features to drag w, or type it.")
        if len(data.features) > 1 and (data.dataset.standardize or not data.equal_scales):
            return (*scene.model.notes, "The axes’ scales differ, so right angles look skewed.")
        return scene.model.notes

    def buttons(self, scene: PlaneScene) -> tuple[Button, ...]:
        model = scene.model
        least = float(model.functional_margins.min())
        planes = {
            "Double": ("Multiply w and b by 2.", model.scaled(2)),
            "Halve": ("Divide w and b by 2.", model.scaled(0.5)),
            "Rescale": (
                "Scale w and b so that the closest point has y f(x) = 1.",
                model.scaled(1 / least) if least > 0 else None,
            ),
            "Maximize": ("Go to the hyperplane with the maximal margin.", model.widest),
        }
        buttons = [
            Button(label, help, SetSettings(plane_settings(plane.w, plane.b)))
            for label, (help, plane) in planes.items()
            if plane is not None
        ]
        start = SetSettings({"weights": (), "intercept": None, "anchor": ()})
        return (*buttons, Button("Reset", "Let least squares place the hyperplane.", start))

    def caption(self, scene: PlaneScene) -> str:
        working = self.working(scene)
        margin, best = working["margin"], working["maximal margin"]
        if not working["‖w‖"]:
            return "w is zero, so there is no hyperplane. Drag the arrow’s tip, or type w."
        if wrong := working["wrong side"]:
            text = f"The hyperplane has {count(wrong, 'point')} on it or on the wrong side."
            if scene.model.separable is False:
                return f"{text} No hyperplane separates these classes."
            return f"{text} The maximal margin is {number(best)}." if best else text
        if not best:
            return f"The margin is {number(margin)}."
        if margin >= best * (1 - 1e-6):
            return f"The margin is {number(margin)}. No hyperplane has a larger one."
        return (
            f"The margin is {number(margin)}, which is {percent(margin / best)} of the maximal "
            f"margin, {number(best)}."
        )

    def why(self, scene: PlaneScene, xy: Array) -> Answer:
        X = scene.data.to_model(xy[None])
        working, answer = self.query_working(scene, X), super().why(scene, xy)
        reason = (
            f"Here f = {number(working['f'])} and ‖w‖ = {number(working['‖w‖'])}, so the distance "
            f"from the hyperplane is {number(working['distance'])}."
        )
        marks = answer.marks[CANVAS]
        if not scene.data.sliced:
            marks = [_perpendiculars(scene, "foot", xy[None], X, color="accent", width=2.0), *marks]
        return Answer(f"{answer.sentence} {reason}", marks={CANVAS: marks})

    @panel("Signed distances")
    def distances(self, scene: PlaneScene) -> Panel:
        data, train = scene.data, scene.data.train
        reach = self.working(scene)["distance to f = ±1"]
        if np.isnan(reach):
            return Panel(message="Undefined: w is zero.")
        xy = curve(shown_sign(scene) * scene.model.distances(train.X), train.y)
        slots = data.slots[train.y]
        marks = [
            Rule("boundary", x=0, color="ink", dash="solid"),
            Rule("low", x=-reach),
            Rule("high", x=reach),
            Points("points", xy, slots, slots, 8, alpha=0.7, rows=train.ids),
        ]
        classes = Axis(range=(-0.7, 1.7), ticks=tuple(enumerate(data.classes)))
        return Plot(marks, Axis("f(x) / ‖w‖"), classes)

    @panel("Against the maximal margin")
    def comparison(self, scene: PlaneScene) -> Panel:
        working, best = self.working(scene), scene.model.widest
        names = ("functional margin", "‖w‖", "margin")
        if best is None:
            cells = tuple((number(working[name]),) for name in names)
            known = scene.model.separable is False
            note = "The classes cannot be separated." if known else "Too large to find the best."
            return Table(cells, ("yours",), names, notes=(note,))
        pairs = zip(names, (1.0, best.norm, best.margin), strict=True)
        both = tuple((number(working[name]), number(value)) for name, value in pairs)
        return Table(both, ("yours", "best"), names)

    def report(self, scene: PlaneScene) -> dict[str, Any]:
        working = self.working(scene)
        w, b = scene.data.encoder.linear_model(working["w"], working["b"])
        return {
            "coefficients": w,
            "intercept": b,
            "norm": working["‖w‖"],
            "functional_margin": working["functional margin"],
            "margin": working["margin"],
            "maximal_margin": working["maximal margin"],
        }
