"""The worker process: it fits, draws and holds the steps. It never loads Qt."""

import gc
import os
import signal
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from time import perf_counter

import numpy as np

from playground.demos.core.problem import Problem
from playground.demos.core.why import why_place
from playground.demos.plugins.demo import register
from playground.demos.shared.naming import named
from playground.document.state import same
from playground.engine.base import Array
from playground.engine.work import Work, finish
from playground.figure.panels import CANVAS, Answer, Figure, Panel
from playground.runner.background import background, overlays, reports
from playground.runner.channel import Channel, packed
from playground.runner.comparison import Updates, tile, tile_panel
from playground.runner.drawing import Drawing
from playground.runner.messages import (
    Alive,
    Answered,
    CallDone,
    CallRequest,
    FigureDrawn,
    FitRequest,
    Halt,
    Message,
    PanelsDrawn,
    Query,
    Reported,
    Request,
    ViewRequest,
)
from playground.runner.panel_turns import TRAIL, PanelTurns
from playground.runner.run import SLICE, Run, explain

# All in seconds.
PATIENCE = 0.35  # before an unfinished fit is shown in place of the last picture
STREAM = 0.08  # of fitting between the frames of an unfinished fit
SLOW_PERIOD = 0.35  # between updates of the panels that are background work
TILE_PERIOD = 0.1  # and of a comparison's other tiles in a gesture
WORDS_PERIOD = 0.06  # and of the header and the caption, which nobody reads any faster
BREATH = 0.02  # of stillness in a gesture, after which the panels whose turn it was not are drawn
PAUSE = 0.15  # of stillness in a gesture, after which the preview is sharpened

# A job yields where newer work may replace it, with how long it would like to sleep.
Job = Iterator[float]


