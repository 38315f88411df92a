"""Aimless use of whatever standard controls a window or a dialog has."""

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialogButtonBox,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSplitterHandle,
    QTextBrowser,
)
from shiboken6 import isValid

from tests.driver import LEFT, NONE, mouse
from tests.stress import typed_texts

# They would end the test's window, make another, or change the catalog that other tests share.
SPARED = ("New window", "Close window", "Quit", "Load algorithm…", "New algorithm…")
TEXTS_BY_NAME = {
    "Query": typed_texts.QUERIES,
    "Data": typed_texts.TABLES,
    "Search": typed_texts.SEARCHES,
    "Find": typed_texts.SEARCHES,
}


def use_any_control(window, rng):
    """Each kind is as likely as another, however many there are of it."""
    for kind in rng.sample(list(USES), len(USES)):
        found = [each for each in window.findChildren(kind) if is_usable(each, window)]
        if found:
            widget = rng.choice(found)
            name = widget.accessibleName() or widget.toolTip() or type(widget).__name__
            return name, USES[kind](widget, rng)
    return None


def is_usable(widget, window):
    """The buttons that end a dialog are left for last."""
    ends = isinstance(widget.parent(), QDialogButtonBox)
    return widget.isVisible() and widget.isEnabled() and widget.window() is window and not ends


def walk_menu(holder, rng):
    """From a menu bar or an open menu, down to an entry."""
    path = []
    while holder and holder.isVisible() and holder.height():
        entries = [a for a in holder.actions() if a.text() not in ("", *SPARED) and a.isEnabled()]
        if not entries:
            break
        # Shortcuts are pressed anyway, so the entries without one get more turns here.
        (entry,) = rng.choices(entries, [1 if a.shortcuts() else 4 for a in entries])
        path.append(entry.text())
        below = QMenu.menuInAction(entry)
        QTest.mouseClick(holder, LEFT, pos=holder.actionGeometry(entry).center())
        if below and not below.isVisible():  # it would open after a delay
            holder.setActiveAction(entry)
        holder = below
    return path


def type_line(field, rng):
    name = field.accessibleName().partition(" ")[0]
    text = rng.choice(TEXTS_BY_NAME.get(name, typed_texts.VALUES))
    field.setFocus()
    field.selectAll()
    QTest.keyClick(field, Qt.Key_Delete)
    field.insert(text) if "\t" in text else QTest.keyClicks(field, text)
    for _ in range(rng.randrange(4) if name == "Search" else 0):
        QTest.keyClick(field, Qt.Key_Down)
    # Enter would end a dialog.
    QTest.keyClick(field, Qt.Key_Tab if field.window().isModal() else Qt.Key_Return)
    return text


def type_lines(field, rng):
    text = rng.choice(TEXTS_BY_NAME.get(field.accessibleName(), typed_texts.SLIDE_TEXTS))
    field.setFocus()
    field.selectAll()
    field.insertPlainText(text)
    QTest.keyClick(field, rng.choice((Qt.Key_Tab, Qt.Key_Backspace, Qt.Key_End)))
    return text


def pick(box, rng):
    if not box.count():
        return None
    box.showPopup()
    box.view().setCurrentIndex(box.model().index(rng.randrange(box.count()), 0))
    chosen = box.view().currentIndex().data()
    QTest.keyClick(box.view(), Qt.Key_Return)
    return chosen


def slide(widget, rng):
    ends = [(rng.random() ** 2 * widget.width(), 8) for _ in range(2)]
    mouse(widget, QEvent.MouseButtonPress, ends[0], LEFT, LEFT)
    mouse(widget, QEvent.MouseMove, ends[1], NONE, LEFT)
    mouse(widget, QEvent.MouseButtonRelease, ends[1], LEFT)


def move_divider(handle, rng):
    end = rng.gauss(0, 150), rng.gauss(0, 150)
    mouse(handle, QEvent.MouseButtonPress, (1, 1), LEFT, LEFT)
    mouse(handle, QEvent.MouseMove, end, NONE, LEFT)
    mouse(handle, QEvent.MouseButtonRelease, (1, 1), LEFT)
    if rng.random() < 0.5:
        QTest.mouseDClick(handle, LEFT)


def press(button, rng):
    if menu := getattr(button, "menu", lambda: None)():
        menu.popup(button.mapToGlobal(QPoint()))  # a click would not return until it had closed
        return walk_menu(menu, rng)
    text = button.text()
    QTest.mouseClick(button, LEFT, pos=QPoint(7, button.height() // 2))
    return text


def use_cell(view, rng):
    """A click on a list, a table or a header, and then perhaps typing there."""
    area = view.viewport()
    across = rng.choice((10, rng.randint(0, area.width())))  # a tick box is at the left
    place = QPoint(across, round(rng.random() ** 2 * area.height()))
    QTest.mouseClick(area, LEFT, pos=place)
    if isValid(view) and view.isVisible() and rng.random() < 0.6:
        QTest.mouseDClick(area, LEFT, pos=place)
        editor = QApplication.focusWidget()
        if editor and isValid(area) and area.isAncestorOf(editor):
            return (pick if isinstance(editor, QComboBox) else type_line)(editor, rng)
    return None


def follow_link(page, rng):
    links, block = [], page.document().begin()
    while block.isValid():
        spans = [span for span in block.textFormats() if span.format.isAnchor()]
        links += [(block.position() + span.start + 1, span.format.anchorHref()) for span in spans]
        block = block.next()
    if not links:
        return None
    position, address = rng.choice(links)
    cursor = QTextCursor(page.document())
    cursor.setPosition(position)
    page.setTextCursor(cursor)
    QTest.mouseClick(page.viewport(), LEFT, pos=page.cursorRect().center())
    return address


USES = {
    QAbstractButton: press,
    QAbstractSlider: slide,
    QComboBox: pick,
    QLineEdit: type_line,
    QPlainTextEdit: type_lines,
    QAbstractItemView: use_cell,
    QSplitterHandle: move_divider,
    QTextBrowser: follow_link,
}
