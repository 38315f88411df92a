"""A run, seen at one step and size, as a figure."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from playground.data.limits import MAX_CANVAS_POINTS, TooManyPoints
from playground.data.streams import stream
from playground.demos.catalog import demo_of
from playground.demos.core.declare import PanelInfo
from playground.demos.core.kinds.canvas import canvas_view, data_points, data_window, point_canvas
from playground.demos.core.kinds.cluster_colors import color_places
from playground.demos.core.scene import AnyScene, Scene
from playground.demos.shared.composition import Composition
from playground.demos.spec import all_settings, options_of, values_of
from playground.document.comparing import tile_names
from playground.document.state import Document
from playground.document.styling import choices_for
from playground.engine.base import Task
from playground.engine.errors import InputError
from playground.figure.edits import SetInput
from playground.figure.margins import is_large
from playground.figure.marks import Mark, Points, Rect
from playground.figure.panels import CANVAS, Button, Figure, Panel, Plot, Size
from playground.figure.styled import styled
from playground.figure.viewport import Viewport
from playground.runner.run import Run, SlowPanel, explain

USUAL_SIZE = (900, 600)


@dataclass(frozen=True)
class ViewSpec:
    """What is being looked at."""

    sizes: dict[str, Size]  # of the panels that are wanted, by key
    step: int | None = None
    window: Rect | None = None
    scale: float = 1.0
    hand: str = ""  # the panel in which a handle is being dragged
    reports: bool = False  # each model's report is wanted too, for a slide's numbers
    selected: tuple[int, ...] = ()  # the ids of the points that the working should show


class Drawing:
    """Errors become messages in the figure, unless `strict`, when they are raised.

    A gesture's frames take two things over from earlier ones. With `keeps_overlays`, those that
    were last drawn stay until they are drawn again. `words` is a figure that lends its header,
    caption and buttons.
    """

    def __init__(
        self,
        run: Run,
        document: Document,
        view_spec: ViewSpec,
        *,
        preview: bool = False,
        strict: bool = False,
        keeps_overlays: bool = False,
        words: Figure | None = None,
    ) -> None:
        self.keeps_overlays = keeps_overlays
        self._words = words
        self.run, self.view_spec, self.strict, self.preview = run, view_spec, strict, preview
        self.document, self.error = document, run.error
        self._composition: Composition | None = None
        self.size = view_spec.sizes.get(CANVAS, USUAL_SIZE)
        self.view = Viewport(0, 0, 1, 1, *self.size, view_spec.scale)
        self.choices = choices_for(document)
        if run.problem:
            self.window = view_spec.window or data_window(run.problem)
            self.view = canvas_view(
                run.problem, self.window, self.size, view_spec.scale, self.choices
            )
        if self.error is not None:
            if strict and len(document.specs) == 1:
                raise self.error
            return
        last = len(run.history) - 1
        step = last if view_spec.step is None else min(view_spec.step, last)
        self.infos = run.demo.panels(run.fit.algorithm.task)
        self.scene: AnyScene = Scene(
            run.demo, run.fit, options_of(document.spec), run.history, step,
            run.history[step], self.view, self.size, view_spec.sizes, preview, run.finished,
            run.warm, document.annotations, demo_of, view_spec.selected, words is None,
        )  # fmt: skip

    def figure(self) -> Figure:
        """The canvas and the words. The other panels follow from `panel` and `background`."""
        if self.error is None:
            try:
                return self._figure()
            except Exception as error:
                if self.strict:
                    raise
                self.error = error
        return self._failure(self.error)

    def _figure(self) -> Figure:
        scene, demo, problem = self.scene, self.run.demo, self.run.problem
        wanted = CANVAS in self.view_spec.sizes
        if wanted and problem and len(problem.xy) > MAX_CANVAS_POINTS:
            raise TooManyPoints("The canvas", MAX_CANVAS_POINTS, len(problem.xy))
        hidden, panels = self.document.hidden, {}
        words = self._words or Figure({})
        caption, buttons = words.caption, words.buttons
        if scene.needs_words and not hidden:
            caption, buttons = demo.caption(scene), demo.buttons(scene)
        if wanted or hidden:
            kept = self.run.overlays if self.keeps_overlays else {}
            layers = self._composition = Composition(demo, scene, kept)
            self.run.overlays = layers.overlays
            caption, buttons = layers.words("caption", caption), layers.words("buttons", buttons)
            panels[CANVAS] = self._canvas(layers)
        if hidden:
            return Figure(panels, caption, 0, 1, buttons, preview=self.preview)
        if self.choices.layers.preset == "points":
            caption = ""  # it would give the model away
        clusters = problem is not None and scene.task is Task.CLUSTER
        return Figure(
            panels, caption, scene.step, len(scene.history), buttons,
            advice="" if self.preview else self.advice(),
            finished=scene.finished,
            preview=self.preview,
            colors=color_places(scene) if clusters and scene.finished else None,
            automatic=self.automatic(),
        )  # fmt: skip

    def _canvas(self, layers: Composition) -> Panel:
        canvas = layers.canvas()
        notes = () if self.document.hidden else self.notes()
        if self._words and not canvas.stats:
            canvas = replace(canvas, stats=self._words.panels.get(CANVAS, canvas).stats)
        return self._finished(canvas, notes=(*notes, *canvas.notes))

    def _finished(self, canvas: Panel, **words: Any) -> Panel:
        if isinstance(canvas, Plot) and canvas.of_data:
            marks = canvas.marks if is_large(self.size) else map(_smaller, canvas.marks)
            words |= {"window": self.window, "marks": list(marks)}
        title = canvas.title or self.run.demo.title
        if len(self.document.specs) > 1:
            title = tile_names(self.document)[self.document.active]
        return styled(replace(canvas, title=title, **words), self.choices)

    def styled(self, key: str, panel: Panel | None) -> Panel | None:
        return panel and styled(panel, choices_for(self.document, key))

    def automatic(self) -> dict[str, float]:
        """What the demo worked out for each setting that applies and is left at "auto"."""
        declared, values = all_settings(self.run.demo), values_of(self.document.spec)
        return {
            name: float(value)
            for name, value in self.scene.automatic.items()
            if name in values and values[name] is None and declared[name].applies(values)
        }

    def advice(self) -> str:
        problem = self.run.problem
        return problem.advice if problem and self.run.demo.minds_scale else ""

    def notes(self) -> tuple[str, ...]:
        data, problem = self.run.document.input, self.run.problem
        given = (*(() if data is None else data.notes), *(problem.notes if problem else ()))
        return tuple(dict.fromkeys((*self.run.demo.notes(self.scene), *given)))

    def _failure(self, error: Exception) -> Figure:
        """The user's points, still there to be edited, under the message."""
        message, problem = explain(error), self.run.problem
        canvas, buttons = Panel(), []
        if problem and len(problem.xy) <= MAX_CANVAS_POINTS:
            canvas = point_canvas(problem, self.view, data_points(problem))
            canvas = replace(canvas, notes=problem.notes)
        if problem and isinstance(error, TooManyPoints):
            sample = problem.dataset.sample(error.limit, stream(self.run.document.seed, "sample"))
            label = f"Use a sample of {error.limit:,}"
            buttons.append(Button(label, "Keep this many rows, at random.", SetInput(sample)))
        infos = self.run.demo.panels(problem.task if problem else self.run.demo.task)
        panels = {
            key: Panel(title=infos[key].title) for key in self.view_spec.sizes if key in infos
        }
        panels[CANVAS] = self._finished(canvas, message=message)
        fault = not isinstance(error, InputError)
        return Figure(panels, buttons=tuple(buttons), error=message, fault=fault)

    def keys(self, slow: bool) -> list[str]:
        """The wanted panels that are background work, or those that are not."""
        infos = {} if self.error else self.infos
        return [key for key in self.view_spec.sizes if key in infos and infos[key].slow == slow]

    def guarded(self, info: PanelInfo, given: Any) -> Iterator[Panel | None]:
        """What a panel's method returns or yields, titled, with a message in place of an error."""
        if self.document.hidden:
            yield Panel(title=info.title, message="Hidden until the model is revealed.")
            return
        try:
            for drawn in info.draw(given) if info.slow else [info.draw(given)]:
                yield drawn and replace(drawn, title=drawn.title or info.title)
        except Exception as error:
            if self.strict and not isinstance(error, InputError):
                raise
            yield Panel(title=info.title, message=explain(error))

    def panel(self, key: str) -> Panel:
        (drawn,) = self.guarded(
            self.infos[key], replace(self.scene, size=self.view_spec.sizes[key])
        )
        return self.styled(key, drawn) or Panel()

    def slow_panel(self, key: str) -> Iterator[Panel | None]:
        """Its progress is kept with the run, so another look carries on where this one stopped."""
        size, last = self.view_spec.sizes[key], len(self.run.history) - 1
        step = self.scene.step if self.infos[key].each_step else last
        wanted = key, size, step, self.scene.options, self.document.hidden
        if wanted not in self.run.slow_panels:
            scene = replace(self.scene.at(step, self.run.history[step]), size=size)
            self.run.slow_panels[wanted] = SlowPanel(self.guarded(self.infos[key], scene))
        progress = self.run.slow_panels[wanted]
        yield self.styled(key, progress.panel)
        for drawn in progress.work:
            progress.panel = drawn or progress.panel
            yield self.styled(key, drawn)
        yield self.styled(key, progress.panel)  # an export may have taken the last steps meanwhile

    def slow_layers(self) -> Iterator[Panel | None]:
        """The canvas that `figure` drew, with one more layer each time, and None in between."""
        if (layers := self._composition) is None:
            return
        try:
            for added in layers.slow_layers():
                yield self._canvas(layers) if added else None
        except Exception as error:
            if self.strict:
                raise
            canvas = self._canvas(layers)
            yield replace(canvas, notes=(*canvas.notes, explain(error)))


def _smaller(mark: Mark) -> Mark:
    """For a canvas that is a tile, or has swapped places with a small panel."""
    return replace(mark, size=0.72 * mark.size) if isinstance(mark, Points) else mark


def finished_run(document: Document) -> Run:
    run = Run(document)
    run.advance(np.inf)
    return run
