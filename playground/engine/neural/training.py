"""Training a fully connected network, an epoch at a time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeVar

import numpy as np

from playground.engine.base import Algorithm, Array, Rng
from playground.engine.errors import InputError
from playground.engine.fast import plain_up_to
from playground.engine.fast.dense_epoch import DenseEpochs
from playground.engine.neural.features import InputFeatures
from playground.engine.neural.layers import ACTIVATION_NAMES, ACTIVATIONS, Dense, Dropout, Layer
from playground.engine.neural.losses import Penalty, hold_to_norm
from playground.engine.neural.network import Network
from playground.engine.neural.network_model import NetworkModel
from playground.engine.neural.stopping import BOUNCING, Stopping, validation_rows
from playground.engine.neural.typed_weights import ORDER, by_layer, typed_weights
from playground.engine.neural.updates import DIVERGED, OPTIMIZERS, Memory, Optimizer, has_diverged
from playground.engine.optimizers import Status
from playground.engine.settings import setting

MOST_LAYERS = 6
MOST_UNITS = 128
MOST_INPUTS = 5000
MOST_INPUT_VALUES = 40_000_000
MOST_PLAIN_POINTS = plain_up_to(500)  # `DenseEpochs` makes the same updates in fewer NumPy calls
SCALED = "The inputs are far from a scale of 1, so the network centers and scales them first."


M = TypeVar("M", bound=NetworkModel)


@dataclass(frozen=True, kw_only=True)
class DenseTraining(Algorithm[M]):
    """The settings and the loop that the classifier and the regressor share."""

    layers: tuple[float, ...] = setting(
        (8.0, 8.0), "Units in each hidden layer", "For two layers of 8, type 8, 8.",
        kind="numbers", min=1, max=MOST_UNITS,
    )  # fmt: skip
    activation: str = setting(
        "tanh", "Activation",
        "The activation function of the hidden units. With Linear, the whole network is a linear "
        "model.",
        choices=ACTIVATION_NAMES,
    )  # fmt: skip
    optimizer: str = setting(
        "adam", "Optimizer",
        "SGD is stochastic gradient descent. Momentum adds up past gradients, and Adam also gives "
        "each weight its own step size.",
        choices=OPTIMIZERS,
    )  # fmt: skip
    learning_rate: float = setting(
        0.02, "Learning rate η",
        "The step size of gradient descent. A change during a run applies from that epoch.",
        min=1e-6, max=1000, log=True, slider=(1e-4, 10), resumes=True,
    )  # fmt: skip
    batch_size: int = setting(
        32, "Batch size",
        "The number of points in each mini-batch, which gives one update of the weights.",
        min=1, max=100_000, log=True, slider=(1, 512), resumes=True,
    )  # fmt: skip
    penalty: float = setting(
        0.001, "Penalty λ",
        "The strength of the regularization, or weight decay. Biases are not penalized.",
        min=0, max=10, log=True, slider=(1e-5, 0.3), resumes=True,
    )  # fmt: skip
    norm: str = setting(
        "l2", "Norm",
        "The L2 penalty shrinks every weight. The L1 penalty moves needless weights to about zero.",
        choices={"l2": "L2", "l1": "L1", "both": "Both"}, advanced=True,
    )  # fmt: skip
    max_norm: float | None = setting(
        None, "Max-norm", "After each update, no unit’s incoming weights are longer than this.",
        kind="float", min=0.01, max=100, log=True, none="no limit", resumes=True, advanced=True,
    )  # fmt: skip
    dropout: float = setting(
        0.0, "Dropout",
        "The probability that a hidden unit is set to zero for a point, during training.",
        min=0, max=0.9, resumes=True, advanced=True,
    )  # fmt: skip
    plain: bool = setting(
        True, "Input x", "Use the features themselves as inputs.",
        advanced=True,
    )  # fmt: skip
    squares: bool = setting(
        False, "Input x²", "Use the square of each feature as an input.",
        advanced=True,
    )  # fmt: skip
    products: bool = setting(
        False, "Input xy", "Use the product of every two features as an input.",
        advanced=True,
    )  # fmt: skip
    sines: bool = setting(
        False, "Input sin x", "Use the sine of each feature as an input.",
        advanced=True,
    )  # fmt: skip
    epochs: int = setting(
        300, "Most epochs", "The limit on passes over the training points.",
        min=1, max=100_000, log=True, slider=(10, 10_000), advanced=True,
    )  # fmt: skip
    patience: int | None = setting(
        30, "Patience",
        "Training stops after this many epochs without a new lowest loss. With early stopping, "
        "that is the validation loss.",
        min=1, max=10_000, log=True, none="never stop", advanced=True,
    )  # fmt: skip
    tolerance: float = setting(
        0.001, "Tolerance", "By how much a loss must beat the lowest so far to count as new.",
        min=0, max=1, log=True, slider=(1e-6, 0.1), advanced=True,
    )  # fmt: skip
    early_stopping: bool = setting(
        False, "Early stopping",
        "Set some training points aside for validation. Stop when their loss no longer falls, and "
        "keep the weights that gave its lowest value.",
        advanced=True,
    )  # fmt: skip
    validation_fraction: float = setting(
        0.2, "Validation share", "The share of the training points that is set aside.",
        min=0.05, max=0.5, when={"early_stopping": (True,)}, advanced=True,
    )  # fmt: skip
    start_weights: tuple[tuple[float, ...], ...] | None = setting(
        None, "Starting weights",
        f"{ORDER} There is one output for each class, or one in regression. With Standardize on, "
        f"they act on the standardized features. Auto is random.",
        kind="matrix", min=-1e6, max=1e6, none="auto", advanced=True,
    )  # fmt: skip

    takes_start = True
    starts = ("start_weights",)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.layers) > MOST_LAYERS or any(units % 1 for units in self.layers):
            raise InputError(f"layers must be at most {MOST_LAYERS} whole numbers, such as 8, 8.")

    @property
    def features(self) -> InputFeatures:
        return InputFeatures(self.plain, self.squares, self.products, self.sines)

    def inputs(self, X: Array) -> Array:
        count = self.features.count(X.shape[1])
        if not count:
            raise InputError("The network has no input. Switch on “Input x” or another.")
        if count > MOST_INPUTS or count * len(X) > MOST_INPUT_VALUES:
            raise InputError(
                f"{count:,} inputs for {len(X):,} points is past the limit of {MOST_INPUTS:,} "
                f"inputs or {MOST_INPUT_VALUES:,} values. Use fewer features or kinds of input."
            )
        return self.features.of(X)

    def network(self, inputs: int, outputs: int) -> Network:
        sizes = [inputs, *map(int, self.layers)]
        layers: list[Layer] = []
        for before, units in pairwise(sizes):
            layers += [Dense(before, units), ACTIVATIONS[self.activation]]
            layers += [Dropout(self.dropout)] if self.dropout else []
        return Network((*layers, Dense(sizes[-1], outputs)))

    def can_resume(self, start: NetworkModel, network: Network) -> bool:
        """Whether `start` has these inputs and layers. Dropout may differ."""

        def plan(layers: tuple[Layer, ...]) -> list[object]:
            return [(type(each), each.shapes) for each in layers if not isinstance(each, Dropout)]

        return start.features == self.features and plan(start.network.layers) == plan(
            network.layers
        )

    def starting_weights(self, network: Network, rng: Rng) -> Array:
        """Those that were typed, or random ones.

        The biases are random too, so that the units do not all bend at the origin.
        """
        if self.start_weights:
            dense = [layer for layer in network.layers if isinstance(layer, Dense)]
            sizes = [dense[0].inputs, *(layer.units for layer in dense)]
            typed = typed_weights("start_weights", self.start_weights, sizes)
            return np.concatenate([rows.T for rows in by_layer(typed, sizes)], axis=None)
        gain = {"sigmoid": 2.0, "relu": np.sqrt(2)}.get(self.activation, 1.0)
        return network.random_weights(rng, gain, bias_spread=0.3)

    def train(self, model: M, x: Array, t: Array) -> Iterator[M]:
        """`model`, and then one for each epoch on inputs x and targets t, until it stops."""
        network = self.network(x.shape[1], t.shape[1])
        x = model.scaled(x)
        aside = None
        if self.early_stopping:
            aside = validation_rows(t, self.validation_fraction, model.seed)
            x_aside = x[aside]
            t_aside = t[aside]
            x = x[~aside]
            t = t[~aside]

        def validation_loss(weights: Array) -> float:
            if aside is None:
                return np.nan
            return model.criterion.value(network.output(weights, x_aside), t_aside)

        l1 = self.penalty if self.norm in ("l1", "both") else 0.0
        l2 = self.penalty if self.norm in ("l2", "both") else 0.0
        penalty = Penalty(network.not_biases(), l1, l2)
        optimizer = Optimizer(self.optimizer, self.learning_rate)
        fast = None
        if len(x) > MOST_PLAIN_POINTS and self.max_norm is None and DenseEpochs.suits(network):
            fast = DenseEpochs(network, x, t, model.criterion, penalty, self.batch_size)

        model = self._started(model, network, x, t, penalty)
        model = replace(model, validation=aside, validation_loss=validation_loss(model.weights))
        stopping = Stopping(
            model.epoch,
            model.watched,
            model.train_until,
            self.epochs,
            self.patience,
            self.tolerance,
        )
        best = model
        yield model  # the starting weights

        status: Status = "running"
        while status == "running":
            rng = np.random.default_rng([model.seed, model.epoch])
            order = rng.permutation(len(x))
            with np.errstate(all="ignore"):
                if fast is None:
                    weights, memory = self.epoch(model, x[order], t[order], penalty, optimizer, rng)
                else:
                    weights, memory = fast.epoch(model.weights, model.memory, optimizer, order)
                loss = model.criterion.value(network.output(weights, x), t)
            if has_diverged(loss, model.first_loss, weights):
                yield replace(model, status="diverged", notes=(DIVERGED, *model.notes))
                return
            model = replace(
                model, weights=weights, memory=memory, epoch=model.epoch + 1, loss=loss,
                penalty=penalty.value(weights), validation_loss=validation_loss(weights),
            )  # fmt: skip
            status = stopping.after(model.epoch, model.watched)
            model = replace(model, status="running" if self.early_stopping else status)
            if model.status == "converged" and stopping.is_bouncing(model.watched):
                model = replace(model, status="limit", notes=(BOUNCING, *model.notes))
            if model.validation_loss < best.validation_loss:
                best = model
            yield model  # one epoch of gradient descent

        if self.early_stopping:
            yield replace(best, epoch=model.epoch, best_epoch=best.epoch, status=status)  # go back

    def epoch(
        self, model: M, x: Array, t: Array, penalty: Penalty, optimizer: Optimizer, rng: Rng
    ) -> tuple[Array, Memory]:
        """One pass over the shuffled points, with an update of the weights after each batch."""
        weights = model.weights.copy()
        memory = model.memory
        parts = model.network.split(weights)  # these are views, so they follow each update
        batches = math.ceil(len(x) / self.batch_size)
        for batch in range(batches):
            # The points are dealt out like cards, since a short last batch would be a jolt.
            rows = slice(batch, None, batches)
            _, gradient = model.network.gradient(parts, x[rows], t[rows], model.criterion, rng)
            gradient += penalty.gradient(weights)
            change, memory = optimizer.change(gradient, memory)
            weights -= change
            if self.max_norm is not None:
                for W, _ in filter(None, parts):
                    hold_to_norm(W, self.max_norm)
        return weights, memory

    def _started(self, model: M, network: Network, x: Array, t: Array, penalty: Penalty) -> M:
        """The model as the first step of a run with these settings."""
        loss = model.criterion.value(network.output(model.weights, x), t)
        return replace(
            model, network=network, loss=loss, penalty=penalty.value(model.weights), status="start",
            first_loss=model.first_loss if model.epoch else loss, learning_rate=self.learning_rate,
            notes=() if model.scaling is None else (SCALED,), regularizer=penalty, best_epoch=None,
        )  # fmt: skip
