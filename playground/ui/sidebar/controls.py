"""One control for each kind of setting."""

import math
import re
from typing import Any

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QMouseEvent, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QSizePolicy,
    QSlider,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QWidget,
)

from playground.engine.settings import MAX_TEXT, Setting
from playground.figure.text import number
from playground.ui.actions import plain_tooltip, toggle_button
from playground.ui.plots.ink import text_width
from playground.ui.style import label, literal, stack

NOTCHES, KNOB = 400, 16
ROW_WIDTH = 246


class Control(QWidget):
    """`changed` carries a value or typed text. Changes between `began` and `ended` are one drag."""

    changed = Signal(object)
    began = Signal()
    ended = Signal()

    def __init__(self, declared: Setting) -> None:
        super().__init__()
        self.declared = declared
        self.setToolTip(plain_tooltip(declared.help))
        self.column = stack(self, spacing=1)

    def labeled(self, *widgets: QWidget) -> None:
        row = QHBoxLayout()
        row.setSpacing(2)
        row.addWidget(name := label(self.declared.label))
        is_list = bool(widgets) and isinstance(widgets[0], QComboBox)
        name.setObjectName("short" if is_list and len(name.text()) < 7 else "")  # lists line up
        row.addStretch(0 if is_list else 1)
        row.addSpacing(6)
        for widget in widgets:
            widget.setAccessibleName(widget.accessibleName() or self.declared.label)
            row.addWidget(widget, 4 if isinstance(widget, QComboBox) else 0)
        self.column.addLayout(row)

    def show_value(self, value: Any) -> None:
        raise NotImplementedError


