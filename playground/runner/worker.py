"""The worker process: it fits, draws and holds the steps. It never loads Qt."""

import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from multiprocessing import parent_process
from time import perf_counter
from typing import Any

import numpy as np

from playground.demos.problem import Problem
from playground.engine.base import Array
from playground.figure.panels import CANVAS, Answer, Panel
from playground.runner.drawing import Drawing
from playground.runner.messages import (
    Alive,
    Answered,
    Drawn,
    Errand,
    ErrandDone,
    FitRequest,
    Message,
    PanelsDrawn,
    Query,
    Request,
    ViewRequest,
)
from playground.runner.run import Run, explain

# All in seconds.
SLICE = 0.03  # of fitting between looks for newer work; a gesture draws after one
PATIENCE = 0.35  # before an unfinished fit is shown in place of the last picture
STREAM = 0.08  # of fitting between the frames of an unfinished fit
PANEL_PERIOD = 0.2  # between updates of the small panels while requests keep coming
PAUSE = 0.15  # of stillness in a gesture, after which the preview is sharpened

# A job yields where newer work may replace it, with how long it would like to sleep.
Job = Iterator[float]


class Session:
    """The work on one spec."""

    def __init__(self, request: FitRequest, send: Callable[[Message], None]) -> None:
        self.send, self.request = send, request
        self.run: Run | None = None
        self.drawing: Drawing | None = None
        self.job: Job | None = self._work()
        self.query: Query | None = None
        self.owed_since: float | None = perf_counter()
        self.panels_at = 0.0

    def take(self, request: FitRequest | ViewRequest) -> None:
        if isinstance(request, ViewRequest):
            request = replace(self.request, **vars(request))
        self.request, self.job = request, self._work()
        self.owed_since = self.owed_since or perf_counter()

    def current_run(self, gesture: bool) -> Run:
        run, request = self.run, self.request
        may_be_warm = gesture and request.sight.step is None
        serves = run is not None and run.serves(request.document, request.index)
        if run is None or not serves or (run.warm and not may_be_warm):
            run = self.run = Run(request.document, request.index, run if may_be_warm else None)
        return run

    def _work(self) -> Job:
        gesture, step = self.request.gesture, self.request.sight.step
        run = self.current_run(gesture)
        run.advance(SLICE)
        due = (self.owed_since or 0.0) + (0.0 if gesture else PATIENCE)
        while not run.finished:
            if perf_counter() >= due:
                began = perf_counter()
                rewound = step is not None and step < len(run.history)
                yield from self._show(run, preview=gesture or not rewound)
                due = perf_counter() + max(STREAM, 2 * (perf_counter() - began))
            yield 0.0
            run.advance(SLICE)
        if gesture:
            yield from self._show(run, preview=True)
            yield PAUSE
        drawing = yield from self._show(run, preview=False)
        for key in [] if gesture else drawing.keys(slow=True):
            yield from self._background(drawing, key)
        self._reply_panels({}, complete=True)

    def _show(self, run: Run, preview: bool) -> Any:
        """Send the canvas, then the quick panels unless newer work turns up first."""
        request = self.request
        drawing = Drawing(
            run, request.document, request.sight, index=request.index, preview=preview
        )
        figure = drawing.figure()
        if request.gesture or run.warm:
            figure = replace(figure, preview=True, steps=0 if run.warm else figure.steps)
        self.send(Drawn(request.revision, figure, serial=request.serial, index=request.index))
        self.drawing, self.owed_since = drawing, None
        keys = [k for k in drawing.keys(slow=False) if drawing.infos[k].live or not run.warm]
        if run.demo.beside in keys:
            keys.remove(run.demo.beside)
            self._reply_panels({run.demo.beside: drawing.panel(run.demo.beside)})
        if perf_counter() - self.panels_at < PANEL_PERIOD:
            yield self.panels_at + PANEL_PERIOD - perf_counter() if request.gesture else 0.0
        if keys:
            self._reply_panels({key: drawing.panel(key) for key in keys})
        self.panels_at = perf_counter()
        return drawing

    def _background(self, drawing: Drawing, key: str) -> Job:
        looked = sent = perf_counter()
        newest: Panel | None = None
        for panel in drawing.slow_panel(key):
            newest = panel or newest
            if perf_counter() - looked > 0.004:
                if newest and perf_counter() - sent > PATIENCE:
                    self._reply_panels({key: newest})
                    newest, sent = None, perf_counter()
                yield 0.0
                looked = perf_counter()
        if newest:
            self._reply_panels({key: newest})

    def _reply_panels(self, panels: dict[str, Panel], complete: bool = False) -> None:
        request = self.request
        self.send(PanelsDrawn(panels, complete, serial=request.serial, index=request.index))

    def answer(self, query: Query) -> None:
        self.send(Answered(ask(self.drawing, query), serial=query.serial, index=query.index))

    def errand(self, errand: Errand) -> Job:
        document = errand.document or self.request.document
        run = Run(document, errand.index) if errand.document else self.current_run(gesture=False)
        while not run.finished:
            run.advance(SLICE)
            yield 0.0
        try:
            drawing = Drawing(run, document, errand.sight, index=errand.index, strict=True)
            for key in drawing.keys(slow=True):
                yield from (0.0 for _ in drawing.slow_panel(key))
            self.send(ErrandDone(errand.work(drawing), serial=errand.serial))
        except Exception as error:
            self.send(ErrandDone(None, explain(error), serial=errand.serial))


