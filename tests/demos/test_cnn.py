from itertools import islice

import numpy as np
import pytest

from playground.demos.neural.cnn import HELD_OUT_IMAGES, digits
from playground.engine import ConvolutionalNetwork, InputError
from playground.engine.neural.cnn import distorted
from playground.engine.neural.strokes import as_digit
from tests.handwriting import DIGITS, rows
from tests.support import result

(IMAGES, LABELS), (_, HELD_OUT) = digits(0)


def test_the_split_is_stratified():
    shares = np.bincount(HELD_OUT) / np.bincount(np.append(LABELS, HELD_OUT))
    assert np.allclose(shares, 0.3, atol=0.005) and len(HELD_OUT) == HELD_OUT_IMAGES


def test_a_drawing_is_centered_and_scaled_like_the_training_digits():
    drawing = rows(DIGITS[4][0])
    image = as_digit(drawing)
    assert np.allclose(as_digit(drawing * [1, 0.2, 0.2] + [0, 0.7, 0.1]), image)
    assert np.average(np.arange(8), weights=image.sum(axis=0)) == pytest.approx(3.5, abs=0.1)
    assert image[0].any() and image[-1].any()
    assert image.mean() == pytest.approx(IMAGES.mean(), abs=0.08)
    assert 0 < as_digit(drawing[:1]).sum() < 3


def test_no_distortion_changes_nothing_and_a_little_keeps_the_ink():
    images, rng = IMAGES[:50, ..., None], np.random.default_rng(0)
    assert np.allclose(distorted(images, 0, rng), images)
    warped = distorted(images, 0.5, rng)
    assert warped.mean() == pytest.approx(images.mean(), 0.1) and not np.allclose(warped, images)


def test_it_carries_on_repeatably_and_stops_when_it_diverges():
    algorithm, data = ConvolutionalNetwork(epochs=2), (IMAGES[:100], LABELS[:100])
    middle = next(islice(algorithm.steps(*data), 3, None))
    assert np.array_equal(algorithm.fit(*data, start=middle).weights, algorithm.fit(*data).weights)
    found = result("cnn", learning_rate=100)
    assert "diverged" in found["notes"][0] and None not in found["model"]["probabilities"]
    with pytest.raises(InputError, match="images"):
        algorithm.fit(IMAGES[0], LABELS[:8])


def test_it_learns_the_digits_and_reads_all_ten_from_the_mouse(user):
    found = user.open("cnn").result()["model"]
    assert found["test_accuracy"] >= 0.97
    pad = user.mark("pad").rects[0]
    for digit, styles in DIGITS.items():
        for stroke in styles[0]:
            places = pad[:2] + (0.1 + 0.6 * np.array(stroke)) * (pad[2:] - pad[:2])
            pixels = [user.at(*place) for place in places]
            user.press(pixels[0])
            for pixel in pixels[1:]:
                user.move(pixel)
            user.release(pixels[-1])
            user.settle()
        assert user.stat("reads") == str(digit)
        user.button("Clear")

    for key, index, side in (("first units", 27, 3), ("pooled units", 4, 6)):
        answer = user.hover(user.on(key, index, "maps"), "maps")
        field, whole = answer.marks["maps"][0].rects[0], user.mark("input", "maps").rects[0]
        assert 8 * (field[2] - field[0]) / (whole[2] - whole[0]) == pytest.approx(side)
    user.click(user.on(panel="mistakes"), "mistakes")
    assert user.panel("mistakes").captions[0].endswith(f"→{user.stat('reads')}")
    assert user.result()["model"]["image"] != found["image"]
    answer = user.hover(user.on(index=33, panel="confusion"), "confusion")
    assert answer.sentence.startswith(f"{found['test_confusion'][3][3]} images of 3")
    assert user.key("Home").result()["model"]["test_accuracy"] < 0.25
