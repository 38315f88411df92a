"""`playground render`."""

from argparse import Namespace
from pathlib import Path

from playground.cli.commands import checked_run
from playground.cli.loading import load, note
from playground.document import files
from playground.figure.colors import THEMES
from playground.runner.drawing import Drawing, Sight
from playground.runner.layout import ALL, Layout


def render(arguments: Namespace) -> None:
    document, view = load(arguments, fit_all=False)
    run, output = checked_run(document, arguments.step), Path(arguments.output)
    from playground.ui.app import application
    from playground.ui.render.page import Page

    application(offscreen=True)
    size = arguments.size or ((1000, 800) if arguments.panel == ALL else (900, 600))
    boxes = Layout.of(document, view).page(arguments.panel, size)
    page = Page(size, boxes, THEMES[arguments.theme], arguments.scale or 1.0)
    drawing = Drawing(
        run, document, Sight(page.sizes, view.step, view.window, page.scale), strict=True
    )
    files.write_atomically(output, page.png(drawing.whole()))
    for sentence in drawing.notes():
        note(sentence)
