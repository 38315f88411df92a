"""The Evaluate menu: overlays, pins and comparisons."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from playground.demos.catalog import DEMOS
from playground.demos.core.kinds.kind import OverlayOptions
from playground.demos.spec import Spec, values_of
from playground.document import changes, comparing
from playground.document.switching import for_target
from playground.engine.settings import settings_of
from playground.figure.edits import Guessing
from playground.ui.actions import action, tool_button
from playground.ui.canvas.stage import Stage
from playground.ui.style import literal

KEYS = {"truth": "T", "wobble": "O", "influence": "I"}


class EvaluateMenu(QMenu):
    def __init__(self, parent: QWidget, stage: Stage) -> None:
        super().__init__("Ev&aluate", parent)
        controller = self.controller = stage.controller
        self.setToolTipsVisible(True)
        self.overlays = {}
        for name, declared in settings_of(OverlayOptions).items():
            made = action(
                self, declared.label, partial(self._toggle, name), KEYS[name], help=declared.help
            )
            made.setCheckable(True)
            self.overlays[name] = made
        self.pin = action(
            self, "Pin", lambda: controller.change(partial(changes.pin, canvas=stage.canvas.plot)),
            "K", help="Keep the present boundary or curve as a dotted line",
        )  # fmt: skip
        self.unpin = action(
            self, "Remove pins", lambda: controller.change(lambda d: replace(d, pins=())), "Shift+K"
        )
        self.guess = action(
            self, "Guess first", self._guess, "G",
            help="Hide the model and draw what you expect; then reveal it, and score both",
        )  # fmt: skip
        self.addActions([*self.overlays.values(), self.pin, self.unpin, self.guess])
        self.addSeparator()
        self.others = self.addMenu("Compare with")
        self.others.aboutToShow.connect(self._list_others)
        self.copy = action(
            self, "Compare with a copy", partial(controller.change, comparing.add_tile), "C"
        )
        self.remove = action(
            self, "Remove this model", partial(controller.change, comparing.remove_tile)
        )
        self.alone = action(
            self, "Keep only this model", partial(controller.change, comparing.alone), "Shift+C"
        )
        self.addActions([self.copy, self.remove, self.alone])
        controller.document_changed.connect(self._sync)
        self._sync()

    def button(self) -> QToolButton:
        help = "Overlays, pins and comparisons"
        button = tool_button(action(self, "Evaluate", None, icon="compare-horizontal", help=help))
        button.clicked.connect(lambda: self.popup(button.mapToGlobal(button.rect().bottomLeft())))
        return button

    def _guess(self) -> None:
        document = self.controller.document
        self.controller.apply(
            Guessing("reveal" if document.hidden else "end" if document.guess else "hide")
        )

    def _toggle(self, name: str) -> None:
        self.controller.set_setting(name, self.overlays[name].isChecked())

    def _list_others(self) -> None:
        self.others.clear()
        document = self.controller.document
        for demo in DEMOS.values():
            spec = document.remembered.get(demo.id, Spec(demo.id))
            spec = for_target(spec, lambda task: task is document.task)
            if comparing.comparable(spec, document):
                add = partial(comparing.add_tile, spec=spec)
                self.others.addAction(literal(demo.title), partial(self.controller.change, add))

    def _sync(self) -> None:
        if self.controller.undo.in_gesture:
            return
        document = self.controller.document
        values, plain = values_of(document.spec), document.demo.kind != "lab"
        for name, made in self.overlays.items():
            made.setEnabled(plain and name in values)
            made.setChecked(bool(values.get(name)))
        self.pin.setEnabled(document.dataset is not None)
        self.guess.setEnabled(document.guessable)
        self.guess.setText(
            "Reveal the model"
            if document.hidden
            else "Remove the guess"
            if document.guess
            else "Guess first"
        )
        self.unpin.setEnabled(bool(document.pins))
        for made in (self.others.menuAction(), self.copy):
            made.setEnabled(plain and document.dataset is not None)
        for made in (self.remove, self.alone):
            made.setEnabled(len(document.specs) > 1)
