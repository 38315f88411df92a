"""What `playground.plot` returns."""

import os
import random
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from operator import index
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from playground.api.keywords import FILE_OPTIONS, with_options
from playground.api.processes import open_window, paint
from playground.cli.outputs import protect_inputs
from playground.cli.render import (
    PICTURES,
    TEXTS,
    checked_suffix,
    picture_order,
    protect_from_frames,
    write_text,
)
from playground.demos.plugins.estimators import estimators_among
from playground.document.state import Document, View
from playground.engine.errors import InputError
from playground.runner.drawing import Drawing, ViewSpec, finished_run
from playground.runner.grids import DATA, Tile, TileGrid, split_values
from playground.runner.order import DirectDrawer, PictureOrder
from playground.runner.report import report, working_report
from playground.runner.run import Run


@contextmanager
def as_a_guest() -> Iterator[None]:
    """On one thread, as the command line computes. The shared random generators, which are seeded
    for someone else's estimator, are put back."""
    states = np.random.get_state(), random.getstate()
    try:
        with threadpool_limits(1):
            yield
    finally:
        np.random.set_state(states[0])
        random.setstate(states[1])


class Figure:
    """A fitted model at one step, or a grid of them. It displays itself in a notebook."""

    def __init__(
        self, arguments: Namespace, document: Document, view: View, content: Run | TileGrid,
        on_all_columns: Callable[[], Run] | None = None,
    ) -> None:  # fmt: skip
        """`on_all_columns` makes the fit for a .csv or a .py file, where that is another."""
        self._on_all_columns = on_all_columns
        self._arguments = arguments
        self._document = document
        self._view = view
        self._content = content

    def __repr__(self) -> str:
        if isinstance(self._content, TileGrid):
            return f"<Figure: {self._content.columns} × {self._content.rows} tiles>"
        if self._content.error:
            return f"<Figure: {self._document.demo.title}, not fitted: {self._content.error}>"
        step, last = self._drawing().scene.step, len(self._content.history) - 1
        return f"<Figure: {self._document.demo.title}, step {step} of {last}>"

    @property
    def report(self) -> dict[str, Any]:
        """What `playground run --json` prints."""
        with as_a_guest():
            return report(self._drawing())

    @property
    def working(self) -> dict[str, Any]:
        """The step's `lines` and `tables`, as `playground run --working` gives them."""
        with as_a_guest():
            return working_report(self._drawing())

    @property
    def tiles(self) -> list["Figure"]:
        """A figure for each tile of a grid, row by row. Each is fitted now."""
        if not isinstance(self._content, TileGrid):
            return [self]
        with as_a_guest():
            return [self._of_tile(tile) for tile in self._content.tiles]

    def at(self, step: int) -> "Figure":
        """The same fit at another step. They count from 0, and −1 is the last."""
        steps = len(self._run().history)
        if not -steps <= index(step) < steps:
            raise InputError(f"The step must be from 0 to {steps - 1}, this run’s last step.")
        view = replace(self._view, step=index(step) % steps)
        return Figure(self._arguments, self._document, view, self._content, self._on_all_columns)

    def save(self, path: str | os.PathLike[str], **options: Any) -> None:
        """As .png, .svg, .pdf, .gif, .playground, .py or .csv. `options` are those about the file,
        such as `width="12cm"`, `dpi`, `type_size`, `theme` and `fps`."""
        output = Path(path).expanduser().absolute()
        arguments = with_options(self._arguments, options, list(FILE_OPTIONS))
        suffix = checked_suffix(output, arguments)
        protect_inputs(arguments, [output])
        for data in self._listed_data():
            protect_inputs(Namespace(data=data, plugin=[]), [output])
        with as_a_guest():
            if suffix in PICTURES:
                order = self._order(arguments, suffix)
                protect_from_frames(arguments, order, output)
                paint(order, self._drawer(), output)
            elif suffix != ".csv" and estimators_among(self._document.plugins):
                raise InputError("A file cannot hold your estimator. Save a picture or a .csv.")
            elif suffix in TEXTS and self._on_all_columns:
                run, view_spec = self._on_all_columns(), ViewSpec({}, self._view.step)
                write_text(output, Drawing(run, run.document, view_spec, strict=True), self._view)
            else:
                write_text(output, self._drawing(), self._view)

    def show(self, block: bool | None = None) -> None:
        """Open the live window. A script waits until it is closed, and a notebook or a prompt
        does not, unless `block` says otherwise."""
        interactive = hasattr(sys, "ps1") or bool(sys.flags.interactive)
        open_window(self._document, self._view, not interactive if block is None else block)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """Sharp on a dense screen, and shown at its own size."""
        still = {"frames": False, "sweep": None, "scale": None, "dpi": 192, "embed": False}
        with as_a_guest():
            order = self._order(Namespace(**vars(self._arguments) | still), ".png")
            content = paint(order, self._drawer())
        return content, {"width": int.from_bytes(content[16:20]) // 2}

    def _listed_data(self) -> list[str]:
        listed = (text.partition("=") for text in self._arguments.grid)
        return [path for name, _, values in listed if name == DATA for path in split_values(values)]

    def _order(self, arguments: Namespace, suffix: str) -> PictureOrder:
        order = picture_order(arguments, suffix, self._document, self._view, self._content)
        return replace(order, embedded=False) if estimators_among(order.plugins) else order

    def _run(self) -> Run:
        if isinstance(self._content, TileGrid):
            raise InputError("A grid holds several fits. Choose one, such as figure.tiles[0].")
        return self._content

    def _drawing(self) -> Drawing:
        return Drawing(self._run(), self._document, ViewSpec({}, self._view.step), strict=True)

    def _drawer(self) -> DirectDrawer:
        return DirectDrawer(
            self._document, None if isinstance(self._content, TileGrid) else self._content
        )

    def _of_tile(self, tile: Tile) -> "Figure":
        run = finished_run(tile.document)
        run.error = InputError(tile.problem) if tile.problem else run.error
        arguments = Namespace(**vars(self._arguments) | {"grid": [], "filmstrip": None})
        return Figure(arguments, tile.document, View(tile.step), run)
