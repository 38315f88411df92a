"""The window without a mouse, with larger type, and for a screen reader."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QApplication, QComboBox, QLineEdit

from tests.driver import wait
from tests.support import points

FOUR = points([[0, 0], [1, 3], [4, 1], [5, 4]], "AABB")


def keys(user, *names):
    for name in names:
        user.key(name)
    return user


def test_points_are_placed_moved_and_removed_by_keys(user):
    keys(user.open("svm", FOUR), "F6", "2", "Up", "Up", "Return")
    placed = user.data.positions()[-1]
    assert len(user.data) == 5 and user.data.labels.values[-1] == 1
    assert np.allclose(user.at(*placed), user.view().key_cursor.at)
    start = user.at(4, 1)
    keys(user, "]", "M", "Right", "Shift+Down", "M")
    assert np.allclose(user.at(*user.data.positions()[2]) - start, [12, 1])
    assert np.array_equal(keys(user, "Ctrl+Z").data.positions()[2], [4, 1])
    assert keys(user, "]", "Del").data.ids.tolist() == [0, 1, 2, 4]


def test_keys_pan_ask_why_and_drag_a_handle_in_another_panel(user):
    left = user.open("knn", panels=["roc"]).view().frame.view.x0
    assert keys(user, "Ctrl+Right").view().frame.view.x0 > left
    keys(user, "W", "Left")
    wait(lambda: user.caption.startswith("Predicts"), 20)
    view = user.view("roc")
    for _ in range(list(user.window.stage.views).index("roc")):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key_F6)
    assert view.hasFocus()
    for key in (Qt.Key_BracketRight, Qt.Key_M, *[Qt.Key_Right] * 6, Qt.Key_M):
        QTest.keyClick(view, key)
    assert user.settle().document.spec.settings["threshold"] < 0.5


@pytest.mark.parametrize("demo", ["svm", "voting", "coin"])
def test_tab_reaches_every_control_and_each_has_a_name(user, demo):
    window, reached = user.open(demo).key("A").window, set()
    for _ in range(200):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key_Tab)
        reached.add(QApplication.focusWidget())
    kinds = (QAbstractButton, QAbstractSlider, QComboBox, QLineEdit)
    controls = [each for kind in kinds for each in window.findChildren(kind)]
    for each in controls:
        own = each.isVisible() and each.isEnabled() and each.focusPolicy() != Qt.NoFocus
        # Of a row of exclusive buttons, Tab goes to the chosen one and the arrows to the rest.
        if own and not (isinstance(each, QAbstractButton) and each.group()):
            assert each in reached, each.accessibleName()
            assert each.accessibleName() or each.text()
    assert set(window.stage.views.values()) <= reached


def test_text_size_grows_widgets_and_pictures_and_is_remembered(user):
    window = user.open("svm", FOUR).window
    keys(user, "Ctrl+]", "Ctrl+]")
    try:
        assert window.stage.timeline.caption.font().pixelSize() == 17
        assert user.view().zoom == 17 / 13 and window.preferences.value("text-size") == 130
        user.click(user.at(2, 2))
        assert np.allclose(user.data.positions()[-1], [2, 2], atol=0.02)
    finally:
        user.key("Ctrl+0")
    assert user.view().zoom == 1


def test_each_picture_describes_itself_with_its_numbers(user):
    said = user.open("svm", FOUR).view().accessibleDescription()
    assert said.startswith(
        "Support vector machine: 4 points on a plot of x2 against x1, with shaded"
    )
    assert "train 100.0%" in said
    assert (
        "true A: predicted A 2 TN, predicted B 0 FP"
        in user.view("confusion").accessibleDescription()
    )


def test_the_toolbar_comes_to_rest_when_large_text_leaves_it_short_of_room(user):
    """Showing its spare buttons only to measure them once resized it without end."""
    window = user.open("mean-shift", "blobs:n=20").window
    try:
        for _ in range(2):
            window.resize_text(1)
            window.resize(1024, 768)
            user.key("Ctrl+A")
            assert not any(button.isVisible() for button in window.toolbar.spare)
            user.key("Esc")
            assert all(button.isVisible() for button in window.toolbar.spare)
    finally:
        window.resize_text(0)
