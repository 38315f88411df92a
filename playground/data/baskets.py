"""Baskets: sets of items."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from playground.data.dataset import Dataset
from playground.data.input import Input, Origin
from playground.data.limits import check_shape
from playground.data.streams import stream
from playground.engine.base import Array
from playground.engine.errors import InputError

_BASKET = r"(basket|transaction|order|invoice|receipt|cart|t?id)[ _-]?(id|no|number)?"
_GAPS = ("", "?", "NA")


@dataclass(frozen=True, eq=False, kw_only=True)
class Baskets(Input):
    kind: ClassVar[str] = "baskets"
    noun: ClassVar[str] = "baskets of items"
    builtins: ClassVar[dict[str, str]] = {"breakfast": "Breakfast baskets (synthetic)"}

    items: tuple[str, ...]
    members: Array  # the items of one basket after another, as indices into `items`
    sizes: Array  # of each basket

    def __post_init__(self) -> None:
        super().__post_init__()
        check_shape(self.sizes.size, 1)
        if not self.members.size:
            raise InputError("There are no baskets. Put one on each line, like: bread, milk")
        if (
            any(each.ndim != 1 or each.dtype.kind != "i" for each in (self.members, self.sizes))
            or min(self.members.min(), self.sizes.min(initial=0)) < 0
            or self.members.max() >= len(self.items)
            or self.sizes.sum() != len(self.members)
        ):
            raise InputError("The baskets do not match their list of items.")

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def contents(self) -> tuple[tuple[str, ...], ...]:
        names, ends = [self.items[i] for i in self.members.tolist()], np.cumsum(self.sizes).tolist()
        return tuple(tuple(names[a:b]) for a, b in zip([0, *ends], ends, strict=False))

    @classmethod
    def of(cls, baskets: Iterable[Iterable[str]]) -> Self:
        """An item that is repeated counts once. A basket with nothing in it is left out."""
        sets = [found for basket in baskets if (found := sorted(set(filter(None, basket))))]
        index = {item: i for i, item in enumerate(sorted({item for each in sets for item in each}))}
        members = np.array([index[item] for each in sets for item in each], dtype=np.int32)
        return cls(items=tuple(index), members=members, sizes=np.array([len(s) for s in sets]))

    @classmethod
    def of_table(cls, table: Dataset, names: list[str]) -> Self:
        """A basket for each row, with an item `column=value` for each of these columns."""
        columns = [table.column(name) for name in names]
        baskets = cls.of(
            [f"{column.name}={text}" for column in columns if (text := column.text(row))]
            for row in range(len(table))
        )
        return replace(baskets, origin=table.origin)

    def with_basket(self, row: int, items: list[str]) -> Self:
        """One past the last row adds a basket, and no items remove one."""
        changed = self.of([*self.contents[:row], items, *self.contents[row + 1 :]])
        return replace(changed, origin=self.origin)

    @classmethod
    def builtin(cls, name: str, seed: int) -> Self:
        """Butter goes with bread and jam with butter. Milk is everywhere, but less so with tea."""
        rng = stream(seed, "baskets")
        order = rng.permutation(20)
        buyers = {
            "bread": order[:13],
            "butter": order[2:14],
            "jam": np.append(order[4:11], order[14]),
            "tea": np.append(rng.choice(order[1:18], 6, replace=False), order[18:]),
            "milk": order[1:18],
        }
        baskets = cls.of(
            [item for item, rows in buyers.items() if row in rows] for row in range(20)
        )
        origin = Origin("builtin", cls.builtins[name], "Synthetic, with planted rules")
        return replace(baskets, origin=origin)

    @classmethod
    def read(cls, path: Path) -> Self:
        """One basket a line, a basket and an item a row, or a categorical table."""
        from playground.data.reading import read_cells

        rows = read_cells(path)
        notes: tuple[str, ...] = ()
        if _is_pairs(rows):
            grouped: dict[str, list[str]] = {}
            for basket, item in rows[_starts_with_header(rows) :]:
                grouped.setdefault(basket, []).append(item)
            baskets, notes = cls.of(grouped.values()), ("Read as a basket and an item a row.",)
        elif _is_table(rows):
            baskets = cls.of(
                [
                    f"{name}={cell}"
                    for name, cell in zip(rows[0], row, strict=True)
                    if name and cell not in _GAPS
                ]
                for row in rows[1:]
            )
            notes = ("Read as a table under a header, so items are column=value.",)
        else:
            baskets = cls.of(rows)
        return replace(baskets, origin=Origin("imported", path.name), notes=notes)


def _starts_with_header(rows: list[list[str]]) -> bool:
    named = re.fullmatch(_BASKET, rows[0][0], re.IGNORECASE) is not None
    return named or (not re.search(r"\d", rows[0][0]) and bool(re.search(r"\d", rows[1][0])))


def _is_pairs(rows: list[list[str]]) -> bool:
    """Two columns, of which the first is named as baskets or holds ids that repeat."""
    if len(rows) < 2 or any(len(row) != 2 for row in rows):
        return False
    if re.fullmatch(_BASKET, rows[0][0], re.IGNORECASE):
        return True
    ids, items = ({row[side] for row in rows[1:]} for side in (0, 1))
    numbered = all(re.search(r"\d", each) for each in ids)
    return numbered and len(ids) < len(rows) - 1 and len(ids & items) <= len(ids) / 2


def _is_table(rows: list[list[str]]) -> bool:
    """Equally long rows, under a first whose names are all different and never come again."""
    if len(rows) < 3 or len(rows[0]) < 2 or any(len(row) != len(rows[0]) for row in rows):
        return False
    names = {name for name in rows[0] if name}
    complete = len(names) == len(rows[0]) - (not rows[0][0])
    return complete and all(names.isdisjoint(row) for row in rows[1:])
