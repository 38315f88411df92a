"""What holds for every demo. A demo joins by being in the catalog."""

import json
import pickle
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from PySide6.QtSvg import QSvgRenderer

from playground.data.dataset import Dataset
from playground.demos.catalog import DEMOS
from playground.demos.core.kinds.decision import decision
from playground.demos.spec import all_settings, values_of
from playground.document import files
from playground.document.changes import set_settings
from playground.document.state import View, same
from playground.engine.base import Task
from playground.engine.errors import InputError
from playground.figure.colors import THEMES
from playground.figure.formulas import typeset
from playground.figure.marks import Regions
from playground.figure.panels import CANVAS, Plot
from playground.runner.drawing import Drawing, ViewSpec, finished_run
from playground.runner.messages import Query
from playground.runner.report import report
from playground.runner.run import Run
from playground.runner.worker import ask
from playground.ui.plots.page import Page
from tests.support import document, drawing, mark, points

ALL = list(DEMOS)
WITH_POINTS = [name for name in ALL if DEMOS[name].task is not Task.OTHER]
CLASSIFIERS = [name for name in ALL if DEMOS[name].kind == "classifier"]
REGRESSORS = [name for name in ALL if DEMOS[name].kind == "regressor"]

CLOUD = np.random.default_rng(0).normal(size=(16, 2)) + np.repeat([[0, 0], [2.5, 1]], 8, axis=0)
HALVES = "A" * 8 + "B" * 8
HARD = {
    "no points": (np.empty((0, 2)), ""),
    "one point": ([[1, 2]], "A"),
    "one class": (CLOUD[:5], "AAAAA"),
    "two points": ([[0, 0], [1, 1]], "AB"),
    "a class of one": (CLOUD[:6], "AAAAAB"),
    "one place, two classes": ([[1, 1]] * 4, "ABAB"),
    "duplicates": ([[0, 0]] * 3 + [[1, 1]] * 3, "AAABBA"),
    "collinear": ([[i, 2 * i] for i in range(6)], "AABABB"),
    "a constant column": ([[0.1, i] for i in range(6)], "AAABBB"),
    "a constant target": ([[i, 5] for i in range(6)], "AAABBB"),
    "ties": ([[0, 0], [0, 1], [1, 0], [1, 1]], "ABBA"),
    "tiny units": (CLOUD * 1e-9, HALVES),
    "huge units": (CLOUD * 1e9, HALVES),
    "far from the origin": (CLOUD + 1e7, HALVES),
    "a missing value": (np.vstack([CLOUD[5:11], [1, np.nan]]), "AAABBBA"),
    "a class wholly held out": (CLOUD[:9], "ABBBBCCCC", [0]),
    "three features": (np.column_stack([CLOUD, CLOUD[::-1, 0] ** 2]), "ABC" * 5 + "A", [3, 4]),
}


# The fewest points that a demo needs, where that is not one. Some have a prior to show.
FEWEST = dict.fromkeys(("pca", "mds", "overfitting", "cross-validation", "bias-variance"), 2)
FEWEST |= {"bayesian-regression": 0, "gaussian-process": 0, "regularization": 0}
FEWEST |= {"ensemble-error": 3}
FEWEST |= dict.fromkeys(("anomalies", "kernel-pca", "tsne"), 2)


def refusal(demo, case):
    """The message that a hard input must get. For nearly all of them, none."""
    X, labels, *_ = HARD[case]
    fewest = FEWEST.get(demo, 1)
    if len(X) < fewest:
        return "Add some points." if fewest == 1 else f"Add {fewest} points or more."
    if DEMOS[demo].task is Task.CLASSIFY and len(set(labels)) < 2:
        return "Add points of a second class."
    return ""


