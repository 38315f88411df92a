import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QToolButton

from playground.data.reading import read_table
from playground.document import files
from playground.document.opening import saved_in
from playground.document.state import View, same
from playground.engine.work import finish
from playground.runner.order import DirectDrawer, PictureOrder
from playground.runner.sizing import Length, Sizing
from playground.ui.files.export_dialog import copy_picture
from playground.ui.files.exporting import Export
from playground.ui.files.recovery import Recovery
from tests.driver import LEFT, PLAIN, enter, press, says, wait
from tests.support import ROOT, document, points


def drop(user, path):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(path))])
    user.window.dropEvent(QDropEvent(QPointF(500, 300), Qt.CopyAction, dropped, LEFT, PLAIN))


def test_save_the_prompt_and_recent_files(user, tmp_path):
    path = tmp_path / "my work é.playground"
    user.open("svm").click(user.at(-1.3, 1.2))
    assert user.window.isWindowModified()
    user.answering(lambda: user.menu("File", "Save"), enter(path))
    assert not user.window.isWindowModified() and len(saved_in(path)[0].input) == 201
    user.click(user.at(2.3, 1.2))
    user.answering(user.window.close, press("Cancel", says("Save your changes")))
    assert user.window.isVisible()
    user.answering(lambda: user.menu("File", "Open recent", "my work"), press("Don’t save"))
    assert len(user.data) == 201


@pytest.mark.parametrize(
    ("text", "reason"),
    [('{"format": "ml-pl', "damaged"), ('{"format": "ml-playground", "version": 9}', "newer")],
)
def test_a_bad_file_leaves_the_open_work_alone(text, reason, user, tmp_path):
    (path := tmp_path / "bad.playground").write_text(text)
    before = user.open("svm").click(user.at(-1.3, 1.2)).document
    user.answering(lambda: user.menu("File", "Open…"), enter(path), press("OK", says(reason)))
    assert user.document is before


def test_pasted_cells_are_previewed_and_an_ambiguity_is_offered(user):
    cells = "a,b,c,kind\n1:200,2,5,x\n3:400,,6,x\n5:600,1,7,y\n"
    QApplication.clipboard().setText(cells.replace(",", "\t").replace(":", ","))

    def choose(dialog):
        assert "could be 1200 or 1.2" in dialog.problem.text()
        press("It is 1.2")(dialog)
        assert "leave out 1 row" in dialog.notes.text() and dialog.model.rowCount() == 3
        dialog.features.item(2).setCheckState(Qt.Checked)

    user.open("coin").answering(lambda: user.menu("Edit", "Paste"), press("Open", choose))
    found = user.result()
    assert (found["features"], found["target"], found["rows"]["dropped"]) == (
        list("abc"),
        "kind",
        1,
    )
    assert user.data.column("a").values.tolist() == [1.2, 3.4, 5.6]


def test_a_pasted_distance_matrix_is_one(user):
    QApplication.clipboard().setText("\ta\tb\tc\na\t0\t.3\t.4\nb\t.3\t0\t.5\nc\t.4\t.5\t0\n")
    user.open("agglomerative").menu("Edit", "Paste")
    wait(lambda: user.document.input.kind == "distances")
    assert user.settle().result()["model"]["heights"][0] == 0.3


def test_an_unsettled_target_is_asked_for_and_the_demo_stays(user):
    QApplication.clipboard().setText("ID,area,cost,town\n7,1,3,a\n8,2,5,b\n9,4,9,a\n")

    def choose(dialog):
        assert "These would do: area, cost." in dialog.problem.text()
        assert not dialog.buttons.button(dialog.buttons.StandardButton.Open).isEnabled()
        assert not dialog.target.currentText()
        press("Predict cost")(dialog)

    user.open("least-squares").answering(lambda: user.menu("Edit", "Paste"), press("Open", choose))
    assert (user.document.spec.demo, user.data.shown) == ("least-squares", ("area", "cost"))


@pytest.mark.parametrize(
    ("cells", "button", "demo", "target"),
    [
        ("u,v\n.1,.2\n.3,.5\n.7,.4\n.9,.8\n", "Find clusters", "kmeans", None),
        (
            "area,price,town\n.1,.2,a\n.3,.5,b\n.7,.4,c\n.9,.8,a\n.5,.1,b\n.2,.3,c\n",
            "Predict price",
            "least-squares",
            "price",
        ),
    ],
)
def test_a_table_for_another_kind_of_demo_is_one_click_away(user, cells, button, demo, target):
    QApplication.clipboard().setText(cells)
    user.open("svm").answering(lambda: user.menu("Edit", "Paste"), press("Open", press(button)))
    assert (user.document.spec.demo, user.data.target) == (demo, target)


