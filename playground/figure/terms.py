"""Arithmetic that keeps its numbers, so that it can be written out as well as computed.

>>> margin = 1 / sqrt(total([-2, 2], each=lambda w: w**2))
>>> margin.text(), round(float(margin.value), 3)
('1 / √((−2)² + 2²)', 0.354)
"""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from playground.engine.base import Array, without_rounding
from playground.figure.text import number

# How tightly a term holds together. One that holds less tightly than its place needs is bracketed.
SUM, PRODUCT, POWER, ATOM = range(4)
MOST_WRITTEN = 10  # of a long sum's terms
SUPERSCRIPTS = {"2": "²", "3": "³"}

Operand: TypeAlias = "Term | float | np.number[Any]"


@dataclass(frozen=True)
class Notation:
    digits: int
    latex: bool

    def bracketed(self, text: str) -> str:
        return rf"\left({text}\right)" if self.latex else f"({text})"


class Term:
    """`value` is a number, or an array of them while a long sum is being computed."""

    __array_ufunc__ = None  # so that NumPy's numbers leave the arithmetic to this class

    def __init__(self, value: Any, binding: int, write: Callable[[Notation], str]) -> None:
        self.value, self._binding, self._write = value, binding, write

    def text(self, digits: int = 4) -> str:
        return self._write(Notation(digits, latex=False))

    def latex(self, digits: int = 4) -> str:
        return self._write(Notation(digits, latex=True))

    def written(self, style: Notation, binding: int = SUM) -> str:
        text = self._write(style)
        return text if self._binding >= binding else style.bracketed(text)

    def after_sign(self, style: Notation, binding: int) -> str:
        """As `written`, but a leading minus is bracketed, as in 1 + (−2)."""
        text = self.written(style, binding)
        return style.bracketed(text) if text.startswith(("−", "-")) else text

    def __add__(self, other: Operand) -> "Term":
        return _operation(self, other, operator.add, SUM, "+", "+")

    def __radd__(self, other: Operand) -> "Term":
        return term(other) + self

    def __sub__(self, other: Operand) -> "Term":
        return _operation(self, other, operator.sub, SUM, "−", "-", right_binding=PRODUCT)

    def __rsub__(self, other: Operand) -> "Term":
        return term(other) - self

    def __mul__(self, other: Operand) -> "Term":
        return _operation(self, other, operator.mul, PRODUCT, "×", r"\times")

    def __rmul__(self, other: Operand) -> "Term":
        return term(other) * self

    def __truediv__(self, other: Operand) -> "Term":
        bottom = term(other)

        def write(style: Notation) -> str:
            if style.latex:
                return rf"\frac{{{self.written(style)}}}{{{bottom.written(style)}}}"
            return f"{self.written(style, PRODUCT)} / {bottom.after_sign(style, POWER)}"

        return Term(_quietly(np.divide, self.value, bottom.value), PRODUCT, write)

    def __rtruediv__(self, other: Operand) -> "Term":
        return term(other) / self

    def __neg__(self) -> "Term":
        def write(style: Notation) -> str:
            return ("-" if style.latex else "−") + self.after_sign(style, PRODUCT)

        return Term(-self.value, PRODUCT, write)

    def __pow__(self, other: Operand) -> "Term":
        power = term(other)

        def write(style: Notation) -> str:
            base = self.after_sign(style, ATOM)
            if style.latex:
                return f"{base}^{{{power.written(style)}}}"
            exponent = power.after_sign(style, ATOM)
            return base + SUPERSCRIPTS.get(exponent, f"^{exponent}")

        return Term(_quietly(np.power, self.value, power.value), POWER, write)

    def __abs__(self) -> "Term":
        return Term(np.abs(self.value), ATOM, lambda style: f"|{self.written(style)}|")


def term(value: "Operand | ArrayLike") -> Term:
    """A number, as the start of some arithmetic."""
    if isinstance(value, Term):
        return value
    numbers = np.asarray(value, dtype=float)[()]

    def write(style: Notation) -> str:
        text = number(float(numbers), style.digits)
        return latex_number(text) if style.latex else text

    return Term(numbers, ATOM, write)


def latex_number(text: str) -> str:
    text = text.replace("−", "-").replace(",", "{,}").replace("∞", r"\infty")
    return re.sub(r"(?<=\d)e(-?\d+)", r" \\cdot 10^{\1}", text)


def _quietly(compute: Callable[..., Any], *values: Any) -> Any:
    """0 / 0 and the like are undefined, which is an answer here and not an error."""
    with np.errstate(all="ignore"):
        return compute(*values)


def _operation(
    left: Term, other: Operand, compute: Callable[[Any, Any], Any], binding: int,
    sign: str, latex_sign: str, right_binding: int | None = None,
) -> Term:  # fmt: skip
    right = term(other)

    def write(style: Notation) -> str:
        second = right.after_sign(style, right_binding or binding)
        return f"{left.written(style, binding)} {latex_sign if style.latex else sign} {second}"

    return Term(_quietly(compute, left.value, right.value), binding, write)


def _function(compute: Callable[..., Any], name: str, latex: str) -> Callable[..., Term]:
    def apply(*operands: Operand) -> Term:
        terms = [term(each) for each in operands]

        def write(style: Notation) -> str:
            inside = ", ".join(each.written(style) for each in terms)
            return latex % inside if style.latex else f"{name}({inside})"

        return Term(_quietly(compute, *(each.value for each in terms)), ATOM, write)

    return apply


sqrt = _function(np.sqrt, "√", r"\sqrt{%s}")
exp = _function(np.exp, "exp", r"\exp\left(%s\right)")
ln = _function(np.log, "ln", r"\ln\left(%s\right)")
log2 = _function(np.log2, "log₂", r"\log_2\left(%s\right)")
tanh = _function(np.tanh, "tanh", r"\tanh\left(%s\right)")
largest = _function(lambda *each: reduce(np.maximum, each), "max", r"\max\left(%s\right)")
smallest = _function(lambda *each: reduce(np.minimum, each), "min", r"\min\left(%s\right)")


def total(*columns: ArrayLike, each: Callable[..., Term] = term) -> Term:
    """The sum of `each` over the columns' rows: `total(x, y, each=lambda x, y: x * y)`.

    All the rows are computed at once, and only the first few are written.
    """
    return _series(columns, each, _sum, operator.add, SUM, " + …", r" + \dots")


def _sum(values: Array) -> Any:
    return without_rounding(np.sum(values), np.abs(values).sum())[()]


def product(*columns: ArrayLike, each: Callable[..., Term] = term) -> Term:
    """As `total`, for a product."""
    return _series(columns, each, np.prod, operator.mul, PRODUCT, " × …", r" \times \dots")


def _series(
    columns: tuple[ArrayLike, ...], each: Callable[..., Term], combine: Callable[[Any], Any],
    join: Callable[[Term, Term], Term], binding: int, more: str, latex_more: str,
) -> Term:  # fmt: skip
    arrays = [np.ravel(column) for column in np.broadcast_arrays(*columns)]
    value = _quietly(combine, each(*map(term, arrays)).value)
    rows = list(zip(*(array[:MOST_WRITTEN] for array in arrays), strict=True))
    if not rows:
        return term(value)
    first = reduce(join, (each(*map(term, row)) for row in rows))
    if len(arrays[0]) <= MOST_WRITTEN:
        return Term(value, first._binding, first._write)

    def write(style: Notation) -> str:
        return first.written(style) + (latex_more if style.latex else more)

    return Term(value, binding, write)


def dot(a: ArrayLike, b: ArrayLike) -> Term:
    return total(a, b, each=operator.mul)
