"""Someone who uses the real window with no aim, and never waits for it.

Menus, shortcuts, controls and demos are found in the window, so new ones need no entry here.
"""

import random
import time
from collections import Counter
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QProgressDialog,
)
from shiboken6 import isValid

from playground.ui.canvas.key_cursor import targets
from playground.ui.plots.plot_view import PlotView
from tests.driver import LEFT, NONE, PLAIN, mouse, wait
from tests.stress.random_controls import SPARED, type_line, use_any_control, walk_menu
from tests.workbooks import npz

# A picture handles these itself, so they are no action's shortcuts. A and Esc lead back to drawing.
PICTURE_KEYS = "A A A Esc Esc Left Right Up Down Shift+Left [ ] Return M Del Ctrl+Right Ctrl+Down"
SIZES = ((1024, 768), (1366, 738), (1440, 900), (1700, 950))
PATIENCE = 1.0  # seconds, after which a long export is canceled
ACCEPTING = (QDialogButtonBox.AcceptRole, QDialogButtonBox.ActionRole, QDialogButtonBox.ApplyRole)


def write_tables(folder):
    """To train, test and predict on, with a name, a category and gaps."""
    rng = np.random.default_rng(0)
    rows = [
        f"n{row},{rng.normal(row % 2):.2f},{rng.integers(90) if row % 7 else ''},"
        f"{'abc'[row % 3]},{('no', 'yes')[row % 2]}"
        for row in range(45)
    ]
    header = "name,size,age,group,class"
    (folder / "train.csv").write_text("\n".join([header, *rows[:30]]))
    (folder / "test.csv").write_text("\n".join([header, *rows[30:]]))
    unlabeled = [line.rpartition(",")[0] for line in (header, *rows[35:])]
    (folder / "new.csv").write_text("\n".join(unlabeled))
    (folder / "arrays.npz").write_bytes(npz(X=rng.normal(size=(20, 3)), y=rng.normal(size=20)))


