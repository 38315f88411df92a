"""Seeded, aimless use of the real window. RANDOM_USER="SEED EVENTS" runs a longer bout."""

import os
import random

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from playground.demos.catalog import DEMOS
from playground.document import files
from playground.document.changes import choose_demo
from playground.document.state import same
from playground.runner.report import report
from tests.support import drawing

SEED, EVENTS = map(int, os.environ.get("RANDOM_USER", "0 60").split())
KEYS = "A A A B S E W 1 2 3 N F , . Home End H J Del Ctrl+Z Ctrl+Z Ctrl+R Ctrl+A K C Shift+C T"


def act(user, rng):
    window, kind = user.window, rng.random()
    key, view = rng.choice(list(window.stage.views.items()))
    here, there = (np.array([rng.random(), rng.random()]) * view.pixels for _ in range(2))
    if kind < 0.1:
        demo = rng.choice(list(DEMOS))
        user.controller.change(lambda document: choose_demo(document, demo))
    elif kind < 0.13 and window.data.isVisible():
        window.data.choose(
            rng.choice(
                [n for n in window.data.sources() if n not in (":open", "digits", "titanic")]
            )
        )
    elif kind < 0.35:
        QTest.keySequence(window.stage.canvas, QKeySequence(rng.choice(KEYS.split())))
    elif kind < 0.48:
        controls = [c for c in window.settings.form.controls.values() if hasattr(c, "slider")]
        if controls := [c.slider for c in controls if c.slider.isVisible()]:
            slider = rng.choice(controls)
            slider.setValue(rng.randint(0, slider.maximum() // 2))
    elif kind < 0.6:
        user.move(here, key, Qt.NoButton)
    elif view.tile is None or view.frame.contains(*here):
        button = Qt.RightButton if kind < 0.65 and view.plot.of_data else Qt.LeftButton
        target = view
        QTest.mousePress(target, button, pos=QPoint(*here.astype(int).tolist()))
        if kind > 0.8:
            user.move((here + there) / 2, view.key, button)
        QTest.mouseRelease(target, button, pos=QPoint(*here.astype(int).tolist()))
    QApplication.processEvents()


def test_aimless_use_never_faults_and_can_all_be_undone(user):
    start, rng = user.open("svm", "moons:n=30").key("A").document, random.Random(SEED)
    for event in range(1, EVENTS + 1):
        act(user, rng)
        if event % 30 == 0 and not user.settle().figure.error:
            saved, view = files.loads(files.dumps(user.document, user.controller.view))
            assert user.result() == report(drawing(saved, view.step))
            assert user.panel().title and not any(
                "fault" in p.message for p in user.controller.panels.values()
            )
    while user.controller.undo.can_undo:
        user.controller.step_history(-1)
    assert same(user.settle().document, start)
