"""Starting the worker and other processes. This module imports nothing heavy."""

import gc
import multiprocessing
import os
import socket
import threading
from collections.abc import Callable
from typing import Any

from playground.runner.channel import Channel

Setup = Callable[[], None] | None
_spare: list[tuple[Any, socket.socket]] = []


def leave_with_parent() -> None:
    """End this process when the one that started it ends, however that happens."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def keep_freed_memory() -> None:
    """glibc hands large blocks back to the system until it has seen one of their size freed.

    A picture's arrays would then be paged in afresh for every frame, a third of its cost.
    """
    bytes(24 * 2**20)


def _serve(end: socket.socket, setup: Setup) -> None:
    leave_with_parent()
    keep_freed_memory()
    gc.disable()  # until the imports are done
    from playground.runner import worker

    worker.main(Channel(end), setup)


def start_process(target: Callable[..., None], *arguments: Any) -> Any:
    """A fresh Python, which takes no module from the folder that the user happens to be in."""
    context = multiprocessing.get_context("spawn")
    process = context.Process(target=target, args=arguments, daemon=True)
    before = os.environ.get("PYTHONSAFEPATH", "")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        process.start()
    finally:
        os.environ["PYTHONSAFEPATH"] = before
    return process


def _spawn(setup: Setup) -> tuple[Any, socket.socket]:
    ours, theirs = socket.socketpair()
    process = start_process(_serve, theirs, setup)
    theirs.close()
    ours.setblocking(False)
    return process, ours


def spawn_early() -> None:
    """Let the first worker do its imports while the window does its own."""
    _spare.append(_spawn(None))


def take_worker(setup: Setup) -> tuple[Any, socket.socket]:
    """A worker's process and our end of its socket: the early one, if that will do."""
    return _spare.pop() if _spare and not setup else _spawn(setup)
