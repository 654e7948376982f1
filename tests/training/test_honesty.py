"""Through `train`: the stated error is the real one, and labels that are wrong get named."""

import numpy as np
import pytest

import eigenpose
from eigenpose.synthetic import dial
from scenes import (
    TURN,
    Score,
    anywhere,
    assert_good,
    cog,
    flat_part,
    offsets,
    photo,
    photos,
    series,
    train_with_doubts,
)

TWELVE = np.arange(0.0, 360, 30)


def stated(model):
    return model.summary().objects[0].error


def test_photos_of_noise_state_the_error_of_a_guess():
    noise = np.random.default_rng(0).integers(256, size=(24, 64, 64), dtype=np.uint8)
    model, doubts = train_with_doubts(noise[:12], TWELVE)
    assert doubts and stated(model) > 45
    assert "ok" not in model.predict_batch(noise).status


def test_twelve_shuffled_angles_state_the_error_of_a_guess():
    images, _, labels = photos([0], TWELVE)
    model, doubts = train_with_doubts(images, np.random.default_rng(0).permutation(TWELVE), labels)
    assert doubts and stated(model) > 45
    assert Score(model, photos([0], anywhere(60))).ok == 0


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("step", [10, 15])
def test_angles_that_lost_their_signs_are_named_and_never_ok(step, seed):
    images, angles, labels = photos([seed], range(0, 360, step))
    signs = np.random.default_rng(seed).choice([-1, 1], len(angles))
    model, doubts = train_with_doubts(images, signs * angles, labels)
    assert "order of their angles" in "".join(doubts)
    assert Score(model, photos([seed], anywhere(60))).ok == 0


def test_sigma_covers_labels_that_are_two_degrees_off():
    images, angles, labels = photos([0], TURN)
    model, _ = train_with_doubts(images, np.random.default_rng(0).normal(angles, 2), labels)
    score = Score(model, photos([0], anywhere(60)))
    assert_good(score, mean=1.6, ok=0.9)
    assert score.in_2_sigma >= 0.88


@pytest.mark.parametrize("count", [6, 8, 12])
def test_few_uneven_views_cost_answers_and_not_trust(count):
    angles = (np.arange(count) + np.random.default_rng(count).uniform(0, 0.7, count)) * 360 / count
    model, _ = train_with_doubts(*photos([1], angles))
    assert Score(model, photos([1], anywhere(60))).wrong_but_ok <= 0.02


def test_sigma_follows_the_gap_that_an_answer_lies_in():
    angles = [*range(0, 180, 10), *range(180, 360, 45)]
    model, _ = train_with_doubts(*photos([0], angles))
    dense, sparse = (Score(model, photos([0], np.arange(13.0, 170, 7) + by)) for by in (0, 180))
    assert np.nanmedian(sparse.batch.sigma) > 3 * np.median(dense.batch.sigma)
    assert dense.ok == 1 and sparse.in_2_sigma >= 0.85


def test_a_gap_opposite_photos_of_a_near_twin_gives_no_confident_flips():
    def nearly_twofold(angle):
        return (0.51 * photo(0, float(angle)) + 0.49 * photo(0, angle + 180.0)).astype(np.uint8)

    angles = [*range(0, 181, 15), 240, 300]
    model, _ = train_with_doubts(*series(nearly_twofold, angles), period=360)
    assert Score(model, series(nearly_twofold, np.arange(185.0, 360, 5))).wrong_but_ok == 0


def test_groups_state_the_error_for_specimens_that_were_never_seen():
    def specimens(seeds, each):
        groups = np.repeat(seeds, each)
        angles = np.random.default_rng(0).uniform(0, 360, len(groups))
        poses = zip(angles, groups, strict=True)
        return (
            [dial(a, np.random.default_rng(g), 48, varied=True) for a, g in poses],
            angles,
            groups,
        )

    images, angles, groups = specimens(range(8), 24)
    model, _ = train_with_doubts(images, angles, groups=groups, false_reject=0)
    frames, truth, _ = specimens(range(100, 200), 1)
    real = np.abs(offsets(model.predict_batch(frames).angle, truth)).mean()
    assert real / 2 < stated(model) < 2 * real


@pytest.mark.parametrize(
    ("order", "angles", "message"),
    [
        (range(36), np.radians(TURN), "degrees"),
        (range(36), range(36), "degrees"),
        (range(36), np.array(TURN) / 0.9, "degrees"),
        ([0, 0, *range(34)], TURN, "lag the table"),
    ],
    ids=["radians", "frame numbers", "gradians", "lag"],
)
def test_labels_that_the_photos_contradict_are_refused(order, angles, message):
    images = photos([0], TURN).images
    with pytest.raises(ValueError, match=message):
        eigenpose.train([images[i] for i in order], angles)


def test_a_table_that_turns_380_is_corrected():
    images, _, labels = photos([0], range(0, 380, 10))
    model, doubts = train_with_doubts(images, np.arange(38) * 360 / 38, labels)
    assert "really turns" in "".join(doubts)
    assert_good(Score(model, photos([0], anywhere(60))), mean=0.2)


@pytest.mark.parametrize(("teeth", "views", "tolerance"), [(20, 24, 0), (13, 36, 0.004)])
def test_a_gear_has_the_period_of_a_tooth_for_any_specimen(teeth, views, tolerance):
    def specimen(seed, angles):
        return series(lambda angle: flat_part(cog(teeth, tolerance, seed), angle), angles)

    model, _ = train_with_doubts(*specimen(0, np.arange(views) * 360 / views))
    assert model.period("object") == pytest.approx(360 / teeth)
    assert_good(Score(model, specimen(1, anywhere(30)), period=360 / teeth), mean=0.05)
