"""A released model opens, whole, in every later version. Never remake these files."""

import json
from pathlib import Path

import numpy as np
import pytest

import eigenpose
from scenes import TURN, photo, photos

FORMAT_1 = Path(__file__).parents[1] / "format-1"


@pytest.fixture(scope="module")
def released():
    return eigenpose.load(FORMAT_1 / "model.epose")


def test_format_1_gives_its_answers(released):
    answers = json.loads((FORMAT_1 / "answers.json").read_text(encoding="utf-8"))
    frames = np.split(eigenpose.read_image(FORMAT_1 / "frames.png"), len(answers))
    for frame, expected in zip(frames, answers, strict=True):
        result = released.predict(frame)
        assert (result.label, result.status) == (expected["label"], expected["status"])
        if result.label is not None:
            assert abs((result.angle - expected["angle"] + 180) % 360 - 180) < 0.05
            assert result.sigma == pytest.approx(expected["sigma"], rel=0.03)
            assert result.distance == pytest.approx(expected["distance"], rel=0.03)


def test_format_1_keeps_its_summary_and_can_learn_more(released):
    objects = released.summary().objects
    assert [(o.label, o.photos, o.arcs) for o in objects] == [
        ("würfel", 24, []),
        (7, 10, [(-45, 45)]),
    ]
    larger = released.add(*photos([2], TURN)[:2], "new")
    assert larger.predict(photo(2, 123.0)).angle == pytest.approx(123, abs=2)
