"""Objects that were photographed over part of a turn."""

import numpy as np
import pytest

import eigenpose
from eigenpose.synthetic import dial
from scenes import Score, anywhere, assert_good, noisy, photos, series


def gauge(angle):
    return dial(angle, np.random.default_rng(3))


def solid(angle):
    return photos([1], [angle]).images[0]


CASES = {
    "270-degree gauge": (gauge, range(-135, 136, 10)),
    "-45 to 45": (gauge, range(-45, 46, 10)),
    "across the seam": (solid, range(300, 421, 10)),
    "uneven steps": (solid, [20, 24, 35, 41, 55, 60, 72, 75, 90, 98, 110, 123, 130, 141, 150]),
}


@pytest.fixture(scope="module", params=CASES)
def arc(request):
    draw, angles = CASES[request.param]
    return eigenpose.train(*series(draw, angles)), draw, angles[0], angles[-1]


def test_answers_are_in_the_range_that_was_labelled(arc):
    model, draw, low, high = arc
    assert model.summary().objects[0].arcs == [(low, high)]
    test = series(draw, anywhere(40, low, high))
    score = Score(model, test, noisy)
    assert_good(score, mean=0.3, named=1)
    np.testing.assert_allclose(score.batch.angle, test.angles, atol=1.5)


def test_the_ends_are_accurate(arc):
    model, draw, low, high = arc
    test = series(draw, [low, low + 1, low + 3, high - 3, high - 1, high])
    score = Score(model, test, noisy)
    assert score.ok == 1
    np.testing.assert_allclose(score.batch.angle, test.angles, atol=1)


def test_a_frame_in_the_gap_is_not_ok_and_gets_no_angle_there(arc):
    model, draw, low, high = arc
    frames = series(draw, np.linspace(high + 5, low + 355, 30)).images
    assert set(model.predict_batch(frames).status) == {"unknown"}
    guesses = [guess.angle for frame in frames for guess in model.candidates(frame)]
    assert low - 0.01 <= min(guesses) <= max(guesses) <= high + 0.01


def test_several_arcs():
    model = eigenpose.train(*series(solid, [*range(0, 81, 10), *range(170, 261, 10)]))
    assert model.summary().objects[0].arcs == [(0, 80), (170, 260)]
    inside = [*anywhere(20, 0, 80), *anywhere(20, 170, 260)]
    assert_good(Score(model, series(solid, inside)), mean=0.3)
    assert Score(model, series(solid, [*range(90, 161, 10), *range(270, 351, 10)])).unknown == 1


def test_one_missing_view_does_not_open_the_turn():
    model = eigenpose.train(*series(solid, [a for a in range(0, 360, 10) if a != 120]))
    assert model.summary().objects[0].arcs == []
    assert_good(Score(model, series(solid, range(111, 130))), mean=0.5)
