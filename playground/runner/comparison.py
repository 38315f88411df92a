"""The rest of a comparison: the tiles that are not being edited, and the panels about them all."""

from collections.abc import Generator, Iterator
from dataclasses import replace

from playground.demos.core.declare import declared_panels
from playground.demos.shared.comparison import ComparisonPanels, Tiles
from playground.document.comparing import model_names
from playground.document.state import Document
from playground.figure.marks import Handles, Mark, Points
from playground.figure.panels import CANVAS, Panel, Plot
from playground.runner.drawing import Drawing
from playground.runner.run import SLICE, Run

PANELS = declared_panels(ComparisonPanels())
Updates = Iterator[tuple[str, Panel] | None]  # None is a pause with nothing new


def tile_key(document: Document, index: int) -> str:
    return CANVAS if index == document.active else f"tile-{index + 1}"


def _inert(mark: Mark) -> Mark:
    """Edits go to the tile being edited, so the others have nothing to grab."""
    if isinstance(mark, Handles):
        return Points(mark.key, mark.xy[: None if mark.filled else 0], "ink", "plus", 12)
    return replace(mark, hover=False, clicks=())


def _as_tile(canvas: Panel) -> Panel:
    return (
        replace(canvas, marks=[*map(_inert, canvas.marks)]) if isinstance(canvas, Plot) else canvas
    )


def tile(main: Drawing, index: int, gesture: bool) -> Generator[None, None, Drawing]:
    """In a gesture it takes one slice of fitting and never pauses."""
    document = replace(main.document, active=index)
    run = main.run.companions[index] = Run.following(
        main.run.companions.get(index), document, gesture
    )
    run.advance(SLICE)
    while not (run.finished or gesture):
        yield
        run.advance(SLICE)
    size = main.view_spec.sizes.get(f"tile-{index + 1}", main.size)
    view_spec = replace(main.view_spec, sizes={CANVAS: size}, step=None)
    return Drawing(run, document, view_spec, preview=gesture, keeps_overlays=main.keeps_overlays)


def tile_panel(main: Drawing, index: int, drawing: Drawing) -> tuple[str, Panel]:
    return f"tile-{index + 1}", _as_tile(drawing.figure().panels[CANVAS])


def rest_of(main: Drawing) -> Updates:
    document, sizes, drawings = main.document, main.view_spec.sizes, {}
    for index in range(len(document.specs)):
        yield None
        drawings[index] = (
            main if index == document.active else (yield from tile(main, index, False))
        )
        if f"tile-{index + 1}" in sizes:
            yield tile_panel(main, index, drawings[index])
    scenes = {index: each.scene for index, each in drawings.items() if not each.error}
    for key in sizes:
        if key in PANELS and not scenes:
            yield key, Panel(title=PANELS[key].title)
        elif key in PANELS:
            tiles = Tiles(
                scenes, model_names(document, sizes[key]), document.pair, main.window, sizes[key]
            )
            for drawn in main.guarded(PANELS[key], tiles):
                shown = main.styled(key, drawn)
                yield (key, shown) if shown else None
    for index, drawing in drawings.items():
        if (key := f"tile-{index + 1}") in sizes:
            for canvas in drawing.slow_layers():
                yield (key, _as_tile(canvas)) if canvas else None
