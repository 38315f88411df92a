"""The card that chooses the data: its source, its recipe or columns, and what is held out."""

from collections.abc import Callable, Sized
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from playground.data import editing
from playground.data.dataset import Dataset
from playground.data.input import Input
from playground.data.recipe import CLASS_SHAPES, CURVE_SHAPES, Recipe
from playground.data.roles import SUPERVISED, default_features, for_task, usable_features
from playground.data.sources import load_builtin
from playground.data.streams import stream
from playground.data.tables import TABLES
from playground.document import changes
from playground.document.state import Document
from playground.engine.base import Task
from playground.engine.settings import Settings, setting, settings_of
from playground.figure.text import count
from playground.ui.actions import push_button
from playground.ui.sidebar.controls import (
    ChoiceBox,
    Control,
    ListControl,
    NumberControl,
    SwitchControl,
)
from playground.ui.sidebar.forms import Form, wire
from playground.ui.style import Card, label
from playground.ui.window.controller import Controller

OWN, EXAMPLE, OPEN = ":own", ":example", ":open"
SHELVED = ":shelved:"  # followed by the input's index


@dataclass(frozen=True, kw_only=True)
class TableChoices(Settings):
    across: str = setting("", "Across", "The column on the horizontal axis.")
    up: str = setting("", "Up", "The column on the vertical axis.")
    fitted: str = setting("", "Fit on", "The columns that the model learns from.")
    projected: bool = setting(
        False, "Show principal components", "Look along the two directions of most variance."
    )
    held_out: float = setting(
        0.25, "Held out", "The share of each class that is kept for testing, and drawn hollow.",
        min=0, max=0.9,
    )  # fmt: skip
    standardize: bool = setting(
        False,
        "Standardize",
        "Give every feature mean 0 and standard deviation 1 on the training points.",
    )
    equal_scales: bool = setting(
        False, "Equal scales", "Use the same scale on both axes, so that right angles look right."
    )


