"""What is drawn after the canvas and the quick panels: reports, tiles, overlays, slow panels."""

from collections.abc import Generator
from dataclasses import replace

from playground.document.state import Document
from playground.engine.work import finish
from playground.figure.panels import CANVAS, Figure, Report
from playground.runner.comparison import Updates, rest_of, tile
from playground.runner.drawing import Drawing, ViewSpec, finished_run
from playground.runner.report import report


def reports(main: Drawing) -> Generator[None, None, tuple[Report, ...]]:
    """For each model of the document, at its last step. One without a fit has an empty report."""
    found: list[Report] = []
    for index in range(len(main.document.specs)):
        if index == main.document.active:
            drawing = Drawing(main.run, main.document, replace(main.view_spec, step=None))
        else:
            drawing = yield from tile(main, index, gesture=False)
        try:
            found.append(report(drawing, compared=False))
        except Exception:
            found.append({})  # the canvas says what is wrong
    return tuple(found)


def overlays(drawing: Drawing) -> Updates:
    for canvas in drawing.slow_layers():
        yield (CANVAS, canvas) if canvas else None


def background(drawing: Drawing) -> Updates:
    if len(drawing.document.specs) > 1:
        yield from rest_of(drawing)
    yield from overlays(drawing)
    for key in drawing.keys(slow=True):
        for drawn in drawing.slow_panel(key):
            yield (key, drawn) if drawn else None


def whole(drawing: Drawing) -> Figure:
    """The figure with everything that is wanted, however long that takes."""
    figure = drawing.figure()
    figure.panels.update({key: drawing.panel(key) for key in drawing.keys(slow=False)})
    figure.panels.update(filter(None, background(drawing)))
    return (
        replace(figure, reports=finish(reports(drawing))) if drawing.view_spec.reports else figure
    )


def draw(document: Document, view_spec: ViewSpec, strict: bool = True) -> Figure:
    """Fit and draw in this process."""
    return whole(Drawing(finished_run(document), document, view_spec, strict=strict))
