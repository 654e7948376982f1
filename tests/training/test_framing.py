"""A small object in a big frame, and a fixture under a mask."""

import numpy as np
import pytest
from PIL import Image

import eigenpose
from eigenpose.synthetic import clean, jitter
from scenes import (
    SIZE,
    TURN,
    Score,
    answers,
    anywhere,
    assert_good,
    noisy,
    photo,
    photos,
    series,
    spoiled,
)

rng = np.random.default_rng(0)
BENCH = np.asarray(Image.fromarray(rng.integers(10, 90, (9, 12), np.uint8)).resize((480, 360)))


def on_the_bench(image, rng, top=200, left=90):
    frame = BENCH.copy()
    spot = frame[top : top + SIZE, left : left + SIZE]
    np.maximum(spot, image, out=spot)
    return noisy(frame, rng)


@pytest.fixture(scope="module")
def bench():
    return eigenpose.train(*spoiled(photos([0, 1], TURN), on_the_bench, seed=1))


@pytest.mark.parametrize(("fault", "mean"), [(clean, 0.3), (jitter, 2.0)])
def test_a_small_object_needs_no_cropping_by_hand(bench, fault, mean):
    assert_good(Score(bench, spoiled(photos([0, 1], anywhere(30)), fault), on_the_bench), mean=mean)


def test_the_region_holds_the_object_and_little_else(bench):
    left, top, right, bottom = np.multiply(bench.summary().region, [480, 360, 480, 360])
    assert 50 < left < 100 and 176 < right < 226
    assert 160 < top < 210 and 286 < bottom < 336


@pytest.mark.parametrize(("backdrop", "side"), [(0 * BENCH, 1), (2 * BENCH[::4, ::4], 0.5)])
def test_a_small_photo_is_cropped_only_if_its_backdrop_has_features(backdrop, side):
    def shot(angle):
        frame = backdrop[:64, :64].repeat(2, 0).repeat(2, 1)
        part = photo(0, angle, 48)
        frame[40:88, 40:88] = np.where(part > 0, part, frame[40:88, 40:88])
        return frame

    model = eigenpose.train(*series(shot, TURN))
    left, top, right, bottom = model.summary().region
    assert (right - left, bottom - top) == pytest.approx((side, side))
    assert_good(Score(model, series(shot, anywhere(30))), mean=0.6)


def test_what_happens_elsewhere_in_the_frame_changes_nothing(bench):
    frame = on_the_bench(photo(0, 33.0), np.random.default_rng(0))
    busy = frame.copy()
    busy[:120], busy[:, 260:] = 255, 0
    assert answers(bench, [busy]) == answers(bench, [frame])


def test_an_empty_bench_and_strangers_on_it_are_unknown(bench, strangers):
    assert bench.predict(BENCH).status == "unknown"
    assert Score(bench, strangers._make(part[::4] for part in strangers), on_the_bench).unknown == 1


def test_an_object_is_added_only_inside_the_region(bench):
    images, angles, _ = spoiled(photos([2], TURN), on_the_bench, seed=1)
    more = bench.add(images, angles, "solid2")
    assert_good(Score(more, photos([2], anywhere(30)), on_the_bench), mean=0.4)
    elsewhere = spoiled(photos([2], TURN), lambda image, rng: on_the_bench(image, rng, 30, 300))
    with pytest.raises(ValueError, match=r"outside the region.*retrain"):
        bench.add(*elsewhere[:2], "solid2")


CLAMP = np.s_[72:, 30:66]
MASK = np.ones((SIZE, SIZE), bool)
MASK[CLAMP] = False


def clamped(image, rng):
    frame = image.copy()
    frame[CLAMP] = np.kron(rng.integers(0, 256, (2, 3)), np.ones((12, 12)))
    return frame


@pytest.fixture(scope="module")
def masked():
    return eigenpose.train(*spoiled(photos([0], TURN), clamped, seed=1), mask=MASK)


def test_what_is_under_the_mask_changes_nothing(masked):
    test = photos([0], anywhere(60))
    assert answers(masked, spoiled(test, clamped).images) == answers(masked, test.images)
    assert_good(Score(masked, test, clamped), mean=0.15)
    assert_good(Score(masked, spoiled(test, jitter), clamped), mean=0.6)


def test_a_mask_may_be_a_file_of_another_size_and_hides_the_training_photos_too(masked, tmp_path):
    Image.fromarray(MASK).resize((2 * SIZE, 2 * SIZE)).save(tmp_path / "mask.png")
    model = eigenpose.train(*photos([0], TURN), mask=tmp_path / "mask.png")
    frames = photos([0], anywhere(60)).images
    assert answers(model, frames) == answers(masked, frames)


def test_an_added_object_has_the_same_mask(masked):
    more = masked.add(*spoiled(photos([1], TURN), clamped, seed=1)[:2], "solid1")
    assert_good(Score(more, photos([1], anywhere(60)), clamped), mean=0.2)


@pytest.mark.parametrize(
    ("mask", "message"),
    [
        (np.zeros((SIZE, SIZE)), "mask leaves almost nothing"),
        (np.eye(SIZE), "mask leaves almost nothing"),
        (np.ones((SIZE, 2 * SIZE)), "mask has the shape"),
        (np.ones(SIZE), "mask must be an image"),
    ],
)
def test_a_bad_mask_is_refused(mask, message):
    with pytest.raises(ValueError, match=message):
        eigenpose.train(*photos([0], TURN), mask=mask)
