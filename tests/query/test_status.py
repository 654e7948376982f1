"""Whether status, sigma and distance can be trusted."""

import math

import numpy as np
import pytest

import eigenpose
from eigenpose.synthetic import OCCLUDERS, clean, jitter, occlude, relight, warp
from scenes import SIZE, TURN, Score, anywhere, photo, photos, spoiled


def assert_unknown(result):
    assert (result.status, result.label) == ("unknown", None)
    assert math.isnan(result.angle) and math.isnan(result.sigma)
    assert result.distance > 1


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("level", [0, 1, 128, 255])
def test_a_blank_frame_is_unknown(model, level, dtype):
    assert_unknown(model.predict(np.full((SIZE, SIZE), level, dtype)))
    assert_unknown(model.predict(np.full((127, 129, 3), level, dtype), label="solid0"))


@pytest.mark.parametrize("span", [2, 10, 150])
def test_noise_is_unknown(model, single, span):
    for frame in np.random.default_rng(0).integers(100, 100 + span, (50, SIZE, SIZE), np.uint8):
        assert_unknown(model.predict(frame))
        assert_unknown(single.predict(frame))


@pytest.mark.parametrize("fault", [clean, relight])
@pytest.mark.parametrize("which", ["single", "model", "crowd"])
def test_strangers_are_unknown(request, strangers, which, fault):
    assert Score(request.getfixturevalue(which), strangers, fault).unknown >= 0.99


@pytest.mark.parametrize("fault", [clean, jitter, relight])
def test_known_frames_are_seldom_refused(crowd, fault):
    assert Score(crowd, photos(range(14), anywhere(30)), fault).unknown <= 0.01


def test_a_distance_of_one_divides_known_from_unknown(model, unseen):
    def strayed(image, rng):
        return warp(image, dx=rng.uniform(0, 0.25))

    batch = Score(model, unseen, strayed).batch
    assert 0.1 < np.mean(batch.status == "unknown") < 0.9
    np.testing.assert_array_equal(batch.status == "unknown", batch.distance > 1)


@pytest.mark.parametrize("fault", [clean, jitter, relight])
def test_two_sigma_holds_about_95_percent_of_errors(crowd, fault):
    assert 0.9 <= Score(crowd, photos(range(14), anywhere(30)), fault).in_2_sigma <= 0.995


def test_sigma_is_larger_for_a_spoiled_frame(model, unseen):
    sharp, relit = (np.nanmedian(Score(model, unseen, f).batch.sigma) for f in (clean, relight))
    assert 0 < sharp < relit < 0.9


@pytest.mark.parametrize("seeds", [[0], [1, 2]], ids=["one object", "two objects"])
def test_the_share_refused_moves_towards_false_reject(seeds):
    model = eigenpose.train(*photos(seeds, TURN), false_reject=0.2)
    assert 0.2 / 4 <= Score(model, photos(seeds, anywhere(60)), relight, repeats=5).unknown <= 0.3


def test_a_false_reject_of_zero_forces_a_choice_but_does_not_call_it_ok(strangers):
    forced = eigenpose.train(*photos([0], TURN), false_reject=0)
    batch = forced.predict_batch(strangers.images)
    assert set(batch.label) == {"solid0"}
    assert np.isfinite([batch.angle, batch.sigma]).all()
    assert np.mean(batch.status == "ambiguous") >= 0.99
    assert forced.predict(photo(0, 33.0)).status == "ok"
    assert_unknown(forced.predict(np.zeros((SIZE, SIZE))))


@pytest.mark.parametrize("kind", OCCLUDERS)
def test_a_partly_hidden_object_is_right_or_not_ok(model, unseen, kind):
    assert Score(model, unseen, occlude(kind, 0.1)).wrong_but_ok <= 0.01
    assert Score(model, unseen, occlude(kind, 0.25)).unknown >= 0.95


def test_a_mirror_image_or_an_upturned_object_is_not_ok(model, unseen):
    for turn in (np.fliplr, np.flipud, np.rot90, np.invert):
        assert Score(model, spoiled(unseen, lambda image, _, turn=turn: turn(image))).ok <= 0.01
