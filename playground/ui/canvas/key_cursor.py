"""A cursor in a panel that keys steer. It acts as the mouse, so it can do all that one can."""

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPoint, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QApplication

from playground.engine.base import Array
from playground.ui.plots.hits import targets
from playground.ui.plots.ink import pen
from playground.ui.plots.plot_view import PlotView

Key, Kind = Qt.Key, QEvent.Type
Button = Qt.MouseButton
Modifier = Qt.KeyboardModifier
ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}
JUMPS = {Key.Key_BracketLeft: -1, Key.Key_BracketRight: 1}
STRIDE, FINE, PAN = 12.0, 1.0, 60.0  # in pixels
KEYS = """F6 goes to the next picture.
The arrows move the cursor, and with Shift by one pixel.
] and [ jump to the next and the previous point, handle or cell.
Enter clicks: with the Add tool, it places a point.
M picks up what is there, and M again puts it down. It also draws.
Delete removes the point that is there.
Ctrl with an arrow pans or scrolls."""


class KeyCursor:
    def __init__(self, view: PlotView) -> None:
        self._view = view
        self.at: Array | None = None
        self.shown = self.holding = False

    def show(self) -> Array:
        frame = self._view.frame
        if self.at is None:
            self.at = np.array(
                [frame.left + frame.view.width / 2, frame.top + frame.view.height / 2]
            )
        self.at, self.shown = np.clip(self.at, 1, np.subtract(self._view.pixels, 2)), True
        self._view.redraw()
        return self.at

    def hide(self) -> None:
        if self.holding:
            self._hold()
        if self.shown:
            self.shown = False
            self._view.redraw()

    def press(self, event: QKeyEvent) -> bool:
        """Whether the key was one of its own."""
        key, modifiers = Key(event.key()), event.modifiers()
        if key in ARROWS and modifiers & Modifier.ControlModifier:
            self._pan(np.array(ARROWS[key]))
        elif key in ARROWS:
            stride = FINE if modifiers & Modifier.ShiftModifier else STRIDE
            self._move(self.show() + stride * np.array(ARROWS[key]))
        elif key in JUMPS:
            self._jump(JUMPS[key])
        elif key == Key.Key_M or (self.holding and key in (Key.Key_Return, Key.Key_Enter)):
            self.show()
            self._hold()
        elif not self.shown:
            return False
        elif key in (Key.Key_Return, Key.Key_Enter):
            self._click(Button.LeftButton, modifiers & Modifier.ShiftModifier)
        elif key in (Key.Key_Delete, Key.Key_Backspace) and self._view.plot.of_data:
            self._click(Button.RightButton, Modifier.NoModifier)
        elif key == Key.Key_Escape:
            self.hide()
        else:
            return False
        return True

    def _send(
        self, kind: QEvent.Type, button: Button, held: Button, keys: Modifier = Modifier.NoModifier
    ) -> None:
        place = self._place()
        event = QMouseEvent(kind, place, self._view.mapToGlobal(place), button, held, keys)
        QApplication.sendEvent(self._view.viewport(), event)

    def _place(self) -> QPointF:
        at = self.at if self.at is not None else self.show()
        return QPointF(*(at * self._view.zoom).tolist())

    def _move(self, to: Array, held: Button = Button.NoButton) -> None:
        self.at = to
        self.show()
        self._send(Kind.MouseMove, Button.NoButton, Button.LeftButton if self.holding else held)

    def _hold(self) -> None:
        self.holding = not self.holding
        if self.holding:
            self._send(Kind.MouseButtonPress, Button.LeftButton, Button.LeftButton)
        else:
            self._send(Kind.MouseButtonRelease, Button.LeftButton, Button.NoButton)

    def _click(self, button: Button, keys: Modifier) -> None:
        if not self.holding:
            self._send(Kind.MouseButtonPress, button, button, keys)
            self._send(Kind.MouseButtonRelease, button, Button.NoButton, keys)

    def _jump(self, by: int) -> None:
        """To the next point, handle or cell, from left to right and around."""
        places, at = targets(self._view.plot, self._view.frame), self.show()
        if len(places):
            x, y = (by * (places - at)).T
            ahead = np.flatnonzero((x > 0) | ((x == 0) & (y > 0)))
            self._move(places[ahead[0 if by > 0 else -1] if len(ahead) else (by - 1) // 2])

    def _pan(self, way: Array) -> None:
        """The point canvas pans, and a table scrolls."""
        at = self.show()
        if self._view.plot.of_data and not self.holding:
            self._send(Kind.MouseButtonPress, Button.MiddleButton, Button.MiddleButton)
            self._move(at - PAN * way, Button.MiddleButton)
            self._send(Kind.MouseButtonRelease, Button.MiddleButton, Button.NoButton)
            self.at = at
        elif not self.holding:
            place, turn, phase = self._place(), QPoint(0, -120 * int(way[1])), Qt.ScrollPhase
            event = QWheelEvent(
                place, place, QPoint(), turn, Button.NoButton, Modifier.NoModifier,
                phase.NoScrollPhase, False,
            )  # fmt: skip
            QApplication.sendEvent(self._view.viewport(), event)

    def paint(self, painter: QPainter) -> None:
        if not self.shown or self.at is None:
            return
        (x, y), gap = self.at.tolist(), 3 if self.holding else 7
        arms = [
            QLineF(x + gap * a, y + gap * b, x + 16 * a, y + 16 * b) for a, b in ARROWS.values()
        ]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for role, width in (("paper", 5), ("accent", 2.5)):
            painter.setPen(pen(self._view.surface.color(role), width))
            painter.drawLines(arms)
