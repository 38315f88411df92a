"""Linear classifiers."""

from playground.engine.linear.logistic import LogisticRegression
from playground.engine.linear.svm import SVM

__all__ = ["SVM", "LogisticRegression"]
