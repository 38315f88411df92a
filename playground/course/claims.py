"""Checking a slide's claims, and drawing other points on which they still hold."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any, Protocol

import numpy as np

from playground.course.conditions import Condition, fields_of
from playground.course.lessons import Lesson, Slide, with_seed
from playground.course.slide_controls import DATA, controls_of, set_data_control
from playground.document import changes
from playground.document.state import Document, same
from playground.engine.errors import InputError, unknown
from playground.figure.panels import Report
from playground.runner.drawing import Drawing, ViewSpec
from playground.runner.report import query_report, report, working_report
from playground.runner.run import Run

MOST_DRAWS = 20
MOST_REFITS, MOST_STEPS = 8, 100  # other fits and other steps that one claim may ask about


class Reporter(Protocol):
    def __call__(self, document: Document, step: int | None, working: bool = False) -> Report:
        """Its report at a step, or at the last for None. It is empty where there is no fit."""


def report_of(drawing: Drawing, working: bool = False) -> Report:
    """What a claim is checked against. The window has its worker call this."""
    if drawing.error:
        return {}
    found = report(drawing, compared=False)
    if working:
        found |= {"working": working_report(drawing), "query": query_report(drawing.scene)}
    return found


class DirectReporter:
    """Fits in this process, and keeps the last run for questions about its steps."""

    def __init__(self) -> None:
        self._last: Run | None = None

    def run(self, document: Document) -> Run:
        self._last = Run.following(self._last, document, may_be_warm=False)
        self._last.advance()
        return self._last

    def __call__(self, document: Document, step: int | None, working: bool = False) -> Report:
        return report_of(Drawing(self.run(document), document, ViewSpec({}, step)), working)


class _NoFit(Exception):
    pass


def _changed(document: Document, values: Any) -> Document:
    if not isinstance(values, dict):
        raise InputError("refit takes settings by name, as in refit({'k': 15}).")
    for path, value in values.items():
        if not path.startswith(DATA):
            document = changes.set_settings(document, {path: value})
        elif path in (controls := controls_of(document)):
            document = set_data_control(document, path, controls[path][0].check(value))
        else:
            raise unknown("setting of the data", path, controls)
    return document


def _holds(condition: Condition, slide: Slide, previous: Slide | None, reporter: Reporter) -> bool:
    document, refits, steps = slide.document, [], []

    def fields(of: Document, step: int | None = None) -> Report:
        if not (found := reporter(of, step, condition.needs_working)):
            raise _NoFit
        return fields_of(found)

    def refit(values: Any) -> Report:
        refits.append(values)
        if len(refits) > MOST_REFITS:
            raise InputError(f"A claim may refit at most {MOST_REFITS} times.")
        return fields(_changed(document, values))

    def at(step: Any) -> Report:
        steps.append(step)
        if type(step) is not int or step < 0 or len(steps) > MOST_STEPS:
            raise InputError(f"at takes a step's number, from 0, at most {MOST_STEPS} times.")
        return fields(document, step)

    def tile(index: int) -> Report:
        return fields(document if index == document.active else replace(document, active=index))

    try:
        names: dict[str, Any] = {}
        if condition.uses("previous"):
            if previous is None:
                raise InputError("A claim uses “previous”, but no slide comes before this one.")
            names["previous"] = fields(previous.document)
        if condition.uses("tiles"):
            names["tiles"] = [tile(index) for index in range(len(document.specs))]
        own = reporter(document, None, condition.needs_working)
        return bool(own) and condition.holds(own, names, {"refit": refit, "at": at})
    except _NoFit:
        return False


def false_claims(lesson: Lesson, index: int, reporter: Reporter) -> Iterator[str]:
    """Those of one slide that do not hold. A claim with a fault in it is refused."""
    slide, previous = lesson.slides[index], lesson.slides[index - 1] if index else None
    remembered = cache(reporter)
    for claim in slide.claims:
        try:
            if not _holds(Condition(claim), slide, previous, remembered):
                yield claim
        except InputError as error:
            raise InputError(f"Slide {index + 1}, “{slide.title}”: {error}") from None


def _groups(lesson: Lesson) -> list[list[int]]:
    """Neighbors that show the same points, or whose claims compare them, are redrawn together."""
    groups = [[0]]
    for index, slide in enumerate(lesson.slides[1:], 1):
        data = slide.document.dataset
        shared = data is not None and same(data, lesson.slides[index - 1].document.dataset)
        if shared or any(Condition(claim).uses("previous") for claim in slide.claims):
            groups[-1].append(index)
        else:
            groups.append([index])
    return groups


def redrawn(lesson: Lesson, seed: int, reporter: Reporter) -> tuple[Lesson, list[str]]:
    """The lesson on other points, and a note for each slide that had to keep its own.

    The first draw is the seed's own, and the rest follow from it, so a sheet and its key agree.
    """
    slides, notes = list(lesson.slides), []
    with_seed(lesson.slides[0], seed)  # refuses a seed that is out of range
    seeds = [seed, *np.random.default_rng(seed).integers(2**31, size=MOST_DRAWS - 1).tolist()]
    for group in _groups(lesson):
        for each in seeds:
            drawn = [with_seed(s, each) if i in group else s for i, s in enumerate(slides)]
            trial, remembered = replace(lesson, slides=tuple(drawn)), cache(reporter)
            if not any(any(false_claims(trial, index, remembered)) for index in group):
                slides = drawn
                break
        else:
            whose = "its claims" if len(group) == 1 else "the claims of the slides that share them"
            for index in group:
                note = (
                    f"Slide {index + 1}, “{slides[index].title}”, keeps its own points: "
                    f"{whose} failed in all {MOST_DRAWS} draws."
                )
                if claim := next(false_claims(lesson, index, reporter), None):
                    note += f" “{claim}” is false on its own points too."
                notes.append(note)
    return replace(lesson, slides=tuple(slides)), notes
