"""Where the pictures go in the window. The canvas gets its room first."""

from enum import Enum

from PySide6.QtWidgets import QGridLayout, QWidget

from playground.runner.layout import SLOTS, Layout
from playground.ui.canvas.panel_view import PanelView
from playground.ui.dividers import ACROSS, DOWN, Splitter
from playground.ui.style import stack, text_scale

# In pixels at the usual text size. The canvas's include its title, legend, axes and notes.
CANVAS_ALONE = 690  # wide, for a plot of 560 × 480
CANVAS_PAIRED = 570  # a side, for a plot of 440 × 440 beside a large panel
LEAST_LARGE_WIDTH = 380
SMALL_WIDTHS = 220, 330  # the least and the most that is usual
SMALL_HEIGHTS = 170, 250


class Place(Enum):
    """Of the small panels."""

    ROW = "row"  # under all the large pictures
    COLUMN = "column"  # to the right of them
    CORNER = "corner"  # under the large panel that is beside the canvas


def _within(size: float, limits: tuple[int, int]) -> float:
    return min(max(size, limits[0]), limits[1])


class Panes(Splitter):
    """The large pictures, and the small ones in the place that suits its shape."""

    def __init__(self, large: list[PanelView], small: list[PanelView]) -> None:
        super().__init__(DOWN)
        self._large = large
        self._small = small
        self._beside = QWidget()
        self._beside_box = stack(self._beside)
        main = QWidget()
        self._grid = QGridLayout(main)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(0)
        for view in large:
            self._grid.addWidget(view, 0, 0)
        self.strip = Splitter(ACROSS, *small)
        self.side = Splitter(DOWN, self._beside, self.strip)
        self.top = Splitter(ACROSS, main, self.side)
        self.addWidget(self.top)

    def place_for(self, layout: Layout) -> Place:
        width = self.width() / text_scale(self)
        height = self.height() / text_scale(self)
        if layout.tiled:
            return Place.COLUMN if len(layout.large) > layout.columns else Place.ROW
        if len(layout.large) == 1:
            return Place.COLUMN if width > height else Place.ROW
        too_low = height < CANVAS_PAIRED + SMALL_HEIGHTS[0]
        return Place.CORNER if too_low and width >= CANVAS_PAIRED + LEAST_LARGE_WIDTH else Place.ROW

    def slots_in(self, place: Place) -> int:
        """How many small panels there is room for."""
        if place is not Place.CORNER:
            return SLOTS
        width = self.width() / text_scale(self)
        return SLOTS if min(width / 2, width - CANVAS_PAIRED) >= SLOTS * SMALL_WIDTHS[0] else 2

    def arrange(self, layout: Layout, place: Place) -> None:
        """Show the views that have a key."""
        paired = len(layout.large) > 1 and not layout.tiled
        self._place_large(layout, paired)
        spans = [span for span, view in zip(layout.spans, self._small, strict=False) if view.key]
        holder = self if place is Place.ROW else self.side
        if self.strip.parent() is not holder:
            holder.addWidget(self.strip)
        self.strip.setOrientation(DOWN if place is Place.COLUMN else ACROSS)
        for view in self._small:
            view.setVisible(bool(view.key))
        self.strip.setVisible(bool(spans))
        self._beside.setVisible(paired)
        self.side.setVisible(paired or (bool(spans) and place is Place.COLUMN))

        self.share("row", self._above_row)
        self.side.share("corner", lambda _: (2, 1))
        if paired:
            self.top.share("beside", self._beside_large)
        else:
            self.top.share("column", lambda width: self._beside_column(width, layout))
        name = "-".join([place.value, *map(str, spans)])
        self.strip.share(name, lambda _: spans)

    def _place_large(self, layout: Layout, paired: bool) -> None:
        columns, count = (1, 1) if paired else (layout.columns, len(layout.large))
        for index, view in enumerate(self._large):
            self._grid.removeWidget(view)
            self._beside_box.removeWidget(view)
            if index < count:
                self._grid.addWidget(view, *divmod(index, columns))
            elif view.key:
                self._beside_box.addWidget(view)
            view.setVisible(bool(view.key))
        for line in range(3):
            self._grid.setColumnStretch(line, line < columns)
            self._grid.setRowStretch(line, line * columns < count)

    def _above_row(self, length: int) -> tuple[float, float]:
        height = length / text_scale(self)
        row = _within(height - CANVAS_PAIRED, SMALL_HEIGHTS)
        return height - row, row

    def _beside_large(self, length: int) -> tuple[float, float]:
        width = length / text_scale(self)
        canvas = max(width / 2, min(CANVAS_PAIRED, width - LEAST_LARGE_WIDTH))
        return canvas, width - canvas

    def _beside_column(self, length: int, layout: Layout) -> tuple[float, float]:
        """A panel that spans two places is a wide one, and widens the column if it can."""
        width = length / text_scale(self)
        least, most = SMALL_WIDTHS
        widest = max(layout.spans, default=1)
        column = _within(width - CANVAS_ALONE, (least, most if widest == 1 else 2 * least))
        if layout.tiled:
            column = _within(width / 4, SMALL_WIDTHS)
        return width - column, column
