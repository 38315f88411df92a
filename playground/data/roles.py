"""Which columns are features and which are shown, and the target as a task needs it."""

from dataclasses import replace

from playground.data.dataset import Dataset
from playground.data.limits import MAX_CLASSES
from playground.data.targets import is_informative, repeats
from playground.engine.base import Task
from playground.engine.errors import InputError

SUPERVISED = (Task.CLASSIFY, Task.REGRESS)


def usable_features(data: Dataset) -> tuple[str, ...]:
    """Every numeric or categorical column but the target."""
    return tuple(c.name for c in data.columns if c.type != "text" and c.name != data.target)


def default_features(data: Dataset, categories: bool) -> tuple[str, ...]:
    """Every measurement but the target; the categories too if wanted or all there is.

    An imported table's identifiers, free text and constants are left out, and so are remarks that
    most rows lack. Its columns that could not be read are not, so that their questions get asked.
    """
    if data.origin.kind == "imported":
        columns = [c for c in data.columns if c.name != data.target and is_informative(c)]
        columns = [c for c in columns if c.type != "category" or 2 * c.known >= len(data)]
    else:
        columns = [data.column(name) for name in usable_features(data)]
    measurements = [column for column in columns if column.type != "category"]
    return tuple(c.name for c in (columns if categories or not measurements else measurements))


def with_features(data: Dataset, names: tuple[str, ...], task: Task) -> Dataset:
    """Learn from these columns, and show the first of them."""
    data.check_readable(names)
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


def for_task(data: Dataset, task: Task, finds_labels: bool = True) -> Dataset:
    """The table with its target typed and its shown columns chosen for this task.

    With `finds_labels`, a task that predicts nothing takes a target of a few codes as classes.
    """
    if task in SUPERVISED and data.target is None:
        raise InputError("This demo predicts a column, and the table has no target. Choose one.")
    types_target = finds_labels or task in SUPERVISED
    if data.target and types_target:
        data.check_readable([data.target])
        data = _with_typed_target(data, data.target, task)
    usable = usable_features(data) if data.features is None else fitted_features(data, task)
    kept = [name for name in data.shown if name in usable or _is_axis(data, name)]
    if data.features is None:
        usable = default_features(data, categories=True)
    numeric_first = sorted(usable, key=lambda name: data.column(name).type == "category")
    candidates = list(dict.fromkeys([*kept, *numeric_first]))
    features = [name for name in candidates if name != data.target]
    if not features:
        raise InputError(
            "The table has no column to learn from. Choose at least one feature: identifiers, "
            "free text and constants are not taken unasked."
        )
    shown = tuple((features if task is Task.CLASSIFY else candidates)[:2])
    if task is Task.REGRESS and data.target:
        shown = (features[0], data.target)
    data.check_readable((*shown, *(data.features or ())))
    data = replace(data, shown=shown)
    if data.target and finds_labels and task not in SUPERVISED:  # it may have left the canvas
        return _with_typed_target(data, data.target, task)
    return data


def _is_axis(data: Dataset, name: str) -> bool:
    """A curve's y is its target, and stays on the canvas for any other task."""
    is_curve = data.origin.kind != "imported" or len(default_features(data, False)) < 2
    return is_curve and name == data.target and data.labels is None and data.features is None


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
    distinct = target.distinct
    if task is Task.CLASSIFY and distinct > MAX_CLASSES:
        raise InputError(
            f"“{name}” has {distinct:,} different values, and the limit is {MAX_CLASSES} classes. "
            "Choose another target, or a regression demo."
        )
    is_measured = not (target.whole or repeats(target))
    if task is Task.CLASSIFY and is_measured:
        raise InputError(
            f"This demo predicts a class, and “{name}” holds measurements. "
            "Choose another target, or a regression demo."
        )
    may_be_labels = name not in data.shown and distinct <= MAX_CLASSES and not is_measured
    if task is Task.CLASSIFY or may_be_labels:
        return data.with_column(replace(target.as_category(), type="category"))
    return data


def is_graded(data: Dataset) -> bool:
    """Whether the user's target, such as a rating from 1 to 5, serves as classes and as numbers."""
    if data.target is None or data.origin.kind != "imported":
        return False
    numbers = data.column(data.target).as_number()
    return bool(
        numbers and numbers.whole and repeats(numbers) and 2 < numbers.distinct <= MAX_CLASSES
    )


def suits(data: Dataset, task: Task) -> bool:
    """Whether these points can go on to a demo of this task as they are."""
    if task is Task.CLASSIFY:
        return data.labels is not None and len(data.labels.levels) <= MAX_CLASSES
    if task is Task.REGRESS:
        return data.target is not None and data.labels is None
    return task is not Task.OTHER
