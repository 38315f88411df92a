"""Neighbors."""

from playground.engine.neighbors.curse import NoisyKNN
from playground.engine.neighbors.edit_distance import EditDistance
from playground.engine.neighbors.invariance import TemplateMatching
from playground.engine.neighbors.kd_tree import KDTree
from playground.engine.neighbors.knn import KNN
from playground.engine.neighbors.lsh import LSH
from playground.engine.neighbors.measures import DistanceMeasures
from playground.engine.neighbors.prototypes import Prototypes

__all__ = [
    "KNN",
    "LSH",
    "DistanceMeasures",
    "EditDistance",
    "KDTree",
    "NoisyKNN",
    "Prototypes",
    "TemplateMatching",
]