class Session:
    """The work on the newest document."""

    def __init__(self, request: FitRequest, send: Callable[[Message], None]) -> None:
        self.send, self.request = send, request
        self.run: Run | None = None
        self.drawing: Drawing | None = None
        self.job: Job | None = None
        self.owed_since: float | None = None  # when the oldest request with no picture came
        self.halted = False
        self._turns = PanelTurns()
        self._follows_hand = False  # the request is part of a gesture, or ends one
        self._points_moved = False  # in this gesture
        self._worded: tuple[float, Figure] | None = None  # until when a frame lends its words
        self._tile_at = 0.0
        self._turn = 0

    def take(self, request: FitRequest | ViewRequest | Halt) -> None:
        before = self.request
        self.request = replace(before, **vars(request))
        self.job = self._work()
        self.halted = isinstance(request, Halt) or (
            self.halted and isinstance(request, ViewRequest)
        )
        self._follows_hand = before.gesture or self.request.gesture
        self._points_moved = self.request.gesture and (
            self._points_moved or not same(before.document.input, self.request.document.input)
        )
        if not (self.request.gesture and isinstance(request, FitRequest)):
            self._worded = None
        self.owed_since = self.owed_since or perf_counter()

    def current_run(self, gesture: bool) -> Run:
        may_be_warm = gesture and self.request.view_spec.step is None
        self.run = Run.following(self.run, self.request.document, may_be_warm)
        return self.run

    def _work(self) -> Job:
        gesture, step = self.request.gesture, self.request.view_spec.step
        run = self.current_run(gesture)
        if not (self.halted and len(run.history)):
            run.advance(run.time_slice)
        due = (self.owed_since or 0.0) + (0.0 if gesture else PATIENCE)
        while not (run.finished or self.halted):
            if perf_counter() >= due:
                began = perf_counter()
                rewound = step is not None and step < len(run.history)
                yield from self._show(run, preview=gesture or not rewound)
                due = perf_counter() + max(STREAM, 2 * (perf_counter() - began))
            yield 0.0
            run.advance(run.time_slice)
        if gesture:
            yield from self._show(run, preview=True)
            yield PAUSE
        drawing = yield from self._show(run, preview=False)
        if not (gesture or self.halted):
            yield from self._background(drawing)
        elif gesture and not self._points_moved:
            yield from self._send_updates(overlays(drawing))
        self._reply_panels({}, complete=True)

    def _show(self, run: Run, preview: bool) -> Generator[float, None, Drawing]:
        """Send the canvas, the panels whose turn it is, and the rest unless newer work comes."""
        request = self.request
        words = self._recent_words() if preview else None
        began = perf_counter()
        drawing = Drawing(
            run, request.document, request.view_spec,
            preview=preview, keeps_overlays=self._follows_hand, words=words,
        )  # fmt: skip
        figure = replace(drawing.figure(), halted=self.halted)
        if request.gesture and words is None:
            rest = max(WORDS_PERIOD, TRAIL * (perf_counter() - began))
            self._worded = None if figure.error else (perf_counter() + rest, figure)
        if request.gesture or run.warm:
            figure = replace(figure, preview=True, steps=0 if run.warm else figure.steps)
        self.send(FigureDrawn(request.revision, figure, serial=request.serial))
        cost = perf_counter() - (self.owed_since or perf_counter())
        self.drawing, self.owed_since = drawing, None
        keys = [k for k in drawing.keys(slow=False) if drawing.infos[k].live or not run.warm]
        hand = request.view_spec.hand
        if hand in drawing.keys(slow=False):
            self._reply_panels({hand: drawing.panel(hand)})
        keys = [key for key in keys if key != hand]
        due = self._turns.due([key for key in keys if drawing.infos[key].live], cost)
        # Drafts go together, to be painted in one pass. So many sharp panels would be a stall.
        for batch in [due] if request.gesture and due else [[key] for key in due]:
            self._send_panels(drawing, batch)
        if request.gesture:
            self._eager_panels(drawing)
            yield from self._tiles(drawing)
        for turn, key in enumerate(self._turns.stalest_first([k for k in keys if k not in due])):
            yield BREATH if request.gesture and not turn else 0.0
            self._send_panels(drawing, [key])
        return drawing

    def _recent_words(self) -> Figure | None:
        if self._worded and perf_counter() < self._worded[0]:
            return self._worded[1]
        return None

    def _send_panels(self, drawing: Drawing, keys: list[str]) -> None:
        panels = {}
        for key in keys:
            began = perf_counter()
            panels[key] = drawing.panel(key)
            # What a sharp panel costs says nothing about its previews.
            self._turns.record(key, began if drawing.preview else perf_counter())
        self._reply_panels(panels)

    def _eager_panels(self, drawing: Drawing) -> None:
        for key in drawing.keys(slow=True):
            if drawing.infos[key].eager and drawing.run.finished:
                deadline, newest = perf_counter() + SLICE, None
                for panel in drawing.slow_panel(key):
                    newest = panel or newest
                    if perf_counter() > deadline:
                        return
                self._reply_panels({key: newest} if newest else {})

    def _tiles(self, drawing: Drawing) -> Job:
        """The other tiles take turns, and now and then one goes ahead of newer work."""
        others = [i for i in range(len(drawing.document.specs)) if i != drawing.document.active]
        for _ in others:
            if perf_counter() - self._tile_at < TILE_PERIOD:
                yield 0.0
            self._turn += 1
            index = others[self._turn % len(others)]
            self._reply_panels(
                dict([tile_panel(drawing, index, finish(tile(drawing, index, True)))])
            )
            self._tile_at = perf_counter()

    def _background(self, drawing: Drawing) -> Job:
        if drawing.view_spec.reports:
            yield from (0.0 for _ in self._report(drawing))
        yield from self._send_updates(background(drawing))

    def _send_updates(self, updates: Updates) -> Job:
        looked, sent = perf_counter(), 0.0
        unsent: dict[str, Panel] = {}
        for update in updates:
            unsent.update(filter(None, [update]))
            if perf_counter() - looked > 0.004:
                if unsent and perf_counter() - sent > SLOW_PERIOD:
                    self._reply_panels(unsent)
                    unsent, sent = {}, perf_counter()
                yield 0.0
                looked = perf_counter()
        if unsent:
            self._reply_panels(unsent)

    def _report(self, drawing: Drawing) -> Work[None]:
        found = yield from reports(drawing)
        self.send(Reported(found, serial=self.request.serial))

    def _reply_panels(self, panels: dict[str, Panel], complete: bool = False) -> None:
        self.send(PanelsDrawn(panels, complete, serial=self.request.serial))


