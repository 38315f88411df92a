"""A variant: one draw of an exercise's numbers that meets its conditions, with its answers."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

import numpy as np

from playground.course.claims import Reporter
from playground.course.conditions import Condition, fields_of
from playground.course.exercises.ambiguity import agree, nudged, reseeded
from playground.course.exercises.exercise import MOST_ENTRIES, Exercise, Question
from playground.course.exercises.goals import attempted, broken_rule
from playground.course.exercises.quantities import reworded
from playground.course.exercises.recipe import MOST_COLUMNS, MOST_ROWS, as_typed
from playground.data.dataset import Dataset
from playground.data.streams import stream
from playground.document import changes
from playground.document.state import MAX_SEED, Document
from playground.engine.base import Rng
from playground.engine.errors import InputError
from playground.figure.panels import Report

MOST_DRAWS = 2000
MOST_FITS = 400  # for one variant
MOST_ATTEMPTS = 40


@dataclass(frozen=True, eq=False)
class Variant:
    exercise: Exercise
    seed: int
    document: Document
    values: dict[str, Any]  # those that the recipe drew
    answers: tuple[Any, ...]  # one for each question. A goal's is an attempt that reaches it
    questions: tuple[Question, ...]  # the exercise's, in words that are true of this draw

    @property
    def fields(self) -> dict[str, str]:
        """What to show for each `{name}` in the exercise's words."""
        return {"{" + n + "}": as_typed(v).replace("-", "−") for n, v in self.values.items()}


_parsed = lru_cache(maxsize=256)(Condition)


class _NoFit(Exception):
    pass


def evaluate(
    text: str, document: Document, values: dict[str, Any], step: int | None, reporter: Reporter
) -> Any:
    """An expression's value, or None if it has none. One about the givens alone needs no fit."""
    expression = _parsed(text)

    def report(wanted: int | None) -> Report:
        if not (found := reporter(document, wanted, expression.needs_working)):
            raise _NoFit
        return found

    def at(wanted: Any) -> Report:
        if type(wanted) is not int or wanted < 0:
            raise InputError("at takes a step's number, from 0.")
        return fields_of(report(wanted))

    names = dict(values)
    if expression.uses("data") and document.dataset is not None:
        names["data"] = _columns(document.dataset)
    try:
        fitted = report(step) if expression.names - {*names, "at"} else {}
        return expression.value(fitted, names, {"at": at})
    except _NoFit:
        return None


def _columns(table: Dataset) -> dict[str, list[Any]]:
    rows = range(len(table))
    return {c.name: c.values.tolist() if c.numeric else [*map(c.text, rows)] for c in table.columns}


def is_on_paper(table: Dataset) -> bool:
    """Whether it is small enough to print and to compute with."""
    return len(table) <= MOST_ROWS and len(table.columns) <= MOST_COLUMNS + 1


def has_figure(document: Document) -> bool:
    """A printed table has none that would leave out one of its features, and so mislead."""
    table = document.dataset
    if table is None or table.projected or len(table.shown) != 2:
        return False
    if is_on_paper(table) and not set(table.features or ()) <= set(table.shown):
        return False
    return all(table.column(name).numeric for name in table.shown)


def can_vary(document: Document) -> bool:
    table = document.dataset
    if table is None:
        return False
    if table.origin.recipe and not table.origin.edited:
        return True
    return is_on_paper(table) and any(column.numeric and column.whole for column in table.columns)


def _varied(document: Document, rng: Rng) -> Document:
    """Generated points are drawn again. In a small table, each whole number moves by at most 1."""
    table = document.dataset
    if table is None or not can_vary(document):
        raise InputError("Only generated points, or a small table of whole numbers, can vary.")
    if table.origin.recipe and not table.origin.edited:
        return changes.with_seed(document, int(rng.integers(2**31)))
    columns = (
        replace(c, values=c.values + rng.integers(-1, 2, len(table)))
        if c.numeric and c.whole
        else c
        for c in table.columns
    )
    return replace(document, input=replace(table, columns=tuple(columns)))


def _overlaps(document: Document) -> bool:
    """Whether one point of a small figure would hide another."""
    table = document.dataset
    if table is None or not (has_figure(document) and is_on_paper(table)):
        return False
    return len(np.unique(table.positions(), axis=0)) < len(table)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e100


def _checked(question: Question, value: Any) -> Any:
    """The value as the question's form needs it. None where any of it is undefined."""
    entries = value if isinstance(value, list) else [value]
    if not entries or None in entries:
        return None
    numbers = all(map(_is_number, entries)) and len(entries) <= MOST_ENTRIES
    match question.form:
        case "number" if numbers:
            return entries[0] if len(entries) == 1 else entries
        case "line" if numbers and len(entries) == 3:
            return entries if any(entries[:2]) else None
        case "name" if isinstance(value, str):
            return value if value in (question.choices or [value]) else None
        case "points" if all(isinstance(entry, str) for entry in entries):
            return entries
    raise InputError(f"“{question.quantity}” does not give an answer of the form {question.form}.")


def _is_fair(
    exercise: Exercise, document: Document, values: dict[str, Any], reporter: Reporter
) -> bool:
    conditions, step = exercise.conditions, exercise.step
    return all(evaluate(each, document, values, step, reporter) is True for each in conditions)


