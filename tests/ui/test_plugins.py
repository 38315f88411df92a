"""A student's own algorithm, in the window and on the command line."""

import json
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtTest import QTest
from sklearn.cluster import DBSCAN
from sklearn.linear_model import Ridge

from playground.cli.main import main
from playground.data.assets import ASSETS
from playground.demos.catalog import DEMOS
from playground.demos.plugins.demo import loaded, register
from playground.demos.plugins.source import read_plugin
from playground.document import files
from playground.document.state import View, same
from playground.engine import InputError
from playground.ui.window.plugins import watcher
from tests.driver import LEFT, enter, press, wait
from tests.support import ROOT, document, drawing, result

TEMPLATE = (ASSETS / "plugin_template.py").read_text(encoding="utf-8")
RIDGE = "from sklearn.linear_model import Ridge\nmodel = Ridge(alpha=2.0)\n"


@pytest.fixture(autouse=True)
def no_plugins_are_left():
    yield
    for plugin in loaded():
        del DEMOS[plugin.id]


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(TEMPLATE, encoding="utf-8")
    return path


@pytest.fixture
def student(user, file):
    user.open("svm", "moons:n=60").click(user.at(2, 1.3))
    user.answering(lambda: user.menu("File", "Load algorithm"), enter(file))
    wait(lambda: user.document.spec.demo == "plugin:mine")
    yield user.settle()
    user.open("svm").window.notice.hide()
    unwatch()


def unwatch():
    watcher().stop()
    watcher()._paths.clear()


def saved(user, file, text, until):
    """As many editors save: a new file takes the old one's place."""
    (new := file.with_suffix(".new")).write_text(text, encoding="utf-8")
    new.replace(file)
    wait(until, 60)
    return user


def test_the_template_gets_sliders_steps_panels_compare_and_cross_validation(student):
    assert len(student.data) == 61 and student.figure.steps == 12
    assert "within" in student.caption and {"roc", "confusion"} <= student.window.stage.views.keys()
    assert student.set("rounds", 3).figure.steps == 3
    student.menu("Evaluate", "Compare with", "k nearest")
    assert student.settle().result()["comparison"][0]["fold_scores"]
    student.menu("Demos", "Evaluation", "Cross-validation")
    assert student.settle().set("model", "plugin:mine").result()["model"]["mean_score"] > 0.6
    assert "plugin:mine" in student.window.demos.items


def test_mistakes_show_their_line_and_the_points_survive_them(student, file):
    data, notice = student.set("rate", 0.9).data, student.window.notice
    line = TEMPLATE.splitlines().index("        self.classes = np.unique(y)") + 1
    saved(
        student,
        file,
        TEMPLATE.replace("np.unique(y)", "np.unique(y"),
        lambda: "line" in notice.words.text(),
    )
    assert f"mine.py, line {line}: SyntaxError" in notice.words.text()
    saved(student, file, TEMPLATE.replace("np.unique(y)", "1 / 0"), lambda: student.figure.error)
    assert f"mine.py, line {line}: ZeroDivisionError" in student.settle().panel().message
    assert len(student.mark("train").xy) == 61 and not notice.isVisible()
    renamed = TEMPLATE.replace("rate", "speed")
    saved(student, file, renamed, lambda: "speed" in student.window.settings.form.controls)
    assert not student.settle().figure.error and same(student.data, data)
    assert not student.key("Ctrl+Z").figure.error


def test_an_endless_loop_is_stopped_by_the_button_or_by_mending_it(student, file):
    data, stop = student.data, student.window.stage.timeline.stop_button
    endless = TEMPLATE.replace("self.classes = np.unique(y)", "while True: pass")
    saved(student, file, endless, stop.isVisible)
    QTest.mouseClick(stop, LEFT)
    assert "stopped" in student.settle().panel().message and same(student.data, data)
    saved(student, file, endless + "\n", stop.isVisible)
    saved(
        student, file, TEMPLATE, lambda: student.controller.settled and student.figure.steps == 12
    )
    saved(student, file, "while True: pass", student.window.notice.isVisible)
    assert same(student.button("Stop loading").data, data)


