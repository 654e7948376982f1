"""Where the object stands: `x`, `y`, `scale` and `roll`, and the `origin` that they locate."""

import numpy as np
import pytest

import eigenpose
from eigenpose.synthetic import warp
from scenes import CENTRE, SIZE, TURN, anywhere, moved, photo, photos

ORIGIN = (70.0, 20.0)


def mean_misses(model, seeds, point):
    """Of the point in pixels, the roll in degrees, and the scale as a share."""
    rng, misses = np.random.default_rng(0), []
    for seed in seeds:
        for angle in anywhere(30):
            (dx, dy, growth), roll = rng.uniform(-0.04, 0.04, 3), rng.uniform(-5, 5)
            r = model.predict(warp(photo(seed, float(angle)), dx, dy, roll, 1 + growth))
            x, y = moved(point, roll, 1 + growth) + SIZE * np.array([dx, dy])
            misses.append([np.hypot(r.x - x, r.y - y), r.roll - roll, r.scale - 1 - growth])
    return np.abs(misses).mean(0)


def test_a_displaced_object_is_placed(model):
    pixels, degrees, share = mean_misses(model, range(4), CENTRE)
    assert pixels < 0.2 and degrees < 0.4 and share < 0.004


def test_the_origin_is_the_point_that_predict_and_find_locate():
    model = eigenpose.train(*photos([0], TURN), origin=ORIGIN)
    assert mean_misses(model, [0], ORIGIN)[0] < 0.45
    (found,) = model.find(np.pad(photo(0, 33.0), ((40, 10), (100, 30))))
    assert (found.x, found.y) == pytest.approx(np.add(ORIGIN, (100, 40)), abs=0.5)


def test_pixels_are_the_frames_own_and_scale_is_a_share_of_it(model):
    result = model.predict(warp(photo(1, 33.0, 2 * SIZE), 0.03, -0.02))
    expected = SIZE - 0.5 + 2 * SIZE * np.array([0.03, -0.02])
    assert (result.x, result.y) == pytest.approx(expected, abs=1)
    assert result.scale == pytest.approx(1, abs=0.015)


def test_what_is_not_measured_is_nan(model):
    blank, known = model.predict(np.zeros((SIZE, SIZE))), model.predict(photo(0, 33.0))
    assert np.isnan([blank.x, blank.y, blank.scale, blank.roll, known.tilt, known.speed]).all()


@pytest.mark.parametrize("origin", [(1, 2, 3), (np.nan, 0), "middle", (1e9, 0)])
def test_a_bad_origin_is_named(origin):
    with pytest.raises((ValueError, TypeError), match="origin"):
        eigenpose.train(*photos([0], TURN), origin=origin)
