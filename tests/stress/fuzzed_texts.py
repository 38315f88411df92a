"""Sound texts of each kind for the fuzzer to damage, and what typing one involves."""

import json
from dataclasses import replace
from functools import cache

import numpy as np

from playground.course.claims import DirectReporter, report_of
from playground.course.conditions import Condition
from playground.course.exercises import marking, statement
from playground.course.exercises.shipped import shipped_exercise
from playground.course.exercises.variants import variant
from playground.course.fields import filled
from playground.course.search import search
from playground.data.generators import generate
from playground.data.recipe import Recipe
from playground.demos.catalog import DEMOS
from playground.demos.core.query import entries_text
from playground.document import files
from playground.document.query import query_columns, with_typed_query
from playground.document.state import View
from playground.document.typed import with_typed_data
from playground.engine import InputError
from playground.figure.formulas import check_formulas
from playground.figure.panels import CANVAS
from playground.figure.sheets import WORKING
from playground.runner.drawing import Drawing, ViewSpec
from tests.stress import typed_texts
from tests.stress.damage import reworded
from tests.stress.fuzzed_files import figure_of
from tests.support import document, drawing

FORMULAS = ["sin(2x) + x²/3", "-x^2^0.5 * exp(-(x - 1)^2)", "y = floor(abs(x)) / (1e-3 + pi)"]
TITLES = [r"$\gamma = 10^{-2}$ costs \$5", r"$\left(\frac{\sqrt{x_1}}{2}\right)^3$ and $\hat y$"]
CONDITIONS = [
    "0.1 < train.accuracy <= 1 and not (rows.train == 0 or steps in [-1, 2.5])",
    "working['margin'] > 0.3 / sqrt(2) - max(working.gains.gain) ** 2",
    "all(abs(w) < model.weights[i] + 9 for w in model.weights for i in range(2) if w != 0)",
]
REPORT = {
    "steps": 3,
    "rows": {"train": 9},
    "model": {"weights": [1.5, -2, 0]},
    "metrics": {"train": {"accuracy": 0.5}, "test": None},
    "working": {
        "lines": [{"name": "margin", "formula": "1 / w", "value": 0.4}],
        "tables": {"gains": {"columns": ["feature", "gain"], "rows": [["a", 0.25]]}},
    },
}


def open_formula(path):
    recipe = replace(Recipe.of("formula"), formula=text_of(path))
    assert np.isfinite(generate(recipe, 0).positions()).all()


def text_of(path):
    return path.read_bytes().decode(errors="replace")


def open_condition(path):
    assert Condition(text_of(path)).holds(REPORT) in (True, False)


@cache
def fitted_examples():
    """One for each demo that takes a query, on its own example."""
    heavy = ("cnn", "invariance", "tsne", "ensemble-error")
    documents = [document(name) for name in DEMOS if name not in heavy]
    return [drawing(doc) for doc in documents if 0 < len(query_columns(doc)) <= 4]


def queries():
    """Each starts with a line that names its demo."""
    made = []
    for fitted in fitted_examples():
        columns = query_columns(fitted.document)
        entries = [(c.name, "0.5" if c.numeric else c.levels[0]) for c in columns]
        for text in (entries_text(entries), ", ".join(value for _, value in entries)):
            made.append(f"{fitted.document.spec.demo}\n{text}".encode())
    return made


def damaged_below_first_line(content, rng):
    first, _, rest = content.partition(b"\n")
    return first + b"\n" + reworded(rest, rng)


def check_working(doc, run):
    """Its report, and the Working panel and the canvas as the window would draw them."""
    shown = Drawing(run, doc, ViewSpec({CANVAS: (60, 60), WORKING: (400, 400)}), strict=True)
    json.dumps(report_of(shown, working=True), allow_nan=False)
    for panel in (shown.panel(WORKING), shown.figure().panels[CANVAS]):
        assert "has a fault" not in panel.message, panel.message


def open_query(path):
    demo, _, text = text_of(path).partition("\n")
    fitted = next(each for each in fitted_examples() if each.document.spec.demo == demo)
    doc = with_typed_query(fitted.document, text)
    assert files.loads(files.dumps(doc, View()).encode())[0].query == doc.query
    check_working(doc, fitted.run)


def typed_tables():
    demos = [
        "knn",
        "kmeans",
        "least-squares",
        "kmeans",
        "roc",
        "id3",
        "hierarchical",
        "apriori",
        "svm",
    ]
    return [f"{d}\n{text}".encode() for d, text in zip(demos, typed_texts.TABLES, strict=True)]


def open_typed_table(path):
    demo, _, text = text_of(path).partition("\n")
    doc = with_typed_data(document(demo), text, distances=demo == "hierarchical")
    try:
        files.loads(files.dumps(doc, View()).encode())
    except InputError as error:
        raise AssertionError("it was taken, but would not open once saved") from error
    figure_of(doc, View(beside=WORKING))


@cache
def drawn_exercise(name):
    return variant(shipped_exercise(name), 0, DirectReporter())


def answers():
    made = []
    for name in ("kmeans-step", "svm-boundary", "knn-manhattan", "rule-measures"):
        drawn = drawn_exercise(name)
        for index, question in enumerate(drawn.exercise.questions):
            right = statement.answer_text(question, drawn.answers[index])
            made.append(f"{name} {index}\n{right}".encode())
    return made


def open_answer(path):
    """One that cannot be read counts as refused."""
    question, _, text = text_of(path).partition("\n")
    name, index = question.split()
    verdict = marking.mark(drawn_exercise(name), int(index), text)
    if verdict not in (marking.RIGHT, marking.WRONG):
        raise InputError(f"It was not marked. {verdict.sentence}")


def open_words(path):
    """As a search, a slide's text and a figure's title."""
    from PySide6.QtGui import QColor, QFont

    from playground.ui.app import application
    from playground.ui.rich_text import RichText

    application(offscreen=True)
    search(text := text_of(path), "svm")
    RichText(text[:5000], QFont(), QColor()).height(300)
    filled(text, [REPORT], strict=False)
    check_formulas(text)
