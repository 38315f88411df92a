"""`playground` with no command: the window."""

import signal
from argparse import Namespace
from pathlib import Path

from playground.cli.loading import load
from playground.document.files import SUFFIX


def show(arguments: Namespace) -> None:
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
