"""The large picture, put together from the kind's layers, the demo's and the user's."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from playground.demos.core.demo import AnyDemo, Demo
from playground.demos.core.kinds import KINDS
from playground.demos.core.kinds.canvas import data_points, point_canvas, row_slots
from playground.demos.core.layers import (
    Annotated,
    Depth,
    LayerInfo,
    declared_layers,
    layer,
    stacked,
)
from playground.demos.core.scene import AnyScene
from playground.demos.shared.guessing import GuessLayer
from playground.demos.shared.overlays import Overlays
from playground.demos.shared.pins import PinLayer
from playground.demos.shared.point_names import NameLayer
from playground.engine.base import Task
from playground.figure.following import with_points_at
from playground.figure.marks import Mark, Points
from playground.figure.panels import Panel, Plot
from playground.figure.style import ANNOTATIONS, TRIM


@cache
def layers_of(demo: AnyDemo, task: Task, of_points: bool = True) -> list[LayerInfo]:
    """From the back to the front. A canvas that is not of points has only the demo's own."""
    layers = demo.layers(task) if of_points else declared_layers(demo)
    if of_points and task in (Task.CLASSIFY, Task.REGRESS):
        shared = [PinLayer()] if demo.lab else [Overlays(), GuessLayer(), PinLayer()]
        layers = [*layers, *(info for owner in shared for info in declared_layers(owner))]
    elif of_points and KINDS[task].name == "clusterer":
        layers = [*layers, *declared_layers(PinLayer())]
    if of_points:
        layers = [*layers, *declared_layers(NameLayer())]
    return sorted(layers, key=lambda info: info.depth)


def draws_points(demo: AnyDemo, task: Task) -> bool:
    """Whether its canvas can be the canvas of points, as far as is known before it is drawn."""
    return task is not Task.OTHER or type(demo).canvas is Demo.canvas


def layer_names(demo: AnyDemo, task: Task) -> list[str]:
    """What can be hidden or shown on its canvas."""
    of_points = draws_points(demo, task)
    names = [info.name for info in layers_of(demo, task, of_points)]
    if "regions" in names:
        names += ["shading", "boundary"]
    names += ["held-out"] * of_points
    return list(dict.fromkeys([*names, "handles", "grid", ANNOTATIONS, *TRIM]))


class BarePoints:
    """In place of a demo's own points, whose colors and sizes may give its model away."""

    @layer("points", Depth.POINTS, neutral=True)
    def points(self, scene: AnyScene) -> list[Mark]:
        data = scene.data
        if scene.task is not Task.CLUSTER:
            return data_points(data)
        alike = np.zeros(len(data.train), dtype=int)
        return data_points(data, color=alike, shape=alike)


class Composition:
    """The quick layers are drawn at once, and `slow_layers` adds the others.

    Until then, those that were `kept` from an earlier picture are shown, without their numbers.
    """

    def __init__(
        self, demo: AnyDemo, scene: AnyScene, kept: dict[LayerInfo, Annotated] | None = None
    ) -> None:
        self._scene, hidden = scene, scene.annotations.hides_model
        self._frame = point_canvas(scene.data, scene.view, []) if hidden else demo.canvas(scene)
        self._layers: list[LayerInfo] = []
        if isinstance(self._frame, Plot):
            layers = layers_of(demo, scene.task, self._frame.of_data)
            self._layers = [info for info in layers if info.neutral or not hidden]
            if self._frame.of_data and scene.annotations.layers.preset == "points":
                others = [info for info in self._layers if info.name != "points"]
                bare = declared_layers(BarePoints())
                self._layers = sorted([*others, *bare], key=lambda info: info.depth)
        self._drawn = {info: _annotated(info.draw(scene)) for info in self._layers if not info.slow}
        self._waiting = [info for info in self._layers if info.slow]
        self.overlays = {info: each for info, each in (kept or {}).items() if info in self._waiting}
        self._drawn |= {info: _caught_up(each, scene) for info, each in self.overlays.items()}

    def slow_layers(self) -> Iterator[bool]:
        """Pauses often. It yields True when a layer has come, changed or gone."""
        while self._waiting:
            info = self._waiting[0]
            work = info.draw(self._scene)
            try:
                while True:
                    next(work)
                    yield False
            except StopIteration as stop:
                drawn: Annotated | None = stop.value
            self._waiting = [each for each in self._waiting if each is not info]
            if drawn is not None:
                self._drawn[info] = self.overlays[info] = drawn
                yield True
            elif self.overlays.pop(info, None):
                del self._drawn[info]
                yield True

    def words(self, name: str, usual: Any) -> Any:
        """The `caption`, `buttons`, `stats` or `message` of the frontmost layer that has any."""
        given = (getattr(self._drawn[info], name) for info in self._layers if info in self._drawn)
        return [usual, *(each for each in given if each is not None)][-1]

    def canvas(self) -> Panel:
        frame = self._frame
        if not isinstance(frame, Plot):
            return frame
        drawn = [(info, self._drawn[info]) for info in self._layers if info in self._drawn]
        # A mark takes the place of one further back with its key, but not if it is to be hidden.
        shows = self._scene.annotations.layers.shows
        in_use = {mark.key for info, each in drawn if shows(info.name) for mark in each.marks}
        marks = stacked(
            (info, [mark for mark in each.marks if shows(info.name) or mark.key not in in_use])
            for info, each in drawn
        )
        return replace(
            frame,
            marks=[*frame.marks, *marks],
            notes=(*frame.notes, *(note for _, each in drawn for note in each.notes)),
            stats=self.words("stats", frame.stats),
            message=self.words("message", frame.message),
        )


def _caught_up(overlay: Annotated, scene: AnyScene) -> Annotated:
    """With any points of its own where they are now."""
    marks, data = overlay.marks, scene.data
    if any(isinstance(mark, Points) and mark.placed for mark in marks):
        slots = row_slots(data, data.train)
        marks = with_points_at(Plot(list(marks)), data.train.ids, data.train.xy, slots).marks
    return Annotated(marks, overlay.notes)


def _annotated(drawn: Any) -> Annotated:
    return drawn if isinstance(drawn, Annotated) else Annotated(drawn)