def test_a_document_that_names_a_plugin_runs_nothing_until_its_file_is_picked(user, file, tmp_path):
    register(read_plugin(file))
    files.save(path := tmp_path / "theirs.playground", document("mine", "rings", rounds=4), View())
    del DEMOS["plugin:mine"]
    ran = tmp_path / "ran"
    file.write_text(f"{TEMPLATE}\nopen({str(ran)!r}, 'w').close()\n", encoding="utf-8")
    user.open("coin").answering(lambda: user.window.files.open(path), press("Cancel"))
    assert user.document.spec.demo == "coin"
    user.answering(lambda: user.window.files.open(path), press("Open without it"))
    assert (user.document.spec.demo, user.data.origin.name) == ("svm", "Rings")
    assert user.window.files.path is None, "saving would write over the plug-in's settings"
    assert main(["run", str(path)]) == 2 and not ran.exists()
    user.answering(lambda: user.window.files.open(path), press("Pick the file…"), enter(file))
    wait(lambda: user.document.spec.demo == "plugin:mine")
    assert ran.exists() and user.settle().figure.steps == 4
    user.open("svm")
    unwatch()


def test_scikit_learn_s_objects_get_sliders_and_give_their_own_results(file):
    file.write_text(RIDGE)
    register(read_plugin(file))
    seen = drawing(document("mine", "sine", alpha=30))
    X, y = seen.scene.data.train.X, seen.scene.data.train.y
    assert np.allclose(seen.scene.model.predict(X), Ridge(alpha=30).fit(X, y).predict(X))
    file.write_text("from sklearn.cluster import DBSCAN\nmodel = DBSCAN(eps=0.2)\n")
    register(read_plugin(file))
    X = drawing(document("mine", "moons")).scene.data.train.X
    assert (
        result("mine", "moons")["predictions"]["train"] == DBSCAN(eps=0.2).fit(X).labels_.tolist()
    )
    file.write_text("from sklearn.svm import SVC\nmodel = SVC()\n")
    register(read_plugin(file))
    ours, theirs = (result(demo, "moons")["metrics"]["train"]["auc"] for demo in ("svm", "mine"))
    assert theirs == pytest.approx(ours, abs=0.005)


def test_a_copy_of_one_of_the_engine_s_files_is_a_plugin(file):
    file.write_text((ROOT / "playground/engine/clustering/kmeans.py").read_text("utf-8"), "utf-8")
    register(read_plugin(file))
    assert result("mine", "blobs", k=4)["metrics"] == result("kmeans", "blobs", k=4)["metrics"]


@pytest.mark.parametrize(
    ("predict", "complaint"),
    [
        ("return [0]", "shape"),
        ("return X[:, 0]", "other than the classes"),
        ("raise SystemExit", "line 3: SystemExit"),
    ],
)
def test_wrong_results_are_named(file, predict, complaint):
    file.write_text(f"class A:\n def fit(self, X, y): pass\n def predict(self, X): {predict}\n")
    register(read_plugin(file))
    with pytest.raises(InputError, match=complaint):
        result("mine")


def test_the_command_line_runs_renders_and_writes_a_script(file, tmp_path, capsys):
    file.write_text(TEMPLATE.replace("self.classes =", "print('hello'); self.classes ="), "utf-8")
    assert main(["run", "--plugin", str(file), "iris", "--set", "rounds=30", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["demo"] == "plugin:mine" and found["metrics"]["train"]["accuracy"] > 0.9
    assert main(["render", "mine", "--plugin", str(file), "-o", str(tmp_path / "run.py")]) == 0
    assert str(tmp_path) not in (tmp_path / "run.py").read_text("utf-8")
    command = [sys.executable, tmp_path / "run.py"]
    assert "within" in subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
