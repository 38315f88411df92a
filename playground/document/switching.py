"""An ensemble or an evaluation classifies or regresses, as the user's own target asks."""

from collections.abc import Callable
from contextlib import suppress

from playground.data.dataset import Dataset
from playground.data.questions import Undecided
from playground.data.roles import for_task
from playground.data.targets import repeats
from playground.demos.catalog import find_demo
from playground.demos.spec import Spec, build, checked
from playground.engine.base import Task
from playground.engine.errors import InputError


def takes_table(task: Task, table: Dataset) -> bool:
    target = table.column(table.target) if table.target else None
    measured = target is not None and target.numeric and not repeats(target)
    if task is Task.OTHER or (task is Task.CLASSIFY and measured):
        return False
    try:
        with suppress(Undecided):  # an open question is no reason to change the demo
            for_task(table, task)
    except InputError:
        return False
    return True


def prefers(task: Task, table: Dataset) -> bool:
    """Where there is a choice, a target of two values holds classes."""
    is_binary = table.target is not None and table.column(table.target).distinct == 2
    return takes_table(task, table) and not (is_binary and task is Task.REGRESS)


def switched(spec: Spec) -> Spec | None:
    """For the other of the two tasks. None if it has one, or the user has chosen its members."""
    other = checked(Spec(spec.demo, dict(find_demo(spec.demo).other_task)))
    if not other.settings:
        return None
    rest = {name: value for name, value in spec.settings.items() if name not in other.settings}
    usual, swapped = Spec(spec.demo, rest), Spec(spec.demo, rest | other.settings)
    if build(spec) == build(usual):
        return swapped
    return usual if build(spec) == build(swapped) else None


def for_target(spec: Spec, suits: Callable[[Task], bool]) -> Spec:
    """Switched, if only then its task suits the target."""
    other = switched(spec)
    if other is None or suits(build(spec).task):
        return spec
    return other if suits(build(other).task) else spec