def look(doc, most_steps=np.inf, at=(None,)):
    """Draw every panel, ask why and report. Returns the last figure and report."""
    run = Run(doc)
    while not run.finished and len(run.history) < most_steps:
        run.advance(0)
    sizes = {CANVAS: (240, 180)} | dict.fromkeys(doc.demo.panels(doc.task), (280, 200))
    if run.error and not isinstance(run.error, InputError):
        raise run.error
    for step in at:
        seen = Drawing(run, doc, ViewSpec(sizes, step), strict=not run.error)
        figure = seen.figure()
        if run.error:
            return figure, None
        for key in seen.keys(slow=False):
            figure.panels[key] = seen.panel(key)
        assert figure.caption and "nan" not in figure.caption.lower().split()
    for key in seen.keys(slow=True):
        for panel in filter(None, islice(seen.slow_panel(key), 40)):
            figure.panels[key] = panel
    if seen.run.problem:
        middle = np.reshape(seen.view.rect, (2, 2)).mean(axis=0)
        ask(seen, Query("why", middle, serial=0))
        ask(seen, Query(CANVAS, middle, serial=0))
    return figure, json.dumps(report(seen), allow_nan=False)


def paint(figure, theme="light"):
    boxes = dict.fromkeys(figure.panels, (0, 0, 280, 200))
    return Page((280, 200), boxes, THEMES[theme]).image(figure)


def hard_table(task, X, labels, held_out=()):
    X = np.array(X, dtype=float)
    if task is Task.REGRESS:
        return points(np.delete(X, 1, axis=1), X[:, 1], held_out)
    return points(X, labels, held_out)


@pytest.mark.parametrize("demo", WITH_POINTS)
def test_hard_inputs_give_a_picture_or_advice_and_keep_the_points(demo, qapp, subtests):
    for name, case in HARD.items():
        with subtests.test(name):
            data = hard_table(DEMOS[demo].task, *case)
            figure, content = look(document(demo, data), most_steps=60)
            assert figure.error == refusal(demo, name)
            assert bool(figure.error) == (content is None)
            if figure.error:
                assert len(mark(figure.panels[CANVAS], "train").xy) >= len(data) - 2
            paint(replace(figure, panels={CANVAS: figure.panels[CANVAS]}))


MARKUP = "<b>é</b>"
REFUSED_VALUES = {
    ("kmeans", "points", MARKUP),
    ("mds", "neighbors", 1),  # the graph falls apart
    ("coin", "tosses", MARKUP),
    ("voting", "features", MARKUP),
    ("stacking", "features", MARKUP),
    ("neural-network", "plain", False),  # which leaves no input
    ("neural-regression", "plain", False),
    ("optimizers", "formula", ""),
    ("optimizers", "formula", MARKUP),
    ("pca", "sentences", ""),
    ("pca", "sentences", MARKUP),
}


def ends(declared):
    if declared.kind in ("int", "float"):
        return [end for end in (declared.min, declared.max) if end is not None]
    if declared.kind == "choice":
        return list(declared.choices)
    return {"bool": [False, True], "text": ["", MARKUP]}.get(declared.kind, [])


@pytest.mark.parametrize("demo", ALL)
def test_the_ends_of_every_range_work(demo, subtests):
    task = DEMOS[demo].task
    small = None if task is Task.OTHER else hard_table(task, CLOUD, HALVES, [0, 9])
    start = document(demo, small)
    defaults = values_of(start.spec)
    for name, declared in all_settings(start.demo).items():
        needed = {
            n: allowed[0] for n, allowed in declared.when.items() if defaults[n] not in allowed
        }
        for value in ends(declared):
            if declared.listed or (value == declared.default and not needed):
                continue
            with subtests.test(f"{name}={value}"):
                figure, _ = look(set_settings(start, needed | {name: value}), most_steps=12)
                assert bool(figure.error) == ((demo, name, value) in REFUSED_VALUES), figure.error


@pytest.mark.parametrize("demo", ALL)
def test_the_example_draws_saves_and_reopens_the_same(demo, qapp):
    doc = document(demo)
    figure, content = look(doc, at=(0, 2, None))
    assert content and figure.finished
    assert not paint(pickle.loads(pickle.dumps(figure, protocol=5)), "dark").isNull()

    reopened, _ = files.loads(files.dumps(doc, View()))
    assert same(reopened.input, doc.input)
    assert json.dumps(report(drawing(reopened))) == content


@pytest.mark.parametrize("demo", ALL)
def test_it_explains_itself(demo, qapp):
    explanation = DEMOS[demo].explanation
    assert 2 <= len(explanation.tries) <= 3 and len(explanation.text) > 60
    for line in explanation.formula.splitlines():
        assert 8 < QSvgRenderer(typeset(line, "#000000")).viewBoxF().height() < 90
    for declared in all_settings(DEMOS[demo]).values():
        assert declared.label and declared.help.endswith((".", "…"))
    assert set(DEMOS[demo].first_panels) <= set(DEMOS[demo].panels(DEMOS[demo].task))


