from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from playground.course import lessons
from playground.course.exercises.marking import line_ends, point_names
from playground.course.exercises.shipped import shipped_exercise
from playground.document.state import View
from tests.driver import enter, press, wait
from tests.support import document, points

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def pane(user):
    user.open("svm")
    yield user.window.exercises.pane
    user.window.exercises.pane.leave()


def click(button):
    QTest.mouseClick(button, LEFT)
    QApplication.processEvents()


def pixel(pane, xy):
    QApplication.processEvents()
    return QPoint(*np.rint(pane.figure.frame.to_pixels(np.array([xy]))[0]).astype(int).tolist())


def verdict(pane):
    click(pane.check)
    return pane.boxes[0].verdict.text()


def test_answering_a_hint_another_variant_and_the_solution(user, pane):
    user.menu("Exercises", "Clustering", "One iteration")
    box, first = pane.boxes[0], pane.variant
    assert not user.window.stage.isVisible() and not box.answer.text()
    QTest.keyClicks(box.field, "99, 99")
    assert "Not right" in verdict(pane)
    click(box.hint_button)
    assert box.hint.isVisible()
    box.field.clear()
    QTest.keyClicks(box.field, "{:.2f}, {:.2f}".format(*first.answers[0]))
    assert "Right" in verdict(pane)
    click(pane.another)
    assert pane.variant.seed == 1 and pane.variant.answers != first.answers
    click(pane.solution)
    lines = {line.name: line.value for line in user.settle().panel("working").sections[0].lines}
    assert user.window.stage.isVisible() and lines["μ₁"] == pane.variant.answers[0]


def test_clicking_points_and_drawing_a_line(pane):
    pane.start(shipped_exercise("svm-support-vectors"))
    table = pane.variant.document.dataset
    for name in pane.variant.answers[0]:
        assert "Right" not in verdict(pane)
        at = pixel(pane, table.positions()[point_names(table).index(name)])
        QTest.mouseClick(pane.figure.viewport(), LEFT, pos=at)
    assert "Right" in verdict(pane)
    pane.start(shipped_exercise("svm-boundary"))
    start, end = line_ends(pane.variant.answers[0], pane.variant.document.dataset)
    QTest.mousePress(pane.figure.viewport(), LEFT, pos=pixel(pane, (3 * start + end) / 4))
    QTest.mouseMove(pane.figure.viewport(), pixel(pane, (start + 3 * end) / 4))
    QTest.mouseRelease(pane.figure.viewport(), LEFT)
    assert "Right" in verdict(pane)


def test_reaching_a_goal_on_the_canvas(user, pane):
    pane.start(shipped_exercise("dbscan-bridge"))
    user.settle()
    assert "not reached" in verdict(pane)
    user.click(user.at(*pane.variant.answers[0]["add"][0]))
    user.settle()
    assert "Right" in verdict(pane)


def test_a_lecturer_makes_an_exercise_and_sets_it_as_homework(user, pane, tmp_path):
    def tick(maker):
        (item,) = maker.quantities.findItems("SSE", Qt.MatchFlag.MatchExactly)
        item.setCheckState(Qt.CheckState.Checked)
        maker.varies.click()
        press("Add to the lesson")(maker)

    def choose(dialog):
        dialog.exercises.item(0).setCheckState(Qt.CheckState.Checked)
        dialog.count.setValue(2)
        dialog.format.setCurrentIndex(2)
        press("Save…")(dialog)

    user.open("least-squares", points([1, 2, 3, 4], [1.0, 2, 2, 5]))
    user.answering(lambda: user.menu("Exercises", "Make"), tick)
    wait(lambda: pane.variant, 20)
    assert pane.variant.answers == pytest.approx([1.8]) and not user.window.stage.isVisible()
    assert len(lessons.loads(lessons.dumps(user.window.deck.lesson)).exercises) == 1
    user.menu("Lesson", "Forward")
    assert pane.solved and user.window.stage.isVisible()
    path = tmp_path / "keys.csv"
    user.answering(lambda: user.menu("Exercises", "Homework"), choose, enter(str(path)))
    assert len(path.read_text().splitlines()) == 3


def test_a_slides_open_question_hides_the_scores_the_caption_and_why(user):
    slide = lessons.Slide(document("knn"), View(), question="How good?", answer="{test.accuracy:%}")
    user.window.deck.open(lessons.Lesson("L", (slide,)))
    user.settle().why(user.at(0, 0))
    assert not user.controller.answer.marks
    assert not user.view().panel.stats and "hidden" in user.caption
    click(user.window.slide.reveal)
    assert user.settle().view().panel.stats and "hidden" not in user.caption


def test_the_solution_of_an_exercise_just_made_asks_nothing_about_saving(user, pane, monkeypatch):
    def tick(maker):
        maker.quantities.item(0, 0).setCheckState(Qt.CheckState.Checked)
        press("Add to the lesson")(maker)

    user.open("least-squares", points([1, 2, 4, 5], [2.0, 3, 4, 7]))
    user.click(user.at(3, 5))
    assert user.settle().window.files.modified
    user.answering(lambda: user.menu("Exercises", "Make"), tick)
    wait(lambda: pane.variant, 20)
    monkeypatch.setattr(user.window.files, "may_discard", lambda: False)
    user.menu("Lesson", "Forward")
    assert pane.solved and len(user.data) == 5


def test_check_scrolls_to_the_first_wrong_answer(user, pane, request):
    request.addfinalizer(partial(user.window.resize, user.window.size()))
    user.window.resize(1366, 700)
    pane.start(shipped_exercise("information-gain"))
    for box, answer in zip(pane.boxes[:2], pane.variant.answers, strict=False):
        QTest.keyClicks(box.field, ", ".join(map(str, np.atleast_1d(answer))))
        click(box.hint_button)
    assert "commas" in pane.boxes[1].field.placeholderText()
    assert "Right" in verdict(pane)
    wait(lambda: not pane.boxes[2].verdict.visibleRegion().isEmpty(), 5)
    assert pane.boxes[0].parentWidget().y() < 0


@pytest.mark.parametrize("docked", [True, False])
def test_search_shows_during_an_exercise_and_a_chosen_demo_comes_into_view(
    user, pane, request, docked
):
    window, demos = user.window, user.window.demos
    request.addfinalizer(partial(window.folds[0].setChecked, window.folds[0].isChecked()))
    window.folds[0].setChecked(docked)
    pane.start(shipped_exercise("kmeans-step"))
    window.activateWindow()
    wait(window.isActiveWindow, 10)
    QTest.keyClick(pane.boxes[0].field, Qt.Key.Key_K, Qt.KeyboardModifier.ControlModifier)
    assert demos.search.isVisible() and pane.isVisible()
    item = demos.items["perceptron"]
    demos.tree.scrollToItem(item)
    QTest.mouseClick(demos.tree.viewport(), LEFT, pos=demos.tree.visualItemRect(item).center())
    assert user.settle().document.spec.demo == "perceptron" and window.stage.isVisible()
    assert demos.isVisible() == docked and not window.chooser.popup.isVisible()
