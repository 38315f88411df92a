"""The contract between a demo and the rest of the product."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, Generic, TypeVar

from playground.data.dataset import Dataset
from playground.data.input import Input
from playground.data.roles import suits
from playground.demos.core.declare import (
    Equivalent,
    Example,
    Explanation,
    PanelInfo,
    declared_panels,
)
from playground.demos.core.kinds import KINDS
from playground.demos.core.kinds.canvas import point_canvas
from playground.demos.core.layers import LayerInfo, declared_layers
from playground.demos.core.problem import Problem, Rows
from playground.demos.core.scene import Fit, Fitted, Scene
from playground.demos.core.step_panels import StepPanels
from playground.engine.base import Algorithm, Array, Task
from playground.engine.settings import Settings, settings_of
from playground.figure.edits import Intervention
from playground.figure.panels import CANVAS, Answer, Button, Panel, Stats
from playground.figure.working import Working

A = TypeVar("A", bound=Algorithm[Any])
M = TypeVar("M")


class Demo(Generic[A, M]):
    """An algorithm `A`, whose steps are models `M`, joined to its pictures.

    A demo holds no state. The algorithm's task picks the shared code in `kinds/`, which supplies
    the default for nearly every method here; a demo overrides what is its own. The canvas's marks
    come from methods marked with `@layer`, and small panels from those marked with `@panel`.
    """

    id: str
    title: str
    algorithm: type[A]
    explanation: Explanation
    example: Example | None = None  # None for a lab whose settings are its whole input
    options: type[Settings] = Settings  # view-only settings, which never cause a refit
    inputs: tuple[type[Input], ...] = ()  # what it takes besides a table of points
    suited_tables: tuple[str, ...] = ()  # built-in ones that suit it without a point canvas
    lab: bool = False  # listed as a lab even though its algorithm classifies, regresses or clusters
    first_panels: tuple[str, ...] = ()  # keys of the small panels that it opens with
    beside: str | None = None  # the key of a panel that is large, next to the canvas
    exports: str = CANVAS  # what the Export dialog offers first: a panel's key, or "all"
    blocky: bool = False  # its regions are rectangles, to be drawn with square corners
    minds_scale: bool = True  # features of very different spreads call for standardizing
    takes_all_columns: bool = False  # of a wide table by default, and not just the two shown
    other_task: tuple[tuple[str, str], ...] = ()  # settings that swap classifying and regressing
    warm_steps: int = 2  # a drag takes at least so many, of which the first is the old model
    omits: tuple[str, ...] = ()  # the layers of its kind that it does without
    moves: tuple[str, ...] = ()  # the names of the interventions that its handles make
    names_rows: int = 0  # it labels points by their names, if there are at most so many
    pace: float = 4.0  # steps a second at normal speed; a long run plays faster

    # What it takes

    @cached_property
    def task(self) -> Task:
        """With its default settings."""
        return self.algorithm().task

    @property
    def kind(self) -> str:
        return "lab" if self.lab else KINDS[self.task].name

    def suits(self, algorithm: A, data: Input) -> bool:
        if isinstance(data, Dataset):
            return suits(data, algorithm.task)
        return isinstance(data, self.inputs)

    def prepare(self, data: Problem, algorithm: A) -> None:
        """A chance to alter the rows before anything is fitted or drawn."""

    def choices(self, name: str, algorithm: A) -> dict[str, str]:
        """The values, with their labels, of one of its own settings that is `listed`."""
        return {}

    def panels(self, task: Task) -> dict[str, PanelInfo]:
        """All of its panels by key, those that it opens with first."""
        if task not in self._panels:
            kind = KINDS[task]
            found = declared_panels(kind) | declared_panels(self) | declared_panels(StepPanels())
            first = [*self.first_panels, *kind.first_panels, *declared_panels(self), *found]
            self._panels[task] = {key: found[key] for key in first if key in found}
        return self._panels[task]

    @cached_property
    def _panels(self) -> dict[Task, dict[str, PanelInfo]]:
        return {}

    def layers(self, task: Task) -> list[LayerInfo]:
        """Those of its kind that it neither replaces nor omits, and its own."""
        own = declared_layers(self)
        replaced = {*self.omits, *(info.name for info in own)}
        return [*(info for info in declared_layers(KINDS[task]) if info.name not in replaced), *own]

    # Running

    def run(self, fit: Fit[A], algorithm: A, start: M | None) -> Iterator[M]:
        """The algorithm's own loop. Override it to pass an input that is not a table."""
        arguments: dict[str, Any] = {"X": None, "rng": fit.rng("fit")}
        if fit.problem:
            arguments = fit.arguments(algorithm)
        if start is not None:
            arguments["start"] = start
        return algorithm.steps(**arguments)

    def intervene(self, fit: Fit[A], model: M, change: Intervention) -> M:
        """The model to carry on from after one of its `moves`. Needs `takes_start`."""
        raise NotImplementedError

    def steps(self, fit: Fit[A], warm: M | None = None) -> Iterator[M]:
        """The run, restarted at each intervention. A warm start is already past them all."""
        algorithm, start, made = fit.algorithm, warm, 0
        for change in fit.interventions:
            if warm is None:
                for model in islice(self.run(fit, algorithm, start), max(1, change.step - made)):
                    yield model
                    start, made = model, made + 1
                fit.made_by[made] = change
            if change.name in settings_of(self.algorithm):
                algorithm = replace(algorithm, **{change.name: change.value})
            elif warm is None and start is not None:
                start = self.intervene(fit, start, change)
        yield from self.run(fit, algorithm, start)

    def preview(
        self, fit: Fit[A], newest: Fitted[A, M], exact: Fitted[A, M] | None
    ) -> Callable[[], Iterator[M]] | None:
        """A quicker run for the time of a drag, which may give another answer; or None.

        `newest` is the last frame's fit, and `exact` the last that was no preview. Both have the
        same rows and classes, but points may have moved and settings changed. By default an
        algorithm that takes a start carries on from the last frame's model.
        """
        if fit.algorithm.takes_start and only_slid(fit.algorithm, newest.fit.algorithm):
            return lambda: self.steps(fit, newest.model)
        return None

    def predictor(self, scene: Scene[A, M]) -> Any:
        """The object that the shared pictures judge: the step's model, or a part of it."""
        return scene.model

    def scored_rows(self, scene: Scene[A, M]) -> tuple[Rows, Rows]:
        """The rows that the predictor was fitted to, and those that it is tested on."""
        return scene.data.train, scene.data.test

    # The canvas

    def canvas(self, scene: Scene[A, M]) -> Panel:
        """The large picture's frame. If it is a plot, the layers fill it."""
        stats = self.stats(scene) if scene.needs_words else ()
        return point_canvas(scene.data, scene.view, [], stats)

    def grid_scores(self, scene: Scene[A, M], xs: Array, ys: Array) -> Array | None:
        """The predictor's probabilities, or else scores, on a whole grid of canvas positions.

        Shape (len(ys), len(xs), its classes). Only for a model that can do this much faster
        than point by point; by default the regions are traced.
        """
        return None

    def stats(self, scene: Scene[A, M]) -> Stats:
        """The few numbers in the canvas's header."""
        return KINDS[scene.task].stats(scene)

    # Numbers, words and answers

    def working(self, scene: Scene[A, M]) -> Working:
        """This step's quantities and tables. The header, caption and report read them here."""
        return Working()

    def query_working(self, scene: Scene[A, M], X: Array) -> Working:
        """How the prediction for a row of the model's features, shape (1, D), comes about."""
        return Working()

    def caption(self, scene: Scene[A, M]) -> str:
        """One sentence about this step, with its own numbers."""
        raise NotImplementedError

    def notes(self, scene: Scene[A, M]) -> tuple[str, ...]:
        return tuple(getattr(scene.model, "notes", ()))

    def buttons(self, scene: Scene[A, M]) -> tuple[Button, ...]:
        return ()

    def why(self, scene: Scene[A, M], xy: Array) -> Answer:
        """What decided the prediction at a place on the canvas.

        Start from `super().why`, whose sentence states the prediction, and add the reason.
        """
        return KINDS[scene.task].why(scene, xy)

    def hover(self, scene: Scene[A, M], key: str, index: int) -> Answer:
        """The cursor is on element `index` of the mark, or table, grid or graph, called `key`.

        A table, grid or graph that is the canvas itself has the key `arrange.ELEMENTS`.
        """
        return KINDS[scene.task].hover(scene, key, index)

    def hover_canvas(self, scene: Scene[A, M], xy: Array, row_id: int | None) -> Answer:
        """The cursor is on the canvas, and perhaps on a point there or in another panel."""
        return KINDS[scene.task].hover_canvas(scene, xy, row_id)

    # Reports

    def report(self, scene: Scene[A, M]) -> dict[str, Any]:
        """The `model` of `playground run`, in the data's own units. Arrays are fine."""
        return {}

    def metrics(self, scene: Scene[A, M], rows: Rows | None) -> dict[str, Any]:
        """Scores on the training or the held-out rows. `rows` is None without a table."""
        return {} if rows is None else KINDS[scene.task].metrics(scene, rows)

    def predictions(self, scene: Scene[A, M], rows: Rows) -> list[Any] | None:
        """One for each row, as reports and CSV files give them; or None if it makes none."""
        return KINDS[scene.task].predictions(scene, rows)

    def predicts(self, task: Task) -> bool:
        """Whether it takes a file of new rows."""
        return task in (Task.CLASSIFY, Task.REGRESS, Task.CLUSTER)

    def equivalent(self, scene: Scene[A, M]) -> Equivalent | None:
        """The same fit in scikit-learn, where it has one for these settings."""
        return None


AnyDemo = Demo[Any, Any]


def only_slid(new: Algorithm[Any], old: Algorithm[Any]) -> bool:
    """Whether the settings differ only as a slider over real numbers makes them."""
    pairs = ((getattr(new, name), getattr(old, name)) for name in settings_of(type(new)))
    return all(a == b or isinstance(a, float) for a, b in pairs)
