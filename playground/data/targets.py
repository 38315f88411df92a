"""Which column of an imported table is the target, where the file settles it."""

from collections.abc import Collection

from playground.data.dataset import Column, Dataset
from playground.data.identifiers import is_identifier, words_of
from playground.data.limits import MAX_CLASSES
from playground.data.questions import Choice, Undecided
from playground.engine.base import Task

TARGET_NAMES = ("class", "label", "target")
MOST_OFFERED = 12
# These never choose a target. They only raise a doubt about the last column.
_OUTCOME_WORDS = {
    Task.CLASSIFY: {
        *TARGET_NAMES, "outcome", "result", "response", "survived", "diagnosis", "species",
        "churn", "spam", "fraud", "default", "disease", "approved", "admit", "passed",
    },
    Task.REGRESS: {"target", "outcome", "response", "price", "sales", "salary", "charges", "mpg"},
}  # fmt: skip


def is_informative(column: Column) -> bool:
    """It is no identifier, free text or constant. One that could not be read yet may be."""
    readable = column.type != "text" or column.question is not None
    return readable and column.distinct > 1 and not is_identifier(column)


def repeats(column: Column) -> bool:
    return column.distinct <= max(2, column.known / 2)


def could_be_target(column: Column, task: Task) -> bool:
    if not is_informative(column):
        return False
    if task is Task.REGRESS:
        return column.type != "category"
    coded = column.whole and (repeats(column) or column.name.casefold() in TARGET_NAMES)
    return column.distinct <= MAX_CLASSES and (column.type == "category" or coded)


def default_target(data: Dataset, task: Task, features: Collection[str] = ()) -> str | None:
    """The marked column, else a named one, else the only one that suits, else the last.

    For a task that predicts, it raises Undecided where none of these holds. `features`
    are the case-folded names of columns that the user wants to learn from, which are passed over
    unless their name says that they are the target.
    """
    if data.target or data.origin.kind != "imported":
        return data.target
    passed_over = set(features) - set(TARGET_NAMES)
    columns = [column for column in data.columns if column.name.casefold() not in passed_over]
    named = [c for name in TARGET_NAMES for c in columns if c.name.casefold() == name]
    informative = [column for column in columns if is_informative(column)]
    if task not in (Task.CLASSIFY, Task.REGRESS):
        ending = informative[-1:] if features or len(informative) > 1 else []
        ending = [c for c in ending if not c.numeric or _is_outcome(c, Task.CLASSIFY)]
        last = [c for c in ending if could_be_target(c, task)]
        return next((c.name for c in (*named, *last) if c.type != "text"), None)
    suited = [column for column in informative if could_be_target(column, task)]
    y = [column for column in columns if column.name.casefold() == "y"]
    if chosen := next((column for column in (*named, *y) if column in suited), None):
        return chosen.name
    # The file names its target, and that is for another kind of demo.
    other = [c for c in named if c in informative] + [c for c in y if c in informative[-1:]]
    if suited and not other:
        last_will_do = suited[-1] is informative[-1] and not _is_doubtful(suited, task)
        if task is Task.CLASSIFY and (amount := _amount_before(suited[-1], informative)):
            raise _question(suited, [amount], task)
        if len(suited) == 1 or last_will_do:
            return suited[-1].name
    raise _question(suited, other, task)


def any_target(data: Dataset, features: Collection[str] = ()) -> str | None:
    """For when no demo is chosen yet: classes if a column could hold them, or else a number."""
    for task in (Task.CLASSIFY, Task.REGRESS):
        try:
            return default_target(data, task, features) if len(data.columns) > 1 else data.target
        except Undecided as question:
            named = any(name.casefold() in (*TARGET_NAMES, "y") for name in data.names)
            if question.choices and not (named and task is Task.CLASSIFY):
                raise
    return default_target(data, Task.CLUSTER, features)


def either_target(data: Dataset) -> Undecided:
    """The question of a demo that can predict a class or a number."""
    suited = [c for c in data.columns if any(could_be_target(c, task) for task in _OUTCOME_WORDS)]
    likely = named_like_targets(data)
    return _question(sorted(suited, key=lambda column: column.name not in likely), [], None)


def named_like_targets(data: Dataset) -> list[str]:
    """The columns whose names and values suggest something to predict, for any kind of demo."""
    return [
        column.name
        for column in data.columns
        if any(
            _is_outcome(column, task) and could_be_target(column, task) for task in _OUTCOME_WORDS
        )
    ]


def _is_outcome(column: Column, task: Task) -> bool:
    """A bare "value" could be any measurement, but a "resale value" is a price."""
    words = words_of(column.name).split()
    is_price = task is Task.REGRESS and words[1:][-1:] == ["value"]
    return is_price or bool(_OUTCOME_WORDS[task] & set(words))


def _amount_before(last: Column, columns: list[Column]) -> Column | None:
    """A price or the like that would end the table, but for one more category such as a region."""
    if len(columns) < 3 or last is not columns[-1] or last.numeric or last.distinct <= 2:
        return None
    before = columns[-2]
    is_amount = _is_outcome(before, Task.REGRESS) and before.numeric
    if is_amount and not could_be_target(before, Task.CLASSIFY):
        return None if _is_outcome(last, Task.CLASSIFY) else before
    return None


def _is_doubtful(suited: list[Column], task: Task) -> bool:
    """Whether anything speaks against the last of these."""
    *others, last = suited
    outcomes = [c for c in suited if _OUTCOME_WORDS[task] & set(words_of(c.name).split())]
    if outcomes:
        return last not in outcomes
    if task is Task.REGRESS:
        return last.distinct <= 3 and last.known > 20
    is_count = last.numeric and last.distinct > 2 and not all(c.numeric for c in others)
    has_gaps = last.known < len(last.values)
    return is_count or (has_gaps and any(c.known == len(c.values) for c in others))


def _question(suited: list[Column], named: list[Column], task: Task | None) -> Undecided:
    wanted = {Task.REGRESS: "a number", None: "a class or a number"}.get(task, "a class")
    message = f"This demo predicts {wanted}, and "
    if named:
        message += f"“{named[0].name}” does not hold {wanted} for each row."
        message += " It looks like the target for another kind of demo."
    elif suited:
        message += "the file does not say which column that is."
    else:
        message += "no column looks like one."
    offered = [column.name for column in suited[:MOST_OFFERED]]
    if offered:
        more = f" and {len(suited) - len(offered):,} more" if len(suited) > len(offered) else ""
        message += f" Choose the target. These would do: {', '.join(offered)}{more}."
    else:
        message += " Choose a target, or another kind of demo."
    return Undecided(message, tuple(Choice(f"Predict {n}", "target", n) for n in offered))
