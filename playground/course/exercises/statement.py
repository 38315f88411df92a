"""What a variant shows: its table, its figure, how to answer, and each answer in words.

The table and the figure are made from the input alone, so they can give nothing of a fit away.
"""

import math
from typing import Any

import numpy as np

from playground.course.exercises.exercise import Question
from playground.course.exercises.marking import line_ends, point_names
from playground.course.exercises.variants import Variant, has_figure, is_on_paper
from playground.course.markup import escaped
from playground.data.baskets import Baskets
from playground.data.dataset import Dataset, number_label
from playground.demos.spec import owner_of
from playground.document.state import Document
from playground.engine.base import Array
from playground.figure.colors import class_color, class_shape
from playground.figure.marks import Lines, Mark, Points, Rule, Text
from playground.figure.panels import Axis, Plot
from playground.figure.text import count

MOST_GRID_LINES, MOST_BASKETS = 30, 30


def data_table(document: Document) -> list[list[str]]:
    """A header and the rows, or nothing if the input is not a small table or a few baskets."""
    data = document.input
    if isinstance(data, Baskets) and len(data.sizes) <= MOST_BASKETS:
        baskets = np.split(data.members, np.cumsum(data.sizes)[:-1])
        listed = (", ".join(data.items[item] for item in basket) for basket in baskets)
        return [["basket", "items"], *([str(n), items] for n, items in enumerate(listed, 1))]
    if not isinstance(data, Dataset) or not is_on_paper(data):
        return []
    columns = [["point", *point_names(data)]]
    columns += [[c.name, *map(c.text, range(len(data)))] for c in data.columns]
    if data.held_out.any():
        columns.append(["set", *("test" if held else "train" for held in data.held_out)])
    return [list(row) for row in zip(*columns, strict=True)]


def shown_table(document: Document, letters: int = 90) -> list[list[str]]:
    """Turned on its side, which takes less of a page, if it is then at most `letters` wide."""
    rows = data_table(document)
    if sum(max(map(len, row)) + 2 for row in rows) <= letters:
        return [list(column) for column in zip(*rows, strict=True)]
    return rows


def markdown_table(rows: list[list[str]]) -> str:
    if not rows:
        return ""
    header, *body = ([escaped(" ".join(cell.split())) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, [":-:"] * len(header), *body))


def _query_place(document: Document, table: Dataset) -> Array:
    entries = dict(document.query)
    if not all(name in entries for name in table.shown):
        return np.empty((0, 2))
    return np.array([[float(entries[name]) for name in table.shown]])


def _points(table: Dataset) -> list[Mark]:
    xy, labels = table.positions(), table.labels
    if labels is None:
        return [Points("points", xy, "ink", size=10, hollow=table.held_out)]
    marks: list[Mark] = []
    for slot, name in enumerate(labels.levels):
        rows, style = labels.values == slot, (class_color(slot), class_shape(slot))
        hollow = table.held_out[rows]
        marks.append(Points(f"class {slot}", xy[rows], *style, 11, hollow, label=name))
    return marks


def data_figure(document: Document) -> Plot | None:
    """The points with their names, on a grid. None unless two numeric columns show the data."""
    table = document.dataset
    if table is None or not has_figure(document):
        return None
    xy, query = table.positions(), _query_place(document, table)
    known = np.vstack([xy[np.isfinite(xy).all(axis=1)], query])
    if not len(known):
        return None
    low, high = known.min(axis=0), known.max(axis=0)
    marks: list[Mark] = []
    axes = [Axis(name) for name in table.shown]
    if not (known % 1).any() and (high - low).max() <= MOST_GRID_LINES:
        across, up = (range(int(a) - 1, int(b) + 2) for a, b in zip(low, high, strict=True))
        marks += [Rule(f"x {x}", x=x, color="line", dash="solid") for x in across]
        marks += [Rule(f"y {y}", y=y, color="line", dash="solid") for y in up]
        axes = [
            Axis(name, (lines[0], lines[-1]), whole=True)
            for name, lines in zip(table.shown, (across, up), strict=True)
        ]
    marks += _points(table)
    if is_on_paper(table):
        marks.append(Text("names", xy, tuple(point_names(table)), anchor=(0, 1), offset=(6, -4)))
    if len(query):
        marks.append(Points("query", query, "ink", "cross", 13, label="query"))
    return Plot(marks, axes[0], axes[1], equal=table.target not in table.shown)