def test_a_bad_cell_blocks_only_while_its_column_is_checked(user):
    QApplication.clipboard().setText("a,b,c,y\n1,2,5,0\n2,3o,6,1\n3,4,8,0\n4,5,9,1\n")

    def choose(dialog):
        user.pick(dialog.target, "y")
        assert "Row 3, column “b”" in dialog.problem.text()
        dialog.features.item(1).setCheckState(Qt.Unchecked)

    user.open("knn").answering(lambda: user.menu("Edit", "Paste"), press("Open", choose))
    assert (user.document.spec.demo, user.result()["features"]) == ("knn", ["a"])


def test_a_long_read_shows_progress_and_can_be_canceled(user, tmp_path):
    path, before = tmp_path / "long.csv", user.open("least-squares").document
    np.savetxt(path, np.random.default_rng(0).normal(size=(6000, 2)), delimiter=",", header="u,v")

    def reading(dialog):
        assert dialog.progress.isVisible()

    assert user.answering(lambda: drop(user, path), press("Cancel", reading)).document is before
    assert len(user.answering(lambda: drop(user, path), press("Open")).data) == 6000


def test_typing_an_exercise_into_the_table(user):
    user.open("least-squares", points([0, 1], [1.0, 3.0]), degree=1).menu("Edit", "Table of points")
    table = user.window.points_table
    press("Add row")(table)
    for column, text in enumerate(["2", "eight", "8"]):
        table.view.edit(table.model.index(2, min(column, 1)))
        editor = next(each for each in table.view.findChildren(QLineEdit) if each.isVisible())
        QTest.keyClicks(editor, text)
        QTest.keyClick(editor, Qt.Key_Return)
        user.settle()
        assert ("not a number" in table.problem.text()) == (text == "eight")
    assert user.result()["model"]["coefficients"] == pytest.approx([3.5])
    table.view.selectRow(2)
    press("Delete rows")(table)
    assert user.settle().result()["model"]["coefficients"] == pytest.approx([2])
    table.close()


def exporting(user, path, **choices):
    """Returns what the dialog said about the file."""
    told = []

    def choose(dialog):
        for name, value in choices.items():
            box = dialog.sizes.fields.get(name) or getattr(dialog, name)
            user.pick(box, value) if hasattr(box, "offer") else box.setValue(value)
        wait(lambda: not dialog.picture.pixmap().isNull() and not dialog._refresh.isActive())
        told.append(dialog.about.text())

    user.answering(lambda: user.menu("File", "Export…"), press("Save…", choose), enter(path))
    return told[0]


def test_an_exported_png_matches_the_screen_and_comes_back_to_life(user, tmp_path):
    path = tmp_path / "figure.png"
    user.open("svm").click(user.at(-1.3, 1.2)).key("Home").key(".")
    before = user.document
    assert "inside the file" in exporting(user, path, scale=1)
    user.view().grab().save(str(tmp_path / "screen.png"))
    screen, exported = (
        np.asarray(Image.open(p).convert("RGB"), float) for p in (tmp_path / "screen.png", path)
    )
    assert screen.shape == exported.shape and np.abs(screen - exported).mean() < 1.0
    user.open("coin").answering(lambda: drop(user, path))
    wait(lambda: user.document.spec.demo == "svm")
    assert same(user.settle().data, before.input) and user.figure.step == 1


def test_an_imported_table_stays_out_of_pictures_by_default(user, tmp_path):
    (tmp_path / "own.csv").write_text("a,b,kind\n1,2,x\n3,5,y\n")
    user.open("svm").answering(lambda: drop(user, tmp_path / "own.csv"), press("Open"))
    told = exporting(
        user, tmp_path / "own.svg", format=".svg", what="all", preset="Paper page width"
    )
    assert saved_in(tmp_path / "own.svg") is None and "inside" not in told


def test_a_sweep_as_a_gif_and_a_panel_to_the_clipboard(user, tmp_path):
    user.open("knn", "moons:n=40")
    exporting(
        user, tmp_path / "k.gif", format=".gif", preset="Paper column", motion="k", count=3, scale=1
    )
    with Image.open(tmp_path / "k.gif") as gif:
        assert (gif.n_frames, gif.size) == (3, (420, 320))
    user.open("svm").menu("View", "Panels", "ROC", "Copy")
    assert QApplication.clipboard().image().width() == 2 * user.view("roc").width()


