"""Clustering."""

from playground.engine.clustering.kmeans import KMeans

__all__ = ["KMeans"]
