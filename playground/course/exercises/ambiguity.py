"""Whether answers rest on something that a sheet does not show: chance, or a broken tie."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from playground.course.exercises.exercise import Question
from playground.data.dataset import Column
from playground.document.state import MAX_SEED, Document

NUDGE = 1e-7  # of a column's range


def reseeded(document: Document) -> Iterator[Document]:
    """The same points, with other random starts and samples."""
    return (replace(document, seed=(document.seed + turn) % MAX_SEED) for turn in (1, 2, 3, 4))


def nudged(document: Document) -> Iterator[Document]:
    """With ties between distances broken one way, and then the other. Equal values stay equal."""
    table = document.dataset
    if table is None:
        return

    def moved(column: Column, place: int, sign: int) -> Column:
        if not column.numeric or column.name == table.target or column.distinct < 2:
            return column
        values, which = np.unique(column.values, return_inverse=True)
        shifts = np.random.default_rng(place).uniform(-1, 1, len(values))
        shifts *= sign * NUDGE * (np.nanmax(values) - np.nanmin(values))
        return replace(column, values=column.values + shifts[which])

    for sign in (1, -1):
        columns = tuple(moved(column, place, sign) for place, column in enumerate(table.columns))
        yield replace(document, input=replace(table, columns=columns))


def agree(questions: Sequence[Question], first: Sequence[Any], second: Sequence[Any]) -> bool:
    def same(question: Question, a: Any, b: Any) -> bool:
        if question.form not in ("number", "line"):
            return bool(a == b)
        within = max(question.tolerance / 2, 1e-4)
        return np.shape(a) == np.shape(b) and np.allclose(a, b, rtol=1e-4, atol=within)

    return all(map(same, questions, first, second))