def test_a_copied_working_is_as_whole_as_a_saved_one(qapp):
    doc = document("svm", "moons:n=20")
    order = PictureOrder(doc, View(), panel="working", sizing=Sizing(Length(400), Length(120)))
    page, figure = finish(Export(order, DirectDrawer(doc)).still())
    copy_picture(page, figure)
    saved = QImage.fromData(page.png(figure))
    assert QApplication.clipboard().image().height() == saved.height() > 120


def test_points_and_a_script_from_the_menu(user, tmp_path):
    user.open("svm", points([[0, 0], [1, 1]], ["=1+1", "NA"]))
    user.answering(lambda: user.menu("File", "Export points"), enter(tmp_path / "out.csv"))
    assert ",=" not in (tmp_path / "out.csv").read_text(encoding="utf-8-sig")
    again = read_table(tmp_path / "out.csv")
    assert again.column("y").levels == again.column("prediction").levels == ("=1+1", "NA")
    user.answering(lambda: user.menu("File", "Export as Python"), enter(tmp_path / "fit.py"))
    assert "SVC(" in (tmp_path / "fit.py").read_text()


CRASH = """
import os
from playground.document.state import View
from playground.ui.app import application
from playground.ui.window.window import Window
from tests.driver import wait
from tests.support import document

app = application(offscreen=True)
windows = [Window(document("svm"), View())]
windows += [windows[0].another()]
for C, window in enumerate(windows, 2):
    window.controller.set_setting("C", C)
wait(lambda: all(window.files.recovery.path.exists() for window in windows))
os._exit(9)
"""


def test_two_windows_work_is_recovered_after_a_crash(user, tmp_path, monkeypatch):
    user.open("coin")
    monkeypatch.setenv("PLAYGROUND_HOME", str(tmp_path))
    # The pipes close only when the workers, which share them, have ended too.
    crashed = subprocess.run(
        [sys.executable, "-c", CRASH], cwd=ROOT, capture_output=True, timeout=100
    )
    assert crashed.returncode == 9, crashed.stderr
    kept = sorted(tmp_path.glob("recovery/*.playground"))
    assert sorted(files.loads(path.read_bytes())[0].spec.settings["C"] for path in kept) == [2, 3]
    user.answering(user.window.files.offer_recovery, press("Recover"), press("Later"))
    assert user.document.spec.demo == "svm" and user.window.isWindowModified()
    (left,) = Recovery.orphans(files.SUFFIX)
    assert left.path == kept[1]
    left.discard()


def test_other_kinds_of_input_open_and_are_saved(user, tmp_path):
    Image.new("LA", (30, 20), (90, 255)).save(tmp_path / "gray.png")
    texts = {
        "mds": ",a,b,c\na,0,,\nb,3,0,\nc,4,5,0\n",
        "apriori": "a,b,s\na,b,p\ns,b\n",
        "matrix-factorization": "who,x,y\nu,1,\nv,2,5\nw,,4\n",
    }
    for demo, kind in zip(
        ["svm", *texts], ["picture", "distances", "baskets", "ratings"], strict=True
    ):
        path = tmp_path / ("gray.png" if demo == "svm" else "input.csv")
        if demo in texts:
            path.write_text(texts[demo])
        user.open(demo).answering(lambda: user.menu("File", "Open…"), enter(path))
        assert (user.data.kind, user.data.origin.name) == (kind, path.name) and user.caption
        assert same(
            files.loads(files.dumps(user.document, user.controller.view))[0].input, user.data
        )

    def refused(dialog):
        assert "negative" in dialog.problem.text()

    path.write_text(",a,b\na,0,-1\nb,-1,0\n")
    user.open("mds").answering(lambda: drop(user, path), press("Cancel", refused))
    assert user.pick(user.open("apriori").window.data.source, "tennis").result()["model"][
        "itemsets"
    ]


def test_a_long_class_name_keeps_its_ellipsis_on_its_button(user):
    user.open("svm", points([[0, 0], [1, 1]], ["R&D and all the rest", "b"]))
    (text,) = {b.text() for b in user.window.findChildren(QToolButton) if b.text().startswith("R&")}
    assert text.startswith("R&&D") and text.endswith("…")


def test_the_open_dialog_lists_every_format_that_the_manual_names(user):
    table = (ROOT / "docs/files.md").read_text(encoding="utf-8").partition("| In the file")[0]
    named, filters = set(re.findall(r"`(\.[a-z]+)`", table)), []

    def look(dialog):
        filters.append(dialog.selectedNameFilter())
        dialog.reject()

    user.answering(lambda: user.menu("File", "Open…"), look)
    assert ".npz" in named and named <= set(re.findall(r"\.[a-z]+", filters[0]))
