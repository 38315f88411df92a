"""How fast the picture follows the hand, in the real window. See docs/performance.md.

python tests/benchmarks/live.py [--demo ID]... [--points N]... [--json]
"""

import argparse
import json
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from time import perf_counter

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np

from playground.engine import Task

MOVES, DRAGS = 12, 6
CORNERS = ("x0", "y0", "x1", "y1")


class Probe:
    """Records each finished paint of the canvas, and the gaps in the event loop."""

    def __init__(self, window):
        from PySide6.QtCore import QEventLoop, Qt, QTimer

        self.controller, self.frames, self.stall = window.controller, [], 0.0
        self.loop, self.until = QEventLoop(), lambda: False
        self.canvas = window.stage.large[0]
        paint = self.canvas.paintEvent

        def painted(event):
            paint(event)
            controller = self.controller
            self.frames.append((perf_counter(), controller.drawn_revision, controller.figure))
            if self.until():
                self.loop.quit()

        self.canvas.paintEvent = painted
        self.beat = QTimer(interval=2, timerType=Qt.PreciseTimer)
        self.beat.timeout.connect(self.tick)

    def tick(self):
        now = perf_counter()
        self.stall, self.ticked = max(self.stall, now - self.ticked), now
        if self.until():
            self.loop.quit()

    def run_until(self, condition):
        self.until, self.ticked = condition, perf_counter()
        self.beat.start()
        self.loop.exec()
        self.beat.stop()

    def time(self, act, shows):
        """Seconds from `act` to the first painted frame of its document that `shows` accepts."""
        from PySide6.QtCore import QTimer

        began, hits = [], []

        def start():
            self.frames.clear()
            began.append(perf_counter())
            act()

        def arrived():
            revision = self.controller.revision
            hits[:] = [f for f in self.frames if began and f[1] == revision and shows(f[2])]
            return bool(hits)

        QTimer.singleShot(0, start)
        self.run_until(arrived)
        return hits[0][0] - began[0], hits[0][2]


def regions_of(figure):
    from playground.figure.marks import Regions

    return next(m for m in figure.panels["canvas"].marks if isinstance(m, Regions))


def agreement(document, figure):
    """The share of pixels on which a frame shows what the settled picture would."""
    from playground.figure.frame import Frame
    from playground.figure.regions import pixel_centers
    from playground.figure.viewport import grid_points
    from playground.runner.drawing import Sight, draw

    canvas, size = figure.panels["canvas"], (880, 530)
    window = (canvas.x.range[0], canvas.y.range[0], canvas.x.range[1], canvas.y.range[1])
    settled = draw(document, Sight({"canvas": size}, window=window))
    view = replace(Frame.of(canvas, size).view, **dict(zip(CORNERS, window, strict=True)))
    xy = grid_points(*pixel_centers(view, 1))
    return float(np.mean(regions_of(figure).class_at(xy) == regions_of(settled).class_at(xy)))


def benchmark_document(demo, points):
    from tests.support import document

    data = f"sine:n={points}" if demo.task is Task.REGRESS else f"moons:n={points},noise=0.25"
    return document(demo.id, data)


def contested_rows(document):
    """From the middle outward: that is where the classes meet and the fit is contested."""

    xy = document.dataset.positions()
    if document.task is Task.CLASSIFY:
        labels = document.dataset.labels.values
        target = (xy[labels == 0].mean(axis=0) + xy[labels == 1].mean(axis=0)) / 2
    else:
        target = np.median(xy, axis=0)
    return np.argsort(np.hypot(*(xy - target).T))


def point_that_matters(user):
    from playground.ui.render.hits import handle_at

    pixels = user.view().frame.to_pixels(user.data.positions())
    for index in contested_rows(user.document):
        if handle_at(user.view().plot, user.view().frame, *pixels[index]) is None:
            return pixels[index]
    raise RuntimeError("every point is under a handle")


