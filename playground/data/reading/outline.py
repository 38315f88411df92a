"""Finding the table in a grid of cells: under a title, above notes, with or without a header."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import median_high
from typing import NamedTuple

from playground.data.reading import cells
from playground.data.reading.options import Choice, ReadOptions, Undecided

LOOKED_AT = 200  # rows, at each end
TOTALS = re.compile(r"(grand )?(totals?|sum|mean|average)\W*", re.IGNORECASE)
UNIT = re.compile(r"[(\[].*[)\]]|[^\s\d]{1,5}|units?|\S+/\S+")


class Row(NamedTuple):
    number: int  # in the file, from 1
    cells: list[str]


@dataclass(frozen=True)
class Outline:
    header: list[str] | None
    start: int  # the index of the first row of data
    width: int
    numeric: list[int]  # the columns that mostly hold numbers or dates
    notes: list[str]


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell]


def _cleaned(rows: list[Row]) -> list[Row]:
    return [Row(row.number, [cells.clean(cell) for cell in row.cells]) for row in rows]


def _present(row: Row, columns: list[int], shift: int = 0) -> list[str]:
    """The row's cells in these columns, but for the missing ones."""
    found = [row.cells[c - shift] for c in columns if 0 <= c - shift < len(row.cells)]
    return [cell for cell in found if cell.casefold() not in cells.MISSING_NUMBER]


def _left_out(rows: list[Row], where: str) -> list[str]:
    if not rows:
        return []
    first = " ".join(_filled(rows[0]))[:50]
    lines = "1 line" if len(rows) == 1 else f"{len(rows)} lines"
    return [f"Left out {lines} {where} the table, from row {rows[0].number}: “{first}”."]


def outline(rows: list[Row], options: ReadOptions) -> Outline:
    """From the first rows, none of which is blank."""
    rows = _cleaned(rows[: max(12, min(LOOKED_AT, 20_000 // len(rows[-1].cells)))])
    lengths = Counter(len(row.cells) for row in rows)
    width = max(lengths, key=lambda length: (lengths[length], length))
    body = [row for row in rows if len(row.cells) == width]
    body = body[min(5, len(body) // 2) :]
    usual = median_high(len(_filled(row)) for row in body)
    numeric = []
    for column in range(width):
        found = [cell for row in body for cell in _present(row, [column])]
        if 2 * sum(map(cells.is_value, found)) > len(found):
            numeric.append(column)

    def full(row: Row) -> bool:
        return (
            len(_filled(row)) >= max(min(2, usual), 0.75 * usual - 0.5)
            and len(row.cells) >= width - 1
        )

    def names_numbers(row: Row) -> bool:
        named = _present(row, numeric, shift=max(0, width - len(row.cells)))
        return 2 * len(named) >= len(numeric) > 0 and not any(map(cells.is_value, named))

    def is_title(row: Row) -> bool:
        return (
            not full(row) and not names_numbers(row) and not cells.is_value(_filled(row)[0])
        ) or (len(_filled(row)) == 1 < usual - 1 and len(row.cells) < width - 1)

    heads = [
        i
        for i, row in enumerate(rows[:30])
        if names_numbers(row) and len(_filled(row)) >= usual / 2
    ]
    data = [
        i
        for i, row in enumerate(rows)
        if len(_filled(row)) >= usual and cells.is_value(([*_present(row, numeric)] or [""])[0])
    ]
    heads = [i for i in heads if not data or i < data[0]]
    if heads and options.header != "no":
        top, start = _header_among(rows, heads), heads[-1] + 1
    else:
        top = next((i for i, row in enumerate(rows[:30]) if not is_title(row)), 0)
        headed = options.header == "yes" or (not options.header and _is_header(rows[top:], numeric))
        start = top + headed
    notes = _left_out(rows[:top], "above") + _left_out(rows[top + 1 : start], "under the header of")
    if start == top:
        return Outline(
            None,
            start,
            width,
            numeric,
            [*notes, "There is no header row, so the columns are numbered."],
        )
    return Outline(rows[top].cells, start, width, numeric, notes)


def _header_among(rows: list[Row], heads: list[int]) -> int:
    """The last row of names, unless that is a row of units under a better one."""
    last = heads[-1]
    if last - 1 not in heads:
        return last
    upper, lower = _filled(rows[last - 1]), _filled(rows[last])
    if len(set(upper)) != len(set(lower)):
        return last - 1 if len(set(upper)) > len(set(lower)) else last
    return (
        last - 1
        if sum(bool(UNIT.fullmatch(c)) for c in lower) > sum(bool(UNIT.fullmatch(c)) for c in upper)
        else last
    )


def _is_header(rows: list[Row], numeric: list[int]) -> bool:
    """For a first row that has no name over each column of numbers."""
    first, rest = rows[0], rows[1:]
    recurs = any(
        cell and any(row.cells[c : c + 1] == [cell] for row in rest)
        for c, cell in enumerate(first.cells)
        if c not in numeric
    )
    if not numeric or recurs:
        return not recurs
    over = _present(first, numeric)
    whole = [int(cell) for cell in over if cell.isdecimal() and len(cell) < 6]
    counts_up = len(whole) > 1 and whole == list(range(whole[0], whole[0] + len(whole)))
    if counts_up and not first.cells[0]:
        return True
    named = [cell for cell in over if not cells.is_value(cell)]
    below = [cell for row in rest for cell in _present(row, numeric)]
    unlike = (
        counts_up
        and len(whole) == len(over)
        and (whole[0] > 1900 or not any(map(str.isdecimal, below[:20])))
    )
    if named or unlike:
        raise Undecided(
            f"Row {first.number} (“{', '.join(first.cells[:6])[:60]}”) could be the columns’ "
            "names or data.",
            (Choice("It names the columns", "header", "yes"), Choice("It is data", "header", "no")),
        )
    return False


def footer(rows: list[Row], found: Outline) -> tuple[int, list[str]]:
    """How many of these last rows are notes or totals, not data."""
    rows = _cleaned(rows[-30:])
    end = len(rows)
    while end > 1:
        row, filled = rows[end - 1], _filled(rows[end - 1])
        values = [cell for cell in _present(row, found.numeric) if cells.is_value(cell)]
        apart = any(
            b.number - a.number > 1
            for a, b in zip(
                rows[max(0, end - 4) : end], rows[max(0, end - 4) + 1 : end], strict=False
            )
        )
        prose = not cells.is_value(filled[0]) and filled[0].casefold() not in cells.MISSING_NUMBER
        new = all(filled[0] not in other.cells for other in rows[: end - 1])
        short = len(row.cells) < found.width or len(filled) == 1 < found.width
        unlike = apart and bool(found.numeric) and (not values or (0 in found.numeric and prose))
        if not (
            prose and new and (short or unlike or (found.numeric and TOTALS.fullmatch(filled[0])))
        ):
            break
        end -= 1
    return len(rows) - end, _left_out(rows[end:], "below")
