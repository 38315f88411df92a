"""Clustering."""

from playground.engine.clustering.agglomerative import Agglomerative
from playground.engine.clustering.dbscan import DBSCAN
from playground.engine.clustering.divisive import Divisive
from playground.engine.clustering.kernel_kmeans import KernelKMeans
from playground.engine.clustering.kmeans import KMeans
from playground.engine.clustering.mean_shift import MeanShift
from playground.engine.clustering.mixture import GaussianMixture
from playground.engine.clustering.online import OnlineKMeans
from playground.engine.clustering.quantization import VectorQuantizer

__all__ = [
    "DBSCAN",
    "Agglomerative",
    "Divisive",
    "GaussianMixture",
    "KMeans",
    "KernelKMeans",
    "MeanShift",
    "OnlineKMeans",
    "VectorQuantizer",
]
