"""Objects that are partly hidden, with occlusion=True."""

import pickle
from functools import partial

import numpy as np
import pytest

import eigenpose
from eigenpose.synthetic import OCCLUDERS, clean, jitter, occlude, relight
from scenes import (
    KNOWN,
    SIZE,
    TURN,
    Score,
    answers,
    anywhere,
    assert_good,
    covered_notch,
    flat_part,
    noisy,
    notched_bar,
    photos,
    series,
    spoiled,
)


@pytest.fixture(scope="module")
def robust():
    return eigenpose.train(*photos(KNOWN, TURN), occlusion=True)


@pytest.mark.parametrize("fault", [clean, jitter])
def test_clear_frames_keep_their_answers(model, robust, unseen, fault):
    frames = [f for f in spoiled(unseen, fault).images if model.predict(f).status != "unknown"]
    assert len(frames) > 230
    assert answers(robust, frames) == answers(model, frames)


@pytest.mark.parametrize("kind", [kind for kind in OCCLUDERS if kind != "bars"])
@pytest.mark.parametrize(("share", "within_5", "ok"), [(0.1, 0.92, 0.85), (0.25, 0.8, 0.65)])
def test_a_hidden_object_is_named_and_measured(robust, unseen, kind, share, within_5, ok):
    score = Score(robust, unseen, occlude(kind, share))
    assert score.wrong_but_ok <= 0.02
    assert score.within_5 >= within_5
    assert score.ok >= ok


@pytest.mark.parametrize("convert", [lambda f: f.astype(np.uint16) * 16, lambda f: f / 255 - 0.5])
def test_glare_is_seen_through_in_any_type_of_frame(robust, convert):
    frames = spoiled(photos(KNOWN, anywhere(10)), occlude("glare", 0.25)).images
    expected = robust.predict_batch(frames)
    converted = robust.predict_batch([convert(frame) for frame in frames])
    assert np.mean(converted.status == "ok") >= 0.8
    np.testing.assert_allclose(converted.angle, expected.angle, atol=0.1)


def test_a_burnt_out_spot_is_no_object(robust):
    rng = np.random.default_rng(0)
    empty = np.zeros((SIZE, SIZE), np.uint8)
    frames = [occlude("glare", share)(empty, rng) for share in np.linspace(0.1, 0.6, 30)]
    assert set(robust.predict_batch(frames).status) == {"unknown"}


@pytest.mark.parametrize("share", [0.1, 0.25])
def test_sigma_holds_for_hidden_objects(robust, unseen, share):
    assert 0.9 <= Score(robust, unseen, occlude("flat", share), repeats=2).in_2_sigma <= 0.995


@pytest.mark.parametrize(
    ("before", "kind", "share", "within_5"),
    [(clean, "bars", 0.1, 0.85), (clean, "bars", 0.25, 0.5), (jitter, "flat", 0.1, 0.8)],
)
def test_harder_frames_are_refused_more_often_and_not_answered_wrongly(
    robust, unseen, before, kind, share, within_5
):
    score = Score(robust, spoiled(unseen, before, seed=1), occlude(kind, share))
    assert score.wrong_but_ok <= 0.02
    assert score.within_5 >= within_5


def test_an_object_that_is_mostly_hidden_is_right_or_not_ok(robust, unseen):
    assert Score(robust, unseen, occlude("texture", 0.7)).wrong_but_ok <= 0.01


@pytest.mark.parametrize("fault", [clean, relight, occlude("flat", 0.25)])
def test_strangers_are_still_refused(robust, strangers, fault):
    assert Score(robust, strangers, fault).unknown >= 0.95


def test_noise_and_blank_frames_are_still_refused(robust):
    frames = np.random.default_rng(0).integers(0, 256, (50, SIZE, SIZE), np.uint8)
    frames[0] = 128
    assert set(robust.predict_batch(frames).status) == {"unknown"}


def test_every_way_of_asking_uses_the_fallback(model, robust, unseen):
    hidden = spoiled(photos([0], anywhere(60)), occlude("flat", 0.2)).images
    frames = [
        f
        for f in hidden
        if (model.predict(f).status, robust.predict(f).status) == ("unknown", "ok")
    ]
    assert len(frames) > 30
    expected = robust.predict_batch(frames).angle
    again = pickle.loads(pickle.dumps(robust))
    for ask in (
        again.predict,
        partial(robust.predict, label="solid0"),
        lambda frame: robust.candidates(frame)[0],
    ):
        np.testing.assert_allclose([ask(frame).angle for frame in frames], expected, atol=0.05)


def test_an_added_object_may_be_hidden_too(robust):
    more = robust.add(*photos([4], TURN)[:2], "solid4")
    assert Score(more, photos([4], anywhere(30)), occlude("flat", 0.1), repeats=3).within_5 >= 0.9


def test_colour_and_a_mask_go_with_it():
    mask = np.ones((SIZE, SIZE))
    mask[80:] = 0
    some = photos([1], TURN, color=True)
    model = eigenpose.train(*some, color="rgb", mask=mask, occlusion=True)
    score = Score(model, photos([1], anywhere(30), color=True), occlude("flat", 0.1), repeats=3)
    assert_good(score, mean=1.5, named=0.92, ok=0.85)


@pytest.fixture(scope="module")
def bar():
    some = spoiled(series(partial(flat_part, notched_bar), TURN), noisy)
    return eigenpose.train(*some, occlusion=True)


@pytest.mark.parametrize("level", [0, 120, 255])
def test_a_hidden_cue_makes_the_answer_ambiguous(bar, level):
    score = Score(bar, series(lambda a: covered_notch(a, level), anywhere(100)), noisy, period=180)
    assert score.ok <= 0.02
    # The stickers hide much of a thin bar, and a frame that shows too little is unknown.
    assert score.ambiguous >= 0.5
    assert score.mean < 3
