"""Every plot is pyqtgraph's: its items, its ranges and ticks, and the words around it."""

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QPainter

from playground.engine import InputError
from playground.figure.colors import THEMES, Rgb
from playground.figure.frame import PlotFrame, plot_area
from playground.figure.marks import Image, Lines, Points
from playground.figure.panels import CANVAS, Axis, Figure, Plot
from playground.ui.plots.page import Page
from playground.ui.plots.plot_view import PlotView
from playground.ui.plots.trim import export_margins
from tests.driver import wait
from tests.support import points

SIZE = (600, 400)
XY = np.array([[0.0, 0.0], [1.0, 2.0]])
NOTES = ("A note that is long enough to need a second line when the panel is this narrow. " * 2,)


@pytest.fixture(scope="module")
def picture(qapp):
    made = PlotView()
    made.resize(*SIZE)
    made.show()
    yield made
    made.hide()


def colors(image):
    image = image.convertToFormat(QImage.Format_RGBA8888)
    shape = image.height(), image.width(), 4
    return np.frombuffer(image.constBits(), np.uint8).reshape(shape)[..., :3].astype(float)


def exported(plot, size=SIZE, scale=1.0):
    page = Page(size, {CANVAS: (0, 0, *size)}, THEMES["light"], scale)
    return colors(page.image(Figure({CANVAS: plot})))


def marked(picture, axis):
    """The ticks across, as places in the data with their words, and the axis's name."""
    picture.show_panel(Plot((), axis, Axis(range=(0, 1))), [])
    picture.grab()
    across, frame, image = (
        picture.plot_item.across,
        picture.frame,
        QImage(9, 9, QImage.Format_RGB32),
    )
    with QPainter(image) as painter:
        texts = across.generateDrawSpecs(painter)[2]
    places = [frame.to_data(frame.left + rect.center().x(), 0)[0] for rect, _, _ in texts]
    return dict(zip((text for _, _, text in texts), places, strict=True)), across.name


def test_each_view_holds_a_plot_item_whose_view_box_agrees_with_the_frame(user):
    user.open("svm")
    for key, view in user.window.stage.views.items():
        (plot_item,) = (item for item in view.scene().items() if isinstance(item, pg.PlotItem))
        box = plot_item.getViewBox()
        assert isinstance(view, pg.GraphicsView) and box.childGroup.childItems()
        assert plot_item.getAxis("left").isVisible() == (key != "confusion")
        place = box.mapViewToScene(QPointF(0.3, 0.6))
        assert (place.x(), place.y()) == pytest.approx(user.at(0.3, 0.6, key))


@pytest.mark.parametrize("size", [(600, 400), (260, 170), (300, 700)])
@pytest.mark.parametrize("notes", [(), NOTES])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"equal": True},
        {"axes": False, "equal": True, "y": Axis(range=(5, -1))},
        {"x": Axis("λ", (1e-3, 10), log=True), "y": Axis("loss", (-2500, 100))},
        {"x": Axis(range=(1e9, 1e9 + 1)), "y": Axis(ticks=((0, "a long name"), (1, "b")))},
    ],
)
def test_a_demo_knows_without_qt_what_the_view_box_will_show(picture, size, notes, options):
    plot = Plot([Points("a", XY, label="a")], notes=notes, **options)
    picture.resize(*size)
    picture.show_panel(plot, [])
    box, frame = picture.plot_item.box, PlotFrame.of(plot, size)
    area, seen = box.mapRectToScene(box.rect()).getRect(), picture.frame.view.rect
    picture.resize(*SIZE)
    assert area == (frame.left, frame.top, frame.view.width, frame.view.height)
    assert seen == pytest.approx(frame.view.rect, rel=1e-12, abs=1e-12)


def test_items_are_reused_by_key_and_stacked_in_order(picture):
    def shown(*marks):
        picture.show_panel(Plot(marks), [])
        return picture.plot_item.box.childGroup.childItems()

    line, dots = shown(Lines("line", XY), Points("dots", XY))
    assert shown(Points("dots", XY + 1), Lines("line", XY)) == [dots, line]
    first, second, image = shown(
        *(Points("dots", XY) for _ in "ab"), Image("line", XY.astype(int), (0, 0, 1, 1))
    )
    assert first is dots and second is not dots and isinstance(image, pg.ImageItem)


def test_an_image_has_its_colors_and_its_first_row_at_y0(picture):
    red_then_blue = Rgb(np.array([[[255, 0, 0]], [[0, 0, 255]]], np.uint8))
    for up in ((0, 2), (2, 0)):
        plot = Plot([Image("a", red_then_blue, (1, 0, 100, 2))], Axis(log=True), Axis(range=up))
        picture.show_panel(plot, [])
        x, y = picture.frame.to_pixels(np.array([[2, 0.5], [90, 1.5]])).astype(int).T
        for image in (colors(picture.grab().toImage()), exported(plot)):
            assert image[y, x].tolist() == [[255, 0, 0], [0, 0, 255]]


@pytest.mark.parametrize(
    ("axis", "name", "value"),
    [
        (Axis("x", (-1.1, 1.1)), "x", lambda n: n),
        (Axis("x", (1e7 - 10, 1e7 + 500)), "x − 1e7", lambda n: 1e7 + n),
        (Axis("x", (1e9 - 65, 1e9 + 65)), "x − 999,999,940", lambda n: 999_999_940 + n),
        (Axis("x", (0, 3e-9)), "x (× 1e−9)", lambda n: 1e-9 * n),
        (Axis("x", (0, 0.3), percent=True), "x, %", lambda n: n / 100),
        (Axis("x", (1e-7, 1e7), log=True), "x", lambda n: n),
        (Axis("x", (0.8, 30), log=True), "x", lambda n: n),
    ],
)
def test_ticks_stay_short_and_true(picture, axis, name, value):
    ticks, said = marked(picture, axis)
    assert said == name and 3 <= len(ticks) <= 9 and max(map(len, ticks)) <= 6
    for text, place in ticks.items():
        meant = value(float(text.replace("−", "-").replace(",", "")))
        assert place == pytest.approx(
            meant, rel=1e-12, abs=1e-9 * np.ptp(axis.range) * (not axis.log)
        )