class DataCard(Card):
    open_asked = Signal()

    def __init__(self, controller: Controller) -> None:
        super().__init__("Data", spacing=7)
        self.controller, declared = controller, settings_of(TableChoices)
        self.source = ChoiceBox("Data")
        self.source.setToolTip("Generated points, a classic table, or a file of your own")
        self.source.activated.connect(lambda: self.choose(self.source.currentData()))
        self.recipe = Form(settings_of(Recipe), controller, self._set_recipe)
        self.sample = push_button(
            "New sample", "Generate new points with these settings", self.new_sample
        )
        self.across, self.up, self.fitted = (
            ListControl(declared[n]) for n in ("across", "up", "fitted")
        )
        self.projected = SwitchControl(declared["projected"])
        self.held_out = NumberControl(declared["held_out"], as_percent=True)
        self.standardize = SwitchControl(declared["standardize"])
        self.equal_scales = SwitchControl(declared["equal_scales"])
        self.edited = label("Edited by hand. A new sample sets these points aside.", "hint", True)
        self.advice, self.credit = label(name="advice", wrap=True), label(name="hint", wrap=True)
        wiring: dict[Control, Callable[[Any], object]] = {
            self.across: partial(self._show_column, 0),
            self.up: partial(self._show_column, 1),
            self.fitted: self._set_fitted,
            self.projected: lambda on: self._set(projected=on),
            self.held_out: self._hold_out,
            self.standardize: lambda on: self._set(standardize=on),
            self.equal_scales: lambda on: controller.change(lambda d: d.with_equal_scales(on)),
        }
        for control, change in wiring.items():
            wire(control, controller, change)
        for widget in (self.source, self.edited, self.recipe, self.sample, *wiring):
            self.box.addWidget(widget)
        self.box.addWidget(self.advice)
        self.box.addWidget(self.credit)
        self._shown: object = None
        controller.document_changed.connect(self._sync)
        controller.figure_changed.connect(self._show_advice)
        self._sync()
        self._show_advice()

    def add_below_source(self, widget: QWidget) -> None:
        self.box.insertWidget(self.box.indexOf(self.sample) + 1, widget)

    def sources(self) -> dict[str, str]:
        """What this demo can be given, by name."""
        document = self.controller.document
        task = document.task
        found: dict[str, str] = {}
        if task is not Task.OTHER:
            found |= CURVE_SHAPES if task is Task.REGRESS else CLASS_SHAPES
            found |= {n: t.title for n, t in TABLES.items() if t.suits(task)}
        found |= {name: TABLES[name].title for name in document.demo.suited_tables}
        for kind in document.demo.inputs:
            found |= kind.builtins
        return found | {EXAMPLE: "This demo’s example", OPEN: "Open a file…"}

    def choose(self, name: str) -> None:
        def load(document: Document) -> Document:
            if name == EXAMPLE:
                return changes.show_example(document)
            if name.startswith(SHELVED):
                return changes.unshelve(document, int(name.removeprefix(SHELVED)))
            data, before = load_builtin(name, document.seed), document.dataset
            if isinstance(data, Dataset) and before is not None and document.task in SUPERVISED:
                fraction = before.test_fraction if len(data) >= 30 else 0.0
                data = data.split(fraction, stream(document.seed, "split"))
            if isinstance(data, Dataset) and not any(column.numeric for column in data.columns):
                data = replace(data, features=usable_features(data))
            return changes.replace_input(document, data)

        if name == OPEN:
            self._sync()
            self.open_asked.emit()
        elif name != OWN:
            self.controller.change(load, reframe=True)

    def new_sample(self) -> None:
        data = self.controller.document.input
        if data is not None and (recipe := data.origin.recipe):
            self.controller.change(lambda d: changes.regenerate(changes.new_seed(d), recipe))

    def _set_recipe(self, name: str, value: Any) -> None:
        change = partial(changes.set_recipe, name=name, value=value)
        self.controller.change(change, reframe=name in ("classes", "formula"))

    def _hold_out(self, value: Any) -> None:
        check = self.held_out.declared.check
        self.controller.change(lambda document: changes.hold_out(document, check(value)))

    def _set(self, **values: Any) -> None:
        task = self.controller.document.task
        self.controller.change_data(lambda d: for_task(editing.chosen(replace(d, **values)), task))

    def _show_column(self, axis: int, name: str) -> None:
        data = self.controller.document.dataset
        if data is not None:
            swap = {data.shown[axis]: name, name: data.shown[axis]}
            self._set(shown=tuple(swap.get(each, each) for each in data.shown))

    def _set_fitted(self, choice: str) -> None:
        document = self.controller.document
        if choice == "shown":
            self._set(features=None, projected=False)
        elif document.dataset is not None and choice != "chosen":
            self._set(features=self._feature_sets(document.dataset)[choice])

    def _feature_sets(self, data: Dataset) -> dict[str, tuple[str, ...]]:
        return {"numeric": default_features(data, False), "all": default_features(data, True)}

    def _sync(self) -> None:
        document, in_gesture = self.controller.document, self.controller.undo.in_gesture
        data, table = document.input, document.dataset
        if data is None or self.parent():
            self.setHidden(data is None)
        if data is None:
            return
        origin, recipe = data.origin, data.origin.recipe
        shown = (origin, len(document.shelved), table.test_fraction if table is not None else None)
        if in_gesture and shown == self._shown:
            return
        self._shown = shown
        sources = self.sources()
        current = next((name for name, title in sources.items() if title == origin.name), OWN)
        if current == OWN or origin.edited or origin.kind == "imported":
            current, sources = OWN, {OWN: _title(data)} | sources
        shelved = {
            f"{SHELVED}{index}": f"Set aside: {_title(each)}{_size(each)}"
            for index, each in enumerate(document.shelved)
            if changes.can_take(document, each)
        }
        self.source.offer(shelved | sources, current)
        if recipe:
            self.recipe.show_values(vars(recipe).copy(), force=True)
        _show(recipe is not None and not origin.edited, self.recipe)
        _show(recipe is not None and origin.edited, self.edited)
        _show(recipe is not None, self.sample)
        self.credit.setText(origin.credit)
        _show(bool(origin.credit), self.credit)
        self._sync_table(table, document.task)

    def _sync_table(self, data: Dataset | None, task: Task) -> None:
        data = None if task is Task.OTHER else data
        _show(data is not None, self.standardize, self.equal_scales)
        splits = data is not None and (task in SUPERVISED or data.held_out.any())
        # A new split would mix a test file's rows with the training rows.
        _show(splits and data is not None and data.test_file is None, self.held_out)
        usable = () if data is None else usable_features(data)
        wide = len(usable) > (1 if task is Task.REGRESS else 2)
        _show(wide, self.fitted, self.across, self.up, self.projected)
        if data is None:
            return
        self.held_out.show_value(data.test_fraction)
        self.standardize.show_value(data.standardize)
        self.equal_scales.show_value(self.controller.document.equal_scales)
        if not wide:
            return
        _show(not data.projected, self.across)
        _show(not data.projected and task is not Task.REGRESS and len(data.shown) > 1, self.up)
        _show(data.features is not None and task is not Task.REGRESS, self.projected)
        self.projected.show_value(data.projected)
        for control, name in zip((self.across, self.up), data.shown, strict=False):
            control.choices = {each: each for each in data.features or usable}
            control.show_value(name)
        sets = self._feature_sets(data)
        current = next((key for key in ("all", "numeric") if sets[key] == data.features), "chosen")
        choices = {"shown": "The shown columns"}
        if sets["numeric"] != sets["all"]:
            choices["numeric"] = f"The {len(sets['numeric'])} numeric columns"
        choices["all"] = f"All {len(sets['all'])} columns"
        if data.features is not None and current == "chosen":
            choices["chosen"] = f"{len(data.features)} chosen columns"
        self.fitted.choices = choices
        self.fitted.show_value("shown" if data.features is None else current)

    def _show_advice(self) -> None:
        if not self.controller.figure.preview:
            self.advice.setText(self.controller.figure.advice)
            _show(bool(self.controller.figure.advice), self.advice)


def _title(data: Input) -> str:
    name = data.origin.name
    if data.origin == changes.TYPED:  # several may be set aside, and they have only one name
        return f"{name}, {count(len(data), 'row')}" if isinstance(data, Sized) else name
    return f"{name}, edited" if data.origin.edited and name else name or "Your points"


def _size(data: Input) -> str:
    """To tell sets of drawn points apart, which have no names."""
    return f" ({len(data):,})" if isinstance(data, Sized) and not data.origin.name else ""


def _show(visible: object, *widgets: QWidget) -> None:
    for widget in widgets:
        widget.setVisible(bool(visible))
