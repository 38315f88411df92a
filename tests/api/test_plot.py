"""`playground.plot`."""

import base64
import io
import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from jupyter_client import KernelManager
from PIL import Image
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import playground
from playground import engine
from playground.cli.main import main
from playground.demos.catalog import DEMOS
from playground.engine.errors import InputError
from tests.support import ROOT, document, drawing

X = np.random.default_rng(0).normal(size=(40, 3))
y = np.where(X[:, 0] * X[:, 2] > 0, "in", "out")
COLUMNS = {f"x{place + 1}": X[:, place] for place in range(3)}


@pytest.fixture(autouse=True)
def catalog_as_it_was():
    before = set(DEMOS)
    yield
    for name in set(DEMOS) - before:
        del DEMOS[name]


@pytest.mark.parametrize(
    "given",
    [
        (X, y),
        (X.tolist(), y.tolist()),
        (pd.DataFrame(COLUMNS), pd.Series(y, dtype="category")),
        (pl.DataFrame(COLUMNS), pl.Series(y)),
        (COLUMNS, y),
    ],
    ids=["arrays", "lists", "pandas", "polars", "dict"],
)
def test_every_kind_of_table_gives_the_same_fit_on_all_its_columns(given):
    report = playground.plot("knn", *given, k=3).report
    assert report["features"] == list(COLUMNS)
    assert report["predictions"]["train"] == KNeighborsClassifier(3).fit(X, y).predict(X).tolist()
    assert X.flags.writeable


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_gaps_in_a_frame_are_gaps(frame):
    table = frame({"a": [1, 2, None, 4, 5], "b": [1, 3, 2, 5, 4], "kind": [*"xxy", None, "y"]})
    report = playground.plot("knn", table, "kind", k=1).report
    assert report["rows"]["train"] == 3 and report["model"]["classes"] == ["x", "y"]


def test_held_out_rows_can_be_in_memory():
    report = playground.plot("knn", X[:30], y[:30], k=1, test=(X[30:], y[30:])).report
    expected = KNeighborsClassifier(1).fit(X[:30], y[:30]).score(X[30:], y[30:])
    assert report["metrics"]["test"]["accuracy"] == pytest.approx(expected)


def test_an_estimator_is_fitted_as_a_copy_and_leaves_the_generators_alone(tmp_path):
    model, state = make_pipeline(StandardScaler(), SVC(gamma=1.0)), np.random.get_state()[1].copy()
    figure = playground.plot(model, X, y, svc__gamma=2.0)
    figure.save(tmp_path / "own.png")
    assert not hasattr(model[-1], "support_") and (np.random.get_state()[1] == state).all()
    expected = model.set_params(svc__gamma=2.0).fit(X, y).predict(X).tolist()
    assert figure.report["predictions"]["train"] == expected


def test_a_step_has_the_commands_report_and_working(capsys):
    assert main(["run", "kmeans", "--set", "k=2", "--step", "1", "--working", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    step = playground.plot("kmeans", k=2).at(step=1)
    assert step.working == printed.pop("working") and step.report == printed


def test_a_grid_is_the_commands_to_the_byte(qapp, tmp_path):
    options = {"title": "$C$ and γ", "hide": ["stats"], "xlim": (-2, 3), "width": "12cm"}
    figure = playground.plot("svm", "moons:n=30", grid={"C": [1, 10], "gamma": [2]}, **options)
    figure.save(tmp_path / "a.png", dpi=100)
    command = "render svm moons:n=30 --grid C=1,10 --grid gamma=2 --hide stats --xlim -2:3"
    more = ["--title", "$C$ and γ", "--width", "12cm", "--dpi", "100"]
    assert main([*command.split(), *more, "-o", str(tmp_path / "b.png")]) == 0
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()
    assert [tile.report["settings"]["C"] for tile in figure.tiles] == [1, 10]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: playground.plot("smv"), "“svm”"),
        (lambda: playground.plot("svm", gama=1), "“gamma”"),
        (lambda: playground.plot("svm", titel="A"), "“title”"),
        (lambda: playground.plot("svm", X, y[:5]), "each of the 40 rows"),
        (lambda: playground.plot("svm", [[1, 2], [3]], [0, 1]), "equally long rows"),
        (lambda: playground.plot(X, y), "demo’s id"),
        (lambda: playground.plot("svm", pd.DataFrame(X), pd.Series(y)[::-1]), "different orders"),
        (lambda: playground.plot("kmeans").at(step=999), "from 0 to"),
        (lambda: playground.plot("knn", grid={"k": [1, 2]}).report, "figure.tiles"),
        (lambda: playground.plot("knn").save("a.jpg"), "kind of output"),
    ],
)
def test_a_mistake_names_its_remedy(call, message):
    with pytest.raises(InputError, match=message):
        call()


