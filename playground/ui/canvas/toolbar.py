"""The row above the canvas: the tools, the classes, and what can be done to a selection."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QColor, QIcon, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QInputDialog, QMenu, QSizePolicy, QToolButton, QWidget

from playground.data import editing
from playground.document import changes
from playground.document.state import Document
from playground.document.styling import choices_for, class_style
from playground.figure.colors import class_color, class_shape, recolored
from playground.figure.styled import class_colors
from playground.ui.actions import action, plain_tooltip, tool_button
from playground.ui.canvas.tools import TOOLS, CanvasTools
from playground.ui.plots.ink import elided, qcolor, text_width
from playground.ui.plots.symbols import Symbol, stamp
from playground.ui.style import clear_layout, current_theme, literal, text_scale
from playground.ui.window.controller import Controller

LEAST_FOR_CLASSES = 90  # pixels
ROOM_FOR_NAMES = 1300  # the width from which the tools are named, even beside a selection's bar


def symbol_icon(shape: str, color: QColor) -> QIcon:
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        stamp(painter, Symbol(shape, 44, color.rgba(), color.rgba(), False), 32, 34)
    return QIcon(pixmap)


def class_icon(document: Document, slot: int) -> QIcon:
    """As the class is drawn on the canvas."""
    theme = recolored(current_theme(), class_colors(choices_for(document)))
    shape = class_style(document, slot).shape or class_shape(slot)
    return symbol_icon(shape, qcolor(theme.rgb(class_color(slot))))


def _width_of(widgets: Sequence[QWidget]) -> int:
    return sum(widget.sizeHint().width() + 2 for widget in widgets)


class Toolbar(QWidget):
    def __init__(self, controller: Controller, tools: CanvasTools) -> None:
        super().__init__()
        self.controller, self.tools = controller, tools
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.tool_actions: dict[str, QAction] = {}
        group = QActionGroup(self)
        for key, tool in TOOLS.items():
            choose = partial(tools.choose, key)
            made = action(group, tool.label, choose, tool.shortcut, tool.icon, tool.help)
            made.setCheckable(True)
            self.tool_actions[key] = group.addAction(made)
        self.clear = action(
            self, "Clear points", partial(controller.change, changes.clear), "Ctrl+Backspace",
            "trash-can-outline",
        )  # fmt: skip
        self.add_class = action(self, "Add a class", self._add_class, "N", "plus")
        self.rename = action(self, "Rename class…", self._rename, "F2")
        self.classes = QMenu("Class", self)

        self._buttons = [tool_button(made, text=True) for made in self.tool_actions.values()]
        self.starts = QHBoxLayout()
        self.chips = QHBoxLayout()
        self.ends = QHBoxLayout()
        self.spare: list[QToolButton] = []  # those of the ends that give way when room is short
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(2)
        row.addLayout(self.starts)
        row.addSpacing(6)
        for button in (*self._buttons, tool_button(self.clear)):
            row.addWidget(button)
        row.addSpacing(10)
        row.addLayout(self.chips)
        row.addWidget(tool_button(self.add_class))
        row.addStretch(1)
        row.addLayout(self.ends)
        self._shown: object = None
        self._room_for_classes = 0
        controller.document_changed.connect(self.sync)
        tools.changed.connect(self.sync)
        self.sync()

    def resizeEvent(self, event: QResizeEvent) -> None:
        styles = Qt.ToolButtonStyle
        for button in self._buttons:
            roomy = self.width() >= ROOM_FOR_NAMES * text_scale(self)
            button.setToolButtonStyle(
                styles.ToolButtonTextBesideIcon if roomy else styles.ToolButtonIconOnly
            )
        self.refit()

    def sync(self) -> None:
        data = self.controller.document.dataset
        levels = data.labels.levels if data is not None and data.labels else ()
        self.tools.level = min(self.tools.level, max(0, len(levels) - 1))
        shown = (
            levels,
            self.tools.level,
            self.tools.tool,
            data is None,
            self._room_for_classes,
            current_theme(),
            self.controller.document.style,
        )
        if shown == self._shown:
            return
        self._shown = shown
        self.tool_actions[self.tools.tool].setChecked(True)
        for made in (*self.tool_actions.values(), self.clear):
            made.setEnabled(data is not None)
        for made in (self.add_class, self.rename):
            made.setEnabled(bool(levels))
        self._show_classes(levels)

    def refit(self) -> None:
        """The classes get the room that the other widgets leave, which may have changed."""
        # Showing a button lays the window out at once, so none is shown just to be measured.
        others = self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
        shown = [w for w in others if w.isVisibleTo(self) and self.chips.indexOf(w) < 0]
        free = self.width() - _width_of([w for w in shown if w not in self.spare]) - 24
        with_spare = free - _width_of(self.spare)
        fits = with_spare >= LEAST_FOR_CLASSES * text_scale(self)
        self._room_for_classes = with_spare if fits else free
        for button in self.spare:
            button.setVisible(fits)
        self.sync()

    def _show_classes(self, levels: tuple[str, ...]) -> None:
        """A button for each class if they fit, or else one that opens the list."""
        clear_layout(self.chips)
        self.classes.clear()
        names = [elided(level, 90, 13) for level in levels]
        for level, name in enumerate(names):
            key = str((level + 1) % 10) if level < 10 else ""
            made = action(self.classes, literal(name), partial(self.tools.choose_class, level), key)
            made.setIcon(class_icon(self.controller.document, level))
            made.setIconVisibleInMenu(True)
            made.setIconText(made.text())  # or its button would drop the ellipsis
            made.setCheckable(True)
            made.setChecked(level == self.tools.level)
            made.setToolTip(plain_tooltip(f"Draw {levels[level]}. Right-click to rename it."))
            self.classes.addAction(made)
        room = self._room_for_classes
        fits = sum(text_width(name, 13) * text_scale(self) + 48 for name in names) <= room
        for level, made in enumerate(self.classes.actions()):
            if fits or level == self.tools.level:
                chip = tool_button(made, text=True) if fits else self._list_button(made)
                chip.setIconSize(QSize(15, 15))
                chip.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
                chip.customContextMenuRequested.connect(lambda _, level=level: self._rename(level))
                self.chips.addWidget(chip)

    def _list_button(self, current: QAction) -> QToolButton:
        button = QToolButton()
        button.setText(current.text())
        button.setObjectName("list")
        button.setIcon(current.icon())
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        button.setToolTip("Choose the class to draw")
        button.setAccessibleName("Class")
        button.setMenu(self.classes)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return button

    def _add_class(self) -> None:
        if self.controller.change_data(editing.add_class):
            self.tools.choose_class(len(self.classes.actions()) - 1)

    def _rename(self, level: int | None = None) -> None:
        data, level = self.controller.document.dataset, self.tools.level if level is None else level
        if data is not None and data.labels:
            old = data.labels.levels[level]
            name, accepted = QInputDialog.getText(self, "Rename class", "Name", text=old)
            if accepted:
                self.controller.change(lambda document: changes.rename_class(document, level, name))
