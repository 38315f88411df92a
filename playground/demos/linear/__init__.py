"""Linear classifiers."""

from playground.demos.demo import AnyDemo
from playground.demos.linear.svm import SVMDemo

DEMOS: tuple[AnyDemo, ...] = (SVMDemo(),)
