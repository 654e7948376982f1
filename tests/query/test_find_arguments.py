"""What `find` takes, and its memory between calls."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from scenes import SIZE, photo

FRAME = np.zeros((200, 320), np.uint8)
FRAME[10 : 10 + SIZE, 20 : 20 + SIZE] = photo(1, 40.0)
FRAME[90 : 90 + SIZE, 200 : 200 + SIZE] = photo(2, 250.0)


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ({}, ["solid1", "solid2"]),
        ({"scale": 1}, ["solid1", "solid2"]),
        ({"scale": [1.8, 2.0]}, []),
        ({"label": "solid2"}, ["solid2"]),
        ({"region": np.array([0, 0, 150, 200])}, ["solid1"]),
    ],
)
def test_options_narrow_the_search(model, options, labels):
    assert sorted(result.label for result in model.find(FRAME, **options)) == labels


def test_count_keeps_the_best(model):
    assert model.find(FRAME, count=1) == model.find(FRAME)[:1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scale": (1.4, 0.7)}, "scale must"),
        ({"scale": (1, 2, 3)}, "scale must"),
        ({"scale": np.nan}, "scale must"),
        ({"region": (0, 0, 321, 200)}, "outside the frame"),
        ({"region": (0, 0, 0, 0)}, "empty"),
        ({"region": (0, 0)}, "region must"),
        ({"count": 0}, "count must"),
        ({"label": "nut"}, "no object 'nut'"),
    ],
)
def test_a_bad_option_is_named(model, options, message):
    with pytest.raises(ValueError, match=message):
        model.find(FRAME, **options)


def test_neither_earlier_frames_nor_threads_change_the_answer(model):
    frames = [FRAME, np.pad(FRAME, ((0, 300), (0, 0))), np.pad(FRAME, ((0, 0), (200, 0)))]
    expected = [model.find(frame) for frame in frames]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.find, frames * 8)) == expected * 8
