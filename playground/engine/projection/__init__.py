"""Projection."""

from playground.engine.projection.factorization import MatrixFactorization
from playground.engine.projection.mds import MDS
from playground.engine.projection.pca import PCA
from playground.engine.projection.svd import SVD

__all__ = ["MDS", "PCA", "SVD", "MatrixFactorization"]
