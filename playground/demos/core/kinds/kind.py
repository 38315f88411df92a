"""The defaults of a demo that is none of the three kinds, and the base of those."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from playground.demos.core.declare import Example
from playground.demos.core.kinds.canvas import data_points
from playground.demos.core.layers import Annotated, Depth, layer
from playground.demos.core.problem import Problem, Rows
from playground.demos.core.query import typed_query
from playground.demos.core.scene import AnyScene
from playground.engine.base import Array
from playground.engine.errors import InputError
from playground.engine.settings import Settings, setting
from playground.figure.marks import Mark
from playground.figure.panels import CANVAS, Answer, Stats
from playground.figure.sheets import WORKING
from playground.figure.working import Columns, Working, WorkingTable


@dataclass(frozen=True, kw_only=True)
class OverlayOptions(Settings):
    """In the Evaluate menu, for every classifier and regressor."""

    truth: bool = setting(
        False, "Truth", "On generated points, the best possible model and the true error.",
        hidden=True,
    )  # fmt: skip
    wobble: bool = setting(
        False, "Wobble", "The model’s variance: its fits to 20 other samples.", hidden=True
    )
    influence: bool = setting(
        False, "Influence", "Size each point by how much the predictions change without it.",
        hidden=True,
    )  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class PredictorOptions(OverlayOptions):
    dependence: str | None = setting(
        None, "Dependence on",
        "The feature that the Partial dependence panel varies. Auto is the one across the canvas.",
        kind="text", none="auto", listed=True, advanced=True,
    )  # fmt: skip


class Kind:
    """Each method is a layer, a panel, or the default of the method of that name in `Demo`."""

    name = "lab"
    options: type[Settings] = Settings
    example = Example("blobs")
    first_panels: tuple[str, ...] = ()

    @layer("points", Depth.POINTS)
    def points(self, scene: AnyScene) -> list[Mark]:
        return data_points(scene.data)

    @layer("typed-query", Depth.FRONT)
    def query(self, scene: AnyScene) -> Annotated:
        """What Why? draws there. Its sentence is a note, unless the working has it."""
        try:
            query = typed_query(scene)
        except InputError:
            query = None  # it was typed for other features
        if query is None:
            return Annotated()
        marks = [replace(m, key=f"typed {m.key}") for m in query.answer.marks.get(CANVAS, ())]
        sentence = "" if WORKING in scene.sizes else query.answer.sentence
        return Annotated(marks, (f"The query: {sentence}",) if sentence else ())

    def working(self, scene: AnyScene) -> dict[str, Working]:
        """What follows the demo's own working, by heading."""
        return {}

    def stats(self, scene: AnyScene) -> Stats:
        return ()

    def why(self, scene: AnyScene, xy: Array) -> Answer:
        return Answer()

    def hover(self, scene: AnyScene, key: str, index: int) -> Answer:
        return Answer()

    def hover_canvas(self, scene: AnyScene, xy: Array, row_id: int | None) -> Answer:
        return Answer()

    def metrics(self, scene: AnyScene, rows: Rows) -> dict[str, Any]:
        return {}

    def predictions(self, scene: AnyScene, rows: Rows) -> list[Any] | None:
        """As `playground run` reports them."""
        return None

    def report(self, scene: AnyScene) -> dict[str, Any]:
        return {}

    def notes(self, scene: AnyScene) -> tuple[str, ...]:
        """About the metrics."""
        return ()


def judged(scene: AnyScene) -> tuple[Rows, str]:
    """The rows that the small panels score, held-out ones if there are any, and their name."""
    train, test = scene.demo.scored_rows(scene)
    return (test, "test") if len(test) else (train, "train")


def scored(scene: AnyScene) -> list[tuple[Rows, str]]:
    """The training rows and, if there are any, the held-out ones."""
    sets = zip(scene.demo.scored_rows(scene), ("train", "test"), strict=True)
    return [(rows, name) for rows, name in sets if len(rows)]


def on_scored_rows(scene: AnyScene, working: Callable[[Rows], Working]) -> dict[str, Working]:
    """A working for the training rows, and one for the test rows with "test" before each name."""
    parts, (train, held_out) = {}, scene.demo.scored_rows(scene)
    if len(train):
        parts["On the training points"] = working(train)
    if len(held_out):
        test = working(held_out)
        parts["On the test points"] = Working(
            [replace(line, name=f"test {line.name}") for line in test.lines],
            [replace(table, name=f"test {table.name}") for table in test.tables],
        )
    return parts


def rows_table(
    scene: AnyScene, rows: Rows, name: str, columns: Callable[[Array], Columns]
) -> WorkingTable:
    """A working's table with a row for each of these rows."""

    def named(chosen: Array) -> Columns:
        return {"point": row_names(scene.data, rows, chosen), **columns(chosen)}

    return WorkingTable(name, len(rows), named, rows.ids)


def row_names(data: Problem, rows: Rows, chosen: Array) -> list[str]:
    """What these rows are called: by their names, or else by their numbers in the table."""
    places, names = np.searchsorted(data.dataset.ids, rows.ids[chosen]), data.dataset.row_names
    return [(names and names[place]) or str(place + 1) for place in places.tolist()]


def point_table(
    scene: AnyScene, name: str, columns: Callable[[Array], Columns], among: Array | None = None
) -> WorkingTable:
    """A working's table with a row for each training point, or for those `among` these indices.

    `columns` is given indices into the training rows.
    """
    train = scene.data.train
    listed = np.arange(len(train)) if among is None else among

    def named(rows: Array) -> Columns:
        return {"point": row_names(scene.data, train, listed[rows]), **columns(listed[rows])}

    return WorkingTable(name, len(listed), named, train.ids[listed])
