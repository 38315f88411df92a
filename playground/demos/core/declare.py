"""The plain parts of a demo's declaration: its words, its example and its panels."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from inspect import isgeneratorfunction
from typing import Any, TypeVar

from playground.figure.panels import Panel

Draw = TypeVar("Draw", bound=Callable[..., Panel | Iterator[Panel | None]])


@dataclass(frozen=True)
class Explanation:
    text: str  # the model, the objective with any constraints, and the algorithm
    formula: str  # LaTeX, one displayed line per line
    tries: tuple[str, ...]  # two or three things to try on the example
    symbols: Mapping[str, str] = field(default_factory=dict)  # each one as plain text, defined
    also_called: tuple[str, ...] = ()  # its other usual names and topics, for search
    conventions: str = ""  # where textbooks differ, for the text of an exercise


@dataclass(frozen=True)
class Example:
    """What a demo opens on. `data` is as on the command line: `iris`, `moons:n=300`."""

    data: str
    test_fraction: float = 0.0
    standardize: bool = False
    all_features: bool = False
    shown: tuple[str, ...] = ()


@dataclass(frozen=True)
class Equivalent:
    """The same fit in scikit-learn: statements that leave an unfitted estimator in `model`.

    They may use `X` and `y`, the training rows. Exported scripts and the benchmark run them, so
    they must never hold text that came from the user.
    """

    code: str
    exact: bool = True  # False where the two draw different random numbers or break ties apart


@dataclass(frozen=True)
class PanelInfo:
    key: str
    title: str
    draw: Callable[..., Any]
    live: bool
    span: int
    eager: bool
    on_request: bool
    each_step: bool

    @cached_property
    def slow(self) -> bool:
        return isgeneratorfunction(self.draw)


def panel(
    title: str, *, live: bool = True, span: int = 1, eager: bool = False,
    on_request: bool = False, each_step: bool = False,
) -> Callable[[Draw], Draw]:  # fmt: skip
    """Declare a method that draws a panel from a scene. Its name, with hyphens, is the key.

    A generator is background work: it runs once per fit, on the last step, after the canvas has
    settled. It yields often, None or the panel so far, and last of all the whole panel.

    live  False for a panel that should wait until a drag ends. A curve over the steps should,
          since a drag warm-starts.
    eager For a generator that mostly finishes at once, from a cache: it is tried during drags too.
    span  Its share of the row of small panels.
    on_request It is never among the small panels unless the user puts it there.
    each_step  For a generator that is about the step on show, and not the last.
    """

    def declare(draw: Draw) -> Draw:
        draw.__dict__["panel"] = (title, live, span, eager, on_request, each_step)
        return draw

    return declare


def declared_panels(owner: object) -> dict[str, PanelInfo]:
    found = {}
    for cls in reversed(type(owner).__mro__):
        for name, member in vars(cls).items():
            if callable(member) and "panel" in getattr(member, "__dict__", {}):
                key, (title, *manner) = name.replace("_", "-"), member.panel
                found[key] = PanelInfo(key, title, getattr(owner, name), *manner)
    return found
