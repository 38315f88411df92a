"""Forms made from declared settings, and the card that holds a demo's."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QHBoxLayout, QWidget

from playground.demos.catalog import find_demo
from playground.demos.spec import MAX_MEMBERS, Spec, all_settings, build, member_demos, values_of
from playground.document.changes import current_values
from playground.document.comparing import tile_names
from playground.document.dependence import without_stale_dependence
from playground.engine.settings import Setting, settings_of
from playground.figure.edits import ChooseTile
from playground.ui.actions import push_button, toggle_button
from playground.ui.sidebar.controls import (
    ChoiceBox,
    Control,
    ListControl,
    NumberControl,
    TextControl,
    control_for,
)
from playground.ui.style import Card, clear_layout, set_icon, stack, tab_after
from playground.ui.window.controller import Controller

Change = Callable[[str, Any], None]  # a setting's path and its new value


def wire(control: Control, controller: Controller, change: Callable[[Any], object]) -> Control:
    control.changed.connect(change)
    control.began.connect(controller.begin)
    control.ended.connect(controller.end)
    return control


class Form(QWidget):
    """A control for each setting that applies, with the advanced ones folded away."""

    def __init__(
        self, declared: dict[str, Setting], controller: Controller, change: Change
    ) -> None:
        super().__init__()
        self.controls: dict[str, Control] = {}
        self._values: dict[str, Any] = {}
        self.more = toggle_button("More", "more")
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.more.setIconSize(QSize(13, 13))
        self.more.setToolTip("Show or hide the less common settings")
        self.more.toggled.connect(self._fold)
        column = stack(self, spacing=7)
        for advanced in (False, True):
            for name, each in declared.items():
                if each.advanced == advanced and not each.hidden:
                    self.controls[name] = self._control(each, controller, change)
                    column.addWidget(self.controls[name])
            if not advanced:
                column.addWidget(self.more)

    def _control(self, declared: Setting, controller: Controller, change: Change) -> Control:
        if declared.kind in ("member", "members"):
            return Members(declared, controller, change)
        control = ListControl(declared) if declared.listed else control_for(declared)
        if isinstance(control, TextControl):
            controller.complained.connect(control.field.keep_refused)
        return wire(control, controller, partial(change, declared.name))

    def show_values(self, values: dict[str, Any], force: bool = False) -> None:
        if force or values != self._values:
            self._values = values
            for name, control in self.controls.items():
                control.show_value(values[name])
            self._fold()

    def show_automatic(self, values: dict[str, float]) -> None:
        for name, control in self.controls.items():
            if isinstance(control, NumberControl):
                control.show_automatic(values.get(name))

    def _fold(self) -> None:
        unfolded, advanced = self.more.isChecked(), False
        for control in self.controls.values():
            applies = control.declared.applies(self._values)
            advanced |= applies and control.declared.advanced
            control.setVisible(applies and (unfolded or not control.declared.advanced))
        self.more.setText("Less" if unfolded else "More")
        set_icon(self.more, "chevron-down" if unfolded else "chevron-right")
        self.more.setVisible(advanced)


class Members(Control):
    """One or several demos, each with a form of its own settings."""

    def __init__(self, declared: Setting, controller: Controller, change: Change) -> None:
        super().__init__(declared)
        self._controller, self._change = controller, change
        self._several = declared.kind == "members"
        self._specs: tuple[Spec, ...] = ()
        self.pickers: list[ListControl] = []
        self.forms: list[Form] = []
        self.column.setSpacing(6)

    def show_value(self, value: Any) -> None:
        specs = value if self._several else (value,)
        if [spec.demo for spec in specs] != [spec.demo for spec in self._specs]:
            self._rebuild(specs)
        self._specs = specs
        for picker, form, spec in zip(self.pickers, self.forms, specs, strict=True):
            picker.show_value(spec.demo)
            form.show_values(values_of(spec), force=True)

    def _rebuild(self, specs: tuple[Spec, ...]) -> None:
        clear_layout(self.column)
        self.pickers, self.forms = [], []
        name, titles = self.declared.name, {d.id: d.title for d in member_demos(self.declared)}
        for index, spec in enumerate(specs):
            path = f"{name}.{index}" if self._several else name
            caption = f"Member {index + 1}" if self._several else self.declared.label
            picker = ListControl(replace(self.declared, label=caption), titles)
            picker.changed.connect(partial(self._change, path))
            declared = settings_of(find_demo(spec.demo).algorithm)
            # Several members would fill the column, so their settings start folded.
            if self._several:
                declared = {n: replace(each, advanced=True) for n, each in declared.items()}
            form = Form(declared, self._controller, partial(self._change_member, path))
            form.setContentsMargins(12, 0, 0, 0)
            self.pickers.append(picker)
            self.forms.append(form)
            self.column.addWidget(picker)
            self.column.addWidget(form)
        if self._several:
            self.column.addWidget(self._count_buttons(len(specs)))

    def _change_member(self, path: str, name: str, value: Any) -> None:
        self._change(f"{path}.{name}", value)

    def _count_buttons(self, count: int) -> QWidget:
        holder, name = QWidget(), self.declared.name
        row = QHBoxLayout(holder)
        row.setContentsMargins(0, 0, 0, 0)
        add = push_button(
            "Add member",
            "Add a copy of the last member",
            lambda: self._change(name, (*self._specs, self._specs[-1])),
        )
        add.setEnabled(count < MAX_MEMBERS)
        remove = push_button(
            "Remove last", "One member fewer", lambda: self._change(name, self._specs[:-1])
        )
        remove.setEnabled(count > 1)
        row.addWidget(add)
        row.addWidget(remove)
        return holder


class SettingsCard(Card):
    def __init__(self, controller: Controller) -> None:
        super().__init__("Settings")
        self.controller = controller
        self._demo, self.form = "", Form({}, controller, controller.set_setting)
        self.tiles = ChoiceBox("Model being edited")
        self.tiles.activated.connect(lambda index: controller.apply(ChooseTile(index)))
        self.box.addWidget(self.tiles)
        self.box.addWidget(self.form)
        self.box.addStretch(1)
        controller.document_changed.connect(self._sync)
        controller.words_changed.connect(self._show_automatic)
        controller.catalog_changed.connect(self._outdate)
        self._sync()

    def _show_automatic(self) -> None:
        self.form.show_automatic(self.controller.figure.automatic)

    def _outdate(self) -> None:
        self._demo = ""

    def _sync(self) -> None:
        document = self.controller.document
        if document.spec.demo != self._demo:
            self._demo, old = document.spec.demo, self.form
            self.form = Form(
                all_settings(document.demo), self.controller, self.controller.set_setting
            )
            self.box.replaceWidget(old, self.form)
            tab_after(self.tiles, self.form)
            old.hide()
            old.deleteLater()
        resting = not self.controller.undo.in_gesture
        if resting:
            self.tiles.setVisible(len(document.specs) > 1)
            self.tiles.offer(dict(enumerate(tile_names(document))), document.active)
            for name, control in self.form.controls.items():
                if isinstance(control, ListControl) and control.declared.listed:
                    unset = (control.declared.none or "").capitalize()
                    control.choices = {None: unset} | self._listed(name)
        values = current_values(without_stale_dependence(document).spec)
        self.form.show_values(values, force=resting)

    def _listed(self, name: str) -> dict[Any, str]:
        document = self.controller.document
        if name in settings_of(document.demo.options):
            return document.demo.choices(name, build(document.spec))
        if name == "dependence":
            return {feature: feature for feature in document.features}
        labels = document.dataset.labels if document.dataset is not None else None
        return {level: level for level in labels.levels} if labels else {}
