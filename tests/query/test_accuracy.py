"""How close the angles come, and what leaves them unchanged."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eigenpose
from eigenpose.synthetic import clean, jitter, occlude, relight
from scenes import (
    KNOWN,
    TURN,
    Score,
    anywhere,
    assert_good,
    offsets,
    photo,
    photos,
    train_with_doubts,
)

known, angles = st.sampled_from(KNOWN), st.floats(0, 360)


@pytest.mark.parametrize(("fault", "mean"), [(clean, 0.16), (jitter, 0.45), (relight, 0.6)])
def test_many_objects(crowd, fault, mean):
    assert_good(Score(crowd, photos(range(14), anywhere(30)), fault), mean=mean, wrong_but_ok=0.003)


@pytest.mark.parametrize(("fault", "mean"), [(clean, 0.16), (jitter, 0.45), (relight, 0.6)])
def test_one_object(single, fault, mean):
    test = photos([0], anywhere(60))._replace(labels=["object"] * 60)
    assert_good(Score(single, test, fault, repeats=4), mean=mean)


@pytest.mark.parametrize(("seed", "background"), [(1000, 1.0), (71, 0.8), (505, 0.5), (2320, 0.1)])
def test_any_object_on_any_background(seed, background):
    model = eigenpose.train(*photos([seed], TURN, background=background))
    test = photos([seed], anywhere(30), background=background)
    score = Score(model, test)
    assert_good(score, mean=0.3)
    assert score.worst < 0.9
    assert_good(Score(model, test, relight, repeats=4), mean=1.15, named=0.97)


@given(known, angles)
def test_any_angle(model, seed, angle):
    result = model.predict(photo(seed, angle))
    assert (result.label, result.status) == (f"solid{seed}", "ok")
    assert abs(offsets(result.angle, angle)) < 0.8


@cache
def sparse(views):
    return train_with_doubts(*photos(KNOWN, range(0, 360, 360 // views)))[0]


@pytest.mark.parametrize(
    ("views", "mean", "named", "ok"),
    [(24, 0.25, 0.99, 0.98), (12, 1.2, 0.95, 0.9), (8, 4, 0.8, 0.65)],
    ids=str,
)
def test_few_views_cost_answers_and_not_trust(unseen, views, mean, named, ok):
    score = Score(sparse(views), unseen)
    assert_good(score, mean=mean, named=named, ok=ok)
    assert score.named + score.unknown == pytest.approx(1)


@pytest.mark.parametrize("views", [24, 12, 8])
def test_the_held_out_error_owns_up_to_few_views(unseen, views):
    foretold = np.mean([entry.error for entry in sparse(views).summary().objects])
    assert 1 / 3 < foretold / Score(sparse(views), unseen).mean < 3


def test_answers_rise_smoothly_between_views(model):
    sweep = np.arange(100, 120.05, 0.1)
    found = model.predict_batch(photos([1], sweep).images).angle
    assert np.abs(found - sweep).max() < 0.4
    assert np.diff(found).min() > 0
    assert np.diff(found).max() < 0.25


@given(known, angles, st.floats(0.5, 1.5), st.floats(-30, 30))
def test_gain_and_offset_change_nothing(model, seed, angle, gain, offset):
    frame = photo(seed, angle)
    before, after = model.predict(frame), model.predict(gain * frame + offset)
    assert (after.label, after.status) == (before.label, before.status)
    assert abs(offsets(after.angle, before.angle)) < 0.01
    assert after.distance == pytest.approx(before.distance, rel=0.01)
    assert after.sigma == pytest.approx(before.sigma, rel=0.01)


@pytest.mark.parametrize(
    ("fault", "answered"),
    [
        pytest.param(lambda image, _: (image / 255) ** 0.7, 0.9, id="gamma 0.7"),
        pytest.param(lambda image, _: (image / 255) ** 1.4, 0.9, id="gamma 1.4"),
        pytest.param(lambda image, _: np.minimum(1.5 * image + 30, 255), 0.85, id="burnt out"),
        pytest.param(lambda image, _: image // 16, 0.95, id="four bits"),
    ],
)
def test_other_exposures_are_answered(model, unseen, fault, answered):
    score = Score(model, unseen, fault)
    assert score.wrong_but_ok == 0
    assert np.all(score.errors[score.batch.status == "ok"] < 5)
    assert score.ok >= answered


@pytest.mark.parametrize("share", [0.01, 0.1])
def test_glare_is_right_or_not_ok(model, unseen, share):
    score = Score(model, unseen, occlude("glare", share))
    assert score.wrong_but_ok == 0
    assert np.all(score.errors[score.batch.status == "ok"] < 5)


@pytest.mark.parametrize(("sign", "zero"), [(1, 90), (-1, 360), (1, -1234.56), (-1, 17.3)])
def test_answers_follow_the_direction_and_zero_of_the_labels(single, sign, zero):
    images, degrees, _ = photos([0], TURN)
    relabelled = eigenpose.train(images, sign * np.array(degrees) + zero)
    frames = photos([0], anywhere(60)).images
    before, after = single.predict_batch(frames), relabelled.predict_batch(frames)
    assert np.abs(offsets(after.angle, sign * before.angle + zero)).max() < 0.15
    assert np.all((after.angle >= 0) & (after.angle < 360))
    assert after.status.tolist() == before.status.tolist()
