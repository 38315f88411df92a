"""What a handle, a cell or a button asks for: plain values that the document applies."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, TypeAlias

import numpy as np

from playground.engine.base import Array
from playground.engine.errors import InputError


@dataclass(frozen=True, eq=False)
class SetSettings:
    """New values by name (`model.k` for a member's). Numbers are held to their range."""

    values: dict[str, Any]


@dataclass(frozen=True)
class Append:
    """Add to the end of a text setting, whatever it holds by then."""

    name: str
    text: str


@dataclass(frozen=True)
class Intervention:
    """A change to a run in progress, which becomes step `step`. Later ones are forgotten.

    If `name` is a setting, the run carries on with `value`. Otherwise the demo's `intervene`
    says what it means.
    """

    step: int
    name: str
    value: Any

    @property
    def place(self) -> tuple[int, float, float]:
        """Which handle was dragged, and to where."""
        match self.value:
            case (Real() as index, Real() as x, Real() as y) if all(
                abs(each) <= 1e100 for each in self.value
            ):
                return max(0, int(float(index))), float(x), float(y)
        raise InputError(f"The move of “{self.name}” at step {self.step} is damaged.")


@dataclass(frozen=True)
class ClearInterventions:
    pass


@dataclass(frozen=True)
class NewSeed:
    """Draw the fit's random choices again. The points stay."""


@dataclass(frozen=True)
class GoToStep:
    """Move the playhead. None is the last step."""

    step: int | None


@dataclass(frozen=True)
class ChooseTile:
    """Make one tile of a comparison the one being edited, or its rival."""

    index: int
    rival: bool = False


@dataclass(frozen=True)
class Guessing:
    """Hide the model for a fresh guess, reveal it, or be done with guessing."""

    move: Literal["hide", "reveal", "end"]


@dataclass(frozen=True)
class SetCell:
    """Type into the table of points."""

    row_id: int
    column: str
    text: str


@dataclass(frozen=True, eq=False)
class SetInput:
    """Replace the document's input with an edited copy."""

    input: Any


Edit: TypeAlias = (
    SetSettings
    | Append
    | Intervention
    | ClearInterventions
    | NewSeed
    | GoToStep
    | ChooseTile
    | Guessing
    | SetCell
    | SetInput
)


class Drag:
    """Turns a drag into an edit, in the window's process, so a subclass is plain data.

    Each edit applies to the document as it was when the drag began.
    """

    def edit(self, path: Array) -> Edit:
        """`path` holds every position so far, shape (moves, 2), in the panel's coordinates."""
        raise NotImplementedError


@dataclass(frozen=True)
class DragSettings(Drag):
    """The position across and up becomes the value of one or two settings."""

    x: str | None = None
    y: str | None = None

    def edit(self, path: Array) -> Edit:
        pairs = zip((self.x, self.y), path[-1].tolist(), strict=True)
        return SetSettings({name: value for name, value in pairs if name})


@dataclass(frozen=True, eq=False)
class DragToNearest(Drag):
    """A setting takes the value of the nearest stop. A NaN coordinate is not compared."""

    name: str
    stops: Array  # (n, 2)
    values: Array  # (n,)

    def edit(self, path: Array) -> Edit:
        nearest = np.nansum((self.stops - path[-1]) ** 2, axis=1).argmin()
        return SetSettings({self.name: self.values[nearest].item()})


@dataclass(frozen=True)
class DragIntervention(Drag):
    """An intervention whose value is (index, x, y)."""

    step: int
    name: str
    index: int = 0

    def edit(self, path: Array) -> Edit:
        return Intervention(self.step, self.name, (self.index, *path[-1].tolist()))


class Typing:
    """Turns text typed into a table's cell into an edit, or raises InputError. Plain data."""

    def edit(self, row: int, column: int, text: str) -> Edit:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class TypeIntoData(Typing):
    """For a table that lists these rows and columns of the points."""

    row_ids: Array
    columns: tuple[str, ...]

    def edit(self, row: int, column: int, text: str) -> Edit:
        return SetCell(int(self.row_ids[row]), self.columns[column], text)


@dataclass(frozen=True)
class TypeIntoMatrix(Typing):
    """For a table that shows a matrix setting."""

    name: str
    rows: tuple[tuple[float, ...], ...]

    def edit(self, row: int, column: int, text: str) -> Edit:
        rows: list[list[Any]] = [list(each) for each in self.rows]
        rows[row][column] = text
        return SetSettings({self.name: rows})
