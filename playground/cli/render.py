"""`playground render`."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from playground.cli.commands import checked_run
from playground.cli.loading import all_configured, load, note
from playground.cli.outputs import protect_inputs
from playground.cli.style_arguments import style_options
from playground.data.input import Input
from playground.demos.spec import Spec, checked
from playground.document import files
from playground.document.embedding import embeds_by_default
from playground.document.frame_files import FrameFiles
from playground.document.state import Document, View
from playground.engine.errors import InputError, unknown
from playground.figure.panels import CANVAS
from playground.runner.drawing import Drawing, ViewSpec
from playground.runner.frames import Frame, sweep_frames, timeline_frames
from playground.runner.grids import CURRENT, DATA, DEMO, STEP, TileGrid, make_grid, split_values
from playground.runner.order import DirectDrawer, PictureOrder
from playground.runner.predictions import new_predictions_csv, predictions_csv, unpredicted_notes
from playground.runner.run import Run
from playground.runner.script import script
from playground.runner.sizing import Sizing, parse_length, parse_size
from playground.runner.style_options import with_style_options

TEXTS = {".py": script, ".csv": predictions_csv}
PICTURES = (".png", ".svg", ".pdf", ".gif")


def render(arguments: Namespace) -> None:
    output = Path(arguments.output)
    suffix = checked_suffix(output, arguments)
    protect_inputs(arguments, [output])
    if arguments.grid or arguments.filmstrip:
        document, view, grid = load_grid(arguments)
        _draw(arguments, picture_order(arguments, suffix, document, view, grid), None)
        return
    run, view = load_run(arguments, fit_all=suffix in TEXTS)
    document = run.document
    drawing = Drawing(run, document, ViewSpec({}, view.step), strict=True)
    if suffix in PICTURES:
        _draw(arguments, picture_order(arguments, suffix, document, view, run), run)
    else:
        write_text(output, drawing, view)
    for sentence in filter(None, [*drawing.notes(), drawing.advice()]):
        note(sentence)


def write_text(output: Path, drawing: Drawing, view: View) -> None:
    """Whatever is not a picture: a document, a script or predictions."""
    document, suffix = drawing.document, output.suffix.lower()
    if suffix == ".csv" and document.dataset is not None and document.dataset.to_predict:
        files.write_atomically(output, new_predictions_csv(drawing))
        for sentence in unpredicted_notes(drawing):
            note(sentence)
    elif suffix in TEXTS:
        files.write_atomically(output, TEXTS[suffix](drawing))
    else:
        files.save(output, document, view)


def checked_suffix(output: Path, arguments: Namespace) -> str:
    suffix = output.suffix.lower()
    if suffix not in (*PICTURES, *TEXTS, files.SUFFIX):
        raise unknown("kind of output", suffix, (*PICTURES, *TEXTS, files.SUFFIX))
    animated = suffix == ".gif" or arguments.frames or arguments.sweep
    if (arguments.grid or arguments.filmstrip) and (animated or suffix not in PICTURES):
        raise InputError("A grid or filmstrip is one still picture. Save it as PNG, SVG or PDF.")
    if arguments.fps is not None and suffix != ".gif":
        raise InputError("--fps is the speed of a GIF. Leave it out, or write a .gif file.")
    return suffix


def load_run(arguments: Namespace, fit_all: bool, given: Input | None = None) -> tuple[Run, View]:
    """Finished, with the figure's style in its document."""
    document, view = load(arguments, fit_all, given=given)
    run = checked_run(document, arguments.step)
    if options := style_options(arguments):
        panel = _panel(arguments, document)
        run.document = with_style_options(document, panel, view, run, **options)
    return run, view


