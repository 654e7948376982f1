"""Following a turning object. cpp/tests/test_tracker_rules.cpp has the finer rules."""

import math

import numpy as np
import pytest
from PIL import Image

import eigenpose
from eigenpose.synthetic import relight
from scenes import TURN, flat_part, offsets, photo, photos, rectangle, series


def follow(tracker, draw, path):
    """Every seventh frame is hidden."""
    frames = [draw(angle % 360) * np.uint8(i % 7 != 5) for i, angle in enumerate(path)]
    results = [tracker.update(frame, i / 30) for i, frame in enumerate(frames)]
    assert [r.reason for r in results] == ["coasting" * (i % 7 == 5) for i in range(len(path))]
    return results


def test_turns_are_counted_through_the_seam_and_back(model):
    path = [*range(-30, 750, 10), *range(750, 300, -10)]
    results = follow(model.track(), lambda angle: photo(1, float(angle)), path)
    assert {r.label for r in results} == {"solid1"}
    np.testing.assert_allclose([r.turned for r in results], path, atol=1.5)
    assert math.isnan(results[0].speed)
    assert (results[70].speed, results[-1].speed) == pytest.approx((300, -300), abs=5)


@pytest.mark.parametrize(("swing", "share"), [(0, 0.95), (10, 1.05), (60, 1.05)])
def test_steady_motion_sharpens_the_angle_and_a_changing_speed_costs_little(model, swing, share):
    rng, tracker, seconds = np.random.default_rng(0), model.track(), np.arange(200) / 30
    path = 100 * seconds + swing * np.sin(3 * seconds)
    frames = [relight(photo(1, float(angle % 360)), rng) for angle in path]
    followed = [tracker.update(*pair).angle for pair in zip(frames, seconds, strict=True)]
    alone = model.predict_batch(frames).angle
    assert np.abs(offsets(followed, path)).mean() < share * np.abs(offsets(alone, path)).mean()


def test_turns_are_counted_through_symmetry():
    model = eigenpose.train(*series(lambda angle: flat_part(rectangle, angle), TURN))
    assert model.period("object") == 180
    path = range(0, 800, 13)
    results = follow(model.track(), lambda angle: flat_part(rectangle, angle), path)
    np.testing.assert_allclose([r.turned for r in results], path, atol=1.5)


def test_an_open_arc_is_followed_to_its_ends():
    model = eigenpose.train(*photos([1], range(-130, 131, 10)))
    path = [*range(-100, 130, 10), *range(130, -130, -10)]
    results = follow(model.track(), lambda angle: photo(1, float(angle)), path)
    np.testing.assert_allclose([(r.turned, r.angle) for r in results], np.c_[path, path], atol=1.5)


def test_a_lost_count_stays_lost_until_a_reset(model):
    tracker = model.track()
    results = [tracker.update(photo(1, 10.0), seconds) for seconds in (0, 0.03, 0.06, 60, 60.03)]
    assert [r.reason for r in results] == ["", "", "", "lost", ""]
    assert [math.isnan(r.turned) for r in results] == [False, False, False, True, True]
    tracker.reset()
    result = tracker.update(frame=Image.fromarray(photo(2, 350.0)), seconds=0)
    assert (result.label, result.turned) == ("solid2", pytest.approx(-10, abs=1))


@pytest.mark.parametrize(
    ("frame", "seconds", "error", "message"),
    [
        (photo(1, 20.0), 0.5, ValueError, "time runs backwards"),
        (photo(1, 20.0), math.nan, ValueError, "finite"),
        (photo(1, 20.0), "now", TypeError, "seconds"),
        (np.ones((96, 300)), 100, ValueError, "aspect"),
        (None, 100, TypeError, "not None"),
    ],
)
def test_an_error_leaves_the_tracker_as_it_was(model, frame, seconds, error, message):
    tracker = model.track()
    tracker.update(photo(1, 10.0), 1)
    with pytest.raises(error, match=message):
        tracker.update(frame, seconds)
    assert tracker.update(photo(1, 20.0), 2).speed == pytest.approx(10, abs=1)
