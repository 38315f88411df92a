"""The Figure menu: a panel's layers, words and frame, the classes' looks, and the sketch tools."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QColor, QMouseEvent
from PySide6.QtWidgets import QColorDialog, QMenu, QToolButton, QWidget

from playground.document import styling
from playground.document.state import Document
from playground.figure.colors import NAMED_COLORS, SHAPES, class_color, class_shape
from playground.figure.style import PRESETS, TRIM
from playground.figure.text import shortened
from playground.ui.actions import action, tool_button
from playground.ui.canvas.frame_dialog import FrameDialog
from playground.ui.canvas.panel_view import PanelView
from playground.ui.canvas.sketching import Sketcher
from playground.ui.canvas.stage import Stage
from playground.ui.canvas.toolbar import class_icon, symbol_icon
from playground.ui.plots.ink import qcolor
from playground.ui.style import literal

Change = Callable[[Document], Document]
SKETCH_TOOLS = {
    "text": ("Add text", "Shift+T", "Click a plot and type. Drag it to move it"),
    "arrow": ("Add an arrow", "Shift+A", "Drag on a plot, from the tail to the head"),
    "ink": ("Draw with ink", "Shift+I", "Draw until Esc. Right-click a stroke to delete it"),
}
PRESET_HELP = {
    "everything": "All that the demo draws",
    "clean": "The model and the training points, without scores, mistakes and handles",
    "points": "For an exam: nothing of the model, in black and gray",
}
LAYER_TITLES = {"stats": "Statistics", "held-out": "Held-out points", "names": "Point names"}


class Checklist(QMenu):
    """It stays open, so that several entries can be ticked."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if entry := self.actionAt(event.position().toPoint()):
            entry.trigger()
        else:
            super().mouseReleaseEvent(event)


