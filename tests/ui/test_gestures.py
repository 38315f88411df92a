"""What is on show while the hand is still moving."""

from collections import Counter

import numpy as np
import pytest
from PIL import ImageQt
from PySide6.QtCore import QEvent

from playground.figure.frame import ranges
from playground.figure.panels import CANVAS
from playground.runner import panel_turns
from playground.runner.panel_turns import PanelTurns
from tests.driver import LEFT, NONE, mouse, wait
from tests.support import drawing


def move_and_wait(user, at):
    user.move(at)
    wait(lambda: user.controller.drawn_revision == user.controller.revision)


def canvases_during(user, act):
    """Every canvas that the worker sent."""
    seen = []

    def note(keys):
        if CANVAS in keys:
            seen.append(user.controller.panels[CANVAS])

    user.controller.panels_changed.connect(note)
    act()
    user.controller.panels_changed.disconnect(note)
    return seen


def test_overlays_stay_up_during_a_drag_and_are_then_drawn_again(user):
    user.open("lda", "moons:n=30", truth=True, wobble=True, influence=True)
    ghost, sizes, start = user.mark("wobble 0").xy, user.mark("train").size, user.on("train", 3)
    user.press(start)
    seen = canvases_during(user, lambda: [move_and_wait(user, start + 9 * n) for n in (1, 2, 3)])
    assert len(seen) >= 3
    for canvas in seen:
        assert {"truth", "wobble 0"} <= {mark.key for mark in canvas.marks}
        assert "true error" not in dict(canvas.stats)  # that was another fit's
    assert np.array_equal(user.mark("train").size, sizes)
    assert np.allclose(user.on("train", 3), start + 27)
    seen = canvases_during(user, lambda: (user.release(start + 27), user.settle()))
    assert all("wobble 0" in {mark.key for mark in canvas.marks} for canvas in seen)
    assert not np.array_equal(user.mark("wobble 0").xy, ghost, equal_nan=True)
    assert not np.array_equal(user.mark("train").size, sizes)
    assert "truth" not in {mark.key for mark in user.panel().marks}


def test_overlays_catch_up_while_a_slider_is_held_still(user):
    user.open("knn", "moons:n=60", truth=True)
    before, slider = user.stat("true error"), user.window.settings.form.controls["k"].slider
    far = slider.width() - 10, 8
    mouse(slider, QEvent.MouseButtonPress, (20, 8), LEFT, LEFT)
    mouse(slider, QEvent.MouseMove, far, NONE, LEFT)
    held = user.settle().stat("true error")
    mouse(slider, QEvent.MouseButtonRelease, far, LEFT)
    assert before != held == user.settle().stat("true error")


def test_the_words_are_those_of_the_fit_once_the_hand_rests(user):
    user.open("least-squares", "line:n=12")
    before, start = user.figure.caption, user.on("train", 5)
    user.press(start)
    seen = canvases_during(
        user, lambda: [move_and_wait(user, start - [0, n]) for n in range(1, 60)]
    )
    assert all("train RMSE" in dict(canvas.stats) for canvas in seen)
    assert before != user.settle().figure.caption == drawing(user.document).figure().caption
    user.release(start - [0, 59])


def test_each_quick_panel_gets_half_of_the_frames(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(panel_turns, "perf_counter", lambda: now[0])
    costs = {"a": 0.001, "b": 0.002, "c": 0.004, "costly": 0.1}
    turns, drawn = PanelTurns(), Counter()
    for _ in range(100):
        now[0] += 0.005
        for key in turns.due(list(costs), canvas_cost=0.005):
            began = now[0]
            now[0] += costs[key]
            turns.record(key, began)
            drawn[key] += 1
    assert all(50 <= drawn[key] <= 60 for key in "abc")
    assert 0 < drawn["costly"] * costs["costly"] < 0.25 * now[0]


def ink(view):
    image = view.grab().toImage()
    return np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3].astype(int)


def test_a_draft_looks_like_the_sharp_picture_and_none_outlasts_the_gesture(user):
    user.open("least-squares", "sine:n=30", degree=5)
    view, start = user.view(), user.on("train", 5)
    user.press(start)
    move_and_wait(user, start + 20)
    user.settle()
    assert view.surface.draft
    draft = ink(view)
    user.release(start + 20)
    user.settle()
    assert not any(each.surface.draft for each in user.window.stage.views.values())
    assert 0 < np.mean(np.abs(draft - ink(view)).max(axis=2) > 8) < 0.01


def test_a_small_panel_keeps_its_axes_through_a_small_change_and_fits_them_at_the_end(user):
    user.open("least-squares", "line:n=30", panels=["residuals"])
    view = user.view("residuals")
    row = np.abs(view.plot.marks[1].xy[:, 1]).argmax()
    before, start = view.frame.view.rect, user.on("train", row)
    user.press(start)
    move_and_wait(user, start + np.array([0, 0.5]))
    user.settle()
    assert ranges(view.plot) != before == view.frame.view.rect
    move_and_wait(user, start + np.array([0, 150]))
    user.settle()
    assert view.frame.view.rect == pytest.approx(ranges(view.plot))
    move_and_wait(user, start + np.array([0, 151]))
    user.release(start + np.array([0, 151]))
    user.settle()
    assert view.frame.view.rect == pytest.approx(ranges(view.plot))


def test_a_panel_is_renewed_in_a_drag_only_if_it_has_changed(user):
    user.open("knn", "blobs:n=40", panels=["confusion"], k=1)
    view, start = user.view("confusion"), user.on("train", 0)
    before = view.panel
    user.press(start)
    move_and_wait(user, start + 2)
    assert user.settle().view("confusion").panel is before
    user.release(start + 2)
    user.open("lda", "moons:n=40", panels=["confusion"])
    start, xy, shown = user.on("train", 0), user.data.positions(), set()
    user.press(start)
    for at in (user.at(*xy.max(axis=0)), user.at(*xy.min(axis=0)), start):
        move_and_wait(user, at)
        cells = user.settle().view("confusion").panel.cells
        assert cells == drawing(user.document, panels=["confusion"]).panel("confusion").cells
        shown.add(cells)
    user.release(start)
    assert len(shown) > 1


def test_a_panel_that_cannot_follow_a_drag_is_faded_until_it_is_drawn_again(user):
    def darkest(key):
        return ImageQt.fromqpixmap(user.view(key).viewport().grab()).convert("L").getextrema()[0]

    user.open("kmeans", panels=("cost", "silhouette"))
    before = darkest("cost"), darkest("silhouette")
    user.press(user.on("train"))
    user.move(user.at(0, 0))
    wait(lambda: user.figure.preview)
    during = darkest("cost"), darkest("silhouette")
    user.release(user.at(0, 0))
    user.settle()
    assert during[0] > before[0] + 80 and during[1] == pytest.approx(before[1], abs=10)
    assert (darkest("cost"), darkest("silhouette")) == pytest.approx(before, abs=10)
