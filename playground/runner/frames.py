"""The frames of an animation: the timeline's steps, or a sweep of one setting."""

from dataclasses import dataclass

import numpy as np

from playground.demos.spec import owner_of
from playground.document.changes import set_settings
from playground.document.state import Document
from playground.engine.errors import InputError

MAX_FRAMES, USUAL_FRAMES, USUAL_SWEEP = 1000, 200, 24


@dataclass(frozen=True)
class Frame:
    step: int | None = None
    document: Document | None = None  # in place of the present one
    label: str = ""  # added to the title


def _checked(count: int) -> int:
    if not 1 <= count <= MAX_FRAMES:
        raise InputError(f"An animation has from 1 to the limit of {MAX_FRAMES:,} frames.")
    return count


def timeline_frames(steps: int, count: int | None) -> list[Frame]:
    """Every step, or `count` of them, evenly spread and ending on the last."""
    if not steps:
        raise InputError("There is no fit to animate yet. Wait for it, or mend what it reports.")
    count = min(steps, USUAL_FRAMES if count is None else _checked(count))
    chosen = np.rint(np.linspace(steps - 1, 0, count))[::-1].astype(int).tolist()
    return [Frame(step, label=f"step {step:,} of {steps - 1:,}") for step in chosen]


def sweep_frames(
    document: Document, path: str, first: str, last: str, count: int | None
) -> list[Frame]:
    """Evenly spaced on the setting's own scale."""
    declared = owner_of(document.spec, path)[1]
    ends = [declared.check(end) for end in (first, last)]
    if declared.kind not in ("int", "float") or None in ends:
        raise InputError(f"Only a number can be swept, from one value to another: {path}=1:10.")
    space = np.geomspace if declared.log and min(ends) > 0 else np.linspace
    values = space(ends[0], ends[1], USUAL_SWEEP if count is None else _checked(count)).tolist()
    rounded = [round(v) if declared.kind == "int" else float(f"{v:.3g}") for v in values]
    return [
        Frame(None, set_settings(document, {path: value}), f"{path} = {declared.show(value)}")
        for value in dict.fromkeys(min(max(value, min(ends)), max(ends)) for value in rounded)
    ]