def ask(drawing: Drawing | None, query: Query) -> Answer:
    if drawing is None or drawing.error:
        return Answer()
    scene, demo = drawing.scene, drawing.run.demo
    try:
        if query.key == CANVAS:
            xy = _place_of(scene.data, query.element) if query.xy is None else query.xy
            answer = demo.hover_canvas(scene, xy, query.element)
            lit = answer.rows is None and query.element is not None
            return replace(answer, rows=np.array([query.element])) if lit else answer
        if query.xy is None:
            return demo.hover(scene, query.key, query.element or 0)
        return demo.why(scene, query.xy)
    except Exception as error:
        if drawing.strict:
            raise
        # The cursor may be on an element that the newest fit no longer has.
        return Answer() if isinstance(error, LookupError) else Answer(explain(error))


def _place_of(data: Problem, row_id: int | None) -> Array:
    return np.asarray(data.xy[data.dataset.ids == row_id][0])


class Worker:
    def __init__(self, connection: Any) -> None:
        self.connection = connection
        self.sessions: dict[int, Session] = {}
        self.errand: Job | None = None
        self.spoke_at = perf_counter()

    def send(self, message: Message) -> None:
        self.connection.send_bytes(pickle.dumps(message, protocol=5))
        self.spoke_at = perf_counter()

    def take(self, request: Request) -> None:
        session = self.sessions.get(request.index)
        if isinstance(request, FitRequest):
            count = len(request.document.specs)
            self.sessions = {i: each for i, each in self.sessions.items() if i < count}
            session = self.sessions.setdefault(request.index, Session(request, self.send))
        if session is None:
            return
        if isinstance(request, Query):
            session.query = request
        elif isinstance(request, Errand):
            self.errand = session.errand(request)
        else:
            session.take(request)

    def serve(self) -> None:
        wait: float | None = None
        while True:
            while self.connection.poll(wait):
                self.take(pickle.loads(self.connection.recv_bytes()))
                wait = 0.0
            wait = self._turn()
            if wait is not None and perf_counter() - self.spoke_at > 0.5:
                self.send(Alive(serial=0))

    def _turn(self) -> float | None:
        """One unit of the most urgent work. Returns how long to wait for a request after it."""
        sessions = sorted(self.sessions.values(), key=lambda s: (not s.owed_since, s.request.index))
        for session in sessions:
            if session.query and not session.owed_since:
                query, session.query = session.query, None
                session.answer(query)
        if self.errand and not any(session.owed_since for session in sessions):
            if next(self.errand, None) is None:
                self.errand = None
            return 0.0
        for session in sessions:
            if session.job:
                wait = next(session.job, None)
                if wait is None:
                    session.job = None
                return 0.0 if session.query else max(0.0, wait or 0.0)
        return None


def _leave_with_parent() -> None:
    parent = parent_process()
    if parent is not None:
        parent.join()
        os._exit(0)


def main(connection: Any, setup: Callable[[], None] | None) -> None:
    from threadpoolctl import threadpool_limits

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    # Many BLAS threads starve the window and slow small products down. The variable reaches
    # the copy that SciPy loads later.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    threadpool_limits(1)
    if setup:
        setup()
    try:
        Worker(connection).serve()
    except (EOFError, ConnectionError):
        return
