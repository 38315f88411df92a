"""How well and how fast the networks learn, as a Markdown table.

    python tests/benchmarks/networks.py [accuracy] [speed] [cnn] [history]

Times are CPU times on one thread. It exits with 1 if a target is missed.
"""

import os
import sys
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import tracemalloc
import warnings
from time import process_time

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from playground.data.recipe import Recipe
from playground.data.truth import truth_of
from playground.demos.neural.cnn import digits
from playground.engine import NeuralNetwork
from playground.engine.neural.strokes import as_digit
from playground.runner.drawing import finished_run
from playground.runner.history import BUDGET
from tests import handwriting
from tests.support import document

SPIRALS = {"layers": "16,16", "penalty": 1e-4}


def last_model(doc):
    run = finished_run(doc)
    return run.history[len(run.history) - 1]


def accuracy():
    for shape in ("moons", "rings", "xor", "spirals"):
        settings, truth, gaps = (
            SPIRALS if shape == "spirals" else {},
            truth_of(Recipe.of(shape)),
            [],
        )
        for seed in range(10):
            model = last_model(document("neural-network", shape, seed, **settings))
            X, y = truth.sample(5000, np.random.default_rng([seed, 5000]))
            bayes = np.mean(truth.posterior(X).argmax(axis=1) == y)
            gaps.append(100 * (bayes - np.mean(model.predict(X) == y)))
        near = sum(gap <= 3 for gap in gaps)
        how = ", ".join(f"{name}={value}" for name, value in settings.items()) or "defaults"
        found = f"{near} of 10; median gap {np.median(gaps):.1f}, worst {max(gaps):.1f}"
        yield f"Seeds within 3 points of Bayes: {shape}, {how}", found, "9 of 10", near >= 9


def seconds(fit, X, y):
    began = process_time()
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fit(X, y)
    return process_time() - began


def speed():
    for points, layers, activation, batch, epochs in (
        (200, (8, 8), "tanh", 32, 100),
        (200, (8, 8), "tanh", 200, 200),
        (2000, (16, 16), "relu", 32, 10),
        (2000, (8, 8), "sigmoid", 200, 30),
        (5000, (64, 64), "relu", 200, 5),
    ):
        X, y = truth_of(Recipe.of("moons")).sample(points, np.random.default_rng(0))
        ours = NeuralNetwork(
            layers=layers, activation=activation, batch_size=batch, epochs=epochs, patience=None
        )
        theirs = MLPClassifier(
            layers, activation.replace("sigmoid", "logistic"), batch_size=batch, max_iter=epochs,
            learning_rate_init=ours.learning_rate, n_iter_no_change=epochs, random_state=0,
        )  # fmt: skip
        times = [[seconds(each.fit, X, y) for each in (ours, theirs)] for _ in range(5)]
        own, other = 1000 * np.median(times, axis=0) / epochs
        what = f"An epoch: {points:,} points, {layers} {activation}, batches of {batch}"
        yield what, f"{own:.2f} ms", f"MLPClassifier’s {other:.2f} ms", own <= other


def cnn():
    drawn = [(d, each) for d, styles in handwriting.DIGITS.items() for each in styles]
    images = [as_digit(handwriting.rows(strokes)) for _, strokes in drawn]
    scores, times, read = [], [], []
    for seed in range(5):
        X, y = digits(seed)[1]
        began = process_time()
        model = last_model(document("cnn", seed=seed))
        times.append(process_time() - began)
        scores.append(np.mean(model.predict(X) == y))
        read.append(np.sum(model.predict(images) == [digit for digit, _ in drawn]))
    found = f"{min(scores):.1%} to {max(scores):.1%}"
    yield "cnn on the held-out 30%, 5 seeds", found, "97%", min(scores) >= 0.97
    yield "cnn, training", f"{np.median(times):.1f} s", "5 s", np.median(times) <= 5
    found = f"{min(read)} to {max(read)} of {len(drawn)}"
    yield "cnn on scripted pen paths, 5 seeds", found, "18 of 20", min(read) >= 18


def history():
    for layers in ("8,8", "64,64"):
        doc = document("neural-network", "moons:n=32", layers=layers, epochs=10_000, patience=None)
        tracemalloc.start()
        steps = len(finished_run(doc).history)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        what = f"Peak memory over {steps - 1:,} epochs, layers {layers}"
        met = steps > 10_000 and peak <= BUDGET
        yield what, f"{peak / 2**20:.1f} MiB", f"{BUDGET / 2**20:.0f} MiB", met


def main(names):
    parts = {part.__name__: part for part in (accuracy, speed, cnn, history)}
    if not set(names) <= set(parts):
        sys.exit(__doc__)
    print("| Measurement | Result | Target | Met |\n|---|---|---|---|")
    missed = False
    for name in names or parts:
        for what, found, target, met in parts[name]():
            print(f"| {what} | {found} | {target} | {'yes' if met else 'NO'} |", flush=True)
            missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
