"""The Columbia Object Image Library: 72 photos of each object, 5 degrees apart."""

import csv
import os
from pathlib import Path

import numpy as np
import pytest

import eigenpose
from eigenpose.synthetic import clean, relight
from scenes import Photos, Score, assert_good, offsets, spoiled, train_with_doubts

DATA = os.environ.get("EIGENPOSE_DATA")
pytestmark = pytest.mark.skipif(
    not DATA, reason="set EIGENPOSE_DATA to the folder that docs/design.md describes"
)

EVEN, ODD = range(0, 72, 2), range(1, 72, 2)
STRANGERS = range(3, 21, 4)
KNOWN = [number for number in range(1, 21) if number not in STRANGERS]
ANIMALS = "cow1", "dog1", "horse1"


def coil(numbers, views, folder="coil20"):
    rows = [
        (eigenpose.read_image(Path(DATA, folder, f"obj{number}__{view}.png")), 5.0 * view, number)
        for number in numbers
        for view in views
    ]
    return Photos(*map(list, zip(*rows, strict=True)))


@pytest.fixture(scope="module")
def model():
    return train_with_doubts(*coil(KNOWN, EVEN))[0]


@pytest.mark.parametrize(("fault", "mean"), [(clean, 0.35), (relight, 1.15)])
def test_views_between_those_learned(model, fault, mean):
    score = Score(model, coil(KNOWN, ODD), fault)
    assert_good(score, mean=mean, wrong_but_ok=0.003)
    assert 0.9 <= score.in_2_sigma <= 0.995


def test_strangers_are_refused(model):
    assert Score(model, coil(STRANGERS, range(72))).unknown >= 0.99


def test_no_photo_is_taken_for_mislabelled(model):
    assert [wrong for entry in model.summary().objects for wrong in entry.mislabelled] == []


def test_the_shortlist_agrees_with_the_exhaustive_search(model):
    frames = spoiled(coil(KNOWN, ODD), relight).images
    pairs = [(model.predict(frame), model.candidates(frame, 1)[0]) for frame in frames]
    same = [a.status == b.status and a.label in (b.label, None) for a, b in pairs]
    assert np.mean(same) >= 0.995


def test_whole_camera_frames():
    model, _ = train_with_doubts(*coil(range(1, 6), EVEN, "coil20-frames"))
    score = Score(model, coil(range(1, 6), ODD, "coil20-frames"))
    assert_good(score, mean=0.3, wrong_but_ok=0.003)


@pytest.mark.parametrize("step", [30, 45])
def test_a_box_is_not_symmetric_for_having_few_views(step):
    angles = range(0, 360, step)
    images = [Path(DATA, "coil100-first50", f"obj31__{angle}.png") for angle in angles]
    assert train_with_doubts(images, angles)[0].period("object") == 360


def test_a_plain_side_does_not_pass_for_one_between_sparse_views():
    """A cup's handle is drawn wrongly between photos, and its back has nothing to get wrong."""
    model, _ = train_with_doubts(*coil([17, 18, 19], range(0, 72, 9)), false_reject=0)
    assert Score(model, coil([18], range(17, 22))).worst < 30


def test_a_poor_fit_does_not_move_a_pose_between_sparse_views():
    """ETH-80's views are 22 to 45 degrees apart, too far to draw those between."""
    folder = Path(DATA, "tilt", "eth80")
    lines = list(csv.DictReader((folder / "labels.csv").read_text().splitlines()))

    def views(split):
        own = [line for line in lines if line["split"] == split and line["label"] in ANIMALS]
        images = [eigenpose.read_image(folder / line["file"]) for line in own]
        poses = np.array([(line["angle"], line["tilt"]) for line in own], float)
        return images, poses, [line["label"] for line in own]

    model, _ = train_with_doubts(*views("train"), false_reject=0)
    images, poses, _ = views("test")
    batch = model.predict_batch(images)
    turns = offsets(batch.angle, poses[:, 0]) * np.cos(np.radians(poses[:, 1]))
    errors = np.hypot(turns, batch.tilt - poses[:, 1])
    assert np.median(errors) < 10
