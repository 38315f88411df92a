"""The commands that print: `list`, `inspect` and `run`."""

import json
import sys
from argparse import Namespace
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from playground.cli.loading import load, load_input, note, with_target
from playground.course.search import search
from playground.course.shipped import course
from playground.data.dataset import Column, Dataset
from playground.data.limits import MAX_CLASSES
from playground.data.questions import Undecided
from playground.data.recipe import SHAPES
from playground.data.sources import INPUT_KINDS
from playground.data.tables import TABLES
from playground.demos.catalog import DEMOS, families, family_of
from playground.demos.core.demo import AnyDemo
from playground.demos.core.step_panels import working_sheet
from playground.demos.shared.composition import layer_names
from playground.demos.spec import Spec, all_settings, values_of
from playground.document.comparing import tile_names
from playground.document.state import Document
from playground.engine.base import Task
from playground.engine.errors import InputError
from playground.figure.text import count, number
from playground.runner.drawing import Drawing, ViewSpec, finished_run
from playground.runner.report import plain, query_report, report, working_report
from playground.runner.run import Run
from playground.runner.transcripts import as_plain


def print_json(content: Any) -> None:
    print(json.dumps(content, allow_nan=False))


def _list_matches(words: str, as_json: bool) -> None:
    matches = search(words)
    if as_json:
        print_json({"matches": [{"kind": m.kind, "id": m.id, "title": m.title} for m in matches]})
        return
    for match in matches:
        print(f"{match.kind:<9}{match.id:<34} {match.title}: {match.detail}")
    if not matches:
        note(f"Nothing matches “{words}”. Try fewer words, or other ones.")


def list_all(arguments: Namespace) -> None:
    if arguments.search is not None:
        _list_matches(arguments.search, arguments.json)
        return
    datasets = [{"id": n, "title": t.title, "credit": t.credit} for n, t in TABLES.items()]
    others = SHAPES | {name: title for kind in INPUT_KINDS for name, title in kind.builtins.items()}
    datasets += [{"id": name, "title": title} for name, title in others.items()]
    lessons = [
        {"id": name, "title": each["title"], "slides": len(each["slide"])}
        for name, each in course().items()
    ]
    if arguments.json:
        demos = [_described(demo) for demo in DEMOS.values()]
        print_json({"demos": demos, "datasets": datasets, "lessons": lessons})
        return
    for family, members in families().items():
        print(family, *(f"  {demo.id:<22}{demo.title}" for demo in members), sep="\n")
    for heading, entries in (("Data", datasets), ("Lessons", lessons)):
        print(heading, *(f"  {each['id']:<22}{each['title']}" for each in entries), sep="\n")


def _described(demo: AnyDemo) -> dict[str, Any]:
    defaults = plain(values_of(Spec(demo.id)))
    settings = [
        {
            "name": name, "default": defaults[name], "min": each.min,
            "max": None if each.kind == "text" else each.max,
            "choices": list(each.choices) if each.kind == "choice" else None,
            "type": each.kind, "help": each.help,
        }
        for name, each in all_settings(demo).items()
    ]  # fmt: skip
    return {
        "id": demo.id, "title": demo.title, "family": family_of(demo), "kind": demo.kind,
        "settings": settings, "panels": ["canvas", *demo.panels(demo.task)],
        "layers": layer_names(demo, demo.task),
    }  # fmt: skip


def inspect(arguments: Namespace) -> None:
    data = load_input(arguments.data, arguments)
    if not isinstance(data, Dataset):
        raise InputError(f"“{arguments.data}” is {data.noun}, and `inspect` is for tables.")
    notes = list(data.notes)
    # A stray cell gets a note. But where numbers or dates have two readings, there is none to show.
    data.check_readable(
        column.name
        for column in data.columns
        if column.question and column.question.choices[0].option in ("decimal", "dates")
    )
    try:
        data = with_target(data, arguments, None)
    except Undecided as question:
        names = ", ".join(choice.value for choice in question.choices)
        notes.append(f"The file does not say which column is the target. These would do: {names}.")
    columns = [_column(column) for column in data.columns]
    classes = _counts(data.column(data.target)) if data.target else {}
    if (
        data.target
        and data.column(data.target).numeric
        and len(classes) > min(MAX_CLASSES, len(data) / 2)
    ):
        classes = {}
    if gaps := int(np.isnan(data.matrix(tuple(data.names))).any(axis=1).sum()):
        notes.append(f"{count(gaps, 'row')} with a missing value.")
    if arguments.json:
        content = {"rows": len(data), "columns": columns, "target": data.target}
        print_json(plain(content | {"classes": classes, "notes": notes}))
    else:
        print(f"{count(len(data), 'row')}; target: {data.target or 'none'}")
        for each in columns:
            about = (
                f"mean {number(each['mean'], 6)}"
                if "mean" in each
                else _brief(each.get("levels", ""))
            )
            print(f"  {each['name']:<24} {each['type']:<9}{each['missing']:>6,} missing  {about}")
        if classes:
            print(f"classes: {_brief(dict(list(classes.items())[:MAX_CLASSES]))}")
    for sentence in notes:
        note(sentence)


