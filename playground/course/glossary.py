"""The terms of a first course, and where a text uses them.

Each table in `assets/glossary/` is a term. It has a `definition`, its synonyms in `also`, and the
fields of a `LivePicture`. A word such as "kernel" means different things in different demos: a term
claims the words in its `short` only within the demos in its `short_in`.
"""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from playground.course.places import LivePicture
from playground.data.assets import ASSETS

_WORD = re.compile(r"\w+(?:['’]s\b)?\+*")
_BETWEEN_WORDS = re.compile(r"['’]?[-–.\s]")
MOST_WORDS = 5  # in a name
Words = tuple[str, ...]


@dataclass(frozen=True)
class GlossaryEntry:
    name: str
    definition: str
    also: tuple[str, ...]
    picture: LivePicture
    short: tuple[str, ...]
    short_in: tuple[str, ...]

    @property
    def title(self) -> str:
        """With a capital, unless its first letter is a symbol, as in k-means."""
        return self.name[0].upper() + self.name[1:] if self.name[1].isalpha() else self.name


@cache
def glossary() -> dict[str, GlossaryEntry]:
    """By name, in alphabetical order."""
    terms = [
        _term(name, source)
        for path in (ASSETS / "glossary").glob("*.toml")
        for name, source in tomllib.loads(path.read_text(encoding="utf-8")).items()
    ]
    return {term.name: term for term in sorted(terms, key=lambda term: term.name.casefold())}


def _term(name: str, source: dict[str, Any]) -> GlossaryEntry:
    definition = source.pop("definition")
    also, short, short_in = (tuple(source.pop(key, ())) for key in ("also", "short", "short_in"))
    return GlossaryEntry(name, definition, also, LivePicture(**source), short, short_in)


def _folded(word: str) -> str:
    """An abbreviation keeps its capitals, so that a map is not the MAP."""
    is_abbreviation = len(word) > 1 and word.removesuffix("s").isupper()
    return word if is_abbreviation else word.casefold().replace("'", "’")


def _words(name: str) -> Words:
    return tuple(map(_folded, _WORD.findall(name)))


@cache
def _general_names() -> dict[Words, GlossaryEntry]:
    return {_words(name): term for term in glossary().values() for name in (term.name, *term.also)}


@cache
def _names_in(demo_id: str) -> dict[Words, GlossaryEntry]:
    local = [term for term in glossary().values() if demo_id in term.short_in]
    return _general_names() | {_words(name): term for term in local for name in term.short}


def terms_in(text: str, demo_id: str = "") -> Iterator[tuple[int, int, GlossaryEntry]]:
    """The start and end of each use of a term, in a text about this demo. The longest name wins."""
    names, found = _names_in(demo_id), list(_WORD.finditer(text))
    words = [_folded(match[0]) for match in found]
    end = 0
    for first, match in enumerate(found):
        if match.start() < end:
            continue
        term = None
        for last in range(first, min(first + MOST_WORDS, len(found))):
            gap = text[found[last - 1].end() : found[last].start()]
            if last > first and not _BETWEEN_WORDS.fullmatch(gap):
                break
            for form in (words[last], words[last].removesuffix("s")):
                if (name := (*words[first:last], form)) in names:
                    term, end = names[name], found[last].end()
                    break
        if term:
            yield match.start(), end, term
