"""Clustering."""

from playground.demos.clustering.kmeans import KMeansDemo
from playground.demos.demo import AnyDemo

DEMOS: tuple[AnyDemo, ...] = (KMeansDemo(),)
