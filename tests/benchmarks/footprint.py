"""Start-up time, memory and idle CPU, on Linux. See docs/performance.md.

python tests/benchmarks/footprint.py [--growth]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

EMPTY = """
import pyqtgraph as pg
class Plot(pg.PlotWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        print("painted", flush=True)
app, plot = pg.mkQApp(), Plot()
plot.show()
app.exec()
"""
OURS = """
from playground.cli import main
dispatch = main._dispatch
def watched(argv):
    from playground.ui.canvas.panel_view import PanelView
    paint = PanelView.paintEvent
    def painted(view, event):
        paint(view, event)
        if view.plot.of_data and view.controller.figure.steps:
            print("painted", flush=True)
    PanelView.paintEvent = painted
    dispatch(argv)
main._dispatch = watched
main.main([])
"""


def family(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [pid, *(each for child in children for each in family(int(child)))]


def megabytes(pid, measure="Rss"):
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return (
        next(int(line.split()[1]) for line in lines if line.startswith(f"{measure}:")) * 1024 / 1e6
    )


def cpu_ms(pid):
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e6


def started(code):
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-c", code], cwd=ROOT, stdout=subprocess.PIPE)
    assert process.stdout.readline(), "it never painted"
    return process, time.perf_counter() - began


def start_up():
    # The first start of each is not counted. It writes the bytecode that an install comes with.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    times = {EMPTY: [], OURS: []}
    for _ in range(22):
        for code, found in times.items():
            process, seconds = started(code)
            found.append(seconds)
            process.kill()
            process.wait()
            time.sleep(0.3)
    empty, ours = (median(found[1:]) for found in times.values())
    print(f"First picture: {ours:.2f} s, against {empty:.2f} s: {ours / empty:.2f}×")
    process = started(OURS)[0]
    time.sleep(6)
    pids = family(process.pid)
    for measure in ("Rss", "Pss"):
        sizes = [megabytes(pid, measure) for pid in pids]
        print(f"{measure}: {sum(sizes):.0f} MB ({' + '.join(f'{size:.0f}' for size in sizes)})")
    before = sum(map(cpu_ms, pids))
    time.sleep(10)
    print(f"Idle: {sum(map(cpu_ms, pids)) - before:.1f} ms of CPU in 10 s")
    process.kill()


def growth():
    """Undo keeps 1,000 steps and caches fill, so the first rounds may grow. The rest must not."""
    import numpy as np

    from playground.demos.catalog import DEMOS
    from playground.document.changes import choose_demo
    from tests.benchmarks.live import opened

    user, names = opened()[0], list(DEMOS)
    user.view().__dict__.pop("paintEvent")  # the probe would keep every frame
    pids, rng = (os.getpid(), user.controller.link.process.pid), np.random.default_rng(0)
    print("| Edits | Changes of demo | Window, MB | Worker, MB |\n|---|---|---|---|")
    user.open("logistic", "moons")
    for turn in range(10):
        for index in range(50 * turn, 50 * turn + 50):
            user.controller.change(lambda d, i=index: choose_demo(d, names[i % len(names)]))
            user.settle()
        user.controller.change(lambda d: choose_demo(d, "logistic"))
        for _ in range(1000):
            place = user.settle().at(*user.data.positions()[rng.integers(len(user.data))])
            user.drag(place, place + rng.uniform(-3, 3, 2), moves=1)
        sizes = " | ".join(f"{megabytes(pid):.0f}" for pid in pids)
        print(f"| {1000 * (turn + 1):,} | {50 * (turn + 1)} | {sizes} |", flush=True)
    user.window.files.close()
    user.controller.link.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["PLAYGROUND_HOME"] = home
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
        growth() if "--growth" in sys.argv else start_up()
