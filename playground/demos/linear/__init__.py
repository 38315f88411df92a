"""Linear classifiers."""

from playground.demos.demo import AnyDemo
from playground.demos.linear.logistic import LogisticDemo
from playground.demos.linear.svm import SVMDemo

DEMOS: tuple[AnyDemo, ...] = (
    LogisticDemo(),
    SVMDemo(),
)
