"""Flat parts, learned from one photo each."""

import numpy as np
import pytest

import eigenpose
from eigenpose.synthetic import Placed, backdrop
from scenes import (
    CENTRE,
    SIZE,
    Score,
    Search,
    anywhere,
    assert_good,
    cog,
    flat_part,
    moved,
    noisy,
    notched_bar,
    rectangle,
    series,
)


def hook(x, y):
    x, y = x + 0.15, y - 0.06  # which centres it
    stem = np.maximum(np.abs(x) - 0.7, np.abs(y + 0.25) - 0.16)
    return np.minimum(stem, np.maximum(np.abs(x - 0.5) - 0.2, np.abs(y - 0.1) - 0.45))


def wedge(x, y):
    sides = np.maximum.reduce([-0.6 - x, -0.45 - y, 0.6 * x + 0.8 * y - 0.15])
    return np.maximum(sides, 0.15 - np.hypot(x + 0.25, y + 0.1))


OUTLINES = {"bar": notched_bar, "hook": hook, "wedge": wedge}
SIDES = dict.fromkeys(OUTLINES, SIZE)


def learn(sides, **options):
    images = [flat_part(OUTLINES[label], 0, side) for label, side in sides.items()]
    return eigenpose.train(images, [0] * len(sides), list(sides), flat=True, **options)


def turned(outline, label="object"):
    return series(lambda angle: flat_part(outline, angle), anywhere(20), label)


def laid(parts, shape, sides=SIDES):
    """A belt with a part at each (label, angle, left, top), and its truth."""
    tile = backdrop("belt", (250, 250), np.random.default_rng(0))[..., 0]
    frame = np.pad(tile, [(0, side - 250) for side in shape], mode="wrap")
    truth = []
    for label, angle, left, top in parts:
        side = sides[label]
        near = frame[top : top + side, left : left + side]
        near += (flat_part(OUTLINES[label], angle, side) - 30.0) / 180 * (210 - near)
        truth.append(Placed(label, angle, left + (side - 1) / 2, top + (side - 1) / 2, 1, 0))
    return frame.astype(np.uint8), truth


@pytest.fixture(scope="module")
def pair():
    return learn({"bar": SIZE, "hook": SIZE})


@pytest.mark.parametrize("label", ["bar", "hook"])
def test_predict_measures_every_angle_and_no_roll(pair, label):
    score = Score(pair, turned(OUTLINES[label], label), noisy)
    assert_good(score, mean=0.1)
    assert not score.batch.roll.any()


def test_another_part_is_a_stranger_until_it_is_added(pair):
    assert Score(pair, turned(wedge)).unknown == 1
    more = pair.add([flat_part(wedge, 50)], [50], "wedge")
    assert_good(Score(more, turned(wedge, "wedge")), mean=0.1)
    assert Search(more, [laid([("wedge", 200, 60, 70)], (250, 250))]).found == 1


def test_find_is_precise(pair):
    parts = [
        (("bar", "hook")[i % 2], angle, 10 + i % 4 * 100, 10 + i // 4 * 100)
        for i, angle in enumerate(anywhere(12))
    ]
    search = Search(pair, [laid(parts, (320, 420))])
    assert search.found == 1 and search.false == 0, search
    assert search.degrees < 0.1 and search.pixels < 0.15, search


@pytest.mark.parametrize("apart", [30, 27], ids=["nearly touching", "touching"])
def test_parts_side_by_side_are_each_found(pair, apart):
    parts = [("bar", 0, 40 + 12 * row, 30 + apart * row) for row in range(3)]
    search = Search(pair, [laid(parts, (250, 250))])
    assert search.found == 1 and search.false == 0, search


@pytest.fixture(scope="module")
def twelve_megapixels():
    sides = {"hook": 30, "bar": 200, "wedge": 900}
    parts = [("wedge", 77, 2900, 2000), ("bar", 200, 30, 40), ("bar", 310, 2000, 1500)]
    parts += [("hook", angle, 300 + 400 * i, 900) for i, angle in enumerate(anywhere(8))]
    return Search(learn(sides), [laid(parts, (3000, 4000), sides)], scale=1)


def test_templates_of_30_to_900_pixels_are_found_in_12_megapixels(twelve_megapixels):
    assert twelve_megapixels.found == 1 and twelve_megapixels.pixels < 0.15


def test_nothing_else_is_found_in_12_megapixels(twelve_megapixels):
    assert twelve_megapixels.false == 0


def test_a_mask_outlines_the_part_among_others():
    part = flat_part(hook, 0)
    clutter = backdrop("clutter", part.shape, np.random.default_rng(0))[..., 0]
    photo = clutter + (part - 30.0) / 180 * (210 - clutter)
    model = eigenpose.train([photo], [0], ["hook"], flat=True, mask=part > 120)
    search = Search(model, [laid([("hook", 130, 20, 30), ("hook", 15, 140, 130)], (250, 250))])
    assert search.found == 1 and search.degrees < 0.3, search
    with pytest.raises(ValueError, match="mask is empty"):
        eigenpose.train([photo], [0], flat=True, mask=part > 255)


@pytest.mark.parametrize(("outline", "period"), [(rectangle, 180), (cog(7), 360 / 7)])
def test_one_photo_shows_the_symmetry(outline, period):
    model = eigenpose.train([flat_part(outline, 0)], [0], flat=True)
    assert model.period("object") == pytest.approx(period)
    assert_good(Score(model, turned(outline), period=period), mean=0.1)


def test_the_origin_turns_with_the_part():
    grip = (72.0, 30.0)
    model = learn({"hook": SIZE}, origin=grip)
    for angle in anywhere(4):
        result = model.predict(flat_part(hook, angle))
        assert (result.x, result.y) == pytest.approx(moved(grip, angle), abs=0.6)
        (found,) = model.find(laid([("hook", angle, 100, 50)], (250, 250))[0])
        assert (found.x - 100, found.y - 50) == pytest.approx(moved(grip, angle), abs=0.3)


def test_a_part_off_the_centre_of_its_photo_turns_about_its_own():
    def aside(angle):
        return np.pad(flat_part(hook, angle), ((0, 32), (32, 0)), mode="edge")

    model = eigenpose.train([aside(0)], [0], flat=True)
    assert_good(Score(model, series(aside, anywhere(20))), mean=0.2)


def test_the_centre_of_the_photo_is_the_default_origin(pair):
    result = pair.predict(flat_part(hook, 140))
    assert (result.x, result.y) == pytest.approx(CENTRE, abs=0.5)


def test_one_photo_without_flat_is_offered_it_and_a_flat_part_has_no_tilt():
    with pytest.raises(ValueError, match="flat=True"):
        eigenpose.train([flat_part(hook, 0)], [0])
    with pytest.raises(ValueError, match="one angle"):
        eigenpose.train([flat_part(hook, 0)] * 2, [(0, 10), (0, 20)], flat=True)
