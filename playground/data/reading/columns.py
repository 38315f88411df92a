"""From a column of cells to numbers or categories, with a note for whatever had to be assumed."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from playground.data.dataset import Column, label_order
from playground.data.limits import MAX_MAGNITUDE
from playground.data.reading import cells
from playground.data.reading.options import Choice, ReadOptions, Undecided
from playground.engine.base import Array

MOST_LEVELS = 50  # a column with more, that seldom repeat, is free text
SAMPLE = 400


@dataclass
class ColumnReader:
    options: ReadOptions
    rows: Sequence[int]  # each row's number in the file
    notes: list[str] = field(default_factory=list)
    decimal: str | None = None  # the mark that the table as a whole shows
    point_by_default: bool = True  # 1.234 with no other evidence has a decimal point

    def learn_decimal(self, sample: list[str]) -> None:
        numbers = filter(None, map(cells.as_number, map(cells.clean, sample)))
        self.decimal = self.options.decimal or _proven_mark(list(numbers))

    def read(self, name: str, column: Sequence[str], declared: str | None = None) -> Column:
        """`declared` is the type that the file's own header gives it."""
        if name.casefold() in (each.casefold() for each in self.options.categorical):
            declared = "category"
        if declared in ("category", "text"):
            return self.labels(name, column, declared)
        if (plain := self._plain_numbers(column)) is not None:
            return Column(name, plain)
        texts = {cell: cells.clean(cell) for cell in dict.fromkeys(column)}
        counts = Counter(column)
        absent = cells.MISSING_NUMBER | {text.casefold() for text in self.options.missing}
        present = [cell for cell, text in texts.items() if text.casefold() not in absent]
        sample = present[:: len(present) // SAMPLE + 1]
        weight = sum(counts[cell] for cell in sample)
        numeric = sum(counts[cell] for cell in sample if cells.as_number(texts[cell]))
        dated = sum(counts[cell] for cell in sample if cells.is_value(texts[cell])) - numeric
        found = {cell: texts[cell] for cell in present}
        if 2 * dated > weight:
            values = self._dates(name, column, found)
        elif declared == "number" or (
            2 * numeric > weight and not self._coded(name, found, counts)
        ):
            values = self._numbers(name, column, found)
        elif not any(texts.values()):
            values = {}
        else:
            return self.labels(name, column)
        return Column(name, np.array([values.get(cell, np.nan) for cell in column]))

    def _plain_numbers(self, column: Sequence[str]) -> Array | None:
        """The usual case, at NumPy's speed."""
        doubtful = self.decimal == "comma" or not (self.decimal or self.point_by_default)
        whole = "".join(column)
        if self.options.missing or "_" in whole or (doubtful and "." in whole):
            return None
        if self.decimal == "comma":
            column = [cell.replace(",", ".") for cell in column]
        try:
            values = np.array(["nan" if c in ("", "NA", "?") else c for c in column], dtype=float)
        except ValueError:
            return None
        return None if (np.abs(values) > MAX_MAGNITUDE).any() else values

    def _coded(self, name: str, found: dict[str, str], counts: Counter[str]) -> bool:
        """A few repeated codes, such as 2, 3, 4 and "5 or more", are categories."""
        words = [cell for cell, text in found.items() if not text.isdecimal()]
        coded = (
            len(found) <= 12
            and bool(words)
            and all(counts[cell] >= 3 and not cells.as_number(found[cell]) for cell in words)
        )
        if coded:
            self.notes.append(
                f"“{name}” was read as categories, since it holds “{found[words[0]]}”."
            )
        return coded

    def _bad_cell(self, name: str, column: Sequence[str], cell: str, problem: str) -> Undecided:
        text = cells.clean(cell)
        return Undecided(
            f"Row {self.rows[column.index(cell)]}, column “{name}”: “{text[:60]}” {problem}.",
            (
                Choice(f"Treat “{text[:20]}” as missing", "missing", text),
                Choice("Read the column as categories", "categorical", name),
            ),
        )

    def _numbers(self, name: str, column: Sequence[str], found: dict[str, str]) -> dict[str, float]:
        numbers = {}
        for cell, text in found.items():
            if (number := cells.as_number(text)) is None:
                raise self._bad_cell(name, column, cell, "is not a number")
            numbers[cell] = number
        mark = self.options.decimal or _proven_mark(list(numbers.values())) or self.decimal
        mark = mark or self._default_mark(name, column, numbers)
        units = Counter(number.unit for number in numbers.values())
        unit = units.most_common(1)[0][0] if units else ""
        money = [each for each in units if each and cells.as_number(f"{each}1")]
        values = {}
        for cell, number in numbers.items():
            value = number.point if mark == "point" else number.comma
            if value is None:
                raise self._bad_cell(name, column, cell, f"is not a number with a decimal {mark}")
            if number.unit != unit and not (
                len(money) == 1 and {number.unit, unit} == {"", *money}
            ):
                raise self._bad_cell(name, column, cell, "is not in the same unit as the others")
            if abs(value) > MAX_MAGNITUDE:
                raise self._bad_cell(name, column, cell, "is larger than the limit of 1e100")
            values[cell] = float(f"{value / 100:.15g}") if unit == "%" else value
        if unit == "%":
            self.notes.append(f"Percentages in “{name}” were read as fractions: 50% is 0.5.")
        elif unit:
            self.notes.append(f"The numbers in “{name}” are in {unit}.")
        return values

    def _default_mark(
        self, name: str, column: Sequence[str], numbers: dict[str, cells.Number]
    ) -> str:
        for cell, number in numbers.items():
            if None in (number.point, number.comma):
                continue  # it has one reading at most
            if number.point != number.comma and ("," in cell or not self.point_by_default):
                raise Undecided(
                    f"Row {self.rows[column.index(cell)]}, column “{name}”: “{cell.strip()}” could "
                    f"be {number.point:g} or {number.comma:g}, and nothing in the file says which.",
                    (
                        Choice(f"It is {number.point:g}", "decimal", "point"),
                        Choice(f"It is {number.comma:g}", "decimal", "comma"),
                    ),
                )
        return "point"

    def _dates(self, name: str, column: Sequence[str], found: dict[str, str]) -> dict[str, float]:
        orders = [self.options.dates] if self.options.dates else ["day-first", "month-first"]
        readings = [
            {cell: cells.as_date(text, order == "day-first") for cell, text in found.items()}
            for order in orders
        ]
        whole = [reading for reading in readings if None not in reading.values()]
        if not whole:
            best = min(readings, key=lambda reading: [*reading.values()].count(None))
            cell = next(cell for cell, value in best.items() if value is None)
            raise self._bad_cell(name, column, cell, "is not a date like the others")
        if whole[0] != whole[-1]:
            cell = next(cell for cell in found if whole[0][cell] != whole[-1][cell])
            raise Undecided(
                f"Row {self.rows[column.index(cell)]}, column “{name}”: “{found[cell]}” could have "
                "the day or the month first, and no other date says which.",
                (
                    Choice("Day first", "dates", "day-first"),
                    Choice("Month first", "dates", "month-first"),
                ),
            )
        self.notes.append(f"Dates in “{name}” were read as days since 1970.")
        return {cell: value for cell, value in whole[0].items() if value is not None}

    def labels(self, name: str, column: Sequence[str], declared: str | None = None) -> Column:
        """Spellings that differ only in case, width or a final period are one label."""
        absent = cells.MISSING | {text.casefold() for text in self.options.missing}
        spellings: dict[str, Counter[str]] = {}
        keys: dict[str, str] = {}
        for cell, count in Counter(column).items():
            if (text := cells.clean(cell)).casefold() not in absent:
                text = cells.unguard(text)
                keys[cell] = unicodedata.normalize("NFKC", text).casefold().rstrip(".") or text
                spellings.setdefault(keys[cell], Counter())[text] += count
        names = {key: found.most_common(1)[0][0] for key, found in spellings.items()}
        if names.keys() <= {"true", "false"}:
            names = {key: key for key in names}
        elif merged := next((found for found in spellings.values() if len(found) > 1), None):
            (usual, _), (other, _) = merged.most_common(2)
            self.notes.append(f"In “{name}”, “{other}” was taken to be “{usual}”.")
        free = len(names) > MOST_LEVELS and 2 * len(names) > len(column)
        is_text = declared == "text" or (declared is None and free)
        levels = list(names.values()) if is_text else sorted(names.values(), key=label_order)
        code = {level: index for index, level in enumerate(levels)}
        codes = {cell: code[names[key]] for cell, key in keys.items()}
        values = np.array([codes.get(cell, np.nan) for cell in column], dtype=float)
        return Column(name, values, "text" if is_text else "category", tuple(levels))


def _proven_mark(numbers: list[cells.Number]) -> str | None:
    """The decimal mark under which more of these numbers make sense."""
    points, commas = (sum(number[i] is not None for number in numbers) for i in (0, 1))
    return None if points == commas else "point" if points > commas else "comma"
