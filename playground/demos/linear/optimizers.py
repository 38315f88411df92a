"""Optimizers race down a function of two variables, and a chord tests its convexity."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from playground.demos.core.declare import Explanation, panel
from playground.demos.core.demo import Demo
from playground.demos.core.kinds.canvas import step_plot
from playground.demos.core.layers import Depth, layer
from playground.demos.core.memos import per_fit, per_step
from playground.demos.linear.optimizers_working import RaceOptions, RaceScene, step_working
from playground.demos.shared import weight_space as space
from playground.engine.base import Array
from playground.engine.linear.optimizer_race import (
    METHODS,
    OptimizerRace,
    RaceModel,
    descent_values,
)
from playground.figure.colors import Ramp, class_color
from playground.figure.contours import contour_lines
from playground.figure.edits import Drag, DragSettings, Edit, SetSettings
from playground.figure.marks import (
    Area,
    Handles,
    Image,
    Lines,
    Mark,
    Points,
    Rule,
    Segments,
    Text,
    band,
    curve,
)
from playground.figure.panels import Axis, Panel, Plot, Table
from playground.figure.text import listing, number
from playground.figure.viewport import grid_points, padded
from playground.figure.working import Working

COLORS = {method: class_color(slot) for slot, method in enumerate(METHODS)}
ALONG = np.linspace(0, 1, 201)
UNDEFINED = Panel(message="f is undefined at the start.")


@dataclass(frozen=True, eq=False)
class DragChordEnd(Drag):
    ends: Array
    index: int

    def edit(self, path: Array) -> Edit:
        ends = self.ends.copy()
        ends[self.index] = path[-1]
        return SetSettings({"chord": tuple(ends.ravel().tolist())})


def _shown(scene: RaceScene) -> list[str]:
    options = scene.options(RaceOptions)
    return list(METHODS) if options.others else [options.follow]


def _reach(scene: RaceScene) -> float:
    """The plot grows to hold the start and where descent comes to rest, but not under a drag."""
    reach = scene.options(RaceOptions).reach
    start = np.array(scene.algorithm.start)
    last = scene.history[len(scene.history) - 1].racers["gradient-descent"]
    way = np.linalg.norm(last.place - start)
    rests = last.change is not None and np.linalg.norm(last.change) < 0.005 * way
    x, y = np.abs([start, last.place if rests else start]).max(axis=0)
    if scene.preview or max(x, 1.5 * y) <= reach:
        return reach
    return float(1.1 * max(x, 1.5 * y))


def _chord_ends(scene: RaceScene) -> Array:
    given = scene.options(RaceOptions).chord
    return np.reshape(given if len(given) == 4 else RaceOptions().chord, (2, 2))


@per_step
def _along_chord(scene: RaceScene) -> tuple[Array, Array, bool]:
    """f between the ends, the chord's height there, and whether f ever rises above it."""
    first, second = _chord_ends(scene)
    f = scene.model.surface.value(first + ALONG[:, None] * (second - first))
    chord = f[0] + ALONG * (f[-1] - f[0])
    return f, chord, bool((f - chord > 1e-9 * (abs(f[0]) + abs(f[-1]))).any())


@per_fit
def _against_rate(scene: RaceScene) -> Array:
    race = scene.algorithm
    curvature = scene.model.surface.largest_curvature(np.array(race.start))
    lowest = min(0.003, race.learning_rate, 0.1 / curvature if 0 < curvature < 1e100 else 1)
    rates = np.geomspace(lowest, max(3.0, race.learning_rate), 240)
    values = descent_values(scene.model.surface, np.array(race.start), rates, race.max_steps)
    return curve(rates, values)


def _value_range(first: float, values: Array) -> tuple[float, float]:
    """From the lowest f to a little above the start's, so that a divergence leaves the plot."""
    low, high = padded(np.append(values[values <= first], first))
    return low, high + 0.2 * (high - low)


def _standing(value: float) -> str:
    """With the digits that tell close values apart, where they fit."""
    return number(value, 4 if 0.01 <= abs(value) < 1000 else 2)


