"""Settings, declared once on a dataclass field.

The form, `--set`, validation, the saved file and the reference page all read this declaration.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache
from numbers import Real
from typing import Any, Literal, TypeVar

from playground.engine.errors import InputError, unknown

T = TypeVar("T")
Kind = Literal["int", "float", "bool", "choice", "text", "numbers", "matrix", "member", "members"]

_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}
MAX_TEXT = 100_000


@dataclass(frozen=True)
class Setting:
    """What `setting(...)` declared."""

    name: str
    default: Any
    label: str
    help: str
    kind: Kind
    min: float | None
    max: float | None
    log: bool
    slider: tuple[float, float] | None
    choices: Mapping[str, str]
    when: Mapping[str, Sequence[Any]]
    none: str | None
    resumes: bool
    listed: bool
    advanced: bool
    hidden: bool
    until: str = ""

    def applies(self, values: Mapping[str, Any]) -> bool:
        return all(values.get(name) in allowed for name, allowed in self.when.items())

    def check(self, value: Any) -> Any:
        """The value in its stored form. Text is parsed, so this also serves typed input."""
        if self.none is not None and (
            value is None
            or (isinstance(value, str) and value.strip().lower() in (self.none.lower(), "none"))
        ):
            return None
        match self.kind:
            case "int" | "float":
                return self._number(value, whole=self.kind == "int")
            case "bool":
                if str(value).strip().lower() not in _TRUTH:
                    raise InputError(f"{self.name} must be true or false, not “{value}”.")
                return _TRUTH[str(value).strip().lower()]
            case "choice":
                if str(value) not in self.choices:
                    raise unknown(f"{self.name} called", str(value), self.choices)
                return str(value)
            case "text":
                longest = int(self.max or MAX_TEXT)
                if not isinstance(value, str) or len(value) > longest:
                    raise InputError(f"{self.name} must be text of at most {longest:,} characters.")
                return value
            case "numbers":
                return self._numbers(value)
            case "matrix":
                rows = value.split(";") if isinstance(value, str) else self._items(value)
                matrix = tuple(row for row in map(self._numbers, rows) if row)
                if len({len(row) for row in matrix}) > 1:
                    raise InputError(f"The rows of {self.name} must be equally long: 0,0; 1,2.")
                return matrix
            case "members":
                return tuple(self._items(value))
            case "member":
                return value

    def show(self, value: Any) -> str:
        """The value as it would be typed."""
        if value is None:
            return self.none or ""
        if self.kind == "matrix":
            return "; ".join(", ".join(f"{each:.6g}" for each in row) for row in value)
        if self.kind == "numbers":
            return ", ".join(f"{each:.6g}" for each in value)
        return f"{value:.6g}" if self.kind == "float" else str(value)

    def _items(self, value: Any) -> list[Any]:
        try:
            return list(value)
        except TypeError:
            raise InputError(f"{self.name} must be a list, not “{value}”.") from None

    def _numbers(self, value: Any) -> tuple[float, ...]:
        items = re.findall(r"[^\s,()\[\]]+", value) if isinstance(value, str) else value
        return tuple(self._number(item, whole=False) for item in self._items(items))

    def _number(self, value: Any, whole: bool) -> Any:
        try:
            if isinstance(value, bool) or not isinstance(value, str | Real):
                raise ValueError
            number = float(value.replace("−", "-") if isinstance(value, str) else value)
        except (ValueError, OverflowError):
            number = math.nan
        if not math.isfinite(number) or (whole and not number.is_integer()):
            wanted = "a whole number" if whole else "a number"
            other = f" or “{self.none}”" if self.none else ""
            raise InputError(f"{self.name} must be {wanted}{other}, not “{value}”.")
        low = -math.inf if self.min is None else self.min
        high = math.inf if self.max is None else self.max
        if not low <= number <= high:
            raise InputError(f"{self.name} must be between {low:g} and {high:g}, not {number:g}.")
        return int(number) if whole else number


def setting(
    default: T,
    label: str,
    help: str,
    *,
    min: float | None = None,
    max: float | None = None,
    log: bool = False,
    slider: tuple[float, float] | None = None,
    choices: Mapping[str, str] | None = None,
    when: Mapping[str, Sequence[Any]] | None = None,
    kind: Kind | None = None,
    none: str | None = None,
    resumes: bool = False,
    listed: bool = False,
    advanced: bool = False,
    hidden: bool = False,
    until: str = "",
) -> T:
    """Declare a setting on a field of a `Settings` dataclass.

    min, max  The valid range; for text, `max` is the greatest length.
    slider    The part of that range that the slider covers. A log slider on a setting whose
              `min` is 0 gives 0 at its left end.
    choices   Saved name -> label.
    when      It applies only while each of these other settings has one of these values.
    kind      Needed only where the default does not tell: None, tuples and members.
    none      The word for None ("auto", "no limit"), which makes None a valid value.
    resumes   Changed in the middle of a run, the run carries on from that step.
    listed    Text whose choices depend on the data or a member, and come from the demo.
    advanced  Folded away in the form.
    hidden    Not in the form at all, because a handle or a button sets it.
    until     It goes back to its default when the user gives this other setting a value.
    """
    by_type: dict[type, Kind] = {bool: "bool", int: "int", float: "float", str: "text"}
    kind = kind or ("choice" if choices else by_type[type(default)])
    declared = Setting(
        "", default, label, help, kind, min, max, log, slider, choices or {}, when or {},
        none, resumes, listed, advanced, hidden, until,
    )  # fmt: skip
    return field(default=default, metadata={"setting": declared})


def settings_of(cls: Any) -> dict[str, Setting]:
    """The settings that a dataclass declares, by name, in order."""
    return _declared(cls)


@cache
def _declared(cls: type) -> dict[str, Setting]:
    return {
        each.name: replace(each.metadata["setting"], name=each.name)
        for each in fields(cls)
        if "setting" in each.metadata
    }


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A frozen dataclass whose declared fields are checked when it is made."""

    def __post_init__(self) -> None:
        for name, declared in settings_of(type(self)).items():
            object.__setattr__(self, name, declared.check(getattr(self, name)))

    def settled_by(self, X: Any) -> dict[str, Any]:
        """Values for automatic settings, and tolerances tight enough to compare two fits."""
        return {}
