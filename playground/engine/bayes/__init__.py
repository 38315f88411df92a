"""Probability and Bayes."""

from playground.engine.bayes.coin import Coin

__all__ = ["Coin"]
