"""Every way in which one document becomes the next."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from playground.data import editing
from playground.data.dataset import Dataset
from playground.data.generators import generate
from playground.data.input import Input, Origin
from playground.data.recipe import Recipe
from playground.data.roles import SUPERVISED, default_features, for_task, is_graded, suits
from playground.data.sources import load_builtin
from playground.data.streams import stream
from playground.demos.catalog import find_demo
from playground.demos.core.declare import Example
from playground.demos.core.kinds import KINDS
from playground.demos.spec import (
    Spec,
    build,
    checked,
    describe,
    fit_values,
    owner_of,
    up_to_date,
    values_of,
    with_setting,
)
from playground.document import comparing
from playground.document.interventions import checked_move
from playground.document.state import MAX_SEED, Document
from playground.document.styling import layers_in, switch_layer, with_style
from playground.document.switching import for_target, prefers
from playground.engine.base import Array, Task
from playground.engine.errors import InputError
from playground.engine.settings import settings_of
from playground.figure import edits
from playground.figure.annotations import Guess, Pin
from playground.figure.marks import Lines
from playground.figure.panels import CANVAS, Plot

MOST_SHELVED, MOST_PINS = 6, 6
MOST_NAMED = 40  # points, whose typed names go on the canvas unasked
TYPED = Origin("imported", "Typed data", edited=True)  # as private as a file: it may be pasted


def new_document(spec: Spec, data: Input | None = None, seed: int = 0) -> Document:
    """A demo on this input, or on its example."""
    document = Document((checked(spec),), seed=seed)
    return _suited(document) if data is None else with_input(document, data)


def example_input(spec: Spec, seed: int, example: Example | None = None) -> Input | None:
    """The demo's own example, or this one."""
    algorithm = build(spec)
    demo = find_demo(spec.demo)
    # An ensemble whose members make it a regressor needs another example.
    usual = demo.example if algorithm.task is demo.task else KINDS[algorithm.task].example
    example = example or usual
    if example is None:
        return None
    data = load_builtin(example.data, seed)
    if isinstance(data, Dataset):
        data = replace(
            data,
            shown=example.shown or data.shown,
            features=all_features(spec, data) if example.all_features else None,
            standardize=example.standardize,
        )
        data = ready_for(spec, data).split(example.test_fraction, stream(seed, "split"))
    return replace(data, origin=replace(data.origin, example=True))


def all_features(spec: Spec, data: Dataset) -> tuple[str, ...]:
    """The default features wherever a canvas of points does not hold them to two."""
    algorithm = build(spec)
    return default_features(data, algorithm.task in SUPERVISED or algorithm.takes_categories)


def canvas_is_table(spec: Spec, data: Dataset) -> bool:
    """Whether the demo lists the rows, as a tree does when it has no number to plot."""
    view = values_of(spec).get("view") if build(spec).takes_categories else None
    if view != "auto":
        return view == "table"
    return all(data.column(name).type == "category" for name in all_features(spec, data))


def fits_all_columns(spec: Spec, data: Dataset) -> bool:
    """By default, instead of only those that the canvas shows."""
    takes_all = find_demo(spec.demo).takes_all_columns and len(all_features(spec, data)) > 2
    return takes_all or canvas_is_table(spec, data)


def ready_for(spec: Spec, data: Dataset, finds_labels: bool = True) -> Dataset:
    """With its target typed, and its columns chosen where the user has chosen none."""
    if data.features is None and fits_all_columns(spec, data):
        data = replace(data, features=all_features(spec, data))
    return for_task(data, build(spec).task, finds_labels)


def with_input(document: Document, data: Input) -> Document:
    """The same demo on another input, or an InputError that says why it does not suit."""
    demo, algorithm = document.demo, build(document.spec)
    if isinstance(data, Dataset) and algorithm.task is not Task.OTHER:
        data = ready_for(document.spec, data)
    if not demo.suits(algorithm, data):
        nouns = [Dataset.noun] * (algorithm.task is not Task.OTHER)
        nouns += [kind.noun for kind in demo.inputs]
        takes = " or ".join(nouns) or "no data, only its settings"
        raise InputError(f"This data does not suit {demo.id}, which takes {takes}.")
    return replace(_without_interventions(document), input=data, colors=())


