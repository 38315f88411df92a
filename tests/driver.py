"""A user of the real window, who has only a mouse and a keyboard."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu, QProgressDialog, QPushButton

from playground.document.state import Document, View
from playground.figure.arrange import ELEMENTS
from playground.figure.marks import Boxes, Handles, Segments
from playground.figure.panels import CANVAS
from playground.runner.drawing import ViewSpec
from playground.runner.report import report
from playground.ui.plots.painters import handle_places, pixel_rects
from playground.ui.plots.plot_view import PlotView
from tests.support import document, mark

LEFT, NONE, PLAIN = Qt.LeftButton, Qt.NoButton, Qt.NoModifier


def wait(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the window never got there"
        QApplication.processEvents(QEventLoop.AllEvents, 5)
        QApplication.sendPostedEvents(None, QEvent.DeferredDelete)
        time.sleep(0.001)


def mouse(widget, kind, at, button=NONE, buttons=NONE, modifiers=PLAIN):
    place = QPointF(*map(float, at)) * getattr(widget, "zoom", 1)
    event = QMouseEvent(kind, place, widget.mapToGlobal(place), button, buttons, modifiers)
    QApplication.sendEvent(widget.viewport() if isinstance(widget, PlotView) else widget, event)


def press(label, then=None):
    """A reply to a dialog: press this button. `then` is given the dialog first."""

    def reply(dialog):
        if then:
            then(dialog)
        buttons = dialog.findChildren(QPushButton)
        button = next(b for b in buttons if b.text().replace("&", "") == label and b.isVisible())
        wait(button.isEnabled, 30)
        QTest.mouseClick(button, LEFT)

    return reply


def says(text):
    def check(dialog):
        assert text in dialog.text()

    return check


def enter(text):
    """A reply to a dialog that asks for a name or a file."""

    def reply(dialog):
        field = next(each for each in dialog.findChildren(QLineEdit) if each.isVisible())
        field.setText(str(text))
        dialog.accept()

    return reply


class User:
    """Places are pixels of a panel, from `at` or `on`. Each action waits for the picture."""

    def __init__(self, window):
        self.window, self.controller = window, window.controller

    def open(self, demo, data=None, panels=(), **settings):
        """A demo's id, or a whole document. `panels` are the small ones to show."""
        doc = demo if isinstance(demo, Document) else document(demo, data, **settings)
        self.controller.load(doc, View(panels=tuple(panels)))
        self.window.files.adopt(None)
        return self.settle()

    def settle(self):
        stage = self.window.stage
        for _ in range(3):
            QApplication.processEvents()
        wait(
            lambda: (
                self.controller.settled
                and (self.figure.halted or stage.views.keys() <= self.controller.panels.keys())
            )
        )
        assert not self.figure.fault, self.figure.error
        return self

    def answering(self, act, *replies):
        """Do `act`, and give each dialog that it opens to the next of `replies`."""
        waiting, errors, seen = list(replies), [], []

        def look():
            dialog = QApplication.activeModalWidget()
            if dialog is None or dialog in seen or isinstance(dialog, QProgressDialog):
                return
            seen.append(dialog)
            # From a timer of its own, so that this one can fire again for a dialog within.
            QTimer.singleShot(0, lambda: reply(dialog))

        def reply(dialog):
            try:
                waiting.pop(0)(dialog)
            except BaseException as error:
                errors.append(error)
                dialog.reject()

        timer = QTimer(interval=5)
        timer.timeout.connect(look)
        timer.start()
        try:
            act()
            wait(lambda: errors or not (waiting or QApplication.activeModalWidget()), 60)
        finally:
            timer.stop()
        if errors:
            raise errors[0]
        return self.settle()

    def menu(self, *path):
        """Trigger a menu entry, such as ("File", "Save")."""
        holder = self.window.menuBar()
        for title in path:
            entry = next(a for a in holder.actions() if a.text().replace("&", "").startswith(title))
            holder = QMenu.menuInAction(entry)  # with entry.menu(), old PySide deletes the menu
            if holder:
                holder.aboutToShow.emit()
        entry.trigger()

    def tidy(self):
        self.window.presenter.present.setChecked(False)
        self.window.lessons.discard()
        self.window.deck.open(None)
        self.window.stage.canvas.key_cursor.hide()
        self.window.files.adopt(None)
        self.controller.end()
        self.window.tools.choose("add")
        self.window.tools.level = 0

    # Looking

    @property
    def document(self):
        return self.controller.document

    @property
    def data(self):
        return self.document.input

    @property
    def figure(self):
        return self.controller.figure

    @property
    def caption(self):
        return self.window.stage.timeline.caption.text()

    def view(self, panel=CANVAS):
        return self.window.stage.views[panel]

    def panel(self, panel=CANVAS):
        return self.view(panel).panel

    def mark(self, key, panel=CANVAS):
        return mark(self.view(panel).plot, key)

    def stat(self, name, panel=CANVAS):
        return dict(self.panel(panel).stats)[name]

    def result(self):
        """The worker's own report of what the window shows."""
        replies = []
        self.controller.worker.call_done.connect(replies.append)
        self.controller.worker.call(ViewSpec({}, self.controller.view.step), report)
        wait(lambda: replies)
        self.controller.worker.call_done.disconnect(replies.append)
        assert not replies[0].error, replies[0].error
        return replies[0].result

    def screenshot(self, path):
        self.window.grab().save(str(path))

    def at(self, x, y, panel=CANVAS):
        """The pixel of a place in a panel's own coordinates."""
        return self.view(panel).frame.to_pixels(np.array([x, y]))[0]

    def on(self, key=ELEMENTS, index=0, panel=CANVAS):
        """The pixel of an element of a mark; by default of a table's cell, a picture or a node."""
        found, frame = self.mark(key, panel), self.view(panel).frame
        if isinstance(found, Handles):
            return handle_places(found, frame)[index]
        if isinstance(found, Boxes):
            return pixel_rects(frame, found.rects)[index].reshape(2, 2).mean(axis=0)
        if isinstance(found, Segments):
            return frame.to_pixels((found.start + found.end) / 2)[index]
        return frame.to_pixels(found.xy)[index]

    # Doing

    def press(self, at, panel=CANVAS, button=LEFT, modifiers=PLAIN):
        mouse(self.view(panel), QEvent.MouseButtonPress, at, button, button, modifiers)

    def move(self, at, panel=CANVAS, buttons=LEFT):
        mouse(self.view(panel), QEvent.MouseMove, at, NONE, buttons)

    def release(self, at, panel=CANVAS, button=LEFT):
        mouse(self.view(panel), QEvent.MouseButtonRelease, at, button)

    def click(self, at, panel=CANVAS, button=LEFT, modifiers=PLAIN):
        self.press(at, panel, button, modifiers)
        self.release(at, panel, button)
        return self.settle()

    def drag(self, start, *through, panel=CANVAS, button=LEFT, moves=4):
        self.press(start, panel, button)
        for a, b in zip((start, *through), through, strict=False):
            for place in np.linspace(a, b, moves + 1)[1:]:
                self.move(place, panel, button)
                QApplication.processEvents()
        self.release(through[-1], panel, button)
        return self.settle()

    def hover(self, at, panel=CANVAS):
        """The answer to pointing there."""
        QApplication.sendEvent(self.view(panel), QEvent(QEvent.Leave))
        before = self.controller.answer
        self.move(at, panel, NONE)
        wait(lambda: self.controller.answer is not before, 20)
        return self.controller.answer

    def why(self, at):
        return self.key("W").hover(at)

    def wheel(self, at, notches, panel=CANVAS):
        self.turn_wheel(at, notches, panel)
        return self.settle()

    def turn_wheel(self, at, notches, panel=CANVAS):
        place, turn = QPointF(*map(float, at)), QPoint(0, 120 * notches)
        view = self.view(panel)
        place *= view.zoom
        event = QWheelEvent(
            place, view.mapToGlobal(place), QPoint(), turn, NONE, PLAIN, Qt.NoScrollPhase, False
        )
        QApplication.sendEvent(view.viewport(), event)

    def key(self, keys):
        """Such as "Home", "." or "Ctrl+Z"."""
        self.window.activateWindow()
        wait(self.window.isActiveWindow, 10)
        self.window.stage.canvas.setFocus()
        QTest.keySequence(self.window.stage.canvas, QKeySequence(keys))
        return self.settle()

    def type(self, field, text):
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key_Delete)
        QTest.keyClicks(field, str(text))
        QTest.keyClick(field, Qt.Key_Return)
        return self.settle()

    def type_cell(self, index, text, panel=CANVAS):
        self.click(self.on(ELEMENTS, index, panel), panel)
        return self.type(self.view(panel).editor, text)

    def pick(self, box, value):
        """Choose from a drop-down list by the item's value."""
        row = box.findData(value)
        assert row >= 0, f"{value} is not offered"
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(row, 0))
        QTest.keyClick(box.view(), Qt.Key_Return)
        return self.settle()

    def set(self, name, value):
        """Through the setting's control in the form. A member's is "model.k" or "members.0.k"."""
        form, parts = self.window.settings.form, name.split(".")
        control = form.controls[parts.pop(0)]
        while hasattr(control, "forms"):
            index = int(parts.pop(0)) if parts and parts[0].isdigit() else 0
            control = (
                control.forms[index].controls[parts.pop(0)] if parts else control.pickers[index]
            )
        return self.use(control, value)

    def use(self, control, value):
        if hasattr(control, "field"):
            return self.type(control.field, value)
        if hasattr(control, "buttons"):
            QTest.mouseClick(control.buttons[value], LEFT)
        elif hasattr(control, "choices"):
            self.pick(control.box, value)
        elif control.box.isChecked() != value:
            QTest.mouseClick(control.box, LEFT, pos=QPoint(7, control.box.height() // 2))
        return self.settle()

    def button(self, label):
        def found():
            buttons = self.window.findChildren(QPushButton)
            return [b for b in buttons if b.text() == label and b.isVisible()]

        wait(found, 10)
        QTest.mouseClick(found()[0], LEFT)
        return self.settle()
