"""Outlines on every kind of backdrop, against the covers that the photos were drawn with."""

import numpy as np
import pytest
from scipy import ndimage
from small_photos import SIDE, bracket, covered, gear, grid, shot, stretched, texture

from eigenpose.synthetic import dial
from eigenpose.training.prepare.silhouettes import find_silhouettes

ALL = np.ones((SIDE, SIDE), bool)
ANGLES = range(0, 360, 20)
BRACKETS = np.array([covered(bracket, angle) for angle in ANGLES])


def assert_outlined(cover, truth):
    assert cover.dtype == np.float32 and cover.shape == truth.shape
    assert (cover * (truth == 0)).sum() < 0.03 * truth.sum()
    assert ((1 - cover) * (truth == 1)).sum() < 0.05 * truth.sum()


@pytest.mark.parametrize("kind", ["dark", "light", "lamp", "blotches", "stripes", "table"])
def test_a_part_is_outlined_and_its_scene_recovered(kind):
    rng = np.random.default_rng(0)
    scene = texture(kind, rng)
    photos = shot(BRACKETS, 0.75, scene, rng)
    found = find_silhouettes(photos, ALL)
    assert_outlined(found.cover, BRACKETS)
    assert found.plain == (kind in ("dark", "light"))
    assert np.abs(found.scene - photos[0])[BRACKETS[0] == 0].mean() < 0.02


@pytest.mark.parametrize("kind", ["dark", "lamp", "blotches"])
def test_a_can_whose_outline_never_changes(kind):
    rng, (x, y) = np.random.default_rng(1), grid()
    covers = np.array([covered(lambda x, y: (abs(x) < 0.4) & (abs(y) < 0.6))] * len(ANGLES))
    round_it = np.arcsin(np.clip(x / 0.4, -1, 1))
    print_on = [0.8 + 0.15 * np.sin(round_it + np.radians(a) + 4 * y) for a in ANGLES]
    photos = shot(covers, np.array(print_on), texture(kind, rng), rng)
    assert_outlined(find_silhouettes(photos, ALL).cover, covers)


def test_one_photo_keeps_a_hole_open_and_fills_dark_paint():
    plate = covered(
        lambda x, y: (abs(x) < 0.95) & (abs(y) < 0.8) & (np.hypot(x - 0.4, y) > 0.25), 0, 200
    )
    paint = covered(lambda x, y: np.hypot(x + 0.4, y) < 0.25, 0, 200)
    photos = shot(plate[None], 0.9 - 0.78 * paint, 0.1, np.random.default_rng(2))
    assert_outlined(find_silhouettes(photos, np.ones((200, 200), bool)).cover, plate[None])


def test_a_photo_of_the_empty_scene_outlines_one_photo_on_texture():
    rng = np.random.default_rng(3)
    scene = texture("blotches", rng)
    photos = shot(BRACKETS[:1], 0.9, scene, rng)
    assert_outlined(find_silhouettes(photos, ALL, stretched([scene])[0]).cover, BRACKETS[:1])


def test_alpha_is_the_cover_unless_it_is_opaque_everywhere():
    photos = shot(BRACKETS, 0.9, 0.1, np.random.default_rng(4))
    assert np.array_equal(find_silhouettes(photos, ALL, opacity=BRACKETS).cover, BRACKETS)
    assert_outlined(find_silhouettes(photos, ALL, opacity=BRACKETS * 0 + 1).cover, BRACKETS)


def test_what_is_masked_is_ignored():
    rng, used = np.random.default_rng(5), np.hypot(*grid()) < 0.9
    photos = shot(BRACKETS, 0.9, texture("stripes", rng), rng)
    photos[:, ~used] = rng.random((len(photos), 1, 1))
    assert_outlined(find_silhouettes(photos, used).cover, BRACKETS)


@pytest.mark.parametrize("kind", ["many dials", "one dial", "noise"])
def test_photos_with_no_backdrop(kind):
    rng = np.random.default_rng(6)
    draw = {
        "many dials": lambda angle: dial(angle, rng, SIDE),
        "one dial": lambda angle: dial(angle, np.random.default_rng(2), 80)[8:-8, 8:-8],
        "noise": lambda _: rng.random((SIDE, SIDE)),
    }[kind]
    found = find_silhouettes(stretched(map(draw, ANGLES)), ALL)
    assert found.scene is None and found.plain and found.cover.min() == 1


def test_the_gaps_between_teeth_stay_open():
    teeth = covered(gear(20))[None]
    assert_outlined(
        find_silhouettes(shot(teeth, 0.9, 0.1, np.random.default_rng(7)), ALL).cover, teeth
    )


def test_a_soft_shadow_is_not_the_part():
    bars = np.array([covered(lambda x, y: (abs(x) < 0.6) & (abs(y) < 0.25), a) for a in ANGLES])
    scene = 1 - 0.3 * ndimage.gaussian_filter(np.roll(bars, (3, 3), (1, 2)), (0, 2, 2))
    assert_outlined(
        find_silhouettes(shot(bars, 0.2, scene, np.random.default_rng(8)), ALL).cover, bars
    )


def test_a_template_that_is_nearly_all_part_is_not_turned_inside_out():
    notched = covered(lambda x, y: np.hypot(x - 0.5, y - 1) > 0.3)[None]
    assert find_silhouettes(shot(notched, 0.9, 0.1, np.random.default_rng(9)), ALL).scene is None


def test_a_small_flat_solid_on_a_textured_bench_is_not_taken_for_a_pointer():
    y, x = np.mgrid[-0.5:0.5:64j, -0.5:0.5:64j]
    bench = 0.3 + 0.15 * np.sin(30 * x + 7 * y)
    heights = 0.06 + 0.28 * np.sin(np.radians(np.arange(0, 360, 10)))[:, None, None] ** 12
    covers = (np.abs(x) < 0.22) & (np.abs(y) < heights / 2)
    shades = np.linspace(0.7, 1, 36)[:, None, None]
    photos = np.where(covers, shades, bench)[..., None].astype(np.float32)
    found = find_silhouettes(photos, np.ones((64, 64), bool))
    assert found.scene is not None
    assert np.abs(found.cover - covers).mean() < 0.02