def pointed(form: str, table: Dataset, value: Any, color: str) -> list[Mark]:
    """Rings around these named points, or a line through these two places."""
    if form == "points":
        chosen = np.isin(point_names(table), list(value))
        return [Points(f"rings {color}", table.positions()[chosen], color, "ring", 24)]
    return [Lines(f"line {color}", np.asarray(value, dtype=float), color, 2.5)]


def answer_marks(variant: Variant) -> list[Mark]:
    table, marks = variant.document.dataset, []
    for question, answer in zip(variant.exercise.questions, variant.answers, strict=True):
        if table is not None and question.form in ("points", "line"):
            value = line_ends(answer, table) if question.form == "line" else answer
            marks += pointed(question.form, table, value, "good")
    return marks


def instruction(variant: Variant, index: int) -> str:
    """How to answer a question, with its tolerance."""
    question = variant.exercise.questions[index]
    within = f"within ±{question.tolerance:g}" if question.tolerance else "exactly"
    match question.form:
        case "number":
            size = np.size(variant.answers[index])
            return f"{count(size, 'number')}, {'each ' * (size > 1)}{within}"
        case "name":
            return f"one of: {', '.join(question.choices)}" if question.choices else "a name"
        case "points":
            return "all such points, and no other"
        case "line":
            return f"a straight line, {within} as it passes the points"
    return _rules(variant)


def _rules(variant: Variant) -> str:
    freedom, spec = variant.exercise.freedom, variant.document.spec
    allowed = [f"change {owner_of(spec, name)[1].label}" for name in freedom.settings]
    if freedom.points:
        apart = f", at least {freedom.apart:g} from any other" if freedom.apart else ""
        allowed.append(f"add up to {count(freedom.points, 'point')}{apart}")
    return f"you may {' and '.join(allowed) or 'look'}; all else must stay"


def rounded(value: float, tolerance: float) -> str:
    """With two more digits than the tolerance needs."""
    digits = max(2 - math.floor(math.log10(tolerance)), 0) if tolerance else 9
    return number_label(round(value, digits))


def answer_text(question: Question, answer: Any) -> str:
    match question.form:
        case "number":
            return ", ".join(rounded(each, question.tolerance) for each in np.atleast_1d(answer))
        case "points":
            return ", ".join(answer)
        case "line":
            first, second, bias = (rounded(each, 0.1) for each in answer)
            return f"{first}·x₁ + {second}·x₂ + {bias} = 0".replace("+ -", "- ")
        case "goal":
            return f"For example, {_attempt_text(answer)}" if answer else "Any that meets the goal"
    return str(answer)


def _attempt_text(attempt: dict[str, Any]) -> str:
    parts = [f"set {name} to {value}" for name, value in attempt.items() if name != "add"]
    for x, y, *name in attempt.get("add", []):
        parts.append(f"add ({x:g}, {y:g})" + (f" in class {name[0]}" if name else ""))
    return " and ".join(parts)


def as_plain(variant: Variant, answers: bool) -> dict[str, Any]:
    """What `playground exercise --json` prints."""

    def filled(text: str) -> str:
        for field, value in variant.fields.items():
            text = text.replace(field, value)
        return text.strip()

    exercise, rows, questions = variant.exercise, data_table(variant.document), []
    for index, question in enumerate(variant.questions):
        asked = {"text": filled(question.text), "form": question.form}
        asked |= {"instruction": instruction(variant, index), "hint": filled(question.hint)}
        measured = question.form in ("number", "line")
        given = {"answer": variant.answers[index]} if answers else {}
        questions.append(asked | {"tolerance": question.tolerance if measured else None} | given)
    return {
        "id": exercise.id,
        "demo": exercise.demo,
        "kind": exercise.kind,
        "title": exercise.title,
        "seed": variant.seed,
        "text": filled(exercise.text),
        "data": {"columns": rows[0], "rows": _typed(variant, rows[1:])} if rows else None,
        "values": variant.values,
        "questions": questions,
    }


def _typed(variant: Variant, rows: list[list[str]]) -> list[list[Any]]:
    """With numbers as numbers, and None for a gap."""
    table = variant.document.dataset
    columns = table.columns if table is not None else ()
    numeric = {place for place, column in enumerate(columns, 1) if column.numeric}
    return [
        [float(cell) if cell and place in numeric else cell or None for place, cell in enumerate(r)]
        for r in rows
    ]