def can_take(document: Document, data: Input) -> bool:
    """As it is, or with a graded target read the other way."""
    if document.task in SUPERVISED and isinstance(data, Dataset) and is_graded(data):
        return True
    return document.demo.suits(build(document.spec), data)


def _suited(document: Document) -> Document:
    """The user's newest input that suits the demo, or else its example. The rest are shelved."""
    current = document.input
    own = [*([current] if current is not None and not current.origin.example else [])]
    own += document.shelved
    for data in own:
        if not can_take(document, data):
            continue
        try:
            # A regression's target stays a number, so that the table can go back to it.
            ready = ready_for(document.spec, data, False) if isinstance(data, Dataset) else data
        except InputError:
            continue
        others = tuple(each for each in own if each is not data)
        colors = document.colors if data is current else ()
        changed = replace(document, input=ready, shelved=_shelf(others), colors=colors)
        return changed if data is current else _with_own_names(changed, current)
    example = example_input(document.spec, document.seed)
    changed = replace(document, input=example, shelved=_shelf(own), colors=())
    return _with_own_names(changed, current)


def is_own(data: Input) -> bool:
    """Whether the user made it or brought it, so that the app could not make it again."""
    return data.origin.edited or data.origin.kind == "imported"


def _shelf(inputs: Sequence[Input]) -> tuple[Input, ...]:
    """The newest few, and all of the user's own."""
    return tuple(data for age, data in enumerate(inputs) if age < MOST_SHELVED or is_own(data))


def choose_demo(document: Document, demo_id: str) -> Document:
    if demo_id == document.spec.demo:
        return document
    remembered = {
        **document.remembered,
        document.spec.demo: replace(document.spec, interventions=()),
    }
    spec = remembered.pop(demo_id, checked(Spec(demo_id)))
    if document.dataset is not None and is_own(document.dataset):
        spec = for_target(spec, partial(suits, document.dataset))
    changed = _with_spec(replace(document, remembered=remembered), spec)
    return changed if len(changed.specs) > 1 else _current_positive(_suited(changed))


def with_task_for(document: Document, table: Dataset) -> Document:
    """Before this table comes in, a lone ensemble or evaluation switches to suit its target."""
    spec = for_target(document.spec, lambda task: prefers(task, table))
    if spec is document.spec or len(document.specs) > 1:
        return document
    return _suited(_with_spec(document, spec))


def show_example(document: Document) -> Document:
    example = example_input(document.spec, document.seed)
    return document if example is None else replace_input(document, example)


def replace_input(document: Document, data: Input) -> Document:
    """What was made by hand exists nowhere else, so it is shelved as it gives way."""
    old, shelved = document.input, document.shelved
    is_empty = isinstance(old, Dataset) and not len(old)
    if old is not None and old.origin.edited and not is_empty:
        shelved = _shelf((old, *shelved))
    changed = replace(_current_positive(with_input(document, data)), shelved=shelved)
    return _with_own_names(changed, old)


def _has_typed_names(data: Input | None) -> bool:
    return isinstance(data, Dataset) and data.origin == TYPED and bool(data.row_names)


def with_names_shown(document: Document) -> Document:
    table = document.dataset
    named = table is not None and table.row_names and len(table) <= MOST_NAMED
    return switch_layer(document, CANVAS, "names", True) if named else document


def _with_own_names(document: Document, old: Input | None) -> Document:
    """Typed names are shown unasked, and those of the table that follows them must not be."""
    document = _with_usual_names(document) if _has_typed_names(old) else document
    return with_names_shown(document) if _has_typed_names(document.input) else document


def _with_usual_names(document: Document) -> Document:
    layers = layers_in(document)
    switched = {name: on for name, on in layers.switched.items() if name != "names"}
    every = document.style.layers | {CANVAS: replace(layers, switched=switched)}
    return with_style(document, layers=every)


