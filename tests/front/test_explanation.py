import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import eigenpose
from eigenpose.pictures import legible
from eigenpose.synthetic import Placed, Solid, backdrop, paste, turntable

SIZE = 96
TURN = np.arange(0, 360, 12)
MIDDLE = (SIZE - 1) / 2


def shot(seed=0, right=0, down=0, scale=1, roll=0, ground="", **look):
    frame = np.zeros((SIZE, SIZE, 1), np.float32)
    frame += backdrop(ground, (SIZE, SIZE), np.random.default_rng(0)) if ground else 0
    placed = Placed("", 0, MIDDLE + right, MIDDLE + down, scale, roll)
    paste(frame, Solid(seed).render(77, SIZE, alpha=True, **look), placed)
    return frame[..., 0].astype(np.uint8)


def covered(frame):
    frame[55:, 55:] = 150
    return frame


def with_stuck_pixels(frame):
    deep = frame.astype(np.uint16)
    deep[[20, 50, 70], [30, 40, 80]] = 65535
    return deep


@pytest.fixture(scope="module")
def model():
    return eigenpose.train(*turntable([0, 1], TURN, size=SIZE))


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        (shot(), r"^This is 'solid0' at 7[67].*All is well"),
        (shot(right=-18), r"'solid0' at 7[67].* but 18 pixels too far left\."),
        (shot(1, 15, -15), r"'solid1' .* 15 pixels too far right and 15 pixels too high\."),
        (shot(down=18).repeat(3, 0).repeat(3, 1), r"but 5[3-5] pixels too low\."),
        (shot(scale=0.65), r"but 3[4-6]% too small\."),
        (shot(scale=1.35).astype(np.uint16) * 16, r"but 3[4-6]% too large\."),
        (shot(roll=-40), r"but rolled (39|40|41) degrees clockwise\."),
        (shot(roll=180), "but upside down"),
        (shot()[:, ::-1], "but mirrored"),
        (shot(ground="clutter"), "'solid0' .* the backdrop has changed"),
        (shot(lamps=90), "'solid0' .* the light has changed"),
        (covered(shot()), "'solid0' .* something hides part of it"),
        ((shot() * 8.0).clip(0, 255).astype(np.uint8), "pure white"),
        (np.random.default_rng(0).integers(9, size=(SIZE, SIZE), dtype=np.uint8), "very dark"),
        (shot(0, -24, scale=0.6) | shot(1, 24, scale=0.6), "shows 2 objects"),
        (with_stuck_pixels(shot()), "stuck or hot .* row 20, column 30"),
        (shot(7), "^No known object"),
        (shot(right=999, ground="belt"), "^No known object.* missing"),
        (0 * shot(), "is blank"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(model, frame, words):
    explanation = model.explain(frame)
    assert re.search(words, str(explanation))
    assert explanation.result == model.predict(frame)
    assert explanation.picture().width == 1016


def test_twins_and_poses_beyond_the_arc_are_named():
    arc = np.arange(30, 151, 10)
    images = turntable([0], arc, size=48)[0]
    with pytest.warns(eigenpose.TrainingWarning, match="look alike"):
        model = eigenpose.train(images * 2, [*arc, *arc], ["<a>"] * 13 + ["b"] * 13, augment="none")
    twins = model.explain(images[4])
    assert re.match(r"This looks like two objects, '(<a>|b)' at .* and '(<a>|b)' at", str(twins))
    assert "<a>" not in twins._repr_html_()
    assert re.search("(beyond|not).* learned", str(model.explain(Solid(0).render(159, 48))))


def test_swapped_channels_are_named():
    images = turntable([0], TURN, size=48, color=True)[0]
    model = eigenpose.train(images, TURN, color="bgr", augment="none")
    assert "swapped: the model takes arrays as BGR" in str(model.explain(images[3][..., ::-1]))


@pytest.mark.parametrize("kind", ["mask", "occlusion"])
def test_a_model_without_outlines_explains_what_it_can(kind):
    folder = Path(__file__).parents[1] / "format-1" / kind
    model, strip = (
        eigenpose.load(folder / "model.epose"),
        np.asarray(Image.open(folder / "frames.png")),
    )
    frame = strip[: min(strip.shape), : min(strip.shape)]
    assert "All is well" in str(model.explain(frame))
    view = model._expected(model.predict(frame), frame.shape[::-1])
    inside = view.opacity > 0.5
    assert np.corrcoef(view.seen(frame)[inside], view.ink[inside])[0, 1] > 0.8
    moved = model.explain(np.roll(frame, len(frame) // 2, axis=1))
    assert re.search("out of place.*train again", str(moved))
    assert moved.picture().width == 1016


@pytest.mark.parametrize("flat", [False, True])
def test_the_expected_view_lies_on_the_object(model, flat):
    layers = Solid(0).render(77, SIZE, alpha=True)
    if flat:
        model = eigenpose.train([layers[..., 0]], [0], flat=True, origin=(10, 70), augment="none")
    frame = np.zeros((200, 260, 1), np.float32)
    body = paste(frame, layers, Placed("", 0, 150.5, 90, 1.3, 125 if flat else 10)) > 0.5
    (result,) = model.find(frame)
    view = model._expected(result)
    drawn = view.painted(view.opacity, (260, 200)) > 0.5
    assert (drawn & body).sum() > 0.93 * (drawn | body).sum()
    assert np.argwhere(drawn).mean(0) == pytest.approx(np.argwhere(body).mean(0), abs=0.6)
    line, corners = view.outline().reshape(-1, 2), np.argwhere(drawn)[:, ::-1]
    assert (*line.min(0), *line.max(0)) == pytest.approx(
        (*corners.min(0), *corners.max(0)), abs=1.5
    )


def test_letters_that_the_font_lacks_are_spelled_out():
    assert legible("a 5\N{DEGREE SIGN} 部\n") == "a 5\N{DEGREE SIGN} \\u90e8\\n"
