"""Labels, titles and file names that look like markup, formulas or code stay text."""

import csv
import io
import json
import os
import runpy
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QTextDocumentFragment
from PySide6.QtWidgets import QLabel, QWidget

from playground.cli.main import main
from playground.course import lessons
from playground.course.exercises.shipped import shipped_exercise
from playground.data.dataset import Column, Dataset
from playground.data.reading import read_table
from playground.document import files
from playground.document.opening import saved_in
from playground.document.state import View, same
from playground.figure.description import describe
from tests.driver import enter
from tests.support import document

AWKWARD = [
    "<b>x</b>", "=1+1", "\"'''\\", "two\nlines", "数据 данные بيانات", "R&D {0} %s", ']]></svg>"""',
]  # fmt: skip


def awkward_table():
    """Its two features, its target and its classes."""
    labels = AWKWARD * 6
    X = np.random.default_rng(0).normal(size=(2, len(labels))) + np.arange(len(labels)) % 7
    columns = [Column(AWKWARD[0], X[0]), Column(AWKWARD[3], X[1])]
    data = Dataset.of([*columns, Column.of_labels(AWKWARD[1], labels)], AWKWARD[1])
    return replace(data, shown=(AWKWARD[0], AWKWARD[3]))


def awkward_lesson():
    words = " ".join(AWKWARD)
    slide = lessons.Slide(document("knn", awkward_table()), View(), words, words, words, words)
    return lessons.Lesson(words, (slide,))


def assert_no_markup(window):
    for label in window.findChildren(QLabel):
        assert label.textFormat() == Qt.PlainText or "<" not in label.text(), label.text()
    for owner in (*window.findChildren(QWidget), *window.findChildren(QAction)):
        if "x</b>" in owner.toolTip() or "x&lt;" in owner.toolTip():
            assert "<b>x</b>" in QTextDocumentFragment.fromHtml(owner.toolTip()).toPlainText()


@pytest.mark.parametrize("demo", ["knn", "cart", "naive-bayes", "voting"])
def test_in_the_window(demo, user):
    window = user.open(demo, awkward_table()).window
    assert any(text in user.why(user.at(0, 0)).sentence for text in AWKWARD)
    assert AWKWARD[0] in describe(user.panel())
    entries = [entry.text() for entry in window.toolbar.classes.actions()]
    assert "<b>x</b>" in entries and "two lines" in entries and any("R&&D" in e for e in entries)
    user.key("Ctrl+T")
    assert_no_markup(window)
    window.points_table.hide()


def test_on_a_slide_and_in_a_file_s_name(user, tmp_path):
    window = user.open("svm").window
    window.lessons.open(awkward_lesson())
    assert user.settle().window.slide.title.text() == " ".join(AWKWARD)
    name = "a & [b] 'é' 数据" if os.name == "nt" else "<img src=x> & [*] 'é' 数据"
    user.answering(lambda: user.menu("File", "Save as"), enter(tmp_path / f"{name}.playground"))
    assert window.windowHandle().title().startswith(f"{name} –")
    window.files.recent.aboutToShow.emit()
    assert window.files.recent.actions()[0].text().startswith(name.replace("&", "&&"))
    assert_no_markup(window)


@pytest.fixture
def export(tmp_path, qapp):
    def write(demo, suffix, *options):
        files.save(source := tmp_path / "in.playground", document(demo, awkward_table()), View())
        out = tmp_path / f"out{suffix}"
        assert main(["render", str(source), "-o", str(out), *options]) == 0
        return out

    return write


@pytest.mark.parametrize("suffix", [".svg", ".png", ".playground"])
def test_in_a_picture_or_a_document(suffix, export):
    path = export("cart", suffix, "--panel=all", "--embed")
    assert same(saved_in(path)[0].input.columns, awkward_table().columns)
    if suffix == ".svg":
        svg = ElementTree.parse(path)
        assert not svg.findall(".//{*}b") and "<b>x</b>" in svg.find("{*}desc").text


def test_in_csv(export):
    path = export("knn", ".csv")
    for row in csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig"), newline="")):
        assert not any(cell.startswith(("=", "+", "@")) for cell in row)
    assert set(read_table(path).column("=1+1").levels) == {" ".join(t.split()) for t in AWKWARD}


@pytest.mark.parametrize("demo", ["knn", "id3"])
def test_in_a_script_and_in_json(demo, export, capsys):
    found = runpy.run_path(str(export(demo, ".py")), run_name="__main__")
    assert set(found["classes"]) == set(AWKWARD)
    capsys.readouterr()
    main(["run", str(export(demo, ".playground")), "--json"])
    assert set(json.loads(capsys.readouterr().out)["model"]["classes"]) == set(AWKWARD)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_in_a_pdf_and_a_handout(export, tmp_path):
    (lesson := tmp_path / "a.lesson").write_text(lessons.dumps(awkward_lesson()), encoding="utf-8")
    assert main(["handout", str(lesson), "--answers", "-o", str(tmp_path / "handout.pdf")]) == 0
    for path, least in ((export("knn", ".pdf"), 2), (tmp_path / "handout.pdf", 6)):
        text = subprocess.check_output(["pdftotext", "-raw", path, "-"]).decode().replace(" ", "")
        assert text.count("<b>x</b>") >= least and "=1+1" in text


@pytest.mark.parametrize("suffix", [".pdf", ".csv", ".xml"])
def test_half_a_character_in_an_exercise(suffix, tmp_path, qapp):
    """JSON can spell a lone surrogate, which UTF-8 cannot."""
    exercise = replace(shipped_exercise("kmeans-step"), id="a\ud800", title="b\ud800")
    slide = lessons.Slide(document("kmeans"), View(), "Title", exercise=exercise)
    source, out = tmp_path / "a.lesson", tmp_path / f"out{suffix}"
    source.write_text(lessons.dumps(lessons.Lesson("Title", (slide,))), encoding="utf-8")
    assert main(["exercise", str(source), "-o", str(out)]) == 0 and out.stat().st_size
