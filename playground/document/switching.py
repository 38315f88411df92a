"""An ensemble or an evaluation classifies or regresses, as the user's own target asks."""

from contextlib import suppress
from dataclasses import replace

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


def switched(spec: Spec) -> Spec | None:
    """For the other of the two tasks. None if it has one, or the user has chosen its members."""
    other = checked(Spec(spec.demo, dict(find_demo(spec.demo).other_task))).settings
    given = {name: value for name, value in spec.settings.items() if name in other}
    if not other or given not in ({}, other):
        return None
    rest = {name: value for name, value in spec.settings.items() if name not in other}
    return replace(spec, settings=rest if given else rest | other, interventions=())


def for_target(spec: Spec, table: Dataset) -> Spec:
    """Switched, if only then it can predict this table's target."""
    other = switched(spec)
    if other is None or takes_table(build(spec).task, table):
        return spec
    return other if takes_table(build(other).task, table) else spec
