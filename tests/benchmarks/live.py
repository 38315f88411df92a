"""How fast the picture follows the hand, in the real window. See docs/performance.md.

python tests/benchmarks/live.py [--demo ID]... [--points N]... [--gesture NAME] [--json]
"""

import argparse
import gc
import json
import os
import sys
import tempfile
from collections import defaultdict, deque
from functools import partial
from pathlib import Path
from time import perf_counter

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np

from playground.engine import Task
from tests.benchmarks.yardsticks import baseline, compared_repaints

MOVES, DRAGS = 12, 6
SWEEP_MOVES, SWEEP_MS = 100, 8  # 125 a second, as a mouse sends them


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
        self.panel_frames = defaultdict(partial(deque, maxlen=2 * SWEEP_MOVES))
        for view in (*window.stage.large[1:], *window.stage.small):
            view.paintEvent = partial(self.panel_painted, view, view.paintEvent)
        self.controller.panels_changed.connect(self.panels_came)
        self.beat = QTimer(interval=2, timerType=Qt.PreciseTimer)
        self.beat.timeout.connect(self.tick)

    def panel_painted(self, view, paint, event):
        paint(event)
        frames = self.panel_frames[view.key]
        if not frames or frames[-1][1] is not view.panel:
            frames.append((perf_counter(), view.panel))

    def panels_came(self, keys):
        """A refitted panel that equals the one on show is a frame that needs no painting."""
        for key in keys:
            frames = self.panel_frames[key]
            if frames and frames[-1][1] is self.controller.panels[key]:
                frames.append((perf_counter(), frames[-1][1]))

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


def agreement(drags):
    """Of the pixels that the drags changed, the share that their last previews had right.

    A drag is its documents before and after, that preview, and the canvas's size.
    """
    from playground.figure.frame import PlotFrame
    from playground.figure.regions import pixel_centers
    from playground.figure.viewport import grid_points
    from playground.runner.background import draw
    from playground.runner.drawing import ViewSpec

    changed = right = 0
    for before, after, preview, size in drags:
        canvas = preview.panels["canvas"]
        view_spec = ViewSpec({"canvas": size}, window=canvas.window)
        xy = grid_points(*pixel_centers(PlotFrame.of(canvas, size).view, 1))
        old, new = (regions_of(draw(each, view_spec)).class_at(xy) for each in (before, after))
        changed += np.count_nonzero(old != new)
        right += np.count_nonzero((old != new) & (regions_of(preview).class_at(xy) == new))
    return right / changed if changed else None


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
    from playground.ui.plots.hits import handle_at

    pixels = user.view().frame.to_pixels(user.data.positions())
    for index in contested_rows(user.document):
        if handle_at(user.view().plot, user.view().frame, *pixels[index]) is None:
            return pixels[index]
    raise RuntimeError("every point is under a handle")


def drag(user, turn):
    """Each gesture gives its moves, and last its release."""
    start, angle = point_that_matters(user), 2 * np.pi * turn / DRAGS
    user.press(start)
    for move in range(1, MOVES + 1):
        at = start + 4 * move * np.array([np.cos(angle), np.sin(angle)])
        yield partial(user.move, at)
    yield partial(user.release, at)


def slide(slider, notches):
    """Through these notches, as far as the slider is wide enough to reach them."""
    from PySide6.QtCore import QEvent

    from playground.ui.sidebar.controls import KNOB
    from tests.driver import LEFT, NONE, mouse

    def at(notch):
        return KNOB / 2 + (slider.width() - KNOB) * notch / slider.maximum(), 8

    mouse(slider, QEvent.MouseButtonPress, at(slider.value()), LEFT, LEFT)
    for notch in np.clip(notches, 0, slider.maximum()):
        if notch != slider.value():
            yield partial(mouse, slider, QEvent.MouseMove, at(notch), NONE, LEFT)
    yield partial(mouse, slider, QEvent.MouseButtonRelease, at(slider.value()), LEFT)