class FigureMenu(QMenu):
    """It is for the canvas. Each panel's own menu has the same entries for that panel."""

    def __init__(self, parent: QWidget, stage: Stage) -> None:
        super().__init__("Fi&gure", parent)
        self._stage, self._controller = stage, stage.controller
        self.sketcher = Sketcher([*stage.large, *stage.small], stage.tools)
        stage.view_added.connect(self.sketcher.watch)
        self.sketch_tools = {}
        for mode, (text, key, help) in SKETCH_TOOLS.items():
            self.sketch_tools[mode] = action(
                self, text, partial(self._toggle, mode), key, help=help
            )
            self.sketch_tools[mode].setCheckable(True)
        self.wipe = action(self, "Remove text, arrows and ink", self._wipe, "Shift+X")
        self.addActions([*self.sketch_tools.values(), self.wipe])
        self.setToolTipsVisible(True)
        self.aboutToShow.connect(self._refill)
        self.sketcher.changed.connect(self._show_mode)
        stage.menu_filled.connect(self._add_to_panel_menu)

    def button(self) -> QToolButton:
        help = "Layers, title, axes, colors, text and arrows"
        button = tool_button(action(self, "Figure", None, icon="layers-outline", help=help))
        button.clicked.connect(lambda: self.popup(button.mapToGlobal(button.rect().bottomLeft())))
        return button

    def _toggle(self, mode: str) -> None:
        self.sketcher.choose("" if mode == self.sketcher.mode else mode)
        self._stage.canvas.setFocus()  # for Esc

    def _show_mode(self) -> None:
        for mode, tool in self.sketch_tools.items():
            tool.setChecked(mode == self.sketcher.mode)

    def _wipe(self) -> None:
        def wiped(document: Document) -> Document:
            for key in self._stage.views:
                document = styling.with_plot_style(document, key, sketches=())
            return document

        self._controller.change(wiped)

    def _refill(self) -> None:
        lasting = [*self.sketch_tools.values(), self.wipe]
        for old in self.actions():
            self.removeAction(old)
            if old not in lasting:
                (QMenu.menuInAction(old) or old).deleteLater()
        self._fill(self, self._stage.canvas, lasting)

    def _add_to_panel_menu(self, menu: QMenu, view: PanelView) -> None:
        submenu = menu.addMenu("Figure")
        submenu.setToolTipsVisible(True)
        self._fill(submenu, view, [])

    def _entry(
        self, menu: QMenu, text: str, change: Change, checked: bool | None = None, help: str = ""
    ) -> QAction:
        made = action(menu, literal(text), partial(self._controller.change, change), help=help)
        made.setCheckable(checked is not None)
        made.setChecked(bool(checked))
        menu.addAction(made)
        return made

    def _fill(self, menu: QMenu, view: PanelView, tools: list[QAction]) -> None:
        document, key = self._controller.document, view.key
        for preset, title in PRESETS.items():
            if preset != "points" or view.plot.of_data:
                choose = partial(styling.with_preset, key=key, preset=preset)
                chosen = preset == styling.layers_in(document, key).preset
                self._entry(menu, title, choose, chosen, PRESET_HELP[preset])
        menu.addSeparator()
        layers = Checklist("Layers", menu)
        menu.addMenu(layers)
        self._list_layers(layers, view)
        if view.plot.of_data:
            self._list_classes(menu.addMenu("Colors and shapes"), view)
        menu.addAction(action(menu, "Title, axes and legend…", partial(self._edit_frame, view)))
        menu.addSeparator()
        menu.addActions(tools)
        menu.addSeparator()
        self._entry(menu, "Reset the figure", partial(styling.reset, key=key))

    def _list_layers(self, menu: QMenu, view: PanelView) -> None:
        layers, key, style = view.plot.look.layers, view.key, self._controller.document.style
        extras = [name for name in ("names", "grid") if name in layers]
        marks = [name for name in layers if name not in (*TRIM, *extras)]
        for group in (marks, [name for name in TRIM if name in layers], extras):
            for name in group:
                made = self._switch(menu, LAYER_TITLES.get(name, name.capitalize()), layers[name])
                made.toggled.connect(partial(self._switch_layer, key, name))
            menu.addSeparator()
        if view.plot.of_data:
            for field, title in (
                ("letters", "Letters for unnamed points"),
                ("snap", "Snap to the grid"),
            ):
                made = self._switch(menu, title, getattr(style, field))
                made.toggled.connect(partial(self._switch_field, field))

    def _switch(self, menu: QMenu, title: str, on: bool) -> QAction:
        made = menu.addAction(literal(title))
        made.setCheckable(True)
        made.setChecked(on)
        return made

    def _switch_layer(self, key: str, name: str, on: bool) -> None:
        self._controller.change(lambda document: styling.switch_layer(document, key, name, on))

    def _switch_field(self, field: str, on: bool) -> None:
        self._controller.change(lambda document: styling.with_style(document, **{field: on}))

    def _list_classes(self, menu: QMenu, view: PanelView) -> None:
        document, slots = self._controller.document, view.plot.look.class_slots
        menu.setEnabled(bool(slots))
        for name, slot in slots.items():
            submenu = menu.addMenu(class_icon(document, slot), literal(shortened(name, 30)))
            restyle = partial(styling.with_class_style, slot=slot)
            shape = styling.class_style(document, slot).shape or class_shape(slot)
            color = qcolor(view.surface.theme.rgb(class_color(slot)))
            colors, shapes = submenu.addMenu("Color"), submenu.addMenu("Shape")
            for title, code in NAMED_COLORS.items():
                made = self._entry(colors, title.capitalize(), partial(restyle, color=code))
                _show_icon(made, shape, QColor(code))
            colors.addAction(action(colors, "Another…", partial(self._ask_color, slot, color)))
            for each in SHAPES:
                made = self._entry(shapes, each.capitalize(), partial(restyle, shape=each))
                _show_icon(made, each, color)
            self._entry(submenu, "As usual", partial(restyle, color=None, shape=None))

    def _ask_color(self, slot: int, now: QColor) -> None:
        color = QColorDialog.getColor(now, self._stage.window(), "Color of the class")
        if color.isValid():
            self._controller.change(
                partial(styling.with_class_style, slot=slot, color=color.name())
            )

    def _edit_frame(self, view: PanelView) -> None:
        dialog = FrameDialog(view)
        dialog.exec()
        dialog.deleteLater()


def _show_icon(entry: QAction, shape: str, color: QColor) -> None:
    entry.setIcon(symbol_icon(shape, color))
    entry.setIconVisibleInMenu(True)
