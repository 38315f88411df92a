"""Fit and predict on real tables' shapes against scikit-learn, in CPU time on one thread.

python tests/benchmarks/tables.py [--case NAME]... [--shape SHAPE]... [--growth] [--profile]

A NAME chooses every case that begins with it. It fails if an answer is wrong or a target is missed.
"""

import argparse
import cProfile
import os
import pstats
import signal
import sys
import tracemalloc
import warnings
from pathlib import Path
from time import process_time

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np

from playground.engine import InputError
from tests.benchmarks.table_cases import CASES, N_LOG_N, SHAPES, make_table

LEAST_SECONDS = 0.1  # anything quicker counts as this
LEAST_BYTES = 1e6
TIME_LIMIT = 10  # seconds, for one side of one case
MOST_MEAN = 1.2
MOST_WORST = 4
MOST_TIME_GROWTH = 15
MOST_MEMORY_GROWTH = 12
METHODS = {1: "linear", N_LOG_N: "N log N", 2: "quadratic", 3: "cubic"}


def out_of_time(*_):
    raise TimeoutError(f"it passed the limit of {TIME_LIMIT} s")


def timed(case, table, ours):
    """The seconds and the answer. A short run is made twice, since the first may import code."""
    times = []
    while len(times) < 2 and (not times or LEAST_SECONDS < times[0] < 0.5):
        signal.setitimer(signal.ITIMER_PROF, TIME_LIMIT)
        began = process_time()
        try:
            answer = case.answer(table, ours)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        times.append(process_time() - began)
    return min(times), answer


def reference(name, shape, table):
    return timed(CASES[name], table, ours=False)


def most_rows(case, table):
    algorithm = case.algorithm(table) if callable(case.algorithm) else case.algorithm
    return algorithm.max_points or np.inf


def why_left_out(case, shape, table):
    if len(table.X) > most_rows(case, table):
        return f"our cap is {most_rows(case, table):,} points"
    return dict(case.left_out).get(shape)


def compare(names, shapes):
    ratios = {}
    failures = []
    print(f"{'case':<22}{'shape':<9}{'ours':>7}{'theirs':>8}{'ratio':>7}  fault")
    for shape in shapes:
        table = make_table(shape)
        for name in names:
            case = CASES[name]
            label = f"{name:<22}{shape:<9}"
            if why := why_left_out(case, shape, table):
                print(f"{label}left out: {why}")
                continue
            try:
                ours, answer = timed(case, table, ours=True)
                theirs, wanted = reference(name, shape, table)
            except (InputError, TimeoutError) as error:
                failures.append(label)
                print(f"{label}FAILED: {error}", flush=True)
                continue
            ratios[label] = max(ours, LEAST_SECONDS) / max(theirs, LEAST_SECONDS)
            fault, most = case.check(answer, wanted, table)
            verdict = "" if fault <= most else f"  WRONG: the most is {most:g}"
            failures += [label] * bool(verdict)
            cells = f"{ours:7.2f}{theirs:8.2f}{ratios[label]:7.2f}  {fault:.1e}"
            print(label + cells + verdict, flush=True)
    mean = np.exp(np.mean(np.log(list(ratios.values()) or [1])))
    print(f"\nGeometric mean of {len(ratios)} ratios: {mean:.2f} (target {MOST_MEAN})")
    print(f"The worst (target {MOST_WORST}):")
    for label in sorted(ratios, key=ratios.get, reverse=True)[:8]:
        print(f"  {label}{ratios[label]:5.2f}")
    print(f"Wrong or failed: {len(failures)}", *failures, sep="\n  ")
    return not failures and mean <= MOST_MEAN and max(ratios.values(), default=0) <= MOST_WORST


def costs(case, table):
    """The seconds and the peak of allocated bytes, in separate runs, as tracing is slow."""
    seconds, _ = timed(case, table, ours=True)
    tracemalloc.start()
    case.answer(table, ours=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([max(seconds, LEAST_SECONDS), max(peak, LEAST_BYTES)])


def growth(names):
    """From a tenth of the long table to all of it, or to as much as the cap or the time allows."""
    missed = []
    print(f"{'case':<22}{'rows':>7}{'seconds':>9}{'× time':>8}{'MB':>7}{'× memory':>10}  method")
    for name in names:
        case = CASES[name]
        rows = min(SHAPES["long"][0], most_rows(case, make_table("long", 100)))
        if case.left_out and rows <= SHAPES["plain"][0]:
            rows = 1000
        small, large = (costs(case, make_table("long", count)) for count in (rows // 10, rows))
        times, memory = large / small
        met = times <= MOST_TIME_GROWTH * 10 ** (case.power - 1)
        met &= memory <= MOST_MEMORY_GROWTH * (10 if case.power >= 2 else 1)
        missed += [name] * (not met)
        method = METHODS[case.power] + "  MISSED" * (not met)
        cells = f"{large[0]:9.2f}{times:8.1f}{large[1] / 1e6:7.0f}{memory:10.1f}"
        print(f"{name:<22}{rows:7,}{cells}  {method}", flush=True)
    print(f"\nMissed: {len(missed)}", *missed)
    return not missed


def profile(names, shapes):
    profiler = cProfile.Profile()
    for shape in shapes:
        for name in names:
            profiler.runcall(CASES[name].answer, make_table(shape), ours=True)
    pstats.Stats(profiler).strip_dirs().sort_stats("tottime").print_stats(12)
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", metavar="NAME")
    parser.add_argument("--shape", action="append", choices=SHAPES)
    parser.add_argument("--growth", action="store_true", help="our cost for ten times the rows")
    parser.add_argument("--profile", action="store_true", help="where our time goes")
    arguments = parser.parse_args()
    names = [name for name in CASES if name.startswith(tuple(arguments.case or [""]))]
    if not names:
        parser.error(f"The cases are: {', '.join(CASES)}")
    warnings.filterwarnings("ignore", module="sklearn")  # some runs are cut short on both sides
    signal.signal(signal.SIGPROF, out_of_time)
    if arguments.growth:
        return int(not growth(names))
    return int(not (profile if arguments.profile else compare)(names, arguments.shape or SHAPES))


if __name__ == "__main__":
    sys.exit(main())
