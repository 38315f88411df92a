"""Association rules."""

from playground.demos.demo import AnyDemo
from playground.demos.rules.apriori import AprioriDemo

DEMOS: tuple[AnyDemo, ...] = (AprioriDemo(),)
