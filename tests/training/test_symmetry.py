"""Flat parts that turn in the image plane, and objects that repeat within a turn."""

from functools import partial

import numpy as np
import pytest

import eigenpose
from eigenpose.synthetic import relight, warp
from scenes import (
    KNOWN,
    TURN,
    Score,
    anywhere,
    assert_good,
    covered_notch,
    flat_part,
    joined,
    noisy,
    notched_bar,
    offsets,
    photo,
    rectangle,
    series,
    spoiled,
    train_with_doubts,
)


def hex_nut(x, y):
    sides = [x * np.cos(a) + y * np.sin(a) for a in np.arange(6) * np.pi / 3]
    return np.maximum(np.max(sides, axis=0) - 0.68, 0.35 - np.hypot(x, y))


def gear(x, y):
    teeth = np.clip(2 * np.cos(12 * np.arctan2(y, x)), -1, 1)
    return np.hypot(x, y) - 0.68 - 0.12 * teeth


def cylinder(x, y):
    return np.hypot(x, y) - 0.6


def spun(outline, angles, label="object"):
    return series(partial(flat_part, outline), angles, label)


def shifted(image, rng):
    return noisy(warp(image, *rng.uniform(-0.05, 0.05, 2)), rng)


def test_an_object_on_a_turntable_has_no_symmetry_and_is_not_in_plane(model):
    assert [model.period(f"solid{seed}") for seed in KNOWN] == [360] * 4
    assert not any(entry.in_plane for entry in model.summary().objects)


def test_roll_is_the_signal_for_a_flat_part():
    def part(angle):
        return warp(np.pad(photo(2, 40.0), 16), roll=angle)

    model = eigenpose.train(*series(part, TURN))
    assert model.summary().objects[0].in_plane
    assert_good(Score(model, series(part, anywhere(100))), mean=0.05, ok=0.99)
    assert_good(Score(model, series(part, anywhere(100)), shifted), mean=0.1)


@pytest.mark.parametrize(
    ("outline", "step", "period"),
    [(rectangle, 10, 180), (hex_nut, 10, 60), (hex_nut, 7, 60), (gear, 5, 30)],
)
def test_the_period_is_found(outline, step, period):
    model, doubts = train_with_doubts(*spoiled(spun(outline, range(0, 360, step)), noisy))
    assert (model.period("object"), doubts) == (period, [])
    score = Score(model, spun(outline, anywhere(100)), noisy, period=period)
    assert_good(score, mean=0.1)
    assert 0 <= np.nanmin(score.batch.angle) <= np.nanmax(score.batch.angle) < period


def test_the_period_is_found_without_roll_augmentation():
    some = spoiled(spun(rectangle, TURN), noisy)
    assert train_with_doubts(*some, augment={"roll": 0})[0].period("object") == 180


def test_a_given_period_needs_photos_of_one_repeat_only():
    some = joined(spun(hex_nut, range(0, 60, 5), "nut"), spun(notched_bar, TURN, "bar"))
    model = eigenpose.train(*some, period={"nut": 60})
    assert (model.period("nut"), model.period("bar")) == (60, 360)
    assert_good(Score(model, spun(hex_nut, anywhere(100), "nut"), period=60), mean=0.05)


def test_a_symmetric_part_held_to_a_full_turn_is_ambiguous():
    model, _ = train_with_doubts(*spoiled(spun(rectangle, TURN), noisy), period=360)
    test = spun(rectangle, anywhere(100))
    score = Score(model, test, noisy, period=180)
    assert (model.period("object"), score.ambiguous) == (360, 1)
    assert score.mean < 0.05
    first, second = model.candidates(test.images[0], 2)
    assert abs(offsets(first.angle, second.angle)) == pytest.approx(180, abs=1)


@pytest.mark.parametrize("sensor", [noisy, lambda image, _: image], ids=["noisy", "identical"])
def test_a_plain_cylinder_is_named_and_its_angle_is_ambiguous(sensor):
    some = joined(spun(cylinder, TURN, "cylinder"), spun(notched_bar, TURN, "bar"))
    model, doubts = train_with_doubts(*spoiled(some, sensor, seed=1))
    score = Score(model, spun(cylinder, anywhere(100), "cylinder"), sensor)
    assert (score.named, score.ambiguous) == (1, 1)
    assert np.isfinite([score.batch.angle, score.batch.sigma]).all()
    assert model.period("cylinder") == 360
    others = [doubt for doubt in doubts if "the angle of 'cylinder' is hard to tell" not in doubt]
    assert len(doubts) == len(others) + 1
    assert ["buffer" in doubt for doubt in others] == ([] if sensor is noisy else [True])
    assert_good(Score(model, spun(notched_bar, anywhere(100), "bar"), sensor), mean=0.1)


@pytest.fixture(scope="module")
def bar():
    return eigenpose.train(*spoiled(spun(notched_bar, TURN), noisy))


def test_one_notch_tells_the_ends_apart(bar):
    assert bar.period("object") == 360
    assert bar.summary().objects[0].in_plane
    assert_good(Score(bar, spun(notched_bar, anywhere(200)), noisy), mean=0.1)
    assert_good(Score(bar, spun(notched_bar, anywhere(200)), shifted), mean=0.15)
    assert Score(bar, spun(notched_bar, anywhere(200)), relight).wrong_but_ok == 0


def test_a_bar_whose_notch_is_filled_is_never_ok(bar):
    assert Score(bar, spun(rectangle, anywhere(200)), noisy).ok == 0


@pytest.mark.parametrize("level", [30, 120, 210])
def test_a_bar_whose_notch_is_covered_is_never_ok(bar, level):
    assert Score(bar, series(lambda a: covered_notch(a, level), anywhere(100)), noisy).ok == 0


@pytest.mark.parametrize(("teeth", "views"), [(3, 12), (9, 12), (5, 15), (21, 12)])
def test_a_gear_is_not_taken_to_turn_by_quarters_where_the_pixel_grid_repeats(teeth, views):
    def turned(angle):
        y, x = np.mgrid[-1:1:384j, -1:1:384j]
        rim = 0.7 + 0.1 * np.tanh(4 * np.cos(teeth * (np.arctan2(-y, x) - np.radians(angle))))
        return (30 + 180.0 * (np.hypot(x, y) < rim)).reshape(128, 3, 128, 3).mean((1, 3))

    angles = np.arange(views) * 360 / views
    model = eigenpose.train(list(map(turned, angles)), angles)
    assert model.period("object") == pytest.approx(360 / teeth)
    assert model.predict(turned(7.0)).angle == pytest.approx(7, abs=0.5)
