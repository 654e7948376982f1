"""Flat parts: direction, pivot, symmetry and angles, measured from the pictures."""

import numpy as np
import pytest
from small_photos import bracket, covered, gear, shot, stretched, texture

from eigenpose.training.analyse.spin import count_folds, find_spin, turned
from eigenpose.training.prepare.silhouettes import find_silhouettes
from scenes import photo


def spun(inside, turns, **placing):
    covers = np.array([covered(inside, turn, **placing) for turn in turns])
    return shot(covers, 0.8, 0.1, np.random.default_rng(0)), covers


def keyed(x, y):
    return gear(12, 0.01)(x, y) & ~((abs(y) < 0.07) & (x > 0) & (x < 0.4))


def bar(x, y):
    return (abs(x) < 0.7) & (abs(y) < 0.07)


@pytest.mark.parametrize(("teeth", "views", "sign"), [(20, 24, 1), (10, 12, -1), (11, 24, 1)])
def test_sparse_views_do_not_hide_the_teeth(teeth, views, sign):
    angles = np.arange(views) * 360 / views
    spin = find_spin(*spun(gear(teeth, 0.01), sign * angles), angles, 1.0)
    assert (spin.folds, spin.sign) == (teeth, sign)
    assert spin.angles == pytest.approx(angles, abs=0.3)


def test_a_keyway_gives_the_direction_that_the_teeth_cannot():
    angles = np.arange(12) * 30.0
    spin = find_spin(*spun(keyed, -angles), angles, 1.0)
    assert (spin.folds, spin.sign) == (1, -1)


def test_an_arc_about_a_pivot_off_the_centre_of_a_wide_frame():
    angles = np.arange(-30.0, 61, 10)
    spin = find_spin(*spun(bracket, angles, pivot=(0.4, 0.55), aspect=1.4), angles, 1.4)
    assert spin.pivot == pytest.approx((0.4, 0.55), abs=0.005)
    assert spin.angles == pytest.approx(angles, abs=0.3)


def test_a_symmetric_part_that_goes_round_the_pivot_has_no_folds():
    angles = np.arange(0.0, 360, 30)
    assert find_spin(*spun(lambda x, y: bar(2 * x - 1, y), angles), angles, 1.0).folds == 1


def test_angles_are_measured_where_the_labels_are_wrong():
    labels = np.arange(0.0, 360, 15)
    true = labels * 375 / 360 + np.random.default_rng(1).normal(0, 1, 24) * (labels > 0)
    error = find_spin(*spun(bracket, true), labels, 1.0).angles - true
    assert np.ptp(error) < 0.5 and abs(error.mean()) < 1


@pytest.mark.parametrize("span", [360, 30])
def test_a_solid_does_not_spin(span):
    angles = np.arange(12) * span / 12
    photos = stretched([photo(0, float(angle), 64) for angle in angles])
    cover = np.float32(np.abs(photos - photos[:, :1, :1]).max(3) > 0.05)
    assert find_spin(photos, cover, angles, 1.0) is None


@pytest.mark.parametrize(
    ("inside", "folds"),
    [
        (gear(17, 0.012), 17),
        (keyed, 1),
        (bar, 2),
        (lambda x, y: bar(x, y) | (np.hypot(x + 0.5, y) < 0.12), 1),
        (lambda x, y: np.hypot(x, y) < 0.6, 1),
    ],
    ids=["tolerance", "keyway", "bar", "counterweight", "disc"],
)
@pytest.mark.parametrize("side", [64, 160])
def test_folds_from_one_photo(inside, folds, side):
    photos, covers = spun(inside, [23], side=side, pivot=(0.48, 0.53))
    found, centre = count_folds(photos[0], covers[0], 1.0)
    assert found == folds
    assert folds == 1 or centre == pytest.approx((0.48, 0.53), abs=0.005)


def test_the_part_turns_and_the_scene_stays():
    scene, placing = (
        texture("stripes", np.random.default_rng(2)),
        {"pivot": (0.45, 0.5), "aspect": 1.2},
    )
    covers = np.array([covered(bracket, turn, **placing) for turn in (0, 37, 200)])
    real = np.float32(0.9 * covers + (1 - covers) * scene)[..., None]
    dimmer = np.float32(0.8 * scene[..., None])
    photos, found = turned(real[0], covers[0], dimmer, (0.45, 0.5), np.array([0, 37, 200]), 1.2)
    assert np.abs(photos[0] - real[0]).max() < 0.01
    assert np.abs(photos - real).mean() < 0.004 and np.abs(found - covers).mean() < 0.005


def test_with_no_scene_the_corners_are_not_black_and_not_covered():
    grey = np.full((64, 64, 1), 0.6, np.float32)
    photos, covers = turned(
        grey, np.ones((64, 64), np.float32), None, (0.5, 0.5), np.array([45]), 1.0
    )
    assert photos == pytest.approx(0.6, abs=1e-4)
    assert (covers[0, 0, 0], covers[0, 32, 32]) == (0, pytest.approx(1))


def test_a_gear_over_a_strong_texture():
    rng, angles = np.random.default_rng(3), np.arange(24) * 15.0
    photos = shot(spun(gear(20), angles)[1], 0.65, texture("stripes", rng), rng)
    cover = find_silhouettes(photos, np.ones((64, 64), bool)).cover
    assert find_spin(photos, cover, angles, 1.0).folds == 20
