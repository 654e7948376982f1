"""Wrong photos are found among points on a curve, and good ones are never blamed."""

import numpy as np
import pytest

from eigenpose.training.analyse.mislabels import find_mislabels

TURN = np.arange(0.0, 360, 10)


def views(angles, seed=0):
    """Points on a closed curve, with a sharp excursion at 200 degrees like a box seen edge on."""
    rng, orders = np.random.default_rng(seed), np.arange(1, 7)
    waves = np.exp(1j * np.radians(angles)[:, None] * orders) / orders**1.5
    edge_on = np.exp(-(((angles - 200) / 12) ** 2))
    return 5 * np.c_[waves.real, waves.imag, edge_on] @ rng.normal(size=(13, 40))


@pytest.mark.parametrize("count", [12, 18, 36])
def test_uneven_views_are_kept(count):
    for seed in range(8):
        angles = np.sort(np.random.default_rng(seed).choice(72, count, replace=False)) * 5.0
        assert find_mislabels(angles, views(angles, seed), 360) == {}


@pytest.mark.parametrize("added", [[15, 85, 155, 225, 295], [100, 105, 110, 115, 120]])
def test_photos_under_a_new_light_are_kept(added):
    angles = np.append(TURN, added)
    points = views(angles)
    points[36:] += 15 * np.random.default_rng(1).normal(size=40)
    assert find_mislabels(angles, points, 360) == {}


@pytest.mark.parametrize("pair", [[3, 4], [5, 27]])
def test_swapped_photos_are_placed(pair):
    points = views(TURN)
    points[pair] = points[pair[::-1]]
    assert find_mislabels(TURN, points, 360) == dict(zip(pair, TURN[pair[::-1]], strict=True))


def test_a_foreign_photo_fits_nowhere():
    points = views(TURN)
    points[7] = 2 * views(TURN, seed=1)[20]
    assert find_mislabels(TURN, points, 360) == {7: None}
