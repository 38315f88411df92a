"""The contracts and the failures, through a real window and its worker process."""

import os
import subprocess
import sys

import numpy as np
import pytest

from playground.demos.catalog import DEMOS
from playground.document import files
from playground.document.state import View, same
from playground.runner.drawing import ViewSpec
from playground.runner.history import History
from playground.runner.report import report
from playground.ui.window import worker_link
from playground.ui.window.window import Window
from tests.driver import User, wait
from tests.runner import extras
from tests.support import ROOT, document, result


@pytest.fixture(scope="module")
def own_window(qapp):
    extras.register()
    window = Window(document("bare"), View(), extras.register)
    window.resize(1280, 720)
    window.show()
    yield window
    window.files.adopt(None)
    window.close()
    del DEMOS["bare"], DEMOS["wrapper"]


@pytest.fixture
def user(own_window):
    return User(own_window)


def test_an_object_with_only_fit_and_predict_gets_the_canvas_and_the_panels(user):
    user.open("bare")
    assert user.caption == "No Qt."
    X, y = user.data.positions(), user.data.labels.values.astype(int)
    model = extras.NearestMean()
    model.fit(X, y)
    assert np.mean(user.mark("regions").class_at(X) == model.predict(X)) > 0.98
    assert user.stat("train") == f"{np.mean(model.predict(X) == y):.1%}"
    assert float(user.stat("AUC", "roc")) == pytest.approx(np.mean(model.predict(X) == y), abs=1e-3)


def test_a_spec_nested_in_a_setting_is_fitted_edited_and_saved(user):
    user.open("wrapper", "moons").set("model", "knn").set("model.k", 9)
    assert user.result()["predictions"] == result("knn", "moons", k=9)["predictions"]
    assert user.result()["settings"]["model"]["settings"]["k"] == 9
    reopened = files.loads(files.dumps(user.document, View()))[0]
    assert reopened.spec.settings["model"].settings["k"] == 9
    user.set("model", "least-squares")
    assert "rmse" in user.result()["metrics"]["train"]


def test_a_fault_is_a_message_over_the_points(user):
    data = user.open("wrapper").data
    with pytest.raises(AssertionError, match="ZeroDivisionError: on purpose"):
        user.set("trouble", "raise")
    assert "extras.py, line" in user.panel().message
    assert len(user.mark("train").xy) == 200 and user.data is data
    assert user.set("trouble", "none").caption == "No Qt."


def test_a_worker_that_dies_is_replaced(user):
    data = user.open("wrapper").data
    assert "stopped" in user.set("trouble", "die").panel().message
    assert user.set("trouble", "none").caption == "No Qt." and same(user.data, data)
    pid = user.controller.link.process.pid
    os.kill(pid, 9)
    wait(lambda: user.controller.link.process.pid != pid)
    assert user.settle().caption == "No Qt."


def test_a_worker_that_hangs_gives_way_to_newer_work(user, monkeypatch):
    pid = user.open("wrapper").controller.link.process.pid
    monkeypatch.setattr(worker_link, "IMPATIENT", 0.3)
    user.controller.set_setting("trouble", "hang")
    deadline = worker_link.monotonic() + 1
    wait(lambda: worker_link.monotonic() > deadline)
    assert user.set("trouble", "none").caption == "No Qt."
    assert user.controller.link.process.pid != pid


def test_dropped_steps_are_recomputed_under_their_own_numbers():
    def steps():
        return (np.full(1000, step) for step in range(1000))

    history = History(steps, budget=400_000)
    for model in steps():
        history.append(model)
    kept = history.sample(2000)
    assert len(history) == 1000 and sum(model.nbytes for _, model in kept) <= 410_000
    assert all(model[0] == step for step, model in kept)
    assert [history[step][0] for step in (333, 334, 332, 5, 999)] == [333, 334, 332, 5, 999]


def test_the_engine_and_the_catalog_load_neither_qt_nor_scipy():
    code = "import sys, playground.runner.worker; print({'PySide6', 'scipy'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"


def test_a_call_is_answered_before_any_picture_has_been_asked_for(qapp):
    """As when a lesson that starts with an exercise is named on the command line."""
    window, replies = Window(document("svm"), View()), []
    window.controller.worker.call_done.connect(replies.append)
    window.controller.worker.call(ViewSpec({}), report, document("knn"))
    wait(lambda: replies)
    window.close()
    assert window.controller.worker.sent_revision == -1
    assert replies[0].result == result("knn")
