"""What the window and the worker say to each other."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from playground.demos.plugins.source import Plugin
from playground.document.state import Document
from playground.engine.base import Array
from playground.figure.panels import Answer, Figure, Panel, Report
from playground.runner.drawing import Drawing, ViewSpec


@dataclass(frozen=True, kw_only=True)
class Message:
    serial: int  # rises with every request; a reply carries its request's


@dataclass(frozen=True)
class FitRequest(Message):
    """A new document. It is refitted unless only its looks changed."""

    document: Document
    revision: int
    view_spec: ViewSpec
    gesture: bool = False
    plugins: tuple[Plugin, ...] = ()  # all that the user has loaded


@dataclass(frozen=True)
class ViewRequest(Message):
    view_spec: ViewSpec
    gesture: bool = False


@dataclass(frozen=True)
class Halt(Message):
    """Stop fitting and leave the background work, until the document changes."""


@dataclass(frozen=True, eq=False)
class Query(Message):
    """`key` is "why", CANVAS for a hover there, or the key of a hovered mark."""

    key: str
    xy: Array | None = None
    element: int | None = None  # the row's id on the canvas


@dataclass(frozen=True)
class CallRequest(Message):
    """Background work on the finished fit, such as drawing it at an export's size."""

    view_spec: ViewSpec
    work: Callable[[Drawing], Any]
    document: Document | None = None  # another one to fit for the purpose
    strict: bool = True  # a fit that fails is an error, not a picture with a message
    plugins: tuple[Plugin, ...] = ()


@dataclass(frozen=True)
class FigureDrawn(Message):
    revision: int
    figure: Figure


@dataclass(frozen=True)
class PanelsDrawn(Message):
    panels: dict[str, Panel]
    complete: bool = False  # nothing more will come for this request


@dataclass(frozen=True)
class Reported(Message):
    reports: tuple[Report, ...]


@dataclass(frozen=True)
class Answered(Message):
    answer: Answer


@dataclass(frozen=True)
class CallDone(Message):
    result: Any
    error: str = ""


@dataclass(frozen=True)
class Alive(Message):
    """Long work that has nothing to show yet is still going on."""


Request: TypeAlias = FitRequest | ViewRequest | Halt | Query | CallRequest
