"""Every point is in view, unless the user zoomed past it, and the axes hold still in a drag."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from playground.document import files
from playground.figure.panels import CANVAS, Plot
from playground.runner.background import draw
from playground.runner.drawing import ViewSpec
from tests.driver import LEFT, mouse, wait
from tests.support import points

FOUR = points([[-1, -1], [-1, 1], [1, -1], [1, 1]], "AABB")


def axes(plot):
    return np.array([plot.x.range, plot.y.range])


def hidden_in(plot, data):
    (low, high), xy = axes(plot).T, data.positions()
    return data.ids[((xy < low) | (xy > high)).any(axis=1)].tolist()


def hidden(user):
    plots = [view.panel for view in user.window.stage.views.values()]
    plots = [plot for plot in plots if isinstance(plot, Plot) and plot.of_data]
    assert plots
    return [row for plot in plots for row in hidden_in(plot, user.data)]


def type_in_table(user, row, column, text):
    user.menu("Edit", "Table of points")
    table = user.window.points_table
    table.view.edit(table.model.index(row, column))
    editor = next(each for each in table.view.findChildren(QLineEdit) if each.isVisible())
    editor.setText(text)
    QTest.keyClick(editor, Qt.Key_Return)
    user.settle()
    table.close()
    assert user.settle().data.positions()[row, column] == float(text)


def test_clicked_points_stay_in_view_on_a_canvas_of_any_shape(user):
    start = axes(user.open("knn", FOUR).panel())
    for across in (0.02, 0.3, 0.98):
        for up in (0.03, 0.97):
            user.click(user.at(*(start[:, 0] + np.diff(start)[:, 0] * (across, up))))
    assert len(user.data) == 10 and np.allclose(axes(user.panel()), start)
    assert not hidden(user.key("F5")) and not hidden(user.key("Esc"))
    user.menu("Evaluate", "Compare with", "Logistic")
    assert len(user.settle().document.specs) == 2 and not hidden(user)
    user.key("Ctrl+Z").type(user.window.demos.search, "agglomerative")
    assert user.document.spec.demo == "agglomerative" and not hidden(user)
    size = user.window.size()
    user.window.resize(size.width() - 200, size.height() + 300)
    assert not hidden(user.settle())
    user.window.resize(size)
    document, view = files.loads(files.dumps(user.settle().document, user.controller.view))[:2]
    for shape in ((500, 500), (300, 900), (1600, 300)):
        exported = draw(document, ViewSpec({CANVAS: shape}, window=view.window))
        assert not hidden_in(exported.panels[CANVAS], user.data)


@pytest.mark.parametrize("column", [0, 1])
def test_a_far_point_that_is_typed_comes_into_view_and_undo_takes_the_axes_back(user, column):
    start = axes(user.open("knn", FOUR).panel())
    type_in_table(user, 3, column, "-250")
    assert not hidden(user)
    assert np.allclose(axes(user.key("Ctrl+Z").panel()), start)
    user.menu("Edit", "Redo")
    assert not hidden(user.settle())


def test_undo_brings_back_into_view_a_point_that_the_axes_were_fitted_without(user):
    user.open("knn", points([[0, 0], [1, 1], [0, 1], [40, 40]], "ABAB"))
    user.click(user.at(40, 40), button=Qt.RightButton).key("F")
    assert axes(user.panel()).max() < 10
    assert len(user.key("Ctrl+Z").data) == 4 and not hidden(user)


def test_points_that_were_zoomed_past_stay_out_of_view(user):
    zoomed = axes(user.open("knn", FOUR).wheel(user.at(1, 1), 5).wheel(user.at(1, 1), 3).panel())
    assert hidden(user) == [0, 1, 2]
    user.click(user.at(0.9, 0.9)).set("k", 1)
    assert np.allclose(axes(user.panel()), zoomed)
    type_in_table(user, 4, 0, "9")
    assert 4 not in hidden(user)


def test_a_generator_s_slider_moves_the_axes_only_when_it_is_let_go(user):
    start = axes(user.open("knn", "moons:noise=0.05").panel())
    slider = user.window.data.recipe.controls["noise"].slider
    end = (slider.width() - 8, 9)
    mouse(slider, QEvent.MouseButtonPress, (30, 9), LEFT, LEFT)
    mouse(slider, QEvent.MouseMove, end, buttons=LEFT)
    wait(lambda: user.controller.drawn_revision == user.controller.revision)
    assert hidden(user) and np.allclose(axes(user.panel()), start)
    mouse(slider, QEvent.MouseButtonRelease, end, LEFT)
    assert not hidden(user.settle())


def test_a_selection_dragged_over_the_edge_is_taken_in_on_release(user):
    start = axes(user.open("knn", FOUR).key("Ctrl+A").panel())
    user.press(user.at(1, -1))
    user.move(user.at(1, 0.5))
    wait(lambda: user.controller.drawn_revision == user.controller.revision)
    assert hidden(user) == [1, 3] and np.allclose(axes(user.panel()), start)
    user.release(user.at(1, 0.5))
    assert not hidden(user.settle())
