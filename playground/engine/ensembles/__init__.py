"""Ensembles."""

from playground.engine.ensembles.adaboost import AdaBoost
from playground.engine.ensembles.bagging import Bagging
from playground.engine.ensembles.error import EnsembleError
from playground.engine.ensembles.forest import RandomForest
from playground.engine.ensembles.gradient_boosting import GradientBoosting
from playground.engine.ensembles.stacking import Stacking
from playground.engine.ensembles.voting import Voting

__all__ = [
    "AdaBoost",
    "Bagging",
    "EnsembleError",
    "GradientBoosting",
    "RandomForest",
    "Stacking",
    "Voting",
]
