"""The point canvas and the marks that every demo with points shares."""

from dataclasses import replace

import numpy as np

from playground.demos.core.problem import Problem, Rows
from playground.demos.core.scene import AnyScene
from playground.engine.base import Array, Task
from playground.figure.colors import Color, class_color, class_shape
from playground.figure.frame import plot_area, ranges
from playground.figure.marks import Lines, Mark, Points, Rect, Rule, curve
from playground.figure.panels import Axis, Plot, Size, Stats
from playground.figure.styled import Choices, framed
from playground.figure.viewport import Viewport, around, padded

NOWHERE = np.empty((0, 2))


def data_window(data: Problem) -> Rect:
    """The part of the plane that holds all the points and all of any category axis."""
    rect = list(around(data.xy)) if len(data.xy) else [-3.0, -2.0, 3.0, 2.0]
    if data.task is Task.REGRESS and len(data.xy):
        rect[1], rect[3] = padded(data.xy[:, 1], 0.25)  # a curve and its band go beyond the points
    if data.task is Task.CLUSTER and len(data.dataset.shown) == 1:
        rect[1], rect[3] = -0.25, 1.0  # a number line, with room above it for a density
    for index in (0, 1):
        if ticks := data.axis(index).ticks:
            rect[index], rect[index + 2] = -0.5, len(ticks) - 0.5
    return rect[0], rect[1], rect[2], rect[3]


def canvas_view(
    data: Problem, window: Rect, size: Size, scale: float, choices: Choices | None = None
) -> Viewport:
    plot = Plot((), data.axis(0), data.axis(1), data.equal_scales, of_data=True, window=window)
    if choices is not None:
        plot = framed(plot, choices)
    _, _, width, height = plot_area(plot, size)
    return Viewport.of(ranges(plot), width, height, plot.equal, scale)


def point_canvas(data: Problem, view: Viewport, marks: list[Mark], stats: Stats = ()) -> Plot:
    if stats and data.dropped:
        stats = (*stats, ("left out", f"{data.dropped:,}"))
    return Plot(
        marks,
        replace(data.axis(0), range=(view.x0, view.x1)),
        replace(data.axis(1), range=(view.y0, view.y1)),
        equal=data.equal_scales,
        of_data=True,
        stats=stats,
        notes=data.canvas_notes,
    )


def point_size(data: Problem) -> float:
    """Smaller as they grow many."""
    return round(min(max(10 * (200 / max(1, len(data.xy))) ** 0.2, 3.5), 11.0), 1)


def row_slots(data: Problem, rows: Rows) -> Array:
    """The color slot of each row's class, or −1."""
    if data.task is Task.REGRESS or not data.classes:
        return np.zeros(len(rows), dtype=int)
    return np.where(rows.y < 0, -1, data.slots[rows.y])


def legend_entry(label: str, slot: int) -> Points:
    return Points(f"legend {slot}", NOWHERE, class_color(slot), class_shape(slot), label=label)


def data_points(
    data: Problem,
    size: float | Array | None = None,
    color: Color | None = None,
    shape: Array | None = None,
    alpha: float | Array = 1.0,
) -> list[Mark]:
    """The rows in their classes' colors and shapes; the arguments restyle the training rows."""
    train, test, usual = data.train, data.test, point_size(data)
    slots, test_slots = row_slots(data, train), row_slots(data, test)
    marks: list[Mark] = []
    if color is None:
        marks += map(legend_entry, data.classes, data.slots.tolist())
    else:
        test_slots = np.full(len(test), -1)
    if len(test):
        marks += [
            Points(
                "test", test.xy, test_slots, test_slots, usual, True, rows=test.ids, placed=True
            ),
            Points("legend test", NOWHERE, "muted", hollow=True, label="held out"),
        ]
    if np.isfinite(data.left_out).all(axis=1).any():
        marks.append(Points("left out", data.left_out, "faint", "plus", usual, label="left out"))
    marks.append(
        Points(
            "train", train.xy, slots if color is None else color,
            slots if shape is None else shape, usual if size is None else size,
            alpha=alpha, rows=train.ids, placed=True,
        )
    )  # fmt: skip
    return marks


def rings(key: str, data: Problem, rows: Array, color: str = "ink", label: str = "") -> Points:
    """Rings around these training rows, given by index or by mask."""
    train, size = data.train, point_size(data) + 8
    return Points(
        key, train.xy[rows], color, "ring", size, rows=train.ids[rows], placed=True, label=label
    )


def query_point(xy: Array) -> Points:
    return Points("query", xy[None], "ink", "star", 15)


def step_plot(scene: AnyScene, curves: list[Lines], y: Axis, stats: Stats = ()) -> Plot:
    """Curves from `scene.series`, with a cursor at the present step."""
    marks: list[Mark] = [Rule("now", x=scene.step, color="faint", dash="solid"), *curves]
    for line in curves:
        known = line.xy[np.isfinite(line.xy[:, 1])]
        if len(known) and scene.step >= known[0, 0]:
            here = curve(np.array([scene.step]), np.interp([scene.step], *known.T))
            marks.append(Points(f"{line.key} now", here, line.color, size=8))
    return Plot(marks, Axis("step", whole=True), y, stats=stats)
