"""Evaluation."""

from playground.demos.demo import AnyDemo

DEMOS: tuple[AnyDemo, ...] = ()
