"""Layers, words, limits and sketches, through the real window."""

from collections import Counter

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QMenu

from playground.document.styling import plot_style, with_class_style
from playground.figure.colors import SHAPES
from playground.figure.formulas import readable
from playground.figure.panels import CANVAS
from playground.figure.style import Style
from playground.ui.canvas.words import WordsEditor
from playground.ui.plots.trim import legend_rects
from tests.driver import LEFT, mouse, press, wait
from tests.support import document, points

RIGHT = Qt.RightButton


def keys(user, panel=CANVAS):
    return {mark.key for mark in user.view(panel).plot.marks}


def choose(user, *path, button=None):
    """Click through the Figure menu, or a panel's own."""
    menu = button.menu() if button else user.window.figure_menu
    menu.popup(user.window.mapToGlobal(user.window.rect().center()))
    top = menu
    for title in path:
        entry = next(each for each in menu.actions() if each.text().startswith(title))
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(entry).center())
        if submenu := QMenu.menuInAction(entry):
            menu = submenu
            wait(menu.isVisible, 10)
    menu.close()
    top.close()
    return user.settle()


def editor(user, panel=CANVAS):
    return next((e for e in user.view(panel).findChildren(WordsEditor) if e.isVisible()), None)


def double_click(user, at, panel=CANVAS):
    user.click(at, panel)
    mouse(user.view(panel), QEvent.MouseButtonDblClick, at, LEFT, LEFT)
    user.release(at, panel)
    return editor(user, panel)


def filled(**texts):
    def fill(dialog):
        fields = {field.accessibleName(): field for field in dialog.findChildren(QLineEdit)}
        for name, text in texts.items():
            field = fields[name.replace("_", " ")]
            field.selectAll()
            QTest.keyClicks(field, text)

    return fill


def frame_dialog(user, reply):
    return user.answering(lambda: user.menu("Figure", "Title, axes"), reply)


def test_a_layer_is_switched_and_undone(user):
    user.open("svm")
    assert {"support", "margin 0"} <= keys(user)
    choose(user, "Layers", "Rings")
    assert "support" not in keys(user) and "margin 0" in keys(user)
    choose(user, "Clean")
    assert not {"mistakes", "test"} & keys(user) and not user.panel().stats
    user.key("Ctrl+Z").key("Ctrl+Z")
    assert {"support", "mistakes", "test"} <= keys(user) and user.document.style == Style()


def test_no_two_actions_share_a_key(user):
    actions = user.open("svm").window.findChildren(QAction)
    used = Counter(key.toString() for each in actions for key in each.shortcuts())
    assert not [key for key, times in used.items() if times > 1 and not key.isdigit()]


def test_a_small_panel_has_layers_of_its_own(user):
    user.open("svm", panels=["roc"])
    choose(user, "Figure", "Layers", "Area", button=user.view("roc").menu_button)
    assert "area" not in keys(user, "roc") and "curve" in keys(user, "roc")


def test_the_title_the_labels_and_the_legend_are_edited_in_place(user):
    user.open("svm")
    view, points = user.view(), len(user.data)
    area = view.plot_item.area
    user.type(double_click(user, (40, 18)), r"Margins at $\gamma = 1$")
    user.type(double_click(user, (area.center().x(), area.bottom() + 28)), "$x_1$")
    user.type(double_click(user, (12, area.center().y())), "height")
    entry = legend_rects(view.plot, view.pixels, view.margins, view.frame.top)[1][1].center()
    field = double_click(user, (entry.x(), entry.y()))
    assert field.text() == "B"
    user.type(field, "spam")
    plot = view.plot
    assert readable(plot.title) == r"Margins at $\gamma = 1$" != plot.title
    assert (readable(plot.x.label), plot.y.label) == ("$x_1$", "height")
    assert user.mark("legend 1").label == "spam" and len(user.data) == points
    user.key("K")
    assert "pin 0" in keys(user)


def test_a_malformed_formula_stays_in_its_field_until_escape(user, qtbot):
    user.open("knn")
    field = double_click(user, (40, 18))
    with qtbot.waitSignal(user.controller.complained) as complaint:
        user.type(field, r"$\frac{1$")
    assert "brace" in complaint.args[0] and editor(user).text() == r"$\frac{1$"
    QTest.keyClick(field, Qt.Key_Escape)
    assert editor(user) is None and user.document.style == Style()


