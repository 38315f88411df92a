"""Which column is the target, which are features and which are shown."""

from dataclasses import replace

import numpy as np

from playground.data.dataset import Dataset
from playground.data.limits import MAX_CLASSES
from playground.engine.base import Task
from playground.engine.errors import InputError

TARGET_NAMES = ("class", "label", "target")
SUPERVISED = (Task.CLASSIFY, Task.REGRESS)


def default_target(data: Dataset, task: Task) -> str | None:
    """The marked target, else a column named like one, else the last."""
    if data.target or data.origin.kind != "imported":
        return data.target
    named = [name for name in data.names if name.casefold() in TARGET_NAMES]
    last = next((c for c in reversed(data.columns) if c.type != "text"), data.columns[-1])
    if named or len(data.columns) == 1:
        return named[0] if named else None
    return last.name if task in SUPERVISED or last.type == "category" else None


def usable_features(data: Dataset) -> tuple[str, ...]:
    """Every numeric or categorical column but the target."""
    return tuple(c.name for c in data.columns if c.type != "text" and c.name != data.target)


def default_features(data: Dataset, categories: bool) -> tuple[str, ...]:
    """Every numeric column but the target; the categorical ones too if wanted or all there is."""
    usable = usable_features(data)
    numeric = tuple(name for name in usable if data.column(name).numeric)
    return usable if categories or not numeric else numeric


def with_features(data: Dataset, names: tuple[str, ...], task: Task) -> Dataset:
    """Learn from these columns, and show the first of them."""
    for name in names:
        if name == data.target and (task in SUPERVISED or data.labels):
            raise InputError(f"“{name}” is the target, so it cannot be a feature too.")
        if data.column(name).type == "text":
            raise InputError(f"“{name}” holds free text, so it cannot be a feature.")
    return replace(data, features=names, shown=names[:2])


def fitted_features(data: Dataset, task: Task) -> tuple[str, ...]:
    """The columns that a model of this task learns from."""
    names = data.shown if data.features is None else data.features
    predicts_target = task in SUPERVISED or data.labels is not None
    return tuple(name for name in names if not (predicts_target and name == data.target))


def for_task(data: Dataset, task: Task) -> Dataset:
    """The table with its target typed and its shown columns chosen for this task."""
    if task in SUPERVISED and data.target is None:
        raise InputError("This demo predicts a column, and the table has no target. Choose one.")
    if data.target:
        data = _with_typed_target(data, data.target, task)
    usable = usable_features(data)
    if data.features is not None:
        usable = fitted_features(data, task)
    if not usable:
        raise InputError("The table has no column to learn from. Choose at least one feature.")
    kept = [name for name in data.shown if name in usable or _is_axis(data, name)]
    numeric_first = sorted(usable, key=lambda name: not data.column(name).numeric)
    candidates = list(dict.fromkeys([*kept, *numeric_first]))
    if task is Task.REGRESS and data.target:
        return replace(data, shown=(next(n for n in candidates if n != data.target), data.target))
    if task is Task.CLASSIFY:
        candidates = [name for name in candidates if name != data.target]
    return replace(data, shown=tuple(candidates[:2]))


def _is_axis(data: Dataset, name: str) -> bool:
    """A curve's y is its target, and stays on the canvas for any other task."""
    return name == data.target and data.labels is None and data.features is None


def _with_typed_target(data: Dataset, name: str, task: Task) -> Dataset:
    target = data.column(name)
    if task is Task.REGRESS:
        numbers = target.as_number()
        if numbers is None:
            raise InputError(
                f"This demo predicts a number, and “{name}” holds classes. "
                "Choose a numeric target, or a classifier."
            )
        return data.with_column(numbers)
    distinct = len(np.unique(target.values[~np.isnan(target.values)]))
    if task is Task.CLASSIFY and distinct > MAX_CLASSES:
        raise InputError(
            f"“{name}” has {distinct:,} different values, and the limit is {MAX_CLASSES} classes. "
            "Choose another target, or a regression demo."
        )
    may_be_labels = name not in data.shown and distinct <= MAX_CLASSES
    if task is Task.CLASSIFY or may_be_labels:
        return data.with_column(replace(target.as_category(), type="category"))
    return data


def suits(data: Dataset, task: Task) -> bool:
    """Whether these points can go on to a demo of this task as they are."""
    if task is Task.CLASSIFY:
        return data.labels is not None and len(data.labels.levels) <= MAX_CLASSES
    if task is Task.REGRESS:
        return data.target is not None and data.labels is None
    return task is not Task.OTHER