def slider(user, turn):
    """The first one of the demo's own, a little way either side of its default."""
    controls = user.window.settings.form.controls.values()
    found = [c.slider for c in controls if hasattr(c, "slider") and c.slider.isVisible()]
    if found:
        return slide(
            found[0], found[0].value() + np.array([1, 2, 3, 2, 1, 0, -1, -2, -3, -2, -1, 0])
        )
    return None


def scrub(user, turn):
    if user.controller.steps > 1:
        notches = np.linspace(user.controller.steps - 1, 0, MOVES // 2 + 1).astype(int)
        return slide(user.window.stage.timeline.slider, [*notches[1:], *notches[-2::-1]])
    return None


GESTURES = {"drag": drag, "slider": slider, "scrub": scrub}


def sweep(user, probe):
    """Refitted frames a second, of the canvas and of its slowest quick panel, in a drag that
    does not wait for them."""
    from PySide6.QtCore import Qt, QTimer

    start, moves = point_that_matters(user), []

    def move():
        angle = 2 * np.pi * len(moves) / SWEEP_MOVES
        moves.append(start + 40 * np.array([np.cos(angle) - 1, np.sin(angle)]))
        user.move(moves[-1])

    user.press(start)
    hand = QTimer(interval=SWEEP_MS, timerType=Qt.PreciseTimer)
    hand.timeout.connect(move)
    probe.frames.clear()
    began, unmoved = perf_counter(), user.controller.revision
    hand.start()
    probe.run_until(lambda: len(moves) >= SWEEP_MOVES)
    hand.stop()
    seconds = perf_counter() - began
    canvas = len({revision for _, revision, _ in probe.frames if revision > unmoved})
    infos = user.window.stage.arrangement.panels
    panels = [
        sum(at > began for at, _ in probe.panel_frames[key])
        for key in user.window.stage.views
        if key in infos and infos[key].live and not infos[key].slow
    ]
    user.release(moves[-1])
    probe.run_until(lambda: user.controller.settled)
    return canvas / seconds, min(panels) / seconds if panels else None


def measure(user, probe, demo, points, gesture):
    if not user.open(benchmark_document(demo, points)).view().plot.of_data:
        return None  # its canvas shows something other than the points
    probe.run_until(lambda: user.window.explanation.formula.ready)
    responses, settles, repaints, drags, probe.stall = [], [], [], [], 0.0
    for turn in range(DRAGS):
        acts, start = GESTURES[gesture](user, turn), user.document
        if acts is None:
            return None
        for act in acts:
            before = user.figure
            if act.func == user.release or "Release" in str(act.args):
                drags.append((start, user.document, before, user.view().pixels))
                settles.append(probe.time(act, partial(is_final, before))[0])
                continue
            seconds, figure = probe.time(act, partial(answers, user.controller, before))
            assert not figure.error, figure.error
            responses.append(seconds)
        probe.run_until(lambda: user.controller.settled)
        # Between the drags, so that a change in the machine's speed affects both alike.
        for _ in range(10):
            began = perf_counter()
            probe.canvas.viewport().repaint()
            repaints.append(probe.frames[-1][0] - began)
    plain = np.median(repaints) / compared_repaints(probe.canvas)
    dragged = gesture == "drag"
    frames, panel_frames = sweep(user, probe) if dragged else (None, None)
    baseline_ms = baseline(user.document) if dragged else None
    gc.freeze()  # or the window would stall on the objects that the baseline has imported
    return {
        "demo": demo.id,
        "points": points,
        "response_ms": 1000 * float(np.median(responses)),
        "response_p95_ms": 1000 * float(np.percentile(responses, 95)),
        "settle_ms": 1000 * float(np.median(settles)),
        "repaint_ms": 1000 * float(np.median(repaints)),
        "plain_ms": 1000 * float(plain),
        "stall_ms": 1000 * probe.stall,
        "frames_per_second": frames,
        "panel_frames_per_second": panel_frames,
        "preview_agreement": agreement(drags) if dragged and demo.kind == "classifier" else None,
        "baseline_ms": baseline_ms,
    }


def is_final(before, figure):
    return figure is not before and figure.finished and not figure.preview


def answers(controller, before, figure):
    step = controller.view.step
    return figure is not before and (step is None or figure.step == step)


COLUMNS = {
    "Response": ("response_ms", ".1f"),
    "95th": ("response_p95_ms", ".1f"),
    "Repaint": ("repaint_ms", ".1f"),
    "Plain": ("plain_ms", ".1f"),
    "Agreement": ("preview_agreement", ".2f"),
    "Settle": ("settle_ms", ".0f"),
    "Stall": ("stall_ms", ".0f"),
    "Baseline": ("baseline_ms", ".0f"),
    "Frames": ("frames_per_second", ".0f"),
    "Panels": ("panel_frames_per_second", ".0f"),
}
# Each with whether more is better.
RATIOS = (
    ("response_ms", "plain_ms", False),
    ("baseline_ms", "settle_ms", True),
    ("stall_ms", "plain_ms", False),
    ("panel_frames_per_second", "frames_per_second", True),
    ("repaint_ms", "plain_ms", False),
)


def table_row(row):
    cells = ["–" if row[key] is None else format(row[key], how) for key, how in COLUMNS.values()]
    return f"| `{row['demo']}` | {row['points']:,} | {' | '.join(cells)} |"


def summary(rows):
    """Each ratio's geometric mean, and its three worst demos."""
    for top, bottom, more_is_better in RATIOS:
        for points in sorted({row["points"] for row in rows}):
            own = [row for row in rows if row["points"] == points and row[top] is not None]
            ratios = {row["demo"]: row[top] / row[bottom] for row in own}
            if ratios:
                mean = np.prod([*ratios.values()]) ** (1 / len(ratios))
                worst = sorted(ratios, key=ratios.get, reverse=not more_is_better)[:3]
                listed = ", ".join(f"{demo} {ratios[demo]:.2f}" for demo in worst)
                name = f"{top} ÷ {bottom}".replace("_ms", "").replace("_per_second", "")
                yield f"{name} at {points:,}: mean {mean:.2f}; worst {listed}"


def opened():
    """The real window at 1440 × 900, its user and its probe."""
    from playground.cli.main import has_display
    from playground.document.state import View
    from playground.ui.app import application
    from playground.ui.window.window import Window
    from tests.driver import User
    from tests.support import document

    app = application(offscreen=not has_display())
    window = Window(document("svm"), View())
    probe = Probe(window)
    window.resize(1440, 900)
    window.show()
    gc.freeze()  # as the command does
    print(f"Platform: {app.platformName()} at {window.devicePixelRatio():g}×", file=sys.stderr)
    return User(window), probe


def main():
    from playground.demos.catalog import DEMOS

    canvas_demos = [name for name, demo in DEMOS.items() if demo.task is not Task.OTHER]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--demo", action="append", choices=canvas_demos, metavar="ID")
    parser.add_argument("--points", action="append", type=int)
    parser.add_argument("--gesture", choices=GESTURES, default="drag")
    parser.add_argument("--json", action="store_true")
    arguments, (user, probe), rows = parser.parse_args(), opened(), []
    if not arguments.json:
        print(f"| Demo | Points | {' | '.join(COLUMNS)} |\n|{'---|' * (2 + len(COLUMNS))}")
    for points in arguments.points or [200, 2000]:
        for name in arguments.demo or [n for n in canvas_demos if DEMOS[n].kind != "lab"]:
            if row := measure(user, probe, DEMOS[name], points, arguments.gesture):
                rows.append(row)
                if not arguments.json:
                    print(table_row(row), flush=True)
    if arguments.json:
        print(json.dumps(rows, indent=1))
    print(*summary(rows), sep="\n", file=sys.stderr)
    user.window.files.close()
    user.controller.link.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["PLAYGROUND_HOME"] = home
        main()
