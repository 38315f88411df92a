"""An algorithm for ML Playground. Change it and save, and the picture follows."""

import numpy as np

from playground.engine import setting


class MovingMeans:
    """Each class has a center, which walks toward its mean. The nearest center wins."""

    task = "classifier"  # or "regressor", or "clusterer"
    rate = setting(0.3, "Rate", "The share of the way that a center moves.", min=0.01, max=1.0)
    rounds = setting(12, "Rounds", "How many moves to make.", min=1, max=50)

    def fit(self, X, y, rng):
        """X has a row for each point, and y its class: 0, 1, 2, …"""
        self.classes = np.unique(y)
        means = np.array([X[y == label].mean(axis=0) for label in self.classes])
        self.centers = X[rng.choice(len(X), len(self.classes))]
        for _ in range(self.rounds):
            self.centers += self.rate * (means - self.centers)
            # Each yield is a step of the timeline, with its caption.
            yield f"The centers are within {np.abs(means - self.centers).max():.2f} of the means."

    def predict(self, X):
        distances = ((X[:, None] - self.centers) ** 2).sum(axis=2)
        return self.classes[distances.argmin(axis=1)]
