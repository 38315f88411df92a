"""Layers: the named parts of a demo's large picture, which can each be shown or hidden."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from inspect import isgeneratorfunction
from typing import Any, TypeVar

from playground.engine.work import Work
from playground.figure.marks import Mark
from playground.figure.panels import Button, Stats


class Depth(IntEnum):
    """From the back to the front. Layers at one depth are drawn in the order of their methods."""

    FIELD = 0  # what fills the plane: regions, a density, a band
    GHOSTS = 1  # other fits, to compare with
    FIT = 2  # the boundary or the curve
    UNDER = 3  # the mechanism, behind the points
    POINTS = 4
    MISTAKES = 5
    OVER = 6  # the mechanism and its handles, in front of the points
    FRONT = 7  # what the user added


@dataclass(frozen=True)
class Annotated:
    """Marks that come with words. What is not None takes the place of the demo's own."""

    marks: Sequence[Mark] = ()
    notes: tuple[str, ...] = ()
    stats: Stats | None = None
    caption: str | None = None
    buttons: tuple[Button, ...] | None = None
    message: str | None = None


Draw = TypeVar("Draw", bound=Callable[..., Sequence[Mark] | Annotated | Work[Annotated | None]])


@dataclass(frozen=True, eq=False)
class LayerInfo:
    name: str
    depth: Depth
    draw: Callable[..., Any]
    neutral: bool

    @cached_property
    def slow(self) -> bool:
        return isgeneratorfunction(self.draw)


def layer(name: str, depth: Depth = Depth.UNDER, neutral: bool = False) -> Callable[[Draw], Draw]:
    """Declare a method that gives marks for the canvas. Users know the layer by `name`.

    A demo's layer takes the place of its kind's layer of the same name. A mark takes the place of
    one further back that has its key. A generator is background work: it pauses often, and
    returns None if it has nothing to show.

    neutral  It gives nothing of the model away, so it is drawn while a class is guessing.
    """

    def declare(draw: Draw) -> Draw:
        draw.__dict__["layer"] = LayerInfo(name, depth, draw, neutral)
        return draw

    return declare


def declared_layers(owner: object) -> list[LayerInfo]:
    """A subclass's come after its base's."""
    found: dict[str, LayerInfo] = {}
    for cls in reversed(type(owner).__mro__):
        for method, member in vars(cls).items():
            if info := getattr(member, "__dict__", {}).get("layer"):
                found[method] = info
    return [replace(info, draw=getattr(owner, method)) for method, info in found.items()]


def stacked(drawn: Iterable[tuple[LayerInfo, Sequence[Mark]]]) -> list[Mark]:
    """The marks from back to front, each with the name of its layer."""
    marks: dict[str, Mark] = {}
    for info, own in sorted(drawn, key=lambda pair: pair[0].depth):
        for mark in own:
            marks[mark.key] = mark if mark.layer else replace(mark, layer=info.name)
    return list(marks.values())