def _counts(column: Column) -> dict[str, int]:
    column = column.as_category()
    codes = column.values[~np.isnan(column.values)].astype(int)
    counts = np.bincount(codes, minlength=len(column.levels)).tolist()
    return {level: n for level, n in zip(column.levels, counts, strict=True) if n}


def _column(column: Column) -> dict[str, Any]:
    gaps = np.isnan(column.values)
    about: dict[str, Any] = {"name": column.name, "type": column.type, "missing": int(gaps.sum())}
    if column.numeric:
        about["mean"] = None if gaps.all() else float(column.values[~gaps].mean())
    elif column.type == "category":
        about["levels"] = list(column.levels)
    return about


def checked_run(document: Document, asked_step: int | None) -> Run:
    run = finished_run(document)
    if run.error:
        raise run.error
    if asked_step is not None and asked_step >= len(run.history):
        raise InputError(f"--step must be from 0 to {len(run.history) - 1}, this run's last step.")
    return run


def run(arguments: Namespace) -> None:
    document, view = load(arguments, fit_all=True)
    with redirect_stdout(sys.stderr):  # what a plug-in prints is not a result
        fitted = checked_run(document, arguments.step)
        drawing = Drawing(fitted, document, ViewSpec({}, view.step), strict=True)
        result, written = report(drawing), ""
        if arguments.json:
            result |= {"working": working_report(drawing)} if arguments.working else {}
            result |= {"query": query_report(drawing.scene)} if document.query else {}
        else:
            written = as_plain(working_sheet(drawing.scene, of_step=arguments.working))
    for sentence in result["notes"]:
        note(sentence)
    if arguments.json:
        print_json(result)
        return
    rows = result["rows"]
    print(document.demo.title)
    if result["features"]:
        target = f", target {result['target']}" if result["target"] else ""
        print(f"{rows['train']:,} training and {rows['test']:,} held-out rows", end="; ")
        print(f"{rows['dropped']:,} left out; " if rows["dropped"] else "", end="")
        print(f"features {_brief(result['features'])[1:-1]}{target}")
    print(f"Step {result['step']:,} of {result['steps'] - 1:,}. {result['caption']}")
    for name, tile in zip(tile_names(document), result.get("comparison", ()), strict=False):
        print(f"{name}: {tile.get('error') or _by_fold(tile['fold_scores'], document.task)}")
    for title, values in (*result["metrics"].items(), ("model", result["model"])):
        if values:
            print(f"\n{title}", *(f"  {k:<18} {_brief(v)}" for k, v in values.items()), sep="\n")
    if written:
        print(f"\n{written}")
    if "new" in result["predictions"]:
        print(f"\npredictions for the new rows\n  {_brief(result['predictions']['new'])}")


def _by_fold(scores: list[float | None] | None, task: Task) -> str:
    name = {Task.CLASSIFY: "accuracy", Task.REGRESS: "RMSE"}.get(task, "silhouette")
    mean = float(np.mean(np.array(scores or [None], dtype=float)))
    return f"mean {name} {_brief(mean)}, scores by fold {_brief(scores)}"


def _brief(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_brief(item)}" for key, item in value.items() if item is not None)
    if isinstance(value, list):
        more = [f"… {len(value):,} in all"] if len(value) > 12 else []
        return f"[{', '.join([*map(_brief, value[:12]), *more])}]"
    return number(value, 5) if value is None or isinstance(value, float) else str(value)