class RandomUser:
    def __init__(self, user, seed, folder):
        """Every file that it opens or saves is in `folder`."""
        self.user = user
        self.window = user.window
        self.rng = random.Random(seed)
        self.folder = folder
        self.log = []
        self.dialogs = Counter()
        self._answering = []
        self._replies = QTimer(self.window, interval=5)
        self._replies.timeout.connect(self._look_for_dialog)
        self._replies.start()
        self._acts = {
            self.click: 16, self.drag: 10, self.hover: 7, self.wheel: 3, self.key: 7,
            self.shortcut: 12, self.undo: 5, self.demo: 6, self.search: 2, self.menu: 14,
            self.control: 20, self.open_file: 1, self.resize: 0.5,
        }  # fmt: skip
        write_tables(folder)

    def stop(self):
        self._replies.stop()
        self.put_away()

    def act(self):
        (chosen,) = self.rng.choices(list(self._acts), list(self._acts.values()))
        if not self.window.isActiveWindow():
            self.window.activateWindow()
            wait(self.window.isActiveWindow, 10)
        before = self.other_windows()
        self._do(chosen)
        if isinstance(menu := QApplication.activePopupWidget(), QMenu):
            self._do(walk_menu, menu, self.rng)
        self._finish()
        for other in self.other_windows():
            if other not in before:
                self._explore(other)
                self._finish()
            if self.rng.random() < 0.5:
                other.close()

    def _do(self, act, *arguments):
        """It is logged first, since it may not return."""
        place = len(self.log)
        self.log.append(f"{self.user.document.spec.demo}: {act.__name__}")
        result = act(*arguments)
        self.log[place] += f" {result}"
        until = time.monotonic() + self.rng.choice((0, 0, 0, 0.005, 0.02))
        QApplication.processEvents()
        wait(lambda: time.monotonic() >= until)

    def _finish(self):
        wait(lambda: not QApplication.activeModalWidget(), 120)
        self._close_popups()

    def _close_popups(self):
        while popup := QApplication.activePopupWidget():
            popup.close()

    def other_windows(self):
        dialogs = self.window.findChildren(QDialog, options=Qt.FindDirectChildrenOnly)
        return [each for each in dialogs if each.isVisible() and not each.isModal()]

    def put_away(self):
        self._finish()
        for other in self.other_windows():
            other.close()

    # Dialogs

    def _look_for_dialog(self):
        dialog = QApplication.activeModalWidget()
        if dialog and dialog not in self._answering:
            self._answering.append(dialog)
            delay = 1000 * PATIENCE if isinstance(dialog, QProgressDialog) else 0
            # From a timer of its own, so that this one can fire again for a dialog within.
            QTimer.singleShot(round(delay), lambda: self._answer(dialog))

    def _answer(self, dialog):
        try:
            if not is_open(dialog):
                return
            if isinstance(dialog, QMessageBox):
                assert "has a fault" not in dialog.text(), dialog.text()
                self._do(self._press_one_of, dialog.buttons())
            elif isinstance(dialog, QFileDialog):
                self._do(self._choose_file, dialog)
            elif not isinstance(dialog, QProgressDialog):
                self._explore(dialog)
                self._accept(dialog)
        finally:
            if is_open(dialog):
                dialog.close()
            self._answering = [each for each in self._answering if each is not dialog]

    def _explore(self, dialog):
        self.dialogs[type(dialog).__name__] += 1
        dialog.activateWindow()
        for _ in range(self.rng.randint(1, 10)):
            if is_open(dialog) and QApplication.activeModalWidget() in (None, dialog):
                self._do(use_any_control, dialog, self.rng)
                self._close_popups()

    def _accept(self, dialog):
        if not is_open(dialog) or self.rng.random() < 0.2:
            return
        boxes = dialog.findChildren(QDialogButtonBox)
        buttons = [b for box in boxes for b in box.buttons() if box.buttonRole(b) in ACCEPTING]
        if not buttons:
            return
        until = time.monotonic() + PATIENCE
        self._do(self._press_one_of, buttons)
        wait(lambda: not is_open(dialog) or time.monotonic() > until)

    def _press_one_of(self, buttons):
        button = self.rng.choice(buttons)
        text = button.text()
        QTest.mouseClick(button, LEFT)
        return text

    def _choose_file(self, dialog):
        field = dialog.findChild(QLineEdit, "fileNameEdit")
        if dialog.acceptMode() == QFileDialog.AcceptSave:
            path = self.folder / Path(field.text()).name
        else:
            tables = [self.folder / name for name in ("train.csv", "test.csv", "new.csv")]
            path = self.rng.choice(self.rng.choice([tables, sorted(self.folder.iterdir())]))
        field.setText(str(path))
        dialog.accept()
        return path.name

    # The window

    def place(self):
        """In any picture, and half of the time on something there."""
        views = [view for view in self.window.findChildren(PlotView) if view.isVisible()]
        views = [view for view in views if view.window() is self.window]
        canvas = self.window.stage.canvas
        view = self.rng.choice([canvas, *views]) if canvas in views or not views else views[0]
        things = targets(view.plot, view.frame)
        if len(things) and self.rng.random() < 0.5:
            return view, things[self.rng.randrange(len(things))]
        return view, np.array([self.rng.random(), self.rng.random()]) * view.pixels

    def click(self, moves=0):
        view, at = self.place()
        if not view.isVisible():  # an exercise is in its place
            return self.control()
        rng, name = self.rng, view.accessibleName()
        button = rng.choice([LEFT] * 8 + [Qt.RightButton, Qt.MiddleButton])
        keys = rng.choice([PLAIN] * 5 + [Qt.ShiftModifier])
        mouse(view, QEvent.MouseButtonPress, at, button, button, keys)
        for _ in range(moves):
            at = at + np.array([rng.gauss(0, 40), rng.gauss(0, 40)])
            mouse(view, QEvent.MouseMove, at, NONE, button)
            QTest.qWait(rng.choice((0, 10)))
            if rng.random() < 0.04:
                name += f" with {rng.choice((self.key, self.shortcut))()}"
        mouse(view, QEvent.MouseButtonRelease, at, button)
        field = QApplication.focusWidget()
        if isinstance(field, QLineEdit) and view.isAncestorOf(field):
            type_line(field, rng)
        return name, button

    def drag(self):
        return self.click(self.rng.randint(1, 5))

    def hover(self):
        view, at = self.place()
        mouse(view, QEvent.MouseMove, at)
        return view.accessibleName()

    def wheel(self):
        key, view = self.rng.choice(list(self.window.stage.views.items()))
        self.user.turn_wheel(np.array(view.pixels) / 2, self.rng.choice((-3, -1, 1, 3)), key)
        return key

    def _press_keys(self, choices):
        keys = self.rng.choice(choices)
        view = QApplication.focusWidget()
        view = view if isinstance(view, PlotView) else self.window.stage.canvas
        view.setFocus()
        QTest.keySequence(view if view.isVisible() else self.window, QKeySequence(keys))
        return keys

    def key(self):
        return self._press_keys(PICTURE_KEYS.split())

    def shortcut(self):
        actions = [a for a in self.window.findChildren(QAction) if a.text() not in SPARED]
        return self._press_keys(sorted({a.shortcut().toString() for a in actions} - {""}))

    def undo(self):
        return self._press_keys(["Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z"])

    def open_file(self):
        return self._press_keys(["Ctrl+O"])

    def demo(self):
        self.window.search()
        self.window.demos.search.clear()
        name, item = self.rng.choice(list(self.window.demos.items.items()))
        tree = self.window.demos.tree
        tree.scrollToItem(item)
        QTest.mouseClick(tree.viewport(), LEFT, pos=tree.visualItemRect(item).center())
        return name

    def search(self):
        self.window.search()
        return type_line(self.window.demos.search, self.rng)

    def menu(self):
        return walk_menu(self.window.menuBar(), self.rng)

    def control(self):
        return use_any_control(self.rng.choice([self.window, *self.other_windows()]), self.rng)

    def resize(self):
        size = self.rng.choice(SIZES)
        self.window.resize(*size)
        return size


def is_open(dialog):
    return isValid(dialog) and dialog.isVisible()
