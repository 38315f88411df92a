"""What a mark is prepared for: its frame, theme and resolution."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from PySide6.QtGui import QColor, QPainter
from shiboken6 import wrapInstance

from playground.engine.base import Array
from playground.figure.colors import SLOTS, Blend, Color, Ramp, Theme
from playground.figure.frame import PlotFrame
from playground.ui.plots.ink import qcolor

Paint = Callable[[QPainter], None]
FEW = 3


@lru_cache(maxsize=1024)
def _role_rgba(theme: Theme, role: str, alpha: float) -> int:
    return qcolor(theme.rgb(role), alpha).rgba()


@lru_cache(maxsize=64)
def _slot_rgba(theme: Theme, alpha: float) -> Array:
    return np.array([qcolor(rgb, alpha).rgba() for rgb in theme.palette])


@dataclass(frozen=True)
class Surface:
    frame: PlotFrame
    theme: Theme
    scale: float  # device pixels per pixel
    vector: bool  # for an export: no sprites
    draft: bool = False  # a frame of a gesture, which the next will soon replace

    def color(self, role: str, alpha: float = 1.0) -> QColor:
        return QColor.fromRgba(self.packed(role, alpha))

    def packed(self, role: str, alpha: Any = 1.0) -> int:
        return _role_rgba(self.theme, role, float(alpha))

    def rgba(self, color: Color, alpha: float | Array, count: int) -> Array:
        """One packed color for each element. Mixed colors are rounded, so that many are shared."""
        if isinstance(color, str) and not isinstance(alpha, np.ndarray):
            return np.full(count, self.packed(color, alpha))
        if isinstance(color, np.ndarray) and not isinstance(alpha, np.ndarray):
            table = _slot_rgba(self.theme, float(alpha))
            return np.broadcast_to(table.take(np.where(color < 0, SLOTS, color % SLOTS)), count)
        rgb = self.theme.rgb(color)
        if isinstance(color, Blend | Ramp) and count > 100:
            rgb = np.rint(rgb / 8.5) * 8.5
        if np.ndim(alpha):
            alpha = np.rint(np.fmax(alpha, 0) * 51) / 51
        red, green, blue = np.rint(np.fmax(rgb, 0)).astype(np.int64).T
        opacity = np.rint(np.minimum(alpha, 1) * 255).astype(np.int64)
        return np.full(count, opacity << 24 | red << 16 | green << 8 | blue)

    def near(self, pixels: Array, margin: float = 40) -> Array:
        frame, (x, y) = self.frame, pixels.T
        across = (x >= frame.left - margin) & (x <= frame.left + frame.view.width + margin)
        return np.asarray(
            across & (y >= frame.top - margin) & (y <= frame.top + frame.view.height + margin)
        )


def as_qt(table: Array, kind: type) -> tuple[Any, int]:
    """A C-ordered table of doubles as the pointer and count that QPainter takes, with no copy.

    Each row holds the fields of one `kind`. The table must outlive the pointer.
    """
    return wrapInstance(table.ctypes.data, kind), len(table)


def groups(keys: Array, keep: Array) -> Iterator[Array]:
    """The indices of the kept elements that share each key, in the keys' order."""
    for _ in range(FEW):  # picking out a few classes beats sorting
        if not keep.any():
            return
        same = keys == keys.min(where=keep, initial=keys.max())
        yield np.flatnonzero(same & keep)
        keep = keep & ~same
    indices = np.flatnonzero(keep)
    indices = indices[np.argsort(keys[indices], kind="stable")]
    if len(indices):
        ranked = keys[indices]
        cuts = [0, *(np.flatnonzero(ranked[1:] != ranked[:-1]) + 1).tolist(), len(indices)]
        yield from (indices[start:end] for start, end in pairwise(cuts))
