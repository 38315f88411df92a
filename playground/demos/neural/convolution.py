"""A filter sliding over an image, the map that it leaves, and that map pooled."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from playground.data.picture import Picture
from playground.demos.core.declare import Explanation, panel
from playground.demos.core.demo import Demo
from playground.demos.core.layers import Depth, layer
from playground.demos.core.memos import per_fit
from playground.demos.core.scene import Fit
from playground.demos.neural.image_working import FilterScene, filter_working, window_at
from playground.demos.neural.sketch import DragPen, Pixels, pixel_plot
from playground.engine.base import Array
from playground.engine.neural.convolution import POOLINGS, FilterModel, SlidingFilter
from playground.figure.arrange import content_size
from playground.figure.colors import Ramp
from playground.figure.edits import GoToStep, SetInput, SetSettings, TypeIntoMatrix
from playground.figure.marks import Boxes, Image, Mark, Text
from playground.figure.panels import CANVAS, Answer, Button, ImageGrid, Panel, Table
from playground.figure.text import count, number, percent
from playground.figure.working import Working

PRESETS = {
    "Edges": ("Find vertical edges.", SlidingFilter().filter),
    "Blur": ("Average nine pixels.", ((1 / 9,) * 3,) * 3),
    "Outline": ("Compare a pixel with its neighbors.", ((0, -1, 0), (-1, 4, -1), (0, -1, 0))),
}
GAP, TITLE = 26, 24  # pixels


def shapes(size: int) -> Array:
    """A square, a disc and a triangle, whose edges run every way."""
    y, x = (np.indices((size, size)) + 0.5) / size
    square = np.maximum(np.abs(x - 0.25), np.abs(y - 0.25)) < 0.15
    triangle = (y < 0.88) & (np.abs(x - 0.44) < y - 0.55)
    return np.asarray(square | triangle | (np.hypot(x - 0.72, y - 0.34) < 0.17), dtype=float)


@cache
def _photo() -> Picture:
    return Picture.builtin("cat", 0)


def reduced(picture: Picture, size: int) -> Array:
    """In gray from 0 to 1, with at most `size` pixels a side."""
    from PIL import Image as Pillow

    image = Pillow.fromarray(picture.pixels).convert("L")
    image.thumbnail((size, size), Pillow.Resampling.BOX, reducing_gap=None)
    return np.array(np.asarray(image) / 255)


def _signed(values: Array, whole: Array) -> Ramp:
    return Ramp(values / (np.abs(whole).max() or 1.0), "signed")


def _sides(image: Array) -> str:
    return f"{image.shape[0]} × {image.shape[1]}"


def _layout(scene: FilterScene) -> tuple[Pixels, Pixels, Pixels]:
    """Of the image inside its padding, of the output, and of the pooled output."""
    (width, height), maps, pad = content_size(scene.size), scene.model.maps, scene.algorithm.padding
    widths = np.array([0.38, 0.38, 0.24]) * max(width - 2 * GAP - 4, 10)
    sizes = (np.add(maps.image.shape, 2 * pad), maps.output.shape, maps.pooled.shape)
    places, left, room = [], 2.0, max(height - 2 * TITLE, 10)
    for wide, (rows, columns), inset in zip(widths, sizes, (pad, 0, 0), strict=True):
        side = min(wide / columns, room / rows)
        x, y = left + (wide - side * columns) / 2, TITLE + (room - side * rows) / 2
        places.append(Pixels(x + inset * side, y + inset * side, side))
        left += wide + GAP
    return places[0], places[1], places[2]


def _outlines(scene: FilterScene, key: str, row: int, column: int, color: str) -> Boxes:
    """The window, the pixel of the output that it makes, and the pooled pixel that this joins."""
    a, (image, output, pooled) = scene.algorithm, _layout(scene)
    side, block = len(a.filter), 1 if a.pooling == "features" else a.pool_size
    rects = [
        image.rect(row * a.stride - a.padding, column * a.stride - a.padding, side, side),
        output.rect(row, column),
    ]
    if np.less((row // block, column // block), scene.model.maps.pooled.shape).all():
        rects.append(pooled.rect(row // block, column // block))
    return Boxes(key, np.array(rects), color, 0.12, outline=color, outline_width=2.5)


def _sum(scene: FilterScene, row: int, column: int) -> str:
    pairs = zip(
        np.ravel(scene.algorithm.filter), window_at(scene, row, column).ravel(), strict=True
    )
    terms = [f"{number(w, 2)}×{number(pixel, 2)}" for w, pixel in pairs if w and pixel]
    where = f"At row {row + 1}, column {column + 1}"
    if not terms:
        return f"{where} every weight times its pixel is zero, so the output is 0."
    if len(terms) > 4:
        terms[4:] = ["…"]
    listed = " + ".join(terms).replace("+ −", "− ")
    total = number(round(scene.model.maps.output[row, column], 10))
    return f"{where} the weights times their pixels add up to {listed} = {total}."


@per_fit
def _shifted_by_one(scene: FilterScene) -> FilterModel:
    return next(replace(scene.algorithm, shift=1).steps(_source(scene.fit)))


def _source(fit: Fit[SlidingFilter]) -> Array:
    size = fit.algorithm.size
    return reduced(fit.input, size) if isinstance(fit.input, Picture) else shapes(size)


class ConvolutionDemo(Demo[SlidingFilter, FilterModel]):
    id = "convolution"
    title = "Convolution"
    algorithm = SlidingFilter
    inputs = (Picture,)
    first_panels = ("filter", "window", "shift")
    pace = 8.0
    explanation = Explanation(
        "A convolution slides a small filter, or kernel, over an image. At each position it "
        "multiplies the weights by the pixels under them and adds the products. The sum is one "
        "pixel of the output, which is called a feature map: orange is positive and blue is "
        "negative. The same weights are used at every position (weight sharing), so shifting the "
        "image shifts the output. Pooling then keeps one number for each block, which makes the "
        "result less sensitive to small shifts. Nothing is trained here, and the filter is not "
        "flipped. The stride is how far the filter moves each time, and padding is a border of "
        "zeros around the image.",
        r"y_{ij} = \sum_{u,v} w_{uv} \, x_{i+u,\, j+v}",
        (
            "Draw on the image. Vertical strokes give a large output, and horizontal ones do not.",
            "Set the shift to 1 and the pool size to 4. The pooled map changes far less.",
            "Pool by L2 over features. Edges of every direction now show alike.",
        ),
        symbols={
            "x": "the pixels of the image",
            "w": "the weights of the filter",
            "y": "the feature map",
            "i, j": "a row and a column of the feature map",
            "u, v": "a row and a column of the filter",
        },
        also_called=(
            "filter", "kernel", "feature map", "stride", "padding", "max pooling", "weight sharing",
            "edge detection", "Sobel", "cross-correlation",
        ),
    )  # fmt: skip

    def run(
        self, fit: Fit[SlidingFilter], algorithm: SlidingFilter, start: FilterModel | None
    ) -> Iterator[FilterModel]:
        return algorithm.steps(_source(fit))

    def notes(self, scene: FilterScene) -> tuple[str, ...]:
        if not isinstance(scene.fit.input, Picture) or scene.algorithm.blank:
            return ()
        return (f"The picture is used in gray, at {_sides(scene.model.maps.image)} pixels.",)

    def _weights(self, scene: FilterScene) -> dict[str, int]:
        """To make the same output from the same image, without biases."""
        working = self.working(scene)
        return {"convolution": working["parameters"], "dense": working["dense parameters"]}

    def canvas(self, scene: FilterScene) -> Panel:
        weights = self._weights(scene)
        stats = (("weights", f"{weights['convolution']}"), ("if dense", f"{weights['dense']:,}"))
        page = _layout(scene)[0].rect(0, scene.algorithm.shift, *scene.model.maps.image.shape)
        return pixel_plot([], scene.size, stats=stats, drag=DragPen(scene.algorithm.drawing, page))

    @layer("maps")
    def maps(self, scene: FilterScene) -> list[Mark]:
        model, a, maps = scene.model, scene.algorithm, scene.model.maps
        (image, output, pooled), (rows, columns) = _layout(scene), maps.image.shape
        done = (np.arange(maps.output.size) <= model.position).reshape(maps.output.shape)
        block = 1 if a.pooling == "features" else a.pool_size
        ready = done[block - 1 :: block, block - 1 :: block]
        page, pad = image.rect(0, 0, rows, columns), a.padding
        frames = np.array([
            image.rect(-pad, -pad, rows + 2 * pad, columns + 2 * pad),
            output.rect(0, 0, *maps.output.shape), pooled.rect(0, 0, *maps.pooled.shape),
        ])  # fmt: skip
        titles = (
            f"Image, {_sides(maps.image)}: draw on it",
            f"Output, {_sides(maps.output)}",
            f"{POOLINGS[a.pooling]}, {_sides(maps.pooled)}",
        )
        tops = np.column_stack([frames[:, ::2].mean(axis=1), frames[:, 1] - 13])
        return [
            Boxes("backs", frames, "neutral", 0.25),
            Image("image", Ramp(maps.image, "gray"), page),
            Image("output", _signed(maps.output, maps.output), tuple(frames[1]), 1.0 * done),
            Image("pooled", _signed(maps.pooled, maps.pooled), tuple(frames[2]), 1.0 * ready),
            Boxes("frames", frames, alpha=0.0, outline="faint"),
            Text("titles", tops, titles, size=13),
            Boxes(
                "cells", output.cells(*maps.output.shape), alpha=0.0, hover=True,
                clicks=tuple(map(GoToStep, range(maps.output.size))),
            ),
        ]  # fmt: skip

    @layer("window", Depth.OVER)
    def outlines(self, scene: FilterScene) -> list[Mark]:
        return [_outlines(scene, "window", *scene.model.place, "accent")]

    def working(self, scene: FilterScene) -> Working:
        return filter_working(scene)

    def caption(self, scene: FilterScene) -> str:
        if not scene.at_end:
            return _sum(scene, *scene.model.place)
        weights, places = self._weights(scene), count(scene.model.maps.output.size, "position")
        return (
            f"The same {count(weights['convolution'], 'weight')} were used at {places}. A dense "
            f"layer "
            f"with as many inputs and outputs would need {weights['dense']:,}."
        )

    def hover(self, scene: FilterScene, key: str, index: int) -> Answer:
        rows, columns = scene.model.maps.output.shape
        if index >= rows * columns:  # the output has shrunk under the cursor
            return Answer()
        place = divmod(index, int(columns))
        return Answer(
            _sum(scene, *place),
            marks={CANVAS: [_outlines(scene, "pointed", *place, "good")]},
            panels={"window": self._products(scene, *place)},
        )

    def buttons(self, scene: FilterScene) -> tuple[Button, ...]:
        erase = Button("Erase", "Remove your drawing.", SetSettings({"drawing": ()}))
        photo = Button("Photo", "Filter a photograph. Raise the image size.", SetInput(_photo()))
        return (
            *(Button(name, tip, SetSettings({"filter": w})) for name, (tip, w) in PRESETS.items()),
            *([erase] if scene.algorithm.drawing else []),
            *([photo] if scene.fit.input is None else []),
        )

    @panel("Filter: click to type")
    def filter(self, scene: FilterScene) -> Panel:
        rows = scene.algorithm.filter
        return _tiles(np.array(rows), typing=TypeIntoMatrix("filter", rows))

    def _products(self, scene: FilterScene, row: int, column: int) -> Panel:
        products = np.array(scene.algorithm.filter) * window_at(scene, row, column)
        return _tiles(products, stats=(("sum", number(round(products.sum(), 10))),))

    @panel("Weight × pixel")
    def window(self, scene: FilterScene) -> Panel:
        return self._products(scene, *scene.model.place)

    @panel("Change from the shift")
    def shift(self, scene: FilterScene) -> Panel:
        model, names = scene.model, ("image", "output", "pooled")
        if not scene.algorithm.shift:
            model = _shifted_by_one(scene)
        pairs = [(getattr(model.maps, name), getattr(model.unshifted, name)) for name in names]
        return ImageGrid(
            tuple(_signed(moved - still, still) for moved, still in pairs),
            tuple(f"{name} {percent(model.change(name), 0)}" for name in names), columns=3,
            title=f"What a shift of {number(scene.algorithm.shift or 1)} changes",
        )  # fmt: skip

    def report(self, scene: FilterScene) -> dict[str, Any]:
        model, names = scene.model, ("image", "output", "pooled")
        return {
            **{name: getattr(model.maps, name) for name in names},
            "window": model.place,
            "weights": self._weights(scene),
            "change": {name: model.change(name) for name in names},
        }


def _tiles(values: Array, **rest: Any) -> Table:
    cells = tuple(tuple(number(value, 2) for value in row) for row in values)
    return Table(cells, fill=_signed(values.ravel(), values), fill_alpha=0.4, tiles=True, **rest)
