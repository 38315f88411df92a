"""Adding, moving and deleting text, arrows and ink, and opening words for editing, on any plot."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QObject, QRectF, Qt, Signal
from PySide6.QtGui import QCursor, QKeyEvent, QMouseEvent

from playground.document import styling
from playground.engine.base import Array
from playground.figure.contours import simplified
from playground.figure.formulas import with_formulas
from playground.figure.frame import PlotFrame
from playground.figure.panels import Plot
from playground.figure.style import ANNOTATIONS, MOST_VERTICES, Sketch
from playground.figure.styled import TEXT_SIZE, sketch_marks
from playground.ui.canvas.panel_view import PanelView
from playground.ui.canvas.tools import CanvasTools
from playground.ui.canvas.words import WordsEditor, text_words, words_at
from playground.ui.plots.hits import distances_to_segments
from playground.ui.plots.ink import text_width
from playground.ui.style import icon

Button, Cursor, Kind = Qt.MouseButton, Qt.CursorShape, QEvent.Type
# Given each position of a drag in pixels, the sketch as it then is, or None while it is too small.
Shaper = Callable[[Array], Sketch | None]
REACH, LEAST_DRAG = 5.0, 3.0  # in pixels


class Sketcher(QObject):
    """It sees each panel's mouse events first, and keeps those that are for a sketch or words."""

    changed = Signal()  # the mode

    def __init__(self, views: list[PanelView], tools: CanvasTools) -> None:
        super().__init__(tools)
        self._tools, self._controller = tools, tools.controller
        self._views: dict[QObject, PanelView] = {}
        self.mode = ""  # the kind of sketch that the next press begins, if any
        self._shaper: Shaper | None = None
        self._index: int | None = None  # of the sketch in the hand, unless it is new
        self._held: Sketch | None = None
        for view in views:
            self.watch(view)
        tools.changed.connect(lambda: self.choose(""))
        self._controller.loaded.connect(self._drop)

    def watch(self, view: PanelView) -> None:
        self._views[view.viewport()] = view
        view.installEventFilter(self)
        view.viewport().installEventFilter(self)

    def choose(self, mode: str) -> None:
        if mode != self.mode:
            self.mode = mode
            self._controller.stop_asking()
            self._tools.leave()
            for view in self._views.values():
                view.setCursor(self._cursor())
            self.changed.emit()

    def _cursor(self) -> QCursor:
        if self.mode == "ink":
            return QCursor(icon("pencil").pixmap(22, 22), 3, 19)
        shapes = {"text": Cursor.IBeamCursor, "arrow": Cursor.CrossCursor}
        return QCursor(shapes.get(self.mode, Cursor.ArrowCursor))

    def _drop(self) -> None:
        self._shaper = self._held = None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent):
            ends = event.type() == Kind.KeyPress and event.key() == Qt.Key.Key_Escape
            if ends and self.mode:
                self.choose("")
                return True
        if not isinstance(event, QMouseEvent) or watched not in self._views:
            return False
        view = self._views[watched]
        at = np.array(view.place(event))
        if self._shaper:
            self._carry_on(view, event, at, self._shaper)
            return True
        if self._controller.undo.in_gesture or self._tools.space_held:
            return False
        if event.type() == Kind.MouseMove:
            return not event.buttons() and self._hover(view, at)
        if event.type() == Kind.MouseButtonDblClick and event.button() == Button.LeftButton:
            return self._edit_words(view, at) or self._press(view, event.button(), at)
        return event.type() == Kind.MouseButtonPress and self._press(view, event.button(), at)

    def _sketches(self, view: PanelView) -> tuple[Sketch, ...]:
        return styling.plot_style(self._controller.document, view.key).sketches

    def _sketch_at(self, view: PanelView, at: Array) -> int | None:
        """The topmost. The brush and Why? work straight through sketches."""
        through = view.plot.of_data and self._tools.tool in ("brush", "why") and not self.mode
        if through or not view.plot.look.layers.get(ANNOTATIONS) or not view.frame.contains(*at):
            return None
        sketches = self._sketches(view)
        touched = [i for i, sketch in enumerate(sketches) if _touches(sketch, view.frame, at)]
        return max(touched, default=None)

    def _draws_at(self, view: PanelView, at: Array) -> bool:
        return bool(self.mode) and isinstance(view.panel, Plot) and view.frame.contains(*at)

    def _hover(self, view: PanelView, at: Array) -> bool:
        if self._draws_at(view, at):
            view.setCursor(self._cursor())
        elif self._sketch_at(view, at) is not None:
            view.setCursor(Cursor.SizeAllCursor)
        else:
            return False
        self._controller.stop_asking()
        return True

    def _edit_words(self, view: PanelView, at: Array) -> bool:
        found, index = words_at(view, *at.tolist()), self._sketch_at(view, at)
        if index is not None and (sketch := self._sketches(view)[index]).kind == "text":
            words = text_words(view.key, index, sketch.xy[0], sketch.text)
            found = words, _text_rect(sketch, view.frame)
        if found and view.plot.look.layers:
            WordsEditor(view, *found)
        return found is not None

    def _press(self, view: PanelView, button: Qt.MouseButton, at: Array) -> bool:
        if editors := [each for each in view.findChildren(WordsEditor) if each.isVisible()]:
            editors[0].keep()  # and the click that ends the typing adds no point
            return True
        key, frame, index = view.key, view.frame, self._sketch_at(view, at)
        left, draws = button == Button.LeftButton, self._draws_at(view, at)
        erases = left and view.plot.of_data and self._tools.tool == "erase" and not draws
        if index is not None and (erases or button == Button.RightButton):
            self._controller.change(
                lambda document: styling.with_sketch(document, key, None, index)
            )
        elif left and draws and self.mode == "text":
            self.choose("")
            words = text_words(key, None, _places(frame, at[None])[0])
            WordsEditor(view, words, QRectF(at[0] - 100, at[1], 200, 0))
        elif left and draws:
            self._shaper, self._index = (_ink if self.mode == "ink" else _arrow)(frame, at), None
        elif left and index is not None:
            self._shaper, self._index = _mover(self._sketches(view)[index], frame, at), index
        else:
            return draws and button == Button.RightButton  # a miss must not remove a point
        if self._shaper:
            view.setFocus()
        return True

    def _carry_on(self, view: PanelView, event: QMouseEvent, at: Array, shaper: Shaper) -> None:
        """The sketch follows the hand here, and the document gets it at the end, as one edit."""
        if event.type() == Kind.MouseMove:
            self._held = shaper(np.array(view.frame.clamp(*at))) or self._held
            if self._held:
                others = [m for m in view.plot.marks if m.key != f"sketch {self._index}"]
                view.plot_item.show_marks([*others, *sketch_marks([self._held])])
                view.redraw()
        elif event.type() == Kind.MouseButtonRelease and not event.buttons():
            held, key, index = self._held, view.key, self._index
            self._drop()
            if held and self.mode == "arrow":
                self.choose("")
            if held and not self._controller.change(
                lambda document: styling.with_sketch(document, key, held, index)
            ):
                view.renew()


