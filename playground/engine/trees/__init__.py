"""Trees."""

from playground.engine.trees.c45 import C45
from playground.engine.trees.cart import CART, RegressionTree
from playground.engine.trees.id3 import ID3

__all__ = ["C45", "CART", "ID3", "RegressionTree"]
