"""Probability and Bayes."""

from playground.engine.bayes.bayesian_logistic import BayesianLogistic
from playground.engine.bayes.coin import Coin
from playground.engine.bayes.decision_theory import DecisionTheory
from playground.engine.bayes.discriminant import LDA, QDA
from playground.engine.bayes.gaussian_estimation import GaussianEstimation
from playground.engine.bayes.mcmc import MetropolisHastings
from playground.engine.bayes.naive_bayes import NaiveBayes

__all__ = [
    "LDA",
    "QDA",
    "BayesianLogistic",
    "Coin",
    "DecisionTheory",
    "GaussianEstimation",
    "MetropolisHastings",
    "NaiveBayes",
]
