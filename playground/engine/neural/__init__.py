"""Neural networks."""

from playground.engine.neural.backpropagation import Backpropagation
from playground.engine.neural.cnn import ConvolutionalNetwork
from playground.engine.neural.convolution import SlidingFilter
from playground.engine.neural.multilayer import NeuralNetwork, NeuralRegression

__all__ = [
    "Backpropagation",
    "ConvolutionalNetwork",
    "NeuralNetwork",
    "NeuralRegression",
    "SlidingFilter",
]
