"""ML Playground: click points, pick an algorithm, watch it learn."""

__version__ = "0.1.0"
