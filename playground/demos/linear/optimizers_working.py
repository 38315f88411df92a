"""The working of one update of the optimizer that is being followed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from playground.demos.core.memos import per_step
from playground.demos.core.scene import Scene
from playground.engine.linear.optimizer_race import METHODS, OptimizerRace, RaceModel, Racer
from playground.engine.neural.updates import EPSILON, RMS_DECAY, SQUARE_MOMENTUM
from playground.engine.settings import Settings, setting
from playground.figure.terms import Term, sqrt, term
from playground.figure.working import Line, Value, Working, small_table

RaceScene = Scene[OptimizerRace, RaceModel]


@dataclass(frozen=True, kw_only=True)
class RaceOptions(Settings):
    follow: str = setting(
        "gradient-descent", "Follow", "The optimizer that the caption and the working are about.",
        choices=METHODS,
    )  # fmt: skip
    others: bool = setting(True, "Show the others", "Draw all eight optimizers.")
    reach: float = setting(
        3.0, "Plot range", "The plot shows at least this much on each side of x = 0.",
        min=0.01, max=1000, log=True, slider=(1, 30), advanced=True,
    )  # fmt: skip
    chord: tuple[float, ...] = setting(
        (-2.0, -1.6, 2.0, -1.2), "Chord", "The x and y of one end, and then of the other.",
        kind="numbers", min=-1e4, max=1e4, hidden=True,
    )  # fmt: skip


def _pair(
    name: str, formula: str, value: Value, entry: Callable[[int], Term], meaning: str = ""
) -> Line:
    """A line with an entry for x and one for y."""
    return Line(name, formula, value, lambda: [entry(0), entry(1)], meaning)


def _update_lines(scene: RaceScene, method: str, old: Racer, new: Racer) -> list[Line]:
    """From the gradient g to the change Δ."""
    eta, beta = term(scene.algorithm.learning_rate), term(scene.algorithm.momentum)
    g = np.asarray(new.gradient)
    old_m, old_s, m, s = (
        np.broadcast_to(each, 2)
        for each in (old.memory.mean, old.memory.square, new.memory.mean, new.memory.square)
    )

    def change(formula: str, entry: Callable[[int], Term]) -> Line:
        return _pair("Δ", formula, new.change, entry, "the change that is subtracted")

    def squares(decay: float) -> Line:
        return _pair(
            "s", f"{decay} s + {1 - decay:g} g²", s,
            lambda j: term(decay) * old_s[j] + (1 - decay) * term(g[j]) ** 2,
            "a moving average of the squared gradients",
        )  # fmt: skip

    if method == "newton":
        hessian = scene.model.surface.hessian(old.place)
        return [
            Line("H", "", hessian, meaning="the Hessian at the last θ"),
            Line("Δ", "H⁻¹ g", new.change, meaning="the change that is subtracted"),
        ]
    if method in ("momentum", "nesterov"):
        velocity = _pair("v", "β v + g", m, lambda j: beta * old_m[j] + g[j], "the velocity")
        return [velocity, change("η v", lambda j: eta * m[j])]
    if method in ("adagrad", "rmsprop"):
        summed = _pair("s", "s + g²", s, lambda j: old_s[j] + term(g[j]) ** 2)
        return [
            summed if method == "adagrad" else squares(RMS_DECAY),
            change("η g / (√s + ε)", lambda j: eta * g[j] / (sqrt(s[j]) + EPSILON)),
        ]
    if method == "adam":
        t = new.memory.updates
        correction = sqrt(1 - term(SQUARE_MOMENTUM) ** t) / (1 - beta**t)
        c = float(correction.value)
        return [
            _pair("m", "β m + (1 − β) g", m, lambda j: beta * old_m[j] + (1 - beta) * g[j],
                  "a moving average of the gradients"),
            squares(SQUARE_MOMENTUM),
            Line("c", f"√(1 − {SQUARE_MOMENTUM}ᵗ) / (1 − βᵗ)", c, lambda: correction,
                 "the bias correction at step t"),
            change("η c m / (√s + ε)", lambda j: eta * c * m[j] / (sqrt(s[j]) + EPSILON)),
        ]  # fmt: skip
    return [change("η g", lambda j: eta * g[j])]


@per_step
def step_working(scene: RaceScene) -> Working:
    method, racers = scene.options(RaceOptions).follow, scene.model.racers
    racer = racers[method]
    lines = [Line("f(x, y)", "", scene.algorithm.text), Line("optimizer", "", METHODS[method])]
    if racer.change is None:
        lines.append(Line("θ", "", racer.place, meaning="the place (x, y)"))
    else:
        old, change = scene.history[scene.step - 1].racers[method], racer.change
        where = {"nesterov": "at θ − η β v", "sgd": "at the last θ, plus noise"}
        meaning = f"the gradient {where.get(method, 'at the last θ')}"
        lines += [
            Line("g", "", racer.gradient, meaning=meaning),
            *_update_lines(scene, method, old, racer),
            _pair("θ", "θ − Δ", racer.place, lambda j: term(old.place[j]) - change[j],
                  "the place (x, y)"),
        ]  # fmt: skip
    descent, start = racers["gradient-descent"], scene.history[0].racers["gradient-descent"]
    blown_up = descent.stopped == "diverged" or descent.value > start.value
    curvature = scene.model.surface.largest_curvature((start if blown_up else descent).place)
    place = "at the start" if blown_up else "where gradient descent is"
    lines += [
        Line("f", "", racer.value, meaning="the value of the function at θ"),
        Line("λ", "", curvature, meaning=f"the largest eigenvalue of the Hessian, {place}"),
        Line("rate limit", "2 / λ", 2 / curvature if curvature > 0 else None,
             lambda: 2 / term(curvature), "above this η, gradient descent is unstable here"),
    ]  # fmt: skip
    columns = {
        "optimizer": list(METHODS.values()),
        "x": [each.place[0] for each in racers.values()],
        "y": [each.place[1] for each in racers.values()],
        "f": [each.value for each in racers.values()],
    }
    return Working(lines, [small_table("optimizers", columns)])
