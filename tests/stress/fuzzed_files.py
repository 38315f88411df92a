"""Sound files of each kind for the fuzzer to damage, and what opening one involves."""

import gzip
import json
from contextlib import suppress
from dataclasses import replace

import numpy as np

from playground.course import lessons
from playground.course.claims import DirectReporter
from playground.course.exercises import marking, statement
from playground.course.exercises.exercise import Exercise
from playground.course.exercises.shipped import shipped_exercise
from playground.course.exercises.variants import variant
from playground.course.fields import filled
from playground.course.shipped import shipped_lesson
from playground.data.reading import read
from playground.data.sources import INPUT_KINDS
from playground.demos.catalog import DEMOS
from playground.document import changes, files
from playground.document.codec import decode, encode
from playground.document.state import View
from playground.engine import InputError
from playground.figure.colors import THEMES
from playground.figure.edits import GoToStep
from playground.figure.marks import Handles
from playground.runner.drawing import Drawing, ViewSpec
from playground.runner.layout import ALL, Layout
from playground.runner.run import Run
from tests.support import document
from tests.workbooks import mat, npy, npz, ods, xls, xlsx

ROWS = [["size", "mass", "kind"], [1.5, 1200, "café"], [-2, 30, "tea"], [None, 4.5, "tea"]]
TEXTS = [
    "size,mass,kind\n1.5,1200,café\n-2.25,30,tea\n,4500.5,tea\n4,7,café\n",
    'Title\n\nday;cost;part\n(d);(€);\n13/02/2024;"1.200,5 €";5%\n14/02/2024;(3,5);7%\nSum;1;2\n',
    "@relation r\n@attribute a numeric\n@attribute 'b c' {x,y}\n@data\n1,x\n?,y\n{0 2, 1 y}\n",
    "a\tb\tc\ncontinuous\tdiscrete\tstring\n\tclass\tmeta\n1\tx\tone\n2\ty\ttwo\n",
    "+1 1:0.5 3:2\n-1 2:1e-3\n+1 1:1 2:1 3:1\n",
    '[{"a": 1, "b": {"c": [2, 3]}}, {"a": null, "b": {"c": [4, 5]}}]',
    '{"columns": ["a", "b"], "data": [[1, "x"], [2, "y"]]}',
    '{"0": {"0": 1.5, "1": 2.5}, "1": {"0": "x", "1": "y"}}',
    "kind,w\ndiscrete,continuous\nclass,\na,1\nb,2\n",
    "cD#kind,C#w,T#at\na,1,9:30\nb,2,10:15\n",
    "@relation r\n@attribute d date 'yyyyMMdd'\n@attribute t {t}\n@data\n20240102,t,{5} % a\n",
    "# x y\n1.0  2.0\n3.0  4.5\n",
    ",A,B,C\nA,0,1,2\nB,1,0,3\nC,2,3,0\n",
    "milk,bread\nbread\nmilk,tea,jam\n",
    "a,b\n" + "1,2.5\n3,4\n" * 1100,
]


def tables():
    X, y = np.arange(12.0).reshape(6, 2), np.arange(6) % 2
    books = [xlsx(ROWS), ods(ROWS), xls(one=ROWS)]
    arrays = [npy(X), npz(X=X, y=y), mat(X=X, y=y), mat(compressed=False, X=X, y=y)]
    return [*(text.encode() for text in TEXTS), *books, *arrays, gzip.compress(TEXTS[0].encode())]


def arrays():
    X, y = np.arange(12.0).reshape(6, 2), np.arange(6) % 2
    records = np.array([(1.5, "tea", 2), (2.5, "café", 3)] * 3, "f8,U4,i8")
    words, pictures = np.array(["no", "yes"])[y], np.arange(24, dtype=">i2").reshape(6, 2, 2)
    others = {"name": "iris", "cell": np.array([1, "a"], object), "record": {"a": 1}, "z": X * 1j}
    return [
        npy(X), npy(np.asfortranarray(X)), npy(records), npy(pictures),
        npz(X=X, y=words), npz(data=pictures, labels=y, X_test=X, when=y.astype("M8[D]")),
        mat(compressed=False, X=X, y=y), mat(compressed=False, X=pictures, y=y > 0),
        mat(compressed=False, X=X, **others),
    ]  # fmt: skip


def figure_of(doc, view):
    """As far as a moment's fitting gets, which is what the window would show first."""
    from playground.ui.app import application
    from playground.ui.plots.page import Page

    application(offscreen=True)
    page = Page((600, 420), Layout.of(doc, view).page(ALL, (600, 420)), THEMES["light"])
    (run := Run(doc)).advance(0.02)
    drawing = Drawing(run, doc, ViewSpec(page.sizes, view.step, view.window))
    figure = drawing.figure()
    figure.panels.update({key: drawing.panel(key) for key in drawing.keys(slow=False)})
    faults = [p.message for p in figure.panels.values() if "has a fault" in p.message]
    assert not faults, faults
    drawn = {key: box for key, box in page.boxes.items() if key in figure.panels}
    replace(page, boxes=drawn).image(figure)
    return figure


def used(demo):
    """Its document after a drag of each kind of handle, and a click on each kind of thing."""
    doc = document(demo)
    figure = figure_of(doc, View())
    edits = [button.edit for button in figure.buttons[:1]]
    for panel in figure.panels.values():
        edits += [node.click for node in getattr(panel, "nodes", ())[1:2] if node.click]
        for mark in getattr(panel, "marks", ()):
            if isinstance(mark, Handles) and len(mark.xy):
                edits.append(mark.drags[0].edit(mark.xy[[0, 0]] * [[1], [0.9]]))
    for edit in edits:
        with suppress(InputError):
            doc = doc if isinstance(edit, GoToStep) else changes.apply(doc, edit)
    return files.dumps(doc, View(window=(-2.0, -2.0, 2.0, 2.0))).encode()


def documents():
    return [used(name) for name in DEMOS if name not in ("cnn", "invariance")]


def courses():
    made = [shipped_lesson(name) for name in ("1", "4", "11")]
    return [lessons.dumps(replace(each, slides=each.slides[:2])).encode() for each in made]


def exercises():
    names = "kmeans-step svm-boundary knn-manhattan one-nn-fails rule-measures coin-estimates"
    made = [shipped_exercise(name) for name in names.split()]
    own = variant(made[0], 0, DirectReporter()).document
    made.append(replace(made[0], recipe=None, document=own, varies=True))
    return [json.dumps(encode(each)).encode() for each in made]


def open_exercise(path):
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        raise InputError("A lesson's reader refuses what is not JSON.") from None
    drawn = variant(decode(Exercise, content, "exercise"), 1, DirectReporter())
    json.dumps(statement.as_plain(drawn, answers=True), allow_nan=False)
    statement.data_figure(drawn.document)
    statement.answer_marks(drawn)
    for index, question in enumerate(drawn.exercise.questions):
        typed = statement.answer_text(question, drawn.answers[index])
        assert question.form == "goal" or marking.mark(drawn, index, typed).sentence


def open_table(path):
    for kind in INPUT_KINDS[1:]:
        with suppress(InputError):
            kind.read(path)
    table = read(path).table
    assert all(len(column.values) == len(table) for column in table.columns)


def open_document(path):
    doc, view = files.loads(path.read_bytes())
    try:
        files.loads(files.dumps(doc, view).encode())
    except InputError as error:
        raise AssertionError("it opened, but would not once saved") from error
    figure_of(doc, view)


def open_lesson(path):
    for slide in lessons.loads(path.read_bytes()).slides:
        filled(slide.text, [{}])
        figure_of(slide.document, slide.view)
