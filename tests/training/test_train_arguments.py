"""Mistakes in calling `train` are refused with a message that names them."""

import re
from pathlib import Path

import numpy as np
import pytest

import eigenpose
from eigenpose import Augment, Degradation
from eigenpose.schema import limits
from scenes import SIZE, TURN, Score, photos, train_with_doubts

IMAGES, ANGLES, LABELS = photos([0], TURN[::3])


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"method": "PI"}, ValueError),
        ({"components": 0}, ValueError),
        ({"components": limits.MAX_COMPONENTS + 1, "resolution": 32}, ValueError),
        ({"components": 64, "resolution": 8}, ValueError),
        ({"components": 2.5}, TypeError),
        ({"resolution": limits.MIN_RESOLUTION - 1}, ValueError),
        ({"resolution": limits.MAX_RESOLUTION + 1}, ValueError),
        ({"resolution": (32, 32)}, TypeError),
        ({"epsilon": 0}, ValueError),
        ({"epsilon": np.nan}, ValueError),
        ({"epsilon": "small"}, TypeError),
        ({"false_reject": -0.1}, ValueError),
        ({"false_reject": 5}, ValueError),
        ({"false_reject": np.nan}, ValueError),
        ({"false_reject": None}, TypeError),
        ({"period": 0}, ValueError),
        ({"period": 100}, ValueError),
        ({"period": 720}, ValueError),
        ({"period": "180"}, TypeError),
        ({"period": {"bolt": 180}}, ValueError),
        ({"color": True}, ValueError),
        ({"color": "hsv"}, ValueError),
        ({"augment": "heavy"}, ValueError),
        ({"augment": {"shift": 5}}, ValueError),
        ({"augment": {"shear": 0.1}}, TypeError),
        ({"augment": {"shift": "0.1"}}, TypeError),
        ({"augment": 0.1}, TypeError),
        ({"augment": [Augment()]}, TypeError),
        ({"mask": [0, 0, 10, 10]}, TypeError),
        ({"colour": "rgb"}, TypeError),
    ],
    ids=str,
)
def test_a_bad_option_is_named(options, error):
    with pytest.raises(error, match=f"(?i){next(iter(options))}"):
        eigenpose.train(IMAGES, ANGLES, **options)


def test_options_are_keyword_only():
    with pytest.raises(TypeError, match="positional"):
        eigenpose.train(IMAGES, ANGLES, LABELS, "pi")


@pytest.mark.parametrize("values", [{"scale": 0}, {"gamma": -1}, {"clip": 1}, {"dx": np.nan}])
def test_a_bad_degradation_is_refused(values):
    with pytest.raises(ValueError, match=next(iter(values))):
        Degradation(**values)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (([], []), ValueError, "images is empty"),
        (("photos", ANGLES), TypeError, "read_dataset"),
        ((None, ANGLES), TypeError, "images must be a sequence"),
        ((IMAGES, ANGLES[1:]), ValueError, "12 images but 11 angles"),
        ((IMAGES, 30), TypeError, "angles must be a sequence of numbers"),
        ((IMAGES, LABELS, ANGLES), TypeError, "angles must be a sequence of numbers"),
        ((IMAGES, [*ANGLES[:-1], np.inf]), ValueError, r"angles\[11\] is inf"),
        ((IMAGES, ANGLES, LABELS[1:]), ValueError, "12 images but 11 labels"),
        ((IMAGES, ANGLES, "twelve chars"), TypeError, "one label for each image"),
        ((IMAGES, ANGLES, [1.5] * 12), TypeError, "string or an integer, not 1.5"),
        ((IMAGES, ANGLES, [None] * 12), TypeError, "string or an integer, not None"),
        ((IMAGES, ANGLES, ["a\0b"] * 12), ValueError, "null"),
        ((IMAGES, ANGLES, ["\udcff"] * 12), ValueError, "broken character"),
        ((IMAGES, ANGLES, ["ü" * limits.MAX_LABEL_BYTES] * 12), ValueError, "longer than 4,096"),
    ],
)
def test_a_bad_argument_is_named(arguments, error, message):
    with pytest.raises(error, match=message):
        eigenpose.train(*arguments)


@pytest.mark.parametrize(
    ("image", "error", "message"),
    [
        (np.zeros((SIZE, SIZE), np.uint8), ValueError, "blank"),
        (np.full((SIZE, SIZE, 3), (200, 30, 90), np.uint8), ValueError, "blank"),
        (np.full((SIZE, SIZE), np.nan), ValueError, "NaN"),
        (np.ones((1, 1)), ValueError, "too small"),
        (np.ones((3, SIZE, SIZE)), ValueError, "shape"),
        (np.broadcast_to(np.uint8(1), (12_000, 12_000)), ValueError, "too large"),
        (None, TypeError, "None"),
    ],
)
def test_a_bad_photo_is_named_by_its_place_in_the_callers_list(image, error, message):
    with pytest.raises(error, match=rf"images\[2\].*{message}"):
        eigenpose.train([*IMAGES[:2], image, *IMAGES[3:]], ANGLES[::-1])


def test_a_missing_photo_is_named(tmp_path):
    with pytest.raises(OSError, match=r"lost\.png"):
        eigenpose.train([*IMAGES[1:], tmp_path / "lost.png"], ANGLES)


def test_limits_are_checked_before_any_photo_is_read():
    count = limits.MAX_VIEWS + 1
    with pytest.raises(ValueError, match=f"limit is {limits.MAX_VIEWS:,}"):
        eigenpose.train(["lost.png"] * count, np.linspace(0, 360, count))
    count = limits.MAX_OBJECTS + 1
    with pytest.raises(ValueError, match=f"at most {limits.MAX_OBJECTS:,}"):
        eigenpose.train(["lost.png"] * count, np.zeros(count), range(count))


def test_the_manual_states_the_limits():
    page = (Path(__file__).parents[2] / "docs/datasets.md").read_text(encoding="utf-8")
    stated = re.findall(r"[\d,]+\d", page.split("The limits are")[1].split(".")[0])
    assert stated == [f"{n:,}" for n in (limits.MAX_OBJECTS, limits.MAX_VIEWS, limits.MAX_PIXELS)]


@pytest.mark.parametrize(
    "options",
    [
        {"components": 1},
        {"resolution": limits.MIN_RESOLUTION},
        {"occlusion": True, "resolution": 8},
        {"components": 255, "augment": "none"},
        {"components": np.int64(20), "false_reject": np.float32(0.5), "resolution": np.uint8(16)},
        {"augment": Augment(0, 0, 0, 0, 0)},
        {"augment": Augment(0.5, 180, 0.5, 0.5, 0.5)},
        {"augment": [Degradation(dx=np.float32(0.05)), Degradation(roll=np.int64(5))]},
    ],
    ids=str,
)
def test_options_at_their_limits_give_a_working_model(options):
    model, _ = train_with_doubts(IMAGES, ANGLES, LABELS, **options)
    score = Score(model, (IMAGES, ANGLES, LABELS))
    assert np.isfinite(score.batch.distance).all()
    assert (score.named, score.wrong_but_ok) == (1, 0)
