"""Each kind of mark in pyqtgraph's stock item, against our painter. See docs/architecture.md.

python tests/benchmarks/items.py
"""

import sys
from dataclasses import replace
from pathlib import Path
from time import process_time

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import numpy as np

from playground.figure import marks
from playground.figure.panels import Axis, Plot
from playground.ui.app import application

SIZE, TURNS = (880, 530), 31
UNIT = Axis(range=(0, 1))


def cases(picture):
    """A name, a mark, the stock items that show it, and what refills them for a new frame."""
    import pyqtgraph as pg
    from PySide6.QtCore import QRectF

    rng, view = np.random.default_rng(0), picture.frame.view
    for count in (200, 2000, 100_000):
        xy, slots = rng.random((count, 2)), np.arange(count) % 2
        size = 10 if count < 1000 else 6 if count < 10_000 else 3.5
        dots = [pg.ScatterPlotItem(size=size, symbol=s, brush="b", pen="w") for s in "ot"]
        yield (
            f"Points, {count:,}", marks.Points("a", xy, slots, slots, size), dots,
            lambda item, i, xy=xy: item.setData(*xy[i::2].T),
        )  # fmt: skip

    x = np.linspace(0, 1, 1000)
    stroke = pg.mkPen("k", width=2)
    for name, noise in (("smooth", 0), ("jagged", 0.03)):
        xy = marks.curve(x, 0.5 + 0.4 * np.sin(9 * x) + noise * rng.normal(size=len(x)))
        yield (
            f"Lines, {name}", marks.Lines("a", xy), [pg.PlotCurveItem(pen=stroke, antialias=True)],
            lambda item, i, xy=xy: item.setData(*xy.T, connect="finite", antialias=True),
        )  # fmt: skip

    yield (
        "Rule", marks.Rule("a", x=0.5, width=2, dash="solid"), [pg.InfiniteLine(pen=stroke)],
        lambda item, i: item.setValue(0.5),
    )  # fmt: skip

    places, texts = rng.random((30, 2)), tuple(f"name {i}" for i in range(30))
    yield (
        "Text, 30 labels", marks.Text("a", places, texts), [pg.TextItem() for _ in texts],
        lambda item, i: (item.setText(texts[i], "k"), item.setPos(*places[i])),
    )  # fmt: skip

    pixels, slots = rng.integers(32, size=(view.height, view.width), dtype=np.uint8), np.arange(2)
    table = picture.theme.region_colors(slots, 16).astype(np.uint8)
    yield (
        "Regions", marks.Regions("a", pixels, slots, 16, (0, 0, 1, 1)),
        [pg.ImageItem(axisOrder="row-major")],
        lambda item, i: item.setImage(pixels, False, lut=table, rect=QRectF(0, 0, 1, 1)),
    )  # fmt: skip


def main():
    app = application(offscreen=True)
    from playground.ui.plots.plot_view import PlotView

    ours, stock = pictures = PlotView(), PlotView()
    for picture in pictures:
        picture.resize(*SIZE)
        picture.show()
        picture.show_panel(Plot((), UNIT, UNIT), [])
    app.processEvents()
    print("| Mark | Ours | Stock |\n|---|---|---|")
    for name, mark, items, refill in cases(ours):
        for item in items:
            stock.plot_item.addItem(item, ignoreBounds=True)
        times = []
        for _ in range(TURNS):
            began = process_time()
            ours.plot_item.show_marks([replace(mark)])
            ours.viewport().repaint()
            between = process_time()
            for index, item in enumerate(items):
                refill(item, index)
            stock.viewport().repaint()
            times.append((between - began, process_time() - between))
        for item in items:
            stock.plot_item.removeItem(item)
        print("| {} | {:.1f} | {:.1f} |".format(name, *1000 * np.median(times, axis=0)), flush=True)


if __name__ == "__main__":
    main()
