"""The document, which holds inputs only, and the view, which is saved with it but never undone."""

from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from playground.data.dataset import Dataset
from playground.data.input import Input
from playground.data.limits import MAX_MAGNITUDE
from playground.data.roles import fitted_features
from playground.demos.catalog import find_demo
from playground.demos.core.demo import AnyDemo
from playground.demos.spec import Spec, build, plugins_in
from playground.document.scales import Scales, scales_for
from playground.engine.base import Task
from playground.engine.errors import InputError
from playground.figure.annotations import (
    MOST_DIGITS,
    USUAL_DIGITS,
    Annotations,
    Entries,
    Guess,
    Pin,
)
from playground.figure.colors import SLOTS
from playground.figure.panels import CANVAS
from playground.figure.style import Layers, Style

MAX_SEED = 2**63 - 1
MOST_TILES = 6


@dataclass(frozen=True, eq=False)
class Document:
    specs: tuple[Spec, ...]  # one usually, several in a comparison
    input: Input | None = None
    seed: int = 0
    colors: tuple[tuple[int, float, float], ...] = ()  # where each cluster color was last
    active: int = 0  # the spec being edited
    rival: int = 0  # the one that it is held against
    pins: tuple[Pin, ...] = ()
    remembered: dict[str, Spec] = field(default_factory=dict)  # other demos' settings
    shelved: tuple[Input, ...] = ()  # the user's inputs that do not suit this demo, newest first
    guess: Guess | None = None
    scales: Scales | None = None  # it follows the table, if there is one
    style: Style = field(default_factory=Style)
    query: Entries = ()  # a typed row, whose prediction is explained
    digits: int = USUAL_DIGITS  # significant, in the working

    def __post_init__(self) -> None:
        if not (
            0 <= self.active < len(self.specs) <= MOST_TILES and 0 <= self.rival < len(self.specs)
        ):
            raise InputError(
                f"A document needs from 1 to {MOST_TILES} specs, with active and rival among them."
            )
        if not 0 <= self.seed <= MAX_SEED:
            raise InputError(f"The seed must be a whole number from 0 to {MAX_SEED}.")
        if not 1 <= self.digits <= MOST_DIGITS:
            raise InputError(f"The number of digits must be from 1 to {MOST_DIGITS}.")
        for slot, x, y in self.colors:
            if not 0 <= slot < 2 * SLOTS or max(abs(x), abs(y)) > 10 * MAX_MAGNITUDE:
                raise InputError(f"colors holds a number from 0 to {2 * SLOTS - 1} and its place.")
        for name, spec in self.remembered.items():
            if name != spec.demo:
                raise InputError(f"remembered holds settings of {spec.demo} under another name.")
        table = self.dataset
        object.__setattr__(
            self, "scales", None if table is None else scales_for(table, self.scales)
        )

    @property
    def spec(self) -> Spec:
        return self.specs[self.active]

    @property
    def pair(self) -> tuple[int, int]:
        """The two tiles of a comparison that are held against each other."""
        same = self.rival == self.active
        return self.active, (self.active + 1) % len(self.specs) if same else self.rival

    @property
    def demo(self) -> AnyDemo:
        return find_demo(self.spec.demo)

    @cached_property
    def task(self) -> Task:
        return build(self.spec).task

    @property
    def plugins(self) -> set[str]:
        return set().union(*map(plugins_in, self.specs))

    @property
    def guessable(self) -> bool:
        predicts = self.task in (Task.CLASSIFY, Task.REGRESS)
        return predicts and self.demo.kind != "lab" and self.dataset is not None

    @cached_property
    def annotations(self) -> Annotations:
        guess, layers = self.guess if self.guessable else None, self.style.layers.get(CANVAS)
        return Annotations(
            self.pins,
            guess,
            self.colors,
            layers or Layers(),
            self.style.letters,
            self.query,
            self.digits,
        )

    @property
    def hidden(self) -> bool:
        """Whether the model waits for a guess."""
        return self.annotations.hides_model

    @property
    def dataset(self) -> Dataset | None:
        return self.input if isinstance(self.input, Dataset) else None

    @property
    def features(self) -> tuple[str, ...]:
        """The columns that the model learns from."""
        return () if self.dataset is None else fitted_features(self.dataset, self.task)

    @property
    def equal_scales(self) -> bool:
        """A regression's axes are unlike quantities, and equal scales would flatten its curve."""
        if self.scales is None or self.dataset is None:
            return False
        if self.scales.chosen is not None:
            return self.scales.chosen
        return (self.scales.alike or self.dataset.projected) and self.task is not Task.REGRESS

    def with_equal_scales(self, equal: bool) -> "Document":
        return replace(self, scales=self.scales and replace(self.scales, chosen=equal))


@dataclass(frozen=True)
class View:
    step: int | None = None  # None rests at the last step
    window: tuple[float, float, float, float] | None = None  # x0, y0, x1, y1; None fits the data
    panels: tuple[str, ...] = ()  # the small panels, where they are not the demo's first
    large: str | None = None  # the panel that has swapped places with the canvas
    beside: str | None = None  # the one next to the canvas: "" for none, None for the demo's own

    def __post_init__(self) -> None:
        if self.step is not None and self.step < 0:
            raise InputError("A step is numbered from 0.")
        if self.window and not (
            self.window[0] < self.window[2] and self.window[1] < self.window[3]
        ):
            raise InputError("The zoom window is empty.")


def same(a: Any, b: Any) -> bool:
    """Equality by value, through dataclasses, containers and arrays."""
    if a is b:
        return True
    if type(a) is not type(b):
        return False
    if isinstance(a, np.ndarray):
        return a.shape == b.shape and bool(((a == b) | ((a != a) & (b != b))).all())  # NaN too
    if is_dataclass(a):
        return all(same(getattr(a, each.name), getattr(b, each.name)) for each in fields(a))
    if isinstance(a, dict):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    if isinstance(a, tuple | list) and a and not isinstance(a[0], str):
        return len(a) == len(b) and all(map(same, a, b))
    return bool(a == b)