def _answers(
    exercise: Exercise, document: Document, values: dict[str, Any], reporter: Reporter
) -> tuple[Any, ...] | None:
    """None if this draw will not do."""

    def value(text: str, step: int | None = exercise.step, of: Document = document) -> Any:
        return evaluate(text, of, values, step, reporter)

    forms = {question.form for question in exercise.questions}
    if forms & {"points", "line"} and not has_figure(document):
        raise InputError("To point at anything, it needs a table that shows two numeric columns.")
    if exercise.kind != "achieve":
        found = [_checked(q, value(q.quantity, exercise.step_of(q))) for q in exercise.questions]
        return None if None in found else tuple(found)
    goal = exercise.questions[0].quantity
    if value(goal) is not False:
        return None
    if not exercise.freedom.attempts:
        return (None,)
    attempts = value(exercise.freedom.attempts)
    for attempt in attempts[:MOST_ATTEMPTS] if isinstance(attempts, list) else ():
        made = attempted(document, attempt)
        if not broken_rule(exercise, document, made) and value(goal, of=made) is True:
            return (attempt,)
    return None


def _questions(
    exercise: Exercise, document: Document, reporter: Reporter
) -> tuple[Question, ...] | None:
    """None if they cannot be asked of this draw."""
    if exercise.document is None:
        return exercise.questions
    found = []
    for question in exercise.questions:
        step = exercise.step_of(question)
        before, after = (reporter(each, step, True) for each in (exercise.document, document))
        if not (before and after and (asked := reworded(question, before, after))):
            return None
        found.append(asked)
    return tuple(found)


def holds_for(drawn: Variant, others: Iterable[Document], reporter: Reporter) -> bool:
    """Whether these documents all give the variant's answers."""
    found = (_answers(drawn.exercise, each, drawn.values, reporter) for each in others)
    return all(each and agree(drawn.questions, drawn.answers, each) for each in found)


def _starts_at_random(document: Document, reporter: Reporter) -> bool:
    first, *others = (reporter(each, 0).get("model") for each in (document, *reseeded(document)))
    return any(other != first for other in others)


def check_settable(exercise: Exercise, reporter: Reporter) -> None:
    """A lecturer's new exercise can be solved from its sheet, and its variants differ."""
    own = variant(exercise, 0, reporter)
    is_midway = exercise.step is not None and _starts_at_random(own.document, reporter)
    if is_midway or not holds_for(own, reseeded(own.document), reporter):
        raise InputError(
            "Its answers depend on random choices, which a student cannot see. Give the start by "
            "hand in the settings, or ask for other quantities."
        )
    others = (variant(exercise, seed, reporter) for seed in range(1, 25))
    if exercise.varies and all(agree(own.questions, own.answers, v.answers) for v in others):
        raise InputError(
            "The variants all have the same answers. Ask for a quantity that depends on where "
            "the points are, or give every student the same points."
        )


def _limited(reporter: Reporter) -> Reporter:
    """It remembers its reports, and gives up on conditions that hardly any draw meets."""
    fits = iter(range(MOST_FITS))

    @cache
    def report(document: Document, step: int | None, working: bool = False) -> Report:
        if next(fits, None) is None:
            raise InputError(f"No draw met its conditions, without a tie, in {MOST_FITS} fits.")
        return reporter(document, step, working)

    return report


def variant(exercise: Exercise, seed: int, reporter: Reporter) -> Variant:
    """The same seed always gives the same variant. A document's variant 0 is the document."""
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"The seed must be a whole number from 0 to {MAX_SEED}.")
    try:
        return _first_fair_draw(exercise, seed, _limited(reporter))
    except InputError as error:
        raise exercise.fault(error) from None


def _first_fair_draw(exercise: Exercise, seed: int, reporter: Reporter) -> Variant:
    rng, own = stream(seed, f"exercise {exercise.id}"), exercise.document
    if own is not None and not (exercise.varies and seed):
        answers = _is_fair(exercise, own, {}, reporter) and _answers(exercise, own, {}, reporter)
        if not answers:
            raise InputError("On its own data a condition is false, or a quantity has no value.")
        return Variant(exercise, seed, own, {}, answers, exercise.questions)
    for _ in range(MOST_DRAWS):
        values: dict[str, Any] = {}
        if own is not None:
            document = _varied(own, rng)
        else:
            assert exercise.recipe is not None
            document, values = exercise.recipe.draw(rng)
        is_fair = not _overlaps(document) and _is_fair(exercise, document, values, reporter)
        questions = _questions(exercise, document, reporter) if is_fair else None
        if questions and (answers := _answers(exercise, document, values, reporter)):
            drawn = Variant(exercise, seed, document, values, answers, questions)
            # A recipe rules out ties by its own conditions.
            if own is None or holds_for(drawn, nudged(document), reporter):
                return drawn
        if exercise.recipe and not exercise.recipe.is_random:
            raise InputError("Its recipe draws nothing, and the example fails its conditions.")
    raise InputError(f"None of {MOST_DRAWS:,} draws met its conditions.")
