"""A plot's axis. pyqtgraph chooses and places its ticks, and this words and inks them."""

import math
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from playground.figure.colors import THEMES, Theme
from playground.figure.grid import grid_step
from playground.figure.margins import is_large
from playground.figure.panels import Axis, Size
from playground.figure.text import number
from playground.ui.plots.ink import clip, elided, font, pen, qcolor, text_width, write
from playground.ui.plots.items import faults_reported

TICK = 4
REACH = 60  # pixels by which words may pass the axis's ends
FEW_NAMES = 6
READABLE = 60  # pixels, below which a name that is cut says too little
Levels = list[tuple[float | None, list[float]]]  # pyqtgraph's spacings, each with its ticks


class PlotAxis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, orientation: str) -> None:
        self._upright = orientation == "left"
        self._axis, self._panel, self._theme = Axis(), (0, 0), THEMES["light"]
        self._unit = ""  # what the ticks leave out, said after the name
        super().__init__(orientation, maxTickLength=TICK)
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0, autoExpandTextSpace=False, tickTextOffset=3)
        self.geometryChanged.connect(self._forget_picture)

    def show_axis(self, axis: Axis, panel: Size, theme: Theme) -> None:
        axis = replace(axis, range=None)  # which comes from the ViewBox
        if (axis, panel, theme) == (self._axis, self._panel, self._theme):
            return
        self._axis, self._panel, self._theme = axis, panel, theme
        self.setLogMode(axis.log)
        self.setScale(100.0 if axis.percent and not axis.log else 1.0)
        self.setTickDensity(1.25 if is_large(panel) else 1.0)
        self.setTickFont(font(self._type))
        self._forget_picture()

    def _forget_picture(self) -> None:
        """Where an axis reaches past its panel and moves, Qt would keep most of its old pixels."""
        self.setCacheMode(self.cacheMode())

    @property
    def _type(self) -> int:
        return 12 if is_large(self._panel) else 11

    @property
    def _length(self) -> float:
        return float(self.height() if self._upright else self.width())

    # What pyqtgraph asks

    def updateAutoSIPrefix(self) -> None:
        """Its own label is not shown, but it would be set anew for every range."""

    def boundingRect(self) -> QRectF:
        rect: QRectF = self.rect()
        if self._upright:
            return rect.adjusted(-REACH, -10, 0, REACH)
        return rect.adjusted(-REACH, 0, REACH, 10)

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        """By its length before any enlargement, so that a presenter sees the same ticks."""
        if self._axis.grid is not None:
            typed, pixel = self._axis.grid * self.scale, (high - low) / self._length
            return [(grid_step(pixel, typed, self._axis.counts, cell=28), 0)]
        least = 1.0 if self._axis.whole or self._axis.log else 0.0
        ((spacing, _),) = super().tickSpacing(low, high, self._length)
        if spacing / (high - low) * self._length < (20 if self._upright else 40):
            # It wants more than two intervals, which a short axis has no room for.
            ((wider, _),) = super().tickSpacing(0, 2 * (high - low), self._length)
            spacing = wider if high // wider > math.ceil(low / wider) else spacing
        return [(max(spacing, least), 0)]

    def tickValues(self, low: float, high: float, size: float) -> Levels:
        first = self._axis.ticks_from
        return [
            (spacing, [at for at in values if first is None or at >= first])
            for spacing, values in super().tickValues(low, high, size)
        ]

    def logTickValues(self, low: float, high: float, size: float, powers: Levels) -> Levels:
        """Powers of ten, with twice and five times each where there is room."""
        if len(powers[0][1]) > 1 and high - low > self._length / 130:
            return powers
        ((_, every),) = super().logTickValues(low, high, size, [])
        plain = [at for at in every if round(10 ** (at % 1)) in (1, 2, 5, 10)]
        return [(None, plain if len(plain) > 1 else every)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self._axis.log:
            return [_power_text(at) for at in values]
        multiples = [round(at / spacing) for at in values]
        texts, self._unit = short_texts(multiples, spacing * scale)
        widest = max((text_width(text, self._type - 2) for text in texts), default=0)
        if self._upright and widest > self._room_beside + 4:  # they would run into the name
            texts, self._unit = short_texts(multiples, spacing * scale, large=1e4)
        return texts

    @faults_reported()
    def paint(self, painter: QPainter, *_: Any) -> None:
        """Straight to the painter with ordinary pens, so that it scales whole, in exports too."""
        self._unit, self._tickLevels = "", self._named_ticks()
        specs = self.generateDrawSpecs(painter)
        if specs is not None:
            clip(painter, self.mapRectFromScene(QRectF(0, 0, *self._panel)))
            self.drawPicture(painter, *specs)

    def drawPicture(self, painter: QPainter, line: Any, ticks: list[Any], texts: list[Any]) -> None:
        # Half a pixel out from the plot, where a line one pixel wide is sharp.
        right, bottom = self.width() - 0.5, self.height() + 0.5
        if self._upright:
            spine, out = QLineF(right, 0, right, bottom), QPointF(-0.5, 0)
        else:
            spine, out = QLineF(-0.5, 0.5, right, 0.5), QPointF(0, 0.5)
        painter.setPen(pen(qcolor(self._theme.rgb("faint")), 1))
        painter.drawLines([spine, *(QLineF(a, b).translated(out) for _, a, b in ticks)])
        labels = [(rect.center(), text) for rect, _, text in texts]
        if self._upright:
            self._write_beside(painter, [(at.y(), text) for at, text in labels])
        else:
            self._write_below(painter, [(at.x(), text) for at, text in labels])

    # Words

    @property
    def name(self) -> str:
        """As it was last painted."""
        percent = ", %" if self.scale == 100 else ""
        return f"{self._axis.label}{percent}{self._unit}".strip()

    @property
    def _room_beside(self) -> float:
        return float(self.width()) - (28 if self._axis.label else 10)

    def _named_ticks(self) -> list[list[tuple[float, str]]] | None:
        if self._axis.ticks is None:
            return None
        low, high = sorted(self.range)
        named = [(math.log10(at) if self._axis.log else at, text) for at, text in self._axis.ticks]
        named = [(at, " ".join(text.split())) for at, text in named if low <= at <= high]
        named = self._thinned(named)
        room = max(self._length / max(1, len(named)) - 2, 24)
        room = self._room_beside + 12 if self._upright else min(room, 2 * REACH)
        return [[(at, elided(text, room, self._type)) for at, text in named]]

    def _thinned(self, named: list[tuple[float, str]]) -> list[tuple[float, str]]:
        """Every second, third, … name, where so many could not be read. A few are only cut."""
        if len(named) <= FEW_NAMES:
            return named
        room = max(self._length, 1.0) / len(named)
        if self._upright:
            return named[:: math.ceil(self._type / room)]
        widest = max(text_width(text, self._type) for _, text in named[:200])
        if room >= min(widest + 2, READABLE):
            return named
        return named[:: math.ceil((min(widest, 2 * REACH) + 8) / room)]

    def _uncrowded(self, labels: list[tuple[float, str]], room: float) -> list[tuple[float, str]]:
        """Every other number, where they would touch. Names have been thinned already."""
        touch = any(abs(b - a) < room for (a, _), (b, _) in pairwise(labels))
        return labels[::2] if touch and self._axis.ticks is None else labels

    def _write_below(self, painter: QPainter, labels: list[tuple[float, str]]) -> None:
        muted, size = qcolor(self._theme.rgb("muted")), self._type
        edge = self._panel[0] - 1 - self.scenePos().x()
        widest = max((text_width(text, size) for _, text in labels), default=0)
        for x, text in self._uncrowded(labels, widest + 3):
            x = min(x, edge - text_width(text, size) / 2)
            write(painter, x, 0.5 + TICK + 0.8 * size, text, muted, size, align=0.5)
        name, fitted = _fitted(self.name, self._length + 16, size + 1)
        write(painter, self._length / 2, self.height() - size - 1, name, muted, fitted, align=0.5)

    def _write_beside(self, painter: QPainter, labels: list[tuple[float, str]]) -> None:
        muted, usual, room = qcolor(self._theme.rgb("muted")), self._type, self._room_beside
        size = usual if all(text_width(text, usual) <= room for _, text in labels) else usual - 2
        for y, text in self._uncrowded(labels, size + 4):
            text = text if self._axis.ticks is None else elided(text, room + 4, size)
            write(painter, self.width() - TICK - 3.5, y, text, muted, size, align=1)
        # It may reach down beside the other axis's labels, but not up into the title.
        name, size = _fitted(self.name, self._length + 34, usual + 1)
        painter.translate(usual + 2, max(self._length, text_width(name, size) - 4) / 2)
        painter.rotate(-90)
        write(painter, 0, 0, name, muted, size, align=0.5)


def _fitted(name: str, room: float, size: int) -> tuple[str, int]:
    size = size if text_width(name, size) <= room else size - 2
    return elided(name, room, size), size


def _power_text(power: float) -> str:
    if -4 < power < 5:
        return number(10.0**power)
    whole = math.floor(power + 1e-9)
    return f"{10 ** (power - whole):.0f}e{whole}".replace("-", "−")


def _in_full(multiple: int, step: float) -> str:
    """With every digit, in whichever notation is shorter."""
    exact = (multiple * Decimal(f"{step:.3g}")).normalize()
    return min(f"{exact:,f}", f"{exact:e}".replace("e+", "e").replace("-", "−"), key=len)


def short_texts(multiples: list[int], step: float, large: float = 1e5) -> tuple[list[str], str]:
    """The ticks at these multiples of `step`, and the offset or power of ten that they share."""
    base, unit, shared = 0, 1.0, ""
    if min(map(abs, multiples), default=0) > 5000:
        base = multiples[0]
        sign = "−" if base > 0 else "+"
        shared = f" {sign} {_in_full(abs(base), step)}"
    largest = max((abs(each - base) for each in multiples), default=0) * step
    if largest >= large or 0 < largest < 1e-3:
        power = math.floor(math.log10(largest) + 1e-9)
        unit, shared = 10.0**power, f"{shared} (× 1e{power})".replace("e-", "e−")
    texts = [number((each - base) * step / unit, 6) for each in multiples]
    if largest / unit < 1e4:  # as years are written
        texts = [text.replace(",", "") for text in texts]
    return texts, shared
