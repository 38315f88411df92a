"""What a demo is given: `Fit` to run its algorithm, and `Scene` to draw one step of it."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Protocol, Self, TypeVar

import numpy as np

from playground.data.input import Input
from playground.data.streams import stream
from playground.demos.core.declare import Equivalent
from playground.demos.core.memos import Memos, per_step
from playground.demos.core.options import Options
from playground.demos.core.problem import Problem, Rows
from playground.engine.base import Algorithm, Array, Rng, Task
from playground.figure.annotations import Annotations
from playground.figure.edits import Intervention
from playground.figure.panels import Answer, Size
from playground.figure.viewport import Viewport
from playground.figure.working import Working

A = TypeVar("A", bound=Algorithm[Any], covariant=True)
M = TypeVar("M", covariant=True)
T = TypeVar("T")


class Steps(Protocol[M]):
    """The steps so far. One that was dropped to save memory is recomputed, which is slow."""

    def __len__(self) -> int: ...

    def __getitem__(self, step: int) -> M: ...

    def sample(self, most: int = 300, until: int | None = None) -> Sequence[tuple[int, M]]:
        """Evenly spread (step, model) pairs that are at hand, for curves and trails."""


@dataclass(frozen=True, eq=False)
class Fit(Generic[A]):
    """Everything that a run depends on."""

    algorithm: A
    input: Input | None
    problem: Problem | None
    seed: int
    interventions: tuple[Intervention, ...] = ()
    made_by: dict[int, Intervention] = field(default_factory=dict, init=False)  # by step
    fit_memos: Memos = field(default_factory=Memos, init=False)

    @property
    def data(self) -> Problem:
        if self.problem is None:
            raise TypeError("This demo's input is not a table of points.")
        return self.problem

    def rng(self, purpose: str) -> Rng:
        """A fresh generator from the document's seed. The fit itself uses "fit"."""
        return stream(self.seed, purpose)

    def arguments(self, algorithm: Algorithm[Any], rows: Array | None = None) -> dict[str, Any]:
        """For `algorithm.steps` or `.fit` on the training rows, or on these among them."""
        train, chosen = self.data.train, slice(None) if rows is None else rows
        arguments = {"X": train.X[chosen], "rng": self.rng("fit")}
        if algorithm.task in (Task.CLASSIFY, Task.REGRESS):
            arguments["y"] = train.y[chosen]
        if algorithm.takes_categories:
            arguments["categorical"] = self.data.categorical
        return arguments

    def refitting(
        self, algorithm: Algorithm[T], rows: Array | None = None
    ) -> Generator[None, None, T]:
        """Another algorithm, or other settings, on the same data and seed. It pauses after each
        step, for a background panel: `model = yield from …`."""
        steps = algorithm.steps(**self.arguments(algorithm, rows))
        last = next(steps)
        yield
        for model in steps:
            last = model
            yield
        return last


@dataclass(frozen=True, eq=False)
class Fitted(Generic[A, M]):
    """An earlier fit and its newest model, from which a preview can start."""

    fit: Fit[A]
    model: M


class DemoHooks(Protocol):
    """What the shared pictures ask of the demo that they are drawn for. `Demo` describes each."""

    id: str
    title: str
    blocky: bool

    def steps(self, fit: Fit[Any]) -> Iterator[Any]: ...

    def predictor(self, scene: "AnyScene") -> Any: ...

    def scored_rows(self, scene: "AnyScene") -> tuple[Rows, Rows]: ...

    def equivalent(self, scene: "AnyScene") -> Equivalent | None: ...

    def grid_scores(self, scene: "AnyScene", xs: Array, ys: Array) -> Array | None: ...

    def working(self, scene: "AnyScene") -> Working: ...

    def query_working(self, scene: "AnyScene", X: Array) -> Working: ...

    def why(self, scene: "AnyScene", xy: Array) -> Answer: ...

    def predictions(self, scene: "AnyScene", rows: Rows) -> list[Any] | None: ...


@dataclass(frozen=True, eq=False)
class Scene(Generic[A, M]):
    """One step of a run, as seen in one view."""

    demo: DemoHooks
    fit: Fit[A]
    options: Options
    history: Steps[M]
    step: int
    model: M
    view: Viewport  # of the point canvas
    size: Size  # of the panel being drawn
    sizes: dict[str, Size]  # of every panel on show
    preview: bool  # during a gesture: draw roughly if that is faster
    finished: bool  # the run has reached its last step
    warm: bool  # the run is a preview, which began from an earlier model
    annotations: Annotations
    demo_of: Callable[[Algorithm[Any]], DemoHooks | None]  # for an ensemble's members
    selected: tuple[int, ...] = ()  # the ids of the points that a long table should show
    needs_words: bool = True  # a gesture's frame may borrow the last one's header and caption
    stand_in: Any = None  # another predictor, to be drawn in place of the step's own
    step_memos: Memos = field(default_factory=Memos)

    def at(self, step: int, model: Any) -> Self:
        return self.changed(step=step, model=model)

    def changed(self, **values: Any) -> Self:
        """A copy that remembers nothing of this step."""
        return replace(self, **values, step_memos=Memos())

    @property
    def fit_memos(self) -> Memos:
        return self.fit.fit_memos

    @property
    def algorithm(self) -> A:
        return self.fit.algorithm

    @property
    def data(self) -> Problem:
        return self.fit.data

    @property
    def last(self) -> M:
        """The newest step there is."""
        return self.history[len(self.history) - 1]

    @property
    def at_end(self) -> bool:
        return self.finished and self.step == len(self.history) - 1

    @property
    def intervention(self) -> Intervention | None:
        """The one that made this step, if any."""
        return self.fit.made_by.get(self.step)

    @property
    def predictor(self) -> Any:
        """What the shared pictures call `predict` on."""
        return _predictor(self) if self.stand_in is None else self.stand_in

    @property
    def automatic(self) -> dict[str, float]:
        """The numbers in use for settings that can be "auto", by the settings' names."""
        return dict(getattr(self.model, "automatic", {}))

    @property
    def task(self) -> Task:
        return self.algorithm.task

    def series(self, value: Callable[[M], float | None], most: int = 300) -> Array:
        """The curve of a number against the step, shape (n, 2), over the whole run."""
        pairs = [(step, value(model)) for step, model in self.history.sample(most)]
        return np.array(pairs, dtype=float)


AnyScene = Scene[Any, Any]


@per_step
def _predictor(scene: AnyScene) -> Any:
    return scene.demo.predictor(scene)
