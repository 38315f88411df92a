"""The worker process as Qt signals, replaced if it hangs or dies."""

import gc
import sys
from collections.abc import Callable
from time import monotonic

from PySide6.QtCore import QObject, QSocketNotifier, QTimer, Signal

from playground.runner.messages import CallDone, FitRequest, Halt, PanelsDrawn, Request
from playground.runner.process import keep_freed_memory
from playground.runner.worker_process import WorkerProcess

# Seconds of silence after which a busy worker is given up: if a newer document waits, and if not.
IMPATIENT, PATIENT = 6.0, 90.0
AFTER_HALT = 1.0
AT_REST_MS = 2000  # without a request, after which a full collection of garbage goes unnoticed


def _collect_young_garbage() -> None:
    """A full collection stalls the window, so it waits for a rest, unless none ever comes."""
    young, middle, old = gc.get_count()
    if young > 2000:
        gc.collect(0 if middle < 10 else 1 if old < 100 else 2)


def _collect_old_garbage() -> None:
    if gc.get_count()[2] >= 10:
        gc.collect()


class WorkerLink(QObject):
    replied = Signal(object)
    replaced = Signal(bool)  # whether it is worth asking for the same document again

    def __init__(self, parent: QObject, setup: Callable[[], None] | None = None) -> None:
        super().__init__(parent)
        self._setup = setup
        self._watchdog = QTimer(self, interval=500)
        self._watchdog.timeout.connect(self._check)
        self._at_rest = QTimer(self, singleShot=True, interval=AT_REST_MS)
        self._at_rest.timeout.connect(_collect_old_garbage)
        self._awaited: dict[type, int] = {}
        self._last_death: int | None = None
        self._revision = -1
        # A collection that starts on a thread would destroy widgets there, so `_deliver` collects.
        gc.disable()
        sys.setswitchinterval(0.0005)  # or a thread that typesets would starve painting
        keep_freed_memory()
        self._start()

    def _start(self) -> None:
        self._heard_at, self._fits_since_heard, self.started = monotonic(), 0, False
        self._awaited.clear()
        self._halting = False
        self.process: WorkerProcess | None = WorkerProcess(self._setup)
        end, kinds = self.process.channel.socket.fileno(), QSocketNotifier.Type
        self._readable, self._writable = (
            QSocketNotifier(end, kind, self) for kind in (kinds.Read, kinds.Write)
        )
        self._readable.activated.connect(self._deliver)
        self._writable.activated.connect(self._flush)
        self._flush()

    def _flush(self) -> None:
        self._writable.setEnabled(self.process is not None and self.process.flush())

    def send(self, request: Request, awaiting: type | None = None) -> None:
        """`awaiting` is the kind of reply that ends the work on it."""
        if self.process is None:
            return
        if not self._awaited:
            self._heard_at = monotonic()
        if isinstance(request, FitRequest):
            self._fits_since_heard += 1
            self._revision = request.revision
        if isinstance(request, FitRequest | Halt):
            self._halting = isinstance(request, Halt)
        if awaiting:
            self._awaited[awaiting] = request.serial
            if not self._watchdog.isActive():
                self._watchdog.start()
        self.process.put(request)
        self._flush()
        self._at_rest.start()

    @property
    def answers(self) -> bool:
        return monotonic() - self._heard_at < 2

    def stop(self) -> None:
        self._watchdog.stop()
        self._at_rest.stop()
        if self.process:
            for notifier in (self._readable, self._writable):
                notifier.setEnabled(False)
                notifier.deleteLater()
            self.process.stop()
        self.process = None

    def replace(self, retry: bool) -> None:
        self.stop()
        self._start()
        self.replaced.emit(retry)

    def _deliver(self) -> None:
        """One reply at a time, so that the hand is heard between them."""
        if self.process is None:
            return
        try:
            reply = self.process.channel.receive()
        except EOFError:
            again, self._last_death = self._last_death == self._revision, self._revision
            self.replace(retry=not again)
            return
        if reply is None:
            return
        self._heard_at, self._fits_since_heard, self.started = monotonic(), 0, True
        ends = isinstance(reply, CallDone) or (isinstance(reply, PanelsDrawn) and reply.complete)
        if ends and self._awaited.get(type(reply)) == reply.serial:
            del self._awaited[type(reply)]
            self._last_death, self._halting = None, False
        if not self._awaited:
            self._watchdog.stop()
        self.replied.emit(reply)
        _collect_young_garbage()

    def _check(self) -> None:
        silence, overtaken = monotonic() - self._heard_at, self._fits_since_heard > 1
        if self._halting and self.started and silence > AFTER_HALT:
            self.replace(retry=False)
        elif silence > (IMPATIENT if overtaken and self.started else PATIENT):
            self.replace(retry=overtaken)
