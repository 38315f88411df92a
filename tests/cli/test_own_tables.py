"""What the commands say of tables that are unlike the examples."""

import json
import runpy

import numpy as np
import pytest

from playground.cli.main import main
from playground.document.files import loads
from playground.runner.background import whole
from tests.support import document, drawing, points, result


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    rows = [
        f"{900 * (3 + size):.0f},{rng.uniform(1, 2):.2f},{rng.choice(['east', 'east', 'west'])},"
        f"{200 + 30 * size:.1f},{'cancer' if size > 0.5 else 'healthy'}"
        for size in rng.normal(size=60)
    ]
    (tmp_path / "t.csv").write_text("\n".join(["area,age,zone,price,state", *rows]))

    def command(line):
        assert main(line.split()) == 0
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in line else out + err

    return command


@pytest.mark.parametrize("demo", ["random-forest", "cross-validation"])
def test_a_classifier_that_can_regress_does_so_for_a_measured_target(run, demo):
    assert run(f"run {demo} t.csv --target price --json")["metrics"]["train"]["r2"] > 0.8


def test_a_task_that_was_set_is_not_switched(run, capsys):
    assert main(["run", "bagging", "t.csv", "--target", "price", "--set", "model.max_depth=2"]) == 2
    assert "“price”" in capsys.readouterr().err


def test_a_demo_that_does_both_tasks_offers_the_targets_of_both(run, tmp_path, capsys):
    (tmp_path / "u.csv").write_text("rooms,zone,price\n" + "".join(
        f"{1 + row % 4},{'ns'[row % 2]},{100.5 + row}\n" for row in range(30)
    ))  # fmt: skip
    assert main(["run", "random-forest", "u.csv"]) == 2
    assert "These would do: price, rooms, zone" in capsys.readouterr().err


@pytest.mark.parametrize("demo", ["gradient-boosting", "overfitting", "kmeans"])
def test_a_last_column_of_zeros_and_ones_for_an_outcome_holds_classes(run, tmp_path, demo):
    (tmp_path / "u.csv").write_text("debt,age,default\n" + "".join(
        f"{row * 1.5},{20 + row * 7 % 31},{int(row > 14)}\n" for row in range(30)
    ))  # fmt: skip
    found = run(f"run {demo} u.csv --json" + " --target default" * (demo != "kmeans"))
    assert found["features"] == ["debt", "age"] and "rmse" not in found["metrics"]["train"]


def test_the_positive_class_is_named(run):
    assert run("run knn t.csv --json")["model"]["positive"] == "healthy"
    assert "the positive class, healthy, has the lower scores" in run("run roc t.csv")
    assert "lower scores" not in run("run roc t.csv --set positive=cancer")


def test_render_advises_standardizing_as_run_does(run):
    assert "Try Standardize" in run("render kmeans t.csv -o out.csv")
    assert "Try Standardize" not in run("render kmeans t.csv --standardize -o other.csv")


def test_a_slice_names_the_level_of_a_category(run, tmp_path):
    run("render least-squares t.csv --target price --features area,age,zone -o a.playground")
    canvas = whole(drawing(loads((tmp_path / "a.playground").read_text())[0])).panels["canvas"]
    assert "at zone = east, with other unseen features at their means" in " ".join(canvas.notes)


@pytest.mark.parametrize(
    ("demo", "printed"),
    [("cross-validation", "mean_score"), ("anomalies", "flagged"), ("hyperplane", "coefficients"),
     ("pca", "components_")],
)  # fmt: skip
def test_a_lab_s_script_prints_its_results(run, capsys, demo, printed):
    run(f"render {demo} -o lab.py")
    runpy.run_path("lab.py")
    assert f"{printed}: " in capsys.readouterr().out


def test_the_default_picture_is_the_demo_s_main_one(run, tmp_path):
    pictures = []
    for option in ("", "--panel roc", "--panel canvas"):
        run(f"render roc {option} -o out.png")
        pictures.append((tmp_path / "out.png").read_bytes())
    assert pictures[0] == pictures[1] != pictures[2]


def test_an_optimizer_that_did_not_stop_is_not_called_undefined(run):
    assert "undefined" not in run("run optimizers --set surface=bowl")


def test_the_plot_reaches_a_far_minimum():
    doc = document("optimizers", surface="formula", formula="(x-10)^2+(y-5)^2")
    canvas = whole(drawing(doc)).panels["canvas"]
    assert canvas.x.range[1] > 10 and canvas.y.range[1] > 5


@pytest.mark.parametrize("levels", [[1, 2, 3, 4, 5], [0, 1, 2, 5, 10, 20, 50, 100]])
def test_a_local_line_through_repeated_values_does_not_jump(levels):
    x = np.repeat(levels, 12)
    y = 10 * np.sqrt(x) + np.random.default_rng(0).normal(size=len(x))
    model = drawing(document("local-regression", points(x, y))).scene.model
    assert np.abs(np.diff(model.predict(np.linspace(x[0], x[-1], 5000)))).max() < 0.2


def test_an_ordinary_survey_has_no_anomalies_by_distance():
    answers = np.random.default_rng(0).normal(3, 1, (250, 2)).round().clip(1, 5)
    flagged = result("anomalies", points([*answers, [9, 9]]), method="knn")["model"]["flagged"]
    assert np.flatnonzero(flagged).tolist() == [250]
