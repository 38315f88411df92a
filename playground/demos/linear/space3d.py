"""A box in three dimensions, projected onto a plot that a drag turns."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from playground.engine.base import Array
from playground.figure.edits import Drag, Edit, SetSettings

CORNERS = np.array(list(product((0.0, 1.0), repeat=3)))
EDGES = np.array([(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit])


@dataclass(frozen=True, eq=False)
class Box:
    """Seen from afar, `turn` degrees around its third axis and `tilt` degrees from above."""

    low: Array
    high: Array
    turn: float
    tilt: float

    @property
    def corners(self) -> Array:
        return np.asarray(self.low + CORNERS * (self.high - self.low))

    @property
    def rotation(self) -> Array:
        """Its rows point right, up and toward the viewer."""
        turn, tilt = np.radians([self.turn, self.tilt])
        right = np.array([np.cos(turn), -np.sin(turn), 0])
        toward = np.array(
            [-np.sin(turn) * np.cos(tilt), -np.cos(turn) * np.cos(tilt), np.sin(tilt)]
        )
        return np.array([right, np.cross(toward, right), toward])

    def project(self, points: Array) -> Array:
        """Shape (n, 3): across, up and nearness. The whole box lies within 1 of the origin."""
        radius = np.linalg.norm(self.high - self.low) / 2
        return np.asarray((points - (self.low + self.high) / 2) @ self.rotation.T / radius)

    def cut(self, normal: Array, offset: float) -> Array:
        """The corners, in order, of the polygon in which the plane meets the box; maybe none."""
        start, end = self.corners[EDGES.T]
        before, after = start @ normal + offset, end @ normal + offset
        crosses = (before > 0) != (after > 0)
        share = before[crosses] / (before - after)[crosses]
        points = start[crosses] + share[:, None] * (end - start)[crosses]
        if len(points) < 3:
            return np.empty((0, 3))
        flat = np.delete(points - points.mean(axis=0), np.abs(normal).argmax(), axis=1)
        return np.asarray(points[np.argsort(np.arctan2(flat[:, 1], flat[:, 0]))])


@dataclass(frozen=True)
class DragToTurn(Drag):
    """Changes the settings `turn` and `tilt` from these values."""

    turn: float
    tilt: float

    def edit(self, path: Array) -> Edit:
        across, up = (90 * (path[-1] - path[0])).tolist()
        turn = (self.turn + across + 180) % 360 - 180
        return SetSettings({"turn": round(turn, 1), "tilt": round(self.tilt - up, 1)})
