"""Reading what a student typed, and saying whether it is right."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from playground.course.claims import Reporter
from playground.course.exercises.exercise import Question
from playground.course.exercises.goals import broken_rule
from playground.course.exercises.variants import Variant, evaluate
from playground.data.dataset import Dataset
from playground.document.state import Document
from playground.engine.base import Array
from playground.engine.errors import InputError
from playground.figure.text import count

ROUNDING = 1e-9  # allowed beyond any tolerance, for the computer's own arithmetic
MOST_LETTERS = 2000
_DECIMAL = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]{1,2})?"
_NUMBER = re.compile(rf"({_DECIMAL})(?:/({_DECIMAL}))?(%?)", re.IGNORECASE)


@dataclass(frozen=True)
class Verdict:
    right: bool
    sentence: str


RIGHT, WRONG = Verdict(True, "Right."), Verdict(False, "Not right yet.")


def read_numbers(text: str, wanted: int) -> list[float]:
    """Decimals, fractions or percentages. A comma is a decimal mark where it cannot separate."""
    text = re.sub(r"[()\[\]]", " ", text.replace("−", "-"))
    text = re.sub(r"\s*/\s*", "/", re.sub(r"\s+%", "%", text))
    parts = re.findall(r"[^\s;,]+", text)
    if len(parts) != wanted:
        parts = re.findall(r"[^\s;,]+", re.sub(r"(?<=[0-9]),(?=[0-9])", ".", text))
    numbers = []
    for part in parts:
        found = _NUMBER.fullmatch(part)
        if found is None or float(found[2] or 1) == 0:
            raise InputError(f"“{part[:20]}” is not a number. Write it like 0.75 or 3/4.")
        numbers.append(float(found[1]) / float(found[2] or 1) / (100 if found[3] else 1))
    if len(numbers) != wanted:
        raise InputError(f"Give {count(wanted, 'number')}.")
    return numbers


def point_names(table: Dataset) -> list[str]:
    """As the working names them."""
    return list(table.row_names) or [str(row + 1) for row in range(len(table))]


def read_points(text: str, names: list[str]) -> set[str]:
    """For P3, a bare 3 will do."""
    known = {name.casefold().removeprefix("p"): name for name in names}
    known |= {name.casefold(): name for name in names}
    spaced = any(" " in name for name in names)
    parts = [part.strip() for part in re.split(r"[,;]" if spaced else r"[\s,;]|\band\b", text)]
    if stray := [part for part in parts if part and part.casefold() not in known]:
        raise InputError(f"There is no point called “{stray[0][:20]}”.")
    return {known[part.casefold()] for part in parts if part}


def line_ends(line: list[float], table: Dataset) -> Array:
    """The stretch of the line w·x + b = 0 that runs past the points."""
    w, b = np.array(line[:2]), line[2]
    along = np.array([-w[1], w[0]]) / np.linalg.norm(w)
    reach = table.positions() @ along
    middle, half = (reach.max() + reach.min()) / 2, max(np.ptp(reach) / 2, 1.0)
    return np.asarray(-b * w / (w @ w) + np.outer([middle - half, middle + half], along))


def _distance_from_drawn(ends: Array, typed: str) -> float:
    start, end = np.reshape(read_numbers(typed, 4), (2, 2))
    if np.array_equal(start, end):
        raise InputError("Give two different places on the line.")
    normal = np.array([start[1] - end[1], end[0] - start[0]]) / np.linalg.norm(end - start)
    return float(np.abs((ends - start) @ normal).max())


def _is_right(question: Question, answer: Any, typed: str, table: Dataset | None) -> bool:
    if question.form == "name":
        return bool("".join(typed.split()).casefold() == "".join(answer.split()).casefold())
    if question.form == "number":
        wanted = np.atleast_1d(answer)
        error = np.abs(wanted - read_numbers(typed, len(wanted))).max()
        return bool(error <= question.tolerance + ROUNDING)
    assert table is not None
    if question.form == "points":
        return read_points(typed, point_names(table)) == set(answer)
    return _distance_from_drawn(line_ends(answer, table), typed) <= question.tolerance


def mark(variant: Variant, index: int, typed: str) -> Verdict:
    if not typed.strip():
        return Verdict(False, "There is no answer yet.")
    if len(typed) > MOST_LETTERS:
        return Verdict(False, f"An answer has at most {MOST_LETTERS:,} characters.")
    question, answer = variant.exercise.questions[index], variant.answers[index]
    try:
        return RIGHT if _is_right(question, answer, typed, variant.document.dataset) else WRONG
    except InputError as error:
        return Verdict(False, str(error))


def mark_goal(variant: Variant, made: Document, reporter: Reporter) -> Verdict:
    exercise = variant.exercise
    if reason := broken_rule(exercise, variant.document, made):
        return Verdict(False, f"That is against the rules. {reason}")
    goal = exercise.questions[0].quantity
    if evaluate(goal, made, variant.values, exercise.step, reporter) is True:
        return Verdict(True, "Right. The goal is reached.")
    return Verdict(False, "The goal is not reached yet.")
