"""A typed f(x) or f(x, y), parsed by recursive descent. Nothing typed is ever run as Python."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from playground.engine.base import Array
from playground.engine.errors import InputError, unknown

Curve = Callable[[Any], Any]  # a part of a formula is given the values of all the variables

FUNCTIONS: dict[str, Curve] = {
    "sin": np.sin, "cos": np.cos, "tan": np.tan, "atan": np.arctan, "tanh": np.tanh,
    "exp": np.exp, "log": np.log, "ln": np.log, "sqrt": np.sqrt, "abs": np.abs,
    "sign": np.sign, "floor": np.floor,
}  # fmt: skip
CONSTANTS = {"pi": np.pi, "π": np.pi, "e": np.e}
OPERATORS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}
MAX_LENGTH = 300
MAX_DEPTH = 30

_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_SPELLINGS = str.maketrans({"−": "-", "×": "*", "·": "*", "÷": "/", "²": "^2", "³": "^3"})


def parse_formula(text: str, variables: tuple[str, ...] = ("x",)) -> Callable[..., Array]:
    """The function that `text` describes, of an array for each variable. NaN is undefined."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"The formula is longer than the limit of {MAX_LENGTH} characters.")
    left = r"z|f\(x,\s*y\)" if "y" in variables else r"y|f\(x\)"
    text = re.sub(rf"^\s*({left})\s*=", "", text.lower()).translate(_SPELLINGS)
    if "y" in variables:
        text = text.replace("xy", "x y").replace("yx", "y x")
    parser = _Parser(re.findall(rf"{_NUMBER}|[a-z]+|\S", text.replace("**", "^")), variables)
    curve = parser.sum()
    if parser.next:
        names = " and ".join(variables)
        raise InputError(f"The formula has an unexpected “{parser.next}”. Write it in {names}.")

    def evaluate(*values: Array) -> Array:
        with np.errstate(all="ignore"):
            y = np.broadcast_to(curve(values), np.shape(values[0]))
            return np.where(np.abs(y) < 1e100, y, np.nan)

    return evaluate


def _combine(operator: str, left: Curve, right: Curve) -> Curve:
    return lambda x: OPERATORS[operator](left(x), right(x))


class _Parser:
    def __init__(self, tokens: list[str], variables: tuple[str, ...]) -> None:
        self.tokens = tokens
        self.variables = variables
        self.depth = 0

    @property
    def next(self) -> str:
        return self.tokens[0] if self.tokens else ""

    def sum(self) -> Curve:
        curve = self.product()
        while self.next in ("+", "-"):
            curve = _combine(self.tokens.pop(0), curve, self.product())
        return curve

    def product(self) -> Curve:
        curve = self.signed()
        while self.next in ("*", "/", "(") or self.next.isalpha():
            # "2x" and "3 sin(x)" multiply.
            operator = self.tokens.pop(0) if self.next in ("*", "/") else "*"
            curve = _combine(operator, curve, self.signed())
        return curve

    def signed(self) -> Curve:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise InputError(f"The formula is nested more than {MAX_DEPTH} deep.")
        if self.next in ("+", "-"):
            curve = _combine(self.tokens.pop(0), lambda x: 0.0, self.signed())
        else:
            curve = self.atom()
            if self.next == "^":
                curve = _combine(self.tokens.pop(0), curve, self.signed())
        self.depth -= 1
        return curve

    def atom(self) -> Curve:
        if not self.tokens:
            raise InputError("The formula ends too soon. Try something like sin(x) + x/2.")
        token = self.tokens.pop(0)
        if token == "(":
            inside = self.sum()
            if self.next != ")":
                raise InputError("The formula is missing a closing parenthesis.")
            self.tokens.pop(0)
            return inside
        if token in self.variables:
            index = self.variables.index(token)
            return lambda x: x[index]
        if token in FUNCTIONS:
            if self.next != "(":
                raise InputError(f"Write {token}(…), with parentheses.")
            argument = self.atom()
            return lambda x: FUNCTIONS[token](argument(x))
        if token in CONSTANTS or re.fullmatch(_NUMBER, token):
            value = CONSTANTS.get(token) or float(token)
            return lambda x: value
        if token.isalpha():
            raise unknown("function or variable", token, [*self.variables, *FUNCTIONS, *CONSTANTS])
        raise InputError(f"The formula has an unexpected “{token}”.")
