"""What a convolutional network makes of one image, layer by layer."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from playground.demos.neural.sketch import Pixels, pixel_plot
from playground.engine.base import Array
from playground.engine.neural.cnn import ConvolutionalModel
from playground.engine.neural.image_layers import receptive_field
from playground.figure.arrange import content_size
from playground.figure.colors import Ramp
from playground.figure.marks import Boxes, Image, Mark, Text
from playground.figure.panels import Answer, Plot, Size
from playground.figure.text import number

# Each group of pictures: its title, and how many of the network's layers lead to it.
GROUPS = {
    "input": ("Input", 0),
    "filters": ("First filters: orange is positive", 0),
    "first": ("Their maps", 2),
    "second": ("Second maps", 4),
    "pooled": ("Pooled", 5),
}
SCALES: dict[str, Literal["ink", "signed"]] = {"input": "ink", "filters": "signed"}
TITLE, INPUT_TILES = 20, 1.8


@dataclass(frozen=True, eq=False)
class FeatureMaps:
    model: ConvolutionalModel
    image: Array
    size: Size

    @cached_property
    def pictures(self) -> dict[str, Array]:
        """Of each group, shape (pictures, rows, columns)."""
        values = self.model.activations(self.image)
        groups = {key: values[depth] for key, (_, depth) in GROUPS.items()}
        groups["filters"] = self.model.filters[0][:, :, 0]
        return {key: np.moveaxis(group, -1, 0) for key, group in groups.items()}

    @cached_property
    def places(self) -> dict[str, list[Pixels]]:
        width, height = content_size(self.size)
        counts = [len(group) for group in self.pictures.values()]

        def pitch_for(columns: int) -> float:
            rows = INPUT_TILES + sum(-(-count // columns) for count in counts[1:])
            return min((width - 2) / columns, max(height - TITLE * len(GROUPS), 10) / rows)

        columns = max(range(8, 17), key=pitch_for)
        pitch, top, places = pitch_for(columns), 0.0, {}
        left = (width - columns * pitch) / 2
        for key, group in self.pictures.items():
            step = pitch * (INPUT_TILES if key == "input" else 1)
            side, top = (step - 0.1 * pitch) / group.shape[1], top + TITLE
            cells = [divmod(index, columns) for index in range(len(group))]
            places[key] = [Pixels(left + c * step, top + r * step, side) for r, c in cells]
            top += (cells[-1][0] + 1) * step
        return places

    def plot(self) -> Plot:
        """The pictures of a group share one scale."""
        marks: list[Mark] = []
        for key, group in self.pictures.items():
            places, shape = self.places[key], group.shape[1:]
            rects = [place.rect(0, 0, *shape) for place in places]
            scaled = group / (np.abs(group).max() or 1.0)
            for index, (values, rect) in enumerate(zip(scaled, rects, strict=True)):
                marks.append(Image(f"{key} {index}", Ramp(values, SCALES.get(key, "heat")), rect))
            corner, title = np.array([rects[0][:2]]), (GROUPS[key][0],)
            marks.append(Boxes(key, np.array(rects), alpha=0.0, outline="faint"))
            marks.append(
                Text(f"{key} title", corner, title, "muted", anchor=(0, 1), offset=(0, -2))
            )
            if GROUPS[key][1]:
                cells = np.vstack([place.cells(*shape) for place in places])
                marks.append(Boxes(f"{key} units", cells, alpha=0.0, hover=True))
        return pixel_plot(marks, self.size, stats=(("weights", f"{self.model.network.size:,}"),))

    def answer(self, key: str, index: int) -> Answer:
        """One unit's receptive field, drawn on the input."""
        key = key.removesuffix(" units")
        group, layers = self.pictures[key], self.model.network.layers[: GROUPS[key][1]]
        which, row, column = [*np.ndindex(group.shape)][index]
        down, across = (receptive_field(layers, each) for each in (row, column))
        (top, left), (height, width) = np.maximum([down.start, across.start], 0), self.image.shape
        rows, columns = min(down.stop, height) - top, min(across.stop, width) - left
        field = self.places["input"][0].rect(top, left, rows, columns)
        rects = np.array([field, self.places[key][which].rect(row, column)])
        padded = ", counting the padding" if rows * columns < len(down) * len(across) else ""
        return Answer(
            f"This unit of map {which + 1} has the value {number(group[which, row, column])}. Its "
            f"receptive field is {len(down)} × {len(across)} pixels of the input{padded}.",
            marks={"maps": [Boxes("field", rects, "warn", 0.15, "warn", outline_width=2.0)]},
        )
