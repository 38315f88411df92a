"""The window asks before it loses anything."""

from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QFileOpenEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from playground.cli.arguments import parser
from playground.cli.show import show
from playground.course import lessons
from playground.course.lessons import Lesson, Slide
from playground.document import files
from playground.document.changes import choose_demo
from playground.document.opening import saved_in
from playground.document.state import View
from playground.ui.app import FinderFiles
from playground.ui.messages import tell
from tests.driver import enter, press, says, wait
from tests.support import document

LESSON = Lesson("Two", (Slide(document("svm"), View()), Slide(document("knn"), View())))


@pytest.fixture
def lecturer(user):
    """Has added a point to the first slide, and gone on to the second."""
    user.open("svm").window.lessons.open(LESSON)
    return user.settle().click(user.at(-1.3, 1.2)).key("Ctrl+PgDown")


def test_work_on_a_slide_that_was_left_is_asked_about_and_saved(lecturer, tmp_path):
    window, path = lecturer.window, tmp_path / "slide.playground"
    lecturer.answering(window.close, press("Cancel", says("on slide 1")))
    assert len(lecturer.key("Ctrl+PgUp").data) == 201 and window.isWindowModified()
    lecturer.answering(window.close, press("Cancel", says("Save your changes")))
    lecturer.key("Ctrl+PgDown").answering(window.lessons.leave, press("Save"), enter(path))
    assert len(saved_in(path)[0].input) == 201 and window.deck.lesson is None


def test_a_slide_s_recovery_file_has_even_its_shelved_points(lecturer):
    window = lecturer.key("Ctrl+PgUp").window
    window.demos.search.setText("coin")
    QTest.keyClick(window.demos.search, Qt.Key_Return)
    lecturer.settle().key("Ctrl+PgDown")
    path = window.deck.unsaved[0].recovery.path
    wait(lambda: not window.deck.unsaved[0].recovery.busy)
    assert len(files.loads(path.read_bytes())[0].shelved[0]) == 201
    lecturer.answering(window.lessons.leave, press("Don’t save"))
    assert not path.exists()


def test_paging_through_a_lesson_is_nothing_to_ask_about(user):
    user.open("svm").window.lessons.open(LESSON)
    user.settle().key("Ctrl+PgDown").key("Ctrl+PgUp")
    assert not user.window.deck.unsaved and not user.window.isWindowModified()


def test_a_table_is_not_saved_over_the_open_document(user, tmp_path):
    first, second, table = (tmp_path / n for n in ("a.playground", "b.playground", "t.csv"))
    table.write_text("a,b,kind\n1,2,x\n3,5,y\n")
    user.open("svm").answering(lambda: user.menu("File", "Save"), enter(first))
    user.answering(lambda: user.menu("File", "Open…"), enter(table), press("Open"))
    user.answering(lambda: user.menu("File", "Save"), enter(second))
    assert [len(saved_in(path)[0].input) for path in (first, second)] == [200, 2]


@pytest.mark.parametrize("suffix", [files.SUFFIX, lessons.SUFFIX])
def test_a_file_that_has_changed_is_replaced_only_on_request(suffix, user, tmp_path):
    path, window = tmp_path / f"a{suffix}", user.open("svm").window
    window.lessons.open(LESSON)
    save = window.files.save if suffix == files.SUFFIX else window.lessons.save
    user.settle().answering(save, enter(path))
    assert save()
    path.write_text("theirs")
    user.answering(save, press("Cancel", says("changed by another")))
    assert path.read_text() == "theirs"
    user.answering(save, press("Replace"))
    assert "ml-playground" in path.read_text()


def test_earlier_frames_are_replaced_only_on_request(user, tmp_path):
    for number in range(8):
        (tmp_path / f"fig-0{number}.png").write_text("old")

    def choose(dialog):
        user.pick(dialog.motion, "k")
        dialog.count.setValue(2)
        wait(lambda: not dialog.picture.pixmap().isNull() and not dialog._refresh.isActive())

    def ask(dialog):
        assert "“fig-00.png” to “fig-07.png”" in dialog.text()
        assert [path.read_text() for path in tmp_path.iterdir()] == ["old"] * 8

    replies = press("Save…", choose), enter(tmp_path / "fig.png"), press("Replace", ask)
    user.open("knn", "moons:n=40").answering(lambda: user.menu("File", "Export…"), *replies)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["fig-00.png", "fig-01.png"]


def test_drawn_points_are_set_aside_for_other_data(user):
    source = user.open("svm").click(user.at(-1.3, 1.2)).window.data.source
    assert len(user.pick(source, "iris").data) == 150
    assert user.pick(source, ":example").window.isWindowModified()
    assert len(user.pick(source, ":shelved:0").data) == 201


def test_ctrl_backspace_in_a_field_deletes_a_word(user):
    window = user.open("svm").key("F").window
    window.resize(1700, 900)  # wide enough for the demo list
    user.settle()
    for field in (window.demos.search, window.settings.form.controls["C"].field):
        before = field.text()
        field.setFocus()
        field.setText("one two")
        QTest.keyClick(window.windowHandle(), Qt.Key_Backspace, Qt.ControlModifier)
        assert field.text() == "one " and len(user.data) == 200
        field.setText(before)
    assert not len(user.key("Ctrl+Backspace").data)


def test_only_quit_and_about_move_to_the_application_menu(user):
    menus = [QMenu.menuInAction(each) for each in user.window.menuBar().actions()]
    entries = [
        a for menu in menus for a in menu.actions() if a.text() and not QMenu.menuInAction(a)
    ]
    moved = {a.text() for a in entries if a.menuRole() != QAction.MenuRole.NoRole}
    assert moved == {"Quit", "About ML Playground"}


def test_a_file_from_the_finder_waits_for_the_open_dialog(user, qapp):
    opened = []
    finder = FinderFiles(qapp, opened.append)

    def meanwhile(dialog):
        qapp.sendEvent(qapp, QFileOpenEvent("a.playground"))
        QTest.qWait(250)
        assert not opened

    try:
        user.open("svm").answering(lambda: tell(user.window, "?", ""), press("OK", meanwhile))
        wait(lambda: opened, 10)
    finally:
        qapp.removeEventFilter(finder)
    assert opened == [Path("a.playground")]


@pytest.mark.parametrize("name", ["damaged.playground", "absent.csv"])
def test_the_window_starts_on_a_file_that_cannot_be_opened(name, user, tmp_path, monkeypatch):
    (tmp_path / "damaged.playground").write_text("{")
    for target in ("gc.freeze", "signal.signal", "PySide6.QtWidgets.QApplication.exec"):
        monkeypatch.setattr(target, lambda *_: None)
    monkeypatch.setattr("playground.ui.files.recovery.Recovery.orphans", lambda _: ())
    windows = []

    def read(dialog):
        windows.append(dialog.parent())
        assert f"“{name}” could not be opened" in dialog.text() and windows[0].isVisible()

    arguments = parser(None).parse_args([str(tmp_path / name)])
    user.open("svm").answering(lambda: show(arguments), press("OK", read))
    assert windows[0].files.path is None and windows[0].close()


def test_a_cell_that_is_left_open_does_not_put_its_table_into_the_next_demo(user):
    user.open("matrix-factorization").click(user.on(index=1))
    editor = user.view().editor
    editor.setText("2")
    user.controller.change(lambda doc: choose_demo(doc, "regression-tree"))
    editor.editingFinished.emit()
    assert user.settle().view().editor is None
    assert files.loads(files.dumps(user.document, user.controller.view))[0].dataset is not None