def test_typed_limits_are_kept_until_they_are_freed(user):
    user.open("knn")
    frame_dialog(user, press("OK", filled(x_from="-2", x_to="3", y_from="-1.5", y_to="2")))
    user.wheel(user.at(0, 0), 2)
    user.drag(user.at(0, 0), user.at(1, 1), button=Qt.MiddleButton)
    user.key("Ctrl++")
    view = user.view().frame.view
    assert view.rect == (-2, -1.5, 3, 2)
    assert view.pixel[0] == pytest.approx(view.pixel[1], rel=0.01)
    assert user.key("F").view().frame.view.rect != view.rect
    assert user.key("Ctrl+Z").view().frame.view.rect == view.rect


def test_an_empty_range_is_refused_in_the_dialog(user):
    def reply(dialog):
        press("OK", filled(x_from="3", x_to="1"))(dialog)
        assert dialog.isVisible() and "lower limit first" in dialog.problem.text()
        press("Cancel")(dialog)

    assert frame_dialog(user.open("knn"), reply).document.style == Style()


def test_points_snap_to_the_grid(user):
    user.open("knn", "moons:n=6")
    frame_dialog(
        user, press("OK", filled(x_from="-3", x_to="3", y_from="-3", y_to="3", Grid_step="0.1"))
    )
    choose(user, "Layers", "Grid")
    user.click(user.at(-2.31, 2.72))
    assert user.data.positions()[-1].tolist() == [-2.3, 2.7]
    user.drag(user.at(-2.3, 2.7), user.at(0.68, -2.12))
    assert user.data.positions()[-1].tolist() == [0.7, -2.1] and len(user.data) == 7
    choose(user, "Layers", "Snap").click(user.at(2.34, 2.74))
    assert user.data.positions()[-1] == pytest.approx([2.34, 2.74])


def test_hidden_points_cannot_be_erased(user):
    user.open("knn")
    held_out, points = user.data.held_out.sum(), len(user.data)
    choose(user, "Clean").key("E").drag(user.at(-1, 0.3), user.at(2, 0.3))
    assert user.data.held_out.sum() == held_out and len(user.data) < points


def test_a_class_takes_a_color_and_a_shape_and_its_region_follows(user):
    user.open("knn")
    choose(user, "Colors", "A", "Color", "Green")
    choose(user, "Colors", "A", "Shape", "Star")
    train = user.mark("train")
    assert set(train.shape[train.color == 0]) == {SHAPES.index("star")}
    assert user.mark("legend 0").shape == "star"
    x, y = user.at(-0.8, 1.3).astype(int).tolist()
    region = user.view().grab().toImage().pixelColor(x, y)
    assert region.green() > region.blue() > region.red()


@pytest.mark.parametrize("presenting", [False, True])
def test_text_arrows_and_ink_are_added_moved_and_deleted(user, presenting):
    user.open("knn")
    if presenting:
        user.key("F5")
    points = user.data.positions()

    def sketches():
        return plot_style(user.document).sketches

    user.key("Shift+T").click(user.at(1.5, 1))
    user.type(editor(user), "an outlier, $x^*$")
    user.key("Shift+A").drag(user.at(-1, -0.5), user.at(0, -0.5))
    user.key("Shift+I").drag(user.at(0, 1), user.at(0.5, 1.2), user.at(0.5, 0.5)).key("Esc")
    assert [sketch.kind for sketch in sketches()] == ["text", "arrow", "ink"]
    assert user.window.presenter.on == presenting
    user.drag(user.at(1.5, 1), user.at(1.5, 0.5)).drag(user.at(0, -0.5), user.at(0, 0))
    assert np.allclose(sketches()[0].xy, [(1.5, 0.5)])
    assert np.allclose(user.mark("sketch 1").start, [(-1, -0.5)])
    assert np.allclose(user.mark("sketch 1").end, [(0, 0)])
    user.type(double_click(user, user.at(1.5, 0.5)), "typical")
    user.click(user.at(0.5, 0.8), button=RIGHT)
    assert [sketch.text for sketch in sketches()] == ["typical", ""]
    assert len(sketches()) + 1 == len(plot_style(user.key("Ctrl+Z").document).sketches)
    assert not plot_style(user.key("Shift+X").document).sketches
    assert np.array_equal(user.data.positions(), points)


def test_classes_past_the_palette_repeat_its_looks_in_the_toolbar(user):
    table = points(np.arange(50).reshape(25, 2), [f"c{row:02}" for row in range(25)])
    user.open(with_class_style(document("kmeans", table), 1, shape="star", color="#123456"))
    icons = [each.icon().pixmap(32).toImage() for each in user.window.toolbar.classes.actions()]
    assert len(icons) == 25 and icons[21] == icons[1] != icons[0]
