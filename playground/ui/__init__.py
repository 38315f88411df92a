"""The window and the exports: the only code that imports Qt. It never names an algorithm."""

import os

# pyqtgraph would otherwise take any other Qt binding that is installed.
os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"
