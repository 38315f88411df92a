"""The middle of the window: the canvas, the other panels, and the timeline under them."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu

from playground.document.styling import choices_for, without_limits
from playground.figure.colors import Theme
from playground.figure.edits import ChooseTile
from playground.figure.following import lit, with_points_at
from playground.figure.marks import Rect
from playground.figure.panels import CANVAS, Panel, Plot
from playground.figure.sheets import WORKING, WorkingSheet
from playground.figure.styled import styled
from playground.runner.layout import SLOTS, Layout
from playground.ui.canvas import tiles
from playground.ui.canvas.panel_view import PanelView
from playground.ui.canvas.panes import Panes, Place
from playground.ui.canvas.timeline import Timeline
from playground.ui.canvas.tools import CanvasTools
from playground.ui.canvas.working_bar import add_copy_actions
from playground.ui.style import Card, literal, set_icon, text_scale
from playground.ui.window.controller import Controller

NEVER_QUICK = 30_000  # points, past which no fit comes back within a frame
FRAME_MS = 20


class Stage(Card):
    export_asked = Signal(str)  # a panel's key
    copy_asked = Signal(str)
    view_added = Signal(object)
    menu_filled = Signal(object, object)  # a panel's menu, which has room for more, and its view

    def __init__(self, controller: Controller, tools: CanvasTools) -> None:
        super().__init__(margin=2, spacing=0)
        self.controller, self.tools = controller, tools
        self.large = [self._new_view(), self._new_view()]  # a comparison adds more as it needs them
        self.small = [self._new_view() for _ in range(SLOTS)]
        self.timeline = Timeline(controller)
        self._arranged: tuple[object, ...] = ()
        self._resized = QTimer(self, singleShot=True, interval=0)
        self._resized.timeout.connect(self._report_sizes)
        self._overdue = QTimer(self, singleShot=True, interval=FRAME_MS)
        self._overdue.timeout.connect(self._refresh_points)

        self.panes = Panes(self.large, self.small)
        self.box.addWidget(self.panes, 1)
        self.box.addWidget(self.timeline)
        controller.document_changed.connect(self._document_changed)
        controller.view_changed.connect(self._view_changed)
        controller.panels_changed.connect(self._panels_drawn)
        controller.figure_changed.connect(self._show_halt)
        controller.answer_changed.connect(self._refresh)
        controller.selection_changed.connect(self._refresh)
        tools.overlay_changed.connect(self._refresh_points)
        self._show_small = True
        self._arrange()

    def _new_view(self) -> PanelView:
        view = PanelView(self.controller, self.tools)
        view.resized.connect(self._reshaping)
        menu = QMenu(view)
        menu.aboutToShow.connect(partial(self.fill_menu, menu, view))
        view.menu_button.setMenu(menu)
        set_icon(view.menu_button, "chevron-down")
        return view

    def _add_tile(self) -> None:
        view, last = self._new_view(), self.large[-1]
        view.setParent(self.panes)
        view.set_theme(last.theme)
        view.set_zoom(last.zoom)
        self.setTabOrder(last.menu_button, view)
        self.setTabOrder(view, view.menu_button)
        self.large.append(view)
        self.view_added.emit(view)

    @property
    def views(self) -> dict[str, PanelView]:
        return {view.key: view for view in (*self.large, *self.small) if view.key}

    @property
    def canvas(self) -> PanelView:
        return self.views.get(CANVAS, self.large[0])

    def set_theme(self, theme: Theme) -> None:
        for view in (*self.large, *self.small):
            view.set_theme(theme)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange and text_scale(self) != self.large[0].zoom:
            self._reshaping()
            self._arrange()
            for view in (*self.large, *self.small):
                view.set_zoom(text_scale(self))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _panels_drawn(self, keys: list[str]) -> None:
        self._refresh(keys)
        self._fade_outdated(keys)
        if keys == [CANVAS]:  # the answer to the hand does not wait for its turn
            self.canvas.paint_now(marks_only=self.controller.in_motion)
        if self.controller.settled:
            for view in self.views.values():
                view.describe()

    def _fade_outdated(self, drawn: list[str]) -> None:
        """A panel that cannot follow a gesture's fits is faded until it is drawn again."""
        controller = self.controller
        for key, view in self.views.items():
            info = self.arrangement.panels.get(key)
            if info is None or key in drawn or controller.settled:
                view.set_faded(False)
            elif CANVAS in drawn and controller.undo.in_gesture and key != controller.hand:
                view.set_faded(not info.eager and (info.slow or not info.live))

    def zoom_by(self, factor: float) -> None:
        self.canvas.zoom_by(factor)

    def fit(self) -> None:
        if any(choices_for(self.controller.document).plot.limits):
            self.controller.change(without_limits)
        self.controller.zoom(None)

    def focus_next(self) -> None:
        views = list(self.views.values())
        now = next((i for i, view in enumerate(views) if view.key_cursor.shown), -1)
        chosen = views[(now + 1) % len(views)]
        chosen.setFocus()
        chosen.key_cursor.show()

    def show_small_panels(self, shown: bool) -> None:
        self._show_small = shown
        self._arrange()

    def _view_changed(self) -> None:
        self._arrange()
        self._refresh_points()

    def _show_halt(self) -> None:
        if self.controller.figure.halted:
            self._refresh()

    def _refresh_points(self) -> None:
        self._refresh([key for key, view in self.views.items() if view.plot.of_data])

    def _document_changed(self) -> None:
        """A quick fit brings the moved points with it. Only a slow one needs a frame before it."""
        self._arrange()
        if not self._overdue.isActive():
            data = self.controller.document.dataset
            self._overdue.start(0 if data is not None and len(data) > NEVER_QUICK else FRAME_MS)

    def _arrange(self) -> None:
        document, view = self.controller.document, self.controller.view
        wanted = (
            document.spec.demo,
            document.task,
            view.panels,
            view.large,
            view.beside,
            self._show_small,
            self.size(),
            text_scale(self),
            document.active,
            len(document.specs),
        )
        if wanted == self._arranged:
            return
        other_demo = self._arranged[:1] != wanted[:1]
        self._arranged = wanted
        self._reshaping()
        layout = Layout.of(document, view)
        place = self.panes.place_for(layout)
        fewer = Layout.of(document, view, self.panes.slots_in(place))
        if fewer.large == layout.large:  # or the canvas has swapped with a panel that would go
            layout = fewer
        self.arrangement = layout
        while len(self.large) < len(layout.large):
            self._add_tile()
        # A page to read takes the whole height, unless the demo's own large panel needs a place.
        is_page = any(layout.panels[key].on_request for key in layout.large if key in layout.panels)
        whole_side = is_page and place is Place.CORNER and not (document.demo.beside or view.large)
        small = layout.small if self._show_small and not whole_side else ()
        for views, keys in ((self.large, layout.large), (self.small, small)):
            for index, each in enumerate(views):
                key = keys[index] if index < len(keys) else ""
                if key != each.key or other_demo:
                    each.key, each.first_row = key, 0
        self.panes.arrange(layout, place)
        self._refresh()

    def _reshaping(self) -> None:
        tiles.unlink(self.large)
        self._resized.start()

    def _report_sizes(self) -> None:
        self._align()
        if self.isVisible():
            sizes = {key: view.pixels for key, view in self.views.items()}
            self.controller.set_sizes(sizes, self.devicePixelRatioF() * text_scale(self))

    def _refresh(self, keys: list[str] | None = None) -> None:
        controller, answer = self.controller, self.controller.answer
        for key, view in self.views.items():
            if keys is not None and key not in keys:
                continue
            if controller.undo.in_gesture:
                view.hold_margins(view.margins)  # no new note may move the axes under the hand
            panel = controller.panels.get(key) or self._placeholder(key, view)
            if key in answer.panels:
                title = answer.panels[key].title or panel.look.title or panel.title
                choices = choices_for(controller.document, key)
                panel = styled(replace(answer.panels[key], title=title), choices)
            if controller.concealed:
                panel = controller.concealed(panel)
            if key == CANVAS:
                self._overdue.stop()
            overlay, window = list(answer.marks.get(key, ())), None
            if isinstance(panel, Plot):
                if panel.of_data:
                    panel, window = self._caught_up(panel)
                    overlay += self.tools.overlay
                overlay += lit(panel, answer.rows, "lit") + lit(
                    panel, controller.selection, "selected"
                )
            elif isinstance(panel, WorkingSheet):
                pointed = () if answer.rows is None else answer.rows.tolist()
                view.light_rows({*pointed, *controller.selection.tolist()})
            view.show_panel(panel, overlay, bool(keys) and controller.in_motion, window)
        self._align()

    def _align(self) -> None:
        if not self.controller.undo.in_gesture:
            for views in (self.large, self.small):
                tiles.share_margins([view for view in views if view.key], self.controller.settled)
        if not self._resized.isActive():
            tiles.link(self.large)

    def _placeholder(self, key: str, view: PanelView) -> Panel:
        """The last canvas stays until the next demo's arrives, as a blank would flicker."""
        if key == CANVAS:
            return (
                view.panel
                if view.plot.of_data
                else Panel(title=self.controller.document.demo.title)
            )
        info, halted = self.arrangement.panels.get(key), self.controller.figure.halted
        return Panel(title=info.title if info else "", message="Stopped." if halted else "Working…")

    def _caught_up(self, plot: Plot) -> tuple[Plot, Rect | None]:
        """With its points where they are now, and the window that is wanted now."""
        controller, data = self.controller, self.controller.document.dataset
        if controller.view.window is None or data is None or CANVAS not in controller.panels:
            return plot, None
        if controller.drawn_revision != controller.revision and not data.projected:
            levels = data.labels.values if data.labels else np.zeros(len(data))
            slots = np.nan_to_num(levels, nan=-1).astype(int)
            plot = with_points_at(plot, data.ids, data.positions(), slots)
        return plot, controller.view.window

    def fill_menu(self, menu: QMenu, view: PanelView) -> None:
        for submenu in menu.findChildren(QMenu):
            submenu.deleteLater()
        menu.clear()
        key, layout = view.key, self.arrangement
        if not key:
            return
        if choice := view.panel.choice:
            submenu = menu.addMenu(choice.title)
            for index, (name, edit) in enumerate(choice.options):
                action = submenu.addAction(literal(name), partial(self.controller.apply, edit))
                action.setCheckable(True)
                action.setChecked(index == choice.chosen)
            menu.addSeparator()
        if view in self.small and key != CANVAS:
            for other, info in layout.panels.items():
                if other not in layout.large:
                    action = menu.addAction(info.title, partial(self._put, other, key))
                    action.setCheckable(True)
                    action.setChecked(other == key)
            menu.addSeparator()
        swapped = self.controller.view.large
        if view is self.large[0] and not layout.tiled:
            self.fill_beside_menu(menu.addMenu("Beside the canvas"))
        elif view in self.large and not layout.tiled:
            self.fill_beside_menu(menu)
            menu.addSeparator()
        if view.tile is not None:
            menu.addAction("Edit this model", partial(self.controller.apply, ChooseTile(view.tile)))
        elif key != CANVAS or swapped:
            back = key in (CANVAS, swapped)
            swap = partial(self.controller.set_view, large=None if back else key)
            menu.addAction("Swap back" if back else "Swap with the canvas", swap)
        if view in self.small and not (layout.tiled or key == CANVAS):
            menu.addAction("Show beside the canvas", partial(self._put_beside, key))
        if key == WORKING:
            add_copy_actions(menu, self.controller)
        self.menu_filled.emit(menu, view)
        menu.addAction("Copy picture", partial(self.copy_asked.emit, key))
        menu.addAction("Export…", partial(self.export_asked.emit, key))

    def fill_beside_menu(self, menu: QMenu) -> None:
        """Any of the demo's panels can be the large one next to the canvas."""
        menu.clear()
        layout = self.arrangement
        if layout.tiled:
            menu.addAction("A comparison’s models take this room").setEnabled(False)
            return
        shown = layout.large[1] if len(layout.large) > 1 else ""
        titles = {key: info.title for key, info in layout.panels.items()}
        for key, title in (titles | {"": "Nothing beside the canvas"}).items():
            action = menu.addAction(literal(title), partial(self._put_beside, key))
            action.setCheckable(True)
            action.setChecked(key == shown)

    def _put_beside(self, key: str) -> None:
        self.controller.set_view(beside=key, large=None)

    def _put(self, key: str, in_place_of: str) -> None:
        swap = {in_place_of: key, key: in_place_of, CANVAS: self.controller.view.large or CANVAS}
        self.controller.set_view(panels=tuple(swap.get(k, k) for k in self.arrangement.small))
