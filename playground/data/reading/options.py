"""The choices that settle how a file is read, and the error that asks for one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from playground.engine.errors import InputError

DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}

Progress = Callable[[float], None]  # told the share done, from 0 to 1


def no_progress(share: float) -> None:
    pass


@dataclass(frozen=True)
class ReadOptions:
    """None means "work it out". Each is also an option of the command line."""

    sheet: str | None = None
    header: str | None = None  # yes, no
    decimal: str | None = None  # point, comma
    delimiter: str | None = None  # a key of DELIMITERS
    dates: str | None = None  # day-first, month-first
    encoding: str | None = None
    missing: tuple[str, ...] = ()  # more texts that mean a missing value
    categorical: tuple[str, ...] = ()  # columns to read as categories, whatever they hold
    keep: tuple[str, ...] = ()  # columns that must not be taken for row names


@dataclass(frozen=True)
class Choice:
    label: str
    option: str  # a field of ReadOptions
    value: str


class Undecided(InputError):
    """The file can be read in more than one way, and each choice would settle it."""

    def __init__(self, message: str, choices: tuple[Choice, ...]) -> None:
        super().__init__(message)
        self.choices = choices

    def __reduce__(self) -> tuple[Any, ...]:
        return Undecided, (str(self), self.choices)
