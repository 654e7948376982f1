"""Each word of `reason`, from a frame that deserves it. The tracker's are in test_tracking.py."""

import numpy as np
import pytest

import eigenpose
from scenes import (
    SIZE,
    TURN,
    anywhere,
    flat_part,
    photo,
    photos,
    rectangle,
    series,
    train_with_doubts,
)


def verdicts(model, frames):
    return {(result.status, result.reason) for result in model.predict_batch(frames)}


def test_an_ok_answer_has_no_reason(model, unseen):
    assert verdicts(model, unseen.images) == {("ok", "")}


def test_blank(model):
    assert verdicts(model, [np.full((SIZE, SIZE), 80, np.uint8)]) == {("unknown", "blank")}


def test_unfamiliar(model):
    noise = np.random.default_rng(0).integers(256, size=(5, SIZE, SIZE), dtype=np.uint8)
    assert verdicts(model, noise) == {("unknown", "unfamiliar")}


@pytest.fixture(scope="module")
def sparse():
    """With views this far apart, no frame between them is clear-cut."""
    return eigenpose.train(*photos([0], range(0, 360, 20), color=True))


def test_detail(sparse):
    checks = (np.indices((SIZE, SIZE, 1)) // 7).sum(0) % 2
    frames = [image * (0.3 + 0.7 * checks) for image in photos([0], anywhere(10), color=True)[0]]
    assert verdicts(sparse, frames) == {("unknown", "detail")}


def test_colour_and_that_it_needs_no_channel_order(sparse):
    frames = np.array(photos([0], np.arange(10, 360, 40), color=True).images)
    assert verdicts(sparse, frames) == verdicts(sparse, frames.mean(3)) == {("ok", "")}
    assert verdicts(sparse, frames[..., ::-1]) == {("ok", "")}
    green = frames.mean(3, keepdims=True) * [0.2, 1, 0.2]
    assert verdicts(sparse, green) == {("unknown", "colour")}


def test_outside():
    arc = eigenpose.train(*photos([0], range(0, 100, 10)))
    assert verdicts(arc, [photo(0, 96.0), photo(0, 354.0)]) == {("unknown", "outside")}


def test_lookalike_and_that_removing_the_twin_leaves_no_note_of_it():
    images, angles, _ = photos([0], TURN)
    twins, (doubt,) = train_with_doubts(images * 2, angles * 2, ["left"] * 36 + ["right"] * 36)
    frames = photos([0], anywhere(10)).images
    assert "look alike" in doubt and verdicts(twins, frames) == {("ambiguous", "lookalike")}
    for gone in twins.labels:
        one = twins.remove(gone)
        assert one.summary().look_alikes == one.summary().doubts() == []
        assert gone not in str(one.summary()) and verdicts(one, frames) == {("ok", "")}


def test_symmetry():
    bar, _ = train_with_doubts(*series(lambda angle: flat_part(rectangle, angle), TURN), period=360)
    assert verdicts(bar, [flat_part(rectangle, 33)]) == {("ambiguous", "symmetry")}


def test_vague():
    labels = np.array(TURN) + np.random.default_rng(0).normal(0, 12, 36)
    model, _ = train_with_doubts(photos([0], TURN).images, labels)
    assert ("ambiguous", "vague") in verdicts(model, photos([0], anywhere(10)).images)
