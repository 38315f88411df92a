"""The look of the widgets, from the same themes as the figures."""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Any

from PySide6.QtCore import QDir, Qt
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QAction,
    QColor,
    QFont,
    QFontDatabase,
    QIcon,
    QPainter,
    QPalette,
    QPixmap,
)
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFrame,
    QLabel,
    QVBoxLayout,
    QWidget,
)

from playground.data.assets import ASSETS
from playground.figure.colors import THEMES, Theme
from playground.ui.plots.ink import font

PALETTE = {
    "Window": "window", "Base": "paper", "AlternateBase": "wash", "Button": "paper",
    "WindowText": "ink", "Text": "ink", "ButtonText": "ink", "PlaceholderText": "neutral",
    "Highlight": "soft", "HighlightedText": "accent", "Link": "accent",
}  # fmt: skip


def _app() -> QApplication:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    return app


def current_theme() -> Theme:
    return THEMES[_app().property("theme") or "light"]


def apply_theme(theme: Theme) -> None:
    choose_theme(theme)
    style_widgets()


def choose_theme(theme: Theme) -> None:
    """`style_widgets` must follow. Until it has, widgets are quick to put inside each other."""
    app = _app()
    if app.property("theme") == theme.name:
        return
    if app.property("theme") is None:
        QDir.addSearchPath("icons", str(ASSETS / "icons"))
        app.setStyle("Fusion")
        app.setFont(font(13))
    app.setProperty("theme", theme.name)
    palette = QPalette(QColor(theme.roles["paper"]), QColor(theme.roles["window"]))
    for name, role in PALETTE.items():
        palette.setColor(QPalette.ColorRole[name], QColor(theme.roles[role]))
    app.setPalette(palette)


def style_widgets() -> None:
    app, theme = _app(), current_theme()
    if app.property("styled") == theme.name:
        return
    app.setProperty("styled", theme.name)
    sheet = Template((ASSETS / "widgets.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(theme.roles))
    for window in app.topLevelWidgets():
        owners: list[QAction | QAbstractButton] = [
            *window.findChildren(QAction),
            *window.findChildren(QAbstractButton),
        ]
        for owner in owners:
            if name := owner.property("glyph"):
                set_icon(owner, name)


def set_text_scale(window: QWidget, scale: float) -> None:
    """Widgets with sizes of their own follow by `text_scale`, when their font changes."""
    sheet = Template((ASSETS / "sizes.qss").read_text(encoding="utf-8"))
    sizes = {name: round(int(name[2:]) * scale) for name in sheet.get_identifiers()}
    window.setStyleSheet(sheet.substitute(sizes))


def text_scale(widget: QWidget) -> float:
    return max(widget.font().pixelSize(), 1) / 13


@cache
def _glyphs() -> tuple[str, dict[str, str]]:
    """The family and code points of qtawesome's Material Design font.

    Importing that package would load twelve fonts and all of Qt's names, a fifth of our start.
    """
    spec = find_spec("qtawesome")
    assert spec and spec.submodule_search_locations
    folder = Path(spec.submodule_search_locations[0], "fonts")
    face, table = (next(folder.glob(f"materialdesignicons6-*.{kind}")) for kind in ("ttf", "json"))
    family = QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(str(face)))[0]
    return family, json.loads(table.read_bytes())


@cache
def _icon(name: str, theme: Theme) -> QIcon:
    (family, codes), made, modes, states = _glyphs(), QIcon(), QIcon.Mode, QIcon.State
    for side in (17, 34):
        face = QFont(family)
        face.setPixelSize(round(0.9 * side))
        for role, mode, state in (
            ("ink", modes.Normal, states.Off),
            ("accent", modes.Normal, states.On),
            ("faint", modes.Disabled, states.Off),
            ("faint", modes.Disabled, states.On),
        ):
            pixmap = QPixmap(side, side)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                painter.setFont(face)
                painter.setPen(QColor(theme.roles[role]))
                glyph = chr(int(codes[name], 16))
                painter.drawText(pixmap.rect(), Qt.AlignmentFlag.AlignCenter, glyph)
            made.addPixmap(pixmap, mode, state)
    return made


def icon(name: str) -> QIcon:
    return _icon(name, current_theme())


def set_icon(owner: QAction | QAbstractButton, name: str) -> None:
    """A Material Design icon that follows the theme."""
    owner.setProperty("glyph", name)
    owner.setIcon(icon(name))


def label(text: str = "", name: str = "", wrap: bool = False) -> QLabel:
    """Always plain text, whatever a user has typed."""
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setObjectName(name)
    made.setWordWrap(wrap)
    return made


def announce(source: QWidget, text: str) -> None:
    """Have a screen reader say it."""
    if QAccessible.isActive():
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(source, text))


def literal(text: str) -> str:
    """For a button or a menu, where & or a tab would mark a shortcut."""
    return " ".join(text.replace("&", "&&").split())


def clear_layout(layout: Any) -> None:
    while (item := layout.takeAt(0)) is not None:
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def tab_after(before: QWidget, holder: QWidget) -> None:
    """Qt puts widgets that are made late at the end of the Tab key's round."""
    for widget in holder.findChildren(QWidget):
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.window() is holder.window():
            QWidget.setTabOrder(before, widget)
            before = widget


def stack(parent: QWidget, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    layout = QVBoxLayout(parent)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    return layout


class Card(QFrame):
    def __init__(self, heading: str = "", margin: int = 13, spacing: int = 8) -> None:
        super().__init__()
        self.setObjectName("card")
        self.box = stack(self, margin, spacing)
        if heading:
            self.box.addWidget(label(heading.upper(), "heading"))
