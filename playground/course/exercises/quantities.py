"""The quantities of a working that a lecturer can ask for, each as a ready question."""

import math
from collections.abc import Iterator
from typing import Any

from playground.course.exercises.exercise import Question
from playground.course.exercises.variants import MOST_ENTRIES
from playground.course.exercises.wording import column_question, line_question
from playground.course.markup import escaped
from playground.figure.panels import Report

MOST_OFFERED, LONGEST_NAME = 300, 120


def usual_tolerance(numbers: list[float]) -> float:
    """Zero for counts, and otherwise about a hundredth of the largest entry."""
    if all(type(each) is int for each in numbers):
        return 0.0
    largest = max(map(abs, numbers))
    return min(0.01, 10.0 ** math.floor(math.log10(largest) - 1)) if largest > 1e-9 else 0.01


def _numbers(value: Any) -> list[float]:
    entries = value if isinstance(value, list) else [value]
    usable = len(entries) <= MOST_ENTRIES and all(type(e) in (int, float) for e in entries)
    return entries if usable else []


def _quantities(part: str, working: dict[str, Any]) -> Iterator[tuple[str, str, str, str, Any]]:
    """The name, question, expression, hint and value of each line and each table's column."""
    for line in working["lines"]:
        hint = f"{line['name']} = {line['formula']}" if line["formula"] else ""
        asked = line_question(line["name"], line["meaning"])
        yield line["name"], asked, f"{part}[{line['name']!r}]", hint, line["value"]
    for title, table in working["tables"].items():
        for place, column in enumerate(table["columns"]):
            cells = [row[place] for row in table["rows"]]
            name = f"the column “{column}” of the table “{title}”"
            yield name, column_question(table, place), f"{part}[{title!r}][{column!r}]", "", cells


def offered_questions(report: Report) -> list[tuple[str, Question, Any]]:
    """The name, a question and the present value of each quantity that is made of numbers."""
    found = []
    parts = [("query", " at the query", report["query"]["working"])] if report["query"] else []
    for part, where, working in [*parts, ("working", "", report["working"])]:
        for name, asked, quantity, hint, value in _quantities(part, working):
            if (numbers := _numbers(value)) and len(name) <= LONGEST_NAME:
                text = escaped(f"For the query point: {asked}." if where else f"{asked}.")
                question = Question(
                    text, quantity, "number", usual_tolerance(numbers), escaped(hint)
                )
                found.append((name + where, question, value))
    return found[:MOST_OFFERED]