def unshelve(document: Document, index: int) -> Document:
    shelved = document.shelved
    others = shelved[:index] + shelved[index + 1 :]
    return replace_input(replace(document, shelved=others), shelved[index])


def _current_positive(document: Document) -> Document:
    """Forget a positive class, and its threshold, that these points do not have."""
    labels = document.dataset.labels if document.dataset is not None else None
    positive = document.spec.settings.get("positive")
    if positive is None or (labels is not None and positive in labels.levels):
        return document
    return set_settings(document, {"positive": None, "threshold": None})


def _with_spec(document: Document, spec: Spec) -> Document:
    """A spec of another kind ends a comparison."""
    if len(document.specs) > 1 and not comparing.comparable(spec, document):
        document = comparing.alone(document)
    specs = tuple(spec if i == document.active else old for i, old in enumerate(document.specs))
    return replace(document, specs=specs)


def _without_interventions(document: Document) -> Document:
    return replace(document, specs=tuple(replace(s, interventions=()) for s in document.specs))


def set_settings(document: Document, values: dict[str, Any]) -> Document:
    """A change that alters the fit also ends the old run's interventions."""
    spec = document.spec
    for path, value in values.items():
        spec = with_setting(spec, path, value)
    if fit_values(spec) != fit_values(document.spec) or values.keys() & _intervened(spec):
        spec = replace(spec, interventions=())
    changed = _with_spec(document, _without_stale_choices(spec, values))
    return changed if changed.task is document.task else _suited(changed)


def _without_stale_choices(spec: Spec, changed: dict[str, Any]) -> Spec:
    """Another member has other settings, so a choice among the old one's is forgotten."""
    demo = find_demo(spec.demo)
    stale = [
        name
        for name, declared in settings_of(demo.options).items()
        if declared.listed and name not in changed
        if spec.settings.get(name) not in (None, *demo.choices(name, build(spec)))
    ]
    return replace(spec, settings=spec.settings | dict.fromkeys(stale))


def _intervened(spec: Spec) -> set[str]:
    return {change.name for change in spec.interventions}


def current_values(spec: Spec) -> dict[str, Any]:
    """The settings as they stand at the end of the run."""
    values = values_of(spec)
    return values | {c.name: c.value for c in spec.interventions if c.name in values}


def regenerate(document: Document, recipe: Recipe) -> Document:
    """Points from a recipe, held out and standardized like the present ones."""
    data, before = generate(recipe, document.seed), document.dataset
    if before is not None:
        data = replace(data, standardize=before.standardize)
        data = data.split(before.test_fraction, stream(document.seed, "split"))
    colors = document.colors
    return replace(replace_input(document, data), colors=colors)


def set_recipe(document: Document, name: str, value: Any) -> Document:
    recipe = document.input.origin.recipe if document.input is not None else None
    return regenerate(document, replace(recipe, **{name: value})) if recipe else document


def new_seed(document: Document) -> Document:
    return replace(_without_interventions(document), seed=(document.seed + 1) % MAX_SEED)


def with_seed(document: Document, seed: int) -> Document:
    """Generated points are drawn again, unless they have been edited."""
    if seed == document.seed:
        return document
    document = replace(document, seed=seed)
    origin = None if document.input is None else document.input.origin
    fresh = origin.recipe if origin and not origin.edited else None
    return regenerate(document, fresh) if fresh else document


def after_reload(document: Document) -> Document:
    """Fit for a catalog in which a plug-in has other settings, or another task."""

    def renewed(spec: Spec) -> Spec:
        try:
            build(kept := up_to_date(spec)).task  # noqa: B018  (members of mixed kinds raise here)
        except InputError:
            return Spec(spec.demo)
        return kept

    remembered = {name: renewed(spec) for name, spec in document.remembered.items()}
    document = replace(document, specs=tuple(map(renewed, document.specs)), remembered=remembered)
    if not all(comparing.comparable(spec, document) for spec in document.specs):
        document = comparing.alone(document)
    data = document.input
    suited = data is None or document.demo.suits(build(document.spec), data)
    return document if suited else _suited(document)


