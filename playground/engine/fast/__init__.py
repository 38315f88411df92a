"""Twins that give the same answers sooner, each tested against the plain code.

A twin knows nothing of a change to the plain code. To see one at any size, start the app with
the environment variable PLAYGROUND_PLAIN=1.
"""

import math
import os

TWINS_ARE_OFF = os.environ.get("PLAYGROUND_PLAIN") == "1"


def plain_up_to(size: int) -> float:
    """The size past which a twin takes over."""
    return math.inf if TWINS_ARE_OFF else size
