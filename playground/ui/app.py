"""Starting Qt, with a window or for exports alone."""

import os

from PySide6.QtWidgets import QApplication


def application(offscreen: bool = False) -> QApplication:
    app = QApplication.instance()
    if isinstance(app, QApplication):
        return app
    if offscreen and os.name != "nt":  # on Windows, the offscreen platform has no fallback fonts
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    app = QApplication(["playground"])
    app.setOrganizationName("ML Playground")
    app.setApplicationName("ML Playground")
    return app