class OptimizersDemo(Demo[OptimizerRace, RaceModel]):
    id = "optimizers"
    title = "Optimizers"
    algorithm = OptimizerRace
    options = RaceOptions
    first_panels = ("standings", "rates", "convexity")
    explanation = Explanation(
        "Each optimizer minimizes f by repeated updates. Gradient descent steps against the "
        "gradient g. It diverges if η exceeds 2/λ, where λ is the largest curvature. Stochastic "
        "gradient descent (SGD) has a noisy gradient. Momentum adds up past gradients, and "
        "Nesterov’s method takes g where that momentum leads. AdaGrad divides each coordinate’s "
        "step by the root of its summed squared gradients. RMSProp uses their moving average, "
        "and Adam adds momentum to that. Newton’s method uses the curvature, and heads for any "
        "place where g is zero. A function is convex if it never rises above a chord. Then every "
        "local minimum is global.",
        r"\text{Descent: } \theta \leftarrow \theta - \eta\, g"
        "\n"
        r"\text{Momentum: } v \leftarrow \beta v + g"
        "\n"
        r"\theta \leftarrow \theta - \eta\, v"
        "\n"
        r"\text{RMSProp: } \theta \leftarrow \theta - \eta\, g / \sqrt{s}"
        "\n"
        r"\text{Newton: } \theta \leftarrow \theta - H^{-1} g",
        (
            "Raise η past 0.25. Gradient descent zigzags across the ravine, and diverges.",
            "Choose the saddle. Newton’s method stops on the saddle point, and the others leave.",
            "Choose two wells. f rises above the chord, so it is not convex. Drag the start to "
            "the right, and gradient descent ends in a lower minimum.",
        ),
        symbols={
            "θ": "the place (x, y)",
            "g": "the gradient of f",
            "η": "the learning rate",
            "v": "the velocity",
            "β": "the momentum",
            "s": "the moving average of g², for each coordinate",
            "H": "the Hessian, the matrix of second derivatives",
            "λ": "the largest eigenvalue of H",
        },
        also_called=(
            "gradient descent", "stochastic gradient descent", "SGD", "momentum", "Nesterov",
            "AdaGrad", "RMSProp", "Adam", "Newton's method", "learning rate", "convexity",
            "local minimum", "saddle point", "optimization",
        ),
    )  # fmt: skip

    def working(self, scene: RaceScene) -> Working:
        return step_working(scene)

    def canvas(self, scene: RaceScene) -> Plot:
        x = _reach(scene)
        y = x * 2 / 3
        stats = (("f =", scene.algorithm.text[:40]),)
        return Plot([], Axis("x", (-x, x)), Axis("y", (-y, y)), equal=True, stats=stats)

    @layer("contours", Depth.FIELD)
    def contours(self, scene: RaceScene) -> list[Mark]:
        """They reach well past the axes' ranges, since equal scales show more than those."""
        x0, y0, x1, y1 = space.filled_window(self.canvas(scene), scene.size, "")
        samples = 90 if scene.preview else 260
        xs, ys = 1.25 * np.linspace(x0, x1, samples), 1.25 * np.linspace(y0, y1, samples)
        f = scene.model.surface.value(grid_points(xs, ys)).reshape(samples, samples)
        if np.isnan(f).all():
            return []
        low, high = np.nanmin(f), np.nanquantile(f[::2, ::2] if np.isfinite(f).all() else f, 0.9)
        levels = low + (high - low) * (np.arange(0.5, 14) / 13.5) ** 2
        depth = 1 - np.sqrt(np.clip((f - low) / (high - low or 1.0), 0, 1))
        return [
            Image("shade", Ramp(0.2 * depth**1.5), (xs[0], ys[0], xs[-1], ys[-1]), smooth=True),
            Lines("contours", contour_lines(xs, ys, f, levels), "muted", 1.0, alpha=0.4),
        ]

    @layer("chord")
    def chord(self, scene: RaceScene) -> list[Mark]:
        ends = _chord_ends(scene)
        color = "warn" if _along_chord(scene)[2] else "muted"
        return [
            Lines("chord", ends, color, 1.5, "dashed", label="chord"),
            Text("ends", ends, ("A", "B"), color, bold=True, anchor=(0.5, 1), offset=(0, -9)),
            Handles("chord ends", ends, (DragChordEnd(ends, 0), DragChordEnd(ends, 1)), color, 13),
        ]

    @layer("trails")
    def trails(self, scene: RaceScene) -> list[Mark]:
        steps = [model for _, model in scene.history.sample(2001, until=scene.step)]
        follow = scene.options(RaceOptions).follow
        return [
            Lines(
                method, np.array([model.racers[method].place for model in steps]), COLORS[method],
                3.5 if method == follow else 2.0, label=METHODS[method],
            )
            for method in _shown(scene)
        ]  # fmt: skip

    @layer("points", Depth.POINTS)
    def places(self, scene: RaceScene) -> list[Mark]:
        xy = np.array([scene.model.racers[method].place for method in _shown(scene)])
        return [Points("places", xy, tuple(COLORS[method] for method in _shown(scene)), size=10)]

    @layer("update", Depth.OVER)
    def updates(self, scene: RaceScene) -> list[Mark]:
        """An arrow for the update that each is about to make."""
        if scene.step + 1 >= len(scene.history):
            return []
        start, end = (
            np.array([model.racers[method].place for method in _shown(scene)])
            for model in (scene.model, scene.history[scene.step + 1])
        )
        colors = tuple(COLORS[method] for method in _shown(scene))
        return [Segments("updates", start, end, colors, 2.4, arrow=True)]

    @layer("handles", Depth.OVER)
    def handles(self, scene: RaceScene) -> list[Mark]:
        start = np.array([scene.algorithm.start])
        drag = space.DragPair("start", {"reach": _reach(scene)})
        return [
            Text("name", start, ("start",), bold=True, anchor=(0.5, 1), offset=(0, -11)),
            Handles("start", start, (drag,), "ink"),
        ]

    def notes(self, scene: RaceScene) -> tuple[str, ...]:
        words = {"diverged": "Diverged", "undefined": "Stopped where f is undefined"}
        racers = scene.model.racers
        stopped = {
            text: [METHODS[method] for method in _shown(scene) if racers[method].stopped == reason]
            for reason, text in words.items()
        }
        return tuple(f"{text}: {listing(names, 8)}." for text, names in stopped.items() if names)

    def caption(self, scene: RaceScene) -> str:
        working = self.working(scene)
        name, racer = working["optimizer"], scene.model.racers[scene.options(RaceOptions).follow]
        x, y = map(number, working["θ"].round(12))
        where = f"x = {x} and y = {y}, where f is {number(working['f'])}"
        if not scene.step:
            return f"All start at {where}. Each arrow is an optimizer’s next update."
        if racer.stopped == "undefined":
            return f"{name} stopped, since f or its gradient is undefined on its way."
        text = f"{name} diverged." if racer.stopped else f"{name} is at {where}."
        limit = working["rate limit"]
        if limit is not None and scene.algorithm.learning_rate > limit:
            text += f" η is above 2/λ = {number(limit)}, so gradient descent is unstable."
        return text

    @panel("Standings")
    def standings(self, scene: RaceScene) -> Panel:
        """Two optimizers to a row, so that all eight fit."""
        racers, follow = scene.model.racers, scene.options(RaceOptions).follow
        texts = [
            text
            for method, racer in racers.items()
            for text in (METHODS[method].split()[-1], racer.stopped or _standing(racer.value))
        ]
        texts[0] = "Descent"
        owners = [method for method in METHODS for _ in range(2)]
        return Table(
            tuple(tuple(texts[first : first + 4]) for first in range(0, len(texts), 4)),
            title="Values of f",
            fill=tuple(COLORS[method] for method in owners),
            fill_alpha=np.array([0.4 if method == follow else 0.12 for method in owners]),
            clicks=tuple(SetSettings({"follow": method}) for method in owners),
        )

    @panel("Descent against η")
    def rates(self, scene: RaceScene) -> Panel:
        first, xy = scene.history[0].racers["sgd"].value, _against_rate(scene)
        if np.isnan(first):
            return UNDEFINED
        low, high = _value_range(first, xy[:, 1])
        line = curve(xy[:, 0], np.fmin(xy[:, 1], 2 * high - low))
        here = np.array([[scene.algorithm.learning_rate, low]])
        marks: list[Mark] = [
            Lines("values", line, COLORS["gradient-descent"]),
            Handles("rate", here, (DragSettings(x="learning_rate"),), line="vertical"),
        ]
        limit = self.working(scene)["rate limit"]
        if limit is not None:
            marks.insert(0, Rule("limit", x=limit, color="warn"))
        x = Axis("learning rate η", (xy[0, 0], xy[-1, 0]), log=True)
        return Plot(marks, x, Axis("last f", (low, high)), stats=(("2/λ", number(limit)),))

    @panel("Convexity")
    def convexity(self, scene: RaceScene) -> Panel:
        f, chord, above = _along_chord(scene)
        if np.isnan(f).any():
            return Panel(message="f is undefined on part of the chord. Drag its ends.")
        marks = [
            Area("above", band(ALONG, chord, np.maximum(f, chord)), "warn", 0.25),
            Lines("chord", curve(ALONG, chord), "warn" if above else "muted", 1.5, "dashed"),
            Lines("f", curve(ALONG, f)),
        ]
        verdict = "not convex" if above else "f stays below the chord"
        x = Axis("along the chord", (-0.03, 1.03), ticks=((0, "A"), (1, "B")))
        return Plot(marks, x, Axis("f"), stats=(("", verdict),))

    @panel("f at each step")
    def values(self, scene: RaceScene) -> Panel:
        def line(method: str) -> Lines:
            xy = scene.series(lambda model: model.racers[method].value)
            return Lines(method, xy, COLORS[method], 1.5)

        lines = [line(method) for method in _shown(scene)]
        first = lines[0].xy[0, 1]
        if np.isnan(first):
            return UNDEFINED
        low, high = _value_range(first, np.concatenate([each.xy[:, 1] for each in lines]))
        lines = [replace(each, xy=np.fmin(each.xy, [np.inf, 2 * high - low])) for each in lines]
        return step_plot(scene, lines, Axis("f", (low, high)))

    def report(self, scene: RaceScene) -> dict[str, Any]:
        racers = {
            method.replace("-", "_"): {
                "place": racer.place,
                "value": racer.value,
                "stopped": racer.stopped or None,
            }
            for method, racer in scene.model.racers.items()
        }
        limit = self.working(scene)["rate limit"]
        return racers | {"rate_limit": limit, "above_chord": _along_chord(scene)[2]}
