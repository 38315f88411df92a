"""Predictions as CSV: for the table's own points, or for the rows of a file to predict."""

import csv
import io
from collections.abc import Iterable
from typing import Any

import numpy as np

from playground.data.reading.assemble import unique_names
from playground.data.reading.cells import GUARDED, guard
from playground.data.reading.exported import CLUSTER, HELD_OUT, PREDICTION
from playground.data.roles import SUPERVISED
from playground.document.sharing import shareable
from playground.engine.base import Task
from playground.engine.errors import InputError
from playground.engine.evaluation import BiasVariance, CrossValidation
from playground.engine.work import finish
from playground.figure.text import count
from playground.runner.drawing import Drawing


def predictions_csv(drawing: Drawing) -> bytes:
    """Every row of the columns in use. The target is last, to be the default when read again."""
    if drawing.error:
        raise drawing.error
    problem, scene = drawing.run.problem, drawing.scene
    data = shareable(drawing.document).dataset
    if problem is None or data is None:
        raise InputError(f"{drawing.run.demo.title} has no table of points to export.")
    predicted = [""] * len(data)
    for rows in filter(None, (problem.train, problem.test)):
        places = np.searchsorted(data.ids, rows.ids).tolist()
        for place, value in zip(places, scene.demo.predictions(scene, rows) or (), strict=False):
            predicted[place] = _cell(value)

    def cells(name: str) -> list[str]:
        column = data.column(name)
        texts = map(column.text, range(len(data)))
        return list(texts) if column.numeric else [text and guard(text) for text in texts]

    own = {name: cells(name) for name in data.names}
    added = {HELD_OUT: ["true" if flag else "false" for flag in data.held_out]}
    if any(predicted):
        added[CLUSTER if problem.task is Task.CLUSTER else PREDICTION] = predicted
    names = unique_names([*own, *added])[len(own) :]
    target = {data.target: own.pop(data.target)} if data.target else {}
    columns = own | dict(zip(names, added.values(), strict=True)) | target
    header = [guard(name) for name in columns]
    body = list(columns.values())
    if data.row_names:
        header, body = ["", *header], [[name and guard(name) for name in data.row_names], *body]
    # Without the byte-order mark, Excel would take UTF-8 for Windows-1252.
    return _csv([header, *zip(*body, strict=True)]).encode("utf-8-sig", errors="replace")


def new_predictions(drawing: Drawing) -> list[Any]:
    """One for each row of the file to predict, with None where the model has no answer."""
    if drawing.error:
        raise drawing.error
    scene, problem = drawing.scene, drawing.run.problem
    if problem is None or problem.dataset.to_predict is None:
        raise InputError("Add a file to predict first.")
    if isinstance(scene.algorithm, CrossValidation | BiasVariance):
        # Each of their steps has seen only some of the rows.
        scene = scene.changed(stand_in=finish(scene.fit.refitting(scene.algorithm.model)))
    rows = problem.new_rows()
    said = scene.demo.predictions(scene, rows) if len(rows) else []
    by_row = {} if said is None else dict(zip(rows.ids.tolist(), said, strict=True))
    return [by_row.get(row) for row in range(len(problem.dataset.to_predict.names))]


def unpredicted(drawing: Drawing) -> int:
    """How many rows of the file to predict have a gap that the model cannot take."""
    problem = drawing.run.problem
    if problem is None or problem.dataset.to_predict is None or unplaced(drawing):
        return 0
    return len(problem.dataset.to_predict.names) - len(problem.new_rows())


def unplaced(drawing: Drawing) -> str:
    """Why no new row gets a cluster, if the model has no rule for one."""
    if drawing.error or drawing.scene.task is not Task.CLUSTER:
        return ""
    if hasattr(drawing.scene.predictor, "predict"):
        return ""
    return f"{drawing.run.demo.title} cannot place new rows in its clusters, so they get none."


def unpredicted_notes(drawing: Drawing) -> list[str]:
    problem = drawing.run.problem
    if problem is not None and problem.dataset.to_predict and (reason := unplaced(drawing)):
        return [reason]
    blank = unpredicted(drawing)
    note = f"No prediction for {count(blank, 'new row')} with a gap. --impute median fills gaps."
    return [note] if blank else []


def new_predictions_csv(drawing: Drawing) -> bytes:
    """The IDs and the predictions, and nothing else of either file."""
    said, problem = new_predictions(drawing), drawing.scene.data
    new = problem.dataset.to_predict
    assert new is not None
    target = problem.dataset.target if problem.task in SUPERVISED else None
    name = CLUSTER if problem.task is Task.CLUSTER else target or PREDICTION
    rows = [(new.header, name), *zip(new.names, said, strict=True)]
    text = _csv(map(_handed_in, row) for row in rows)
    # A program that grades the file may take a byte-order mark for a part of the first name.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", errors="replace")


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value and guard(value)
    return "" if value is None else repr(value)


def _handed_in(value: Any) -> str:
    """A grader needs a class such as "None" or "+" as it is, so only formulas are guarded."""
    if isinstance(value, str) and (len(value) < 2 or not value.startswith(GUARDED)):
        return value
    return _cell(value)


def _csv(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
