"""`playground` with no command: the window."""

import os
import signal
import sys
from argparse import Namespace
from pathlib import Path

from playground.cli.loading import load
from playground.document.files import SUFFIX
from playground.engine.errors import InputError


def has_display() -> bool:
    names = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return not sys.platform.startswith("linux") or any(map(os.environ.get, names))


def show(arguments: Namespace) -> None:
    if not has_display():
        raise InputError(
            "There is no display, so the window cannot open. Figures need none; try\n"
            "  playground render svm moons -o svm.png\n"
            "From a checkout, `python3 packaging/launch.py` stands for `playground`."
        )
    document, view = load(arguments, fit_all=False)
    from playground.ui.app import application
    from playground.ui.window import Window

    app = application()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = Window(document, view)
    window.show()
    if arguments.data and arguments.data.endswith(SUFFIX) and not arguments.demo:
        window.files.adopt(Path(arguments.data))
    window.files.offer_recovery()
    app.exec()