class Slider(QSlider):
    """Its knob jumps to a press, whatever the platform's habit."""

    reset = Signal()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            span = self.width() - KNOB
            knob = KNOB / 2 + span * self.value() / max(1, self.maximum())
            on_knob = abs(event.position().x() - knob) <= KNOB / 2
            self._grip = event.position().x() - knob if on_knob else 0.0
            if not on_knob:
                self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            share = (event.position().x() - self._grip - KNOB / 2) / max(1, self.width() - KNOB)
            self.setValue(round(share * self.maximum()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(False)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reset.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the column scrolls instead


class ChoiceBox(QComboBox):
    """As narrow as its place requires, and deaf to the wheel."""

    def __init__(self, name: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(26)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def offer(self, choices: dict[Any, str], current: Any = None) -> None:
        if [(self.itemData(i), self.itemText(i)) for i in range(self.count())] != [
            *choices.items()
        ]:
            self.clear()
            for value, text in choices.items():
                self.addItem(text, value)
        self.setCurrentIndex([*choices].index(current) if current in choices else -1)

    def paintEvent(self, event: QPaintEvent) -> None:
        """As Qt's own, but a text that is too long ends in an ellipsis."""
        look, painter = QStyleOptionComboBox(), QStylePainter(self)
        self.initStyleOption(look)
        look.currentText = self.fontMetrics().elidedText(
            look.currentText, Qt.TextElideMode.ElideRight, self.width() - 40
        )
        painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, look)
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, look)
        painter.end()

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Typed(QLineEdit):
    """Reports its text when the user has changed it and is done."""

    entered = Signal(str)

    def __init__(self) -> None:
        super().__init__(maxLength=MAX_TEXT)
        self._entering = False
        self.returnPressed.connect(self._enter)

    def keep_refused(self) -> None:
        """Text that has just been entered stays, to be corrected, until the field is left."""
        if self._entering:
            self.setModified(True)

    def _enter(self) -> None:
        self._entering = True
        self._finish()
        self._entering = False
        if not self.isModified():
            self.clearFocus()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._finish()

    def _finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.entered.emit(self.text())

    def show_text(self, text: str) -> None:
        if text != self.text() and not self.isModified():
            self.setText(text)
            self.setCursorPosition(0)


class ValueField(Typed):
    """It can grow past the style sheet's width, to hold all of its text."""

    _widened = False

    def widen(self, widened: bool) -> None:
        self._widened = widened
        needed = self.fontMetrics().horizontalAdvance(self.text()) + 16
        self.setMinimumWidth(needed if widened else 0)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        # A new style sheet, as for presenting, puts its own width back.
        if self._widened and event.type() in (QEvent.Type.StyleChange, QEvent.Type.FontChange):
            self.widen(True)


class NumberControl(Control):
    """A slider with a typed value. A double-click resets it."""

    def __init__(self, declared: Setting, as_percent: bool = False) -> None:
        super().__init__(declared)
        self._as_percent = as_percent
        self._value: float | None = None
        self._automatic: float | None = None
        self._units = 1.0  # the factor by which the slider's range has been moved
        self.field = ValueField()
        self.field.setObjectName("value")
        self.field.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.field.entered.connect(self._typed)
        self.labeled(self.field)
        self.slider = Slider(Qt.Orientation.Horizontal, self)
        self.slider.setAccessibleName(declared.label)
        self.slider.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        low, high = declared.slider or (declared.min, declared.max)
        self._stops = [] if low is None or high is None else _stops(declared, low, high)
        self.slider.setRange(0, max(0, len(self._stops) - 1))
        self.slider.setVisible(bool(self._stops))
        self.slider.sliderPressed.connect(self.began)
        self.slider.sliderReleased.connect(self.ended)
        self.slider.valueChanged.connect(lambda notch: self.changed.emit(self._stops[notch]))
        self.slider.reset.connect(lambda: self.changed.emit(declared.default))
        self.column.addWidget(self.slider)

    def _typed(self, text: str) -> None:
        text = re.sub(r"^auto\s*\(.*", "auto", text)
        if self._as_percent and text.rstrip("% ").replace(".", "", 1).isdecimal():
            text = str(float(text.rstrip("% ")) / 100)
        grouped = re.fullmatch(r"[-−]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text.strip())
        self.changed.emit(text.replace(",", "" if grouped else "."))

    def show_automatic(self, automatic: float | None) -> None:
        """What "auto" came to in the latest fit."""
        if automatic != self._automatic:
            self._automatic = automatic
            has_units = self.declared.kind == "float"
            if automatic and has_units and self.declared.slider and not self.slider.isSliderDown():
                self._reach(automatic, *self.declared.slider)
            self.show_value(self._value)

    def _reach(self, value: float, low: float, high: float) -> None:
        """Move the slider's range by a power of ten, if it is in other units than `value`."""
        log = self.declared.log and low > 0
        middle = math.sqrt(low * high) if log else high / 3
        # A value that may have either sign can be near zero in any units.
        within = (low if log or low < 0 else high / 100) <= value <= high
        factor = 1.0 if within else 10.0 ** round(math.log10(abs(value) / middle))
        if factor == self._units:
            return
        self._units = factor
        self._stops = _stops(self.declared, factor * low, factor * high)
        self.slider.blockSignals(True)
        self.slider.setRange(0, len(self._stops) - 1)
        self.slider.blockSignals(False)

    def show_value(self, value: Any) -> None:
        self._value = value
        worked_out = value is None and self._automatic is not None
        if worked_out:
            value = self._automatic
            self.field.show_text(f"{self.declared.none} ({number(value)})")
        elif value is None:
            self.field.show_text(self.declared.none or "")
        elif self._as_percent:
            self.field.show_text(f"{100 * value:.3g}%")
        else:
            self.field.show_text(f"{value:,}" if self.declared.kind == "int" else number(value))
        self.field.widen(worked_out)
        if self._stops and not self.slider.isSliderDown():
            self.slider.blockSignals(True)
            self.slider.setValue(self._notch(value))
            self.slider.blockSignals(False)

    def _notch(self, value: float | None) -> int:
        if value is None:
            return len(self._stops) - 1 if self._stops[-1] is None else len(self._stops) // 2
        distances = [math.inf if stop is None else abs(stop - value) for stop in self._stops]
        return distances.index(min(distances))


def _stops(declared: Setting, low: float, high: float) -> list[Any]:
    """The round values along a slider. "No limit" and the like sit at its right end."""
    shares = [notch / NOTCHES for notch in range(NOTCHES + 1)]
    if declared.log:
        low = low or high * 1e-6
        values = [float(f"{low * (high / low) ** share:.2g}") for share in shares]
        values = [0.0] * (declared.min == 0) + values
    else:
        decimals = 2 - math.ceil(math.log10(high - low or 1) - 0.31)
        values = [round(low + share * (high - low), decimals) for share in shares]
    values = [round(value) for value in values] if declared.kind == "int" else values
    least = -math.inf if declared.min is None else declared.min
    most = math.inf if declared.max is None else declared.max
    stops: list[Any] = list(dict.fromkeys(min(max(value, least), most) for value in values))
    return stops + [None] * (declared.none not in (None, "auto"))


class SegmentControl(Control):
    def __init__(self, declared: Setting) -> None:
        super().__init__(declared)
        self.buttons: dict[str, QToolButton] = {}
        group = QButtonGroup(self)
        for value, text in declared.choices.items():
            button = self.buttons[value] = toggle_button(literal(text), "segment")
            button.setAccessibleName(f"{declared.label}: {text}")
            button.clicked.connect(lambda _, value=value: self.changed.emit(value))
            group.addButton(button)
        self.labeled(*self.buttons.values())

    def show_value(self, value: Any) -> None:
        self.buttons[value].setChecked(True)


class ListControl(Control):
    def __init__(self, declared: Setting, choices: dict[Any, str] | None = None) -> None:
        super().__init__(declared)
        self.choices = choices or dict(declared.choices)
        self.box = ChoiceBox()
        self.box.activated.connect(lambda index: self.changed.emit([*self.choices][index]))
        self.labeled(self.box)

    def show_value(self, value: Any) -> None:
        self.box.offer(self.choices, value)


class SwitchControl(Control):
    def __init__(self, declared: Setting) -> None:
        super().__init__(declared)
        self.box = QCheckBox(literal(declared.label))
        self.box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.box.clicked.connect(lambda: self.changed.emit(self.box.isChecked()))
        self.column.addWidget(self.box)

    def show_value(self, value: Any) -> None:
        self.box.setChecked(value)


class TextControl(Control):
    def __init__(self, declared: Setting) -> None:
        super().__init__(declared)
        self.field = Typed()
        self.field.setAccessibleName(declared.label)
        self.field.entered.connect(self.changed.emit)
        self.column.setSpacing(4)
        self.labeled()
        self.column.addWidget(self.field)

    def show_value(self, value: Any) -> None:
        self.field.show_text(self.declared.show(value))


def control_for(declared: Setting) -> Control:
    if declared.kind in ("int", "float"):
        return NumberControl(declared)
    if declared.kind == "choice":
        needed = sum(text_width(text, 13) + 19 for text in declared.choices.values())
        fits = needed + text_width(declared.label, 13) + 8 <= ROW_WIDTH
        return SegmentControl(declared) if fits else ListControl(declared)
    return SwitchControl(declared) if declared.kind == "bool" else TextControl(declared)