def ask(drawing: Drawing | None, query: Query) -> Answer:
    if drawing is None or drawing.error or drawing.document.hidden:
        return Answer()
    scene, demo = drawing.scene, drawing.run.demo
    if query.key == CANVAS and drawing.run.problem is None:
        return Answer()  # it was asked of points that another kind of input has replaced
    try:
        if query.key == CANVAS:
            xy = _place_of(scene.data, query.element) if query.xy is None else query.xy
            answer = demo.hover_canvas(scene, xy, query.element)
            answer = named(answer, scene.data, query.element)
            lit = answer.rows is None and query.element is not None
            return replace(answer, rows=np.array([query.element])) if lit else answer
        if query.xy is None:
            return demo.hover(scene, query.key, query.element or 0)
        return why_place(demo, scene, query.xy)
    except Exception as error:
        if drawing.strict:
            raise
        # The cursor may be on an element that the newest fit no longer has.
        return Answer() if isinstance(error, LookupError) else Answer(explain(error))


def _place_of(data: Problem, row_id: int | None) -> Array:
    return np.asarray(data.xy[data.dataset.ids == row_id][0])


class Worker:
    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.session: Session | None = None
        self.query: Query | None = None
        self.call: Job | None = None
        self.spoke_at = perf_counter()

    def send(self, message: Message) -> None:
        self.channel.socket.sendall(packed(message))
        self.spoke_at = perf_counter()

    def take(self, request: Request) -> None:
        if isinstance(request, FitRequest):
            self.session = self.session or Session(request, self.send)
        renewed = isinstance(request, FitRequest | CallRequest) and register(*request.plugins)
        if renewed and self.session:
            self.session.run = None
        if isinstance(request, Query):
            self.query = request
        elif isinstance(request, CallRequest):
            self.call = self._called(request)
        elif self.session:
            self.session.take(request)

    def _called(self, call: CallRequest) -> Job:
        """One with its own document may come before the window has asked for any picture."""
        if call.document:
            document, run = call.document, Run(call.document)
        elif self.session:
            document, run = self.session.request.document, self.session.current_run(gesture=False)
        else:
            self.send(CallDone(None, "There is no picture yet.", serial=call.serial))
            return
        while not run.finished:
            run.advance(SLICE)
            yield 0.0
        try:
            drawing = Drawing(run, document, call.view_spec, strict=call.strict)
            if call.view_spec.sizes:
                # What this computes is kept with the fit, so the call itself is then quick.
                drawing.figure()
                yield from (0.0 for _ in background(drawing))
            self.send(CallDone(call.work(drawing), serial=call.serial))
        except Exception as error:
            self.send(CallDone(None, explain(error), serial=call.serial))

    def serve(self) -> None:
        wait: float | None = None
        self.send(Alive(serial=0))  # from here on, silence is no longer the time that imports take
        while True:
            while request := self.channel.receive(wait):
                self.take(request)
                wait = 0.0
            wait = self._turn()
            if wait is not None and perf_counter() - self.spoke_at > 0.5:
                self.send(Alive(serial=0))

    def _turn(self) -> float | None:
        """One unit of the most urgent work. Returns how long to wait for a request after it."""
        session = self.session
        if self.query and session and not session.owed_since:
            query, self.query = self.query, None
            self.send(Answered(ask(session.drawing, query), serial=query.serial))
        if self.call and not (session and session.owed_since):
            if next(self.call, None) is None:
                self.call = None
            return 0.0
        if session is None or session.job is None:
            return None
        wait = next(session.job, None)
        if wait is None:
            session.job = None
        return 0.0 if self.query else max(0.0, wait or 0.0)


def main(channel: Channel, setup: Callable[[], None] | None) -> None:
    from threadpoolctl import threadpool_limits

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Many BLAS threads starve the window and slow small products down. The variable reaches
    # the copy that SciPy loads later.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    threadpool_limits(1)
    # Most first pictures need these, and the window is still starting.
    import contourpy  # noqa: F401
    import scipy.spatial  # noqa: F401

    gc.freeze()  # the collector need never look at the catalog again
    gc.enable()
    if setup:
        setup()
    try:
        Worker(channel).serve()
    except (EOFError, ConnectionError):
        return
