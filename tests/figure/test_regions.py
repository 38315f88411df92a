import numpy as np
import pytest

from playground.data import editing
from playground.figure.contours import border, contour_lines
from playground.figure.panels import CANVAS
from playground.figure.regions import trace
from playground.figure.text import number
from playground.figure.viewport import Viewport, grid_points
from tests.support import document, drawing, mark, points

VIEW = Viewport(-2, -1.5, 2, 1.5, 400, 300)


def disc(xy):
    inside = 1 - np.hypot(*xy.T)
    return (inside > 0).astype(int), np.abs(inside)


def test_tracing_is_exact_with_a_fraction_of_the_predictions():
    asked = []
    field = trace(lambda xy: asked.append(len(xy)) or disc(xy), VIEW, np.empty((0, 2)), False)
    assert np.array_equal(field.labels.ravel(), disc(grid_points(field.xs, field.ys))[0])
    assert sum(asked) < 0.2 * field.labels.size
    radii = np.hypot(*field.boundary().T)
    assert np.nanmax(np.abs(radii - 1)) < 0.3 * VIEW.pixel[0]


def test_rectangles_keep_square_corners():
    field = trace(
        lambda xy: ((xy > 0.3).all(axis=1), np.ones(len(xy))), VIEW, np.empty((0, 2)), False
    )
    segments = field.square_boundary().reshape(-1, 3, 2)[:, :2]
    assert len(segments) == 2 and np.allclose(segments[:, 0], 0.3)


def test_one_nearest_neighbor_puts_every_point_in_its_own_color():
    seen = drawing(document("knn", "uniform:n=150,classes=3", k=1), size=(900, 600))
    regions, train = mark(seen.figure().panels[CANVAS], "regions"), seen.scene.data.train
    assert np.array_equal(regions.class_at(train.xy), train.y)


@pytest.mark.parametrize("labels", [["99", "100", "100"], "ABC"])
def test_regions_have_their_points_colors_and_keep_them(labels):
    data = points([[0, 0], [2, 0], [4, 1]], labels)
    erased = editing.remove_points(data, data.ids[[1]])
    for table, slots in ((data, data.labels.values), (erased, data.labels.values[[0, 2]])):
        canvas = drawing(document("knn", table, k=1)).figure().panels[CANVAS]
        regions, train = mark(canvas, "regions"), mark(canvas, "train")
        assert (
            regions.slots[regions.class_at(train.xy)].tolist()
            == train.color.tolist()
            == slots.tolist()
        )


def test_numbers_stay_short_and_true():
    assert [number(v) for v in (-0.12345, 1234.6, 2e-7, None)] == [
        "−0.123",
        "1,235",
        "2e−7",
        "undefined",
    ]


@pytest.mark.parametrize("shape", [(257, 241), (250, 330)])
@pytest.mark.parametrize("blur", [1, 12])
def test_a_border_found_tile_by_tile_is_that_of_the_whole_grid(shape, blur):
    from scipy.ndimage import gaussian_filter

    values = gaussian_filter(np.random.default_rng(blur).normal(size=shape), blur)
    values += 1e-6 * np.sign(values)
    whole = contour_lines(np.arange(shape[1]), np.arange(shape[0]), values, [0.0], tolerance=0)
    tiled = border(values > 0, np.abs(values) - 1e-6)

    def segments(xy):
        ends = np.hstack([xy[:-1], xy[1:]]).round(6)
        real = np.isfinite(ends).all(axis=1) & (ends[:, :2] != ends[:, 2:]).any(axis=1)
        return sorted(map(tuple, ends[real]))

    assert segments(tiled) == segments(whole)
    assert np.isnan(tiled).sum() == np.isnan(whole).sum()  # no line is left in pieces
