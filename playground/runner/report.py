"""A run as the plain values that `playground run` prints."""

import math
from typing import Any

import numpy as np

from playground.demos.core.kinds import KINDS
from playground.demos.core.kinds.decision import decision
from playground.demos.core.problem import Rows
from playground.demos.core.query import typed_query
from playground.demos.core.scene import AnyScene
from playground.demos.core.step_panels import whole_working
from playground.demos.shared.comparison import cross_validate, unusable_notes, unusable_rows
from playground.demos.spec import Spec, values_of
from playground.engine.base import Task
from playground.engine.work import finish
from playground.figure.working import Working
from playground.runner.comparison import tile
from playground.runner.drawing import Drawing
from playground.runner.predictions import new_predictions, unpredicted_notes
from playground.runner.run import explain


def plain(value: Any) -> Any:
    """Strict JSON values: an undefined number is None."""
    if isinstance(value, Spec):
        return {"demo": value.demo, "settings": plain(values_of(value))}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def plain_working(working: Working) -> dict[str, Any]:
    """Every line and every row, unrounded."""
    lines = [
        {"name": line.name, "formula": line.formula, "value": line.value, "meaning": line.meaning}
        for line in working.lines
    ]
    tables = {}
    for table in working.tables:
        columns = table.columns(np.arange(table.length)) if table.length else {}
        rows = list(zip(*columns.values(), strict=True))
        tables[table.name] = {"columns": list(columns), "rows": rows}
    return dict(plain({"lines": lines, "tables": tables}))


def working_report(drawing: Drawing) -> dict[str, Any]:
    """The step's whole working, the demo's and then its kind's, as plain values."""
    if drawing.error:
        raise drawing.error
    return plain_working(whole_working(drawing.scene))


def query_report(scene: AnyScene) -> dict[str, Any] | None:
    """The answer to the document's query, if it has one."""
    query = typed_query(scene)
    if query is None:
        return None
    row = Rows(query.X, np.array([-1]), np.array([-1]), query.place[None])
    predictions = scene.demo.predictions(scene, row)
    probabilities = None
    if scene.task is Task.CLASSIFY and (decide := decision(scene)).probabilistic:
        probabilities = dict(zip(scene.data.classes, decide(query.X).scores[0], strict=True))
    content = {
        "prediction": predictions[0] if predictions else None,
        "probabilities": probabilities,
        "why": query.answer.sentence,
        "working": plain_working(scene.demo.query_working(scene, query.X)),
    }
    return dict(plain(content))


def report(drawing: Drawing, compared: bool = True) -> dict[str, Any]:
    if drawing.error:
        raise drawing.error
    scene, demo, problem = drawing.scene, drawing.run.demo, drawing.run.problem
    kind = KINDS[scene.task]
    metrics: dict[str, Any] = {"train": None, "test": None}
    predictions, sizes = dict(metrics), {"train": 0, "test": 0, "dropped": 0}
    if problem is None:
        metrics["train"] = demo.metrics(scene, None)
    else:
        sizes["dropped"] = problem.dropped
        for name, rows in (("train", problem.train), ("test", problem.test)):
            if len(rows):
                sizes[name], metrics[name] = len(rows), demo.metrics(scene, rows)
                predictions[name] = demo.predictions(scene, rows)
    content: dict[str, Any] = {
        "demo": demo.id,
        "settings": values_of(drawing.document.spec),
        "automatic": drawing.automatic(),
        "features": problem.features if problem else [],
        "target": problem.dataset.target if problem else None,
        "rows": sizes,
        "steps": len(scene.history),
        "step": scene.step,
        "caption": demo.caption(scene),
        "notes": [*drawing.notes(), *kind.notes(scene), *filter(None, [drawing.advice()])],
        "model": kind.report(scene) | demo.report(scene),
        "metrics": metrics,
        "predictions": predictions,
    }
    if problem and problem.dataset.to_predict and demo.predicts(scene.task):
        predictions["new"] = new_predictions(drawing)
        content["notes"] += unpredicted_notes(drawing)
    if compared and len(drawing.document.specs) > 1:
        tiles = [
            finish(tile(drawing, i, gesture=False)) for i in range(len(drawing.document.specs))
        ]
        unusable = unusable_rows([scene, *(each.scene for each in tiles if not each.error)])
        content["comparison"] = [_tile(each, unusable) for each in tiles]
        content["notes"] += unusable_notes(unusable)
    return dict(plain(content))


def _tile(drawing: Drawing, unusable: frozenset[int]) -> dict[str, Any]:
    if drawing.error:
        return {"demo": drawing.run.demo.id, "error": explain(drawing.error)}
    found = finish(cross_validate(drawing.scene, None, unusable))
    return report(drawing, compared=False) | {"fold_scores": found and found.scores}
