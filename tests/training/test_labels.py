"""Angles that the photos contradict are corrected or named, and good ones get no message."""

import numpy as np
import pytest
from scipy import ndimage
from small_photos import bracket, covered, gear, shot, stretched

from eigenpose.synthetic import dial, relight
from eigenpose.training.analyse.labels import true_angles
from eigenpose.training.analyse.spin import find_spin
from scenes import photo

TURN = np.arange(0.0, 360, 10)


def judged(photos, angles, spin=None):
    names = [f"{i}.png" for i in range(len(photos))]
    return true_angles("part", names, photos, np.asarray(angles, float), spin, 1.0)


def solid(turns):
    return stretched([photo(0, float(turn % 360), 64) for turn in turns])


def judged_flat(turns, angles, inside=bracket):
    covers = np.array([covered(inside, turn) for turn in turns])
    photos = shot(covers, 0.8, 0.1, np.random.default_rng(0))
    return judged(photos, angles, find_spin(photos, covers, angles, 1.0))


def judged_solid(turns, angles):
    return judged(solid(turns), angles)


either = pytest.mark.parametrize("judge", [judged_solid, judged_flat])


@either
@pytest.mark.parametrize(
    "angles",
    [TURN, TURN[::3], TURN[::6], TURN[:10], TURN[:19], np.arange(0.0, 401, 10), np.arange(12.0)],
    ids=lambda angles: f"{len(angles)} to {angles[-1]}",
)
def test_good_angles_are_left_alone(judge, angles):
    found, said = judge(angles, angles)
    assert np.array_equal(found, angles) and said == []


def test_scattered_photos_are_left_alone():
    rng = np.random.default_rng(0)
    dials = stretched([dial(angle, rng, 64) for angle in TURN])
    relit = stretched([relight(photo(0, angle, 64), rng) for angle in TURN.tolist()])
    assert judged(dials, TURN)[1] == judged(relit, TURN)[1] == []


def test_a_backdrop_that_jumps_is_no_short_turn():
    lit = np.isin(np.arange(36), [7, 8, 15, 16, 17, 22, 29, 30, 33, 34, 35])
    photos = solid(TURN)
    photos[lit, :6] += 0.5
    photos[[12, 13, 25], -12:] += 0.9
    found, said = judged(photos, TURN)
    assert np.array_equal(found, TURN) and said == []


@either
@pytest.mark.parametrize("whole", [2 * np.pi, 36, 100, 400])
def test_other_units_are_named(judge, whole):
    with pytest.raises(ValueError, match="must be in degrees"):
        judge(TURN, np.arange(36) * whole / 36)


@pytest.mark.parametrize(
    ("judge", "photos", "within"),
    [(judged_flat, 34, 0.3), (judged_flat, 37, 0.3), (judged_solid, 38, 2), (judged_solid, 34, 7)],
)
def test_a_table_that_does_not_turn_360_is_corrected(judge, photos, within):
    turns = np.arange(photos) * 10.0
    found, (said,) = judge(turns, np.arange(photos) * 360 / photos)
    assert found == pytest.approx(turns, abs=within) and "really turns" in said


@either
def test_photos_that_lag_the_table(judge):
    with pytest.raises(ValueError, match=r"0.png to 2.png .* lag the table by 2"):
        judge(np.maximum(TURN - 20, 0), TURN)


def test_identical_photos_name_the_buffer():
    found, (said,) = judged_solid(0 * TURN, TURN)
    assert np.array_equal(found, TURN) and "buffer" in said


def test_an_orientation_that_changes_midway():
    photos = solid(TURN)
    photos[20:] = np.rot90(photos[20:], 1, (1, 2))
    with pytest.raises(ValueError, match=r"from 19.png to 20.png.* EXIF"):
        judged(photos, TURN)


@pytest.mark.parametrize("step", [20, 45])
def test_copies_rotated_in_software_are_offered_flat(step):
    one, angles = 0.4 + 0.5 * covered(bracket), np.arange(0, 360, step)
    with pytest.raises(ValueError, match=r"corners.*flat=True"):
        judged(stretched([ndimage.rotate(one, a, reshape=False, order=1) for a in angles]), angles)


def test_views_that_cannot_show_a_gears_direction():
    with pytest.raises(ValueError, match="which way it turns"):
        judged_flat(TURN[::3], TURN[::3], gear(18))
