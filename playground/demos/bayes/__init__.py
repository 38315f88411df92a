"""Probability and Bayes."""

from playground.demos.bayes.coin import CoinDemo
from playground.demos.demo import AnyDemo

DEMOS: tuple[AnyDemo, ...] = (CoinDemo(),)
