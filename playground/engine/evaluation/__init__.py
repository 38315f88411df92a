"""Evaluation."""

from playground.engine.evaluation.bias_variance import BiasVariance
from playground.engine.evaluation.cross_validation import CrossValidation
from playground.engine.evaluation.overfitting import Overfitting

__all__ = ["BiasVariance", "CrossValidation", "Overfitting"]
