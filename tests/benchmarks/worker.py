"""The worker's share of a drag, in CPU time and without a window. See docs/performance.md.

python tests/benchmarks/worker.py [--demo ID]... [--points N]... [--profile move|settle|panels]
"""

import argparse
import cProfile
import os
import pickle
import pstats
import sys
from dataclasses import replace
from pathlib import Path
from time import process_time

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np

from playground.data.editing import move_points
from playground.demos.catalog import DEMOS
from playground.document.state import View
from playground.runner.drawing import Drawing, ViewSpec, finished_run
from playground.runner.layout import Layout
from playground.runner.process import keep_freed_memory
from playground.runner.run import Run
from tests.benchmarks.live import agreement, benchmark_document, contested_rows
from tests.benchmarks.yardsticks import baseline


def measure(demo, points, profiled, profile):
    start = benchmark_document(demo, points)
    layout = Layout.of(start, View())
    sizes = dict.fromkeys(layout.small, (280, 200))
    sizes |= dict.fromkeys(layout.large, (880 // len(layout.large), 530))
    times = {"move": [], "settle": [], "panels": []}

    def timed(name, work, *arguments):
        began = process_time()
        found = profile.runcall(work, *arguments) if name == profiled else work(*arguments)
        times[name].append(1000 * (process_time() - began))
        return found

    def draw(run, document, gesture):
        run = Run.following(run, document, gesture)
        run.advance(run.time_slice if gesture else np.inf)
        drawing = Drawing(run, document, view_spec, preview=gesture, strict=True)
        figure = drawing.figure()
        pickle.dumps(figure, protocol=5)
        return drawing, figure

    def panels(drawing):
        return [drawing.panel(key) for key in drawing.keys(False) if drawing.infos[key].live]

    run, drags = finished_run(start), []
    view_spec = ViewSpec(sizes, window=Drawing(run, start, ViewSpec(sizes), strict=True).window)
    for turn in range(3):
        ids, step = start.dataset.ids[contested_rows(start)[:1]], np.sin([2 * turn, 2 * turn + 1.6])
        for move in range(1, 9):
            document = replace(start, input=move_points(start.dataset, ids, 0.03 * move * step))
            drawing, figure = timed("move", draw, run, document, True)
            run = drawing.run
        timed("panels", panels, drawing)
        drags.append((start, document, figure, sizes["canvas"]))
        run, start = timed("settle", draw, run, document, False)[0].run, document
    share = agreement(drags) if demo.kind == "classifier" else None
    return [*map(np.median, times.values()), np.nan if share is None else share], start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--demo", action="append", choices=DEMOS, metavar="ID")
    parser.add_argument("--points", action="append", type=int)
    parser.add_argument("--profile", choices=("move", "settle", "panels"))
    parser.add_argument("--baseline", action="store_true")
    keep_freed_memory()
    arguments, profile = parser.parse_args(), cProfile.Profile()
    print(f"{'demo':<22}{'points':>8}    move  settle  panels   agree  baseline")
    for points in arguments.points or [200, 2000]:
        for name in arguments.demo or [name for name, demo in DEMOS.items() if demo.kind != "lab"]:
            (*times, share), document = measure(DEMOS[name], points, arguments.profile, profile)
            other = baseline(document) if arguments.baseline else None
            cells = "".join(f"{each:8.1f}" for each in times)
            print(f"{name:<22}{points:8,}{cells}{share:8.3f}{other or np.nan:10.0f}", flush=True)
    if arguments.profile:
        pstats.Stats(profile).strip_dirs().sort_stats("cumulative").print_stats(45)


if __name__ == "__main__":
    main()
