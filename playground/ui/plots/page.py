"""A figure on a page, as PNG, SVG or PDF. Sizes are in the screen's pixels."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from playground.engine.errors import InputError
from playground.figure.colors import Theme
from playground.figure.description import describe_figure
from playground.figure.margins import Margins
from playground.figure.panels import Figure, Panel, Plot, Size
from playground.figure.sheets import Sheet
from playground.runner.layout import CAPTION, Box
from playground.runner.sizing import DPI
from playground.ui.plots.ink import SVG_KEEPS_TEXT, qcolor, wrapped, write
from playground.ui.plots.plot_view import PlotView
from playground.ui.plots.sheet import whole_height
from playground.ui.plots.trim import export_margins

MAX_SIDE, MIN_SIDE = 16_384, 100
# XML has no way to write these, which a name in a table can still hold.
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")


@dataclass(frozen=True)
class Page:
    size: Size
    boxes: dict[str, Box]
    theme: Theme
    scale: float = 1.0  # a PNG has this many pixels for each
    transparent: bool = False
    zoom: float = 1.0  # on paper, each is this many 96ths of an inch
    keeps_text: bool = False  # an SVG's words are text, and not outlines
    slack: float = 0.0  # less than a pixel more below, which makes a height on paper exact

    def __post_init__(self) -> None:
        if min(self.size) < MIN_SIDE or not 0.1 <= self.scale <= 100:
            raise InputError(
                f"A picture needs a size of at least {MIN_SIDE} a side and a scale from 0.1 to 100."
                + " Make it larger, or its type smaller." * (self.zoom != 1)
            )
        if max(self.pixels) > MAX_SIDE:
            raise InputError(
                f"That is {self.pixels[0]:,} × {self.pixels[1]:,} pixels, and the limit is "
                f"{MAX_SIDE:,} a side. Lower the size or the scale."
            )

    @property
    def extent(self) -> tuple[float, float]:
        return self.size[0], self.size[1] + self.slack

    @property
    def pixels(self) -> Size:
        return round(self.extent[0] * self.scale), round(self.extent[1] * self.scale)

    @property
    def inches(self) -> tuple[float, float]:
        return self.extent[0] * self.zoom / DPI, self.extent[1] * self.zoom / DPI

    @property
    def sizes(self) -> dict[str, Size]:
        return {key: (box[2], box[3]) for key, box in self.boxes.items() if key != CAPTION}

    def fitted(self, figure: Figure) -> "Page":
        """A page that is one working or listing is as tall as all of it needs."""
        key, *others = self.boxes
        if others or not isinstance(sheet := figure.panels[key], Sheet):
            return self
        size = self.size[0], max(MIN_SIDE, whole_height(sheet, self.size))
        return replace(self, size=size, boxes={key: (0, 0, *size)})

    def paint(self, painter: QPainter, figure: Figure) -> None:
        if not self.transparent:
            painter.fillRect(QRectF(0, 0, *self.extent), qcolor(self.theme.rgb("paper")))
        self.paint_content(painter, figure)
        easel().show_panel(Panel(), [])  # so that it does not keep the figure alive

    def paint_content(self, painter: QPainter, figure: Figure) -> None:
        view, margins = easel(), self._margins(figure)
        view.theme = self.theme
        for key, size in self.sizes.items():
            painter.save()
            painter.translate(*self.boxes[key][:2])
            view.export(painter, figure.panels[key], size, self.scale, margins.get(key))
            painter.restore()
        if CAPTION in self.boxes:
            below = self.boxes[CAPTION][1]
            painter.setClipRect(QRectF(0, 0, *self.size))
            ink = qcolor(self.theme.rgb("ink"))
            for row, line in enumerate(wrapped(figure.caption, self.size[0] - 24, 13)[:2]):
                write(painter, 12, below + 12 + 17 * row, line, ink, 13)

    def _margins(self, figure: Figure) -> dict[str, Margins]:
        """Of each plot. The tiles of a comparison share theirs, as on the screen."""
        sizes = self.sizes
        plots = {key: plot for key in sizes if isinstance(plot := figure.panels[key], Plot)}
        needs = {key: export_margins(plots[key], sizes[key], len(sizes) == 1) for key in plots}
        tiles = [key for key in plots if plots[key].of_data]
        return needs | {
            key: Margins.widest(needs[other] for other in tiles if sizes[other][1] == sizes[key][1])
            for key in tiles
        }

    def image(self, figure: Figure) -> QImage:
        image = QImage(*self.pixels, QImage.Format.Format_ARGB32_Premultiplied)
        if image.isNull():
            raise InputError("There is not enough memory for a picture this large.")
        image.fill(
            Qt.GlobalColor.transparent if self.transparent else qcolor(self.theme.rgb("paper"))
        )
        with QPainter(image) as painter:
            painter.scale(self.scale, self.scale)
            self.paint(painter, figure)
        image.setDotsPerMeterX(round(DPI * self.scale / self.zoom / 0.0254))
        image.setDotsPerMeterY(image.dotsPerMeterX())
        return image

    def png(self, figure: Figure) -> bytes:
        buffer = _buffer()
        self.fitted(figure).image(figure).save(buffer, "PNG")  # type: ignore[call-overload]
        return bytes(buffer.data().data())

    def svg(self, figure: Figure) -> bytes:
        page = self.fitted(figure)
        buffer, generator = _buffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        generator.setOutputDevice(buffer)
        generator.setResolution(DPI)
        generator.setSize(QSize(*page.size))
        generator.setViewBox(QRectF(0, 0, *page.extent))
        generator.setTitle("ML Playground")
        description = describe_figure(figure, list(self.sizes))
        generator.setDescription("".join(filter(str.isprintable, description)))
        before = SVG_KEEPS_TEXT.set(self.keeps_text)
        try:
            with QPainter(generator) as painter:
                page.paint(painter, figure)
        finally:
            SVG_KEEPS_TEXT.reset(before)
        # Qt takes only whole pixels for the size, and names no font to fall back on.
        size = b'<svg width="%gmm" height="%gmm"' % tuple(25.4 * side for side in page.inches)
        content = re.sub(rb'<svg width="\S*" height="[^"]*"', size, buffer.data().data(), count=1)
        content = content.replace(b'font-family="Inter"', b'font-family="Inter, sans-serif"')
        return _NOT_XML.sub(b"", content)

    def pdf(self, figure: Figure) -> bytes:
        page = self.fitted(figure)
        points, exact = QSizeF(*page.inches) * 72, QPageSize.SizeMatchPolicy.ExactMatch

        def paint(_: QPdfWriter, painter: QPainter) -> None:
            painter.scale(self.zoom, self.zoom)
            page.paint(painter, figure)

        return pdf_of(QPageSize(points, QPageSize.Unit.Point, "", exact), paint)


@cache
def easel() -> PlotView:
    """The view, never shown, whose scene draws each panel of an export in turn."""
    return PlotView(vector=True)


def pdf_of(
    paper: QPageSize, paint: Callable[[QPdfWriter, QPainter], None], title: str = ""
) -> bytes:
    buffer = _buffer()
    writer = QPdfWriter(buffer)
    writer.setResolution(DPI)
    writer.setCreator("ML Playground")
    writer.setTitle(title)
    writer.setPageSize(paper)
    writer.setPageMargins(QMarginsF(0, 0, 0, 0))
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        paint(writer, painter)
    return bytes(buffer.data().data())


def _buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return buffer
