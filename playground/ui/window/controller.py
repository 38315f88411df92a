"""The window's state: the document with its undo, the view, and the newest figure.

A gesture makes a new document, the worker makes a figure of it, and the widgets show that.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from playground.data.dataset import Dataset
from playground.demos.spec import owner_of
from playground.document import changes
from playground.document.starts import with_typed_setting
from playground.document.state import Document, View, same
from playground.document.undo import Undo
from playground.engine.base import Array
from playground.engine.errors import InputError
from playground.figure.edits import Edit, GoToStep, Intervention
from playground.figure.marks import Rect
from playground.figure.panels import CANVAS, Answer, Figure, Panel, Plot, Report, Size
from playground.figure.sheets import CODE, WORKING
from playground.runner.comparison import tile_key
from playground.runner.drawing import ViewSpec
from playground.ui.window.framing import Framing
from playground.ui.window.worker_client import STOPPED, WorkerClient
from playground.ui.window.worker_link import WorkerLink

NO_ROWS = np.empty(0, dtype=int)
WORDS_MS = 120  # new words lay the window out again, and nobody reads at a drag's frame rate


class Controller(QObject):
    document_changed = Signal()
    view_changed = Signal()
    figure_changed = Signal()
    words_changed = Signal()  # the same, but during a gesture only now and then
    panels_changed = Signal(list)  # their keys
    reports_changed = Signal()
    answer_changed = Signal()
    selection_changed = Signal()
    requested = Signal()  # the picture is out of date
    complained = Signal(str)
    loaded = Signal()  # another document, not an edit of this one
    catalog_changed = Signal()  # a plug-in came or changed

    def __init__(
        self, document: Document, view: View, setup: Callable[[], None] | None = None
    ) -> None:
        super().__init__()
        self.undo, self.view = Undo(document), view
        self.figure, self.answer = Figure({}), Answer()
        self.panels: dict[str, Panel] = {}
        self.selection: Array = NO_ROWS
        self.steps = 0
        self.wants_reports = False  # for the numbers in a slide's text
        self.reports: tuple[Report, ...] = ()
        self.concealed: Callable[[Panel], Panel] | None = None  # while a slide's question is open
        self.revision, self.drawn_revision = 0, -1
        self._sizes: dict[str, Size] = {}
        self._scale, self.hand = 1.0, ""
        self._moving = False  # the view is being dragged or played
        self._pinned: int | None = None  # the step shown while a handle intervenes
        self._drawn_demo = ""  # the demo that `figure` is of
        self._resume_at: int | None = None
        self._framing = Framing(document.dataset)
        self._words_due = QTimer(self, singleShot=True, interval=WORDS_MS)
        self._words_due.timeout.connect(self.words_changed)
        self.figure_changed.connect(self._pass_on_words)
        self.link = WorkerLink(self, setup)
        self.worker = WorkerClient(self.link)
        self.worker.figure_drawn.connect(self._figure_drawn)
        self.worker.panels_drawn.connect(self._panels_drawn)
        self.worker.reported.connect(self._reported)
        self.worker.answered.connect(self._answered)
        self.worker.replaced.connect(self._worker_replaced)

    @property
    def settled(self) -> bool:
        """Whether every panel shows the present document and view, at full sharpness."""
        return self.worker.settled

    @property
    def document(self) -> Document:
        return self.undo.document

    @property
    def step(self) -> int:
        """Where the playhead is."""
        return self.steps - 1 if self.view.step is None else min(self.view.step, self.steps - 1)

    @property
    def in_motion(self) -> bool:
        """Whether a gesture is under way, or the view is being dragged or played."""
        return self.undo.in_gesture or self._moving

    @property
    def shows_other_demo(self) -> bool:
        """Until a new demo's first figure comes, the last one's handles and buttons are on show."""
        return self._drawn_demo != self.document.spec.demo

    @property
    def shows_working(self) -> bool:
        return WORKING in self._sizes

    # Changing the document

    def change(self, make: Callable[[Document], Document], reframe: bool = False) -> bool:
        """In a gesture, `make` is given the document as it was at the start."""
        before = self.document
        try:
            made = make(self.undo.before_gesture)
            self.undo.push(replace(made, colors=before.colors) if self.undo.in_gesture else made)
        except InputError as error:
            self.complained.emit(str(error))
            self.document_changed.emit()
            return False
        self._changed(before, reframe)
        return True

    def change_data(self, make: Callable[[Dataset], Dataset]) -> bool:
        def edited(document: Document) -> Document:
            data = document.dataset
            return document if data is None else replace(document, input=make(data))

        return self.change(edited)

    def apply(self, edit: Edit) -> None:
        if isinstance(edit, GoToStep):
            self.go_to(edit.step)
            return
        if isinstance(edit, Intervention):
            if self.view.step is not None:
                self.view = replace(self.view, step=edit.step)
            elif self.undo.in_gesture:
                self._pinned = edit.step
        self.change(lambda document: changes.apply(document, edit))

    def set_setting(self, path: str, value: Any) -> None:
        """A setting that resumes, changed in the middle of a run, takes effect from this step."""
        if not self.undo.in_gesture or self._resume_at is None:
            midway = self.view.step is not None or not self.figure.finished
            self._resume_at = self.figure.step + 1 if midway and self.figure.step else 0
        if self._resume_at and "." not in path and owner_of(self.document.spec, path)[1].resumes:
            edit = Intervention(self._resume_at, path, value)
            self.change(lambda document: changes.apply(document, edit))
        else:
            self.change(lambda document: with_typed_setting(document, path, value))

    def begin(self, hand: str = "") -> None:
        """`hand` is the key of the panel in which a handle is held, which then keeps up."""
        self._resume_at, self.hand = None, hand
        self.undo.begin()

    def end(self) -> None:
        if self.undo.in_gesture:
            self.undo.end()
            self._pinned, self.hand = None, ""
            self._keep_points_in_view(may_shrink=False)
            self._request()
            self.document_changed.emit()

    def step_history(self, steps: int) -> None:
        """−1 undoes and 1 redoes."""
        if not self.undo.in_gesture:
            before = self.document
            self.undo.move(steps)
            self._changed(before, reframe=False)

    def load(self, document: Document | Undo, view: View) -> None:
        self.undo, self.view = document if isinstance(document, Undo) else Undo(document), view
        self._pinned, self.hand, self._moving, self.steps = None, "", False, 0
        self.stop_asking()
        self.panels, self.reports, self.revision = {}, (), self.revision + 1
        self.worker.ignore_pending()
        self._framing = Framing(self.document.dataset)
        self.select(NO_ROWS)
        self.loaded.emit()
        self.document_changed.emit()
        self._request()

    def follow_catalog(self) -> None:
        """A worker that is still busy may be in the old code's endless loop."""
        before, stuck = self.document, not self.settled and self.link.started
        self.undo.rewrite(changes.after_reload)
        self.catalog_changed.emit()
        self._changed(before, reframe=False)
        if stuck:
            self.link.replace(retry=True)

    def conceal(self, concealed: Callable[[Panel], Panel] | None) -> None:
        self.concealed = concealed
        self.answer_changed.emit()

    def ask_for_reports(self, wanted: bool) -> None:
        if wanted != self.wants_reports:
            self.wants_reports = wanted
            self._request()

    def _changed(self, before: Document, reframe: bool) -> None:
        document = self.document
        if document is not before:
            self.revision += 1
        if (document.active, len(document.specs)) != (before.active, len(before.specs)):
            self.view = View(
                window=self.view.window, panels=self.view.panels * (len(before.specs) > 1)
            )
            self.panels = {
                tile_key(document, i): self.panels[key]
                for i in range(len(document.specs))
                if (key := tile_key(before, i)) in self.panels
                and len(document.specs) >= len(before.specs)
            }
            self.worker.ignore_pending()
        elif document.spec.demo != before.spec.demo:
            beside = self.view.beside if self.view.beside in (WORKING, CODE) else None
            self.view, self.panels = View(window=self.view.window, beside=beside), {}
            self.stop_asking()
            self._sizes = {CANVAS: self._sizes[CANVAS]} if CANVAS in self._sizes else {}
            self.worker.ignore_pending()
        if reframe or _needs_new_axes(before, document):
            self.view = replace(self.view, window=None)
            self.worker.ignore_pending()
            self.select(NO_ROWS)
        elif len(self.selection) and document.dataset is not None:
            self.select(np.intersect1d(self.selection, document.dataset.ids))
        self._keep_points_in_view()
        if document.spec.demo == before.spec.demo:
            self._request()
        self.document_changed.emit()
        if self.worker.sent_revision != self.revision:
            self._request()

    def _keep_points_in_view(self, may_shrink: bool = True) -> None:
        """The axes never move under the hand, so a gesture's points are taken in at its end."""
        data, window = self.document.dataset, self.view.window
        if data is None or window is None or self.undo.in_gesture:
            return
        wanted = self._framing.window(data, window, self.panels.get(CANVAS), may_shrink)
        if wanted is None:
            self.worker.ignore_pending()
        self.view = replace(self.view, window=wanted)

    def select(self, ids: Array) -> None:
        if len(ids) or len(self.selection):
            self.selection = ids
            self.selection_changed.emit()
            if self.shows_working:
                self._request()

    # Changing the view

    def set_view(self, moving: bool = False, **values: Any) -> None:
        self.view, self._moving = replace(self.view, **values), moving
        self.view_changed.emit()
        self._request()

    def go_to(self, step: int | None, moving: bool = False) -> None:
        at_end = step is None or (step >= self.steps - 1 and self.figure.finished)
        self.set_view(moving, step=None if at_end else max(0, min(step or 0, self.steps - 1)))

    def zoom(self, window: Rect | None, moving: bool = False) -> None:
        if window is None:
            self.worker.ignore_pending()
        self._framing = Framing(self.document.dataset)
        self.set_view(moving, window=window)

    def set_sizes(self, sizes: dict[str, Size], scale: float) -> None:
        if (sizes, scale) != (self._sizes, self._scale):
            self._sizes, self._scale = sizes, scale
            self._request()

    # Talking to the worker

    def _request(self) -> None:
        if not self._sizes:
            return
        step = self.view.step if self._pinned is None else self._pinned
        view_spec = ViewSpec(
            self._sizes, step, self.view.window, self._scale, self.hand, self.wants_reports
        )
        if self.shows_working:
            view_spec = replace(view_spec, selected=tuple(self.selection.tolist()))
        self.worker.draw(self.document, self.revision, view_spec, self.in_motion)
        self.requested.emit()

    def ask(self, key: str, xy: Array | None = None, element: int | None = None) -> None:
        if self.concealed and key == "why":
            self._answered(Answer())
        else:
            self.worker.ask(key, xy, element)

    def stop_asking(self) -> None:
        if self.worker.stop_asking():
            self._answered(Answer())

    def _answered(self, answer: Answer) -> None:
        self.answer = replace(answer, sentence="") if self.concealed else answer
        self.answer_changed.emit()

    def _reported(self, reports: tuple[Report, ...]) -> None:
        self.reports = reports
        self.reports_changed.emit()

    def _panels_drawn(self, panels: dict[str, Panel]) -> None:
        for key, panel in panels.items():
            # A view does not paint the very panel that it shows again.
            if not (self.in_motion and same(self.panels.get(key), panel)):
                self.panels[key] = panel
        self.panels_changed.emit(list(panels))

    def _figure_drawn(self, figure: Figure, revision: int) -> None:
        self.figure = figure
        self.drawn_revision, self._drawn_demo = revision, self.document.spec.demo
        self.panels.update(figure.panels)
        if figure.steps or figure.error:
            self.steps = figure.steps
        canvas = figure.panels.get(CANVAS)
        if self.view.window is None and isinstance(canvas, Plot) and canvas.of_data:
            self.view = replace(self.view, window=canvas.window)
            current = revision == self.revision
            self._framing = Framing(self.document.dataset if current else None)
            self._keep_points_in_view()
            if self.view.window != canvas.window:
                self._request()
        newest = revision == self.revision or self.undo.in_gesture
        if newest and figure.colors is not None and figure.colors != self.document.colors:
            self.undo.amend(replace(self.document, colors=figure.colors))
        if not figure.preview:
            self.worker.ask_again()
        self.panels_changed.emit(list(figure.panels))
        self.figure_changed.emit()

    def _pass_on_words(self) -> None:
        if not self.undo.in_gesture:
            self.words_changed.emit()
        elif not self._words_due.isActive():
            self._words_due.start()

    def _worker_replaced(self, retry: bool) -> None:
        if retry:
            self._request()
            return
        self.figure = Figure({}, error=STOPPED)
        self.panels[CANVAS] = replace(self.panels.get(CANVAS, Panel()), message=STOPPED)
        self.figure_changed.emit()
        self.panels_changed.emit([CANVAS])


def _needs_new_axes(before: Document, after: Document) -> bool:
    """Whether the points were swapped for others, or are seen another way, rather than edited."""
    old, new = before.dataset, after.dataset
    if old is None or new is None:
        return old is not new
    if (old.shown, old.projected) != (new.shown, new.projected):
        return True
    if new.projected and (old.features, old.standardize) != (new.features, new.standardize):
        return True
    if before.spec.demo != after.spec.demo:
        return not same(old.columns, new.columns)
    return old.origin.name != new.origin.name and len(new) > 0
