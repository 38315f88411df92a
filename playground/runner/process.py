"""The window's end of the worker process. Nothing here waits for the worker."""

import multiprocessing
import os
import pickle
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from playground.runner.messages import Request

Setup = Callable[[], None] | None
HANDOVER = 0.001  # seconds
_spare: list[tuple[Any, Any]] = []


def leave_with_parent() -> None:
    """End this process when the one that started it ends, however that happens."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def _serve(connection: Any, setup: Setup) -> None:
    from playground.runner import worker

    worker.main(connection, setup)


def _spawn(setup: Setup) -> tuple[Any, Any]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, setup), daemon=True)
    process.start()
    theirs.close()
    return process, ours


def spawn_early() -> None:
    """Let the first worker do its imports while the window does its own. This module has none."""
    _spare.append(_spawn(None))


class WorkerProcess:
    """`receive` is called on a thread with each pickled reply, and with None if the worker dies.

    The two threads only move bytes, so they hold the interpreter for microseconds.
    `setup`, a module's function, runs in the worker first.
    """

    def __init__(self, receive: Callable[[bytes | None], None], setup: Setup = None) -> None:
        self._process, self._connection = _spare.pop() if _spare and not setup else _spawn(setup)
        self._receive = receive
        self._waiting: dict[type, bytes] = {}
        self._changed = threading.Condition()
        self._stopped = False
        self._threads = [threading.Thread(target=f, daemon=True) for f in (self._write, self._read)]
        for thread in self._threads:
            thread.start()

    @property
    def pid(self) -> int | None:
        pid: int | None = self._process.pid
        return pid

    def send(self, request: "Request") -> None:
        """Of each kind, only the newest waiting request is kept."""
        from playground.runner.messages import FitRequest, ViewRequest

        content = pickle.dumps(request, protocol=5)
        with self._changed:
            if isinstance(request, FitRequest):
                self._waiting.pop(ViewRequest, None)
            self._waiting.pop(type(request), None)
            self._waiting[type(request)] = content
            self._changed.notify_all()
            # Give the writer the interpreter now, rather than after the window's own updates.
            self._changed.wait_for(lambda: not self._waiting, HANDOVER)

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify()
        self._process.kill()
        self._process.join()
        for thread in self._threads:
            thread.join()
        self._connection.close()

    def _write(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._stopped)
                if self._stopped:
                    return
                content = self._waiting.pop(next(iter(self._waiting)))
                self._changed.notify_all()
            try:
                self._connection.send_bytes(content)
            except OSError:
                return

    def _read(self) -> None:
        try:
            while True:
                self._receive(self._connection.recv_bytes())
        except (EOFError, OSError):
            if not self._stopped:
                self._receive(None)
