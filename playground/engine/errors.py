"""The one error that is meant for the user's eyes."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something the user can put right. The message names the cause and the remedy."""


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = list(known)
    folded = {each.casefold(): each for each in names}
    swapped = [each for each in folded if sorted(each) == sorted(name.casefold())]
    nearest = swapped or get_close_matches(name.casefold(), folded, n=1, cutoff=0.5)
    if nearest:
        advice = f"Did you mean “{folded[nearest[0]]}”?"
    elif names:
        advice = f"Choose from {', '.join(names[:20])}{', …' if len(names) > 20 else '.'}"
    else:
        advice = "There are none to choose from."
    return InputError(f"There is no {what} “{name[:80]}”. {advice}")
