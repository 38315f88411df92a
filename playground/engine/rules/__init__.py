"""Association rules."""

from playground.engine.rules.apriori import Apriori

__all__ = ["Apriori"]
