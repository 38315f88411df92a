"""The window and the exports: the only code that imports Qt. It never names an algorithm."""

import os

# pyqtgraph and qtawesome would otherwise take any other Qt binding that is installed.
os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"
os.environ["QT_API"] = "pyside6"
