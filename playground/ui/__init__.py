"""The window and the exports: the only code that imports Qt. It never names an algorithm."""

import builtins
import os

# pyqtgraph would otherwise take any other Qt binding that is installed.
os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"

# PySide hooks every import for its `__feature__` switches, which are not used here. Pickle
# imports a module for each class in a message, so the hook would slow every frame.
_plain_import = builtins.__import__
import PySide6.QtCore  # noqa: E402, F401

builtins.__import__ = _plain_import