def _places(frame: PlotFrame, pixels: Array) -> tuple[tuple[float, float], ...]:
    return tuple((x, y) for x, y in (frame.to_data(*each).tolist() for each in pixels))


def _text_rect(sketch: Sketch, frame: PlotFrame) -> QRectF:
    x, y = frame.to_pixels(np.array(sketch.xy))[0].tolist()
    width = text_width(with_formulas(sketch.text), TEXT_SIZE) + 6
    return QRectF(x - width / 2, y - 0.7 * TEXT_SIZE, width, 1.4 * TEXT_SIZE)


def _touches(sketch: Sketch, frame: PlotFrame, at: Array) -> bool:
    if sketch.kind == "text":
        return _text_rect(sketch, frame).contains(*at.tolist())
    pixels = frame.to_pixels(np.array(sketch.xy))
    return bool(distances_to_segments(pixels[:-1], pixels[1:], at).min() <= REACH)


def _arrow(frame: PlotFrame, start: Array) -> Shaper:
    def shaper(at: Array) -> Sketch | None:
        long_enough = np.hypot(*(at - start)) > LEAST_DRAG
        return Sketch("arrow", _places(frame, np.array([start, at]))) if long_enough else None

    return shaper


def _ink(frame: PlotFrame, start: Array) -> Shaper:
    path = [start]

    def shaper(at: Array) -> Sketch | None:
        if np.hypot(*(at - path[-1])) < LEAST_DRAG or len(path) == MOST_VERTICES:
            return None
        path.append(at)
        return Sketch("ink", _places(frame, simplified(np.array(path), 0.3)))

    return shaper


def _mover(sketch: Sketch, frame: PlotFrame, start: Array) -> Shaper:
    """An arrow that is held by an end moves only that end."""
    pixels = frame.to_pixels(np.array(sketch.xy))
    near = np.hypot(*(pixels - start).T) <= 2 * REACH
    moving = near if sketch.kind == "arrow" and near.sum() == 1 else np.ones(len(pixels), bool)

    def shaper(at: Array) -> Sketch | None:
        moved = pixels + moving[:, None] * (at - start)
        collapsed = sketch.kind == "arrow" and np.hypot(*(moved[1] - moved[0])) < LEAST_DRAG
        if collapsed or np.hypot(*(at - start)) < LEAST_DRAG:
            return None
        return replace(sketch, xy=_places(frame, moved))

    return shaper
