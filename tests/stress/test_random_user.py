"""Seeded, aimless use of the real window. RANDOM_USER="SEED EVENTS" runs a longer bout."""

import json
import os
import sys
from dataclasses import replace
from functools import partial
from traceback import format_exc, format_exception

import numpy as np
import pytest

from playground.cli.main import main
from playground.course.claims import report_of
from playground.document import files, styling
from playground.document.query import without_stale_query
from playground.document.state import View, same
from playground.figure.style import Layers
from playground.runner.drawing import ViewSpec
from playground.runner.report import working_report
from playground.ui.window.window import Window
from playground.ui.window.worker_calls import WorkerCalls
from tests.driver import User, wait
from tests.stress.random_user import RandomUser
from tests.support import document

SEED, EVENTS = map(int, os.environ.get("RANDOM_USER", "0 200").split())
ROUND = 50 if EVENTS < 1000 else 100  # events between two comparisons with the command line
MOST_FAILURES = 30


@pytest.fixture
def aimless(qapp, tmp_path, monkeypatch):
    """With a window and preferences of its own, as it leaves both in any state."""
    monkeypatch.setenv("PLAYGROUND_HOME", str(tmp_path))
    window = Window(document("svm", "moons:n=30"), View())
    window.resize(1366, 738)
    window.show()
    (folder := tmp_path / "files").mkdir()
    yield (made := RandomUser(User(window).settle(), SEED, folder))
    made.stop()
    window.dark.setChecked(False)
    User(window).tidy()
    window.close()


def faults_in(controller):
    said = [controller.answer.sentence]
    for panel in controller.panels.values():
        said += [panel.message, *panel.notes]
    return [words for words in said if "has a fault" in words]


def is_blank(view):
    image, frame = view.grab().toImage(), view.frame
    pixels = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1)
    left, top = round(view.zoom * frame.left) + 2, round(view.zoom * frame.top) + 2
    width, height = (round(view.zoom * side) - 4 for side in (frame.view.width, frame.view.height))
    return len(np.unique(pixels[top : top + height, left : left + width])) == 1


def compare_with_the_command_line(user, path, capsys):
    files.save(path, user.document, user.controller.view)
    capsys.readouterr()
    status = main(["run", str(path), "--json", "--working"])
    printed, complaint = capsys.readouterr()
    if user.figure.error:
        assert status == 2 or "canvas" in user.figure.error, complaint
    else:
        assert status == 0, complaint
        wanted = json.loads(printed)
        query, working = wanted.pop("query", None), wanted.pop("working")
        assert user.result() == wanted
        ask = partial(
            WorkerCalls(user.controller.worker).run, ViewSpec({}, user.controller.view.step)
        )
        assert ask(working_report) == working
        # The window keeps a query that no longer suits the features, for it to be corrected.
        if without_stale_query(user.document).query:
            assert ask(partial(report_of, working=True))["query"] == query


def check_the_canvas_shows_something(user):
    """Only a message may stand for a picture, and not where there are points to draw."""
    canvas = user.key("F").window.stage.canvas
    if is_blank(canvas) and styling.layers_in(user.document, canvas.key) != Layers():
        user.controller.change(lambda document: styling.reset(document, canvas.key))
        user.settle()
    has_points = canvas.plot.of_data and len(user.document.dataset) > 0
    assert not is_blank(canvas) or (canvas.panel.message and not has_points)


def check_round(aimless, starts, path, capsys):
    user, controller = aimless.user, aimless.user.controller
    aimless.put_away()
    user.window.exercises.pane.leave()
    user.window.stage.timeline.pause()
    user.key("Esc").key("Esc")
    assert not controller.undo.in_gesture
    compare_with_the_command_line(user, path, capsys)
    check_the_canvas_shows_something(user)
    while controller.undo.can_undo:
        controller.step_history(-1)
    start = starts[controller.undo]
    # Where the clusters' colors lie is noted by each figure, and is no step.
    assert same(replace(user.document, colors=start.colors), start)


def test_aimless_use_never_faults_and_can_all_be_undone(aimless, tmp_path, capsys, monkeypatch):
    """It goes on after a round that fails, so that a long bout reports all that it finds."""
    user, controller, log = aimless.user, aimless.user.controller, aimless.log
    faults, failures, visited = [], [], set()
    starts = {controller.undo: user.document}
    monkeypatch.setattr(sys, "excepthook", lambda *error: faults.extend(format_exception(*error)))
    for signal in (controller.panels_changed, controller.answer_changed):
        signal.connect(lambda *_: faults.extend(faults_in(controller)))
    # A lesson's slide has a history of its own.
    controller.loaded.connect(lambda: starts.setdefault(controller.undo, user.document))
    while len(log) < EVENTS:
        end, path = min(len(log) + ROUND, EVENTS), tmp_path / "saved.playground"
        try:
            while len(log) < end and not faults:
                aimless.act()
                visited.add(user.document.spec.demo)
            assert not faults
            check_round(aimless, starts, path, capsys)
            assert not faults
            following = files.loads(path.read_bytes())
        except Exception:
            kept = tmp_path / f"failed-{len(log)}"
            failures.append("\n".join([str(kept), *log[-15:], "".join(faults) or format_exc()]))
            kept.with_suffix(".txt").write_text(failures[-1], encoding="utf-8")
            files.save(kept.with_suffix(files.SUFFIX), user.document, controller.view)
            assert len(failures) < MOST_FAILURES, "\n\n".join(failures)
            aimless.put_away()
            controller.end()
            following = document("svm", "moons:n=30"), View()
        user.window.lessons.discard()
        user.window.deck.open(None)
        starts.clear()
        faults.clear()
        controller.load(*following)
    wait(lambda: controller.settled)
    print(f"{len(log):,} events in {len(visited)} demos. Dialogs: {dict(aimless.dialogs)}")
    assert not failures + faults, "\n\n".join(failures + faults)
    assert len(visited) >= min(EVENTS // 40, len(user.window.demos.items)) // 2
