"""The canvas's room in a small window, and that nothing of ours covers its data."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QRect
from PySide6.QtGui import QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from playground.course.shipped import shipped_lesson
from playground.figure.marks import Points
from playground.figure.panels import Plot
from playground.ui.dividers import ACROSS, Splitter
from playground.ui.files.home import preferences
from tests.driver import LEFT, NONE, mouse
from tests.support import points

FOUR = points([[0, 0], [1, 3], [4, 1], [5, 4]], "AABB")


@pytest.fixture
def laptop(user):
    user.window.resize(1366, 738)
    return user


def plot_size(user, key="canvas"):
    return user.view(key).plot_item.box.size().toTuple()


def on_screen(widget, rect=None):
    rect = rect or widget.rect()
    return QRect(widget.mapToGlobal(rect.topLeft()), rect.size())


def assert_room(user):
    window = user.window
    least = (440, 440) if len(window.stage.arrangement.large) > 1 else (560, 480)
    assert window.size().toTuple() == (1366, 738)
    assert np.all(np.greater_equal(plot_size(user), least)), plot_size(user)
    assert window.chooser.isVisible() and window.settings.isVisible()
    assert window.stage.small[0].isVisible()


@pytest.mark.parametrize("demo", ["svm", "kmeans", "cart", "agglomerative", "least-squares"])
def test_the_plot_has_its_room_on_a_laptop(laptop, demo):
    assert_room(laptop.open(demo))


def test_the_plot_has_its_room_in_a_lesson(laptop):
    laptop.open("svm").window.lessons.open(shipped_lesson("tour"))
    assert_room(laptop.settle())
    assert_room(laptop.key("Ctrl+PgDown"))


def test_tiles_are_alike_and_keep_their_panels(laptop):
    laptop.open("knn", FOUR, k=1).key("C")
    assert plot_size(laptop) == pytest.approx(plot_size(laptop, "tile-1"), abs=1)
    assert np.all(np.greater_equal(plot_size(laptop), (440, 320)))
    assert all(view.isVisible() for view in laptop.window.stage.small)


@pytest.mark.parametrize("demo", ["svm", "cart", "coin"])
def test_everything_fits_in_1024_by_768(user, demo):
    window = user.window
    window.resize(1024, 738)
    user.open(demo).key("Ctrl+A")
    parts = [*window.stage.views.values(), window.stage.timeline, window.right, window.chooser]
    rects = [on_screen(part) for part in parts]
    assert window.size().toTuple() == (1024, 738) and all(part.isVisible() for part in parts)
    assert all(on_screen(window).contains(rect) for rect in rects)
    assert not any(a.intersects(b) for i, a in enumerate(rects) for b in rects[:i])
    assert window.toolbar.layout().minimumSize().width() <= window.toolbar.width()


def test_the_demo_list_is_a_column_or_a_chooser(laptop):
    window = laptop.open("svm").window
    assert not window.demos.isVisible()
    QTest.mouseClick(window.chooser, LEFT)
    tree, item = window.demos.tree, window.demos.items["perceptron"]
    tree.scrollToItem(item)
    assert tree.isVisible()
    QTest.mouseClick(tree.viewport(), LEFT, pos=tree.visualItemRect(item).center())
    assert laptop.settle().document.spec.demo == "perceptron" and not window.demos.isVisible()
    window.resize(1700, 900)
    assert laptop.settle().window.demos.isVisible() and not window.chooser.isVisible()


def test_a_divider_is_dragged_remembered_and_put_back(laptop):
    usual = laptop.open("svm", FOUR).view().width()
    divider = laptop.window.stage.panes.top.handle(1)
    try:
        mouse(divider, QEvent.MouseButtonPress, (2, 50), LEFT, LEFT)
        mouse(divider, QEvent.MouseMove, (-98, 50), NONE, LEFT)
        mouse(divider, QEvent.MouseButtonRelease, (2, 50), LEFT)
        assert laptop.settle().view().width() == usual - 100
        assert laptop.open("cart", FOUR).open("svm", FOUR).view().width() == usual - 100
        assert preferences().value("dividers/column").split()[0] == str(usual - 100)
    finally:
        mouse(divider, QEvent.MouseButtonDblClick, (2, 50), LEFT, LEFT)
    assert laptop.settle().view().width() == usual


@pytest.mark.parametrize("stored", ["wide", "0 0", "1 2 3", "-5 9", ["1", "2"]])
def test_a_damaged_preference_gives_the_usual_sizes(qtbot, stored):
    preferences().setValue("dividers/test", stored)
    split = Splitter(ACROSS, QWidget(), QWidget())
    qtbot.addWidget(split)
    split.resize(405, 100)
    split.share("test", lambda _: (3, 1))
    split.show()
    assert split.sizes() == [300, 100]


def test_any_panel_goes_beside_the_canvas(laptop):
    path = "View", "Panels", "Support vector machine", "Beside the canvas"
    laptop.open("svm").menu(*path, "Confusion matrix")
    assert laptop.settle().window.stage.arrangement.large == ("canvas", "confusion")
    assert_room(laptop)
    laptop.menu(*path, "Nothing")
    assert laptop.settle().window.stage.arrangement.large == ("canvas",)


def test_offers_selections_answers_and_errors_neither_cover_nor_move_the_plot(laptop):
    window, view = laptop.open("svm", FOUR).window, laptop.view()

    def area():
        return on_screen(view, view.plot_item.area.toRect())

    before = area()
    preferences().remove("toured")
    window.lessons.offer_tour()
    assert laptop.why(laptop.at(2, 2)).sentence and area() == before
    laptop.key("Ctrl+A")
    for part in (window.notice, window.selection_bar, window.stage.timeline.caption):
        assert part.isVisible() and not on_screen(part).intersects(before)
    assert area() == before
    laptop.key("Ctrl+Backspace")
    assert laptop.panel().message and area() == before
    inside = view.grab(view.plot_item.area.toRect().adjusted(4, 0, -4, -4)).toImage()
    assert len({inside.pixel(x, y) for x in range(0, 550, 3) for y in range(0, 470, 3)}) == 1
    assert not laptop.key("F5").window.notice.isVisible()


def test_a_cut_legend_or_note_is_whole_in_a_tooltip(laptop):
    view = laptop.open("svm", FOUR).window.stage.small[0]
    marks = [Points(f"p{i}", np.ones((1, 2)), label=f"<b>class {i}") for i in range(30)]

    def tip(y):
        at = QPoint(40, round(y))
        event = QHelpEvent(QEvent.ToolTip, at, view.mapToGlobal(at))
        QApplication.sendEvent(view.viewport(), event)
        return QToolTip.text()

    view.show_panel(Plot(marks, notes=("Very long. " * 60 + "The end.",)), [])
    assert "&lt;b&gt;class 29" in tip(view.plot_item.area.top() - 10)
    assert "The end." in tip(view.height() - 8)
    QToolTip.hideText()


def test_a_table_of_rules_gets_the_whole_corner(laptop):
    laptop.open("c45")
    assert laptop.view("rules").width() == laptop.view("tree").width()
