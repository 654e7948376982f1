"""Where 360 degrees meets 0."""

import numpy as np
import pytest

import eigenpose
from scenes import KNOWN, TURN, Score, anywhere, assert_good, offsets, photo, photos


@pytest.mark.parametrize("seed", KNOWN)
def test_the_error_has_no_bump(model, seed):
    sweep = np.arange(-5, 5.1, 0.25)
    batch = model.predict_batch(photos([seed], sweep).images)
    errors = offsets(batch.angle, sweep)
    assert set(batch.status) == {"ok"}
    assert np.abs(errors).max() < 0.5
    assert np.abs(np.diff(errors)).max() < 0.25, "the answer stalls, or skips a step"


def test_an_answer_is_never_360(single):
    before, after = photo(0, -2.0), photo(0, 2.0)
    low, high, found = 0.0, 1.0, []
    for _ in range(50):
        share = (low + high) / 2
        found.append(single.predict((1 - share) * before + share * after).angle)
        low, high = (share, high) if found[-1] > 180 else (low, share)
    assert min(found) < 0.01 and max(found) > 359.99
    assert min(found) >= 0 and np.float32(max(found)) < 360


def test_labels_a_turn_apart_are_one_pose(single):
    images, angles, _ = photos([0], TURN)
    turns = np.random.default_rng(0).integers(-2, 3, len(angles))
    wound = eigenpose.train(images, angles + 360 * turns)
    frames = photos([0], anywhere(60)).images
    found = wound.predict_batch(frames).angle
    np.testing.assert_allclose(found, single.predict_batch(frames).angle, atol=0.05)


def test_photos_at_0_and_360_and_beyond():
    model = eigenpose.train(*photos([0], range(-10, 371, 10)))
    assert model.summary().objects[0].arcs == []
    assert_good(Score(model, photos([0], anywhere(60))), mean=0.15)
    score = Score(model, photos([0], np.arange(-5, 5.1, 0.25)))
    assert_good(score, mean=0.2, ok=1)
    assert np.all((score.batch.angle >= 0) & (score.batch.angle < 360))
