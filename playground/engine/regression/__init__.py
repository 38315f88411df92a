"""Regression."""

from playground.engine.regression.least_squares import LeastSquares

__all__ = ["LeastSquares"]