def hold_out(document: Document, fraction: float) -> Document:
    if document.dataset is None:
        return document
    data = document.dataset.split(fraction, stream(document.seed, "split"))
    return replace(document, input=editing.chosen(data))


def clear(document: Document) -> Document:
    """An empty canvas. A table gives way to plain axes, and drawn points keep their classes."""
    data = document.dataset
    if data is None:
        return document
    lacks_classes = data.labels is None and document.task is not Task.REGRESS
    if data.origin.kind not in ("drawn", "generated") or lacks_classes:
        data = generate(Recipe.of("line" if document.task is Task.REGRESS else "moons"), 0)
    return _current_positive(with_input(document, editing.clear(data)))


def rename_class(document: Document, level: int, name: str) -> Document:
    data = document.dataset
    if data is None or data.labels is None:
        return document
    renamed = editing.rename_class(data, level, name)
    if document.spec.settings.get("positive") == data.labels.levels[level] and renamed.labels:
        document = set_settings(document, {"positive": renamed.labels.levels[level]})
    return replace(document, input=renamed)


def pin(document: Document, canvas: Plot) -> Document:
    """Keep the boundary or curve of this canvas as a ghost. The oldest pin makes way."""
    lines = [m for m in canvas.marks if isinstance(m, Lines) and m.key in ("boundary", "curve")]
    if not lines or not len(lines[0].xy) or not canvas.of_data:
        raise InputError("There is no boundary or curve on the canvas to pin.")
    label = describe(document.spec, [Spec(document.spec.demo)])
    if repeats := sum(old.label.startswith(label) for old in document.pins):
        label += f" ({repeats + 1})"
    made = Pin(label, lines[0].xy, canvas.look.axes)
    data = None if document.input is None else editing.chosen(document.input)
    return replace(document, pins=(*document.pins, made)[-MOST_PINS:], input=data)


def _guessing(document: Document, move: str) -> Document:
    if move == "end" or document.dataset is None:
        return replace(document, guess=None)
    if move == "reveal":
        return replace(document, guess=replace(document.guess or Guess(), revealed=True))
    return replace(document, guess=Guess())


def with_stroke(document: Document, xy: Array) -> Document:
    earlier = document.guess.strokes if document.guess else ()
    return replace(document, guess=Guess((*earlier, xy)))


def apply(document: Document, edit: edits.Edit) -> Document:
    spec = document.spec
    match edit:
        case edits.SetSettings(values):
            return set_settings(document, {p: _in_range(spec, p, v) for p, v in values.items()})
        case edits.Append(name, text):
            return set_settings(document, {name: values_of(spec)[name] + text})
        case edits.Intervention(step):
            edit = checked_move(spec.demo, edit)
            earlier = tuple(change for change in spec.interventions if change.step < step)
            return _with_spec(document, replace(spec, interventions=(*earlier, edit)))
        case edits.ClearInterventions():
            return _without_interventions(document)
        case edits.ChooseTile(index, rival):
            return comparing.choose_tile(document, index, rival)
        case edits.Guessing(move):
            return _guessing(document, move)
        case edits.NewSeed():
            return new_seed(document)
        case edits.SetCell(row_id, column, text) if document.dataset is not None:
            rows = editing.rows_of(document.dataset, np.array([row_id]))
            if not len(rows):  # the table on show is of earlier points
                return document
            row = int(rows[0])
            return replace(document, input=editing.type_cell(document.dataset, row, column, text))
        case edits.SetInput(data) if document.demo.suits(build(spec), data):
            return replace(document, input=editing.edited(data))
    return document


def _in_range(spec: Spec, path: str, value: Any) -> Any:
    """A dragged number, held to its setting's range and rounded if that is whole."""
    declared = owner_of(spec, path)[1]
    if declared.kind not in ("int", "float") or not isinstance(value, int | float):
        return value
    value = value if declared.min is None else max(value, declared.min)
    value = value if declared.max is None else min(value, declared.max)
    return round(value) if declared.kind == "int" else value
