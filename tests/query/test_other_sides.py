"""An object whose two sides look much alike is not ok on the wrong one."""

import numpy as np
import pytest

import eigenpose
from eigenpose.synthetic import warp
from scenes import TURN, Score, anywhere, photo, series


def two_faced(angle):
    """Its sides differ in fine detail, of which the first look sees little."""
    front, back = (photo(3, angle + turn).astype(np.float32) for turn in (0, 180))
    rows = np.indices(front.shape)[0]
    markings = 0.25 * np.cos(np.radians(angle)) * np.sin(rows / 1.7)
    return ((0.53 * front + 0.47 * back) * (1 + markings)).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="module")
def model():
    return eigenpose.train(*series(two_faced, TURN), period=360)


@pytest.mark.parametrize(
    "fault",
    [
        pytest.param(lambda image, rng: warp(image, roll=rng.choice([-15, 15])), id="rolled"),
        pytest.param(lambda image, _: 255 * (image / 255) ** 0.7, id="gamma"),
    ],
)
def test_a_frame_that_strains_the_first_look_is_not_flipped(model, fault):
    score = Score(model, series(two_faced, anywhere(90)), fault)
    assert score.wrong_but_ok == 0
    assert score.ok >= 0.75


def test_the_side_that_an_arc_never_saw_is_not_ok():
    arc = eigenpose.train(*series(two_faced, range(-60, 61, 10)))
    assert Score(arc, series(two_faced, anywhere(40, -55, 55))).ok >= 0.95
    assert Score(arc, series(two_faced, anywhere(40, 125, 235))).ok == 0
