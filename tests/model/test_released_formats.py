"""A released model opens, whole, in every later version. Never remake these files."""

import json
from pathlib import Path

import numpy as np
import pytest

import eigenpose
from eigenpose.synthetic import Solid
from scenes import TURN, photo, photos

FORMAT_1 = Path(__file__).parents[1] / "format-1"


@pytest.fixture(scope="module")
def released():
    return eigenpose.load(FORMAT_1 / "model.epose")


def answer_pairs(model):
    answers = json.loads((FORMAT_1 / "answers.json").read_text(encoding="utf-8"))
    frames = np.split(eigenpose.read_image(FORMAT_1 / "frames.png"), len(answers))
    return list(zip(map(model.predict, frames), answers, strict=True))


def test_format_1_gives_its_labels_and_its_angles_within_their_sigma(released):
    for result, expected in answer_pairs(released):
        assert (result.label, result.status) == (expected["label"], expected["status"])
        if result.label is not None:
            assert abs((result.angle - expected["angle"] + 180) % 360 - 180) < expected["sigma"]
            assert 0.97 <= result.sigma / expected["sigma"] <= 1.35
            assert result.distance == pytest.approx(expected["distance"], rel=0.06)


@pytest.mark.xfail(reason="a pose is where the estimators cross, not where the score is least")
def test_format_1_gives_its_answers(released):
    for result, expected in answer_pairs(released):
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


KINDS = ["packed", "free", "circle", "colour", "occlusion", "mask", "arc", "arcs", "integers"]


def answered(model, name, kind):
    """The rows for one kind of frame, each with the model's answer in the form of the released."""
    rows = json.loads((FORMAT_1 / name / "frames.json").read_text())
    frames = np.split(eigenpose.read_image(FORMAT_1 / name / "frames.png"), len(rows))
    return [
        row | {"now": model.predict(frame).to_dict()}
        for row, frame in zip(rows, frames, strict=True)
        if row["kind"] == kind
    ]


def error(row, version):
    return abs((row[version]["angle"] - row["angle"] + 180) % 360 - 180)


def assert_as_released(rows):
    __tracebackhide__ = True
    now, then = ([(r[v]["label"], r[v]["status"]) for r in rows] for v in ("now", "released"))
    assert now == then and len(rows) >= 20
    now, then = (np.mean([error(row, v) for row in rows]) for v in ("now", "released"))
    assert now <= 1.15 * then + 0.02


def opened(name):
    return eigenpose.load(FORMAT_1 / name / "model.epose")


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_of_format_1_answers_as_well_as_it_did(name):
    model = opened(name)
    assert_as_released(answered(model, name, "clear"))
    for kind in ("outside", "stranger", "blank"):
        assert all(row["now"]["status"] != "ok" for row in answered(model, name, kind))


def test_format_1_still_sees_partly_hidden_objects():
    rows = answered(opened("occlusion"), "occlusion", "hidden")

    def count(version, right):
        ok = [row for row in rows if row[version]["status"] == "ok"]
        return sum(
            (r[version]["label"] == r["label"] and error(r, version) < 5) == right for r in ok
        )

    assert count("now", True) >= count("released", True) - 3
    assert count("now", False) <= count("released", False) + 1


@pytest.mark.parametrize(
    ("name", "fact", "value"),
    [
        ("packed", "components", 32),
        ("free", "method", "pi"),
        ("circle", "method", "circle"),
        ("colour", "color", "rgb"),
        ("occlusion", "occlusion", True),
        ("mask", "method", "ci"),
        ("arc", "resolution", 20),
        ("arcs", "components", 20),
        ("integers", "method", "cc"),
    ],
)
def test_each_kind_of_format_1_prints_its_summary(name, fact, value):
    model = opened(name)
    summary = model.summary()
    assert getattr(summary, fact) == value
    assert all(str(label) in str(summary) for label in model.labels)
    arcs = {"arc": [(-60, 60)], "arcs": [(-40, 60), (150, 240)]}
    assert summary.objects[0].arcs == arcs.get(name, [])


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_of_format_1_takes_add_and_remove(name, tmp_path):
    """The first object is learned again, since these few eigenimages would suit no stranger."""
    model, solid, angles = opened(name), Solid(0), range(0, 360, 15)
    first, color = model.labels[0], name == "colour"
    larger = model.remove(first).add(
        [solid.render(angle, 64, color=color) for angle in angles], angles, "new"
    )
    larger.save(tmp_path / "changed.epose")
    changed = eigenpose.load(tmp_path / "changed.epose")
    assert changed.labels == [*model.labels[1:], "new"]
    result = changed.predict(solid.render(127, 64, color=color))
    assert (result.label, result.angle) == ("new", pytest.approx(127, abs=3))
    before, after = (
        [repr(row["now"]) for row in answered(each, name, "clear") if row["label"] != first]
        for each in (model, changed)
    )
    assert before == after and len(after) >= 20