UNGUARDED = """
import gc, os, sys
import playground
assert "numpy" not in sys.modules
print("once")
before = dict(os.environ), sys.getswitchinterval(), list(sys.path)
figure = playground.plot("knn", [[0, 0], [1, 1], [2, 0]], [0, 1, 1], k=1)
figure.save("knn.pdf")
assert (dict(os.environ), sys.getswitchinterval(), sys.path) == before
assert gc.isenabled() and not gc.get_freeze_count() and "PySide6" not in sys.modules

os.environ["QT_QPA_PLATFORM"] = "offscreen"
from PySide6.QtWidgets import QApplication
from playground.api import processes

own = QApplication([])
started, start = [], processes.subprocess.Popen
processes.subprocess.Popen = lambda *a, **k: started.append(start(*a, **k)) or started[-1]
figure.save("knn.svg")
figure.show(block=False)
assert started[-1].poll() is None and gc.isenabled() and not own.allWidgets()
started[-1].kill()
"""


def test_a_script_needs_no_display_and_no_guard_and_keeps_its_process_as_it_was(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED)
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    environment |= {"PYTHONPATH": str(ROOT), "PLAYGROUND_HOME": str(tmp_path / "home")}
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, env=environment, capture_output=True,
        text=True, timeout=100,
    )  # fmt: skip
    assert (done.returncode, done.stdout) == (0, "once\n"), done.stderr
    assert (tmp_path / "knn.pdf").read_bytes().startswith(b"%PDF")


def test_a_figure_displays_itself_in_a_jupyter_kernel(tmp_path):
    manager = KernelManager(ip="127.0.0.1", connection_file=str(tmp_path / "kernel.json"))
    manager.start_kernel(cwd=ROOT, env=os.environ | {"IPYTHONDIR": str(tmp_path)})
    client, outputs = manager.blocking_client(), []
    try:
        client.start_channels()
        client.wait_for_ready(timeout=60)
        code = "import playground\nplayground.plot('kmeans', filmstrip=[0, 1], width=500)"
        reply = client.execute_interactive(code, output_hook=outputs.append, timeout=100)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert reply["content"]["status"] == "ok"
    (shown,) = [each["content"] for each in outputs if each["msg_type"] == "execute_result"]
    assert shown["data"]["text/plain"] == "<Figure: 2 × 1 tiles>"
    picture = Image.open(io.BytesIO(base64.b64decode(shown["data"]["image/png"])))
    assert (picture.width, shown["metadata"]["image/png"]["width"]) == (1000, 500)


def test_reprs_are_short():
    assert repr(engine.SVM(C=3.0)) == "SVM(C=3.0)"
    for demo in ("svm", "cart", "gmm", "bagging", "gaussian-process"):
        text = repr(drawing(document(demo)).scene.model)
        assert len(text) <= 160 and "\n" not in text and "=" in text


@pytest.mark.parametrize("suffix", [".csv", ".py"])
def test_predictions_and_scripts_are_those_of_the_command_line(suffix, tmp_path):
    ours, theirs = tmp_path / f"plot{suffix}", tmp_path / f"render{suffix}"
    playground.plot("logistic", "wine").save(ours)
    assert main(["render", "logistic", "wine", "-o", str(theirs)]) == 0
    assert ours.read_bytes() == theirs.read_bytes() and b"proline" in ours.read_bytes()
