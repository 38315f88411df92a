"""A neural network for classes, drawn beside its regions with every unit's own picture."""

from dataclasses import replace

import numpy as np

from playground.demos.core.declare import Equivalent, Example, Explanation
from playground.demos.core.kinds.canvas import data_points, point_canvas
from playground.demos.core.memos import per_step
from playground.demos.core.scene import Scene
from playground.demos.neural.dense_demo import DenseDemo
from playground.demos.neural.dense_working import connections, output_names
from playground.demos.neural.diagram import Unit, full_scale
from playground.demos.shared.coefficients import sum_in_words
from playground.engine.base import Array
from playground.engine.neural.multilayer import NetworkClassifier, NeuralNetwork
from playground.figure.colors import Ramp
from playground.figure.marks import Image, Mark, Rect
from playground.figure.panels import CANVAS, Answer
from playground.figure.text import number
from playground.figure.viewport import grid_points

NetworkScene = Scene[NeuralNetwork, NetworkClassifier]


@per_step
def unit_fields(scene: NetworkScene, side: int) -> list[Array]:
    """Each layer's values over the canvas, shape (side, side, units), with row 0 at its bottom."""
    view = scene.view
    middles = (np.arange(side) + 0.5) / side
    xs = view.x0 + middles * (view.x1 - view.x0)
    ys = view.y0 + middles * (view.y1 - view.y0)
    *values, sums = scene.predictor.unit_values(scene.data.to_model(grid_points(xs, ys)))
    values.append(scene.predictor.squash.forward(sums)[0])
    return [layer.reshape(side, side, -1) for layer in values]


class NeuralNetworkDemo(DenseDemo[NeuralNetwork, NetworkClassifier]):
    id = "neural-network"
    title = "Neural network"
    algorithm = NeuralNetwork
    example = Example("rings", test_fraction=0.25)
    first_panels = ("loss", "confusion", "roc")
    explanation = Explanation(
        "A multilayer perceptron is made of layers of units. Each hidden unit applies an "
        "activation function to a weighted sum of the layer before it, and softmax turns the last "
        "sums into class probabilities. Training minimizes the mean cross-entropy loss plus a "
        "penalty on the weights. It uses mini-batch gradient descent, with gradients from "
        "backpropagation, and one step here is one epoch. Each small picture shows one unit’s "
        "value over the canvas. A unit of the first layer can only make a straight edge, and later "
        "layers combine such edges into shapes. Dropout, weight decay (the L2 penalty) and early "
        "stopping each limit overfitting.",
        r"h = f(Wx + b)"
        "\n"
        r"p = \mathrm{softmax}(Vh + c)"
        "\n"
        r"J = -\frac{1}{N}\sum_i \ln p_{i,y_i} + \lambda\|w\|^2"
        "\n"
        r"w \leftarrow w - \eta \, \nabla J",
        (
            "Set the hidden layers to 2, then 4. Two edges cannot enclose the middle; four can.",
            "Remove both layers and switch on Input x². The rings are then a linear problem.",
            "Choose Spirals, with layers 16, 16 and λ = 0.0001. The boundary learns the spiral.",
        ),
        symbols={
            "x": "the inputs",
            "h": "the activations of a hidden layer",
            "f": "the activation function",
            "W, b": "the weights and biases of a hidden layer",
            "V, c": "the weights and biases of the output layer",
            "p": "the probability of each class",
            "yᵢ": "the true class of point i",
            "N": "the number of training points",
            "w": "all the weights",
            "λ": "the strength of the penalty",
            "J": "the objective, with the gradient ∇J",
            "η": "the learning rate",
        },
        also_called=(
            "multilayer perceptron", "MLP", "ANN", "feedforward network", "deep learning",
            "softmax", "cross-entropy", "SGD", "Adam", "dropout", "weight decay", "early stopping",
            "ReLU",
        ),
    )  # fmt: skip

    def _image(self, scene: NetworkScene, unit: Unit, rect: Rect, side: int, ink: float) -> Image:
        (layer, index), fields = unit, unit_fields(scene, side)
        values, key = fields[layer][..., index], f"unit {layer} {index}"
        if layer == len(fields) - 1:
            slot = scene.data.slots[scene.model.classes[index]]
            return Image(key, np.full(values.shape, slot), rect, ink * values, smooth=True)
        shades = ink * values / full_scale(unit, values)
        return Image(key, Ramp(shades, "signed"), rect, smooth=True)

    def unit_picture(self, scene: NetworkScene, unit: Unit, rect: Rect) -> Mark:
        return self._image(scene, unit, rect, 16 if scene.preview else 40, 0.85)

    def unit_on_canvas(self, scene: NetworkScene, unit: Unit) -> Answer:
        side = 160 if len(scene.predictor.connections[0][0]) < 200 else 40
        image = self._image(scene, unit, scene.view.rect, side, 0.5)
        values = unit_fields(scene, side)[unit[0]][..., unit[1]]
        canvas = point_canvas(scene.data, scene.view, [image, *data_points(scene.data)])
        sentence = f"which runs from {number(values.min(), 2)} to {number(values.max(), 2)}"
        return Answer(sentence, panels={CANVAS: canvas})

    def why(self, scene: NetworkScene, xy: Array) -> Answer:
        """The last layer's share in the lead of the best class over the runner-up."""
        answer = super().why(scene, xy)
        names = output_names(scene)
        working = self.query_working(scene, scene.data.to_model(xy[None]))
        depth = len(scene.algorithm.layers)
        z = working["z"]
        best, second = np.argsort(-z, kind="stable")[:2]
        W, b = connections(scene)[-1]
        parts = working[f"h{depth}" if depth else "x"] * (W[:, best] - W[:, second])
        terms = sum_in_words(b[best] - b[second], parts, self.feeder_names(scene))
        reason = (
            f" The weighted sum for {names[best]} exceeds that for {names[second]} by {terms} = "
            f"{number(z[best] - z[second])}."
        )
        return replace(answer, sentence=answer.sentence + reason)

    def equivalent(self, scene: NetworkScene) -> Equivalent | None:
        if (scene.algorithm.output, scene.algorithm.loss) != ("softmax", "cross-entropy"):
            return None
        return self.nearest_equivalent(scene, "MLPClassifier", alpha=2.0)
