"""Reading and changing the part of a document's style that concerns one panel, by its key."""

import re
from dataclasses import replace
from typing import Any

from playground.data.dataset import Dataset
from playground.document.state import Document
from playground.engine.base import Task
from playground.figure.colors import SLOTS
from playground.figure.formulas import check_formulas
from playground.figure.panels import CANVAS
from playground.figure.style import (
    ANNOTATIONS,
    ClassStyle,
    Layers,
    PlotStyle,
    Preset,
    Sketch,
    Style,
)
from playground.figure.styled import Choices

COMPARISON = "comparison"
MOST_PLOTS = 100  # whose words and frames are remembered


def tile_of(document: Document, key: str) -> int | None:
    """The index of the model whose canvas this is, or None for another panel."""
    if found := re.fullmatch(r"tile-(\d)", key):
        return int(found[1]) - 1
    return document.active if key == CANVAS else None


def _panel(document: Document, key: str) -> str:
    """The tiles of a comparison share all but their titles."""
    return key if tile_of(document, key) is None else CANVAS


def _owner(document: Document) -> str:
    return COMPARISON if len(document.specs) > 1 else document.spec.demo


def _place(document: Document, key: str) -> str:
    panel = _panel(document, key)
    shared = panel == CANVAS and document.dataset is not None and document.demo.kind != "lab"
    return CANVAS if shared else f"{_owner(document)}/{panel}"


def _columns(document: Document) -> tuple[str, ...]:
    table = document.dataset
    if table is None:
        return () if document.input is None else (document.input.noun,)
    return ("principal components", *(table.features or ())) if table.projected else table.shown


def _model(document: Document, key: str) -> str:
    tile = tile_of(document, key)
    if tile is None or not 0 <= tile < len(document.specs) or len(document.specs) == 1:
        return _owner(document)
    return f"{tile + 1}:{document.specs[tile].demo}"


def layers_in(document: Document, key: str = CANVAS) -> Layers:
    return document.style.layers.get(_panel(document, key), Layers())


def plot_style(document: Document, key: str = CANVAS) -> PlotStyle:
    place = _place(document, key), _columns(document)
    found = (plot for plot in document.style.plots if (plot.panel, plot.columns) == place)
    return next(found, PlotStyle(*place))


def choices_for(document: Document, key: str = CANVAS) -> Choices:
    plot, classes = plot_style(document, key), document.style.classes
    if classes and document.task is Task.REGRESS:
        classes = ()  # there the palette's first colors are the points and the curve
    return Choices(layers_in(document, key), plot, plot.titles.get(_model(document, key)), classes)


def with_style(document: Document, **values: Any) -> Document:
    return replace(document, style=replace(document.style, **values))


def _with_layers(document: Document, key: str, layers: Layers) -> Document:
    others = {**document.style.layers, _panel(document, key): layers}
    return with_style(document, layers={k: v for k, v in others.items() if v != Layers()})


def switch_layer(document: Document, key: str, name: str, on: bool) -> Document:
    layers = layers_in(document, key)
    return _with_layers(document, key, replace(layers, switched=layers.switched | {name: on}))


def with_preset(document: Document, key: str, preset: Preset) -> Document:
    """Names and the grid are no part of any preset, so they stay as they are."""
    switched = layers_in(document, key).switched
    kept = {name: on for name, on in switched.items() if name in ("names", "grid")}
    if preset == "points":
        document = with_style(document, letters=True)
    return _with_layers(document, key, Layers(preset, kept))


def with_plot_style(document: Document, key: str, **values: Any) -> Document:
    """`values` are fields of PlotStyle."""
    old = plot_style(document, key)
    new = replace(old, **values)
    typed = [new.xlabel, new.ylabel, *new.titles.values(), *new.legend.values()]
    earlier = [old.xlabel, old.ylabel, *old.titles.values(), *old.legend.values()]
    for text in typed:
        if text and text not in earlier:
            check_formulas(text)
    plots = [plot for plot in document.style.plots if plot is not old]
    plots += [new] * (new != PlotStyle(new.panel, new.columns))
    return with_style(document, plots=tuple(plots[-MOST_PLOTS:]))


def _changed(names: dict[str, str], name: str, text: str | None) -> dict[str, str]:
    return {k: v for k, v in {**names, name: text}.items() if v is not None}


def with_title(document: Document, key: str, title: str | None) -> Document:
    """None brings back the usual one, and an empty one hides it."""
    if title == "":
        return switch_layer(with_title(document, key, None), key, "title", False)
    titles = _changed(plot_style(document, key).titles, _model(document, key), title)
    return with_plot_style(document, key, titles=titles)


def with_legend_name(document: Document, key: str, usual: str, name: str | None) -> Document:
    legend = _changed(plot_style(document, key).legend, usual, name)
    return with_plot_style(document, key, legend=legend)


def with_sketch(
    document: Document, key: str, sketch: Sketch | None, index: int | None = None
) -> Document:
    """One more, or in place of the one at `index`, which None deletes."""
    sketches = list(plot_style(document, key).sketches)
    index = len(sketches) if index is None else index
    sketches[index : index + 1] = [sketch] if sketch else []
    if sketch:
        check_formulas(sketch.text)
    if not layers_in(document, key).shows(ANNOTATIONS):
        document = switch_layer(document, key, ANNOTATIONS, True)
    return with_plot_style(document, key, sketches=tuple(sketches))


def without_limits(document: Document, key: str = CANVAS) -> Document:
    return with_plot_style(document, key, xlim=None, ylim=None)


def reset(document: Document, key: str) -> Document:
    """The panel as the demo draws it. Resetting the canvas resets the classes too."""
    own = plot_style(document, key)
    plots = tuple(plot for plot in document.style.plots if plot is not own)
    if _panel(document, key) == CANVAS:
        document = replace(document, style=Style(document.style.layers))
    return _with_layers(with_style(document, plots=plots), key, Layers())


def class_style(document: Document, slot: int) -> ClassStyle:
    """Past the palette's end the looks repeat, and so do the user's choices."""
    slot %= SLOTS
    return next((each for each in document.style.classes if each.slot == slot), ClassStyle(slot))


def with_class_style(document: Document, slot: int, **values: Any) -> Document:
    """`values` are its `color` and `shape`, where None is the usual one."""
    new = replace(class_style(document, slot), **values)
    others = [each for each in document.style.classes if each.slot != new.slot]
    return with_style(document, classes=(*others, *[new] * (new != ClassStyle(new.slot))))


def shared_style(document: Document, shared: Document) -> Style:
    """The style for `shared`, which is what is handed on of the document. It has nothing that was
    made for other columns or demos, and does not name a column or a class that was left out."""
    private = _names_in(document) - _names_in(shared)
    models = {_model(document, f"tile-{index + 1}") for index in range(len(document.specs))}
    plots = []
    for plot in document.style.plots:
        in_use = plot.panel == _place(document, CANVAS) or plot.panel.startswith(
            f"{_owner(document)}/"
        )
        if in_use and plot.columns == _columns(document):
            titles = {k: v for k, v in plot.titles.items() if k in (*models, _owner(document))}
            legend = {k: v for k, v in plot.legend.items() if k not in private}
            plots.append(replace(plot, columns=_columns(shared), titles=titles, legend=legend))
    return replace(document.style, plots=tuple(plots))


def _names_in(document: Document) -> set[str]:
    tables = [each for each in (document.input, *document.shelved) if isinstance(each, Dataset)]
    columns = [column for table in tables for column in table.columns]
    return {name for column in columns for name in (column.name, *column.levels)}
