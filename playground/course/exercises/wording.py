"""The words that an exercise starts with, when a lecturer makes it from a document."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from playground.course.markup import escaped
from playground.demos.catalog import find_demo
from playground.demos.spec import Spec, fit_values, with_setting
from playground.document.state import Document
from playground.engine.settings import Setting, settings_of
from playground.figure.panels import Report

LONGEST_VALUE = 200


def _value_text(setting: Setting, value: Any) -> str:
    match setting.kind:
        case "member":
            settings = "; ".join(_settings(value))
            return find_demo(value.demo).title + (f" ({settings})" if settings else "")
        case "members":
            return ", ".join(find_demo(member.demo).title for member in value)
        case "choice" if value is not None:
            return setting.choices[value]
        case "bool":
            return "yes" if value else "no"
    return setting.show(value)


def _settings(spec: Spec) -> Iterator[str]:
    """Those in use that the form shows at first, and any other that has been changed."""
    values, usual = fit_values(spec), fit_values(Spec(spec.demo))
    for name, setting in settings_of(find_demo(spec.demo).algorithm).items():
        is_main = not (setting.advanced or setting.hidden)
        is_automatic = values[name] is None and setting.none == "auto"
        is_given = setting.applies(values) and not is_automatic
        if is_given and (is_main or values[name] != usual[name]):
            text = _value_text(setting, values[name])
            if 0 < len(text) <= LONGEST_VALUE:
                yield f"{setting.label}: {text}"


def with_fixed_settings(document: Document, automatic: dict[str, float]) -> Document:
    """A student cannot work out an automatic setting, so it is set to its value, and then given."""
    spec = document.spec
    for name in automatic.keys() & fit_values(spec).keys():
        spec = with_setting(spec, name, automatic[name])
    return replace(document, specs=tuple(spec if s is document.spec else s for s in document.specs))


def usual_text(document: Document, step: int | None, report: Report) -> str:
    """In Markdown: the task, the query, the conventions, and the settings as a list."""
    task = f"Work through “{document.demo.title}” by hand"
    task += "." if document.input is None else ", on the data below."
    if step == 0:
        task += " Answer for the start, before the first step."
    elif step is not None:
        task += f" Stop after step {step}."
    if document.query:
        task += f" The query point has {', '.join(' = '.join(entry) for entry in document.query)}."
    if conventions := document.demo.explanation.conventions:
        task += f" {conventions}"
    if len(report["model"].get("classes", ())) == 2 and "positive" in report["model"]:
        task += f" The positive class (+1) is {report['model']['positive']}."
    listed = "\n".join(f"- {escaped(each)}" for each in _settings(document.spec))
    return escaped(task) + (f" Use these settings:\n\n{listed}" if listed else "")


def line_question(name: str, meaning: str) -> str:
    meaning = meaning.partition(". ")[0]
    if not meaning:
        return f"Compute “{name}”"
    if meaning.startswith("the ") and name in meaning.split():
        return f"Compute {meaning}"
    return f"Compute “{name}” ({meaning})"


def column_question(title: str, table: dict[str, Any], place: int) -> str:
    """The student does not see the working's table, so its rows are named."""
    column, rows = table["columns"][place], table["rows"]
    if len(rows) == 1:
        return f"Compute “{column}”"
    if place == 0:
        return f"List the {len(rows)} values of “{column}”"
    kind, labels = table["columns"][0] or "row", ", ".join(_label(row[0]) for row in rows)
    where = "" if kind == "point" else f" in the table “{title}”,"
    return f"Compute “{column}”{where} for each {kind}, in this order: {labels}"


def _label(cell: Any) -> str:
    return f"{cell:g}" if isinstance(cell, float) else str(cell)
