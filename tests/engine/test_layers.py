import numpy as np
import pytest
from scipy.signal import correlate2d
from scipy.special import softmax
from sklearn.metrics import log_loss

from playground.engine.neural import image_layers as images
from playground.engine.neural import layers, losses
from playground.engine.neural.network import Network

rng = np.random.default_rng(0)
ROWS, IMAGES = rng.normal(size=(4, 3)), rng.normal(size=(2, 7, 6, 2))
TARGETS = np.eye(3)[[0, 2, 1, 2]]
CASES = [
    *((layer, ROWS) for layer in layers.ACTIVATIONS.values()),
    (layers.Dense(3, 5), ROWS),
    (layers.Softmax(), ROWS),
    (layers.Identity(), ROWS),
    (layers.Dropout(0.4), ROWS),
    (layers.Flatten(), IMAGES),
    (images.Convolution(2, 3), IMAGES),
    (images.Convolution(2, 2, size=2, stride=3, padding=2), IMAGES),
    *((images.Pooling(kind, 2), IMAGES) for kind in ("max", "average", "l2")),
    (images.Pooling("max", 3), IMAGES),
    (images.FeaturePooling(), IMAGES),
]
LOSSES = [
    losses.SoftmaxCrossEntropy(),
    losses.SigmoidCrossEntropy(),
    *map(losses.SquaredError, (layers.Identity(), layers.Sigmoid(), layers.Softmax())),
]


def differences(function, values):
    """The central differences of `function()` by each of `values`, which it reads."""
    slopes = np.empty(values.shape)
    for index in np.ndindex(values.shape):
        kept, ends = values[index], []
        for step in (1e-6, -1e-6):
            values[index] = kept + step
            ends.append(function())
        values[index], slopes[index] = kept, (ends[0] - ends[1]) / 2e-6
    return slopes


def test_every_layer_and_loss_has_a_case():
    assert {type(layer) for layer, _ in CASES} == set(layers.Layer.__subclasses__())
    assert set(map(type, LOSSES)) == set(losses.Loss.__subclasses__())


@pytest.mark.parametrize(("layer", "x"), CASES, ids=[repr(layer) for layer, _ in CASES])
def test_a_backward_pass_equals_finite_differences(layer, x):
    weights = [rng.normal(size=shape) for shape in layer.shapes]

    def forward():
        return layer.forward(x, weights, np.random.default_rng(1))

    y, backward = forward()
    dy = rng.normal(size=y.shape)
    for found, values in zip(backward(dy), [x, *weights], strict=True):
        assert np.allclose(found, differences(lambda: np.vdot(forward()[0], dy), values), atol=1e-7)


@pytest.mark.parametrize("loss", LOSSES)
def test_a_loss_gradient_equals_finite_differences(loss):
    expected = differences(lambda: loss.value(ROWS, TARGETS), ROWS)
    assert np.allclose(loss.gradient(ROWS, TARGETS), expected, atol=1e-8)
    assert np.isfinite(loss.value(1e6 * ROWS, TARGETS))


@pytest.mark.parametrize(("l1", "l2"), [(0.3, 0), (0, 0.2), (0.3, 0.2)])
def test_a_penalty_gradient_equals_finite_differences_and_spares_biases(l1, l2):
    w = np.array([1.0, -2.0, 5.0])
    penalty = losses.Penalty(Network((layers.Dense(2, 1),)).not_biases(), l1, l2)
    assert penalty.value(w) == pytest.approx(3 * l1 + 5 * l2)
    assert np.allclose(penalty.gradient(w), differences(lambda: penalty.value(w), w))


def test_backpropagation_through_a_whole_network():
    network = Network((
        images.Convolution(2, 2, padding=1), layers.Relu(), images.Pooling("max", 3),
        layers.Flatten(), layers.Dense(8, 4), layers.Tanh(), layers.Dense(4, 3),
    ))  # fmt: skip
    w, loss, t = network.random_weights(rng, bias_spread=0.3), LOSSES[0], TARGETS[:2]
    expected = differences(lambda: loss.value(network.output(w, IMAGES, block=1), t), w)
    assert np.allclose(network.gradient(network.split(w), IMAGES, t, loss)[1], expected, atol=1e-7)


def test_forward_passes_equal_their_references():
    W, image = rng.normal(size=(3, 3, 1, 1)), IMAGES[:1, ..., :1]
    found = images.Convolution(1, 1, 3, stride=2, padding=1).forward(image, [W, np.ones(1)])[0]
    assert np.allclose(
        found.squeeze(), 1 + correlate2d(image.squeeze(), W.squeeze(), "same")[::2, ::2]
    )
    block = np.array([3.0, 0, -4, 1]).reshape(1, 2, 2, 1)
    pooled = [images.Pooling(kind).forward(block)[0].item() for kind in ("max", "average", "l2")]
    assert pooled == [3, 0, np.sqrt(26)]
    expected = log_loss(TARGETS, softmax(ROWS, axis=1))
    assert LOSSES[0].value(ROWS, TARGETS) == pytest.approx(expected)


def test_dropout_keeps_the_mean_and_rests_outside_training():
    ones, layer = np.ones((200, 100)), layers.Dropout(0.25)
    dropped = layer.forward(ones, rng=rng)[0]
    assert (np.mean(dropped == 0), dropped.mean()) == pytest.approx((0.25, 1), abs=0.02)
    assert np.array_equal(layer.forward(ones)[0], ones)


def test_a_receptive_field_is_where_the_gradient_reaches():
    stack = [images.Convolution(1, 1, padding=1), images.Convolution(1, 1, stride=2)]
    stack.append(images.Pooling("average"))
    x, tape = np.ones((1, 20, 20, 1)), []
    for layer in stack:
        x, backward = layer.forward(x, [np.ones(shape) for shape in layer.shapes])
        tape.append(backward)
    slope = np.zeros_like(x)
    slope[0, 2, 1] = 1
    for backward in reversed(tape):
        slope = backward(slope)[0]
    assert np.flatnonzero(slope.any(axis=(0, 2, 3))).tolist() == [*images.receptive_field(stack, 2)]