def test_whole_named_and_nonnegative_ticks(picture):
    assert list(marked(picture, Axis(range=(-0.2, 2.2), whole=True))[0]) == ["0", "1", "2"]
    assert next(iter(marked(picture, Axis(range=(-5, 5), ticks_from=0))[0])) == "0"
    named = Axis(range=(-1, 2), ticks=((0, "<b>&"), (1, "no"), (7, "unseen")))
    assert marked(picture, named)[0] == pytest.approx({"<b>&": 0, "no": 1})


def with_legend(count):
    entries = [Points(f"legend {i}", np.empty((0, 2)), label=f"class {i}") for i in range(count)]
    return Plot(entries, Axis("x", (0, 1)), Axis("y", (0, 1)), notes=NOTES * 3)


def test_an_export_with_no_room_for_its_legend_is_refused(qapp):
    with pytest.raises(InputError, match="no room for a legend of 40 entries"):
        exported(with_legend(40), (280, 200))


@pytest.mark.parametrize(("size", "count"), [((600, 400), 40), ((280, 200), 6)])
def test_no_legend_or_note_is_drawn_on_the_plot(size, count, qapp):
    plot = with_legend(count)
    image = exported(plot, size)
    left, top, width, height = plot_area(plot, size, export_margins(plot, size, True))
    bottom, right = top + height, left + width
    assert height > size[1] / 5
    assert (image[top:bottom, left:right] == 255).all()
    assert image[top - 18 : top - 6].min() < 200 and image[bottom + 44 :].min() < 200


@pytest.mark.parametrize("zoom", [1, 2])
def test_an_export_has_the_screen_s_ink_in_its_axes_and_lines(picture, zoom):
    far = np.array([[0, 0], [300, 5], [500, 1]]) + 1e9
    plot = Plot([Lines("a", far, width=3, label="a")], Axis("x"), Axis("y"), notes=NOTES, title="T")
    picture.resize(SIZE[0] * zoom, SIZE[1] * zoom)
    picture.set_zoom(zoom)
    picture.show_panel(plot, [])
    screen, frame = colors(picture.grab().toImage()), picture.frame
    picture.set_zoom(1)
    picture.resize(*SIZE)
    assert np.abs(screen - exported(plot, scale=zoom)).mean() < 0.2
    row = screen[zoom * (frame.top + 3), zoom * (frame.left - 2) : zoom * (frame.left + 2)]
    assert np.count_nonzero(row.min(axis=1) < 250) == zoom


def test_tiles_are_linked_and_pan_together(user):
    user.open("svm", "moons:n=40").menu("Evaluate", "Compare with", "k nearest")
    first, second = user.settle().window.stage.large[:2]
    wait(lambda: second.plot_item.box.linkedView(pg.ViewBox.XAxis) is first.plot_item.box, 10)
    for view in (first, second):
        start, before = user.at(0, 0, view.key).round(), first.frame.view
        user.drag(start, start + np.array([30, -20]), panel=view.key, button=Qt.MiddleButton)
        moved = np.subtract(before.rect, first.frame.view.rect)[:2] / before.pixel
        assert moved == pytest.approx([30, 20], abs=1)
        assert second.frame.view.rect == pytest.approx(first.frame.view.rect, abs=before.pixel[0])


def test_a_note_that_comes_during_a_drag_waits_for_the_release(user):
    user.open("knn", points([[-1, -1], [-1, 1], [1, -1], [1, 1], [0, 0]], "AABBA"), k=5).key("E")
    before = user.view().frame
    assert not user.panel().notes
    user.press(user.at(0, 0))
    wait(lambda: user.panel().notes, 20)
    assert user.view().frame == before
    user.release(user.at(0, 0))
    assert user.settle().view().frame.view.height < before.view.height


def test_zooming_stops_while_the_numbers_have_digits(user):
    user.open("knn", points(np.array([[0, 0], [1, 1], [0, 1]]) + 1e9, "ABA"), k=1)
    for _ in range(12):
        user.turn_wheel(np.divide(user.view().pixels, 2), 5)
    view = user.settle().view().frame.view
    assert 0.01 < view.y1 - view.y0 < 0.1


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize(
    "ends", [(0, 0), (1e-300, 2e-300), (-1e308, 1e308), (1, np.inf), (5, 5 + 1e-11), (3, 3.01)]
)
def test_any_range_is_drawn(ends, log, qapp):
    line = Lines("a", np.column_stack([ends, ends]))
    for axis in (Axis("a", log=log), Axis("a", ends, log=log)):
        for plot in (Plot([line], axis, axis), Plot([line], axis, Axis(), equal=not log)):
            assert exported(plot, (280, 200)).min() < 200


def test_a_fault_in_painting_is_reported_and_does_not_reach_qt(user, monkeypatch):
    faults = []
    user.open("knn")
    with monkeypatch.context() as patch:
        patch.setattr("sys.excepthook", lambda kind, *_: faults.append(kind))
        patch.setattr("playground.ui.plots.items.clip", lambda *_: 1 / 0)
        user.view().viewport().grab()
    assert set(faults) == {ZeroDivisionError}
