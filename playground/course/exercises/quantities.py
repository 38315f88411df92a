"""The quantities of a working that a lecturer can ask for, each as a ready question."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from playground.course.exercises.exercise import MOST_ENTRIES, Question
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
            name = f"“{column}” in the table “{title}”"
            asked = column_question(title, table, place)
            yield name, asked, f"{part}[{title!r}][{column!r}]", "", cells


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


def reworded(question: Question, before: Report, after: Report) -> Question | None:
    """The question about other points, since its words may name rows: "the distance to point 4".

    None if they lack its quantity, or if the lecturer's own words hold a name that has changed.
    """
    old, new = (
        next((q for _, q, _ in offered_questions(report) if q.quantity == question.quantity), None)
        for report in (before, after)
    )
    if old is None:
        return question
    if new is None:
        return None
    text = _renewed(question.text, old.text, new.text)
    hint = _renewed(question.hint, old.hint, new.hint)
    return None if text is None or hint is None else replace(question, text=text, hint=hint)


def _renewed(own: str, old: str, new: str) -> str | None:
    if old and old in own:
        return own.replace(old, new)
    own_words, old_words, new_words = (re.findall(r"\w+", text) for text in (own, old, new))
    changed = {word for word, other in zip_longest(old_words, new_words) if word != other}
    return None if changed & set(own_words) else own
