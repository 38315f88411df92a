import numpy as np
import pytest
from scipy.signal import correlate2d

from playground.data.picture import Picture
from playground.engine import InputError, SlidingFilter
from tests.support import result

IMAGE = np.random.default_rng(0).random((9, 12))
FILTER = np.array([[1.0, 2, 0], [0, -1, 3], [-2, 0, 1]])


@pytest.mark.parametrize(("stride", "padding"), [(1, 0), (2, 1), (3, 4)])
def test_the_output_equals_scipy_and_the_window_visits_all_of_it(stride, padding):
    steps = list(SlidingFilter(filter=FILTER, stride=stride, padding=padding).steps(IMAGE))
    expected = correlate2d(np.pad(IMAGE, padding), FILTER, "valid")[::stride, ::stride]
    assert np.allclose(steps[-1].maps.output, expected)
    assert [model.place for model in steps] == list(np.ndindex(expected.shape))


def test_every_pooling_and_the_shift():
    def maps(**settings):
        return SlidingFilter(filter=FILTER, **settings).fit(IMAGE).maps

    output, turned = (correlate2d(IMAGE, each, "same") for each in (FILTER, np.rot90(FILTER)))
    for pooling, pool in (("max", np.max), ("average", np.mean), ("l2", np.linalg.norm)):
        assert maps(pooling=pooling, pool_size=3).pooled[1, 2] == pytest.approx(
            pool(output[3:6, 6:9])
        )
    assert np.allclose(maps(pooling="features").pooled, np.hypot(output, turned))
    assert np.allclose(maps(shift=2).output[:, 2:-1], output[:, :-3])
    assert np.allclose(maps(shift=-2).output[:, 1:-2], output[:, 3:])


@pytest.mark.parametrize(
    "settings",
    [{"filter": "1,2"}, {"filter": ""}, {"stride": 4, "pool_size": 8}, {"drawing": "1,2"}],
)
def test_what_does_not_fit_is_refused(settings):
    with pytest.raises(InputError):
        SlidingFilter(**settings).fit(IMAGE)


def test_pooling_damps_a_shift_and_pooling_over_features_sees_every_edge():
    found = result("convolution", shift=1, pool_size=4)["model"]
    assert found["change"]["pooled"] < 0.6 * found["change"]["output"]
    assert found["weights"] == {"convolution": 9, "dense": 16**4}
    found = result("convolution", pooling="features")["model"]
    assert found["output"][2][4] == 0 and found["pooled"][2][4] == found["pooled"][4][2] == 4


def test_a_picture_is_reduced_to_gray_and_says_so():
    pixels = np.repeat(np.kron(IMAGE > 0.5, np.full((4, 4), 255))[..., None], 3, axis=2)
    found = result("convolution", Picture(pixels=pixels.astype(np.uint8)), size=12)
    assert np.array_equal(found["model"]["image"], IMAGE > 0.5) and "9 × 12" in found["notes"][0]


def test_drawing_typing_pointing_and_clicking(user):
    def on_image(x, y):
        x0, y0, x1, y1 = user.mark("image").rect
        return user.at(x0 + x * (x1 - x0), y0 + y * (y1 - y0))

    def strongest():
        return np.abs(user.result()["model"]["output"])[5:11, 5:11].max()

    user.open("convolution", blank=True).drag(on_image(0.1, 0.5), on_image(0.9, 0.5))
    assert np.array(user.result()["model"]["image"])[8].sum() > 7 and strongest() < 0.01
    user.button("Erase").drag(on_image(0.53, 0.1), on_image(0.53, 0.9))
    upright = strongest()
    assert upright > 3
    user.type_cell(5, "10", "filter")
    assert strongest() > 2 * upright

    cell = user.on("cells", 8 * 16 + 7)
    assert "row 9, column 8" in user.hover(cell).sentence
    found = user.click(cell).result()["model"]
    assert found["window"] == [8, 7]
    assert float(user.stat("sum", "window")) == pytest.approx(found["output"][8][7], 0.01)
    assert np.shape(user.button("Photo").result()["model"]["image"]) == (11, 16)
