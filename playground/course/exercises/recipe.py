"""Drawing an exercise's small whole numbers from a seed, and making a document of them."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from playground.data.baskets import Baskets
from playground.data.dataset import Column, Dataset
from playground.data.input import Input
from playground.demos.catalog import find_demo
from playground.demos.core.declare import Example
from playground.demos.spec import Spec, with_setting
from playground.document.changes import example_input, new_document
from playground.document.query import with_typed_query
from playground.document.state import Document
from playground.engine.base import Rng
from playground.engine.errors import InputError

MOST_ROWS, MOST_COLUMNS = 30, 8
PRESENT = "yes"  # in a recipe for baskets, whose columns are the items
_RULE = re.compile(
    r"(?:(?P<count>[1-9][0-9]?) of )?(?P<different>different )?"
    r"(?:(?P<low>-?[0-9]{1,3})\.\.(?P<high>-?[0-9]{1,3})|(?P<words>[\w+-]+(?:\|[\w+-]+)*))"
)


@dataclass(frozen=True)
class DrawRule:
    """What to draw: `0..9`, `yes|no`, `different 1..12`, or a list such as `5 of 0..9`."""

    choices: tuple[int | str, ...]
    count: int | None
    different: bool

    @classmethod
    def read(cls, text: str) -> "DrawRule":
        found = _RULE.fullmatch(text)
        if found is None or (found["low"] and int(found["low"]) > int(found["high"])):
            raise InputError(f"“{text[:40]}” is not a rule such as 0..9, yes|no or 5 of 0..9.")
        choices: tuple[int | str, ...] = (
            tuple(found["words"].split("|"))
            if found["words"]
            else tuple(range(int(found["low"]), int(found["high"]) + 1))
        )
        return cls(choices, int(found["count"] or 0) or None, bool(found["different"]))

    def several(self, count: int, rng: Rng) -> list[Any]:
        if self.different and count > len(self.choices):
            raise InputError(f"A rule asks for {count} different values of {len(self.choices)}.")
        picks = rng.choice(len(self.choices), count, replace=not self.different)
        return [self.choices[pick] for pick in picks]

    def value(self, rng: Rng) -> Any:
        """Several letters make a word."""
        drawn = self.several(self.count or 1, rng)
        if isinstance(drawn[0], str):
            return "".join(drawn)
        return drawn if self.count else drawn[0]


@dataclass(frozen=True)
class Group:
    """Rows that are drawn alike."""

    rows: int
    columns: dict[str, str]  # a rule for each
    held_out: bool = False


@dataclass(frozen=True)
class ExerciseRecipe:
    """A setting or the query may hold `{name}`, for one of the `values`."""

    demo: str
    settings: dict[str, str] = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)  # a rule for each
    table: tuple[Group, ...] = ()
    target: str | None = None
    ordered: bool = False  # the rows are sorted by their first column, instead of shuffled
    query: str = ""
    generator: str = ""  # in place of a table, for more points than suit paper
    test_fraction: float = 0.0

    def __post_init__(self) -> None:
        find_demo(self.demo)
        cells = [rule for group in self.table for rule in group.columns.values()]
        for rule in (*self.values.values(), *cells):
            DrawRule.read(rule)
        if not self.table:
            return
        rows = [group.rows for group in self.table]
        if min(rows) < 1 or sum(rows) > MOST_ROWS:
            raise InputError(f"A recipe’s table has from 1 to {MOST_ROWS} rows.")
        names = self.table[0].columns.keys()
        if not 1 <= len(names - {self.target}) <= MOST_COLUMNS:
            raise InputError(f"A recipe’s table has from 1 to {MOST_COLUMNS} features.")
        if any(group.columns.keys() != names for group in self.table):
            raise InputError("Every group of a recipe’s table needs the same columns.")

    @property
    def is_random(self) -> bool:
        return bool(self.values or self.table or self.generator)

    def draw(self, rng: Rng) -> tuple[Document, dict[str, Any]]:
        """A document, and the values that were drawn for it."""
        values = {name: DrawRule.read(rule).value(rng) for name, rule in self.values.items()}
        spec = Spec(self.demo)
        for name, text in self.settings.items():
            spec = with_setting(spec, name, _filled(text, values))
        document = new_document(spec, self._input(spec, rng))
        return with_typed_query(document, _filled(self.query, values)), values

    def _input(self, spec: Spec, rng: Rng) -> Input | None:
        if self.generator:
            example = Example(self.generator, self.test_fraction)
            return example_input(spec, int(rng.integers(2**31)), example)
        if not self.table:
            return None
        cells: dict[str, list[Any]] = {name: [] for name in self.table[0].columns}
        for group in self.table:
            for name, column in cells.items():
                column += DrawRule.read(group.columns[name]).several(group.rows, rng)
        if Baskets in find_demo(self.demo).inputs:
            held = np.array(list(cells.values())).T == PRESENT
            return Baskets(items=tuple(cells), members=np.nonzero(held)[1], sizes=held.sum(axis=1))
        return self._table(cells, rng)

    def _table(self, cells: dict[str, list[Any]], rng: Rng) -> Dataset:
        columns = [self._column(name, values) for name, values in cells.items()]
        held_out = np.repeat([g.held_out for g in self.table], [g.rows for g in self.table])
        places = columns[0].values if self.ordered else rng.permutation(len(held_out))
        order = np.lexsort((places, held_out))
        table = Dataset.of([replace(c, values=c.values[order]) for c in columns], self.target)
        features = tuple(name for name in cells if name != self.target)
        is_curve = self.target is not None and table.column(self.target).numeric
        return replace(
            table,
            held_out=held_out[order],
            row_names=tuple(f"P{row + 1}" for row in range(len(order))),
            shown=(features[0], self.target) if is_curve and self.target else features[:2],
            features=features if is_curve or len(features) > 2 else None,
        )

    def _column(self, name: str, cells: list[Any]) -> Column:
        """A category has every level that could have been drawn, since a query may name it."""
        if all(isinstance(cell, int) for cell in cells):
            return Column(name, np.array(cells))
        possible = [
            each for group in self.table for each in DrawRule.read(group.columns[name]).choices
        ]
        column = Column.of_labels(name, [str(cell) for cell in (*cells, *possible)])
        return replace(column, values=column.values[: len(cells)])


def as_typed(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _filled(text: str, values: dict[str, Any]) -> str:
    for name, value in values.items():
        text = text.replace("{" + name + "}", as_typed(value))
    return text
