"""The window's side of the worker's protocol: what is asked, and which replies still count."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from playground.demos.plugins.demo import loaded
from playground.document.state import Document
from playground.engine.base import Array
from playground.runner import messages
from playground.runner.drawing import ViewSpec
from playground.ui.window.worker_link import WorkerLink

STOPPED = "The fit was stopped. Your points are safe; change anything to fit again."
EVERY_CALL = -1  # the serial of a reply that ends whichever call is under way


class WorkerClient(QObject):
    """Every request gets the next serial, and a reply carries its request's."""

    figure_drawn = Signal(object, int)  # and the revision of the document that it is of
    panels_drawn = Signal(object)  # by key
    reported = Signal(object)
    answered = Signal(object)
    call_done = Signal(object)
    replaced = Signal(bool)  # whether it is worth asking for the same document again

    def __init__(self, link: WorkerLink) -> None:
        super().__init__(link)
        self._link = link
        self.settled = False  # all that the newest request to draw asked for has come
        self.sent_revision = -1  # of the document that the worker has
        self._serial = 0
        self._drawing_serial = 0  # of the newest request to draw
        self._oldest_wanted = 0
        self._oldest_panels = 0  # a gesture's last panels would hold up the sharp picture
        self._in_gesture = False
        self._first_query = 0  # since the cursor began to ask, or 0 while it does not
        self._query: messages.Query | None = None
        link.replied.connect(self._receive)
        link.replaced.connect(self._replaced)

    def _next_serial(self) -> int:
        self._serial += 1
        return self._serial

    def draw(self, document: Document, revision: int, view_spec: ViewSpec, gesture: bool) -> None:
        """The document is sent only if the worker does not have this revision of it."""
        serial = self._next_serial()
        request: messages.Request = messages.ViewRequest(view_spec, gesture, serial=serial)
        if self.sent_revision != revision:
            lean = replace(document, shelved=(), remembered={})
            request = messages.FitRequest(
                lean, revision, view_spec, gesture, loaded(), serial=serial
            )
        if self._in_gesture and not gesture:
            self._oldest_panels = serial
        self._in_gesture = gesture
        self._drawing_serial = serial
        self.sent_revision = revision
        self.settled = False
        self._link.send(request, awaiting=messages.PanelsDrawn)

    def ignore_pending(self) -> None:
        """What has been asked so far is about another demo or other axes."""
        self._oldest_wanted = self._serial + 1

    def halt(self) -> None:
        """What is drawn stays. A worker that has stopped answering is replaced."""
        if self.settled:
            return
        if self._link.answers:
            self._drawing_serial = self._next_serial()
            halt = messages.Halt(serial=self._drawing_serial)
            self._link.send(halt, awaiting=messages.PanelsDrawn)
        else:
            self._link.replace(retry=False)

    def ask(self, key: str, xy: Array | None, element: int | None) -> None:
        self._query = messages.Query(key, xy, element, serial=self._next_serial())
        self._first_query = self._first_query or self._query.serial
        self._link.send(self._query)

    def ask_again(self) -> None:
        if self._query:
            self.ask(self._query.key, self._query.xy, self._query.element)

    def stop_asking(self) -> bool:
        """Returns whether anything was being asked."""
        was_asking = self._query is not None
        self._query = None
        self._first_query = 0
        return was_asking

    def call(
        self,
        view_spec: ViewSpec,
        work: Callable[..., Any],
        document: Document | None = None,
        strict: bool = True,
    ) -> int:
        """`call_done` will carry this serial. A call replaces one that is under way."""
        request = messages.CallRequest(
            view_spec, work, document, strict, loaded(), serial=self._next_serial()
        )
        self._link.send(request, awaiting=messages.CallDone)
        return request.serial

    def _receive(self, reply: messages.Message) -> None:
        if isinstance(reply, messages.CallDone):
            self.call_done.emit(reply)
        elif reply.serial < self._oldest_wanted:
            return
        elif isinstance(reply, messages.FigureDrawn):
            self.figure_drawn.emit(reply.figure, reply.revision)
        elif isinstance(reply, messages.PanelsDrawn) and reply.serial >= self._oldest_panels:
            self.settled = reply.complete and reply.serial == self._drawing_serial
            self.panels_drawn.emit(reply.panels)
        elif isinstance(reply, messages.Reported):
            self.reported.emit(reply.reports)
        elif isinstance(reply, messages.Answered) and 0 < self._first_query <= reply.serial:
            self.answered.emit(reply.answer)

    def _replaced(self, retry: bool) -> None:
        self.sent_revision = -1
        self.settled = not retry
        self.call_done.emit(messages.CallDone(None, STOPPED, serial=EVERY_CALL))
        self.replaced.emit(retry)
