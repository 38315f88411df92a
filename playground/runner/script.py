"""A fit as a short Python script with its data.

The user's text reaches a script only through `repr`, never a comment or a docstring.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import fields, replace
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np

import playground.engine
from playground.demos.core.demo import AnyDemo
from playground.demos.core.kinds.decision import ClassifierOptions, decision
from playground.demos.core.problem import Problem
from playground.demos.core.scene import AnyScene
from playground.demos.plugins.demo import loaded
from playground.document import files
from playground.document.comparing import alone
from playground.document.sharing import shareable
from playground.document.state import Document, View
from playground.engine.base import Algorithm, Array, Task
from playground.runner.drawing import Drawing
from playground.runner.report import plain

THROUGH_THE_COMMAND = """\
import json
import subprocess
import sys
import tempfile
from pathlib import Path

# This run has steps made by hand, or inputs that the engine alone does not take, so the
# script hands the whole document to the command line.
DOCUMENT = {document}

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "run.playground")
    path.write_text(DOCUMENT)
    command = [sys.executable, "-P", "-m", "playground", "run", str(path), "--json"{plugins}]
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

predictions = result["predictions"]["train"]
print(result["caption"])
"""
WHAT_WAS_LEARNED = """\
print(model)
for name, value in vars(model).items():
    if name.endswith("_") and not name.startswith(("_", "X")):
        print(f"{name}: {value}")"""
PACKAGES = {"numpy": "numpy", "scipy": "scipy", "sklearn": "scikit-learn"}  # by their module
NEEDS_PLAYGROUND = """\
It needs ML Playground. Run it with the Python that has it installed, which in a checkout is
.venv/bin/python (on Windows, .venv/Scripts/python)."""


class NotLiteral(Exception):
    pass


class _Called(Exception):
    """Carries the arguments with which a demo called its algorithm."""


def script(drawing: Drawing) -> bytes:
    if drawing.error:
        raise drawing.error
    scene, run = drawing.scene, drawing.run
    document = replace(shareable(alone(drawing.document)), pins=(), guess=None)
    try:
        if scene.fit.interventions or drawing.document.plugins:
            raise NotLiteral
        body = "\n\n".join(filter(None, _parts(run.demo, scene, document))) + "\n"
        needs = _needs(body)
    except NotLiteral:
        text = files.dumps(document, View(step=None if scene.at_end else scene.step))
        lines = "".join(f"    {text[i : i + 90]!r}\n" for i in range(0, len(text), 90))
        used = [Path(plugin.file).name for plugin in loaded() if plugin.id in document.plugins]
        plugins = "".join(f", '--plugin', Path(__file__).with_name({name!r})" for name in used)
        needs = NEEDS_PLAYGROUND + "\nKeep your algorithm's file beside it." * bool(used)
        body = THROUGH_THE_COMMAND.format(document=f"(\n{lines})", plugins=plugins)
    title = "Your own algorithm" if drawing.document.plugins else run.demo.title
    return f'"""{title}, exported from ML Playground.\n\n{needs}\n"""\n\n{body}'.encode()


def _needs(body: str) -> str:
    """What must be installed for this code to run."""
    modules = set(re.findall(r"^(?:from|import) (\w+)", body, re.MULTILINE))
    if "playground" in modules:
        return NEEDS_PLAYGROUND
    packages = " ".join(package for module, package in PACKAGES.items() if module in modules)
    return f"To install what it needs: python -m pip install {packages}"


def _parts(demo: AnyDemo, scene: AnyScene, shared: Document) -> Iterator[str]:
    problem, is_usual = (
        scene.fit.problem,
        scene.at_end and scene.options(ClassifierOptions).threshold is None,
    )
    predicts = problem is not None and demo.kind != "lab"
    equivalent = demo.equivalent(scene) if is_usual and problem is not None else None
    imports = {"import numpy as np"}
    if equivalent and problem:
        lines = equivalent.code.strip().splitlines()
        imports |= {line for line in lines if line.startswith(("from ", "import "))}
        supervised = problem.task in (Task.CLASSIFY, Task.REGRESS)
        fit = [line for line in lines if line not in imports]
        fit.append("model.fit(X, y)" if supervised else "model.fit(X)")
        if not equivalent.exact:
            fit.insert(
                0, "# scikit-learn draws its own random numbers and breaks ties its own way."
            )
        labels = "model.predict(X) if hasattr(model, 'predict') else model.labels_"
    else:
        fit, labels = _engine_fit(demo, scene, imports), "model.labels"
    yield "\n".join(sorted(imports, key=lambda line: (line.startswith("from"), line)))
    if problem and shared.dataset is not None:
        yield from _data(Problem(shared.dataset, scene.algorithm))
    yield "\n".join(fit).strip()
    if problem and predicts and (equivalent or scene.predictor is scene.model):
        yield _predictions(scene, problem, labels)
    elif predicts:
        raise NotLiteral
    else:
        yield WHAT_WAS_LEARNED if equivalent else _results(demo, scene)


def _results(demo: AnyDemo, scene: AnyScene) -> str:
    """A lab prints those results of its report that its model holds."""
    lines = [
        f'print("{name}:", model.{name})'
        for name, value in demo.report(scene).items()
        if hasattr(scene.model, name) and plain(getattr(scene.model, name)) == plain(value)
    ]
    return "\n".join(lines) or "print(model)"


def _engine_fit(demo: AnyDemo, scene: AnyScene, imports: set[str]) -> list[str]:
    """The call that the demo makes, found by letting it make it."""
    algorithm, problem = scene.algorithm, scene.fit.problem

    def steps(self: Any, *given: Any, **named: Any) -> None:
        raise _Called(self, signature(algorithm.steps).bind(*given, **named).arguments)

    spy = type(type(algorithm).__name__, (type(algorithm),), {"steps": steps})
    try:
        next(demo.run(scene.fit, spy(**_values(algorithm)), None))
    except _Called as call:
        called, arguments = call.args
    else:
        raise NotLiteral
    lines = [f"algorithm = {literal(type(algorithm)(**_values(called)), imports)}"]
    passed = []
    for name, value in arguments.items():
        own = getattr(problem.train, name, None) if problem and name in ("X", "y") else None
        if own is not None and isinstance(value, np.ndarray) and np.array_equal(value, own, True):
            passed.append(f"{name}={name}")
        elif isinstance(value, np.ndarray) or len(text := literal(value, imports)) > 60:
            lines.insert(0, f"given_{name} = {literal(value, imports)}")
            passed.append(f"{name}=given_{name}")
        else:
            passed.append(f"{name}={text}")
    if scene.at_end:
        return [*lines, f"model = algorithm.fit({', '.join(passed)})"]
    imports.add("from itertools import islice")
    return [
        *lines,
        f"model = next(islice(algorithm.steps({', '.join(passed)}), {scene.step}, None))",
    ]


def _values(algorithm: Any) -> dict[str, Any]:
    return {each.name: getattr(algorithm, each.name) for each in fields(algorithm)}


def _data(problem: Problem) -> Iterator[str]:
    encoder, dataset = problem.encoder, problem.dataset
    unscaled = replace(encoder, center=0 * encoder.center, scale=np.ones_like(encoder.scale))
    raw = dataset.matrix(problem.features)
    table = unscaled.transform(raw)
    if problem.fill is not None:
        table[np.repeat(np.isnan(raw), problem.widths, axis=1)] = np.nan
    yield f"features = {list(problem.feature_names)!r}"
    if problem.task is Task.CLASSIFY:
        yield f"classes = np.array({list(problem.classes)!r})"
    for rows, suffix in ((problem.train, ""), (problem.test, "_test")):
        if len(rows) or not suffix:
            yield f"X{suffix} = {_array(table[np.searchsorted(dataset.ids, rows.ids)])}"
            if problem.task in (Task.CLASSIFY, Task.REGRESS):
                yield f"y{suffix} = {_array(rows.y)}"
    if problem.fill is not None:
        yield "\n".join(
            [
                f"# Fill gaps with the training rows' {dataset.impute}s and commonest levels.",
                f"fill = {_array(unscaled.transform(problem.fill[None])[0])}",
                "X = np.where(np.isnan(X), fill, X)",
                *["X_test = np.where(np.isnan(X_test), fill, X_test)"] * bool(len(problem.test)),
            ]
        )
    if dataset.standardize:
        widths = problem.widths
        yield "\n".join(
            [
                "# Standardize by the training rows' means and standard deviations.",
                f"center = {_array(np.repeat(encoder.center, widths))}",
                f"scale = {_array(np.repeat(encoder.scale, widths))}",
                "X = (X - center) / scale",
                *["X_test = (X_test - center) / scale"] * bool(len(problem.test)),
            ]
        )


def _predictions(scene: AnyScene, problem: Problem, labels: str) -> str:
    if problem.task is Task.CLUSTER:
        sizes = "np.unique(predictions, return_counts=True)[1]"
        return f'predictions = {labels}\nprint("cluster sizes:", {sizes})'
    lines, predict = [], "model.predict"
    if problem.task is Task.CLASSIFY and scene.options(ClassifierOptions).threshold is not None:
        decide, predict = decision(scene), "predict"
        if not decide.has_scores or len(scene.model.classes) < decide.classes:
            raise NotLiteral
        method = "probabilities" if decide.probabilistic else "scores"
        lines += [
            "\ndef predict(X):",
            '    """The positive class wins at or above the threshold, else the best other."""',
            f"    scores = model.{method}(X).copy()",
            f"    wins = scores[:, {decide.positive}] >= {decide.threshold!r}",
            f"    scores[:, {decide.positive}] = np.where(wins, np.inf, -np.inf)",
            "    return scores.argmax(axis=1)\n\n",
        ]
    classify = problem.task is Task.CLASSIFY
    lines.append(f"predictions = {f'classes[{predict}(X)]' if classify else f'{predict}(X)'}")
    for name, suffix in (("training", ""), ("test", "_test"))[: 1 + bool(len(problem.test))]:
        if classify:
            lines.append(f'print("{name} accuracy:", np.mean({predict}(X{suffix}) == y{suffix}))')
        else:
            error = f"np.sqrt(np.mean(({predict}(X{suffix}) - y{suffix}) ** 2))"
            lines.append(f'print("{name} RMSE:", {error})')
    return "\n".join(lines)


def _array(values: Array) -> str:
    if values.dtype.kind not in "fiub":
        raise NotLiteral
    if not values.size:
        return f"np.empty({values.shape})"
    text = repr(values.tolist())[1:-1].replace("nan", "np.nan").replace("inf", "np.inf")
    if values.ndim == 2 and values.shape[1] <= 8:
        text = text.replace(", ", ",\0").replace("],\0", "], ")  # keeps each row on one line
    lines = textwrap.wrap(text, 96, break_long_words=False, break_on_hyphens=False)
    body = "".join(f"    {line}\n" for line in lines).replace("\0", " ")
    dtype = "" if values.dtype in (float, int, bool) else f", dtype=np.{values.dtype.name}"
    return f"np.array([\n{body}]{dtype})"


def literal(value: Any, imports: set[str]) -> str:
    """Python that rebuilds a value, from names that are public."""
    if isinstance(value, np.ndarray):
        return _array(value)
    if isinstance(value, np.random.Generator):
        entropy = getattr(value.bit_generator.seed_seq, "entropy", None)
        if np.random.default_rng(entropy).bit_generator.state != value.bit_generator.state:
            raise NotLiteral
        return f"np.random.default_rng({entropy!r})"
    if isinstance(value, Algorithm):
        name = type(value).__name__
        if getattr(playground.engine, name, None) is not type(value):
            raise NotLiteral
        imports.add(f"from playground.engine import {name}")
        changed = [f for f in fields(value) if getattr(value, f.name) != f.default]
        settings = [f"{f.name}={literal(getattr(value, f.name), imports)}" for f in changed]
        return f"{name}({', '.join(settings)})"
    if type(value) in (tuple, list):
        items = [literal(item, imports) for item in value]
        inside = ", ".join(items) + "," * (len(items) == 1)
        return f"({inside})" if isinstance(value, tuple) else f"[{inside}]"
    if (
        value is None
        or type(value) in (bool, int, str)
        or (type(value) is float and np.isfinite(value))
    ):
        return repr(value)
    raise NotLiteral
