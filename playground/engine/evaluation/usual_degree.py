"""An evaluation's default polynomial is meant for one feature. More multiply its terms."""

from contextlib import suppress
from dataclasses import replace
from math import comb
from typing import Any

from playground.engine.base import Algorithm, Array
from playground.engine.basis import Polynomial
from playground.engine.errors import InputError
from playground.engine.regression.least_squares import LeastSquares

ROWS_PER_TERM = 10


def suited_model(model: Algorithm[Any], X: Array) -> Algorithm[Any]:
    """The model, or if it `may_lower` its degree, with as high a one as these rows can bear."""
    if not (isinstance(model, LeastSquares) and model.may_lower):
        return model
    model = replace(model, may_lower=False)
    rows, features = X.shape
    if features == 1 or model.basis != "polynomial":
        return model
    for degree in range(model.degree, 1, -1):
        if ROWS_PER_TERM * comb(features + degree, degree) <= rows:
            with suppress(InputError):
                Polynomial.of(X, degree, normalized=True)
                return replace(model, degree=degree)
    return replace(model, degree=min(model.degree, 1))


def degree_notes(given: Any, fitted: Any, X: Array) -> tuple[str, ...]:
    """What to say if `suited_model` lowered the degree."""
    if not isinstance(given, LeastSquares) or fitted.degree == given.degree:
        return ()
    return (
        f"Degree {given.degree} makes too many terms of {X.shape[1]:,} features for "
        f"{len(X):,} points, so degree {fitted.degree} is fitted.",
    )
