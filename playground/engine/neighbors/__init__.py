"""Neighbors."""

from playground.engine.neighbors.knn import KNN

__all__ = ["KNN"]
