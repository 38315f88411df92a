"""Neighbors."""

from playground.demos.demo import AnyDemo
from playground.demos.neighbors.knn import KNNDemo

DEMOS: tuple[AnyDemo, ...] = (KNNDemo(),)
