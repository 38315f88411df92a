"""Regression."""

from playground.demos.demo import AnyDemo
from playground.demos.regression.least_squares import LeastSquaresDemo

DEMOS: tuple[AnyDemo, ...] = (LeastSquaresDemo(),)