def load_grid(arguments: Namespace, given: Input | None = None) -> tuple[Document, View, TileGrid]:
    """Several ids in place of a demo are the grid's columns, however many a comparison holds."""
    asked: list[tuple[str, list[str] | list[Spec]]] = []
    for text in arguments.grid:
        name, equals, values = text.partition("=")
        if not equals:
            raise InputError(f"Write a grid as NAME=A,B,C, such as C=0.1,1,10, not “{text}”.")
        asked.append((name.strip(), split_values(values)))
    if arguments.filmstrip:
        asked.insert(0, (STEP, split_values(arguments.filmstrip)))
    first = Namespace(**vars(arguments))
    if "," in arguments.demo and not os.path.exists(arguments.demo):
        specs = [checked(Spec(name)) for name in split_values(arguments.demo)]
        asked.insert(bool(arguments.filmstrip), (DEMO, all_configured(specs, arguments.set)))
        first.demo, first.set = specs[0].demo, []

    def load_data(name: str) -> Input:
        if arguments.output:
            protect_inputs(Namespace(data=name, plugin=[]), [Path(arguments.output)])
        data = load(Namespace(**vars(first) | {"data": name}), fit_all=False)[0].input
        assert data is not None
        return data

    listed = dict(asked).get(DATA)
    if given is None and first.data is None and listed and CURRENT not in listed:
        first.data = listed[0]  # the options about a table are not meant for the demo's example
    document, view = load(first, fit_all=False, given=given)
    if options := style_options(arguments):
        ids = [
            model.demo if isinstance(model, Spec) else model.partition(":")[0].strip()
            for model in dict(asked).get(DEMO, [])
        ]
        panel = _panel(arguments, document)
        document = with_style_options(document, panel, view, beside=ids, **options)
    return document, view, make_grid(document, asked, view.step, load_data)


def _panel(arguments: Namespace, document: Document) -> str:
    """By default, what the window's Export offers first."""
    is_single = len(document.specs) == 1 and not (arguments.grid or arguments.filmstrip)
    return str(arguments.panel or (document.demo.exports if is_single else CANVAS))


def picture_order(
    arguments: Namespace, suffix: str, document: Document, view: View, content: Run | TileGrid
) -> PictureOrder:
    if arguments.size and arguments.width:
        raise InputError("A size already has a width. Give one of them.")
    width, height = parse_size(arguments.size) if arguments.size else (None, None)
    width = parse_length(arguments.width) if arguments.width else width
    grid = content if isinstance(content, TileGrid) else None
    shown = grid.tiles[0].document if grid else document
    return PictureOrder(
        document, view, suffix, _panel(arguments, document),
        Sizing(width, height, arguments.scale, arguments.dpi, arguments.type_size),
        arguments.theme, arguments.transparent,
        embedded=embeds_by_default(shown) if arguments.embed is None else arguments.embed,
        keeps_text=arguments.svg_text,
        frames=_frames(arguments, content, suffix == ".gif") if isinstance(content, Run) else None,
        fps=arguments.fps,
        grid=grid,
    )  # fmt: skip


def protect_from_frames(arguments: Namespace, order: PictureOrder, output: Path) -> None:
    if order.frames is not None and order.suffix != ".gif":
        protect_inputs(arguments, FrameFiles.of(output, len(order.frames)).replaced)


def _draw(arguments: Namespace, order: PictureOrder, run: Run | None) -> None:
    output = Path(arguments.output)
    protect_from_frames(arguments, order, output)
    from playground.ui.app import application
    from playground.ui.files.exporting import Export

    application(offscreen=True)
    shows_progress = sys.stderr.isatty() and order.parts > 1
    for done, _ in enumerate(Export(order, DirectDrawer(order.document, run)).write(output)):
        if shows_progress:
            print(f"\rDrawing {done % order.parts + 1} of {order.parts} ", end="", file=sys.stderr)
    if shows_progress:
        note("")


def _frames(arguments: Namespace, run: Run, gif: bool) -> list[Frame] | None:
    if arguments.sweep:
        name, _, ends = arguments.sweep.partition("=")
        first, colon, last = ends.partition(":")
        if not colon:
            raise InputError("Write a sweep as NAME=FIRST:LAST, such as C=0.1:100.")
        return sweep_frames(run.document, name.strip(), first, last, arguments.count)
    if not (gif or arguments.frames):
        return None
    frames = timeline_frames(len(run.history), arguments.count)
    if len(frames) < len(run.history):
        note(f"{len(frames):,} of the {len(run.history):,} steps are shown. --count sets how many.")
    return frames