@pytest.mark.parametrize("demo", CLASSIFIERS)
def test_the_picture_and_the_why_agree_with_the_prediction(demo):
    data = document(demo, "moons:n=90,noise=0.3,classes=3").dataset
    if finished_run(document(demo, data)).error:
        data = document(demo, "moons:n=90,noise=0.3").dataset
    seen = drawing(document(demo, data), size=(420, 300))
    scene, view = seen.scene, seen.view
    regions = next(m for m in seen.figure().panels[CANVAS].marks if isinstance(m, Regions))
    pixels = np.random.default_rng(0).integers(0, [view.width, view.height], (5000, 2)) + 0.5
    xy = pixels * view.pixel + (view.x0, view.y0)
    predicted = scene.predictor.predict(scene.data.to_model(xy))
    assert np.mean(regions.class_at(xy) == predicted) >= 0.999
    train = scene.data.train
    assert np.array_equal(regions.class_at(train.xy), scene.predictor.predict(train.X))
    assert np.array_equal(decision(scene)(scene.data.to_model(xy)).labels, predicted)
    for place, label in zip(xy[:5], predicted, strict=False):
        sentence = ask(seen, Query("why", place, serial=0)).sentence
        assert sentence.startswith(f"Predicts {scene.data.classes[label]}")


@pytest.mark.parametrize("demo", REGRESSORS)
def test_the_curve_is_the_prediction(demo):
    seen = drawing(document(demo, "sine:n=30"))
    drawn, xs = mark(seen.figure().panels[CANVAS], "curve").xy, seen.view.xs()
    predicted = seen.scene.predictor.predict(seen.scene.data.along(xs))
    visible = (predicted > seen.view.y0) & (predicted < seen.view.y1)
    off = np.abs(np.interp(xs, *drawn.T) - predicted)[visible] / seen.view.pixel[1]
    assert np.mean(off < 1) >= 0.99


@pytest.mark.parametrize("demo", WITH_POINTS)
def test_a_warm_start_and_a_preview_draw(demo):
    doc = document(demo, hard_table(DEMOS[demo].task, CLOUD, HALVES))
    before = Run(doc)
    for _ in range(30):
        before.advance(0)
    moved = replace(doc, input=hard_table(doc.task, CLOUD * [1, 1.01], HALVES))
    moved = replace(moved, input=document(demo, moved.input).input)
    run = Run(moved, before=before)
    for _ in range(30):
        run.advance(0)
    approximates = demo in ("dbscan", "local-regression")  # though they take no start
    assert isinstance(moved.input, Dataset)
    assert run.warm == (run.fit.algorithm.takes_start or approximates)
    sizes = {CANVAS: (400, 300)} | dict.fromkeys(doc.demo.panels(doc.task), (280, 200))
    seen = Drawing(run, moved, ViewSpec(sizes), preview=True, strict=True)
    assert seen.figure().caption
    for key in seen.keys(slow=False):
        assert seen.panel(key).title
    canvas = seen.figure().panels[CANVAS]
    assert not isinstance(canvas, Plot) or canvas.marks


@pytest.mark.parametrize("demo", ALL)
def test_a_query_left_over_from_an_earlier_picture_is_no_fault(demo):
    doc = document(demo, "us-cities" if demo == "mds" else None)
    run = Run(doc)
    run.advance(0)
    sizes = {CANVAS: (240, 180)} | dict.fromkeys(doc.demo.panels(doc.task), (280, 200))
    seen, gone = Drawing(run, doc, ViewSpec(sizes)), 10**7
    panels = [*seen.figure().panels.values(), *map(seen.panel, seen.keys(slow=False))]
    keys = {m.key for panel in panels for m in getattr(panel, "marks", ()) if m.hover}
    queries = [Query(key, None, gone, serial=0) for key in (*keys, *sizes)]
    queries += [Query(key, np.zeros(2), gone, serial=0) for key in (CANVAS, "why")]
    assert [q.key for q in queries if "has a fault" in ask(seen, q).sentence] == []