def baseline(document):
    """scikit-learn refits and predicts a grid, and matplotlib draws it into an existing figure."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    from playground.figure.viewport import grid_points
    from tests.support import drawing

    seen = drawing(document)
    scene, view, kind = seen.scene, seen.view, document.demo.kind
    equivalent = document.demo.equivalent(scene)
    if equivalent is None or kind == "lab":
        return None
    X, y = np.array(scene.data.train.X), scene.data.train.y
    figure = Figure(figsize=(10, 8), dpi=100)
    canvas, axes = FigureCanvasAgg(figure), figure.add_subplot()
    xs, ys = np.linspace(view.x0, view.x1, 512), np.linspace(view.y0, view.y1, 512)
    image = axes.imshow(np.zeros((512, 512)), extent=(xs[0], xs[-1], ys[0], ys[-1]), origin="lower")
    (line,) = axes.plot([], [])
    dots = axes.scatter(*scene.data.train.xy.T, c=y)
    image.set_visible(False)
    times = []
    for _ in range(4):
        names = {"X": X, "y": y}
        exec(equivalent.code, names)
        model, began = names["model"], perf_counter()
        model.fit(X) if kind == "clusterer" else model.fit(X, y)
        if kind == "regressor":
            line.set_data(xs, model.predict(xs[:, None]))
        elif hasattr(model, "predict"):
            image.set(data=model.predict(grid_points(xs, ys)).reshape(512, 512), visible=True)
        else:
            dots.set_array(model.labels_)
        dots.set_offsets(scene.data.train.xy)
        canvas.draw()
        times.append(perf_counter() - began)
    return 1000 * float(np.median(times[1:]))


def measure(user, probe, demo, points):
    if not user.open(benchmark_document(demo, points)).view().plot.of_data:
        return None  # its canvas shows something other than the points
    probe.run_until(lambda: user.window.explanation.formula.ready)
    responses, settles, repaints, frames, probe.stall = [], [], [], [], 0.0
    for drag in range(DRAGS):
        start = point_that_matters(user)
        user.press(start)
        for move in range(1, MOVES + 1):
            angle = 2 * np.pi * drag / DRAGS
            at = start + 4 * move * np.array([np.cos(angle), np.sin(angle)])
            revision = user.controller.revision
            seconds, figure = probe.time(lambda at=at: user.move(at), lambda figure: True)
            assert user.controller.revision > revision and not figure.error, figure.error
            responses.append(seconds)
            frames.append((user.document, figure))
        final = probe.time(lambda at=at: user.release(at), lambda f: f.finished and not f.preview)
        settles.append(final[0])
        probe.run_until(lambda: user.controller.settled)
        # Between the drags, so that a change in the machine's speed affects both alike.
        for _ in range(10):
            began = perf_counter()
            probe.canvas.viewport().repaint()
            repaints.append(probe.frames[-1][0] - began)
    stall = probe.stall
    shares = None
    if demo.kind == "classifier":
        shares = [agreement(doc, figure) for doc, figure in frames[3::16]]
    return {
        "demo": demo.id,
        "points": points,
        "response_ms": 1000 * float(np.median(responses)),
        "response_p95_ms": 1000 * float(np.percentile(responses, 95)),
        "preview_agreement": shares and float(np.median(shares)),
        "settle_ms": 1000 * float(np.median(settles)),
        "repaint_ms": 1000 * float(np.median(repaints)),
        "stall_ms": 1000 * stall,
        "baseline_ms": baseline(user.document),
    }


def table_row(row):
    cells = [f"`{row['demo']}`", f"{row['points']:,}"]
    cells += [f"{row[name]:.1f}" for name in ("response_ms", "response_p95_ms", "repaint_ms")]
    cells.append(f"{row['response_ms'] / row['repaint_ms']:.1f}")
    cells.append(f"{row['preview_agreement']:.3f}" if row["preview_agreement"] else "–")
    cells += [f"{row[n]:.0f}" if row[n] else "–" for n in ("settle_ms", "stall_ms", "baseline_ms")]
    return f"| {' | '.join(cells)} |"


def main():
    from playground.demos.catalog import DEMOS

    canvas_demos = [name for name, demo in DEMOS.items() if demo.task is not Task.OTHER]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--demo", action="append", choices=canvas_demos, metavar="ID")
    parser.add_argument("--points", action="append", type=int)
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()

    from playground.cli.main import has_display
    from playground.document.state import View
    from playground.ui.app import application
    from playground.ui.window import Window
    from tests.driver import User
    from tests.support import document

    app = application(offscreen=not has_display())
    print(f"Platform: {app.platformName()}", file=sys.stderr)
    window = Window(document("svm"), View())
    probe = Probe(window)
    window.resize(1440, 900)
    window.show()
    user, rows = User(window), []
    if not arguments.json:
        names = [
            "Demo",
            "Points",
            "Response",
            "95th",
            "Repaint",
            "Ratio",
            "Agreement",
            "Settle",
            "Stall",
            "Baseline",
        ]
        print(f"| {' | '.join(names)} |\n|{'---|' * len(names)}")
    for points in arguments.points or [200]:
        for name in arguments.demo or canvas_demos:
            if row := measure(user, probe, DEMOS[name], points):
                rows.append(row)
                if not arguments.json:
                    print(table_row(row), flush=True)
    if arguments.json:
        print(json.dumps(rows, indent=1))
    window.controller.link.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["PLAYGROUND_HOME"] = home
        main()
