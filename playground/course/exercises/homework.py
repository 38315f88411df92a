"""Homework: a different variant of each exercise for every student, and the table of keys."""

import csv
import io
from collections.abc import Callable, Sequence

import numpy as np

from playground.course.claims import Reporter
from playground.course.exercises.exercise import Exercise
from playground.course.exercises.statement import answer_text, data_table, rounded
from playground.course.exercises.variants import Variant, variant
from playground.data.reading.cells import guard
from playground.data.streams import stream
from playground.document.state import MAX_SEED
from playground.engine.errors import InputError

MOST_SHEETS, MOST_EXERCISES = 1000, 40
MOST_REPEATS = 60  # draws in a row that another sheet already has

Sheet = tuple[Variant, ...]
Progress = Callable[[str, int, int], None]  # what is being done, how many are done, of how many


def _givens(drawn: Variant) -> object:
    """Equal for two variants that a student could not tell apart."""
    table = drawn.document.dataset
    points = b"" if table is None else table.positions().tobytes()
    return repr((drawn.values, data_table(drawn.document))), points


def draw_sheets(
    exercises: Sequence[Exercise], count: int, seed: int, reporter: Reporter, progress: Progress
) -> list[Sheet]:
    """No two sheets share a variant. Asking for more sheets leaves the first ones as they were."""
    if not 1 <= count <= MOST_SHEETS or not 1 <= len(exercises) <= MOST_EXERCISES:
        raise InputError(
            f"Homework has from 1 to {MOST_SHEETS:,} variants of 1 to {MOST_EXERCISES} exercises."
        )
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"The seed must be a whole number from 0 to {MAX_SEED}.")
    for exercise in exercises:
        if count > 1 and not exercise.has_variants:
            raise exercise.fault(
                f"Its numbers are fixed, so it cannot give {count} variants. Leave it out in "
                "Exercises ▸ Homework, and print one sheet of it for everybody."
            )
    seeds = [stream(seed, f"homework {exercise.id or exercise.title}") for exercise in exercises]
    used: set[object] = set()

    def fresh(index: int, done: int) -> Variant:
        for _ in range(MOST_REPEATS):
            drawn = variant(exercises[index], int(seeds[index].integers(1, 10**9)), reporter)
            if (givens := (drawn.exercise, _givens(drawn))) not in used:
                used.add(givens)
                return drawn
        raise exercises[index].fault(f"It gave only {done} different variants. Ask for fewer.")

    sheets = []
    for done in range(count):
        sheets.append(tuple(fresh(index, done) for index in range(len(exercises))))
        progress("Drawing variants", done + 1, count)
    return sheets


def part_label(exercise: int, question: int) -> str:
    """Such as 2b, from indices."""
    return f"{exercise + 1}{chr(ord('a') + question)}"


def keys_csv(sheets: Sequence[Sheet]) -> bytes:
    """A row for each answer, and for each entry of a vector."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["sheet", "exercise", "seed", "question", "entry", "answer", "tolerance"])
    for number, sheet in enumerate(sheets, 1):
        for place, drawn in enumerate(sheet):
            exercise = drawn.exercise
            for index, question in enumerate(exercise.questions):
                answer, tolerance = drawn.answers[index], question.tolerance
                if question.form == "number":
                    entries = [rounded(each, tolerance) for each in np.atleast_1d(answer)]
                else:
                    entries = [guard(answer_text(question, answer))]
                start = number, guard(exercise.id or exercise.title), drawn.seed
                within = tolerance if question.form in ("number", "line") else ""
                for entry, value in enumerate(entries, 1):
                    writer.writerow([*start, part_label(place, index), entry, value, within])
    return text.getvalue().encode("utf-8-sig", errors="replace")
