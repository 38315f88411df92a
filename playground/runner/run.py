"""One run of one spec: its steps so far, or the reason that there are none."""

import traceback
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from playground.data.dataset import Dataset
from playground.data.limits import TooManyPoints
from playground.demos.catalog import find_demo
from playground.demos.core.layers import Annotated, LayerInfo
from playground.demos.core.problem import Problem
from playground.demos.core.scene import Fit, Fitted
from playground.demos.spec import build, fit_values
from playground.document.state import Document, same
from playground.engine.errors import InputError
from playground.figure.panels import Panel
from playground.runner.history import History

SLICE = 0.03  # seconds of fitting between looks for newer work; a gesture draws after one
GLIMPSE = 0.001  # in place of that, where an unfinished fit is a fair preview


def explain(error: Exception) -> str:
    """A message for the user: the error's own if it is about the input, else where it arose."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Use fewer points or smaller settings."
    frames = traceback.extract_tb(error.__traceback__)
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"This demo has a fault: {type(error).__name__}: {error}{place}. Your points are safe."


@dataclass
class SlowPanel:
    """Background work on a panel, and the most of it that has been drawn."""

    work: Iterator[Panel | None]
    panel: Panel | None = None


class Run:
    """With `before`, a gesture's last run, it is the demo's preview if there is one."""

    def __init__(self, document: Document, before: "Run | None" = None) -> None:
        self.document, self.spec = document, document.spec
        self.companions: dict[int, Run] = {}  # the other tiles of a comparison
        self.slow_panels: dict[Hashable, SlowPanel] = {}
        self.overlays: dict[LayerInfo, Annotated] = {}  # as last drawn, perhaps for an earlier run
        self._exact: Fitted[Any, Any] | None = None
        self.demo = find_demo(self.spec.demo)
        self.error: Exception | None = None
        self.finished = self.warm = False
        self.problem: Problem | None = None
        self.history = History(lambda: iter(()))
        try:
            self._begin(before)
        except Exception as error:
            self.error, self.finished = error, True

    @classmethod
    def following(cls, run: "Run | None", document: Document, may_be_warm: bool) -> "Run":
        """The same run if it will do for this document, or else a new one."""
        if run is not None and run.serves(document) and (may_be_warm or not run.warm):
            return run
        made = cls(document, run if may_be_warm else None)
        if run is not None:
            made.overlays = run.overlays
            made.companions = run.companions if len(document.specs) > 1 else {}
        return made

    def _begin(self, before: "Run | None") -> None:
        algorithm, data = build(self.spec), self.document.input
        if isinstance(data, Dataset):
            self.problem = Problem(data, algorithm)
            self.problem.equal_scales = self.document.equal_scales
            self.demo.prepare(self.problem, algorithm)
            most = algorithm.max_points
            if most is not None and len(self.problem.train) > most:
                raise TooManyPoints(self.demo.title, most, len(self.problem.train))
        fit = Fit(algorithm, data, self.problem, self.document.seed, self.spec.interventions)
        self.fit: Fit[Any] = fit
        steps: Callable[[], Iterator[Any]] = partial(self.demo.steps, fit)
        if before is not None and self._follows(before):
            newest = Fitted(before.fit, before.history[len(before.history) - 1])
            self._exact = newest if before.finished and not before.warm else before._exact
            preview = self.demo.preview(fit, newest, self._exact)
            if preview is not None:
                steps, self.warm = preview, True
        self.history = History(steps)
        self._steps = steps()

    def _follows(self, before: "Run") -> bool:
        """The same demo and interventions, on the same rows and classes."""
        new, old = self.problem, before.problem
        if before.error or not len(before.history) or new is None or old is None:
            return False
        return (
            self.spec.demo == before.spec.demo
            and self.spec.interventions == before.spec.interventions
            and new.feature_names == old.feature_names
            and np.array_equal(new.train.ids, old.train.ids)
            and (not new.classes or np.array_equal(new.train.y, old.train.y))
        )

    def serves(self, document: Document) -> bool:
        """Whether this is also the run of another document, which differs only in its looks."""
        spec, own = document.spec, self.spec
        return (
            (spec.demo, spec.interventions, document.seed)
            == (own.demo, own.interventions, self.document.seed)
            and (spec == own or fit_values(spec) == fit_values(own))
            and document.equal_scales == self.document.equal_scales
            and same(document.input, self.document.input)
        )

    @property
    def time_slice(self) -> float:
        """How long to fit at a time. A gesture's next move carries on from a warm start."""
        return GLIMPSE if self.warm else SLICE

    def advance(self, seconds: float = np.inf) -> None:
        """Take steps until the time is up or the run ends."""
        if self.finished:
            return
        deadline, least = perf_counter() + seconds, self.demo.warm_steps if self.warm else 1
        try:
            for model in self._steps:
                self.history.append(model)
                if perf_counter() > deadline and len(self.history) >= least:
                    return
            if not len(self.history):
                raise RuntimeError("the algorithm yielded no step")
        except Exception as error:
            self.error = error
        self.finished = True
